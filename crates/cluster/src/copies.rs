//! Which searcher serves which shard, as they say every second. No call is routed by this. It is for
//! the status, and tells when a new state is served or a moved shard has arrived.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use srcdex_api::host::ShardCopy;
use srcdex_service::sharded::ShardId;

use crate::bus::{Bus, versioned};

pub const ANNOUNCEMENT_INTERVAL: Duration = Duration::from_secs(1);
const FORGET_AFTER: Duration = ANNOUNCEMENT_INTERVAL.saturating_mul(4);

#[derive(Serialize, Deserialize)]
pub struct Announcement {
    pub node: String,
    pub pool: String,
    /// With the generation of each.
    pub shards: BTreeMap<ShardId, u64>,
}

impl Announcement {
    pub async fn send(&self, bus: &Bus) {
        bus.send(versioned("copies"), None, rmp_serde::to_vec(self).unwrap_or_default()).await;
    }
}

/// The last announcement of each searcher.
#[derive(Clone, Default)]
pub struct Copies(Arc<Mutex<HashMap<String, (Instant, Announcement)>>>);

impl Copies {
    pub fn listen(bus: &Bus) -> Result<Copies> {
        let copies = Copies::default();
        let heard = Arc::clone(&copies.0);
        let record = move |message: async_nats::Message| {
            if let Ok(announcement) = rmp_serde::from_slice::<Announcement>(&message.payload) {
                heard.lock().insert(announcement.node.clone(), (Instant::now(), announcement));
            }
        };
        bus.subscribe(versioned("copies"), record)?.detach();
        Ok(copies)
    }

    /// The copies of each shard that has any, ascending by searcher.
    pub fn by_shard(&self) -> BTreeMap<ShardId, Vec<ShardCopy>> {
        let mut heard = self.0.lock();
        heard.retain(|_, (time, _)| time.elapsed() < FORGET_AFTER);
        let mut copies = BTreeMap::<ShardId, Vec<ShardCopy>>::new();
        for (_, Announcement { node, pool, shards }) in heard.values() {
            for (&shard, &generation) in shards {
                copies.entry(shard).or_default().push(ShardCopy {
                    searcher: node.clone(),
                    pool: pool.clone(),
                    generation,
                });
            }
        }
        copies.values_mut().for_each(|copies| copies.sort_by(|a, b| a.searcher.cmp(&b.searcher)));
        copies
    }
}
