//! A repository's files of commits as one graph, and walks through it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::Path;

use fixedbitset::FixedBitSet;
use srcdex_vcs::{Change, Commit, ObjectId};

use super::CommitsEntry;
use super::file::{CommitsFile, Parent, StoredChange, TextBlock};
use crate::directory::numbered;
use crate::error::Result;
use crate::format::COMMITS;

/// The commits of a repository. A commit is identified by its position across all the files.
pub struct Graph {
    /// Pairs of the position of a file's first commit, and that file.
    files: Vec<(usize, CommitsFile)>,
    count: usize,
}

impl Graph {
    /// Opens files of the index in `directory`.
    pub fn open(directory: &Path, entries: &[CommitsEntry]) -> Result<Graph> {
        let mut files = Vec::new();
        let mut count = 0;
        for entry in entries {
            let file = CommitsFile::open(&numbered(directory, entry.number, COMMITS))?;
            let base = count;
            count += file.count();
            files.push((base, file));
        }
        Ok(Graph { files, count })
    }

    /// The number of commits, reachable or not.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Pairs of the position of a file's first commit, and that file.
    pub fn files(&self) -> &[(usize, CommitsFile)] {
        &self.files
    }

    /// Which of [`Graph::files`] holds a commit, that file, and the commit's position in it.
    #[inline]
    pub fn locate(&self, commit: usize) -> (usize, &CommitsFile, usize) {
        let index = self.files.partition_point(|(base, _)| *base <= commit) - 1;
        let (base, file) = &self.files[index];
        (index, file, commit - base)
    }

    /// The position of a commit.
    pub fn find(&self, id: ObjectId) -> Result<Option<usize>> {
        for (base, file) in &self.files {
            if let Some(commit) = file.find(id)? {
                return Ok(Some(base + commit));
            }
        }
        Ok(None)
    }

    /// A commit's id.
    pub fn id(&self, commit: usize) -> Result<ObjectId> {
        let (_, file, local) = self.locate(commit);
        file.id(local)
    }

    /// When a commit was made.
    #[inline]
    pub fn time(&self, commit: usize) -> Result<i64> {
        let (_, file, local) = self.locate(commit);
        file.time(local)
    }

    /// A commit without its parents and changes.
    pub fn text(&self, commit: usize, block: &mut TextBlock) -> Result<Commit> {
        let (_, file, local) = self.locate(commit);
        file.text(local, commit - local, block)
    }

    /// A commit with its parents and changes.
    pub fn commit(&self, commit: usize, block: &mut TextBlock) -> Result<Commit> {
        let (_, file, local) = self.locate(commit);
        let parents = file.parents(local)?.map(|parent| match parent? {
            Parent::Here(parent) => file.id(parent),
            Parent::Elsewhere(id) => Ok(id),
        });
        let changes = file.changes(local)?.map(|change| {
            let StoredChange { kind, path, from } = change?;
            let from = from.map(|from| file.path(from).map(<[u8]>::to_vec)).transpose()?;
            Ok(Change { kind, path: file.path(path)?.to_vec(), from })
        });
        let parents = parents.collect::<Result<_>>()?;
        let changes = changes.collect::<Result<_>>()?;
        Ok(Commit { parents, changes, ..self.text(commit, block)? })
    }

    /// The parents of a commit.
    #[inline]
    pub fn parents(&self, commit: usize) -> Result<impl Iterator<Item = Result<usize>>> {
        let (_, file, local) = self.locate(commit);
        let missing =
            || file.file.damaged("a commit's parent is in none of its repository's files");
        Ok(file.parents(local)?.map(move |parent| match parent? {
            Parent::Here(parent) => Ok(commit - local + parent),
            Parent::Elsewhere(id) => self.find(id)?.ok_or_else(missing),
        }))
    }

    /// Whether a commit has several parents. Its stored changes are those against the first.
    #[inline]
    pub fn is_merge(&self, commit: usize) -> Result<bool> {
        let (_, file, local) = self.locate(commit);
        Ok(file.parents(local)?.nth(1).is_some())
    }

    /// The commits that `tips` reach. `None` if a tip is not stored.
    pub fn walk(&self, tips: &[ObjectId]) -> Result<Option<Walk<'_>>> {
        let seen = FixedBitSet::with_capacity(self.count);
        let queue = BinaryHeap::new();
        let mut walk = Walk { graph: self, seen, queue, enqueued: 0 };
        for &tip in tips {
            let Some(commit) = self.find(tip)? else { return Ok(None) };
            walk.enqueue(commit)?;
        }
        Ok(Some(walk))
    }
}

/// Yields commits in the order of `git log`: the newest in the queue, and of equally new ones the
/// first that was queued. A commit is queued once a child is yielded.
pub struct Walk<'a> {
    graph: &'a Graph,
    seen: FixedBitSet,
    queue: BinaryHeap<Queued>,
    enqueued: u32,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    time: i64,
    order: Reverse<u32>,
    commit: u32,
}

impl Walk<'_> {
    #[inline]
    fn enqueue(&mut self, commit: usize) -> Result<()> {
        if !self.seen.put(commit) {
            self.enqueued += 1;
            let time = self.graph.time(commit)?;
            self.queue.push(Queued { time, order: Reverse(self.enqueued), commit: commit as u32 });
        }
        Ok(())
    }

    fn enqueue_parents(&mut self, commit: usize) -> Result<()> {
        let graph = self.graph;
        graph.parents(commit)?.try_for_each(|parent| self.enqueue(parent?))
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<usize>;

    fn next(&mut self) -> Option<Result<usize>> {
        let commit = self.queue.pop()?.commit as usize;
        Some(self.enqueue_parents(commit).map(|()| commit))
    }
}
