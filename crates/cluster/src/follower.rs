//! Keeping the layout and the heads in memory as the store has them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use srcdex_service::sharded::ShardId;

use crate::Cluster;
use crate::bus::ANYTHING;
use crate::storage::{Bucket, Head, LAYOUT, Layout, NO_CLUSTER, decode, head_name};

/// For the notices that are lost.
const POLL_INTERVAL: Duration = Duration::from_secs(30);
/// How long the store is left alone after a failure.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

pub struct Follower {
    bucket: Arc<Bucket>,
    changes: mpsc::Receiver<String>,
    /// The objects that have not changed since they were read, as far as is known.
    fresh: BTreeSet<String>,
    polled_at: Instant,
    failed_at: Option<Instant>,
    versions: HashMap<String, String>,
    pub layout: Arc<Layout>,
    pub heads: BTreeMap<ShardId, Arc<Head>>,
}

impl Follower {
    /// Reads the layout.
    pub fn start(cluster: &Cluster) -> Result<Follower> {
        let mut follower = Follower {
            bucket: Arc::clone(&cluster.bucket),
            changes: cluster.bus.watch_changes(),
            fresh: BTreeSet::new(),
            polled_at: Instant::now(),
            failed_at: None,
            versions: HashMap::new(),
            layout: Arc::default(),
            heads: BTreeMap::new(),
        };
        follower.layout = follower.read_if_changed(LAYOUT)?.context(NO_CLUSTER)?;
        Ok(follower)
    }

    /// Returns when there is a notice of a change, or after `timeout`.
    pub fn wait(&mut self, timeout: Duration) {
        if let Some(time) = self.failed_at.take() {
            std::thread::sleep(RETRY_INTERVAL.saturating_sub(time.elapsed()));
        }
        for name in self.changes.recv_timeout(timeout).into_iter().chain(self.changes.try_iter()) {
            match &name[..] {
                ANYTHING => self.fresh.clear(),
                name => drop(self.fresh.remove(name)),
            }
        }
        if self.polled_at.elapsed() > POLL_INTERVAL {
            self.polled_at = Instant::now();
            self.fresh.clear();
        }
    }

    /// Makes the next reading of `name` ask the store.
    pub fn suspect(&mut self, name: &str) {
        self.fresh.remove(name);
    }

    /// Runs `read` if `name` may have changed since that last worked.
    pub fn if_changed<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&Bucket) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.fresh.contains(name) {
            return Ok(None);
        }
        let outcome = read(&self.bucket).inspect_err(|_| self.failed_at = Some(Instant::now()))?;
        self.fresh.insert(name.to_owned());
        Ok(Some(outcome))
    }

    /// The content of `name`, unless it is missing or as it was last time.
    pub fn read_if_changed<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let version = self.versions.get(name).cloned();
        let read = self.if_changed(name, |bucket| {
            let object = bucket.get_if_changed(name, version.as_deref())?;
            object.map(|object| Ok((decode(name, &object)?, object.version))).transpose()
        })?;
        Ok(read.flatten().map(|(content, version)| {
            self.versions.insert(name.to_owned(), version);
            content
        }))
    }

    /// Reads what may have changed, of the layout and of the heads that `is_wanted` accepts. It takes a
    /// shard and its pool. After an error, each is as it was or newer.
    pub fn refresh(&mut self, is_wanted: impl Fn(ShardId, &str) -> bool) -> Result<()> {
        if let Some(layout) = self.read_if_changed(LAYOUT)? {
            self.layout = layout;
        }
        let layout = Arc::clone(&self.layout);
        self.heads
            .retain(|shard, _| layout.pools.get(shard).is_some_and(|pool| is_wanted(*shard, pool)));
        for (&shard, _) in layout.pools.iter().filter(|(shard, pool)| is_wanted(**shard, pool)) {
            let name = head_name(shard);
            if !self.heads.contains_key(&shard) {
                self.fresh.remove(&name);
                self.versions.remove(&name);
            }
            if let Some(head) = self.read_if_changed(&name)? {
                self.heads.insert(shard, head);
            }
            if !self.heads.contains_key(&shard) {
                self.failed_at = Some(Instant::now());
                anyhow::bail!("`{name}` is missing from the store");
            }
        }
        Ok(())
    }
}
