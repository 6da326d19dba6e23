//! Listing forges on their schedule, beside the updates.

use std::collections::HashMap;
use std::path::Path;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::forges::Forge;

/// The least time between two listings, however many webhooks ask for one.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
/// A listing that failed is tried again after this long, if its schedule is slower.
const RETRY: Duration = Duration::from_secs(60);
/// A large forge is listed for at most this share of the time.
const PAUSE_FACTOR: u32 = 2;

/// The last listing of each forge, by its key.
#[derive(Default)]
pub(super) struct Lister(HashMap<String, Attempt>);

struct Attempt {
    thread: JoinHandle<()>,
    started: Instant,
    took: Option<Duration>,
}

impl Lister {
    /// Starts listing the forges that are due.
    pub fn poll(&mut self, directory: &Path, forges: &[Forge]) {
        for attempt in self.0.values_mut().filter(|attempt| attempt.thread.is_finished()) {
            attempt.took.get_or_insert(attempt.started.elapsed());
        }
        for forge in forges {
            let has_failed = forge.error_file(directory).exists();
            let pause =
                if has_failed { forge.poll.clamp(MIN_INTERVAL, RETRY) } else { MIN_INTERVAL };
            let has_rested = |attempt: &Attempt| {
                attempt
                    .took
                    .is_some_and(|took| attempt.started.elapsed() >= pause.max(took * PAUSE_FACTOR))
            };
            if self.0.get(&forge.site.key()).is_none_or(has_rested) && forge.is_due(directory) {
                let owned = forge.clone();
                let directory = directory.to_owned();
                let thread = std::thread::spawn(move || owned.list(&directory));
                self.0.insert(
                    forge.site.key(),
                    Attempt { thread, started: Instant::now(), took: None },
                );
            }
        }
    }

    /// Whether each of `forges` that is due has had one attempt.
    pub fn has_tried_all(&self, directory: &Path, forges: &[Forge]) -> bool {
        forges.iter().all(|forge| match self.0.get(&forge.site.key()) {
            Some(attempt) => attempt.took.is_some(),
            None => !forge.is_due(directory),
        })
    }
}
