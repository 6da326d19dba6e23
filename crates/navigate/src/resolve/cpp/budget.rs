//! The limits on the work for one name, since code may be cyclic or very deep.

use std::cell::Cell;
use std::hash::Hash;

use crate::memo::Memo;

/// This bounds the stack.
const MAX_DEPTH: u32 = 64;
const MAX_STEPS: u32 = 20_000;

#[derive(Default)]
pub(super) struct Budget {
    depth: Cell<u32>,
    steps: Cell<u32>,
    /// How often a limit was hit.
    overruns: Cell<u32>,
}

impl Budget {
    pub fn reset(&self) {
        self.steps.set(0);
    }

    /// Runs `work` one level deeper, or returns the default if a limit is reached.
    pub fn recurse<T: Default>(&self, work: impl FnOnce() -> T) -> T {
        if self.depth.get() >= MAX_DEPTH || self.steps.get() >= MAX_STEPS {
            self.overruns.update(|count| count.wrapping_add(1));
            return T::default();
        }
        self.steps.update(|steps| steps + 1);
        self.depth.update(|depth| depth + 1);
        let result = work();
        self.depth.update(|depth| depth - 1);
        result
    }

    /// Like [`Budget::recurse`], but memoized under `key` if there is one and no limit was hit.
    pub fn memoized<K: Eq + Hash, V: Clone + Default>(
        &self,
        memo: &Memo<K, V>,
        key: Option<K>,
        work: impl FnOnce() -> V,
    ) -> V {
        if let Some(cached) = key.as_ref().and_then(|key| memo.get(key)) {
            return cached;
        }
        let overruns = self.overruns.get();
        let value = self.recurse(work);
        match key {
            Some(key) if self.overruns.get() == overruns => memo.insert(key, value),
            _ => value,
        }
    }
}
