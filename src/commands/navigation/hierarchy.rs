//! `srcdex hierarchy`

use anyhow::Result;
use srcdex_api::navigation::{Hierarchy, Relative};

use super::TargetArguments;
use super::printer::{Details, Printer};
use crate::backend::Backend;
use crate::commands::Outcome;

const DEFAULT_LIMIT: usize = 1000;

pub fn run(backend: &Backend, question: &TargetArguments) -> Result<Outcome> {
    let (request, mut printer) = question.prepare(backend, DEFAULT_LIMIT)?;
    let Hierarchy { root, above, below, is_cut, caveats } =
        printer.viewpoint.service.hierarchy(&request)?;
    let Some(root) = root else {
        printer.warn(format!("{} is not known to be a type or a method", question.target));
        return printer.finish(false, &caveats);
    };
    printer.symbol(&root, &Details { role: Some("root"), ..Details::of(&root) });
    if root.kind.opens_scope() || root.kind.is_declaration() {
        print_group(&mut printer, "Overrides", "overridden", &above);
        print_group(&mut printer, "Overridden by", "override", &below);
    } else {
        print_group(&mut printer, "Bases", "base", &above);
        print_group(&mut printer, "Derived", "derived", &below);
    }
    if is_cut {
        printer.warn("stopped at the limit; `--limit` shows more".into());
    }
    printer.finish(true, &caveats)
}

fn print_group(printer: &mut Printer<'_>, heading: &str, role: &'static str, group: &[Relative]) {
    if !group.is_empty() {
        printer.heading(&format!("{heading} ({})", group.len()));
    }
    for Relative { symbol, distance } in group {
        let details = Details { role: Some(role), depth: Some(*distance), ..Details::of(symbol) };
        printer.symbol(symbol, &details);
    }
}
