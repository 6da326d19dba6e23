//! The requests and answers of one connection.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, Request};
use axum::response::Response;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::activity::{Activity, ObservedStream, Phase};

/// About how much of a streamed body is in memory at a time.
const STREAM_BUFFER_BYTES: u64 = 1 << 20;

/// The two ends of a request's connection.
#[derive(Clone, Copy)]
pub struct Endpoints {
    pub client: SocketAddr,
    pub server: SocketAddr,
}

/// The size of a body that is in memory.
#[derive(Clone, Copy)]
struct BufferedBytes(u64);

/// Marks its connection as idle when it is dropped.
struct IdleOnDrop(Arc<Mutex<Activity>>);

impl Drop for IdleOnDrop {
    fn drop(&mut self) {
        self.0.lock().phase = Phase::Idle(Instant::now());
    }
}

/// Records a body's size, which compression hides.
pub async fn record_size(mut response: Response) -> Response {
    let size = response.body().size_hint().exact().unwrap_or(STREAM_BUFFER_BYTES);
    response.extensions_mut().insert(BufferedBytes(size));
    response
}

/// Answers until the client leaves. After `shutdown`, it only finishes the request under way.
pub async fn serve(
    stream: ObservedStream,
    endpoints: Endpoints,
    application: axum::Router,
    shutdown: CancellationToken,
) {
    let activity = Arc::clone(&stream.activity);
    let service = service_fn(|request| {
        answer(request, endpoints, application.clone(), Arc::clone(&activity))
    });
    let mut connection =
        pin!(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    // An error here is the client's, and hyper has already answered it if it could.
    tokio::select! {
        _ = connection.as_mut() => {}
        () = shutdown.cancelled() => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

async fn answer(
    mut request: Request<Incoming>,
    endpoints: Endpoints,
    application: axum::Router,
    activity: Arc<Mutex<Activity>>,
) -> Result<Response, Infallible> {
    let has_body = !request.body().is_end_stream();
    let phase = if has_body { Phase::Receiving(Instant::now()) } else { Phase::Answering };
    *activity.lock() = Activity::new(phase);
    request.extensions_mut().insert(ConnectInfo(endpoints.client));
    request.extensions_mut().insert(endpoints);

    let response = TowerToHyperService::new(application).call(request).await?;

    let mut sending = Activity::new(Phase::Answering);
    sending.buffered_bytes = response.extensions().get().map_or(0, |&BufferedBytes(bytes)| bytes);
    *activity.lock() = sending;
    let guard = IdleOnDrop(activity);
    // The closure only owns the guard, which thus lives as long as the body.
    let hold_guard = move |error| {
        let _ = &guard;
        error
    };
    Ok(response.map(|body| Body::new(body.map_err(hold_guard))))
}
