//! Handing out runs of jobs to threads.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::ingest::Job;
use crate::parallel::lock;

/// What opening a file costs, in bytes of text.
const FILE_WEIGHT: u64 = 2048;

/// Neighbouring files share most of their terms, so runs start long; they shrink, so that the
/// threads finish together.
pub(super) struct Turns<'a> {
    jobs: &'a [Job<'a>],
    threads: u64,
    /// The next job, and the weight of all from there.
    left: Mutex<(usize, u64)>,
    pub failed: AtomicBool,
}

impl<'a> Turns<'a> {
    pub fn new(jobs: &'a [Job<'a>], threads: usize) -> Turns<'a> {
        let left = Mutex::new((0, jobs.iter().map(Turns::weight).sum()));
        Turns { jobs, threads: threads as u64, left, failed: AtomicBool::new(false) }
    }

    fn weight(job: &Job<'_>) -> u64 {
        // Larger files are seldom read at all.
        FILE_WEIGHT + job.file.stamp.size.min(64 << 20)
    }

    pub fn take(&self) -> Option<Range<usize>> {
        let (next, weight) = &mut *lock(&self.left);
        let first = *next;
        let keep = *weight - weight.div_ceil(2 * self.threads);
        while *weight > keep {
            *weight -= Turns::weight(&self.jobs[*next]);
            *next += 1;
        }
        (first < *next).then_some(first..*next)
    }
}
