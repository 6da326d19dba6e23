//! Two revisions compared, and a commit with what it changed.

use askama::Template;
use axum::response::Response;
use bstr::ByteSlice;
use percent_encoding::percent_decode;
use srcdex_api::history::{ChangeKind, DiffRequest, DiffSummary, FileDiff, LineKind, LogEntry};
use srcdex_api::{FileRef, Service, collect};

use super::changes::{self, Format, Views};
use super::frame::Frame;
use super::html::{Markup, icon};
use super::message::Message;
use super::place::{Link, PageTarget};
use super::units::{Count, LocalTime};
use super::{PageRequest, paging, raw, render};
use crate::params::{MAX_NUMBER, invalid, missing};
use crate::{Error, Params, Result, address};

/// A value of the parameter `format`.
struct Layout {
    key: &'static str,
    label: &'static str,
    format: Format,
}

const LAYOUTS: [Layout; 5] = [
    Layout { key: "s", label: "Split", format: Format::Sides },
    Layout { key: "u", label: "Unified", format: Format::Unified },
    Layout { key: "t", label: "Text", format: Format::Text },
    Layout { key: "o", label: "Old", format: Format::Old },
    Layout { key: "n", label: "New", format: Format::New },
];
const FILES_PER_PAGE: usize = 100;
/// The most bytes of hunks on a commit's page, in a comparison and in a patch.
const MAX_COMMIT_BYTES: usize = 2 << 20;
const MAX_COMPARISON_BYTES: usize = 16 << 20;
const MAX_PATCH_BYTES: usize = 64 << 20;
/// More unchanged lines than any file that git compares has.
const ALL_LINES: u32 = 1 << 26;

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage {
    frame: Frame,
    place: PageTarget,
    commit: Option<CommitCard>,
    /// The old side and the new, unless it is a commit's page.
    sides: Vec<PageTarget>,
    formats: Vec<Link>,
    download: String,
    summary: String,
    files: Vec<ChangedFile>,
    pages: Vec<Link>,
}

struct CommitCard {
    entry: LogEntry,
    message: Message,
    /// The whole tree in this commit.
    top: PageTarget,
    parents: Vec<PageTarget>,
}

struct ChangedFile {
    label: String,
    /// What happened to it, unless it was just edited.
    kind: Option<&'static str>,
    /// The file in the last revision that has it.
    href: String,
    /// The link to this file's diff alone, with every line.
    whole: String,
    /// Whether that link may show more lines.
    may_hide_lines: bool,
    added: usize,
    removed: usize,
    table: Option<Markup>,
    remark: Option<&'static str>,
    is_asked_for: bool,
}

/// A place in a revision, as `r1` and `r2` name it.
pub fn side(place: &PageTarget) -> String {
    // A form cannot send bytes that are not UTF-8.
    let address = String::from_utf8(address::to_bytes(&place.address));
    let address = address.unwrap_or_else(|_| address::to_url(&place.address));
    format!("{address}@{}", place.revision.as_deref().unwrap_or_default())
}

/// Reads `/project/path@REVISION`, or a revision alone.
fn parse_side(request: &PageRequest, key: &str) -> Result<PageTarget> {
    let text = request.params.bytes(key).ok_or_else(|| missing(key))?;
    let requested = &request.address;
    let after_path = text.strip_prefix(&address::to_bytes(requested)[..]);
    let (address, revision) = match (after_path, text.rsplit_once_str("@")) {
        (Some([b'@', revision @ ..]), _) => (requested.clone(), revision),
        (_, Some((path, revision))) if text.starts_with(b"/") => {
            let decoded: Vec<u8> = percent_decode(path).collect();
            (address::parse(if decoded.is_utf8() { path } else { &decoded })?, revision)
        }
        _ => (requested.clone(), text),
    };
    if address.project != requested.project {
        return Err(Error::bad_request(format!(
            "`{key}` must be in the project {}",
            requested.project
        )));
    }
    Ok(PageTarget {
        revision: Some(revision.to_str_lossy().into_owned()),
        ..request.place_of(address)
    })
}

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let old = parse_side(request, "r1")?;
    let new = parse_side(request, "r2")?;
    let diff = DiffRequest {
        from: old.revision.clone(),
        paths: vec![old.address.path.clone(), new.address.path.clone()],
        ..diff_request(request, new.file(), 8, MAX_COMPARISON_BYTES)?
    };
    show(request, service, &diff, None, vec![old, new])
}

/// The path chooses the repository, and the file that the page points to.
pub fn commit(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let place = request.place()?;
    let file = place.address.at(Some(request.params.required("r")?));
    let entry = service.commit(&file)?;
    let card = CommitCard {
        message: Message::of(&entry),
        top: place.at(&entry.repository).in_commit(entry.commit.id),
        parents: entry.commit.parents.iter().map(|&id| place.in_commit(id)).collect(),
        entry,
    };
    let diff = diff_request(request, file, 3, MAX_COMMIT_BYTES)?;
    show(request, service, &diff, Some(card), Vec::new())
}

fn is_download(request: &PageRequest) -> Result<bool> {
    Ok(request.params.text("action")? == Some("download"))
}

/// All that `to` changed. The parameters `full` and `action` override `context` and `max_bytes`.
fn diff_request(
    request: &PageRequest,
    to: FileRef,
    context: u32,
    max_bytes: usize,
) -> Result<DiffRequest> {
    let start = request.params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let (max_bytes, highlight) = match is_download(request)? {
        true => (MAX_PATCH_BYTES, 0..0),
        false => (max_bytes, start..start + FILES_PER_PAGE),
    };
    Ok(DiffRequest {
        to,
        context: if request.params.flag("full")? { ALL_LINES } else { context },
        file_bytes: max_bytes,
        total_bytes: Some(max_bytes),
        highlight,
        ..DiffRequest::default()
    })
}

fn show(
    request: &PageRequest,
    service: &dyn Service,
    diff: &DiffRequest,
    commit: Option<CommitCard>,
    sides: Vec<PageTarget>,
) -> Result<Response> {
    let params = &request.params;
    let key = params.text("format")?.unwrap_or("s");
    let layout = LAYOUTS.iter().find(|layout| layout.key == key);
    let layout = layout.ok_or_else(|| invalid("format", "s, u, t, o or n", key))?;
    let (files, summary) = collect(|sink| service.diff(diff, sink))?;
    if is_download(request)? {
        if files.iter().any(|file| file.is_cut) {
            return Err(Error::bad_request(
                "the changes are too large to download; use `srcdex diff`",
            ));
        }
        let files = files.iter().filter(|file| !file.hunks.is_empty());
        let patch: Vec<u8> = files.flat_map(changes::patch).collect();
        return Ok(raw::attachment(&format!("{}.diff", summary.to.short()), "text/plain", patch));
    }

    let place = request.place()?.in_default();
    let start = diff.highlight.start;
    let shown = files.iter().skip(start).zip(&summary.sides);
    let shown = shown.map(|(file, views)| ChangedFile::new(&place, &summary, file, views, layout));
    let title = match &commit {
        Some(card) => format!("{} – {}", summary.to.short(), card.entry.commit.summary()),
        None => format!("Changes to {}", place.address),
    };
    let layouts = LAYOUTS.iter().take(if commit.is_some() { 2 } else { LAYOUTS.len() });
    let formats = layouts.map(|layout| {
        let href = request.link(&params.with("format", layout.key));
        Link::new(layout.label, href).current_if(layout.key == key)
    });
    render(&DiffPage {
        frame: Frame::within(&request.view, service, title, &place.at(b""))?,
        formats: formats.collect(),
        download: request.link(&params.with("format", "t").with("action", "download")),
        summary: Count::of(files.len()).with("changed file"),
        files: shown.collect(),
        pages: paging::links(request, params, start, FILES_PER_PAGE, files.len()),
        place,
        commit,
        sides,
    })
}

impl ChangedFile {
    fn new(
        requested: &PageTarget,
        diff: &DiffSummary,
        file: &FileDiff,
        views: &Views,
        layout: &Layout,
    ) -> Self {
        let path = &file.change.path;
        let old_path = file.change.from.as_ref();
        let new = requested.at(path).in_commit(diff.to);
        let old = diff.from.map(|from| requested.at(old_path.unwrap_or(path)).in_commit(from));
        let whole = old.as_ref().map_or(new.link("xref"), |old| {
            let params = Params::default().and("r1", side(old)).and("r2", side(&new));
            new.in_default().link_with("diff", &params.and("format", layout.key).and("full", "1"))
        });
        let lines = || file.hunks.iter().flat_map(|hunk| &hunk.lines);
        let count = |kind| lines().filter(|line| line.kind == kind).count();
        let has_both_sides = file.old_kind.is_some() && file.new_kind.is_some();
        let format = match layout.format {
            Format::Sides if !has_both_sides => Format::Unified,
            format => format,
        };
        let names: Vec<_> =
            old_path.into_iter().chain([path]).map(|path| path.to_str_lossy()).collect();
        ChangedFile {
            label: names.join(" → "),
            kind: match file.change.kind {
                ChangeKind::Modified | ChangeKind::TypeChanged => {
                    (file.old_kind != file.new_kind).then_some("mode changed")
                }
                kind => Some(kind.name()),
            },
            href: if file.new_kind.is_some() { new } else { old.unwrap_or(new) }.link("xref"),
            added: count(LineKind::Added),
            removed: count(LineKind::Removed),
            table: (!file.hunks.is_empty()).then(|| changes::table(file, views, format, &whole)),
            remark: match file {
                FileDiff { is_cut: true, .. } => {
                    Some("These changes are too large to show in full here.")
                }
                FileDiff { is_binary: true, .. } => {
                    Some("The file is binary, or too large to compare.")
                }
                _ => file.hunks.is_empty().then_some("No line changed."),
            },
            may_hide_lines: has_both_sides && !file.hunks.is_empty() && !shows_all(file, views),
            is_asked_for: *path == requested.address.path,
            whole,
        }
    }
}

fn shows_all(file: &FileDiff, [_, new]: &Views) -> bool {
    let shown: usize = file.hunks.iter().map(|hunk| hunk.new_lines).sum();
    new.as_ref().is_some_and(|view| view.line_count == shown)
}
