//! Who has signed in. It is kept in memory, so a restart signs everyone out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::oidc::Oidc;
use crate::{Identity, Result, lock};

/// One more ends that user's oldest, so that nobody can crowd the others out.
const MAX_PER_USER: usize = 32;
const MAX_SESSIONS: usize = 100_000;

struct Session {
    identity: Identity,
    started: SystemTime,
    /// Under other settings, the same name may be someone else's.
    settings: Arc<Oidc>,
}

/// By the hash of each one's secret.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<blake3::Hash, Session>>);

impl Session {
    fn is_valid_under(&self, settings: &Oidc) -> bool {
        let age = self.started.elapsed().unwrap_or_default();
        age < settings.session && *self.settings == *settings
    }
}

impl Sessions {
    /// Starts one, and gives its secret.
    pub fn start(&self, settings: &Arc<Oidc>, identity: Identity) -> Result<String> {
        let secret = crate::secret()?;
        let mut sessions = lock(&self.0);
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

    /// Whose session `secret` is of, while it lasts.
    pub fn identity(&self, settings: &Oidc, secret: &str) -> Option<Identity> {
        let sessions = lock(&self.0);
        let session = sessions.get(&blake3::hash(secret.as_bytes()))?;
        session.is_valid_under(settings).then(|| session.identity.clone())
    }

    /// Ends one, and gives the settings that it was started under.
    pub fn end(&self, secret: &str) -> Option<Arc<Oidc>> {
        lock(&self.0).remove(&blake3::hash(secret.as_bytes())).map(|session| session.settings)
    }
}
