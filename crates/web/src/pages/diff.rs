//! Two revisions compared, and a commit with what it changed.

use askama::Template;
use axum::response::Response;
use bstr::ByteSlice;
use percent_encoding::percent_decode;
use srcdex_engine::Index;
use srcdex_engine::history::{
    ChangeKind, DiffQuery, FileDiff, LineKind, LogEntry, ObjectId, Revision,
};

use super::changes::{self, Format, Views};
use super::frame::Frame;
use super::html::{Markup, icon};
use super::message::Message;
use super::place::{Link, Place};
use super::units::{Count, LocalTime};
use super::version::Version;
use super::{PageRequest, paging, raw, render};
use crate::params::missing;
use crate::search::MAX_NUMBER;
use crate::{Address, Error, Params, Result};

const FORMATS: [(&str, Format, &str); 5] = [
    ("s", Format::Sides, "Split"),
    ("u", Format::Unified, "Unified"),
    ("t", Format::Text, "Text"),
    ("o", Format::Old, "Old"),
    ("n", Format::New, "New"),
];
const FILES_PER_PAGE: usize = 100;
/// More unchanged lines than any file that git compares has.
const ALL_LINES: u32 = 1 << 26;

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    frame: Frame,
    place: Place,
    commit: Option<CommitCard<'a>>,
    /// The old side and the new, unless it is a commit's page.
    sides: Vec<Place>,
    formats: Vec<Link>,
    download: String,
    summary: String,
    files: Vec<ChangedFile>,
    pages: Vec<Link>,
}

struct CommitCard<'a> {
    entry: LogEntry<'a>,
    message: Message,
    written: LocalTime,
    committed: LocalTime,
    /// The whole tree in this commit.
    top: Place,
    parents: Vec<Place>,
}

struct ChangedFile {
    label: String,
    /// What happened to it, unless it was just edited.
    kind: Option<&'static str>,
    /// The file in the last revision that has it.
    href: String,
    /// Its own comparison, with every line.
    whole: String,
    /// Whether that has lines which this lacks.
    may_hide_lines: bool,
    added: usize,
    removed: usize,
    table: Option<Markup>,
    remark: Option<&'static str>,
    is_asked_for: bool,
}

/// What is compared, and how much of it is shown.
struct Comparison<'a> {
    from: Option<ObjectId>,
    to: Revision<'a>,
    paths: Vec<Vec<u8>>,
    context: u32,
    bytes: usize,
}

/// A place in a revision, as `r1` and `r2` name it.
pub fn side(place: &Place) -> String {
    let address = place.address.bytes();
    // A form cannot send bytes that are not UTF-8.
    let address = address.to_str().map_or_else(|_| place.address.encoded(), str::to_owned);
    format!("{address}@{}", place.revision.as_deref().unwrap_or_default())
}

/// Reads `/project/path@REVISION`, or a revision alone.
fn parse_side(request: &PageRequest, key: &str) -> Result<Place> {
    let text = request.params.bytes(key).ok_or_else(|| missing(key))?;
    let own = request.place()?;
    let of_own_path =
        text.strip_prefix(&own.address.bytes()[..]).and_then(|rest| rest.strip_prefix(b"@"));
    let (address, revision) = match (of_own_path, text.rsplit_once_str("@")) {
        (Some(revision), _) => (own.address.clone(), revision),
        (None, Some((address, revision))) if text.starts_with(b"/") => {
            let decoded: Vec<u8> = percent_decode(address).collect();
            (Address::parse(if decoded.is_utf8() { address } else { &decoded })?, revision)
        }
        _ => (own.address.clone(), text),
    };
    if address.project != own.address.project {
        return Err(Error::bad_request(format!(
            "`{key}` must be in the project {}",
            own.address.project
        )));
    }
    Ok(Place { address, revision: Some(revision.to_str_lossy().into_owned()), ..own })
}

pub fn page(request: &PageRequest, index: &Index) -> Result<Response> {
    let project = request.address.project(index)?;
    let sides = vec![parse_side(request, "r1")?, parse_side(request, "r2")?];
    let name = |side: &Place| side.revision.clone().unwrap_or_default();
    let to = index.revision(project, &sides[1].address.path, &name(&sides[1]))?;
    let comparison = Comparison {
        from: Some(to.resolve(&name(&sides[0]))?.id),
        to,
        paths: sides.iter().map(|side| side.address.path.clone()).collect(),
        context: 8,
        bytes: 16 << 20,
    };
    show(request, index, &comparison, None, sides)
}

/// The path chooses the repository, and the file that the page points to.
pub fn commit(request: &PageRequest, index: &Index) -> Result<Response> {
    let project = request.address.project(index)?;
    let place = request.place()?;
    let to = index.revision(project, &place.address.path, request.params.required("r")?)?;
    let entry = index.commit(to)?;
    let from = entry.commit.parents.first().copied();
    let described = CommitCard {
        message: Message::of(&entry.commit, &project.linker()?),
        written: LocalTime::of(&entry.commit.author),
        committed: LocalTime::of(&entry.commit.committer),
        top: place.at(to.repository()).in_commit(to.id),
        parents: entry.commit.parents.iter().map(|&id| place.in_commit(id)).collect(),
        entry,
    };
    let comparison = Comparison { from, to, paths: Vec::new(), context: 3, bytes: 2 << 20 };
    show(request, index, &comparison, Some(described), Vec::new())
}

fn show(
    request: &PageRequest,
    index: &Index,
    comparison: &Comparison<'_>,
    commit: Option<CommitCard<'_>>,
    sides: Vec<Place>,
) -> Result<Response> {
    let params = &request.params;
    let &Comparison { from, to, .. } = comparison;
    let key = params.text("format")?.unwrap_or("s");
    let format = FORMATS.iter().find(|own| own.0 == key).map(|own| own.1);
    let format = format.ok_or_else(|| {
        Error::bad_request(format!("`format` must be s, u, t, o or n, not `{key}`"))
    })?;
    let is_download = params.text("action")? == Some("download");
    let paths: Vec<&[u8]> = comparison.paths.iter().map(|path| &path[..]).collect();
    let context = if params.flag("full")? { ALL_LINES } else { comparison.context };
    let bytes = if is_download { 64 << 20 } else { comparison.bytes };
    let diff = index.diff(to, &DiffQuery { from, paths: &paths, context, bytes })?;
    if is_download {
        if diff.files.iter().any(|file| file.is_cut) {
            return Err(Error::bad_request(
                "the changes are too large to download; use `srcdex diff`",
            ));
        }
        let patch: Vec<u8> = diff
            .files
            .iter()
            .filter(|own| !own.hunks.is_empty())
            .flat_map(changes::patch)
            .collect();
        return Ok(raw::attachment(&format!("{}.diff", to.id.short()), "text/plain", patch));
    }

    let place = request.place()?.in_default();
    let start = params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let shown = diff.files.get(start..).unwrap_or_default();
    let shown = &shown[..shown.len().min(FILES_PER_PAGE)];
    let shown = shown.iter().zip(index.view_sides(to, shown)?);
    let files = shown.map(|(file, views)| {
        ChangedFile::new(&place, (from, to.id), (file, &views), (key, format))
    });
    let title = match &commit {
        Some(own) => format!("{} – {}", to.id.short(), own.entry.commit.summary()),
        None => format!("Changes to {}", place.address),
    };
    let formats = FORMATS.iter().take(if commit.is_some() { 2 } else { FORMATS.len() });
    let formats = formats.map(|&(key, own, label)| Link {
        label: label.into(),
        href: request.link(&params.with("format", key)),
        is_current: own == format,
    });
    render(&DiffPage {
        frame: Frame::within(&request.view, title, Version::Past(to), &place.at(b"")),
        formats: formats.collect(),
        download: request.link(&params.with("format", "t").with("action", "download")),
        summary: Count::of(diff.files.len()).with("changed file"),
        files: files.collect(),
        pages: paging::links(request, params, start, FILES_PER_PAGE, diff.files.len()),
        place,
        commit,
        sides,
    })
}

impl ChangedFile {
    fn new(
        asked: &Place,
        (from, to): (Option<ObjectId>, ObjectId),
        (file, views): (&FileDiff, &Views),
        (key, format): (&str, Format),
    ) -> ChangedFile {
        let path = &file.change.path;
        let old_path = file.change.from.as_ref();
        let new = asked.at(path).in_commit(to);
        let old = from.map(|from| asked.at(old_path.unwrap_or(path)).in_commit(from));
        let whole = old.as_ref().map_or(new.link("xref"), |old| {
            let params = Params::default().and("r1", side(old)).and("r2", side(&new));
            new.in_default().link_with("diff", &params.and("format", key).and("full", "1"))
        });
        let count = |kind| {
            file.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|own| own.kind == kind).count()
        };
        let has_both_sides = file.old_kind.is_some() && file.new_kind.is_some();
        let format =
            if format == Format::Sides && !has_both_sides { Format::Unified } else { format };
        ChangedFile {
            label: old_path
                .into_iter()
                .chain([path])
                .map(|own| own.to_str_lossy())
                .collect::<Vec<_>>()
                .join(" → "),
            kind: match file.change.kind {
                ChangeKind::Added => Some("added"),
                ChangeKind::Deleted => Some("deleted"),
                ChangeKind::Renamed => Some("renamed"),
                ChangeKind::Copied => Some("copied"),
                _ => (file.old_kind != file.new_kind).then_some("mode changed"),
            },
            href: old.filter(|_| file.new_kind.is_none()).unwrap_or(new).link("xref"),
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
            is_asked_for: *path == asked.address.path,
            whole,
        }
    }
}

fn shows_all(file: &FileDiff, [_, new]: &Views) -> bool {
    let shown: usize = file.hunks.iter().map(|hunk| hunk.new_lines).sum();
    new.as_ref().is_some_and(|view| view.line_count == shown)
}
