//! An open index, and the names of its projects and files.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use srcdex_store::segment::{Blob, Segment};
use srcdex_store::{
    BlobAddress, ProjectEntry, ProjectSource, Skip, Snapshot, SnapshotEntry, Store, StoredSettings,
};
use srcdex_syntax::{Language, Shortfall};

use crate::Result;
use crate::scope::Scope;

/// One published state of an index. Later updates do not change what it answers. Clones
/// share it.
#[derive(Clone)]
pub struct Index {
    pub(crate) store: Arc<Store>,
    pub(crate) scope: Scope,
    /// For each snapshot, the codes of its files' languages, once a search has counted many.
    pub(crate) languages: Arc<[OnceLock<Vec<u8>>]>,
    pub(crate) threads: usize,
    /// The names that access rules no longer cover, once they are read; none if they cannot be.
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
    /// The revision that it shows, of those in its snapshot.
    pub(crate) only: Option<u32>,
    /// The number of its first tree, and the snapshots of all its trees.
    pub(crate) trees: (u32, &'a [Snapshot]),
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

/// How a file was read.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// Binary, if only its path is indexed.
    pub language: Language,
    /// The format that its text was unpacked from.
    pub container: Option<Language>,
    /// Why some of its definitions may be missing.
    pub shortfall: Option<Shortfall>,
}

/// A file's content.
pub(crate) struct Content<'a> {
    /// The position of `segment` in the store.
    pub position: usize,
    pub segment: &'a Segment,
    pub number: u32,
}

impl Content<'_> {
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

    /// Whether `project` has taken the name of an earlier folder, so that a rule which names it was
    /// not written for it. If that cannot be told, it may have.
    pub fn has_reused_name(&self, project: Project<'_>) -> bool {
        let read = || StoredSettings::read(&self.store.directory).ok().map(|stored| stored.retired);
        project.is_discovered()
            && self
                .retired
                .get_or_init(read)
                .as_ref()
                .is_none_or(|retired| retired.contains(project.name()))
    }

    /// Searches on at most this many threads.
    pub fn set_threads(&mut self, threads: NonZero<usize>) {
        self.threads = threads.get();
    }

    /// The most threads that its work may take.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// How many threads to use for work that would take one about `microseconds`.
    pub(crate) fn threads_for(&self, microseconds: usize) -> usize {
        crate::parallel::threads_for(microseconds, self.threads)
    }

    /// The projects, ascending by name.
    pub fn projects(&self) -> impl Iterator<Item = Project<'_>> {
        let mut first_snapshot = 0;
        self.store.manifest.projects.iter().filter_map(move |entry| {
            let tree = first_snapshot;
            first_snapshot += entry.snapshots.len();
            let state = entry.snapshots.first().filter(|_| self.scope.sees(&entry.source.name))?;
            let trees = (tree as u32, &self.store.snapshots[tree..first_snapshot]);
            let is_stale = self.store.manifest.failures.contains_key(&entry.source.name);
            Some(Project {
                tree: trees.0,
                entry,
                state,
                snapshot: &trees.1[0],
                only: None,
                trees,
                is_stale,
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
    pub fn reading(&self, id: FileId) -> Result<Reading> {
        let Some(content) = self.content(id)? else {
            return Ok(Reading { language: Language::BINARY, container: None, shortfall: None });
        };
        let Blob { language, container, shortfall, .. } = content.blob()?;
        Ok(Reading { language, container, shortfall })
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
    /// Its name.
    pub fn name(&self) -> &'a str {
        &self.entry.source.name
    }

    /// How it was last asked for.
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

    /// Whether it is one of the folders of a folder of projects.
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
            self.shows(file)
                .map(|shows| shows.then(|| self.file(file)))
                .unwrap_or_else(|error| Some(Err(error)))
        })
    }

    /// Whether this is the tree that is searched by default.
    #[inline]
    pub(crate) fn is_default(&self) -> bool {
        self.tree == self.trees.0
    }

    /// The project as one of its snapshots has it.
    pub(crate) fn at_snapshot(&self, position: usize) -> Project<'a> {
        let state = &self.entry.snapshots[position];
        let snapshot = &self.trees.1[position];
        Project { tree: self.trees.0 + position as u32, state, snapshot, only: None, ..*self }
    }

    /// Everything in its tree whose content is not, or not wholly, indexed.
    pub fn skips(&self) -> Result<&'a [Skip]> {
        Ok(self.snapshot.skips()?)
    }

    /// The skip that accounts for `path`, unless that would tell that an excluded path exists.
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
