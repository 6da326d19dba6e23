//! The indexer of the commands that keep running, and what it logs.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use srcdex_api::Host;
use srcdex_indexer::{Indexing, Location, Plan, Progress, Update, UpdateSummary, WatchEvent};
use srcdex_service::{Indexer, LocalHost, Reporter};

use super::{index, progress};

pub const REPORTER: Reporter = Reporter { update, event: index::report };

/// Starts to keep an index current for an editor or an agent.
pub fn embedded_host(location: &Location, mut indexing: Indexing) -> Result<Arc<dyn Host>> {
    indexing.watch = true;
    // That event's message mentions Ctrl-C, and there is no terminal.
    let event = |event: &WatchEvent| {
        if !matches!(event, WatchEvent::Watching) {
            index::report(event);
        }
    };
    let indexer = Indexer::new(Plan::new(location, indexing)?, Reporter { event, update }, None);
    indexer.start(None).context("cannot start the indexer")?;
    Ok(Arc::new(LocalHost::indexing(indexer)))
}

fn update(
    directory: &Path,
    request: &Update,
    progress: &Progress,
) -> srcdex_reader::Result<UpdateSummary> {
    let started = Instant::now();
    let summary =
        progress::logged(progress, || srcdex_indexer::update(directory, request, progress))?;
    index::summarise(&summary, directory, started.elapsed());
    summary.failures.iter().for_each(|failure| tracing::warn!("{failure}"));
    Ok(summary)
}
