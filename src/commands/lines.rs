//! `srcdex lines`

use std::path::PathBuf;

use anyhow::Result;
use srcdex_api::search::LinesRequest;
use srcdex_api::{ErrorKind, Excerpt, Row, RowLimits};

use super::search::ReadingChoice;
use super::{Outcome, report, require_analysis};
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, style};

#[derive(clap::Args)]
pub struct Arguments {
    /// The query, as for `search`
    query: String,
    /// An indexed file
    file: PathBuf,
    #[command(flatten)]
    reading: ReadingChoice,
    /// Leave out scopes and kinds
    #[arg(long)]
    plain: bool,
    /// Read this indexed branch or tag instead of the working tree
    #[arg(long, value_name = "NAME")]
    rev: Option<String>,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let typed = &arguments.file;
    let viewpoint = backend.open(Some(typed), arguments.rev.as_deref())?;
    // The file may exist only in a revision that the query names.
    let file = viewpoint.file_ref(&viewpoint.resolve_in_history(typed)?[0]);
    let query = arguments.reading.query(arguments.query.clone());
    let request = LinesRequest { query, file, row_limits: RowLimits::default() };
    let lines = viewpoint.service.lines(&request).map_err(|error| match error.kind {
        ErrorKind::NotFound | ErrorKind::IsFolder => {
            viewpoint.resolve_file(typed).err().unwrap_or(error)
        }
        _ => error,
    })?;
    require_analysis(&viewpoint, &lines.file)?;

    let mut output = Output::new(arguments.color);
    output.line(format!("Lines Matching {}", lines.query));
    output.raw("\n");
    lines.rows.iter().for_each(|row| push_row(&mut output, row, !arguments.plain));
    output.finish()?;
    report(&viewpoint, &lines.caveats);
    Ok(Outcome::found_if(!lines.rows.is_empty()))
}

/// Appends a row of a listing: the number, the shortened line and, if `annotated`, scope and tag.
pub fn push_row(output: &mut Output, row: &Row, annotated: bool) {
    let Excerpt { text, marks, cut_before, cut_after } = row.excerpt();
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    output.number(row.line);
    output.raw(" ");
    output.raw(ellipsis(cut_before));
    output.marked(text.as_bytes(), 0..text.len(), &marks);
    output.raw(ellipsis(cut_after));
    if annotated {
        let scope = row.scope.iter().map(|scope| format!("  in {scope}()"));
        for aside in scope.chain(row.tag.iter().map(|tag| format!("  {tag}"))) {
            output.styled(style::DIM, aside);
        }
    }
    output.raw("\n");
}
