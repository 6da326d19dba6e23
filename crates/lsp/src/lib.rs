//! A language server on standard input and output.
//!
//! One thread reads messages, and can so cancel a request at any time. Another applies edits and
//! answers requests, in the order in which they came. A third keeps the index current.

mod client;
mod documents;
mod handlers;
mod indexer;
mod kinds;
mod paths;
mod progress;
mod server;
mod text;
mod worker;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use server::{Ending, serve};
use srcdex_engine::WatchEvent;

/// The index that belongs to the editor's folder.
pub enum Workspace {
    /// The server builds it if need be, and follows changes.
    Kept(Box<dyn Sources>),
    /// Others write it. The function gives its folder, or says why there is none yet.
    Read(Box<dyn Fn() -> Result<PathBuf, String> + Send>),
}

/// What an index should hold.
pub trait Sources: Send + Sync {
    /// The index's folder.
    fn directory(&self) -> PathBuf;
    /// Updates the index, and follows changes for as long as the process runs.
    fn watch(&self, report: &mut dyn FnMut(WatchEvent));
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
