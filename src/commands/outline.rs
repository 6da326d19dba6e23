//! `srcdex outline`

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use srcdex_engine::Symbol;
use srcdex_syntax::Kind;

use super::{Outcome, report_gaps};
use crate::location::Location;
use crate::output::{ColorChoice, Output, Painter, Style, push_json};
use crate::viewpoint::Viewpoint;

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

pub fn run(location: &Location, arguments: &Arguments) -> Result<Outcome> {
    let index = location.open(Some(&arguments.file))?;
    let viewpoint = Viewpoint::new(index, &location.current).at(arguments.rev.as_deref())?;
    let file = viewpoint.resolve_file(&arguments.file)?;
    let mut symbols = index.outline(file.id)?;
    symbols.retain(|symbol| arguments.all || is_structural(symbol.kind));

    let painter = Painter::new(arguments.color);
    let mut out = Vec::new();
    let kind_width = symbols.iter().map(|symbol| symbol.kind.name().len()).max().unwrap_or(0);
    let line_width = symbols.last().map_or(0, |symbol| symbol.line.to_string().len());
    for Symbol { name, kind, line, end_line, container, signature } in &symbols {
        let kind = kind.name();
        let container = container.as_deref();
        let signature = signature.as_deref();
        if arguments.json {
            push_json(
                &mut out,
                &Entry { name, kind, line: *line, end_line: *end_line, container, signature },
            );
            continue;
        }
        painter.styled(&mut out, Style::Number, format!("{line:<line_width$}").as_bytes());
        painter.text(
            &mut out,
            format!(" {kind:kind_width$} {name}{}", signature.unwrap_or("")).as_bytes(),
        );
        if let Some(container) = container {
            painter.styled(&mut out, Style::Aside, format!("  in {container}").as_bytes());
        }
        out.push(b'\n');
    }
    Output::new().finish(&out)?;
    report_gaps(&viewpoint, &index.gaps_of(file)?);
    Ok(Outcome::found_if(!symbols.is_empty()))
}

/// Labels count: in assembly and devicetree they are most of a file's structure.
fn is_structural(kind: Kind) -> bool {
    kind == Kind::Label || !(kind.is_local() || kind.is_declaration())
}
