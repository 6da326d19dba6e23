//! Reading and writing objects. A conditional put is the only fence between writers.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::{StreamExt, TryStreamExt};
use object_store::{
    Error, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, UpdateVersion,
    WriteMultipart,
};
use tokio::runtime::Handle;

use super::each_transfer;
use crate::block_on;

/// For an object that is read or written whole.
const TIMEOUT: Duration = Duration::from_secs(20);
/// A larger file is sent in parts of this size. S3 takes up to 10,000.
const PART_BYTES: usize = 16 << 20;
const PARTS_AT_ONCE: usize = 2;
/// How many writers race in [`Bucket::check_conditional_puts`], and for how many objects. A store may
/// let each writer of one object wait for a second.
const RACERS: usize = 3;
const RACES: usize = 8;

pub struct Bucket {
    store: Box<dyn ObjectStore>,
    runtime: Handle,
}

pub struct Object {
    pub bytes: Vec<u8>,
    /// Its ETag.
    pub version: String,
}

/// Each of the library's errors repeats its cause, so only the innermost is told.
fn failure(verb: &str, name: &str, error: impl Into<anyhow::Error>) -> anyhow::Error {
    anyhow!("cannot {verb} `{name}` in the store: {}", error.into().root_cause())
}

impl Bucket {
    pub fn new(store: Box<dyn ObjectStore>, runtime: Handle) -> Bucket {
        Bucket { store, runtime }
    }

    fn wait<T>(&self, verb: &str, name: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = block_on(&self.runtime, async { tokio::time::timeout(TIMEOUT, work).await });
        outcome
            .unwrap_or_else(|_| Err(anyhow!("no answer within {TIMEOUT:?}")))
            .map_err(|error| failure(verb, name, error))
    }

    /// None if there is no such object.
    pub fn get(&self, name: &str) -> Result<Option<Object>> {
        self.get_if_changed(name, None)
    }

    /// None too if it still has `version`.
    pub fn get_if_changed(&self, name: &str, version: Option<&str>) -> Result<Option<Object>> {
        self.wait("read", name, async {
            let options = GetOptions::new().with_if_none_match(version);
            let answer = match self.store.get_opts(&name.into(), options).await {
                Err(Error::NotFound { .. } | Error::NotModified { .. }) => return Ok(None),
                other => other?,
            };
            let version = answer.meta.e_tag.clone().context("it has no ETag")?;
            Ok(Some(Object { bytes: answer.bytes().await?.into(), version }))
        })
    }

    pub fn put(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.wait("write", name, async {
            Ok(self.store.put(&name.into(), bytes.into()).await.map(drop)?)
        })
    }

    async fn try_put(&self, name: &str, bytes: &[u8], version: Option<&str>) -> Result<()> {
        let update = |version: &str| {
            PutMode::Update(UpdateVersion { e_tag: Some(version.to_owned()), version: None })
        };
        let mode = version.map_or(PutMode::Create, update);
        Ok(self.store.put_opts(&name.into(), bytes.to_vec().into(), mode.into()).await.map(drop)?)
    }

    /// Writes an object if it still has `version`, or without one if it does not exist. Returns
    /// false if another writer came first.
    pub fn put_if(&self, name: &str, bytes: &[u8], version: Option<&str>) -> Result<bool> {
        let Err(error) = self.wait("write", name, self.try_put(name, bytes, version)) else {
            return Ok(true);
        };
        // A loser may get a 500, and a winner a time-out. Only the object tells.
        match self.get(name)? {
            Some(now) if now.bytes == bytes => Ok(true),
            Some(now) if Some(&now.version[..]) != version => Ok(false),
            _ => Err(error),
        }
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        self.wait("delete", name, async {
            match self.store.delete(&name.into()).await {
                Err(Error::NotFound { .. }) => Ok(()),
                other => Ok(other?),
            }
        })
    }

    /// The objects at any depth below `folder`.
    pub fn list(&self, folder: &str) -> Result<Vec<ObjectMeta>> {
        let listing = block_on(&self.runtime, async {
            self.store.list(Some(&folder.into())).try_collect().await
        });
        listing.map_err(|error| failure("list", folder, error))
    }

    /// Deletes those of them that were written more than `age` ago.
    pub fn prune(&self, folder: &str, age: Duration) -> Result<()> {
        let now = jiff::Timestamp::now().as_second();
        let is_old = |object: &&ObjectMeta| {
            now.saturating_sub(object.last_modified.timestamp()) > age.as_secs() as i64
        };
        self.list(folder)?
            .iter()
            .filter(is_old)
            .try_for_each(|object| self.delete(object.location.as_ref()))
    }

    pub fn upload(&self, name: &str, path: &Path) -> Result<()> {
        let upload = async {
            let file = File::open(path)?;
            let next_part = || {
                let mut part = Vec::new();
                (&file).take(PART_BYTES as u64).read_to_end(&mut part).map(|_| part)
            };
            let mut part = next_part()?;
            if part.len() < PART_BYTES {
                return anyhow::Ok(self.store.put(&name.into(), part.into()).await.map(drop)?);
            }
            let mut writer = WriteMultipart::new_with_chunk_size(
                self.store.put_multipart(&name.into()).await?,
                PART_BYTES,
            );
            while !part.is_empty() {
                writer.wait_for_capacity(PARTS_AT_ONCE).await?;
                writer.put(part.into());
                part = next_part()?;
            }
            Ok(writer.finish().await.map(drop)?)
        };
        block_on(&self.runtime, upload).map_err(|error| failure("write", name, error))
    }

    /// Copies an object to `file`, and returns its hash.
    pub fn download(&self, name: &str, mut file: &File) -> Result<blake3::Hash> {
        let download = async {
            let mut pieces = self.store.get(&name.into()).await?.into_stream();
            let mut hasher = blake3::Hasher::new();
            while let Some(piece) = pieces.next().await.transpose()? {
                hasher.update(&piece);
                file.write_all(&piece)?;
            }
            anyhow::Ok(hasher.finalize())
        };
        block_on(&self.runtime, download).map_err(|error| failure("read", name, error))
    }

    /// Fails if two conditional puts of one version can both win, since commits would then be lost.
    pub fn check_conditional_puts(&self) -> Result<()> {
        let names = [(); RACES].map(|()| format!("probes/{}", uuid::Uuid::new_v4()));
        let probe = |name: &String| {
            // The first race is to create it, and the second to replace it.
            let outcome = self.race(name, "first").and_then(|()| self.race(name, "second"));
            outcome.and(self.delete(name))
        };
        each_transfer(&names, probe).map(drop)
    }

    fn race(&self, name: &str, label: &str) -> Result<()> {
        let version = self.get(name)?.map(|object| object.version);
        let contents = Vec::from_iter((0..RACERS).map(|racer| format!("{label} {racer}")));
        let puts = contents
            .iter()
            .map(|content| self.try_put(name, content.as_bytes(), version.as_deref()));
        let outcomes = block_on(&self.runtime, futures_util::future::join_all(puts));
        let winners = outcomes.iter().filter(|outcome| outcome.is_ok()).count();
        ensure!(
            winners < 2,
            "this store let {winners} conditional puts of one object win, so it would lose commits"
        );
        match (winners, outcomes.first()) {
            (0, Some(Err(error))) => {
                bail!("the store took no conditional put: {}", error.root_cause())
            }
            _ => Ok(()),
        }
    }
}
