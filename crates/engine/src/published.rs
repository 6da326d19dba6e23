//! Following what is published, for a process that outlives updates.

use std::path::{Path, PathBuf};

use crate::{Index, Result, publication_mark};

/// Keeps the state that it opened last, for as long as no other is published.
#[derive(Default)]
pub struct Published(Option<((PathBuf, Option<u64>), Index)>);

impl Published {
    /// The state that is published in `directory` now, whoever wrote it.
    pub fn open(&mut self, directory: &Path) -> Result<Index> {
        let publication = (directory.to_owned(), publication_mark(directory));
        match &self.0 {
            Some((known, index)) if *known == publication => Ok(index.clone()),
            _ => Ok(self.0.insert((publication, Index::open(directory)?)).1.clone()),
        }
    }

    /// The last state that could be opened.
    pub fn last(&self) -> Option<&Index> {
        self.0.as_ref().map(|(_, index)| index)
    }
}
