//! Polling a repository for what changes a project without an event in its folders.
//!
//! A few of git's own files are read, which also serves linked work trees, submodules and bare
//! repositories.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use srcdex_source::IGNORE_FILES;
use srcdex_vcs::{HeadStamp, Repository};

use super::inputs::FileStamp;

pub(super) struct WatchedRepository {
    pub repository: Box<dyn Repository>,
    pub refs: RefStamps,
    pub rules: RepositoryRules,
}

/// What a repository says about which of its work tree's files are listed.
pub(super) struct RepositoryRules {
    ignore_files: Vec<(PathBuf, Option<FileStamp>)>,
    tracked_stamp: u64,
    /// A hash of the tracked paths, once their stamp has changed.
    tracked: Option<u64>,
}

impl RepositoryRules {
    /// `folder` is the project's root, or the top of a repository inside it.
    pub fn of(repository: &dyn Repository, folder: &Path) -> RepositoryRules {
        let top = repository.location().work_tree.as_deref().unwrap_or(folder);
        let above = folder.ancestors().skip(1).take_while(|parent| parent.starts_with(top));
        let above = above.flat_map(|parent| IGNORE_FILES.map(|name| parent.join(name)));
        let files = repository.ignore_files().into_iter().chain(above);
        RepositoryRules {
            ignore_files: files.map(|file| (file.clone(), FileStamp::of(&file))).collect(),
            tracked_stamp: repository.tracked_stamp(),
            tracked: None,
        }
    }

    /// Finds the ignore files anew, and keeps what is known of the tracked paths.
    pub fn renew(self, repository: &dyn Repository, folder: &Path) -> RepositoryRules {
        RepositoryRules {
            ignore_files: RepositoryRules::of(repository, folder).ignore_files,
            ..self
        }
    }

    pub fn ignore_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.ignore_files.iter().map(|(file, _)| file)
    }

    /// Whether the rules have changed since the last call.
    pub fn have_changed(&mut self, repository: &dyn Repository) -> bool {
        let mut have_changed = false;
        for (file, before) in &mut self.ignore_files {
            let now = FileStamp::of(file);
            have_changed |= std::mem::replace(before, now) != now;
        }
        let stamp = repository.tracked_stamp();
        // Even `git status` writes git's index, and mostly changes no path.
        if std::mem::replace(&mut self.tracked_stamp, stamp) != stamp {
            let mut hasher = DefaultHasher::new();
            repository.tracked().ok().hash(&mut hasher);
            have_changed |= self.tracked.replace(hasher.finish()) != Some(hasher.finish());
        }
        have_changed
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct RefStamps {
    head: HeadStamp,
    /// Only where branches or tags are indexed.
    all_refs: Option<u64>,
}

pub(super) fn refs_of(repository: &dyn Repository, all_refs: bool) -> RefStamps {
    RefStamps { head: repository.head_stamp(), all_refs: all_refs.then(|| repository.refs_stamp()) }
}
