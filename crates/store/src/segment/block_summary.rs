//! What is known of a block of terms without reading it.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use srcdex_syntax::words::fold_into;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::fuzzy_filter::{FuzzyFilter, START_BYTES, padded_start};

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct BlockSummary {
    /// The start of the first term's lower case, padded with zeros.
    prefix: [u8; START_BYTES],
    /// A bit for the length of each term, and the top one for any that is longer. All are set if some
    /// term is not ASCII.
    lengths: U32,
}

fn length_bit(length: usize) -> u32 {
    1 << length.min(31)
}

/// The bits for [`BlockSummary::has_length`].
pub(super) fn length_bits(lengths: RangeInclusive<usize>) -> u32 {
    lengths.fold(0, |bits, length| bits | length_bit(length))
}

impl BlockSummary {
    pub fn of<'a>(terms: impl Iterator<Item = &'a [u8]> + Clone, all_ascii: bool) -> BlockSummary {
        let mut first = Vec::new();
        fold_into(terms.clone().next().unwrap_or_default(), &mut first);
        let lengths = terms.fold(0, |bits, term| bits | length_bit(term.len()));
        let lengths = U32::new(if all_ascii { lengths } else { u32::MAX });
        BlockSummary { prefix: padded_start(&first), lengths }
    }

    /// Whether the first term's lower case comes before `bound`. `None` if the prefix cannot tell.
    pub fn starts_before(&self, bound: &[u8]) -> Option<bool> {
        match u128::from_be_bytes(self.prefix).cmp(&u128::from_be_bytes(padded_start(bound))) {
            Ordering::Equal => None,
            order => Some(order == Ordering::Less),
        }
    }

    /// Whether a term that passes `filter` may start as all its terms do. Those share a prefix with
    /// the first term of the `next` block.
    #[inline]
    pub fn may_pass(&self, next: &BlockSummary, filter: &FuzzyFilter) -> bool {
        let prefix = u128::from_le_bytes(self.prefix);
        let shared = (prefix ^ u128::from_le_bytes(next.prefix)).trailing_zeros() / 8;
        let present = (u128::BITS - prefix.leading_zeros()).div_ceil(8);
        filter.may_start(self.prefix.into(), shared.min(present) as usize)
    }

    /// Whether it may have a term with one of these numbers of characters.
    #[inline]
    pub fn has_length(&self, length_bits: u32) -> bool {
        self.lengths.get() & length_bits != 0
    }
}
