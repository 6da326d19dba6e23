//! The searcher: it keeps a copy of each shard of its pool, and answers calls from those.

mod repositories;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::Mutex;
use srcdex_reader::Index;
use srcdex_service::sharded::{Shard, ShardId};
use srcdex_store::MIRRORS;

use self::repositories::RepositoryCache;
use crate::bus::{Bus, Task};
use crate::calls::{CallServer, Generation, Generations, Wanted};
use crate::copies::{ANNOUNCEMENT_INTERVAL, Announcement, Copies};
use crate::follower::Follower;
use crate::storage::{FileCache, Head, RoleFolder, head_name};
use crate::{Cluster, Problem, block_on};

const TICK: Duration = Duration::from_millis(500);
/// How long a state that was replaced still answers the requests that began with it.
const KEEP_REPLACED: Duration = Duration::from_secs(60);
/// How long calls may go on after the searcher has left its queue groups.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
/// It exists once every shard of the pool is served.
const READY_FILE: &str = "ready";

/// A running searcher.
pub struct Searcher {
    held: Arc<Held>,
    server: Arc<CallServer>,
}

/// What a searcher has.
struct Held {
    bus: Arc<Bus>,
    pool: String,
    /// None once it is stopping.
    served: Mutex<Option<BTreeMap<ShardId, Served>>>,
    replaced: Mutex<Vec<(ShardId, Instant, Arc<Generation>)>>,
}

struct Served {
    generation: Arc<Generation>,
    head: Arc<Head>,
    /// Whether a later head has failed to load.
    is_behind: bool,
    /// Its place in the shard's queue group.
    membership: Arc<Task>,
}

impl Generations for Held {
    fn find(&self, shard: ShardId, wanted: Wanted) -> Option<(Arc<Generation>, bool)> {
        let current = self.served.lock().as_ref().and_then(|served| {
            served.get(&shard).map(|held| (Arc::clone(&held.generation), held.is_behind))
        });
        let (Wanted::AtLeast(number) | Wanted::Exactly(number)) = wanted;
        let own = current.as_ref().map(|(generation, _)| generation.number);
        if own < Some(number) {
            // The notice of that commit may have been lost.
            self.bus.suspect_change(&head_name(shard));
        }
        match wanted {
            Wanted::AtLeast(_) => current.filter(|_| own >= Some(number)),
            Wanted::Exactly(_) if own == Some(number) => current,
            Wanted::Exactly(_) => {
                let replaced = self.replaced.lock();
                let (.., generation) = replaced.iter().rfind(|(owner, _, generation)| {
                    *owner == shard && generation.number == number
                })?;
                Some((Arc::clone(generation), false))
            }
        }
    }
}

impl Held {
    fn heads(&self) -> BTreeMap<ShardId, Arc<Head>> {
        self.served
            .lock()
            .iter()
            .flatten()
            .map(|(&shard, served)| (shard, Arc::clone(&served.head)))
            .collect()
    }

    async fn announce(&self) {
        let shards =
            self.heads().into_iter().map(|(shard, head)| (shard, head.generation)).collect();
        Announcement { node: self.bus.node.clone(), pool: self.pool.clone(), shards }
            .send(&self.bus)
            .await;
    }

    /// Serves `next` in place of what it had of `shard`, or with None leaves that to others.
    fn replace(&self, shard: ShardId, next: Option<Served>) {
        if let Some(served) = &mut *self.served.lock() {
            let old = served.remove(&shard);
            served.extend(next.map(|next| (shard, next)));
            self.replaced.lock().extend(old.map(|old| (shard, Instant::now(), old.generation)));
        }
        block_on(&self.bus.runtime, self.announce());
    }
}

impl Searcher {
    /// Starts to fetch and serve the shards of `pool`. They go into `cache`, beside up to
    /// `history_bytes` of repositories.
    pub fn start(
        cluster: &Cluster,
        pool: &str,
        cache: &Path,
        history_bytes: u64,
    ) -> Result<Searcher> {
        let folder = RoleFolder::open(cache, "searcher")?;
        let _ = fs::remove_file(folder.path.join(READY_FILE));
        let bus = &cluster.bus;
        let held = Arc::new(Held {
            bus: Arc::clone(bus),
            pool: pool.to_owned(),
            served: Mutex::new(Some(BTreeMap::new())),
            replaced: Mutex::default(),
        });
        let server = CallServer::new(Arc::clone(bus), held.clone());
        server.listen()?.detach();
        let loader = Loader {
            held: Arc::clone(&held),
            server: Arc::clone(&server),
            follower: Follower::start(cluster)?,
            copies: Copies::listen(bus)?,
            files: FileCache::open(Arc::clone(&cluster.bucket), &folder, "files")?,
            repositories: RepositoryCache::open(cluster, &folder, history_bytes)?,
            generations: folder.emptied("generations")?,
            folder,
        };
        if !loader.follower.layout.pools.values().any(|other| other == pool) {
            tracing::warn!("pool {pool} has no shards yet; `srcdex cluster move` gives it some");
        }
        std::thread::Builder::new().name("searcher".into()).spawn(move || loader.run())?;

        let announcer = Arc::clone(&held);
        let announce = async move {
            loop {
                announcer.announce().await;
                tokio::time::sleep(ANNOUNCEMENT_INTERVAL).await;
            }
        };
        bus.spawn(announce).detach();
        Ok(Searcher { held, server })
    }

    /// Takes no more calls, and waits a while for those that it has.
    pub fn stop(self) {
        let served = self.held.served.lock().take();
        let kept = served
            .into_iter()
            .flatten()
            .map(|(shard, served)| (shard, Instant::now(), served.generation));
        self.held.replaced.lock().extend(kept);
        block_on(&self.held.bus.runtime, self.held.announce());
        let started = Instant::now();
        loop {
            // The first pause also lets the last messages out.
            std::thread::sleep(TICK);
            if self.server.is_idle() || started.elapsed() > DRAIN_TIMEOUT {
                return;
            }
        }
    }
}

/// Brings what is held in line with the store.
struct Loader {
    held: Arc<Held>,
    server: Arc<CallServer>,
    follower: Follower,
    copies: Copies,
    files: FileCache,
    repositories: Arc<RepositoryCache>,
    /// Where each state is put together.
    generations: PathBuf,
    folder: RoleFolder,
}

impl Loader {
    fn run(mut self) {
        let mut store_problem = Problem::default();
        let mut shard_problems = BTreeMap::<ShardId, Problem>::new();
        let mut is_ready = false;
        loop {
            let before = self.held.heads();
            let is_wanted =
                |shard, pool: &str| pool == self.held.pool || before.contains_key(&shard);
            let is_current = store_problem
                .report("the searcher keeps its last state", self.follower.refresh(is_wanted))
                .is_some();
            let mut is_complete = is_current;
            let mut has_changed = self.release_moved(&before);
            for (&shard, head) in &self.follower.heads {
                let is_loaded = before.get(&shard).is_some_and(|held| {
                    held.generation == head.generation && held.files == head.files
                });
                if head.generation > 0 && !is_loaded && !self.has_moved(shard, head) {
                    let problem = shard_problems.entry(shard).or_default();
                    is_complete &= problem
                        .report(&format!("cannot load shard {shard}"), self.load(shard, head))
                        .is_some();
                    has_changed = true;
                }
            }
            if is_complete && (has_changed || !is_ready) {
                let heads = self.held.heads();
                self.files.retain(heads.values().flat_map(|head| &head.files));
                self.repositories.keep_current(&heads);
            }
            if is_complete && !is_ready {
                is_ready = fs::write(self.folder.path.join(READY_FILE), "").is_ok();
            }
            let expired = Vec::from_iter(
                self.held
                    .replaced
                    .lock()
                    .extract_if(.., |(_, time, _)| time.elapsed() > KEEP_REPLACED),
            );
            // Their folders are deleted here, outside the lock.
            drop(expired);
            if !is_complete {
                std::thread::sleep(TICK);
            }
            self.follower.wait(TICK);
        }
    }

    /// Whether `shard` belongs to another pool, and a searcher of that serves `head` or a later one.
    fn has_moved(&self, shard: ShardId, head: &Head) -> bool {
        let Some(pool) = self.follower.layout.pools.get(&shard) else { return true };
        let copies = || self.copies.by_shard().remove(&shard).unwrap_or_default();
        *pool != self.held.pool
            && copies().iter().any(|copy| copy.pool == *pool && copy.generation >= head.generation)
    }

    fn release_moved(&self, held: &BTreeMap<ShardId, Arc<Head>>) -> bool {
        let moved = held.iter().filter(|(shard, head)| self.has_moved(**shard, head));
        let release = |(&shard, _)| {
            tracing::info!("shard {shard} has moved to another pool");
            self.held.replace(shard, None);
        };
        moved.map(release).count() > 0
    }

    fn load(&self, shard: ShardId, head: &Arc<Head>) -> Result<()> {
        let generation = self.fetch(shard, head);
        let mut membership = None;
        if let Some(served) =
            self.held.served.lock().as_mut().and_then(|served| served.get_mut(&shard))
        {
            served.is_behind = generation.is_err();
            membership = Some(Arc::clone(&served.membership));
        }
        let generation = Arc::new(generation?);
        let membership = membership.map_or_else(|| self.server.join(shard).map(Arc::new), Ok)?;
        self.held.replace(
            shard,
            Some(Served { generation, head: Arc::clone(head), is_behind: false, membership }),
        );
        tracing::info!("serving shard {shard} at generation {}", head.generation);
        Ok(())
    }

    fn fetch(&self, shard: ShardId, head: &Arc<Head>) -> Result<Generation> {
        let folder = tempfile::Builder::new()
            .prefix(&format!("{shard}-{}-", head.generation))
            .tempdir_in(&self.generations)?;
        self.files.link_into(shard, &head.files, folder.path())?;
        head.mirrors.iter().try_for_each(|file| file.write(&folder.path().join(MIRRORS)))?;
        let index =
            Index::open(folder.path())?.with_repositories(self.repositories.of_shard(shard, head));
        Ok(Generation { number: head.generation, shard: Shard::new(index), _folder: folder })
    }
}
