//! Gives a plan to the supervised indexer, for the commands that keep running.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::{Context, Result};
use srcdex_api::Host;
use srcdex_engine::{Progress, Update, UpdateSummary, WatchEvent};
use srcdex_service::{Indexer, LocalHost, Sources};

use super::{index, progress};
use crate::plan::Plan;

/// A plan whose updates are logged.
pub struct LoggedPlan {
    pub plan: Plan,
    /// An editor's or an agent's index always follows changes, and has no terminal to mention.
    pub is_embedded: bool,
}

/// Starts to keep an index current for an editor or an agent.
pub fn embedded_host(plan: Plan) -> Result<Arc<dyn Host>> {
    let indexer = Indexer::new(Box::new(LoggedPlan { plan, is_embedded: true }), None);
    indexer.start(None).context("cannot start the indexer")?;
    Ok(Arc::new(LocalHost::indexing(indexer)))
}

impl Sources for LoggedPlan {
    fn directory(&self) -> &Path {
        &self.plan.directory
    }

    fn request(&self) -> Result<Update, String> {
        self.plan.request().map_err(|error| format!("{error:#}"))
    }

    fn update(
        &self,
        request: &Update,
        progress: &Progress,
    ) -> srcdex_engine::Result<UpdateSummary> {
        let started = Instant::now();
        let update = || srcdex_engine::update(self.directory(), request, progress);
        let summary = progress::logged(progress, update)?;
        index::summarise(&summary, self.directory(), started.elapsed());
        summary.failures.iter().for_each(|failure| tracing::warn!("{failure}"));
        self.plan.review();
        Ok(summary)
    }

    fn watches(&self) -> bool {
        self.is_embedded || self.plan.watches()
    }

    fn watch(&self, stop: &AtomicBool, report: &dyn Fn(&WatchEvent)) {
        self.plan.watch(stop, |event| {
            if !(self.is_embedded && matches!(event, WatchEvent::Watching)) {
                index::report(&event);
            }
            report(&event);
        });
    }
}
