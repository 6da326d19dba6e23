//! Showing an update's progress in the editor.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use gen_lsp_types::{
    ProgressNotification, ProgressParams, ProgressToken, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressCreateRequest, WorkDoneProgressEnd,
    WorkDoneProgressReport,
};
use serde_json::{Value, json};
use srcdex_engine::{Phase, Progress};

use crate::client::Client;

const REFRESH: Duration = Duration::from_millis(250);
/// How long the editor may take to accept the token.
const PATIENCE: Duration = Duration::from_secs(5);

/// Runs `update`, and shows its progress if the editor can.
pub fn shown<T>(client: &Client, update: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    std::thread::scope(|scope| {
        // Dropping the sender, however the update ends, ends the reports.
        let (_running, ended) = mpsc::channel::<()>();
        if client.shows_progress {
            scope.spawn(move || report(client, progress, &ended));
        }
        update(progress)
    })
}

fn report(client: &Client, progress: &Progress, ended: &Receiver<()>) {
    let token = ProgressToken::String("srcdex/indexing".to_owned());
    let accepted = client.ask::<WorkDoneProgressCreateRequest>(WorkDoneProgressCreateParams {
        token: token.clone(),
    });
    if accepted.recv_timeout(PATIENCE) != Ok(true) {
        return;
    }
    let send = |value: Value| {
        client.notify::<ProgressNotification>(ProgressParams { token: token.clone(), value })
    };
    send(json!(WorkDoneProgressBegin { title: "Indexing".to_owned(), ..Default::default() }));
    while ended.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
        // A percentage of the protocol's must only rise, and ours starts anew with each phase.
        let message = Some(describe(progress));
        send(json!(WorkDoneProgressReport { message, cancellable: None, percentage: None }));
    }
    send(json!(WorkDoneProgressEnd::default()));
}

fn describe(progress: &Progress) -> String {
    let (phase, total) = progress.phase();
    let percent = (progress.bytes() * 100).checked_div(total).unwrap_or(0).min(100);
    match phase {
        Phase::Listing => format!("listing files: {}", progress.files()),
        Phase::Indexing => format!("reading files: {percent}%"),
        Phase::Publishing => "writing".to_owned(),
        Phase::Merging => format!("merging: {percent}%"),
        Phase::History => format!("reading history: {percent}%"),
    }
}
