//! What differs between operating systems. `unix.rs` and `windows.rs` have the same functions.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use system::{
    create_private_folder, has_exited, inode, link, raise_file_limit, restrict_folder, sync_folder,
};

/// Is locked in place of a folder that cannot be.
const LOCK_FILE: &str = ".srcdex-lock";

/// Use this in place of [`Path::canonicalize`].
pub trait Canonical {
    /// The absolute path without links. On Windows it has no `\\?\`, which git and editors refuse.
    fn canonical(&self) -> io::Result<PathBuf>;
}

impl Canonical for Path {
    fn canonical(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// Waits for an exclusive lock on `folder`, which lasts as long as the returned file.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let lock = |file: File| file.lock().map(|()| file);
    // Windows and NFS lock only files, and NFS only those that are open for writing.
    File::open(folder).and_then(lock).or_else(|_| lock(File::create(folder.join(LOCK_FILE))?))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_one_holder() {
        let folder = tempfile::tempdir().unwrap();
        let _held = lock_folder(folder.path()).unwrap();
        assert!(File::open(folder.path()).unwrap().try_lock().is_err());
    }

    #[test]
    fn only_a_process_that_is_gone_has_exited() {
        let mut child = std::process::Command::new("true").spawn().unwrap();
        child.wait().unwrap();
        assert_eq!([child.id(), std::process::id(), 1].map(has_exited), [true, false, false]);
    }
}
