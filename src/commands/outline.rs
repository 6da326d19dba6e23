//! `srcdex outline`

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use srcdex_api::files::{Definition, Outline};

use super::{Outcome, report, require_analysis};
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, style};

#[derive(clap::Args)]
pub struct Arguments {
    /// An indexed file
    file: PathBuf,
    /// List locals, arguments and declarations too
    #[arg(long)]
    all: bool,
    /// Read this indexed branch or tag instead of the working tree
    #[arg(long, value_name = "NAME")]
    rev: Option<String>,
    /// Print one JSON object for each definition
    #[arg(long)]
    json: bool,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

/// A line of `--json`.
#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    kind: &'a str,
    line: usize,
    end_line: usize,
    container: Option<&'a str>,
    signature: Option<&'a str>,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let viewpoint = backend.open(Some(&arguments.file), arguments.rev.as_deref())?;
    let file = viewpoint.resolve_file(&arguments.file)?;
    require_analysis(&viewpoint, &file)?;
    let Outline { definitions: mut symbols, caveats, .. } =
        viewpoint.service.outline(&viewpoint.file_ref(&file.target))?;
    symbols.retain(|symbol| arguments.all || symbol.is_structural());

    let mut output = Output::new(arguments.color);
    let kind_width = symbols.iter().map(|symbol| symbol.kind.name().len()).max().unwrap_or(0);
    let line_width = symbols.last().map_or(0, |symbol| symbol.line.to_string().len());
    for Definition { name, kind, line, end_line, container, signature } in &symbols {
        let kind = kind.name();
        let container = container.as_deref();
        let signature = signature.as_deref();
        if arguments.json {
            output.json(&Entry {
                name,
                kind,
                line: *line,
                end_line: *end_line,
                container,
                signature,
            });
            continue;
        }
        output.styled(style::NUMBER, format!("{line:<line_width$}"));
        output.text(format!(" {kind:kind_width$} {name}{}", signature.unwrap_or("")));
        if let Some(container) = container {
            output.styled(style::DIM, format!("  in {container}"));
        }
        output.raw("\n");
    }
    output.finish()?;
    report(&viewpoint, &caveats);
    Ok(Outcome::found_if(!symbols.is_empty()))
}
