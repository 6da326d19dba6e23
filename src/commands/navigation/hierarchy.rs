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
    let Hierarchy { root, above, below, relation, is_cut, caveats } =
        printer.viewpoint.service.hierarchy(&request)?;
    let Some(root) = root else {
        printer.warn(format!(
            "{} is not known to be a type, a method or a pointer to functions",
            question.target
        ));
        return printer.finish(false, &caveats);
    };
    printer.symbol(&root, &Details { role: Some("root"), ..Details::of(&root) });
    for (side, group) in [above, below].iter().enumerate() {
        print_group(&mut printer, relation.headings()[side], relation.roles()[side], group);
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
    for Relative { symbol, distance, note } in group {
        let details = Details {
            role: Some(role),
            depth: Some(*distance),
            note: note.as_deref(),
            ..Details::of(symbol)
        };
        printer.symbol(symbol, &details);
    }
}
