//! Writing segments one after another, each within the memory budget.

use std::thread::{Scope, ScopedJoinHandle};

use srcdex_reader::Result;
use srcdex_store::segment::{SegmentBuilder, TableMemory};
use srcdex_store::{SegmentEntry, StoreWriter};

/// Starts a new segment whenever the current one reaches `memory`.
pub(super) struct SegmentWriter<'scope, 'env> {
    writer: &'env StoreWriter,
    /// The compression dictionary for the next segment.
    pub dictionary: Vec<u8>,
    pub memory: usize,
    scope: &'scope Scope<'scope, 'env>,
    current: Option<SegmentBuilder>,
    /// From the last segment, for the next.
    used_memory: Option<TableMemory>,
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
        SegmentWriter {
            writer,
            dictionary,
            memory,
            scope,
            current: None,
            used_memory: None,
            syncing: Vec::new(),
        }
    }

    /// The segment that takes the next blob.
    pub fn builder(&mut self) -> Result<&mut SegmentBuilder> {
        if self.current.as_ref().is_some_and(|builder| builder.is_full(self.memory)) {
            self.close(true)?;
        }
        let builder = match self.current.take() {
            Some(builder) => builder,
            None => self.writer.new_segment(&self.dictionary, self.used_memory.take())?,
        };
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
            let (entry, memory) = builder.finish(full)?;
            // A table that takes most of the budget would leave the next segment no room.
            self.used_memory = Some(memory).filter(|table| table.bytes() <= self.memory / 2);
            let writer = self.writer;
            let sync = move || Ok(writer.sync_segment(entry.number).map(|()| entry)?);
            self.syncing.push(self.scope.spawn(sync));
        }
        Ok(())
    }
}
