//! Indexing branches and tags, and the head of a bare repository, straight from the objects.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use srcdex_source::{Exclusions, FoundFile};
use srcdex_store::{
    FileEntry, IndexedRevision, ProjectEntry, RevisionTable, Selection, Skip, SkipReason,
    SnapshotEntry,
};
use srcdex_vcs::{Commits, LogRequest, ObjectId, Ref, RefKind, Repository};

use super::ingest::{Ingester, Job, Outcome, Stored};
use super::origin::Origin;
use super::rules::ProjectRules;
use super::summary::{RevisionSummary, Tally};
use super::versions::{State, Versions, has_transient_skips};
use super::{ProjectSource, ProjectSummary, Setting, Updated};
use crate::history::HistoryJob;
use crate::revisions::{HEAD, RevisionPattern};
use crate::{Project, Result};

/// Whether the project is a repository without a work tree, whose own files are not its content.
pub(super) fn is_bare(source: &ProjectSource) -> bool {
    srcdex_vcs::open(&source.root)
        .is_ok_and(|found| found.is_some_and(|own| own.location().work_tree.is_none()))
}

/// What reading one project's revisions needs.
pub(super) struct RevisionUpdate<'a, 'scope, 'env> {
    pub setting: Setting<'a>,
    pub source: &'a ProjectSource,
    pub ingester: &'a mut Ingester<'scope, 'env>,
}

/// A snapshot that was read from a repository, or that still holds.
struct Written {
    entry: SnapshotEntry,
    revisions: Vec<IndexedRevision>,
    files: usize,
    skips: Vec<Skip>,
    /// Against the last.
    tally: Tally,
    /// Unless the last still holds.
    versions: Option<Versions>,
}

impl Updated {
    fn add_revisions(&mut self, (written, summary): (Written, RevisionSummary)) {
        let submodules = written.skips.iter().filter(|skip| skip.reason == SkipReason::Submodule);
        let checked_out = self.history.repositories.iter().filter(|folder| !folder.is_empty());
        let nested: BTreeSet<_> = submodules.map(|skip| &skip.path).chain(checked_out).collect();
        let nested: Vec<_> = nested.into_iter().cloned().collect();
        let omits_nested = !nested.is_empty();
        self.entry.snapshots.push(SnapshotEntry { omits_nested, ..written.entry });
        self.summary.revisions = Some(RevisionSummary { nested, ..summary });
        self.history.tips = written.revisions.iter().map(|own| own.commit).collect();
    }
}

impl RevisionUpdate<'_, '_, '_> {
    /// A bare repository, with the snapshots of its head and of the revisions that were asked for.
    pub fn bare(&mut self) -> Result<Updated> {
        let repository = srcdex_vcs::open(&self.source.root)?;
        let repository = repository.ok_or_else(|| {
            crate::Error::History(format!("the repository {} is gone", self.source.root.display()))
        })?;
        // The others hold the head, and come first: git unpacks the versions of a path most
        // cheaply side by side.
        let others = (!self.source.revisions.is_empty()).then(|| self.others(&*repository));
        let others = others.transpose()?;
        let read = others.as_ref().and_then(|(written, _)| written.versions.as_ref());
        let old =
            self.setting.previous(self.source).filter(|project| project.state.refs_stamp.is_some());
        let Written { entry, revisions, files, skips, tally, .. } =
            self.snapshot(&*repository, &[RevisionPattern::new(HEAD)?], old, read)?;
        let summary = tally.summary(&self.source.name, skips);
        let mut project = Updated {
            entry: ProjectEntry { source: self.source.clone(), snapshots: vec![entry] },
            summary: ProjectSummary { files, lacks_head: revisions.is_empty(), ..summary },
            history: HistoryJob::new(&self.source.name),
        };
        others.into_iter().for_each(|others| project.add_revisions(others));
        Ok(project)
    }

    /// Adds the revisions that were asked for to a project that was read from its folder.
    pub fn add_to_folder(&mut self, project: &mut Updated) -> Result<()> {
        match srcdex_vcs::discover(&self.source.root)? {
            Some(repository) => project.add_revisions(self.others(&*repository)?),
            None => {
                project.summary.revisions =
                    Some(RevisionSummary { lacks_repository: true, ..Default::default() })
            }
        }
        Ok(())
    }

    /// The snapshot of the revisions that were asked for.
    fn others(&mut self, repository: &dyn Repository) -> Result<(Written, RevisionSummary)> {
        let patterns = self.source.revisions.iter().map(|typed| RevisionPattern::new(typed));
        let mut patterns: Vec<RevisionPattern> = patterns.collect::<Result<_>>()?;
        let asked = patterns.len();
        if repository.location().work_tree.is_none() {
            patterns.push(RevisionPattern::new(HEAD)?);
        }
        let old = self
            .setting
            .previous(self.source)
            .and_then(|project| project.revision_tree())
            .filter(|tree| !tree.is_default());
        let written = self.snapshot(repository, &patterns, old, None)?;
        let Written { revisions, files, skips, .. } = &written;
        let asked = &patterns[..asked];
        let before = old.map(|tree| tree.snapshot.revisions()).transpose()?;
        let before: HashSet<_> =
            before.unwrap_or_default().iter().map(|own| (&own.name, own.commit)).collect();
        let named =
            || revisions.iter().filter(|own| asked.iter().any(|pattern| pattern.matches(own)));
        let unmatched =
            asked.iter().filter(|pattern| !revisions.iter().any(|own| pattern.matches(own)));
        // Submodules are told of as nested repositories.
        let is_gap = |skip: &&Skip| skip.reason.is_gap() && skip.reason != SkipReason::Submodule;
        let summary = RevisionSummary {
            revisions: named().count(),
            moved: named().filter(|own| !before.contains(&(&own.name, own.commit))).count(),
            files: *files,
            gaps: skips.iter().filter(is_gap).cloned().collect(),
            unmatched: unmatched.map(|pattern| pattern.typed.clone()).collect(),
            ..RevisionSummary::default()
        };
        Ok((written, summary))
    }

    /// What is among the versions that were just `read` is not read again.
    fn snapshot(
        &mut self,
        repository: &dyn Repository,
        patterns: &[RevisionPattern],
        old: Option<Project<'_>>,
        read: Option<&Versions>,
    ) -> Result<Written> {
        let Selection { excludes, secret_files, .. } = &self.source.selection;
        let prefix = &repository.location().prefix;
        let analysers = self.setting.tools.fingerprint(&self.source.rules);
        let rules = srcdex_store::fingerprint(&(analysers, excludes, secret_files, prefix));
        let typed: Vec<&String> = patterns.iter().map(|pattern| &pattern.typed).collect();
        let asked = srcdex_store::fingerprint(&(typed, self.setting.budget.largest_file()));
        let refs_stamp = Some(repository.refs_stamp() ^ u64::from(asked));
        let usable = old.filter(|tree| tree.state.rules == rules);
        let revisions = match usable.filter(|tree| tree.state.refs_stamp == refs_stamp) {
            Some(tree) => tree.snapshot.revisions()?.to_vec(),
            None => choose(repository, patterns)?,
        };
        let checked_at = self.setting.checked_at;
        if let Some(Project { state, snapshot, .. }) = usable
            && snapshot.revisions()? == revisions
            && (state.refs_stamp == refs_stamp || !has_transient_skips(snapshot)?)
        {
            let entry = SnapshotEntry { refs_stamp, checked_at, ..*state };
            return Ok(Written {
                entry,
                revisions,
                files: snapshot.file_count(),
                skips: snapshot.skips()?.to_vec(),
                tally: Tally::default(),
                versions: None,
            });
        }

        let exclusions = Exclusions::new(&self.source.selection)?;
        let usable = usable.map(|tree| tree.snapshot);
        let mut versions = Versions::gather(
            &revisions,
            (repository, &exclusions),
            usable,
            self.setting.budget.threads,
        )?;
        read.inspect(|read| versions.borrow_from(read));
        self.read(&mut versions, repository)?;
        let mut next = self.setting.writer.new_snapshot()?;
        let mut table = RevisionTable::new(revisions.clone());
        let mut tally = Tally::default();
        let mut files = 0;
        for (path, own) in &versions.paths {
            for version in own {
                if let State::Read { blob, traits } = version.state {
                    next.push(&FileEntry { path, blob, traits, stamp: version.stamp })?;
                    table.push(version.runs.iter().cloned());
                    files += 1;
                    let before = old.map(|tree| tree.find(path)).transpose()?.flatten();
                    let before =
                        before.map(|file| file.project.snapshot.blob(file.id.file as usize));
                    tally.add(blob, before.transpose()?, old.is_some());
                }
            }
        }
        for file in old.map(|tree| tree.files_below(b"")).transpose()?.into_iter().flatten() {
            let file = file?;
            if !versions.paths.contains_key(file.path) {
                tally.remove(file.project.snapshot.blob(file.id.file as usize)?);
            }
        }
        let skips = Vec::from_iter(versions.skips.iter().cloned());
        let gaps = skips.iter().filter(|skip| skip.reason.is_gap()).count();
        let number = next.finish_with(&skips, Some(&table))?;
        let entry =
            SnapshotEntry { number, refs_stamp, checked_at, rules, gaps, omits_nested: false };
        Ok(Written { entry, revisions, files, skips, tally, versions: Some(versions) })
    }

    /// Reads and stores every version that is not yet.
    fn read(&mut self, versions: &mut Versions, repository: &dyn Repository) -> Result<()> {
        let rules = ProjectRules::new(&self.source.rules)?;
        let all = versions
            .paths
            .iter_mut()
            .flat_map(|(path, own)| own.iter_mut().map(move |version| (path, version)));
        let mut unread = all.filter_map(|(path, version)| match version.state {
            State::Unread(id, kind) => {
                let file =
                    FoundFile { path: path.clone(), stamp: version.stamp, kind, committed: None };
                Some((file, id, version))
            }
            State::Read { .. } => None,
        });
        loop {
            let mut round: Vec<_> =
                unread.by_ref().take(self.setting.budget.files_in_round()).collect();
            if round.is_empty() {
                return Ok(());
            }
            let sizes =
                repository.sizes(&round.iter().map(|(_, id, _)| *id).collect::<Vec<_>>())?;
            for ((file, _, version), size) in round.iter_mut().zip(sizes) {
                version.stamp.size = size.unwrap_or(0);
                file.stamp = version.stamp;
            }
            let jobs = round.iter().map(|(file, id, _)| Job {
                origin: Origin::Object(repository, id),
                root: &self.source.root,
                rules: &rules,
                file,
            });
            let outcomes = self.ingester.ingest(&jobs.collect::<Vec<_>>())?;
            for ((.., version), Outcome { entry, skip }) in round.into_iter().zip(outcomes) {
                if let Some(Stored { blob, traits, .. }) = entry {
                    version.state = State::Read { blob, traits };
                }
                versions.skips.extend(skip.map(|skip| *skip));
            }
        }
    }
}

/// The revisions that some of `patterns` name, the oldest first.
fn choose(
    repository: &dyn Repository,
    patterns: &[RevisionPattern],
) -> Result<Vec<IndexedRevision>> {
    let refs = repository.refs()?;
    let tags: HashSet<&String> =
        refs.iter().filter(|own| own.kind == RefKind::Tag).map(|own| &own.name).collect();
    let mut revisions = Vec::new();
    for Ref { kind, name, commit, commit_time, .. } in &refs {
        let folder = match kind {
            RefKind::Branch => "heads",
            RefKind::RemoteBranch => "remotes",
            RefKind::Tag => "tags",
        };
        let full_name = format!("refs/{folder}/{name}");
        let mut revision =
            IndexedRevision { name: name.clone(), full_name, commit: *commit, time: *commit_time };
        let is_named =
            |revision: &IndexedRevision| patterns.iter().any(|pattern| pattern.matches(revision));
        let was_named = is_named(&revision);
        // To git too, a name that a tag has is that tag.
        if name == HEAD || *kind != RefKind::Tag && tags.contains(name) {
            revision.name = format!("{folder}/{name}");
        }
        revisions.extend((was_named || is_named(&revision)).then_some(revision));
    }
    if let Some(commit) = patterns
        .iter()
        .any(|pattern| pattern.typed == HEAD)
        .then(|| repository.head())
        .transpose()?
        .flatten()
    {
        let time = match refs.iter().find(|own| own.commit == commit) {
            Some(named) => named.commit_time,
            None => commit_time(repository, commit)?,
        };
        revisions.push(IndexedRevision { name: HEAD.into(), full_name: HEAD.into(), commit, time });
    }
    revisions.sort_by(|a, b| (a.time, a.commit, &a.name).cmp(&(b.time, b.commit, &b.name)));
    Ok(revisions)
}

fn commit_time(repository: &dyn Repository, commit: ObjectId) -> Result<i64> {
    let mut time = 0;
    repository.log(&LogRequest::of(Commits::Exactly(&[commit])), &mut |found| {
        time = found.committer.time;
        ControlFlow::Break(())
    })?;
    Ok(time)
}
