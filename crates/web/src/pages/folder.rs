//! A folder: its entries with their sizes and last changes, and its README.

use std::collections::HashMap;

use askama::Template;
use axum::response::Response;
use bstr::ByteSlice;
use srcdex_engine::history::{Commit, PastEntry, Revision};
use srcdex_engine::view::FileFacts;
use srcdex_engine::{Index, Project};

use super::frame::{Frame, Switcher};
use super::html::icon;
use super::place::{Link, Place};
use super::readme::{self, Readme};
use super::units::{Count, LocalTime, Size};
use super::version::{Version, has_history};
use super::{PageRequest, paging, render};
use crate::search::MAX_NUMBER;
use crate::{Error, Result};

/// The most entries on one page.
const PAGE_SIZE: usize = 5000;

#[derive(Template)]
#[template(path = "folder.html")]
struct FolderPage {
    frame: Frame,
    place: Place,
    switcher: Option<Switcher>,
    /// Else only names and sizes are known.
    is_indexed: bool,
    has_tree: bool,
    has_history: bool,
    entries: Vec<Entry>,
    pages: Vec<Link>,
    readmes: Vec<Readme>,
}

#[derive(Default)]
struct Entry {
    name: Vec<u8>,
    is_folder: bool,
    size: Option<Size>,
    lines: Option<Count>,
    /// In nanoseconds since 1970.
    modified: i64,
    commit: Option<Commit>,
}

impl Entry {
    fn indexed(name: &[u8], is_folder: bool, facts: FileFacts) -> Entry {
        let size = Some(Size(facts.bytes));
        let lines = facts.lines.map(Count);
        Entry {
            name: name.to_vec(),
            is_folder,
            size,
            lines,
            modified: facts.modified,
            commit: None,
        }
    }

    fn label(&self) -> String {
        self.name.to_str_lossy().into_owned()
    }

    fn href(&self, folder: &Place) -> String {
        let place = folder.child(&self.name);
        if self.is_folder { place.listing() } else { place.link("xref") }
    }

    /// A checkout gives all files one time, so that of the last commit says more.
    fn changed(&self) -> LocalTime {
        let committed = self.commit.as_ref().map(|commit| LocalTime::of(&commit.committer));
        committed.unwrap_or(LocalTime::from_nanoseconds(self.modified))
    }

    fn commit_href(&self, folder: &Place) -> String {
        let place = folder.child(&self.name);
        self.commit.as_ref().map(|own| place.in_commit(own.id).link("commit")).unwrap_or_default()
    }
}

/// The folder that holds the projects.
pub fn projects(request: &PageRequest, index: &Index) -> Result<Response> {
    let entry = |project: Project<'_>| {
        Ok(Entry::indexed(project.name().as_bytes(), true, index.project_facts(project)?))
    };
    render(&FolderPage {
        frame: Frame::new(&request.view, "Projects"),
        place: request.place()?.in_default(),
        switcher: None,
        is_indexed: true,
        has_tree: false,
        has_history: false,
        entries: index.projects().map(entry).collect::<Result<_>>()?,
        pages: Vec::new(),
        readmes: Vec::new(),
    })
}

pub fn page(
    request: &PageRequest,
    index: &Index,
    place: Place,
    version: Version<'_>,
) -> Result<Response> {
    let path = &place.address.path;
    let project = version.project();
    let has_history = has_history(index, project, path)?;
    let entries = match version {
        Version::Indexed(project) => indexed_entries(index, project, path, has_history)?,
        Version::Past(revision) => past_entries(index, revision, &place)?,
    };
    let files = entries.iter().filter(|entry| !entry.is_folder);
    let files = files.filter_map(|own| Some((&own.name[..], own.size?.0)));
    let readmes = readme::all(index, version, &place, files)?;
    let start = request.params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let is_indexed = matches!(version, Version::Indexed(_));
    render(&FolderPage {
        frame: Frame::within(&request.view, format!("{}/", place.address), version, &place)
            .with_staleness(&request.view),
        switcher: Switcher::new(index, project, &place)?,
        is_indexed,
        has_tree: is_indexed,
        has_history,
        pages: paging::links(request, &request.params, start, PAGE_SIZE, entries.len()),
        entries: entries.into_iter().skip(start).take(PAGE_SIZE).collect(),
        readmes,
        place,
    })
}

fn indexed_entries(
    index: &Index,
    project: Project<'_>,
    path: &[u8],
    has_history: bool,
) -> Result<Vec<Entry>> {
    let commits = if has_history { index.last_commits(project, path)? } else { Vec::new() };
    let mut commits: HashMap<_, _> =
        commits.into_iter().map(|own| (own.name, own.commit)).collect();
    let entries = index.folder(project, path)?.unwrap_or_default().into_iter();
    let entries = entries.map(|(entry, facts)| Entry {
        commit: commits.remove(entry.name),
        ..Entry::indexed(entry.chain, entry.file.is_none(), facts)
    });
    Ok(entries.collect())
}

fn past_entries(index: &Index, revision: Revision<'_>, place: &Place) -> Result<Vec<Entry>> {
    let mut entries = index.entries_at(revision, &place.address.path)?;
    if entries.is_empty() {
        let address = &place.address;
        let commit = revision.id.short();
        return Err(Error::not_found(format!("there is no folder {address} in commit {commit}")));
    }
    entries.sort_by_cached_key(|own| (!own.is_folder, own.name.to_ascii_lowercase()));
    let entry = |PastEntry { name, is_folder, bytes }| Entry {
        name,
        is_folder,
        size: bytes.map(Size),
        ..Entry::default()
    };
    Ok(entries.into_iter().map(entry).collect())
}
