//! Pausing or ending work from another thread, and ending the programs that it waits for.

use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

/// Lets another thread end some work. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_raised: AtomicBool,
    is_paused: AtomicBool,
    /// Held while either flag changes, so that a waiting thread misses no change.
    changing: Mutex<()>,
    changed: Condvar,
    programs: Mutex<Vec<Weak<Mutex<Child>>>>,
}

impl Interrupt {
    /// Makes the work fail soon. It does not wait for that.
    pub fn raise(&self) {
        self.set(&self.0.is_raised, true);
        for program in lock(&self.0.programs).drain(..).filter_map(|own| own.upgrade()) {
            // Whoever holds the lock is waiting for a program that has closed its output.
            if let Ok(mut program) = program.try_lock() {
                // It fails only if the program is gone already.
                let _ = program.kill();
            }
        }
    }

    /// Whether the work should end.
    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.is_raised.load(Relaxed)
    }

    /// Has the work wait at its next [`Interrupt::checkpoint`], or go on.
    pub fn set_paused(&self, is_paused: bool) {
        self.set(&self.0.is_paused, is_paused);
    }

    /// Waits for as long as the work is paused, and says whether it should end.
    #[inline]
    pub fn checkpoint(&self) -> bool {
        if self.0.is_paused.load(Relaxed) {
            let must_wait = |(): &mut ()| self.0.is_paused.load(Relaxed) && !self.is_raised();
            drop(self.0.changed.wait_while(lock(&self.0.changing), must_wait));
        }
        self.is_raised()
    }

    fn set(&self, flag: &AtomicBool, value: bool) {
        let _changing = lock(&self.0.changing);
        if flag.swap(value, Relaxed) != value {
            self.0.changed.notify_all();
        }
    }

    /// Has `program` killed when this is raised, or now if it was.
    pub(crate) fn cover(&self, program: &Arc<Mutex<Child>>) {
        lock(&self.0.programs).push(Arc::downgrade(program));
        if self.is_raised() {
            self.raise();
        }
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
