//! The progress of an update, for another thread to show.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

/// What an update is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// Finding the files. Only their number is known.
    #[default]
    Listing,
    /// Reading and indexing those that changed.
    Indexing,
    /// Writing the new state.
    Publishing,
    /// Rewriting small and mostly outdated segments.
    Merging,
    /// Reading commits, which count as one byte each. The code is searchable already.
    History,
}

/// The counters of a running update.
#[derive(Debug, Default)]
pub struct Progress {
    phase: Mutex<(Phase, u64)>,
    pub(super) listed: AtomicU64,
    bytes: AtomicU64,
}

impl Progress {
    /// The current phase and its total in bytes.
    pub fn phase(&self) -> (Phase, u64) {
        *self.phase.lock()
    }

    /// The files that were found so far.
    pub fn files(&self) -> u64 {
        self.listed.load(Relaxed)
    }

    /// The bytes done in this phase.
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    pub(crate) fn begin(&self, phase: Phase, total_bytes: u64) {
        self.bytes.store(0, Relaxed);
        *self.phase.lock() = (phase, total_bytes);
    }

    /// Begins `phase`, or adds to its total: a very large tree is listed in parts.
    pub(super) fn extend(&self, phase: Phase, more_bytes: u64) {
        match self.phase() {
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
