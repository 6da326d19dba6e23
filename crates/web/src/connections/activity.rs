//! How long a client has kept its connection waiting.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

/// A client that reads at least this many bytes a second may take as long as it needs.
const MIN_READ_RATE: f64 = 16_384.0;

/// What a connection is doing, and since when.
#[derive(Clone, Copy)]
pub enum Phase {
    /// It has no request, or only a part of one's head.
    Idle(Instant),
    /// Its request has a body, which may still be on its way.
    Receiving(Instant),
    /// Its answer is being worked out or sent.
    Answering,
}

#[derive(Clone, Copy)]
pub struct Activity {
    pub phase: Phase,
    /// The size of the answer that is in memory until the client has read it.
    pub buffered_bytes: u64,
    /// Since when the socket's send buffer is full.
    pub stalled_since: Option<Instant>,
    /// The length of this answer's earlier stalls.
    stalled_for: Duration,
    /// The bytes sent since the first stall. Earlier writes only filled the system's buffers.
    bytes_read: u64,
}

impl Activity {
    pub fn new(phase: Phase) -> Activity {
        let stalled_for = Duration::ZERO;
        Activity { phase, buffered_bytes: 0, stalled_since: None, stalled_for, bytes_read: 0 }
    }

    /// Since when the server has been waiting for the client, if it is.
    pub fn waiting_since(&self) -> Option<Instant> {
        match self.phase {
            Phase::Idle(since) | Phase::Receiving(since) => self.stalled_since.or(Some(since)),
            Phase::Answering => self.stalled_since,
        }
    }

    /// Whether the server has waited too long for the client.
    pub fn has_timed_out(&self, timeout: Duration) -> bool {
        if let Some(since) = self.stalled_since {
            let earned = Duration::from_secs_f64(self.bytes_read as f64 / MIN_READ_RATE);
            return self.stalled_for + since.elapsed() > timeout.saturating_add(earned);
        }
        match self.phase {
            Phase::Idle(since) => since.elapsed() > timeout,
            // One timeout for the body, and one for the work.
            Phase::Receiving(since) => since.elapsed() > timeout.saturating_mul(2),
            Phase::Answering => false,
        }
    }

    fn record_write(&mut self, outcome: &Poll<io::Result<usize>>) {
        let Poll::Ready(Ok(bytes)) = outcome else {
            self.stalled_since.get_or_insert_with(Instant::now);
            return;
        };
        if let Some(since) = self.stalled_since.take() {
            self.stalled_for += since.elapsed();
        }
        if !self.stalled_for.is_zero() {
            self.bytes_read += *bytes as u64;
        }
        // The end of an answer is still being written after its body was handed over.
        if let Phase::Idle(since) = &mut self.phase {
            *since = Instant::now();
        }
    }
}

/// A stream that records its writes in an [`Activity`].
pub struct ObservedStream {
    pub stream: TcpStream,
    pub activity: Arc<Mutex<Activity>>,
}

impl AsyncRead for ObservedStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for ObservedStream {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let outcome = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        self.activity.lock().record_write(&outcome);
        outcome
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
