//! Reopening the index after updates, for a long-running process.

use std::path::{Path, PathBuf};

use crate::{Index, Result, publication_mark};

/// Caches the open index until an update publishes a new state.
#[derive(Default)]
pub struct Published {
    directory: PathBuf,
    mark: Option<u64>,
    index: Option<Index>,
}

impl Published {
    /// The state that is published in `directory` now, whoever wrote it.
    pub fn open(&mut self, directory: &Path) -> Result<Index> {
        let mark = publication_mark(directory);
        if let Some(index) = &self.index
            && self.directory == directory
            && self.mark == mark
        {
            return Ok(index.clone());
        }
        let index = Index::open(directory)?;
        *self = Published { directory: directory.to_owned(), mark, index: Some(index.clone()) };
        Ok(index)
    }

    /// The last state that could be opened.
    pub fn last(&self) -> Option<&Index> {
        self.index.as_ref()
    }
}
