//! How well the text of a file answers a question.
//!
//! Each part of a score is a sum over the question's words, of the word's weight times a share of at
//! most 1. The constants here and in `path_scorer.rs` were fitted with `cargo xtask relevance`.

use super::About;
use super::counts::WordCount;
use super::passages::{Occurrence, Passage};
use super::words::Likeness;

/// BM25's `k1` and `b`, for a whole file.
const SATURATION: f32 = 3.0;
const LENGTH_NORMALISATION: f32 = 0.3;
/// For defining names that have the word.
const DEFINED: f32 = 0.15;
/// For the best function or type, whose name counts as much as its comment and body.
const BEST_PASSAGE: f32 = 0.5;
const USUAL_PASSAGE_BYTES: f32 = 1500.0;
const BEST_LINE: f32 = 0.45;
/// For two neighbours in the question that are neighbours in the text, as in `retry_count`.
const PAIR: f32 = 0.6;
const MAX_PAIR_GAP_BYTES: usize = 2;

/// Grows from 0 towards 1, and is a half at `half`.
fn saturate(count: f32, half: f32) -> f32 {
    count / (count + half)
}

impl About<'_> {
    /// The part of a score that the postings give.
    #[inline]
    pub(super) fn content_score(&self, counts: &[WordCount], chunks: usize) -> f32 {
        let length = chunks as f32 / self.mean_chunks;
        let half = SATURATION * (1.0 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * length);
        let of_word = |(count, weight): (&WordCount, &f32)| {
            let frequency =
                f32::from(count.same) + Likeness::Loose.share() * f32::from(count.loose);
            weight
                * (saturate(frequency, half) + DEFINED * saturate(f32::from(count.defined), half))
        };
        counts.iter().zip(&self.weights).map(of_word).sum()
    }

    /// The part that takes reading the file.
    pub(super) fn text_score(&self, passages: &[Passage]) -> f32 {
        let best_passage =
            passages.iter().map(|passage| self.passage_score(passage)).fold(0.0, f32::max);
        let lines = passages.iter().flat_map(Passage::lines);
        let best_line = lines.map(|line| self.weighted_shares(line.iter())).fold(0.0, f32::max);
        BEST_PASSAGE * best_passage + BEST_LINE * best_line + PAIR * self.pair_score(passages)
    }

    pub(super) fn passage_score(&self, passage: &Passage) -> f32 {
        let mut frequencies = [0.0; super::words::MAX_WORDS];
        for occurrence in &passage.occurrences {
            frequencies[occurrence.word] += occurrence.likeness.share();
        }
        let half = 0.5 + 0.5 * passage.offsets.len() as f32 / USUAL_PASSAGE_BYTES;
        let body = self
            .weights
            .iter()
            .zip(frequencies)
            .map(|(weight, count)| weight * saturate(count, half));
        let name = passage.heading.as_ref().map_or(0.0, |heading| {
            let is_in_name =
                |occurrence: &&Occurrence| heading.name.contains(&occurrence.offsets.start);
            let in_name: Vec<&Occurrence> = passage.occurrences.iter().filter(is_in_name).collect();
            // An identifier of the question overlaps its own parts.
            let is_covered =
                |at: &usize| in_name.iter().any(|occurrence| occurrence.offsets.contains(at));
            let covered = heading.name.clone().filter(is_covered).count();
            self.weighted_shares(in_name.into_iter())
                * (covered as f32 / heading.name.len() as f32).min(1.0)
        });
        body.sum::<f32>() + name
    }

    /// Each word counts once, by its best occurrence.
    fn weighted_shares<'o>(&self, occurrences: impl Iterator<Item = &'o Occurrence>) -> f32 {
        let [mut same, mut any] = [0; 2];
        for Occurrence { word, likeness, .. } in occurrences {
            same |= u32::from(*likeness == Likeness::Same) << word;
            any |= 1 << word;
        }
        self.weight_of(same) + Likeness::Loose.share() * self.weight_of(any & !same)
    }

    fn pair_score(&self, passages: &[Passage]) -> f32 {
        // By the first of the two words.
        let mut counts = [0.0; super::words::MAX_WORDS];
        for [a, b] in passages.iter().flat_map(|passage| passage.occurrences.array_windows()) {
            let gap = b.offsets.start.checked_sub(a.offsets.end);
            if a.word.abs_diff(b.word) == 1 && gap.is_some_and(|gap| gap <= MAX_PAIR_GAP_BYTES) {
                counts[a.word.min(b.word)] += 1.0;
            }
        }
        let pairs = self.weights.array_windows().zip(counts);
        pairs.map(|([a, b], count)| a.midpoint(*b) * saturate(count, 1.0)).sum()
    }
}
