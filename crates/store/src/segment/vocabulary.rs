//! The vocabulary: every term, ascending by its lower case and then by its own bytes.
//!
//! Terms come in blocks of 64, whose text can be searched without reading the rest:
//!
//! ```text
//! byte     the number of terms, plus 128 if some are not ASCII
//! varint   the size of the lengths; then for each term a varint of the bytes that it shares with
//!          the one before, and one of the number of its other bytes
//! varint   the size of those other bytes; then the bytes
//! varint   where the terms' postings start; then for each term:
//!   varint   step << 2 | changed << 1 | more, where `step` is the zigzag-coded distance of its
//!            first chunk from the previous term's (at first, from 0)
//!   byte     if changed: its roles there, which are otherwise the previous term's (at first, none)
//!   varint   if more: the size of its other postings, which follow the previous term's
//! ```
//!
//! Each block has a signature. Its keys are the trigrams of its terms, in lower case and with a
//! zero byte appended; a fourth byte, zero, completes each key. Substring searches use
//! signatures to skip blocks.

use std::ops::{ControlFlow, Range};

use fixedbitset::FixedBitSet;
use memchr::memmem::Finder;
use srcdex_syntax::words::fold_into;
use zerocopy::little_endian::U32;

use super::postings::{Posting, Postings};
use super::signature;
use super::{Segment, section};
use crate::container::partition_point;
use crate::error::Result;
use crate::varint;

pub(super) const BLOCK_TERMS: usize = 64;
pub(super) const NOT_ASCII: u8 = 128;
const MALFORMED: &str = "a block of terms is malformed";

pub(super) fn trigrams(bytes: &[u8]) -> impl Iterator<Item = [u8; 4]> {
    bytes.array_windows().map(|&[a, b, c]| [a, b, c, 0])
}

/// A term of the vocabulary.
#[allow(missing_docs, reason = "the names say it")]
pub struct Term<'a> {
    /// As it is written.
    pub text: &'a [u8],
    /// In lower case.
    pub folded: &'a [u8],
    pub postings: Postings,
}

impl Segment {
    /// The number of blocks of terms.
    pub fn term_block_count(&self) -> usize {
        self.file.count::<U32>(section::TERM_BLOCK_OFFSETS).saturating_sub(1)
    }

    /// The blocks that may hold a term whose lower case is at least `low` and less than `high`.
    pub fn term_blocks_between(&self, low: &[u8], high: &[u8]) -> Result<Range<usize>> {
        let mut head = Vec::new();
        let mut buffer = Vec::new();
        let mut starts_before = |block: usize, bound: &[u8]| {
            head.clear();
            self.first_term(block, &mut buffer, &mut head).map(|()| head[..] < *bound)
        };
        let count = self.term_block_count();
        let after = partition_point(0..count, |block| starts_before(block, low))?;
        // Most ranges end in the block where they start.
        let end = match after < count && starts_before(after, high)? {
            true => partition_point(after + 1..count, |block| starts_before(block, high))?,
            false => after,
        };
        Ok(after.saturating_sub(1)..end)
    }

    /// Appends the lower case of a block's first term to `out`.
    fn first_term(&self, block: usize, buffer: &mut Vec<u8>, out: &mut Vec<u8>) -> Result<()> {
        let bytes = self.term_blocks(block..block + 1, buffer)?.next().unwrap_or_default();
        let first = Block::read(bytes).and_then(Block::first_term);
        fold_into(first.ok_or_else(|| self.file.damaged(MALFORMED))?, out);
        Ok(())
    }

    /// Filters `blocks`, which are ascending: drops long runs whose terms all share a lower-case
    /// prefix that `may_start` rejects.
    pub fn term_blocks_starting(
        &self,
        blocks: &[usize],
        may_start: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<usize>> {
        /// Reading this many blocks costs about as much as testing their prefix.
        const MIN_SPLIT: usize = 8;
        let mut kept = Vec::new();
        let mut buffer = Vec::new();
        let mut first_of = |block: Option<&usize>| {
            let mut head = Vec::new();
            block
                .map_or(Ok(()), |&block| self.first_term(block, &mut buffer, &mut head))
                .map(|()| head)
        };
        // Each run comes with its first term and the next run's, of which the last has none.
        let mut runs = vec![(blocks, first_of(blocks.first())?, Vec::new())];
        while let Some((run, low, high)) = runs.pop() {
            let shared = low.iter().zip(&high).take_while(|(a, b)| a == b).count();
            if !may_start(&low[..shared]) {
                continue;
            }
            if run.len() <= MIN_SPLIT {
                kept.extend(run);
                continue;
            }
            let (front, back) = run.split_at(run.len() / 2);
            let middle = first_of(back.first())?;
            runs.extend([(back, middle.clone(), high), (front, low, middle)]);
        }
        Ok(kept)
    }

    /// Clears the bits of blocks in which no lower-case term contains `folded`. Some false positives
    /// remain. A zero byte stands for the end of the term.
    pub fn retain_term_blocks(&self, folded: &[u8], blocks: &mut FixedBitSet) -> Result<()> {
        signature::retain(&self.file, section::TERM_SIGNATURES, trigrams(folded), blocks)
    }

    /// Visits terms of `blocks`, which are ascending, until `visit` breaks. It visits at least those
    /// of up to `max_chars` characters whose lower case contains `needle`. A zero byte in `needle`
    /// stands for either end of the term.
    pub fn scan_terms(
        &self,
        blocks: &[usize],
        needle: &[u8],
        max_chars: Option<usize>,
        mut visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut buffer = Vec::new();
        let mut buffers = ScanBuffers::default();
        let finder = Finder::new(needle);
        for run in blocks.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(32)) {
            for block in self.term_blocks(run[0]..run[0] + run.len(), &mut buffer)? {
                let block = Block::read(block).ok_or_else(|| self.file.damaged(MALFORMED))?;
                if max_chars.is_some_and(|max_chars| block.are_all_longer(max_chars)) {
                    continue;
                }
                let flow = block.scan(&finder, &mut buffers, &mut visit);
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

/// A block's terms in full, in both cases, with a zero byte before and after each.
#[derive(Default)]
struct ScanBuffers {
    /// Past the last term, these two have spare capacity.
    text: Vec<u8>,
    lowered: Vec<u8>,
    non_ascii: Vec<u8>,
}

struct Block<'a> {
    count: usize,
    is_ascii: bool,
    lengths: &'a [u8],
    /// The terms' suffixes, and then `postings`.
    bytes: &'a [u8],
    postings: &'a [u8],
}

impl<'a> Block<'a> {
    #[inline]
    fn read(mut input: &'a [u8]) -> Option<Block<'a>> {
        let head = *input.split_off_first()?;
        let count = usize::from(head & !NOT_ASCII);
        let lengths = varint::take_bytes(&mut input)?;
        let size = varint::take(&mut input)? as usize;
        if count > BLOCK_TERMS {
            return None;
        }
        let postings = input.get(size..)?;
        Some(Block { count, is_ascii: head < NOT_ASCII, lengths, bytes: input, postings })
    }

    fn first_term(mut self) -> Option<&'a [u8]> {
        varint::take(&mut self.lengths)?;
        self.bytes.get(..varint::take(&mut self.lengths)? as usize)
    }

    /// Whether the stored lengths prove that every term has more than `max_chars` characters.
    fn are_all_longer(&self, max_chars: usize) -> bool {
        let (pairs, _) = self.lengths.as_chunks();
        let lengths = pairs.iter().map(|&[shared, suffix]: &[u8; 2]| shared.saturating_add(suffix));
        // If the lengths are all below 128, each takes one byte.
        self.is_ascii
            && self.lengths.is_ascii()
            && lengths.min().is_some_and(|shortest| usize::from(shortest) > max_chars)
    }

    /// Expands the terms into `text`. Returns where each starts, and then the end.
    fn decode_terms(&self, text: &mut Vec<u8>) -> Option<[usize; BLOCK_TERMS + 1]> {
        // Copies of fixed size need no call and no branch.
        const SHARED: usize = 64;
        const SUFFIX: usize = 32;
        let mut lengths = self.lengths;
        let mut bytes = self.bytes;
        let mut starts = [1; BLOCK_TERMS + 1];
        let mut previous = 1;
        let mut at = 1;
        for next in &mut starts[1..=self.count] {
            let (shared, suffix) = match lengths.first_chunk() {
                Some(&[shared, suffix]) if (shared | suffix) < 0x80 => {
                    lengths = &lengths[2..];
                    (usize::from(shared), usize::from(suffix))
                }
                _ => (varint::take(&mut lengths)? as usize, varint::take(&mut lengths)? as usize),
            };
            (previous + shared <= at && suffix <= bytes.len()).then_some(())?;
            let end = at + shared + suffix;
            if text.len() <= end + SHARED {
                text.resize(2 * end + 4096, 0);
            }
            match bytes.first_chunk::<SUFFIX>().filter(|_| (shared <= SHARED) & (suffix <= SUFFIX))
            {
                Some(stride) => {
                    let before = *text[previous..].first_chunk::<SHARED>()?;
                    *text[at..].first_chunk_mut()? = before;
                    *text[at + shared..].first_chunk_mut()? = *stride;
                }
                None => {
                    text.copy_within(previous..previous + shared, at);
                    text[at + shared..end].copy_from_slice(&bytes[..suffix]);
                }
            }
            text[end] = 0;
            bytes = &bytes[suffix..];
            previous = at;
            at = end + 1;
            *next = at;
        }
        Some(starts)
    }

    #[inline]
    fn scan(
        mut self,
        needle: &Finder<'_>,
        ScanBuffers { text, lowered, non_ascii }: &mut ScanBuffers,
        mut visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Option<ControlFlow<()>> {
        let starts = self.decode_terms(text)?;
        let text = text.get(..starts[self.count])?;
        lowered.clear();
        lowered.extend(text.iter().map(u8::to_ascii_lowercase));
        let first = Posting::ORIGIN;
        let end = varint::take(&mut self.postings)? as usize;
        let mut postings = Postings { first, tail: end..end };
        let mut decoded = 0;
        while decoded < self.count {
            // Lower-casing may change the length of non-ASCII terms, so all of those are visited.
            let from = starts[decoded] - 1;
            let offset = if self.is_ascii { needle.find(&lowered[from..]) } else { Some(0) };
            let Some(offset) = offset.map(|offset| from + offset) else { break };
            // A match that starts at the separator between two terms belongs to the second.
            while decoded < self.count && starts[decoded] <= offset + 1 {
                let (first, size) = postings.first.take_first(&mut self.postings)?;
                postings = Postings { first, tail: postings.tail.end..postings.tail.end + size };
                decoded += 1;
            }
            let range = starts[decoded - 1]..starts[decoded] - 1;
            let mut folded = &lowered[range.clone()];
            if !self.is_ascii {
                non_ascii.clear();
                fold_into(&text[range.clone()], non_ascii);
                folded = non_ascii;
            }
            if visit(Term { text: &text[range], folded, postings: postings.clone() }).is_break() {
                return Some(ControlFlow::Break(()));
            }
        }
        Some(ControlFlow::Continue(()))
    }
}
