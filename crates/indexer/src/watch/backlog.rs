//! The changes of one project on their way into a draft and into the index.

use std::collections::BTreeSet;
use std::time::Instant;

use super::pending::MAX_PATHS;

/// With more paths than this, analysing them twice would cost more than syncing the index.
const MAX_DRAFTED_PATHS: usize = 200;

/// What an update of a project must look at.
#[derive(Clone, Default)]
pub(super) struct Work {
    /// A folder stands for all in it, and the empty path for the whole tree.
    pub paths: BTreeSet<Vec<u8>>,
    pub has_moved_refs: bool,
}

impl Work {
    /// Whether a query had better wait for an update of the index than make a draft.
    pub fn is_heavy(&self) -> bool {
        self.has_moved_refs || self.paths.contains(&[][..]) || self.paths.len() > MAX_DRAFTED_PATHS
    }

    fn add_to(&self, other: &mut Option<Work>) {
        let other = other.get_or_insert_default();
        other.has_moved_refs |= self.has_moved_refs;
        other.paths.extend(self.paths.iter().cloned());
        if other.paths.len() > MAX_PATHS {
            other.paths = BTreeSet::from([Vec::new()]);
        }
    }
}

/// The published index differs from the tree only in `unsaved` and `saving`, and the state that
/// queries see only in `undrafted`. Changes that are still pending come on top of that.
#[derive(Default)]
pub(super) struct Backlog {
    unsaved: Option<Work>,
    /// When the oldest part of `unsaved` was added.
    pub unsaved_since: Option<Instant>,
    /// What the running update has taken.
    saving: Option<Work>,
    pub undrafted: Option<Work>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.unsaved.is_none() && self.saving.is_none() && self.undrafted.is_none()
    }
    pub fn add(&mut self, work: &Work) {
        self.add_unsaved(work);
        work.add_to(&mut self.undrafted);
    }

    fn add_unsaved(&mut self, work: &Work) {
        work.add_to(&mut self.unsaved);
        self.unsaved_since.get_or_insert_with(Instant::now);
    }

    /// The work for an update that starts now.
    pub fn start_saving(&mut self) -> Work {
        self.unsaved_since = None;
        self.saving = self.unsaved.take();
        self.saving.clone().unwrap_or_default()
    }

    /// Ends that update. If it has failed, its work is unsaved again.
    pub fn end_saving(&mut self, has_failed: bool) {
        if let Some(work) = self.saving.take().filter(|_| has_failed) {
            self.add_unsaved(&work);
        }
    }

    /// Queries start anew from the published index, so all that it may lack needs a draft.
    pub fn discard_drafts(&mut self) {
        self.undrafted = self.unsaved.clone();
        self.saving.iter().for_each(|work| work.add_to(&mut self.undrafted));
    }
}
