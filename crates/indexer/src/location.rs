//! Finding the index that a command should use.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use srcdex_os::Canonical;
use srcdex_paths::real_path;
use srcdex_reader::{Error, Index};
use srcdex_store::{Error as StoreError, ProjectSource, StoredSettings};

use crate::indexed_projects;

/// The current folder, and the index that was named, if any.
#[derive(Clone)]
pub struct Location {
    /// Absolute, with symlinks resolved.
    pub current: PathBuf,
    named: Option<PathBuf>,
}

impl Location {
    /// `named` is the folder of an index, or a configuration file that lists projects.
    pub fn new(named: Option<PathBuf>) -> Result<Location> {
        let current = std::env::current_dir().and_then(|folder| folder.canonical());
        let current = current.context("cannot tell the current folder")?;
        let mut location = Location { current, named: None };
        location.named = match named {
            // A configuration file selects its index in the cache.
            Some(file) if is_toml(&file) && file.is_file() => {
                Some(location.index_of(&location.absolute(&file))?)
            }
            other => other,
        };
        Ok(location)
    }

    /// Makes `path` absolute. Symlinks are kept, except before `..`, since they may be retargeted.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        let mut absolute = PathBuf::new();
        for part in self.current.join(path).components() {
            if part == Component::ParentDir {
                absolute = real_path(&absolute);
                absolute.pop();
            } else {
                absolute.push(part);
            }
        }
        absolute
    }

    /// Whether an index was named.
    pub fn is_named(&self) -> bool {
        self.named.is_some()
    }

    /// The index that has the folder or file at `path`, under any spelling, or else where its index goes.
    pub fn index_of(&self, path: &Path) -> Result<PathBuf> {
        let resolved = real_path(path);
        for spelling in [path, &resolved] {
            let directory = self.for_tree(spelling)?;
            if srcdex_store::holds_index(&directory)
                || srcdex_store::settings_path(&directory).exists()
            {
                return Ok(directory);
            }
            let Some(directory) = self.read_pointer(spelling)? else { continue };
            let runs = StoredSettings::read(&directory).unwrap_or_default().runs;
            if runs.iter().any(|run| real_path(&run.path) == resolved) {
                return Ok(directory);
            }
        }
        self.for_tree(path)
    }

    /// Makes the cache's folder for `directory` private, since its entries name the user's trees.
    pub fn prepare_cache(&self, directory: &Path) -> Result<()> {
        let cache = if self.named.is_none() { directory.parent() } else { None };
        let Some(cache) = cache else { return Ok(()) };
        srcdex_store::create_private(cache)?;
        // It is srcdex's own even if it exists, and the indexes in it may be open to all.
        let _ = srcdex_os::restrict_folder(cache);
        Ok(())
    }

    fn read_pointer(&self, folder: &Path) -> Result<Option<PathBuf>> {
        let pointer = self.pointer(folder)?;
        Ok(fs::read_to_string(&pointer).ok().map(|name| pointer.with_file_name(name)))
    }

    /// Where the index of the tree at `root` goes.
    fn for_tree(&self, root: &Path) -> Result<PathBuf> {
        if let Some(named) = &self.named {
            return Ok(named.clone());
        }
        let hash = blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex();
        let name: String =
            root.file_name().unwrap_or_default().to_string_lossy().chars().take(40).collect();
        Ok(cache_folder()?.join(format!("{name}-{}", &hash[..16])))
    }

    /// The indexes in the cache, or none if one was named.
    pub fn cached_indexes(&self) -> Result<Vec<PathBuf>> {
        if self.named.is_some() {
            return Ok(Vec::new());
        }
        let entries = cache_folder()?.read_dir().into_iter().flatten().flatten();
        let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
        folders.retain(|folder| srcdex_store::holds_index(folder));
        folders.sort();
        Ok(folders)
    }

    /// The file that says which index has `folder`, if a configuration or a link leads to it.
    fn pointer(&self, folder: &Path) -> Result<PathBuf> {
        Ok(self.for_tree(folder)?.with_added_extension("pointer"))
    }

    /// Writes a pointer so that commands in `folder` find `directory`, unless an index was named.
    pub fn point(&self, folder: &Path, directory: &Path) -> Result<()> {
        let pointer = self.pointer(folder)?;
        let name = directory.file_name().unwrap_or_default();
        let is_discoverable = self.for_tree(folder)? == directory
            || fs::read_to_string(&pointer).is_ok_and(|old| *old == *name);
        if self.named.is_some() || is_discoverable {
            return Ok(());
        }
        self.prepare_cache(directory)?;
        fs::write(&pointer, name.as_encoded_bytes())
            .with_context(|| format!("cannot write {}", pointer.display()))
    }

    /// The nearest tree around `path` that has an index in the cache, and that index, unless one
    /// was named.
    pub fn tree_around<'a>(&self, path: &'a Path) -> Result<Option<(&'a Path, PathBuf)>> {
        if self.named.is_some() {
            return Ok(None);
        }
        for root in path.ancestors() {
            let directory = self.for_tree(root)?;
            if srcdex_store::holds_index(&directory) {
                return Ok(Some((root, directory)));
            }
            let Some(directory) = self.read_pointer(root)? else { continue };
            // A pointer outlives its project. A configuration's folder counts, but not those in it.
            if indexed_projects(&directory).iter().any(|project| {
                project.source_folder() == root || root == path && is_configured_in(project, root)
            }) {
                return Ok(Some((root, directory)));
            }
        }
        Ok(None)
    }

    /// The named index, or else that of the tree around the current folder, or else, for a `hint`
    /// outside that tree, that of the tree around the hint.
    pub fn existing(&self, hint: Option<&Path>) -> Result<Option<PathBuf>> {
        if self.named.is_some() {
            return Ok(self.named.clone());
        }
        let mut found = self.tree_around(&self.current)?;
        let hint = hint.and_then(|path| path.canonical().ok());
        if let Some(hint) = &hint
            && found.as_ref().is_none_or(|(tree, _)| !hint.starts_with(tree))
        {
            found = self.tree_around(hint)?.or(found);
        }
        Ok(found.map(|(_, directory)| directory))
    }

    /// Like [`Location::existing`], and explains how to make an index if there is none.
    pub fn find_index(&self, hint: Option<&Path>) -> Result<PathBuf> {
        let Some(directory) = self.existing(hint)? else {
            let current = self.current.display();
            bail!(
                "no index covers {current}; make one with `srcdex index DIR`, or name one with --index"
            );
        };
        if !srcdex_store::holds_index(&directory)
            && let Err(error @ Error::Store(StoreError::Missing(_))) = Index::open(&directory)
        {
            bail!("{error}; make one with `srcdex index --index {} DIR`", directory.display());
        }
        Ok(directory)
    }
}

fn cache_folder() -> Result<PathBuf> {
    let folders = choose_native_strategy()
        .context("there is no cache folder; name one for the index with --index")?;
    Ok(folders.cache_dir().join("srcdex"))
}

/// Whether the file that lists `project`, or the link to that file, is in `folder`.
pub fn is_configured_in(project: &ProjectSource, folder: &Path) -> bool {
    let file = &project.configuration;
    project.listed
        && (file.parent().is_some_and(|parent| real_path(parent) == folder)
            || real_path(file).parent() == Some(folder))
}

/// Whether `path` has the extension of a configuration file.
pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
}
