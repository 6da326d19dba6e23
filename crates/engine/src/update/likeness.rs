//! Telling whether a folder is the one that a project was read from, moved or copied.

use std::path::Path;
use std::time::UNIX_EPOCH;

use crate::{Project, Result};

/// About as many files are compared.
const SAMPLES: usize = 64;

/// What two files at one path must share.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    /// Their size, as after a new clone.
    Copied,
    /// Their size and their time, as after a rename.
    Moved,
}

impl Project<'_> {
    /// Whether the folder `root` has most of this project's files.
    pub fn resembles(&self, root: &Path, likeness: Likeness) -> Result<bool> {
        let count = self.snapshot.file_count();
        let samples = (0..count).step_by(1 + count / SAMPLES);
        let mut alike = 0;
        for file in samples.clone() {
            let entry = self.snapshot.entry(file)?;
            let Ok(found) = srcdex_source::path_of(root, entry.path).symlink_metadata() else {
                continue;
            };
            let modified =
                found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            let is_as_old =
                modified.is_some_and(|time| time.as_nanos() as i64 == entry.stamp.modified);
            let is_as_large = found.len() == entry.stamp.size;
            alike += usize::from(is_as_large && (is_as_old || likeness == Likeness::Copied));
        }
        Ok(2 * alike > samples.len())
    }
}
