//! A folder's page: its entries with their sizes and last changes, and its READMEs.

use askama::Template;
use axum::response::Response;
use bstr::ByteSlice;
use srcdex_api::Service;
use srcdex_api::files::{FileStats, FolderEntry, FolderRequest};
use srcdex_api::history::Version;

use super::failure::sentence;
use super::frame::{Frame, Switcher};
use super::html::icon;
use super::note::Note;
use super::place::{Link, PageTarget};
use super::readme::{self, Readme};
use super::units::{Count, LocalTime, Size};
use super::{PageRequest, paging, render};
use crate::params::MAX_NUMBER;
use crate::search::gap_summary;
use crate::{Params, Result};

const PAGE_SIZE: usize = 5000;
const PROJECTS_PER_PAGE: usize = 500;

#[derive(Template)]
#[template(path = "folder.html")]
struct FolderPage {
    frame: Frame,
    place: PageTarget,
    forge_link: Option<String>,
    switcher: Option<Switcher>,
    note: Option<String>,
    /// If not, only names and sizes are known.
    is_indexed: bool,
    has_tree: bool,
    has_history: bool,
    entries: Vec<FolderEntry>,
    pages: Vec<Link>,
    readmes: Vec<Readme>,
}

/// A checkout gives all files one time, so that of the last commit says more.
fn last_change(entry: &FolderEntry) -> LocalTime {
    match &entry.last_commit {
        Some(commit) => LocalTime::of(&commit.committer),
        None => LocalTime::from_nanoseconds(entry.stats.unwrap_or_default().modified),
    }
}

/// The root, which holds the projects.
pub fn projects(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let place = request.place()?.in_default();
    let root = service.folder(&FolderRequest { stats: true, ..FolderRequest::default() })?;
    let start = request.params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let pages =
        paging::links(request, &request.params, start, PROJECTS_PER_PAGE, root.entries.len());
    let stale_notice = gap_summary(&root.caveats).as_deref().map(sentence);
    render(&FolderPage {
        frame: Frame { stale_notice, ..Frame::new(&request.view, "Projects") },
        forge_link: None,
        switcher: None,
        note: None,
        is_indexed: true,
        has_tree: false,
        has_history: false,
        entries: root.entries.into_iter().skip(start).take(PROJECTS_PER_PAGE).collect(),
        pages,
        readmes: Vec::new(),
        place,
    })
}

pub fn page(request: &PageRequest, service: &dyn Service, version: &Version) -> Result<Response> {
    let place = request.place()?;
    let listing =
        FolderRequest { folder: place.file(), recursive: false, stats: true, last_commits: true };
    let folder = service.folder(&listing)?;
    let start = request.params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let mut frame = Frame::within(&request.view, service, format!("{}/", place.address), &place)?;

    frame.warn_if_stale(&folder.caveats);
    let pages = paging::links(request, &request.params, start, PAGE_SIZE, folder.entries.len());
    let readmes = readme::render_all(service, &place, &folder.entries)?;
    render(&FolderPage {
        forge_link: frame.forge_link(&place, version),
        frame,
        switcher: Switcher::new(service, &place, version, &Params::default())?,
        note: request.note.map(Note::text),
        is_indexed: version.is_indexed,
        has_tree: true,
        has_history: version.has_history,
        entries: folder.entries.into_iter().skip(start).take(PAGE_SIZE).collect(),
        pages,
        readmes,
        place,
    })
}
