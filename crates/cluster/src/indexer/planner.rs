//! Which projects the cluster should have, in which shards, and which shards are due.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use srcdex_access::PROTECTED_RECORD;
use srcdex_api::host::{JobKind, JobState};
use srcdex_indexer::shards::tied_groups;
use srcdex_indexer::{Indexing, Location, Plan, Update};
use srcdex_service::sharded::ShardId;

use crate::Cluster;
use crate::follower::Follower;
use crate::jobs::{DONE, Job, PENDING};
use crate::placement::{Group, place};
use crate::records::object_of;
use crate::storage::small_files::{self, SmallFile};
use crate::storage::{FORGES, Head, LAYOUT, Layout, RoleFolder, encode};

/// A folder of projects is listed again after this long, at most.
const MAX_PLAN_AGE: Duration = Duration::from_secs(60);
/// How long a plan that failed stays failed, unless its file changes.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);
const KEEP_OUTCOMES: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Planner {
    cluster: Cluster,
    pub follower: Follower,
    pub plan: Plan,
    /// Where the forges' lists are.
    listings: PathBuf,
    /// By id, and so by time.
    jobs: BTreeMap<String, Job>,
    /// The content of the configuration, when it was last planned from.
    configuration: Vec<u8>,
    next_plan_at: Instant,
    /// Why the last plan failed.
    failure: Option<String>,
    /// For each project, what a fetch of it would depend on.
    wanted: BTreeMap<String, String>,
    /// A hash of those and of the configuration, for each shard.
    fingerprints: BTreeMap<ShardId, String>,
    interval: Duration,
    is_marked_protected: bool,
    pruned_at: Option<Instant>,
}

fn is_shared_listing(name: &str) -> bool {
    !name.starts_with('.') && !name.ends_with(".lock")
}

impl Planner {
    pub fn start(cluster: &Cluster, indexing: Indexing, folder: &RoleFolder) -> Result<Planner> {
        let directory = folder.path.join("plan");
        let plan = Plan::new(&Location::new(Some(directory.clone()))?, indexing)?;
        Ok(Planner {
            cluster: cluster.clone(),
            follower: Follower::start(cluster)?,
            plan,
            listings: srcdex_store::forges_folder(&directory),
            jobs: BTreeMap::new(),
            configuration: Vec::new(),
            next_plan_at: Instant::now(),
            failure: None,
            wanted: BTreeMap::new(),
            fingerprints: BTreeMap::new(),
            interval: MAX_PLAN_AGE,
            is_marked_protected: false,
            pruned_at: None,
        })
    }

    /// Reads what has changed in the store, and plans again if need be.
    pub fn refresh(&mut self) -> Result<()> {
        let layout = self.follower.layout.clone();
        self.follower.refresh(|_, _| true)?;
        let mut must_plan = self.read_jobs()? || Instant::now() >= self.next_plan_at;
        must_plan |= self.follower.layout.projects != layout.projects
            || self.follower.layout.pools != layout.pools;
        if let Some(files) = self.follower.read_if_changed::<Vec<SmallFile>>(FORGES)? {
            small_files::replace(&self.listings, &files, is_shared_listing)?;
            must_plan = true;
        }
        let configuration =
            self.plan.configuration().and_then(|file| std::fs::read(file).ok()).unwrap_or_default();
        if must_plan || configuration != self.configuration {
            self.configuration = configuration;
            self.failure = self.plan_again().err().map(|error| format!("{error:#}"));
            self.next_plan_at = Instant::now()
                + if self.failure.is_some() {
                    RETRY_INTERVAL
                } else {
                    self.interval.min(MAX_PLAN_AGE)
                };
        }
        self.failure.clone().map_or(Ok(()), |failure| Err(anyhow::Error::msg(failure)))
    }

    /// Returns whether one of the new jobs needs a new plan.
    fn read_jobs(&mut self) -> Result<bool> {
        let Some(listed) = self.follower.if_changed(PENDING, |bucket| bucket.list(PENDING))? else {
            return Ok(false);
        };
        let ids =
            BTreeSet::from_iter(listed.iter().filter_map(|object| object.location.filename()));
        self.jobs.retain(|id, _| ids.contains(&id[..]));
        let mut must_plan = false;
        for id in ids {
            if !self.jobs.contains_key(id)
                && let Some(job) =
                    self.cluster.pending_job(id).inspect_err(|_| self.follower.suspect(PENDING))?
            {
                must_plan |=
                    !matches!(&job, Job::Project { name, .. } if self.wanted.contains_key(name));
                self.jobs.insert(id.to_owned(), job);
            }
        }
        Ok(must_plan)
    }

    fn plan_again(&mut self) -> Result<()> {
        let lists_forges = self.jobs.values().any(|job| matches!(job, Job::ListForges));
        let listings_before = self.read_listings();
        let request = self.plan.cluster_request(lists_forges)?;
        let listings = self.read_listings();
        if listings != listings_before {
            self.cluster.bucket.put(FORGES, encode(&listings)?)?;
            self.cluster.bus.announce_change(FORGES);
        }
        // It comes before any project, so that no front shows one without rules.
        if !self.is_marked_protected && srcdex_store::is_protected(&self.plan.directory) {
            self.cluster.bucket.put(&object_of(PROTECTED_RECORD), Vec::new())?;
            self.cluster.bus.announce_change(&object_of(PROTECTED_RECORD));
            self.is_marked_protected = true;
        }
        self.interval = self.plan.update_interval(&request);
        self.assign(&request)?;

        let unplaced = self.jobs.iter().filter_map(|(id, job)| match job {
            Job::ListForges => Some((id.clone(), JobState::Done(JobKind::Reindex))),
            Job::Project { name, .. } if self.follower.layout.projects.contains_key(name) => None,
            Job::Project { name, .. } => Some((
                id.clone(),
                JobState::Failed(format!("`{name}` is no project of the indexers' configuration")),
            )),
        });
        for (id, state) in Vec::from_iter(unplaced) {
            self.finish_job(&id, &state)?;
        }
        if self.pruned_at.is_none_or(|time| time.elapsed() > KEEP_OUTCOMES / 24) {
            self.pruned_at = Some(Instant::now());
            self.cluster.bucket.prune(DONE, KEEP_OUTCOMES)?;
        }
        Ok(())
    }

    fn read_listings(&self) -> Vec<SmallFile> {
        let names = small_files::names_in(&self.listings)
            .into_iter()
            .filter(|name| is_shared_listing(name));
        names.filter_map(|name| SmallFile::read(&self.listings, name)).collect()
    }

    /// Gives each project of `request` a shard, and notes what each shard should hold.
    fn assign(&mut self, request: &Update) -> Result<()> {
        let mut groups = tied_groups(&request.projects, &Default::default());
        groups.extend(request.failures.iter().map(|failure| vec![failure.project.clone()]));
        self.wanted = groups.iter().flatten().map(|name| (name.clone(), String::new())).collect();
        self.wanted.extend(request.mirrors.iter().map(|mirror| {
            (mirror.project.clone(), format!("{} {:?}", mirror.version, mirror.head))
        }));

        let heads = &self.follower.heads;
        let loads =
            BTreeMap::from_iter(heads.iter().map(|(&shard, head)| (shard, head.index_bytes())));
        ensure!(!loads.is_empty(), "the cluster has no shards; run `srcdex cluster init`");
        // A project's size is not known before it is indexed.
        let indexed: usize = heads.values().map(|head| head.directory.projects.len()).sum();
        let usual_bytes = (loads.values().sum::<u64>() / indexed.max(1) as u64).max(1);
        let assign = |layout: &mut Layout| {
            let before = layout.projects.clone();
            let mut loads = loads.clone();
            for shard in layout.waiting.iter().filter_map(|name| before.get(name)) {
                loads.entry(*shard).and_modify(|load| *load += usual_bytes);
            }
            let groups = groups.iter().map(|names| Group {
                bytes: usual_bytes * names.len() as u64,
                names: names.clone(),
            });
            place(groups.collect(), loads, &mut layout.projects);
            let placed =
                layout.projects.iter().filter(|(name, shard)| before.get(*name) != Some(shard));
            layout.waiting.extend(placed.map(|(name, _)| name.clone()));
            let has_arrived = |name: &String| {
                layout
                    .projects
                    .get(name)
                    .and_then(|shard| heads.get(shard))
                    .is_some_and(|head| head.directory.mentions(name))
            };
            layout.waiting.retain(|name| self.wanted.contains_key(name) && !has_arrived(name));
        };
        let mut layout = Layout::clone(&self.follower.layout);
        assign(&mut layout);
        if layout != *self.follower.layout {
            self.cluster.change_layout(|layout| {
                assign(layout);
                Ok(())
            })?;
            self.follower.suspect(LAYOUT);
            self.follower.refresh(|_, _| true)?;
        }

        let start = blake3::Hasher::new().update(&self.configuration).clone();
        let mut hashers = BTreeMap::from_iter(
            self.follower.layout.pools.keys().map(|&shard| (shard, start.clone())),
        );
        for (name, version) in &self.wanted {
            let hasher =
                self.follower.layout.projects.get(name).and_then(|shard| hashers.get_mut(shard));
            hasher.map(|hasher| hasher.update(format!("{name}\0{version}\0").as_bytes()));
        }
        self.fingerprints = hashers
            .into_iter()
            .map(|(shard, hasher)| (shard, hasher.finalize().to_string()))
            .collect();
        Ok(())
    }

    pub fn fingerprint(&self, shard: ShardId) -> String {
        self.fingerprints.get(&shard).cloned().unwrap_or_default()
    }

    /// Whether `shard` may index a project now. One that moves must first be gone from its old shard.
    pub fn is_ready_for(&self, shard: ShardId, name: &str) -> bool {
        let is_elsewhere = || {
            self.follower
                .heads
                .iter()
                .any(|(&other, head)| other != shard && head.directory.mentions(name))
        };
        self.follower.layout.projects.get(name) == Some(&shard)
            && !(self.follower.layout.waiting.contains(name) && is_elsewhere())
    }

    /// Whether all its projects should be looked at.
    pub fn needs_whole_update(&self, shard: ShardId, head: &Head) -> bool {
        let age = Timestamp::now().duration_since(head.checked_at);
        head.plan != self.fingerprint(shard) || age.as_secs_f64() >= self.interval.as_secs_f64()
    }

    /// The jobs for its projects, the oldest first, each after its id.
    pub fn jobs_of(&self, shard: ShardId) -> impl Iterator<Item = (&str, JobKind, &str)> {
        self.jobs.iter().filter_map(move |(id, job)| match job {
            Job::Project { kind, name } if self.is_ready_for(shard, name) => {
                Some((&id[..], *kind, &name[..]))
            }
            _ => None,
        })
    }

    pub fn is_due(&self, shard: ShardId) -> bool {
        self.follower.heads.get(&shard).is_some_and(|head| self.needs_whole_update(shard, head))
            || self.jobs_of(shard).next().is_some()
    }

    pub fn finish_job(&mut self, id: &str, state: &JobState) -> Result<()> {
        self.cluster.finish_job(id, state)?;
        self.jobs.remove(id);
        Ok(())
    }

    /// Makes the next refresh plan again.
    pub fn plan_soon(&mut self) {
        self.next_plan_at = Instant::now();
    }
}
