//! Writing segments one after another, each within the memory budget.

use std::thread::{Scope, ScopedJoinHandle};

use srcdex_store::segment::SegmentBuilder;
use srcdex_store::{SegmentEntry, Store, StoreWriter};

use crate::Result;

pub(super) const MIB: usize = 1 << 20;

/// The threads and memory of an update.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub threads: usize,
    memory: usize,
}

impl Budget {
    pub fn new(threads: Option<usize>, memory: Option<usize>) -> Budget {
        let threads = threads.unwrap_or_else(crate::index::all_threads).max(1);
        let memory = memory.unwrap_or(threads.clamp(2, 16) * 256 * MIB);
        // More threads would only make more and smaller segments.
        Budget { threads: threads.min(memory / (64 * MIB)).max(1), memory }
    }

    /// What a segment may take while it is built. The rest is for the file in hand and the lists.
    pub fn segment_memory(self) -> usize {
        let share = self.memory / self.threads;
        share.saturating_sub(100 * MIB).max(share / 4)
    }

    /// How many files are listed, compared and read before any more are.
    pub fn files_per_round(self) -> usize {
        (self.memory / 3400).max(1)
    }

    /// A file is analysed whole, so its size must be limited for memory to be.
    pub fn max_file_bytes(self) -> u64 {
        (self.memory / 4).clamp(64 * MIB, 256 * MIB) as u64
    }
}

/// A series of segments, each within the memory budget.
pub(super) struct SegmentWriter<'scope, 'env> {
    writer: &'env StoreWriter,
    /// For the next segment.
    pub dictionary: Vec<u8>,
    pub memory: usize,
    scope: &'scope Scope<'scope, 'env>,
    current: Option<SegmentBuilder>,
    /// Finished segments, which reach the disk while the next is built.
    syncing: Vec<ScopedJoinHandle<'scope, Result<SegmentEntry>>>,
}

impl<'scope, 'env> SegmentWriter<'scope, 'env> {
    pub fn new(
        scope: &'scope Scope<'scope, 'env>,
        writer: &'env StoreWriter,
        dictionary: Vec<u8>,
        memory: usize,
    ) -> Self {
        SegmentWriter { writer, dictionary, memory, scope, current: None, syncing: Vec::new() }
    }

    /// The segment that takes the next blob.
    pub fn builder(&mut self) -> Result<&mut SegmentBuilder> {
        if self.current.as_ref().is_some_and(|builder| builder.is_full(self.memory)) {
            self.close(true)?;
        }
        let builder =
            self.current.take().map_or_else(|| self.writer.new_segment(&self.dictionary), Ok)?;
        Ok(self.current.insert(builder))
    }

    pub fn finish(mut self) -> Result<Vec<SegmentEntry>> {
        self.close(false)?;
        let joined = self.syncing.into_iter().map(ScopedJoinHandle::join);
        joined
            .map(|synced| synced.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    }

    fn close(&mut self, full: bool) -> Result<()> {
        if let Some(builder) = self.current.take().filter(|builder| builder.next_address().blob > 0)
        {
            let entry = builder.finish(full)?;
            let writer = self.writer;
            self.syncing.push(
                self.scope.spawn(move || Ok(writer.sync_segment(entry.number).map(|()| entry)?)),
            );
        }
        Ok(())
    }
}

/// The dictionary of the largest segment, which fits the projects best.
pub(super) fn stored_dictionary(store: &Store) -> Result<Vec<u8>> {
    let largest = store.segments.iter().max_by_key(|segment| segment.file_bytes());
    Ok(largest.map(|segment| segment.dictionary()).transpose()?.unwrap_or_default())
}
