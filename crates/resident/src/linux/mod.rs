//! The watcher on Linux.
//!
//! A connection carries [`Request`]s in the frames of `srcdex-remote`. Both ends are the same
//! program file, so the protocol has no versions: a watcher that is asked by another program
//! exits, and that program starts its own.

mod client;
mod control;
mod forwarding;
mod lifetime;
mod server;
mod socket;

use std::num::NonZero;

use serde::{Deserialize, Serialize};

pub(crate) use self::client::{connect, start};
pub use self::control::{status, stop};
pub use self::forwarding::forward;
use self::lifetime::FileId;
pub use self::server::serve;

#[derive(Serialize, Deserialize)]
enum Request<'a> {
    /// A request of the service. All those of one connection see the same state of the index.
    Ask {
        program: FileId,
        method: &'a str,
        #[serde(with = "serde_bytes")]
        body: &'a [u8],
        threads: Option<NonZero<usize>>,
    },
    /// A command line for the [`Runner`](crate::Runner). `forwarding.rs` has the answer's frames.
    Run {
        program: FileId,
        #[serde(with = "serde_bytes")]
        invocation: &'a [u8],
    },
    /// The answer is a [`WatcherStatus`](crate::WatcherStatus). It never waits for other work.
    Status,
    /// The watcher saves what it can, and exits.
    Stop,
}
