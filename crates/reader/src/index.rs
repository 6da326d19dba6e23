//! An open index, and the way from its files to their content.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use srcdex_api::files::FileFormat;
use srcdex_api::layout::SourceTree;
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
    pub(crate) derived: Arc<Derived>,
    pub(crate) threads: usize,
}

/// What is worked out once for each state.
pub(crate) struct Derived {
    /// The number of each project's first tree.
    pub first_trees: Vec<u32>,
    /// One for each snapshot.
    languages: Vec<OnceLock<Vec<u8>>>,
    /// The project names that access rules no longer cover. `None` if they are unreadable.
    retired: OnceLock<Option<BTreeSet<String>>>,
    pub trees: OnceLock<Arc<Vec<SourceTree>>>,
    /// `None` if some snapshot is unreadable.
    spans: OnceLock<Option<Vec<TreeSpan>>>,
}

/// The blobs of one segment among which a tree has content.
struct TreeSpan {
    tree: usize,
    position: usize,
    blobs: Range<u32>,
}

/// Fewer trees than this are simply asked one by one.
const MANY_TREES: usize = 64;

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
        let mut first_trees = vec![0];
        for entry in &store.manifest.projects {
            first_trees.push(first_trees[first_trees.len() - 1] + entry.snapshots.len() as u32);
        }
        let derived = Derived {
            first_trees,
            languages,
            retired: OnceLock::new(),
            trees: OnceLock::new(),
            spans: OnceLock::new(),
        };
        Index { store, scope: Scope::default(), derived: Arc::new(derived), threads }
    }

    /// Whether `project` reuses the name of an earlier folder, so that an access rule with that
    /// name was not written for it. True if the list of such names cannot be read.
    pub fn has_reused_name(&self, project: Project<'_>) -> bool {
        let read = || StoredSettings::read(&self.store.directory).ok().map(|stored| stored.retired);
        let retired = || self.derived.retired.get_or_init(read).as_ref();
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
        &self.derived.languages[project.tree as usize]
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
        self.positions().filter_map(|position| self.project_at(position))
    }

    /// How many projects it has.
    pub fn project_count(&self) -> usize {
        self.positions().len()
    }

    /// The project called `name`.
    pub fn project(&self, name: &str) -> Option<Project<'_>> {
        self.project_at(self.position_of(name)?)
    }

    /// The project at a position of the manifest, whether or not this handle sees it.
    #[inline]
    pub(crate) fn project_at(&self, position: usize) -> Option<Project<'_>> {
        let Store { manifest, snapshots, .. } = &*self.store;
        let entry = &manifest.projects[position];
        let tree = self.derived.first_trees[position];
        let snapshots = &snapshots[tree as usize..self.derived.first_trees[position + 1] as usize];
        Some(Project {
            tree,
            entry,
            state: entry.snapshots.first()?,
            snapshot: snapshots.first()?,
            only: None,
            first_tree: tree,
            snapshots,
            is_stale: manifest.failures.contains_key(&entry.source.name),
        })
    }

    /// At least those of `projects` that have content among `blobs(position)`, ascending, of some segment.
    pub fn projects_with<'p, 'b>(
        &self,
        projects: &[Project<'p>],
        blobs: impl Fn(usize) -> &'b [u32],
    ) -> Vec<Project<'p>> {
        let spans = || self.derived.spans.get_or_init(|| self.tree_spans().ok()).as_ref();
        let Some(spans) = (projects.len() >= MANY_TREES).then(spans).flatten() else {
            return projects.to_vec();
        };
        let mut trees = FixedBitSet::with_capacity(self.store.snapshots.len());
        for span in spans {
            let blobs = blobs(span.position);
            let first = blobs.get(blobs.partition_point(|&blob| blob < span.blobs.start));
            trees.extend(first.filter(|&blob| span.blobs.contains(blob)).map(|_| span.tree));
        }
        projects.iter().filter(|project| trees[project.tree as usize]).copied().collect()
    }

    fn tree_spans(&self) -> Result<Vec<TreeSpan>> {
        let mut spans = Vec::new();
        for (tree, snapshot) in self.store.snapshots.iter().enumerate() {
            for links in snapshot.links()? {
                let position = self.store.segment_position(snapshot, links.segment)?;
                spans.push(TreeSpan { tree, position, blobs: links.blobs() });
            }
        }
        Ok(spans)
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
