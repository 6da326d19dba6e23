//! Keeping an index current while its projects change.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::{Progress, Update, UpdateSummary};

/// What a watch has to tell.
#[derive(Clone, Debug)]
pub enum WatchEvent {
    /// The first update is over, and changes are being followed.
    Watching,
    /// An update was published.
    Updated(UpdateSummary),
    /// Something failed or got worse, and the watch goes on.
    Trouble(String),
}

/// Updates the index in `directory` until `stop` is set. `plan` says what it should hold now.
/// Everything is compared anew after each `rescan`.
pub fn watch(
    directory: &Path,
    plan: &dyn Fn() -> Result<Update, String>,
    rescan: Duration,
    stop: &AtomicBool,
    report: &mut dyn FnMut(WatchEvent),
) {
    let mut last: Option<Instant> = None;
    while !stop.load(Relaxed) {
        if last.is_none_or(|last| last.elapsed() >= rescan) {
            let outcome = plan().and_then(|request| {
                let request = Update { rebuild: false, ..request };
                crate::update(directory, &request, &Progress::default()).map_err(|e| e.to_string())
            });
            report(outcome.map_or_else(WatchEvent::Trouble, WatchEvent::Updated));
            if last.replace(Instant::now()).is_none() {
                report(WatchEvent::Watching);
            }
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}
