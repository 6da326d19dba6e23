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
mod graph;

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use once_cell::sync::OnceCell;

pub use builder::CommitsBuilder;
pub use catalog::{Catalog, Checkout, CommitsEntry, ProjectHistory, StoredRepository};
pub use file::{CommitsFile, StoredChange, TextBlock};
pub use graph::{Graph, Walk};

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
    catalog: Arc<OnceCell<Catalog>>,
}

impl History {
    pub(crate) fn lock(directory: &Path, catalog_number: Option<u32>) -> Result<History> {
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
        Ok(History { directory, catalog_number, _lock: Some(file.into()), catalog: Arc::default() })
    }

    /// The same commit files under a `catalog` that is not stored. It may name no other files.
    pub fn with_catalog(&self, catalog: Catalog) -> History {
        History { catalog: Arc::new(catalog.into()), ..self.clone() }
    }

    /// The catalog, which is read on first use.
    pub fn catalog(&self) -> Result<&Catalog> {
        self.catalog.get_or_try_init(|| Catalog::read(&self.directory, self.catalog_number))
    }

    /// Opens a repository's commits.
    pub fn graph(&self, repository: &StoredRepository) -> Result<Graph> {
        Graph::open(&self.directory, &repository.files)
    }
}

/// The paths of a catalog and of the files that it names.
pub(crate) fn paths(directory: &Path, catalog: Option<u32>) -> Result<Vec<PathBuf>> {
    let repositories = Catalog::read(directory, catalog)?.repositories;
    let files = repositories.iter().flat_map(|repository| &repository.files);
    let files = files.map(|file| numbered(directory, file.number, COMMITS));
    Ok(files.chain(catalog.map(|number| numbered(directory, number, CATALOG))).collect())
}

/// Removes the history files among `names` that neither `published` nor any reader needs.
pub(crate) fn remove_unused(directory: &Path, names: &[String], published: Option<u32>) {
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
        let Ok(paths) = paths(directory, Some(number)) else { return };
        needed.extend(paths);
    }
    for path in numbers(COMMITS).map(|number| numbered(directory, number, COMMITS)) {
        if !needed.contains(&path) {
            let _ = fs::remove_file(path);
        }
    }
}
