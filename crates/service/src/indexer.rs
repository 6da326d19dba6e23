//! The one indexer behind the server, MCP and LSP.
//!
//! One thread does the first update, and then the administrators' jobs in turn. Between them it may
//! watch for changes. A panic fails one update, and never ends the thread.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use parking_lot::Mutex;
use srcdex_api::host::{IndexerStatus, JobKind, JobState, UpdateProgress};
use srcdex_api::{ErrorKind, Failure};
use srcdex_indexer::{Plan, Progress, Update, UpdateSummary, Watch, WatchEvent};
use srcdex_reader::Index;
use srcdex_store::{Selection, StoredSettings};

use crate::jobs::{Job, Jobs};

/// How often an index that another process is writing is tried again.
const LOCKED_RETRY: Duration = Duration::from_millis(250);
/// How many warnings the status keeps for a front that polls it.
const MAX_WARNINGS: usize = 16;

/// How the caller shows what an [`Indexer`] does.
pub struct Reporter {
    /// Runs [`srcdex_indexer::update`], and logs its progress and its summary.
    pub update: fn(&Path, &Update, &Progress) -> srcdex_reader::Result<UpdateSummary>,
    /// Logs an event of the watch.
    pub event: fn(&WatchEvent),
}

/// Keeps an index current. Its thread is killed at exit, which is safe for the index at any moment.
pub struct Indexer {
    plan: Arc<Plan>,
    pub(crate) watch: Watch,
    reporter: Reporter,
    state: Mutex<State>,
    pub(crate) jobs: Jobs,
}

#[derive(Default)]
struct State {
    status: IndexerStatus,
    /// Set while an update runs.
    progress: Option<Arc<Progress>>,
    /// Whether the watch has yet to fetch the mirrors that the first update left to it.
    is_fetching: bool,
    /// By project, the exclusions that no update has applied yet.
    unapplied: BTreeMap<String, Selection>,
}

impl State {
    /// Counts an update that is over. One without a summary failed as a whole.
    fn record(&mut self, summary: Option<&UpdateSummary>) {
        let succeeded =
            summary.is_some_and(|summary| summary.failures.iter().all(Failure::is_pending));
        self.status.updates += 1;
        self.status.failed_updates += u64::from(!succeeded);
        if let Some(summary) = summary {
            self.status.failures.clone_from(&summary.failures);
            // An update applies the exclusions, or else has the index withhold the project.
            self.unapplied.clear();
        }
    }
}

impl Indexer {
    /// `first` is the request for the first update. Without one, the watch does that.
    pub fn new(plan: Plan, reporter: Reporter, first: Option<&Update>) -> Arc<Indexer> {
        let mut state = State::default();
        state.status.is_starting = true;
        if let Some(first) = first {
            let selections = first
                .projects
                .iter()
                .map(|project| (project.name.clone(), project.selection.clone()));
            state.unapplied = selections.chain(first.unapplied.clone()).collect();
            let has_remotes = !first.mirrors.is_empty() || !first.forges.is_empty();
            state.is_fetching = plan.watches() && has_remotes;
        }
        let plan = Arc::new(plan);
        let watch = plan.watch();
        Arc::new(Indexer { plan, watch, reporter, state: Mutex::new(state), jobs: Jobs::default() })
    }

    /// Starts its thread, with the same `first` as it was made with.
    pub fn start(self: &Arc<Self>, first: Option<Update>) -> std::io::Result<()> {
        let indexer = Arc::clone(self);
        let thread = std::thread::Builder::new().name("indexer".into());
        thread.spawn(move || indexer.run(first)).map(drop)
    }

    pub(crate) fn directory(&self) -> &Path {
        &self.plan.directory
    }

    pub(crate) fn status(&self) -> IndexerStatus {
        let state = self.state.lock();
        let running = state.progress.as_ref().map(|progress| progress.snapshot());
        // Work that is about to start counts too, so that nobody takes an old index for a new one.
        let has_work =
            state.status.is_starting || state.is_fetching || self.jobs.has_pending.load(SeqCst);
        let progress = running.or(has_work.then(UpdateProgress::default));
        IndexerStatus { progress, ..state.status.clone() }
    }

    /// A project of `index` that may still hold files which this process was started to exclude.
    pub(crate) fn withheld(&self, index: &Index) -> Option<String> {
        let state = self.state.lock();
        if state.unapplied.is_empty() {
            return None;
        }
        let project = index.projects().find(|project| {
            let wanted = state.unapplied.get(project.name());
            wanted.is_some_and(|wanted| !project.source().selection.hides_as_much_as(wanted))
        })?;
        Some(project.name().to_owned())
    }

    fn run(&self, first: Option<Update>) -> ! {
        if let Some(first) = first {
            // A failure is recorded in the status.
            let _ = self.update(Ok(first));
        }
        loop {
            if self.plan.watches() {
                self.watch.run(&self.jobs.has_pending, &mut |event| self.on_event(&event));
            }
            let job = self.jobs.next();
            let outcome = self.update(self.request_for(&job));
            let state = outcome.map_or_else(JobState::Failed, |()| JobState::Done(job.kind));
            self.jobs.finish(&job.id, state);
        }
    }

    fn on_event(&self, event: &WatchEvent) {
        if matches!(event, WatchEvent::Updated(_)) {
            self.plan.warn_of_unused_settings();
        }
        (self.reporter.event)(event);
        let mut state = self.state.lock();
        match event {
            WatchEvent::Watching => state.status.is_starting = false,
            WatchEvent::Updating(progress) => state.progress = Some(Arc::clone(progress)),
            WatchEvent::Idle => state.progress = None,
            WatchEvent::Settled => state.is_fetching = false,
            WatchEvent::Updated(summary) => state.record(Some(summary)),
            WatchEvent::Failed => state.record(None),
            WatchEvent::Warning(message) => {
                let warnings = &mut state.status.recent_warnings;
                warnings.push(message.clone());
                warnings.drain(..warnings.len().saturating_sub(MAX_WARNINGS));
            }
            WatchEvent::Health(health) => {
                state.status.stalled.clone_from(&health.stalled);
                state.status.misconfigured.clone_from(&health.misconfigured);
            }
        }
    }

    /// Does one update. It has failed if any project has.
    fn update(&self, request: Result<Update, String>) -> Result<(), String> {
        let progress = Arc::<Progress>::default();
        self.state.lock().progress = Some(Arc::clone(&progress));
        let outcome = request.and_then(|request| {
            let outcome = self.update_when_unlocked(&request, &progress);
            self.state.lock().status.stalled = outcome.as_ref().err().cloned();
            outcome
        });
        let outcome = outcome.inspect_err(|error| tracing::warn!("{error}"));
        let mut state = self.state.lock();
        state.progress = None;
        state.status.is_starting = false;
        state.record(outcome.as_ref().ok());
        Failure::join(&outcome?.failures).map_or(Ok(()), Err)
    }

    fn update_when_unlocked(
        &self,
        request: &Update,
        progress: &Progress,
    ) -> Result<UpdateSummary, String> {
        use srcdex_reader::Error;
        loop {
            let update = || {
                let outcome = (self.reporter.update)(self.directory(), request, progress);
                outcome.inspect(|_| self.plan.warn_of_unused_settings())
            };
            match catch_unwind(AssertUnwindSafe(update)).unwrap_or(Err(Error::Panicked)) {
                Err(busy @ Error::Store(srcdex_store::Error::Locked { .. })) => {
                    self.state.lock().status.stalled = Some(format!("waiting, since {busy}"));
                    std::thread::sleep(LOCKED_RETRY);
                }
                outcome => return outcome.map_err(|error| error.to_string()),
            }
        }
    }

    fn request_for(&self, Job { kind, project, .. }: &Job) -> Result<Update, String> {
        if matches!(kind, JobKind::Remove | JobKind::RemoveData) {
            return Ok(Update { removals: vec![project.clone()], ..Update::default() });
        }
        let mut request = Update { rebuild: false, removals: Vec::new(), ..self.plan.request()? };
        request.retain(|name| name == project);
        if request.projects.is_empty() && request.failures.is_empty() {
            return Err(format!("project {project} is gone"));
        }
        // Whoever asks expects the remote's latest state.
        request.mirrors.iter_mut().for_each(|mirror| mirror.refresh = Duration::ZERO);
        Ok(request)
    }

    /// `name` is only compared with the plan's project names, and never used as a path.
    pub(crate) fn submit(&self, kind: JobKind, name: &str) -> srcdex_api::Result<String> {
        let directory = self.directory();
        let internal = |error: srcdex_store::Error| ErrorKind::Internal.with(error);
        let is_deleted = StoredSettings::read(directory).map_err(internal)?.deleted.contains(name);
        if matches!(kind, JobKind::Add | JobKind::Reindex) {
            let request = self.plan.request().map_err(|error| ErrorKind::Internal.with(error))?;
            let is_failing = request.failures.iter().any(|failure| failure.project == name);
            if !is_deleted
                && !is_failing
                && request.projects.iter().all(|project| project.name != name)
            {
                return Err(ErrorKind::NotFound.with(format!(
                    "`{name}` is no project's name: that is a folder in the DIR that is served \
                     with --projects, or an entry of the served file"
                )));
            }
        } else if srcdex_indexer::indexed_projects(directory)
            .iter()
            .all(|project| project.name != name)
        {
            return Err(ErrorKind::NotFound.with(format!("no project is called `{name}`")));
        }
        // The index remembers a removal, so that a restart does not bring the project back.
        let deletes = kind == JobKind::Remove;
        if kind != JobKind::RemoveData && is_deleted != deletes {
            let change = |settings: &mut StoredSettings| {
                settings.deleted.remove(name);
                settings.deleted.extend(deletes.then(|| name.to_owned()));
            };
            StoredSettings::change(directory, change).map_err(internal)?;
        }
        self.jobs.push(kind, name)
    }
}
