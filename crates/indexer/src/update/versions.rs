//! Gathering the files of many revisions: each content of each path once, with where it occurs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use srcdex_reader::{Result, parallel};
use srcdex_source::{Exclusions, FileKind, object_stamp};
use srcdex_store::{BlobAddress, IndexedRevision, Skip, SkipReason, Snapshot, Stamp};
use srcdex_vcs::{Entry, EntryKind, FileList, ObjectId, Repository, files_with_submodules};

/// One content of a path.
pub(super) struct Version {
    /// Holds a prefix of the object's id, as in a snapshot. The size is 0 until the object is read.
    pub stamp: Stamp,
    /// The revisions that have it.
    pub runs: Vec<Range<u32>>,
    pub state: State,
}

#[derive(Clone, Copy)]
pub(super) enum State {
    /// `submodule` is a position in [`Versions::submodules`].
    Unread {
        id: ObjectId,
        kind: FileKind,
        submodule: Option<u32>,
    },
    Read {
        blob: Option<BlobAddress>,
        traits: u16,
    },
}

/// The files of some revisions.
pub(super) struct Versions {
    pub paths: BTreeMap<Box<[u8]>, Vec<Version>>,
    pub skips: BTreeSet<Skip>,
    pub submodules: Vec<Arc<dyn Repository>>,
}

/// Whether another reading of the same revisions might index more.
pub(super) fn has_transient_skips(snapshot: &Snapshot) -> Result<bool> {
    Ok(snapshot
        .skips()?
        .iter()
        .any(|skip| skip.reason.is_transient() || skip.reason == SkipReason::Submodule))
}

fn plain_skip(path: Vec<u8>, reason: SkipReason) -> Skip {
    Skip { path, reason, detail: String::new() }
}

impl Version {
    fn has_content(&self, stamp: Stamp) -> bool {
        self.stamp.changed == stamp.changed && self.stamp.inode == stamp.inode
    }

    fn add(&mut self, run: Range<u32>) {
        match self.runs.last_mut() {
            Some(last) if last.end == run.start => last.end = run.end,
            _ => self.runs.push(run),
        }
    }
}

impl Versions {
    /// `revisions` of the same commit must be adjacent. A commit that `old` has is not listed again,
    /// unless that snapshot has gaps that may have closed.
    pub fn list(
        revisions: &[IndexedRevision],
        repository: &dyn Repository,
        exclusions: &Exclusions,
        old: Option<&Snapshot>,
        threads: usize,
    ) -> Result<Versions> {
        let mut unlisted = Vec::new();
        let mut end = 0;
        for same in revisions.chunk_by(|a, b| a.commit == b.commit) {
            unlisted.push((same[0].commit, end..end + same.len() as u32));
            end += same.len() as u32;
        }
        let mut versions =
            Versions { paths: BTreeMap::new(), skips: BTreeSet::new(), submodules: Vec::new() };
        if let Some(old) = old {
            let has_gaps = has_transient_skips(old)?;
            let mut runs: HashMap<ObjectId, Range<u32>> = unlisted.iter().cloned().collect();
            let renumbered = old
                .revisions()?
                .iter()
                .map(|revision| runs.remove(&revision.commit).filter(|_| !has_gaps));
            versions.keep(old, &renumbered.collect::<Vec<_>>())?;
            unlisted.retain(|(commit, _)| has_gaps || runs.contains_key(commit));
        }
        let prefix = &repository.location().prefix;
        let list = |(): &mut (), task: usize| {
            let (commit, run) = &unlisted[task];
            match files_with_submodules(repository, *commit, prefix) {
                Err(error @ srcdex_vcs::Error::Treeless(_)) => Ok((run, Err(error.to_string()))),
                lists => Ok((run, Ok(lists?))),
            }
        };
        parallel::in_order(threads, unlisted.len(), list, |(run, lists)| {
            let lists = lists.unwrap_or_else(|detail| {
                let whole = plain_skip(Vec::new(), SkipReason::Unreadable);
                versions.skips.insert(Skip { detail, ..whole });
                Vec::new()
            });
            for FileList { submodule, entries } in lists {
                let submodule = submodule.map(|repository| versions.submodule_position(repository));
                for mut entry in entries {
                    entry.path.drain(..prefix.len() + usize::from(!prefix.is_empty()));
                    versions.add(entry, submodule, run.clone(), exclusions);
                }
            }
            ControlFlow::Continue(())
        })?;
        versions.normalize(revisions);
        Ok(versions)
    }

    fn submodule_position(&mut self, repository: Arc<dyn Repository>) -> u32 {
        let known =
            self.submodules.iter().position(|other| other.location() == repository.location());
        let position = known.unwrap_or(self.submodules.len());
        self.submodules.extend(known.is_none().then_some(repository));
        position as u32
    }

    /// Takes over what this same update has read for `other` revisions of the project.
    pub fn reuse_from(&mut self, other: &Versions) {
        // Apart from `Binary`, a skip does not show which version of its path it is about.
        let ambiguous = other.skips.iter().filter(|skip| skip.reason != SkipReason::Binary);
        let ambiguous: HashSet<&[u8]> = ambiguous.map(|skip| &skip.path[..]).collect();
        for (path, path_versions) in
            self.paths.iter_mut().filter(|(path, _)| !ambiguous.contains(&path[..]))
        {
            for version in path_versions {
                let mut candidates = other.paths.get(path).into_iter().flatten();
                let Some(same) = candidates.find(|candidate| candidate.has_content(version.stamp))
                else {
                    continue;
                };
                version.state = same.state;
                version.stamp.size = same.stamp.size;
                if let State::Read { blob: None, .. } = same.state {
                    self.skips.insert(plain_skip(path.to_vec(), SkipReason::Binary));
                }
            }
        }
    }

    /// Takes over what `old` has read. `renumbered` has the new numbers of each of its revisions.
    fn keep(&mut self, old: &Snapshot, renumbered: &[Option<Range<u32>>]) -> Result<()> {
        let (gaps, others): (Vec<&Skip>, Vec<&Skip>) =
            old.skips()?.iter().partition(|skip| skip.reason.is_transient());
        // Submodules and exclusions are found again in each revision that is listed.
        let keeps_revisions = renumbered.iter().any(Option::is_some);
        let lasting =
            others.into_iter().filter(|skip| keeps_revisions || skip.reason.depends_on_content());
        self.skips.extend(lasting.cloned());
        for file in 0..old.file_count() {
            let entry = old.entry(file)?;
            if entry.blob.is_none()
                && gaps.binary_search_by(|gap| gap.path[..].cmp(entry.path)).is_ok()
            {
                continue;
            }
            let state = State::Read { blob: entry.blob, traits: entry.traits };
            let mut version = Version { stamp: entry.stamp, runs: Vec::new(), state };
            old.runs(file)?
                .flat_map(|run| &renumbered[run])
                .flatten()
                .for_each(|run| version.add(run.clone()));
            self.paths.entry(entry.path.into()).or_default().push(version);
        }
        Ok(())
    }

    fn add(
        &mut self,
        entry: Entry,
        submodule: Option<u32>,
        run: Range<u32>,
        exclusions: &Exclusions,
    ) {
        let stamp = object_stamp(entry.id);
        let is_same = |version: &&mut Version| version.has_content(stamp);
        let is_file = entry.kind != EntryKind::Submodule;
        let path_versions = if is_file { self.paths.get_mut(&entry.path[..]) } else { None };
        if let Some(version) =
            path_versions.and_then(|versions| versions.iter_mut().rev().find(is_same))
        {
            return version.add(run);
        }
        let skip = match exclusions.skip_for_path(&entry.path, !is_file) {
            Some(excluded) => excluded,
            None if !is_file => plain_skip(entry.path, SkipReason::Submodule),
            None => {
                let state =
                    State::Unread { id: entry.id, kind: FileKind::of_entry(entry.kind), submodule };
                let version = Version { stamp, runs: vec![run], state };
                return self.paths.entry(entry.path.into()).or_default().push(version);
            }
        };
        self.skips.insert(skip);
    }

    /// Puts runs and versions in order, dates them, and drops what no revision has any more.
    fn normalize(&mut self, revisions: &[IndexedRevision]) {
        self.paths.retain(|_, versions| {
            versions.retain(|version| !version.runs.is_empty());
            for version in versions.iter_mut() {
                let mut runs = std::mem::take(&mut version.runs);
                runs.sort_by_key(|run| run.start);
                runs.into_iter().for_each(|run| version.add(run));
                let time = revisions[version.runs[0].start as usize].time;
                version.stamp.modified = time.saturating_mul(1_000_000_000);
            }
            versions
                .sort_by_key(|version| std::cmp::Reverse(version.runs.last().map(|run| run.end)));
            !versions.is_empty()
        });
        self.skips.retain(|skip| {
            let is_cause = |version: &Version| match version.state {
                State::Read { blob, .. } => match skip.reason {
                    SkipReason::Binary | SkipReason::Symlink | SkipReason::OutsideLink => {
                        blob.is_none()
                    }
                    SkipReason::BinarySource => true,
                    _ => blob.is_some(),
                },
                State::Unread { .. } => false,
            };
            let mut versions = self.paths.get(&skip.path[..]).into_iter().flatten();
            !skip.reason.depends_on_content() || versions.any(is_cause)
        });
    }
}
