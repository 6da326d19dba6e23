//! Listening, and graceful shutdown.

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use srcdex_access::Owner;
use srcdex_api::host::Grant;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::connections::Connections;
use crate::signals::Signals;
use crate::view::run_blocking;
use crate::{Settings, Site};

/// How often an idle server opens the index. That releases a replaced state, and its disk space.
const REFRESH_INTERVAL: Duration = Duration::from_secs(2);

/// A server that accepts connections, and answers them once it runs.
pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    signals: Signals,
    site: Arc<Site>,
}

impl Server {
    /// Listens on `address`, which is `HOST:PORT`. Beyond loopback, that needs access rules or `--public`.
    pub fn bind(address: &str, settings: Settings) -> io::Result<Server> {
        let addresses: Vec<SocketAddr> = address.to_socket_addrs()?.collect();
        let is_local = addresses.iter().all(|address| crate::origins::is_loopback(address.ip()));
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
        let owner = match (settings.is_public, settings.needs_secret) {
            (true, _) => None,
            (false, true) => Some(Owner::by_secret()),
            (false, false) => Some(Owner::detect(listener.local_addr()?)),
        };
        let owner = owner.transpose().map_err(io::Error::other)?;
        Ok(Server { runtime, listener, signals, site: Arc::new(Site::new(settings, owner)?) })
    }

    /// The query string of the link that is printed for the owner. Usually empty.
    pub fn secret_query(&self) -> String {
        match &self.site.owner {
            Some(Owner::BySecret(secret)) if !self.site.settings.guard.has_rules() => {
                format!("?secret={secret}")
            }
            _ => String::new(),
        }
    }

    /// The bound address, with the port that the system chose.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until a signal comes. Requests under way then get until their deadline, or until a
    /// second signal.
    pub fn run(self) -> io::Result<()> {
        let Server { runtime, listener, mut signals, site } = self;
        let application = crate::router::application(&site, listener.local_addr()?.ip());
        let outcome = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            let shutdown = CancellationToken::new();
            let connections = Connections::new(Arc::clone(&site), application, shutdown.clone());
            let wait_for_shutdown = async {
                while tokio::time::timeout(REFRESH_INTERVAL, signals.next()).await.is_err() {
                    let host = Arc::clone(&site.settings.host);
                    let _ = run_blocking(move || host.open(&Grant::Projects(Arc::default()))).await;
                }
                shutdown.cancel();
                let _ = tokio::time::timeout(site.settings.deadline, signals.next()).await;
            };
            tokio::select! {
                () = connections.serve(listener) => Ok(()),
                () = wait_for_shutdown => Ok(()),
            }
        });
        runtime.shutdown_background();
        outcome
    }
}
