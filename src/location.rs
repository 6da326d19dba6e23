//! Which index a command means.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use srcdex_engine::{Error, Index, StoreError};

/// The current folder, and the index that was named, if any.
pub struct Location {
    /// Absolute, and without links.
    pub current: PathBuf,
    named: Option<PathBuf>,
}

impl Location {
    pub fn new(named: Option<PathBuf>) -> Result<Location> {
        let current = std::env::current_dir().and_then(|folder| folder.canonicalize());
        Ok(Location { current: current.context("cannot tell the current folder")?, named })
    }

    /// Where the index of the tree at `root` goes.
    pub fn for_tree(&self, root: &Path) -> Result<PathBuf> {
        if let Some(named) = &self.named {
            return Ok(named.clone());
        }
        let cache = dirs::cache_dir()
            .context("there is no cache folder; name one for the index with --index")?;
        let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        let name: String =
            root.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
        Ok(cache.join("srcdex").join(format!("{name}-{}", &hash[..16])))
    }

    /// The nearest tree around `path` that has an index in the cache, unless an index was named.
    pub fn tree_around<'a>(&self, path: &'a Path) -> Result<Option<&'a Path>> {
        for root in path.ancestors().filter(|_| self.named.is_none()) {
            if srcdex_engine::holds_index(&self.for_tree(root)?) {
                return Ok(Some(root));
            }
        }
        Ok(None)
    }

    /// The named index, or else that of the tree around the current folder, or else, for a `hint`
    /// outside that tree, that of the tree around the hint.
    pub fn existing(&self, hint: Option<&Path>) -> Result<Option<PathBuf>> {
        if self.named.is_some() {
            return Ok(self.named.clone());
        }
        let mut tree = self.tree_around(&self.current)?;
        let hint = hint.and_then(|path| path.canonicalize().ok());
        if let Some(hint) =
            hint.as_ref().filter(|hint| tree.is_none_or(|tree| !hint.starts_with(tree)))
        {
            tree = self.tree_around(hint)?.or(tree);
        }
        tree.map(|tree| self.for_tree(tree)).transpose()
    }

    /// Calls `read` with the folder of the index, and explains how to make one if there is none.
    pub fn read<T>(
        &self,
        hint: Option<&Path>,
        read: impl FnOnce(&Path) -> srcdex_engine::Result<T>,
    ) -> Result<T> {
        let Some(directory) = self.existing(hint)? else {
            let current = self.current.display();
            return Err(anyhow!(
                "no index covers {current}; make one with `srcdex index DIR`, or name one with --index"
            ));
        };
        read(&directory).map_err(|error| match error {
            Error::Store(StoreError::Missing(_)) => {
                anyhow!("{error}; make one with `srcdex index --index {} DIR`", directory.display())
            }
            other => other.into(),
        })
    }

    /// The index stays open until the process ends, which unmaps it quicker than closing it would.
    pub fn open(&self, hint: Option<&Path>) -> Result<&'static mut Index> {
        Ok(Box::leak(Box::new(self.read(hint, Index::open)?)))
    }
}
