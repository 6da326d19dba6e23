//! `srcdex trace`

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use srcdex_api::navigation::{Trace, TraceRequest};

use super::OutputArguments;
use super::printer::Details;
use crate::backend::Backend;
use crate::commands::Outcome;
use crate::output::counted;

/// More than the service takes, so that it says what its limit is.
const MAX_READ_BYTES: u64 = 2 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A file with the trace [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArguments,
}

fn read(file: Option<&Path>) -> std::io::Result<String> {
    let input: Box<dyn Read> = match file {
        Some(file) => Box::new(std::fs::File::open(file)?),
        None => Box::new(std::io::stdin()),
    };
    let mut bytes = Vec::new();
    input.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let file = arguments.file.as_deref().filter(|file| file.as_os_str() != "-");
    let source = file.unwrap_or(Path::new("standard input")).display();
    let text = read(file).with_context(|| format!("cannot read {source}"))?;
    let mut printer = arguments.output.printer(backend, None)?;
    let request = TraceRequest { text, scope: printer.viewpoint.scope(Vec::new()) };
    let Trace { frames, caveats } = printer.viewpoint.service.trace(&request)?;
    for frame in &frames {
        let remark = frame.remark().unwrap_or_default();
        let Some(link) = &frame.link else {
            printer.heading(&format!("{}  ({remark})", frame.text.escape_debug()));
            continue;
        };
        let name = frame.function.as_deref();
        let certain = Some(link.is_certain && !link.is_moved);
        let details = Details { name, certain, frame: Some(frame.number), ..Details::default() };
        let labels = name.into_iter().chain(frame.remark());
        printer.line(&link.location, &details, &Vec::from_iter(labels).join(", "));
    }
    let linked = frames.iter().filter(|frame| frame.link.is_some()).count();
    let remarked = frames.iter().filter(|frame| frame.remark().is_some()).count();
    if frames.is_empty() {
        printer.warn("the text has no frame of a stack trace".into());
    } else if remarked > 0 && !printer.is_grouped {
        printer.warn(format!(
            "{} could not be linked for certain; `--group` says why",
            counted(remarked, "frame")
        ));
    }
    printer.finish(linked > 0, &caveats)
}
