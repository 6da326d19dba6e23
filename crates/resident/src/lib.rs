//! Answering a command from the files as they are now.
//!
//! The first command in a tree starts a watcher for its index: this program again, in the
//! background. It knows what has changed, keeps the index open, and answers later commands over a
//! socket. Nothing depends on it. If there is none, or it dies or hangs, the command compares the
//! tree with the index and answers for itself.
//!
//! [`open`] gives a command the watcher's service. [`forward`] is a shortcut for the commonest
//! commands: the watcher runs the whole command line, and sends what it prints.

#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod watcher;
#[cfg(not(target_os = "linux"))]
#[path = "unsupported.rs"]
mod watcher;

use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use srcdex_api::{Result, Service};
use srcdex_indexer::on_demand;
use srcdex_service::Local;

pub use self::watcher::{forward, serve, status, stop};

/// The hidden command that runs [`serve`]. It takes the index in `--index`.
pub const COMMAND: &str = "watcher";

/// How a command gets the latest changes.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    /// From the watcher, which it starts if need be.
    Watched,
    /// From the watcher if one runs, and otherwise not at all.
    IfWatched,
    /// By comparing every file, with no watcher.
    Compared,
}

/// One of a command's outputs.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Takes what a forwarded command prints.
pub trait Relay: Send + Sync {
    /// It may keep the bytes until the command ends, unless they are `urgent`.
    fn write(&self, stream: Stream, bytes: &[u8], urgent: bool) -> io::Result<()>;
}

/// Runs a forwarded command line in the watcher, and returns its exit status. The second argument
/// opens the index with the latest changes. `None` leaves the command to its own process, and then
/// it must not have printed anything.
pub type Runner = fn(&[u8], &dyn Fn() -> Result<Box<dyn Service>>, Arc<dyn Relay>) -> Option<u8>;

/// What a watcher says of itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WatcherStatus {
    /// Its process id.
    pub pid: u32,
    /// How long it has run.
    pub seconds: u64,
    /// Why it compares every file for each command, if it does.
    pub blind_spot: Option<String>,
    cpu_milliseconds: u64,
}

/// The service on the index in `directory`. `places` are the absolute paths that the user asks from
/// or about. If none of them is in an indexed tree, it is enough to read the index as it is.
pub fn open(directory: &Path, places: &[&Path], freshness: Freshness) -> Result<Box<dyn Service>> {
    // Asking first saves reading the manifest.
    if freshness != Freshness::Compared
        && let Some(service) = watcher::connect(directory)
    {
        return Ok(service);
    }
    if freshness == Freshness::IfWatched || !on_demand::covers(directory, places) {
        return Ok(Box::new(Local::open(directory)?));
    }
    if !on_demand::may_write(directory) {
        return Ok(Box::new(Local::for_owner(on_demand::open_with_age(directory, places)?)));
    }
    if freshness == Freshness::Watched
        && let Some(service) = watcher::start(directory)
    {
        return Ok(service);
    }
    Ok(Box::new(Local::for_owner(on_demand::compare_and_open(directory)?)))
}
