//! Finding the lines that ripgrep would, from the index.

mod scan;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;

use srcdex_api::grep::{GrepFile, GrepOptions, GrepSummary};
use srcdex_api::search::{Explanation, ReadStats};
use srcdex_api::{Gap, GapKind, Sink};
use srcdex_reader::text::{Text, TextReader};
use srcdex_reader::{File, Index, Project, Result, Subtree, gaps, parallel};
use srcdex_store::segment::View;
use srcdex_store::{Skip, SkipReason};

use self::scan::{Matcher, Scan};
use crate::Pattern;
use crate::work::cost;

/// Both come in the order of the files, so that no gap depends on how far the threads have read ahead.
enum Finding {
    Lines(GrepFile),
    Gap(Gap),
}

/// A search for the lines that match a pattern.
#[allow(missing_docs, reason = "the names say it")]
pub struct Grep<'a> {
    pub index: &'a Index,
    pub pattern: &'a Pattern,
    pub options: GrepOptions,
    /// The files and folders to search.
    pub subtrees: &'a [Subtree<'a>],
    /// A further filter for each file.
    pub filter: &'a (dyn Fn(File<'_>) -> bool + Sync),
}

/// The parts of one segment that the index cannot rule out.
struct Candidates {
    chunks: FixedBitSet,
    blobs: Vec<u32>,
    work: ReadStats,
}

impl<'a> Grep<'a> {
    /// Gives `sink` each file that has lines to report, in order, until it breaks. The summary's
    /// plan is left empty; [`Pattern::plan`] has it.
    pub fn run(&self, sink: Sink<'_, GrepFile>) -> Result<GrepSummary> {
        let Grep { index, pattern, options, subtrees, filter } = *self;
        let segments = index.segments();
        let in_scope = self.files()?;
        let reachable = self.chunks_of(&in_scope)?;
        let threads = index.threads_for(segments.len() * cost::TERM_SCAN);
        let narrowed = parallel::map(threads, segments.len(), |position| {
            let mut chunks = reachable[position].clone();
            let mut work = ReadStats::default();
            if !options.invert && !chunks.is_clear() {
                pattern.narrow(&segments[position], &mut chunks, &mut work)?;
            }
            let mut blobs = Vec::new();
            if !chunks.is_clear() {
                blobs = segments[position].chunk_owners()?.blobs_in(&chunks);
            }
            Ok(Candidates { chunks, blobs, work })
        })?;

        let mut files = Vec::new();
        let projects: Vec<Project<'_>> = in_scope.iter().map(|(project, _)| *project).collect();
        let blobs = |position: usize| &narrowed[position].blobs[..];
        for project in index.projects_with(&projects, blobs) {
            let (_, wanted) =
                &in_scope[projects.partition_point(|other| other.tree < project.tree)];
            let mut found = index.files_of(project, blobs)?;
            found.intersect_with(wanted);
            files.extend(found.ones().map(|file| project.id(file)));
        }
        let chunks: usize = narrowed.iter().map(|segment| segment.chunks.count_ones(..)).sum();
        let threads = index.threads_for(chunks * cost::CHUNK);
        let automaton = pattern.line_automaton(chunks);
        let matcher = Matcher { pattern, automaton: automaton.as_ref(), options };
        let batches: Vec<_> = files.chunks(parallel::batch_size(files.len(), threads)).collect();
        let is_named = |file: File<'_>| {
            subtrees
                .iter()
                .any(|named| named.project.tree == file.project.tree && named.path == file.path)
        };

        let search = |(reader, scan): &mut (TextReader, Scan), batch: usize| {
            let mut gathered = Vec::new();
            for &id in batches[batch] {
                index.check_cancelled()?;
                let project = projects[projects.partition_point(|project| project.tree < id.tree)];
                let file = project.file(id.file as usize)?;
                if !filter(file) {
                    continue;
                }
                let Some(content) = index.content(id)? else { continue };
                let mut text =
                    Text::open_for_windows(content.segment, content.blob()?, View::Grep, reader)?;
                scan.run(index, &mut text, &narrowed[content.position].chunks, matcher)?;
                if text.blob.has_nul && !is_named(file) && scan.drop_binary_lines(&mut text)? {
                    let reason = "it matches, but has a NUL byte".to_owned();
                    gathered.push(Finding::Gap(gaps::in_file(file, GapKind::BinaryMatch, reason)));
                }
                if !scan.lines.is_empty() {
                    gathered.push(Finding::Lines(copy_out(file, scan, &text, pattern)));
                }
            }
            Ok(gathered)
        };
        let mut binary_matches = Vec::new();
        let emit = |batch: Vec<Finding>| {
            for finding in batch {
                match finding {
                    Finding::Lines(file) => sink(file)?,
                    Finding::Gap(gap) => binary_matches.push(gap),
                }
            }
            ControlFlow::Continue(())
        };
        let readers = parallel::in_order(threads, batches.len(), search, emit)?;
        let lookups = narrowed.iter().map(|segment| segment.work);
        let works = lookups.chain(readers.iter().map(|(reader, _)| reader.work));
        let is_searched = |project: Project<'_>, skip: &Skip| {
            let file = project.find(&skip.path).ok().flatten();
            let may_be_folder = skip.reason == SkipReason::OutsideLink;
            // `grep` never searches inside archives.
            skip.reason != SkipReason::UnpackedInPart && (may_be_folder || file.is_none_or(filter))
        };
        let mut caveats = index.caveats_in(subtrees, is_searched)?;
        caveats.add_gaps(binary_matches);
        let explanation = Explanation { plan: Vec::new(), stats: works.sum() };
        Ok(GrepSummary { candidate_files: files.len(), explanation, caveats })
    }

    /// Gives `sink` each file that passes the filter, without lines. Like ripgrep, it omits links.
    pub fn list(&self, sink: Sink<'_, GrepFile>) -> Result<GrepSummary> {
        for (project, files) in self.files()? {
            for position in files.ones() {
                self.index.check_cancelled()?;
                let file = project.file(position)?;
                let listed = || GrepFile { file: file.project_path(), ..GrepFile::default() };
                if (self.filter)(file) && !file.is_link()? && sink(listed()).is_break() {
                    return Ok(GrepSummary::default());
                }
            }
        }
        // A file whose content is missing is still listed.
        let is_unlisted =
            |project: Project<'_>, skip: &Skip| matches!(project.find(&skip.path), Ok(None));
        let caveats = self.index.caveats_in(self.subtrees, is_unlisted)?;
        Ok(GrepSummary { caveats, ..GrepSummary::default() })
    }

    /// The first file that `is_wanted` and passes the filter.
    pub fn first_file(
        &self,
        is_wanted: impl Fn(File<'a>) -> Result<bool>,
    ) -> Result<Option<File<'a>>> {
        for (project, files) in self.files()? {
            for position in files.ones() {
                let file = project.file(position)?;
                if is_wanted(file)? && (self.filter)(file) {
                    return Ok(Some(file));
                }
            }
        }
        Ok(None)
    }

    /// The files of the subtrees, for each tree.
    fn files(&self) -> Result<Vec<(Project<'a>, FixedBitSet)>> {
        let mut trees = BTreeMap::new();
        for Subtree { project, path } in self.subtrees {
            let (_, files) = trees
                .entry(project.tree)
                .or_insert_with(|| (*project, FixedBitSet::with_capacity(project.file_count())));
            let named = if path.is_empty() { 0..0 } else { project.snapshot.files_at(path)? };
            for range in [named, project.snapshot.files_below(path)?] {
                if project.shows_all() {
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
        let segments = self.index.segments();
        let mut chunks = self.index.empty_chunk_sets();
        let wanted: usize = files.iter().map(|(_, files)| files.count_ones(..)).sum();
        if wanted * 8 > segments.iter().map(|segment| segment.blob_count()).sum() {
            chunks.iter_mut().for_each(|chunks| chunks.insert_range(..));
            return Ok(chunks);
        }
        for (project, files) in files {
            for file in files.ones() {
                if let Some(content) = self.index.content(project.id(file))? {
                    chunks[content.position].insert_range(content.blob()?.chunks(View::Grep));
                }
            }
        }
        Ok(chunks)
    }
}

/// Copies what `scan` found, since its buffers are used again for the next file.
fn copy_out(file: File<'_>, scan: &Scan, text: &Text<'_>, pattern: &Pattern) -> GrepFile {
    let text_end = scan.lines.last().map_or(0, |line| line.text_start + line.offsets.len());
    GrepFile {
        file: file.project_path(),
        length: text.length(),
        is_multiline: pattern.spans_lines(),
        lines: scan.lines.clone(),
        text: scan.text[..text_end].to_vec(),
        matches: scan.matches.clone(),
    }
}
