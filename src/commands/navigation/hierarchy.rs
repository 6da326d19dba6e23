//! `srcdex hierarchy`

use anyhow::Result;
use srcdex_api::navigation::{Hierarchy, Relative};

use super::TargetArguments;
use super::printer::Details;
use crate::backend::Backend;
use crate::commands::Outcome;

const DEFAULT_LIMIT: usize = 1000;

pub fn run(backend: &Backend, question: &TargetArguments) -> Result<Outcome> {
    let (request, mut printer) = question.prepare(backend, DEFAULT_LIMIT)?;
    let Hierarchy { root, above, below, is_cut, caveats } =
        printer.service().hierarchy(&request)?;
    let Some(root) = root else {
        printer.warn(format!("{} is not known to be a type or a method", question.target));
        return printer.finish(false, &caveats);
    };
    let is_method = root.kind.opens_scope() || root.kind.is_declaration();
    let sides = match is_method {
        true => [("overridden", "Overrides", &above), ("override", "Overridden by", &below)],
        false => [("base", "Bases", &above), ("derived", "Derived", &below)],
    };
    printer.symbol(&root, &Details { role: Some("root"), ..Details::of(&root) });
    for (role, heading, relatives) in sides.into_iter().filter(|side| !side.2.is_empty()) {
        printer.heading(&format!("{heading} ({})", relatives.len()));
        for Relative { symbol, distance } in relatives {
            printer.symbol(
                symbol,
                &Details { role: Some(role), depth: Some(*distance), ..Details::of(symbol) },
            );
        }
    }
    if is_cut {
        printer.warn("stopped at the limit; `--limit` shows more".into());
    }
    printer.finish(true, &caveats)
}
