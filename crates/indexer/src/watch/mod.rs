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
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use self::notifier::Notifier;
use self::session::Session;
use crate::{Progress, Update, UpdateSummary};

const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(2);

/// What keeps an index from being current, beside the failures of single projects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Health {
    /// Why no project is being updated.
    pub stalled: Option<String>,
    /// Why the configuration cannot be read. The last valid one still applies.
    pub misconfigured: Option<String>,
}

/// What a watch reports to its caller.
#[derive(Clone, Debug)]
pub enum WatchEvent {
    /// The first update of every project has been tried, and changes are being watched.
    Watching,
    /// Every mirror too has had its first fetch, and nothing is left to do. Sent once.
    Settled,
    /// An update starts, with these counters.
    Updating(Arc<Progress>),
    /// The update is over, and its outcome has been reported.
    Idle,
    /// An update was published. Each of its failures is also sent as `Warning`.
    Updated(UpdateSummary),
    /// An update failed as a whole.
    Failed,
    /// The health has changed.
    Health(Health),
    /// Something failed or got worse, and the watch goes on. Sent once while it lasts.
    Warning(String),
}

/// Updates the index in `directory` until `stop` is set, which is checked between updates. `plan`
/// says what the index should hold, and is called again when one of its [`Update::inputs`] changes.
/// Every file is compared at the start, and again at intervals of `rescan`.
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
            let warning = "a fault in srcdex ended the watch; starting it again".to_owned();
            report(WatchEvent::Warning(warning.clone()));
            report(WatchEvent::Failed);
            report(WatchEvent::Health(Health { stalled: Some(warning), misconfigured: None }));
            report(WatchEvent::Idle);
            std::thread::sleep(PAUSE_AFTER_PANIC);
        }
    }
}
