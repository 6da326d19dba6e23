//! Writing new files into an index, and publishing them atomically.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::directory::{STAGED, code_paths, ensure_index_folder, file_names, number_of, numbered};
use crate::error::{At, Error, Result};
use crate::format::{FileKind, MANIFEST, NUMBERED, SEGMENT, SNAPSHOT};
use crate::lock::Lock;
use crate::recovery::{self, DAMAGE_MARK};
use crate::segment::SegmentBuilder;
use crate::{Manifest, Patch, Snapshot, SnapshotWriter, Store};
use crate::{container, create_private, history, mirrors, snapshot_patch};

/// The one writer of an index folder. What it writes is invisible until it is published.
pub struct StoreWriter {
    directory: PathBuf,
    /// Files with lower numbers come from earlier writers.
    pub(crate) first_number: u32,
    /// Files from this number on come from this writer, and are in no manifest yet.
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
        // Check before locking, so that no lock file is left in a foreign folder or a newer index.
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

    /// Whether the previous writer was killed.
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

    /// Writes a snapshot that is `old` with `patch` applied, and returns its number.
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
        let live_paths: HashSet<PathBuf> =
            code_paths(&self.directory, published).into_iter().collect();
        let names = file_names(&self.directory)?;
        history::remove_unused(&self.directory, &names, published.history);
        for name in names {
            let path = self.directory.join(&name);
            if number_of(&name, &[SEGMENT, SNAPSHOT]).is_some() && !live_paths.contains(&path) {
                // Some systems cannot remove an open file. The next update tries again.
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
