//! `about:`: ranking code by a question in plain words.
//!
//! The question is cut into stemmed `words`. Their postings give `counts` for every file, and those
//! give `statistics`. With the paths, they make a shortlist without reading any text. Only the files on
//! it are read, to score their functions and types (`passages`) and to choose their `rows`.

mod counts;
mod passages;
mod path_scorer;
mod rows;
mod scorer;
mod statistics;
mod words;

use std::ops::Range;

use srcdex_api::search::ReadStats;
use srcdex_reader::text::TextReader;
use srcdex_reader::{Content, Index, Project, Result, SelectedRevisions, parallel};
use srcdex_store::segment::Roles;
use srcdex_syntax::Kind;

use self::counts::SegmentCounts;
use self::passages::PassageReader;
use self::path_scorer::{PathScore, PathScorer};
pub(super) use self::statistics::Statistics;
use self::words::{Word, words_of};
use super::shards::Context;
use super::{ScoredFile, Search};
use crate::work::cost;

/// How many files are read, which is also the most that a question finds.
pub(super) const SHORTLIST: usize = 100;
const FILES_PER_TASK: usize = 4096;
/// Like the statistics, this counts only what is searched, and not what else the index holds.
pub(super) const LARGE_TREE_FILES: usize = 20_000;

/// The text of `about:`, with the modifiers that apply to it.
pub(super) struct Question {
    pub text: String,
    pub places: Roles,
    /// The kinds of definition that may answer.
    pub kinds: Option<Vec<Kind>>,
}

/// A question that has been looked up.
pub(super) struct About<'a> {
    question: Question,
    words: Vec<Word>,
    /// `None` for a segment that was not asked.
    segments: Vec<Option<SegmentCounts<'a>>>,
    /// For each word.
    weights: Vec<f32>,
    mean_chunks: f32,
    pub statistics: Statistics,
}

/// Some files of one project.
struct Batch<'a> {
    project: Project<'a>,
    files: Range<usize>,
}

impl<'a> About<'a> {
    /// The statistics are those of the files of `projects` alone, whatever else the segments hold.
    pub fn look_up(
        index: &'a Index,
        question: Question,
        projects: &[Project<'a>],
        selected: &SelectedRevisions,
        context: Option<&Context>,
        includes_segment: impl Fn(usize) -> bool + Sync,
    ) -> Result<(About<'a>, ReadStats)> {
        let mut words = words_of(&question.text);
        let is_large =
            || projects.iter().map(Project::file_count).sum::<usize>() > LARGE_TREE_FILES;
        if context.map_or_else(is_large, |context| context.is_large) {
            words::spare_vocabulary(&mut words);
        }
        let segments = index.segments();
        let threads = index.threads_for(segments.len() * words.len() * cost::TERM_SCAN);
        let count = |position: usize| {
            let mut work = ReadStats::default();
            let counts = includes_segment(position).then(|| {
                SegmentCounts::of(index, &segments[position], &words, question.places, &mut work)
            });
            Ok((counts.transpose()?, work))
        };
        let (segments, works): (Vec<_>, Vec<_>) =
            parallel::map(threads, segments.len(), count)?.into_iter().unzip();
        let mut about = About {
            question,
            words,
            segments,
            weights: Vec::new(),
            mean_chunks: 1.0,
            statistics: Statistics::default(),
        };
        about.statistics = match context.and_then(|context| context.statistics.clone()) {
            Some(of_all_shards) => of_all_shards,
            None => about.count_files(index, projects, selected)?,
        };
        about.weights = about.statistics.weights(&about.words);
        about.mean_chunks = about.statistics.mean_chunks();
        Ok((about, works.into_iter().sum()))
    }

    fn count_files(
        &self,
        index: &'a Index,
        projects: &[Project<'a>],
        selected: &SelectedRevisions,
    ) -> Result<Statistics> {
        let batches = batches(projects);
        let count_batch = |batch: usize| {
            let mut statistics = Statistics::default();
            self.visit_files(index, selected, &batches[batch], |_, content, counts| {
                statistics.add_file(
                    counts.owners.chunks_of(content.number).len(),
                    counts.of_blob(content.number),
                );
                Ok(())
            })?;
            Ok(statistics)
        };
        let parts = parallel::map(index.threads().min(batches.len()), batches.len(), count_batch)?;
        Ok(parts.into_iter().fold(Statistics::default(), Statistics::merge))
    }

    /// The words that were looked for, for `--explain`.
    pub fn plan(&self) -> String {
        let words = self
            .words
            .iter()
            .zip(&self.weights)
            .map(|(word, weight)| format!(" `{}` {weight:.2}", word.text));
        format!("about{}", String::from_iter(words))
    }

    /// The sum of the weights of the words that have a bit in `words`.
    fn weight_of(&self, words: u32) -> f32 {
        // Each step clears the lowest bit.
        let remaining =
            std::iter::successors(Some(words), |bits| Some(bits & bits.wrapping_sub(1)));
        remaining
            .take_while(|&bits| bits != 0)
            .map(|bits| self.weights[bits.trailing_zeros() as usize])
            .sum()
    }

    /// Calls `visit` with each file of `batch` that has content.
    #[inline]
    fn visit_files(
        &self,
        index: &'a Index,
        selected: &SelectedRevisions,
        Batch { project, files }: &Batch<'a>,
        mut visit: impl FnMut(usize, Content<'a>, &SegmentCounts<'a>) -> Result<()>,
    ) -> Result<()> {
        index.check_cancelled()?;
        for file in files.clone() {
            if selected.covers(project, file)?
                && let Some(content) = index.content(project.id(file))?
                && let Some(counts) = &self.segments[content.position]
            {
                visit(file, content, counts)?;
            }
        }
        Ok(())
    }
}

fn batches<'a>(projects: &[Project<'a>]) -> Vec<Batch<'a>> {
    let of_project = |&project: &Project<'a>| {
        let count = project.file_count();
        let starts = (0..count).step_by(FILES_PER_TASK);
        starts.map(move |start| Batch { project, files: start..count.min(start + FILES_PER_TASK) })
    };
    projects.iter().flat_map(of_project).collect()
}

/// A file that has a word of the question.
pub(super) struct Candidate {
    pub scored: ScoredFile,
    /// What its kind multiplies each part of its score by.
    factor: f32,
}

impl<'a> Search<'a> {
    /// The files that answer best, of those that the rest of the query selects. They are in no order.
    pub(super) fn answers(&self, about: &About<'a>) -> Result<Vec<ScoredFile>> {
        let shortlist = self.shortlist(about)?;
        let threads = self.index.threads_for(shortlist.len() * cost::LISTING);
        let rescore = |(text_reader, reader): &mut (TextReader, PassageReader), place: usize| {
            self.index.check_cancelled()?;
            let Candidate { scored: ScoredFile { file, score }, factor } = shortlist[place];
            let Some(content) = self.index.content(file)? else { return Ok(None) };
            let Some(counts) = &about.segments[content.position] else { return Ok(None) };
            let passages = reader.read(about, &counts.chunks, &mut content.text(text_reader)?)?;
            let score = score + factor * about.text_score(&passages);
            Ok((!passages.is_empty()).then_some(ScoredFile { file, score }))
        };
        let mut answers = Vec::new();
        let readers = parallel::in_order(threads, shortlist.len(), rescore, |answer| {
            answers.extend(answer);
            std::ops::ControlFlow::Continue(())
        })?;
        super::add_work(&self.work, readers.iter().map(|(reader, _)| reader.work).sum());
        Ok(answers)
    }

    pub(super) fn shortlist(&self, about: &About<'a>) -> Result<Vec<Candidate>> {
        let batches = batches(&self.projects);
        let threads = self.index.threads().min(batches.len());
        let score_batch = |(text_reader, path_scorer): &mut (TextReader, PathScorer),
                           batch: usize| {
            let project = &batches[batch].project;
            let mut candidates = Vec::new();
            about.visit_files(
                self.index,
                &self.selected,
                &batches[batch],
                |file, content, counts| {
                    let chunks = counts.owners.chunks_of(content.number).len();
                    let content_score = about.content_score(counts.of_blob(content.number), chunks);
                    if content_score > 0.0 {
                        let path = project.snapshot.path(file)?;
                        let traits = project.snapshot.traits(file)?;
                        let PathScore { addend, factor } = path_scorer.score(
                            about,
                            path,
                            traits,
                            content.blob()?.language,
                            chunks,
                        );
                        let scored = ScoredFile {
                            file: project.id(file),
                            score: factor * (content_score + addend),
                        };
                        candidates.push(Candidate { scored, factor });
                    }
                    Ok(())
                },
            )?;
            self.best_selected(candidates, text_reader)
        };
        let mut merged = Vec::new();
        parallel::in_order(threads, batches.len(), score_batch, |best| {
            merged.extend(best);
            std::ops::ControlFlow::Continue(())
        })?;
        sort_best_first(&mut merged);
        merged.truncate(self.context.and_then(|context| context.shortlist).unwrap_or(SHORTLIST));
        Ok(merged)
    }

    /// The best of `candidates` that the rest of the query selects.
    fn best_selected(
        &self,
        mut candidates: Vec<Candidate>,
        reader: &mut TextReader,
    ) -> Result<Vec<Candidate>> {
        sort_best_first(&mut candidates);
        let mut best = Vec::new();
        for candidate in candidates {
            let id = candidate.scored.file;
            if best.len() == SHORTLIST {
                break;
            }
            if self
                .score(&self.project(id), id.file as usize, self.index.content(id)?, reader)?
                .is_some()
            {
                best.push(candidate);
            }
        }
        Ok(best)
    }
}

fn sort_best_first(candidates: &mut [Candidate]) {
    // Scores are not negative, so their bits sort as they do.
    candidates
        .sort_unstable_by_key(|Candidate { scored, .. }| (!scored.score.to_bits(), scored.file));
}
