//! An index that outlives requests, and the indexer that keeps it current.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::{Caveats, Failure, Result, Service};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// What a long-running front is given. A front never opens an index or starts an indexer itself.
pub trait Host: Send + Sync {
    /// The state of the index that is published now, as far as `grant` may see it. Later updates
    /// do not change what a local service answers. It may block while it opens a new state.
    fn open(&self, grant: &Grant) -> Result<Box<dyn Service>>;

    /// What the indexer is doing. It describes all projects, so it is not for a limited grant.
    fn indexer_status(&self) -> IndexerStatus;

    /// Queues an update of one project, and returns the job's id. It reads the disk.
    fn submit_job(&self, kind: JobKind, project: &str) -> Result<String>;

    fn job_state(&self, id: &str) -> Result<JobState>;

    /// Forgets a job that is over.
    fn forget_job(&self, id: &str) -> Result<()>;
}

/// What a caller may see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Grant {
    /// Everything, and also which paths are excluded. It is for those who can read the index's files.
    Owner,
    /// All projects, with their folders and settings on this machine.
    Admin,
    AllProjects,
    /// Only these projects. Where a source is given, only while the index has the project from there.
    Projects(Arc<BTreeMap<String, Option<Source>>>),
}

impl Grant {
    pub fn reads_all(&self) -> bool {
        !matches!(self, Grant::Projects(_))
    }

    /// Whether it covers what describes the machine, such as a folder's path.
    pub fn is_admin(&self) -> bool {
        matches!(self, Grant::Owner | Grant::Admin)
    }

    /// Whether an answer gets the explanation that was asked for. Its counts cover whole segments,
    /// which projects share, so they would reveal what a hidden project holds.
    pub fn may_explain(&self, is_requested: bool, caveats: &mut Caveats) -> bool {
        if is_requested && !self.reads_all() {
            caveats.notices.push("--explain needs access to all projects".to_owned());
        }
        is_requested && self.reads_all()
    }
}

/// Where a project's files come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Folder(PathBuf),
    /// The URL of a mirrored repository, without credentials.
    Remote(String),
    /// The key of a forge's repository.
    Forge(String),
}

/// All defaults if the index is only read.
#[derive(Clone, Debug, Default)]
pub struct IndexerStatus {
    /// Whether this process has yet to finish its first update.
    pub is_starting: bool,
    /// The update that is under way.
    pub progress: Option<UpdateProgress>,
    /// Why no project is being updated.
    pub stalled: Option<String>,
    /// Why the configuration cannot be read. The last valid one still holds.
    pub misconfigured: Option<String>,
    /// Why the newest state of the index cannot be opened. Requests get an earlier one, if any.
    pub open_error: Option<String>,
    /// The last problems that the indexer logged, the oldest first. They may be over.
    pub recent_warnings: Vec<String>,
    /// The projects that failed in the last update, for when there is no index to hold them.
    pub failures: Vec<Failure>,
    /// How many updates are over.
    pub updates: u64,
    pub failed_updates: u64,
    /// Empty unless this is a cluster.
    pub shards: Vec<ShardStatus>,
}

/// One shard of a cluster.
#[derive(Clone, Debug)]
pub struct ShardStatus {
    pub number: u32,
    pub pool: String,
    pub projects: usize,
    /// The size of its index.
    pub bytes: u64,
    /// It grows with each commit, and is 0 before the first.
    pub generation: u64,
    /// When all its projects were last compared with their sources.
    pub checked_at: Timestamp,
    pub copies: Vec<ShardCopy>,
}

impl ShardStatus {
    /// The time since `checked_at`, in whole seconds.
    pub fn age(&self) -> SignedDuration {
        SignedDuration::from_secs(Timestamp::now().duration_since(self.checked_at).as_secs().max(0))
    }

    /// Whether it has projects, and no copy to answer for them.
    pub fn is_missing(&self) -> bool {
        self.projects > 0 && self.copies.is_empty()
    }
}

/// A searcher that serves a shard.
#[derive(Clone, Debug)]
pub struct ShardCopy {
    pub searcher: String,
    pub pool: String,
    pub generation: u64,
}

impl std::fmt::Display for ShardCopy {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} of pool {} at generation {}", self.searcher, self.pool, self.generation)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct UpdateProgress {
    pub phase: Phase,
    /// The files that were found so far.
    pub files: u64,
    /// The bytes, or for history the commits, that are done in this phase.
    pub done: u64,
    /// How many the phase has; 0 if that is unknown.
    pub total: u64,
}

/// The steps of an update, in order. During the last two, the code can be searched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Listing,
    Indexing,
    Publishing,
    Merging,
    History,
}

/// What an administrator asks for a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum JobKind {
    Add,
    Reindex,
    /// It stays out until it is added.
    Remove,
    /// It comes back with its next update.
    RemoveData,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum JobState {
    Pending,
    Done(JobKind),
    Failed(String),
}
