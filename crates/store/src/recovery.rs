//! The files that help to repair a damaged index.
//!
//! `manifest.projects` repeats how each project was asked for, as the JSON of its only section, so
//! that a lost manifest loses no project and no option. It is written after the manifest, if that
//! list changes. An empty file `damaged` asks the next writer to check every file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::container::{Container, write_json};
use crate::directory::{STAGED, ensure_index_folder, file_paths};
use crate::error::{At, Result};
use crate::format::{MANIFEST, PROJECT_LIST};
use crate::{Manifest, ProjectSource, StoreWriter, mirrors};

pub(crate) const DAMAGE_MARK: &str = "damaged";

/// Where the index in `directory` has its list of projects.
pub fn project_list_path(directory: &Path) -> PathBuf {
    directory.join(PROJECT_LIST.name)
}

/// The projects that were last published, read without the manifest.
pub fn read_project_list(directory: &Path) -> Result<Vec<ProjectSource>> {
    let file = Container::open(&project_list_path(directory), PROJECT_LIST)?;
    let mut sources: Vec<ProjectSource> = file.json("its JSON is not a list")?;
    mirrors::set_roots(directory, sources.iter_mut());
    Ok(sources)
}

/// Rewrites the project list if it differs from `published`.
pub(crate) fn write_project_list(directory: &Path, published: &Manifest) -> Result<()> {
    let path = project_list_path(directory);
    let staged = directory.join(STAGED);
    let sources: Vec<_> = published.projects.iter().map(|project| &project.source).collect();
    let json = serde_json::to_vec(&sources).map_err(std::io::Error::other).at(&path)?;
    let stored = Container::open(&path, PROJECT_LIST);
    if stored.is_ok_and(|file| file.all::<u8>(0).is_ok_and(|bytes| *bytes == json)) {
        return Ok(());
    }
    write_json(&staged, PROJECT_LIST, &sources)?;
    fs::rename(&staged, path).at(&staged)
}

/// Makes the next update verify the whole index in `directory`, and repair it.
pub fn mark_damaged(directory: &Path) -> Result<()> {
    ensure_index_folder(directory)?;
    let path = directory.join(DAMAGE_MARK);
    File::options().create(true).append(true).open(&path).map(drop).at(&path)
}

impl StoreWriter {
    /// Whether the index is marked as damaged. If `checks_files`, also whether it lacks a file, or has
    /// one that was written after it was published. This reads no content, so it cannot see a bit
    /// that the disk has flipped.
    pub fn may_be_damaged(&self, checks_files: bool) -> bool {
        let directory = self.directory();
        let written = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
        let has_later_file = |manifest: Manifest| {
            let published = written(&directory.join(MANIFEST.name));
            // Times in the future are ignored, or a clock that was set back would make every update
            // verify the index.
            let is_later = |time: SystemTime| Some(time) > published && time.elapsed().is_ok();
            file_paths(directory, &manifest, self.cache())
                .iter()
                .any(|path| written(path).is_none_or(is_later))
        };
        directory.join(DAMAGE_MARK).exists()
            || checks_files && self.manifest().is_ok_and(has_later_file)
    }
}
