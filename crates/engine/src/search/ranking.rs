//! Counting the files that match, and keeping the first of them.

use std::ops::{ControlFlow, Range};

use srcdex_store::Links;

use super::Search;
use crate::index::Content;
use crate::text::Reader;
use crate::work::cost;
use crate::{FileId, Project, Result, parallel};

/// How many files the index alone judges in a microsecond.
const FILES_PER_MICROSECOND: usize = 8;
/// As many make one task.
const FILES_PER_TASK: usize = 2048;

/// The order of a search's files. The names are OpenGrok's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    /// Definitions first, then source before tests, generated and vendored files.
    #[default]
    Relevancy,
    /// The newest first.
    LastModTime,
    /// Ascending by the bytes of project and path.
    FullPath,
}

/// A file that matches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// Which.
    pub file: FileId,
    /// Higher is better. It depends on the file and the query alone.
    pub score: f32,
}

/// The outcome of [`Search::rank`].
#[derive(Clone, Debug, Default)]
pub struct Ranking {
    /// The first files, in order.
    pub files: Vec<Found>,
    /// The exact number of all that match.
    pub total: usize,
}

/// Some files of one project that may match.
enum Batch<'a, 's> {
    Files(Range<usize>),
    /// Those whose content is among some blobs of the segment at a position.
    Blobs(Links<'a>, usize, &'s [u32]),
}

/// The files that come first among those seen, in no order, each after what it is sorted by.
#[derive(Default)]
struct TopK {
    files: Vec<(u64, Found)>,
    total: usize,
    /// Every file that was seen, if those are wanted.
    seen: Vec<FileId>,
    /// A file that sorts after this is out of the running.
    threshold: Option<(u64, FileId)>,
}

impl TopK {
    #[inline]
    fn push(&mut self, key: u64, found: Found, limit: usize) {
        if self.threshold.is_none_or(|threshold| (key, found.file) < threshold) {
            self.files.push((key, found));
            if self.files.len() / 2 > limit {
                let (_, (key, found), _) = self.files.select_nth_unstable_by_key(limit, order);
                self.threshold = Some((*key, found.file));
                self.files.truncate(limit);
            }
        }
    }
}

fn order((key, found): &(u64, Found)) -> (u64, FileId) {
    (*key, found.file)
}

impl<'a> Search<'a> {
    /// Counts the files that match, and gives the first `limit`.
    pub fn rank(&self, sort: Sort, limit: usize) -> Result<Ranking> {
        Ok(self.collect(sort, limit, false)?.0)
    }

    /// [`Search::rank`], and all the files that match, in no order.
    pub fn rank_all(&self, sort: Sort, limit: usize) -> Result<(Ranking, Vec<FileId>)> {
        self.collect(sort, limit, true)
    }

    fn collect(&self, sort: Sort, limit: usize, keep_all: bool) -> Result<(Ranking, Vec<FileId>)> {
        let count = match &self.candidates {
            Some(blobs) => blobs.iter().map(Vec::len).sum(),
            None => self.projects.iter().map(|project| project.snapshot.file_count()).sum(),
        };
        let (threads, size) = if self.tree.leaves.iter().all(|leaf| leaf.is_exact()) {
            (self.index.threads_for(count / FILES_PER_MICROSECOND), FILES_PER_TASK)
        } else {
            let threads = self.index.threads_for(count * cost::CHUNK);
            (threads, parallel::batch_size(count, threads))
        };
        let batches = self.batches(size)?;
        // `a-b/x` comes before `a/x`, though project `a` comes before `a-b`.
        let mut by_path: Vec<String> = self.projects.iter().map(path_start).collect();
        by_path.sort();
        let score_batch = |reader: &mut Reader, batch: usize| {
            let (project, batch) = &batches[batch];
            let mut top = TopK::default();
            let project_rank = by_path.binary_search(&path_start(project)).unwrap_or_default();
            let mut visit = |file: usize, content: Option<Content<'a>>| {
                let Some(score) = self.score(project, file, content, reader)? else {
                    return Ok(());
                };
                let key = match sort {
                    // Scores are not negative, so their bits sort as they do.
                    Sort::Relevancy => !u64::from(score.to_bits()),
                    Sort::LastModTime => project.snapshot.stamp(file)?.modified.abs_diff(i64::MAX),
                    Sort::FullPath => project_rank as u64,
                };
                top.total += 1;
                top.seen.extend(keep_all.then(|| project.id(file)));
                top.push(key, Found { file: project.id(file), score }, limit);
                Result::Ok(())
            };
            match *batch {
                Batch::Files(ref files) => files
                    .clone()
                    .try_for_each(|file| visit(file, self.index.content(project.id(file))?))?,
                Batch::Blobs(ref links, position, blobs) => {
                    let segment = &self.index.store.segments[position];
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
            top.files.into_iter().for_each(|(key, found)| merged.push(key, found, limit));
            ControlFlow::Continue(())
        })?;
        merged.files.sort_unstable_by_key(order);
        let files = merged.files.into_iter().take(limit).map(|(_, found)| found).collect();
        Ok((Ranking { files, total: merged.total }, merged.seen))
    }

    fn batches(&self, size: usize) -> Result<Vec<(Project<'a>, Batch<'a, '_>)>> {
        let mut batches = Vec::new();
        for &project in &self.projects {
            let snapshot = project.snapshot;
            let count = project.snapshot.file_count();
            let Some(candidates) = &self.candidates else {
                let runs = (0..count).step_by(size).map(|start| start..count.min(start + size));
                batches.extend(runs.map(|files| (project, Batch::Files(files))));
                continue;
            };
            for links in snapshot.links()? {
                let position = self.index.store.segment_position(snapshot, links.segment)?;
                let runs = links.within_reach(&candidates[position])?.chunks(size);
                batches
                    .extend(runs.map(|run| (project, Batch::Blobs(links.clone(), position, run))));
            }
        }
        Ok(batches)
    }
}

fn path_start(project: &Project<'_>) -> String {
    format!("{}/", project.name())
}
