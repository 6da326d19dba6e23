//! The moment at which an analysis gives up.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// Counts the thread's processor time, so that a busy or paused machine causes no timeouts.
#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    limit: Duration,
    started: Instant,
    cpu_started: ThreadTime,
}

impl Deadline {
    pub fn after(limit: Duration) -> Deadline {
        Deadline { limit, started: Instant::now(), cpu_started: ThreadTime::now() }
    }

    pub fn has_passed(self) -> bool {
        // The wall clock is far cheaper to read, and is never behind.
        self.started.elapsed() >= self.limit && self.cpu_started.elapsed() >= self.limit
    }
}
