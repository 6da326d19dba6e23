//! What other programs subscribe to: a log as RSS, and the search as OpenSearch.

use askama::Template;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use srcdex_api::history::{LogEntry, LogRequest};
use srcdex_api::{ProjectPath, Scope, Service, collect};

use super::PageRequest;
use super::frame::Frame;
use super::units::LocalTime;
use crate::base::origin;
use crate::{Params, Result};

const MAX_COMMITS: usize = 20;
/// The most files that an item lists.
const MAX_FILES: usize = 500;

#[derive(Template)]
#[template(path = "rss.xml")]
struct Feed {
    address: ProjectPath,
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

pub fn rss(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let mut paths = vec![request.address.clone()];
    for path in request.params.all("also")?.iter().flat_map(|paths| paths.split_whitespace()) {
        paths.push(request.view.address(path.as_bytes())?);
    }
    let scope = Scope { paths, revision: request.params.string("r")?, ..Scope::default() };
    let log = LogRequest { scope, files: true, limit: MAX_COMMITS, ..LogRequest::default() };
    let (entries, _) = collect(|sink| service.log(&log, sink))?;
    let origin = origin(&request.headers)?;
    let mut items = Vec::<Item>::new();
    for item in entries.iter().map(|entry| item(request, &origin, entry)) {
        // A commit may change several of the paths.
        if items.iter().all(|earlier| earlier.link != item.link) {
            items.push(item);
        }
    }
    let link = origin + &request.place()?.link("history");
    xml(
        "application/rss+xml; charset=utf-8",
        &Feed { address: request.address.clone(), link, items },
    )
}

fn item(
    request: &PageRequest,
    origin: &str,
    LogEntry { project, repository, commit, .. }: &LogEntry,
) -> Item {
    let place = request.place_of(ProjectPath::new(project, repository)).in_commit(commit.id);
    let mut description = format!("{}\n\nList of files:\n", commit.message);
    for change in commit.changes.iter().take(MAX_FILES) {
        description += &format!("{}\n", ProjectPath::new(project, &change.path));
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
        author: commit.author.person(),
    }
}

pub fn open_search(request: &PageRequest) -> Result<Response> {
    let origin = origin(&request.headers)?;
    let projects = request.params.all("project")?;
    let params =
        projects.iter().fold(Params::default(), |params, name| params.and("project", name));
    let params = params.and("read", "auto");
    let descriptor = Descriptor {
        projects: projects.join(", "),
        icon: format!("{origin}{}", Frame::new(&request.view, "").asset("icon.svg")),
        template: format!("{origin}{}/search?{params}&full={{searchTerms}}", request.view.base),
    };
    xml("application/opensearchdescription+xml; charset=utf-8", &descriptor)
}

fn xml(kind: &'static str, template: &impl Template) -> Result<Response> {
    let is_illegal =
        |c: char| c < ' ' && !"\t\n\r".contains(c) || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = template.render()?.replace(is_illegal, "\u{fffd}");
    let varies = "forwarded, x-forwarded-host, x-forwarded-port, x-forwarded-proto";
    Ok(([(header::CONTENT_TYPE, kind), (header::VARY, varies)], text).into_response())
}
