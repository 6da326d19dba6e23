//! Who has signed in. It is kept in memory, so a restart signs everyone out.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::oidc::Oidc;
use crate::{Identity, Result};

/// A further session evicts the user's oldest, so that one user cannot fill the table.
const MAX_PER_USER: usize = 32;
const MAX_SESSIONS: usize = 100_000;

struct Session {
    identity: Identity,
    started: SystemTime,
    /// Under other settings, the same name may be someone else's.
    settings: Arc<Oidc>,
}

/// The open sessions, keyed by the hash of their secrets.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<blake3::Hash, Session>>);

impl Session {
    fn is_valid_under(&self, settings: &Oidc) -> bool {
        let age = self.started.elapsed().unwrap_or_default();
        age < settings.session && *self.settings == *settings
    }
}

impl Sessions {
    /// Starts a session, and returns its secret.
    pub fn start(&self, settings: &Arc<Oidc>, identity: Identity) -> Result<String> {
        let secret = crate::secret()?;
        let mut sessions = self.0.lock();
        sessions.retain(|_, session| session.is_valid_under(settings));
        let of_user =
            || sessions.iter().filter(|(_, session)| session.identity.user == identity.user);
        if of_user().count() >= MAX_PER_USER
            && let Some((&oldest, _)) = of_user().min_by_key(|(_, session)| session.started)
        {
            sessions.remove(&oldest);
        }
        if sessions.len() >= MAX_SESSIONS {
            return Err(format!("there are {MAX_SESSIONS} sessions already"));
        }
        let started = SystemTime::now();
        let settings = Arc::clone(settings);
        sessions.insert(blake3::hash(secret.as_bytes()), Session { identity, started, settings });
        Ok(secret)
    }

    /// The identity of the session with this secret, if it is still valid.
    pub fn identity(&self, settings: &Oidc, secret: &str) -> Option<Identity> {
        let sessions = self.0.lock();
        let session = sessions.get(&blake3::hash(secret.as_bytes()))?;
        session.is_valid_under(settings).then(|| session.identity.clone())
    }

    /// Ends a session, and returns the settings that it was started under.
    pub fn end(&self, secret: &str) -> Option<Arc<Oidc>> {
        self.0.lock().remove(&blake3::hash(secret.as_bytes())).map(|session| session.settings)
    }
}
