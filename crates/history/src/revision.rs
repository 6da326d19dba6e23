//! One revision: its commit, its files, and how it differs from another.

use std::io::Write;
use std::ops::ControlFlow;

use bstr::ByteSlice;
use srcdex_api::files::{FileStats, FolderEntry};
use srcdex_api::history::LogEntry;
use srcdex_api::is_within;
use srcdex_reader::{Error, Project, Result, Visibility, parallel};
use srcdex_vcs::{
    Change, Commits, Entry, EntryKind, FileDiff, LogRequest, Object, ObjectId, Ref, Repository,
    System,
};

use super::checkout::{ProjectRepo, display_path, join_path, require_visible, strip_folder};
use super::log::{RepoLog, describe};
use super::stored_log::CommitRef;
use crate::History;

/// The most of one file of a repository that is held in memory.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

const FILES_PER_READ: usize = 64;

/// A commit of one of a project's repositories.
#[derive(Clone, Copy)]
pub struct Revision<'a> {
    pub(super) repo: ProjectRepo<'a>,
    /// The commit.
    pub id: ObjectId,
}

impl<'a> Revision<'a> {
    /// The project that contains its repository.
    pub fn project(&self) -> Project<'a> {
        self.repo.project
    }

    /// The folder of its repository.
    pub fn repository(&self) -> &'a [u8] {
        &self.repo.checkout.folder
    }

    /// The commit that `name` stands for in the same repository.
    pub fn resolve(&self, name: &str) -> Result<Revision<'a>> {
        Ok(Revision { id: self.repo.open()?.resolve(name)?, ..*self })
    }

    /// The old and the new content of each of `files`, which differ from the commit `from`. A side is
    /// None if it has no hunks or over `limit` bytes, or once the sides before have `budget` bytes.
    pub fn sides(
        &self,
        from: Option<ObjectId>,
        files: &[FileDiff],
        limit: usize,
        mut budget: usize,
    ) -> Result<Vec<[Option<Vec<u8>>; 2]>> {
        let repository = self.repo.open()?;
        let mut objects =
            (repository.system() == System::Git).then(|| repository.objects()).transpose()?;
        let mut sides = vec![[None, None]; files.len()];
        let mut shown =
            Vec::from_iter(files.iter().zip(&mut sides).filter(|(file, _)| !file.hunks.is_empty()));
        for batch in shown.chunks_mut(FILES_PER_READ) {
            for (side, commit) in [from, Some(self.id)].into_iter().enumerate() {
                let path_of = |change: &Change| {
                    self.repo.repo_path(
                        change.from.as_ref().filter(|_| side == 0).unwrap_or(&change.path),
                    )
                };
                let paths = Vec::from_iter(batch.iter().map(|(file, _)| path_of(&file.change)));
                let paths = Vec::from_iter(paths.iter().map(Vec::as_slice));
                let read = |commit| repository.read_files(commit, &paths, limit.min(budget) as u64);
                let mut by_path = commit.map(read).transpose()?.unwrap_or_default().into_iter();
                for (file, sides) in batch.iter_mut() {
                    let by_id = objects
                        .as_mut()
                        .zip(file.contents[side])
                        .map(|(objects, id)| objects.read(id, limit.min(budget) as u64));
                    let bytes = match (by_id.transpose()?, by_path.next().flatten()) {
                        (Some(Object::Content(bytes)), _) => Some(bytes),
                        (_, version) => version.and_then(|version| version.bytes),
                    };
                    sides[side] = bytes.filter(|bytes| bytes.len() <= budget);
                    budget -= sides[side].as_ref().map_or(0, Vec::len);
                }
            }
        }
        Ok(sides)
    }

    /// The entry and the size of a file.
    fn content(&self, repository: &dyn Repository, path: &[u8]) -> Result<(Entry, u64)> {
        require_visible(self.project(), path)?;
        let entry = match strip_folder(self.repository(), path) {
            Some(_) => repository.entry(self.id, &self.repo.repo_path(path))?,
            None => None,
        };
        let problem = match entry {
            Some(entry @ Entry { size: Some(size), .. }) => return Ok((entry, size)),
            Some(Entry { kind: EntryKind::Folder, .. }) => "is a folder",
            Some(Entry { kind: EntryKind::Submodule, .. }) => "is a submodule",
            Some(_) => return Err(self.missing(path)),
            None => "does not exist",
        };
        let path = display_path(self.project(), path);
        Err(Error::NoSuchFile(format!("{path} {problem} in commit {}", self.id.short())))
    }

    fn missing(&self, path: &[u8]) -> Error {
        let path = display_path(self.project(), path);
        let id = self.id.short();
        Error::History(format!("the repository lacks the content of {path} in commit {id}"))
    }
}

impl<'a> History<'a> {
    /// The commit that `name` stands for in the repository that holds `path`; or else in the one
    /// repository below `path` that knows it.
    pub fn revision(&self, project: Project<'a>, path: &[u8], name: &str) -> Result<Revision<'a>> {
        let repos = self.repos(project, path)?;
        let resolve = |repo: ProjectRepo<'a>| Ok(Revision { repo, id: self.resolve(repo, name)? });
        let first = resolve(repos[0]);
        if first.is_ok() && strip_folder(&repos[0].checkout.folder, path).is_some() {
            return first;
        }
        let results =
            parallel::map(self.index.threads(), repos.len(), |repo| Ok(resolve(repos[repo])))?;
        let mut revisions = results.into_iter().flatten();
        match revisions.next() {
            None => first,
            Some(revision) => match revisions.find(|other| other.id != revision.id) {
                None => Ok(revision),
                Some(other) => Err(Error::History(format!(
                    "`{name}` is one commit in {} and another in {}; name a path in one of them",
                    revision.repo.name(),
                    other.repo.name()
                ))),
            },
        }
    }

    /// A revision that [`History::revision`] has resolved before, from its repository and its id.
    pub fn resolved_revision(
        &self,
        project: Project<'a>,
        repository: &[u8],
        id: ObjectId,
    ) -> Result<Revision<'a>> {
        Ok(Revision { repo: self.repos(project, repository)?[0], id })
    }

    /// The branches and tags of the repository that holds `path`, or else of the first below it.
    pub fn refs(&self, project: Project<'_>, path: &[u8]) -> Result<Vec<Ref>> {
        Ok(self.repos(project, path)?[0].open()?.refs()?)
    }
}

impl Revision<'_> {
    /// Its commit, with its tags and the files that it changed.
    pub fn commit(&self) -> Result<LogEntry> {
        let log = RepoLog::whole(self.repo, self.id)?;
        let mut described = None;
        let commit = CommitRef { id: self.id, time: 0, path: None };
        describe(&[log], &[(0, commit)], true, &mut |entry| {
            described = Some(entry);
            ControlFlow::Break(())
        })?;
        described.ok_or_else(|| srcdex_vcs::Error::UnknownRevision(self.id.to_string()).into())
    }

    /// The bytes of a file, or the target of a link. More than `limit` is an error.
    pub fn read_file(&self, path: &[u8], limit: u64) -> Result<Vec<u8>> {
        let repository = self.repo.open()?;
        let (entry, size) = self.content(&*repository, path)?;
        if size > limit {
            let path = display_path(self.project(), path);
            return Err(Error::History(format!("{path} has {size} bytes; the limit is {limit}")));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        repository
            .copy_file(self.id, &entry, &mut bytes)?
            .then_some(bytes)
            .ok_or_else(|| self.missing(path))
    }

    /// The files and folders in `folder`, in no order. Without any, there is no such folder.
    pub fn entries(&self, folder: &[u8]) -> Result<Vec<FolderEntry>> {
        let repo = self.repo;
        if strip_folder(self.repository(), folder).is_none() {
            // The folder is above the repository, so its only entry is the one that leads there.
            let child = strip_folder(folder, self.repository())
                .and_then(|child| child.split_str("/").next());
            let entry = |name: &[u8]| FolderEntry::new(name, true);
            return Ok(Vec::from_iter(child.map(entry)));
        }
        let entries = repo.open()?.entries(self.id, &repo.repo_path(folder))?.into_iter();
        let entries = entries.filter(|entry| entry.kind != EntryKind::Submodule);
        let entries = entries.map(|entry| {
            let name = entry.path.rsplit_str("/").next().unwrap_or_default();
            let stats = entry.size.map(|bytes| FileStats { bytes, ..FileStats::default() });
            FolderEntry { stats, ..FolderEntry::new(name, entry.kind == EntryKind::Folder) }
        });
        let visibility = Visibility::of(repo.project)?;
        let is_shown = |entry: &FolderEntry| {
            !visibility.hides(&join_path(folder, &entry.name), entry.is_folder)
        };
        Ok(entries.filter(is_shown).collect())
    }

    /// Writes a file to `out`, however large it is.
    pub fn copy_file(&self, path: &[u8], out: &mut dyn Write) -> Result<()> {
        let repository = self.repo.open()?;
        let (entry, _) = self.content(&*repository, path)?;
        repository.copy_file(self.id, &entry, out)?.then_some(()).ok_or_else(|| self.missing(path))
    }

    /// What it has at `path`. A folder above its repository counts as one that it has.
    pub fn kind(&self, path: &[u8]) -> Result<Option<EntryKind>> {
        require_visible(self.project(), path)?;
        if is_within(self.repository(), path) {
            return Ok(Some(EntryKind::Folder));
        }
        if !is_within(path, self.repository()) {
            return Ok(None);
        }
        let entry = self.repo.open()?.entry(self.id, &self.repo.repo_path(path))?;
        Ok(entry.map(|entry| entry.kind))
    }

    /// The commit that it is shown against. For a merge, that gives what it brought to the branch.
    pub fn first_parent(&self) -> Result<Option<ObjectId>> {
        let mut parent = None;
        self.repo.open()?.log(&LogRequest::of(Commits::Exactly(&[self.id])), &mut |commit| {
            parent = commit.parents.first().copied();
            ControlFlow::Continue(())
        })?;
        Ok(parent)
    }
}
