//! Counting the reading that a query does.

use srcdex_api::search::ReadStats;
use srcdex_reader::Result;
use srcdex_store::segment::{Postings, Roles, Segment};

/// About how many microseconds some steps of a query take, for sharing them among threads.
pub(crate) mod cost {
    /// Looking one whole term up in one segment.
    pub const LOOKUP: usize = 25;
    /// Finding the terms of a pattern in one segment.
    pub const TERM_SCAN: usize = 150;
    /// Decompressing and searching one chunk.
    pub const CHUNK: usize = 4;
    /// Listing the lines of one file.
    pub const LISTING: usize = 25;
}

/// [`Segment::read_postings`], counted in `stats`.
pub(crate) fn read_postings(
    stats: &mut ReadStats,
    segment: &Segment,
    lists: &[Postings],
    visit: impl FnMut(usize, Roles),
) -> Result<()> {
    stats.posting_bytes += lists.iter().map(|list| list.bytes() as u64).sum::<u64>();
    Ok(segment.read_postings(lists, visit)?)
}
