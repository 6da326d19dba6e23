//! What the postings of one segment say about the words of a question.

use std::ops::ControlFlow;

use srcdex_api::search::ReadStats;
use srcdex_reader::{Index, Result};
use srcdex_store::segment::{ChunkOwners, OPENING_TERM, Roles, Segment};

use super::words::{Likeness, Word, WordFinder};
use crate::work::read_postings;

/// How much of one word a blob has. Each term counts once for each chunk that has it.
#[derive(Clone, Copy, Default)]
pub(super) struct WordCount {
    pub same: u16,
    pub loose: u16,
    /// Of those, the names that are defined there, and are visible outside one function.
    pub defined: u16,
}

impl WordCount {
    pub fn is_zero(self) -> bool {
        self.same == 0 && self.loose == 0
    }
}

/// The words in one chunk, a bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct ChunkWords {
    pub anywhere: u32,
    pub defined: u32,
}

pub(super) struct SegmentCounts<'a> {
    /// By blob, then by word.
    counts: Vec<WordCount>,
    word_count: usize,
    pub chunks: Vec<ChunkWords>,
    pub owners: ChunkOwners<'a>,
}

impl<'a> SegmentCounts<'a> {
    /// Counts the occurrences in `places`.
    pub fn of(
        index: &Index,
        segment: &'a Segment,
        words: &[Word],
        places: Roles,
        work: &mut ReadStats,
    ) -> Result<SegmentCounts<'a>> {
        let owners = segment.chunk_owners()?;
        let count_bytes = segment.blob_count() * words.len() * size_of::<WordCount>();
        index.reserve_memory(count_bytes + segment.chunk_count() * size_of::<ChunkWords>())?;
        let mut counts = vec![WordCount::default(); segment.blob_count() * words.len()];
        let mut chunks = vec![ChunkWords::default(); segment.chunk_count()];
        let mut blob_of_chunk = vec![0; segment.chunk_count()];
        for blob in 0..segment.blob_count() as u32 {
            blob_of_chunk.get_mut(owners.chunks_of(blob)).unwrap_or_default().fill(blob);
        }
        let counts_definitions = places.intersects(Roles::CODE);
        let mut finder = WordFinder::default();
        for (number, word) in words.iter().enumerate() {
            index.check_cancelled()?;
            let [mut same, mut loose] = [const { Vec::new() }; 2];
            let mut blocks = Vec::new();
            for bounds in word.bounds() {
                blocks.extend(bounds.blocks(segment)?);
            }
            blocks.sort();
            blocks.dedup();
            work.term_blocks += blocks.len() as u64;
            // A zero byte stands for the start of a term.
            let needle = [if word.is_prefix_only { &b"\0"[..] } else { b"" }, word.root()].concat();
            segment.scan_terms(&blocks, &needle, |term| {
                let text =
                    if term.text.len() == term.folded.len() { term.text } else { term.folded };
                // Which other terms a block has must not matter.
                let is_word = match word.is_prefix_only {
                    true => term.folded.starts_with(word.root()),
                    false => term.text.first().is_some_and(|&first| first > OPENING_TERM),
                };
                match finder.likeness(word, text, term.folded).filter(|_| is_word) {
                    Some(Likeness::Same) => same.push(term.postings),
                    Some(Likeness::Loose) => loose.push(term.postings),
                    None => {}
                }
                ControlFlow::Continue(())
            })?;
            for (lists, is_same) in [(same, true), (loose, false)] {
                read_postings(work, segment, &lists, |chunk, roles| {
                    let is_wanted = roles.intersects(places);
                    let is_defined = counts_definitions
                        & roles.intersects(Roles::DEFINITION)
                        & roles.intersects(Roles::SHARED);
                    let count = &mut counts[blob_of_chunk[chunk] as usize * words.len() + number];
                    count.same = count.same.saturating_add(u16::from(is_wanted & is_same));
                    count.loose = count.loose.saturating_add(u16::from(is_wanted & !is_same));
                    count.defined = count.defined.saturating_add(u16::from(is_defined));
                    chunks[chunk].anywhere |= u32::from(is_wanted) << number;
                    chunks[chunk].defined |= u32::from(is_defined) << number;
                })?;
            }
        }
        Ok(SegmentCounts { counts, word_count: words.len(), chunks, owners })
    }

    /// The count of each word in a blob.
    #[inline]
    pub fn of_blob(&self, blob: u32) -> &[WordCount] {
        let start = blob as usize * self.word_count;
        self.counts.get(start..start + self.word_count).unwrap_or_default()
    }
}
