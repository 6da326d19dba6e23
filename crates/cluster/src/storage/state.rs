//! What a cluster keeps in its bucket.
//!
//! | Object | Holds | Written |
//! |---|---|---|
//! | `layout` | a [`Layout`] | conditionally |
//! | `shards/N/head` | a [`Head`]; writing it is the commit | conditionally |
//! | `shards/N/files/GENERATION-HASH` | a file of an index, or of a repository | once |
//! | `forges` | the forges' lists of repositories | by any indexer |
//! | `jobs/` | what fronts ask for, and how it ended | see `jobs.rs` |
//! | `accounts/` | sessions, tokens and a key | by fronts |
//!
//! The first two are JSON with a `format`. As with an index, a later release must read what an earlier
//! one wrote: add a field with a default, or else raise [`FORMAT`].

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use srcdex_service::sharded::{Directory, ShardId};
use srcdex_vcs::PortableCheckout;

use super::small_files::SmallFile;
use super::{Bucket, Object};

const FORMAT: u32 = 1;
pub const LAYOUT: &str = "layout";
pub const FORGES: &str = "forges";
pub const NO_CLUSTER: &str = "the store holds no cluster; check --store, or run `srcdex cluster init` or `srcdex cluster import`";

pub fn head_name(shard: ShardId) -> String {
    format!("shards/{shard}/head")
}

pub fn files_folder(shard: ShardId) -> String {
    format!("shards/{shard}/files")
}

/// Which shard has each project, and which pool each shard.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// A shard has a head before it is listed here.
    pub pools: BTreeMap<ShardId, String>,
    /// The lowest number that no shard has had.
    pub next_shard: ShardId,
    /// A name stays after its project is gone, since its shard may remember a deletion.
    pub projects: BTreeMap<String, ShardId>,
    /// The projects that their shards do not have yet.
    pub waiting: BTreeSet<String>,
}

/// One state of a shard.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// It grows whenever the content changes. At 0 there is no index yet.
    pub generation: u64,
    /// When all its projects were last compared with their sources.
    pub checked_at: Timestamp,
    /// A hash of what was asked of it then.
    pub plan: String,
    pub files: Vec<StoredFile>,
    /// How the last fetch of each mirror went.
    pub mirrors: Vec<SmallFile>,
    pub repositories: Vec<StoredRepository>,
    pub directory: Directory,
    /// The objects that earlier heads named, and since when none has.
    pub retired: BTreeMap<String, Timestamp>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredFile {
    /// Its path in an index or a git folder.
    pub name: String,
    /// The generation that it was uploaded for. So an object that was retired is never named again.
    pub generation: u64,
    /// BLAKE3, in hexadecimal.
    pub hash: String,
    pub bytes: u64,
}

/// A git repository, as far as history needs it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredRepository {
    /// Another key means other objects, so that no pack is kept.
    pub key: String,
    /// `packed-refs`, and perhaps `shallow`.
    pub refs: Vec<StoredFile>,
    /// Each pack, and then its index. The oldest comes first.
    pub packs: Vec<StoredFile>,
    /// The `packed-refs` that the oldest pack was made for.
    pub base_refs: Option<StoredFile>,
    pub checkouts: Vec<StoredCheckout>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredCheckout {
    pub project: String,
    pub folder: Vec<u8>,
    /// The same folder, from the top of the repository.
    pub prefix: Vec<u8>,
    pub content: PortableCheckout,
}

impl StoredFile {
    /// The name of its object, within its shard's folder of files.
    pub fn object(&self) -> String {
        format!("{}-{}", self.generation, self.hash)
    }

    pub fn location(&self, shard: ShardId) -> String {
        format!("{}/{}", files_folder(shard), self.object())
    }
}

impl StoredRepository {
    /// Those that go into a git folder.
    pub fn files(&self) -> impl Iterator<Item = &StoredFile> {
        self.refs.iter().chain(&self.packs)
    }
}

impl Head {
    pub fn all_files(&self) -> impl Iterator<Item = &StoredFile> {
        let of_repositories = self
            .repositories
            .iter()
            .flat_map(|repository| repository.files().chain(&repository.base_refs));
        self.files.iter().chain(of_repositories)
    }

    pub fn index_bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    content: T,
}

pub fn encode(content: &impl Serialize) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(&Versioned { format: FORMAT, content })?)
}

pub fn decode<T: DeserializeOwned>(name: &str, object: &Object) -> Result<T> {
    let damaged = || format!("`{name}` in the store is damaged, or not srcdex's");
    let Versioned { format, content: serde::de::IgnoredAny } =
        serde_json::from_slice(&object.bytes).with_context(damaged)?;
    ensure!(format <= FORMAT, "`{name}` in the store has format {format}; upgrade srcdex");
    Ok(serde_json::from_slice::<Versioned<T>>(&object.bytes).with_context(damaged)?.content)
}

impl Bucket {
    /// A shard's head, and its version.
    pub fn head(&self, shard: ShardId) -> Result<(Head, String)> {
        let name = head_name(shard);
        let object =
            self.get(&name)?.with_context(|| format!("`{name}` is missing from the store"))?;
        Ok((decode(&name, &object)?, object.version))
    }

    /// Applies `change` to the layout, and again whenever another writer came first.
    pub fn change_layout<T>(&self, mut change: impl FnMut(&mut Layout) -> Result<T>) -> Result<T> {
        loop {
            let object = self.get(LAYOUT)?.context(NO_CLUSTER)?;
            let before: Layout = decode(LAYOUT, &object)?;
            let mut layout = before.clone();
            let outcome = change(&mut layout)?;
            if layout == before || self.put_if(LAYOUT, &encode(&layout)?, Some(&object.version))? {
                return Ok(outcome);
            }
        }
    }
}
