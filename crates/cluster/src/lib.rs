//! srcdex on many machines. `docs/cluster.md` is the manual.
//!
//! The object store holds all durable state, as `storage/state.rs` lays it out. NATS routes calls,
//! notices dead processes and queues jobs, and holds nothing that cannot be made again. The roles
//! are [`Front`], [`searcher`] and [`indexer`]. The merging of answers is in `srcdex-service`.
//!
//! The code blocks, as the service does. Only the connections and the calls that a searcher takes
//! run on the async runtime.

pub mod admin;
mod bus;
mod calls;
mod connection;
mod copies;
mod follower;
mod front;
pub mod import;
pub mod indexer;
mod jobs;
mod placement;
mod records;
pub mod searcher;
mod storage;

use std::sync::Arc;

use tokio::runtime::{Handle, Runtime};

use self::bus::Bus;
pub use self::connection::Connection;
pub use self::front::Front;
pub use self::placement::pool_name;
use self::storage::Bucket;

/// The pool of a cluster that names none.
pub const DEFAULT_POOL: &str = "main";

/// One process's connections to NATS and the store. Clones share them.
#[derive(Clone)]
pub struct Cluster {
    bus: Arc<Bus>,
    bucket: Arc<Bucket>,
    runtime: Handle,
}

impl Cluster {
    /// Waits for SIGINT, or on Unix for SIGTERM.
    pub fn wait_for_signal(&self) -> std::io::Result<()> {
        block_on(&self.runtime, async {
            #[cfg(unix)]
            {
                let mut terminate =
                    tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
                tokio::select! {
                    _ = terminate.recv() => Ok(()),
                    outcome = tokio::signal::ctrl_c() => outcome,
                }
            }
            #[cfg(not(unix))]
            tokio::signal::ctrl_c().await
        })
    }
}

/// A runtime that lasts as long as the process.
fn start_runtime(threads: usize) -> std::io::Result<Handle> {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let runtime: &Runtime = Box::leak(Box::new(runtime));
    Ok(runtime.handle().clone())
}

/// Waits for `work`. If the caller is on an async thread, that thread's other tasks move elsewhere.
fn block_on<T>(runtime: &Handle, work: impl Future<Output = T>) -> T {
    tokio::task::block_in_place(|| runtime.block_on(work))
}

/// Logs a problem that may last, once for as long as it stays the same.
#[derive(Default)]
struct Problem(Option<String>);

impl Problem {
    fn report<T>(&mut self, subject: &str, outcome: anyhow::Result<T>) -> Option<T> {
        let message = outcome.as_ref().err().map(|error| error.to_string());
        if let Err(error) = &outcome
            && message != self.0
        {
            tracing::warn!("{subject}: {error:#}");
        }
        self.0 = message;
        outcome.ok()
    }
}
