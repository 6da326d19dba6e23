//! Bringing an index up to date with its projects' folders.

mod analyse;
mod changes;
mod ingest;
mod merge;
mod progress;
mod rules;
mod series;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use srcdex_store::{
    Manifest, ProjectEntry, ProjectSource, Skip, SnapshotEntry, Store, StoreWriter,
};
use srcdex_syntax::Shortfall;

use self::analyse::Tools;
use self::changes::Changes;
pub use self::progress::{Phase, Progress};
use self::series::Budget;
use crate::{Error, Result, StoreError};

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
}

/// What an update did.
#[derive(Clone, Debug, Default)]
pub struct UpdateSummary {
    /// One for each project that was looked at.
    pub projects: Vec<ProjectSummary>,
    /// The number of files that were read.
    pub files_read: u64,
    /// Their size.
    pub bytes_read: u64,
    /// How many of them had content that the index lacked.
    pub blobs_added: u64,
    /// How many of those were analysed only in part, by cause.
    pub shortfalls: BTreeMap<Shortfall, usize>,
    /// The damage that made it rebuild the index, if any.
    pub repaired: Option<String>,
    /// The size of the index afterwards.
    pub index_bytes: u64,
}

/// How a project changed.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "counts of files, named for what they count")]
pub struct ProjectSummary {
    pub name: String,
    pub files: usize,
    pub added: usize,
    pub changed: usize,
    pub renamed: usize,
    pub removed: usize,
    /// Everything in the tree that is left out, not only what is new.
    pub skips: Vec<Skip>,
}

/// The projects of the index in `directory`, as they were last asked for. None if it is unreadable.
pub fn known_projects(directory: &Path) -> Vec<ProjectSource> {
    let projects = Store::read_manifest(directory).unwrap_or_default().projects.into_iter();
    projects.map(|project| project.source).collect()
}

/// Builds or updates the index in `directory`. Searches see all of the update or none of it.
pub fn update(directory: &Path, request: &Update, progress: &Progress) -> Result<UpdateSummary> {
    let writer = StoreWriter::open(directory)?;
    let budget = Budget::new(request.threads, request.memory);
    let attempt = |projects: &[ProjectSource], old: Store| -> Result<UpdateSummary> {
        let summary = apply(&writer, old, projects, request, budget, progress)?;
        merge::merge_segments(&writer, budget, progress)?;
        Ok(summary)
    };
    let rebuild = || {
        let mut projects = known_projects(directory);
        projects.retain(|known| !replaces(&request.projects, &request.removals, &known.name));
        projects.extend(request.projects.iter().cloned());
        attempt(&projects, Store::default())
    };
    let outcome = match Store::open(directory) {
        _ if request.rebuild => rebuild(),
        Err(StoreError::Missing(_)) => rebuild(),
        opened => match opened.map_err(Error::from).and_then(|old| attempt(&request.projects, old))
        {
            Err(Error::Store(damage @ StoreError::Damaged { .. })) => rebuild()
                .map(|summary| UpdateSummary { repaired: Some(damage.to_string()), ..summary }),
            other => other,
        },
    };
    match (outcome, Store::read_manifest(directory)) {
        (Ok(summary), published) => {
            let files = srcdex_store::file_paths(directory, &published?);
            let index_bytes =
                files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
            Ok(UpdateSummary { index_bytes, ..summary })
        }
        (Err(error), published) => {
            // Give back the space, which a full disk needs. The first error is the one to report.
            let _ = match published {
                Err(StoreError::Missing(_)) => writer.remove_unnamed(&Manifest::default()),
                published => published.and_then(|published| writer.remove_unnamed(&published)),
            };
            Err(error)
        }
    }
}

fn replaces(projects: &[ProjectSource], removals: &[String], name: &str) -> bool {
    projects.iter().any(|project| project.name == name)
        || removals.iter().any(|removed| removed == name)
}

fn apply(
    writer: &StoreWriter,
    old: Store,
    projects: &[ProjectSource],
    request: &Update,
    budget: Budget,
    progress: &Progress,
) -> Result<UpdateSummary> {
    let (tools, checked_at) =
        (Tools::new(request.ctags.as_deref()), jiff::Timestamp::now().as_second());
    let old = crate::Index { store: old, threads: budget.threads };
    let avoid = writer.directory().canonicalize().unwrap_or_default();
    progress.begin(Phase::Listing, 0);
    let mut changes = Vec::new();
    for source in projects {
        let listing = srcdex_source::list_folder(
            &source.root,
            &source.selection,
            &avoid,
            budget.threads,
            &progress.files,
        )?;
        let previous = old.projects().find(|project| project.name() == source.name);
        changes.push(Changes::find(source, listing, previous, tools.fingerprint(&source.rules))?);
    }

    let jobs: Vec<_> = changes.iter().flat_map(Changes::jobs).collect();
    let ingested = ingest::ingest(writer, &old.store, &jobs, &tools, budget, progress)?;
    let mut summary = UpdateSummary {
        files_read: jobs.len() as u64,
        bytes_read: ingested.bytes_read,
        blobs_added: ingested.blobs_added,
        shortfalls: ingested.shortfalls,
        ..UpdateSummary::default()
    };

    progress.begin(Phase::Publishing, 0);
    let mut manifest: Manifest = old.store.manifest.clone();
    manifest.projects.retain(|known| !replaces(projects, &request.removals, &known.source.name));
    manifest.segments.extend(ingested.segments);
    let mut outcomes = ingested.outcomes.into_iter();
    for (source, changes) in projects.iter().zip(&changes) {
        let (number, project) = changes.write_snapshot(writer, &mut outcomes)?;
        let gaps = project.skips.iter().filter(|skip| skip.reason.is_gap()).count();
        let rules = tools.fingerprint(&source.rules);
        let snapshots = vec![SnapshotEntry { number, revision: None, checked_at, rules, gaps }];
        manifest.projects.push(ProjectEntry { source: source.clone(), snapshots });
        summary.projects.push(project);
    }
    writer.publish(manifest)?;
    Ok(summary)
}
