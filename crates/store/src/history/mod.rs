//! Version history: the commits of each repository, and the catalog that says whose they are.
//!
//! The manifest names one `N.catalog` (`catalog.rs`), and that names the `N.commits` files
//! (`file.rs`). A commit is in one file of its repository. No file says which commits are current:
//! a reader walks from a tip (`graph.rs`), so a force-push changes only the catalog.
//!
//! A reader opens none of them until it is asked for history. It only holds a shared lock on its
//! catalog, and a writer removes neither a locked catalog nor the files that one names.

mod builder;
mod catalog;
mod file;
mod filter;
mod graph;

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use once_cell::sync::OnceCell;

pub use builder::CommitsBuilder;
pub use catalog::{Catalog, Checkout, CommitsEntry, ProjectHistory, StoredRepository};
pub use file::{CommitsFile, StoredChange, TextBlock};
pub use filter::{TermFilter, TermHash};
pub use graph::{Graph, Walk};

use crate::StateCache;

use crate::directory::numbered;
use crate::error::{Error, Result};
use crate::format::{CATALOG, COMMITS, FileKind};

/// The history of one published state. Its files stay on disk for as long as this exists.
#[derive(Clone, Default)]
pub struct History {
    directory: PathBuf,
    catalog_number: Option<u32>,
    /// The open catalog, which holds the shared lock.
    _lock: Option<Arc<File>>,
    catalog: Arc<OnceCell<Arc<Catalog>>>,
    filters: Arc<OnceCell<Vec<Option<ProjectFilters>>>>,
    cache: StateCache,
}

/// For each repository of a project, the filter of each of its files.
pub type ProjectFilters = Vec<Arc<[TermFilter]>>;

impl History {
    pub(crate) fn lock(
        directory: &Path,
        catalog_number: Option<u32>,
        cache: StateCache,
    ) -> Result<History> {
        let Some(number) = catalog_number else { return Ok(History::default()) };
        let path = numbered(directory, number, CATALOG);
        let file = match File::open(&path) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => {
                return Err(Error::Io { path, cause });
            }
            opened => opened.ok(),
        };
        // A writer may be removing the catalog, or have removed it since it was opened. On a file
        // system without locks, the reader goes on without one.
        let take_lock = |file: &File| {
            !matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) && path.exists()
        };
        let file = file.filter(take_lock).ok_or(Error::Damaged { path, what: "it is missing" })?;
        let directory = directory.to_owned();
        Ok(History {
            directory,
            catalog_number,
            _lock: Some(file.into()),
            cache,
            ..History::default()
        })
    }

    /// The same commit files under a `catalog` that is not stored. It may name no other files.
    pub fn with_catalog(&self, catalog: Catalog) -> History {
        History {
            catalog: Arc::new(Arc::new(catalog).into()),
            filters: Arc::default(),
            ..self.clone()
        }
    }

    /// The catalog, which is read on first use.
    pub fn catalog(&self) -> Result<&Catalog> {
        let read = || self.cache.catalog(&self.directory, self.catalog_number);
        Ok(self.catalog.get_or_try_init(read)?)
    }

    /// The filters of each of the catalog's projects. One has none unless its history is whole and
    /// all its files have a filter. The first call in a process opens every file.
    pub fn term_filters(&self) -> Result<&[Option<ProjectFilters>]> {
        let catalog = self.catalog()?;
        Ok(self.filters.get_or_init(|| {
            let known = std::mem::take(&mut *self.cache.filters().lock());
            let mut used = HashMap::new();
            let mut of_checkout = |checkout: &Checkout| {
                let stored = catalog.repository(&checkout.storage)?;
                let StoredRepository { tips, files, reader, boundary: 0, .. } = stored else {
                    return None;
                };
                let key =
                    BuildHasherDefault::<DefaultHasher>::new().hash_one((tips, files, reader));
                let filters = known.get(&key).cloned().or_else(|| self.read_filters(stored))?;
                used.insert(key, Arc::clone(&filters));
                checkout.is_complete.then_some(filters)
            };
            let of_project =
                |project: &ProjectHistory| project.checkouts.iter().map(&mut of_checkout).collect();
            let filters = catalog.projects.iter().map(of_project).collect();
            *self.cache.filters().lock() = used;
            filters
        }))
    }

    /// An error shows when the repository is searched instead.
    fn read_filters(&self, repository: &StoredRepository) -> Option<Arc<[TermFilter]>> {
        let graph = self.graph(repository).ok()?;
        graph.files().iter().map(|(_, file)| file.term_filter().ok()?).collect()
    }

    /// Opens a repository's commits.
    pub fn graph(&self, repository: &StoredRepository) -> Result<Graph> {
        Graph::open(&self.directory, &repository.files)
    }
}

/// The paths of a catalog and of the files that it names.
pub(crate) fn paths(
    directory: &Path,
    catalog: Option<u32>,
    cache: &StateCache,
) -> Result<Vec<PathBuf>> {
    let read = cache.catalog(directory, catalog)?;
    let files = read.file_numbers().map(|number| numbered(directory, number, COMMITS));
    Ok(files.chain(catalog.map(|number| numbered(directory, number, CATALOG))).collect())
}

/// Removes the history files among `names` that neither `published` nor any reader needs.
pub(crate) fn remove_unused(
    directory: &Path,
    names: &[String],
    published: Option<u32>,
    cache: &StateCache,
) {
    let numbers = |kind: FileKind| names.iter().filter_map(move |name| kind.number_in(name));
    let mut kept = Vec::from_iter(published);
    for number in numbers(CATALOG).filter(|&number| Some(number) != published) {
        let path = numbered(directory, number, CATALOG);
        let Ok(file) = File::options().write(true).open(&path) else { continue };
        let is_in_use = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        if is_in_use || fs::remove_file(path).is_err() {
            kept.push(number);
        }
    }
    let mut needed = HashSet::new();
    for number in kept {
        // If a catalog is unreadable, any file may be in use, so all stay until the next update.
        let Ok(catalog) = cache.catalog(directory, Some(number)) else { return };
        needed.extend(catalog.file_numbers());
    }
    for number in numbers(COMMITS).filter(|number| !needed.contains(number)) {
        let _ = fs::remove_file(numbered(directory, number, COMMITS));
    }
}
