//! An open index, and the names of its projects and files.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use srcdex_api::ProjectPath;
use srcdex_store::segment::{Blob, Segment, View};
use srcdex_store::{
    BlobAddress, ProjectEntry, ProjectSource, Skip, Snapshot, SnapshotEntry, Store, StoredSettings,
};

use crate::scope::Scope;
use crate::text::{Reader, Text};
use crate::{FileFormat, Result};

/// Starting and joining a thread takes about half of this.
const MIN_MICROSECONDS_PER_THREAD: usize = 300;

/// One published state of an index. Later updates do not change what it answers. Clones
/// share it.
#[derive(Clone)]
pub struct Index {
    pub(crate) store: Arc<Store>,
    pub(crate) scope: Scope,
    /// For each snapshot, a cache of its files' language codes. Facets fill it.
    pub(crate) languages: Arc<[OnceLock<Vec<u8>>]>,
    pub(crate) threads: usize,
    /// A cache of the project names that access rules no longer cover. `None` if they are
    /// unreadable.
    pub(crate) retired: Arc<OnceLock<Option<BTreeSet<String>>>>,
}

/// A file of an [`Index`]. Files are ordered by project, then by path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId {
    pub(crate) tree: u32,
    pub(crate) file: u32,
}

/// A project: by default its folder, or the head of a bare repository. See [`Project::at`].
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub(crate) tree: u32,
    pub(crate) entry: &'a ProjectEntry,
    pub(crate) state: &'a SnapshotEntry,
    pub(crate) snapshot: &'a Snapshot,
    /// The number of the one revision that it is narrowed to, of those in its snapshot.
    pub(crate) only: Option<u32>,
    /// The number of its default tree. Its other trees follow.
    pub(crate) first_tree: u32,
    /// The snapshot of each of its trees.
    pub(crate) snapshots: &'a [Snapshot],
    /// Whether its last update failed.
    pub is_stale: bool,
}

/// A file, with its names.
#[derive(Clone, Copy)]
pub struct File<'a> {
    /// What the index knows it by.
    pub id: FileId,
    /// The project that it is in.
    pub project: Project<'a>,
    /// Relative to the project, with `/` between its parts.
    pub path: &'a [u8],
}

/// A file's content.
pub(crate) struct Content<'a> {
    /// The position of `segment` in the store.
    pub position: usize,
    pub segment: &'a Segment,
    pub number: u32,
}

impl File<'_> {
    /// Its project's name and its path.
    pub fn project_path(&self) -> ProjectPath {
        ProjectPath::new(self.project.name(), self.path)
    }
}

impl Content<'_> {
    /// Opens the decoded text.
    #[inline]
    pub fn text<'r>(&'r self, reader: &'r mut Reader) -> Result<Text<'r>> {
        Text::open(self.segment, self.blob()?, View::Text, reader)
    }

    pub fn blob(&self) -> Result<Blob> {
        Ok(self.segment.blob(self.number)?)
    }
}

pub(crate) fn all_threads() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

impl Index {
    /// Opens the index in `directory`.
    pub fn open(directory: &Path) -> Result<Index> {
        Ok(Index::of(Store::open(directory)?, all_threads()).without_withheld())
    }

    pub(crate) fn of(store: Store, threads: usize) -> Index {
        let languages = store.snapshots.iter().map(|_| OnceLock::new()).collect();
        let retired = Arc::default();
        Index { store: Arc::new(store), scope: Scope::default(), languages, threads, retired }
    }

    /// Whether `project` reuses the name of an earlier folder, so that an access rule with that
    /// name was not written for it. True if the list of such names cannot be read.
    pub fn has_reused_name(&self, project: Project<'_>) -> bool {
        let read = || StoredSettings::read(&self.store.directory).ok().map(|stored| stored.retired);
        let retired = || self.retired.get_or_init(read).as_ref();
        project.is_discovered() && retired().is_none_or(|names| names.contains(project.name()))
    }

    /// The limit on threads for one request.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// How many threads to use for work that takes about `microseconds` on one thread.
    pub(crate) fn threads_for(&self, microseconds: usize) -> usize {
        (microseconds / MIN_MICROSECONDS_PER_THREAD).clamp(1, self.threads)
    }

    /// For each segment, an empty set with a bit for each of its chunks.
    pub(crate) fn empty_chunk_sets(&self) -> Vec<FixedBitSet> {
        let counts = self.store.segments.iter().map(Segment::chunk_count);
        counts.map(FixedBitSet::with_capacity).collect()
    }

    /// The projects, ascending by name.
    pub fn projects(&self) -> impl Iterator<Item = Project<'_>> {
        let mut first_snapshot = 0;
        self.store.manifest.projects.iter().filter_map(move |entry| {
            let tree = first_snapshot;
            first_snapshot += entry.snapshots.len();
            let state = entry.snapshots.first().filter(|_| self.scope.sees(&entry.source.name))?;
            let snapshots = &self.store.snapshots[tree..first_snapshot];
            Some(Project {
                tree: tree as u32,
                entry,
                state,
                snapshot: &snapshots[0],
                only: None,
                first_tree: tree as u32,
                snapshots,
                is_stale: self.store.manifest.failures.contains_key(&entry.source.name),
            })
        })
    }

    /// The blobs, ascending, that own some of `chunks` of the segment at `position`.
    pub(crate) fn blobs_of_chunks(
        &self,
        position: usize,
        chunks: &FixedBitSet,
    ) -> Result<Vec<u32>> {
        if chunks.is_clear() {
            return Ok(Vec::new());
        }
        Ok(self.store.segments[position].chunk_owners()?.blobs_of(chunks.ones()).collect())
    }

    /// The files of `project` whose content is among `blobs(position)`, ascending, of some segment.
    pub(crate) fn files_of<'b>(
        &self,
        project: Project<'_>,
        blobs: impl Fn(usize) -> &'b [u32],
    ) -> Result<FixedBitSet> {
        let mut files = FixedBitSet::with_capacity(project.snapshot.file_count());
        for links in project.snapshot.links()? {
            let position = self.store.segment_position(project.snapshot, links.segment)?;
            links.visit(blobs(position), |_, file| {
                files.insert(file);
                Result::Ok(())
            })?;
        }
        Ok(files)
    }

    /// How a file was read.
    pub fn format(&self, id: FileId) -> Result<FileFormat> {
        let Some(content) = self.content(id)? else {
            return Ok(FileFormat::BINARY);
        };
        let Blob { language, container, shortfall, .. } = content.blob()?;
        Ok(FileFormat { language, container, shortfall })
    }

    /// A file's content, unless that was skipped.
    #[inline]
    pub(crate) fn content(&self, id: FileId) -> Result<Option<Content<'_>>> {
        let snapshot = &self.store.snapshots[id.tree as usize];
        let Some(BlobAddress { segment, blob }) = snapshot.blob(id.file as usize)? else {
            return Ok(None);
        };
        let position = self.store.segment_position(snapshot, segment)?;
        Ok(Some(Content { position, segment: &self.store.segments[position], number: blob }))
    }
}

impl<'a> Project<'a> {
    /// Unique within the index.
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

    /// The folder that was named to index it: its own, or the folder of projects.
    pub fn tree(&self) -> &'a Path {
        self.entry.source.tree()
    }

    /// Whether it was discovered inside a folder of projects.
    pub fn is_discovered(&self) -> bool {
        self.entry.source.discovered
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
    pub(crate) fn is_default(&self) -> bool {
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

    #[inline]
    pub(crate) fn id(&self, file: usize) -> FileId {
        FileId { tree: self.tree, file: file as u32 }
    }

    #[inline]
    pub(crate) fn file(&self, file: usize) -> Result<File<'a>> {
        Ok(File { id: self.id(file), project: *self, path: self.snapshot.path(file)? })
    }
}
