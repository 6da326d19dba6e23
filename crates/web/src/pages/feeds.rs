//! What other programs subscribe to: a log as RSS, and the search as OpenSearch.

use std::ops::ControlFlow;

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use srcdex_engine::Index;
use srcdex_engine::history::{LogEntry, LogQuery};

use super::Ask;
use super::frame::Frame;
use super::units::Moment;
use crate::view::origin;
use crate::{Address, Params, Result};

const COMMITS: usize = 20;
/// The most files that an item lists.
const FILES: usize = 500;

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

pub fn rss(ask: &Ask, index: &Index) -> Result<Response> {
    let mut places = vec![(ask.address.project(index)?, ask.address.path.clone())];
    for also in ask.params.all("also")?.into_iter().flat_map(str::split_whitespace) {
        let address = Address::parse(also.as_bytes())?;
        places.push((address.project(index)?, address.path));
    }
    let origin = origin(&ask.headers)?;
    let mut items = Vec::<Item>::new();
    let query = LogQuery { revision: ask.params.text("r")?, files: true, ..LogQuery::default() };
    index.log(&places, &query, COMMITS, |entry| {
        let item = item(ask, &origin, &entry);
        // A commit may change several of the places.
        if items.iter().all(|own| own.link != item.link) {
            items.push(item);
        }
        ControlFlow::Continue(())
    })?;
    let link = origin + &ask.place()?.link("history");
    xml("application/rss+xml; charset=utf-8", &Feed { address: ask.address.clone(), link, items })
}

fn item(
    ask: &Ask,
    origin: &str,
    LogEntry { project, repository, commit, .. }: &LogEntry<'_>,
) -> Item {
    let place = ask.place_of(Address::new(project.name(), repository)).in_commit(commit.id);
    let mut description = format!("{}\n\nList of files:\n", commit.message);
    for change in commit.changes.iter().take(FILES) {
        description += &format!("{}\n", Address::new(project.name(), &change.path));
    }
    if commit.changes.len() > FILES {
        description += &format!("… and {} more\n", commit.changes.len() - FILES);
    }
    Item {
        title: format!("{} - {}", commit.id.short(), commit.summary()),
        link: format!("{origin}{}", place.link("commit")),
        // Readers take a description for HTML, so the template's escaping alone would not do.
        description: description.replace('&', "&amp;").replace('<', "&lt;"),
        date: Moment::of(&commit.author).http(),
        author: format!("{} <{}>", commit.author.name, commit.author.email),
    }
}

pub fn open_search(ask: &Ask) -> Result<Response> {
    let origin = origin(&ask.headers)?;
    let projects = ask.params.all("project")?;
    let params =
        projects.iter().fold(Params::default(), |params, name| params.and("project", name));
    let separator = if projects.is_empty() { "" } else { "&" };
    let descriptor = Descriptor {
        projects: projects.join(", "),
        icon: format!("{origin}{}", Frame::new(&ask.view, "").asset("icon.svg")),
        template: format!(
            "{origin}{}/search?{params}{separator}full={{searchTerms}}",
            ask.view.base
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
