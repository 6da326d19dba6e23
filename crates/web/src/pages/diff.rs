//! The page of what a commit changed, or of how two revisions differ.

use std::ops::Range;

use askama::Template;
use axum::response::Response;
use bstr::ByteSlice;
use srcdex_api::history::{DiffDetail, DiffRequest, DiffSummary, FileDiff, LogEntry};
use srcdex_api::patch::write_patch;
use srcdex_api::{ErrorKind, Service, collect};

use super::changed_file::{ChangedFile, FileLinks, kind_of, label_of};
use super::changes::Format;
use super::comparison::Picker;
use super::frame::Frame;
use super::html::icon;
use super::message::Message;
use super::place::{Link, PageTarget};
use super::units::{Count, LocalTime};
use super::{PageRequest, paging, raw, render};
use crate::params::{MAX_NUMBER, invalid};
use crate::{Error, Params, Result};

/// Each value of the parameter `format`, with its label.
const LAYOUTS: [(&str, &str, Format); 5] = [
    ("s", "Split", Format::Sides),
    ("u", "Unified", Format::Unified),
    ("t", "Text", Format::Text),
    ("o", "Old", Format::Old),
    ("n", "New", Format::New),
];
const FILES_PER_PAGE: usize = 100;
const LISTED_FILES: usize = 2000;
/// The most files of a page that are shown with all their lines.
const MAX_EXPANDED: usize = 20;
/// The most bytes of hunks on a page, on the page of one file, and in a patch.
const MAX_PAGE_BYTES: usize = 2 << 20;
const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_PATCH_BYTES: usize = 64 << 20;
/// No patch is offered of more files.
const MAX_PATCH_FILES: usize = 10_000;
/// More unchanged lines than any file that git compares has.
const ALL_LINES: u32 = 1 << 26;

pub enum Subject {
    Commit(Box<CommitCard>),
    /// The old side and the new.
    Comparison([PageTarget; 2]),
}

pub struct CommitCard {
    entry: LogEntry,
    message: Message,
    /// The whole tree in this commit.
    top: PageTarget,
    parents: Vec<PageTarget>,
}

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage {
    frame: Frame,
    /// On the new side.
    place: PageTarget,
    exists: bool,
    subject: Subject,
    picker: Option<Picker>,
    formats: Vec<Link>,
    download: Option<String>,
    list: FileList,
    files: Vec<ChangedFile>,
    pages: Vec<Link>,
}

/// The names of all the files, or of some at a time.
struct FileList {
    total: usize,
    is_open: bool,
    entries: Vec<ListedFile>,
    /// The form that narrows a long list: its text, and its other parameters.
    filter: Option<(String, Vec<(&'static str, String)>)>,
    neighbours: Vec<Link>,
}

struct ListedFile {
    link: Link,
    kind: Option<String>,
    /// The lines that were added and removed, if the file is on this page.
    tally: Option<[usize; 2]>,
}

/// The path chooses the repository, and the file that the page points to.
pub fn commit(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let place = request.place()?;
    request.params.required("r")?;
    let entry = match service.commit(&place.file()) {
        // A submodule's folder is changed by commits of the repository around it too.
        Err(error) if error.kind == ErrorKind::UnknownRevision => {
            service.commit(&place.parent().file()).map_err(|_| error)?
        }
        entry => entry?,
    };
    let top = place.at(&entry.repository).in_commit(entry.commit.id);
    let from = entry.commit.parents.first().map(ToString::to_string);
    let sides = DiffRequest { to: top.file(), from, context: 3, ..DiffRequest::default() };
    let parents = entry.commit.parents.iter().map(|&id| top.in_commit(id)).collect();
    let card = CommitCard { message: Message::of(&entry), top, parents, entry };
    show(request, service, sides, Subject::Commit(Box::new(card)))
}

pub fn show(
    request: &PageRequest,
    service: &dyn Service,
    mut sides: DiffRequest,
    subject: Subject,
) -> Result<Response> {
    let params = &request.params;
    let key = params.text("format")?.unwrap_or("s");
    let layout = LAYOUTS.iter().find(|(known, ..)| *known == key);
    let &(_, _, format) = layout.ok_or_else(|| invalid("format", "s, u, t, o or n", key))?;
    if params.flag("full")? {
        sides.context = ALL_LINES;
    }
    if params.text("action")? == Some("download") {
        return download(service, sides);
    }
    let source = Source { request, service, sides, format };
    let start = params.number("start", 0..=MAX_NUMBER)?;
    if params.text("part")? == Some("file") {
        let file = source.file(start.unwrap_or(0), MAX_PAGE_BYTES)?;
        return render(&file.ok_or_else(|| Error::not_found("there is no such changed file"))?);
    }

    let names_request = DiffRequest { detail: DiffDetail::Names, ..source.sides.clone() };
    let (names, summary) = collect(|sink| service.diff(&names_request, sink))?;
    let asked_for = names.iter().position(|file| file.change.path == request.address.path);
    let size = params.number("n", 1..=FILES_PER_PAGE)?.unwrap_or(FILES_PER_PAGE);
    let start = start.unwrap_or(asked_for.unwrap_or(0) / size * size);
    let files = source.page(start..names.len().min(start + size))?;

    let (title, place, picker) = match &subject {
        Subject::Commit(card) => {
            let title = format!("{} – {}", summary.to.short(), card.entry.commit.summary());
            // A submodule has a log of its own, which this commit is not in.
            let file = asked_for.map(|position| &names[position]);
            let file = file.filter(|file| file.contents != [None, None]);
            (title, file.map_or(card.top.clone(), |file| card.top.at(&file.change.path)), None)
        }
        Subject::Comparison(sides @ [_, new]) => {
            let names = sides.each_ref().map(|side| side.revision.as_deref().unwrap_or_default());
            (
                format!("Changes to {}", request.address),
                new.clone(),
                Some(Picker::new(service, new, names)?),
            )
        }
    };
    let layouts = LAYOUTS.iter().take(if picker.is_some() { LAYOUTS.len() } else { 2 });
    let formats = layouts.map(|&(other, label, _)| {
        Link::new(label, request.link(&params.with("format", other))).current_if(other == key)
    });
    let download = params.with("format", "t").with("action", "download");
    // A `start` of 0 is spelled out, since without it the page is that of the file in the address.
    let mut pages = paging::links(request, &params.without("expand"), start, size, names.len());
    for link in
        pages.iter_mut().filter(|link| !link.href.is_empty() && !link.href.contains("&start="))
    {
        link.href += "&start=0";
    }
    render(&DiffPage {
        frame: Frame::within(&request.view, service, title, &place.at(&summary.repository))?,
        exists: picker.is_none() || place.exists(service)?,
        formats: formats.collect(),
        download: (1..=MAX_PATCH_FILES).contains(&names.len()).then(|| request.link(&download)),
        list: FileList::new(request, &names, start, &files)?,
        place,
        subject,
        picker,
        files,
        pages,
    })
}

/// The patch, with paths from the top of the repository.
fn download(service: &dyn Service, sides: DiffRequest) -> Result<Response> {
    let request = DiffRequest {
        detail: DiffDetail::Binary,
        file_bytes: MAX_PATCH_BYTES,
        total_bytes: Some(MAX_PATCH_BYTES),
        ..sides
    };
    let (files, summary) = collect(|sink| service.diff(&request, sink))?;
    if files.iter().any(|file| file.is_cut) {
        return Err(Error::bad_request("the changes are too large to download; use `srcdex diff`"));
    }
    let name = |path: &[u8]| {
        let inner = path.strip_prefix(&summary.repository[..]).unwrap_or(path);
        inner.strip_prefix(b"/").unwrap_or(inner).to_vec()
    };
    let mut patch = Vec::new();
    for file in &files {
        write_patch(file, name, |_, line| patch.extend([line, b"\n"].concat()));
    }
    Ok(raw::attachment(&format!("{}.diff", summary.to.short()), "text/plain", patch))
}

/// Gets the changes of some files from the service.
struct Source<'a> {
    request: &'a PageRequest,
    service: &'a dyn Service,
    sides: DiffRequest,
    format: Format,
}

impl Source<'_> {
    /// The files at `positions`. Those that do not fit are left for a script to load.
    fn page(&self, positions: Range<usize>) -> Result<Vec<ChangedFile>> {
        match positions.len() {
            0 => return Ok(Vec::new()),
            1 => return Ok(Vec::from_iter(self.file(positions.start, MAX_FILE_BYTES)?)),
            _ => {}
        }
        let mut files = self.files(positions.clone(), self.sides.context, MAX_PAGE_BYTES)?;
        let expanded =
            positions.zip(&mut files).filter(|(position, _)| self.is_expanded(*position));
        for (position, file) in expanded.take(MAX_EXPANDED) {
            self.file(position, MAX_PAGE_BYTES)?.into_iter().for_each(|whole| *file = whole);
        }
        Ok(files)
    }

    fn is_expanded(&self, position: usize) -> bool {
        self.request
            .params
            .all_bytes("expand")
            .any(|value| value == position.to_string().as_bytes())
    }

    fn file(&self, position: usize, max_bytes: usize) -> Result<Option<ChangedFile>> {
        let context = if self.is_expanded(position) { ALL_LINES } else { self.sides.context };
        Ok(self.files(position..position + 1, context, max_bytes)?.pop())
    }

    fn files(
        &self,
        positions: Range<usize>,
        context: u32,
        max_bytes: usize,
    ) -> Result<Vec<ChangedFile>> {
        let request = DiffRequest {
            files: Some(positions.clone()),
            context,
            file_bytes: max_bytes,
            total_bytes: (positions.len() > 1).then_some(max_bytes),
            highlight: true,
            ..self.sides.clone()
        };
        let (files, summary) = collect(|sink| self.service.diff(&request, sink))?;
        let files =
            positions.zip(files.iter().zip(&summary.sides)).map(|(position, (file, views))| {
                let links = self.links(position, file, &summary, max_bytes);
                ChangedFile::new(position, file, views, self.format, links)
            });
        Ok(files.collect())
    }

    fn links(
        &self,
        position: usize,
        file: &FileDiff,
        diff: &DiffSummary,
        max_bytes: usize,
    ) -> FileLinks {
        let PageRequest { params, address, .. } = self.request;
        let place = self.request.place_of(address.clone()).at(&file.change.path);
        let commit = if file.new_kind.is_some() { Some(diff.to) } else { diff.from };
        let page = match file.new_kind.or(file.old_kind) {
            Some(kind) if !kind.is_file() => self.submodule(&place, file),
            _ => commit.map(|commit| place.in_commit(commit).link("xref")),
        };
        let number = position.to_string();
        let alone = params.without("part").with("start", &number).with("n", "1");
        let same_page = match params.bytes("part") {
            Some(_) => params
                .without("part")
                .with("start", (position / FILES_PER_PAGE * FILES_PER_PAGE).to_string()),
            None => params.clone(),
        };
        FileLinks {
            page,
            part: self.request.link(&alone.with("part", "file")),
            alone: (max_bytes < MAX_FILE_BYTES).then(|| self.request.link(&alone)),
            whole: self.request.link(&same_page.and("expand", &number)),
            is_whole: self.is_expanded(position) || self.sides.context == ALL_LINES,
        }
    }

    /// The submodule's files at the commit that is pinned, if the project has those.
    fn submodule(&self, place: &PageTarget, file: &FileDiff) -> Option<String> {
        let line = file.hunks.last()?.lines.last()?.text.to_str().ok()?;
        let pinned =
            PageTarget { revision: Some(line.rsplit(' ').next()?.to_owned()), ..place.clone() };
        self.service.version(&pinned.file()).ok().map(|_| pinned.listing())
    }
}

impl FileList {
    /// `shown` are the files of the page, from the position `start`.
    fn new(
        request: &PageRequest,
        names: &[FileDiff],
        start: usize,
        shown: &[ChangedFile],
    ) -> Result<FileList> {
        let params = &request.params;
        let text = params.any_of(&["file"])?;
        let wanted = text.trim().to_lowercase();
        let matching = names.iter().enumerate().filter(|(_, file)| {
            wanted.is_empty() || label_of(file).to_lowercase().contains(&wanted)
        });
        let matching: Vec<_> = matching.collect();
        let near_page = if wanted.is_empty() { start / LISTED_FILES * LISTED_FILES } else { 0 };
        let first = params.number("list", 0..=MAX_NUMBER)?.unwrap_or(near_page);
        let other_page =
            Params::default().and_those_of(params, &["r", "r1", "r2", "format", "full"]);
        let entries = matching.iter().skip(first).take(LISTED_FILES).map(|&(position, file)| {
            let here = position.checked_sub(start).and_then(|offset| shown.get(offset));
            let page_start = (position / FILES_PER_PAGE * FILES_PER_PAGE).to_string();
            let page = here.map_or_else(
                || format!("?{}", other_page.with("start", page_start)),
                |_| String::new(),
            );
            let link = Link::new(label_of(file), format!("{page}#file-{}", position + 1));
            ListedFile {
                link: link.current_if(file.change.path == request.address.path),
                kind: kind_of(file),
                tally: here.and_then(|file| file.tally),
            }
        });
        let list_link = |label, first: usize| {
            Link::new(label, request.link(&params.with("list", first.to_string())))
        };
        let earlier =
            (first > 0).then(|| list_link("Earlier files", first.saturating_sub(LISTED_FILES)));
        let later = (first + LISTED_FILES < matching.len())
            .then(|| list_link("Later files", first + LISTED_FILES));
        let mut hidden = vec![("start", start.to_string())];
        for key in ["r", "r1", "r2", "format"] {
            hidden.extend(params.string(key)?.map(|value| (key, value)));
        }
        Ok(FileList {
            total: names.len(),
            is_open: names.len() <= 12 || !text.is_empty() || params.bytes("list").is_some(),
            entries: entries.collect(),
            filter: (names.len() > FILES_PER_PAGE).then_some((text, hidden)),
            neighbours: earlier.into_iter().chain(later).collect(),
        })
    }
}
