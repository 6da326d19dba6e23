//! The vocabulary: every term, ascending by its lower case and then by its own bytes.
//!
//! Terms come in blocks of 64. A block starts with a varint for where its terms' postings start,
//! and a byte that is 1 if they are all ASCII. Each
//! term is then:
//!
//! ```text
//! varint   the bytes that it shares with the term before it in the block
//! varint   the number of its other bytes; then those
//! varint   step << 2 | changed << 1 | more, where `step` is the zigzag-coded distance of its first
//!          chunk from the previous term's (at first, from 0)
//! byte     if changed: its roles there, which are otherwise the previous term's (at first, none)
//! varint   if more: the size of its other postings, which follow the previous term's
//! ```
//!
//! Each block has a signature. Its keys are the trigrams of its terms, in lower case and with a
//! zero byte appended; each key ends in one more. That is how a substring finds the terms that hold it.

use std::ops::{ControlFlow, Range};

use fixedbitset::FixedBitSet;
use srcdex_syntax::words::fold_into;
use zerocopy::little_endian::U32;

use super::postings::{Posting, Postings};
use super::signature;
use super::{Segment, section};
use crate::container::partition_point;
use crate::error::Result;
use crate::varint;

pub(super) const BLOCK_TERMS: usize = 64;

pub(super) fn trigrams(bytes: &[u8]) -> impl Iterator<Item = [u8; 4]> {
    bytes.array_windows().map(|&[a, b, c]| [a, b, c, 0])
}

/// A term of the vocabulary.
pub struct Term<'a> {
    /// As it is written.
    pub text: &'a [u8],
    /// In lower case.
    pub folded: &'a [u8],
    /// Where it occurs.
    pub postings: Postings,
}

impl Segment {
    /// The number of blocks of terms.
    pub fn term_block_count(&self) -> usize {
        self.file.count::<U32>(section::TERM_BLOCK_OFFSETS).saturating_sub(1)
    }

    /// The blocks that may hold a term whose lower case is at least `low` and less than `high`.
    pub fn term_blocks_between(&self, low: &[u8], high: &[u8]) -> Result<Range<usize>> {
        let (mut head, mut buffer) = (Vec::new(), Vec::new());
        let mut starts_before = |block: usize, bound: &[u8]| {
            let mut input =
                self.term_blocks(block..block + 1, &mut buffer)?.next().unwrap_or_default();
            let first = varint::take(&mut input)
                .and(input.split_off_first())
                .and(varint::take(&mut input))
                .and(varint::take_bytes(&mut input))
                .ok_or_else(|| self.file.damaged("a block of terms is malformed"))?;
            head.clear();
            fold_into(first, &mut head);
            Ok(head[..] < *bound)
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

    /// Removes from `blocks` most of those where no term's lower case holds `folded`.
    /// A zero byte stands for the end of the term.
    pub fn retain_term_blocks(&self, folded: &[u8], blocks: &mut FixedBitSet) -> Result<()> {
        signature::retain(&self.file, section::TERM_SIGNATURES, trigrams(folded), blocks)
    }

    /// Visits the terms of `blocks`, which are ascending, until `visit` breaks.
    pub fn scan_terms(
        &self,
        blocks: &[usize],
        mut visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        let (mut buffer, mut spelling) = (Vec::new(), Spelling::default());
        for run in blocks.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(64)) {
            for block in self.term_blocks(run[0]..run[0] + run.len(), &mut buffer)? {
                let flow = scan_block(block, &mut spelling, &mut visit);
                if flow
                    .ok_or_else(|| self.file.damaged("a block of terms is malformed"))?
                    .is_break()
                {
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
        self.file.read_items((section::TERM_BLOCK_OFFSETS, section::TERM_BLOCKS), blocks, buffer)
    }
}

/// The term that is being read, in both cases. Each is followed by room to copy into.
#[derive(Default)]
struct Spelling {
    text: Vec<u8>,
    folded: Vec<u8>,
    unusual: Vec<u8>,
}

#[inline]
fn scan_block(
    mut input: &[u8],
    spelling: &mut Spelling,
    mut visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
) -> Option<ControlFlow<()>> {
    const STRIDE: usize = 32;
    let Spelling { text, folded, unusual } = spelling;
    for room in [&mut *text, &mut *folded] {
        room.resize(room.len().max(input.len() + STRIDE), 0);
    }
    let mut postings_end = varint::take(&mut input)? as usize;
    let (is_ascii, mut first) = (*input.split_off_first()? == 1, Posting::ORIGIN);
    while !input.is_empty() {
        let (shared, length) =
            (varint::take(&mut input)? as usize, varint::take(&mut input)? as usize);
        let end = shared + length;
        match input.first_chunk::<STRIDE>().filter(|_| length <= STRIDE) {
            // A copy of fixed size needs no call and no branch.
            Some(stride) => {
                *text.get_mut(shared..)?.first_chunk_mut()? = *stride;
                let lower: &mut [u8; STRIDE] = folded.get_mut(shared..)?.first_chunk_mut()?;
                *lower = *stride;
                lower.make_ascii_lowercase();
            }
            None => {
                let rest = input.get(..length)?;
                text.get_mut(shared..end)?.copy_from_slice(rest);
                folded[shared..end].copy_from_slice(rest);
                folded[shared..end].make_ascii_lowercase();
            }
        }
        input = &input[length..];
        if !is_ascii {
            unusual.clear();
            fold_into(&text[..end], unusual);
        }
        let rest_bytes;
        (first, rest_bytes) = first.take_first(&mut input)?;
        let postings = Postings { first, rest: postings_end..postings_end + rest_bytes };
        postings_end += rest_bytes;
        if visit(Term {
            text: &text[..end],
            folded: if is_ascii { &folded[..end] } else { unusual },
            postings,
        })
        .is_break()
        {
            return Some(ControlFlow::Break(()));
        }
    }
    Some(ControlFlow::Continue(()))
}
