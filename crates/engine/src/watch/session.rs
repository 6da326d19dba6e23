//! The loop of a watch: what it looks at and does, and how often.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::fetcher::Fetcher;
use super::followed::Followed;
use super::inputs::{FileStamp, Inputs};
use super::notifier::Notifier;
use super::{Health, WatchEvent};
use crate::update::update_fetched;
use crate::{Error, Progress, StoreError, Update, UpdateSummary};

const BUSY_TICK: Duration = Duration::from_millis(10);
const IDLE_TICK: Duration = Duration::from_millis(100);
/// How often refs, configurations and mirrors are looked at, if that is cheap.
const POLL: Duration = Duration::from_millis(250);
/// Polling of any kind pauses for at least this many times what it took.
const REST: u32 = 20;
/// The pause between rescans when the system reports nothing.
const BLIND_RESCAN: Duration = Duration::from_secs(2);
const LOCKED_RETRY: Duration = Duration::from_millis(250);
/// Watches of one tree, such as an editor's and an agent's, meet at every change. That is no trouble.
const LOCKED_PATIENCE: Duration = Duration::from_secs(2);
/// The pause after a failure doubles up to this.
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// Merging waits for a lull this long, or else for this many updates.
const LULL: Duration = Duration::from_secs(2);
const MOST_UNMERGED: usize = 24;

/// What a trouble is about. Each is told once, until it ends or changes.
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
    /// The last sound request, without its projects. Its removals and failures are those still to record.
    request: Update,
    projects: BTreeMap<String, Followed>,
    by_root: HashMap<PathBuf, Vec<String>>,
    inputs: Inputs,
    /// How the index's settings stood when they were last read.
    settings: Option<FileStamp>,
    /// As it was last told.
    health: Option<Health>,
    notifier: Notifier,
    fetcher: Fetcher,
    troubles: HashMap<Subject, String>,
    /// Each is a start and a pause.
    next_poll: (Instant, Duration),
    next_rescan: (Instant, Duration),
    next_upkeep: (Instant, Duration),
    retry: Duration,
    /// Since when another writer has kept this one from updating.
    locked_out: Option<Instant>,
    /// The updates since the last one that merged.
    unmerged: usize,
    has_started: bool,
    has_settled: bool,
}

fn has_passed((start, pause): (Instant, Duration)) -> bool {
    start.elapsed() >= pause
}

impl<'a> Session<'a> {
    pub fn new(
        directory: &'a Path,
        plan: &'a dyn Fn() -> Result<Update, String>,
        rescan: Duration,
        notifier: Notifier,
        report: &'a mut dyn FnMut(WatchEvent),
    ) -> Self {
        let now = (Instant::now(), Duration::ZERO);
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
            troubles: HashMap::new(),
            next_poll: now,
            next_rescan: now,
            next_upkeep: now,
            retry: Duration::ZERO,
            locked_out: None,
            unmerged: 0,
            has_started: false,
            has_settled: false,
        }
    }

    /// Waits a moment for changes, and does what is due.
    pub fn step(&mut self) {
        self.gather();
        if has_passed(self.next_rescan) {
            self.replan();
            self.projects.values_mut().for_each(|project| project.rescan(false));
            self.pause_rescans(Duration::ZERO);
        }
        if has_passed(self.next_poll) {
            self.poll();
        }
        // Another process may have added an exclusion, which no update of ours may undo.
        if self.settings_stamp() != self.settings {
            self.replan();
        }
        self.update();
        self.tell_health();
        if let Some(refusal) = self.notifier.refusal.take() {
            let instead = "every file is compared at intervals instead, so changes show later";
            (self.report)(WatchEvent::Trouble(format!("{refusal}; {instead}")));
            self.pause_rescans(Duration::ZERO);
        }
        let is_waiting = |own: &Followed| own.pending.is_some() && own.retry_at.is_none();
        let is_settled = self.unmerged > 0 || !self.projects.values().any(is_waiting);
        if is_settled && !std::mem::replace(&mut self.has_started, true) {
            (self.report)(WatchEvent::Watching);
        }
        if !self.has_settled
            && !self.projects.values().any(is_waiting)
            && self.fetcher.has_tried_all(self.directory, &self.request.mirrors)
        {
            self.has_settled = true;
            (self.report)(WatchEvent::Settled);
        }
    }

    fn settings_stamp(&self) -> Option<FileStamp> {
        FileStamp::of(&srcdex_store::settings_path(self.directory))
    }

    fn tell_health(&mut self) {
        let health = Health {
            stalled: self.troubles.get(&Subject::Index).cloned(),
            misconfigured: self.troubles.get(&Subject::Plan).cloned(),
        };
        // Until the first update is over, an earlier trouble may still hold.
        let is_known = self.has_started || health != Health::default();
        if is_known && self.health.as_ref() != Some(&health) {
            self.health = Some(health.clone());
            (self.report)(WatchEvent::Health(health));
        }
    }

    fn gather(&mut self) {
        let is_busy =
            self.projects.values().any(|own| own.pending.is_some() && own.retry_at.is_none());
        for change in self.notifier.take(if is_busy { BUSY_TICK } else { IDLE_TICK }) {
            for name in
                change.location.ancestors().filter_map(|root| self.by_root.get(root)).flatten()
            {
                if let Some(project) = self.projects.get_mut(name) {
                    project.note(&change);
                }
            }
        }
        if self.notifier.has_lost() {
            self.projects.values_mut().for_each(|project| project.rescan(true));
        }
    }

    /// The next rescan comes a pause after now. The last `took` so long.
    fn pause_rescans(&mut self, took: Duration) {
        let pause = match self.notifier.is_working() {
            true => self.rescan,
            false => self.rescan.min(BLIND_RESCAN.max(took * REST / 4)),
        };
        self.next_rescan = (Instant::now(), pause.max(POLL));
    }

    fn poll(&mut self) {
        let started = Instant::now();
        if self.inputs.have_changed() {
            self.replan();
        }
        for (name, failure) in self.fetcher.finished() {
            self.projects.get_mut(&name).into_iter().for_each(Followed::retry_now);
            self.tell(Subject::Mirror(name), failure.map(|failure| failure.to_string()));
        }
        self.fetcher.start(self.directory, &self.request.mirrors);
        self.projects.values_mut().for_each(Followed::poll);
        self.next_poll = (Instant::now(), (started.elapsed() * REST).clamp(POLL, POLL * REST));
    }

    /// Follows the projects that are wanted now. A faulty configuration leaves all as it is.
    fn replan(&mut self) {
        self.settings = self.settings_stamp();
        let outcome = (self.plan)();
        self.tell(Subject::Plan, outcome.as_ref().err().cloned());
        let Ok(mut request) = outcome else { return };
        self.inputs.follow(&request.inputs);
        let is_wanted = |name: &String| {
            request.projects.iter().any(|project| project.name == *name)
                || request.failures.iter().any(|failure| failure.project == *name)
        };
        self.troubles.retain(|subject, _| match subject {
            Subject::Project(name) | Subject::Mirror(name) | Subject::History(name) => {
                is_wanted(name)
            }
            Subject::Plan | Subject::Index => true,
        });
        for failure in &request.failures {
            self.tell(Subject::Project(failure.project.clone()), Some(failure.to_string()));
        }
        let mut before = std::mem::take(&mut self.projects);
        self.by_root.clear();
        for source in std::mem::take(&mut request.projects) {
            let name = source.name.clone();
            self.by_root.entry(source.root.clone()).or_default().push(name.clone());
            let is_same = before.get(&name).is_some_and(|known| known.source == source);
            let kept = is_same.then(|| before.remove(&name)).flatten();
            self.projects.insert(name, kept.unwrap_or_else(|| Followed::new(source)));
        }
        for folder in before.values_mut().flat_map(Followed::release) {
            if !is_watched(&self.projects, &self.by_root, &folder) {
                self.notifier.remove(&folder);
            }
        }
        self.request = Update { rebuild: false, ..request };
        self.next_upkeep = (Instant::now(), Duration::ZERO);
    }

    /// Updates the projects that are ripe, removes those that are gone, and merges in a lull.
    fn update(&mut self) {
        let now = Instant::now();
        let ripe =
            self.projects.iter_mut().filter_map(|(name, own)| own.is_ripe(now).then_some(name));
        let mut ripe: Vec<String> = ripe.cloned().collect();
        let is_calm =
            self.projects.values().all(|own| own.pending.is_none() || own.retry_at.is_some());
        let has_news = !self.request.removals.is_empty() || !self.request.failures.is_empty();
        let has_upkeep = has_news || self.unmerged > 0 && is_calm;
        if ripe.is_empty() && !(has_upkeep && has_passed(self.next_upkeep)) {
            return;
        }
        if !srcdex_store::holds_index(self.directory) {
            ripe = self.projects.keys().cloned().collect();
            // So that it can be told from the projects' folders. The update reports a failure.
            let _ = srcdex_store::create_private(self.directory);
        }
        let postpone_merging = !ripe.is_empty() && self.unmerged < MOST_UNMERGED;
        let mut request = Update { postpone_merging, ..self.request.clone() };
        let index = self.directory.canonicalize().unwrap_or_default();
        for name in ripe {
            let Some(mut project) = self.projects.remove(&name) else { continue };
            let is_shared = |folder: &Path| is_watched(&self.projects, &self.by_root, folder);
            let touched = project.prepare(&index, &mut self.notifier, is_shared);
            request.touched.insert(name.clone(), touched);
            request.projects.push(project.source.clone());
            self.projects.insert(name, project);
        }
        if request.projects.is_empty() && !has_upkeep {
            return;
        }
        let progress = Arc::<Progress>::default();
        (self.report)(WatchEvent::Updating(Arc::clone(&progress)));
        match update_fetched(self.directory, &request, &progress) {
            Ok(summary) => self.succeed(&request, summary),
            Err(error) => self.fail(&request, &error),
        }
        (self.report)(WatchEvent::Idle);
        let whole = request.touched.values().filter(|touched| touched.covers(b"")).count();
        if whole > 0 && (whole == self.projects.len() || !self.notifier.is_working()) {
            self.pause_rescans(now.elapsed());
        }
    }

    fn succeed(&mut self, request: &Update, summary: UpdateSummary) {
        self.tell(Subject::Index, None);
        self.locked_out = None;
        self.request.removals.clear();
        self.request.failures.clear();
        self.unmerged += usize::from(!summary.projects.is_empty());
        if !request.postpone_merging {
            self.unmerged = 0;
        }
        self.next_upkeep = (Instant::now(), LULL);
        let retry_at = Instant::now() + self.pause_after(!summary.failures.is_empty());
        for (name, touched) in &request.touched {
            let failure = summary.failures.iter().find(|failure| failure.project == *name);
            self.tell(Subject::Project(name.clone()), failure.map(ToString::to_string));
            let history = summary.history.iter().find(|history| history.project == *name);
            let fault = history.and_then(|history| history.faults.first()).map(|(folder, why)| {
                format!(
                    "history of {} not read: {why}",
                    [name, "/", folder].concat().trim_end_matches('/')
                )
            });
            self.tell(Subject::History(name.clone()), fault);
            match (self.projects.get_mut(name), failure) {
                (Some(project), Some(_)) => project.restore(touched, retry_at),
                (Some(project), None) => project.retry_at = None,
                (None, _) => {}
            }
        }
        (self.report)(WatchEvent::Updated(summary));
    }

    fn fail(&mut self, request: &Update, error: &Error) {
        let is_locked = matches!(error, Error::Store(StoreError::Locked { .. }));
        if !is_locked {
            (self.report)(WatchEvent::Failed);
        }
        let pause = if is_locked { LOCKED_RETRY } else { self.pause_after(true) };
        let since = *self.locked_out.get_or_insert_with(Instant::now);
        self.locked_out = is_locked.then_some(since);
        if !is_locked || !self.has_started || has_passed((since, LOCKED_PATIENCE)) {
            self.tell(Subject::Index, Some(format!("{error}; trying again")));
        }
        self.next_upkeep = (Instant::now(), pause);
        for (name, touched) in &request.touched {
            if let Some(project) = self.projects.get_mut(name) {
                project.restore(touched, Instant::now() + pause);
            }
        }
    }

    /// How long to wait before trying again, which grows while anything fails.
    fn pause_after(&mut self, has_failed: bool) -> Duration {
        if has_failed {
            self.retry = (self.retry * 2).clamp(Duration::from_secs(1), LONGEST_RETRY);
        } else if self.troubles.keys().all(|subject| matches!(subject, Subject::History(_))) {
            self.retry = Duration::ZERO;
        }
        self.retry
    }

    fn tell(&mut self, subject: Subject, trouble: Option<String>) {
        let Some(trouble) = trouble else { return drop(self.troubles.remove(&subject)) };
        let is_new = self.troubles.values().all(|known| *known != trouble);
        self.troubles.insert(subject, trouble.clone());
        if is_new {
            (self.report)(WatchEvent::Trouble(trouble));
        }
    }
}

fn is_watched(
    projects: &BTreeMap<String, Followed>,
    by_root: &HashMap<PathBuf, Vec<String>>,
    folder: &Path,
) -> bool {
    let names = folder.ancestors().filter_map(|root| by_root.get(root)).flatten();
    names.filter_map(|name| projects.get(name)).any(|project| project.watches(folder))
}
