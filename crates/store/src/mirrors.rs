//! Where an index keeps its copies of remote repositories. The store never touches their content.
//!
//! Their paths are stored relative to the index, so that it can be moved, and are absolute in memory.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use srcdex_os::Canonical;

use crate::manifest::ProjectSource;

/// The folder in an index that holds the mirrors.
pub const MIRRORS: &str = "mirrors";

/// Where the index in `directory` keeps its copy of a project's remote repository.
pub fn mirror_root(directory: &Path, project: &str) -> PathBuf {
    directory.join(MIRRORS).join(project).join("git")
}

/// Where the index in `directory` keeps what its forges have said.
pub fn forges_folder(directory: &Path) -> PathBuf {
    directory.join(MIRRORS).join(".forges")
}

/// Points each mirrored project at its copy in `directory`. The empty path makes the roots relative.
/// The stored root is ignored, since format 1 has an absolute one.
pub(crate) fn set_roots<'a>(
    directory: &Path,
    sources: impl Iterator<Item = &'a mut ProjectSource>,
) {
    let directory = LazyCell::new(|| absolute(directory));
    for source in sources.filter(|source| source.remote.is_some()) {
        source.root = mirror_root(&directory, &source.mirror_name());
    }
}

/// Moves those of `paths` that lie in the mirrors of the index `from` to the index `to`. The empty
/// path stands for relative paths.
pub(crate) fn rebase<'a>(paths: impl Iterator<Item = &'a mut PathBuf>, from: &Path, to: &Path) {
    let [from, to] = [from, to].map(|directory| absolute(directory).join(MIRRORS));
    // Comparing bytes first is several times faster than comparing parts.
    let start = from.as_os_str().as_encoded_bytes();
    for path in paths.filter(|path| path.as_os_str().as_encoded_bytes().starts_with(start)) {
        if let Ok(inside) = path.strip_prefix(&from) {
            *path = to.join(inside);
        }
    }
}

fn absolute(directory: &Path) -> PathBuf {
    directory.canonical().unwrap_or_else(|_| directory.to_owned())
}
