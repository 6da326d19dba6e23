//! Debouncing: a project's changed paths wait here until a burst of changes is over.

use std::time::{Duration, Instant};

use srcdex_source::Touched;

/// A burst is over when it has reached no new path for this long.
const DEBOUNCE: Duration = Duration::from_millis(80);
/// How long a file that is still being written is waited for.
const MAX_WRITE_WAIT: Duration = Duration::from_millis(400);
/// How long a burst that does not end is waited for.
const MAX_BURST: Duration = Duration::from_secs(3);
/// With more paths than this, the whole project is listed.
pub(super) const MAX_PATHS: usize = 20_000;

pub(super) struct Pending {
    pub touched: Touched,
    since: Instant,
    last_new_path: Instant,
    last_change: Instant,
}

impl Pending {
    pub fn new(now: Instant) -> Pending {
        Pending { touched: Touched::default(), since: now, last_new_path: now, last_change: now }
    }

    pub fn touch(&mut self, path: &[u8], now: Instant) {
        let paths = &mut self.touched.paths;
        self.last_change = now;
        if !paths.contains(path) {
            self.last_new_path = now;
            paths.insert(if paths.len() < MAX_PATHS { path.to_vec() } else { Vec::new() });
        }
    }

    /// Restarts the wait, as if a new burst had begun.
    pub fn reset(&mut self, now: Instant) {
        self.since = now;
        self.last_new_path = now;
    }

    pub fn is_ready(&self, now: Instant) -> bool {
        let waited = now - self.since;
        let is_written = now - self.last_change >= DEBOUNCE || waited >= MAX_WRITE_WAIT;
        now - self.last_new_path >= DEBOUNCE && is_written || waited >= MAX_BURST
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When changes that come every 10 ms until `end` are ready, in milliseconds.
    fn ready_at(end: u64, path: impl Fn(u64) -> String) -> Option<u64> {
        let start = Instant::now();
        let mut pending = Pending::new(start);
        (0..10_000).step_by(10).find(|&time| {
            let now = start + Duration::from_millis(time);
            if time <= end {
                pending.touch(path(time).as_bytes(), now);
            }
            pending.is_ready(now)
        })
    }

    #[test]
    fn a_burst_is_waited_for_but_not_for_ever() {
        assert_eq!(ready_at(0, |_| "a".into()), Some(80));
        assert_eq!(ready_at(1000, |time| time.to_string()), Some(1080));
        assert_eq!(ready_at(u64::MAX, |_| "a".into()), Some(400));
        assert_eq!(ready_at(u64::MAX, |time| time.to_string()), Some(3000));
    }
}
