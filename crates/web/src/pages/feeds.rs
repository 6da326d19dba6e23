//! What other programs subscribe to: a log as RSS, and the search as OpenSearch.

use std::ops::ControlFlow;

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use srcdex_engine::Index;
use srcdex_engine::history::{LogEntry, LogQuery};

use super::PageRequest;
use super::frame::Frame;
use super::units::LocalTime;
use crate::view::origin;
use crate::{Address, Params, Result};

const MAX_COMMITS: usize = 20;
/// The most files that an item lists.
const MAX_FILES: usize = 500;

#[derive(Template)]
#[template(path = "rss.xml")]
struct Feed {
    address: Address,
    link: String,
    items: Vec<Item>,
}

struct Item {
    title: String,
    link: String,
    description: String,
    date: String,
    author: String,
}

#[derive(Template)]
#[template(path = "opensearch.xml")]
struct Descriptor {
    projects: String,
    icon: String,
    template: String,
}

pub fn rss(request: &PageRequest, index: &Index) -> Result<Response> {
    let mut places = vec![(request.address.project(index)?, request.address.path.clone())];
    for also in request.params.all("also")?.into_iter().flat_map(str::split_whitespace) {
        let address = Address::parse(also.as_bytes())?;
        places.push((address.project(index)?, address.path));
    }
    let origin = origin(&request.headers)?;
    let mut items = Vec::<Item>::new();
    let query =
        LogQuery { revision: request.params.text("r")?, files: true, ..LogQuery::default() };
    index.log(&places, &query, MAX_COMMITS, |entry| {
        let item = item(request, &origin, &entry);
        // A commit may change several of the places.
        if items.iter().all(|own| own.link != item.link) {
            items.push(item);
        }
        ControlFlow::Continue(())
    })?;
    let link = origin + &request.place()?.link("history");
    xml(
        "application/rss+xml; charset=utf-8",
        &Feed { address: request.address.clone(), link, items },
    )
}

fn item(
    request: &PageRequest,
    origin: &str,
    LogEntry { project, repository, commit, .. }: &LogEntry<'_>,
) -> Item {
    let place = request.place_of(Address::new(project.name(), repository)).in_commit(commit.id);
    let mut description = format!("{}\n\nList of files:\n", commit.message);
    for change in commit.changes.iter().take(MAX_FILES) {
        description += &format!("{}\n", Address::new(project.name(), &change.path));
    }
    if commit.changes.len() > MAX_FILES {
        description += &format!("… and {} more\n", commit.changes.len() - MAX_FILES);
    }
    Item {
        title: format!("{} - {}", commit.id.short(), commit.summary()),
        link: format!("{origin}{}", place.link("commit")),
        // Readers take a description for HTML, so the template's escaping alone would not do.
        description: description.replace('&', "&amp;").replace('<', "&lt;"),
        date: LocalTime::of(&commit.author).http(),
        author: format!("{} <{}>", commit.author.name, commit.author.email),
    }
}

pub fn open_search(request: &PageRequest) -> Result<Response> {
    let origin = origin(&request.headers)?;
    let projects = request.params.all("project")?;
    let params =
        projects.iter().fold(Params::default(), |params, name| params.and("project", name));
    let separator = if projects.is_empty() { "" } else { "&" };
    let descriptor = Descriptor {
        projects: projects.join(", "),
        icon: format!("{origin}{}", Frame::new(&request.view, "").asset("icon.svg")),
        template: format!(
            "{origin}{}/search?{params}{separator}full={{searchTerms}}",
            request.view.base
        ),
    };
    xml("application/opensearchdescription+xml; charset=utf-8", &descriptor)
}

fn xml(kind: &'static str, template: &impl Template) -> Result<Response> {
    let is_illegal =
        |c: char| c < ' ' && !"\t\n\r".contains(c) || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = template.render()?.replace(is_illegal, "\u{fffd}");
    let varies = "x-forwarded-host, x-forwarded-proto";
    Ok(([(header::CONTENT_TYPE, kind), (header::VARY, varies)], text).into_response())
}
