//! `file`, `outline` and `tree`

use axum::Json;
use jiff::Timestamp;
use serde::Serialize;
use srcdex_api::files::{FolderEntry, FolderRequest, ReadRequest, Window};
use utoipa::ToSchema;

use super::wire::{Gap, JsonPath, lossy, parse_file};
use crate::params::MAX_NUMBER;
use crate::view::Workload;
use crate::{Error, Params, Result, View, address};

/// Some lines of a file.
#[derive(Serialize, ToSchema)]
pub struct FileText {
    #[serde(flatten)]
    place: JsonPath,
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
    let request = ReadRequest { file: parse_file(&view, &params)?, window: Window::of(lines) };
    view.run(Workload::Read, move |service| {
        // Unlike `read`, it fails for a revision that is not indexed.
        let target = service.stat(&request.file)?.target;
        let answer = service.read(&request)?;
        let text =
            answer.view.ok_or_else(|| Error::not_found(format!("{target} has no indexed text")))?;
        Ok(Json(FileText {
            place: JsonPath::from(&target),
            language: text.format.language.name(),
            total: text.line_count,
            line,
            lines: text.lines.iter().map(|line| text.line_text(line).into_owned()).collect(),
            gaps: Gap::list(&answer.caveats),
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
    let wants_all = params.flag("all")?;
    let file = parse_file(&view, &params)?;
    let mut outline = view.run(Workload::Read, move |service| Ok(service.outline(&file)?)).await?;
    outline
        .definitions
        .retain(|symbol| wants_all || !(symbol.kind.is_local() || symbol.kind.is_declaration()));
    let symbols = outline.definitions.into_iter().map(|symbol| Symbol {
        name: symbol.name,
        kind: symbol.kind.name(),
        line: symbol.line,
        end_line: symbol.end_line,
        container: symbol.container,
        signature: symbol.signature,
    });
    let shortfall = outline.file.file()?.format.shortfall.map(|cause| cause.to_string());
    Ok(Json(Outline { symbols: symbols.collect(), shortfall, gaps: Gap::list(&outline.caveats) }))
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
    place: JsonPath,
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
    let path = view.address(params.bytes("path").unwrap_or_default())?;
    let folder = path.at(params.text("rev")?);
    view.run(Workload::Read, move |service| {
        if !folder.project.is_empty() {
            // Unlike `folder`, it fails for a revision that is not indexed, which has no totals.
            service.stat(&folder)?;
        }
        let listing =
            service.folder(&FolderRequest { folder, stats: true, ..FolderRequest::default() })?;
        let entries =
            listing.entries.into_iter().map(|FolderEntry { name, is_folder, stats, .. }| {
                let stats = stats.unwrap_or_default();
                let modified = Timestamp::from_nanosecond(stats.modified.into()).ok();
                Entry {
                    name: lossy(&name),
                    place: JsonPath::from(&address::child(&path, &name)),
                    folder: is_folder,
                    bytes: stats.bytes,
                    lines: stats.lines,
                    modified: modified
                        .filter(|_| stats.modified != 0)
                        .map(|time| format!("{time:.0}")),
                }
            });
        Ok(Json(Folder { entries: entries.collect(), gaps: Gap::list(&listing.caveats) }))
    })
    .await
}
