//! Grams: the keys of a chunk's signature. They tell which tokens are next to each other, which
//! postings cannot.
//!
//! Text is first folded: letters lose their case, a run of digits becomes `0`, a run of white space
//! a space, and a non-ASCII byte `?`. So `\d+` and `\s+` in a regex make grams too. Every other byte
//! that is not in a word gets its top bit set. A gram is any four neighbouring folded bytes with a
//! top bit among them, or a space as the second or third. A space at either end would only tell
//! where a word starts or ends, as its term does.

use fixedbitset::FixedBitSet;
use wide::u8x16;

use super::signature::{self, SignatureBuilder};
use super::{Segment, section};
use crate::error::Result;

const BLOCK: usize = 64;
const BETWEEN_WORDS: u8 = 0x80;

/// Four neighbouring bytes, folded, that are more than a part of one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gram([u8; 4]);

impl Gram {
    /// The grams that any chunk which contains `text` must have.
    pub fn all_in(text: &[u8]) -> Vec<Gram> {
        let mut folded = Vec::new();
        let length = fold(text, &mut folded);
        folded[..length]
            .array_windows()
            .filter(|window: &&[u8; 4]| !window.is_ascii() || window[1..3].contains(&b' '))
            .map(|window| Gram(*window))
            .collect()
    }
}

impl Segment {
    /// Clears the bits of chunks that lack one of `grams`. Some false positives remain.
    pub fn retain_grams(&self, grams: &[Gram], chunks: &mut FixedBitSet) -> Result<()> {
        let keys = grams.iter().map(|gram| gram.0);
        signature::retain(&self.file, section::CHUNK_SIGNATURES, keys, chunks)
    }
}

/// Adds the grams of `chunk` to the current item. `folded` is working memory.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn add_grams(chunk: &[u8], folded: &mut Vec<u8>, signatures: &mut SignatureBuilder) {
    let length = fold(chunk, folded);
    // Digits are inside words, so the windows that lie wholly past the end are not grams.
    folded[length..length + 2 * BLOCK].fill(b'0');
    for start in (0..length).step_by(BLOCK) {
        if let Some(block) = folded[start..].first_chunk() {
            signatures.add_windows(block);
        }
    }
}

/// Folds `text` to the start of `out`, with two blocks of room after it, and returns its length.
#[inline(always)]
fn fold(text: &[u8], out: &mut Vec<u8>) -> usize {
    out.resize(out.len().max(text.len() + 2 * BLOCK), 0);
    let mut length = 0;
    // Whether the previous block ended in a digit, or in white space.
    let mut digit_carry = 0;
    let mut space_carry = 0;
    let (blocks, remainder) = text.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..remainder.len()].copy_from_slice(remainder);
    let mut folded = [0; 2 * BLOCK];
    let full_blocks = blocks.iter().map(|block| (block, u64::MAX));
    for (block, present) in full_blocks.chain([(&last, (1 << remainder.len()) - 1)]) {
        let (digits, spaces) = fold_block(block, &mut folded);
        let repeats = digits & (digits << 1 | digit_carry) | spaces & (spaces << 1 | space_carry);
        digit_carry = digits >> 63;
        space_carry = spaces >> 63;
        let mut kept = present & !repeats;
        while kept != 0 {
            let start = kept.trailing_zeros();
            // Copying a whole block is quicker than copying just the run.
            out[length..length + BLOCK].copy_from_slice(&folded[start as usize..][..BLOCK]);
            length += (kept >> start).trailing_ones() as usize;
            kept &= kept.wrapping_add(1 << start);
        }
    }
    length
}

/// Folds each byte singly, and returns a bit for each digit and for each white space.
#[inline(always)]
fn fold_block(block: &[u8; BLOCK], out: &mut [u8; 2 * BLOCK]) -> (u64, u64) {
    let splat = u8x16::splat;
    let within = |bytes: u8x16, low: u8, high: u8| {
        let offset = bytes - splat(low);
        offset.min(splat(high - low)).cmp_eq(offset)
    };
    let mut digits = 0;
    let mut spaces = 0;
    let lanes = block.as_chunks::<16>().0.iter().zip(out.as_chunks_mut::<16>().0);
    for (index, (lane, out)) in lanes.enumerate() {
        let bytes = u8x16::new(*lane);
        let digit = within(bytes, b'0', b'9');
        let letter = within(bytes | splat(0x20), b'a', b'z');
        let space = within(bytes, b'\t', b'\r') | bytes.cmp_eq(splat(b' '));
        let mut folded = bytes.cmp_eq(splat(b'_')).blend(bytes, bytes | splat(BETWEEN_WORDS));
        folded = letter.blend(bytes | splat(0x20), folded);
        folded = digit.blend(splat(b'0'), folded);
        folded = space.blend(splat(b' '), folded);
        *out = within(bytes, 0x80, 0xff).blend(splat(b'?'), folded).to_array();
        digits |= u64::from(digit.move_mask() as u16) << (16 * index);
        spaces |= u64::from(space.move_mask() as u16) << (16 * index);
    }
    (digits, spaces)
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_collapse_wherever_blocks_end() {
        for padding in 0..130 {
            let text = format!("{}A_1234 \t\n(é", "x".repeat(padding));
            let mut folded = Vec::new();
            let length = super::fold(text.as_bytes(), &mut folded);
            assert_eq!(&folded[padding..length], b"a_0 \xa8??");
        }
    }
}
