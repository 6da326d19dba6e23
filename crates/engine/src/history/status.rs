//! How much history an index holds.

use srcdex_api::status::{HistoryState, HistoryStatus, RepositoryStatus};

use crate::{Index, Project, Result};

impl Index {
    /// What is stored of a project's history.
    pub fn history_status(&self, project: Project<'_>) -> Result<HistoryStatus> {
        if project.entry.source.no_history || self.withholds_history(project)? {
            return Ok(HistoryStatus::Off);
        }
        let catalog = self.store.history.catalog()?;
        let Some(checkouts) = catalog.checkouts(project.name()) else {
            return Ok(HistoryStatus::Unknown);
        };
        let statuses = checkouts.iter().map(|checkout| {
            let stored = catalog.repository(&checkout.storage);
            let commits = stored.map_or(0, |stored| stored.commits);
            let bytes = stored.map_or(0, |stored| stored.bytes());
            let state = match &checkout.fault {
                Some(reason) => HistoryState::Failed(reason.clone()),
                None if checkout.is_complete => HistoryState::Complete,
                None => HistoryState::Unfinished,
            };
            let folder = checkout.folder.clone();
            RepositoryStatus { folder, head: checkout.head, commits, bytes, state }
        });
        Ok(HistoryStatus::Repositories(statuses.collect()))
    }

    /// The size of all stored commits.
    pub(crate) fn history_bytes(&self) -> Result<u64> {
        Ok(self.store.history.catalog()?.repositories.iter().map(|stored| stored.bytes()).sum())
    }
}
