//! Making a call: finding a copy that takes it, and pulling its answer.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use async_nats::Message;
use parking_lot::Mutex;
use serde_bytes::ByteBuf;
use srcdex_api::{Budget, CancelToken, Error, ErrorKind, Result};
use srcdex_remote::{Client, FrameSink, MAX_REQUEST_BYTES, Transport};
use srcdex_service::sharded::{Caller, Network, ShardId};
use xxhash_rust::xxh3::Xxh3;

use super::{
    HEARTBEAT, PAGE_BYTES, Progress, Request, ToCaller, ToSearcher, Wanted, encode, node_subject,
    shard_subject,
};
use crate::block_on;
use crate::bus::{Bus, Mailbox, node_of};

/// After this much silence, another copy is asked too.
const HEDGE_AFTER: Duration = Duration::from_millis(250);
/// A copy that has accepted, and is then silent for this long, is given up.
const LOST_AFTER: Duration = HEARTBEAT.saturating_mul(6);
/// How long some copy may take to accept. It covers the time that NATS takes to replace a server.
const PATIENCE: Duration = Duration::from_secs(6);
/// After a call has found no copy, the next ones for this long give up sooner.
const REMEMBER_FAILURE: Duration = Duration::from_secs(10);
const SHORT_PATIENCE: Duration = Duration::from_millis(300);
/// The pause after NATS has said that nobody listens, or a copy has declined.
const RETRY_AFTER: Duration = Duration::from_millis(20);
/// NATS picks a copy at random. After this many have declined, it is unlikely that one has the state.
const MAX_DECLINES: usize = 16;
/// How many copies may fall silent during one answer.
const MAX_LOSSES: usize = 8;

/// Carries a process's calls. Clones share it.
#[derive(Clone)]
pub struct NatsNetwork {
    bus: Arc<Bus>,
    time_limit: Duration,
    /// When a call last found no copy of a shard.
    failures: Arc<Mutex<HashMap<ShardId, Instant>>>,
}

impl NatsNetwork {
    /// A call may take up to `time_limit`.
    pub fn new(bus: Arc<Bus>, time_limit: Duration) -> NatsNetwork {
        NatsNetwork { bus, time_limit, failures: Arc::default() }
    }

    pub fn with_time_limit(&self, time_limit: Duration) -> NatsNetwork {
        NatsNetwork { time_limit, ..self.clone() }
    }
}

impl Network for NatsNetwork {
    fn connect(&self, caller: Caller) -> Client {
        Client::new(ShardTransport {
            network: self.clone(),
            caller,
            generation: OnceLock::new(),
            node: Mutex::default(),
        })
    }
}

struct ShardTransport {
    network: NatsNetwork,
    caller: Caller,
    /// That of the first answer, and so of all.
    generation: OnceLock<u64>,
    /// The searcher that answered last, which is asked first.
    node: Mutex<Option<String>>,
}

impl Transport for ShardTransport {
    fn exchange(
        &self,
        method: &str,
        body: &[u8],
        budget: &Budget,
        receive: FrameSink<'_>,
    ) -> Result<()> {
        if body.len() > MAX_REQUEST_BYTES {
            return Err(ErrorKind::Invalid
                .with(format!("a shard takes no request over {} MiB", MAX_REQUEST_BYTES >> 20)));
        }
        let time_limit = self.network.time_limit;
        let Budget { memory, threads, .. } = *budget;
        let request = Request {
            caller: self.caller.clone(),
            method: method.to_owned(),
            body: ByteBuf::from(body),
            time_limit,
            memory,
            threads,
        };
        let mut call = Call {
            transport: self,
            request: rmp_serde::to_vec(&request)
                .map_err(|error| ErrorKind::Internal.with(error))?,
            mailbox: self.network.bus.mailbox(),
            attempts: 0,
            cancel: budget.cancel.as_ref(),
            deadline: Instant::now() + time_limit,
        };
        let mut delivery = Delivery::new(receive);
        for _ in 0..MAX_LOSSES {
            let first = call.find_copy()?;
            let copy = first.sender.clone();
            let outcome = call.pull(first, &mut delivery);
            if !delivery.is_complete {
                call.send(copy, 0, &ToSearcher::Cancel);
            }
            if outcome?.is_break() {
                return Ok(());
            }
            *self.node.lock() = None;
            delivery.rewind();
        }
        Err(call.unreachable())
    }
}

struct Call<'a> {
    transport: &'a ShardTransport,
    request: Vec<u8>,
    mailbox: Mailbox,
    attempts: u32,
    cancel: Option<&'a CancelToken>,
    deadline: Instant,
}

/// A message from a copy that has accepted.
struct Reply {
    attempt: u32,
    /// The address of its mailbox.
    sender: String,
    generation: u64,
    progress: Progress,
}

enum Event {
    Reply(Reply),
    Declined,
    /// NATS says that nobody listens where this attempt's last message went.
    Nobody(u32),
    Silence,
}

impl Event {
    fn of(message: Message) -> Event {
        let attempt = message
            .subject
            .rsplit('.')
            .next()
            .and_then(|part| part.parse().ok())
            .unwrap_or_default();
        match (message.reply, rmp_serde::from_slice(&message.payload)) {
            (Some(sender), Ok(ToCaller::Accepted { generation, progress })) => {
                Event::Reply(Reply { attempt, sender: sender.to_string(), generation, progress })
            }
            (_, Ok(ToCaller::Declined)) => Event::Declined,
            _ => Event::Nobody(attempt),
        }
    }
}

impl Call<'_> {
    fn send(&self, subject: String, attempt: u32, message: &ToSearcher) {
        let bus = &self.transport.network.bus;
        block_on(
            &bus.runtime,
            bus.send(subject, Some(self.mailbox.address(attempt)), encode(message)),
        );
    }

    fn request_page(&self, start: usize) -> ByteBuf {
        let rest = self.request.get(start..).unwrap_or_default();
        ByteBuf::from(&rest[..rest.len().min(PAGE_BYTES)])
    }

    fn next_event(&mut self, timeout: Duration) -> Result<Event> {
        if self.cancel.is_some_and(CancelToken::is_cancelled) || Instant::now() >= self.deadline {
            return Err(ErrorKind::Cancelled.with("the request was cancelled"));
        }
        let next = async { tokio::time::timeout(timeout, self.mailbox.messages.recv()).await };
        Ok(block_on(&self.transport.network.bus.runtime, next)
            .ok()
            .flatten()
            .map_or(Event::Silence, Event::of))
    }

    fn unreachable(&self) -> Error {
        let shard = self.transport.caller.shard;
        ErrorKind::Unreachable(vec![shard]).with(format!("no copy of shard {shard} answers"))
    }

    /// Asks until a copy accepts, and returns its first message.
    fn find_copy(&mut self) -> Result<Reply> {
        let ShardTransport {
            network,
            caller: Caller { shard, generation: listed, .. },
            generation: pinned,
            node,
        } = self.transport;
        let has_failed = network
            .failures
            .lock()
            .get(shard)
            .is_some_and(|time| time.elapsed() < REMEMBER_FAILURE);
        let patience = if has_failed { SHORT_PATIENCE } else { PATIENCE };
        let started = Instant::now();
        let first_attempt = self.attempts + 1;
        let mut preferred = node.lock().clone();
        let mut declines = 0;
        let mut next_attempt_at = started;
        loop {
            if Instant::now() >= next_attempt_at {
                let wanted = match pinned.get() {
                    Some(_) if declines > MAX_DECLINES => return Err(outdated()),
                    Some(&generation) => Wanted::Exactly(generation),
                    // An older state says in its answers that it is one.
                    None => Wanted::AtLeast(if declines > MAX_DECLINES { 0 } else { *listed }),
                };
                if started.elapsed() > patience && !(1..=MAX_DECLINES + 1).contains(&declines)
                    || started.elapsed() > 2 * PATIENCE
                {
                    // Only a full wait counts, so that a shard which is back gets one again.
                    network.failures.lock().extend((!has_failed).then(|| (*shard, Instant::now())));
                    return Err(self.unreachable());
                }
                self.attempts += 1;
                let subject = preferred
                    .take()
                    .map_or_else(|| shard_subject(*shard), |node| node_subject(&node));
                let open = ToSearcher::Open {
                    shard: *shard,
                    wanted,
                    length: self.request.len(),
                    page: self.request_page(0),
                };
                self.send(subject, self.attempts, &open);
                next_attempt_at = Instant::now() + HEDGE_AFTER;
            }
            match self.next_event(next_attempt_at.saturating_duration_since(Instant::now()))? {
                Event::Reply(reply)
                    if reply.attempt >= first_attempt
                        && *pinned.get_or_init(|| reply.generation) == reply.generation =>
                {
                    network.failures.lock().remove(shard);
                    *node.lock() = node_of(&reply.sender).map(str::to_owned);
                    return Ok(reply);
                }
                Event::Reply(other) => self.send(other.sender, 0, &ToSearcher::Cancel),
                Event::Declined => {
                    declines += 1;
                    next_attempt_at = Instant::now()
                        + if declines > MAX_DECLINES / 2 { RETRY_AFTER } else { Duration::ZERO };
                }
                Event::Nobody(attempt) if attempt == self.attempts => {
                    next_attempt_at = Instant::now() + RETRY_AFTER
                }
                Event::Nobody(_) | Event::Silence => {}
            }
        }
    }

    /// Delivers the answer that starts with `first`. It breaks once that is over, and continues if the copy is lost.
    fn pull(&mut self, first: Reply, delivery: &mut Delivery<'_>) -> Result<ControlFlow<()>> {
        let attempt = first.attempt;
        let mut event = Event::Reply(first);
        let mut pages = 0;
        let mut silence = Duration::ZERO;
        loop {
            match event {
                Event::Reply(other) if other.attempt != attempt => {
                    self.send(other.sender, 0, &ToSearcher::Cancel)
                }
                Event::Reply(Reply { sender, progress, .. }) => {
                    silence = Duration::ZERO;
                    match progress {
                        Progress::WantsMore(start) => {
                            self.send(sender, attempt, &ToSearcher::More(self.request_page(start)))
                        }
                        // The last acknowledgement may have been lost.
                        Progress::Working(sent) if sent == pages => {
                            self.send(sender, attempt, &ToSearcher::Received(pages))
                        }
                        Progress::Page { number, bytes } if number == pages => {
                            pages += 1;
                            if delivery.take(&bytes)?.is_break() {
                                return Ok(ControlFlow::Break(()));
                            }
                            self.send(sender, attempt, &ToSearcher::Received(pages));
                        }
                        Progress::Working(_) | Progress::Page { .. } => {
                            return Ok(ControlFlow::Continue(()));
                        }
                    }
                }
                Event::Silence if silence >= LOST_AFTER => return Ok(ControlFlow::Continue(())),
                Event::Silence => silence += HEARTBEAT,
                // A searcher that has sent its last page no longer listens, so this proves nothing.
                Event::Nobody(_) | Event::Declined => {}
            }
            event = self.next_event(HEARTBEAT)?;
        }
    }
}

fn outdated() -> Error {
    ErrorKind::Outdated.with("a shard was updated during the request; try again")
}

/// Cuts pages into frames. After a rewind, it passes on only the frames that are new.
struct Delivery<'a> {
    receive: FrameSink<'a>,
    /// The start of a frame that has not all come.
    unread: Vec<u8>,
    /// How many frames this copy has sent, and their hash.
    count: usize,
    hasher: Xxh3,
    /// The same for all that were passed on.
    delivered: (usize, u64),
    is_complete: bool,
}

impl<'a> Delivery<'a> {
    fn new(receive: FrameSink<'a>) -> Delivery<'a> {
        Delivery {
            receive,
            unread: Vec::new(),
            count: 0,
            hasher: Xxh3::new(),
            delivered: (0, 0),
            is_complete: false,
        }
    }

    fn rewind(&mut self) {
        if self.count > self.delivered.0 {
            self.delivered = (self.count, self.hasher.digest());
        }
        self.unread.clear();
        self.count = 0;
        self.hasher.reset();
    }

    /// Breaks at the last frame, or when the receiver does.
    fn take(&mut self, page: &[u8]) -> Result<ControlFlow<()>> {
        self.unread.extend_from_slice(page);
        let mut rest = &self.unread[..];
        while let Some((payload, after)) = srcdex_remote::split_frame(rest) {
            rest = after;
            self.count += 1;
            self.hasher.update(payload);
            self.is_complete = srcdex_remote::is_last(payload);
            let (delivered, hash) = self.delivered;
            if self.count > delivered {
                if (self.receive)(payload).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            } else if self.is_complete || self.count == delivered && self.hasher.digest() != hash {
                return Err(outdated());
            }
        }
        let read = self.unread.len() - rest.len();
        self.unread.drain(..read);
        Ok(ControlFlow::Continue(()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frames(items: &[&str]) -> Vec<u8> {
        items.iter().flat_map(|item| srcdex_remote::frame(item).unwrap()).collect()
    }

    /// Sends each answer in pages of three bytes, as a copy that is then lost.
    fn deliver(answers: &[&[&str]]) -> Result<Vec<String>> {
        let mut received = Vec::new();
        let mut receive = |payload: &[u8]| {
            received.push(rmp_serde::from_slice(payload).unwrap());
            ControlFlow::Continue(())
        };
        let mut delivery = Delivery::new(&mut receive);
        for answer in answers {
            frames(answer).chunks(3).try_for_each(|page| delivery.take(page).map(drop))?;
            delivery.rewind();
        }
        Ok(received)
    }

    #[test]
    fn another_copy_continues_an_answer() {
        assert_eq!(
            deliver(&[&["one", "two"], &["one"], &["one", "two", "three"]]).unwrap(),
            ["one", "two", "three"]
        );
    }

    #[test]
    fn an_answer_that_starts_otherwise_is_refused() {
        assert_eq!(
            deliver(&[&["one", "two"], &["uno", "two", "three"]]).unwrap_err().kind,
            ErrorKind::Outdated
        );
    }
}
