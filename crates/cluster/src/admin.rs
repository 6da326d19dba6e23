//! Setting a cluster up, looking at it, and moving its shards.

use std::ops::Range;

use anyhow::{Context, Result};
use srcdex_access::SIGN_IN_KEY_RECORD;
use srcdex_api::host::ShardStatus;
use srcdex_service::sharded::ShardId;

use crate::copies::{ANNOUNCEMENT_INTERVAL, Copies};
use crate::follower::Follower;
use crate::front::shard_statuses;
use crate::records::object_of;
use crate::storage::{Head, LAYOUT, Layout, encode, head_name};
use crate::{Cluster, DEFAULT_POOL};

impl Cluster {
    /// Checks the store, and makes what every cluster has unless that is there.
    pub(crate) fn prepare(&self) -> Result<()> {
        self.bucket.check_conditional_puts()?;
        let key = srcdex_access::random().map_err(anyhow::Error::msg)?;
        self.bucket.put_if(&object_of(SIGN_IN_KEY_RECORD), &key, None)?;
        self.bucket.put_if(LAYOUT, &encode(&Layout::default())?, None).map(drop)
    }

    /// Takes numbers for new shards. `count` says how many the layout needs.
    pub(crate) fn reserve_shards(
        &self,
        count: impl Fn(&Layout) -> Result<u32>,
    ) -> Result<Range<ShardId>> {
        self.bucket.change_layout(|layout| {
            let first = layout.next_shard;
            layout.next_shard += count(layout)?;
            Ok(first..layout.next_shard)
        })
    }

    pub(crate) fn change_layout<T>(
        &self,
        change: impl FnMut(&mut Layout) -> Result<T>,
    ) -> Result<T> {
        self.bucket.change_layout(change).inspect(|_| self.bus.announce_change(LAYOUT))
    }
}

impl Layout {
    /// Gives each of `shards` to that of `pools` which has the fewest.
    pub(crate) fn add_shards(&mut self, shards: Range<ShardId>, pools: &[String]) {
        for shard in shards {
            let emptiest = pools
                .iter()
                .min_by_key(|pool| self.pools.values().filter(|other| other == pool).count());
            let pool = emptiest.map_or(DEFAULT_POOL, String::as_str).to_owned();
            self.pools.entry(shard).or_insert(pool);
        }
    }
}

/// Makes a cluster, or adds empty shards to one until it has `shards`. Returns those that it added.
pub fn init(cluster: &Cluster, shards: u32, pools: &[String]) -> Result<Range<ShardId>> {
    cluster.prepare()?;
    let added =
        cluster.reserve_shards(|layout| Ok(shards.saturating_sub(layout.pools.len() as u32)))?;
    let empty = Head { checked_at: jiff::Timestamp::now(), ..Head::default() };
    for shard in added.clone() {
        cluster.bucket.put(&head_name(shard), encode(&empty)?)?;
    }
    cluster.change_layout(|layout| {
        layout.add_shards(added.clone(), pools);
        Ok(())
    })?;
    Ok(added)
}

/// Its old pool serves it until a searcher of the new one does.
pub fn move_shard(cluster: &Cluster, shard: ShardId, pool: &str) -> Result<()> {
    cluster.change_layout(|layout| {
        let missing = || format!("there is no shard {shard}; `srcdex cluster status` lists them");
        pool.clone_into(layout.pools.get_mut(&shard).with_context(missing)?);
        Ok(())
    })
}

/// Every shard, with the names of its projects. It takes a second or two, to hear from each searcher.
pub fn status(cluster: &Cluster) -> Result<Vec<(ShardStatus, Vec<String>)>> {
    let copies = Copies::listen(&cluster.bus)?;
    let mut follower = Follower::start(cluster)?;
    follower.refresh(|_, _| true)?;
    std::thread::sleep(ANNOUNCEMENT_INTERVAL * 3 / 2);
    let names = follower.heads.values().map(|head| {
        head.directory.projects.iter().map(|project| project.source.name.clone()).collect()
    });
    Ok(shard_statuses(&follower.layout, &follower.heads, &copies).into_iter().zip(names).collect())
}
