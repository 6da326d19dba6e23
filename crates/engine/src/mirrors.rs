//! Copies of remote repositories, in the index's folder.
//!
//! `mirrors/PROJECT` holds the bare repository `git`; `fetched`, which has the URL and the time of
//! the last fetch that worked; `fault`, if one has failed since; and `lock`. Fetching takes that
//! lock and not the index's, so a slow server holds no update back.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fmt, io};

use srcdex_store::{MIRRORS, Store, StoreWriter};

use crate::{Failure, Project, Result, StoreError, parallel};

const REPOSITORY: &str = "git";
const FETCHED: &str = "fetched";
const FAULT: &str = "fault";
const LOCK: &str = "lock";
pub(crate) const FETCHES_AT_ONCE: usize = 4;

/// A remote repository to keep a copy of.
#[derive(Clone, PartialEq)]
pub struct Mirror {
    /// The name of its project.
    pub project: String,
    /// It may hold credentials, and is never stored.
    pub url: String,
    /// How long a copy stays fresh.
    pub refresh: Duration,
}

/// How a project's copy of its remote repository stands.
#[derive(Clone, Debug)]
pub struct MirrorState {
    /// When it was last fetched.
    pub fetched_at: Option<SystemTime>,
    /// Why the last attempt failed, if it did.
    pub fault: Option<String>,
}

impl fmt::Debug for Mirror {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Mirror({}, {})", self.project, without_credentials(&self.url))
    }
}

impl<'a> Project<'a> {
    /// The URL that it is a mirror of, without credentials.
    pub fn remote(&self) -> Option<&'a str> {
        self.entry.source.remote.as_deref()
    }

    /// Whether its copy is still that of an earlier URL, since no fetch of the present one worked.
    pub fn mirrors_another(&self) -> bool {
        let fetched = fs::read_to_string(self.root().with_file_name(FETCHED));
        self.remote().is_some_and(|url| fetched.is_ok_and(|fetched| fetched != url))
    }

    /// None unless it is a mirror.
    pub fn mirror_state(&self) -> Option<MirrorState> {
        let folder = self.remote().and(self.root().parent())?;
        let fault = fs::read_to_string(folder.join(FAULT)).ok();
        Some(MirrorState { fetched_at: fetched_at(folder), fault })
    }
}

fn fetched_at(folder: &Path) -> Option<SystemTime> {
    folder.join(FETCHED).metadata().and_then(|file| file.modified()).ok()
}

impl Mirror {
    /// Where the copy is, for the index in `directory`: its project's root.
    pub fn root(&self, directory: &Path) -> PathBuf {
        self.folder(directory).join(REPOSITORY)
    }

    fn folder(&self, directory: &Path) -> PathBuf {
        directory.join(MIRRORS).join(&self.project)
    }

    pub(crate) fn is_due(&self, directory: &Path) -> bool {
        let folder = self.folder(directory);
        let age = fetched_at(&folder).and_then(|time| time.elapsed().ok());
        age.is_none_or(|age| age >= self.refresh)
            || fs::read_to_string(folder.join(FETCHED)).ok() != Some(without_credentials(&self.url))
            || folder.join(FAULT).exists()
            || !self.root(directory).exists()
    }

    /// Fetches, unless another process does so first.
    pub(crate) fn fetch(&self, directory: &Path) -> Option<Failure> {
        let folder = self.folder(directory);
        let locked = || {
            fs::create_dir_all(&folder)?;
            let lock = File::create(folder.join(LOCK))?;
            lock.lock()?;
            if !self.is_due(directory) {
                return Ok(None);
            }
            self.fetch_into(&folder)
        };
        let reason =
            locked().unwrap_or_else(|cause| Some(format!("{}: {cause}", folder.display())));
        reason.map(|reason| Failure { project: self.project.clone(), reason })
    }

    /// Returns what git had against it.
    fn fetch_into(&self, folder: &Path) -> io::Result<Option<String>> {
        for entry in folder.read_dir()?.flatten() {
            // What a clone that was interrupted left behind.
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        if let Err(error) = srcdex_vcs::mirror(&self.url, &folder.join(REPOSITORY)) {
            let reason = without_credentials(&error.to_string());
            return fs::write(folder.join(FAULT), &reason).map(|()| Some(reason));
        }
        let _ = fs::remove_file(folder.join(FAULT));
        fs::write(folder.join(FETCHED), without_credentials(&self.url)).map(|()| None)
    }
}

/// Fetches those of `mirrors` that are due.
pub(crate) fn fetch_due(directory: &Path, mirrors: &[Mirror]) -> Result<Vec<Failure>> {
    let due: Vec<&Mirror> = mirrors.iter().filter(|mirror| mirror.is_due(directory)).collect();
    if due.is_empty() {
        return Ok(Vec::new());
    }
    claim(directory)?;
    let outcomes = parallel::map(FETCHES_AT_ONCE, due.len(), |at| Ok(due[at].fetch(directory)))?;
    Ok(outcomes.into_iter().flatten().collect())
}

/// Makes sure that `directory` is an index's, before a mirror is put into it.
pub(crate) fn claim(directory: &Path) -> Result<()> {
    match Store::read_manifest(directory) {
        Ok(_) => {}
        Err(StoreError::Damaged { .. }) => srcdex_store::ensure_ours(directory)?,
        Err(_) => drop(StoreWriter::open(directory)?),
    }
    Ok(())
}

/// Deletes the mirrors that are not wanted, unless they are being fetched. A later update tries again.
pub(crate) fn remove_unwanted(writer: &StoreWriter, is_wanted: impl Fn(&str) -> bool) {
    for entry in writer.directory().join(MIRRORS).read_dir().into_iter().flatten().flatten() {
        if !is_wanted(&entry.file_name().to_string_lossy())
            && let Ok(lock) = File::open(entry.path().join(LOCK))
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// `text` without the user, the password and the query of any URL in it.
pub fn without_credentials(text: &str) -> String {
    let clean = |word: &str| match word.split_once("://") {
        Some((scheme, rest)) => {
            let kept = rest.split('?').next().unwrap_or_default();
            let space = &rest[rest.trim_end().len().max(kept.len())..];
            srcdex_vcs::without_credentials(&format!("{scheme}://{kept}{space}"))
        }
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace).map(clean).collect()
}
