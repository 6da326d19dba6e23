//! The state of the copies of remote repositories, which the indexer fetches.
//!
//! `mirrors/PROJECT` in the index's folder holds the bare repository `git`, and the files below.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use srcdex_api::status::MirrorStatus;
use srcdex_store::ProjectSource;

use crate::Project;

/// Holds the URL of the last fetch that worked, and has its time.
pub const FETCHED_FILE: &str = "fetched";
/// Holds the error of a fetch that has failed since.
pub const ERROR_FILE: &str = "fault";

impl<'a> Project<'a> {
    /// None unless it is a mirror.
    pub fn mirror_status(&self) -> Option<MirrorStatus> {
        Some(MirrorStatus {
            url: self.remote()?.to_owned(),
            fetched_at: fetched_at(self.root().parent()?).and_then(|time| time.try_into().ok()),
            error: fetch_error(&self.entry.source),
        })
    }

    /// The URL that it is a mirror of, without credentials.
    pub fn remote(&self) -> Option<&'a str> {
        self.entry.source.remote.as_deref()
    }

    /// Whether its copy is still that of an earlier URL, since no fetch of the present one worked.
    pub fn has_outdated_url(&self) -> bool {
        self.remote().is_some_and(|url| was_fetched_from_other_url(self.root(), url))
    }
}

/// Why the last fetch of a mirrored project failed.
pub fn fetch_error(project: &ProjectSource) -> Option<String> {
    project.remote.as_ref()?;
    fs::read_to_string(project.root.with_file_name(ERROR_FILE)).ok()
}

/// Whether the copy at `root` was fetched from some other URL than `url`.
pub fn was_fetched_from_other_url(root: &Path, url: &str) -> bool {
    fs::read_to_string(root.with_file_name(FETCHED_FILE)).is_ok_and(|fetched| fetched != url)
}

/// When the mirror in `folder` was last fetched.
pub fn fetched_at(folder: &Path) -> Option<SystemTime> {
    folder.join(FETCHED_FILE).metadata().and_then(|file| file.modified()).ok()
}
