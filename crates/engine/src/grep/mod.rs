//! Finding the lines that ripgrep would, from the index.

mod scan;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

use fixedbitset::FixedBitSet;
use parking_lot::Mutex;
use srcdex_store::segment::View;
use srcdex_store::{Skip, SkipReason};

use self::scan::Scan;
use crate::text::{Reader, Text};
use crate::work::cost;
use crate::{File, Gap, Gaps, Index, Pattern, Project, Result, Work, parallel};

/// Which lines to report.
#[derive(Clone, Copy, Debug, Default)]
pub struct GrepOptions {
    /// Report the lines that do not match.
    pub invert: bool,
    /// Lines of context before each.
    pub before: usize,
    /// Lines of context after each.
    pub after: usize,
    /// The most to report for one file.
    pub max_count: Option<usize>,
    /// Whether to find where in its line each match is.
    pub locate_matches: bool,
}

/// Which files to search.
pub struct GrepScope<'a> {
    /// Files and folders, each as a path within a project. The empty path is the whole project.
    pub paths: Vec<(Project<'a>, Vec<u8>)>,
    /// A further test for each file.
    pub filter: &'a (dyn Fn(File<'_>) -> bool + Sync),
}

/// A matching line, a line of context, or the lines of neighbouring multi-line matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrepLine {
    /// The number of its first line, counting line feeds only, from 1.
    pub number: usize,
    /// Its offsets in the file, with the line feed.
    pub offsets: Range<usize>,
    /// Whether it is only context.
    pub is_context: bool,
    matches: Range<usize>,
}

/// What was found in one file.
pub struct FileLines<'a> {
    /// The file.
    pub file: File<'a>,
    /// The size of its text.
    pub length: usize,
    /// Ascending, and never empty.
    pub lines: &'a [GrepLine],
    text: &'a [u8],
    matches: &'a [Range<usize>],
}

impl<'a> FileLines<'a> {
    /// The bytes of one of [`FileLines::lines`], with the line feed.
    pub fn text(&self, line: &GrepLine) -> &'a [u8] {
        &self.text[line.offsets.clone()]
    }

    /// The matches within [`FileLines::text`], if they were asked for.
    pub fn matches(&self, line: &GrepLine) -> &'a [Range<usize>] {
        &self.matches[line.matches.clone()]
    }
}

/// What a grep took, and what it may have missed.
#[derive(Clone, Debug, Default)]
pub struct GrepReport {
    /// A front must report these with the lines.
    pub gaps: Gaps,
    /// The files that the index could not rule out.
    pub candidate_files: usize,
    /// The reading that was done.
    pub work: Work,
}

/// The parts of one segment that the index cannot rule out.
struct Candidates {
    chunks: FixedBitSet,
    blobs: Vec<u32>,
    work: Work,
}

impl Index {
    /// Searches `scope`. On any thread, `gather` adds a file's lines to a batch; then `emit` gets
    /// the batches in the order of their files, until it breaks.
    pub fn grep<Batch: Default + Send>(
        &self,
        pattern: &Pattern,
        options: GrepOptions,
        scope: &GrepScope<'_>,
        gather: impl Fn(&mut Batch, &FileLines<'_>) + Sync,
        emit: impl FnMut(Batch) -> ControlFlow<()> + Send,
    ) -> Result<GrepReport> {
        let segments = &self.store.segments;
        let in_scope = self.files_in(scope)?;
        let reachable = self.chunks_of(&in_scope)?;
        let threads = self.threads_for(segments.len() * cost::LOOKUP);
        let narrowed = parallel::map(threads, segments.len(), |position| {
            let mut chunks = reachable[position].clone();
            let mut work = Work::default();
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
            let mut gathered = Batch::default();
            for &id in batches[batch] {
                self.proceed()?;
                let project = projects[projects.partition_point(|project| project.tree < id.tree)];
                let file = project.file(id.file as usize)?;
                if !(scope.filter)(file) {
                    continue;
                }
                let Some(content) = self.content(id)? else { continue };
                let mut text = Text::open(content.segment, content.blob()?, View::Grep, reader)?;
                scan.run(self, &mut text, &narrowed[content.position].chunks, pattern, options)?;
                if text.blob.has_nul && !is_named(file) && scan.drop_binary_lines(&mut text)? {
                    binary_matches.lock().push(Gap::binary_match(file));
                }
                if !scan.lines.is_empty() {
                    let Scan { lines, matches, .. } = &*scan;
                    let length = text.length();
                    let text = text.bytes();
                    gather(&mut gathered, &FileLines { file, length, lines, text, matches });
                }
            }
            Ok(gathered)
        };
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
        gaps.extend(binary_matches.into_inner());
        Ok(GrepReport { gaps, candidate_files: files.len(), work: works.sum() })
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
