//! How much history an index holds.

use srcdex_vcs::ObjectId;

use crate::{Index, Project, Result};

/// The history of a project.
#[derive(Clone, Debug)]
pub enum HistoryStatus {
    /// It was indexed with none, on request; or this handle may not read it.
    Off,
    /// Its repositories were not looked for yet.
    Unknown,
    /// Its repositories, ascending by folder. None if it is under no version control.
    Repositories(Vec<RepositoryStatus>),
}

/// The history of one repository in a project.
#[derive(Clone, Debug)]
pub struct RepositoryStatus {
    /// Relative to the project.
    pub folder: Vec<u8>,
    /// The commit that was checked out when the project was indexed.
    pub head: Option<ObjectId>,
    /// The number of its stored commits.
    pub commits: usize,
    /// Their size in the index. Work trees of one repository share them.
    pub bytes: u64,
    /// Whether they are all there.
    pub state: HistoryState,
}

/// How much of a repository's history is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HistoryState {
    /// Every commit is stored.
    Complete,
    /// Indexing is still running, or was interrupted.
    Unfinished,
    /// It failed, for this reason.
    Failed(String),
}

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
