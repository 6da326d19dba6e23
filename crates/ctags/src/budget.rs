//! The time budget for one file.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// The longest time between two readings of the clock, unless the machine was paused.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Counts wall time, since the work is another process's, but leaves pauses of the machine out.
pub(crate) struct TimeBudget {
    remaining: Cell<Duration>,
    last_poll: Cell<Instant>,
}

impl TimeBudget {
    pub fn of(limit: Duration) -> TimeBudget {
        TimeBudget { remaining: Cell::new(limit), last_poll: Cell::new(Instant::now()) }
    }

    /// The time that is left. Call it at least once in each [`POLL_INTERVAL`].
    pub fn remaining(&self) -> Duration {
        let now = Instant::now();
        let step = now - self.last_poll.replace(now);
        self.remaining.set(self.remaining.get().saturating_sub(step.min(2 * POLL_INTERVAL)));
        self.remaining.get()
    }
}
