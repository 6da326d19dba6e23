//! The limits that follow from an update's threads and memory.

pub(super) const MIB: usize = 1 << 20;

/// The threads and memory of an update.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub threads: usize,
    memory: usize,
}

impl Budget {
    pub fn new(threads: Option<usize>, memory: Option<usize>) -> Budget {
        let threads = threads.unwrap_or_else(srcdex_reader::parallel::cores).max(1);
        let memory = memory.unwrap_or(threads.clamp(2, 16) * 256 * MIB);
        // More threads would only make more and smaller segments.
        Budget { threads: threads.min(memory / (64 * MIB)).max(1), memory }
    }

    /// The memory for one thread's segment. The rest holds its current file and the file lists.
    pub fn segment_memory(self) -> usize {
        let share = self.memory / self.threads;
        share.saturating_sub(100 * MIB).max(share / 4)
    }

    /// How many files are listed, compared and read before any more are.
    pub fn files_per_round(self) -> usize {
        (self.memory / 6000).max(1)
    }

    /// A file is analysed whole, so bounding memory means bounding its size.
    pub fn max_file_bytes(self) -> u64 {
        (self.memory / 4).clamp(64 * MIB, 256 * MIB) as u64
    }
}
