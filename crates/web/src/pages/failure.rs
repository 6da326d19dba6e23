//! The error page, which shows progress instead during the first indexing run.

use askama::Template;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use srcdex_api::host::{Phase, UpdateProgress};

use super::frame::Frame;
use super::html::icon;
use super::render;
use super::units::{Count, Size};
use crate::{Error, Params, View};

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage {
    frame: Frame,
    reason: String,
    progress: Option<UpdateProgress>,
    /// Why the first run is stalled.
    stall_reason: Option<String>,
    /// Whether the page tries again by itself.
    is_waiting: bool,
    /// The query string that searches the shards which do answer.
    partial_search: Option<String>,
}

/// The parameters of a search, beside its text, that the page keeps.
const KEPT_PARAMETERS: [&str; 16] = [
    "defs", "refs", "path", "hist", "type", "case", "word", "regex", "project", "group", "rev",
    "lang", "folder", "shallow", "sort", "context",
];

/// If a `search` has failed, the search box keeps its text and its filters.
pub fn page(view: &View, error: Error, search: Option<&Params>) -> Response {
    let is_waiting = error.status == StatusCode::SERVICE_UNAVAILABLE;
    let indexer = view.indexer_status();
    let progress = if is_waiting && view.service().is_err() { indexer.progress } else { None };
    let stall_reason = indexer.stalled.as_deref().map(sentence);
    let (title, reason) = match progress {
        Some(progress) => ("Indexing", describe(progress)),
        None => (error.status.canonical_reason().unwrap_or("Error"), sentence(&error.message)),
    };
    let mut frame = Frame::new(view, title);
    if let Some(params) = search {
        frame.query = params.any_of(&["full", "q"]).unwrap_or_default();
        for key in KEPT_PARAMETERS {
            let values =
                params.all_bytes(key).map(|value| String::from_utf8_lossy(value).into_owned());
            frame.filters.extend(values.map(|value| (key, value)));
        }
    }
    let partial_search =
        search.filter(|params| error.lacks_shard && params.bytes("partial").is_none());
    let partial_search = partial_search.map(|params| params.with("partial", "true").to_string());
    let Ok(page) =
        render(&FailurePage { frame, reason, progress, stall_reason, is_waiting, partial_search })
    else {
        return error.into_response();
    };
    let mut response = (error.status, page).into_response();
    if is_waiting {
        response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("2"));
    }
    response
}

/// What an update is doing.
pub fn describe(UpdateProgress { phase, files, done, total }: UpdateProgress) -> String {
    let files = Count(files).with("file");
    match phase {
        Phase::Listing => format!("Found {files} so far."),
        Phase::Indexing => format!("Read {} of {}, in {files}.", Size(done), Size(total)),
        Phase::Publishing => "Writing the index.".to_owned(),
        Phase::Merging => "Merging segments.".to_owned(),
        Phase::History => format!("Read {} of history.", Count(done).with("commit")),
    }
}

/// A message, with a capital letter and a full stop.
pub fn sentence(message: &str) -> String {
    // It may start with a path or a name, whose case matters.
    let is_word =
        message.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let mut text = message.to_owned();
    if is_word && let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text + if message.ends_with(['.', '?']) { "" } else { "." }
}
