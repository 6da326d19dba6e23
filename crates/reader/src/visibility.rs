//! Which paths of a project may be seen.
//!
//! Snapshots never hold hidden paths. Repositories do, so all code that reads one checks here
//! first.

use srcdex_source::Exclusions;
use srcdex_store::{Skip, SkipReason};

use crate::{Project, Result};

/// The paths that a project hides: what it excludes, and the secrets of its working tree. An old
/// commit or a stash may hold a secret that is untracked now.
pub struct Visibility<'a> {
    project: Project<'a>,
    exclusions: Exclusions,
    secrets: Vec<&'a Skip>,
}

impl<'a> Visibility<'a> {
    /// Compiles the project's exclusions.
    pub fn of(project: Project<'a>) -> Result<Visibility<'a>> {
        let skips = project.at_snapshot(0).skips()?.iter();
        Ok(Visibility {
            project,
            exclusions: Exclusions::new(&project.entry.source.selection)?,
            secrets: skips.filter(|skip| skip.reason == SkipReason::Secret).collect(),
        })
    }

    /// Whether every path may be seen.
    pub fn hides_nothing(&self) -> bool {
        self.exclusions.is_empty() && self.secrets.is_empty()
    }

    /// Whether `path`, or a folder above it, is hidden.
    pub fn hides(&self, path: &[u8], is_folder: bool) -> bool {
        self.exclusions.skip_for_path(path, is_folder).is_some()
            || self.secrets.iter().any(|secret| secret.covers(path))
    }

    /// For a path that may be a file or a folder. It counts as both, unless the project has the file.
    pub fn hides_either(&self, path: &[u8]) -> Result<bool> {
        Ok(self.hides(path, false) || self.hides(path, true) && self.project.find(path)?.is_none())
    }
}
