//! Taking over the segments that an interrupted update had finished.
//!
//! An update keeps no journal. The next one reads and hashes the files again, and links those whose
//! key a leftover segment has. So it cannot matter what has changed in between.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use srcdex_store::segment::BlobKey;
use srcdex_store::{BlobAddress, Leftover, Manifest, SegmentEntry, StoreWriter};

use super::segment_writer::Budget;
use crate::{Result, parallel};

/// A segment takes less than this many times its size on disk while it is built.
const MEMORY_PER_BYTE: u64 = 8;

#[derive(Default)]
pub(super) struct Leftovers {
    /// Ascending by number, each with the number of files that took a blob of it.
    segments: Vec<(SegmentEntry, AtomicU64)>,
    /// Ascending.
    blobs: Vec<(BlobKey, BlobAddress)>,
}

impl Leftovers {
    /// The whole segments that were written after `published`.
    pub fn recover(
        writer: &StoreWriter,
        published: &Manifest,
        budget: Budget,
    ) -> Result<Leftovers> {
        let numbers = writer.leftover_segments(published)?;
        let recover = |position: usize| Ok(writer.recover_segment(numbers[position]));
        let recovered = parallel::map(budget.threads, numbers.len(), recover)?;
        let mut leftovers = Leftovers::default();
        leftovers
            .blobs
            .reserve_exact(recovered.iter().flatten().map(|segment| segment.keys.len()).sum());
        for Leftover { entry, file_bytes, keys } in recovered.into_iter().flatten() {
            let addresses = (0..).map(|blob| BlobAddress { segment: entry.number, blob });
            leftovers.blobs.extend(keys.into_iter().zip(addresses));
            let full = file_bytes * MEMORY_PER_BYTE >= budget.segment_memory() as u64;
            leftovers.segments.push((SegmentEntry { full, ..entry }, AtomicU64::new(0)));
        }
        leftovers.blobs.sort_unstable();
        Ok(leftovers)
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.blobs[..])
    }

    /// The blob with this key, whose segment then counts as used.
    pub fn take(&self, key: BlobKey) -> Option<BlobAddress> {
        let address = self.blobs[self.blobs.binary_search_by_key(&key, |own| own.0).ok()?].1;
        let position =
            self.segments.binary_search_by_key(&address.segment, |own| own.0.number).ok()?;
        self.segments[position].1.fetch_add(1, Relaxed);
        Some(address)
    }

    /// The segments to publish, and the number of files that they served.
    pub fn used(&self) -> (Vec<SegmentEntry>, u64) {
        let used = || self.segments.iter().filter(|(_, files)| files.load(Relaxed) > 0);
        let files = used().map(|(_, files)| files.load(Relaxed)).sum();
        (used().map(|(entry, _)| entry.clone()).collect(), files)
    }
}
