//! Ending work from another thread, and the programs that it waits for.

use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// Lets another thread end some work. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_raised: AtomicBool,
    programs: Mutex<Vec<Weak<Mutex<Child>>>>,
}

impl Interrupt {
    /// Makes the work fail soon. It does not wait for that.
    pub fn raise(&self) {
        self.0.is_raised.store(true, Relaxed);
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
