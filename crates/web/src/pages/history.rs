//! The log of a file or folder, and the list of revisions.

use std::cmp::Reverse;

use askama::Template;
use axum::response::{IntoResponse, Response};
use srcdex_api::history::{LogEntry, LogRequest, RefKind};
use srcdex_api::{ErrorKind, Scope, Service, collect};

use super::diff::side;
use super::failure::sentence;
use super::frame::{Frame, Switcher, indexed_revisions};
use super::html::{Markup, icon};
use super::message::Message;
use super::place::{Link, PageTarget};
use super::units::LocalTime;
use super::{PageRequest, paging, render};
use crate::params::MAX_NUMBER;
use crate::search::warnings;
use crate::{Error, Result};

const PAGE_SIZE: usize = 25;
const MAX_PAGE_SIZE: usize = 1000;
/// The most branches and tags in the switcher. Any other can be typed.
const MAX_REFS: usize = 2000;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    frame: Frame,
    place: PageTarget,
    is_file: bool,
    /// Each filter's parameter, label and value.
    filters: [(&'static str, &'static str, &'a str); 3],
    notices: Vec<String>,
    commits: Vec<CommitRow>,
    /// The rows that are chosen for a comparison.
    from_row: usize,
    to_row: usize,
    pages: Vec<Link>,
}

struct CommitRow {
    entry: LogEntry,
    /// The file or folder in this commit.
    place: PageTarget,
    message: Message,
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
    let paths = vec![place.address.clone()];
    let log = LogRequest {
        scope: Scope { paths, revision: place.revision.clone(), ..Scope::default() },
        grep: grep.map(String::from),
        author: author.map(String::from),
        changed: changed.map(Vec::from),
        start,
        // Counting all commits may take git minutes. One more shows whether there is a next page.
        limit: size + 1,
        ..LogRequest::default()
    };
    let (mut entries, summary) = collect(|sink| service.log(&log, sink))?;
    let known_count = start + entries.len();
    entries.truncate(size);
    if known_count == 0 && grep.or(author).or(changed).is_none() {
        return Err(Error::not_found(format!("{} has no commits", place.address)));
    }
    let info = service.stat(&place.in_default().file())?;
    let is_file =
        info.is_link || info.file().is_ok() || entries.iter().any(|entry| entry.path.is_some());
    let commits = entries.into_iter().map(|entry| {
        // A folder's commits may be those of a repository inside it.
        let inner = Some(&entry.repository).filter(|repository| repository.len() > path.len());
        let place =
            place.at(entry.path.as_ref().or(inner).unwrap_or(path)).in_commit(entry.commit.id);
        CommitRow { place, message: Message::of(&entry), entry }
    });
    let commits: Vec<_> = commits.collect();
    let folder = if is_file { place.parent() } else { place.clone() }.in_default();
    let title = format!("History of {}", place.address);
    let mut pages = paging::links(request, params, start, size, known_count);
    pages.retain(|link| !link.href.is_empty() && link.label.parse::<usize>().is_err());
    render(&HistoryPage {
        frame: Frame::within(&request.view, service, title, &folder)?,
        is_file,
        filters: [
            ("grep", "Message", grep.unwrap_or_default()),
            ("author", "Author", author.unwrap_or_default()),
            ("changed", "Added or removed text", changed.unwrap_or_default()),
        ],
        notices: warnings(&summary.caveats).iter().map(|notice| sentence(notice)).collect(),
        from_row: params.number("r1", 0..=MAX_NUMBER)?.unwrap_or(usize::from(commits.len() > 1)),
        to_row: params.number("r2", 0..=MAX_NUMBER)?.unwrap_or(0),
        commits,
        pages,
        place,
    })
}

/// The items of the switcher: what is indexed, then the branches and the tags, the newest first.
fn revisions(service: &dyn Service, place: &PageTarget) -> Result<Response> {
    let indexed = indexed_revisions(service, Scope::project(&place.address.project))?;
    let mut refs = match service.refs(&place.address) {
        Err(error) if error.kind == ErrorKind::NoHistory => Vec::new(),
        refs => refs?,
    };
    refs.retain(|git_ref| !indexed.contains(&git_ref.name));
    refs.sort_by_key(|git_ref| (git_ref.kind == RefKind::Tag, git_ref.kind, Reverse(git_ref.time)));
    let others = refs.iter().map(|git_ref| {
        (Some(&git_ref.name[..]), if git_ref.kind == RefKind::Tag { "tag" } else { "branch" })
    });
    let names = [None].into_iter().chain(indexed.iter().map(|name| Some(&name[..])));
    let indexed = names.map(|name| (name, "indexed"));
    let mut out = Markup::default();
    for (name, kind) in indexed.chain(others).take(MAX_REFS) {
        let Link { label, href, is_current } = Switcher::link(place, name);
        out.raw("<li><a href=\"").text(&href);
        out.raw(if is_current { "\" aria-current=\"true\">" } else { "\">" });
        out.text(&label).raw(" <small>").raw(kind).raw("</small></a></li>");
    }
    Ok(out.into_response())
}
