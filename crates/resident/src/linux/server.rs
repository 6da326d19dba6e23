//! The watcher's process: one thread updates the index, some answer, and one decides when to exit.

use std::io::{self, BufReader, Write};
use std::ops::ControlFlow;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec};
use srcdex_api::{Budget, CancelToken, Service};
use srcdex_indexer::{Watch, on_demand};
use srcdex_remote::{error_frame, frame, read_frame};
use srcdex_service::Local;

use super::forwarding::SocketRelay;
use super::lifetime::{self, Purpose};
use super::{Request, control, socket};
use crate::{Runner, WatcherStatus};

const HOUSEKEEPING_INTERVAL: Duration = Duration::from_millis(200);
/// This many threads wait for connections, so that a command does not wait for one to start.
const SPARE_THREADS: usize = 2;
/// As much as a command's main thread has.
const STACK_BYTES: usize = 8 << 20;
/// Frames are sent together until they reach this size, or the last batch is this old.
const BATCH_BYTES: usize = 48 << 10;
const BATCH_INTERVAL: Duration = Duration::from_millis(20);

struct Server {
    listener: UnixListener,
    watch: Watch,
    runner: Runner,
    purpose: Purpose,
    started: Instant,
    last_used: Mutex<Instant>,
    waiting_threads: AtomicUsize,
    callers: Mutex<Vec<Weak<Caller>>>,
}

/// A command that is connected.
struct Caller {
    stream: Arc<UnixStream>,
    cancel: CancelToken,
}

/// Watches the trees of the index in `directory`, and answers commands. It returns once none has
/// come for `max_idle`, or the index, its trees or this program are gone.
pub fn serve(directory: &Path, max_idle: Duration, runner: Runner) -> io::Result<()> {
    lifetime::lift_limits()?;
    lifetime::detach()?;
    let server: &Server = Box::leak(Box::new(Server {
        purpose: Purpose::new(directory)?,
        listener: socket::listen(directory)?,
        watch: on_demand::watch(directory),
        runner,
        started: Instant::now(),
        last_used: Mutex::new(Instant::now()),
        waiting_threads: AtomicUsize::new(0),
        callers: Mutex::default(),
    }));
    lifetime::announce()?;
    // Queries learn of failures from the index, so the events are not needed.
    spawn(|| server.watch.run(&AtomicBool::new(false), &mut drop))?;
    (0..SPARE_THREADS).try_for_each(|_| spawn(|| server.accept()))?;

    let purpose = &server.purpose;
    let mut tree = None;
    loop {
        std::thread::sleep(HOUSEKEEPING_INTERVAL);
        if server.cancel_abandoned() > 0 {
            *server.last_used.lock() = Instant::now();
            continue;
        }
        let is_idle = server.last_used.lock().elapsed() >= max_idle;
        if !purpose.has_index() || !purpose.has_tree(&mut tree) {
            return Ok(());
        }
        if is_idle || !purpose.has_program() {
            server.watch.save(Instant::now() + control::MAX_STOP);
            return Ok(());
        }
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map(drop)
}

impl Server {
    fn accept(&'static self) {
        while self.waiting_threads.fetch_add(1, Relaxed) < SPARE_THREADS {
            let accepted = self.listener.accept();
            if self.waiting_threads.fetch_sub(1, Relaxed) == 1 {
                // If no thread can start, the next command waits for this one.
                let _ = spawn(|| self.accept());
            }
            match accepted {
                // A command that fails or leaves concerns no other.
                Ok((stream, _)) => drop(self.converse(stream)),
                Err(_) => std::thread::sleep(HOUSEKEEPING_INTERVAL),
            }
        }
        self.waiting_threads.fetch_sub(1, Relaxed);
    }

    /// Cancels the work of the commands that have left, and returns how many others are connected.
    fn cancel_abandoned(&self) -> usize {
        let mut callers = self.callers.lock();
        callers.retain(|caller| {
            let Some(caller) = caller.upgrade() else { return false };
            let mut polled = [PollFd::new(&*caller.stream, PollFlags::RDHUP)];
            let has_left = rustix::event::poll(&mut polled, Some(&Timespec::default())) == Ok(1);
            if has_left {
                caller.cancel.cancel();
            }
            !has_left
        });
        callers.len()
    }

    /// Answers one command until it leaves.
    fn converse(&self, stream: UnixStream) -> io::Result<()> {
        socket::peer(&stream)?;
        let caller = Arc::new(Caller { stream: stream.into(), cancel: CancelToken::default() });
        self.callers.lock().push(Arc::downgrade(&caller));
        let mut input = BufReader::new(&*caller.stream);
        let mut payload = Vec::new();
        let mut state = None;
        loop {
            read_frame(&mut input, &mut payload)?;
            match rmp_serde::from_slice(&payload).map_err(io::Error::other)? {
                // The command then ends this watcher, and starts its own.
                Request::Ask { program, .. } | Request::Run { program, .. }
                    if program != self.purpose.program
                        || state.is_none() && !self.purpose.has_index() =>
                {
                    return Ok(());
                }
                Request::Run { invocation, .. } => {
                    let relay = Arc::new(SocketRelay::new(Arc::clone(&caller.stream)));
                    let budget =
                        Budget { cancel: Some(caller.cancel.clone()), ..Budget::default() };
                    let open = || Ok(self.current()?.with_budget(budget.clone()));
                    return relay.end((self.runner)(invocation, &open, relay.clone()));
                }
                Request::Ask { method, body, threads, .. } => {
                    let state = state.get_or_insert_with(|| self.current());
                    let budget = Budget {
                        cancel: Some(caller.cancel.clone()),
                        threads,
                        ..Budget::default()
                    };
                    let service = state.as_ref().map(|local| local.with_budget(budget));
                    respond(service.map_err(Clone::clone), method, body, &caller.stream)?;
                }
                Request::Status => (&*caller.stream)
                    .write_all(&frame(&self.status()).map_err(io::Error::other)?)?,
                Request::Stop => {
                    self.watch.save(Instant::now() + control::MAX_STOP);
                    std::process::exit(0);
                }
            }
        }
    }

    fn current(&self) -> srcdex_api::Result<Local> {
        *self.last_used.lock() = Instant::now();
        Ok(Local::for_owner(self.watch.current(None)?))
    }

    fn status(&self) -> WatcherStatus {
        let cpu = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
        WatcherStatus {
            pid: std::process::id(),
            seconds: self.started.elapsed().as_secs(),
            blind_spot: self.watch.blind_spot(),
            cpu_milliseconds: Duration::try_from(cpu).unwrap_or_default().as_millis() as u64,
        }
    }
}

/// Runs one request, and sends its frames.
fn respond(
    service: srcdex_api::Result<Box<dyn Service>>,
    method: &str,
    body: &[u8],
    mut output: &UnixStream,
) -> io::Result<()> {
    let mut batch = Vec::new();
    let mut sent_at = Instant::now();
    let mut written = Ok(());
    let mut send = |frame: Vec<u8>| {
        batch.extend(frame);
        if written.is_ok() && (batch.len() >= BATCH_BYTES || sent_at.elapsed() >= BATCH_INTERVAL) {
            written = output.write_all(&batch);
            batch.clear();
            sent_at = Instant::now();
        }
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let outcome =
        service.and_then(|service| srcdex_remote::answer(&*service, method, body, &mut send));
    written?;
    match outcome.map_err(error_frame) {
        // Its path is not UTF-8. The command finds the same error by itself.
        Err(frame) if frame.is_empty() => return Err(io::ErrorKind::InvalidData.into()),
        Err(frame) => batch.extend(frame),
        Ok(()) => {}
    }
    output.write_all(&batch)
}
