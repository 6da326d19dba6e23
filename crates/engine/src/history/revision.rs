//! One revision: its commit, its files, and how it differs from another.

use std::io::Write;
use std::ops::ControlFlow;

use bstr::ByteSlice;
use srcdex_vcs::{
    DiffRequest, EntryKind, FileDiff, Object, ObjectId, ObjectReader, Ref, Repository,
};

use super::checkout::{Mount, below, joined, require_visible, shown};
use super::log::{LogEntry, Part, describe};
use super::stored_log::Pick;
use crate::visibility::Visibility;
use crate::{Error, Index, Project, Result, parallel};

/// A commit of one of a project's repositories.
#[derive(Clone, Copy)]
pub struct Revision<'a> {
    pub(super) mount: Mount<'a>,
    /// The commit.
    pub id: ObjectId,
}

impl<'a> Revision<'a> {
    /// The project that it is of.
    pub fn project(&self) -> Project<'a> {
        self.mount.project
    }

    /// The folder of its repository.
    pub fn repository(&self) -> &'a [u8] {
        &self.mount.checkout.folder
    }

    /// Another commit of the same repository, such as a parent.
    pub fn beside(&self, id: ObjectId) -> Revision<'a> {
        Revision { id, ..*self }
    }

    /// The commit that `name` stands for in the same repository.
    pub fn resolve(&self, name: &str) -> Result<Revision<'a>> {
        Ok(self.beside(self.mount.open()?.resolve(name)?))
    }

    /// A reader of its repository's content.
    pub(crate) fn objects(&self) -> Result<Box<dyn ObjectReader>> {
        Ok(self.mount.open()?.objects()?)
    }

    /// The id of a file's content.
    fn content(&self, repository: &dyn Repository, path: &[u8]) -> Result<(ObjectId, u64)> {
        require_visible(self.project(), path)?;
        let entry = match below(self.repository(), path) {
            Some(_) => repository.entry(self.id, &self.mount.inner(path))?,
            None => None,
        };
        let fault = match entry.map(|entry| (entry.kind, entry.id, entry.size)) {
            Some((_, id, Some(size))) => return Ok((id, size)),
            Some((EntryKind::Folder, ..)) => "is a folder",
            Some((EntryKind::Submodule, ..)) => "is a submodule",
            Some(_) => return Err(self.missing(path)),
            None => "does not exist",
        };
        let path = shown(self.project(), path);
        let id = self.id.short();
        Err(Error::NoSuchFile(format!("{path} {fault} in commit {id}")))
    }

    fn missing(&self, path: &[u8]) -> Error {
        let path = shown(self.project(), path);
        let id = self.id.short();
        Error::History(format!("the repository lacks the content of {path} in commit {id}"))
    }
}

/// A file or folder in a folder of some commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastEntry {
    /// Its own name.
    pub name: Vec<u8>,
    /// Else it is a file or a link.
    pub is_folder: bool,
    /// The size of a file, unless a partial clone lacks it.
    pub bytes: Option<u64>,
}

/// What to compare.
#[derive(Clone, Copy, Debug)]
pub struct DiffQuery<'q> {
    /// The old side, a commit of the new side's repository. With none, every file is new.
    pub from: Option<ObjectId>,
    /// Only these files and folders; with none, all. Name both paths of a renamed file.
    pub paths: &'q [&'q [u8]],
    /// The unchanged lines around each change.
    pub context: u32,
    /// About the most memory that one file's hunks take, and in a [`Diff`], all files'.
    pub bytes: usize,
}

/// The differences between two revisions.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// Every file that differs. Those beyond the limit are marked as cut, and have no hunks.
    pub files: Vec<FileDiff>,
}

impl Index {
    /// The commit that `name` stands for in the repository that holds `path`; or else in the one
    /// repository below `path` that knows it.
    pub fn revision<'a>(
        &'a self,
        project: Project<'a>,
        path: &[u8],
        name: &str,
    ) -> Result<Revision<'a>> {
        let mounts = self.mounts(project, path)?;
        let resolve = |mount: Mount<'a>| Ok(Revision { mount, id: mount.open()?.resolve(name)? });
        let first = resolve(mounts[0]);
        if first.is_ok() && below(&mounts[0].checkout.folder, path).is_some() {
            return first;
        }
        let found = parallel::map(self.threads, mounts.len(), |mount| Ok(resolve(mounts[mount])))?;
        let mut found = found.into_iter().flatten();
        match found.next() {
            None => first,
            Some(one) => match found.find(|other| other.id != one.id) {
                None => Ok(one),
                Some(other) => Err(Error::History(format!(
                    "`{name}` is one commit in {} and another in {}; name a path in one of them",
                    one.mount.name(),
                    other.mount.name()
                ))),
            },
        }
    }

    /// The branches and tags of the repository that holds `path`, or else of the first below it.
    pub fn refs(&self, project: Project<'_>, path: &[u8]) -> Result<Vec<Ref>> {
        Ok(self.mounts(project, path)?[0].open()?.refs()?)
    }

    /// A revision's commit, with its tags and the files that it changed.
    pub fn commit<'a>(&self, revision: Revision<'a>) -> Result<LogEntry<'a>> {
        let part = Part::whole(revision.mount, revision.id)?;
        let mut found = None;
        describe(
            &[part],
            &[(0, Pick { id: revision.id, time: 0, path: None })],
            true,
            &mut |entry| {
                found = Some(entry);
                ControlFlow::Break(())
            },
        )?;
        found.ok_or_else(|| srcdex_vcs::Error::UnknownRevision(revision.id.to_string()).into())
    }

    /// The bytes of a file, or the target of a link. More than `limit` is an error.
    pub fn file_at(&self, revision: Revision<'_>, path: &[u8], limit: u64) -> Result<Vec<u8>> {
        let repository = revision.mount.open()?;
        let (id, size) = revision.content(&*repository, path)?;
        if size > limit {
            let path = shown(revision.project(), path);
            return Err(Error::History(format!("{path} has {size} bytes; the limit is {limit}")));
        }
        match repository.objects()?.read(id, limit)? {
            Object::Content(bytes) => Ok(bytes),
            Object::TooLarge(_) | Object::Missing => Err(revision.missing(path)),
        }
    }

    /// The files and folders in `folder`, in no order. Without any, there is no such folder.
    pub fn entries_at(&self, revision: Revision<'_>, folder: &[u8]) -> Result<Vec<PastEntry>> {
        let mount = revision.mount;
        if below(revision.repository(), folder).is_none() {
            // It lies above the repository, and has just the way there.
            let way =
                below(folder, revision.repository()).and_then(|way| way.split_str("/").next());
            let entry =
                |name: &[u8]| PastEntry { name: name.to_vec(), is_folder: true, bytes: None };
            return Ok(Vec::from_iter(way.map(entry)));
        }
        let entries = mount.open()?.entries(revision.id, &mount.inner(folder))?.into_iter();
        let entries = entries.filter(|entry| entry.kind != EntryKind::Submodule);
        let entries = entries.map(|entry| PastEntry {
            name: entry.path.rsplit_str("/").next().unwrap_or_default().to_vec(),
            is_folder: entry.kind == EntryKind::Folder,
            bytes: entry.size,
        });
        let visibility = Visibility::of(mount.project)?;
        let is_shown =
            |entry: &PastEntry| !visibility.hides(&joined(folder, &entry.name), entry.is_folder);
        Ok(entries.filter(is_shown).collect())
    }

    /// Writes a file to `out`, however large it is.
    pub fn copy_file_at(
        &self,
        revision: Revision<'_>,
        path: &[u8],
        out: &mut dyn Write,
    ) -> Result<()> {
        let repository = revision.mount.open()?;
        let (id, _) = revision.content(&*repository, path)?;
        repository.objects()?.copy(id, out)?.then_some(()).ok_or_else(|| revision.missing(path))
    }

    /// Gives `visit` each file that differs, until it breaks.
    pub fn diff_each(
        &self,
        to: Revision<'_>,
        query: &DiffQuery<'_>,
        mut visit: impl FnMut(FileDiff) -> ControlFlow<()>,
    ) -> Result<()> {
        let mount = to.mount;
        let all = [to.repository()];
        let asked = if query.paths.is_empty() { &all } else { query.paths };
        let is_here = |path: &&&[u8]| below(all[0], path).or(below(path, all[0])).is_some();
        let paths: Vec<_> = asked.iter().filter(is_here).map(|path| mount.inner(path)).collect();
        if paths.is_empty() {
            return Ok(());
        }
        let paths: Vec<&[u8]> = paths.iter().map(|path| &path[..]).collect();
        let DiffQuery { from, context, bytes: file_bytes, .. } = *query;
        let request = DiffRequest { from, to: to.id, paths: &paths, context, file_bytes };
        let repository = mount.open()?;
        let visibility = Visibility::of(mount.project)?;
        let mut outcome = Ok(());
        repository.diff(&request, &mut |file| {
            let Some(change) = mount.outer_change(&file.change, &visibility) else {
                return ControlFlow::Continue(());
            };
            if change.kind == file.change.kind {
                return visit(FileDiff { change, ..file });
            }
            // It was renamed from or to a hidden name, whose lines are in these hunks.
            let path = mount.inner(&change.path);
            let mut flow = ControlFlow::Continue(());
            outcome = repository.diff(&DiffRequest { paths: &[&path], ..request }, &mut |alone| {
                if alone.change.path == path && alone.change.from.is_none() {
                    flow = visit(FileDiff { change: change.clone(), ..alone });
                }
                flow
            });
            if outcome.is_ok() { flow } else { ControlFlow::Break(()) }
        })?;
        Ok(outcome?)
    }

    /// All the differences at once.
    pub fn diff(&self, to: Revision<'_>, query: &DiffQuery<'_>) -> Result<Diff> {
        let mut diff = Diff::default();
        let mut room = query.bytes;
        self.diff_each(to, query, |mut file| {
            let lines = file.hunks.iter().flat_map(|hunk| &hunk.lines);
            match room.checked_sub(lines.map(|line| line.text.len() + size_of_val(line)).sum()) {
                Some(left) => room = left,
                None => (file.hunks, file.is_cut) = (Vec::new(), true),
            }
            diff.files.push(file);
            ControlFlow::Continue(())
        })?;
        Ok(diff)
    }
}
