//! The connection to NATS: its subjects, a mailbox for each call, and notices of changes in the store.
//!
//! | Subject, after `srcdex.` | Carries |
//! |---|---|
//! | `vN.shard.SHARD` | a call for any copy of a shard; the copies are a queue group |
//! | `vN.node.NODE` | a call for one searcher |
//! | `vN.copies` | what each searcher serves |
//! | `inbox.NODE.MAILBOX.ATTEMPT` | the further messages of one call |
//! | `changed` | the name of an object that was written |
//! | `jobs.POOL.SHARD` | the work queue |

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use async_nats::{Client, ConnectOptions, Event, Message, ServerAddr};
use futures_util::StreamExt;
use parking_lot::Mutex;
use srcdex_remote::PROTOCOL;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::block_on;

const CHANGED: &str = "srcdex.changed";
/// In place of an object's name: anything may have changed.
pub const ANYTHING: &str = "";
/// The default is a minute, and a dead server must be noticed within a call's patience.
const PING_INTERVAL: Duration = Duration::from_secs(1);
/// While there is no connection, sending waits for room in a buffer.
const SEND_TIMEOUT: Duration = Duration::from_secs(1);

/// A subject whose messages depend on the protocol's version.
pub fn versioned(name: impl std::fmt::Display) -> String {
    format!("srcdex.v{PROTOCOL}.{name}")
}

type Watchers = Arc<Mutex<Vec<mpsc::Sender<String>>>>;

pub struct Bus {
    pub client: Client,
    /// The name of this process.
    pub node: String,
    pub runtime: Handle,
    mailboxes: Mutex<HashMap<u64, UnboundedSender<Message>>>,
    next_mailbox: AtomicU64,
    watchers: Watchers,
}

/// Receives the messages of one call. All share a subscription, so a call needs none of its own.
pub struct Mailbox {
    bus: Arc<Bus>,
    number: u64,
    pub messages: UnboundedReceiver<Message>,
}

/// Ends a task when it is dropped.
pub struct Task(tokio::task::JoinHandle<()>);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Task {
    /// Lets it run as long as the process.
    pub fn detach(self) {
        std::mem::forget(self);
    }
}

impl Mailbox {
    /// Its subject. `attempt` comes back as the last part of a reply's.
    pub fn address(&self, attempt: u32) -> String {
        format!("srcdex.inbox.{}.{}.{attempt}", self.bus.node, self.number)
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        self.bus.mailboxes.lock().remove(&self.number);
    }
}

/// The process that a mailbox's address belongs to.
pub fn node_of(address: &str) -> Option<&str> {
    address.split('.').nth(2)
}

fn notify(watchers: &Watchers, name: &str) {
    watchers.lock().retain(|watcher| watcher.send(name.to_owned()).is_ok());
}

impl Bus {
    pub fn connect(
        servers: &[ServerAddr],
        options: ConnectOptions,
        runtime: Handle,
    ) -> Result<Arc<Bus>> {
        let host = std::env::var("HOSTNAME")
            .unwrap_or("node".into())
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let node = format!("{host}-{}", &uuid::Uuid::new_v4().simple().to_string()[..8]);
        let watchers = Watchers::default();
        let on_event = {
            let watchers = Arc::clone(&watchers);
            move |event| {
                match event {
                    // Notices were lost meanwhile.
                    Event::Connected => notify(&watchers, ANYTHING),
                    Event::ClientError(_) => tracing::debug!("NATS: {event}"),
                    _ => tracing::warn!("NATS: {event}"),
                }
                async {}
            }
        };
        let options = options
            .name(&node)
            // The addresses that servers tell of each other are seldom in their certificates.
            .ignore_discovered_servers()
            .ping_interval(PING_INTERVAL)
            .connection_timeout(2 * PING_INTERVAL)
            .reconnect_delay_callback(|attempts| {
                Duration::from_millis(50 * attempts.min(10) as u64)
            })
            .event_callback(on_event);
        let client = block_on(&runtime, options.connect(servers))
            .map_err(|error| anyhow!("cannot connect to NATS: {error}"))?;
        ensure!(
            client.server_info().auth_required,
            "NATS lets anyone connect, and so read all the code; give it users, as deploy/cluster/nats.conf does"
        );

        let bus = Arc::new(Bus {
            client,
            node,
            runtime,
            mailboxes: Mutex::default(),
            next_mailbox: 0.into(),
            watchers,
        });
        let receiver = Arc::clone(&bus);
        let deliver = move |message: Message| {
            let number = message.subject.split('.').nth(3).and_then(|part| part.parse().ok());
            if let Some(mailbox) = receiver.mailboxes.lock().get(&number.unwrap_or(u64::MAX)) {
                let _ = mailbox.send(message);
            }
        };
        bus.subscribe(format!("srcdex.inbox.{}.>", bus.node), deliver)?.detach();
        let watchers = Arc::clone(&bus.watchers);
        bus.subscribe(CHANGED.to_owned(), move |message| {
            notify(&watchers, &String::from_utf8_lossy(&message.payload))
        })?
        .detach();
        Ok(bus)
    }

    /// Gives `handle`, which must not block, each message on `subject`.
    pub fn subscribe(
        &self,
        subject: String,
        handle: impl FnMut(Message) + Send + 'static,
    ) -> Result<Task> {
        Ok(self.forward(block_on(&self.runtime, self.client.subscribe(subject))?, handle))
    }

    /// The same, and each message goes to only one of the processes that do so.
    pub fn share(
        &self,
        subject: String,
        handle: impl FnMut(Message) + Send + 'static,
    ) -> Result<Task> {
        Ok(self.forward(
            block_on(&self.runtime, self.client.queue_subscribe(subject, "copies".to_owned()))?,
            handle,
        ))
    }

    fn forward(
        &self,
        mut messages: async_nats::Subscriber,
        mut handle: impl FnMut(Message) + Send + 'static,
    ) -> Task {
        self.spawn(async move {
            while let Some(message) = messages.next().await {
                handle(message);
            }
        })
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) -> Task {
        Task(self.runtime.spawn(work))
    }

    pub fn mailbox(self: &Arc<Self>) -> Mailbox {
        let number = self.next_mailbox.fetch_add(1, Relaxed);
        let (sender, messages) = unbounded_channel();
        self.mailboxes.lock().insert(number, sender);
        Mailbox { bus: Arc::clone(self), number, messages }
    }

    /// Any message may be lost, so a failure here is like that.
    pub async fn send(&self, subject: String, reply: Option<String>, payload: Vec<u8>) {
        let publish = async {
            match reply {
                Some(reply) => self.client.publish_with_reply(subject, reply, payload.into()).await,
                None => self.client.publish(subject, payload.into()).await,
            }
        };
        if let Ok(Err(error)) = tokio::time::timeout(SEND_TIMEOUT, publish).await {
            tracing::warn!("cannot send to NATS: {error}");
        }
    }

    /// The names of the objects that are written from now on. Some may be lost, so a reader polls too.
    pub fn watch_changes(&self) -> mpsc::Receiver<String> {
        let (sender, receiver) = mpsc::channel();
        self.watchers.lock().push(sender);
        receiver
    }

    /// Tells every process that the object `name` was written.
    pub fn announce_change(&self, name: &str) {
        block_on(&self.runtime, async {
            self.send(CHANGED.to_owned(), None, name.into()).await;
            // A command may exit next.
            let _ = tokio::time::timeout(SEND_TIMEOUT, self.client.flush()).await;
        });
    }

    /// Tells only this process.
    pub fn suspect_change(&self, name: &str) {
        notify(&self.watchers, name);
    }
}
