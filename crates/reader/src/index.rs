//! An open index, and the way from its files to their content.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use srcdex_api::files::FileFormat;
use srcdex_store::segment::{Blob, Segment, View};
use srcdex_store::{BlobAddress, Links, Store, StoredSettings};

use crate::scope::Scope;
use crate::text::{Text, TextReader};
use crate::{FileId, Project, Result, parallel};

/// Waking a thread and waiting for it takes about half of this.
const MIN_MICROSECONDS_PER_THREAD: usize = 150;

/// One published state of an index. Later updates do not change what it answers. Clones
/// share it.
#[derive(Clone)]
pub struct Index {
    pub(crate) store: Arc<Store>,
    pub(crate) scope: Scope,
    /// One for each snapshot.
    pub(crate) languages: Arc<[OnceLock<Vec<u8>>]>,
    pub(crate) threads: usize,
    /// A cache of the project names that access rules no longer cover. `None` if they are
    /// unreadable.
    pub(crate) retired: Arc<OnceLock<Option<BTreeSet<String>>>>,
}

/// A file's content: one blob of a segment.
pub struct Content<'a> {
    /// The position of `segment` in [`Index::segments`].
    pub position: usize,
    /// The segment that stores it.
    pub segment: &'a Segment,
    /// The blob's number there.
    pub number: u32,
}

impl Content<'_> {
    /// Opens the decoded text.
    #[inline]
    pub fn text<'r>(&'r self, reader: &'r mut TextReader) -> Result<Text<'r>> {
        Text::open(self.segment, self.blob()?, View::Text, reader)
    }

    /// Reads the blob's record.
    #[inline]
    pub fn blob(&self) -> Result<Blob> {
        Ok(self.segment.blob(self.number)?)
    }
}

impl Index {
    /// Opens the index in `directory`.
    pub fn open(directory: &Path) -> Result<Index> {
        Ok(Index::for_readers(Store::open(directory)?.into()))
    }

    /// An index on the projects of `store` that are not withheld.
    pub fn for_readers(store: Arc<Store>) -> Index {
        Index::new(store, parallel::cores()).without_withheld()
    }

    /// An index on all of `store`, even the projects that are withheld from readers.
    pub fn new(store: Arc<Store>, threads: usize) -> Index {
        let languages = store.snapshots.iter().map(|_| OnceLock::new()).collect();
        let retired = Arc::default();
        Index { store, scope: Scope::default(), languages, threads, retired }
    }

    /// Whether `project` reuses the name of an earlier folder, so that an access rule with that
    /// name was not written for it. True if the list of such names cannot be read.
    pub fn has_reused_name(&self, project: Project<'_>) -> bool {
        let read = || StoredSettings::read(&self.store.directory).ok().map(|stored| stored.retired);
        let retired = || self.retired.get_or_init(read).as_ref();
        project.source().discovered && retired().is_none_or(|names| names.contains(project.name()))
    }

    /// The segments of all projects, even of those that this handle leaves out.
    #[inline]
    pub fn segments(&self) -> &[Segment] {
        &self.store.segments
    }

    /// The position in [`Index::segments`] of the one that `links` of `project` belong to.
    #[inline]
    pub fn segment_position(&self, project: Project<'_>, links: &Links<'_>) -> Result<usize> {
        Ok(self.store.segment_position(project.snapshot, links.segment)?)
    }

    /// The stored commits of all projects. Check [`Index::withholds_history`] before showing any.
    pub fn history(&self) -> &srcdex_store::history::History {
        &self.store.history
    }

    /// A cache for the language code of each file of `project`, which all handles share.
    pub fn language_cache(&self, project: Project<'_>) -> &OnceLock<Vec<u8>> {
        &self.languages[project.tree as usize]
    }

    /// The limit on threads for one request.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// How many threads to use for work that takes about `microseconds` on one thread.
    pub fn threads_for(&self, microseconds: usize) -> usize {
        (microseconds / MIN_MICROSECONDS_PER_THREAD).clamp(1, self.threads)
    }

    /// For each segment, an empty set with a bit for each of its chunks.
    pub fn empty_chunk_sets(&self) -> Vec<FixedBitSet> {
        let counts = self.store.segments.iter().map(Segment::chunk_count);
        counts.map(FixedBitSet::with_capacity).collect()
    }

    /// The projects, ascending by name.
    pub fn projects(&self) -> impl Iterator<Item = Project<'_>> {
        let mut first_snapshot = 0;
        self.store.manifest.projects.iter().filter_map(move |entry| {
            let tree = first_snapshot;
            first_snapshot += entry.snapshots.len();
            let state = entry.snapshots.first()?;
            if !self.scope.sees(&entry.source.name) {
                return None;
            }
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

    /// The files of `project` whose content is among `blobs(position)`, ascending, of some segment.
    pub fn files_of<'b>(
        &self,
        project: Project<'_>,
        blobs: impl Fn(usize) -> &'b [u32],
    ) -> Result<FixedBitSet> {
        let mut files = FixedBitSet::with_capacity(project.snapshot.file_count());
        for links in project.snapshot.links()? {
            let position = self.segment_position(project, &links)?;
            links.visit(blobs(position), |_, file| {
                files.insert(file);
                Result::Ok(())
            })?;
        }
        Ok(files)
    }

    /// A file's path within its project.
    #[inline]
    pub fn path(&self, id: FileId) -> Result<&[u8]> {
        Ok(self.store.snapshots[id.tree as usize].path(id.file as usize)?)
    }

    /// How a file was read.
    #[inline]
    pub fn format(&self, id: FileId) -> Result<FileFormat> {
        let Some(content) = self.content(id)? else {
            return Ok(FileFormat::BINARY);
        };
        let Blob { language, container, shortfall, decoding, .. } = content.blob()?;
        let is_utf16 = decoding == srcdex_syntax::Decoding::Utf16;
        Ok(FileFormat { language, container, shortfall, is_utf16 })
    }

    /// A file's content, unless that was skipped.
    #[inline]
    pub fn content(&self, id: FileId) -> Result<Option<Content<'_>>> {
        let snapshot = &self.store.snapshots[id.tree as usize];
        let Some(BlobAddress { segment, blob }) = snapshot.blob(id.file as usize)? else {
            return Ok(None);
        };
        let position = self.store.segment_position(snapshot, segment)?;
        Ok(Some(Content { position, segment: &self.store.segments[position], number: blob }))
    }
}
