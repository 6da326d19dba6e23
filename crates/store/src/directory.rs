//! The index folder: the names of its files, and telling it from other folders.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::container::{self, Container};
use crate::error::{At, Error, Result};
use crate::format::{CATALOG, FileKind, MANIFEST, PROJECT_LIST, SEGMENT, SETTINGS, SNAPSHOT};
use crate::lock::{self, LOCK};
use crate::recovery::DAMAGE_MARK;
use crate::settings::{PROTECTED, STAGED_SETTINGS};
use crate::{MIRRORS, Manifest, StateCache, history};

/// The next manifest or project list, until it is renamed into place.
pub(crate) const STAGED: &str = "manifest.new";

pub(crate) fn numbered(directory: &Path, number: u32, kind: FileKind) -> PathBuf {
    directory.join(format!("{number}.{}", kind.name))
}

/// The number of the file called `name`, if it is of one of these kinds.
pub(crate) fn number_of(name: &str, kinds: &[FileKind]) -> Option<u32> {
    kinds.iter().find_map(|kind| kind.number_in(name))
}

/// Whether an index has been published in `directory`.
pub fn holds_index(directory: &Path) -> bool {
    directory.join(MANIFEST.name).exists() || directory.join(PROJECT_LIST.name).exists()
}

/// Whether `folder` holds an index, judged by content as well as by names. `has` says whether the
/// folder has an entry of some name.
pub fn is_index_folder(folder: &Path, has: impl Fn(&str) -> bool) -> bool {
    let is_index = |name: &str| has(name) && container::has_magic(&folder.join(name));
    has(LOCK) && [MANIFEST.name, SETTINGS.name].into_iter().any(is_index)
}

/// Makes a folder that only its owner can enter. One that exists keeps its mode.
pub fn create_private(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    folder.parent().map_or(Ok(()), fs::create_dir_all).at(folder)?;
    srcdex_os::create_private_folder(folder).at(folder)
}

/// Creates or validates the index folder, before anything but an update writes into it.
pub fn ensure_index(directory: &Path) -> Result<()> {
    match Manifest::check(directory) {
        Ok(()) => Ok(()),
        Err(Error::Damaged { .. }) => ensure_index_folder(directory),
        Err(Error::Missing(_)) => {
            create_private(directory)?;
            ensure_index_folder(directory)?;
            let lock = directory.join(LOCK);
            File::options().create(true).append(true).open(&lock).map(drop).at(&lock)
        }
        Err(other) => Err(other),
    }
}

/// The folder in an index that holds a server's sessions. The store never touches its content.
pub const ACCOUNTS: &str = "accounts";

/// Fails unless `directory` is an index, the remains of one, or empty. Names are not enough, since
/// other programs have a `manifest` and a `lock` too.
pub(crate) fn ensure_index_folder(directory: &Path) -> Result<()> {
    let mut names = file_names(directory)?;
    names.retain(|name| name != "lost+found");
    let is_container =
        |name: &String| FileKind::of(name).is_some() || name == STAGED || name == STAGED_SETTINGS;
    let has_magic = |name: &String| container::has_magic(&directory.join(name));
    let is_blank = |name: &String| {
        name == MIRRORS || directory.join(name).metadata().is_ok_and(|file| file.len() == 0)
    };
    let is_index_name = |name: &String| {
        is_container(name) || [LOCK, MIRRORS, ACCOUNTS, DAMAGE_MARK, PROTECTED].contains(&&**name)
    };
    // The lock is the first file made. A power cut may leave every file empty.
    let is_index = names.is_empty()
        || names.iter().any(|name| is_container(name) && has_magic(name))
        || names.iter().any(|name| name == LOCK)
            && names.iter().all(is_index_name)
            && (names.iter().all(is_blank) || lock::is_signed(directory));
    if is_index { Ok(()) } else { Err(Error::Foreign(directory.to_owned())) }
}

/// A number that changes whenever a state is published in `directory`, or its settings change.
/// It reads no file.
pub fn publication_mark(directory: &Path) -> Option<u64> {
    let manifest = directory.join(MANIFEST.name).metadata().ok()?;
    let settings = directory.join(SETTINGS.name).metadata().ok();
    let mut hasher = DefaultHasher::new();
    for metadata in [manifest].into_iter().chain(settings) {
        (metadata.len(), metadata.modified().ok()).hash(&mut hasher);
        srcdex_os::inode(&metadata).hash(&mut hasher);
    }
    Some(hasher.finish())
}

/// The files that `manifest` names, itself or through its catalog.
pub fn file_paths(directory: &Path, manifest: &Manifest, cache: &StateCache) -> Vec<PathBuf> {
    let catalog = manifest.history.map(|number| numbered(directory, number, CATALOG));
    let history = history::paths(directory, manifest.history, cache);
    [code_paths(directory, manifest), history.unwrap_or(Vec::from_iter(catalog))].concat()
}

fn code_paths(directory: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    let segments = manifest.segments.iter().map(|entry| numbered(directory, entry.number, SEGMENT));
    let snapshots = manifest.snapshots().map(|entry| numbered(directory, entry.number, SNAPSHOT));
    segments.chain(snapshots).collect()
}

/// The manifest, with the list of its projects and the settings if there are any.
pub fn root_paths(directory: &Path) -> Vec<PathBuf> {
    let others = [PROJECT_LIST, SETTINGS].map(|kind| directory.join(kind.name));
    let others = others.into_iter().filter(|path| path.exists());
    [directory.join(MANIFEST.name)].into_iter().chain(others).collect()
}

/// Checks every checksum of one index file, and returns its size.
pub fn verify_file(path: &Path) -> Result<u64> {
    let kind = path.file_name().and_then(|name| FileKind::of(name.to_str()?));
    let file =
        Container::open_required(path, kind.ok_or_else(|| Error::Foreign(path.to_owned()))?)?;
    file.verify().map(|()| file.file_bytes())
}

pub(crate) fn file_names(directory: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(directory).at(directory)?;
    entries
        .map(|entry| Ok(entry.at(directory)?.file_name().to_string_lossy().into_owned()))
        .collect()
}
