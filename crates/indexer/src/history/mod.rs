//! History's part in an update.
//!
//! The code is published together with a catalog that has each repository's head, and says which
//! histories are unfinished. Those are read afterwards, and published by themselves. So the code is
//! searchable first, and no search mistakes outdated history for complete.

mod discover;
mod ingest;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use srcdex_reader::{Error, Result};
use srcdex_store::history::{Catalog, Checkout};
use srcdex_store::{Error as StoreError, Manifest, StoreWriter};
use srcdex_vcs::ObjectId;

use self::discover::{checkouts_mut, record_outcome};
use self::ingest::{CommitIngester, Ingested, Task};
use crate::Progress;

const REPOSITORIES_PER_BATCH: usize = 64;
/// Finished repositories are published this often, so that an interrupted update keeps them.
const PUBLISH_INTERVAL: Duration = Duration::from_secs(30);

/// A project whose history is to be brought up to date.
pub(crate) struct HistoryJob {
    pub name: String,
    /// The folders in it that are work trees. Its root is looked at in any case.
    pub repositories: Vec<Vec<u8>>,
    /// Commits of the root's repository to cover beside its head: those of indexed revisions.
    pub tips: Vec<ObjectId>,
}

impl HistoryJob {
    pub fn new(name: &str) -> HistoryJob {
        HistoryJob { name: name.to_owned(), repositories: Vec::new(), tips: Vec::new() }
    }
}

/// What an update did to the history of a project that has some.
#[derive(Clone, Debug, Default)]
pub struct HistorySummary {
    /// The project's name.
    pub project: String,
    /// The number of its repositories.
    pub repositories: usize,
    /// The number of their commits.
    pub commits: usize,
    /// How many of those were read now.
    pub added: usize,
    /// The folders whose history could not be read, each with the reason.
    pub errors: Vec<(String, String)>,
}

/// The history that an update has still to read.
pub(crate) struct HistoryUpdate {
    projects: Vec<String>,
    catalog: Arc<Catalog>,
    tasks: Vec<Task>,
    /// The number of the file that `catalog` was written to, if it has any project.
    written: Option<u32>,
}

impl HistoryUpdate {
    /// Discovers the repositories of `jobs`, and points `manifest`, which is about to be published,
    /// at the new catalog. Drops the history of projects that are gone or want none.
    pub fn begin(
        writer: &StoreWriter,
        manifest: &mut Manifest,
        jobs: &[HistoryJob],
    ) -> Result<HistoryUpdate> {
        let mut catalog = writer.cache().catalog(writer.directory(), manifest.history)?;
        let mut tasks = Vec::new();
        if let Some(refreshed) = discover::refresh(writer.directory(), &catalog, manifest, jobs) {
            tasks = refreshed.tasks;
            if refreshed.catalog != *catalog {
                manifest.history = write(&refreshed.catalog, writer)?;
                catalog = Arc::new(refreshed.catalog);
            }
        }
        let projects = jobs.iter().map(|job| job.name.clone()).collect();
        Ok(HistoryUpdate { projects, catalog, tasks, written: manifest.history })
    }

    /// Reads and publishes the missing commits. `memory` is for each thread. An error in one
    /// repository is only recorded in the catalog, but a failure to write the index is returned.
    pub fn finish(
        self,
        writer: &StoreWriter,
        memory: usize,
        may_use_network: bool,
        progress: &Progress,
    ) -> Result<Vec<HistorySummary>> {
        let HistoryUpdate { projects, mut catalog, tasks, written } = self;
        let manifest = writer.manifest()?;
        let publish = |catalog: &Catalog| -> Result<()> {
            Ok(writer.publish(Manifest { history: write(catalog, writer)?, ..manifest.clone() })?)
        };
        let mut added = HashMap::new();
        let mut last_published = Instant::now();
        for batch in tasks.chunks(REPOSITORIES_PER_BATCH) {
            if last_published.elapsed() > PUBLISH_INTERVAL {
                publish(&catalog)?;
                last_published = Instant::now();
            }
            let outcomes = CommitIngester { writer, memory, may_use_network, progress }.run(batch);
            let catalog = Arc::make_mut(&mut catalog);
            let mut errors = HashMap::new();
            for (task, outcome) in batch.iter().zip(outcomes) {
                if let Err(error @ Error::Store(StoreError::Io { .. })) = outcome {
                    return Err(error);
                }
                let storage = &task.old.storage;
                let error = outcome.as_ref().err().map(ToString::to_string);
                if let Ok(Ingested { stored, new_commits }) = outcome {
                    added.insert(storage.clone(), new_commits);
                    catalog.set_repository(stored);
                }
                // Without an open repository nothing was read, so its checkouts stay incomplete.
                if task.repository.is_some() {
                    errors.insert(storage.as_os_str(), error);
                }
            }
            for checkout in checkouts_mut(catalog).filter(|checkout| !checkout.is_complete) {
                if let Some(error) = errors.get(checkout.storage.as_os_str()) {
                    record_outcome(checkout, error.as_ref());
                }
            }
        }
        if tasks.is_empty() && manifest.history == written {
            // This update had the old catalog locked when it published the code, so old files stayed.
            writer.remove_unnamed(&manifest)?;
        } else {
            publish(&catalog)?;
        }
        Ok(projects.iter().filter_map(|name| summary(&catalog, name, &added)).collect())
    }
}

/// `catalog` with the heads that the repositories of `jobs` have now. Where that needs commits which
/// are not stored, the history counts as unfinished. None if nothing has moved.
pub(crate) fn with_current_heads(
    directory: &Path,
    catalog: &Catalog,
    manifest: &Manifest,
    jobs: &[HistoryJob],
) -> Option<Catalog> {
    Some(discover::refresh(directory, catalog, manifest, jobs)?.catalog)
}

fn write(catalog: &Catalog, writer: &StoreWriter) -> Result<Option<u32>> {
    Ok((!catalog.projects.is_empty()).then(|| catalog.write(writer)).transpose()?)
}

fn summary(
    catalog: &Catalog,
    name: &str,
    added: &HashMap<PathBuf, usize>,
) -> Option<HistorySummary> {
    let checkouts = catalog.checkouts(name)?;
    let storages: BTreeSet<&PathBuf> = checkouts.iter().map(|checkout| &checkout.storage).collect();
    let stored: Vec<_> =
        storages.iter().filter_map(|storage| catalog.repository(storage)).collect();
    let error_of = |checkout: &Checkout| {
        Some((checkout.folder.to_str_lossy().into_owned(), checkout.error.clone()?))
    };
    let summary = HistorySummary {
        project: name.to_owned(),
        repositories: checkouts.len(),
        commits: stored.iter().map(|stored| stored.commits).sum(),
        added: storages.iter().filter_map(|&storage| added.get(storage)).sum(),
        errors: checkouts.iter().filter_map(error_of).collect(),
    };
    (summary.commits > 0 || !summary.errors.is_empty()).then_some(summary)
}
