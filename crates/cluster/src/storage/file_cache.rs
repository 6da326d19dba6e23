//! Files from the store on this machine's disk, named by their hashes. An index or a repository is
//! put together from hard links to them, so that a new state fetches only what is new.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use parking_lot::Mutex;
use srcdex_os::Canonical;
use srcdex_service::sharded::ShardId;

use super::small_files::{inside, names_in};
use super::{Bucket, StoredFile, each_transfer};

/// The folder of one role in a cache. Only one process uses it, and all in it can be fetched again.
pub struct RoleFolder {
    pub path: PathBuf,
    _lock: File,
}

impl RoleFolder {
    pub fn open(cache: &Path, role: &str) -> Result<RoleFolder> {
        let path = cache.join(format!("srcdex-{role}"));
        srcdex_store::create_private(&path)?;
        let lock = File::create(path.join("lock"))
            .with_context(|| format!("cannot write in {}", path.display()))?;
        lock.try_lock().map_err(|_| {
            anyhow!("another {role} uses {}; give each its own --cache", cache.display())
        })?;
        Ok(RoleFolder { path: path.canonical()?, _lock: lock })
    }

    /// A folder in it, without what an earlier process left there.
    pub fn emptied(&self, name: &str) -> Result<PathBuf> {
        let folder = self.path.join(name);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(folder)
    }
}

pub struct FileCache {
    bucket: Arc<Bucket>,
    folder: PathBuf,
    /// Where files are until they are whole.
    scratch: PathBuf,
    /// The hashes that this process has checked. A crash may have cut a file that an earlier one left.
    verified: Mutex<HashSet<String>>,
}

pub(super) fn hash_of(path: &Path) -> std::io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_string())
}

impl FileCache {
    pub fn open(bucket: Arc<Bucket>, role: &RoleFolder, name: &str) -> Result<FileCache> {
        let folder = role.path.join(name);
        fs::create_dir_all(&folder)?;
        Ok(FileCache {
            bucket,
            folder,
            scratch: role.emptied(&format!("{name}.partial"))?,
            verified: Mutex::default(),
        })
    }

    fn fetch(&self, shard: ShardId, file: &StoredFile) -> Result<PathBuf> {
        let path = inside(&self.folder, &file.hash)?;
        let is_verified = self.verified.lock().contains(&file.hash);
        if !(is_verified && path.exists() || hash_of(&path).is_ok_and(|hash| hash == file.hash)) {
            let location = file.location(shard);
            let staged = tempfile::NamedTempFile::new_in(&self.scratch)?;
            let hash = self.bucket.download(&location, staged.as_file())?;
            ensure!(hash.to_string() == file.hash, "`{location}` in the store is damaged");
            staged.persist(&path)?;
        }
        self.verified.lock().insert(file.hash.clone());
        Ok(path)
    }

    /// Puts `files` into `folder`, which lacks them.
    pub fn link_into(&self, shard: ShardId, files: &[StoredFile], folder: &Path) -> Result<()> {
        let link = |file: &StoredFile| {
            let path = inside(folder, &file.name)?;
            fs::hard_link(self.fetch(shard, file)?, &path)
                .with_context(|| format!("cannot write {}", path.display()))
        };
        each_transfer(files, link).map(drop)
    }

    /// Keeps the `files` of `folder` that were made here. Whichever cannot be kept is fetched later.
    pub fn adopt(&self, files: &[StoredFile], folder: &Path) {
        for file in files {
            if fs::hard_link(folder.join(&file.name), self.folder.join(&file.hash)).is_ok() {
                self.verified.lock().insert(file.hash.clone());
            }
        }
    }

    /// Deletes all but `wanted`. A folder that links to one keeps it.
    pub fn retain<'a>(&self, wanted: impl Iterator<Item = &'a StoredFile>) {
        let wanted = HashSet::<&str>::from_iter(wanted.map(|file| &file.hash[..]));
        self.verified.lock().retain(|hash| wanted.contains(&hash[..]));
        for name in names_in(&self.folder).iter().filter(|name| !wanted.contains(&name[..])) {
            let _ = fs::remove_file(self.folder.join(name));
        }
    }
}
