//! The progress of an update, for another thread to show.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use srcdex_api::host::{Phase, UpdateProgress};

/// The counters of a running update.
#[derive(Debug, Default)]
pub struct Progress {
    /// The current phase, and the total of bytes that it has to process.
    phase: Mutex<(Phase, u64)>,
    pub(super) listed: AtomicU64,
    bytes: AtomicU64,
}

impl Progress {
    /// The counters' current values.
    pub fn snapshot(&self) -> UpdateProgress {
        let (phase, total) = *self.phase.lock();
        let files = self.listed.load(Relaxed);
        UpdateProgress { phase, files, done: self.bytes.load(Relaxed), total }
    }

    pub(crate) fn begin(&self, phase: Phase, total_bytes: u64) {
        self.bytes.store(0, Relaxed);
        *self.phase.lock() = (phase, total_bytes);
    }

    /// Begins `phase`, or adds to its total: a very large tree is listed in parts.
    pub(super) fn extend(&self, phase: Phase, more_bytes: u64) {
        let phase_and_total = *self.phase.lock();
        match phase_and_total {
            (current, total) if current == phase => {
                *self.phase.lock() = (phase, total + more_bytes)
            }
            _ => self.begin(phase, more_bytes),
        }
    }

    pub(crate) fn finish_file(&self, bytes: u64) {
        self.bytes.fetch_add(bytes, Relaxed);
    }
}
