//! `srcdex paths`

use anyhow::Result;
use srcdex_api::navigation::{Call, CallPathRequest, CallTree};

use super::TargetArguments;
use super::printer::{Details, Printer};
use crate::backend::Backend;
use crate::commands::Outcome;

const DEFAULT_LIMIT: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    from: TargetArguments,
    /// The function that the paths lead to, written in the same way
    to: String,
    /// Print a diagram, in the language of Graphviz
    #[arg(long, conflicts_with_all = ["json", "group"])]
    dot: bool,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let (question, mut printer) = arguments.from.prepare(backend, DEFAULT_LIMIT)?;
    let to = super::parse_target(&printer.viewpoint, &arguments.to)?;
    let tree = printer.viewpoint.service.call_paths(&CallPathRequest { question, to })?;
    let paths = tree.paths();
    if arguments.dot {
        print_diagram(&mut printer, &tree, &paths);
    } else {
        (1..).zip(&paths).for_each(|(number, path)| print_path(&mut printer, &tree, number, path));
    }
    let steps = || paths.iter().flatten();
    if !printer.is_grouped
        && !arguments.dot
        && steps().any(|call| !call.is_certain || call.through.is_some())
    {
        printer.warn("some steps are indirect, or guesses; `--group` marks them".into());
    }
    match (paths.is_empty(), tree.is_cut) {
        (true, true) => printer.warn("found no path before the search reached its limit".into()),
        (true, false) => printer.warn("no chain of calls leads there".into()),
        (false, true) => printer.warn("more paths are as short; `--limit` shows them".into()),
        (false, false) => {}
    }
    printer.finish(!paths.is_empty(), &tree.caveats)
}

/// Prints the line of each call.
fn print_path(printer: &mut Printer<'_>, tree: &CallTree, number: usize, path: &[&Call]) {
    printer.heading(&tree.path_text(path));
    for (depth, call) in (1..).zip(path) {
        let details = Details {
            name: Some(&call.name),
            certain: Some(call.is_certain),
            through: call.through.as_deref(),
            indirect: call.is_indirect,
            path: Some(number),
            depth: Some(depth),
            ..Details::default()
        };
        let labels = [
            Some(format!("calls {}", call.name)),
            call.route(),
            (!call.is_certain).then(|| "a guess".into()),
        ];
        printer.line(
            &call.sites[0],
            &details,
            &Vec::from_iter(labels.into_iter().flatten()).join(", "),
        );
    }
}

fn print_diagram(printer: &mut Printer<'_>, tree: &CallTree, paths: &[Vec<&Call>]) {
    let mut arrows: Vec<String> = Vec::new();
    for path in paths {
        let mut caller = tree.label();
        for call in path {
            let style = if call.is_certain { "solid" } else { "dashed" };
            let label = call.through.as_deref().unwrap_or_default();
            let arrow =
                format!("  {caller:?} -> {:?} [label={label:?}, style={style}];\n", call.label());
            arrows.extend((!arrows.contains(&arrow)).then_some(arrow));
            caller = call.label();
        }
    }
    printer.output.raw(format!("digraph calls {{\n{}}}\n", arrows.concat()));
    printer.end_line();
}
