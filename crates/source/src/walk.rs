//! Listing a tree on several threads, with a record of everything that is left out.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bstr::{ByteSlice, ByteVec};
use parking_lot::Mutex;
use rayon::slice::ParallelSliceMut;
use srcdex_store::{Selection, Skip, SkipReason, Stamp};
use srcdex_vcs::EntryKind;

use crate::committed::{self, Committed};
use crate::exclusions::skip;
use crate::filter::{Decision, Filter, FolderKind, FolderRules, is_version_control};
use crate::read::stamp_of;
use crate::tracked::{SparseEntry, WorkTree};
use crate::{Error, Touched};

/// A regular file or a symbolic link.
pub struct FoundFile {
    /// Relative to the root, with `/` between its parts.
    pub path: Box<[u8]>,
    /// Its size, times and inode when it was listed.
    pub stamp: Stamp,
    /// Whether it is a file or a link.
    pub kind: FileKind,
    /// Set if it is in a bare repository inside the tree.
    pub committed: Option<Box<Committed>>,
}

/// The kinds of [`FoundFile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Its content is indexed.
    Regular,
    /// Only its name is indexed.
    Link,
}

impl FileKind {
    /// The kind of a file of some commit.
    pub fn of_entry(kind: EntryKind) -> FileKind {
        if kind == EntryKind::Symlink { FileKind::Link } else { FileKind::Regular }
    }
}

/// The contents of one part of a tree.
#[derive(Default)]
pub struct Listing {
    /// Ascending by path.
    pub files: Vec<FoundFile>,
    /// Everything else but folders and version control's own files.
    pub skips: Vec<Skip>,
    /// The folders that are work trees or bare repositories, unsorted. The root's path is empty.
    pub repositories: Vec<Vec<u8>>,
    /// The files that have other hard links, unsorted. A write through one of those causes no event
    /// in the file's own folder.
    pub hard_linked: Vec<Vec<u8>>,
}

impl Listing {
    fn append(&mut self, other: &mut Listing) {
        self.files.append(&mut other.files);
        self.skips.append(&mut other.skips);
        self.repositories.append(&mut other.repositories);
        self.hard_linked.append(&mut other.hard_linked);
    }
}

/// Where the file that an index knows as `path` is, under `root`.
pub fn path_of(root: &Path, path: &[u8]) -> PathBuf {
    if path.is_empty() { root.to_owned() } else { root.join(path.to_path_lossy()) }
}

/// A `relative` path as the index stores it, with `/` between its parts.
pub fn to_slash_path(relative: &Path) -> Vec<u8> {
    relative.iter().map(Vec::from_os_str_lossy).collect::<Vec<_>>().join(&b'/')
}

/// Lists a tree a part at a time, in the order of its paths, so that it need not fit in memory.
pub struct Walker<'a> {
    lister: Lister<'a>,
    /// Folders not yet listed, by their paths with a trailing slash, which sort as their files do.
    pending: BTreeMap<Vec<u8>, Folder>,
    /// Sorted files that are held back, because a pending folder may have files that sort earlier.
    buffered: Vec<FoundFile>,
    root_listing: Option<Listing>,
}

impl<'a> Walker<'a> {
    /// Starts a walk of `root` that follows no links and leaves out `excluded_folder`. Files are
    /// counted in `file_count`. With `touched`, only those paths are listed.
    pub fn new(
        root: &'a Path,
        selection: &Selection,
        excluded_folder: &'a Path,
        file_count: &'a AtomicU64,
        touched: Option<&'a Touched>,
    ) -> Result<Walker<'a>, Error> {
        let lister =
            Lister { filter: Filter::new(root, selection)?, excluded_folder, file_count, touched };
        let rules = lister.filter.rules_above();
        let repositories = touched.map(|touched| touched.repositories.clone()).unwrap_or_default();
        let mut root_listing = Listing { repositories, ..Listing::default() };
        let folders = lister.list(&Folder { path: Vec::new(), rules }, &mut root_listing);
        let folders = folders.map_err(|cause| Error::Root { path: root.to_owned(), cause })?;
        let pending = folders.into_iter().map(Folder::keyed).collect();
        Ok(Walker { lister, pending, buffered: Vec::new(), root_listing: Some(root_listing) })
    }

    /// Whether every file has been returned.
    pub fn is_done(&self) -> bool {
        self.root_listing.is_none() && self.pending.is_empty()
    }

    /// About `wanted` more files, perhaps none, which all come after those returned before.
    /// With one thread it works on the caller's; with more, on rayon's global pool.
    pub fn next_part(&mut self, wanted: usize, threads: usize) -> Listing {
        let folder_count = self.pending.len();
        let is_parallel = threads > 1 && folder_count > 0;
        let round = Mutex::new(Round {
            pending: &mut self.pending,
            listing: self.root_listing.take().unwrap_or_default(),
            wanted: wanted.max(1),
        });
        if is_parallel {
            rayon::scope(|scope| self.lister.spawn_tasks(folder_count, scope, &round));
        } else {
            while self.lister.list_next(&round).is_some() {}
        }
        let mut listing = round.into_inner().listing;
        listing.files.append(&mut self.buffered);
        if is_parallel {
            listing.files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
        } else {
            listing.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        }
        if let Some((next, _)) = self.pending.first_key_value() {
            let ready = listing.files.partition_point(|file| *file.path < **next);
            self.buffered = listing.files.split_off(ready);
        }
        listing
    }
}

struct Folder {
    path: Vec<u8>,
    /// The rules that it inherits.
    rules: FolderRules,
}

impl Folder {
    fn keyed(self) -> (Vec<u8>, Folder) {
        ([&self.path[..], b"/"].concat(), self)
    }
}

/// What the tasks of one [`Walker::next_part`] share.
struct Round<'a> {
    pending: &'a mut BTreeMap<Vec<u8>, Folder>,
    listing: Listing,
    /// How many more files are wanted.
    wanted: usize,
}

impl Round<'_> {
    fn next_folder(&mut self) -> Option<Folder> {
        if self.wanted == 0 {
            return None;
        }
        self.pending.pop_first().map(|(_, folder)| folder)
    }
}

struct Lister<'a> {
    filter: Filter,
    excluded_folder: &'a Path,
    file_count: &'a AtomicU64,
    touched: Option<&'a Touched>,
}

impl Lister<'_> {
    /// Spawns a task for each of `count` pending folders. A task is not tied to its folder but
    /// takes the first in path order, so that few files are found ahead of their part.
    fn spawn_tasks<'s>(&'s self, count: usize, scope: &rayon::Scope<'s>, round: &'s Mutex<Round>) {
        for _ in 0..count {
            scope.spawn(|scope| self.spawn_tasks(self.list_next(round).unwrap_or(0), scope, round));
        }
    }

    /// Lists the next folder, unless the round is over, and returns how many subfolders it queued.
    fn list_next(&self, round: &Mutex<Round>) -> Option<usize> {
        let folder = round.lock().next_folder()?;
        let mut listing = Listing::default();
        let children = self.list(&folder, &mut listing).unwrap_or_else(|error| {
            if error.kind() != io::ErrorKind::NotFound {
                listing.skips.push(skip(&folder.path, true, SkipReason::Unreadable, error));
            }
            Vec::new()
        });
        let child_count = children.len();
        let mut round = round.lock();
        round.pending.extend(children.into_iter().map(Folder::keyed));
        round.wanted = round.wanted.saturating_sub(listing.files.len());
        round.listing.append(&mut listing);
        Some(child_count)
    }

    /// Adds the files of one folder to `listing`, which has none yet, and returns its subfolders.
    fn list(&self, folder: &Folder, listing: &mut Listing) -> io::Result<Vec<Folder>> {
        let location = path_of(&self.filter.root, &folder.path);
        if location == self.excluded_folder {
            return Ok(Vec::new());
        }
        let with_name = |entry: io::Result<DirEntry>| entry.map(|entry| (entry.file_name(), entry));
        let entries = fs::read_dir(&location)?.map(with_name).collect::<io::Result<Vec<_>>>()?;
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let touched = self.touched.filter(|touched| !touched.covers(&folder.path));
        let rules = match self.filter.enter(&folder.path, &folder.rules, has) {
            FolderKind::Source(rules) => rules,
            FolderKind::Skipped(skip) => {
                listing.skips.push(skip);
                return Ok(Vec::new());
            }
            FolderKind::BareRepository(_) if touched.is_some() => return Ok(Vec::new()),
            FolderKind::BareRepository(repository) => {
                listing.repositories.push(folder.path.clone());
                let exclusions = &self.filter.exclusions;
                let listed = committed::list(repository.into(), &folder.path, exclusions, listing);
                return listed.map(|()| Vec::new()).map_err(io::Error::other);
            }
        };
        listing
            .repositories
            .extend(srcdex_vcs::MARKERS.into_iter().any(has).then(|| folder.path.clone()));
        let mut children = Vec::new();
        let mut has_skips = false;
        for (name, entry) in &entries {
            if is_version_control(name.as_encoded_bytes()) {
                continue;
            }
            let path = child_path(&folder.path, name);
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let is_wanted = touched.is_none_or(|touched| touched.paths.contains(&path));
            let is_ancestor = |touched: &Touched| is_folder && touched.has_path_below(&path);
            if !is_wanted && !touched.is_some_and(is_ancestor) {
                continue;
            }
            match self.filter.decide(&path, is_folder, &rules) {
                Decision::Include(Some(rules)) => children.push(Folder { path, rules }),
                Decision::Include(None) => add_file(entry, path, listing),
                Decision::Skip(skip) if is_wanted => {
                    listing.skips.push(skip);
                    has_skips = true;
                }
                Decision::Skip(_) => {}
            }
        }
        if let Some(work_tree) = &rules.work_tree {
            if work_tree.may_lack_paths {
                self.skip_missing(work_tree, &folder.path, &entries, listing);
            }
            if let Some(git_error) = work_tree.git_error()
                && has_skips
            {
                let detail = format!("its ignored files may be tracked: {git_error}");
                let path = child_path(&folder.path, ".git".as_ref());
                listing.skips.push(skip(&path, true, SkipReason::Unreadable, detail));
            }
        }
        self.file_count.fetch_add(listing.files.len() as u64, Relaxed);
        Ok(children)
    }

    /// Records what the repository has in `folder`, and its work tree lacks.
    fn skip_missing(
        &self,
        work_tree: &WorkTree,
        folder: &[u8],
        entries: &[(OsString, DirEntry)],
        listing: &mut Listing,
    ) {
        let location = path_of(&self.filter.root, folder);
        if entries.is_empty() && work_tree.has_submodule_at(&location) {
            listing.skips.push(skip(folder, true, SkipReason::NotCheckedOut, "a submodule"));
        }
        for SparseEntry { name, is_folder } in work_tree.sparse_entries(&location) {
            let path = child_path(folder, &name.to_os_str_lossy());
            let is_present = entries.iter().any(|(present, _)| present.as_encoded_bytes() == name);
            if !is_present && self.filter.exclusions.skip_of(&path, is_folder).is_none() {
                let detail = "outside the sparse checkout";
                listing.skips.push(skip(&path, is_folder, SkipReason::NotCheckedOut, detail));
            }
        }
    }
}

pub(crate) fn child_path(folder: &[u8], name: &OsStr) -> Vec<u8> {
    let separator: &[u8] = if folder.is_empty() { b"" } else { b"/" };
    [folder, separator, &Vec::from_os_str_lossy(name)].concat()
}

fn add_file(entry: &DirEntry, path: Vec<u8>, listing: &mut Listing) {
    match entry.metadata() {
        Ok(metadata) if metadata.is_file() || metadata.is_symlink() => {
            let kind = if metadata.is_symlink() { FileKind::Link } else { FileKind::Regular };
            let stamp = stamp_of(&metadata);
            #[cfg(unix)]
            if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
                listing.hard_linked.push(path.clone());
            }
            listing.files.push(FoundFile { path: path.into(), stamp, kind, committed: None });
        }
        Ok(_) => listing.skips.push(skip(&path, false, SkipReason::Special, "")),
        // It was deleted a moment ago, which is no loss.
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => listing.skips.push(skip(&path, false, SkipReason::Unreadable, error)),
    }
}
