//! The indexer of the commands that keep running, and what it logs.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use srcdex_api::Host;
use srcdex_indexer::{Indexing, Location, Plan, Progress, Update, UpdateSummary, WatchEvent};
use srcdex_service::{Indexer, LocalHost, Reporter};

use super::{progress, summary};

pub const REPORTER: Reporter = Reporter { update, event: summary::log_event };

/// Starts to keep an index current for an editor or an agent.
pub fn embedded_host(location: &Location, mut indexing: Indexing) -> Result<Arc<dyn Host>> {
    indexing.watch = true;
    // That event's message mentions Ctrl-C, and there is no terminal.
    let event = |event: &WatchEvent| {
        if !matches!(event, WatchEvent::Watching) {
            summary::log_event(event);
        }
    };
    let indexer = Indexer::new(Plan::new(location, indexing)?, Reporter { event, update }, None);
    indexer.start(None).context("cannot start the indexer")?;
    Ok(Arc::new(LocalHost::synchronous(indexer)))
}

fn update(
    directory: &Path,
    request: &Update,
    progress: &Progress,
) -> srcdex_reader::Result<UpdateSummary> {
    let started = Instant::now();
    let update = || srcdex_indexer::update(directory, request, progress);
    let summary = progress::show_during(progress, false, update)?;
    summary::print(&summary, directory, started.elapsed());
    summary.failures.iter().for_each(|failure| tracing::warn!("{failure}"));
    Ok(summary)
}
