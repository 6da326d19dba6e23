//! What an index remembers beside its content.
//!
//! `settings` has this JSON as its only section. It is written before the update that it describes,
//! so an interrupted first build does not lose its exclusions. An empty file `protected` says that
//! the index has had access rules; it has no content that could be damaged.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::container::{self, Container};
use crate::directory::ensure_index;
use crate::error::{At, Error, Result};
use crate::format::SETTINGS;
use crate::manifest::{Options, any_path};

pub(crate) const STAGED_SETTINGS: &str = "settings.new";
pub(crate) const PROTECTED: &str = "protected";

/// What every update of an index repeats.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredSettings {
    /// One for each folder or file that was indexed, the latest last.
    pub runs: Vec<Run>,
    /// The projects that an administrator has deleted. Updates leave them out.
    pub deleted: BTreeSet<String>,
    /// The names whose folder went away. Access rules for such a name were written for that
    /// folder, so they do not cover the next one.
    pub retired: BTreeSet<String>,
}

/// How a folder, or a configuration file's list of projects, is indexed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Run {
    /// Absolute, with its links unresolved, since they may be pointed elsewhere.
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub kind: RunKind,
    /// The file of `--config`, or else the empty path.
    #[serde(with = "any_path")]
    pub configuration: PathBuf,
    /// What the command lines have asked for so far.
    pub options: Options,
}

/// How the path of a [`Run`] maps to projects.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunKind {
    /// A folder that is one project.
    Folder,
    /// A folder in which each folder is a project.
    FolderOfProjects,
    /// A configuration file that lists them.
    File,
}

/// Where the settings of the index in `directory` are.
pub fn settings_path(directory: &Path) -> PathBuf {
    directory.join(SETTINGS.name)
}

impl StoredSettings {
    /// Reads the settings of the index in `directory`. They are empty if it has none.
    pub fn read(directory: &Path) -> Result<StoredSettings> {
        let file = Container::open_if_exists(&settings_path(directory), SETTINGS)?;
        file.map_or(Ok(StoredSettings::default()), |file| file.json("its JSON is not settings"))
    }

    /// Applies `edit` to the stored settings, or to empty ones if those are damaged. It does not
    /// take the writer's lock.
    pub fn change(directory: &Path, edit: impl FnOnce(&mut StoredSettings)) -> Result<()> {
        ensure_index(directory)?;
        let _lock = srcdex_os::lock_folder(directory).at(directory)?;
        let mut settings = match StoredSettings::read(directory) {
            Err(Error::Damaged { .. }) => StoredSettings::default(),
            other => other?,
        };
        edit(&mut settings);
        let staged = directory.join(STAGED_SETTINGS);
        let write = || {
            container::write_json(&staged, SETTINGS, &settings)?;
            fs::rename(&staged, settings_path(directory)).at(&staged)?;
            srcdex_os::sync_folder(directory).at(directory)
        };
        write().inspect_err(|_| drop(fs::remove_file(&staged)))
    }
}

/// Whether the index in `directory` has ever had access rules.
pub fn is_protected(directory: &Path) -> bool {
    directory.join(PROTECTED).exists()
}

/// Records permanently that the index in `directory` has access rules.
pub fn mark_protected(directory: &Path) -> Result<()> {
    if is_protected(directory) {
        return Ok(());
    }
    ensure_index(directory)?;
    let path = directory.join(PROTECTED);
    File::create(&path).and_then(|file| file.sync_all()).at(&path)
}
