//! The folders that a listing enters, kept in memory to judge changes as they are reported.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use srcdex_store::Selection;

use crate::ignores::Ignores;
use crate::walk::{VERSION_CONTROL, child_path};
use crate::{Error, Exclusions, path_of};

/// The folders of a tree that are neither ignored nor excluded. Paths are relative to its root.
pub struct Folders {
    root: PathBuf,
    avoid: PathBuf,
    exclusions: Exclusions,
    no_ignore: bool,
    /// Each with the rules inside it, unless rules are off.
    known: BTreeMap<Vec<u8>, Option<Ignores>>,
    repositories: BTreeSet<Vec<u8>>,
}

fn parent_and_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.rsplit_once_str("/").unwrap_or((b"", path))
}

impl Folders {
    /// It knows none yet. It leaves out the folder `avoid`.
    pub fn new(root: &Path, selection: &Selection, avoid: &Path) -> Result<Folders, Error> {
        Ok(Folders {
            root: root.to_owned(),
            avoid: avoid.to_owned(),
            exclusions: Exclusions::new(selection)?,
            no_ignore: selection.no_ignore,
            known: BTreeMap::new(),
            repositories: BTreeSet::new(),
        })
    }

    /// The path of `location`, if that is in the tree.
    pub fn path_at(&self, location: &Path) -> Option<Vec<u8>> {
        let below = location.strip_prefix(&self.root).ok()?;
        Some(below.iter().map(Vec::from_os_str_lossy).collect::<Vec<_>>().join(&b'/'))
    }

    /// Whether `path` is one of them.
    pub fn contains(&self, path: &[u8]) -> bool {
        self.known.contains_key(path)
    }

    /// Those that hold a `.git`.
    pub fn repositories(&self) -> impl Iterator<Item = &[u8]> {
        self.repositories.iter().map(|path| &path[..])
    }

    /// Forgets those at and below `path`, and returns where they are.
    pub fn forget(&mut self, path: &[u8]) -> Vec<PathBuf> {
        let start = if path.is_empty() { Vec::new() } else { [path, b"/"].concat() };
        let below = self.known.range(start.clone()..).map(|(own, _)| own);
        let mut gone: Vec<_> = below.take_while(|own| own.starts_with(&start)).cloned().collect();
        gone.push(path.to_vec());
        gone.retain(|own| self.known.remove(own).is_some());
        for own in &gone {
            self.repositories.remove(own);
        }
        gone.iter().map(|own| path_of(&self.root, own)).collect()
    }

    /// Finds those at and below `path`. Each is given to `enter` before it is read, so that a watch
    /// that starts there misses no folder.
    pub fn explore(&mut self, path: &[u8], mut enter: impl FnMut(&Path)) {
        let outer = match self.known.get(parent_and_name(path).0) {
            _ if path.is_empty() => (!self.no_ignore).then(|| Ignores::above(&self.root)),
            Some(outer) if self.is_folder(path) && !self.leaves_out(path, true) => outer.clone(),
            _ => return,
        };
        let mut waiting = vec![(path.to_vec(), outer)];
        while let Some((folder, outer)) = waiting.pop() {
            let location = path_of(&self.root, &folder);
            enter(&location);
            let entries = location.read_dir().into_iter().flatten().flatten();
            let entries: Vec<_> = entries.map(|entry| (entry.file_name(), entry)).collect();
            let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
            let inner = outer.map(|outer| outer.entering(&location, has));
            self.repositories.extend(has(".git").then(|| folder.clone()));
            self.known.insert(folder.clone(), inner.clone());
            let children =
                entries.iter().filter(|(_, own)| own.file_type().is_ok_and(|k| k.is_dir()));
            let children = children.map(|(name, _)| child_path(&folder, name));
            let children = children.filter(|child| !self.leaves_out(child, true));
            waiting.extend(children.map(|child| (child, inner.clone())));
        }
    }

    /// What must be listed again after a change at `path`, if anything. `is_folder` is what is known
    /// of the thing that changed.
    pub fn affected_by<'p>(&self, path: &'p [u8], is_folder: Option<bool>) -> Option<&'p [u8]> {
        let (parent, name) = parent_and_name(path);
        let sets_rules = match name {
            b".git" => path_of(&self.root, path).exists() != self.repositories.contains(parent),
            b".gitignore" | b".ignore" => !self.no_ignore,
            _ => false,
        };
        if sets_rules {
            return self.contains(parent).then_some(parent);
        }
        let mut kinds = [false, true].into_iter().filter(|&kind| is_folder != Some(!kind));
        let counts = path.is_empty() || self.contains(path);
        (counts || kinds.any(|is_folder| !self.leaves_out(path, is_folder))).then_some(path)
    }

    fn is_folder(&self, path: &[u8]) -> bool {
        path_of(&self.root, path).symlink_metadata().is_ok_and(|found| found.is_dir())
    }

    fn leaves_out(&self, path: &[u8], is_folder: bool) -> bool {
        let (parent, name) = parent_and_name(path);
        let Some(ignores) = self.known.get(parent) else { return true };
        let location = path_of(&self.root, path);
        VERSION_CONTROL.iter().any(|own| own.as_bytes() == name)
            || location == self.avoid
            || self
                .exclusions
                .rule_against(path, || location, is_folder, ignores.as_ref())
                .is_some()
    }
}
