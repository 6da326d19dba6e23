//! Showing the indexer's progress and warnings in the editor.

use std::time::{Duration, Instant};

use gen_lsp_types::{
    ProgressNotification, ProgressParams, ProgressToken, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressCreateRequest, WorkDoneProgressEnd,
    WorkDoneProgressReport,
};
use serde_json::{Value, json};
use srcdex_api::Host;
use srcdex_api::host::{Phase, UpdateProgress};

use crate::client::Client;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A shorter update, such as that of a saved file, would only flicker.
const MIN_SHOWN_UPDATE: Duration = Duration::from_secs(1);

/// Shows each new warning, the first update, and any later one that takes a while.
pub fn follow_indexer(host: &dyn Host, client: &Client) -> ! {
    let mut status = host.indexer_status();
    // The first update is shown even if it is over, so that the editor learns that it is.
    let mut bar = (status.is_starting || status.updates > 0).then(|| ProgressBar::begin(client));
    let mut last_idle = Instant::now();
    loop {
        status.recent_warnings.into_iter().for_each(|warning| client.warn_once(warning));
        match status.progress {
            None => {
                bar = None;
                last_idle = Instant::now();
            }
            Some(progress) if bar.is_some() || last_idle.elapsed() > MIN_SHOWN_UPDATE => {
                bar.get_or_insert_with(|| ProgressBar::begin(client)).report(progress);
            }
            Some(_) => {}
        }
        std::thread::sleep(POLL_INTERVAL);
        status = host.indexer_status();
    }
}

/// It ends when it is dropped.
struct ProgressBar<'a> {
    client: &'a Client,
    /// `None` if the editor does not show it.
    token: Option<ProgressToken>,
}

impl ProgressBar<'_> {
    fn begin(client: &Client) -> ProgressBar<'_> {
        let token = ProgressToken::String(format!("srcdex/indexing/{}", client.next_id()));
        let params = WorkDoneProgressCreateParams { token: token.clone() };
        let is_shown =
            client.shows_progress && client.request::<WorkDoneProgressCreateRequest>(params);
        let bar = ProgressBar { client, token: is_shown.then_some(token) };
        bar.send(json!(WorkDoneProgressBegin { title: "Indexing".into(), ..Default::default() }));
        bar
    }

    fn report(&self, UpdateProgress { phase, files, done, total }: UpdateProgress) {
        let percent = (done * 100).checked_div(total).unwrap_or(0).min(100);
        let message = Some(match phase {
            Phase::Listing => format!("listing files: {files}"),
            Phase::Indexing => format!("reading files: {percent}%"),
            Phase::Publishing => "writing".to_owned(),
            Phase::Merging => format!("merging: {percent}%"),
            Phase::History => format!("reading history: {percent}%"),
        });
        // The protocol's percentage must only rise, and ours starts again with each phase.
        self.send(json!(WorkDoneProgressReport { message, cancellable: None, percentage: None }));
    }

    fn send(&self, value: Value) {
        if let Some(token) = self.token.clone() {
            self.client.notify::<ProgressNotification>(ProgressParams { token, value });
        }
    }
}

impl Drop for ProgressBar<'_> {
    fn drop(&mut self) {
        self.send(json!(WorkDoneProgressEnd::default()));
    }
}
