//! What all requests share.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use srcdex_access::oidc::Client;
use srcdex_access::{Guard, Owner, Sessions};
use srcdex_engine::Index;
use tokio::sync::Semaphore;

use crate::indexing::Indexing;
use crate::messages::Messages;
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use crate::{AccessLog, AdminToken, AllowedOrigin, Base, HostName, lock};

/// How many pieces of engine work that are not searches may run at once. Most wait for git.
const MAX_READS: NonZero<usize> = NonZero::new(32).unwrap();
/// How many sign-ins may wait for the provider at once.
const MAX_SIGN_INS: usize = 8;

/// How a server behaves.
pub struct Settings {
    /// The index's folder.
    pub directory: PathBuf,
    /// The path that every route is under.
    pub prefix: Base,
    /// How long a request may wait and run, and a connection may be silent.
    pub deadline: Duration,
    /// How many searches may run at once.
    pub searches: NonZero<usize>,
    /// Who may read what.
    pub guard: Guard,
    /// Whether anyone may read, wherever it listens, for as long as there are no rules.
    pub is_public: bool,
    /// Whether its owner is known by a secret, even where the system says whose a connection is.
    pub needs_secret: bool,
    /// Where requests are recorded.
    pub access_log: Option<AccessLog>,
    /// An admin token beside those of the guard.
    pub admin_token: Option<AdminToken>,
    /// The other sites whose scripts may read the APIs.
    pub cors: Vec<AllowedOrigin>,
    /// The names that it answers to, beside those of loopback. With none, a public site that does
    /// not listen on loopback answers to any.
    pub hosts: Vec<HostName>,
}

/// The state of a server.
pub struct Site {
    /// How it was started.
    pub settings: Settings,
    /// What its indexer is doing.
    pub indexing: Arc<Indexing>,
    /// The notices that administrators have posted.
    pub(crate) messages: Messages,
    pub(crate) metrics: Metrics,
    pub(crate) searches: Arc<Scheduler>,
    pub(crate) reads: Arc<Scheduler>,
    /// Who is let in while there are no rules. None is anyone.
    pub(crate) owner: Option<Owner>,
    pub(crate) sessions: Sessions,
    pub(crate) client: Client,
    pub(crate) sign_ins: Arc<Semaphore>,
    current: Mutex<Current>,
    /// Held while a new state is opened, so that it is opened once.
    opening: tokio::sync::Mutex<()>,
}

/// The state of the index that was opened last.
#[derive(Clone, Default)]
pub(crate) struct Current {
    /// The publication that `index` is of.
    pub mark: Option<u64>,
    pub index: Option<Arc<Index>>,
    /// Why a later one could not be opened.
    pub failure: Option<String>,
}

impl Site {
    pub(crate) fn new(settings: Settings, owner: Option<Owner>) -> std::io::Result<Site> {
        Ok(Site {
            sessions: Sessions::default(),
            client: Client::new().map_err(std::io::Error::other)?,
            sign_ins: Arc::new(Semaphore::new(MAX_SIGN_INS)),
            searches: Scheduler::new(settings.searches),
            reads: Scheduler::new(MAX_READS),
            owner,
            indexing: Indexing::new(&settings.directory),
            settings,
            metrics: Metrics::default(),
            messages: Messages::default(),
            current: Mutex::default(),
            opening: tokio::sync::Mutex::default(),
        })
    }

    /// The state that is published now, whoever wrote it. If that cannot be opened, the last one.
    pub(crate) async fn current(&self) -> Current {
        let directory = &self.settings.directory;
        let known = lock(&self.current).clone();
        if srcdex_engine::publication_mark(directory).is_none_or(|mark| known.mark == Some(mark)) {
            return known;
        }
        let _opening = self.opening.lock().await;
        let known = lock(&self.current).clone();
        let mark = srcdex_engine::publication_mark(directory);
        if known.mark == mark {
            return known;
        }
        let directory = directory.clone();
        let current = match tokio::task::spawn_blocking(move || Index::open(&directory)).await {
            Ok(Ok(index)) => Current { mark, index: Some(Arc::new(index)), failure: None },
            Ok(Err(error)) => Current { failure: Some(error.to_string()), ..known },
            Err(error) => Current { failure: Some(error.to_string()), ..known },
        };
        *lock(&self.current) = current.clone();
        current
    }
}
