//! Taking over the segments that an interrupted update had finished.
//!
//! An update keeps no journal. The next one reads and hashes the files again, and links those whose
//! key a leftover segment has. So it cannot matter what has changed in between.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use srcdex_reader::Result;
use srcdex_store::segment::BlobKey;
use srcdex_store::{BlobAddress, Leftover, Manifest, SegmentEntry, StoreWriter};

use super::budget::Budget;
use super::key_table::KeyTable;

/// A segment takes less than this many times its size on disk while it is built.
const MEMORY_PER_BYTE: u64 = 8;

#[derive(Default)]
pub(super) struct Leftovers {
    /// By segment number.
    segments: BTreeMap<u32, LeftoverSegment>,
    pub blobs: KeyTable,
}

struct LeftoverSegment {
    entry: SegmentEntry,
    /// How many files were linked to its blobs.
    uses: AtomicU64,
}

impl Leftovers {
    /// The complete segments that were written after `published`.
    pub fn recover(
        writer: &StoreWriter,
        published: &Manifest,
        budget: Budget,
    ) -> Result<Leftovers> {
        let numbers = writer.leftover_segments(published)?;
        let recovered: Vec<Leftover> =
            numbers.par_iter().filter_map(|&number| writer.recover_segment(number)).collect();
        let mut segments = BTreeMap::new();
        for Leftover { entry, file_bytes, .. } in &recovered {
            let full = file_bytes * MEMORY_PER_BYTE >= budget.segment_memory() as u64;
            let entry = SegmentEntry { full, ..entry.clone() };
            segments.insert(entry.number, LeftoverSegment { entry, uses: AtomicU64::new(0) });
        }
        let count = recovered.iter().map(|segment| segment.keys.len()).sum();
        let addressed = recovered.into_iter().flat_map(|Leftover { entry, keys, .. }| {
            keys.into_iter().zip((0..).map(move |blob| BlobAddress { segment: entry.number, blob }))
        });
        let mut blobs = KeyTable::default();
        blobs.extend(count, addressed);
        Ok(Leftovers { segments, blobs })
    }

    /// The blob with this key, whose segment then counts as used.
    pub fn take(&self, key: BlobKey) -> Option<BlobAddress> {
        let address = self.blobs.get(key)?;
        self.segments.get(&address.segment)?.uses.fetch_add(1, Relaxed);
        Some(address)
    }

    /// The segments to publish, and the number of files that they served.
    pub fn used(&self) -> (Vec<SegmentEntry>, u64) {
        let used = || self.segments.values().filter(|segment| segment.uses.load(Relaxed) > 0);
        let files = used().map(|segment| segment.uses.load(Relaxed)).sum();
        (used().map(|segment| segment.entry.clone()).collect(), files)
    }
}
