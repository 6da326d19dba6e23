//! Which projects there are and where, so that a front lists and routes without asking a shard.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use srcdex_api::host::{Grant, Source};
use srcdex_api::{Failure, Result, Scope};
use srcdex_reader::gaps::{UPDATE_FAILED, missing_project_message};
use srcdex_reader::{Index, Project};
use srcdex_store::ProjectSource;

use super::ShardId;
use crate::grant::is_indexed_from;
use crate::scope::{no_project, selected_names};

/// The projects of one state of a shard. It is stored with that state, as JSON.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Directory {
    pub projects: Vec<ProjectRecord>,
    pub failures: Vec<Failure>,
}

/// What a front knows of a project.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ProjectRecord {
    /// The settings that it was indexed with.
    pub source: ProjectSource,
    pub(super) files: usize,
    pub(super) checked_at: Timestamp,
    pub(super) revisions: Vec<String>,
    has_reused_name: bool,
    has_outdated_url: bool,
}

impl Directory {
    /// That of a shard's index.
    pub fn of(index: &Index) -> Result<Directory> {
        let record = |project: Project<'_>| {
            Ok(ProjectRecord {
                source: project.source().clone(),
                files: project.file_count(),
                checked_at: project.checked_at(),
                revisions: crate::status::revision_names(project)?,
                has_reused_name: index.has_reused_name(project),
                has_outdated_url: project.has_outdated_url(),
            })
        };
        let projects = index.projects().map(record).collect::<Result<_>>()?;
        Ok(Directory { projects, failures: index.failures() })
    }

    /// Whether it has a project of this name, or says why not.
    pub fn mentions(&self, name: &str) -> bool {
        self.projects.binary_search_by(|project| project.source.name[..].cmp(name)).is_ok()
            || self.failures.iter().any(|failure| failure.project == name)
    }
}

pub(super) struct Entry {
    pub shard: ShardId,
    pub record: ProjectRecord,
}

impl Entry {
    pub fn name(&self) -> &str {
        &self.record.source.name
    }
}

/// The directories of all shards.
#[derive(Default)]
pub struct ShardMap {
    /// The generation of each shard that has anything.
    generations: BTreeMap<ShardId, u64>,
    /// Ascending by name.
    entries: Vec<Entry>,
    /// Ascending by project, with those of `waiting`.
    failures: Vec<Failure>,
    /// What no shard knows of yet.
    waiting: Vec<Failure>,
}

impl ShardMap {
    /// Each of `shards` comes with its generation.
    pub fn new<'a>(
        shards: impl IntoIterator<Item = (ShardId, u64, &'a Directory)>,
        waiting: Vec<Failure>,
    ) -> ShardMap {
        let mut map = ShardMap { failures: waiting.clone(), waiting, ..ShardMap::default() };
        for (shard, generation, directory) in shards {
            if *directory != Directory::default() {
                map.generations.insert(shard, generation);
            }
            map.entries.extend(
                directory.projects.iter().map(|record| Entry { shard, record: record.clone() }),
            );
            map.failures.extend_from_slice(&directory.failures);
        }
        map.entries.sort_by(|a, b| a.name().cmp(b.name()));
        map.failures.sort_by(|a, b| a.project.cmp(&b.project));
        map
    }

    /// Whether no project is indexed.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// All projects, ascending by name.
    pub fn projects(&self) -> impl Iterator<Item = &ProjectSource> {
        self.entries.iter().map(|entry| &entry.record.source)
    }

    /// The projects that are not up to date, or not indexed at all.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| entry.name().cmp(name)).ok()
    }
}

/// A map, as if it held only what a caller may read.
pub(super) struct Readable {
    map: Arc<ShardMap>,
    pub grant: Grant,
    /// Of entries, ascending. None stands for all.
    positions: Option<Vec<usize>>,
}

/// What a scope selects.
pub(super) struct Selection<'a> {
    /// Ascending by name.
    pub entries: Vec<&'a Entry>,
    /// Whether the scope names no projects, groups or paths.
    pub is_everything: bool,
    pub notices: Vec<String>,
}

/// One shard's share of a scope.
pub(super) struct Part<'a> {
    pub shard: ShardId,
    pub scope: Scope,
    pub entries: Vec<&'a Entry>,
}

impl Readable {
    pub fn new(map: Arc<ShardMap>, grant: &Grant) -> Readable {
        let position_of = |(name, source): (&String, &Option<Source>)| {
            map.position(name).filter(|&position| {
                let record = &map.entries[position].record;
                let is_same =
                    |source| is_indexed_from(&record.source, source, || !record.has_outdated_url);
                !record.has_reused_name && source.as_ref().is_none_or(is_same)
            })
        };
        let positions = match grant {
            Grant::Projects(granted) => Some(granted.iter().filter_map(position_of).collect()),
            Grant::Owner | Grant::Admin | Grant::AllProjects => None,
        };
        Readable { map, grant: grant.clone(), positions }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        let positions = self.positions.as_deref();
        let count = positions.map_or(self.map.entries.len(), <[usize]>::len);
        (0..count)
            .map(move |rank| &self.map.entries[positions.map_or(rank, |positions| positions[rank])])
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        let is_readable = |position: &usize| {
            self.positions.as_ref().is_none_or(|all| all.binary_search(position).is_ok())
        };
        Some(&self.map.entries[self.map.position(name).filter(is_readable)?])
    }

    pub fn home(&self, project: &str) -> Result<ShardId> {
        let entry = self.entry(project).ok_or_else(|| no_project(project, &self.failures(None)))?;
        Ok(entry.shard)
    }

    pub fn generation(&self, shard: ShardId) -> u64 {
        self.map.generations.get(&shard).copied().unwrap_or_default()
    }

    /// The grant, without the projects of other shards.
    pub fn grant_for(&self, shard: ShardId) -> Grant {
        let Grant::Projects(granted) = &self.grant else { return self.grant.clone() };
        let own = self.entries().filter(|entry| entry.shard == shard);
        let with_source = own.map(|entry| (entry.name().to_owned(), granted[entry.name()].clone()));
        Grant::Projects(Arc::new(with_source.collect()))
    }

    /// Those of `selection`, or else of all that is readable.
    pub fn failures(&self, selection: Option<&Selection<'_>>) -> Vec<Failure> {
        let is_seen = |name: &str| match selection.filter(|selection| !selection.is_everything) {
            Some(selection) => {
                selection.entries.binary_search_by(|entry| entry.name().cmp(name)).is_ok()
            }
            None => self.positions.is_none() || self.entry(name).is_some(),
        };
        let redacted = |Failure { project, reason }: &Failure| Failure {
            project: project.clone(),
            reason: if self.grant.reads_all() { reason.clone() } else { UPDATE_FAILED.to_owned() },
        };
        self.map.failures.iter().filter(|failure| is_seen(&failure.project)).map(redacted).collect()
    }

    /// The projects of `selection` that no shard reports, since none has had them yet.
    pub fn waiting(&self, selection: &Selection<'_>) -> &[Failure] {
        if selection.is_everything && self.grant.reads_all() { &self.map.waiting } else { &[] }
    }

    /// The projects and groups of `scope`, whatever its paths are.
    pub fn select<'a>(&'a self, scope: &'a Scope) -> Selection<'a> {
        let sources = || self.entries().map(|entry| &entry.record.source);
        let explain_missing = |name: &str| missing_project_message(name, &self.failures(None));
        match selected_names(scope, sources, |name| self.entry(name).is_some(), explain_missing) {
            Some((names, notices)) => {
                let entries =
                    BTreeSet::from_iter(names).into_iter().filter_map(|name| self.entry(name));
                Selection { entries: entries.collect(), is_everything: false, notices }
            }
            None => Selection {
                entries: self.entries().collect(),
                is_everything: true,
                notices: Vec::new(),
            },
        }
    }

    /// Only those of them that have one of its paths, if it has any.
    pub fn select_by_paths<'a>(&'a self, scope: &'a Scope) -> Result<Selection<'a>> {
        if scope.paths.is_empty() {
            return Ok(self.select(scope));
        }
        let names =
            scope.paths.iter().map(|path| self.home(&path.project).map(|_| &path.project[..]));
        let names: BTreeSet<&str> = names.collect::<Result<_>>()?;
        let mut selection = match scope.projects.is_empty() && scope.groups.is_empty() {
            true => Selection {
                entries: names.iter().filter_map(|name| self.entry(name)).collect(),
                is_everything: false,
                notices: Vec::new(),
            },
            false => self.select(scope),
        };
        selection.entries.retain(|entry| names.contains(entry.name()));
        Ok(selection)
    }

    /// The shards of `selection`, each with its share of `scope`.
    pub fn split<'a>(&self, selection: &Selection<'a>, scope: &Scope) -> Vec<Part<'a>> {
        let mut by_shard = BTreeMap::<ShardId, Vec<&Entry>>::new();
        if selection.is_everything && self.grant.reads_all() {
            // A shard without projects may still have failures to report.
            by_shard.extend(self.map.generations.keys().map(|&shard| (shard, Vec::new())));
        }
        for entry in &selection.entries {
            by_shard.entry(entry.shard).or_default().push(entry);
        }
        let part = |(shard, entries): (ShardId, Vec<&'a Entry>)| {
            let named = entries.iter().filter(|_| !selection.is_everything);
            let is_own = |name: &str| self.entry(name).is_some_and(|entry| entry.shard == shard);
            let scope = Scope {
                projects: named.map(|entry| entry.name().to_owned()).collect(),
                groups: Vec::new(),
                paths: scope.paths.iter().filter(|path| is_own(&path.project)).cloned().collect(),
                revision: scope.revision.clone(),
            };
            Part { shard, scope, entries }
        };
        by_shard.into_iter().map(part).collect()
    }
}
