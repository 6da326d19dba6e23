//! Writing new files into an index, and publishing them atomically.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::container::{Container, ContainerWriter};
use crate::directory::{STAGED, ensure_index_folder, file_names, number_of, numbered};
use crate::error::{At, Error, Result};
use crate::format::{FileKind, MANIFEST, NUMBERED, SEGMENT, SNAPSHOT};
use crate::lock::Lock;
use crate::recovery::{self, DAMAGE_MARK};
use crate::segment::{SegmentBuilder, TableMemory};
use crate::{Manifest, Patch, Snapshot, SnapshotWriter, StateCache, Store};
use crate::{container, create_private, history, mirrors, snapshot_patch};

/// The one writer of an index folder, or the writer of a draft. What it writes is invisible until
/// it is published.
pub struct StoreWriter {
    directory: PathBuf,
    /// Files with lower numbers come from earlier writers.
    pub(crate) first_number: u32,
    /// Files from this number on come from this writer, and are in no manifest yet.
    first_unpublished: AtomicU32,
    next_number: AtomicU32,
    mode: Mode,
    cache: StateCache,
}

enum Mode {
    Durable(Lock),
    /// Holds the new files by their numbers. They have no names, so they vanish with the process.
    Draft(Mutex<HashMap<u32, File>>),
}

impl StoreWriter {
    /// Locks `directory`, which must be an index, empty or absent.
    pub fn open(directory: &Path, cache: &StateCache) -> Result<StoreWriter> {
        create_private(directory)?;
        StoreWriter::lock(directory, false, cache)
    }

    /// Locks a folder that exists, for an update that no user has asked for. Other writers can tell
    /// that, and wait for it.
    pub fn open_in_background(directory: &Path, cache: &StateCache) -> Result<StoreWriter> {
        StoreWriter::lock(directory, true, cache)
    }

    /// Starts a draft: a state that follows `base`, and that only this process sees. It takes no
    /// lock and waits for no disk. [`StoreWriter::open_draft`] ends it.
    pub fn draft(base: &Store) -> StoreWriter {
        let first_number = base.manifest.next_number;
        StoreWriter::new(&base.directory, first_number, Mode::Draft(Mutex::default()))
    }

    fn new(directory: &Path, first_number: u32, mode: Mode) -> StoreWriter {
        StoreWriter {
            directory: directory.to_owned(),
            first_number,
            first_unpublished: first_number.into(),
            next_number: first_number.into(),
            mode,
            cache: StateCache::default(),
        }
    }

    fn lock(directory: &Path, is_background: bool, cache: &StateCache) -> Result<StoreWriter> {
        let published_number = || match cache.manifest(directory) {
            Err(Error::Missing(_) | Error::Damaged { .. }) => {
                ensure_index_folder(directory).map(|()| 0)
            }
            published => published.map(|manifest| manifest.next_number),
        };
        // Check before locking, so that no lock file is left in a foreign folder or a newer index.
        published_number()?;
        let lock = Lock::take(directory, is_background)?;
        // Numbers are never used twice: a reader may still be opening an older manifest's files.
        let on_disk =
            file_names(directory)?.iter().filter_map(|name| number_of(name, &NUMBERED)).max();
        let first_number = published_number()?.max(on_disk.map_or(1, |n| n.saturating_add(1)));
        Ok(StoreWriter {
            cache: cache.clone(),
            ..StoreWriter::new(directory, first_number, Mode::Durable(lock))
        })
    }

    /// What it reads the index through.
    pub fn cache(&self) -> &StateCache {
        &self.cache
    }

    /// The manifest that is published.
    pub fn manifest(&self) -> Result<Manifest> {
        self.cache.manifest(&self.directory)
    }

    /// The state that is published.
    pub fn published(&self) -> Result<Store> {
        self.cache.open(&self.directory)
    }

    /// Whether the previous writer was killed.
    pub fn follows_crash(&self) -> bool {
        matches!(&self.mode, Mode::Durable(lock) if lock.was_abandoned)
    }

    /// The index folder.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Starts a new file, and returns it with its number.
    pub(crate) fn new_file(&self, kind: FileKind) -> Result<(u32, ContainerWriter)> {
        let number = self.next_number.fetch_add(1, Relaxed);
        let path = numbered(&self.directory, number, kind);
        let Mode::Draft(files) = &self.mode else {
            return Ok((number, ContainerWriter::create(&path, kind)?));
        };
        let file = tempfile::tempfile_in(&self.directory).at(&self.directory)?;
        files.lock().insert(number, file.try_clone().at(&path)?);
        Ok((number, ContainerWriter::for_draft(file, &path, kind)))
    }

    /// Starts a segment whose content is compressed with `dictionary`.
    pub fn new_segment(
        &self,
        dictionary: &[u8],
        used_memory: Option<TableMemory>,
    ) -> Result<SegmentBuilder> {
        let (number, out) = self.new_file(SEGMENT)?;
        SegmentBuilder::new(number, out, dictionary, used_memory)
    }

    /// Waits until a finished segment is on disk, as it must be before it is published.
    pub fn sync_segment(&self, number: u32) -> Result<()> {
        match self.mode {
            Mode::Durable(_) => container::sync(&numbered(&self.directory, number, SEGMENT)),
            Mode::Draft(_) => Ok(()),
        }
    }

    /// Starts a snapshot.
    pub fn new_snapshot(&self) -> Result<SnapshotWriter> {
        let (number, out) = self.new_file(SNAPSHOT)?;
        SnapshotWriter::new(number, out)
    }

    /// Writes a snapshot that is `old` with `patch` applied, and returns its number.
    pub fn patch_snapshot(&self, old: &Snapshot, patch: &Patch<'_>) -> Result<u32> {
        let (number, out) = self.new_file(SNAPSHOT)?;
        snapshot_patch::write(out, old, patch).map(|()| number)
    }

    /// Opens the state that `manifest` describes, from the files of `base` and those of this draft.
    pub fn open_draft(self, base: &Store, mut manifest: Manifest) -> Result<Store> {
        manifest.next_number = self.next_number.load(Relaxed);
        manifest.sort();
        let open = |number, kind| {
            let path = numbered(&self.directory, number, kind);
            let file = match &self.mode {
                Mode::Draft(files) => files.lock().remove(&number),
                Mode::Durable(_) => None,
            };
            match file {
                Some(file) => Container::of_file(file, &path, kind),
                None => Err(Error::Damaged { path, what: "it is missing" }),
            }
        };
        base.successor(manifest, |_| true, open)
    }

    /// Makes `manifest` the state that readers open, and removes the files that it does not name.
    pub fn publish(&self, mut manifest: Manifest) -> Result<()> {
        manifest.next_number = self.next_number.load(Relaxed);
        manifest.sort();
        mirrors::set_roots(&self.directory, manifest.mirrors_mut());
        let in_memory = manifest.clone();
        mirrors::set_roots(Path::new(""), manifest.mirrors_mut());
        let staged = self.directory.join(STAGED);
        manifest.write(&staged)?;
        // The new files' names must be on disk before a manifest that names them, and that
        // manifest before the old files go.
        self.sync_directory()?;
        self.first_unpublished.store(manifest.next_number, Relaxed);
        fs::rename(&staged, self.directory.join(MANIFEST.name)).at(&staged)?;
        self.cache.close_replaced(&in_memory);
        self.cache.put_manifest(&self.directory, in_memory);
        self.sync_directory()?;
        self.remove_unnamed(&manifest)?;
        recovery::write_project_list(&self.directory, &manifest)
    }

    /// After a failure, removes the unpublished files. Replaced files stay, since the manifest that
    /// replaced them may not be on disk.
    pub fn discard_unpublished(&self) {
        let first = self.first_unpublished.load(Relaxed);
        for name in file_names(&self.directory).unwrap_or_default() {
            if name == STAGED || number_of(&name, &NUMBERED).is_some_and(|number| number >= first) {
                let _ = fs::remove_file(self.directory.join(name));
            }
        }
    }

    /// Undoes [`mark_damaged`](crate::mark_damaged).
    pub fn clear_damage_mark(&self) {
        // If it stays, the next update only checks the files again.
        let _ = fs::remove_file(self.directory.join(DAMAGE_MARK));
    }

    /// Removes the files that `published` does not name, except history that a reader has locked.
    pub fn remove_unnamed(&self, published: &Manifest) -> Result<()> {
        let segments = published.segments.iter().map(|entry| entry.number);
        let live: HashSet<u32> =
            segments.chain(published.snapshots().map(|entry| entry.number)).collect();
        let names = file_names(&self.directory)?;
        history::remove_unused(&self.directory, &names, published.history, &self.cache);
        for name in names {
            if number_of(&name, &[SEGMENT, SNAPSHOT]).is_some_and(|number| !live.contains(&number))
            {
                // Some systems cannot remove an open file. The next update tries again.
                let _ = fs::remove_file(self.directory.join(name));
            }
        }
        Ok(())
    }

    fn sync_directory(&self) -> Result<()> {
        srcdex_os::sync_folder(&self.directory).at(&self.directory)
    }
}
