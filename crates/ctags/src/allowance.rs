//! The time that one file may take.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// The most that passes between two looks at the clock, unless the machine was paused.
pub(crate) const LONGEST_STEP: Duration = Duration::from_millis(100);

/// Counts wall time, since the work is another process's, but leaves pauses of the machine out.
pub(crate) struct Allowance {
    left: Cell<Duration>,
    last_look: Cell<Instant>,
}

impl Allowance {
    pub fn of(limit: Duration) -> Allowance {
        Allowance { left: Cell::new(limit), last_look: Cell::new(Instant::now()) }
    }

    /// What is left. Ask at least once in each [`LONGEST_STEP`].
    pub fn left(&self) -> Duration {
        let now = Instant::now();
        let step = now - self.last_look.replace(now);
        self.left.set(self.left.get().saturating_sub(step.min(2 * LONGEST_STEP)));
        self.left.get()
    }
}
