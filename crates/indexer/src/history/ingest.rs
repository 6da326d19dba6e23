//! Bringing the stored commits of repositories up to date: reading new ones, and merging.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use srcdex_api::host::Phase;
use srcdex_history::{for_each_term, searched_text};
use srcdex_reader::{Error, Result};
use srcdex_store::history::{CommitsBuilder, CommitsEntry, Graph, StoredRepository, TextBlock};
use srcdex_store::{Error as StoreError, StoreWriter};
use srcdex_vcs::{Commit, Commits, LogRequest, ObjectId, Repository};

use crate::Progress;

/// Fewer commits than this are not worth another git process, nor a separate file.
const FEW_COMMITS: usize = 1024;
/// The most commits that one run of git reads, since it keeps them all in memory.
const BATCH_COMMITS: usize = 128 * 1024;
/// This many files of like size become one.
const MERGE_WIDTH: usize = 4;

/// A repository whose stored commits are not the ones that are wanted.
#[derive(Clone)]
pub(super) struct Task {
    /// None if the repository is not open. Commits can then only be dropped.
    pub repository: Option<Arc<dyn Repository>>,
    pub old: StoredRepository,
    pub tips: Vec<ObjectId>,
    pub boundary: u64,
    /// As [`StoredRepository::reader`].
    pub reader: String,
}

/// A repository after its task.
pub(super) struct Ingested {
    pub stored: StoredRepository,
    pub new_commits: usize,
}

/// The files to keep, and the commits that they lack.
struct Plan {
    kept: Vec<CommitsEntry>,
    missing: Vec<ObjectId>,
}

pub(super) struct CommitIngester<'a> {
    pub writer: &'a StoreWriter,
    /// In bytes, for each thread.
    pub memory: usize,
    /// Whether history that is on a server may be fetched.
    pub may_use_network: bool,
    pub progress: &'a Progress,
}

impl CommitIngester<'_> {
    /// Returns a result for each task. A repository whose files are damaged is read from scratch.
    pub fn run(&self, tasks: &[Task]) -> Vec<Result<Ingested>> {
        let mut outcomes = self.attempt(tasks);
        for (task, outcome) in tasks.iter().zip(&mut outcomes) {
            if let Err(Error::Store(StoreError::Damaged { .. })) = outcome {
                let old =
                    StoredRepository { storage: task.old.storage.clone(), ..Default::default() };
                *outcome = self.attempt(&[Task { old, ..task.clone() }]).remove(0);
            }
        }
        outcomes
    }

    /// Runs in parallel over both many small repositories and the batches of a large one.
    fn attempt(&self, tasks: &[Task]) -> Vec<Result<Ingested>> {
        let plans: Vec<_> = tasks
            .par_iter()
            .map(|task| plan(self.writer.directory(), task, self.may_use_network))
            .collect();
        let total: usize = plans.iter().flatten().map(|plan| plan.missing.len()).sum();
        self.progress.begin(Phase::History, total as u64);
        let batch_size =
            total.div_ceil(rayon::current_num_threads()).clamp(FEW_COMMITS, BATCH_COMMITS);
        let execute = |(task, plan): (&Task, Result<Plan>)| {
            let Plan { kept: mut files, missing } = plan?;
            if let Some(repository) = task.repository.as_deref() {
                let batches = missing.par_chunks(batch_size).map(|ids| self.read(repository, ids));
                files.extend(batches.collect::<Result<Vec<_>>>()?.concat());
            }
            Ok(Ingested { stored: self.compact(task, &files)?, new_commits: missing.len() })
        };
        tasks.par_iter().zip(plans).with_max_len(1).map(execute).collect()
    }

    fn read(&self, repository: &dyn Repository, ids: &[ObjectId]) -> Result<Vec<CommitsEntry>> {
        // A mailmap changes and a commit does not, so names are stored as they were written.
        let request = LogRequest {
            changes: true,
            merge_changes: true,
            mailmap: false,
            ..LogRequest::of(Commits::Exactly(ids))
        };
        let mut commits_writer = self.commits_writer();
        let mut written = Ok(());
        repository.log(&request, &mut |commit| {
            written = commits_writer.add(&commit);
            self.progress.finish_file(1);
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        written.and_then(|()| commits_writer.finish())
    }

    /// Counts the commits that are reachable, and rewrites the files that are small or wasteful.
    fn compact(&self, task: &Task, files: &[CommitsEntry]) -> Result<StoredRepository> {
        let graph = Graph::open(self.writer.directory(), files)?;
        let walk = graph.walk(&task.tips)?;
        let walk = walk.ok_or_else(|| Error::History("a commit is gone from it".into()))?;
        let mut live = FixedBitSet::with_capacity(graph.count());
        for commit in walk {
            live.insert(commit?);
        }
        let extents: Vec<_> =
            graph.files().iter().map(|(base, file)| *base..base + file.count()).collect();
        let used: Vec<usize> =
            extents.iter().map(|extent| live.count_ones(extent.clone())).collect();
        // The files of a first reading were split on purpose, and are left for a later update.
        let chosen =
            if task.old.files.is_empty() { Vec::new() } else { files_to_merge(files, &used) };

        let mut commits_writer = self.commits_writer();
        let mut block = TextBlock::default();
        for commit in chosen.iter().flat_map(|&file| extents[file].clone()) {
            if live[commit] {
                commits_writer.add(&graph.commit(commit, &mut block)?)?;
            }
        }
        let kept = (0..files.len()).filter(|file| !chosen.contains(file)).map(|file| files[file]);
        Ok(StoredRepository {
            storage: task.old.storage.clone(),
            boundary: task.boundary,
            reader: task.reader.clone(),
            tips: task.tips.clone(),
            commits: live.count_ones(..),
            files: kept.chain(commits_writer.finish()?).collect(),
        })
    }

    fn commits_writer(&self) -> CommitsWriter<'_> {
        CommitsWriter { ingester: self, current: None, finished: Vec::new() }
    }
}

fn plan(directory: &Path, task: &Task, may_use_network: bool) -> Result<Plan> {
    // Where a shallow clone ended, commits seemed to have no parents and to add every file.
    let (kept, stored_tips) =
        match task.boundary == task.old.boundary && task.reader == task.old.reader {
            true => (task.old.files.clone(), &task.old.tips[..]),
            false => (Vec::new(), &[][..]),
        };
    let graph = Graph::open(directory, &kept)?;
    let mut missing = Vec::new();
    let tips: Vec<ObjectId> =
        task.tips.iter().copied().filter(|tip| !stored_tips.contains(tip)).collect();
    if !tips.is_empty()
        && let Some(repository) = &task.repository
    {
        repository.fetch_history(may_use_network)?;
        for id in repository.ancestry(&tips, stored_tips)? {
            if graph.find(id)?.is_none() {
                missing.push(id);
            }
        }
    }
    Ok(Plan { kept, missing })
}

/// The positions of the files to rewrite, given how many commits of each are still used.
fn files_to_merge(files: &[CommitsEntry], used: &[usize]) -> Vec<usize> {
    let is_wasteful = |&file: &usize| {
        let unused = files[file].commits.saturating_sub(used[file]);
        unused > 0 && (used[file] < FEW_COMMITS || unused > used[file] / 4)
    };
    let (mut chosen, mut growing): (Vec<usize>, Vec<usize>) =
        (0..files.len()).partition(is_wasteful);
    growing.retain(|&file| !files[file].full && used[file] < BATCH_COMMITS / 2);
    growing.sort_by_key(|&file| used[file]);
    // A file joins only others that add up to its size, so no commit is rewritten often.
    let mut smaller = 0;
    let mut joining = 0;
    for (rank, &file) in growing.iter().enumerate() {
        if used[file] < FEW_COMMITS.max(smaller) {
            joining = rank + 1;
        }
        smaller += used[file];
    }
    if joining >= MERGE_WIDTH {
        chosen.extend(&growing[..joining]);
    }
    chosen
}

/// Files of commits, one after another, each within the memory budget.
struct CommitsWriter<'a> {
    ingester: &'a CommitIngester<'a>,
    current: Option<CommitsBuilder>,
    finished: Vec<CommitsEntry>,
}

impl CommitsWriter<'_> {
    fn add(&mut self, commit: &Commit) -> Result<()> {
        let builder = match &mut self.current {
            Some(builder) => builder,
            none => none.insert(CommitsBuilder::new(self.ingester.writer, self.ingester.memory)?),
        };
        builder.add(commit)?;
        for_each_term(&searched_text(commit), |_, _, term| builder.add_term(term));
        let full = self.current.take_if(|builder| builder.is_full());
        self.finished.extend(full.map(CommitsBuilder::finish).transpose()?);
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<CommitsEntry>> {
        self.finished.extend(self.current.map(CommitsBuilder::finish).transpose()?);
        Ok(self.finished)
    }
}
