//! Pausing or cancelling work from another thread, and killing the processes that it waits for.

use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::{Condvar, Mutex};

/// Lets another thread pause or cancel some work. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_cancelled: AtomicBool,
    is_paused: AtomicBool,
    /// Held while either flag changes, so that a waiting thread misses no change.
    changing: Mutex<()>,
    changed: Condvar,
    programs: Mutex<Vec<Weak<Mutex<Child>>>>,
}

impl CancelToken {
    /// Makes the work fail soon. It does not wait for that.
    pub fn cancel(&self) {
        self.set(&self.0.is_cancelled, true);
        for program in self.0.programs.lock().drain(..).filter_map(|program| program.upgrade()) {
            // Whoever holds the lock is waiting for a program that has closed its output.
            if let Some(mut program) = program.try_lock() {
                // It fails only if the program is gone already.
                let _ = program.kill();
            }
        }
    }

    /// Whether the work should end.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    /// Pauses the work at its next [`CancelToken::checkpoint`], or resumes it.
    pub fn set_paused(&self, is_paused: bool) {
        self.set(&self.0.is_paused, is_paused);
    }

    /// Blocks while the work is paused, and returns whether it is cancelled.
    #[inline]
    pub fn checkpoint(&self) -> bool {
        if self.0.is_paused.load(Relaxed) {
            let must_wait = |(): &mut ()| self.0.is_paused.load(Relaxed) && !self.is_cancelled();
            self.0.changed.wait_while(&mut self.0.changing.lock(), must_wait);
        }
        self.is_cancelled()
    }

    fn set(&self, flag: &AtomicBool, value: bool) {
        let _changing = self.0.changing.lock();
        if flag.swap(value, Relaxed) != value {
            self.0.changed.notify_all();
        }
    }

    /// Kills `program` when the work is cancelled, or now if it already is.
    pub(crate) fn kill_on_cancel(&self, program: &Arc<Mutex<Child>>) {
        self.0.programs.lock().push(Arc::downgrade(program));
        if self.is_cancelled() {
            self.cancel();
        }
    }
}
