//! Asking the watcher, and finishing the answer without it if it fails.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use srcdex_api::{Budget, ErrorKind, Result, Service};
use srcdex_indexer::on_demand;
use srcdex_remote::{Client, FrameSink, Transport, is_last, payload, read_frame};
use srcdex_service::Local;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::lifetime::FileId;
use super::socket::{Connection, is_silence};
use super::{Request, control};

/// A watcher that says it is alive, but sends nothing and does no work for this long, is stuck.
const MAX_STALL: Duration = Duration::from_secs(15);
/// Less processor time than this is only its housekeeping.
const MIN_WORK_MILLISECONDS: u64 = 300;

/// The service of the watcher that runs for the index in `directory`, if there is one.
pub(crate) fn connect(directory: &Path) -> Option<Box<dyn Service>> {
    service(directory, Connection::open(directory).ok()?, true)
}

/// The service of a new watcher, unless none can run here.
pub(crate) fn start(directory: &Path) -> Option<Box<dyn Service>> {
    service(directory, control::spawn(directory).ok()?, false)
}

fn service(
    directory: &Path,
    connection: Connection,
    may_restart: bool,
) -> Option<Box<dyn Service>> {
    Some(Box::new(Client::new(Watcher {
        directory: directory.to_owned(),
        program: FileId::of_program().ok()?,
        idle: Mutex::new(Some(connection)),
        may_restart: may_restart.into(),
        fallback: OnceLock::new(),
    })))
}

struct Watcher {
    directory: PathBuf,
    program: FileId,
    /// The connection, between requests.
    idle: Mutex<Option<Connection>>,
    /// Whether a watcher that fails is replaced. That happens once at most.
    may_restart: AtomicBool,
    /// Answers all requests once the watcher is given up.
    fallback: OnceLock<Result<Local>>,
}

impl Transport for Watcher {
    fn exchange(
        &self,
        method: &str,
        body: &[u8],
        budget: &Budget,
        receive: FrameSink<'_>,
    ) -> Result<()> {
        let request = Request::Ask { program: self.program, method, body, threads: budget.threads };
        let mut response =
            Response { receive, delivered: Digest::default(), seen: Digest::default() };
        let mut connection = self.connection();
        while let Some(mut open) = connection.take() {
            match self.ask(&mut open, &request, &mut response) {
                Ok(is_complete) => {
                    *self.idle.lock() = is_complete.then_some(open);
                    return response.outcome();
                }
                Err(_) => control::kill(&self.directory, open.pid),
            }
            response.seen = Digest::default();
            if self.may_restart.swap(false, Relaxed) && on_demand::may_write(&self.directory) {
                connection = control::spawn(&self.directory).ok();
            }
        }
        let compare = || Ok(Local::for_owner(on_demand::compare_and_open(&self.directory)?));
        let local = self.fallback.get_or_init(compare).clone()?.with_budget(budget.clone());
        let mut flow = ControlFlow::Continue(());
        srcdex_remote::answer(&*local, method, body, &mut |frame| {
            // The last frame comes even after a break.
            flow?;
            flow = response.push(payload(&frame));
            flow
        })?;
        response.outcome()
    }
}

impl Watcher {
    fn connection(&self) -> Option<Connection> {
        let idle = self.idle.lock().take();
        match self.fallback.get() {
            Some(_) => None,
            None => idle.or_else(|| Connection::open(&self.directory).ok()),
        }
    }

    /// Returns whether the response was read to its end.
    fn ask(
        &self,
        connection: &mut Connection,
        request: &Request<'_>,
        response: &mut Response<'_>,
    ) -> io::Result<bool> {
        connection.send(request)?;
        let mut input = Supervised { connection, directory: &self.directory };
        let mut payload = Vec::new();
        loop {
            read_frame(&mut input, &mut payload)?;
            if response.push(&payload).is_break() {
                return Ok(is_last(&payload));
            }
        }
    }
}

/// Reads for as long as the watcher is alive and at work.
pub(super) struct Supervised<'a> {
    pub connection: &'a mut Connection,
    pub directory: &'a Path,
}

impl Read for Supervised<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut last_work: Option<(Instant, u64)> = None;
        loop {
            match self.connection.input.read(buffer) {
                Err(error) if is_silence(&error) => {}
                outcome => return outcome,
            }
            let status = control::status(self.directory).ok_or(io::ErrorKind::TimedOut)?;
            match last_work {
                Some((time, cpu)) if status.cpu_milliseconds < cpu + MIN_WORK_MILLISECONDS => {
                    if time.elapsed() > MAX_STALL {
                        return Err(io::ErrorKind::TimedOut.into());
                    }
                }
                _ => last_work = Some((Instant::now(), status.cpu_milliseconds)),
            }
        }
    }
}

/// A count and a hash of some frames.
#[derive(Clone, Copy, Default, PartialEq)]
struct Digest {
    frames: usize,
    hash: u64,
}

/// A response that may be started again by another source. What was already delivered is left out,
/// and must be the same.
struct Response<'a> {
    receive: FrameSink<'a>,
    delivered: Digest,
    /// What the current source has sent.
    seen: Digest,
}

impl Response<'_> {
    fn push(&mut self, payload: &[u8]) -> ControlFlow<()> {
        let is_repeat = self.seen.frames < self.delivered.frames;
        if !is_repeat && self.seen != self.delivered || is_repeat && is_last(payload) {
            return ControlFlow::Break(());
        }
        let hash = xxh3_64_with_seed(payload, self.seen.hash);
        self.seen = Digest { frames: self.seen.frames + 1, hash };
        if is_repeat {
            return ControlFlow::Continue(());
        }
        self.delivered = self.seen;
        (self.receive)(payload)
    }

    fn outcome(&self) -> Result<()> {
        if self.seen == self.delivered {
            return Ok(());
        }
        Err(ErrorKind::Unavailable.with(
            "the answer is incomplete: the watcher ended, and files have changed since; ask again",
        ))
    }
}
