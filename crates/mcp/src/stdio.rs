//! Serving one agent on standard input and output.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::service::ServerInitializeError;
use srcdex_api::host::Grant;
use srcdex_api::{Budget, CancelToken, ErrorKind, Host, Service};

use crate::batches::Relay;
use crate::page::remark;
use crate::protocol::Handler;
use crate::{Call, Failure, Result, Runner};

/// How long a call waits for the index to be built. Clients commonly give up after a minute.
const FIRST_UPDATE_TIMEOUT: Duration = Duration::from_secs(20);
const PIPE_BYTES: usize = 64 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Serves until standard input ends. Paths are relative to `current`, which is absolute and has no
/// links. Each call runs on a thread of its own.
pub fn serve_stdio(host: Arc<dyn Host>, current: PathBuf) -> io::Result<()> {
    let session = Arc::new(Session { host, current });
    let runner: Runner = Arc::new(move |call| {
        let session = Arc::clone(&session);
        Box::pin(async move {
            let cancel = CancelToken::default();
            let _guard = CancelOnDrop(cancel.clone());
            let outcome = tokio::task::spawn_blocking(move || session.answer(&call, cancel)).await;
            outcome.unwrap_or_else(|panic| Err(Failure(format!("a fault in srcdex: {panic}"))))
        })
    });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let (input, server_input) = tokio::io::duplex(PIPE_BYTES);
    let (output, server_output) = tokio::io::duplex(PIPE_BYTES);
    let serving = async {
        match rmcp::serve_server(Handler(runner), (server_input, server_output)).await {
            Ok(server) => server.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    };
    let relay = Relay::default();
    let outcome = runtime.block_on(async {
        let mut answering =
            std::pin::pin!(async { tokio::join!(serving, relay.copy_output(output)).0 });
        tokio::select! {
            outcome = &mut answering => outcome,
            // What was asked before the input ended is still answered.
            _ = relay.copy_input(input) => answering.await,
        }
    });
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    outcome
}

/// Stops the thread of a call whose future is dropped, as it is when the client cancels.
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

struct Session {
    host: Arc<dyn Host>,
    current: PathBuf,
}

impl Session {
    fn answer(&self, call: &Call, cancel: CancelToken) -> Result<String> {
        let service = self.open_when_built(&cancel);
        let status = self.host.indexer_status();
        let service = service.map_err(|error| {
            Failure(match (status.recent_warnings.last(), &error.kind) {
                (Some(warning), _) => format!("indexing failed: {warning}; tell the user"),
                (None, ErrorKind::NotReady) => "the index is still being built; call again".into(),
                (None, _) => format!("{error}. These tools use it as soon as it exists."),
            })
        })?;
        let service = service.with_budget(Budget { cancel: Some(cancel), ..Budget::default() });
        let mut text = call.run(&*service, Some(&self.current))?;
        if let Some(reason) = status.misconfigured {
            text += &remark(format!("The index may be out of date: {reason}"));
        }
        Ok(text)
    }

    fn open_when_built(&self, cancel: &CancelToken) -> srcdex_api::Result<Box<dyn Service>> {
        let called = Instant::now();
        loop {
            let is_starting = self.host.indexer_status().is_starting;
            let service = self.host.open(&Grant::Admin);
            let is_late = called.elapsed() >= FIRST_UPDATE_TIMEOUT;
            if service.is_ok() || !is_starting || is_late || cancel.is_cancelled() {
                return service;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}
