//! Texts that an editor has not saved.

use std::collections::BTreeMap;

use srcdex_engine::{Passage, Project, Result};

/// Unsaved texts, which take the place of their files.
#[derive(Clone, Default)]
pub struct Buffers(BTreeMap<(String, Vec<u8>), Passage>);

impl Buffers {
    /// Analyses `text` as the file at `path`, which need not be in the index.
    pub fn set(&mut self, project: Project<'_>, path: &[u8], text: &[u8]) -> Result<()> {
        self.remove(project.name(), path);
        let key = (project.name().to_owned(), path.to_vec());
        self.0.extend(project.analyse(path, text)?.map(|passage| (key, passage)));
        Ok(())
    }

    /// Drops a buffer, so that the indexed file is read again.
    pub fn remove(&mut self, project: &str, path: &[u8]) {
        self.0.remove(&(project.to_owned(), path.to_vec()));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &[u8], &Passage)> {
        self.0.iter().map(|((project, path), passage)| (&project[..], &path[..], passage))
    }
}
