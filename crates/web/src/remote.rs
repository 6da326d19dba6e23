//! The route behind `--server`: the service's own requests, and their answers as a stream of
//! frames. `srcdex-remote` has the protocol.

use std::convert::Infallible;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, Path};
use axum::http::{HeaderMap, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use futures_util::stream::poll_fn;
use srcdex_api::ErrorKind;
use srcdex_remote::{
    MAX_REQUEST_BYTES, PROTOCOL, PROTOCOL_HEADER, ROUTE, VERSION_HEADER, error_frame,
};
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, Sender};
use tokio::time::timeout_at;

use crate::view::Workload;
use crate::{Error, Result, Router, View};

/// Frames are sent together until they reach this size, or the last batch is this old.
const BATCH_BYTES: usize = 64 << 10;
const BATCH_INTERVAL: Duration = Duration::from_millis(20);
/// The work waits while this many batches are unread.
const MAX_QUEUED_BATCHES: usize = 2;

pub fn router() -> Router {
    let versions = [(PROTOCOL_HEADER, PROTOCOL), (VERSION_HEADER, env!("CARGO_PKG_VERSION"))];
    Router::new()
        .route(&format!("{ROUTE}/{{method}}"), post(respond))
        .route_layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .route_layer(map_response(move |response: Response| async move { (versions, response) }))
}

async fn respond(
    view: View,
    Path(method): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response> {
    if headers.get(PROTOCOL_HEADER).is_none_or(|protocol| protocol != PROTOCOL) {
        return Err(Error::bad_request(format!("`{PROTOCOL_HEADER}` must be {PROTOCOL}")));
    }
    // Without an index, the status is a 503 as on any other route.
    view.service()?;
    let (sender, mut receiver) = mpsc::channel(MAX_QUEUED_BATCHES);
    tokio::spawn(async move {
        // A client that leaves drops the receiver. Dropping `run` then cancels the work.
        let outcome = tokio::select! {
            outcome = run(&view, method, body, sender.clone()) => outcome,
            () = sender.closed() => return,
        };
        if let Err(error) = outcome {
            let _ = sender.send(error_frame(ErrorKind::Unavailable.with(error))).await;
        }
    });
    let batches = poll_fn(move |context| {
        receiver.poll_recv(context).map(|batch| batch.map(Ok::<_, Infallible>))
    });
    let content_type = [(header::CONTENT_TYPE, "application/vnd.msgpack")];
    Ok((content_type, Body::from_stream(batches)).into_response())
}

/// Sends the frames of the answer. If it fails, the last frame is not sent yet.
async fn run(view: &View, method: String, body: Bytes, sender: Sender<Vec<u8>>) -> Result<()> {
    let workload =
        if srcdex_remote::is_search(&method) { Workload::Search } else { Workload::Read };
    let mut batcher = Batcher {
        sender: Some(sender),
        runtime: Handle::current(),
        deadline: view.deadline,
        batch: Vec::new(),
        flushed_at: Instant::now(),
    };
    let sent = view.run(workload, move |service| {
        let outcome =
            srcdex_remote::answer(service, &method, &body, &mut |frame| batcher.push(frame));
        match outcome {
            // Only the deadline or the client's leaving cancels it.
            Err(error) if error.kind == ErrorKind::Cancelled => return Ok(ControlFlow::Break(())),
            Err(error) => batcher.batch.extend(error_frame(error)),
            Ok(()) => {}
        }
        Ok(batcher.flush())
    });
    if sent.await?.is_break() { Err(view.timeout_error()) } else { Ok(()) }
}

/// Hands frames from the thread that does the work to the response.
struct Batcher {
    /// None once a batch is lost. Nothing may follow it, or the answer would seem complete.
    sender: Option<Sender<Vec<u8>>>,
    runtime: Handle,
    deadline: tokio::time::Instant,
    batch: Vec<u8>,
    flushed_at: Instant,
}

impl Batcher {
    fn push(&mut self, mut frame: Vec<u8>) -> ControlFlow<()> {
        self.batch.append(&mut frame);
        let is_due = self.batch.len() >= BATCH_BYTES || self.flushed_at.elapsed() >= BATCH_INTERVAL;
        if is_due { self.flush() } else { ControlFlow::Continue(()) }
    }

    /// Waits for a slow client, but only until the deadline.
    fn flush(&mut self) -> ControlFlow<()> {
        let batch = std::mem::take(&mut self.batch);
        let Some(sender) = &self.sender else { return ControlFlow::Break(()) };
        let sending = async { timeout_at(self.deadline, sender.send(batch)).await };
        if !matches!(self.runtime.block_on(sending), Ok(Ok(()))) {
            self.sender = None;
            return ControlFlow::Break(());
        }
        self.flushed_at = Instant::now();
        ControlFlow::Continue(())
    }
}
