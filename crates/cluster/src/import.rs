//! Moving an existing index into a cluster. Its content is split as it is stored, and no source is read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use srcdex_access::PROTECTED_RECORD;
use srcdex_indexer::shards::{extract, tied_groups};
use srcdex_os::Canonical;
use srcdex_reader::Index;
use srcdex_store::{StateCache, StoreWriter, StoredSettings};

use crate::Cluster;
use crate::placement::{Group, place};
use crate::records::object_of;
use crate::storage::{Commit, Head, Layout, encode, head_name};

/// Unless told otherwise, a shard gets about this much text.
const SHARD_BYTES: u64 = 32 << 30;

/// Adds the projects of the index in `directory` as new shards. Nobody sees any of them until all are
/// uploaded. The index is left as it is.
pub fn run(
    cluster: &Cluster,
    directory: &Path,
    shards: Option<u32>,
    pools: &[String],
) -> Result<()> {
    let directory = &directory.canonical()?;
    // The lock keeps updates from removing files.
    let writer = StoreWriter::open(directory, &StateCache::default())?;
    let index = Index::new(writer.published()?.into(), 1);
    let groups = groups_of(&index, directory)?;
    let total: u64 = groups.iter().map(|group| group.bytes).sum();
    let count =
        shards.unwrap_or(total.div_ceil(SHARD_BYTES) as u32).min(groups.len() as u32).max(1);
    if let Some(wanted) = shards.filter(|&wanted| wanted > count) {
        tracing::warn!(
            "it fills only {count} of {wanted} shards, since a project or a repository is never split"
        );
    }

    cluster.prepare()?;
    let check_names = |layout: &Layout, names: &mut dyn Iterator<Item = &String>| {
        let taken = Iterator::find(&mut &mut *names, |name| layout.projects.contains_key(*name));
        taken
            .map_or(Ok(()), |name| Err(anyhow::anyhow!("the cluster has a project {name} already")))
    };
    let numbers = cluster.reserve_shards(|layout| {
        check_names(layout, &mut groups.iter().flat_map(|group| &group.names)).map(|()| count)
    })?;
    let mut homes = BTreeMap::new();
    place(groups, numbers.clone().map(|shard| (shard, 0)).collect(), &mut homes);
    if srcdex_store::is_protected(directory) {
        cluster.bucket.put(&object_of(PROTECTED_RECORD), Vec::new())?;
        cluster.bus.announce_change(&object_of(PROTECTED_RECORD));
    }

    for shard in numbers.clone() {
        let names = BTreeSet::from_iter(
            homes.iter().filter(|(_, home)| **home == shard).map(|(name, _)| name.clone()),
        );
        let scratch =
            tempfile::tempdir().context("cannot make a temporary folder; TMPDIR says where")?;
        let folder = scratch.path().join("index");
        extract(directory, &names, &folder)?;
        let mut head = Commit::new(&cluster.bucket, shard, &Head::default(), scratch.path())
            .upload(&folder, directory, &names)?;
        let checked =
            names.iter().filter_map(|name| index.project(name)).map(|project| project.current_at());
        head.checked_at = checked.min().unwrap_or_else(jiff::Timestamp::now);
        ensure!(
            cluster.bucket.put_if(&head_name(shard), &encode(&head)?, None)?,
            "the store has a shard {shard} already"
        );
        tracing::info!("uploaded shard {shard}: {} MB", head.index_bytes().div_ceil(1_000_000));
    }
    cluster.change_layout(|layout| {
        // The last try may have been written after all.
        if !layout.pools.contains_key(&numbers.start) {
            check_names(layout, &mut homes.keys())?;
        }
        layout.add_shards(numbers.clone(), pools);
        layout.projects.extend(homes.clone());
        Ok(())
    })
}

/// Its projects, and the names that it only remembers.
fn groups_of(index: &Index, directory: &Path) -> Result<Vec<Group>> {
    let sources = Vec::from_iter(index.projects().map(|project| project.source().clone()));
    let mut groups = Vec::new();
    for names in tied_groups(&sources, index.history().catalog()?) {
        let mut bytes = 0;
        for project in names.iter().filter_map(|name| index.project(name)) {
            bytes +=
                index.contents(project)?.languages.iter().map(|total| total.bytes).sum::<u64>();
        }
        groups.push(Group { names, bytes });
    }
    let first = groups.first_mut().context("the index has no projects")?;
    let StoredSettings { deleted, retired, .. } = StoredSettings::read(directory)?;
    let remembered =
        index.failures().into_iter().map(|failure| failure.project).chain(deleted).chain(retired);
    first.names.extend(remembered.filter(|name| index.project(name).is_none()));
    Ok(groups)
}
