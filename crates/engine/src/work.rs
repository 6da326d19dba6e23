//! Counting the reading that a query does.

use std::iter::Sum;

use srcdex_store::segment::{Postings, Roles, Segment};

use crate::Result;

/// About how many microseconds some steps of a query take, for sharing them among threads.
pub(crate) mod cost {
    /// Looking one term up in one segment.
    pub const LOOKUP: usize = 100;
    /// Decompressing and searching one chunk.
    pub const CHUNK: usize = 15;
    /// Listing the lines of one file.
    pub const LISTING: usize = 60;
}

/// What answering a query took. These counts do not depend on the machine's speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Blocks of the vocabulary that were scanned.
    pub term_blocks: u64,
    /// Bytes of postings that were decoded.
    pub posting_bytes: u64,
    /// Chunks of text that were decompressed.
    pub chunks: u64,
    /// The size of those chunks.
    pub text_bytes: u64,
}

impl Sum for Work {
    fn sum<I: Iterator<Item = Work>>(works: I) -> Work {
        works.fold(Work::default(), |a, b| Work {
            term_blocks: a.term_blocks + b.term_blocks,
            posting_bytes: a.posting_bytes + b.posting_bytes,
            chunks: a.chunks + b.chunks,
            text_bytes: a.text_bytes + b.text_bytes,
        })
    }
}

impl Work {
    /// [`Segment::read_postings`], counted.
    pub(crate) fn read_postings(
        &mut self,
        segment: &Segment,
        lists: &[Postings],
        visit: impl FnMut(usize, Roles),
    ) -> Result<()> {
        self.posting_bytes += lists.iter().map(|list| list.bytes() as u64).sum::<u64>();
        Ok(segment.read_postings(lists, visit)?)
    }
}
