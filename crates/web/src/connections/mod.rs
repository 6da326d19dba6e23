//! Accepting connections, and closing those whose clients hold the server up.

mod activity;
mod exchange;

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use exchange::{Endpoints, record_size};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio_util::sync::CancellationToken;

use self::activity::{Activity, ObservedStream, Phase};
use crate::Site;
use parking_lot::Mutex;

/// The most connections, however many files the process may open.
const MAX_CONNECTIONS: u64 = 10_000;
/// The most bytes of answers that are kept for clients that have stopped reading.
const MAX_BUFFERED_BYTES: u64 = 128 << 20;
/// A client has this long, however short the deadline is and however much memory is held.
const MIN_TIMEOUT: Duration = Duration::from_secs(2);
/// How often timeouts are checked.
const SWEEP_INTERVAL: Duration = Duration::from_millis(250);
/// How often the same problem is logged.
const REPORT_INTERVAL: Duration = Duration::from_secs(60);

struct Connection {
    activity: Arc<Mutex<Activity>>,
    task: AbortHandle,
}

/// The open connections of a server.
pub struct Connections {
    site: Arc<Site>,
    application: axum::Router,
    shutdown: CancellationToken,
    limit: usize,
    tasks: JoinSet<()>,
    open: HashMap<Id, Connection>,
    reported: HashMap<String, Instant>,
}

impl Connections {
    pub fn new(site: Arc<Site>, application: axum::Router, shutdown: CancellationToken) -> Self {
        // The other half is for the index, git and the files that are being sent.
        let open_files = srcdex_os::raise_file_limit(2 * MAX_CONNECTIONS);
        let limit = (open_files / 2).clamp(1, MAX_CONNECTIONS) as usize;
        Connections {
            site,
            application,
            shutdown,
            limit,
            tasks: JoinSet::new(),
            open: HashMap::new(),
            reported: HashMap::new(),
        }
    }

    /// Serves until the shutdown, and then until the requests under way are answered.
    pub async fn serve(mut self, listener: TcpListener) {
        let mut sweeps = tokio::time::interval(SWEEP_INTERVAL);
        loop {
            if self.open.len() > self.limit {
                self.make_room();
            }
            tokio::select! {
                accepted = listener.accept(), if self.tasks.len() <= self.limit => match accepted {
                    Ok((stream, client)) => self.start(stream, client),
                    Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                    Err(error) => {
                        self.report(format!("cannot accept a connection: {error}"));
                        self.close_longest_waiting();
                        tokio::time::sleep(SWEEP_INTERVAL).await;
                    }
                },
                Some(ended) = self.tasks.join_next_with_id() => {
                    self.open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
                }
                _ = sweeps.tick() => self.sweep(),
                () = self.shutdown.cancelled() => break,
            }
        }
        drop(listener);
        while self.tasks.join_next().await.is_some() {}
    }

    fn start(&mut self, stream: TcpStream, client: SocketAddr) {
        let Ok(server) = stream.local_addr() else { return };
        // A failure only makes answers slower.
        let _ = stream.set_nodelay(true);
        let activity = Arc::new(Mutex::new(Activity::new(Phase::Idle(Instant::now()))));
        let task = self.tasks.spawn(exchange::serve(
            ObservedStream { stream, activity: Arc::clone(&activity) },
            Endpoints { client, server },
            self.application.clone(),
            self.shutdown.clone(),
        ));
        self.open.insert(task.id(), Connection { activity, task });
    }

    fn activities(&self) -> impl Iterator<Item = (Id, Activity)> {
        self.open.iter().map(|(&id, connection)| (id, *connection.activity.lock()))
    }

    fn close(&mut self, id: Id) {
        if let Some(connection) = self.open.remove(&id) {
            connection.task.abort();
        }
    }

    fn make_room(&mut self) {
        let limit = self.limit;
        self.report(format!("over {limit} connections are open; closing the longest silent"));
        self.close_longest_waiting();
    }

    fn close_longest_waiting(&mut self) {
        let waiting =
            self.activities().filter_map(|(id, activity)| Some((activity.waiting_since()?, id)));
        let longest = waiting.min_by_key(|&(since, _)| since);
        // A new connection has not had time to send its request.
        if let Some((_, id)) = longest.filter(|(since, _)| since.elapsed() >= SWEEP_INTERVAL) {
            self.close(id);
        }
    }

    /// Closes the connections that have timed out, and those that hold too much memory.
    fn sweep(&mut self) {
        let timeout = self.site.settings.deadline.max(MIN_TIMEOUT);
        let mut stalled = Vec::new();
        for (id, activity) in self.activities().collect::<Vec<_>>() {
            if activity.has_timed_out(timeout) {
                self.close(id);
            } else if let Some(since) = activity.stalled_since {
                stalled.push((since, activity.buffered_bytes, id));
            }
        }
        stalled.sort_by_key(|&(since, ..)| since);
        let mut buffered_bytes: u64 = stalled.iter().map(|&(_, bytes, _)| bytes).sum();
        for (since, bytes, id) in stalled {
            if buffered_bytes > MAX_BUFFERED_BYTES && bytes > 0 && since.elapsed() > MIN_TIMEOUT {
                self.report("clients have stopped reading large answers; closing them".to_owned());
                self.close(id);
                buffered_bytes -= bytes;
            }
        }
    }

    fn report(&mut self, message: String) {
        if self.reported.get(&message).is_none_or(|time| time.elapsed() > REPORT_INTERVAL) {
            tracing::warn!("{message}");
            self.reported.insert(message, Instant::now());
        }
    }
}
