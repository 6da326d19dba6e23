//! Memoization for recursive, single-threaded work.

use std::cell::RefCell;
use std::hash::Hash;

use foldhash::HashMap;

/// A map that is not borrowed while a value is computed, so the computation may use it too.
pub(crate) struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get_or_insert_with(&self, key: K, compute: impl FnOnce() -> V) -> V {
        self.get(&key).unwrap_or_else(|| self.insert(key, compute()))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key).cloned()
    }

    pub fn insert(&self, key: K, value: V) -> V {
        self.0.borrow_mut().insert(key, value.clone());
        value
    }

    pub fn remove(&self, key: &K) {
        self.0.borrow_mut().remove(key);
    }

    pub fn clear(&self) {
        self.0.take();
    }
}
