//! The calls between a front and its shards, beside those of the service itself.

use serde::{Deserialize, Serialize};
use srcdex_api::Scope;
use srcdex_api::host::Grant;
use srcdex_api::search::SearchRequest;
use srcdex_navigate::Lookup;
use srcdex_query::{Field, Literal, Query};
use srcdex_reader::FileId;
use srcdex_remote::Client;
use srcdex_search::shards::Context;

use super::ShardId;

pub(super) const SURVEY: &str = "survey";
pub(super) const RANK: &str = "rank";
pub(super) const LIST: &str = "list";
pub(super) const SIMILAR_WORDS: &str = "similar_words";
pub(super) const LOG_PART: &str = "log_part";
pub(super) const LOOK_UP: &str = "look_up";

/// Carries calls to some copy of a shard.
pub trait Network: Send + Sync {
    /// All calls of the client get the same state of the shard, or else fail as `Outdated`. A call
    /// that no copy answers fails as `Unreachable`.
    fn connect(&self, caller: Caller) -> Client;
}

/// What comes with every call. There is no call without a grant.
#[derive(Clone, Serialize, Deserialize)]
pub struct Caller {
    /// The shard that is called.
    pub shard: ShardId,
    /// The state that the front lists the projects of. An older one must say that it is.
    pub generation: u64,
    pub(super) grant: Grant,
    /// For navigation: the other shards that names are looked up in.
    pub(super) peers: Vec<(Caller, Scope)>,
}

/// One reading of a search, for one shard.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ShardSearch {
    /// Its scope is that of the shard. Its text and its filters are in `query`.
    pub request: SearchRequest,
    pub query: Query,
    pub preferred: Option<Literal>,
    pub context: Context,
    /// For [`LIST`].
    pub files: Vec<FileId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SimilarWords {
    pub scope: Scope,
    pub field: Field,
    pub word: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ScopedLookup {
    pub scope: Scope,
    pub lookup: Lookup,
}
