//! The index folder: opening a consistent view of it, and replacing that view atomically.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::container::{self, Container};
use crate::error::{At, Error, Result};
use crate::format::{
    CATALOG, FileKind, MANIFEST, NUMBERED, PROJECT_LIST, SEGMENT, SETTINGS, SNAPSHOT,
};
use crate::history::{self, History};
use crate::lock::{self, LOCK, Lock};
use crate::manifest::Manifest;
use crate::mirrors::{self, MIRRORS};
use crate::recovery::{self, DAMAGE_MARK};
use crate::segment::{Segment, SegmentBuilder};
use crate::settings::{PROTECTED, STAGED_SETTINGS};
use crate::snapshot::Snapshot;
use crate::snapshot_patch::{self, Patch};
use crate::snapshot_writer::SnapshotWriter;

/// A file that is being written to replace another.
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

/// Whether `folder` is some index's, going by content as well as by names.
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
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    // Recursive, so that it is no error if another process was quicker.
    builder.recursive(true).create(folder).at(folder)
}

/// Makes sure that `directory` is an index's, before anything but an update writes into it.
pub fn claim(directory: &Path) -> Result<()> {
    match Store::read_manifest(directory) {
        Ok(_) => Ok(()),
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

/// Fails unless `directory` is an index, the remains of one, or empty. Names alone do not tell,
/// since other programs have a `manifest` and a `lock` too.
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
        is_container(name) || [LOCK, MIRRORS, DAMAGE_MARK, PROTECTED].contains(&&**name)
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
        #[cfg(unix)]
        std::os::unix::fs::MetadataExt::ino(&metadata).hash(&mut hasher);
    }
    Some(hasher.finish())
}

/// The files that `manifest` names, itself or through its catalog.
pub fn file_paths(directory: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    let catalog = manifest.history.map(|number| numbered(directory, number, CATALOG));
    let history = history::paths(directory, manifest.history);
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

/// One published state of an index. It stays whole whatever writers do later.
#[derive(Default)]
pub struct Store {
    /// What was published.
    pub manifest: Manifest,
    /// In the manifest's order.
    pub segments: Vec<Segment>,
    /// In the order of [`Manifest::snapshots`].
    pub snapshots: Vec<Snapshot>,
    /// Read only when it is asked for.
    pub history: History,
    /// The folder that it was opened in.
    pub directory: PathBuf,
}

impl Store {
    /// Reads the manifest alone.
    pub fn read_manifest(directory: &Path) -> Result<Manifest> {
        let path = directory.join(MANIFEST.name);
        let file = match Container::open_if_exists(&path, MANIFEST)? {
            Some(file) => file,
            None if !directory.join(PROJECT_LIST.name).exists() => {
                return Err(Error::Missing(directory.to_owned()));
            }
            // The list is written after the first manifest, so that is lost or was just published.
            None => Container::open_required(&path, MANIFEST)?,
        };
        let mut manifest = Manifest::read(&file)?;
        mirrors::set_roots(directory, manifest.sources_mut());
        Ok(manifest)
    }

    /// Opens the state that is published now.
    pub fn open(directory: &Path) -> Result<Store> {
        let mut manifest = Store::read_manifest(directory)?;
        loop {
            let error = match Store::open_files(directory, manifest.clone()) {
                Ok(store) => return Ok(store),
                Err(error) => error,
            };
            // A writer may have published, and removed a file, since the manifest was read.
            let newer = Store::read_manifest(directory)?;
            if newer == manifest {
                return Err(error);
            }
            manifest = newer;
        }
    }

    /// Opens the files that `manifest` names.
    pub fn open_files(directory: &Path, manifest: Manifest) -> Result<Store> {
        let open =
            |number, kind| Container::open_required(&numbered(directory, number, kind), kind);
        let segments =
            manifest.segments.iter().map(|entry| Segment::new(entry, open(entry.number, SEGMENT)?));
        let snapshots = manifest
            .snapshots()
            .map(|entry| Ok(Snapshot::new(open(entry.number, SNAPSHOT)?.close_descriptor())));
        let segments = segments.collect::<Result<_>>()?;
        let snapshots = snapshots.collect::<Result<_>>()?;
        let history = History::lock(directory, manifest.history)?;
        Ok(Store { manifest, segments, snapshots, history, directory: directory.to_owned() })
    }

    /// Takes what was read so far out of the process's memory.
    pub fn release_pages(&self) {
        self.segments.iter().for_each(Segment::release_pages);
        self.snapshots.iter().for_each(Snapshot::release_pages);
    }

    /// The position in [`Store::segments`] of the segment that `snapshot` knows as `number`.
    pub fn segment_position(&self, snapshot: &Snapshot, number: u32) -> Result<usize> {
        let position = self.segments.binary_search_by_key(&number, Segment::number);
        position.map_err(|_| snapshot.damaged("it names a segment that the manifest lacks"))
    }
}

/// The one writer of an index folder. What it writes is invisible until it is published.
pub struct StoreWriter {
    directory: PathBuf,
    /// Files with lower numbers are earlier writers'.
    pub(crate) first_number: u32,
    /// Files from this number on are its own, and in no manifest.
    first_unpublished: AtomicU32,
    next_number: AtomicU32,
    lock: Lock,
}

impl StoreWriter {
    /// Locks `directory`, which must be an index, empty or absent.
    pub fn open(directory: &Path) -> Result<StoreWriter> {
        create_private(directory)?;
        let published_number = || match Store::read_manifest(directory) {
            Err(Error::Missing(_) | Error::Damaged { .. }) => {
                ensure_index_folder(directory).map(|()| 0)
            }
            published => published.map(|manifest| manifest.next_number),
        };
        // Not even a lock goes into another's folder, or into an index of a later format.
        published_number()?;
        let lock = Lock::take(directory)?;
        // Numbers are never used twice: a reader may still be opening an older manifest's files.
        let on_disk =
            file_names(directory)?.iter().filter_map(|name| number_of(name, &NUMBERED)).max();
        let first_number = published_number()?.max(on_disk.map_or(1, |n| n.saturating_add(1)));
        Ok(StoreWriter {
            directory: directory.to_owned(),
            first_number,
            first_unpublished: first_number.into(),
            next_number: first_number.into(),
            lock,
        })
    }

    /// Whether the writer before it was killed.
    pub fn follows_crash(&self) -> bool {
        self.lock.was_abandoned
    }

    /// The index folder.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The number and the path of a new file.
    pub(crate) fn new_file(&self, kind: FileKind) -> (u32, PathBuf) {
        let number = self.next_number.fetch_add(1, Relaxed);
        (number, numbered(&self.directory, number, kind))
    }

    /// Starts a segment whose content is compressed with `dictionary`.
    pub fn new_segment(&self, dictionary: &[u8]) -> Result<SegmentBuilder> {
        let (number, path) = self.new_file(SEGMENT);
        SegmentBuilder::create(number, &path, dictionary)
    }

    /// Waits until a finished segment is on disk, as it must be before it is published.
    pub fn sync_segment(&self, number: u32) -> Result<()> {
        container::sync(&numbered(&self.directory, number, SEGMENT))
    }

    /// Starts a snapshot.
    pub fn new_snapshot(&self) -> Result<SnapshotWriter> {
        let (number, path) = self.new_file(SNAPSHOT);
        SnapshotWriter::create(number, &path)
    }

    /// Writes a snapshot that is `old` but for `patch`, and returns its number.
    pub fn patch_snapshot(&self, old: &Snapshot, patch: &Patch<'_>) -> Result<u32> {
        let (number, path) = self.new_file(SNAPSHOT);
        snapshot_patch::write(&path, old, patch).map(|()| number)
    }

    /// Makes `manifest` the state that readers open, and removes the files that it does not name.
    pub fn publish(&self, mut manifest: Manifest) -> Result<()> {
        manifest.next_number = self.next_number.load(Relaxed);
        manifest.segments.sort_by_key(|segment| segment.number);
        manifest.projects.sort_by(|a, b| a.source.name.cmp(&b.source.name));
        mirrors::set_roots(Path::new(""), manifest.sources_mut());
        let staged = self.directory.join(STAGED);
        manifest.write(&staged)?;
        // The new files' names must be on disk before a manifest that names them, and that
        // manifest before the old files go.
        self.sync_directory()?;
        self.first_unpublished.store(manifest.next_number, Relaxed);
        fs::rename(&staged, self.directory.join(MANIFEST.name)).at(&staged)?;
        self.sync_directory()?;
        self.remove_unnamed(&manifest)?;
        recovery::write_project_list(&self.directory, &manifest)
    }

    /// After a failure, removes what it has written and not published. Replaced files stay, since
    /// the manifest that replaced them may not be on disk.
    pub fn discard_unpublished(&self) {
        let first = self.first_unpublished.load(Relaxed);
        for name in file_names(&self.directory).unwrap_or_default() {
            if name == STAGED || number_of(&name, &NUMBERED).is_some_and(|number| number >= first) {
                let _ = fs::remove_file(self.directory.join(name));
            }
        }
    }

    /// Takes back [`mark_damaged`](crate::mark_damaged).
    pub fn mark_sound(&self) {
        // If it stays, the next update only checks the files again.
        let _ = fs::remove_file(self.directory.join(DAMAGE_MARK));
    }

    /// Removes the files that `published` does not name, but for history that a reader holds.
    pub fn remove_unnamed(&self, published: &Manifest) -> Result<()> {
        let named: HashSet<PathBuf> = code_paths(&self.directory, published).into_iter().collect();
        let names = file_names(&self.directory)?;
        history::remove_unused(&self.directory, &names, published.history);
        for name in names {
            let path = self.directory.join(&name);
            if number_of(&name, &[SEGMENT, SNAPSHOT]).is_some() && !named.contains(&path) {
                // Some systems keep a file that a reader has open. The next update tries again.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn sync_directory(&self) -> Result<()> {
        if cfg!(unix) {
            File::open(&self.directory).and_then(|folder| folder.sync_all()).at(&self.directory)?;
        }
        Ok(())
    }
}

pub(crate) fn file_names(directory: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(directory).at(directory)?;
    entries
        .map(|entry| Ok(entry.at(directory)?.file_name().to_string_lossy().into_owned()))
        .collect()
}
