//! `srcdex callers` and `srcdex callees`

use anyhow::Result;
use srcdex_api::navigation::{Call, CallRequest, CallTree, Direction};

use super::printer::{Details, Printer};
use super::{FilterArguments, TargetArguments, require_name};
use crate::backend::Backend;
use crate::commands::Outcome;
use crate::output::counted;

/// A few levels can reach most of a tree.
const DEFAULT_TREE_LIMIT: usize = 2000;
const MAX_DEPTH: i64 = CallRequest::MAX_DEPTH as i64;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    question: TargetArguments,
    /// Follow the calls through this many levels
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=MAX_DEPTH))]
    depth: u8,
}

#[derive(clap::Args)]
pub struct CallerArguments {
    #[command(flatten)]
    tree: Arguments,
    #[command(flatten)]
    uses: FilterArguments,
}

pub fn callers(backend: &Backend, arguments: &CallerArguments) -> Result<Outcome> {
    run(backend, &arguments.tree, Some(&arguments.uses), Direction::Callers)
}

pub fn callees(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    run(backend, arguments, None, Direction::Callees)
}

fn run(
    backend: &Backend,
    arguments: &Arguments,
    uses: Option<&FilterArguments>,
    direction: Direction,
) -> Result<Outcome> {
    let depth = usize::from(arguments.depth);
    let default_limit = if depth > 1 { DEFAULT_TREE_LIMIT } else { usize::MAX };
    let (mut question, mut printer) = arguments.question.prepare(backend, default_limit)?;
    if let Some(uses) = uses {
        question.uses = uses.filter(&printer.viewpoint)?;
    }
    let CallTree { name, calls, is_cut, caveats, .. } =
        printer.viewpoint.service.calls(&CallRequest { question, direction, depth })?;
    require_name(&name)?;
    let guesses = print(&mut printer, &calls, direction, 1);
    if guesses > 0 && !printer.is_grouped {
        printer.warn(format!(
            "{} may be of another function of the same name; `--group` marks them",
            counted(guesses, "line")
        ));
    }
    let indirect: usize =
        calls.iter().filter(|call| call.through.is_some()).map(|call| call.sites.len()).sum();
    if indirect > 0 && !printer.is_grouped {
        let lines = counted(indirect, "line");
        printer.warn(format!(
            "{lines} may call it through a base, an interface or a pointer; `--group` marks them"
        ));
    }
    if is_cut {
        printer.warn("stopped at the limit; `--limit` shows more".into());
    }
    printer.finish(!calls.is_empty(), &caveats)
}

/// Prints where each caller calls, or where each callee is defined, and counts the guesses.
fn print(printer: &mut Printer<'_>, calls: &[Call], direction: Direction, depth: usize) -> usize {
    let mut guesses = 0;
    for call in calls {
        let Call { name, function, sites, is_certain, through, is_indirect, is_repeated, calls } =
            call;
        let mut details = function.as_ref().map(Details::of).unwrap_or_default();
        details.name = Some(&name[..]).filter(|name| !name.is_empty());
        details.certain = Some(*is_certain);
        details.through = through.as_deref();
        details.indirect = *is_indirect;
        details.depth = Some(depth);
        let (places, label) = match (direction, function) {
            (Direction::Callers, _) => {
                details.kind = None;
                (
                    &sites[..],
                    function.as_ref().map(|caller| format!("in {}()", caller.qualified_name)),
                )
            }
            (_, Some(function)) => {
                (std::slice::from_ref(&function.location), Some(counted(sites.len(), "call")))
            }
            (_, None) => (&sites[..1], Some(format!("{name} is not in the index"))),
        };
        let through = call.route();
        let labels = [
            label.as_deref(),
            through.as_deref(),
            (!is_certain).then_some("a guess"),
            is_repeated.then_some("shown elsewhere"),
        ];
        let aside = labels.into_iter().flatten().collect::<Vec<_>>().join(", ");
        places.iter().for_each(|place| printer.line(place, &details, &aside));
        guesses += if *is_certain { 0 } else { places.len() };
        guesses += print(printer, calls, direction, depth + 1);
    }
    guesses
}
