//! `srcdex lines`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use srcdex_engine::{Excerpt, Index, Row};
use srcdex_query::Query;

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
    /// Read this indexed branch or tag instead of the working tree
    #[arg(long, value_name = "NAME")]
    rev: Option<String>,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

pub fn run(location: &Location, arguments: &Arguments) -> Result<Outcome> {
    let query = parse_query(&arguments.query)?;
    let index = location.open(Some(&arguments.file))?;
    let viewpoint = Viewpoint::new(index, &location.current);
    let revision = match &arguments.rev {
        Some(name) => Some(&name[..]),
        None => revision_in(&query, index, &viewpoint, &arguments.file)?,
    };
    let viewpoint = viewpoint.at(revision)?;
    let file = viewpoint.resolve_file(&arguments.file)?;
    let rows = index.lines(&query, file)?;

    let painter = Painter::new(arguments.color);
    let mut out = Vec::new();
    painter.text(&mut out, format!("Lines Matching {query}").as_bytes());
    out.extend_from_slice(b"\n\n");
    rows.iter().for_each(|row| push_row(&mut out, painter, row, !arguments.plain));
    Output::new().finish(&out)?;
    report_gaps(&viewpoint, &index.gaps_of(file)?);
    Ok(Outcome::found_if(!rows.is_empty()))
}

/// The newest revision with the file at `typed` that the query's `rev:` chooses, if it has one.
fn revision_in<'a>(
    query: &Query,
    index: &Index,
    viewpoint: &Viewpoint<'a>,
    typed: &Path,
) -> Result<Option<&'a str>> {
    let Some((project, path)) = viewpoint.resolve_past(typed).unwrap_or_default().pop() else {
        return Ok(None);
    };
    let Some(chosen) = index.revisions_chosen(query, project)? else { return Ok(None) };
    for name in chosen {
        if project.at(name)?.map(|view| view.find(&path)).transpose()?.flatten().is_some() {
            return Ok(Some(name));
        }
    }
    bail!("{}: in no indexed revision that the query names", typed.display())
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
