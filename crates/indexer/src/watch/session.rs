//! The loop of a watch: what it looks at and does, and how often.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use srcdex_reader::Error;
use srcdex_store::Error as StoreError;

use super::fetcher::Fetcher;
use super::inputs::{FileStamp, Inputs};
use super::notifier::Notifier;
use super::project::WatchedProject;
use super::{Health, WatchEvent};
use crate::update::update_fetched;
use crate::{Progress, Update, UpdateSummary};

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
    Index,
    Project(String),
    Mirror(String),
    History(String),
}

pub(super) struct Session<'a> {
    directory: &'a Path,
    plan: &'a dyn Fn() -> Result<Update, String>,
    rescan: Duration,
    report: &'a mut dyn FnMut(WatchEvent),
    /// The last valid plan, without its projects. Its removals and failures are not yet recorded.
    request: Update,
    projects: BTreeMap<String, WatchedProject>,
    by_root: HashMap<PathBuf, Vec<String>>,
    inputs: Inputs,
    /// The stamp of the index's settings when they were last read.
    settings: Option<FileStamp>,
    /// The health that was last reported.
    health: Option<Health>,
    notifier: Notifier,
    fetcher: Fetcher,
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

impl<'a> Session<'a> {
    pub fn new(
        directory: &'a Path,
        plan: &'a dyn Fn() -> Result<Update, String>,
        rescan: Duration,
        notifier: Notifier,
        report: &'a mut dyn FnMut(WatchEvent),
    ) -> Self {
        let now = Timer::after(Duration::ZERO);
        Session {
            directory,
            plan,
            rescan,
            report,
            request: Update::default(),
            projects: BTreeMap::new(),
            by_root: HashMap::new(),
            inputs: Inputs::default(),
            settings: None,
            health: None,
            notifier,
            fetcher: Fetcher::default(),
            warnings: HashMap::new(),
            next_poll: now,
            next_rescan: now,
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
        self.receive_changes();
        if self.next_rescan.is_due() {
            self.replan();
            self.projects.values_mut().for_each(|project| project.rescan(false));
            self.schedule_rescan(Duration::ZERO);
        }
        if self.next_poll.is_due() {
            self.poll();
        }
        // Another process may have added an exclusion, which no update of ours may undo.
        if self.settings_stamp() != self.settings {
            self.replan();
        }
        self.update();
        self.report_health();
        if let Some(failure) = self.notifier.failure.take() {
            let instead = "every file is compared at intervals instead, so changes show later";
            (self.report)(WatchEvent::Warning(format!("{failure}; {instead}")));
            self.schedule_rescan(Duration::ZERO);
        }
        let has_tried = self.unmerged > 0 || !self.is_busy();
        if has_tried && !std::mem::replace(&mut self.has_started, true) {
            (self.report)(WatchEvent::Watching);
        }
        if !self.has_settled
            && !self.is_busy()
            && self.fetcher.has_tried_all(self.directory, &self.request.mirrors)
        {
            self.has_settled = true;
            (self.report)(WatchEvent::Settled);
        }
    }

    /// Whether some project has pending changes, apart from those that wait for a retry.
    fn is_busy(&self) -> bool {
        self.projects
            .values()
            .any(|project| project.pending.is_some() && project.retry_at.is_none())
    }

    fn settings_stamp(&self) -> Option<FileStamp> {
        FileStamp::of(&srcdex_store::settings_path(self.directory))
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
            (self.report)(WatchEvent::Health(health));
        }
    }

    fn receive_changes(&mut self) {
        for change in self.notifier.take(if self.is_busy() { BUSY_TICK } else { IDLE_TICK }) {
            let roots = change.location.ancestors();
            for name in roots.filter_map(|root| self.by_root.get(root)).flatten() {
                if let Some(project) = self.projects.get_mut(name) {
                    project.record(&change);
                }
            }
        }
        if self.notifier.overflowed() {
            self.projects.values_mut().for_each(|project| project.rescan(true));
        }
    }

    /// `took` is the duration of the last rescan.
    fn schedule_rescan(&mut self, took: Duration) {
        let pause = match self.notifier.is_working() {
            true => self.rescan,
            false => self.rescan.min(FALLBACK_RESCAN.max(took * PAUSE_FACTOR / 4)),
        };
        self.next_rescan = Timer::after(pause.max(POLL_INTERVAL));
    }

    fn poll(&mut self) {
        let started = Instant::now();
        if self.inputs.have_changed() {
            self.replan();
        }
        for (name, failure) in self.fetcher.finished() {
            self.projects.get_mut(&name).into_iter().for_each(WatchedProject::retry_now);
            self.set_warning(Subject::Mirror(name), failure.map(|failure| failure.to_string()));
        }
        self.fetcher.start(self.directory, &self.request.mirrors);
        self.projects.values_mut().for_each(WatchedProject::poll);
        self.next_poll = Timer::after(
            (started.elapsed() * PAUSE_FACTOR).clamp(POLL_INTERVAL, POLL_INTERVAL * PAUSE_FACTOR),
        );
    }

    /// Plans again, and watches the resulting projects. An invalid configuration changes nothing.
    fn replan(&mut self) {
        self.settings = self.settings_stamp();
        let outcome = (self.plan)();
        self.set_warning(Subject::Plan, outcome.as_ref().err().cloned());
        let Ok(mut request) = outcome else { return };
        self.inputs.follow(&request.inputs);
        let is_wanted = |name: &String| {
            request.projects.iter().any(|project| project.name == *name)
                || request.failures.iter().any(|failure| failure.project == *name)
        };
        self.warnings.retain(|subject, _| match subject {
            Subject::Project(name) | Subject::Mirror(name) | Subject::History(name) => {
                is_wanted(name)
            }
            Subject::Plan | Subject::Index => true,
        });
        for failure in &request.failures {
            self.set_warning(Subject::Project(failure.project.clone()), Some(failure.to_string()));
        }
        let mut before = std::mem::take(&mut self.projects);
        self.by_root.clear();
        for source in std::mem::take(&mut request.projects) {
            let name = source.name.clone();
            self.by_root.entry(source.root.clone()).or_default().push(name.clone());
            let is_same = before.get(&name).is_some_and(|project| project.source == source);
            let kept = is_same.then(|| before.remove(&name)).flatten();
            self.projects.insert(name, kept.unwrap_or_else(|| WatchedProject::new(source)));
        }
        for folder in before.values_mut().flat_map(WatchedProject::release) {
            if !is_watched(&self.projects, &self.by_root, &folder) {
                self.notifier.remove(&folder);
            }
        }
        self.request = Update { rebuild: false, ..request };
        self.next_maintenance = Timer::after(Duration::ZERO);
    }

    /// Updates the projects that are ready, removes those that are gone, and merges when idle.
    fn update(&mut self) {
        let now = Instant::now();
        let ready = self
            .projects
            .iter_mut()
            .filter_map(|(name, project)| project.is_ready(now).then_some(name));
        let mut ready: Vec<String> = ready.cloned().collect();
        let has_unrecorded = !self.request.removals.is_empty() || !self.request.failures.is_empty();
        let needs_maintenance = has_unrecorded || self.unmerged > 0 && !self.is_busy();
        if ready.is_empty() && !(needs_maintenance && self.next_maintenance.is_due()) {
            return;
        }
        if !srcdex_store::holds_index(self.directory) {
            ready = self.projects.keys().cloned().collect();
            // The index's folder must exist to be left unwatched. The update reports any failure.
            let _ = srcdex_store::create_private(self.directory);
        }
        let postpone_merging = !ready.is_empty() && self.unmerged < MAX_UNMERGED;
        let mut request = Update { postpone_merging, ..self.request.clone() };
        let index = self.directory.canonicalize().unwrap_or_default();
        for name in ready {
            let Some(mut project) = self.projects.remove(&name) else { continue };
            let is_shared = |folder: &Path| is_watched(&self.projects, &self.by_root, folder);
            let touched = project.prepare(&index, &mut self.notifier, is_shared);
            request.touched.insert(name.clone(), touched);
            request.projects.push(project.source.clone());
            self.projects.insert(name, project);
        }
        if request.projects.is_empty() && !needs_maintenance {
            return;
        }
        let progress = Arc::<Progress>::default();
        (self.report)(WatchEvent::Updating(Arc::clone(&progress)));
        match update_fetched(self.directory, &request, &progress) {
            Ok(summary) => self.on_success(&request, summary),
            Err(error) => self.on_error(&request, &error),
        }
        (self.report)(WatchEvent::Idle);
        let rescanned = request.touched.values().filter(|touched| touched.covers(b"")).count();
        if rescanned > 0 && (rescanned == self.projects.len() || !self.notifier.is_working()) {
            self.schedule_rescan(now.elapsed());
        }
    }

    fn on_success(&mut self, request: &Update, summary: UpdateSummary) {
        self.set_warning(Subject::Index, None);
        self.locked_out = None;
        self.request.removals.clear();
        self.request.failures.clear();
        self.unmerged += usize::from(!summary.projects.is_empty());
        if !request.postpone_merging {
            self.unmerged = 0;
        }
        self.next_maintenance = Timer::after(MERGE_DELAY);
        let retry_at = Instant::now() + self.next_backoff(!summary.failures.is_empty());
        for (name, touched) in &request.touched {
            let failure = summary.failures.iter().find(|failure| failure.project == *name);
            self.set_warning(Subject::Project(name.clone()), failure.map(ToString::to_string));
            let history = summary.history.iter().find(|history| history.project == *name);
            let history_error =
                history.and_then(|history| history.errors.first()).map(|(folder, reason)| {
                    let path = [name, "/", folder].concat();
                    format!("history of {} not read: {reason}", path.trim_end_matches('/'))
                });
            self.set_warning(Subject::History(name.clone()), history_error);
            match (self.projects.get_mut(name), failure) {
                (Some(project), Some(_)) => project.restore(touched, retry_at),
                (Some(project), None) => project.retry_at = None,
                (None, _) => {}
            }
        }
        (self.report)(WatchEvent::Updated(summary));
    }

    fn on_error(&mut self, request: &Update, error: &Error) {
        let is_locked = matches!(error, Error::Store(StoreError::Locked { .. }));
        if !is_locked {
            (self.report)(WatchEvent::Failed);
        }
        let pause = if is_locked { LOCKED_RETRY } else { self.next_backoff(true) };
        let since = *self.locked_out.get_or_insert_with(Instant::now);
        self.locked_out = is_locked.then_some(since);
        if !is_locked || !self.has_started || since.elapsed() >= LOCKED_GRACE {
            self.set_warning(Subject::Index, Some(format!("{error}; trying again")));
        }
        self.next_maintenance = Timer::after(pause);
        for (name, touched) in &request.touched {
            if let Some(project) = self.projects.get_mut(name) {
                project.restore(touched, Instant::now() + pause);
            }
        }
    }

    /// How long to wait before trying again, which grows while anything fails.
    fn next_backoff(&mut self, has_failed: bool) -> Duration {
        if has_failed {
            self.backoff = (self.backoff * 2).clamp(Duration::from_secs(1), MAX_BACKOFF);
        } else if self.warnings.keys().all(|subject| matches!(subject, Subject::History(_))) {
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
            (self.report)(WatchEvent::Warning(warning));
        }
    }
}

fn is_watched(
    projects: &BTreeMap<String, WatchedProject>,
    by_root: &HashMap<PathBuf, Vec<String>>,
    folder: &Path,
) -> bool {
    let names = folder.ancestors().filter_map(|root| by_root.get(root)).flatten();
    names.filter_map(|name| projects.get(name)).any(|project| project.watches(folder))
}
