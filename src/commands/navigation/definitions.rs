//! `srcdex def`

use anyhow::Result;
use srcdex_api::navigation::{DefinitionRequest, Resolution, Target};

use super::printer::Details;
use super::{TargetArguments, require_name};
use crate::backend::Backend;
use crate::commands::Outcome;

const DEFAULT_LIMIT: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    question: TargetArguments,
    /// Find the declaration, such as a prototype, instead
    #[arg(long)]
    declaration: bool,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let (question, mut printer) = arguments.question.prepare(backend, DEFAULT_LIMIT)?;
    let request = DefinitionRequest { question, declarations: arguments.declaration, describe: 0 };
    let Resolution { name, symbols, made_by, is_certain, is_external, is_cut, caveats, .. } =
        printer.viewpoint.service.definitions(&request)?;
    require_name(&name)?;
    for symbol in &symbols {
        printer.symbol(symbol, &Details { certain: Some(is_certain), ..Details::of(symbol) });
    }
    let makers = if printer.is_grouped || printer.is_json { &made_by[..] } else { &[] };
    for (depth, maker) in (2..).zip(makers) {
        let certain = Some(is_certain);
        printer.symbol(maker, &Details { certain, depth: Some(depth), ..Details::of(maker) });
    }
    if matches!(request.question.target, Target::Line { .. }) && printer.is_grouped {
        printer.warn(format!("the line's main name is `{name}`; a column picks another"));
    }
    if is_external {
        printer.warn(format!("`{name}` is defined outside the index"));
    } else if symbols.is_empty() {
        printer.warn(format!("the index has no definition of `{name}`"));
    } else if !is_certain && !matches!(request.question.target, Target::Name(_)) {
        printer.warn(format!(
            "a guess: the source does not show which `{name}` is meant; the likeliest is first"
        ));
    }
    if is_cut && !symbols.is_empty() {
        let remedy = if symbols.len() < request.question.limit {
            "`srcdex def NAME` lists all"
        } else {
            "`--limit` shows more"
        };
        printer.warn(format!("there may be more; {remedy}"));
    }
    printer.finish(!symbols.is_empty(), &caveats)
}
