//! The projects and files of an index.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use srcdex_api::ProjectPath;
use srcdex_store::{ProjectEntry, ProjectSource, Skip, Snapshot, SnapshotEntry};

use crate::Result;

/// A file of an [`Index`]. Files are ordered by project, then by path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId {
    /// See [`Project::tree`].
    pub tree: u32,
    /// Its position in that tree's snapshot.
    pub file: u32,
}

/// A project: by default its folder, or the head of a bare repository. See [`Project::at`].
#[derive(Clone, Copy)]
pub struct Project<'a> {
    /// The number of the tree that it shows: its folder, or all its revisions. Trees are numbered
    /// across the index, in the order of their projects.
    pub tree: u32,
    /// The files of that tree.
    pub snapshot: &'a Snapshot,
    /// What the manifest says of that snapshot.
    pub state: &'a SnapshotEntry,
    pub(crate) entry: &'a ProjectEntry,
    /// The number of the one revision that it is narrowed to, of those in its snapshot.
    pub(crate) only: Option<u32>,
    /// The number of its default tree. Its other trees follow.
    pub(crate) first_tree: u32,
    /// The snapshot of each of its trees.
    pub(crate) snapshots: &'a [Snapshot],
    /// Whether its last update failed.
    pub is_stale: bool,
}

/// A file, with its project and path.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub struct File<'a> {
    pub id: FileId,
    pub project: Project<'a>,
    /// Relative to the project, with `/` between its parts.
    pub path: &'a [u8],
}

/// One file of a project, or all that is below one of its folders.
#[derive(Clone)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Subtree<'a> {
    pub project: Project<'a>,
    /// Empty for the whole project.
    pub path: Vec<u8>,
}

impl<'a> Subtree<'a> {
    /// Each of `projects` as a whole.
    pub fn roots(projects: impl IntoIterator<Item = Project<'a>>) -> Vec<Subtree<'a>> {
        projects.into_iter().map(|project| Subtree { project, path: Vec::new() }).collect()
    }
}

impl File<'_> {
    /// Its project's name and its path.
    pub fn project_path(&self) -> ProjectPath {
        ProjectPath::new(self.project.name(), self.path)
    }
}

impl<'a> Project<'a> {
    /// Unique within the index.
    #[inline]
    pub fn name(&self) -> &'a str {
        &self.entry.source.name
    }

    /// The settings that it was last indexed with.
    pub fn source(&self) -> &'a ProjectSource {
        &self.entry.source
    }

    /// The folder that it was read from.
    pub fn root(&self) -> &'a Path {
        &self.entry.source.root
    }

    /// The file at `path`.
    pub fn find(&self, path: &[u8]) -> Result<Option<File<'a>>> {
        self.shown(self.snapshot.files_at(path)?).next().transpose()
    }

    /// The files at any depth below `folder`, ascending by path.
    pub fn files_below(
        &self,
        folder: &[u8],
    ) -> Result<impl Iterator<Item = Result<File<'a>>> + use<'a>> {
        Ok(self.shown(self.snapshot.files_below(folder)?))
    }

    /// Whether any file is below `folder`.
    pub fn has_folder(&self, folder: &[u8]) -> Result<bool> {
        Ok(folder.is_empty() || self.files_below(folder)?.next().transpose()?.is_some())
    }

    fn shown(self, files: Range<usize>) -> impl Iterator<Item = Result<File<'a>>> {
        files.filter_map(move |file| {
            let shown =
                self.shows(file).and_then(|shows| shows.then(|| self.file(file)).transpose());
            shown.transpose()
        })
    }

    /// Whether this is the tree that is searched by default.
    #[inline]
    pub fn is_default(&self) -> bool {
        self.tree == self.first_tree
    }

    /// The project as one of its snapshots has it.
    pub(crate) fn at_snapshot(&self, position: usize) -> Project<'a> {
        let state = &self.entry.snapshots[position];
        let snapshot = &self.snapshots[position];
        Project { tree: self.first_tree + position as u32, state, snapshot, only: None, ..*self }
    }

    /// Everything in its tree whose content is not, or not wholly, indexed.
    pub fn skips(&self) -> Result<&'a [Skip]> {
        Ok(self.snapshot.skips()?)
    }

    /// The skip that covers `path`, unless it would reveal that an excluded path exists.
    pub fn skip_covering(&self, path: &[u8]) -> Result<Option<&'a Skip>> {
        Ok(self.skips()?.iter().find(|skip| skip.covers(path) && !skip.is_excluded()))
    }

    /// The id of the file at a position of its snapshot.
    #[inline]
    pub fn id(&self, file: usize) -> FileId {
        FileId { tree: self.tree, file: file as u32 }
    }

    /// The file at a position of its snapshot.
    #[inline]
    pub fn file(&self, file: usize) -> Result<File<'a>> {
        Ok(File { id: self.id(file), project: *self, path: self.snapshot.path(file)? })
    }

    /// Whether it is a repository without a work tree.
    pub fn is_bare(&self) -> bool {
        self.entry.snapshots[0].refs_stamp.is_some()
    }

    /// What is left out of its indexed revisions, and may hide matches.
    pub fn revision_gaps(&self) -> Result<Vec<&'a Skip>> {
        let revisions = self.revision_tree().filter(|tree| !tree.is_default());
        revisions.map_or(Ok(Vec::new()), |tree| tree.gaps())
    }

    /// The number of files in its tree. In a tree of revisions, each content of a path is one.
    #[inline]
    pub fn file_count(&self) -> usize {
        self.snapshot.file_count()
    }

    /// When it was last compared with its source.
    pub fn checked_at(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_second(self.state.checked_at).unwrap_or_default()
    }

    /// When it was last known to be current. A mirror is only as current as its last fetch.
    pub fn current_at(&self) -> jiff::Timestamp {
        let fetched = self.mirror_status().and_then(|status| status.fetched_at);
        fetched.map_or(self.checked_at(), |fetched| self.checked_at().min(fetched))
    }
}
