//! The front: a [`Host`] whose services ask the shards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use srcdex_api::host::*;
use srcdex_api::{Error, ErrorKind, Failure, Result, Service};
use srcdex_indexer::forges::Delivery;
use srcdex_service::sharded::{ShardId, ShardMap, Sharded};

use crate::calls::NatsNetwork;
use crate::copies::Copies;
use crate::follower::Follower;
use crate::jobs::{DONE, Job};
use crate::storage::{FORGES, Head, Layout, head_name, small_files};
use crate::{Cluster, Problem};

/// How soon a front notices that a copy has a new state.
const TICK: Duration = Duration::from_millis(100);
/// How many heads of one shard wait for a copy to have them.
const MAX_UNSERVED: usize = 8;
const UNKNOWN_SHARD: &str = "this front cannot read its list of projects from the store";

type Heads = BTreeMap<ShardId, Arc<Head>>;

/// A cluster, as a server sees it.
pub struct Front {
    cluster: Cluster,
    network: Arc<NatsNetwork>,
    copies: Copies,
    state: Mutex<State>,
}

#[derive(Clone, Default)]
struct State {
    map: Arc<ShardMap>,
    layout: Arc<Layout>,
    /// The latest, whether or not a copy has them.
    heads: Heads,
    /// Whether one of those is not in the map yet.
    is_loading: bool,
    store_error: Option<String>,
}

/// Follows the store, and puts a head into the map once a copy serves it.
struct Mapper {
    front: Arc<Front>,
    follower: Follower,
    listings: PathBuf,
    /// For each shard: the head that is in the map, and then the later ones.
    heads: BTreeMap<ShardId, Vec<Arc<Head>>>,
    /// The shards that are served, though no head of theirs could be read.
    unknown: BTreeSet<ShardId>,
}

impl Front {
    /// Reads the store, and follows it from then on. A call may take `time_limit`. The forges'
    /// lists of repositories are kept in the folder `listings`.
    pub fn start(
        cluster: &Cluster,
        time_limit: Duration,
        listings: &Path,
    ) -> anyhow::Result<Arc<Front>> {
        let network = Arc::new(NatsNetwork::new(Arc::clone(&cluster.bus), time_limit));
        let front = Arc::new(Front {
            cluster: cluster.clone(),
            network,
            copies: Copies::listen(&cluster.bus)?,
            state: Mutex::default(),
        });
        let mut mapper = Mapper {
            front: Arc::clone(&front),
            follower: Follower::start(cluster)?,
            listings: listings.to_owned(),
            heads: BTreeMap::new(),
            unknown: BTreeSet::new(),
        };
        mapper.read_store()?;
        mapper.publish(None);
        std::thread::Builder::new().name("front".into()).spawn(move || mapper.run())?;
        Ok(front)
    }

    /// Has the indexers act on a forge's webhook.
    pub fn take_webhook(&self, Delivery { pushed, .. }: &Delivery) -> anyhow::Result<()> {
        let map = Arc::clone(&self.state.lock().map);
        let project = map.projects().find(|project| {
            project.forge.as_ref().is_some_and(|forge| Some(&forge.key) == pushed.as_ref())
        });
        // Any other event, and a push to what has no mirror yet, may change the list.
        let job = project.map_or(Job::ListForges, |project| Job::Project {
            kind: JobKind::Reindex,
            name: project.name.clone(),
        });
        self.cluster.submit(&job).map(drop)
    }
}

impl Mapper {
    fn run(mut self) {
        let mut problem = Problem::default();
        loop {
            self.follower.wait(TICK);
            problem.report("the front keeps its last state", self.read_store());
            self.publish(problem.0.clone());
        }
    }

    fn read_store(&mut self) -> anyhow::Result<()> {
        self.follower.refresh(|_, _| true)?;
        if let Some(files) = self.follower.read_if_changed::<Vec<_>>(FORGES)? {
            small_files::replace(&self.listings, &files, |_| true)?;
        }
        Ok(())
    }

    fn publish(&mut self, store_error: Option<String>) {
        let copies = self.front.copies.by_shard();
        let served = |shard: &ShardId| {
            copies.get(shard).into_iter().flatten().map(|copy| copy.generation).max()
        };
        let mut has_changed = false;
        for (shard, latest) in &self.follower.heads {
            let known = self.heads.entry(*shard).or_default();
            if !known.last().is_some_and(|last| Arc::ptr_eq(last, latest)) {
                // A backup may have been restored.
                known.retain(|head| head.generation < latest.generation);
                known.drain(
                    1.min(known.len())
                        ..known.len().saturating_sub(MAX_UNSERVED).max(1.min(known.len())),
                );
                known.push(Arc::clone(latest));
                has_changed = true;
            }
            if let Some(position @ 1..) =
                known.iter().rposition(|head| Some(head.generation) <= served(shard))
            {
                known.drain(..position);
                has_changed = true;
            }
        }
        let ahead = copies.keys().filter(|shard| {
            served(shard) > self.follower.heads.get(shard).map(|head| head.generation)
        });
        for &shard in &Vec::from_iter(ahead.copied()) {
            self.follower.suspect(&head_name(shard));
        }
        let is_unknown = |shard: &ShardId| {
            self.heads.get(shard).is_none_or(|known| known.iter().all(|head| head.generation == 0))
        };
        let unknown = BTreeSet::from_iter(
            copies
                .keys()
                .copied()
                .chain(
                    self.follower
                        .layout
                        .pools
                        .keys()
                        .copied()
                        .filter(|shard| !self.heads.contains_key(shard)),
                )
                .filter(is_unknown),
        );
        has_changed |= std::mem::replace(&mut self.unknown, unknown) != self.unknown;

        let last = self.front.state.lock().clone();
        has_changed |= !Arc::ptr_eq(&last.layout, &self.follower.layout);
        let state = State {
            map: if has_changed { Arc::new(self.map()) } else { last.map },
            layout: Arc::clone(&self.follower.layout),
            heads: self.follower.heads.clone(),
            is_loading: self.heads.values().any(|known| known.len() > 1),
            store_error,
        };
        *self.front.state.lock() = state;
    }

    fn map(&self) -> ShardMap {
        let mapped = || {
            self.heads
                .iter()
                .map(|(&shard, known)| (shard, known[0].generation, &known[0].directory))
        };
        let unserved = self.heads.values().filter(|known| known.len() > 1).flat_map(|known| {
            let latest = known[known.len() - 1]
                .directory
                .projects
                .iter()
                .map(|project| &project.source.name);
            latest.filter(|name| !known[0].directory.mentions(name))
        });
        let expected = BTreeSet::from_iter(self.follower.layout.waiting.iter().chain(unserved));
        let absent = expected
            .into_iter()
            .filter(|name| mapped().all(|(_, _, directory)| !directory.mentions(name)));
        let waiting = absent
            .map(|name| Failure { project: name.clone(), reason: Failure::WAITING.to_owned() });
        let unknown = self.unknown.iter().map(|shard| Failure {
            project: format!("shard {shard}"),
            reason: UNKNOWN_SHARD.to_owned(),
        });
        ShardMap::new(mapped(), waiting.chain(unknown).collect())
    }
}

pub(crate) fn shard_statuses(layout: &Layout, heads: &Heads, copies: &Copies) -> Vec<ShardStatus> {
    let mut copies = copies.by_shard();
    let status = |(&number, head): (&ShardId, &Arc<Head>)| ShardStatus {
        number,
        pool: layout.pools.get(&number).cloned().unwrap_or_default(),
        projects: head.directory.projects.len(),
        bytes: head.index_bytes(),
        generation: head.generation,
        checked_at: head.checked_at,
        copies: copies.remove(&number).unwrap_or_default(),
    };
    heads.iter().map(status).collect()
}

fn unavailable(error: anyhow::Error) -> Error {
    ErrorKind::Unavailable.with(format!("{error:#}"))
}

impl Host for Front {
    fn open(&self, grant: &Grant) -> Result<Box<dyn Service>> {
        let map = Arc::clone(&self.state.lock().map);
        if map.is_empty() && map.failures().iter().all(Failure::is_pending) {
            return Err(ErrorKind::NotReady.with("the cluster has no projects yet"));
        }
        Ok(Box::new(Sharded::new(map, grant, self.network.clone())))
    }

    fn indexer_status(&self) -> IndexerStatus {
        let State { map, layout, heads, is_loading, store_error } = self.state.lock().clone();
        let has_work = is_loading || map.failures().iter().any(Failure::is_pending);
        IndexerStatus {
            progress: has_work.then(UpdateProgress::default),
            open_error: store_error,
            shards: shard_statuses(&layout, &heads, &self.copies),
            ..IndexerStatus::default()
        }
    }

    fn submit_job(&self, kind: JobKind, project: &str) -> Result<String> {
        let State { map, layout, .. } = self.state.lock().clone();
        // Only an indexer knows whether there is such a project to add.
        let is_known = match kind {
            JobKind::Add => true,
            JobKind::Reindex => layout.projects.contains_key(project),
            JobKind::Remove | JobKind::RemoveData => {
                map.projects().any(|source| source.name == project)
            }
        };
        if !is_known {
            return Err(ErrorKind::NotFound.with(format!("no project is called `{project}`")));
        }
        self.cluster.submit(&Job::Project { kind, name: project.to_owned() }).map_err(unavailable)
    }

    fn job_state(&self, id: &str) -> Result<JobState> {
        let state = self.cluster.job_state(id).map_err(unavailable)?;
        state.ok_or_else(|| ErrorKind::NotFound.with(format!("there is no job `{id}`")))
    }

    fn forget_job(&self, id: &str) -> Result<()> {
        match self.job_state(id)? {
            JobState::Pending => {
                Err(ErrorKind::Invalid.with(format!("job `{id}` is not over yet")))
            }
            _ => self.cluster.bucket.delete(&format!("{DONE}/{id}")).map_err(unavailable),
        }
    }
}
