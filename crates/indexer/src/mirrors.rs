//! Fetching remote repositories into the index's folder.
//!
//! A fetch takes the mirror's own lock and not the index's, so a slow server blocks no update.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use srcdex_api::Failure;
use srcdex_reader::mirrors::{ERROR_FILE, FETCHED_FILE, fetched_at, was_fetched_from_other_url};
use srcdex_reader::{Result, parallel};
use srcdex_store::{MIRRORS, ProjectSource, StoreWriter};
use srcdex_vcs::{MirrorRequest, Trust};

use crate::submodules::{SubmoduleFetch, SubmodulePolicy};

/// Where the copy of a new URL is made, beside that of the old one.
const REPLACEMENT: &str = ".replacement";
const LOCK_FILE: &str = "lock";
/// A webhook leaves it, and the next fetch removes it.
const PUSHED_FILE: &str = "pushed";
/// Says why submodules are missing, so that this is logged once.
const SUBMODULES_FILE: &str = "submodules";
/// Holds the [`Mirror::wanted_state`] of the last fetch.
pub(crate) const VERSION_FILE: &str = "version";
pub(crate) const MAX_CONCURRENT_FETCHES: usize = 4;

/// A remote repository to keep a copy of.
#[derive(Clone, PartialEq)]
pub struct Mirror {
    /// The name of its project.
    pub project: String,
    /// The name of its folder.
    pub name: String,
    /// What its forge says of its last push. A copy of another version is not fresh.
    pub version: String,
    /// It may hold credentials, and is never stored.
    pub url: String,
    /// Whether the user wrote the URL, and not a forge or a manifest.
    pub is_from_user: bool,
    /// The revision that is indexed, if not the remote's default.
    pub head: Option<String>,
    /// Whether the plan is made from its content.
    pub is_manifest: bool,
    pub(crate) submodules: SubmodulePolicy,
    /// How long a copy stays fresh.
    pub refresh: Duration,
    /// How long to wait for a server that sends nothing.
    pub timeout: Duration,
}

impl fmt::Debug for Mirror {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Mirror({}, {})", self.project, without_credentials(&self.url))
    }
}

/// Whether a project is a mirror that has no copy of its URL yet.
pub(crate) fn lacks_copy(project: &ProjectSource) -> bool {
    let root = &project.root;
    project
        .remote
        .as_ref()
        .is_some_and(|url| !root.exists() || was_fetched_from_other_url(root, url))
}

impl Mirror {
    /// Where the copy is, for the index in `directory`: its project's root.
    pub fn root(&self, directory: &Path) -> PathBuf {
        srcdex_store::mirror_root(directory, &self.name)
    }

    pub(crate) fn folder(&self, directory: &Path) -> PathBuf {
        directory.join(MIRRORS).join(&self.name)
    }

    /// A copy that was fetched for another of these is not fresh.
    fn wanted_state(&self) -> String {
        let SubmodulePolicy { trusted_urls, trusts_folders, revisions } = &self.submodules;
        let settings =
            srcdex_store::fingerprint(&(&self.head, trusted_urls, trusts_folders, revisions));
        format!("{} {settings}", self.version)
    }

    pub(crate) fn was_pushed(&self, directory: &Path) -> bool {
        self.folder(directory).join(PUSHED_FILE).exists()
    }

    pub(crate) fn is_due(&self, directory: &Path) -> bool {
        self.is_outdated(directory) || !self.root(directory).exists()
    }

    /// Whether it needs a fetch, wherever the last one was made.
    pub(crate) fn is_outdated(&self, directory: &Path) -> bool {
        let folder = self.folder(directory);
        let age = fetched_at(&folder).and_then(|time| time.elapsed().ok());
        age.is_none_or(|age| age >= self.refresh)
            || fs::read_to_string(folder.join(FETCHED_FILE)).ok()
                != Some(without_credentials(&self.url))
            || folder.join(ERROR_FILE).exists()
            || self.was_pushed(directory)
            || fs::read_to_string(folder.join(VERSION_FILE)).unwrap_or_default()
                != self.wanted_state()
    }

    /// Fetches, unless another process does so first.
    pub(crate) fn fetch(&self, directory: &Path) -> Option<Failure> {
        let folder = self.folder(directory);
        let locked = || {
            fs::create_dir_all(&folder)?;
            let lock = File::create(folder.join(LOCK_FILE))?;
            lock.lock()?;
            if !self.is_due(directory) {
                return Ok(None);
            }
            let _ = fs::remove_file(folder.join(PUSHED_FILE));
            self.fetch_into(&folder, &self.root(directory))
        };
        let reason =
            locked().unwrap_or_else(|cause| Some(format!("{}: {cause}", folder.display())));
        reason.map(|reason| Failure { project: self.project.clone(), reason })
    }

    /// Returns git's error message if the fetch failed.
    fn fetch_into(&self, folder: &Path, root: &Path) -> io::Result<Option<String>> {
        for entry in folder.read_dir()?.flatten() {
            // What a clone that was interrupted left behind.
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        // Fetching another URL into the old copy would leave the old commits readable by their ids.
        let is_replaced =
            root.exists() && was_fetched_from_other_url(root, &without_credentials(&self.url));
        let target = if is_replaced { &folder.join(REPLACEMENT) } else { root };
        let head = self.head.as_deref();
        let trust = if self.is_from_user { Trust::Typed } else { Trust::Listed };
        let request = MirrorRequest { url: &self.url, timeout: self.timeout, head, trust };
        if let Err(error) = srcdex_vcs::mirror(request, target) {
            let reason = without_credentials(&error.to_string());
            return fs::write(folder.join(ERROR_FILE), &reason).map(|()| Some(reason));
        }
        let problems = SubmoduleFetch::run(&self.submodules, &self.url, self.timeout, target);
        let problems = without_credentials(&problems.join("\n"));
        if fs::read_to_string(folder.join(SUBMODULES_FILE)).unwrap_or_default() != problems {
            problems.lines().for_each(|problem| tracing::warn!("{}: {problem}", self.project));
            fs::write(folder.join(SUBMODULES_FILE), problems)?;
        }
        if is_replaced {
            fs::remove_dir_all(root)?;
            fs::rename(target, root)?;
        }
        let _ = fs::remove_file(folder.join(ERROR_FILE));
        fs::write(folder.join(VERSION_FILE), self.wanted_state())?;
        fs::write(folder.join(FETCHED_FILE), without_credentials(&self.url)).map(|()| None)
    }
}

/// Makes the mirror in the folder `name` due. Returns whether there is one.
pub(crate) fn mark_pushed(directory: &Path, name: &str) -> bool {
    fs::write(directory.join(MIRRORS).join(name).join(PUSHED_FILE), "").is_ok()
}

/// Fetches `mirrors`, a few at a time.
pub(crate) fn fetch_all(directory: &Path, mirrors: &[&Mirror]) -> Result<Vec<Failure>> {
    let fetch = |position: usize| Ok(mirrors[position].fetch(directory));
    Ok(parallel::map(MAX_CONCURRENT_FETCHES, mirrors.len(), fetch)?.into_iter().flatten().collect())
}

/// Deletes the mirrors that are not wanted, unless they are being fetched. A later update tries again.
pub(crate) fn remove_unwanted(writer: &StoreWriter, is_wanted: impl Fn(&str) -> bool) {
    for entry in writer.directory().join(MIRRORS).read_dir().into_iter().flatten().flatten() {
        if !is_wanted(&entry.file_name().to_string_lossy())
            && let Ok(lock) = File::options().write(true).open(entry.path().join(LOCK_FILE))
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// `text` without the user, the password and the query of any URL in it.
pub fn without_credentials(text: &str) -> String {
    let clean = |word: &str| match word.split_once("://") {
        Some((scheme, after_scheme)) => {
            let kept = after_scheme.split('?').next().unwrap_or_default();
            let space = &after_scheme[after_scheme.trim_end().len().max(kept.len())..];
            srcdex_vcs::without_credentials(&format!("{scheme}://{kept}{space}"))
        }
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace).map(clean).collect()
}
