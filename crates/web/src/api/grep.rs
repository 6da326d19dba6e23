//! `grep`

use std::ops::ControlFlow;

use axum::Json;
use serde::Serialize;
use srcdex_engine::{
    Case, FileLines, GrepLine, GrepOptions, GrepScope, Index, Pattern, PatternOptions, Row,
};
use utoipa::ToSchema;

use super::search::LineResult;
use super::wire::{Gap, Place, lossy};
use crate::search::MAX_ROW_BYTES;
use crate::{Address, Error, Params, Result, View};

/// The lines that ripgrep would find, by path.
#[derive(Serialize, ToSchema)]
pub struct GrepResults {
    files: Vec<GrepFile>,
    /// Whether the limit left lines out.
    more: bool,
    gaps: Vec<Gap>,
}

#[derive(Serialize, ToSchema)]
struct GrepFile {
    #[serde(flatten)]
    place: Place,
    /// Only line feeds end them. The lines of a match that spans several come as one.
    lines: Vec<LineResult>,
}

/// Finds lines with a regex in ripgrep's dialect.
#[utoipa::path(
    get,
    path = "/grep",
    params(
        ("pattern" = String, Query, description = "The regex"),
        ("path" = Option<Vec<String>>, Query, description = "Only these files and folders, each as /project/path"),
        ("case" = Option<String>, Query, description = "yes (the default), no or smart"),
        ("fixed" = Option<bool>, Query, description = "The pattern is plain text"),
        ("word" = Option<bool>, Query, description = "Only whole words match"),
        ("multiline" = Option<bool>, Query, description = "A match may span lines"),
        ("context" = Option<usize>, Query, description = "Lines around each match: 0, up to 100"),
        ("n" = Option<usize>, Query, description = "The most lines in all: 1,000, up to 20,000"),
    ),
    responses((status = 200, body = GrepResults), (status = "default", body = Error))
)]
pub async fn grep(view: View, params: Params) -> Result<Json<GrepResults>> {
    view.run_search(move |index| run(index, &params).map(Json)).await
}

fn pattern(params: &Params) -> Result<Pattern> {
    let case = match params.text("case")? {
        Some("yes") | None => Case::Sensitive,
        Some("no") => Case::Insensitive,
        Some("smart") => Case::Smart,
        Some(other) => {
            return Err(Error::bad_request(format!(
                "`case` must be yes, no or smart, not `{other}`"
            )));
        }
    };
    let options = PatternOptions {
        case,
        fixed_strings: params.flag("fixed")?,
        word: params.flag("word")?,
        multiline: params.flag("multiline")?,
        ..PatternOptions::default()
    };
    Ok(Pattern::new(&[params.required("pattern")?], options).map_err(srcdex_engine::Error::from)?)
}

fn run(index: &Index, params: &Params) -> Result<GrepResults> {
    let pattern = pattern(params)?;
    let context = params.number("context", 0..=100)?.unwrap_or(0);
    let limit = params.number("n", 1..=20_000)?.unwrap_or(1000);
    let mut addresses = params.all_bytes("path").map(Address::parse).collect::<Result<Vec<_>>>()?;
    if addresses.is_empty() || addresses.contains(&Address::default()) {
        addresses = index.projects().map(|project| Address::new(project.name(), b"")).collect();
    }
    let place = |own: &Address| {
        let project = own.project(index)?;
        own.within(project)?;
        Ok((project, project.follow_links(&own.path)?.unwrap_or_else(|| own.path.clone())))
    };
    let scope =
        GrepScope { paths: addresses.iter().map(place).collect::<Result<_>>()?, filter: &|_| true };
    let options = GrepOptions {
        before: context,
        after: context,
        max_count: Some(limit + 1),
        locate_matches: true,
        invert: false,
    };
    let gather = |batch: &mut Vec<GrepFile>, found: &FileLines<'_>| {
        // One line over the limit is enough to tell that there are more.
        let room = limit + 1 - batch.iter().map(|file| file.lines.len()).sum::<usize>();
        let lines = found.lines.iter().take(room).map(|line| row(found, line).into()).collect();
        batch.push(GrepFile { place: Place::from(&Address::of(found.file)), lines });
    };
    let mut files = Vec::new();
    let mut room = limit;
    let mut more = false;
    let report = index.grep(&pattern, options, &scope, gather, |batch| {
        for mut file in batch {
            more |= file.lines.len() > room;
            file.lines.truncate(room);
            room -= file.lines.len();
            files.extend(Some(file).filter(|file| !file.lines.is_empty()));
        }
        if more { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(GrepResults { files, more, gaps: Gap::list(&report.gaps) })
}

fn row(found: &FileLines<'_>, line: &GrepLine) -> Row {
    let bytes = found.text(line);
    let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    let mut row = Row { line: line.number, ..Row::default() };
    let mut copied = 0;
    // Piece by piece, since replacing stray bytes moves what follows them.
    let mut copy_to = |offset: usize| {
        let offset = offset.clamp(copied, bytes.len());
        row.text += &lossy(&bytes[std::mem::replace(&mut copied, offset)..offset]);
        row.text.len()
    };
    row.marks =
        found.matches(line).iter().map(|own| copy_to(own.start)..copy_to(own.end)).collect();
    copy_to(bytes.len());
    row.cut_to(MAX_ROW_BYTES);
    row
}
