//! `srcdex builds`

use std::path::PathBuf;

use anyhow::Result;
use srcdex_api::Caveats;
use srcdex_api::navigation::BuildStep;

use super::OutputArguments;
use super::printer::Details;
use crate::backend::Backend;
use crate::commands::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// An indexed source file
    file: PathBuf,
    #[command(flatten)]
    output: OutputArguments,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let mut printer = arguments.output.printer(backend, Some(&arguments.file))?;
    let viewpoint = &printer.viewpoint;
    let file = viewpoint.resolve_file(&arguments.file)?;
    let steps = viewpoint.service.build_steps(&viewpoint.file_ref(&file.target))?;
    match BuildStep::condition_text(&steps) {
        _ if steps.is_empty() => printer.warn("no makefile lists its object".into()),
        condition if condition.is_empty() => printer.heading("Built under no option"),
        condition => printer.heading(&format!("Built with {condition}")),
    }
    for BuildStep { location, options, level } in &steps {
        let details = Details { options: Some(options), depth: Some(*level), ..Details::default() };
        printer.line(location, &details, &options.join(", "));
    }
    printer.finish(!steps.is_empty(), &Caveats::default())
}
