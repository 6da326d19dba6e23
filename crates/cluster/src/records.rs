//! The records that fronts share, in the store. A front keeps what it has read, so that its users
//! stay signed in while the store is away.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use srcdex_access::{Change, Result, SharedRecords};

use crate::Cluster;
use crate::bus::ANYTHING;

pub const FOLDER: &str = "accounts";
/// A change is announced at once. This bounds the wait if its notice is lost.
const MAX_AGE: Duration = Duration::from_secs(30);
/// After a failure, the store is not asked for what is cached.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);
const PRUNE_INTERVAL: Duration = Duration::from_secs(60 * 60);
const MAX_CACHED: usize = 200_000;

struct Records {
    cluster: Cluster,
    cache: Arc<Mutex<Cache>>,
}

#[derive(Default)]
struct Cache {
    entries: HashMap<String, Entry>,
    /// It grows with each notice, so that a reading which crosses one is not kept.
    notices: u64,
    failed_at: Option<Instant>,
    pruned_at: Option<Instant>,
}

struct Entry {
    content: Option<Arc<[u8]>>,
    /// None if a notice may have been lost since.
    read_at: Option<Instant>,
}

impl Cache {
    fn forget(&mut self, object: &str) {
        match object {
            ANYTHING => self.entries.values_mut().for_each(|entry| entry.read_at = None),
            _ if object.starts_with(FOLDER) => drop(self.entries.remove(object)),
            _ => return,
        }
        self.notices += 1;
    }
}

impl Cluster {
    /// Sessions, tokens and the like.
    pub fn records(&self) -> Arc<dyn SharedRecords> {
        let cache = Arc::<Mutex<Cache>>::default();
        let changes = self.bus.watch_changes();
        let watched = Arc::clone(&cache);
        std::thread::spawn(move || {
            changes.iter().for_each(|object| watched.lock().forget(&object))
        });
        Arc::new(Records { cluster: self.clone(), cache })
    }
}

pub fn object_of(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

fn message(error: anyhow::Error) -> String {
    format!("{error:#}")
}

impl Records {
    /// Even a write that failed may have happened.
    fn written(&self, object: &str, outcome: anyhow::Result<()>) -> Result<()> {
        self.cache.lock().forget(object);
        self.cluster.bus.announce_change(object);
        outcome.map_err(message)
    }
}

impl SharedRecords for Records {
    fn read(&self, name: &str) -> Result<Option<Arc<[u8]>>> {
        let object = object_of(name);
        let cache = self.cache.lock();
        let is_within =
            |time: Option<Instant>, limit| time.is_some_and(|time| time.elapsed() < limit);
        if let Some(entry) = cache.entries.get(&object)
            && (is_within(entry.read_at, MAX_AGE) || is_within(cache.failed_at, RETRY_INTERVAL))
        {
            return Ok(entry.content.clone());
        }
        let notices = cache.notices;
        drop(cache);

        let outcome = self.cluster.bucket.get(&object);
        let mut cache = self.cache.lock();
        let content = match outcome {
            Ok(stored) => stored.map(|stored| Arc::from(stored.bytes)),
            Err(error) => {
                cache.failed_at = Some(Instant::now());
                return cache
                    .entries
                    .get(&object)
                    .map(|entry| entry.content.clone())
                    .ok_or_else(|| message(error));
            }
        };
        if cache.entries.len() >= MAX_CACHED {
            cache.entries.clear();
        }
        // Anyone can make up the name of a session, so only the few fixed names are kept as absent.
        if cache.notices == notices && (content.is_some() || !name.contains('/')) {
            cache
                .entries
                .insert(object, Entry { content: content.clone(), read_at: Some(Instant::now()) });
        } else {
            cache.entries.remove(&object);
        }
        Ok(content)
    }

    fn write(&self, name: &str, content: &[u8]) -> Result<()> {
        let object = object_of(name);
        self.written(&object, self.cluster.bucket.put(&object, content.to_vec()))
    }

    fn change(&self, name: &str, change: Change<'_>) -> Result<()> {
        let object = object_of(name);
        let bucket = &self.cluster.bucket;
        let old = bucket.get(&object).map_err(message)?;
        let new = change(old.as_ref().map(|old| &old.bytes[..]))?;
        let outcome = bucket
            .put_if(&object, &new, old.as_ref().map(|old| &old.version[..]))
            .and_then(|has_won| {
                anyhow::ensure!(
                    has_won,
                    "another process changed `{object}` at the same time; try again"
                );
                Ok(())
            });
        self.written(&object, outcome)
    }

    fn delete(&self, name: &str) -> Result<()> {
        let object = object_of(name);
        self.written(&object, self.cluster.bucket.delete(&object))
    }

    fn prune(&self, folder: &'static str, age: Duration) {
        let mut cache = self.cache.lock();
        if cache.pruned_at.is_none_or(|time| time.elapsed() > PRUNE_INTERVAL) {
            cache.pruned_at = Some(Instant::now());
            let bucket = Arc::clone(&self.cluster.bucket);
            std::thread::spawn(move || {
                bucket
                    .prune(&object_of(folder), age)
                    .inspect_err(|error| tracing::warn!("{error:#}"))
            });
        }
    }
}
