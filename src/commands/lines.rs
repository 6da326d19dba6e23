//! `srcdex lines`

use std::path::PathBuf;

use anyhow::Result;
use srcdex_engine::{Excerpt, Row};

use super::{Outcome, parse_query, report_gaps};
use crate::location::Location;
use crate::output::{ColorChoice, Output, Painter, Style};
use crate::viewpoint::Viewpoint;

#[derive(clap::Args)]
pub struct Arguments {
    /// The query, as for `search`
    query: String,
    /// An indexed file
    file: PathBuf,
    /// Leave out scopes and kinds
    #[arg(long)]
    plain: bool,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

pub fn run(location: &Location, arguments: &Arguments) -> Result<Outcome> {
    let query = parse_query(&arguments.query)?;
    let index = location.open(Some(&arguments.file))?;
    let viewpoint = Viewpoint::new(index, &location.current);
    let file = viewpoint.resolve_file(&arguments.file)?;
    let rows = index.lines(&query, file)?;

    let (painter, mut out) = (Painter::new(arguments.color), Vec::new());
    painter.text(&mut out, format!("Lines Matching {query}").as_bytes());
    out.extend_from_slice(b"\n\n");
    rows.iter().for_each(|row| push_row(&mut out, painter, row, !arguments.plain));
    Output::new().finish(&out)?;
    report_gaps(&viewpoint, &[(file.project, file.path.to_vec())])?;
    Ok(Outcome::found_if(!rows.is_empty()))
}

/// Appends a row of a listing: the number, the shortened line and, if `annotated`, scope and tag.
pub fn push_row(out: &mut Vec<u8>, painter: Painter, row: &Row, annotated: bool) {
    let Excerpt { text, marks, cut_before, cut_after } = row.excerpt();
    let ellipsis = |cut: bool| if cut { "…" } else { "" }.bytes();
    painter.number(out, row.line);
    out.push(b' ');
    out.extend(ellipsis(cut_before));
    painter.marked(out, text.as_bytes(), 0..text.len(), &marks);
    out.extend(ellipsis(cut_after));
    let scope = row.scope.iter().map(|scope| format!("  in {scope}()"));
    for aside in scope.chain(row.tag.iter().map(|tag| format!("  {tag}"))).filter(|_| annotated) {
        painter.styled(out, Style::Aside, aside.as_bytes());
    }
    out.push(b'\n');
}
