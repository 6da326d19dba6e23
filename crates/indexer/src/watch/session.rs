//! The loop of a watch: what it looks at and does, and how often.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use srcdex_reader::Error;
use srcdex_store::Error as StoreError;

use super::fetcher::Fetcher;
use super::lister::Lister;
use super::project::WatchedProject;
use super::tracker::Tracker;
use super::{Health, Shared, Watch, WatchEvent};
use crate::update::{in_batches, update_fetched};
use crate::{Cause, Progress, Update, UpdateSummary};

const BUSY_TICK: Duration = Duration::from_millis(10);
const IDLE_TICK: Duration = Duration::from_millis(100);
/// How often refs, configurations and mirrors are looked at, if that is cheap.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Polling of any kind pauses for at least this many times what it took.
const PAUSE_FACTOR: u32 = 20;
/// The pause between rescans when file watching is unavailable.
const FALLBACK_RESCAN: Duration = Duration::from_secs(2);
const LOCKED_RETRY: Duration = Duration::from_millis(250);
/// A held lock is reported only after this long. Two watches of one tree, such as an editor's and
/// an agent's, contend for it at every change.
const LOCKED_GRACE: Duration = Duration::from_secs(2);
/// The pause after a failure doubles up to this.
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// Merging waits until the watch has been idle this long, or for `MAX_UNMERGED` updates.
const MERGE_DELAY: Duration = Duration::from_secs(2);
const MAX_UNMERGED: usize = 24;

/// What a warning is about. Each is reported once, until it ends or changes.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Plan,
    Notifier,
    Index,
    Project(String),
    Mirror(String),
    History(String),
}

pub(super) struct Session<'a> {
    watch: &'a Watch,
    report: &'a mut dyn FnMut(WatchEvent),
    /// They are reported without the lock, so that a slow log holds up no query.
    events: Vec<WatchEvent>,
    /// The plan whose warnings were last reported.
    plan_count: u64,
    /// The health that was last reported.
    health: Option<Health>,
    fetcher: Fetcher,
    lister: Lister,
    warnings: HashMap<Subject, String>,
    next_poll: Timer,
    next_rescan: Timer,
    next_maintenance: Timer,
    backoff: Duration,
    /// Since when another writer has kept this one from updating.
    locked_out: Option<Instant>,
    /// The updates since the last one that merged.
    unmerged: usize,
    has_started: bool,
    has_settled: bool,
}

/// A deadline that cannot overflow, however long its delay is.
#[derive(Clone, Copy)]
struct Timer {
    start: Instant,
    delay: Duration,
}

impl Timer {
    fn after(delay: Duration) -> Timer {
        Timer { start: Instant::now(), delay }
    }

    fn is_due(self) -> bool {
        self.start.elapsed() >= self.delay
    }
}

/// Whether some project has changes to save, apart from those that wait for a retry.
fn is_busy(tracker: &Tracker) -> bool {
    tracker.active().any(|project| project.has_unsaved() && project.retry_at.is_none())
}

impl<'a> Session<'a> {
    pub fn new(watch: &'a Watch, report: &'a mut dyn FnMut(WatchEvent)) -> Self {
        let now = Timer::after(Duration::ZERO);
        Session {
            watch,
            report,
            events: Vec::new(),
            plan_count: 0,
            health: None,
            fetcher: Fetcher::default(),
            lister: Lister::default(),
            warnings: HashMap::new(),
            next_poll: now,
            next_rescan: Timer::after(watch.rescan.max(POLL_INTERVAL)),
            next_maintenance: now,
            backoff: Duration::ZERO,
            locked_out: None,
            unmerged: 0,
            has_started: false,
            has_settled: false,
        }
    }

    /// Waits a moment for changes, and does what is due.
    pub fn step(&mut self) {
        let watch = self.watch;
        let mut shared = watch.shared.lock();
        if shared.served_requests == shared.requests {
            let tick = if is_busy(shared.tracker(watch)) { BUSY_TICK } else { IDLE_TICK };
            watch.update_wanted.wait_for(&mut shared, tick);
        }
        let requests = shared.requests;
        self.look_for_changes(shared.tracker(watch));
        self.update(&mut shared);
        shared.served_requests = requests;
        watch.update_ended.notify_all();
        self.report_state(shared.tracker(watch));
        drop(shared);
        self.report_events();
    }

    fn report_events(&mut self) {
        self.events.drain(..).for_each(&mut *self.report);
    }

    fn look_for_changes(&mut self, tracker: &mut Tracker) {
        tracker.receive_changes();
        if self.next_rescan.is_due() {
            tracker.replan();
            tracker.rescan(false);
            self.schedule_rescan(tracker, Duration::ZERO);
        }
        if self.next_poll.is_due() {
            self.poll(tracker);
        }
        tracker.follow_settings();
        if std::mem::replace(&mut self.plan_count, tracker.plan_count) != tracker.plan_count {
            self.on_new_plan(tracker);
        }
    }

    fn report_state(&mut self, tracker: &Tracker) {
        self.report_health();
        if let Some(failure) = tracker.notifier.failure()
            && !self.warnings.contains_key(&Subject::Notifier)
        {
            let instead = "every file is compared at intervals instead, so changes show later";
            self.set_warning(Subject::Notifier, Some(format!("{failure}; {instead}")));
            self.schedule_rescan(tracker, Duration::ZERO);
        }
        let has_tried = self.unmerged > 0 || !is_busy(tracker);
        if has_tried && !std::mem::replace(&mut self.has_started, true) {
            self.events.push(WatchEvent::Watching);
        }
        let mirrors = tracker.plan.as_ref().map_or(&[][..], |plan| &plan.mirrors);
        let forges = tracker.plan.as_ref().map_or(&[][..], |plan| &plan.forges);
        if !self.has_settled
            && self.lister.has_tried_all(&self.watch.directory, forges)
            && !is_busy(tracker)
            && self.fetcher.has_tried_all(&self.watch.directory, mirrors)
        {
            self.has_settled = true;
            self.events.push(WatchEvent::Settled);
        }
    }

    fn report_health(&mut self) {
        let health = Health {
            stalled: self.warnings.get(&Subject::Index).cloned(),
            misconfigured: self.warnings.get(&Subject::Plan).cloned(),
        };
        // Until the first update is over, an earlier warning may still hold.
        let is_known = self.has_started || health != Health::default();
        if is_known && self.health.as_ref() != Some(&health) {
            self.health = Some(health.clone());
            self.events.push(WatchEvent::Health(health));
        }
    }

    /// `took` is the duration of the last rescan.
    fn schedule_rescan(&mut self, tracker: &Tracker, took: Duration) {
        // Queries compare for themselves.
        let serves_only_queries =
            tracker.plan.as_ref().is_some_and(|plan| plan.cause == Cause::Query);
        let pause = match tracker.notifier.failure().is_none() || serves_only_queries {
            true => self.watch.rescan,
            false => self.watch.rescan.min(FALLBACK_RESCAN.max(took * PAUSE_FACTOR / 4)),
        };
        self.next_rescan = Timer::after(pause.max(POLL_INTERVAL));
    }

    fn poll(&mut self, tracker: &mut Tracker) {
        let started = Instant::now();
        // The listing comes first, so that the tracker sees what one that has ended wrote.
        if let Some(plan) = &tracker.plan {
            self.lister.poll(&self.watch.directory, &plan.forges);
        }
        tracker.poll();
        for (name, failure) in self.fetcher.finished() {
            tracker.project_mut(&name).into_iter().for_each(WatchedProject::retry_now);
            self.set_warning(Subject::Mirror(name), failure.map(|failure| failure.to_string()));
        }
        if let Some(plan) = &tracker.plan {
            self.fetcher.start(&self.watch.directory, &plan.mirrors);
        }
        self.next_poll = Timer::after(
            (started.elapsed() * PAUSE_FACTOR).clamp(POLL_INTERVAL, POLL_INTERVAL * PAUSE_FACTOR),
        );
    }

    fn on_new_plan(&mut self, tracker: &Tracker) {
        self.set_warning(Subject::Plan, tracker.plan_error.clone());
        let (Some(plan), None) = (&tracker.plan, &tracker.plan_error) else { return };
        let failed =
            HashSet::<&String>::from_iter(plan.failures.iter().map(|failure| &failure.project));
        let is_wanted =
            |name: &String| tracker.projects().contains_key(name) || failed.contains(name);
        self.warnings.retain(|subject, _| match subject {
            Subject::Project(name) | Subject::Mirror(name) | Subject::History(name) => {
                is_wanted(name)
            }
            Subject::Plan | Subject::Notifier | Subject::Index => true,
        });
        for failure in &plan.failures {
            self.set_warning(Subject::Project(failure.project.clone()), Some(failure.to_string()));
        }
        self.next_maintenance = Timer::after(Duration::ZERO);
    }

    /// Updates the projects that are ready, removes those that are gone, and merges when idle.
    fn update(&mut self, shared: &mut MutexGuard<Shared>) {
        let watch = self.watch;
        let started = Instant::now();
        let is_awaited = shared.served_requests < shared.requests;
        let Some(request) = self.next_request(shared.tracker(watch), is_awaited) else { return };
        let progress = Arc::<Progress>::default();
        shared.running = Some(Arc::clone(&progress));
        let outcome = MutexGuard::unlocked(shared, || {
            self.report_events();
            (self.report)(WatchEvent::Updating(Arc::clone(&progress)));
            in_batches(&watch.directory, &request, |batch| {
                update_fetched(&watch.directory, batch, &progress)
            })
        });
        shared.running = None;
        let (tracker, drafts) = shared.parts(watch);
        match outcome {
            Ok(summary) => {
                self.on_success(tracker, &request, summary);
                drafts.after_update(&watch.directory, tracker);
            }
            Err(error) => self.on_error(tracker, &request, &error),
        }
        self.events.push(WatchEvent::Idle);
        let rescanned = request.touched.values().filter(|touched| touched.covers(b"")).count();
        let is_unwatched = tracker.notifier.failure().is_some();
        if rescanned > 0 && (rescanned == tracker.projects().len() || is_unwatched) {
            self.schedule_rescan(tracker, started.elapsed());
        }
    }

    /// The update that is due, if any. One that `is_awaited` does not wait for changes to settle.
    fn next_request(&self, tracker: &mut Tracker, is_awaited: bool) -> Option<Update> {
        let directory = &self.watch.directory;
        let now = Instant::now();
        let mut ready = tracker.names_of(|project| match is_awaited {
            true => project.has_unsaved() && project.may_update(now),
            false => project.is_ready(now),
        });
        let needs_maintenance = tracker.has_unrecorded() || self.unmerged > 0 && !is_busy(tracker);
        if ready.is_empty() && !(needs_maintenance && self.next_maintenance.is_due()) {
            return None;
        }
        let plan = tracker.plan.clone()?;
        if plan.cause != Cause::Query && !srcdex_store::holds_index(directory) {
            ready = tracker.projects().keys().cloned().collect();
            // The index's folder must exist to be left unwatched. The update reports any failure.
            let _ = srcdex_store::create_private(directory);
        }
        let postpone_merging = !ready.is_empty() && self.unmerged < MAX_UNMERGED;
        let mut request = Update { postpone_merging, ..plan };
        tracker.prepare(&ready);
        for name in ready {
            let project = tracker.project_mut(&name)?;
            let paths = project.backlog.start_saving().paths;
            request.touched.insert(name, project.with_repositories(paths));
            request.projects.push(project.source.clone());
        }
        Some(request)
    }

    fn on_success(&mut self, tracker: &mut Tracker, request: &Update, summary: UpdateSummary) {
        self.set_warning(Subject::Index, None);
        self.locked_out = None;
        // A query may have planned anew meanwhile.
        if let Some(plan) = &mut tracker.plan
            && tracker.plan_count == self.plan_count
        {
            plan.removals.clear();
            plan.failures.clear();
        }
        self.unmerged += usize::from(!summary.projects.is_empty());
        if !request.postpone_merging {
            self.unmerged = 0;
        }
        self.next_maintenance = Timer::after(MERGE_DELAY);
        let retry_at = Instant::now() + self.next_backoff(!summary.failures.is_empty());
        let failures: HashMap<_, _> =
            summary.failures.iter().map(|failure| (&failure.project, failure)).collect();
        let histories = summary.history_by_project();
        for (name, touched) in &request.touched {
            let failure = failures.get(name);
            self.set_warning(Subject::Project(name.clone()), failure.map(ToString::to_string));
            let history = histories.get(&name[..]);
            let history_error =
                history.and_then(|history| history.errors.first()).map(|(folder, reason)| {
                    let path = [name, "/", folder].concat();
                    format!("history of {} not read: {reason}", path.trim_end_matches('/'))
                });
            self.set_warning(Subject::History(name.clone()), history_error);
            let Some(project) = tracker.project_mut(name) else { continue };
            project.backlog.end_saving(failure.is_some());
            match failure {
                Some(_) => project.restore(touched, retry_at),
                None => project.retry_at = None,
            }
        }
        tracker.watch_hard_links(&summary);
        self.events.push(WatchEvent::Updated(summary));
    }

    fn on_error(&mut self, tracker: &mut Tracker, request: &Update, error: &Error) {
        let is_locked = matches!(error, Error::Store(StoreError::Locked { .. }));
        if !is_locked {
            self.events.push(WatchEvent::Failed);
        }
        let pause = if is_locked { LOCKED_RETRY } else { self.next_backoff(true) };
        let since = *self.locked_out.get_or_insert_with(Instant::now);
        self.locked_out = is_locked.then_some(since);
        if !is_locked || !self.has_started || since.elapsed() >= LOCKED_GRACE {
            self.set_warning(Subject::Index, Some(format!("{error}; trying again")));
        }
        self.next_maintenance = Timer::after(pause);
        for name in request.touched.keys() {
            if let Some(project) = tracker.project_mut(name) {
                project.backlog.end_saving(true);
                project.retry_at = Some(Instant::now() + pause);
            }
        }
    }

    /// How long to wait before trying again, which grows while anything fails.
    fn next_backoff(&mut self, has_failed: bool) -> Duration {
        if has_failed {
            self.backoff = (self.backoff * 2).clamp(Duration::from_secs(1), MAX_BACKOFF);
        } else if self
            .warnings
            .keys()
            .all(|subject| matches!(subject, Subject::History(_) | Subject::Notifier))
        {
            self.backoff = Duration::ZERO;
        }
        self.backoff
    }

    /// Sets or clears the warning of `subject`, and reports it if it is new.
    fn set_warning(&mut self, subject: Subject, warning: Option<String>) {
        let Some(warning) = warning else { return drop(self.warnings.remove(&subject)) };
        let is_new = self.warnings.values().all(|reported| *reported != warning);
        self.warnings.insert(subject, warning.clone());
        if is_new {
            self.events.push(WatchEvent::Warning(warning));
        }
    }
}
