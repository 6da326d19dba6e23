//! Working on several threads while results come out in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::LazyLock;

use parking_lot::{Condvar, Mutex};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;

/// How many results, for each thread, may wait for a slow consumer or a slow earlier task.
const MAX_PENDING_RESULTS: usize = 32;

const MAX_IDLE_POOLS: usize = 4;

/// Waking a thread is quicker than starting one. A pool serves one request at a time, since a paused
/// request blocks its threads.
static IDLE_POOLS: Mutex<Vec<ThreadPool>> = Mutex::new(Vec::new());

/// Returns a function that moves a new thread off its parent's CPU, by briefly changing its CPU
/// affinity. Linux may otherwise queue it there until the next tick, longer than most queries take.
#[cfg(target_os = "linux")]
fn cpu_affinity_nudge() -> impl Fn() + Send + Sync {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
    let parent_cpu = sched_getcpu();
    move || {
        if sched_getcpu() == parent_cpu
            && parent_cpu < CpuSet::MAX_CPU
            && let Ok(allowed) = sched_getaffinity(None)
        {
            let mut others = allowed;
            others.unset(parent_cpu);
            // This fails, harmlessly, if no other CPU is allowed.
            let _ = sched_setaffinity(None, &others).and(sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn cpu_affinity_nudge() -> impl Fn() + Send + Sync {
    || {}
}

/// How many threads can run at once.
pub fn cores() -> usize {
    // Finding out reads several files.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, std::num::NonZero::get));
    *CORES
}

/// An idle or new pool of at least `threads`, unless they cannot be started.
fn take_pool(threads: usize) -> Option<ThreadPool> {
    let idle = IDLE_POOLS.lock().pop().filter(|pool| pool.current_num_threads() >= threads);
    idle.or_else(|| {
        let leave_parent_cpu = cpu_affinity_nudge();
        let builder = ThreadPoolBuilder::new().num_threads(threads);
        let pool = builder.start_handler(move |_| leave_parent_cpu()).build().ok();
        std::thread::yield_now();
        pool
    })
}

/// Runs `work_here` on this thread and `work` on `threads - 1` others, and returns what each
/// returned. If those cannot be started, this thread must do all the work.
pub fn on_threads<T: Send>(
    threads: usize,
    work_here: impl FnOnce() -> T,
    work: impl Fn() -> T + Sync,
) -> Vec<T> {
    let Some(pool) = (threads > 1).then(|| take_pool(threads - 1)).flatten() else {
        return vec![work_here()];
    };
    let results = Mutex::new(Vec::with_capacity(threads));
    let keep = |result| results.lock().push(result);
    let last = pool.in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| keep(work())));
        work_here()
    });
    keep(last);
    let mut idle = IDLE_POOLS.lock();
    if idle.len() < MAX_IDLE_POOLS {
        idle.push(pool);
    }
    results.into_inner()
}

struct Schedule<T> {
    next_task: usize,
    next_result: usize,
    ready: BTreeMap<usize, T>,
    stopped: bool,
}

/// Wakes and stops the other threads if a task panics.
struct StopOnPanic<'a, T> {
    schedule: &'a Mutex<Schedule<T>>,
    advanced: &'a Condvar,
}

impl<T> Drop for StopOnPanic<'_, T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.schedule.lock().stopped = true;
            self.advanced.notify_all();
        }
    }
}

/// Runs `work` for each of `tasks` and hands the results to `consume` in order, until it breaks.
/// Each thread has a state of its own; these are returned.
///
/// Whichever thread finds the next result ready consumes it, so no thread is a dedicated consumer.
pub fn in_order<S: Default + Send, T: Send>(
    threads: usize,
    tasks: usize,
    work: impl Fn(&mut S, usize) -> Result<T> + Sync,
    consume: impl FnMut(T) -> ControlFlow<()> + Send,
) -> Result<Vec<S>> {
    let ready = BTreeMap::new();
    let schedule = Mutex::new(Schedule { next_task: 0, next_result: 0, ready, stopped: false });
    let advanced = Condvar::new();
    let consume = Mutex::new(consume);
    let run = || {
        let _guard = StopOnPanic { schedule: &schedule, advanced: &advanced };
        let mut state = S::default();
        let mut outcome = Ok(());
        let mut shared = schedule.lock();
        while !shared.stopped && shared.next_task < tasks {
            if shared.next_task >= shared.next_result + MAX_PENDING_RESULTS * threads {
                advanced.wait(&mut shared);
                continue;
            }
            let task = shared.next_task;
            shared.next_task += 1;
            drop(shared);
            let result = work(&mut state, task);
            shared = schedule.lock();
            shared.ready.insert(task, result);
            while !shared.stopped
                && let next = shared.next_result
                && let Some(result) = shared.ready.remove(&next)
            {
                drop(shared);
                let flow = result.map(&mut *consume.lock());
                shared = schedule.lock();
                shared.next_result += 1;
                shared.stopped |= !matches!(flow, Ok(ControlFlow::Continue(())));
                outcome = flow.map(drop);
                advanced.notify_all();
            }
        }
        outcome.map(|()| state)
    };
    on_threads(threads.min(tasks), run, run).into_iter().collect()
}

/// How many of `items` make one task: enough to pay for scheduling, few enough to balance the load.
pub fn batch_size(items: usize, threads: usize) -> usize {
    (items / (16 * threads)).clamp(1, 32)
}

/// The results of `work` for each of `tasks`.
pub fn map<T: Send>(
    threads: usize,
    tasks: usize,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::with_capacity(tasks);
    let keep = |result| {
        results.push(result);
        ControlFlow::Continue(())
    };
    in_order(threads, tasks, |(), task| work(task), keep)?;
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn results_come_in_order_and_stop_at_the_first_error() {
        assert_eq!(map(4, 5000, Ok).unwrap(), (0..5000).collect::<Vec<_>>());
        let failing =
            |task: usize| if task < 700 { Ok(task) } else { Err(Error::Query(task.to_string())) };
        assert_eq!(map(4, 5000, failing).unwrap_err().to_string(), "700");
    }
}
