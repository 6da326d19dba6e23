//! A Bloom filter of the terms in a file of commits, to rule out a repository without opening it.
//!
//! A term sets the bits `(low + i * high) % size` for `i` below [`PROBES`], where `low` and `high`
//! are the halves of its 64-bit XXH3 hash. Bit 0 is the lowest of the first byte.

use xxhash_rust::xxh3::xxh3_64;

const BITS_PER_TERM: usize = 16;
const PROBES: u64 = 6;

/// The terms that a file may have.
pub struct TermFilter(pub(super) Box<[u8]>);

/// A term, as filters are asked about it.
#[derive(Clone, Copy)]
pub struct TermHash(u64);

impl TermHash {
    /// `term` is folded.
    pub fn of(term: &[u8]) -> TermHash {
        TermHash(xxh3_64(term))
    }

    fn bits(self, bytes: usize) -> impl Iterator<Item = usize> {
        let low = self.0 & u64::from(u32::MAX);
        let high = self.0 >> 32;
        (0..PROBES).map(move |probe| ((low + probe * high) % (bytes as u64 * 8)) as usize)
    }
}

impl TermFilter {
    pub(super) fn of<'a>(terms: impl ExactSizeIterator<Item = &'a [u8]>) -> TermFilter {
        // An odd size keeps the probes of one term apart.
        let mut bytes = vec![0; (terms.len() * BITS_PER_TERM / 8) | 1];
        for term in terms {
            TermHash::of(term).bits(bytes.len()).for_each(|bit| bytes[bit / 8] |= 1 << (bit % 8));
        }
        TermFilter(bytes.into())
    }

    /// False only if the file lacks the term.
    #[inline]
    pub fn may_have(&self, term: TermHash) -> bool {
        term.bits(self.0.len()).all(|bit| self.0[bit / 8] & (1 << (bit % 8)) != 0)
    }
}
