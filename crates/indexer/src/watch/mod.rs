//! Keeping an index current while its projects change.
//!
//! One thread gathers the paths that the system reports, and updates just those once they have
//! settled. It holds the index's lock only during an update. A folder's watch always starts before
//! the update that lists it, so each change is either listed or reported.
//!
//! A query does not wait for changes to settle. [`Watch::current`] takes all that the system has
//! reported, and makes a draft of it on the query's own thread.

mod backlog;
mod drafts;
mod fetcher;
#[cfg(target_os = "linux")]
mod inotify;
mod inputs;
mod lister;
mod notifier;
mod pending;
#[cfg(not(target_os = "linux"))]
mod portable;
mod project;
mod repository;
mod session;
#[cfg(test)]
mod tests;
mod tracker;
mod triggers;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use srcdex_api::host::Phase;
use srcdex_reader::{Error, Index, Result};
use srcdex_store::StateCache;

use self::drafts::Drafts;
use self::notifier::Notifier;
use self::session::Session;
use self::tracker::{Planner, Tracker};
use crate::{Progress, UpdateSummary};

const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(2);
/// How long a query waits for merging and history, which it can do without.
const MAX_WAIT_FOR_EXTRAS: Duration = Duration::from_secs(2);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// What keeps an index from being current, beside the failures of single projects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Health {
    /// Why no project is being updated.
    pub stalled: Option<String>,
    /// Why the configuration cannot be read. The last valid one still applies.
    pub misconfigured: Option<String>,
}

/// What a watch reports to its caller.
#[derive(Clone, Debug)]
pub enum WatchEvent {
    /// The first update of every project has been tried, and changes are being watched.
    Watching,
    /// Every mirror too has had its first fetch, and nothing is left to do. Sent once.
    Settled,
    /// An update starts, with these counters.
    Updating(Arc<Progress>),
    /// The update is over, and its outcome has been reported.
    Idle,
    /// An update was published. Each of its failures is also sent as `Warning`.
    Updated(UpdateSummary),
    /// An update failed as a whole.
    Failed,
    /// The health has changed.
    Health(Health),
    /// Something failed or got worse, and the watch goes on. Sent once while it lasts.
    Warning(String),
}

/// Keeps an index current. One thread calls [`Watch::run`], and any may call [`Watch::current`].
pub struct Watch {
    directory: PathBuf,
    planner: Planner,
    /// Every file is compared at the start, and again at this interval.
    rescan: Duration,
    cache: StateCache,
    shared: Mutex<Shared>,
    /// Wakes the thread that updates.
    update_wanted: Condvar,
    update_ended: Condvar,
    /// Kept apart from `shared`, which a draft may hold for long.
    blind_spot: Mutex<Option<String>>,
}

/// The lock on this is not held while the index is written.
#[derive(Default)]
struct Shared {
    /// Made on first use.
    tracker: Option<Tracker>,
    drafts: Drafts,
    /// Counts the queries that have asked for an update without delay.
    requests: u64,
    /// How many of those were made before the start of an update that is over.
    served_requests: u64,
    running: Option<Arc<Progress>>,
}

impl Shared {
    fn parts(&mut self, watch: &Watch) -> (&mut Tracker, &mut Drafts) {
        let start = || Tracker::new(&watch.directory, Arc::clone(&watch.planner), Notifier::new());
        self.drafts.cache.clone_from(&watch.cache);
        (self.tracker.get_or_insert_with(start), &mut self.drafts)
    }

    fn tracker(&mut self, watch: &Watch) -> &mut Tracker {
        self.parts(watch).0
    }
}

impl Watch {
    pub(crate) fn new(
        directory: &Path,
        planner: Planner,
        rescan: Duration,
        cache: StateCache,
    ) -> Watch {
        Watch {
            directory: directory.to_owned(),
            planner,
            rescan,
            cache,
            shared: Mutex::default(),
            update_wanted: Condvar::new(),
            update_ended: Condvar::new(),
            blind_spot: Mutex::default(),
        }
    }

    /// What it has read of the index.
    pub fn cache(&self) -> &StateCache {
        &self.cache
    }

    /// Updates the index until `stop` is set, which is checked between updates.
    pub fn run(&self, stop: &AtomicBool, report: &mut dyn FnMut(WatchEvent)) {
        while !stop.load(Relaxed) {
            let run = || {
                let mut session = Session::new(self, report);
                while !stop.load(Relaxed) {
                    session.step();
                }
            };
            let outcome = catch_unwind(AssertUnwindSafe(run));
            let mut shared = self.shared.lock();
            *shared = Shared { requests: shared.requests, ..Shared::default() };
            drop(shared);
            if outcome.is_err() {
                let warning = "a fault in srcdex ended the watch; starting it again".to_owned();
                report(WatchEvent::Warning(warning.clone()));
                report(WatchEvent::Failed);
                report(WatchEvent::Health(Health { stalled: Some(warning), misconfigured: None }));
                report(WatchEvent::Idle);
                std::thread::sleep(PAUSE_AFTER_PANIC);
            }
        }
    }

    /// The index, with every change that was made to its projects before this call. If that fails,
    /// or would mean waiting for an update past `deadline`, its answers say that it is out of date.
    pub fn current(&self, deadline: Option<Instant>) -> Result<Index> {
        let mut shared = self.shared.lock();
        let outcome = catch_unwind(AssertUnwindSafe(|| self.catch_up(&mut shared, deadline)));
        outcome.unwrap_or_else(|_| {
            // Changes may have been lost, so everything is compared again.
            shared.tracker.iter_mut().for_each(|tracker| tracker.rescan(true));
            Err(Error::Panicked)
        })
    }

    fn catch_up(
        &self,
        shared: &mut MutexGuard<Shared>,
        deadline: Option<Instant>,
    ) -> Result<Index> {
        let tracker = shared.tracker(self);
        tracker.receive_changes();
        tracker.follow_settings();
        tracker.poll();
        if tracker.notifier.blind_spot().is_some() {
            tracker.rescan(false);
        }
        let pending = tracker.names_of(|project| project.is_pending());
        tracker.prepare(&pending);
        *self.blind_spot.lock() = tracker.notifier.blind_spot();

        let now = Instant::now();
        let is_heavy = tracker.active().any(|project| {
            let work = project.backlog.undrafted.as_ref();
            work.is_some_and(|work| work.is_heavy()) && project.may_update(now)
        });
        let is_in_time = !is_heavy || self.wait_for_update(shared, deadline);
        let (tracker, drafts) = shared.parts(self);
        match is_in_time {
            true => drafts.current(&self.directory, tracker),
            false => drafts.stale(&self.directory, tracker, "it is being updated"),
        }
    }

    /// Writes the changes that only drafts have, unless that goes on past `deadline`.
    pub fn save(&self, deadline: Instant) {
        if let Some(mut shared) = self.shared.try_lock_until(deadline) {
            self.wait_for_update(&mut shared, Some(deadline));
        }
    }

    /// Why [`Watch::current`] last had to compare every file, if it had to.
    pub fn blind_spot(&self) -> Option<String> {
        self.blind_spot.lock().clone()
    }

    /// Has an update start at once, and waits for its code. Returns false at `deadline`.
    fn wait_for_update(&self, shared: &mut MutexGuard<Shared>, deadline: Option<Instant>) -> bool {
        shared.requests += 1;
        let request = shared.requests;
        self.update_wanted.notify_one();
        let mut last_needed = Instant::now();
        while shared.served_requests < request && last_needed.elapsed() < MAX_WAIT_FOR_EXTRAS {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return false;
            }
            self.update_ended.wait_for(shared, PROGRESS_INTERVAL);
            let phase = shared.running.as_ref().map(|progress| progress.snapshot().phase);
            if matches!(phase, Some(Phase::Listing | Phase::Indexing)) {
                last_needed = Instant::now();
            }
        }
        true
    }
}
