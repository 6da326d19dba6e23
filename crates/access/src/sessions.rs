//! Who has signed in. It is kept in memory, so a restart signs everyone out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::oidc::Oidc;
use crate::{Identity, Result, lock};

/// One more ends that user's oldest, so that nobody can crowd the others out.
const OF_ONE_USER: usize = 32;
const IN_ALL: usize = 100_000;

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
    fn holds_under(&self, settings: &Oidc) -> bool {
        let age = self.started.elapsed().unwrap_or_default();
        age < settings.session && *self.settings == *settings
    }
}

impl Sessions {
    /// Starts one, and gives its secret.
    pub fn start(&self, settings: &Arc<Oidc>, identity: Identity) -> Result<String> {
        let secret = crate::secret()?;
        let mut all = lock(&self.0);
        all.retain(|_, session| session.holds_under(settings));
        let own = || all.iter().filter(|(_, session)| session.identity.user == identity.user);
        if own().count() >= OF_ONE_USER
            && let Some((&oldest, _)) = own().min_by_key(|(_, session)| session.started)
        {
            all.remove(&oldest);
        }
        if all.len() >= IN_ALL {
            return Err(format!("there are {IN_ALL} sessions already"));
        }
        let started = SystemTime::now();
        let settings = Arc::clone(settings);
        all.insert(blake3::hash(secret.as_bytes()), Session { identity, started, settings });
        Ok(secret)
    }

    /// Whose session `secret` is of, while it lasts.
    pub fn identity(&self, settings: &Oidc, secret: &str) -> Option<Identity> {
        let all = lock(&self.0);
        let session = all.get(&blake3::hash(secret.as_bytes()))?;
        session.holds_under(settings).then(|| session.identity.clone())
    }

    /// Ends one, and gives the settings that it was started under.
    pub fn end(&self, secret: &str) -> Option<Arc<Oidc>> {
        lock(&self.0).remove(&blake3::hash(secret.as_bytes())).map(|session| session.settings)
    }
}
