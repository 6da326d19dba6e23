//! A searcher's copies of git repositories. One is fetched ahead while there is room, and otherwise
//! when it is first needed, in the place of those that were used least recently.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;
use bstr::ByteSlice;
use parking_lot::Mutex;
use srcdex_api::{CancelToken, ErrorKind};
use srcdex_reader::RepositoryCopies;
use srcdex_service::sharded::ShardId;
use tempfile::TempDir;

use crate::Cluster;
use crate::storage::small_files::inside;
use crate::storage::{FileCache, Head, RoleFolder, StoredCheckout, StoredFile, StoredRepository};

/// Git may still be reading a copy that was handed out this long ago.
const IN_USE: Duration = Duration::from_secs(10 * 60);
/// How long a new state waits for its repositories before it is served.
const PREFETCH_WAIT: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub struct RepositoryCache {
    files: FileCache,
    folder: PathBuf,
    limit: u64,
    /// By a hash of their content.
    copies: Mutex<HashMap<blake3::Hash, Arc<RepositoryCopy>>>,
}

struct RepositoryCopy {
    files: Vec<StoredFile>,
    /// None until it is asked for.
    used_at: Mutex<Option<Instant>>,
    /// None inside if it could not be fetched.
    top: OnceLock<Option<TempDir>>,
}

impl RepositoryCopy {
    fn is_idle(&self) -> bool {
        self.top.get().is_some() && self.used_at.lock().is_none_or(|time| time.elapsed() > IN_USE)
    }
}

/// The repositories of one state of a shard.
struct ShardRepositories {
    cache: Arc<RepositoryCache>,
    shard: ShardId,
    head: Arc<Head>,
    /// By project and folder: the positions of its repository and its checkout.
    positions: HashMap<(String, Vec<u8>), (usize, usize)>,
}

fn checkouts(head: &Head) -> impl Iterator<Item = (&StoredRepository, &StoredCheckout)> {
    head.repositories.iter().flat_map(|repository| {
        repository.checkouts.iter().map(move |checkout| (repository, checkout))
    })
}

fn key_of(repository: &StoredRepository, checkout: &StoredCheckout) -> blake3::Hash {
    blake3::hash(
        &serde_json::to_vec(&(
            &repository.refs,
            &repository.packs,
            &checkout.content,
            &checkout.prefix,
        ))
        .unwrap_or_default(),
    )
}

/// The size of `files`, where one that comes twice is stored once.
fn total_bytes<'a>(files: impl Iterator<Item = &'a StoredFile>) -> u64 {
    HashMap::<&str, u64>::from_iter(files.map(|file| (&file.hash[..], file.bytes))).values().sum()
}

impl RepositoryCache {
    pub fn open(cluster: &Cluster, role: &RoleFolder, limit: u64) -> Result<Arc<RepositoryCache>> {
        let files = FileCache::open(Arc::clone(&cluster.bucket), role, "packs")?;
        Ok(Arc::new(RepositoryCache {
            files,
            folder: role.emptied("repositories")?,
            limit,
            copies: Mutex::default(),
        }))
    }

    /// Also starts to fetch them.
    pub fn of_shard(
        self: &Arc<Self>,
        shard: ShardId,
        head: &Arc<Head>,
    ) -> Arc<dyn RepositoryCopies> {
        let (sender, finished) = mpsc::channel::<()>();
        let (cache, prefetched) = (Arc::clone(self), Arc::clone(head));
        std::thread::spawn(move || {
            cache.prefetch(shard, &prefetched);
            drop(sender);
        });
        let _ = finished.recv_timeout(PREFETCH_WAIT);

        let mut positions = HashMap::new();
        for (outer, repository) in head.repositories.iter().enumerate() {
            for (inner, checkout) in repository.checkouts.iter().enumerate() {
                positions
                    .insert((checkout.project.clone(), checkout.folder.clone()), (outer, inner));
            }
        }
        Arc::new(ShardRepositories {
            cache: Arc::clone(self),
            shard,
            head: Arc::clone(head),
            positions,
        })
    }

    fn prefetch(&self, shard: ShardId, head: &Head) {
        let copies = Vec::from_iter(self.copies.lock().values().cloned());
        let mut present = HashSet::<&str>::from_iter(
            copies.iter().flat_map(|copy| &copy.files).map(|file| &file.hash[..]),
        );
        let mut used = total_bytes(copies.iter().flat_map(|copy| &copy.files));
        for (repository, checkout) in checkouts(head) {
            let needed =
                total_bytes(repository.files().filter(|file| !present.contains(&file.hash[..])));
            if used + needed <= self.limit {
                used += needed;
                present.extend(repository.files().map(|file| &file.hash[..]));
                if let (copy, true) = self.entry(repository, checkout) {
                    self.fetch(&copy, shard, repository, checkout);
                }
            }
        }
    }

    /// A copy, and whether it is new, so that the caller must fetch it.
    fn entry(
        &self,
        repository: &StoredRepository,
        checkout: &StoredCheckout,
    ) -> (Arc<RepositoryCopy>, bool) {
        let mut is_new = false;
        let mut copies = self.copies.lock();
        let copy = copies.entry(key_of(repository, checkout)).or_insert_with(|| {
            is_new = true;
            Arc::new(RepositoryCopy {
                files: repository.files().cloned().collect(),
                used_at: Mutex::default(),
                top: OnceLock::new(),
            })
        });
        (Arc::clone(copy), is_new)
    }

    fn fetch(
        &self,
        copy: &RepositoryCopy,
        shard: ShardId,
        repository: &StoredRepository,
        checkout: &StoredCheckout,
    ) {
        let assemble = || {
            let top = tempfile::tempdir_in(&self.folder)?;
            self.files.link_into(shard, &copy.files, &checkout.content.create(top.path())?)?;
            fs::create_dir_all(inside(top.path(), checkout.prefix.to_path_lossy())?)?;
            anyhow::Ok(top)
        };
        let top = assemble().inspect_err(|error| {
            tracing::warn!("cannot fetch the repository of {}: {error:#}", checkout.project);
            self.copies.lock().remove(&key_of(repository, checkout));
        });
        copy.top.get_or_init(|| top.ok());
    }

    /// Deletes the idle copies that are of no state in `heads`.
    pub fn keep_current(&self, heads: &BTreeMap<ShardId, Arc<Head>>) {
        let current = heads.values().flat_map(|head| checkouts(head));
        let current = HashSet::<_>::from_iter(
            current.map(|(repository, checkout)| key_of(repository, checkout)),
        );
        self.copies.lock().retain(|key, copy| current.contains(key) || !copy.is_idle());
        self.evict();
    }

    /// Deletes idle copies until the others fit, and then the files that none has.
    fn evict(&self) {
        let mut copies = self.copies.lock();
        let mut idle = Vec::from_iter(
            copies
                .iter()
                .filter(|(_, copy)| copy.is_idle())
                .map(|(&key, copy)| (*copy.used_at.lock(), key)),
        );
        idle.sort_by_key(|&(used_at, _)| used_at);
        for (_, key) in idle {
            if total_bytes(copies.values().flat_map(|copy| &copy.files)) <= self.limit {
                break;
            }
            copies.remove(&key);
        }
        self.files.retain(copies.values().flat_map(|copy| &copy.files));
    }
}

impl RepositoryCopies for ShardRepositories {
    fn locate(
        &self,
        project: &str,
        folder: &[u8],
        cancel: Option<&CancelToken>,
    ) -> srcdex_reader::Result<Option<PathBuf>> {
        let Some(&(outer, inner)) = self.positions.get(&(project.to_owned(), folder.to_vec()))
        else {
            return Ok(None);
        };
        let repository = &self.head.repositories[outer];
        let checkout = &repository.checkouts[inner];
        let (copy, is_new) = self.cache.entry(repository, checkout);
        *copy.used_at.lock() = Some(Instant::now());
        if is_new {
            // It goes on after the request's deadline, so that a later request finds it.
            let (cache, copy, shard, head) =
                (Arc::clone(&self.cache), Arc::clone(&copy), self.shard, Arc::clone(&self.head));
            std::thread::spawn(move || {
                cache.evict();
                let repository = &head.repositories[outer];
                cache.fetch(&copy, shard, repository, &repository.checkouts[inner]);
            });
        }
        loop {
            match copy.top.get() {
                Some(Some(top)) => {
                    return Ok(Some(top.path().join(checkout.prefix.to_path_lossy())));
                }
                Some(None) => {
                    return Err(ErrorKind::Unavailable
                        .with(format!(
                            "the repository of {project} cannot be fetched from the store now"
                        ))
                        .into());
                }
                None if cancel.is_some_and(CancelToken::is_cancelled) => {
                    return Err(srcdex_reader::Error::Cancelled);
                }
                None => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }
}
