//! `srcdex def`

use anyhow::Result;
use srcdex_navigate::{Resolution, Target};

use super::printer::Details;
use super::{Question, require_name};
use crate::commands::Outcome;
use crate::location::Location;

const USUAL_LIMIT: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    question: Question,
    /// Find the declaration, such as a prototype, instead
    #[arg(long)]
    declaration: bool,
}

pub fn run(
    location: &Location,
    Arguments { question, declaration }: &Arguments,
) -> Result<Outcome> {
    question.ask(location, |navigator, target, printer| {
        let limit = question.limit_or(USUAL_LIMIT);
        let Resolution { name, symbols, is_certain, is_cut, .. } = match declaration {
            true => navigator.declarations(target, limit)?,
            false => navigator.definitions(target, limit)?,
        };
        require_name(&name)?;
        for symbol in &symbols {
            printer.symbol(symbol, &Details { certain: Some(is_certain), ..Details::of(symbol) });
        }
        if symbols.is_empty() {
            printer.notice(format!("the index has no definition of `{name}`"));
        } else if !is_certain && matches!(target, Target::Position(_)) {
            printer.notice(format!(
                "a guess: the source does not show which `{name}` is meant; the likeliest is first"
            ));
        }
        if is_cut && !symbols.is_empty() {
            let remedy = if symbols.len() < limit {
                "`srcdex def NAME` lists all"
            } else {
                "`--limit` shows more"
            };
            printer.notice(format!("there may be more; {remedy}"));
        }
        Ok(!symbols.is_empty())
    })
}
