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

/// It passes at least the terms that are within some edits of one, in any case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FuzzyFilter {
    /// The fuzzy term's ASCII characters, moved by each distance that the edits allow.
    shifted: Vec<[u8; START_BYTES]>,
    /// In characters.
    length: usize,
    ascii_length: usize,
    edits: usize,
}

impl FuzzyFilter {
    /// `term` is in lower case.
    pub fn new(term: &str, edits: u8) -> FuzzyFilter {
        let edits = usize::from(edits);
        let code = |c: char| if c.is_ascii() { c as u8 | LOWER_CASE } else { 0 };
        let padded: Vec<u8> = std::iter::repeat_n(0, edits).chain(term.chars().map(code)).collect();
        let shift = |by| std::array::from_fn(|place| padded.get(place + by).copied().unwrap_or(0));
        FuzzyFilter {
            shifted: (0..=2 * edits).map(shift).collect(),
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
    let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
    text.first_chunk().copied().unwrap_or_else(padded)
}
