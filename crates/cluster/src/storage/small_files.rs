//! Short texts that travel inside another object, with the times that give them their meaning.

use std::fs;
use std::io::Write;
use std::path::{Component, Path};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SmallFile {
    /// Relative to some folder.
    pub name: String,
    text: String,
    modified: SystemTime,
}

impl SmallFile {
    /// None if there is no such file.
    pub fn read(folder: &Path, name: String) -> Option<SmallFile> {
        let path = folder.join(&name);
        // The time comes first, since a newer text only makes it too early.
        let modified = path.metadata().ok()?.modified().ok()?;
        Some(SmallFile { text: fs::read_to_string(path).ok()?, modified, name })
    }

    pub fn is_in(&self, folder: &Path) -> bool {
        SmallFile::read(folder, self.name.clone()).as_ref() == Some(self)
    }

    /// Replaces it in `folder` at once.
    pub fn write(&self, folder: &Path) -> Result<()> {
        if self.is_in(folder) {
            return Ok(());
        }
        let path = inside(folder, &self.name)?;
        let parent = path.parent().unwrap_or(folder);
        let write = || {
            fs::create_dir_all(parent)?;
            let mut staged = tempfile::NamedTempFile::new_in(parent)?;
            staged.write_all(self.text.as_bytes())?;
            staged.as_file().set_modified(self.modified)?;
            std::io::Result::Ok(staged.persist(&path).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// The place of a `name` from the store, which must not lead out of `folder`.
pub fn inside(folder: &Path, name: impl AsRef<Path>) -> Result<std::path::PathBuf> {
    let name = name.as_ref();
    ensure!(
        name.components().all(|part| matches!(part, Component::Normal(_))),
        "the store names the file {name:?}"
    );
    Ok(folder.join(name))
}

/// The names of the entries of `folder`, ascending. It need not exist.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names =
        Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()));
    names.sort();
    names
}

/// Makes the files in `folder` that `is_shared` accepts just `files`.
pub fn replace(folder: &Path, files: &[SmallFile], is_shared: impl Fn(&str) -> bool) -> Result<()> {
    files.iter().try_for_each(|file| file.write(folder))?;
    for name in names_in(folder) {
        if is_shared(&name) && files.iter().all(|file| file.name != name) {
            fs::remove_file(folder.join(name))?;
        }
    }
    Ok(())
}
