//! Listening, and ending gracefully.

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use srcdex_engine::Update;
use tokio::runtime::Runtime;

use crate::indexing::Sources;
use crate::{Settings, Site};

/// How soon an idle server lets go of a replaced state, whose files take space until then.
const REFRESH: Duration = Duration::from_secs(2);

/// A server that accepts connections, and answers them once it runs.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    signals: Signals,
    site: Arc<Site>,
}

impl Server {
    /// Listens on `address`, which is `HOST:PORT`. Beyond loopback, that needs rules or a public site.
    pub fn bind(address: &str, settings: Settings) -> io::Result<Server> {
        let addresses: Vec<SocketAddr> = address.to_socket_addrs()?.collect();
        let is_local = addresses.iter().all(|own| crate::origins::is_loopback(own.ip()));
        if !is_local && !settings.is_public && !settings.guard.has_rules() {
            return Err(io::Error::other(
                "whoever reaches it could read all the code; give the configuration file an \
                 [access] table, or add --public if that is what you want",
            ));
        }
        let listener = TcpListener::bind(&addresses[..])?;
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let signals = runtime.block_on(async { Signals::catch() })?;
        Ok(Server { runtime, listener, signals, site: Arc::new(Site::new(settings)?) })
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Does the update `first` in the background, and later those that `sources` call for.
    pub fn keep_indexed(&self, sources: impl Sources + 'static, first: Update) -> io::Result<()> {
        self.site.indexing.start(Arc::new(sources), first)
    }

    /// Serves until a signal comes. Requests under way then get until their deadline, or until a
    /// second signal.
    pub fn run(self) -> io::Result<()> {
        let Server { runtime, listener, mut signals, site } = self;
        let application = crate::front::application(&site, listener.local_addr()?.ip());
        let application = application.into_make_service_with_connect_info::<SocketAddr>();
        let outcome = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| {
                // Without it an answer is only slower.
                let _ = stream.set_nodelay(true);
            });
            let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
            let serving = axum::serve(listener, application)
                .with_graceful_shutdown(async { drop(stopped.await) });
            let ending = async {
                while tokio::time::timeout(REFRESH, signals.next()).await.is_err() {
                    site.current().await;
                }
                drop(stop);
                let _ = tokio::time::timeout(site.settings.deadline, signals.next()).await;
            };
            tokio::select! {
                outcome = serving.into_future() => outcome,
                () = ending => Ok(()),
            }
        });
        runtime.shutdown_background();
        outcome
    }
}

/// The requests to end: SIGINT and SIGTERM.
#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn catch() -> io::Result<Signals> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Signals([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(not(unix))]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(not(unix))]
impl Signals {
    fn catch() -> io::Result<Signals> {
        tokio::signal::windows::ctrl_c().map(Signals)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
