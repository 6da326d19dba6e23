//! `file`, `outline` and `tree`

use axum::Json;
use jiff::Timestamp;
use serde::Serialize;
use srcdex_engine::view::Window;
use srcdex_engine::{File, Index};
use utoipa::ToSchema;

use super::wire::{Gap, Place, address, at_revision, lossy};
use crate::search::MAX_NUMBER;
use crate::{Address, Error, Params, Result, Target, View};

/// Some lines of a file.
#[derive(Serialize, ToSchema)]
pub struct FileText {
    #[serde(flatten)]
    place: Place,
    language: &'static str,
    /// The number of lines in the whole file.
    total: usize,
    /// The number of the first of `lines`.
    line: usize,
    /// Decoded, and without their terminators.
    lines: Vec<String>,
    /// Why they may be out of date, or only a part of the file.
    gaps: Vec<Gap>,
}

fn gaps_of(index: &Index, file: File<'_>) -> Result<Vec<Gap>> {
    Ok(Gap::list(&index.gaps_of(file)?))
}

fn file_in<'a>(index: &'a Index, params: &Params) -> Result<File<'a>> {
    let address = address(params)?;
    match address.within(at_revision(address.project(index)?, params)?)? {
        Target::File(file) => Ok(file),
        _ => Err(Error::not_found(format!("{address} is a folder, not a file"))),
    }
}

/// Reads lines of a file as it was indexed.
#[utoipa::path(
    get,
    path = "/file",
    params(
        ("path" = String, Query, description = "/project/path"),
        ("rev" = Option<String>, Query, description = "An indexed revision"),
        ("line" = Option<usize>, Query, description = "The first line: 1"),
        ("n" = Option<usize>, Query, description = "The most lines; by default all"),
    ),
    responses((status = 200, body = FileText), (status = "default", body = Error))
)]
pub async fn file(view: View, params: Params) -> Result<Json<FileText>> {
    let line = params.number("line", 1..=MAX_NUMBER)?.unwrap_or(1);
    let lines = line..line + params.number("n", 0..=MAX_NUMBER)?.unwrap_or(MAX_NUMBER);
    view.run(move |index| {
        let file = file_in(index, &params)?;
        let address = Address::of(file);
        let text = index.view(file.id, &Window { lines, whole_up_to: (0, 0) })?;
        let text =
            text.ok_or_else(|| Error::not_found(format!("{address} has no indexed text")))?;
        Ok(Json(FileText {
            place: Place::from(&address),
            language: text.reading.language.name(),
            total: text.line_count,
            line,
            lines: text.lines.iter().map(|line| lossy(&text.text[line.text.clone()])).collect(),
            gaps: gaps_of(index, file)?,
        }))
    })
    .await
}

/// The definitions of a file.
#[derive(Serialize, ToSchema)]
pub struct Outline {
    /// In the order of their names in the text.
    symbols: Vec<Symbol>,
    /// Why some may be missing.
    shortfall: Option<String>,
    /// Why they may be out of date, or of only a part of the file.
    gaps: Vec<Gap>,
}

#[derive(Serialize, ToSchema)]
struct Symbol {
    name: String,
    /// Universal Ctags' long name, or `argument`.
    kind: &'static str,
    line: usize,
    end_line: usize,
    /// The qualified name of what encloses it.
    container: Option<String>,
    signature: Option<String>,
}

/// Lists the definitions of a file.
#[utoipa::path(
    get,
    path = "/outline",
    params(
        ("path" = String, Query, description = "/project/path"),
        ("rev" = Option<String>, Query, description = "An indexed revision"),
        ("all" = Option<bool>, Query, description = "Add locals, arguments and declarations"),
    ),
    responses((status = 200, body = Outline), (status = "default", body = Error))
)]
pub async fn outline(view: View, params: Params) -> Result<Json<Outline>> {
    let all = params.flag("all")?;
    view.run(move |index| {
        let file = file_in(index, &params)?;
        let mut symbols = index.outline(file.id)?;
        symbols.retain(|own| all || !(own.kind.is_local() || own.kind.is_declaration()));
        let symbols = symbols.into_iter().map(|own| Symbol {
            name: own.name,
            kind: own.kind.name(),
            line: own.line,
            end_line: own.end_line,
            container: own.container,
            signature: own.signature,
        });
        let shortfall = index.reading(file.id)?.shortfall.map(|own| own.to_string());
        Ok(Json(Outline { symbols: symbols.collect(), shortfall, gaps: gaps_of(index, file)? }))
    })
    .await
}

/// The entries of a folder.
#[derive(Serialize, ToSchema)]
pub struct Folder {
    /// Folders and then files, each by name without regard to case.
    entries: Vec<Entry>,
    /// The projects among them, or around them, that are not up to date.
    gaps: Vec<Gap>,
}

/// A file, or a folder with the totals of all that is below it.
#[derive(Serialize, ToSchema)]
struct Entry {
    name: String,
    #[serde(flatten)]
    place: Place,
    folder: bool,
    bytes: u64,
    /// Null if no text is indexed.
    lines: Option<u64>,
    /// The latest change, in RFC 3339.
    modified: Option<String>,
}

/// Lists a folder, or the projects.
#[utoipa::path(
    get,
    path = "/tree",
    params(
        ("path" = Option<String>, Query, description = "/project/path; by default the root"),
        ("rev" = Option<String>, Query, description = "An indexed revision"),
    ),
    responses((status = 200, body = Folder), (status = "default", body = Error))
)]
pub async fn tree(view: View, params: Params) -> Result<Json<Folder>> {
    let address = Address::parse(params.bytes("path").unwrap_or_default())?;
    view.run(move |index| {
        let project =
            (!address.project.is_empty()).then(|| at_revision(address.project(index)?, &params));
        let entries = crate::folders::entries(index, &address, project.transpose()?)?;
        let entries = entries.into_iter().map(|own| Entry {
            name: own.name(),
            place: Place::from(&own.address),
            folder: own.is_folder,
            bytes: own.bytes,
            lines: own.lines,
            modified: own.modified.map(|time: Timestamp| format!("{time:.0}")),
        });
        let stale = index.stale_gaps(|name| address.project.is_empty() || name == address.project);
        Ok(Json(Folder { entries: entries.collect(), gaps: Gap::list(&stale) }))
    })
    .await
}
