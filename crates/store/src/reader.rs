//! Opening a consistent view of an index.

use std::path::{Path, PathBuf};

use crate::container::Container;
use crate::directory::numbered;
use crate::error::{Error, Result};
use crate::format::{MANIFEST, PROJECT_LIST, SEGMENT, SNAPSHOT};
use crate::history::History;
use crate::segment::Segment;
use crate::{Manifest, Snapshot, mirrors};

/// One published state of an index. It stays readable whatever writers do later.
#[derive(Default)]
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
        let path = directory.join(MANIFEST.name);
        let file = match Container::open_if_exists(&path, MANIFEST)? {
            Some(file) => file,
            None if !directory.join(PROJECT_LIST.name).exists() => {
                return Err(Error::Missing(directory.to_owned()));
            }
            // The list is written after the first manifest, so that is lost or was just published.
            None => Container::open_required(&path, MANIFEST)?,
        };
        let mut manifest = Manifest::read(&file)?;
        mirrors::set_roots(directory, manifest.sources_mut());
        Ok(manifest)
    }

    /// Opens the state that is published now.
    pub fn open(directory: &Path) -> Result<Store> {
        let mut manifest = Store::read_manifest(directory)?;
        loop {
            let error = match Store::open_files(directory, manifest.clone()) {
                Ok(store) => return Ok(store),
                Err(error) => error,
            };
            // A writer may have published, and removed a file, since the manifest was read.
            let newer = Store::read_manifest(directory)?;
            if newer == manifest {
                return Err(error);
            }
            manifest = newer;
        }
    }

    /// Opens the files that `manifest` names.
    pub fn open_files(directory: &Path, manifest: Manifest) -> Result<Store> {
        let open =
            |number, kind| Container::open_required(&numbered(directory, number, kind), kind);
        let segments =
            manifest.segments.iter().map(|entry| Segment::new(entry, open(entry.number, SEGMENT)?));
        let snapshots = manifest
            .snapshots()
            .map(|entry| Ok(Snapshot::new(open(entry.number, SNAPSHOT)?.close_descriptor())));
        let segments = segments.collect::<Result<_>>()?;
        let snapshots = snapshots.collect::<Result<_>>()?;
        let history = History::lock(directory, manifest.history)?;
        Ok(Store { manifest, segments, snapshots, history, directory: directory.to_owned() })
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
