//! The functions and types of one file that have a question's words.

use std::cmp::Reverse;
use std::ops::Range;

use srcdex_api::Tag;
use srcdex_reader::Result;
use srcdex_reader::text::{Text, line_start, region_at};
use srcdex_store::segment::Roles;
use srcdex_syntax::{Analysis, Definition, RegionKind};

use super::About;
use super::counts::ChunkWords;
use super::words::{Likeness, WordFinder, lower_into};
use crate::searcher::tag_of;

/// Of a longer file, only this many chunks are read: those with the weightiest words.
const MAX_CHUNKS: usize = 8;
/// A comment belongs to a definition that follows within this many bytes, which leaves room for an
/// attribute.
const MAX_COMMENT_GAP: usize = 48;

/// A word of the question in the text.
#[derive(Clone)]
pub(super) struct Occurrence {
    pub word: usize,
    pub likeness: Likeness,
    pub offsets: Range<usize>,
    pub line_start: usize,
}

/// A definition with the comment before it, or what a chunk has outside definitions.
pub(super) struct Passage {
    pub heading: Option<Heading>,
    pub offsets: Range<usize>,
    /// Ascending.
    pub occurrences: Vec<Occurrence>,
}

impl Passage {
    /// The occurrences of each line that has any.
    pub fn lines(&self) -> impl Iterator<Item = &[Occurrence]> {
        self.occurrences.chunk_by(|a, b| a.line_start == b.line_start)
    }
}

pub(super) struct Heading {
    pub name: Range<usize>,
    pub tag: Tag,
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct PassageReader {
    finder: WordFinder,
    lowered: Vec<u8>,
}

impl PassageReader {
    /// The passages of `text` that have a word. `chunks` has the words of each chunk of its segment.
    pub fn read(
        &mut self,
        about: &About<'_>,
        chunks: &[ChunkWords],
        text: &mut Text<'_>,
    ) -> Result<Vec<Passage>> {
        let mut passages = Vec::<Passage>::new();
        for chunk in best_chunks(about, chunks, text) {
            let occurrences =
                self.occurrences(about, chunks[text.first_chunk + chunk], text, chunk)?;
            let offsets = text.extent(chunk..chunk + 1);
            let (_, analysis) = text.annotated(offsets.clone())?;
            let nearby = definitions_near(analysis, &offsets);
            for occurrence in occurrences {
                let holder = holder_of(&nearby, occurrence.offsets.start);
                let offsets = holder.map_or(&offsets, |(offsets, _)| offsets);
                let is_same = |passage: &Passage| {
                    passage.offsets.end == offsets.end
                        && passage.heading.is_some() == holder.is_some()
                };
                let position = passages.iter().rposition(is_same).unwrap_or_else(|| {
                    let heading = holder.map(|(_, definition)| Heading {
                        name: definition.span.range(),
                        tag: tag_of(definition, analysis),
                    });
                    passages.push(Passage {
                        heading,
                        offsets: offsets.clone(),
                        occurrences: Vec::new(),
                    });
                    passages.len() - 1
                });
                passages[position].occurrences.push(occurrence);
            }
        }
        if let Some(kinds) = &about.question.kinds {
            passages.retain(|passage| {
                passage.heading.as_ref().is_some_and(|heading| kinds.contains(&heading.tag.kind))
            });
        }
        Ok(passages)
    }

    /// The occurrences in one chunk, ascending.
    pub fn occurrences(
        &mut self,
        about: &About<'_>,
        present: ChunkWords,
        text: &mut Text<'_>,
        chunk: usize,
    ) -> Result<Vec<Occurrence>> {
        /// A line of minified code may be megabytes long.
        const MAX_OCCURRENCES_PER_WORD: usize = 256;
        let offsets = text.load(chunk..chunk + 1)?;
        let bytes = &text.bytes()[offsets.clone()];
        lower_into(bytes, &mut self.lowered);
        let mut occurrences = Vec::new();
        for (word, matcher) in about.words.iter().enumerate() {
            let limit = occurrences.len() + MAX_OCCURRENCES_PER_WORD;
            if present.anywhere >> word & 1 == 0 && !matcher.is_prefix_only {
                continue;
            }
            self.finder.find(matcher, bytes, &self.lowered, |found, likeness| {
                if occurrences.len() < limit {
                    let line_start = offsets.start + line_start(bytes, found.start);
                    let offsets = offsets.start + found.start..offsets.start + found.end;
                    occurrences.push(Occurrence { word, likeness, offsets, line_start });
                }
            });
        }
        occurrences.sort_unstable_by_key(|occurrence| (occurrence.offsets.start, occurrence.word));
        let places = about.question.places;
        if places != Roles::TOKEN {
            let (_, analysis) = text.annotated(offsets)?;
            let role_at =
                |offset| region_at(analysis, offset).map_or(Roles::CODE, Roles::of_region);
            occurrences.retain(|occurrence| role_at(occurrence.offsets.start).intersects(places));
        }
        Ok(occurrences)
    }
}

/// The chunks of `text` to read, ascending.
fn best_chunks(about: &About<'_>, chunks: &[ChunkWords], text: &Text<'_>) -> Vec<usize> {
    let words_in = |chunk: usize| chunks[text.first_chunk + chunk];
    let mut best: Vec<usize> =
        text.all_chunks().filter(|&chunk| words_in(chunk).anywhere != 0).collect();
    if best.len() > MAX_CHUNKS {
        let weight = |chunk: usize| {
            let ChunkWords { anywhere, defined } = words_in(chunk);
            about.weight_of(anywhere) + about.weight_of(defined)
        };
        // Weights are not negative, so their bits sort as they do.
        best.sort_by_cached_key(|&chunk| Reverse(weight(chunk).to_bits()));
        best.truncate(MAX_CHUNKS);
        best.sort_unstable();
    }
    best
}

/// The functions, types and other prominent definitions that reach into `offsets`, each with its own
/// offsets from its comment on.
fn definitions_near<'a>(
    analysis: &'a Analysis,
    offsets: &Range<usize>,
) -> Vec<(Range<usize>, &'a Definition)> {
    let is_near = |definition: &&Definition| {
        let extent = definition.extent.range();
        definition.kind.is_prominent()
            && extent.end > offsets.start
            && extent.start < offsets.end + offsets.len()
    };
    let with_comment = |definition: &'a Definition| {
        let Range { mut start, end } = definition.extent.range();
        let before = analysis.regions.partition_point(|region| region.span.range().end <= start);
        for region in analysis.regions[..before].iter().rev() {
            let span = region.span.range();
            if start - span.end > MAX_COMMENT_GAP {
                break;
            }
            if region.kind == RegionKind::Comment {
                start = span.start;
            }
        }
        (start..end, definition)
    };
    let mut previous_end = 0;
    let mut near: Vec<_> = analysis.definitions.iter().filter(is_near).map(with_comment).collect();
    // A comment inside the definition before belongs to that one.
    for (offsets, definition) in &mut near {
        if previous_end <= definition.extent.range().start {
            offsets.start = offsets.start.max(previous_end);
        }
        previous_end = offsets.end;
    }
    near
}

/// The outermost function around `offset`, or else the innermost other definition.
fn holder_of<'n, 'a>(
    nearby: &'n [(Range<usize>, &'a Definition)],
    offset: usize,
) -> Option<&'n (Range<usize>, &'a Definition)> {
    let mut holders = nearby.iter().filter(|(offsets, _)| offsets.contains(&offset));
    holders
        .clone()
        .find(|(_, definition)| definition.kind.opens_scope())
        .or_else(|| holders.next_back())
}
