//! Counting the files that match, and keeping the first of them.

use std::ops::{ControlFlow, Range};

use srcdex_store::Links;

use super::Search;
use crate::index::Content;
use crate::text::Reader;
use crate::work::cost;
use crate::{FileId, Project, Result, parallel};

/// How many files the index alone judges in a microsecond.
const JUDGED_PER_MICROSECOND: usize = 8;
/// As many make one task.
const JUDGED_TOGETHER: usize = 2048;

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
struct Leaders {
    files: Vec<(u64, Found)>,
    total: usize,
    /// Every file that was seen, if those are wanted.
    seen: Vec<FileId>,
    /// A file that sorts after this is out of the running.
    bar: Option<(u64, FileId)>,
}

impl Leaders {
    #[inline]
    fn offer(&mut self, key: u64, found: Found, limit: usize) {
        if self.bar.is_none_or(|bar| (key, found.file) < bar) {
            self.files.push((key, found));
            if self.files.len() / 2 > limit {
                let (_, (key, found), _) = self.files.select_nth_unstable_by_key(limit, order);
                self.bar = Some((*key, found.file));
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
        Ok(self.rank_keeping(sort, limit, false)?.0)
    }

    /// [`Search::rank`], and all the files that match, in no order.
    pub fn rank_all(&self, sort: Sort, limit: usize) -> Result<(Ranking, Vec<FileId>)> {
        self.rank_keeping(sort, limit, true)
    }

    fn rank_keeping(&self, sort: Sort, limit: usize, keep: bool) -> Result<(Ranking, Vec<FileId>)> {
        let count = match &self.possible {
            Some(blobs) => blobs.iter().map(Vec::len).sum(),
            None => self.projects.iter().map(|project| project.snapshot.file_count()).sum(),
        };
        let (threads, size) = if self.tree.leaves.iter().all(|leaf| leaf.is_exact()) {
            (self.index.threads_for(count / JUDGED_PER_MICROSECOND), JUDGED_TOGETHER)
        } else {
            let threads = self.index.threads_for(count * cost::CHUNK);
            (threads, parallel::batch_size(count, threads))
        };
        let batches = self.batches(size)?;
        // `a-b/x` comes before `a/x`, though project `a` comes before `a-b`.
        let mut by_path: Vec<String> = self.projects.iter().map(path_start).collect();
        by_path.sort();
        let judge = |reader: &mut Reader, batch: usize| {
            let (project, batch) = &batches[batch];
            let mut leaders = Leaders::default();
            let place = by_path.binary_search(&path_start(project)).unwrap_or_default();
            let mut judge = |file: usize, content: Option<Content<'a>>| {
                let Some(score) = self.score(project, file, content, reader)? else {
                    return Ok(());
                };
                let key = match sort {
                    // Scores are not negative, so their bits sort as they do.
                    Sort::Relevancy => !u64::from(score.to_bits()),
                    Sort::LastModTime => project.snapshot.stamp(file)?.modified.abs_diff(i64::MAX),
                    Sort::FullPath => place as u64,
                };
                leaders.total += 1;
                leaders.seen.extend(keep.then(|| project.id(file)));
                leaders.offer(key, Found { file: project.id(file), score }, limit);
                Result::Ok(())
            };
            match *batch {
                Batch::Files(ref files) => files
                    .clone()
                    .try_for_each(|file| judge(file, self.index.content(project.id(file))?))?,
                Batch::Blobs(ref links, position, blobs) => {
                    let segment = &self.index.store.segments[position];
                    links.visit(blobs, |number, file| {
                        judge(file, Some(Content { position, segment, number }))
                    })?
                }
            }
            Ok(leaders)
        };
        let mut all = Leaders::default();
        self.in_order(threads, batches.len(), judge, |leaders| {
            all.total += leaders.total;
            all.seen.extend(leaders.seen);
            leaders.files.into_iter().for_each(|(key, found)| all.offer(key, found, limit));
            ControlFlow::Continue(())
        })?;
        all.files.sort_unstable_by_key(order);
        let files = all.files.into_iter().take(limit).map(|(_, found)| found).collect();
        Ok((Ranking { files, total: all.total }, all.seen))
    }

    fn batches(&self, size: usize) -> Result<Vec<(Project<'a>, Batch<'a, '_>)>> {
        let mut batches = Vec::new();
        for &project in &self.projects {
            let snapshot = project.snapshot;
            let count = project.snapshot.file_count();
            let Some(possible) = &self.possible else {
                let runs = (0..count).step_by(size).map(|start| start..count.min(start + size));
                batches.extend(runs.map(|files| (project, Batch::Files(files))));
                continue;
            };
            for links in snapshot.links()? {
                let position = self.index.store.segment_position(snapshot, links.segment)?;
                let runs = links.within_reach(&possible[position])?.chunks(size);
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
