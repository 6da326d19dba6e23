//! A call from a front or a searcher to a copy of a shard.
//!
//! NATS drops the whole connection of a reader that falls behind, so nothing large is pushed. The
//! request and the answer travel in pages, and each further page is asked for. The answer is the
//! frames of `srcdex-remote`.
//!
//! Any message may be lost. Silence makes the caller ask another copy, and skip the frames that it has.

mod client;
mod server;

use std::num::NonZero;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use srcdex_service::sharded::{Caller, ShardId};

pub use self::client::NatsNetwork;
pub use self::server::{CallServer, Generation, Generations};
use crate::bus::versioned;

/// NATS takes no message over 1 MiB by default.
const PAGE_BYTES: usize = 256 << 10;
/// How often a searcher says that it is still at work.
const HEARTBEAT: Duration = Duration::from_millis(250);

fn shard_subject(shard: ShardId) -> String {
    versioned(format_args!("shard.{shard}"))
}

fn node_subject(node: &str) -> String {
    versioned(format_args!("node.{node}"))
}

#[derive(Serialize, Deserialize)]
struct Request {
    caller: Caller,
    method: String,
    body: ByteBuf,
    time_limit: Duration,
    memory: Option<usize>,
    threads: Option<NonZero<usize>>,
}

/// Which state of the shard may answer.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Wanted {
    AtLeast(u64),
    Exactly(u64),
}

#[derive(Serialize, Deserialize)]
enum ToSearcher {
    /// With the first page of a [`Request`] of `length` bytes.
    Open {
        shard: ShardId,
        wanted: Wanted,
        length: usize,
        page: ByteBuf,
    },
    /// Its next page.
    More(ByteBuf),
    /// How many pages of the answer have come.
    Received(u32),
    Cancel,
}

#[derive(Serialize, Deserialize)]
enum ToCaller {
    /// It lacks the state that is wanted, or has too much to do.
    Declined,
    Accepted {
        generation: u64,
        progress: Progress,
    },
}

#[derive(Serialize, Deserialize)]
enum Progress {
    /// It has this many bytes of the request.
    WantsMore(usize),
    /// It has sent this many pages.
    Working(u32),
    Page {
        number: u32,
        bytes: ByteBuf,
    },
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(message).expect("it has only numbers and bytes")
}
