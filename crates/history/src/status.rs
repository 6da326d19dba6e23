//! How much history an index holds.

use srcdex_api::is_within;
use srcdex_api::status::{HistoryState, HistoryStatus, RepositoryStatus};
use srcdex_reader::{Project, Result};

use crate::History;

impl History<'_> {
    /// Whether `path` is in a repository with commits, or has one below it.
    pub fn covers(&self, project: Project<'_>, path: &[u8]) -> Result<bool> {
        let history = self.status(project)?;
        let mut committed =
            history.repositories().iter().filter(|repository| repository.head.is_some());
        Ok(committed.any(|repo| is_within(path, &repo.folder) || is_within(&repo.folder, path)))
    }

    /// What is stored of a project's history.
    pub fn status(&self, project: Project<'_>) -> Result<HistoryStatus> {
        if project.source().no_history || self.index.withholds_history(project)? {
            return Ok(HistoryStatus::Off);
        }
        let catalog = self.index.history().catalog()?;
        let Some(checkouts) = catalog.checkouts(project.name()) else {
            return Ok(HistoryStatus::Unknown);
        };
        let statuses = checkouts.iter().map(|checkout| {
            let stored = catalog.repository(&checkout.storage);
            let commits = stored.map_or(0, |stored| stored.commits);
            let bytes = stored.map_or(0, |stored| stored.bytes());
            let state = match &checkout.error {
                Some(reason) => {
                    HistoryState::Failed(self.index.redacted(reason, "it cannot be read"))
                }
                None if checkout.is_complete => HistoryState::Complete,
                None => HistoryState::Unfinished,
            };
            let folder = checkout.folder.clone();
            RepositoryStatus {
                folder,
                system: checkout.system,
                head: checkout.head,
                commits,
                bytes,
                state,
            }
        });
        Ok(HistoryStatus::Repositories(statuses.collect()))
    }
}
