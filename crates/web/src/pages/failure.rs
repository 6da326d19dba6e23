//! The error page, which shows progress instead during the first indexing run.

use askama::Template;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use srcdex_api::host::{Phase, UpdateProgress};

use super::frame::Frame;
use super::html::icon;
use super::render;
use super::units::{Count, Size};
use crate::{Error, View};

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage {
    frame: Frame,
    reason: String,
    progress: Option<UpdateProgress>,
    /// Why the first run is stalled.
    stall_reason: Option<String>,
}

pub fn page(view: &View, error: Error) -> Response {
    let is_waiting = error.status == StatusCode::SERVICE_UNAVAILABLE;
    let indexer = view.indexer_status();
    let progress = if is_waiting && view.service().is_err() { indexer.progress } else { None };
    let stall_reason = indexer.stalled.as_deref().map(sentence);
    let (title, reason) = match progress {
        Some(progress) => ("Indexing", describe(progress)),
        None => (error.status.canonical_reason().unwrap_or("Error"), sentence(&error.message)),
    };
    let Ok(page) =
        render(&FailurePage { frame: Frame::new(view, title), reason, progress, stall_reason })
    else {
        return error.into_response();
    };
    let mut response = (error.status, page).into_response();
    if is_waiting {
        let again = [header::RETRY_AFTER, header::REFRESH];
        response.headers_mut().extend(again.map(|name| (name, HeaderValue::from_static("2"))));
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
