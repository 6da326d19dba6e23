//! Narrower handles on an index: to some of its projects, and within a budget of time and memory.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use srcdex_api::Budget;
use srcdex_vcs::CancelToken;

use crate::withheld::HiddenLocations;
use crate::{Error, Index, Project, Result};

/// What one handle on an index may do.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    /// The names, ascending, of the projects that it sees. `None` stands for all.
    projects: Option<Arc<[String]>>,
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
}

/// In bytes.
struct MemoryBudget {
    limit: usize,
    used: AtomicUsize,
}

/// The projects that someone may not read.
pub(crate) struct HiddenProjects {
    /// Ascending.
    names: Vec<String>,
    pub locations: OnceLock<HiddenLocations>,
}

impl HiddenProjects {
    pub(crate) fn has(&self, project: &str) -> bool {
        self.names.binary_search_by(|name| name[..].cmp(project)).is_ok()
    }
}

impl Scope {
    pub fn sees(&self, project: &str) -> bool {
        let names = self.projects.as_ref();
        names.is_none_or(|names| names.binary_search_by(|name| name[..].cmp(project)).is_ok())
    }
}

impl Index {
    /// The same state, on which work keeps within `budget`.
    pub fn with_budget(&self, budget: Budget) -> Index {
        let memory = |limit| Arc::new(MemoryBudget { limit, used: AtomicUsize::new(0) });
        let mut index = self.clone();
        index.scope.cancel = budget.cancel.or(index.scope.cancel);
        index.scope.memory = budget.memory.map(memory);
        index.threads = budget.threads.map_or(self.threads, std::num::NonZero::get);
        index
    }

    /// The same state, as if it held only the projects that `keep` accepts.
    pub fn restricted(&self, keep: impl Fn(Project<'_>) -> bool) -> Index {
        let kept = self.projects().filter(|&project| keep(project));
        let names: Arc<[String]> = kept.map(|project| project.name().to_owned()).collect();
        let manifest = &self.store.manifest;
        let is_all = names.len() == manifest.projects.len() && manifest.failures.is_empty();
        let projects = (!is_all).then_some(names);
        Index { scope: Scope { projects, is_whole: false, ..self.scope.clone() }, ..self.clone() }
    }

    /// The same state, without the projects that may hold files which are excluded by now.
    pub(crate) fn without_withheld(self) -> Index {
        let withheld = &self.store.manifest.withheld;
        if withheld.is_empty() {
            return self;
        }
        let mut index = self.permitted(|project| !withheld.contains(project.name()));
        index.scope.redacts_failures = false;
        index.scope.is_whole = true;
        index
    }

    /// Like [`Index::restricted`], for a user who may not read the other projects. Their terms
    /// never influence an answer, and the history of a repository that holds one of them is
    /// withheld.
    pub fn permitted(&self, keep: impl Fn(Project<'_>) -> bool) -> Index {
        let mut index = self.restricted(keep);
        let indexed = self.store.manifest.projects.iter().map(|entry| &entry.source.name);
        let names: Vec<String> = indexed.filter(|name| !index.scope.sees(name)).cloned().collect();
        let hidden = HiddenProjects { names, locations: OnceLock::new() };
        index.scope.hidden = (!hidden.names.is_empty()).then(|| Arc::new(hidden));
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
            return self.segments_of(|project| self.scope.sees(project));
        }
        let mut positions = FixedBitSet::with_capacity(self.store.segments.len());
        positions.insert_range(..);
        Ok(positions)
    }

    /// The positions of the segments that hold content of a project that it may not read.
    pub fn segments_with_hidden(&self) -> Result<FixedBitSet> {
        let hidden = self.scope.hidden.as_ref();
        self.segments_of(|project| hidden.is_some_and(|hidden| hidden.has(project)))
    }

    fn segments_of(&self, is_wanted: impl Fn(&str) -> bool) -> Result<FixedBitSet> {
        let mut positions = FixedBitSet::with_capacity(self.store.segments.len());
        let mut snapshots = self.store.snapshots.iter();
        for entry in &self.store.manifest.projects {
            let is_wanted = is_wanted(&entry.source.name);
            for snapshot in snapshots.by_ref().take(entry.snapshots.len()).filter(|_| is_wanted) {
                for links in snapshot.links()? {
                    positions.insert(self.store.segment_position(snapshot, links.segment)?);
                }
            }
        }
        Ok(positions)
    }
}
