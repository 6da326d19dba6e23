//! Keeping an index current while its projects change.
//!
//! One thread gathers the paths that the system reports, and updates just those once they have
//! settled. It holds the index's lock only during an update. A folder's watch always starts before
//! the update that lists it, so each change is either listed or reported.

mod fetcher;
mod followed;
mod inputs;
mod notifier;
mod pending;
mod session;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use self::notifier::Notifier;
use self::session::Session;
use crate::{Progress, Update, UpdateSummary};

/// What a watch has to tell.
#[derive(Clone, Debug)]
pub enum WatchEvent {
    /// Every project has had its first turn, and changes are being followed.
    Watching,
    /// An update starts, and counts here.
    Updating(Arc<Progress>),
    /// It is over, and its outcome has been told.
    Idle,
    /// An update was published. Its failures come as trouble too.
    Updated(UpdateSummary),
    /// Something failed or got worse, and the watch goes on. It is told once while it lasts.
    Trouble(String),
}

/// Updates the index in `directory` until `stop` is set, which it heeds between updates. `plan` says
/// what it should hold, and is asked again when one of its [`Update::inputs`] changes. Everything is
/// compared anew at the start, and then with pauses of `rescan`.
pub fn watch(
    directory: &Path,
    plan: &dyn Fn() -> Result<Update, String>,
    rescan: Duration,
    stop: &AtomicBool,
    report: &mut dyn FnMut(WatchEvent),
) {
    let mut session = Session::new(directory, plan, rescan, Notifier::new(), report);
    while !stop.load(Relaxed) {
        session.step();
    }
}
