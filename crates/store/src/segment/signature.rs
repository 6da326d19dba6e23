//! Signatures: a one-hash Bloom filter for each item, stored row by row.
//!
//! A signature section is 2,048 rows. Each row has a bit for every item, low bit first, padded to
//! 8 bytes. So a query reads only the rows of its own keys, and intersects them.
//!
//! A key is four bytes, read as two u16s `a` and `b`. Its row is the top 11 bits of
//! `(a * 0x9E37 ^ high(a * 0x9E37) + b) * 0x85EB`, all in 16 bits, where `high` is the upper half of the
//! full product and `^` comes before `+`.

use fixedbitset::FixedBitSet;

use crate::container::{Container, ContainerWriter};
use crate::error::Result;

const ROW_BITS: u32 = 11;
const SPACE: u16 = b' ' as u16;
const ROWS: usize = 1 << ROW_BITS;

/// Uses 16-bit arithmetic, so that any SIMD unit computes eight rows at once.
#[inline]
fn row_of(a: u16, b: u16) -> u16 {
    let mixed = a.wrapping_mul(0x9E37) ^ ((u32::from(a) * 0x9E37) >> 16) as u16;
    mixed.wrapping_add(b).wrapping_mul(0x85EB) >> (16 - ROW_BITS)
}

#[inline]
fn row_of_key([a, b, c, d]: [u8; 4]) -> usize {
    usize::from(row_of(u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d])))
}

pub(super) struct SignatureBuilder {
    /// The rows that the current item sets. Windows that are not grams land above `ROWS`. There is a
    /// slot for every u16, so indexing needs no bounds check.
    current: Box<[u8; 1 << 16]>,
    /// For every eight items, their byte of each row. Boxed, so that growing copies little.
    #[allow(clippy::vec_box)]
    stripes: Vec<Box<[u8; ROWS]>>,
    items: usize,
}

impl SignatureBuilder {
    pub fn new() -> SignatureBuilder {
        SignatureBuilder { current: Box::new([0; 1 << 16]), stripes: Vec::new(), items: 0 }
    }

    pub fn memory(&self) -> usize {
        self.stripes.len() * ROWS
    }

    #[inline]
    pub fn add_key(&mut self, key: [u8; 4]) {
        self.current[row_of_key(key)] = u8::MAX;
    }

    /// Adds those of the first 64 windows of four bytes that are grams.
    #[inline(always)]
    pub fn add_windows(&mut self, bytes: &[u8; 67]) {
        for start in [0, 1] {
            let pairs = |from: usize| {
                let (pairs, _) = bytes[from..from + 64].as_chunks::<2>();
                pairs.iter().map(|pair| u16::from_le_bytes(*pair))
            };
            let mut rows = [0; 32];
            for (row, (a, b)) in rows.iter_mut().zip(pairs(start).zip(pairs(start + 2))) {
                let is_plain = ((a | b) & 0x8080 == 0) & (a >> 8 != SPACE) & (b & 0xff != SPACE);
                *row = row_of(a, b) | u16::from(is_plain) << ROW_BITS;
            }
            // Forced through memory, since extracting a vector's lanes one by one is slower.
            for &row in std::hint::black_box(&rows) {
                self.current[usize::from(row)] = u8::MAX;
            }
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

/// Clears the bits of items that lack one of `keys`. Some false positives remain.
pub(super) fn retain(
    file: &Container,
    section: usize,
    keys: impl Iterator<Item = [u8; 4]>,
    items: &mut FixedBitSet,
) -> Result<()> {
    let row_bytes = items.len().div_ceil(64) * 8;
    let mut buffer = Vec::new();
    for row in keys.map(row_of_key) {
        if items.is_clear() {
            break;
        }
        let bytes = file.read(section, row * row_bytes..(row + 1) * row_bytes, &mut buffer)?;
        for (kept, word) in items.as_mut_slice().iter_mut().zip(bytes.as_chunks().0) {
            *kept &= usize::from_le_bytes(*word);
        }
    }
    Ok(())
}
