//! Listing a tree on several threads, with a record of everything that is left out.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use bstr::{ByteSlice, ByteVec};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use srcdex_store::{Selection, Skip, SkipReason, Stamp};

use crate::Error;
use crate::ignores::Ignores;
use crate::read::stamp_of;

/// Version control keeps its own files under these names.
const VERSION_CONTROL: [&str; 7] = [".git", ".hg", ".svn", ".bzr", ".jj", ".repo", ".bk"];

/// A regular file.
#[derive(Debug)]
pub struct FoundFile {
    /// Relative to the root, with `/` between its parts.
    pub path: Box<[u8]>,
    /// How it stood when it was listed.
    pub stamp: Stamp,
}

/// What a tree holds.
#[derive(Debug, Default)]
pub struct Listing {
    /// Ascending by path.
    pub files: Vec<FoundFile>,
    /// Everything else but folders and version control's own files.
    pub skips: Vec<Skip>,
}

impl Listing {
    fn skip(&mut self, path: Vec<u8>, reason: SkipReason, detail: impl ToString) {
        self.skips.push(Skip { path, reason, detail: detail.to_string() });
    }
}

/// Where the file that an index knows as `path` is, under `root`.
pub fn path_of(root: &Path, path: &[u8]) -> PathBuf {
    if path.is_empty() { root.to_owned() } else { root.join(path.to_path_lossy()) }
}

/// Lists `root`, following no links and leaving out the folder `avoid`. Files count in `found`.
pub fn list_folder(
    root: &Path,
    selection: &Selection,
    avoid: &Path,
    threads: usize,
    found: &AtomicU64,
) -> Result<Listing, Error> {
    let mut exclusions = GitignoreBuilder::new(root);
    for glob in &selection.excludes {
        exclusions.add_line(None, glob).map_err(Error::Exclusion)?;
    }
    let walk =
        Walk { root, avoid, exclusions: exclusions.build().map_err(Error::Exclusion)?, found };
    let ignores = (!selection.no_ignore).then(|| Ignores::above(root));
    let mut listing = Listing::default();
    let top = walk.list(&Folder { path: Vec::new(), ignores }, &mut listing);
    let waiting = top.map_err(|cause| Error::Root { path: root.to_owned(), cause })?;

    let queue = Queue { state: Mutex::new((waiting, 0)), changed: Condvar::new() };
    std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(|| walk.drain(&queue))).collect();
        let own = walk.drain(&queue);
        let joined = helpers.into_iter().map(|helper| helper.join());
        for part in joined
            .map(|part| part.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain([own])
        {
            listing.files.extend(part.files);
            listing.skips.extend(part.skips);
        }
    });
    listing.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(listing)
}

struct Folder {
    path: Vec<u8>,
    /// The rules of its parent, unless rules are off.
    ignores: Option<Ignores>,
}

struct Queue {
    /// The folders that wait, and the number being listed.
    state: Mutex<(Vec<Folder>, usize)>,
    changed: Condvar,
}

impl Queue {
    fn take(&self) -> Option<Folder> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let state =
            self.changed.wait_while(state, |(waiting, busy)| waiting.is_empty() && *busy > 0);
        let (waiting, busy) = &mut *state.unwrap_or_else(PoisonError::into_inner);
        waiting.pop().inspect(|_| *busy += 1)
    }

    fn finish(&self, children: Vec<Folder>) {
        let (waiting, busy) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if waiting.is_empty() {
            self.changed.notify_all();
        }
        waiting.extend(children);
        *busy -= 1;
    }
}

struct Walk<'a> {
    root: &'a Path,
    avoid: &'a Path,
    exclusions: Gitignore,
    found: &'a AtomicU64,
}

impl Walk<'_> {
    fn drain(&self, queue: &Queue) -> Listing {
        let mut listing = Listing::default();
        while let Some(folder) = queue.take() {
            queue.finish(self.list(&folder, &mut listing).unwrap_or_else(|error| {
                if error.kind() != io::ErrorKind::NotFound {
                    listing.skip([&folder.path[..], b"/"].concat(), SkipReason::Unreadable, error);
                }
                Vec::new()
            }));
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
        let (mut children, files_before) = (Vec::new(), listing.files.len());
        for (name, entry) in
            entries.iter().filter(|(name, _)| !VERSION_CONTROL.iter().any(|own| name == own))
        {
            let mut path = child_path(&folder.path, name);
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if let Some(rule) = self.rule_against(entry, is_folder, ignores.as_ref()) {
                path.extend(is_folder.then_some(b'/'));
                listing.skip(path, SkipReason::Ignored, rule);
            } else if is_folder {
                children.push(Folder { path, ignores: ignores.clone() });
            } else {
                add_file(entry, path, listing);
            }
        }
        self.found.fetch_add((listing.files.len() - files_before) as u64, Relaxed);
        Ok(children)
    }

    fn rule_against(
        &self,
        entry: &DirEntry,
        is_folder: bool,
        ignores: Option<&Ignores>,
    ) -> Option<String> {
        if !self.exclusions.is_empty()
            && let ignore::Match::Ignore(glob) = self.exclusions.matched(entry.path(), is_folder)
        {
            return Some(format!("--exclude {}", glob.original()));
        }
        ignores?.rule_against(|| entry.path(), is_folder)
    }
}

fn child_path(folder: &[u8], name: &OsStr) -> Vec<u8> {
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
