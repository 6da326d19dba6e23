//! The parts of a tree that may have changed.

use std::collections::BTreeSet;

use bstr::ByteSlice;

/// The files and folders that may have changed, which need not exist. All others are unchanged.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    /// Relative to the root. A folder stands for all in it, and the empty path for the whole tree.
    pub paths: BTreeSet<Vec<u8>>,
    /// The folders of the whole tree that hold a `.git`, which listing a part would not find.
    pub repositories: Vec<Vec<u8>>,
}

impl Touched {
    /// Whether `path` is a touched path, or below one.
    pub fn covers(&self, path: &[u8]) -> bool {
        self.paths.contains(path) || self.has_touched_ancestor(path)
    }

    /// The touched paths that have no touched ancestor.
    pub fn outermost(&self) -> impl Iterator<Item = &[u8]> {
        self.paths.iter().map(|path| &path[..]).filter(|path| !self.has_touched_ancestor(path))
    }

    /// Whether a touched path is below `folder`, which is not the root.
    pub fn has_path_below(&self, folder: &[u8]) -> bool {
        let start = [folder, b"/"].concat();
        self.paths.range(start.clone()..).next().is_some_and(|path| path.starts_with(&start))
    }

    fn has_touched_ancestor(&self, path: &[u8]) -> bool {
        let mut ends = [0].into_iter().chain(path.find_iter("/"));
        !path.is_empty() && ends.any(|end| self.paths.contains(&path[..end]))
    }
}
