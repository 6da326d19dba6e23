//! Finding the lines that ripgrep would, from the index.

mod scan;

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use parking_lot::Mutex;
use srcdex_api::Sink;
use srcdex_api::grep::{GrepFile, GrepLine, GrepOptions};
use srcdex_store::segment::View;
use srcdex_store::{Skip, SkipReason};

use self::scan::Scan;
use crate::text::{Reader, Text};
use crate::work::cost;
use crate::{Caveats, File, Index, Pattern, Project, ReadStats, Result, parallel};

/// Which files to search.
pub struct GrepScope<'a> {
    /// Files and folders, each as a path within a project. The empty path is the whole project.
    pub paths: Vec<(Project<'a>, Vec<u8>)>,
    /// A further test for each file.
    pub filter: &'a (dyn Fn(File<'_>) -> bool + Sync),
}

/// What a grep took, and what it may have missed.
#[derive(Clone, Debug, Default)]
pub struct GrepReport {
    /// A front must report these with the lines.
    pub caveats: Caveats,
    /// The files that the index could not rule out.
    pub candidate_files: usize,
    /// The reading that was done.
    pub stats: ReadStats,
}

/// The parts of one segment that the index cannot rule out.
struct Candidates {
    chunks: FixedBitSet,
    blobs: Vec<u32>,
    work: ReadStats,
}

impl Index {
    /// Gives `sink` each file of `scope` that has lines to report, in order, until it breaks.
    pub fn grep(
        &self,
        pattern: &Pattern,
        options: GrepOptions,
        scope: &GrepScope<'_>,
        sink: Sink<'_, GrepFile>,
    ) -> Result<GrepReport> {
        let segments = &self.store.segments;
        let in_scope = self.files_in(scope)?;
        let reachable = self.chunks_of(&in_scope)?;
        let threads = self.threads_for(segments.len() * cost::LOOKUP);
        let narrowed = parallel::map(threads, segments.len(), |position| {
            let mut chunks = reachable[position].clone();
            let mut work = ReadStats::default();
            if !options.invert && !chunks.is_clear() {
                pattern.narrow(&segments[position], &mut chunks, &mut work)?;
            }
            let blobs = self.blobs_of_chunks(position, &chunks)?;
            Ok(Candidates { chunks, blobs, work })
        })?;

        let mut files = Vec::new();
        let projects: Vec<Project<'_>> = in_scope.iter().map(|(project, _)| *project).collect();
        for (project, mut wanted) in in_scope {
            wanted.intersect_with(&self.files_of(project, |position| &narrowed[position].blobs)?);
            files.extend(wanted.ones().map(|file| project.id(file)));
        }
        let chunks: usize = narrowed.iter().map(|segment| segment.chunks.count_ones(..)).sum();
        let threads = self.threads_for(chunks * cost::CHUNK);
        let batches: Vec<_> = files.chunks(parallel::batch_size(files.len(), threads)).collect();
        let is_named = |file: File<'_>| {
            let mut paths = scope.paths.iter();
            paths.any(|(project, path)| project.tree == file.project.tree && path == file.path)
        };
        let binary_matches = Mutex::new(Vec::new());
        let search = |(reader, scan): &mut (Reader, Scan), batch: usize| {
            let mut gathered = Vec::new();
            for &id in batches[batch] {
                self.check_cancelled()?;
                let project = projects[projects.partition_point(|project| project.tree < id.tree)];
                let file = project.file(id.file as usize)?;
                if !(scope.filter)(file) {
                    continue;
                }
                let Some(content) = self.content(id)? else { continue };
                let mut text = Text::open(content.segment, content.blob()?, View::Grep, reader)?;
                scan.run(self, &mut text, &narrowed[content.position].chunks, pattern, options)?;
                if text.blob.has_nul && !is_named(file) && scan.drop_binary_lines(&mut text)? {
                    binary_matches.lock().push(crate::gaps::binary_match(file));
                }
                if !scan.lines.is_empty() {
                    gathered.push(copy_out(file, scan, &text, pattern));
                }
            }
            Ok(gathered)
        };
        let emit = |batch: Vec<GrepFile>| batch.into_iter().try_for_each(&mut *sink);
        let readers = parallel::in_order(threads, batches.len(), search, emit)?;
        let lookups = narrowed.iter().map(|segment| segment.work);
        let works = lookups.chain(readers.iter().map(|(reader, _)| reader.work));
        let is_searched = |project: Project<'_>, skip: &Skip| {
            let file = project.find(&skip.path).ok().flatten();
            let may_be_folder = skip.reason == SkipReason::OutsideLink;
            // `grep` never searches inside archives.
            skip.reason != SkipReason::UnpackedInPart
                && (may_be_folder || file.is_none_or(scope.filter))
        };
        let mut gaps = self.gaps_in(&scope.paths, is_searched)?;
        gaps.add_gaps(binary_matches.into_inner());
        Ok(GrepReport { caveats: gaps, candidate_files: files.len(), stats: works.sum() })
    }

    fn files_in<'a>(&self, scope: &GrepScope<'a>) -> Result<Vec<(Project<'a>, FixedBitSet)>> {
        let mut trees = BTreeMap::new();
        for (project, path) in &scope.paths {
            let (_, files) = trees.entry(project.tree).or_insert_with(|| {
                (*project, FixedBitSet::with_capacity(project.snapshot.file_count()))
            });
            for range in [project.snapshot.files_at(path)?, project.snapshot.files_below(path)?] {
                if project.only.is_none() {
                    files.insert_range(range);
                    continue;
                }
                for file in range {
                    files.extend(project.shows(file)?.then_some(file));
                }
            }
        }
        Ok(trees.into_values().collect())
    }

    /// For each segment, at least the chunks of `files`.
    fn chunks_of(&self, files: &[(Project<'_>, FixedBitSet)]) -> Result<Vec<FixedBitSet>> {
        let segments = &self.store.segments;
        let mut chunks = self.empty_chunk_sets();
        let wanted: usize = files.iter().map(|(_, files)| files.count_ones(..)).sum();
        if wanted * 8 > segments.iter().map(|segment| segment.blob_count()).sum() {
            chunks.iter_mut().for_each(|chunks| chunks.insert_range(..));
            return Ok(chunks);
        }
        for (project, files) in files {
            for file in files.ones() {
                if let Some(content) = self.content(project.id(file))? {
                    chunks[content.position].insert_range(content.blob()?.chunks(View::Grep));
                }
            }
        }
        Ok(chunks)
    }
}

/// Copies what `scan` found, since the reader's buffer is used again for the next file.
fn copy_out(file: File<'_>, scan: &Scan, text: &Text<'_>, pattern: &Pattern) -> GrepFile {
    let mut lines = scan.lines.clone();
    let mut copied = Vec::with_capacity(lines.iter().map(|line| line.offsets.len()).sum());
    for line in &mut lines {
        line.text_start = copied.len();
        copied.extend_from_slice(&text.bytes()[line.offsets.clone()]);
    }
    GrepFile {
        file: file.project_path(),
        length: text.length(),
        is_multiline: pattern.spans_lines(),
        lines,
        text: copied,
        matches: scan.matches.clone(),
    }
}
