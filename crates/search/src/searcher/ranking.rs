//! Counting the files that match, and collecting the top k.

use std::ops::{ControlFlow, Range};

use srcdex_api::search::Sort;
use srcdex_reader::text::TextReader;
use srcdex_reader::{Content, FileId, Project, Result, parallel};
use srcdex_store::Links;

use super::Search;
use crate::work::cost;

/// The speed of scoring when no content has to be read.
const FILES_PER_MICROSECOND: usize = 8;
/// The size of a task in that case.
const FILES_PER_TASK: usize = 2048;

/// A file that matches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScoredFile {
    /// Its id in the index.
    pub file: FileId,
    /// Higher is better. Except for `about:`, it depends on the file and the query alone.
    pub score: f32,
}

/// The outcome of [`Search::rank`].
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// The first files, in order.
    pub files: Vec<ScoredFile>,
    /// The exact number of all that match.
    pub total: usize,
}

/// Some files of one project that may match.
enum Batch<'a, 's> {
    Files(Range<usize>),
    /// Those whose content is among some blobs of the segment at a position.
    Blobs {
        links: Links<'a>,
        position: usize,
        blobs: &'s [u32],
    },
}

/// Sorts the first result first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    key: u64,
    file: FileId,
}

struct Entry {
    rank: Rank,
    score: f32,
}

/// Collects the top k files, unsorted. It buffers twice as many, then cuts back by selection.
#[derive(Default)]
struct TopK {
    entries: Vec<Entry>,
    total: usize,
    /// Every matching file, if the caller wants them.
    seen: Vec<FileId>,
    /// A file must sort before this to enter the top k.
    threshold: Option<Rank>,
}

impl Entry {
    /// `project_rank` is the place of `project` in the order of paths.
    #[inline]
    fn new(
        sort: Sort,
        project: &Project<'_>,
        project_rank: usize,
        file: usize,
        score: f32,
    ) -> Result<Entry> {
        let key = sort_key(sort, project, project_rank, file, score)?;
        Ok(Entry { rank: Rank { key, file: project.id(file) }, score })
    }
}

/// The first result has the smallest.
#[inline]
pub(super) fn sort_key(
    sort: Sort,
    project: &Project<'_>,
    project_rank: usize,
    file: usize,
    score: f32,
) -> Result<u64> {
    Ok(match sort {
        // The bits of positive scores sort as they do, and those of negative ones in reverse.
        Sort::Relevancy if score < 0.0 => u64::from(score.to_bits()),
        Sort::Relevancy => u64::from(i32::MAX as u32 - score.abs().to_bits()),
        Sort::LastModTime => project.snapshot.stamp(file)?.modified.abs_diff(i64::MAX),
        Sort::FullPath => project_rank as u64,
    })
}

impl TopK {
    /// Counts a file that matches.
    #[inline]
    fn add(&mut self, entry: Entry, limit: usize, keep_all: bool) {
        self.total += 1;
        self.seen.extend(keep_all.then_some(entry.rank.file));
        self.push(entry, limit);
    }

    fn finish(mut self, limit: usize) -> (Ranking, Vec<FileId>) {
        self.entries.sort_unstable_by_key(|entry| entry.rank);
        let first = self.entries.iter().take(limit);
        let files = first.map(|entry| ScoredFile { file: entry.rank.file, score: entry.score });
        (Ranking { files: files.collect(), total: self.total }, self.seen)
    }
    #[inline]
    fn push(&mut self, entry: Entry, limit: usize) {
        if self.threshold.is_none_or(|threshold| entry.rank < threshold) {
            self.entries.push(entry);
            if self.entries.len() / 2 > limit {
                self.entries.select_nth_unstable_by_key(limit, |entry| entry.rank);
                self.threshold = Some(self.entries[limit].rank);
                self.entries.truncate(limit);
            }
        }
    }
}

impl<'a> Search<'a> {
    /// Counts the files that match, and gives the first `limit`.
    pub fn rank(&self, sort: Sort, limit: usize) -> Result<Ranking> {
        self.collect(sort, limit, false).map(|(ranking, _)| ranking)
    }

    /// [`Search::rank`], and all the files that match, in no order.
    pub fn rank_all(&self, sort: Sort, limit: usize) -> Result<(Ranking, Vec<FileId>)> {
        self.collect(sort, limit, true)
    }

    pub(super) fn collect(
        &self,
        sort: Sort,
        limit: usize,
        keep_all: bool,
    ) -> Result<(Ranking, Vec<FileId>)> {
        // `a-b/x` comes before `a/x`, though project `a` comes before `a-b`.
        let sorted = if sort == Sort::FullPath { &self.projects[..] } else { &[] };
        let mut by_path: Vec<String> = sorted.iter().map(path_start).collect();
        by_path.sort();
        let rank_of =
            |project: &Project<'_>| by_path.binary_search(&path_start(project)).unwrap_or_default();
        let ranked = match (&self.about, &self.printed) {
            (Some(about), _) => Some(self.answers(about)?),
            (_, Some(printed)) => Some(self.printers(printed)?.0),
            _ => None,
        };
        if let Some(ranked) = ranked {
            let mut top = TopK::default();
            for ScoredFile { file, score } in ranked {
                let project = self.project(file);
                let entry =
                    Entry::new(sort, &project, rank_of(&project), file.file as usize, score)?;
                top.add(entry, limit, keep_all);
            }
            return Ok(top.finish(limit));
        }
        let mut projects = match &self.candidates {
            Some(blobs) => self.index.projects_with(&self.projects, |position| &blobs[position]),
            None => self.projects.clone(),
        };
        projects.retain(|&project| self.may_have_matches(project));
        let files = || projects.iter().map(|project| project.file_count()).sum();
        let count: usize = match &self.candidates {
            Some(blobs) if projects.len() < self.projects.len() => {
                blobs.iter().map(Vec::len).sum::<usize>().min(files())
            }
            Some(blobs) => blobs.iter().map(Vec::len).sum(),
            None => files(),
        };
        let (threads, size) = if self.tree.leaves.iter().all(|leaf| leaf.is_exact()) {
            (self.index.threads_for(count / FILES_PER_MICROSECOND), FILES_PER_TASK)
        } else {
            let threads = self.index.threads_for(count * cost::CHUNK);
            (threads, parallel::batch_size(count, threads))
        };
        let batches = self.batches(&projects, size)?;
        let score_batch = |reader: &mut TextReader, batch: usize| {
            let (project, batch) = &batches[batch];
            let mut top = TopK::default();
            let project_rank = rank_of(project);
            let mut visit = |file: usize, content: Option<Content<'a>>| {
                let Some(score) = self.score(project, file, content, reader)? else {
                    return Ok(());
                };
                top.add(Entry::new(sort, project, project_rank, file, score)?, limit, keep_all);
                Result::Ok(())
            };
            match *batch {
                Batch::Files(ref files) => files
                    .clone()
                    .try_for_each(|file| visit(file, self.index.content(project.id(file))?))?,
                Batch::Blobs { ref links, position, blobs } => {
                    let segment = &self.index.segments()[position];
                    links.visit(blobs, |number, file| {
                        visit(file, Some(Content { position, segment, number }))
                    })?
                }
            }
            Ok(top)
        };
        let mut merged = TopK::default();
        self.in_order(threads, batches.len(), score_batch, |top| {
            merged.total += top.total;
            merged.seen.extend(top.seen);
            top.entries.into_iter().for_each(|entry| merged.push(entry, limit));
            ControlFlow::Continue(())
        })?;
        Ok(merged.finish(limit))
    }

    fn batches(
        &self,
        projects: &[Project<'a>],
        size: usize,
    ) -> Result<Vec<(Project<'a>, Batch<'a, '_>)>> {
        let mut batches = Vec::new();
        for &project in projects {
            let Some(candidates) = &self.candidates else {
                let count = project.file_count();
                let runs = (0..count).step_by(size).map(|start| start..count.min(start + size));
                batches.extend(runs.map(|files| (project, Batch::Files(files))));
                continue;
            };
            for links in project.snapshot.links()? {
                let position = self.index.segment_position(project, &links)?;
                let runs = links.trim_to_linked(&candidates[position]).chunks(size);
                let batch = |blobs| Batch::Blobs { links: links.clone(), position, blobs };
                batches.extend(runs.map(|blobs| (project, batch(blobs))));
            }
        }
        Ok(batches)
    }
}

pub(super) fn path_start(project: &Project<'_>) -> String {
    format!("{}/", project.name())
}
