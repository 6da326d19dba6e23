//! Keeping an index current while its projects change.
//!
//! One thread gathers the paths that the system reports, and updates just those once they have
//! settled. It holds the index's lock only during an update. A folder's watch always starts before
//! the update that lists it, so each change is either listed or reported.

mod fetcher;
mod inputs;
mod notifier;
mod pending;
mod project;
mod session;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use self::notifier::Notifier;
use self::session::Session;
use crate::{Progress, Update, UpdateSummary};

/// How long a watch rests after a bug has ended it, before it starts afresh.
const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(2);

/// What keeps an index from being current, beside the failures of single projects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Health {
    /// Why no project is being updated.
    pub stalled: Option<String>,
    /// Why the configuration cannot be read. The last sound one still holds.
    pub misconfigured: Option<String>,
}

/// What a watch has to tell.
#[derive(Clone, Debug)]
pub enum WatchEvent {
    /// Every project has had its first turn, and changes are being followed.
    Watching,
    /// Every mirror too has had its first fetch, and nothing is left to do. It is told once.
    Settled,
    /// An update starts, and counts here.
    Updating(Arc<Progress>),
    /// It is over, and its outcome has been told.
    Idle,
    /// An update was published. Its failures come as trouble too.
    Updated(UpdateSummary),
    /// An update failed as a whole.
    Failed,
    /// The health has changed.
    Health(Health),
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
    while !stop.load(Relaxed) {
        let run = || {
            let mut session = Session::new(directory, plan, rescan, Notifier::new(), report);
            while !stop.load(Relaxed) {
                session.step();
            }
        };
        if catch_unwind(AssertUnwindSafe(run)).is_err() {
            let trouble = "a fault in srcdex ended the watch; starting it again".to_owned();
            report(WatchEvent::Trouble(trouble.clone()));
            report(WatchEvent::Failed);
            report(WatchEvent::Health(Health { stalled: Some(trouble), misconfigured: None }));
            report(WatchEvent::Idle);
            std::thread::sleep(PAUSE_AFTER_PANIC);
        }
    }
}
