//! The vocabulary: every term, ascending by its lower case and then by its own bytes, in the blocks
//! of `term_block.rs`.
//!
//! Each block has a signature. Its keys are the trigrams of its terms, in lower case and with a
//! zero byte appended; a fourth byte, zero, completes each key. Substring searches use
//! signatures to skip blocks.

use std::ops::{ControlFlow, Range};

use fixedbitset::FixedBitSet;
use memchr::memmem::Finder;
use srcdex_syntax::words::fold_into;
use zerocopy::little_endian::U32;

use super::block_summary::{BlockSummary, length_bits};
use super::term_block::{Block, ScanBuffers, Term};
use super::{FuzzyFilter, Segment, section, signature};
use crate::container::partition_point;
use crate::error::Result;

const MALFORMED: &str = "a block of terms is malformed";
/// Reading the blocks between two that are at most this far apart costs less than another read.
const MAX_GAP: usize = 3;
const MAX_BLOCKS_PER_READ: usize = 16;

pub(super) fn trigrams(bytes: &[u8]) -> impl Iterator<Item = [u8; 4]> {
    bytes.array_windows().map(|&[a, b, c]| [a, b, c, 0])
}

impl Segment {
    /// The number of blocks of terms.
    pub fn term_block_count(&self) -> usize {
        self.file.count::<U32>(section::TERM_BLOCK_OFFSETS).saturating_sub(1)
    }

    /// The blocks that may hold a term whose lower case is at least `low` and less than `high`.
    pub fn term_blocks_between(&self, low: &[u8], high: &[u8]) -> Result<Range<usize>> {
        let count = self.term_block_count();
        let after = partition_point(0..count, |block| self.starts_before(block, low))?;
        // Most ranges end in the block where they start.
        let end = match after < count && self.starts_before(after, high)? {
            true => partition_point(after + 1..count, |block| self.starts_before(block, high))?,
            false => after,
        };
        Ok(after.saturating_sub(1)..end)
    }

    /// Whether the lower case of a block's first term comes before `bound`.
    fn starts_before(&self, block: usize, bound: &[u8]) -> Result<bool> {
        if self.file.count::<BlockSummary>(section::BLOCK_SUMMARIES) > 0 {
            let summary: &BlockSummary = self.file.record(section::BLOCK_SUMMARIES, block)?;
            if let Some(is_before) = summary.starts_before(bound) {
                return Ok(is_before);
            }
        }
        let mut buffer = Vec::new();
        let bytes = self.term_blocks(block..block + 1, &mut buffer)?.next().unwrap_or_default();
        let first = Block::read(bytes).and_then(Block::first_term);
        let mut folded = Vec::new();
        fold_into(first.ok_or_else(|| self.file.damaged(MALFORMED))?, &mut folded);
        Ok(folded[..] < *bound)
    }

    /// Drops some of the `blocks` in which no term passes `filter`.
    pub fn retain_fuzzy_blocks(&self, filter: &FuzzyFilter, blocks: &mut Vec<usize>) -> Result<()> {
        let summaries: &[BlockSummary] = self.file.all(section::BLOCK_SUMMARIES)?;
        let lengths = length_bits(filter.lengths());
        blocks.retain(|&block| match summaries.get(block..block + 2) {
            Some([summary, next]) => summary.has_length(lengths) && summary.may_pass(next, filter),
            _ => true,
        });
        Ok(())
    }

    /// Clears the bits of blocks in which no lower-case term contains `folded`. Some false positives
    /// remain. A zero byte stands for the end of the term.
    pub fn retain_term_blocks(&self, folded: &[u8], blocks: &mut FixedBitSet) -> Result<()> {
        signature::retain(&self.file, section::TERM_SIGNATURES, trigrams(folded), blocks)
    }

    /// Visits terms of `blocks`, which are ascending, until `visit` breaks. It visits at least those
    /// whose lower case contains `needle`. A zero byte in `needle` stands for either end of the term.
    pub fn scan_terms(
        &self,
        blocks: &[usize],
        needle: &[u8],
        mut visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut buffers = ScanBuffers::default();
        let finder = Finder::new(needle);
        self.scan_blocks(blocks, |block| block.scan(&finder, |_| true, &mut buffers, &mut visit))
    }

    /// Like [`Segment::scan_terms`], for the terms that pass `filter`.
    pub fn scan_fuzzy_terms(
        &self,
        blocks: &[usize],
        filter: &FuzzyFilter,
        mut visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut buffers = ScanBuffers::default();
        self.scan_blocks(blocks, |block| block.scan_fuzzy(filter, &mut buffers, &mut visit))
    }

    fn scan_blocks(
        &self,
        blocks: &[usize],
        mut scan: impl FnMut(Block<'_>) -> Option<ControlFlow<()>>,
    ) -> Result<()> {
        let mut buffer = Vec::new();
        let runs = blocks.chunk_by(|a, b| b - a <= MAX_GAP);
        for run in runs.flat_map(|run| run.chunks(MAX_BLOCKS_PER_READ)) {
            let span = run[0]..run[run.len() - 1] + 1;
            let mut wanted = run.iter().peekable();
            for (number, bytes) in span.clone().zip(self.term_blocks(span, &mut buffer)?) {
                if wanted.next_if_eq(&&number).is_none() {
                    continue;
                }
                let flow = Block::read(bytes).and_then(&mut scan);
                if flow.ok_or_else(|| self.file.damaged(MALFORMED))?.is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn term_blocks<'a>(
        &'a self,
        blocks: Range<usize>,
        buffer: &'a mut Vec<u8>,
    ) -> Result<impl Iterator<Item = &'a [u8]>> {
        self.file.read_items(section::TERM_BLOCK_OFFSETS, section::TERM_BLOCKS, blocks, buffer)
    }
}
