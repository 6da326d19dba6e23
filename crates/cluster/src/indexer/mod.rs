//! The indexer: it plans which shard has each project, queues the shards that are due, and updates
//! those that the queue gives it. All indexers do all three, and any may be killed at any moment.

mod planner;
mod queue;
mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use srcdex_indexer::Indexing;
use srcdex_service::sharded::ShardId;

use self::planner::Planner;
use self::queue::Queue;
use self::worker::Worker;
use crate::storage::RoleFolder;
use crate::{Cluster, Problem};

/// How often an idle indexer asks the queue.
const TICK: Duration = Duration::from_millis(250);
/// A shard that stays due is queued again after this long, since NATS may have lost its job.
const REQUEUE_INTERVAL: Duration = Duration::from_secs(2);
/// The same after its update has failed.
const RETRY_INTERVAL: Duration = Duration::from_secs(10);

/// How an indexer works.
pub struct Settings<'a> {
    /// The projects of the whole cluster.
    pub indexing: Indexing,
    /// The pools whose shards it updates. With none, all.
    pub pools: Vec<String>,
    /// For its copies of shards and mirrors.
    pub cache: &'a Path,
    /// How long a file stays in the store once no head names it.
    pub keep_files: Duration,
}

/// Checks the configuration, and starts the indexer's thread.
pub fn start(cluster: &Cluster, settings: Settings<'_>) -> Result<()> {
    let folder = RoleFolder::open(settings.cache, "indexer")?;
    let indexer = Indexer {
        planner: Planner::start(cluster, settings.indexing, &folder)?,
        queue: Queue::new(cluster),
        worker: Worker::new(cluster, folder, settings.keep_files)?,
        pools: settings.pools,
        queue_after: BTreeMap::new(),
    };
    std::thread::Builder::new().name("indexer".into()).spawn(move || indexer.run())?;
    Ok(())
}

struct Indexer {
    planner: Planner,
    queue: Queue,
    worker: Worker,
    pools: Vec<String>,
    /// When each shard may be queued again.
    queue_after: BTreeMap<ShardId, Instant>,
}

impl Indexer {
    fn run(mut self) {
        let mut planning = Problem::default();
        let mut queueing = Problem::default();
        loop {
            let mut has_worked = false;
            if planning.report("cannot plan", self.planner.refresh()).is_some() {
                has_worked =
                    queueing.report("cannot use the queue of jobs", self.work()) == Some(true);
            }
            self.planner.follower.wait(if has_worked { Duration::ZERO } else { TICK });
        }
    }

    /// Queues what is due, and takes a job from each pool. Returns whether there was any.
    fn work(&mut self) -> Result<bool> {
        let mut shards = self.planner.follower.layout.pools.clone();
        shards.retain(|_, pool| self.pools.is_empty() || self.pools.contains(pool));
        for (&shard, pool) in &shards {
            if !self.planner.is_due(shard) {
                self.queue_after.remove(&shard);
            } else if self.queue_after.get(&shard).is_none_or(|time| Instant::now() >= *time) {
                self.queue.push(pool, shard)?;
                self.queue_after.insert(shard, Instant::now() + REQUEUE_INTERVAL);
            }
        }

        // After a job, the heads are out of date.
        self.worker.forget_others(&shards, &self.planner.follower.heads);
        let mut has_worked = false;
        for pool in BTreeSet::from_iter(shards.values()) {
            let Some(job) = self.queue.take(pool)? else { continue };
            has_worked = true;
            // The job of a shard that has moved is queued again for its new pool.
            if shards.get(&job.shard) == Some(pool) {
                match self.worker.update(job.shard, &mut self.planner) {
                    Ok(()) => drop(self.queue_after.remove(&job.shard)),
                    Err(error) => {
                        tracing::warn!("shard {} was not updated: {error:#}", job.shard);
                        self.queue_after.insert(job.shard, Instant::now() + RETRY_INTERVAL);
                    }
                }
            }
            self.queue.finish(job);
        }
        Ok(has_worked)
    }
}
