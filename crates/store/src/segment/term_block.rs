//! One block of the vocabulary.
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

use std::ops::ControlFlow;

use memchr::memmem::Finder;
use srcdex_syntax::words::{fold_into, has_char_folding_to_ascii};
use wide::u8x16;

use super::fuzzy_filter::{FuzzyFilter, START_BYTES};

use super::postings::{Posting, Postings};
use crate::varint;

pub(super) const BLOCK_TERMS: usize = 64;
pub(super) const NOT_ASCII: u8 = 128;
/// Terms up to this long are expanded in registers, with no call and no branch.
const SHORT_BYTES: usize = 64;
/// From `SHORT_BYTES - n` on, it is a mask of the first `n` bytes.
const MASKS: [[u8; SHORT_BYTES]; 2] = [[u8::MAX; SHORT_BYTES], [0; SHORT_BYTES]];

/// A term of the vocabulary.
#[allow(missing_docs, reason = "the names say it")]
pub struct Term<'a> {
    /// As it is written.
    pub text: &'a [u8],
    /// In lower case.
    pub folded: &'a [u8],
    pub postings: Postings,
}

/// A block's terms in full, in both cases, with a zero byte before and after each.
#[derive(Default)]
pub(super) struct ScanBuffers {
    /// Past the last term, these two have spare capacity.
    text: Vec<u8>,
    lowered: Vec<u8>,
    non_ascii: Vec<u8>,
}

pub(super) struct Block<'a> {
    count: usize,
    is_ascii: bool,
    lengths: &'a [u8],
    /// The terms' suffixes, and then `postings`.
    bytes: &'a [u8],
    postings: &'a [u8],
}

impl<'a> Block<'a> {
    #[inline]
    pub fn read(mut input: &'a [u8]) -> Option<Block<'a>> {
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

    pub fn first_term(mut self) -> Option<&'a [u8]> {
        varint::take(&mut self.lengths)?;
        self.bytes.get(..varint::take(&mut self.lengths)? as usize)
    }

    /// Visits at least the terms whose lower case contains `needle`, and that `is_wanted` accepts as
    /// they are written. `None` if it is malformed.
    #[inline]
    pub fn scan(
        mut self,
        needle: &Finder<'_>,
        is_wanted: impl Fn(&[u8]) -> bool,
        ScanBuffers { text, lowered, non_ascii }: &mut ScanBuffers,
        mut visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Option<ControlFlow<()>> {
        let starts = decode_terms(self.count, self.lengths, self.bytes, text)?;
        let text = text.get(..starts[self.count])?;
        lowered.clear();
        lowered.extend(text.iter().map(u8::to_ascii_lowercase));
        let mut postings = self.start_postings()?;
        // If lower-casing only ASCII may hide the needle, every term is visited.
        let shows_needle =
            self.is_ascii || needle.needle().is_ascii() && !has_char_folding_to_ascii(text);
        let mut decoded = 0;
        while decoded < self.count {
            let from = starts[decoded] - 1;
            let offset = if shows_needle { needle.find(&lowered[from..]) } else { Some(0) };
            let Some(offset) = offset.map(|offset| from + offset) else { break };
            // A match that starts at the separator between two terms belongs to the second.
            while decoded < self.count && starts[decoded] <= offset + 1 {
                postings = self.next_postings(&postings)?;
                decoded += 1;
            }
            let range = starts[decoded - 1]..starts[decoded] - 1;
            if !is_wanted(&text[range.clone()]) {
                continue;
            }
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

    /// Visits the terms that pass `filter`. It expands only the start of each term, unless one passes.
    #[inline]
    pub fn scan_fuzzy(
        self,
        filter: &FuzzyFilter,
        buffers: &mut ScanBuffers,
        visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Option<ControlFlow<()>> {
        if self.is_ascii && !may_have_term_passing(&self, filter).unwrap_or(true) {
            return Some(ControlFlow::Continue(()));
        }
        self.scan(&Finder::new(&[0]), |term| filter.passes(term), buffers, visit)
    }

    /// The base from which the first term's postings are decoded.
    #[inline]
    fn start_postings(&mut self) -> Option<Postings> {
        let start = varint::take(&mut self.postings)? as usize;
        Some(Postings { first: Posting::ORIGIN, tail: start..start })
    }

    #[inline]
    fn next_postings(&mut self, previous: &Postings) -> Option<Postings> {
        let (first, size) = previous.first.take_first(&mut self.postings)?;
        Some(Postings { first, tail: previous.tail.end..previous.tail.end + size })
    }
}

/// `None` if it cannot tell, because the block ends too soon for whole vectors to be read.
#[multiversion::multiversion(targets("x86_64+avx2+popcnt+bmi2"))]
fn may_have_term_passing(block: &Block, filter: &FuzzyFilter) -> Option<bool> {
    let mut lengths = block.lengths;
    let mut start = u8x16::splat(0);
    let mut offset: usize = 0;
    let mut has_passed = false;
    for _ in 0..block.count {
        let (shared, suffix) = take_lengths(&mut lengths)?;
        let aligned = block.bytes.get(offset.checked_sub(shared)?..)?.first_chunk()?;
        let mask = first_bytes_mask::<START_BYTES>(shared.min(START_BYTES))?;
        start = u8x16::new(*mask).blend(start, u8x16::new(*aligned));
        has_passed |= filter.passes_ascii(start, shared + suffix);
        offset += suffix;
    }
    Some(has_passed)
}

/// Expands the terms into `text`. Returns where each starts, and then the end.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn decode_terms(
    count: usize,
    mut lengths: &[u8],
    suffixes: &[u8],
    text: &mut Vec<u8>,
) -> Option<[usize; BLOCK_TERMS + 1]> {
    let mut starts = [1; BLOCK_TERMS + 1];
    // The start of the last term. Reading it back from `text` would wait for the write.
    let mut term = [0; SHORT_BYTES];
    let mut offset: usize = 0;
    let mut previous = 1;
    let mut at = 1;
    for next in &mut starts[1..=count] {
        let (shared, suffix) = take_lengths(&mut lengths)?;
        let length = shared + suffix;
        // These bytes have the term's suffix at its place in the term.
        let aligned = suffixes.get(offset.checked_sub(shared)?..)?;
        (previous + shared <= at && length <= aligned.len()).then_some(())?;
        if text.len() <= at + length + SHORT_BYTES {
            text.resize(2 * (at + length) + 4096, 0);
        }
        match aligned.first_chunk::<SHORT_BYTES>().filter(|_| length <= SHORT_BYTES) {
            Some(aligned) => {
                let mask = first_bytes_mask::<SHORT_BYTES>(shared)?;
                term = std::array::from_fn(|at| term[at] & mask[at] | aligned[at] & !mask[at]);
                *text[at..].first_chunk_mut()? = term;
            }
            None => {
                text.copy_within(previous..previous + shared, at);
                text[at + shared..at + length].copy_from_slice(&aligned[shared..length]);
                term = *text[at..].first_chunk()?;
            }
        }
        text[at + length] = 0;
        offset += suffix;
        previous = at;
        at += length + 1;
        *next = at;
    }
    Some(starts)
}

#[inline(always)]
fn first_bytes_mask<const N: usize>(count: usize) -> Option<&'static [u8; N]> {
    MASKS.as_flattened().get(SHORT_BYTES.checked_sub(count)?..)?.first_chunk()
}

/// How many bytes a term shares with the one before, and how many others it has.
#[inline(always)]
fn take_lengths(lengths: &mut &[u8]) -> Option<(usize, usize)> {
    match lengths.first_chunk() {
        Some(&[shared, suffix]) if (shared | suffix) < 0x80 => {
            *lengths = &lengths[2..];
            Some((usize::from(shared), usize::from(suffix)))
        }
        _ => Some((varint::take(lengths)? as usize, varint::take(lengths)? as usize)),
    }
}
