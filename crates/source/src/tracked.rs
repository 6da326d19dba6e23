//! A work tree, and the paths that it tracks.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bstr::ByteSlice;
use srcdex_vcs::{Repository, TrackedPath};

/// Git is asked for the tracked paths only once some decision depends on them.
pub(crate) struct WorkTree {
    top: PathBuf,
    pub repository: Box<dyn Repository>,
    pub may_lack_paths: bool,
    tracked: OnceLock<Result<Vec<TrackedPath>, String>>,
}

/// A file or folder that the repository has, and that may be missing from its work tree.
pub(crate) struct SparseEntry<'a> {
    pub name: &'a [u8],
    pub is_folder: bool,
}

impl WorkTree {
    /// The work tree whose top is `folder`.
    pub fn at(folder: &Path) -> Option<WorkTree> {
        let repository = srcdex_vcs::open(folder).ok()??;
        let may_lack_paths = repository.may_lack_paths();
        let top = folder.to_owned();
        Some(WorkTree { top, repository, may_lack_paths, tracked: OnceLock::new() })
    }

    /// The error from listing the tracked paths, if that was tried and failed.
    pub fn git_error(&self) -> Option<&str> {
        self.tracked.get()?.as_ref().err().map(String::as_str)
    }

    pub fn tracks_file(&self, location: &Path) -> bool {
        self.find(location).is_some()
    }

    /// Whether it tracks something in the folder at `location`.
    pub fn tracks_below(&self, location: &Path) -> bool {
        !self.starting_with(&self.prefix_of(location)).is_empty()
    }

    pub fn has_submodule_at(&self, location: &Path) -> bool {
        self.find(location).is_some_and(|tracked| tracked.is_submodule)
    }

    /// The entries of the folder at `location` that a sparse checkout omits, wholly or in part.
    pub fn sparse_entries(&self, location: &Path) -> Vec<SparseEntry<'_>> {
        let prefix = self.prefix_of(location);
        let sparse = self.starting_with(&prefix).iter().filter(|tracked| tracked.is_sparse);
        let entries = sparse.map(|tracked| {
            let relative = &tracked.path[prefix.len()..];
            let name = relative.split_str("/").next().unwrap_or_default();
            SparseEntry { name, is_folder: name.len() < relative.len() }
        });
        let mut entries: Vec<_> = entries.filter(|entry| !entry.name.is_empty()).collect();
        entries.dedup_by_key(|entry| entry.name);
        entries
    }

    fn tracked_paths(&self) -> &[TrackedPath] {
        let load = || self.repository.tracked().map_err(|error| error.to_string());
        self.tracked.get_or_init(load).as_deref().unwrap_or_default()
    }

    fn find(&self, location: &Path) -> Option<&TrackedPath> {
        let path = self.path_at(location);
        self.starting_with(&path).first().filter(|tracked| *tracked.path == *path)
    }

    fn starting_with(&self, prefix: &[u8]) -> &[TrackedPath] {
        let paths = self.tracked_paths();
        let from_prefix = &paths[paths.partition_point(|tracked| *tracked.path < *prefix)..];
        &from_prefix[..from_prefix.partition_point(|tracked| tracked.path.starts_with(prefix))]
    }

    fn path_at(&self, location: &Path) -> Vec<u8> {
        crate::to_slash_path(location.strip_prefix(&self.top).unwrap_or(location))
    }

    /// What the paths in the folder at `location` start with.
    fn prefix_of(&self, location: &Path) -> Vec<u8> {
        let mut prefix = self.path_at(location);
        if !prefix.is_empty() {
            prefix.push(b'/');
        }
        prefix
    }
}
