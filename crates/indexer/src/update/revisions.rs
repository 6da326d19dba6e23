//! Indexing branches and tags, and the head of a bare repository, straight from the objects.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use srcdex_reader::rules::ProjectRules;
use srcdex_reader::{Error, HEAD, Project, Result, RevisionPattern};
use srcdex_source::{Exclusions, FoundFile};
use srcdex_store::{
    FileEntry, IndexedRevision, ProjectEntry, ProjectSource, RevisionTable, Selection, Skip,
    SkipReason, Snapshot, SnapshotEntry,
};
use srcdex_vcs::{Commits, LogRequest, ObjectId, Ref, RefKind, Repository, System};

use super::ingest::{IndexedFile, Ingester, Job, Outcome};
use super::origin::Origin;
use super::summary::{ChangeCounter, RevisionSummary};
use super::versions::{State, Versions, has_transient_skips};
use super::{Context, ProjectSummary, UpdatedProject};
use crate::history::HistoryJob;

/// Whether the project is a repository without a work tree, whose own files are not its content.
pub(super) fn is_bare(source: &ProjectSource) -> bool {
    srcdex_vcs::open(&source.root).is_ok_and(|opened| {
        opened.is_some_and(|repository| repository.location().work_tree.is_none())
    })
}

/// What reading one project's revisions needs.
pub(super) struct RevisionUpdate<'a, 'scope, 'env> {
    pub context: Context<'a>,
    pub source: &'a ProjectSource,
    pub ingester: &'a mut Ingester<'scope, 'env>,
}

/// A snapshot that was read from a repository, or the last one if it is still current.
struct RevisionSnapshot {
    entry: SnapshotEntry,
    revisions: Vec<IndexedRevision>,
    files: usize,
    skips: Vec<Skip>,
    /// The changes since the last snapshot.
    counter: ChangeCounter,
    /// None if the last snapshot was reused.
    versions: Option<Versions>,
}

impl RevisionSnapshot {
    /// `old` is the last snapshot.
    fn has_files_below(&self, folder: &[u8], old: Option<&Snapshot>) -> bool {
        let Some(versions) = &self.versions else {
            return old
                .is_some_and(|old| old.files_below(folder).is_ok_and(|files| !files.is_empty()));
        };
        let prefix: Box<[u8]> = [folder, b"/"].concat().into();
        versions
            .paths
            .range(prefix.clone()..)
            .next()
            .is_some_and(|(path, _)| path.starts_with(&prefix))
    }
}

impl UpdatedProject {
    fn add_revisions(
        &mut self,
        written: RevisionSnapshot,
        summary: RevisionSummary,
        old: Option<Project<'_>>,
    ) {
        let old = old.and_then(|project| project.revision_tree()).map(|tree| tree.snapshot);
        let submodules = written.skips.iter().filter(|skip| skip.reason == SkipReason::Submodule);
        let checked_out = self.history.repositories.iter();
        let checked_out = checked_out
            .filter(|folder| !folder.is_empty() && !written.has_files_below(folder, old));
        let nested: BTreeSet<_> = submodules.map(|skip| &skip.path).chain(checked_out).collect();
        let nested: Vec<_> = nested.into_iter().cloned().collect();
        let omits_nested = !nested.is_empty();
        self.entry.snapshots.push(SnapshotEntry { omits_nested, ..written.entry });
        self.summary.revisions = Some(RevisionSummary { nested, ..summary });
        self.history.tips = written.revisions.iter().map(|revision| revision.commit).collect();
    }
}

impl RevisionUpdate<'_, '_, '_> {
    /// A bare repository, with the snapshots of its head and of the revisions that were asked for.
    pub fn bare(&mut self) -> Result<UpdatedProject> {
        let repository = srcdex_vcs::open(&self.source.root)?;
        let repository = repository.ok_or_else(|| {
            Error::History(format!("the repository {} is gone", self.source.root.display()))
        })?;
        // The requested revisions include the head, and are read first: git unpacks the versions of
        // a path most cheaply side by side.
        let requested = (!self.source.revisions.is_empty()).then(|| self.requested(&*repository));
        let requested = requested.transpose()?;
        let already_read = requested.as_ref().and_then(|(written, _)| written.versions.as_ref());
        let old =
            self.context.previous(self.source).filter(|project| project.state.refs_stamp.is_some());
        let RevisionSnapshot { entry, revisions, files, skips, counter, .. } =
            self.snapshot(&*repository, &[RevisionPattern::new(HEAD)?], old, already_read)?;
        let summary = counter.summary(&self.source.name, skips);
        let mut project = UpdatedProject {
            entry: ProjectEntry { source: self.source.clone(), snapshots: vec![entry] },
            summary: ProjectSummary { files, lacks_head: revisions.is_empty(), ..summary },
            history: HistoryJob::new(&self.source.name),
        };
        if let Some((written, summary)) = requested {
            project.add_revisions(written, summary, self.context.previous(self.source));
        }
        Ok(project)
    }

    /// Adds the revisions that were asked for to a project that was read from its folder.
    pub fn add_to_folder(&mut self, project: &mut UpdatedProject) -> Result<()> {
        let repository = srcdex_vcs::discover(&self.source.root)?;
        let Some(repository) = repository.filter(|repository| repository.system() == System::Git)
        else {
            let summary = RevisionSummary { lacks_repository: true, ..Default::default() };
            project.summary.revisions = Some(summary);
            return Ok(());
        };
        let (written, summary) = self.requested(&*repository)?;
        project.add_revisions(written, summary, self.context.previous(self.source));
        Ok(())
    }

    /// The snapshot of the revisions that were asked for.
    fn requested(
        &mut self,
        repository: &dyn Repository,
    ) -> Result<(RevisionSnapshot, RevisionSummary)> {
        let patterns = self.source.revisions.iter().map(|text| RevisionPattern::new(text));
        let mut patterns: Vec<RevisionPattern> = patterns.collect::<Result<_>>()?;
        let requested = patterns.len();
        if repository.location().work_tree.is_none() {
            patterns.push(RevisionPattern::new(HEAD)?);
        }
        let old = self
            .context
            .previous(self.source)
            .and_then(|project| project.revision_tree())
            .filter(|tree| !tree.is_default());
        let written = self.snapshot(repository, &patterns, old, None)?;
        let RevisionSnapshot { revisions, files, skips, .. } = &written;
        let requested = &patterns[..requested];
        let before = old.map(|tree| tree.snapshot.revisions()).transpose()?;
        let before: HashSet<_> = before
            .unwrap_or_default()
            .iter()
            .map(|revision| (&revision.name, revision.commit))
            .collect();
        let named = || {
            revisions
                .iter()
                .filter(|revision| requested.iter().any(|pattern| pattern.matches(revision)))
        };
        let unmatched = requested
            .iter()
            .filter(|pattern| !revisions.iter().any(|revision| pattern.matches(revision)));
        // Submodules are reported as nested repositories.
        let is_gap = |skip: &&Skip| skip.reason.is_gap() && skip.reason != SkipReason::Submodule;
        let summary = RevisionSummary {
            revisions: named().count(),
            moved: named()
                .filter(|revision| !before.contains(&(&revision.name, revision.commit)))
                .count(),
            files: *files,
            gaps: skips.iter().filter(is_gap).cloned().collect(),
            unmatched: unmatched.map(|pattern| pattern.typed.clone()).collect(),
            ..RevisionSummary::default()
        };
        Ok((written, summary))
    }

    /// Writes a snapshot of the revisions that match `patterns`, reusing `old` and `already_read`.
    fn snapshot(
        &mut self,
        repository: &dyn Repository,
        patterns: &[RevisionPattern],
        old: Option<Project<'_>>,
        already_read: Option<&Versions>,
    ) -> Result<RevisionSnapshot> {
        let Selection { excludes, secret_files, .. } = &self.source.selection;
        let prefix = &repository.location().prefix;
        let analysers = self.context.tools.fingerprint(&self.source.rules);
        let submodules = repository.submodule_storages();
        let submodules = Vec::from_iter(submodules.iter().map(|name| name.to_string_lossy()));
        let rules =
            srcdex_store::fingerprint(&(analysers, excludes, secret_files, prefix, submodules));
        let typed: Vec<&String> = patterns.iter().map(|pattern| &pattern.typed).collect();
        let request_hash =
            srcdex_store::fingerprint(&(typed, self.context.budget.max_file_bytes()));
        let refs_stamp = Some(repository.refs_stamp() ^ u64::from(request_hash));
        let keeps_analyses = self.context.keeps_analyses(self.source);
        let usable = old.filter(|tree| {
            tree.state.rules == rules
                || keeps_analyses && tree.source().selection == self.source.selection
        });
        let is_mixed = usable.is_some_and(|tree| tree.state.rules != rules);
        let rules = if is_mixed { super::MIXED_ANALYSERS } else { rules };
        let revisions = match usable.filter(|tree| tree.state.refs_stamp == refs_stamp) {
            Some(tree) => tree.snapshot.revisions()?.to_vec(),
            None => matching_revisions(repository, patterns)?,
        };
        let checked_at = self.context.checked_at;
        if let Some(Project { state, snapshot, .. }) = usable
            && snapshot.revisions()? == revisions
            && (state.refs_stamp == refs_stamp || !has_transient_skips(snapshot)?)
        {
            let entry = SnapshotEntry { refs_stamp, checked_at, ..*state };
            return Ok(RevisionSnapshot {
                entry,
                revisions,
                files: snapshot.file_count(),
                skips: snapshot.skips()?.to_vec(),
                counter: ChangeCounter::default(),
                versions: None,
            });
        }

        let exclusions = Exclusions::new(&self.source.selection)?;
        let usable = usable.map(|tree| tree.snapshot);
        let mut versions = Versions::list(
            &revisions,
            repository,
            &exclusions,
            usable,
            self.context.budget.threads,
        )?;
        already_read.inspect(|read| versions.reuse_from(read));
        self.read(&mut versions, repository)?;
        let mut next = self.context.writer.new_snapshot()?;
        let mut table = RevisionTable::new(revisions.clone());
        let mut counter = ChangeCounter::default();
        let mut files = 0;
        for (path, path_versions) in &versions.paths {
            for version in path_versions {
                if let State::Read { blob, traits } = version.state {
                    next.push(&FileEntry { path, blob, traits, stamp: version.stamp })?;
                    table.push(version.runs.iter().cloned());
                    files += 1;
                    let before = old.map(|tree| tree.find(path)).transpose()?.flatten();
                    let before =
                        before.map(|file| file.project.snapshot.blob(file.id.file as usize));
                    counter.add(blob, before.transpose()?, old.is_some());
                }
            }
        }
        for file in old.map(|tree| tree.files_below(b"")).transpose()?.into_iter().flatten() {
            let file = file?;
            if !versions.paths.contains_key(file.path) {
                counter.remove(file.project.snapshot.blob(file.id.file as usize)?);
            }
        }
        let skips = Vec::from_iter(versions.skips.iter().cloned());
        let gaps = skips.iter().filter(|skip| skip.reason.is_gap()).count();
        let number = next.finish_with(&skips, Some(&table))?;
        let entry =
            SnapshotEntry { number, refs_stamp, checked_at, rules, gaps, omits_nested: false };
        Ok(RevisionSnapshot { entry, revisions, files, skips, counter, versions: Some(versions) })
    }

    /// Reads and stores the unread versions, in rounds.
    fn read(&mut self, versions: &mut Versions, repository: &dyn Repository) -> Result<()> {
        let rules = ProjectRules::new(&self.source.rules)?;
        let submodules = &versions.submodules;
        let holder = |submodule: Option<u32>| {
            submodule.map_or(repository, |position| &*submodules[position as usize])
        };
        let all_versions = versions.paths.iter_mut().flat_map(|(path, path_versions)| {
            path_versions.iter_mut().map(move |version| (path, version))
        });
        let mut unread = all_versions.filter_map(|(path, version)| match version.state {
            State::Unread { id, kind, submodule } => {
                let file =
                    FoundFile { path: path.clone(), stamp: version.stamp, kind, committed: None };
                Some((file, (submodule, id), version))
            }
            State::Read { .. } => None,
        });
        loop {
            let mut round: Vec<_> =
                unread.by_ref().take(self.context.budget.files_per_round()).collect();
            if round.is_empty() {
                return Ok(());
            }
            for run in round.chunk_by_mut(|(_, (a, _), _), (_, (b, _), _)| a == b) {
                let (_, (submodule, _), _) = run[0];
                let ids = Vec::from_iter(run.iter().map(|(_, (_, id), _)| *id));
                for ((file, _, version), size) in run.iter_mut().zip(holder(submodule).sizes(&ids)?)
                {
                    version.stamp.size = size.unwrap_or(0);
                    file.stamp = version.stamp;
                }
            }
            let jobs = round.iter().map(|(file, (submodule, id), _)| Job {
                origin: Origin::Object(holder(*submodule), id),
                root: &self.source.root,
                rules: &rules,
                file,
            });
            let outcomes = self.ingester.ingest(&jobs.collect::<Vec<_>>())?;
            for ((.., version), Outcome { entry, skip }) in round.into_iter().zip(outcomes) {
                if let Some(IndexedFile { blob, traits, .. }) = entry {
                    version.state = State::Read { blob, traits };
                }
                versions.skips.extend(skip.map(|skip| *skip));
            }
        }
    }
}

/// The revisions that some of `patterns` name, the oldest first.
pub fn matching_revisions(
    repository: &dyn Repository,
    patterns: &[RevisionPattern],
) -> Result<Vec<IndexedRevision>> {
    let refs = repository.refs()?;
    let tags: HashSet<&String> = refs
        .iter()
        .filter(|reference| reference.kind == RefKind::Tag)
        .map(|tag| &tag.name)
        .collect();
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
        // As in git, an ambiguous name means the tag, so a branch needs a prefix.
        if name == HEAD || *kind != RefKind::Tag && tags.contains(name) {
            revision.name = format!("{folder}/{name}");
        }
        revisions.extend((was_named || is_named(&revision)).then_some(revision));
    }
    if patterns.iter().any(|pattern| pattern.typed == HEAD)
        && let Some(commit) = repository.head()?
    {
        let time = match refs.iter().find(|reference| reference.commit == commit) {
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
    repository.log(&LogRequest::of(Commits::Exactly(&[commit])), &mut |logged| {
        time = logged.committer.time;
        ControlFlow::Break(())
    })?;
    Ok(time)
}
