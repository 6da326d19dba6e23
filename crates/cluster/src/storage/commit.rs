//! From an index on the disk to a shard's next head. Files are uploaded first, and count for nothing
//! until a head names them, so a writer may be killed at any moment.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use srcdex_indexer::shards::MIRROR_STATE;
use srcdex_reader::Index;
use srcdex_service::sharded::{Directory, ShardId};
use srcdex_store::{MIRRORS, Store};

use super::file_cache::hash_of;
use super::small_files::SmallFile;
use super::{Bucket, Head, StoredFile, each_transfer, files_folder};

/// The step from one head to the next.
pub struct Commit<'a> {
    pub(super) bucket: &'a Bucket,
    pub(super) shard: ShardId,
    pub(super) previous: &'a Head,
    /// Its files, by their hashes.
    stored: HashMap<&'a str, &'a StoredFile>,
    /// For files on their way.
    pub(super) scratch: &'a Path,
}

impl<'a> Commit<'a> {
    pub fn new(
        bucket: &'a Bucket,
        shard: ShardId,
        previous: &'a Head,
        scratch: &'a Path,
    ) -> Commit<'a> {
        let stored = previous.all_files().map(|file| (&file.hash[..], file)).collect();
        Commit { bucket, shard, previous, stored, scratch }
    }

    /// Uploads the file at `path`, unless the last head has its content.
    pub(super) fn store(&self, name: String, path: &Path) -> Result<StoredFile> {
        let hash = hash_of(path)?;
        if let Some(&known) = self.stored.get(&hash[..]) {
            return Ok(StoredFile { name, ..known.clone() });
        }
        let file = StoredFile {
            name,
            generation: self.previous.generation + 1,
            hash,
            bytes: path.metadata()?.len(),
        };
        self.bucket.upload(&file.location(self.shard), path).map(|()| file)
    }

    /// Uploads the index in `folder`, which began as that of the last head. The mirrors and repositories
    /// are those of the index in `sources`, and only those of the `read` projects are looked at.
    pub fn upload(&self, folder: &Path, sources: &Path, read: &BTreeSet<String>) -> Result<Head> {
        let manifest = Store::read_manifest(folder)?;
        let name_of =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let unchanged = HashMap::<&str, _>::from_iter(
            self.previous.files.iter().map(|file| (&file.name[..], file)),
        );
        // A file with a number is never written again.
        let numbered = srcdex_store::file_paths(folder, &manifest, &Default::default());
        let mut files = each_transfer(&numbered, |path| match unchanged.get(&name_of(path)[..]) {
            Some(&file) => Ok(file.clone()),
            None => self.store(name_of(path), path),
        })?;
        files.extend(each_transfer(&srcdex_store::root_paths(folder), |path| {
            self.store(name_of(path), path)
        })?);

        let mirrored = manifest.projects.iter().filter(|project| project.source.remote.is_some());
        let state_files = mirrored.flat_map(|project| {
            MIRROR_STATE.map(|name| format!("{}/{name}", project.source.mirror_name()))
        });
        let mirrors = Vec::from_iter(
            state_files.filter_map(|name| SmallFile::read(&sources.join(MIRRORS), name)),
        );
        // The directory tells of these too.
        mirrors.iter().try_for_each(|file| file.write(&folder.join(MIRRORS)))?;

        let index = Index::open(folder)?;
        let repositories = self.upload_repositories(&index, sources, read)?;
        let mut head = Head {
            files,
            mirrors,
            repositories,
            directory: Directory::of(&index)?,
            ..self.previous.clone()
        };
        if head != *self.previous {
            head.generation += 1;
        }
        let named = HashSet::<String>::from_iter(head.all_files().map(StoredFile::object));
        let replaced = self
            .previous
            .all_files()
            .map(StoredFile::object)
            .filter(|object| !named.contains(object));
        head.retired.extend(replaced.map(|object| (object, Timestamp::now())));
        Ok(head)
    }
}

impl Head {
    /// Forgets the objects that were retired over `age` ago. Returns whether there were any.
    pub fn expire(&mut self, age: Duration) -> bool {
        let is_old = |_: &String, since: &mut Timestamp| {
            Timestamp::now().duration_since(*since).as_secs_f64() > age.as_secs_f64()
        };
        self.retired.extract_if(.., is_old).count() > 0
    }

    /// Deletes the objects that this head, which was committed, neither names nor has retired. Those of
    /// a later generation stay, so this is right however long ago it was committed.
    pub fn collect_garbage(&self, bucket: &Bucket, shard: ShardId) -> Result<()> {
        let kept = HashSet::<String>::from_iter(
            self.all_files().map(StoredFile::object).chain(self.retired.keys().cloned()),
        );
        for object in bucket.list(&files_folder(shard))? {
            let name = object.location.filename().unwrap_or_default();
            let generation = name.split('-').next().and_then(|number| number.parse::<u64>().ok());
            if generation.is_some_and(|generation| generation <= self.generation)
                && !kept.contains(name)
            {
                bucket.delete(object.location.as_ref())?;
            }
        }
        Ok(())
    }
}
