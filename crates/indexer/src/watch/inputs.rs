//! Detecting changes to the files that an update was planned from.

use std::collections::HashMap;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The metadata that shows whether a file or folder has changed.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FileStamp {
    size: u64,
    modified: Option<SystemTime>,
    /// A program can set the time above, but not this one. Zero where the system has none.
    changed: (i64, i64),
    /// Zero where the system has none.
    pub inode: u64,
    /// It tells a mounted folder from its mount point. Zero where the system has none.
    pub device: u64,
}

impl FileStamp {
    pub fn of(path: &Path) -> Option<FileStamp> {
        let metadata = path.metadata().ok()?;
        let size = metadata.len();
        let modified = metadata.modified().ok();
        #[cfg(unix)]
        return Some(FileStamp {
            size,
            modified,
            changed: (metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
            device: metadata.dev(),
        });
        #[cfg(not(unix))]
        return Some(FileStamp { size, modified, changed: (0, 0), inode: 0, device: 0 });
    }
}

/// The stamp of each path at the last check: `None` if it is new, `Some(None)` if it was missing.
#[derive(Default)]
pub(super) struct Inputs(HashMap<PathBuf, Option<Option<FileStamp>>>);

impl Inputs {
    /// Whether any path is new, or has changed since the last call.
    pub fn have_changed(&mut self) -> bool {
        let mut have_changed = false;
        for (path, before) in &mut self.0 {
            let now = FileStamp::of(path);
            have_changed |= before.replace(now) != Some(now);
        }
        have_changed
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn follow(&mut self, paths: &[PathBuf]) {
        let with_stamp = |path: &PathBuf| (path.clone(), self.0.get(path).copied().flatten());
        self.0 = paths.iter().map(with_stamp).collect();
    }
}
