//! Standard input and output, and Streamable HTTP.

use std::io;
use std::sync::Arc;

use axum::body::Body;
use axum::http::{Request, Response};
use rmcp::service::ServerInitializeError;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use srcdex_engine::Interrupt;

use crate::protocol::Handler;
use crate::{Call, Failure, Pending, Result, Runner};

/// No call's arguments come near this.
const MAX_REQUEST_BYTES: usize = 1 << 20;

/// Answers one request. There are no sessions, so each may see another state of the index. The
/// caller checks `Host` and `Origin`.
pub fn answer_http(request: Request<Body>, runner: Runner) -> Pending<Response<Body>> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let handler = move || Ok(Handler(Arc::clone(&runner)));
    let service =
        StreamableHttpService::new(handler, Arc::new(NeverSessionManager::default()), config);
    Box::pin(async move { service.handle(request).await.map(Body::new) })
}

/// Interrupts a call that the client has cancelled.
struct CancelOnDrop(Interrupt);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

type Blocking = dyn Fn(&Call, Interrupt) -> Result<String> + Send + Sync;

/// Serves until standard input ends. Each call is given to `run` on a thread of its own.
pub fn serve_stdio(run: Arc<Blocking>) -> io::Result<()> {
    let runner: Runner = Arc::new(move |call| {
        let run = Arc::clone(&run);
        Box::pin(async move {
            let guard = CancelOnDrop(Interrupt::default());
            let interrupt = guard.0.clone();
            let outcome = tokio::task::spawn_blocking(move || run(&call, interrupt)).await;
            outcome.unwrap_or_else(|panic| Err(Failure(format!("a fault in srcdex: {panic}"))))
        })
    });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(async {
        match rmcp::serve_server(Handler(runner), rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    outcome
}
