//! The queue of updates that administrators ask for.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::{Condvar, Mutex};
use srcdex_api::host::{JobKind, JobState};
use srcdex_api::{Error, ErrorKind, Result};

/// The most jobs that are remembered. The oldest finished one is evicted.
const MAX_JOBS: usize = 1024;

#[derive(Clone)]
pub(crate) struct Job {
    pub id: String,
    pub kind: JobKind,
    pub project: String,
    state: JobState,
}

impl Job {
    fn is_pending(&self) -> bool {
        matches!(self.state, JobState::Pending)
    }
}

#[derive(Default)]
pub(crate) struct Jobs {
    queue: Mutex<VecDeque<Job>>,
    submitted: Condvar,
    /// Whether a job is pending. It ends a watch.
    pub has_pending: AtomicBool,
}

impl Jobs {
    /// Returns the new job's id.
    pub fn push(&self, kind: JobKind, project: &str) -> Result<String> {
        let mut queue = self.queue.lock();
        if queue.len() == MAX_JOBS {
            let full = || ErrorKind::Unavailable.with(format!("{MAX_JOBS} jobs are waiting"));
            let finished = queue.iter().position(|job| !job.is_pending()).ok_or_else(full)?;
            queue.remove(finished);
        }
        let id = uuid::Uuid::new_v4().to_string();
        let project = project.to_owned();
        queue.push_back(Job { id: id.clone(), kind, project, state: JobState::Pending });
        self.has_pending.store(true, SeqCst);
        self.submitted.notify_one();
        Ok(id)
    }

    /// Waits for a pending job.
    pub fn next(&self) -> Job {
        let mut queue = self.queue.lock();
        loop {
            match queue.iter().find(|job| job.is_pending()) {
                Some(job) => return job.clone(),
                None => self.submitted.wait(&mut queue),
            }
        }
    }

    pub fn finish(&self, id: &str, state: JobState) {
        let mut queue = self.queue.lock();
        if let Some(job) = queue.iter_mut().find(|job| job.id == id) {
            job.state = state;
        }
        self.has_pending.store(queue.iter().any(Job::is_pending), SeqCst);
    }

    pub fn state(&self, id: &str) -> Result<JobState> {
        let queue = self.queue.lock();
        Ok(queue.iter().find(|job| job.id == id).ok_or_else(|| unknown(id))?.state.clone())
    }

    pub fn forget(&self, id: &str) -> Result<()> {
        if matches!(self.state(id)?, JobState::Pending) {
            return Err(ErrorKind::Invalid.with(format!("job `{id}` is not over yet")));
        }
        self.queue.lock().retain(|job| job.id != id);
        Ok(())
    }
}

pub(crate) fn unknown(id: &str) -> Error {
    ErrorKind::NotFound.with(format!("there is no job `{id}`"))
}
