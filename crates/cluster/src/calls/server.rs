//! Taking a call: running it on a thread, and sending its answer as it is asked for.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use async_nats::Message;
use serde_bytes::ByteBuf;
use srcdex_api::{Budget, CancelToken, ErrorKind};
use srcdex_remote::{MAX_REQUEST_BYTES, error_frame};
use srcdex_service::sharded::{Shard, ShardId};
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio::time::{MissedTickBehavior, interval_at, timeout};

use super::{
    HEARTBEAT, NatsNetwork, PAGE_BYTES, Progress, Request, ToCaller, ToSearcher, Wanted, encode,
    node_subject, shard_subject,
};
use crate::bus::{Bus, Mailbox, Task};

/// A quick answer says by itself that the call was accepted.
const FIRST_HEARTBEAT: Duration = Duration::from_millis(50);
/// Frames that trickle are sent together until the last page is this old.
const PAGE_INTERVAL: Duration = Duration::from_millis(20);
/// How long the next page of a request may take.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(5);
/// Each has a thread, of which the runtime has 512.
const MAX_CALLS: usize = 400;
const BEHIND: &str = "this copy of its shard lacks the latest update";

/// One state of a shard, whose files last as long as this.
pub struct Generation {
    pub number: u64,
    pub shard: Shard,
    pub _folder: TempDir,
}

/// The states that a searcher has.
pub trait Generations: Send + Sync {
    /// One that is `wanted`, and whether a newer one has failed to load.
    fn find(&self, shard: ShardId, wanted: Wanted) -> Option<(Arc<Generation>, bool)>;
}

pub struct CallServer {
    bus: Arc<Bus>,
    network: NatsNetwork,
    generations: Arc<dyn Generations>,
    running: AtomicUsize,
}

/// Counts a call, and cancels its work when it ends.
struct Running<'a> {
    server: &'a CallServer,
    cancel: CancelToken,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.cancel.cancel();
        self.server.running.fetch_sub(1, Relaxed);
    }
}

/// The searcher's end of one call.
struct Line<'a> {
    bus: &'a Bus,
    mailbox: Mailbox,
    caller: String,
    generation: u64,
}

impl Line<'_> {
    async fn send(&self, progress: Progress) {
        let message = ToCaller::Accepted { generation: self.generation, progress };
        self.bus.send(self.caller.clone(), Some(self.mailbox.address(0)), encode(&message)).await;
    }

    /// None if NATS says that the caller is gone.
    async fn receive(&mut self) -> Option<ToSearcher> {
        rmp_serde::from_slice(&self.mailbox.messages.recv().await?.payload).ok()
    }

    async fn read_request(&mut self, mut bytes: Vec<u8>, length: usize) -> Option<Vec<u8>> {
        while bytes.len() < length.min(2 * MAX_REQUEST_BYTES) {
            self.send(Progress::WantsMore(bytes.len())).await;
            let ToSearcher::More(page) = timeout(UPLOAD_TIMEOUT, self.receive()).await.ok()??
            else {
                return None;
            };
            bytes.extend_from_slice(&page);
        }
        Some(bytes)
    }

    /// Sends each page once the one before has come, until the caller leaves.
    async fn send_answer(&mut self, mut pages: mpsc::Receiver<Vec<u8>>) {
        let mut heartbeats = interval_at((Instant::now() + FIRST_HEARTBEAT).into(), HEARTBEAT);
        heartbeats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut sent = 0;
        let mut received = 0;
        loop {
            tokio::select! {
                page = pages.recv(), if sent == received || pages.is_closed() && pages.is_empty() => {
                    let Some(page) = page else { return };
                    self.send(Progress::Page { number: sent, bytes: ByteBuf::from(page) }).await;
                    sent += 1;
                }
                message = self.receive() => match message {
                    Some(ToSearcher::Received(count)) => received = received.max(count),
                    _ => return,
                },
                _ = heartbeats.tick() => self.send(Progress::Working(sent)).await,
            }
        }
    }
}

impl CallServer {
    pub fn new(bus: Arc<Bus>, generations: Arc<dyn Generations>) -> Arc<CallServer> {
        let network = NatsNetwork::new(Arc::clone(&bus), Duration::ZERO);
        Arc::new(CallServer { bus, network, generations, running: 0.into() })
    }

    /// Takes the calls for this very process, for as long as the task lasts.
    pub fn listen(self: &Arc<Self>) -> Result<Task> {
        self.bus.subscribe(node_subject(&self.bus.node), self.handler())
    }

    /// Takes its share of the calls for `shard`.
    pub fn join(self: &Arc<Self>, shard: ShardId) -> Result<Task> {
        self.bus.share(shard_subject(shard), self.handler())
    }

    pub fn is_idle(&self) -> bool {
        self.running.load(Relaxed) == 0
    }

    fn handler(self: &Arc<Self>) -> impl FnMut(Message) + Send + use<> {
        let server = Arc::clone(self);
        move |message| drop(tokio::spawn(Arc::clone(&server).take(message)))
    }

    async fn take(self: Arc<Self>, message: Message) {
        let (Some(caller), Ok(ToSearcher::Open { shard, wanted, length, page })) =
            (message.reply, rmp_serde::from_slice(&message.payload))
        else {
            return;
        };
        let others = self.running.fetch_add(1, Relaxed);
        let running = Running { server: &self, cancel: CancelToken::default() };
        let Some((generation, is_behind)) =
            self.generations.find(shard, wanted).filter(|_| others < MAX_CALLS)
        else {
            return self.bus.send(caller.to_string(), None, encode(&ToCaller::Declined)).await;
        };
        let mut line = Line {
            bus: &self.bus,
            mailbox: self.bus.mailbox(),
            caller: caller.to_string(),
            generation: generation.number,
        };
        let Some(bytes) = line.read_request(page.into_vec(), length).await else { return };
        let Ok(request) = rmp_serde::from_slice::<Request>(&bytes) else {
            let refusal =
                ErrorKind::Invalid.with("a call must say which projects its user may read");
            return line
                .send(Progress::Page { number: 0, bytes: ByteBuf::from(error_frame(refusal)) })
                .await;
        };

        // When every core is taken, more threads would only cost their start.
        let is_crowded = others >= srcdex_reader::parallel::cores();
        let threads = if is_crowded { Some(NonZero::<usize>::MIN) } else { request.threads };
        let budget = Budget {
            cancel: Some(running.cancel.clone()),
            memory: request.memory,
            threads,
            allows_partial: false,
        };
        let time_limit = request.time_limit;
        let network = self.network.with_time_limit(time_limit);
        let stale_reason =
            (is_behind || generation.number < request.caller.generation).then_some(BEHIND);
        let (sender, pages) = mpsc::channel(1);
        tokio::task::spawn_blocking(move || {
            let service = generation.shard.open(request.caller, budget, &network, stale_reason);
            let mut pager = Pager { sender, unsent: Vec::new(), sent_at: Instant::now() };
            let answer = || {
                service.answer_call(&request.method, &request.body, &mut |frame| pager.push(frame))
            };
            let panicked = |_| Err(ErrorKind::Internal.with("a fault in srcdex ended the request"));
            if let Err(error) = catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(panicked) {
                pager.unsent.extend(error_frame(error));
            }
            let _ = pager.flush();
        });
        let _ = timeout(time_limit, line.send_answer(pages)).await;
    }
}

/// Joins frames into pages, on the thread that does the work.
struct Pager {
    sender: mpsc::Sender<Vec<u8>>,
    unsent: Vec<u8>,
    sent_at: Instant,
}

impl Pager {
    fn push(&mut self, mut frame: Vec<u8>) -> ControlFlow<()> {
        self.unsent.append(&mut frame);
        let is_due = self.unsent.len() >= PAGE_BYTES || self.sent_at.elapsed() >= PAGE_INTERVAL;
        if is_due { self.flush() } else { ControlFlow::Continue(()) }
    }

    fn flush(&mut self) -> ControlFlow<()> {
        let unsent = std::mem::take(&mut self.unsent);
        let outcome =
            unsent.chunks(PAGE_BYTES).try_for_each(|page| self.sender.blocking_send(page.to_vec()));
        self.sent_at = Instant::now();
        outcome.map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}
