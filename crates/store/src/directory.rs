//! The index folder: opening a consistent view of it, and replacing that view atomically.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::container::{self, Container};
use crate::error::{At, Error, Result};
use crate::history::{self, CATALOG, COMMITS, History};
use crate::manifest::Manifest;
use crate::segment::{Segment, SegmentBuilder};
use crate::snapshot::Snapshot;
use crate::snapshot_patch::{self, Patch};
use crate::snapshot_writer::SnapshotWriter;

/// The folder in an index that holds copies of remote repositories. The store leaves it alone.
pub const MIRRORS: &str = "mirrors";
const MANIFEST: &str = "manifest";
const NEW_MANIFEST: &str = "manifest.new";
const LOCK: &str = "lock";
const SEGMENT: &str = "segment";
const SNAPSHOT: &str = "snapshot";
const NUMBERED: [&str; 4] = [SEGMENT, SNAPSHOT, CATALOG, COMMITS];

pub(crate) fn numbered(directory: &Path, number: u32, extension: &str) -> PathBuf {
    directory.join(format!("{number}.{extension}"))
}

/// The number of the file called `name`, if it is of one of these kinds.
fn number_of(name: &str, kinds: &[&str]) -> Option<u32> {
    let (number, extension) = name.split_once('.')?;
    number.parse().ok().filter(|_| kinds.contains(&extension))
}

/// Whether an index has been published in `directory`.
pub fn holds_index(directory: &Path) -> bool {
    directory.join(MANIFEST).exists()
}

/// A number that changes whenever a state is published in `directory`. It costs one system call.
pub fn publication_mark(directory: &Path) -> Option<u64> {
    let (metadata, mut hasher) = (directory.join(MANIFEST).metadata().ok()?, DefaultHasher::new());
    (metadata.len(), metadata.modified().ok()).hash(&mut hasher);
    #[cfg(unix)]
    std::os::unix::fs::MetadataExt::ino(&metadata).hash(&mut hasher);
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

/// Checks every checksum of one index file, and returns its size.
pub fn verify_file(path: &Path) -> Result<u64> {
    let file = Container::open(path)?;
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
}

impl Store {
    /// Reads the manifest alone.
    pub fn read_manifest(directory: &Path) -> Result<Manifest> {
        match Manifest::read(&directory.join(MANIFEST)) {
            Err(Error::Io { cause, .. })
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Err(Error::Missing(directory.to_owned()))
            }
            other => other,
        }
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

    fn open_files(directory: &Path, manifest: Manifest) -> Result<Store> {
        let open = |number, kind| Container::open_named(&numbered(directory, number, kind));
        let segments =
            manifest.segments.iter().map(|entry| Segment::new(entry, open(entry.number, SEGMENT)?));
        let snapshots = manifest
            .snapshots()
            .map(|entry| Ok(Snapshot::new(open(entry.number, SNAPSHOT)?.mapped_only())));
        let (segments, snapshots) =
            (segments.collect::<Result<_>>()?, snapshots.collect::<Result<_>>()?);
        let history = History::hold(directory, manifest.history)?;
        Ok(Store { manifest, segments, snapshots, history })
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
    next_number: AtomicU32,
    /// Released by the system, however the process ends.
    _lock: File,
}

impl StoreWriter {
    /// Locks `directory`, which must be an index, empty or absent.
    pub fn open(directory: &Path) -> Result<StoreWriter> {
        fs::create_dir_all(directory).at(directory)?;
        let names = file_names(directory)?;
        let is_ours = |name: &String| {
            [MANIFEST, NEW_MANIFEST, LOCK, MIRRORS].contains(&&**name)
                || number_of(name, &NUMBERED).is_some()
        };
        let has_lock = names.iter().any(|name| name == LOCK);
        let published = Store::read_manifest(directory);
        match &published {
            Ok(_) => {}
            Err(Error::Missing(_) | Error::Damaged { .. }) => {
                // The lock is the first file made, so it tells our debris from another's files.
                let mut others = names.iter().filter(|name| *name != "lost+found");
                if others.any(|name| !has_lock || !is_ours(name)) {
                    return Err(Error::Foreign(directory.to_owned()));
                }
            }
            Err(_) => published.map(drop)?,
        }
        let lock = take_lock(directory)?;
        // Numbers are never used twice: a reader may still be opening an older manifest's files.
        let published = Store::read_manifest(directory).map_or(0, |manifest| manifest.next_number);
        let on_disk =
            file_names(directory)?.iter().filter_map(|name| number_of(name, &NUMBERED)).max();
        let next_number = AtomicU32::new(published.max(on_disk.map_or(1, |n| n.saturating_add(1))));
        Ok(StoreWriter { directory: directory.to_owned(), next_number, _lock: lock })
    }

    /// The index folder.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The number and the path of a new file.
    pub(crate) fn new_file(&self, kind: &str) -> (u32, PathBuf) {
        let number = self.next_number.fetch_add(1, Relaxed);
        (number, numbered(&self.directory, number, kind))
    }

    /// Starts a segment whose content is compressed with `dictionary`.
    pub fn new_segment(&self, dictionary: &[u8]) -> Result<SegmentBuilder> {
        let number = self.next_number.fetch_add(1, Relaxed);
        SegmentBuilder::create(number, &numbered(&self.directory, number, SEGMENT), dictionary)
    }

    /// Waits until a finished segment is on disk, as it must be before it is published.
    pub fn sync_segment(&self, number: u32) -> Result<()> {
        container::sync(&numbered(&self.directory, number, SEGMENT))
    }

    /// Starts a snapshot.
    pub fn new_snapshot(&self) -> Result<SnapshotWriter> {
        let number = self.next_number.fetch_add(1, Relaxed);
        SnapshotWriter::create(number, &numbered(&self.directory, number, SNAPSHOT))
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
        let staged = self.directory.join(NEW_MANIFEST);
        manifest.write(&staged)?;
        container::sync(&staged)?;
        // The new files' names must be on disk before a manifest that names them, and that
        // manifest before the old files go.
        self.sync_directory()?;
        fs::rename(&staged, self.directory.join(MANIFEST)).at(&staged)?;
        self.sync_directory()?;
        self.remove_unnamed(&manifest)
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

fn file_names(directory: &Path) -> Result<Vec<String>> {
    let entries = fs::read_dir(directory).at(directory)?;
    entries
        .map(|entry| Ok(entry.at(directory)?.file_name().to_string_lossy().into_owned()))
        .collect()
}

fn take_lock(directory: &Path) -> Result<File> {
    let path = directory.join(LOCK);
    let mut lock =
        File::options().create(true).truncate(false).write(true).open(&path).at(&path)?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(TryLockError::Error(cause)) => return Err(Error::Io { path, cause }),
        Err(TryLockError::WouldBlock) => {
            let holder = fs::read_to_string(&path).unwrap_or_default().trim().to_owned();
            return Err(Error::Locked { directory: directory.to_owned(), holder });
        }
    }
    // Padded, so that it covers a longer id without the file being truncated.
    lock.write_all(format!("{:<10}\n", std::process::id()).as_bytes()).at(&path)?;
    Ok(lock)
}
