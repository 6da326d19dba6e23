//! Opening a consistent view of an index.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::container::Container;
use crate::error::Result;
use crate::format::{FileKind, SEGMENT, SNAPSHOT};
use crate::history::History;
use crate::segment::Segment;
use crate::{Manifest, Snapshot, StateCache};

/// How many snapshots [`Store::is_unchanged`] looks at, so that it stays cheap.
const MAX_CHECKED_SNAPSHOTS: usize = 64;

/// One published state of an index. It stays readable whatever writers do later.
#[derive(Clone, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Store {
    pub manifest: Manifest,
    /// In the manifest's order.
    pub segments: Vec<Segment>,
    /// In the order of [`Manifest::snapshots`].
    pub snapshots: Vec<Snapshot>,
    /// Loaded lazily.
    pub history: History,
    pub directory: PathBuf,
}

impl Store {
    /// Reads the manifest alone.
    pub fn read_manifest(directory: &Path) -> Result<Manifest> {
        Ok(Manifest::open(directory)?.1)
    }

    /// Opens the state that is published now.
    pub fn open(directory: &Path) -> Result<Store> {
        StateCache::default().open(directory)
    }

    /// The state of `manifest`, with this one's history. It shares each file that `may_share`
    /// accepts, and calls `open` for the others.
    pub(crate) fn successor(
        &self,
        manifest: Manifest,
        may_share: impl Fn(&Container) -> bool,
        open: impl Fn(u32, FileKind) -> Result<Container>,
    ) -> Result<Store> {
        let old_segments: HashMap<u32, &Segment> =
            self.segments.iter().map(|segment| (segment.number(), segment)).collect();
        let old_snapshots: HashMap<u32, &Snapshot> =
            self.manifest.snapshots().map(|entry| entry.number).zip(&self.snapshots).collect();
        let segments =
            manifest.segments.iter().map(|entry| match old_segments.get(&entry.number) {
                Some(&old) if may_share(&old.file) => Ok(old.clone()),
                _ => Segment::new(entry, open(entry.number, SEGMENT)?),
            });
        let snapshots = manifest.snapshots().map(|entry| match old_snapshots.get(&entry.number) {
            Some(&old) if may_share(&old.file) => Ok(old.clone()),
            _ => open(entry.number, SNAPSHOT).map(Snapshot::new),
        });
        Ok(Store {
            segments: segments.collect::<Result<_>>()?,
            snapshots: snapshots.collect::<Result<_>>()?,
            manifest,
            history: self.history.clone(),
            directory: self.directory.clone(),
        })
    }

    /// Whether none of its segments and first snapshots was removed, replaced or written to.
    pub fn is_unchanged(&self) -> bool {
        self.segments.iter().all(|segment| segment.file.is_unchanged())
            && self
                .snapshots
                .iter()
                .take(MAX_CHECKED_SNAPSHOTS)
                .all(|snapshot| snapshot.file.is_unchanged())
    }

    /// Evicts the pages that were read from the process's memory.
    pub fn release_pages(&self) {
        self.segments.iter().for_each(|segment| segment.file.release_pages());
        self.snapshots.iter().for_each(|snapshot| snapshot.file.release_pages());
    }

    /// The position in [`Store::segments`] of the segment that `snapshot` knows as `number`.
    pub fn segment_position(&self, snapshot: &Snapshot, number: u32) -> Result<usize> {
        let position = self.segments.binary_search_by_key(&number, Segment::number);
        position.map_err(|_| snapshot.file.damaged("it names a segment that the manifest lacks"))
    }
}
