//! Bringing an index up to date with its projects' folders.

mod analyse;
mod changes;
mod ingest;
mod merge;
mod progress;
mod rules;
mod series;
mod summary;
mod turns;

use std::path::{Path, PathBuf};

use srcdex_source::Walker;
use srcdex_store::{Manifest, ProjectEntry, ProjectSource, SnapshotEntry, Store, StoreWriter};

use self::analyse::Tools;
use self::changes::{Changes, Part};
use self::ingest::Ingester;
pub use self::progress::{Phase, Progress};
use self::series::Budget;
pub use self::summary::{ProjectSummary, UpdateSummary};
use crate::history::{HistoryJob, HistoryUpdate};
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
        let (summary, history) = apply(&writer, old, projects, request, budget, progress)?;
        merge::merge_segments(&writer, budget, progress)?;
        let share = (budget.threads, budget.segment_memory());
        Ok(UpdateSummary { history: history.finish(&writer, share, progress)?, ..summary })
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
) -> Result<(UpdateSummary, HistoryUpdate)> {
    let (tools, checked_at) =
        (Tools::new(request.ctags.as_deref()), jiff::Timestamp::now().as_second());
    let old = crate::Index { store: old, threads: budget.threads };
    let avoid = writer.directory().canonicalize().unwrap_or_default();
    let mut manifest: Manifest = old.store.manifest.clone();
    manifest.projects.retain(|known| !replaces(projects, &request.removals, &known.source.name));
    let (mut summaries, mut repositories) = (Vec::new(), Vec::<HistoryJob>::new());
    let mut finish = |changes: Changes<'_>| {
        let (source, (number, project)) = (changes.source, changes.finish(writer)?);
        let gaps = project.skips.iter().filter(|skip| skip.reason.is_gap()).count();
        let rules = tools.fingerprint(&source.rules);
        let snapshots = vec![SnapshotEntry { number, revision: None, checked_at, rules, gaps }];
        manifest.projects.push(ProjectEntry { source: source.clone(), snapshots });
        summaries.push(project);
        Result::Ok(())
    };

    progress.begin(Phase::Listing, 0);
    let (segments, summary) = std::thread::scope(|scope| {
        let mut ingester = Ingester::new(scope, writer, &old.store, &tools, budget, progress);
        let (mut waiting, mut unfinished) = (projects.iter(), None);
        // A round is as many files as fit in memory: a part of one project, or many projects.
        loop {
            let mut round: Vec<(Changes<'_>, Walker<'_>, Part)> = Vec::new();
            let mut room = budget.files_in_round();
            while room > 0 && round.last().is_none_or(|(_, walker, _)| walker.is_done()) {
                let (changes, mut walker) = match unfinished.take() {
                    Some(unfinished) => unfinished,
                    None => {
                        let Some(source) = waiting.next() else { break };
                        repositories.push(HistoryJob::new(&source.name));
                        let previous = old.projects().find(|project| project.name() == source.name);
                        let changes =
                            Changes::new(source, previous, tools.fingerprint(&source.rules))?;
                        (
                            changes,
                            Walker::new(&source.root, &source.selection, &avoid, &progress.listed)?,
                        )
                    }
                };
                let mut listing = walker.next_part(room, budget.threads);
                if let Some(job) = repositories.last_mut() {
                    job.repositories.append(&mut listing.repositories);
                }
                let part = changes.compare(listing)?;
                room = room.saturating_sub(part.len());
                round.push((changes, walker, part));
            }
            if round.is_empty() {
                return ingester.finish();
            }
            let jobs: Vec<_> =
                round.iter().flat_map(|(changes, _, part)| changes.jobs(part)).collect();
            let mut outcomes = ingester.ingest(&{ jobs })?.into_iter();
            for (mut changes, walker, part) in round {
                changes.record(part, &mut outcomes, writer)?;
                match walker.is_done() {
                    true => finish(changes)?,
                    false => unfinished = Some((changes, walker)),
                }
            }
            old.store.release_pages();
        }
    })?;

    progress.begin(Phase::Publishing, 0);
    manifest.segments.extend(segments);
    let history = HistoryUpdate::begin(writer, &mut manifest, &repositories, budget.threads)?;
    writer.publish(manifest)?;
    Ok((UpdateSummary { projects: summaries, ..summary }, history))
}
