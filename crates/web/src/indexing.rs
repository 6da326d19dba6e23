//! Updating the index beside the requests, and telling how far that is.
//!
//! One thread does the first update, and then the administrators' jobs in turn. Between them it
//! may watch for changes.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use srcdex_engine::{
    Failure, Health, Index, Phase, Progress, Selection, StoreError, StoredSettings, Update,
    UpdateSummary, WatchEvent,
};

use crate::{Error, Result, lock};

/// The most jobs that are remembered. The oldest that is over makes room.
const JOBS: usize = 1024;
/// How often an index that another is writing is tried again.
const RETRY: Duration = Duration::from_millis(250);

/// What an index should hold, and who is told how that went.
pub trait Sources: Send + Sync {
    /// The projects as they are now.
    fn request(&self) -> std::result::Result<Update, String>;
    /// Does one update.
    fn update(&self, request: &Update, progress: &Progress)
    -> srcdex_engine::Result<UpdateSummary>;
    /// Tells the operator of an update that is over.
    fn report(&self, outcome: std::result::Result<&UpdateSummary, &str>, time: Duration);
    /// Whether changes are to be followed.
    fn watches(&self) -> bool;
    /// Follows changes until `stop` is set.
    fn watch(&self, stop: &AtomicBool, report: &dyn Fn(&WatchEvent));
}

/// What the indexer is doing.
#[derive(Clone, Debug, Default)]
pub struct IndexingStatus {
    /// The update that is under way.
    pub running: Option<Running>,
    /// What is wrong with updating as a whole. The index has each project's own failure.
    pub health: Health,
    /// How many updates are over.
    pub updates: u64,
    /// How many of those failed.
    pub failures: u64,
}

/// How far an update is.
#[derive(Clone, Copy, Debug)]
pub struct Running {
    /// What it is doing.
    pub phase: Phase,
    /// The files that were found so far.
    pub files: u64,
    /// The bytes, or for history the commits, that are done in this phase.
    pub done: u64,
    /// How many the phase has; 0 if that is unknown.
    pub total: u64,
}

/// What an administrator asks for a project.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Add,
    Reindex,
    /// It stays out until it is added.
    Remove,
    /// It comes back with its next update.
    RemoveData,
}

#[derive(Clone)]
pub(crate) enum JobState {
    Pending,
    Done(Change),
    Failed(String),
}

#[derive(Clone)]
struct Job {
    id: String,
    change: Change,
    project: String,
    state: JobState,
}

/// The indexer.
pub struct Indexing {
    directory: PathBuf,
    sources: OnceLock<Arc<dyn Sources>>,
    state: Mutex<State>,
    submitted: Condvar,
    /// Ends a watch.
    has_job: AtomicBool,
}

#[derive(Default)]
struct State {
    progress: Option<Arc<Progress>>,
    status: IndexingStatus,
    jobs: VecDeque<Job>,
    /// Whether the watch has yet to fetch what the first update left to it.
    is_settling: bool,
    /// Those of the last update, for when there is no index to hold them.
    last_failures: Vec<Failure>,
    /// By project, what the server was started to leave out.
    selections: BTreeMap<String, Selection>,
    has_updated: bool,
}

impl State {
    fn pending(&self) -> Option<&Job> {
        self.jobs.iter().find(|job| matches!(job.state, JobState::Pending))
    }

    /// Counts an update that is over. One without a summary failed as a whole.
    fn record(&mut self, summary: Option<&UpdateSummary>) {
        let succeeded =
            summary.is_some_and(|summary| summary.failures.iter().all(Failure::is_pending));
        self.status.updates += 1;
        self.status.failures += u64::from(!succeeded);
        if let Some(summary) = summary {
            self.last_failures.clone_from(&summary.failures);
            self.has_updated = true;
        }
    }
}

/// All of `failures` on one line, if there are any.
pub fn describe(failures: &[Failure]) -> Option<String> {
    let texts: Vec<String> = failures.iter().map(ToString::to_string).collect();
    (!texts.is_empty()).then(|| texts.join("; "))
}

impl Indexing {
    pub(crate) fn new(directory: &Path) -> Arc<Indexing> {
        let (sources, state, submitted, has_job) = Default::default();
        Arc::new(Indexing { directory: directory.to_owned(), sources, state, submitted, has_job })
    }

    /// What it is doing now.
    pub fn status(&self) -> IndexingStatus {
        let state = lock(&self.state);
        let running = state.progress.as_ref().map(|progress| {
            let (phase, total) = progress.phase();
            Running { phase, files: progress.files(), done: progress.bytes(), total }
        });
        // Between a watch's end and the job that ended it, there is still work to do.
        let waiting = Running { phase: Phase::Listing, files: 0, done: 0, total: 0 };
        let has_work = state.pending().is_some() || state.is_settling;
        IndexingStatus { running: running.or(has_work.then_some(waiting)), ..state.status.clone() }
    }

    pub(crate) fn last_failures(&self) -> Vec<Failure> {
        lock(&self.state).last_failures.clone()
    }

    /// Why `index` must not be shown: it is from before the start, and may hold files that the
    /// server was started to leave out.
    pub(crate) fn withholds(&self, index: &Index) -> Option<String> {
        let state = lock(&self.state);
        // An update applies the exclusions, or else has the index leave the project out.
        if state.has_updated {
            return None;
        }
        let project = index.projects().find(|project| {
            let wanted = state.selections.get(project.name());
            wanted.is_some_and(|wanted| !project.source().selection.hides_as_much_as(wanted))
        })?;
        Some(format!("project {} has new exclusions, and is not updated yet", project.name()))
    }

    /// Starts on `first`, which `sources` asked for. Without this the index is only read.
    pub(crate) fn start(
        self: &Arc<Self>,
        sources: Arc<dyn Sources>,
        first: Update,
    ) -> std::io::Result<()> {
        self.sources.get_or_init(|| Arc::clone(&sources));
        let selections = first.projects.iter().map(|own| (own.name.clone(), own.selection.clone()));
        *lock(&self.state) = State {
            // It counts as running from now, so that nobody takes an old index for an updated one.
            progress: Some(Arc::default()),
            is_settling: sources.watches() && !first.mirrors.is_empty(),
            selections: selections.chain(first.unapplied.clone()).collect(),
            ..State::default()
        };
        let this = Arc::clone(self);
        let thread = std::thread::Builder::new().name("indexer".into());
        thread.spawn(move || this.work(&*sources, first)).map(drop)
    }

    fn work(&self, sources: &dyn Sources, first: Update) -> ! {
        self.update(sources, Ok(first));
        loop {
            self.has_job.store(false, SeqCst);
            if sources.watches() && lock(&self.state).pending().is_none() {
                self.watch(sources);
            }
            let Job { id, change, project, .. } = self.next_job();
            let failure = self.update(sources, request_for(sources, change, &project));
            if let Some(job) = lock(&self.state).jobs.iter_mut().find(|job| job.id == id) {
                job.state = failure.map_or(JobState::Done(change), JobState::Failed);
            }
        }
    }

    /// Follows changes until there is a job.
    fn watch(&self, sources: &dyn Sources) {
        sources.watch(&self.has_job, &|event| {
            let mut state = lock(&self.state);
            match event {
                WatchEvent::Updating(progress) => state.progress = Some(Arc::clone(progress)),
                WatchEvent::Idle => state.progress = None,
                WatchEvent::Settled => state.is_settling = false,
                WatchEvent::Updated(summary) => state.record(Some(summary)),
                WatchEvent::Failed => state.record(None),
                WatchEvent::Health(health) => state.status.health = health.clone(),
                WatchEvent::Watching | WatchEvent::Trouble(_) => {}
            }
        });
    }

    /// Does one update, and gives its failure.
    fn update(
        &self,
        sources: &dyn Sources,
        request: std::result::Result<Update, String>,
    ) -> Option<String> {
        let started = Instant::now();
        let progress = Arc::<Progress>::default();
        lock(&self.state).progress = Some(Arc::clone(&progress));
        let outcome = request.and_then(|request| {
            let outcome = self.update_when_unlocked(sources, &request, &progress);
            lock(&self.state).status.health.stalled = outcome.as_ref().err().cloned();
            outcome
        });
        sources.report(outcome.as_ref().map_err(String::as_str), started.elapsed());
        let mut state = lock(&self.state);
        state.progress = None;
        state.record(outcome.as_ref().ok());
        outcome.map_or_else(Some, |summary| describe(&summary.failures))
    }

    fn update_when_unlocked(
        &self,
        sources: &dyn Sources,
        request: &Update,
        progress: &Progress,
    ) -> std::result::Result<UpdateSummary, String> {
        loop {
            match catch_unwind(AssertUnwindSafe(|| sources.update(request, progress))) {
                Ok(Err(busy @ srcdex_engine::Error::Store(StoreError::Locked { .. }))) => {
                    lock(&self.state).status.health.stalled =
                        Some(format!("waiting, since {busy}"));
                    std::thread::sleep(RETRY);
                }
                Ok(outcome) => return outcome.map_err(|error| error.to_string()),
                Err(_) => return Err(srcdex_engine::Error::Panicked.to_string()),
            }
        }
    }

    fn next_job(&self) -> Job {
        let mut state = lock(&self.state);
        loop {
            if let Some(job) = state.pending() {
                return job.clone();
            }
            state = self.submitted.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    /// Queues a job, and gives its id. A name is only ever compared with those that the sources
    /// have, so it can lead nowhere else. It reads the disk.
    pub(crate) fn submit(&self, change: Change, project: &str) -> Result<String> {
        let sources = self.sources.get().ok_or_else(|| {
            Error::new(StatusCode::CONFLICT, "this server runs with --no-index; use `srcdex index`")
        })?;
        let stored = StoredSettings::read(&self.directory).map_err(srcdex_engine::Error::from)?;
        let is_deleted = stored.deleted.contains(project);
        if matches!(change, Change::Add | Change::Reindex) {
            let all = sources.request().map_err(Error::internal)?;
            let is_failing = all.failures.iter().any(|own| own.project == project);
            if !is_deleted && !is_failing && all.projects.iter().all(|own| own.name != project) {
                return Err(Error::not_found(format!(
                    "`{project}` is no project's name: that is a folder in the DIR that is served with --projects, or an entry of the served file"
                )));
            }
        } else if srcdex_engine::known_projects(&self.directory)
            .iter()
            .all(|own| own.name != project)
        {
            return Err(Error::not_found(format!("no project is called `{project}`")));
        }
        if change != Change::RemoveData && is_deleted != (change == Change::Remove) {
            self.set_deleted(project, change == Change::Remove)?;
        }
        let mut state = lock(&self.state);
        if state.jobs.len() == JOBS {
            let over = state.jobs.iter().position(|job| !matches!(job.state, JobState::Pending));
            state.jobs.remove(
                over.ok_or_else(|| Error::unavailable(format!("{JOBS} jobs are waiting")))?,
            );
        }

        let id = random_uuid();
        let project = project.to_owned();
        state.jobs.push_back(Job { id: id.clone(), change, project, state: JobState::Pending });
        self.has_job.store(true, SeqCst);
        self.submitted.notify_one();
        Ok(id)
    }

    /// The index remembers it, so that a restart does not bring the project back.
    fn set_deleted(&self, project: &str, is_deleted: bool) -> srcdex_engine::Result<()> {
        Ok(StoredSettings::change(&self.directory, |settings| {
            settings.deleted.remove(project);
            settings.deleted.extend(is_deleted.then(|| project.to_owned()));
        })?)
    }

    pub(crate) fn job(&self, id: &str) -> Result<JobState> {
        let state =
            lock(&self.state).jobs.iter().find(|job| job.id == id).map(|job| job.state.clone());
        state.ok_or_else(|| Error::not_found(format!("there is no job `{id}`")))
    }

    /// Forgets a job that is over.
    pub(crate) fn forget(&self, id: &str) -> Result<()> {
        if matches!(self.job(id)?, JobState::Pending) {
            return Err(Error::bad_request(format!("job `{id}` is not over yet")));
        }
        lock(&self.state).jobs.retain(|job| job.id != id);
        Ok(())
    }
}

fn request_for(
    sources: &dyn Sources,
    change: Change,
    project: &str,
) -> std::result::Result<Update, String> {
    if matches!(change, Change::Remove | Change::RemoveData) {
        return Ok(Update { removals: vec![project.to_owned()], ..Update::default() });
    }
    let mut request = Update { rebuild: false, removals: Vec::new(), ..sources.request()? };
    request.retain(|name| name == project);
    if request.projects.is_empty() && request.failures.is_empty() {
        return Err(format!("project {project} is gone"));
    }
    // Whoever asks expects the remote's latest state.
    request.mirrors.iter_mut().for_each(|mirror| mirror.refresh = Duration::ZERO);
    Ok(request)
}

/// Of version 4. It is no secret: polling needs the token.
fn random_uuid() -> String {
    let bits = fastrand::u128(..) & !(0xf << 76 | 0x3 << 62) | 0x4 << 76 | 0x2 << 62;
    let hex = format!("{bits:032x}");
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
