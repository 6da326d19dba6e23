//! Showing an update's progress in the editor.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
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
/// An update that is over by then, as that of a saved file is, would only flicker.
const BRIEF: Duration = Duration::from_secs(1);
/// How long the editor may take to accept the token.
const PATIENCE: Duration = Duration::from_secs(5);

/// Shows the first update, and any later one that takes a while, such as after a checkout.
pub struct Display {
    client: Arc<Client>,
    updates: usize,
    /// Dropping it, however the update ends, ends the reports.
    running: Option<Sender<()>>,
}

impl Display {
    pub fn new(client: Arc<Client>) -> Display {
        Display { client, updates: 0, running: None }
    }

    pub fn start(&mut self, progress: Arc<Progress>) {
        if !self.client.shows_progress {
            return;
        }
        let client = Arc::clone(&self.client);
        let number = self.updates;
        let (running, ended) = mpsc::channel();
        (self.running, self.updates) = (Some(running), number + 1);
        let show = move || {
            if number == 0 || ended.recv_timeout(BRIEF) == Err(RecvTimeoutError::Timeout) {
                report(&client, number, &progress, &ended);
            }
        };
        // Without a thread, the update just goes unseen.
        drop(std::thread::Builder::new().name("progress".into()).spawn(show));
    }

    pub fn end(&mut self) {
        self.running = None;
    }
}

fn report(client: &Client, number: usize, progress: &Progress, ended: &Receiver<()>) {
    let token = ProgressToken::String(format!("srcdex/indexing/{number}"));
    let accepted = client.request::<WorkDoneProgressCreateRequest>(WorkDoneProgressCreateParams {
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
