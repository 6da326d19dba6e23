//! One job: from a shard's head to a folder, an ordinary update of that, an upload and the commit.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use srcdex_api::host::{JobKind, JobState};
use srcdex_indexer::shards::{self, MIRROR_STATE, ShardUpdate};
use srcdex_reader::mirrors::FETCHED_FILE;
use srcdex_service::sharded::ShardId;
use srcdex_store::MIRRORS;

use super::planner::Planner;
use crate::Cluster;
use crate::jobs::PENDING;
use crate::storage::small_files::names_in;
use crate::storage::{Commit, FileCache, Head, LAYOUT, RoleFolder, encode, head_name};

const TIDY_INTERVAL: Duration = Duration::from_secs(30);

pub struct Worker {
    cluster: Cluster,
    files: FileCache,
    /// It has an index for each shard that was updated here, with the mirrors that were fetched here.
    shards: PathBuf,
    scratch: PathBuf,
    keep_files: Duration,
    /// When the cache is tidied next.
    tidy_at: Instant,
    _folder: RoleFolder,
}

impl Worker {
    pub fn new(cluster: &Cluster, folder: RoleFolder, keep_files: Duration) -> Result<Worker> {
        Ok(Worker {
            cluster: cluster.clone(),
            files: FileCache::open(Arc::clone(&cluster.bucket), &folder, "files")?,
            shards: folder.path.join("shards"),
            scratch: folder.emptied("scratch")?,
            keep_files,
            tidy_at: Instant::now(),
            _folder: folder,
        })
    }

    pub fn update(&mut self, shard: ShardId, planner: &mut Planner) -> Result<()> {
        // The job may be old, and a notice lost.
        [LAYOUT, PENDING, &head_name(shard)]
            .into_iter()
            .for_each(|name| planner.follower.suspect(name));
        planner.refresh()?;
        let bucket = &self.cluster.bucket;
        let (previous, version) = bucket.head(shard)?;
        let is_whole = planner.needs_whole_update(shard, &previous);
        let jobs = Vec::from_iter(
            planner.jobs_of(shard).map(|(id, kind, name)| (id.to_owned(), kind, name.to_owned())),
        );
        if !is_whole && jobs.is_empty() {
            return Ok(());
        }

        let folder = self.shards.join(shard.to_string());
        self.check_out(shard, &previous, &folder)?;
        // Of several jobs for one project, the last decides.
        let asked = BTreeMap::from_iter(jobs.iter().map(|(_, kind, name)| (&name[..], *kind)));
        let outcome = index(shard, &folder, planner, is_whole, &asked);
        if let Err(error) = &outcome {
            let failed = JobState::Failed(format!("{error:#}"));
            jobs.iter().try_for_each(|(id, ..)| planner.finish_job(id, &failed))?;
        }
        let (ShardUpdate { summary, read }, is_complete) = outcome?;
        summary.failures.iter().for_each(|failure| tracing::warn!("{failure}"));

        tracing::debug!("uploading shard {shard}");
        let mut head =
            Commit::new(bucket, shard, &previous, &self.scratch).upload(&folder, &folder, &read)?;
        if is_whole {
            head.checked_at = jiff::Timestamp::now();
            // A project that waits for another shard leaves this one due.
            head.plan = if is_complete { planner.fingerprint(shard) } else { String::new() };
        }
        let has_garbage = head.expire(self.keep_files);
        let name = head_name(shard);
        ensure!(
            bucket.put_if(&name, &encode(&head)?, Some(&version))?,
            "another indexer committed first"
        );
        self.cluster.bus.announce_change(&name);
        planner.follower.suspect(&name);
        self.files.adopt(&head.files, &folder);
        if head.generation != previous.generation {
            tracing::info!("committed generation {} of shard {shard}", head.generation);
        }
        if !planner.follower.layout.waiting.is_empty() {
            planner.plan_soon();
        }

        for (id, kind, name) in &jobs {
            let is_addition = matches!(asked[&name[..]], JobKind::Add | JobKind::Reindex);
            let state = match summary.failures.iter().find(|failure| failure.project == *name) {
                Some(failure) => JobState::Failed(failure.to_string()),
                None if is_addition && !read.contains(name) => {
                    JobState::Failed(format!("project {name} is gone"))
                }
                None => JobState::Done(*kind),
            };
            planner.finish_job(id, &state)?;
        }
        if has_garbage { head.collect_garbage(bucket, shard) } else { Ok(()) }
    }

    /// Makes `folder` the index of `head`. Whatever a job that did not commit has left there goes.
    fn check_out(&self, shard: ShardId, head: &Head, folder: &Path) -> Result<()> {
        srcdex_store::create_private(folder)?;
        for name in names_in(folder).iter().filter(|name| *name != MIRRORS) {
            fs::remove_file(folder.join(name))?;
        }
        // It tells an index that has only mirrors yet from a stranger's folder.
        fs::write(folder.join("lock"), "")?;
        self.files.link_into(shard, &head.files, folder)?;

        let mirrors = folder.join(MIRRORS);
        let committed = HashSet::<&str>::from_iter(head.mirrors.iter().map(|file| &file.name[..]));
        for name in names_in(&mirrors)
            .iter()
            .flat_map(|mirror| MIRROR_STATE.map(|file| format!("{mirror}/{file}")))
        {
            if !committed.contains(&name[..]) {
                let _ = fs::remove_file(mirrors.join(name));
            }
        }
        for file in &head.mirrors {
            if let Some((mirror, FETCHED_FILE)) = file.name.split_once('/')
                && !file.is_in(&mirrors)
                && mirrors.join(mirror).exists()
            {
                shards::mark_behind(folder, mirror)?;
            }
            file.write(&mirrors)?;
        }
        Ok(())
    }

    /// Deletes what it has of shards other than `own`, and the files that no head names.
    pub fn forget_others(
        &mut self,
        own: &BTreeMap<ShardId, String>,
        heads: &BTreeMap<ShardId, Arc<Head>>,
    ) {
        if Instant::now() < self.tidy_at {
            return;
        }
        self.tidy_at = Instant::now() + TIDY_INTERVAL;
        for name in names_in(&self.shards) {
            if name.parse().is_ok_and(|shard| !own.contains_key(&shard)) {
                let _ = fs::remove_dir_all(self.shards.join(name));
            }
        }
        self.files
            .retain(own.keys().filter_map(|shard| heads.get(shard)).flat_map(|head| &head.files));
    }
}

/// Updates the index in `folder`. Also returns whether no project had to be left for later.
fn index(
    shard: ShardId,
    folder: &Path,
    planner: &Planner,
    is_whole: bool,
    asked: &BTreeMap<&str, JobKind>,
) -> Result<(ShardUpdate, bool)> {
    for (name, kind) in asked.iter().filter(|(_, kind)| **kind != JobKind::RemoveData) {
        shards::set_deleted(folder, name, *kind == JobKind::Remove)?;
    }
    let mut request = planner.plan.shard_request(folder)?;
    let homes = &planner.follower.layout.projects;
    let is_complete = request.projects.iter().all(|project| {
        homes.get(&project.name) != Some(&shard) || planner.is_ready_for(shard, &project.name)
    });
    let is_removed =
        |name: &str| matches!(asked.get(name), Some(JobKind::Remove | JobKind::RemoveData));
    request.retain(|name| planner.is_ready_for(shard, name) && !is_removed(name));
    let present = srcdex_indexer::indexed_projects(folder).into_iter().map(|project| project.name);
    request.removals.extend(
        present
            .filter(|name| is_removed(name) || homes.get(name).is_some_and(|home| *home != shard)),
    );
    request.removals = BTreeSet::from_iter(request.removals).into_iter().collect();
    let forced = BTreeSet::from_iter(asked.keys().map(|name| name.to_string()));
    Ok((shards::update_shard(folder, request, is_whole, &forced)?, is_complete))
}
