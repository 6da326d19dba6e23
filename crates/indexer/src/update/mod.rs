//! Bringing an index up to date with its projects' folders.

mod availability;
mod batches;
mod budget;
mod dictionary;
mod diff;
mod draft;
mod failures;
mod folders;
mod ingest;
mod key_table;
mod merge;
mod origin;
mod partial_diff;
mod progress;
mod repair;
mod resume;
mod retries;
mod revisions;
mod segment_writer;
mod similarity;
mod skips;
mod summary;
mod temp_folders;
mod versions;

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use srcdex_api::Failure;
use srcdex_api::host::Phase;
use srcdex_reader::analyse::Tools;
use srcdex_reader::{Error, Index, Project, Result};
use srcdex_source::Touched;
use srcdex_store::{
    Manifest, ProjectEntry, ProjectSource, Selection, StateCache, Store, StoreWriter,
};

pub(crate) use self::availability::folder_id;
pub(crate) use self::batches::in_batches;
use self::budget::Budget;
pub(crate) use self::draft::draft;
pub use self::failures::update;
pub(crate) use self::failures::update_fetched;
use self::ingest::Ingester;
pub use self::progress::Progress;
use self::retries::Retries;
use self::revisions::RevisionUpdate;
pub(crate) use self::revisions::matching_revisions;
pub use self::similarity::{Similarity, is_behind, resembles};
pub use self::summary::{ProjectSummary, RevisionSummary, UpdateSummary};
use crate::history::{HistoryJob, HistoryUpdate};
use crate::mirrors::Mirror;

/// What to update. Projects that it does not name stay as they are.
#[derive(Clone, Debug, Default)]
pub struct Update {
    /// The projects to add or bring up to date.
    pub projects: Vec<ProjectSource>,
    /// The names of projects to remove.
    pub removals: Vec<String>,
    /// Whether to read every project again, and keep nothing of the stored content.
    pub rebuild: bool,
    /// By default, one for each core.
    pub threads: Option<usize>,
    /// In bytes. By default 256 MiB for each thread.
    pub memory: Option<usize>,
    /// Universal Ctags. By default it is looked for on `PATH`.
    pub ctags: Option<PathBuf>,
    /// The remote repositories of some of `projects`. Those that are due are fetched first.
    pub mirrors: Vec<Mirror>,
    /// The forges that some of `projects` come from. A watch lists them anew.
    pub forges: Vec<crate::forges::Forge>,
    /// Whether to take the mirrors as they are, since a watch will fetch them.
    pub postpone_fetching: bool,
    /// Requested projects that failed before the update began. They keep their content.
    pub failures: Vec<Failure>,
    /// By name, the selections that some of those `failures` would have been updated with.
    pub unapplied: BTreeMap<String, Selection>,
    /// The files and folders that this update was planned from. A watch polls them.
    pub inputs: Vec<PathBuf>,
    /// For some of `projects`, by name, the only paths that may have changed since their last update.
    pub touched: BTreeMap<String, Touched>,
    /// Whether to leave merging to a later update.
    pub postpone_merging: bool,
    /// Whether to rewrite every segment that holds unused content, however little.
    pub compacts: bool,
    /// Who wants it.
    pub cause: Cause,
    /// What earlier updates and queries have read of the index.
    pub cache: StateCache,
}

/// With more projects than this, an update of a few does not look at the files of the others.
const FEW_PROJECTS: usize = 64;

/// Why an update runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cause {
    /// A user has asked for it.
    #[default]
    User,
    /// A watch that a user has started found changes.
    Watch,
    /// A query needs it. It creates no index, and publishes nothing unless something has changed. It
    /// keeps the analyses of unchanged files, since it may not have the tools that made them.
    Query,
}

impl Update {
    /// The names of the projects that this update replaces or removes.
    fn replaced(&self) -> HashSet<&str> {
        let names = self.projects.iter().map(|project| &project.name).chain(&self.removals);
        names.map(String::as_str).collect()
    }

    /// Whether it should also look for signs of damage in every file of the index.
    fn checks_all_files(&self, writer: &StoreWriter) -> bool {
        let count = || writer.manifest().map_or(0, |manifest| manifest.projects.len());
        self.cause == Cause::User || count() <= FEW_PROJECTS.max(2 * self.projects.len())
    }

    /// Adds the projects of `other`, and takes its limits and tools.
    pub(crate) fn join(mut self, other: Update) -> Update {
        self.projects.extend(other.projects);
        self.removals.extend(other.removals);
        self.mirrors.extend(other.mirrors);
        self.forges.extend(other.forges);
        self.failures.extend(other.failures);
        self.unapplied.extend(other.unapplied);
        self.inputs.extend(other.inputs);
        Update { ctags: other.ctags, threads: other.threads, memory: other.memory, ..self }
    }

    /// Leaves out the projects whose names `keep` does not accept.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.projects.retain(|project| keep(&project.name));
        self.mirrors.retain(|mirror| keep(&mirror.project));
        self.failures.retain(|failure| keep(&failure.project));
    }
}

/// The projects of the index in `directory`, as last configured. Empty if it is unreadable.
pub fn indexed_projects(directory: &Path) -> Vec<ProjectSource> {
    match Store::read_manifest(directory) {
        Ok(manifest) => manifest
            .projects
            .into_iter()
            .map(|project| Arc::unwrap_or_clone(project).source)
            .collect(),
        Err(_) => srcdex_store::read_project_list(directory).unwrap_or_default(),
    }
}

/// Publishes `old` with all of the request's projects updated, or else nothing.
fn update_all(
    writer: &StoreWriter,
    old: Store,
    request: &Update,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let directory = writer.directory();
    let budget = Budget::new(request.threads, request.memory);
    let attempt = || -> Result<UpdateSummary> {
        let (summary, history) = apply(writer, old, request, budget, progress)?;
        if !request.postpone_merging {
            // Rewriting a whole index takes too long to start unasked.
            let upgrades = request.cause != Cause::Query;
            merge::merge_segments(writer, budget, upgrades, request.compacts, progress)?;
        }
        let history = history.finish(
            writer,
            budget.segment_memory(),
            request.cause != Cause::Query,
            progress,
        )?;
        let files = match request.cause {
            Cause::User => srcdex_store::file_paths(directory, &writer.manifest()?, writer.cache()),
            Cause::Watch | Cause::Query => Vec::new(),
        };
        let index_bytes =
            files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
        Ok(UpdateSummary { history, index_bytes, ..summary })
    };
    // Unpublished files are deleted at once, since the error may be a full disk.
    in_thread_pool(budget, attempt).inspect_err(|_| writer.discard_unpublished())
}

/// Runs `work` in a pool of its own, which every parallel step uses. A panic becomes an error.
fn in_thread_pool<T: Send>(budget: Budget, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(budget.threads).build();
    let pool = pool.map_err(|error| Error::Request(format!("cannot start threads: {error}")))?;
    catch_unwind(AssertUnwindSafe(|| pool.install(work))).unwrap_or(Err(Error::Panicked))
}

/// What every step of one update needs.
#[derive(Clone, Copy)]
struct Context<'a> {
    writer: &'a StoreWriter,
    /// The state before the update.
    old: &'a Store,
    old_index: &'a Index,
    tools: &'a Tools<'a>,
    retries: &'a Retries,
    budget: Budget,
    progress: &'a Progress,
    /// When the update began, in seconds since 1970.
    checked_at: i64,
    cause: Cause,
}

/// Stands for the fingerprint of a snapshot whose files were analysed by different tools.
const MIXED_ANALYSERS: u32 = 0;

impl<'a> Context<'a> {
    fn previous(&self, source: &ProjectSource) -> Option<Project<'a>> {
        self.old_index.project(&source.name)
    }

    /// Whether the project's unchanged files keep their analyses even if the analysers differ.
    fn keeps_analyses(&self, source: &ProjectSource) -> bool {
        self.cause == Cause::Query
            && self.previous(source).is_some_and(|old| old.source().rules == source.rules)
    }
}

/// A project whose snapshots are written.
struct UpdatedProject {
    entry: ProjectEntry,
    summary: ProjectSummary,
    history: HistoryJob,
}

/// A state whose segments and snapshots are written.
struct IndexedCode {
    /// It still names the old catalog.
    manifest: Manifest,
    summary: UpdateSummary,
    history_jobs: Vec<HistoryJob>,
}

/// Indexes and publishes the code. Returns the history that is still to be read.
fn apply(
    writer: &StoreWriter,
    old: Store,
    request: &Update,
    budget: Budget,
    progress: &Progress,
) -> Result<(UpdateSummary, HistoryUpdate)> {
    let directory = writer.directory();
    let old = &Arc::new(old);
    let IndexedCode { mut manifest, summary, history_jobs } =
        index_code(writer, old, request, budget, progress)?;
    // If a disk was unmounted meanwhile, its files only seemed to be deleted.
    if let Some(failure) = availability::failures(directory, &request.projects).pop() {
        return Err(Error::Request(failure.reason));
    }
    progress.begin(Phase::Publishing, 0);
    let history = HistoryUpdate::begin(writer, &mut manifest, &history_jobs)?;
    let is_needless = request.cause == Cause::Query
        && is_same_but_for_times(&manifest, &old.manifest)
        && !writer.may_be_damaged(request.checks_all_files(writer));
    if !is_needless {
        writer.publish(manifest)?;
    }
    Ok((summary, history))
}

fn is_same_but_for_times(new: &Manifest, old: &Manifest) -> bool {
    let mut new = new.clone();
    new.sort();
    for (new, old) in
        new.projects.iter_mut().zip(&old.projects).filter(|(new, old)| !Arc::ptr_eq(new, old))
    {
        let snapshots = Arc::make_mut(new).snapshots.iter_mut().zip(&old.snapshots);
        snapshots.for_each(|(new, old)| new.checked_at = old.checked_at);
    }
    new == *old
}

fn index_code(
    writer: &StoreWriter,
    old: &Arc<Store>,
    request: &Update,
    budget: Budget,
    progress: &Progress,
) -> Result<IndexedCode> {
    let tools = Tools::new(request.ctags.as_deref());
    let checked_at = jiff::Timestamp::now().as_second();
    let old_index = &Index::new(Arc::clone(old), budget.threads);
    let projects = &request.projects;
    let retries = &Retries::of(old)?;
    let context = Context {
        writer,
        old,
        old_index,
        tools: &tools,
        retries,
        budget,
        progress,
        checked_at,
        cause: request.cause,
    };
    progress.begin(Phase::Listing, 0);
    let mut manifest = old.manifest.clone();
    let (updated, mut summary) = std::thread::scope(|scope| {
        let mut ingester = Ingester::new(scope, context);
        let (bare, folders): (Vec<_>, Vec<_>) =
            projects.iter().partition(|source| revisions::is_bare(source));
        let mut updated = folders::update(context, &folders, &request.touched, &mut ingester)?;
        for project in
            updated.iter_mut().filter(|project| !project.entry.source.revisions.is_empty())
        {
            let source = &project.entry.source.clone();
            RevisionUpdate { context, source, ingester: &mut ingester }.add_to_folder(project)?;
        }
        for source in bare {
            updated.push(RevisionUpdate { context, source, ingester: &mut ingester }.bare()?);
        }
        Result::Ok((updated, ingester.finish(&mut manifest.segments)?))
    })?;

    let mut history_jobs = Vec::new();
    let replaced = request.replaced();
    let mut positions = Vec::from_iter(replaced.iter().filter_map(|name| manifest.position(name)));
    positions.sort_unstable();
    let mut position = 0..;
    manifest.projects.retain(|_| {
        position.next().is_some_and(|position| positions.binary_search(&position).is_err())
    });
    // These go out with the code, so that no state lacks a project in silence.
    manifest
        .failures
        .retain(|name, reason| reason != Failure::WAITING || !replaced.contains(&name[..]));
    let waiting = request.failures.iter().filter(|failure| failure.reason == Failure::WAITING);
    manifest
        .failures
        .extend(waiting.map(|failure| (failure.project.clone(), failure.reason.clone())));
    for project in updated {
        manifest.projects.push(Arc::new(project.entry));
        summary.projects.push(project.summary);
        history_jobs.push(project.history);
    }
    manifest.sort();
    Ok(IndexedCode { manifest, summary, history_jobs })
}
