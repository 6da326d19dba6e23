//! Who has signed in. Each session is also a file, named by the hash of its secret, so that it
//! survives a restart. In a cluster it is a shared record instead, and that decides.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::oidc::Oidc;
use crate::{Identity, Result, SharedRecords, write_private};

const RECORDS: &str = "sessions";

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
    shared: Option<Arc<dyn SharedRecords>>,
    /// In a cluster, only those that began here.
    open: Mutex<HashMap<blake3::Hash, Session>>,
}

impl Session {
    fn is_valid_under(&self, settings: &Oidc, fingerprint: &str) -> bool {
        let age = self.started.elapsed().unwrap_or_default();
        age < settings.session && self.fingerprint == fingerprint
    }
}

fn record_of(hash: &blake3::Hash) -> String {
    format!("{RECORDS}/{hash}")
}

impl Sessions {
    /// Those in `folder`, which need not exist.
    pub fn open(folder: PathBuf, shared: Option<Arc<dyn SharedRecords>>) -> Sessions {
        let stored = folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
            let hash = blake3::Hash::from_hex(entry.file_name().as_encoded_bytes()).ok()?;
            Some((hash, serde_json::from_slice(&fs::read(entry.path()).ok()?).ok()?))
        });
        Sessions { open: Mutex::new(stored.collect()), folder, shared }
    }

    fn delete(&self, hash: &blake3::Hash) {
        match &self.shared {
            Some(shared) => shared
                .delete(&record_of(hash))
                .unwrap_or_else(|error| tracing::warn!("a session was not ended: {error}")),
            None => drop(fs::remove_file(self.folder.join(hash.to_string()))),
        }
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
        let session_length = settings.session;
        let settings = Some(Arc::clone(settings));
        let session = Session { identity, started: SystemTime::now(), fingerprint, settings };
        let hash = blake3::hash(secret.as_bytes());
        let bytes = serde_json::to_vec(&session).map_err(|error| error.to_string())?;
        if let Some(shared) = &self.shared {
            shared.write(&record_of(&hash), &bytes)?;
            shared.prune(RECORDS, session_length);
        } else if let Err(error) = write_private(&self.folder.join(hash.to_string()), &bytes) {
            tracing::warn!("a session will not survive a restart: {error}");
        }
        sessions.insert(hash, session);
        Ok(secret)
    }

    /// The identity of the session with this secret, if it is still valid.
    pub fn identity(&self, settings: &Arc<Oidc>, secret: &str) -> Result<Option<Identity>> {
        let fingerprint = settings.fingerprint();
        let is_valid = |session: &Session| session.is_valid_under(settings, &fingerprint);
        if let Some(shared) = &self.shared {
            return Ok(Sessions::read(&**shared, secret)?
                .filter(is_valid)
                .map(|session| session.identity));
        }
        let mut sessions = self.open.lock();
        let session = sessions.get_mut(&blake3::hash(secret.as_bytes()));
        let Some(session) = session.filter(|session| is_valid(session)) else { return Ok(None) };
        session.settings.get_or_insert_with(|| Arc::clone(settings));
        Ok(Some(session.identity.clone()))
    }

    fn read(shared: &dyn SharedRecords, secret: &str) -> Result<Option<Session>> {
        // Any other cookie is no session's, so the store is not asked.
        if blake3::Hash::from_hex(secret).is_err() {
            return Ok(None);
        }
        let record = shared.read(&record_of(&blake3::hash(secret.as_bytes())))?;
        Ok(record.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    /// Ends a session, and returns the settings that it was started under, if this process knows them.
    pub fn end(&self, secret: &str) -> Option<Arc<Oidc>> {
        let hash = blake3::hash(secret.as_bytes());
        let own = self.open.lock().remove(&hash);
        let session = own.or_else(|| Sessions::read(self.shared.as_deref()?, secret).ok()?)?;
        self.delete(&hash);
        session.settings
    }
}
