//! Narrower handles on an index: to some of its projects, and within a budget of time and memory.

use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use srcdex_api::Budget;
use srcdex_vcs::CancelToken;

use crate::withheld::HiddenLocations;
use crate::{Error, FileId, Index, Result};

/// Provides an index's repositories on a machine where they were not indexed.
pub trait RepositoryCopies: Send + Sync {
    /// The copy of a project's `folder` that is under version control, if there is one.
    fn locate(
        &self,
        project: &str,
        folder: &[u8],
        cancel: Option<&CancelToken>,
    ) -> Result<Option<PathBuf>>;
}

/// What one handle on an index may do.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    /// The positions in the manifest, ascending, of the projects that it sees. `None` stands for all.
    projects: Option<Arc<[usize]>>,
    /// Whether `projects` leaves out only withheld projects. Their failures are still reported.
    pub is_whole: bool,
    /// The projects whose existence must not be revealed.
    pub hidden: Option<Arc<HiddenProjects>>,
    /// Whether the causes of failed updates are redacted, since they reveal details of the machine.
    pub redacts_failures: bool,
    /// Why updates have stopped, if the indexer reported it.
    pub stale_reason: Option<Arc<str>>,
    pub cancel: Option<CancelToken>,
    memory: Option<Arc<MemoryBudget>>,
    repositories: Option<Arc<dyn RepositoryCopies>>,
}

/// In bytes.
struct MemoryBudget {
    limit: usize,
    used: AtomicUsize,
}

/// The projects that someone may not read.
pub(crate) struct HiddenProjects {
    /// The positions of all others, ascending.
    readable: Arc<[usize]>,
    pub locations: OnceLock<HiddenLocations>,
}

impl HiddenProjects {
    pub(crate) fn has(&self, position: usize) -> bool {
        self.readable.binary_search(&position).is_err()
    }
}

impl Scope {
    pub fn sees_all(&self) -> bool {
        self.projects.is_none()
    }
}

impl Index {
    /// The positions in the manifest of its projects, ascending.
    #[inline]
    pub(crate) fn positions(&self) -> impl ExactSizeIterator<Item = usize> {
        let seen = self.scope.projects.as_deref();
        let count = seen.map_or(self.store.manifest.projects.len(), <[usize]>::len);
        (0..count).map(move |rank| seen.map_or(rank, |seen| seen[rank]))
    }

    /// The position in the manifest of its project called `name`.
    pub(crate) fn position_of(&self, name: &str) -> Option<usize> {
        let is_seen = |position: &usize| {
            self.scope.projects.as_ref().is_none_or(|seen| seen.binary_search(position).is_ok())
        };
        self.store.manifest.position(name).filter(is_seen)
    }
    /// Whether `id`, which came from another process, is a file of one of its projects.
    pub fn has_file(&self, id: FileId) -> bool {
        let snapshot = self.store.snapshots.get(id.tree as usize);
        let position = self.derived.first_trees.partition_point(|&first| first <= id.tree) - 1;
        snapshot.is_some_and(|snapshot| (id.file as usize) < snapshot.file_count())
            && self.scope.projects.as_ref().is_none_or(|seen| seen.binary_search(&position).is_ok())
    }

    /// The same state, whose history is read from `copies`.
    pub fn with_repositories(mut self, copies: Arc<dyn RepositoryCopies>) -> Index {
        self.scope.repositories = Some(copies);
        self
    }

    /// See [`RepositoryCopies::locate`].
    pub fn repositories(&self) -> Option<&dyn RepositoryCopies> {
        self.scope.repositories.as_deref()
    }

    /// The same state, on which work keeps within `budget`.
    pub fn with_budget(&self, budget: Budget) -> Index {
        let memory = |limit| Arc::new(MemoryBudget { limit, used: AtomicUsize::new(0) });
        let mut index = self.clone();
        index.scope.cancel = budget.cancel.or(index.scope.cancel);
        index.scope.memory = budget.memory.map(memory);
        index.threads = budget.threads.map_or(self.threads, std::num::NonZero::get);
        index
    }

    /// The same state, as if it held only those of its projects that `names` has.
    pub fn restricted<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Index {
        let mut kept = Vec::from_iter(names.into_iter().filter_map(|name| self.position_of(name)));
        kept.sort_unstable();
        kept.dedup();
        let manifest = &self.store.manifest;
        let is_all = kept.len() == manifest.projects.len() && manifest.failures.is_empty();
        let projects = (!is_all).then(|| kept.into());
        Index { scope: Scope { projects, is_whole: false, ..self.scope.clone() }, ..self.clone() }
    }

    /// The same state, without the projects that may hold files which are excluded by now.
    pub(crate) fn without_withheld(self) -> Index {
        let withheld = &self.store.manifest.withheld;
        if withheld.is_empty() {
            return self;
        }
        let mut index = self.permitted(
            self.projects().map(|project| project.name()).filter(|name| !withheld.contains(*name)),
        );
        index.scope.redacts_failures = false;
        index.scope.is_whole = true;
        index
    }

    /// Like [`Index::restricted`], for a user who may not read the other projects. Their terms
    /// never influence an answer, and the history of a repository that holds one of them is
    /// withheld.
    pub fn permitted<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Index {
        let mut index = self.restricted(names);
        let count = self.store.manifest.projects.len();
        let readable = index.scope.projects.clone().filter(|readable| readable.len() < count);
        index.scope.hidden = readable
            .map(|readable| Arc::new(HiddenProjects { readable, locations: OnceLock::new() }));
        index.scope.redacts_failures = true;
        index
    }

    /// The same state, whose answers say that no project is being updated, and why.
    pub fn with_stale_reason(&self, reason: &str) -> Index {
        let stale_reason = Some(reason.into());
        Index { scope: Scope { stale_reason, ..self.scope.clone() }, ..self.clone() }
    }

    /// Checks for cancellation, and blocks while the request is paused. Long operations call this
    /// between steps, and must not hold a lock that other requests need.
    #[inline]
    pub fn check_cancelled(&self) -> Result<()> {
        match &self.scope.cancel {
            Some(cancel) if cancel.checkpoint() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// Counts memory that is kept until the request ends, and fails if its budget is spent.
    pub fn reserve_memory(&self, bytes: usize) -> Result<()> {
        match &self.scope.memory {
            Some(budget) if budget.used.fetch_add(bytes, Relaxed) + bytes > budget.limit => {
                Err(Error::Query(format!(
                    "the request would take over {} MiB; use fewer terms, or ask for less",
                    budget.limit >> 20
                )))
            }
            _ => Ok(()),
        }
    }

    /// The token that [`Index::check_cancelled`] checks, to pass on to a repository.
    pub fn cancel_token(&self) -> Option<&CancelToken> {
        self.scope.cancel.as_ref()
    }

    /// The positions of the segments that may hold content of its projects, at any revision.
    pub fn visible_segments(&self) -> Result<FixedBitSet> {
        if self.scope.projects.is_some() {
            return self.segments_of(self.positions());
        }
        let mut positions = FixedBitSet::with_capacity(self.store.segments.len());
        positions.insert_range(..);
        Ok(positions)
    }

    /// The positions of the segments that hold content of a project that it may not read.
    pub fn segments_with_hidden(&self) -> Result<FixedBitSet> {
        let all = 0..self.store.manifest.projects.len();
        self.segments_of(
            self.scope
                .hidden
                .iter()
                .flat_map(|hidden| all.clone().filter(|&position| hidden.has(position))),
        )
    }

    /// `projects` are positions in the manifest.
    fn segments_of(&self, projects: impl Iterator<Item = usize>) -> Result<FixedBitSet> {
        let mut positions = FixedBitSet::with_capacity(self.store.segments.len());
        let projects = projects.filter_map(|position| self.project_at(position));
        for snapshot in projects.flat_map(|project| project.snapshots) {
            for links in snapshot.links()? {
                positions.insert(self.store.segment_position(snapshot, links.segment)?);
            }
            if positions.is_full() {
                break;
            }
        }
        Ok(positions)
    }
}
