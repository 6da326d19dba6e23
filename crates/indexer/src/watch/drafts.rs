//! The state that queries see: the published index, with drafts of the changes that it lacks.

use std::path::Path;
use std::sync::Arc;

use srcdex_reader::{Index, Result};
use srcdex_store::{StateCache, Store};

use super::tracker::Tracker;
use crate::update::draft;

#[derive(Default)]
pub(super) struct Drafts {
    pub cache: StateCache,
    published: Store,
    /// The publication mark from before `published` was opened.
    mark: Option<u64>,
    /// None until the published state is opened anew.
    latest: Option<Latest>,
}

struct Latest {
    store: Arc<Store>,
    index: Index,
    /// The plan whose removals and failures it has.
    plan_count: Option<u64>,
}

impl Latest {
    fn new(store: Store, plan_count: Option<u64>) -> Latest {
        let store = Arc::new(store);
        Latest { index: Index::for_readers(Arc::clone(&store)), store, plan_count }
    }
}

impl Drafts {
    /// Starts anew from what an update has just published. This frees the files that it replaced.
    pub fn after_update(&mut self, directory: &Path, tracker: &mut Tracker) {
        let is_in_use = self.latest.take().is_some();
        tracker.discard_drafts();
        if is_in_use {
            // The next query tries again, and reports the error.
            let _ = self.latest(directory, tracker);
        }
    }

    /// The last state, or the published one if that has changed since.
    fn latest(&mut self, directory: &Path, tracker: &mut Tracker) -> Result<&mut Latest> {
        let mark = srcdex_store::publication_mark(directory);
        let is_valid = mark == self.mark && self.published.is_unchanged();
        if let Some(latest) = self.latest.take().filter(|_| is_valid) {
            return Ok(self.latest.insert(latest));
        }
        let published = self.cache.open(directory)?;
        // An older copy of the index lacks changes that were saved since.
        if published.manifest.next_number < self.published.manifest.next_number {
            tracker.rescan(false);
        }
        tracker.discard_drafts();
        self.mark = mark;
        self.published = published.clone();
        Ok(self.latest.insert(Latest::new(published, None)))
    }

    /// The last state, whose answers say that it is out of date, and why.
    pub fn stale(
        &mut self,
        directory: &Path,
        tracker: &mut Tracker,
        reason: &str,
    ) -> Result<Index> {
        Ok(self.latest(directory, tracker)?.index.with_stale_reason(reason))
    }

    /// The state with all changes that `tracker` knows of.
    pub fn current(&mut self, directory: &Path, tracker: &mut Tracker) -> Result<Index> {
        let latest = self.latest(directory, tracker)?;
        let mut outcome = latest.catch_up(tracker);
        if matches!(outcome, Ok(Progress::FoundHardLinks)) {
            outcome = latest.catch_up(tracker);
        }
        Ok(match (outcome, &tracker.plan, &tracker.plan_error) {
            (Err(error), ..) => latest.index.with_stale_reason(&error.to_string()),
            (_, None, Some(error)) => latest.index.with_stale_reason(error),
            _ => latest.index.clone(),
        })
    }
}

enum Progress {
    Done,
    /// Their twins may have changed too.
    FoundHardLinks,
}

impl Latest {
    fn catch_up(&mut self, tracker: &mut Tracker) -> Result<Progress> {
        let pending = tracker.names_of(|project| project.is_pending());
        tracker.prepare(&pending);
        let behind = tracker.names_of(|project| project.backlog.undrafted.is_some());
        let plan_count = Some(tracker.plan_count);
        if behind.is_empty() && (self.plan_count == plan_count || !tracker.has_unrecorded()) {
            return Ok(Progress::Done);
        }
        let mut request = tracker.plan.clone().unwrap_or_default();
        for project in behind.iter().map(|name| &tracker.projects()[name]) {
            let paths = project.backlog.undrafted.clone().unwrap_or_default().paths;
            request.touched.insert(project.source.name.clone(), project.with_repositories(paths));
            request.projects.push(project.source.clone());
        }
        let (store, summary) = draft(&self.store, &request)?;
        *self = Latest::new(store, plan_count);
        for updated in &summary.projects {
            if let Some(project) = tracker.project_mut(&updated.name) {
                project.backlog.undrafted = None;
            }
        }
        Ok(if tracker.watch_hard_links(&summary) {
            Progress::FoundHardLinks
        } else {
            Progress::Done
        })
    }
}
