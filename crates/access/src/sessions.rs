//! Who has signed in. Each session is also a file, named by the hash of its secret, so that it
//! survives a restart.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::oidc::Oidc;
use crate::{Identity, Result, write_private};

/// A further session evicts the user's oldest, so that one user cannot fill the table.
const MAX_PER_USER: usize = 32;
const MAX_SESSIONS: usize = 100_000;

#[derive(Serialize, Deserialize)]
struct Session {
    identity: Identity,
    started: SystemTime,
    /// Under other settings, the same name may be someone else's.
    fingerprint: String,
    /// Those settings, once this process has seen them.
    #[serde(skip)]
    settings: Option<Arc<Oidc>>,
}

/// The open sessions, keyed by the hash of their secrets.
pub struct Sessions {
    folder: PathBuf,
    open: Mutex<HashMap<blake3::Hash, Session>>,
}

impl Session {
    fn is_valid_under(&self, settings: &Oidc, fingerprint: &str) -> bool {
        let age = self.started.elapsed().unwrap_or_default();
        age < settings.session && self.fingerprint == fingerprint
    }
}

impl Sessions {
    /// Those in `folder`, which need not exist.
    pub fn open(folder: PathBuf) -> Sessions {
        let stored = folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
            let hash = blake3::Hash::from_hex(entry.file_name().as_encoded_bytes()).ok()?;
            Some((hash, serde_json::from_slice(&fs::read(entry.path()).ok()?).ok()?))
        });
        Sessions { open: Mutex::new(stored.collect()), folder }
    }

    fn delete(&self, hash: &blake3::Hash) {
        let _ = fs::remove_file(self.folder.join(hash.to_string()));
    }

    /// Starts a session, and returns its secret.
    pub fn start(&self, settings: &Arc<Oidc>, identity: Identity) -> Result<String> {
        let secret = crate::secret()?;
        let fingerprint = settings.fingerprint();
        let mut sessions = self.open.lock();
        let ended =
            sessions.extract_if(|_, session| !session.is_valid_under(settings, &fingerprint));
        ended.for_each(|(hash, _)| self.delete(&hash));
        let of_user =
            || sessions.iter().filter(|(_, session)| session.identity.user == identity.user);
        if of_user().count() >= MAX_PER_USER
            && let Some((&oldest, _)) = of_user().min_by_key(|(_, session)| session.started)
        {
            sessions.remove(&oldest);
            self.delete(&oldest);
        }
        if sessions.len() >= MAX_SESSIONS {
            return Err(format!("there are {MAX_SESSIONS} sessions already"));
        }
        let settings = Some(Arc::clone(settings));
        let session = Session { identity, started: SystemTime::now(), fingerprint, settings };
        let hash = blake3::hash(secret.as_bytes());
        let bytes = serde_json::to_vec(&session).map_err(|error| error.to_string())?;
        if let Err(error) = write_private(&self.folder.join(hash.to_string()), &bytes) {
            tracing::warn!("a session will not survive a restart: {error}");
        }
        sessions.insert(hash, session);
        Ok(secret)
    }

    /// The identity of the session with this secret, if it is still valid.
    pub fn identity(&self, settings: &Arc<Oidc>, secret: &str) -> Option<Identity> {
        let fingerprint = settings.fingerprint();
        let mut sessions = self.open.lock();
        let session = sessions.get_mut(&blake3::hash(secret.as_bytes()));
        let session = session.filter(|session| session.is_valid_under(settings, &fingerprint))?;
        session.settings.get_or_insert_with(|| Arc::clone(settings));
        Some(session.identity.clone())
    }

    /// Ends a session, and returns the settings that it was started under.
    pub fn end(&self, secret: &str) -> Option<Arc<Oidc>> {
        let hash = blake3::hash(secret.as_bytes());
        let session = self.open.lock().remove(&hash)?;
        self.delete(&hash);
        session.settings
    }
}
