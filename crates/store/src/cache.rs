//! What a long-running process has read of an index, so that it reads only what has changed.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::container::Container;
use crate::directory::numbered;
use crate::error::Result;
use crate::format::{CATALOG, MANIFEST};
use crate::history::{Catalog, History, TermFilter};
use crate::{Manifest, Store};

/// A reader may still hold the catalogs before the latest.
const MAX_CATALOGS: usize = 4;

/// A cache of one index's files. Each is checked against the disk before it is used. Clones share it.
#[derive(Clone, Default)]
pub struct StateCache(Arc<Entries>);

#[derive(Default)]
struct Entries {
    manifest: Mutex<Option<Parsed<Manifest>>>,
    catalogs: Mutex<Vec<Parsed<Arc<Catalog>>>>,
    /// The state that was opened last, without its history, which would hold a lock.
    files: Mutex<Option<Arc<Store>>>,
    /// By the fingerprint of a repository.
    filters: Mutex<HashMap<u64, Arc<[TermFilter]>>>,
}

/// The file stays mapped, so that no other can take its inode.
struct Parsed<T> {
    file: Container,
    value: T,
}

impl<T: Clone> Parsed<T> {
    fn new(file: Container, value: T) -> Parsed<T> {
        Parsed { file: file.close_descriptor(), value }
    }

    fn get(&self, path: &Path) -> Option<T> {
        (self.file.path == path && self.file.is_unchanged()).then(|| self.value.clone())
    }
}

impl fmt::Debug for StateCache {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("StateCache")
    }
}

impl StateCache {
    /// Reads the manifest alone.
    pub fn manifest(&self, directory: &Path) -> Result<Manifest> {
        let path = directory.join(MANIFEST.name);
        if let Some(manifest) = self.0.manifest.lock().as_ref().and_then(|last| last.get(&path)) {
            return Ok(manifest);
        }
        let (file, manifest) = Manifest::open(directory)?;
        *self.0.manifest.lock() = Some(Parsed::new(file, manifest.clone()));
        Ok(manifest)
    }

    /// Keeps the manifest that the index's writer has just published.
    pub(crate) fn put_manifest(&self, directory: &Path, manifest: Manifest) {
        let file = Container::open(&directory.join(MANIFEST.name), MANIFEST);
        *self.0.manifest.lock() = file.ok().map(|file| Parsed::new(file, manifest));
    }

    /// The catalog with this number, or an empty one.
    pub fn catalog(&self, directory: &Path, number: Option<u32>) -> Result<Arc<Catalog>> {
        let Some(number) = number else { return Ok(Arc::default()) };
        let path = numbered(directory, number, CATALOG);
        if let Some(catalog) = self.0.catalogs.lock().iter().find_map(|known| known.get(&path)) {
            return Ok(catalog);
        }
        let file = Container::open_required(&path, CATALOG)?;
        let catalog = Arc::new(Catalog::read(directory, &file)?);
        self.put_catalog(file, Arc::clone(&catalog));
        Ok(catalog)
    }

    pub(crate) fn put_catalog(&self, file: Container, catalog: Arc<Catalog>) {
        let mut catalogs = self.0.catalogs.lock();
        catalogs.retain(|known| known.file.is_unchanged());
        catalogs.insert(0, Parsed::new(file, catalog));
        catalogs.truncate(MAX_CATALOGS);
    }

    pub(crate) fn filters(&self) -> &Mutex<HashMap<u64, Arc<[TermFilter]>>> {
        &self.0.filters
    }

    /// Opens the state that is published now.
    pub fn open(&self, directory: &Path) -> Result<Store> {
        let mut manifest = self.manifest(directory)?;
        loop {
            let error = match self.open_files(directory, manifest.clone()) {
                Ok(store) => return Ok(store),
                Err(error) => error,
            };
            // A writer may have published, and removed a file, since the manifest was read.
            let newer = self.manifest(directory)?;
            if newer == manifest {
                return Err(error);
            }
            manifest = newer;
        }
    }

    /// Opens the files that `manifest` names.
    pub fn open_files(&self, directory: &Path, manifest: Manifest) -> Result<Store> {
        let open =
            |number, kind| Container::open_required(&numbered(directory, number, kind), kind);
        let last = self.0.files.lock().clone().unwrap_or_default();
        let store = last.successor(manifest, Container::is_unchanged, open)?;
        *self.0.files.lock() = Some(Arc::new(store.clone()));
        let history = History::lock(directory, store.manifest.history, self.clone())?;
        Ok(Store { history, directory: directory.to_owned(), ..store })
    }

    /// Closes the segments that `published` lacks, so that their space is freed.
    pub(crate) fn close_replaced(&self, published: &Manifest) {
        let is_live = |number| published.segments.iter().any(|entry| entry.number == number);
        if let Some(files) = &mut *self.0.files.lock()
            && !files.segments.iter().all(|segment| is_live(segment.number()))
        {
            Arc::make_mut(files).segments.retain(|segment| is_live(segment.number()));
        }
    }
}
