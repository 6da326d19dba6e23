//! Fetching mirrors on their schedule, beside the updates.

use std::collections::HashMap;
use std::path::Path;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use srcdex_api::Failure;

use crate::mirrors::{MAX_CONCURRENT_FETCHES, Mirror};

const MIN_INTERVAL: Duration = Duration::from_secs(1);
/// A fetch that failed is tried again after this long, if its schedule is slower.
const RETRY: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Fetcher {
    /// By project. Nothing waits for these, since a server may be slow.
    running: HashMap<String, JoinHandle<Option<Failure>>>,
    /// By project: the mirror as it was configured at its last fetch, and when that began.
    last_started: HashMap<String, (Mirror, Instant)>,
}

impl Fetcher {
    /// Starts fetching the mirrors that are due, those with a push and then the longest waiting first.
    pub fn start(&mut self, directory: &Path, mirrors: &[Mirror]) {
        let last = |mirror: &Mirror| {
            let last = self.last_started.get(&mirror.project);
            last.filter(|(same, _)| same == mirror).map(|&(_, time)| time)
        };
        let is_due = |mirror: &&Mirror| {
            let pause = mirror.refresh.clamp(MIN_INTERVAL, RETRY);
            !self.running.contains_key(&mirror.project)
                && (last(mirror).is_none_or(|time| time.elapsed() >= pause)
                    || mirror.was_pushed(directory))
                && mirror.is_due(directory)
        };
        let mut due: Vec<&Mirror> = mirrors.iter().filter(is_due).collect();
        due.sort_by_cached_key(|mirror| (!mirror.was_pushed(directory), last(mirror)));
        for mirror in due.into_iter().take(MAX_CONCURRENT_FETCHES - self.running.len()) {
            let owned = mirror.clone();
            let directory = directory.to_owned();
            let fetch = move || match srcdex_store::ensure_index(&directory) {
                Ok(()) => owned.fetch(&directory),
                Err(error) => Some(Failure { project: owned.project, reason: error.to_string() }),
            };
            self.running.insert(mirror.project.clone(), std::thread::spawn(fetch));
            self.last_started.insert(mirror.project.clone(), (mirror.clone(), Instant::now()));
        }
    }

    /// Whether each of `mirrors` that is due has had one attempt, and none is being fetched.
    pub fn has_tried_all(&self, directory: &Path, mirrors: &[Mirror]) -> bool {
        let is_tried = |mirror: &Mirror| {
            self.last_started.contains_key(&mirror.project) || !mirror.is_due(directory)
        };
        self.running.is_empty() && mirrors.iter().all(is_tried)
    }

    /// The projects whose fetch has ended, each with its failure.
    pub fn finished(&mut self) -> Vec<(String, Option<Failure>)> {
        let ended = self.running.extract_if(|_, thread| thread.is_finished());
        ended.map(|(project, thread)| (project, thread.join().ok().flatten())).collect()
    }
}
