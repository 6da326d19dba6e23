//! Where some lines of one text are in another version of it.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// After this, the rest of a comparison is coarser.
const TIME_LIMIT: Duration = Duration::from_secs(1);

/// Lines of the other version, from 1.
pub struct MappedLines {
    /// The same lines, or those that took their place.
    pub lines: RangeInclusive<usize>,
    /// Whether they have the same text.
    pub is_unchanged: bool,
}

/// Finds `lines` of `old` in `new`. How lines end makes no difference.
pub fn map_lines(old: &[u8], new: &[u8], lines: &RangeInclusive<usize>) -> MappedLines {
    let old: Vec<&[u8]> = old.lines().collect();
    let new: Vec<&[u8]> = new.lines().collect();
    let deadline = Some(Instant::now() + TIME_LIMIT);
    let operations = capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);
    let index_of = |line: usize| line.min(old.len()).saturating_sub(1);
    let map = |index: usize| {
        let mut ranges = operations.iter().map(|operation| operation.as_tag_tuple());
        let mapped = match ranges.find(|(_, old, _)| old.contains(&index)) {
            Some((DiffTag::Delete, _, new)) => new.start,
            Some((_, old, new)) => (new.start + index - old.start).min(new.end - 1),
            None => 0,
        };
        mapped.min(new.len().saturating_sub(1))
    };
    let before = index_of(*lines.start())..=index_of(*lines.end());
    let after = map(*before.start())..=map(*before.end());
    MappedLines {
        lines: after.start() + 1..=after.end() + 1,
        is_unchanged: old.get(before) == new.get(after),
    }
}
