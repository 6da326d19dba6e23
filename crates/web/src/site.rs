//! What all requests share.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use srcdex_access::oidc::Client;
use srcdex_access::{ForgeUsers, Guard, Owner, Sessions};
use srcdex_api::Host;
use tokio::sync::Semaphore;

use crate::messages::Messages;
use crate::metrics::Metrics;
use crate::scheduler::Scheduler;
use crate::{AccessLog, AdminToken, AllowedOrigin, Base, HostName};

/// How many requests other than searches may run at once. Most of them wait for git.
const MAX_READS: NonZero<usize> = NonZero::new(32).unwrap();
/// How many sign-ins may wait for the provider at once.
const MAX_SIGN_INS: usize = 8;

/// How a server behaves.
pub struct Settings {
    /// The index, and the indexer if there is one.
    pub host: Arc<dyn Host>,
    /// The path that every route is under.
    pub prefix: Base,
    /// How long a request may wait and run, and a connection may be silent.
    pub deadline: Duration,
    /// How many searches may run at once.
    pub searches: NonZero<usize>,
    /// Who may read what.
    pub guard: Guard,
    /// The folder for sessions, and for the tokens of a forge's users.
    pub accounts: PathBuf,
    /// The folder with the lists of the forges' repositories.
    pub forge_listings: PathBuf,
    /// Where webhooks go.
    pub webhooks: crate::WebhookReceiver,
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
    pub(crate) settings: Settings,
    pub(crate) messages: Messages,
    pub(crate) metrics: Metrics,
    pub(crate) searches: Arc<Scheduler>,
    pub(crate) reads: Arc<Scheduler>,
    /// Who is let in while there are no rules. With None, anyone is.
    pub(crate) owner: Option<Owner>,
    pub(crate) sessions: Sessions,
    pub(crate) forge_users: ForgeUsers,
    pub(crate) client: Client,
    pub(crate) sign_ins: Arc<Semaphore>,
}

impl Site {
    pub(crate) fn new(settings: Settings, owner: Option<Owner>) -> std::io::Result<Site> {
        let shared = settings.guard.shared();
        Ok(Site {
            sessions: Sessions::open(settings.accounts.join("sessions"), shared.cloned()),
            forge_users: ForgeUsers::new(
                settings.accounts.join("forge"),
                settings.forge_listings.clone(),
                shared.cloned(),
            ),
            client: Client::new(shared.map(Arc::as_ref)).map_err(std::io::Error::other)?,
            sign_ins: Arc::new(Semaphore::new(MAX_SIGN_INS)),
            searches: Scheduler::new(settings.searches),
            reads: Scheduler::new(MAX_READS),
            owner,
            settings,
            metrics: Metrics::default(),
            messages: Messages::default(),
        })
    }
}
