//! Memoized evaluation that may meet cycles, within bounds on depth and work.

use std::cell::Cell;
use std::hash::Hash;

use crate::memo::Memo;

/// Bounds the stack.
const MAX_DEPTH: u32 = 160;
/// The most steps that one name may take.
const MAX_STEPS: u32 = 40_000;
const NO_CYCLE: u32 = u32::MAX;

#[derive(Clone)]
pub(super) enum Slot<V> {
    /// It is being computed, at this depth.
    Running(u32),
    /// It was computed inside a cycle that starts at the depth `cycle`, and holds only in `epoch`.
    Provisional {
        value: V,
        is_doubtful: bool,
        cycle: u32,
        epoch: u32,
    },
    Done {
        value: V,
        is_doubtful: bool,
    },
}

/// The answers to one kind of question.
pub(super) type Table<K, V> = Memo<K, Slot<V>>;

/// The state that all questions about one name share.
#[derive(Default)]
pub(super) struct Queries {
    depth: Cell<u32>,
    steps: Cell<u32>,
    /// Whether the answer so far rests on a heuristic.
    is_doubtful: Cell<bool>,
    /// The least depth of a running question that the current one has needed.
    cycle: Cell<u32>,
    epoch: Cell<u32>,
}

impl Queries {
    /// Starts on a new name.
    pub fn reset(&self) {
        self.steps.set(0);
        self.is_doubtful.set(false);
        self.cycle.set(NO_CYCLE);
        self.epoch.update(|epoch| epoch.wrapping_add(1));
    }

    /// Marks the answer as a guess.
    pub fn doubt(&self) {
        self.is_doubtful.set(true);
    }

    /// Runs `work`, and returns its doubt instead of passing it on.
    pub fn isolated<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let outer = self.is_doubtful.replace(false);
        let result = work();
        (result, self.is_doubtful.replace(outer))
    }

    /// Runs `work` if the bounds allow. Every recursion passes through this.
    pub fn recurse<T: Default>(&self, work: impl FnOnce() -> T) -> T {
        if self.depth.get() >= MAX_DEPTH || self.steps.get() >= MAX_STEPS {
            self.doubt();
            self.cycle.set(0);
            return T::default();
        }
        self.steps.update(|steps| steps + 1);
        self.depth.update(|depth| depth + 1);
        let result = work();
        self.depth.update(|depth| depth - 1);
        result
    }

    /// The answer for `key`. A question that needs its own answer gets the default.
    pub fn ask<K: Clone + Eq + Hash, V: Clone + Default>(
        &self,
        table: &Table<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        let (value, is_doubtful, cycle) = match table.get(&key) {
            Some(Slot::Done { value, is_doubtful }) => (value, is_doubtful, NO_CYCLE),
            Some(Slot::Running(depth)) => (V::default(), false, depth),
            Some(Slot::Provisional { value, is_doubtful, cycle, epoch })
                if epoch == self.epoch.get() =>
            {
                (value, is_doubtful, cycle)
            }
            _ => self.compute(table, key, compute),
        };
        self.is_doubtful.update(|earlier| earlier | is_doubtful);
        self.cycle.update(|earlier| earlier.min(cycle));
        value
    }

    fn compute<K: Clone + Eq + Hash, V: Clone + Default>(
        &self,
        table: &Table<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> (V, bool, u32) {
        let depth = self.depth.get() + 1;
        table.insert(key.clone(), Slot::Running(depth));
        let outer_cycle = self.cycle.replace(NO_CYCLE);
        let (value, is_doubtful) = self.isolated(|| self.recurse(compute));
        let cycle = self.cycle.replace(outer_cycle);
        if cycle < depth {
            let epoch = self.epoch.get();
            table
                .insert(key, Slot::Provisional { value: value.clone(), is_doubtful, cycle, epoch });
            return (value, is_doubtful, cycle);
        }
        if cycle == depth {
            // What was computed without this answer must be computed again.
            self.epoch.update(|epoch| epoch.wrapping_add(1));
        }
        table.insert(key, Slot::Done { value: value.clone(), is_doubtful });
        (value, is_doubtful, NO_CYCLE)
    }
}
