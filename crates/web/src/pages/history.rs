//! The log of a file or folder, and the list of revisions.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use askama::Template;
use axum::response::{IntoResponse, Response};
use srcdex_engine::history::{LogEntry, LogQuery, RefKind};
use srcdex_engine::{Index, Project};

use super::diff::side;
use super::failure::sentence;
use super::frame::{Frame, Switcher};
use super::html::{Markup, icon};
use super::message::Message;
use super::place::{Link, Place};
use super::units::LocalTime;
use super::version::{Version, indexed_revisions};
use super::{PageRequest, paging, render};
use crate::search::MAX_NUMBER;
use crate::{Error, Result};

const PAGE_SIZE: usize = 25;
const MAX_PAGE_SIZE: usize = 1000;
/// The most branches and tags in the switcher. Any other can be typed.
const MAX_REFS: usize = 2000;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    frame: Frame,
    place: Place,
    is_file: bool,
    /// Each filter's parameter, label and value.
    filters: [(&'static str, &'static str, &'a str); 3],
    notices: Vec<String>,
    commits: Vec<CommitRow<'a>>,
    /// The rows that are chosen for a comparison.
    compared: (usize, usize),
    pages: Vec<Link>,
}

struct CommitRow<'a> {
    entry: LogEntry<'a>,
    /// The file or folder in this commit.
    place: Place,
    /// Names it in a comparison.
    side: String,
    message: Message,
    when: LocalTime,
}

pub fn page(request: &PageRequest, index: &Index) -> Result<Response> {
    let place = request.place()?;
    let params = &request.params;
    let project = place.address.project(index)?;
    let path = &place.address.path;
    if params.text("part")? == Some("revisions") {
        return revisions(index, project, &place);
    }
    let start = params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let size = params.number("n", 1..=MAX_PAGE_SIZE)?.unwrap_or(PAGE_SIZE);
    let grep = params.text("grep")?;
    let author = params.text("author")?;
    let changed = params.text("changed")?;
    let revision = place.revision.as_deref();
    let query =
        LogQuery { revision, grep, author, changed: changed.map(str::as_bytes), files: false };

    // Counting all commits may take git minutes, so only one more than the page is asked for.
    let mut entries = Vec::new();
    let mut seen = 0;
    let notices = index.log(&[(project, path.clone())], &query, start + size + 1, |entry| {
        entries.extend((start..start + size).contains(&seen).then_some(entry));
        seen += 1;
        if index.proceed().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    index.proceed()?;
    if seen == 0 && grep.or(author).or(changed).is_none() {
        return Err(Error::not_found(format!("{} has no commits", place.address)));
    }
    let is_file = project.find(path)?.is_some() || entries.iter().any(|entry| entry.path.is_some());
    let linker = project.linker()?;
    let listed = entries.into_iter().map(|entry| {
        // A folder's commits may be those of a repository inside it.
        let inner = Some(entry.repository).filter(|own| own.len() > path.len());
        let own = entry.path.as_deref().or(inner).unwrap_or(path);
        let place = place.at(own).in_commit(entry.commit.id);
        let message = Message::of(&entry.commit, &linker);
        let when = LocalTime::of(&entry.commit.author);
        CommitRow { side: side(&place), place, message, when, entry }
    });
    let commits: Vec<_> = listed.collect();
    let row = |key, default: usize| {
        Ok::<_, Error>(params.number(key, 0..=MAX_NUMBER)?.unwrap_or(default))
    };
    let folder = if is_file { place.parent() } else { place.clone() }.in_default();
    let title = format!("History of {}", place.address);
    let mut pages = paging::links(request, params, start, size, seen);
    pages.retain(|link| !link.href.is_empty() && link.label.parse::<usize>().is_err());
    render(&HistoryPage {
        frame: Frame::within(&request.view, title, Version::Indexed(project), &folder),
        is_file,
        filters: [
            ("grep", "Message", grep.unwrap_or_default()),
            ("author", "Author", author.unwrap_or_default()),
            ("changed", "Added or removed text", changed.unwrap_or_default()),
        ],
        notices: notices.iter().map(|notice| sentence(notice)).collect(),
        compared: (row("r1", commits.len().saturating_sub(1).min(1))?, row("r2", 0)?),
        commits,
        pages,
        place,
    })
}

impl CommitRow<'_> {
    /// The commit's page, at this file.
    fn href(&self) -> String {
        self.place.link("commit")
    }
}

/// The items of the switcher: what is indexed, then the branches and the tags, the newest first.
fn revisions(index: &Index, project: Project<'_>, place: &Place) -> Result<Response> {
    let indexed = indexed_revisions(project)?;
    let mut refs = match index.refs(project, &place.address.path) {
        Err(srcdex_engine::Error::NoHistory(_)) => Vec::new(),
        refs => refs?,
    };
    refs.retain(|own| !indexed.contains(&&own.name[..]));
    refs.sort_by_key(|own| (own.kind == RefKind::Tag, own.kind, Reverse(own.time)));
    let others = refs
        .iter()
        .map(|own| (Some(&own.name[..]), if own.kind == RefKind::Tag { "tag" } else { "branch" }));
    let indexed =
        [None].into_iter().chain(indexed.iter().copied().map(Some)).map(|name| (name, "indexed"));
    let mut out = Markup::default();
    for (name, kind) in indexed.chain(others).take(MAX_REFS) {
        let Link { label, href, is_current } = Switcher::link(place, name);
        out.raw("<li><a href=\"").text(&href).raw(if is_current {
            "\" aria-current=\"true\">"
        } else {
            "\">"
        });
        out.text(&label).raw(" <small>").raw(kind).raw("</small></a></li>");
    }
    Ok(out.into_response())
}
