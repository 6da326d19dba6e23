//! The lines that answer a question.

use std::ops::Range;

use srcdex_api::Tag;
use srcdex_reader::Result;
use srcdex_reader::text::Text;

use super::About;
use super::passages::{Occurrence, Passage, PassageReader};

/// How many passages of a file are shown, and how many lines of each beside its heading.
const MAX_PASSAGES: usize = 2;
const MAX_LINES: usize = 3;
/// A passage is shown if it scores at least this share of the file's best.
const MIN_SHARE: f32 = 0.7;

/// The lines to show of one passage.
pub(in crate::searcher) struct Excerpt {
    /// An empty one marks a heading that has no word of the question.
    pub marks: Vec<Range<usize>>,
    /// The offset of its name, and what that is defined as.
    pub heading: Option<(usize, Tag)>,
}

impl About<'_> {
    /// The best passages of a text in the segment at `position`, the best first.
    pub(in crate::searcher) fn excerpts(
        &self,
        position: usize,
        text: &mut Text<'_>,
    ) -> Result<Vec<Excerpt>> {
        let Some(counts) = &self.segments[position] else { return Ok(Vec::new()) };
        let passages = PassageReader::default().read(self, &counts.chunks, text)?;
        let mut scored: Vec<_> =
            passages.into_iter().map(|passage| (self.passage_score(&passage), passage)).collect();
        scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let threshold = scored.first().map_or(0.0, |(best, _)| best * MIN_SHARE);
        let shown = scored.into_iter().take(MAX_PASSAGES).filter(|(score, _)| *score >= threshold);
        Ok(shown.map(|(_, passage)| self.excerpt(passage)).collect())
    }

    /// Marks every word of the question in a text, and the headings of its excerpts.
    pub(in crate::searcher) fn mark_all(
        &self,
        position: usize,
        text: &mut Text<'_>,
        marks: &mut Vec<Range<usize>>,
    ) -> Result<()> {
        let Some(counts) = &self.segments[position] else { return Ok(()) };
        marks.extend(self.excerpts(position, text)?.into_iter().flat_map(|excerpt| excerpt.marks));
        let mut reader = PassageReader::default();
        for chunk in text.all_chunks() {
            let present = counts.chunks[text.first_chunk + chunk];
            if present.anywhere != 0 || self.words.iter().any(|word| word.is_prefix_only) {
                let occurrences = reader.occurrences(self, present, text, chunk)?;
                marks.extend(occurrences.into_iter().map(|occurrence| occurrence.offsets));
            }
        }
        Ok(())
    }

    fn excerpt(&self, passage: Passage) -> Excerpt {
        let name = passage.heading.as_ref().map(|heading| heading.name.clone());
        let mut lines: Vec<&[Occurrence]> = passage.lines().collect();
        let words_of = |line: &[Occurrence]| {
            line.iter().fold(0, |words, occurrence| words | 1 << occurrence.word)
        };
        let is_heading = |line: &[Occurrence]| {
            name.as_ref().is_some_and(|name| {
                line.iter().any(|occurrence| name.contains(&occurrence.offsets.start))
            })
        };
        let mut shown: Vec<&[Occurrence]> = lines.extract_if(.., |line| is_heading(line)).collect();
        let mut marks = Vec::from_iter(
            name.iter().filter(|_| shown.is_empty()).map(|name| name.start..name.start),
        );
        for _ in 0..MAX_LINES {
            // A word that no line has shown yet counts twice.
            let seen = shown.iter().fold(0, |seen, line| seen | words_of(line));
            let worth = |line: &[Occurrence]| {
                self.weight_of(words_of(line)) + self.weight_of(words_of(line) & !seen)
            };
            let best =
                (0..lines.len()).rev().max_by(|&a, &b| worth(lines[a]).total_cmp(&worth(lines[b])));
            shown.extend(best.map(|best| lines.remove(best)));
        }
        marks.extend(shown.into_iter().flatten().map(|occurrence| occurrence.offsets.clone()));
        Excerpt { marks, heading: passage.heading.map(|heading| (heading.name.start, heading.tag)) }
    }
}
