//! Listing a tree on several threads, with a record of everything that is left out.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::io;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use bstr::{ByteSlice, ByteVec};
use srcdex_store::{Selection, Skip, SkipReason, Stamp};

use crate::ignores::Ignores;
use crate::read::stamp_of;
use crate::{Error, Exclusions, Touched};

/// Version control keeps its own files under these names.
pub(crate) const VERSION_CONTROL: [&str; 7] =
    [".git", ".hg", ".svn", ".bzr", ".jj", ".repo", ".bk"];

/// A regular file.
#[derive(Debug)]
pub struct FoundFile {
    /// Relative to the root, with `/` between its parts.
    pub path: Box<[u8]>,
    /// How it stood when it was listed.
    pub stamp: Stamp,
}

/// What a part of a tree holds.
#[derive(Debug, Default)]
pub struct Listing {
    /// Ascending by path.
    pub files: Vec<FoundFile>,
    /// Everything else but folders and version control's own files.
    pub skips: Vec<Skip>,
    /// The folders that hold a `.git`, in no order. The root's path is empty.
    pub repositories: Vec<Vec<u8>>,
}

impl Listing {
    fn absorb(&mut self, other: Listing) {
        self.files.extend(other.files);
        self.skips.extend(other.skips);
        self.repositories.extend(other.repositories);
    }

    fn skip(&mut self, path: Vec<u8>, reason: SkipReason, detail: impl ToString) {
        self.skips.push(Skip { path, reason, detail: detail.to_string() });
    }
}

/// Where the file that an index knows as `path` is, under `root`.
pub fn path_of(root: &Path, path: &[u8]) -> PathBuf {
    if path.is_empty() { root.to_owned() } else { root.join(path.to_path_lossy()) }
}

/// Lists a tree a part at a time, in the order of its paths, so that it need not fit in memory.
pub struct Walker<'a> {
    walk: Walk<'a>,
    /// The folders that wait, by what the paths in them start with.
    waiting: BTreeMap<Vec<u8>, Folder>,
    /// Ascending. They were found, but a waiting folder may hold some that come before.
    early: Vec<FoundFile>,
    top: Option<Listing>,
}

impl<'a> Walker<'a> {
    /// Starts on `root`. It follows no links, and leaves out the folder `avoid`. Files count in `found`.
    /// With `only`, it lists just those parts.
    pub fn new(
        root: &'a Path,
        selection: &Selection,
        avoid: &'a Path,
        found: &'a AtomicU64,
        only: Option<&'a Touched>,
    ) -> Result<Walker<'a>, Error> {
        let walk = Walk { root, avoid, exclusions: Exclusions::new(selection)?, found, only };
        let ignores = (!selection.no_ignore).then(|| Ignores::above(root));
        let mut top = Listing::default();
        top.repositories.extend(only.iter().flat_map(|only| only.repositories.iter().cloned()));
        let folders = walk.list(&Folder { path: Vec::new(), ignores }, &mut top);
        let folders = folders.map_err(|cause| Error::Root { path: root.to_owned(), cause })?;
        let waiting = folders.into_iter().map(Folder::keyed).collect();
        Ok(Walker { walk, waiting, early: Vec::new(), top: Some(top) })
    }

    /// Whether every file has been given.
    pub fn is_done(&self) -> bool {
        self.top.is_none() && self.waiting.is_empty()
    }

    /// About `wanted` more files, perhaps none, which all come after those given before.
    pub fn next_part(&mut self, wanted: usize, threads: usize) -> Listing {
        let mut listing = self.top.take().unwrap_or_default();
        let waiting = std::mem::take(&mut self.waiting);
        let threads = if waiting.is_empty() { 1 } else { threads };
        let state = Mutex::new(State { waiting, busy: 0, wanted: wanted.max(1) });
        let queue = Queue { state, changed: Condvar::new() };
        let walk = &self.walk;
        std::thread::scope(|scope| {
            let helpers: Vec<_> =
                (1..threads).map(|_| scope.spawn(|| walk.drain(&queue))).collect();
            let own = walk.drain(&queue);
            let joined = helpers.into_iter().map(|helper| helper.join());
            let parts = joined.map(|part| part.unwrap_or_else(|panic| resume_unwind(panic)));
            parts.chain([own]).for_each(|part| listing.absorb(part));
        });
        self.waiting = queue.state.into_inner().unwrap_or_else(PoisonError::into_inner).waiting;
        listing.files.append(&mut self.early);
        listing.files.sort_by(|a, b| a.path.cmp(&b.path));
        if let Some((next, _)) = self.waiting.first_key_value() {
            self.early =
                listing.files.split_off(listing.files.partition_point(|file| *file.path < **next));
        }
        listing
    }
}

struct Folder {
    path: Vec<u8>,
    /// The rules of its parent, unless rules are off.
    ignores: Option<Ignores>,
}

impl Folder {
    fn keyed(self) -> (Vec<u8>, Folder) {
        ([&self.path[..], b"/"].concat(), self)
    }
}

struct State {
    waiting: BTreeMap<Vec<u8>, Folder>,
    /// The number of folders being listed.
    busy: usize,
    /// How many more files are wanted.
    wanted: usize,
}

struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

impl Queue {
    fn take(&self) -> Option<Folder> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let state =
            self.changed.wait_while(state, |state| state.waiting.is_empty() && state.busy > 0);
        let state = &mut *state.unwrap_or_else(PoisonError::into_inner);
        let (_, folder) = (state.wanted > 0).then(|| state.waiting.pop_first())??;
        state.busy += 1;
        Some(folder)
    }

    fn finish(&self, files: usize, children: Vec<Folder>) {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.waiting.is_empty() {
            self.changed.notify_all();
        }
        state.waiting.extend(children.into_iter().map(Folder::keyed));
        (state.busy, state.wanted) = (state.busy - 1, state.wanted.saturating_sub(files));
    }
}

struct Walk<'a> {
    root: &'a Path,
    avoid: &'a Path,
    exclusions: Exclusions,
    found: &'a AtomicU64,
    only: Option<&'a Touched>,
}

impl Walk<'_> {
    fn drain(&self, queue: &Queue) -> Listing {
        let mut listing = Listing::default();
        while let Some(folder) = queue.take() {
            let before = listing.files.len();
            let children = self.list(&folder, &mut listing).unwrap_or_else(|error| {
                if error.kind() != io::ErrorKind::NotFound {
                    listing.skip([&folder.path[..], b"/"].concat(), SkipReason::Unreadable, error);
                }
                Vec::new()
            });
            queue.finish(listing.files.len() - before, children);
        }
        listing.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        listing
    }

    /// Adds the files of one folder to `listing`, and returns its folders.
    fn list(&self, folder: &Folder, listing: &mut Listing) -> io::Result<Vec<Folder>> {
        let location = path_of(self.root, &folder.path);
        if location == self.avoid {
            return Ok(Vec::new());
        }
        let entries =
            fs::read_dir(&location)?.map(|entry| entry.map(|entry| (entry.file_name(), entry)));
        let entries: Vec<(OsString, DirEntry)> = entries.collect::<io::Result<_>>()?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let ignores = folder.ignores.as_ref().map(|outer| outer.entering(&location, has));
        listing.repositories.extend(has(".git").then(|| folder.path.clone()));
        let only = self.only.filter(|only| !only.covers(&folder.path));
        let (mut children, files_before) = (Vec::new(), listing.files.len());
        for (name, entry) in
            entries.iter().filter(|(name, _)| !VERSION_CONTROL.iter().any(|own| name == own))
        {
            let mut path = child_path(&folder.path, name);
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let is_wanted = only.is_none_or(|only| only.paths.contains(&path));
            if !(is_wanted || is_folder && only.is_some_and(|only| only.is_reached_through(&path)))
            {
                continue;
            }
            if let Some(rule) =
                self.exclusions.rule_against(&path, || entry.path(), is_folder, ignores.as_ref())
            {
                path.extend(is_folder.then_some(b'/'));
                if is_wanted {
                    listing.skip(path, SkipReason::Ignored, rule);
                }
            } else if is_folder {
                children.push(Folder { path, ignores: ignores.clone() });
            } else {
                add_file(entry, path, listing);
            }
        }
        self.found.fetch_add((listing.files.len() - files_before) as u64, Relaxed);
        Ok(children)
    }
}

pub(crate) fn child_path(folder: &[u8], name: &OsStr) -> Vec<u8> {
    let separator: &[u8] = if folder.is_empty() { b"" } else { b"/" };
    [folder, separator, &Vec::from_os_str_lossy(name)].concat()
}

fn add_file(entry: &DirEntry, path: Vec<u8>, listing: &mut Listing) {
    match entry.metadata() {
        Ok(metadata) if metadata.is_file() => {
            listing.files.push(FoundFile { path: path.into(), stamp: stamp_of(&metadata) });
        }
        Ok(metadata) if metadata.is_symlink() => {
            let target = fs::read_link(entry.path()).unwrap_or_default();
            listing.skip(path, SkipReason::Symlink, format_args!("to {}", target.display()));
        }
        Ok(_) => listing.skip(path, SkipReason::Special, ""),
        // It was deleted a moment ago, which is no loss.
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => listing.skip(path, SkipReason::Unreadable, error),
    }
}
