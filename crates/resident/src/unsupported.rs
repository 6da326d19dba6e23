//! Systems whose reports of changes come with a delay have no watcher. Each command compares the tree.

use std::io;
use std::path::Path;
use std::time::Duration;

use srcdex_api::Service;

use crate::{Runner, Stream, WatcherStatus};

pub(crate) fn connect(_: &Path) -> Option<Box<dyn Service>> {
    None
}

pub(crate) fn start(_: &Path) -> Option<Box<dyn Service>> {
    None
}

/// Always fails.
pub fn serve(_: &Path, _: Duration, _: Runner) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// No watcher runs.
pub fn status(_: &Path) -> Option<WatcherStatus> {
    None
}

/// No watcher runs.
pub fn stop(_: &Path) -> Option<u32> {
    None
}

/// No watcher runs.
pub fn forward(
    _: &Path,
    _: &[u8],
    _: &mut dyn FnMut(Stream, &[u8]) -> io::Result<()>,
) -> io::Result<Option<u8>> {
    Ok(None)
}
