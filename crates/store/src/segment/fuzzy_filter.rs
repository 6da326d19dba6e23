//! A quick test that rules out nearly all terms which are not within some edits of a fuzzy term.
//!
//! With `n` edits, a character that is kept moves by at most `n` places. So one that the fuzzy term
//! has nowhere near its place costs an edit. This tests the first 16 places at once.

use std::ops::RangeInclusive;

use wide::u8x16;

/// How many bytes of a term it looks at.
pub(super) const START_BYTES: usize = 16;
/// Setting this bit makes both cases of a letter equal.
const LOWER_CASE: u8 = 0x20;
/// The query language allows two edits.
const MAX_EDITS: usize = 2;

/// It passes at least the terms that are within some edits of one, in any case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FuzzyFilter {
    /// The fuzzy term's ASCII characters, moved by each distance that the edits allow.
    shifted: [[u8; START_BYTES]; 2 * MAX_EDITS + 1],
    /// In characters.
    length: usize,
    ascii_length: usize,
    edits: usize,
}

impl FuzzyFilter {
    /// `term` is in lower case.
    pub fn new(term: &str, edits: u8) -> FuzzyFilter {
        let edits = usize::from(edits);
        assert!(edits <= MAX_EDITS);
        let code = |c: char| if c.is_ascii() { c as u8 | LOWER_CASE } else { 0 };
        let padded: Vec<u8> = std::iter::repeat_n(0, edits).chain(term.chars().map(code)).collect();
        let shift = |by| std::array::from_fn(|place| padded.get(place + by).copied().unwrap_or(0));
        FuzzyFilter {
            // A fixed number of them stays in registers. With fewer edits, the last is repeated.
            shifted: std::array::from_fn(|by| shift(by.min(2 * edits))),
            length: term.chars().count(),
            ascii_length: term.chars().filter(char::is_ascii).count(),
            edits,
        }
    }

    /// The numbers of characters that a match may have.
    pub(super) fn lengths(&self) -> RangeInclusive<usize> {
        self.length.saturating_sub(self.edits)..=self.length + self.edits
    }

    /// Whether a match may start with the first `length` bytes of `start`.
    #[inline]
    pub(super) fn may_start(&self, start: u8x16, length: usize) -> bool {
        let is_ascii = start.move_mask() == 0;
        !is_ascii
            || length <= self.length + self.edits && self.strangers(start, length) <= self.edits
    }

    /// Whether an ASCII term with this `start` and `length` may match. It has no branch, since
    /// lengths are unpredictable.
    #[inline]
    pub(super) fn passes_ascii(&self, start: u8x16, length: usize) -> bool {
        // Each character that it is short by costs an edit too.
        let edits = self.strangers(start, length) + self.length.saturating_sub(length);
        (edits <= self.edits) & (length <= self.length + self.edits)
    }

    /// Whether any term may match.
    pub fn passes(&self, term: &[u8]) -> bool {
        if term.is_ascii() {
            return self.passes_ascii(padded_start(term).into(), term.len());
        }
        // These two bytes lead the only other characters whose lower case is ASCII.
        let may_be_ascii = |byte: &&u8| byte.is_ascii() || matches!(byte, 0xc4 | 0xe2);
        term.iter().filter(may_be_ascii).count() + self.edits >= self.ascii_length
    }

    /// How many of the first `length` characters cannot have been kept.
    #[inline]
    fn strangers(&self, start: u8x16, length: usize) -> usize {
        let lowered = start | u8x16::splat(LOWER_CASE);
        let is_kept = |kept: u8x16, &shifted| kept | lowered.cmp_eq(u8x16::new(shifted));
        let kept = self.shifted.iter().fold(u8x16::splat(0), is_kept).move_mask() as u32;
        let present = (1 << length.min(START_BYTES)) - 1;
        (present & !kept).count_ones() as usize
    }
}

/// The start of `text`, padded with zeros.
#[inline]
pub(super) fn padded_start(text: &[u8]) -> [u8; START_BYTES] {
    // Inlined, it would make the usual case load byte by byte too.
    #[inline(never)]
    fn padded(text: &[u8]) -> [u8; START_BYTES] {
        let mut start = [0; START_BYTES];
        start[..text.len()].copy_from_slice(text);
        start
    }
    text.first_chunk().copied().unwrap_or_else(|| padded(text))
}
