//! The folders that a listing enters, kept in memory to filter change events as they are reported.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use srcdex_store::{Selection, SkipReason};

use srcdex_vcs::MARKERS;

use crate::filter::{Decision, Filter, FolderKind, FolderRules, is_version_control};
use crate::walk::child_path;
use crate::{Error, path_of, to_slash_path};

/// The names of the files in a folder that hold ignore rules.
pub const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

/// The folders of a tree that are neither ignored nor excluded. Paths are relative to its root.
pub struct Folders {
    filter: Filter,
    excluded_folder: PathBuf,
    no_ignore: bool,
    /// The rules inside each folder. `None` for one that is skipped or is a bare repository.
    rules_by_folder: BTreeMap<Vec<u8>, Option<FolderRules>>,
    repositories: BTreeSet<Vec<u8>>,
    /// The folders whose ignore file is a symbolic link.
    with_linked_rules: BTreeSet<Vec<u8>>,
}

fn parent_and_name(path: &[u8]) -> (&[u8], &[u8]) {
    path.rsplit_once_str("/").unwrap_or((b"", path))
}

impl Folders {
    /// An empty set, which [`Folders::scan`] fills. `excluded_folder` is never entered.
    pub fn new(
        root: &Path,
        selection: &Selection,
        excluded_folder: &Path,
    ) -> Result<Folders, Error> {
        Ok(Folders {
            filter: Filter::new(root, selection)?,
            excluded_folder: excluded_folder.to_owned(),
            no_ignore: selection.no_ignore,
            rules_by_folder: BTreeMap::new(),
            repositories: BTreeSet::new(),
            with_linked_rules: BTreeSet::new(),
        })
    }

    /// The path of `location`, if that is in the tree.
    pub fn path_at(&self, location: &Path) -> Option<Vec<u8>> {
        location.strip_prefix(&self.filter.root).ok().map(to_slash_path)
    }

    /// Whether `path` is one of the scanned folders.
    pub fn contains(&self, path: &[u8]) -> bool {
        self.rules_by_folder.contains_key(path)
    }

    /// The folders that hold a `.git` or are bare repositories.
    pub fn repositories(&self) -> impl Iterator<Item = &[u8]> {
        self.repositories.iter().map(|path| &path[..])
    }

    /// The folders whose ignore file is a symbolic link, so that a change to it happens elsewhere.
    pub fn with_linked_rules(&self) -> impl Iterator<Item = &[u8]> {
        self.with_linked_rules.iter().map(|path| &path[..])
    }

    /// Removes the folders at and below `path`, and returns their locations.
    pub fn remove(&mut self, path: &[u8]) -> Vec<PathBuf> {
        let start = if path.is_empty() { Vec::new() } else { [path, b"/"].concat() };
        let below = self.rules_by_folder.range(start.clone()..).map(|(folder, _)| folder);
        let mut removed: Vec<_> =
            below.take_while(|folder| folder.starts_with(&start)).cloned().collect();
        removed.push(path.to_vec());
        removed.retain(|folder| self.rules_by_folder.remove(folder).is_some());
        for folder in &removed {
            self.repositories.remove(folder);
            self.with_linked_rules.remove(folder);
        }
        removed.iter().map(|folder| path_of(&self.filter.root, folder)).collect()
    }

    /// Adds the folders at and below `path`. Each is passed to `enter` before it is read, so that a
    /// watch that starts there misses no subfolder.
    pub fn scan(&mut self, path: &[u8], mut enter: impl FnMut(&Path)) {
        let inherited = match path {
            [] => Some(self.filter.rules_above()),
            _ => self.is_folder(path).then(|| self.rules_for(path)).flatten(),
        };
        let mut pending = Vec::from_iter(inherited.map(|rules| (path.to_vec(), rules)));
        while let Some((folder, inherited)) = pending.pop() {
            let location = path_of(&self.filter.root, &folder);
            enter(&location);
            let entries = location.read_dir().into_iter().flatten().flatten();
            let entries: Vec<_> = entries.map(|entry| (entry.file_name(), entry)).collect();
            let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
            let (rules, is_repository) = match self.filter.enter(&folder, &inherited, has) {
                FolderKind::Source(rules) => (Some(rules), MARKERS.into_iter().any(has)),
                FolderKind::BareRepository(_) => (None, true),
                FolderKind::Skipped(_) => (None, false),
            };
            self.repositories.extend(is_repository.then(|| folder.clone()));
            self.rules_by_folder.insert(folder.clone(), rules);
            for (name, entry) in &entries {
                if IGNORE_FILES.iter().any(|file| name == file)
                    && entry.file_type().is_ok_and(|kind| kind.is_symlink())
                {
                    self.with_linked_rules.insert(folder.clone());
                }
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    let child = child_path(&folder, name);
                    pending.extend(self.rules_for(&child).map(|rules| (child, rules)));
                }
            }
        }
    }

    /// The path to list again after a change at `path`, if any. `is_folder` is `None` if the event
    /// does not say.
    pub fn affected_by<'p>(&self, path: &'p [u8], is_folder: Option<bool>) -> Option<&'p [u8]> {
        let (parent, name) = parent_and_name(path);
        let sets_rules = match name {
            b".git" | b".hg" | b".svn" => {
                let location = path_of(&self.filter.root, parent);
                MARKERS.iter().any(|name| location.join(name).exists())
                    != self.repositories.contains(parent)
            }
            b".gitignore" | b".ignore" => !self.no_ignore,
            // The parent may be turning into a git folder, which is not source.
            b"HEAD" | b"objects" | b"refs" => {
                let location = path_of(&self.filter.root, parent);
                self.rules_by_folder.get(parent).is_some_and(Option::is_some)
                    && srcdex_vcs::is_git_folder(&location, |name| location.join(name).exists())
            }
            _ => false,
        };
        if sets_rules {
            return self.contains(parent).then_some(parent);
        }
        let may_be_listed =
            |as_folder: bool| is_folder != Some(!as_folder) && self.is_listed(path, as_folder);
        let is_entered = path.is_empty() || self.contains(path);
        (is_entered || may_be_listed(false) || may_be_listed(true)).then_some(path)
    }

    fn is_folder(&self, path: &[u8]) -> bool {
        path_of(&self.filter.root, path).symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
    }

    /// Whether a listing has `path`: as a file or folder, or as a secret that history must hide.
    fn is_listed(&self, path: &[u8], is_folder: bool) -> bool {
        self.decision(path, is_folder).is_some_and(|decision| match decision {
            Decision::Include(_) => true,
            Decision::Skip(skip) => skip.reason == SkipReason::Secret,
        })
    }

    /// The rules that the folder at `path` inherits, unless it is left out.
    fn rules_for(&self, path: &[u8]) -> Option<FolderRules> {
        match self.decision(path, true)? {
            Decision::Include(rules) => rules,
            Decision::Skip(_) => None,
        }
    }

    /// None for a path that a listing does not even look at.
    fn decision(&self, path: &[u8], is_folder: bool) -> Option<Decision> {
        let (parent, name) = parent_and_name(path);
        let rules = self.rules_by_folder.get(parent)?.as_ref()?;
        let is_never_listed =
            is_version_control(name) || path_of(&self.filter.root, path) == self.excluded_folder;
        (!is_never_listed).then(|| self.filter.decide(path, is_folder, rules))
    }
}
