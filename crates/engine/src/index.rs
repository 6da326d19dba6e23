//! An open index, and the names of its projects and files.

use std::num::NonZero;
use std::path::Path;

use fixedbitset::FixedBitSet;
use srcdex_store::segment::{Blob, Segment};
use srcdex_store::{BlobAddress, ProjectEntry, Skip, Snapshot, SnapshotEntry, Store};
use srcdex_syntax::{Language, Shortfall};

use crate::Result;

/// One published state of an index. Later updates do not change what it answers.
pub struct Index {
    pub(crate) store: Store,
    pub(crate) threads: usize,
}

/// A file of an [`Index`]. Files are ordered by project, then by path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId {
    pub(crate) tree: u32,
    pub(crate) file: u32,
}

/// A project, at the revision that is searched by default.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub(crate) tree: u32,
    pub(crate) entry: &'a ProjectEntry,
    pub(crate) state: &'a SnapshotEntry,
    pub(crate) snapshot: &'a Snapshot,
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
        Ok(Index { store: Store::open(directory)?, threads: all_threads() })
    }

    /// Searches on at most this many threads.
    pub fn set_threads(&mut self, threads: NonZero<usize>) {
        self.threads = threads.get();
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
            let state = entry.snapshots.first()?;
            Some(Project { tree: tree as u32, entry, state, snapshot: &self.store.snapshots[tree] })
        })
    }

    /// The blobs, ascending, that own some of `chunks` of the segment at `position`.
    pub(crate) fn blobs_owning(&self, position: usize, chunks: &FixedBitSet) -> Result<Vec<u32>> {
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
        self.snapshot.find(path)?.map(|file| self.file(file)).transpose()
    }

    /// Whether any file is below `folder`.
    pub fn has_folder(&self, folder: &[u8]) -> Result<bool> {
        Ok(folder.is_empty() || !self.snapshot.files_below(folder)?.is_empty())
    }

    /// Everything in its tree whose content is not, or not wholly, indexed.
    pub fn skips(&self) -> Result<&'a [Skip]> {
        Ok(self.snapshot.skips()?)
    }

    /// The skip that accounts for `path`.
    pub fn skip_covering(&self, path: &[u8]) -> Result<Option<&'a Skip>> {
        Ok(self.skips()?.iter().find(|skip| skip.covers(path)))
    }

    /// The skips that may hide matches. A front must mention them with its results.
    pub fn gaps(&self) -> Result<Vec<&'a Skip>> {
        let skips = if self.state.gaps > 0 { self.skips()? } else { &[] };
        Ok(skips.iter().filter(|skip| skip.reason.is_gap()).collect())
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
