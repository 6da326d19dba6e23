//! The vocabulary: every term, ascending by its lower case and then by its own bytes.
//!
//! Terms come in blocks of 64. A block starts with a varint: where its first term's postings
//! start. Each term is then a varint for the bytes that it shares with the one before it in the
//! block, its other bytes after their varint length, and a varint for the size of its postings,
//! which follow the previous term's.
//!
//! Each block has a signature. Its keys are the trigrams of its terms, in lower case and with a
//! zero byte appended, the first byte lowest. That is how a substring finds the terms that hold it.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use srcdex_syntax::words::fold_into;
use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::postings::{Postings, Previous};
use super::signature::{self, SignatureBuilder};
use super::terms::{Log, Spellings};
use super::{Segment, section};
use crate::container::{ContainerWriter, partition_point};
use crate::error::Result;
use crate::varint;

const BLOCK_TERMS: usize = 64;

fn trigrams(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.array_windows().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0]))
}

/// Writes the term blocks, their offsets, the postings and the blocks' signatures.
pub(super) fn write(spellings: &Spellings, log: &Log, out: &mut ContainerWriter) -> Result<()> {
    let order = sorted(spellings);
    // Each term's size of postings, and later the place of its next one.
    let mut lists = vec![(0u32, Previous::START); spellings.count()];
    replay(log, &mut lists, |size, _| *size += 1);

    let mut signatures = SignatureBuilder::new();
    let mut offsets = vec![U32::ZERO];
    let (mut block, mut folded, mut postings_end) = (Vec::new(), Vec::new(), 0);
    for ids in order.chunks(BLOCK_TERMS) {
        block.clear();
        varint::push(&mut block, postings_end);
        let mut previous: &[u8] = &[];
        for &id in ids {
            let term = spellings.get(id);
            let shared = previous.iter().zip(term).take_while(|(a, b)| a == b).count();
            let (size, _) =
                std::mem::replace(&mut lists[id as usize], (postings_end, Previous::START));
            varint::push(&mut block, shared as u32);
            varint::push_bytes(&mut block, &term[shared..]);
            varint::push(&mut block, size);
            postings_end += size;
            previous = term;

            folded.clear();
            let known = if term.is_ascii() { shared.saturating_sub(2) } else { 0 };
            fold_into(&term[known..], &mut folded);
            folded.push(0);
            trigrams(&folded).for_each(|key| signatures.add_key(key));
        }
        signatures.end_item();
        out.write(&block)?;
        offsets.push(offsets[offsets.len() - 1] + block.len() as u32);
    }
    out.end_section();
    out.section(offsets.as_bytes())?;

    let mut postings = vec![0; postings_end as usize];
    replay(log, &mut lists, |place, byte| {
        postings[*place as usize] = byte;
        *place += 1;
    });
    out.section(&postings)?;
    signatures.write(out)
}

/// Encodes every posting, handing each byte over with its term's counter.
fn replay(log: &Log, lists: &mut [(u32, Previous)], mut emit: impl FnMut(&mut u32, u8)) {
    let mut start = 0;
    for (chunk, &end) in (0..).zip(&log.chunk_ends) {
        let entries = start..end as usize;
        for (&id, &roles) in log.terms[entries.clone()].iter().zip(&log.roles[entries]) {
            let (counter, previous) = &mut lists[id as usize];
            previous.encode(chunk, roles, |byte| emit(counter, byte));
        }
        start = end as usize;
    }
}

/// The term ids in the vocabulary's order. It sorts by eight bytes at a time, so that most
/// comparisons are of integers, however long the prefixes that terms share.
fn sorted(spellings: &Spellings) -> Vec<u32> {
    let mut keyed: Vec<(u64, u32)> = (0..spellings.count() as u32).map(|id| (0, id)).collect();
    let mut folded = Vec::new();
    let mut unsorted = vec![(0..keyed.len(), 0)];
    while let Some((range, depth)) = unsorted.pop() {
        let mut start = range.start;
        let run = &mut keyed[range];
        if depth >= 256 {
            run.sort_by_cached_key(|&(_, id)| {
                let mut folded = Vec::new();
                fold_into(spellings.get(id), &mut folded);
                (folded, spellings.get(id))
            });
            continue;
        }
        for (key, id) in run.iter_mut() {
            let mut term = spellings.get(*id);
            if !term.is_ascii() {
                folded.clear();
                fold_into(term, &mut folded);
                term = &folded;
            }
            let rest = term.get(depth..).unwrap_or_default();
            let bytes: [u8; 8] =
                std::array::from_fn(|at| rest.get(at).map_or(0, u8::to_ascii_lowercase));
            *key = u64::from_be_bytes(bytes);
        }
        run.sort_unstable_by_key(|&(key, _)| key);
        for equal in run.chunk_by_mut(|a, b| a.0 == b.0) {
            match equal {
                [_] => {}
                [(key, _), ..] if *key & 0xff != 0 => {
                    unsorted.push((start..start + equal.len(), depth + 8))
                }
                _ => equal.sort_unstable_by_key(|&(_, id)| spellings.get(id)),
            }
            start += equal.len();
        }
    }
    keyed.iter().map(|&(_, id)| id).collect()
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

    /// The first block that may hold a term whose lower case is `folded` or comes after it.
    pub fn term_block_from(&self, folded: &[u8]) -> Result<usize> {
        let mut head = Vec::new();
        let after = partition_point(0..self.term_block_count(), |block| {
            let mut input = self.term_block(block)?;
            let first = varint::take(&mut input)
                .and(varint::take(&mut input))
                .and(varint::take_bytes(&mut input))
                .ok_or_else(|| self.file.damaged("a block of terms is malformed"))?;
            head.clear();
            fold_into(first, &mut head);
            Ok(head[..] < *folded)
        })?;
        Ok(after.saturating_sub(1))
    }

    /// Removes from `blocks` most of those where no term's lower case holds `folded`.
    /// A zero byte stands for the end of the term.
    pub fn retain_term_blocks(&self, folded: &[u8], blocks: &mut FixedBitSet) -> Result<()> {
        trigrams(folded).try_for_each(|key| {
            signature::retain(&self.file, section::TERM_SIGNATURES, key, blocks)
        })
    }

    /// Visits the terms of `blocks` in order, until `visit` breaks.
    pub fn scan_terms(
        &self,
        blocks: impl Iterator<Item = usize>,
        mut visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        let malformed = || self.file.damaged("a block of terms is malformed");
        let (mut text, mut folded) = (Vec::new(), Vec::new());
        for block in blocks {
            let mut input = self.term_block(block)?;
            let mut postings_end = varint::take(&mut input).ok_or_else(malformed)? as usize;
            let mut ascii = true;
            while !input.is_empty() {
                let shared = varint::take(&mut input).ok_or_else(malformed)? as usize;
                let rest = varint::take_bytes(&mut input).ok_or_else(malformed)?;
                let size = varint::take(&mut input).ok_or_else(malformed)? as usize;
                text.truncate(shared);
                text.extend_from_slice(rest);
                if ascii && rest.is_ascii() {
                    folded.truncate(shared);
                    folded.extend(rest.iter().map(u8::to_ascii_lowercase));
                } else {
                    ascii = text.is_ascii();
                    folded.clear();
                    fold_into(&text, &mut folded);
                }
                let postings = Postings(postings_end..postings_end + size);
                postings_end += size;
                if visit(Term { text: &text, folded: &folded, postings }).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn term_block(&self, block: usize) -> Result<&[u8]> {
        self.file.item(section::TERM_BLOCK_OFFSETS, section::TERM_BLOCKS, block)
    }
}
