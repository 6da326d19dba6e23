//! The log of a file or folder, and the list of revisions.

use std::cmp::Reverse;

use askama::Template;
use axum::response::{IntoResponse, Response};
use srcdex_api::history::{FilePart, LogEntry, LogRequest, Ref, RefKind};
use srcdex_api::{ErrorKind, Scope, Service, collect};

use super::comparison::{parse_side, side};
use super::failure::sentence;
use super::frame::{Frame, Switcher};
use super::html::{Markup, icon};
use super::message::Message;
use super::place::{Link, PageTarget};
use super::units::LocalTime;
use super::{PageRequest, paging, render};
use crate::params::MAX_NUMBER;
use crate::search::warnings;
use crate::{Error, Params, Result};

const PAGE_SIZE: usize = 25;
const MAX_PAGE_SIZE: usize = 1000;
/// The most branches and tags in the switcher. Any other can be typed.
const MAX_REFS: usize = 2000;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    frame: Frame,
    place: PageTarget,
    /// Whether its revision still has it.
    exists: bool,
    is_file: bool,
    params: &'a Params,
    is_filtered: bool,
    /// Why the filters cannot be applied.
    failure: Option<String>,
    notices: Vec<String>,
    commits: Vec<CommitRow>,
    /// The old side of a comparison, and the new.
    picks: [Pick; 2],
    pages: Vec<Link>,
}

struct CommitRow {
    entry: LogEntry,
    /// The file or folder in this commit.
    place: PageTarget,
    message: Message,
    /// The folder of its repository, if that lies inside the page's.
    inner_repository: Option<String>,
}

/// A commit that is chosen for a comparison.
struct Pick {
    /// As [`side`] writes it.
    value: String,
    /// Its name, if it is on another page of the log.
    elsewhere: Option<String>,
}

impl HistoryPage<'_> {
    fn filter(&self, key: &str) -> String {
        self.params.any_of(&[key]).unwrap_or_default()
    }

    fn can_compare(&self) -> bool {
        self.picks.iter().all(|pick| !pick.value.is_empty())
    }
}

impl Pick {
    /// By the parameter `pick1` or `pick2`, or by the row that `r1` or `r2` names.
    fn new(request: &PageRequest, rows: &[CommitRow], number: usize) -> Result<Pick> {
        let key = format!("pick{number}");
        if request.params.bytes(&key).is_some() {
            let place = parse_side(request, &key)?;
            let value = side(&place);
            let is_here = rows.iter().any(|row| side(&row.place) == value);
            let elsewhere = place.revision_label().filter(|_| !is_here).map(str::to_owned);
            return Ok(Pick { value, elsewhere });
        }
        let mut comparable = rows.iter().filter(|row| row.inner_repository.is_none());
        let row = match request.params.number(&format!("r{number}"), 0..=MAX_NUMBER)? {
            Some(position) => rows.get(position),
            None if number == 1 => comparable.take(2).last(),
            None => comparable.next(),
        };
        Ok(Pick { value: row.map(|row| side(&row.place)).unwrap_or_default(), elsewhere: None })
    }
}

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let place = request.place()?;
    let params = &request.params;
    let path = &place.address.path;
    if params.text("part")? == Some("revisions") {
        return revisions(service, &place);
    }
    let start = params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let size = params.number("n", 1..=MAX_PAGE_SIZE)?.unwrap_or(PAGE_SIZE);
    let grep = params.text("grep")?;
    let author = params.text("author")?;
    let changed = params.text("changed")?;
    let lines = params.text("lines")?;
    let is_filtered = grep.or(author).or(changed).or(lines).is_some();
    let paths = vec![place.address.clone()];
    let log = LogRequest {
        scope: Scope { paths, revision: place.revision.clone(), ..Scope::default() },
        grep: grep.map(String::from),
        author: author.map(String::from),
        changed: changed.map(Vec::from),
        part: lines.map(FilePart::parse),
        start,
        // Counting all commits may take git minutes. One more shows whether there is a next page.
        limit: size + 1,
        ..LogRequest::default()
    };
    let mut failure = None;
    let (mut entries, summary) = match collect(|sink| service.log(&log, sink)).map_err(Error::from)
    {
        // The form stays, so that the filter can be corrected.
        Err(error) if is_filtered && error.status.is_client_error() => {
            failure = Some(sentence(&error.message));
            Default::default()
        }
        log => log?,
    };
    let known_count = start + entries.len();
    entries.truncate(size);
    let exists = place.exists(service)?;
    if known_count == 0 && !is_filtered && !exists {
        return Err(Error::not_found(format!("{} has no commits", place.address)));
    }
    let info = service.stat(&place.in_default().file())?;
    let is_file =
        info.is_link || info.file().is_ok() || entries.iter().any(|entry| entry.path.is_some());
    let commits = entries.into_iter().map(|entry| {
        // A folder's commits may be those of a repository inside it.
        let inner = Some(&entry.repository).filter(|repository| repository.len() > path.len());
        let inner_repository = inner.map(|folder| String::from_utf8_lossy(folder).into_owned());
        let place =
            place.at(entry.path.as_ref().or(inner).unwrap_or(path)).in_commit(entry.commit.id);
        CommitRow { place, message: Message::of(&entry), inner_repository, entry }
    });
    let commits: Vec<_> = commits.collect();
    let folder = if is_file { place.parent() } else { place.clone() };
    let title = format!("History of {}", place.address);
    let mut pages = paging::links(request, params, start, size, known_count);
    pages.retain(|link| !link.href.is_empty() && link.label.parse::<usize>().is_err());
    render(&HistoryPage {
        frame: Frame::within(&request.view, service, title, &folder)?,
        exists,
        is_file,
        params,
        is_filtered,
        failure,
        notices: warnings(&summary.caveats)
            .iter()
            .map(|notice| sentence(notice))
            .chain(request.note.map(|note| note.text()))
            .collect(),
        picks: [Pick::new(request, &commits, 1)?, Pick::new(request, &commits, 2)?],
        commits,
        pages,
        place,
    })
}

/// The branches and then the tags, each the newest first.
pub fn sorted_refs(service: &dyn Service, place: &PageTarget) -> Result<Vec<Ref>> {
    let mut refs = match service.refs(&place.address) {
        Err(error) if error.kind == ErrorKind::NoHistory => Vec::new(),
        refs => refs?,
    };
    refs.sort_by_key(|git_ref| (git_ref.kind, Reverse(git_ref.time)));
    Ok(refs)
}

pub fn kind_of(git_ref: &Ref) -> &'static str {
    if git_ref.kind == RefKind::Tag { "tag" } else { "branch" }
}

/// The items of the switcher: what is indexed, and then the other branches and tags.
fn revisions(service: &dyn Service, place: &PageTarget) -> Result<Response> {
    let indexed = service.revision_names(&Scope::project(&place.address.project))?;
    let mut refs = sorted_refs(service, place)?;
    refs.retain(|git_ref| !indexed.contains(&git_ref.name));
    let others = refs.iter().map(|git_ref| (Some(&git_ref.name[..]), kind_of(git_ref)));
    let names = [None].into_iter().chain(indexed.iter().map(|name| Some(&name[..])));
    let indexed = names.map(|name| (name, "indexed"));
    let mut out = Markup::default();
    for (name, kind) in indexed.chain(others).take(MAX_REFS) {
        let Link { label, href, is_current } = Switcher::link(place, name, &Params::default());
        out.raw("<li><a data-keeps-view href=\"").text(&href);
        out.raw(if is_current { "\" aria-current=\"true\">" } else { "\">" });
        out.text(&label).raw(" <small>").raw(kind).raw("</small></a></li>");
    }
    Ok(out.into_response())
}
