//! Shares the cores among requests, so that a cheap one never waits behind costly ones.
//!
//! Nobody knows a request's cost in advance, so each starts at once. When there are more tasks
//! than slots, those that have run the least go first, and the others pause at their next
//! checkpoint. This is a multilevel feedback queue. Within a level the oldest task goes first, so
//! that under overload some finish, instead of all of them timing out together.

use std::num::NonZero;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use srcdex_api::CancelToken;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A task drops a level each time that it has run for longer than one of these.
const LEVELS: [Duration; 3] =
    [Duration::from_millis(10), Duration::from_millis(100), Duration::from_secs(1)];
/// Each paused task holds threads and memory, so further ones wait to start.
const MAX_PAUSED_TASKS: usize = 64;
/// How often the levels are updated while some task is paused.
const TICK: Duration = Duration::from_millis(5);

pub struct Scheduler {
    slots: usize,
    admissions: Arc<Semaphore>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    tasks: Vec<Task>,
    next_id: u64,
    is_ticking: bool,
}

struct Task {
    id: u64,
    cancel: CancelToken,
    /// How long it ran before `running_since`.
    used: Duration,
    /// None while it is paused.
    running_since: Option<Instant>,
}

/// Keeps a task in the scheduler until it is dropped.
pub struct Permit {
    scheduler: Arc<Scheduler>,
    id: u64,
    _admission: OwnedSemaphorePermit,
}

impl Scheduler {
    pub fn new(slots: NonZero<usize>) -> Arc<Scheduler> {
        let slots = slots.get().min(Semaphore::MAX_PERMITS - MAX_PAUSED_TASKS);
        let admissions = Arc::new(Semaphore::new(slots + MAX_PAUSED_TASKS));
        Arc::new(Scheduler { slots, admissions, state: Mutex::default() })
    }

    /// How many tasks are running or paused.
    pub fn started(&self) -> usize {
        self.state.lock().tasks.len()
    }

    /// Whether a new task would have to share a slot.
    pub fn is_full(&self) -> bool {
        self.started() >= self.slots
    }

    /// Adds a task as soon as there is room. The task is paused and resumed through its token.
    pub async fn admit(self: &Arc<Self>, cancel: CancelToken) -> Option<Permit> {
        let admission = Arc::clone(&self.admissions).acquire_owned().await.ok()?;
        let mut state = self.state.lock();
        let id = state.next_id;
        state.next_id += 1;
        state.tasks.push(Task { id, cancel, used: Duration::ZERO, running_since: None });
        let is_contended = state.assign(self.slots);
        if is_contended && !state.is_ticking {
            state.is_ticking = true;
            tokio::spawn(Arc::clone(self).tick());
        }
        Some(Permit { scheduler: Arc::clone(self), id, _admission: admission })
    }

    async fn tick(self: Arc<Self>) {
        loop {
            tokio::time::sleep(TICK).await;
            let mut state = self.state.lock();
            state.is_ticking = state.assign(self.slots);
            if !state.is_ticking {
                return;
            }
        }
    }
}

impl State {
    /// Lets the first `slots` tasks run, and pauses the others. Returns whether any are paused.
    fn assign(&mut self, slots: usize) -> bool {
        let now = Instant::now();
        for task in &mut self.tasks {
            task.used += task.running_since.map_or(Duration::ZERO, |since| now - since);
        }
        // A cancelled task only has to notice and exit, and needs no slot for that.
        self.tasks.sort_by_key(|task| (task.cancel.is_cancelled(), task.level(), task.id));
        for (rank, task) in self.tasks.iter_mut().enumerate() {
            let runs = rank < slots;
            task.running_since = runs.then_some(now);
            task.cancel.set_paused(!runs);
        }
        self.tasks.len() > slots
    }
}

impl Task {
    fn level(&self) -> usize {
        LEVELS.partition_point(|&limit| limit < self.used)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut state = self.scheduler.state.lock();
        state.tasks.retain(|task| task.id != self.id);
        state.assign(self.scheduler.slots);
    }
}
