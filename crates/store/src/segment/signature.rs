//! Signatures: a one-hash Bloom filter for each item, stored row by row.
//!
//! A signature section is 2,048 rows. Each row has a bit for every item, low bit first, padded to
//! 8 bytes. So a query reads only the rows of its own keys, and intersects them. A key's row is the
//! top 11 bits of its product with `0x9E3779B1`, in 32 bits.
//!
//! A chunk's keys are its [`Gram`]s. They tell which tokens stand next to each other, which
//! postings cannot.

use fixedbitset::FixedBitSet;

use super::{Segment, section};
use crate::container::{Container, ContainerWriter};
use crate::error::Result;

const ROW_BITS: u32 = 11;
const ROWS: usize = 1 << ROW_BITS;
/// Marks, in [`FOLDED`], the bytes that are not in ASCII words.
const BETWEEN_WORDS: u8 = 0x80;

/// Letters lose their case, digits their value and white space its kind.
const FOLDED: [u8; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 256 {
        table[index] = match index as u8 {
            byte @ (b'a'..=b'z' | b'A'..=b'Z' | b'_') => byte.to_ascii_lowercase(),
            b'0'..=b'9' => b'0',
            0x80.. => b'?',
            b'\t'..=b'\r' => b' ' | BETWEEN_WORDS,
            byte => byte | BETWEEN_WORDS,
        };
        index += 1;
    }
    table
};

#[inline]
fn row_of(key: u32) -> usize {
    (key.wrapping_mul(0x9E37_79B1) >> (32 - ROW_BITS)) as usize
}

/// The last four folded bytes at each place in `text`, the first lowest. A run of digits or of
/// white space counts as one byte, so that `\d+` and `\s+` in a regex make grams too.
#[inline]
fn windows(text: &[u8]) -> impl Iterator<Item = u32> {
    let (mut window, mut previous) = (0, 0);
    text.iter().map(move |&byte| {
        let folded = FOLDED[usize::from(byte)];
        let repeats = (folded == previous) & ((folded == b'0') | (folded == b' ' | BETWEEN_WORDS));
        window =
            std::hint::select_unpredictable(repeats, window, window >> 8 | u32::from(folded) << 24);
        previous = folded;
        window
    })
}

#[inline]
fn is_inside_word(window: u32) -> bool {
    window & u32::from_le_bytes([BETWEEN_WORDS; 4]) == 0
}

/// Four neighbouring bytes, folded, of which at least one is outside a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gram(u32);

impl Gram {
    /// Grams of every chunk that holds `text`.
    pub fn all_in(text: &[u8]) -> impl Iterator<Item = Gram> {
        windows(text).filter(|&window| window & 0xff != 0 && !is_inside_word(window)).map(Gram)
    }
}

pub(super) struct SignatureBuilder {
    /// The rows that the current item sets. The upper half takes the keys that do not count.
    current: Box<[u8; 2 * ROWS]>,
    /// For every eight items, their byte of each row. Boxed, so that growing copies little.
    #[allow(clippy::vec_box)]
    stripes: Vec<Box<[u8; ROWS]>>,
    items: usize,
}

impl SignatureBuilder {
    pub fn new() -> SignatureBuilder {
        SignatureBuilder { current: Box::new([0; 2 * ROWS]), stripes: Vec::new(), items: 0 }
    }

    pub fn memory(&self) -> usize {
        self.stripes.len() * ROWS
    }

    #[inline]
    pub fn add_key(&mut self, key: u32) {
        self.current[row_of(key)] = u8::MAX;
    }

    pub fn add_grams(&mut self, chunk: &[u8]) {
        for window in windows(chunk) {
            self.current[row_of(window) | usize::from(is_inside_word(window)) << ROW_BITS] =
                u8::MAX;
        }
    }

    pub fn end_item(&mut self) {
        if self.items.is_multiple_of(8) {
            self.stripes.push(Box::new([0; ROWS]));
        }
        let bit = 1 << (self.items % 8);
        for (byte, set) in self.stripes[self.items / 8].iter_mut().zip(self.current.iter_mut()) {
            *byte |= std::mem::take(set) & bit;
        }
        self.items += 1;
    }

    pub fn write(self, out: &mut ContainerWriter) -> Result<()> {
        // A cache line's worth of rows at a time.
        const BAND: usize = 64;
        let row_bytes = self.stripes.len().next_multiple_of(8);
        let mut band = vec![0; BAND * row_bytes];
        for first_row in (0..ROWS).step_by(BAND) {
            for (column, stripe) in self.stripes.iter().enumerate() {
                for (row, &byte) in stripe[first_row..first_row + BAND].iter().enumerate() {
                    band[row * row_bytes + column] = byte;
                }
            }
            out.write(&band)?;
        }
        out.end_section();
        Ok(())
    }
}

/// Removes from `items` some of those that lack `key`.
pub(super) fn retain(
    file: &Container,
    section: usize,
    key: u32,
    items: &mut FixedBitSet,
) -> Result<()> {
    type Word = [u8; size_of::<usize>()];
    let words = items.len().div_ceil(64) * 8 / size_of::<Word>();
    let row: &[Word] = file.records(section, row_of(key) * words..(row_of(key) + 1) * words)?;
    for (kept, word) in items.as_mut_slice().iter_mut().zip(row) {
        *kept &= usize::from_le_bytes(*word);
    }
    Ok(())
}

impl Segment {
    /// Removes from `chunks`, which has a bit for each, most of those that lack `gram`.
    pub fn retain_gram(&self, gram: Gram, chunks: &mut FixedBitSet) -> Result<()> {
        retain(&self.file, section::CHUNK_SIGNATURES, gram.0, chunks)
    }
}
