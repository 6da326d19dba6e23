//! What those who signed in through a forge may read there, asked with their own tokens.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use srcdex_api::host::Source;
use srcdex_forge::{Error as ForgeError, Listing, Site};

use crate::oidc::{Oidc, Provider, Tokens};
use crate::{Result, SharedRecords, random, write_private};

/// After a failure, the forge is left alone for this long.
const RETRY: Duration = Duration::from_secs(2);

type Outcome<T> = std::result::Result<T, PermissionError>;
type Projects = Arc<BTreeMap<String, Option<Source>>>;

/// The forge whose permissions hold here.
#[derive(PartialEq)]
pub struct ForgeAccess {
    /// People sign in there.
    pub site: Site,
    /// What the names of its projects start with.
    pub prefix: String,
    /// No answer of the forge is relied on for longer.
    pub recheck: Duration,
}

/// Why it is not known what someone may read.
#[derive(Clone, Copy)]
pub enum PermissionError {
    /// The forge no longer accepts their token, so they must sign in again.
    SignedOut,
    /// The log says why.
    Unavailable,
}

/// The users' tokens, in a file each, and a cache of their permissions.
pub struct ForgeUsers {
    folder: PathBuf,
    listings: PathBuf,
    /// In a cluster, it takes the place of `folder`.
    shared: Option<Arc<dyn SharedRecords>>,
    /// By the key of a user.
    users: Mutex<HashMap<String, Arc<User>>>,
}

#[derive(Default)]
struct User {
    /// It is held while the forge is asked, since a refresh token works only once.
    answer: Mutex<Option<Answer>>,
    granted: Mutex<Option<Granted>>,
}

/// What the forge said of a user.
#[derive(Clone)]
struct Answer {
    asked: Instant,
    readable: Outcome<Arc<HashSet<u64>>>,
}

/// An answer, applied to one listing.
struct Granted {
    /// When the oldest fact in it was true.
    time: Instant,
    /// The time of the listing's file. A rename changes it, and needs no new answer.
    listing: Option<SystemTime>,
    projects: Projects,
}

impl Answer {
    fn is_fresh(&self, recheck: Duration) -> bool {
        self.asked.elapsed() < if self.readable.is_ok() { recheck } else { RETRY }
    }
}

impl ForgeUsers {
    /// It keeps its files in `folder`, and finds the forge's repositories in `listings`.
    pub fn new(
        folder: PathBuf,
        listings: PathBuf,
        shared: Option<Arc<dyn SharedRecords>>,
    ) -> ForgeUsers {
        ForgeUsers { folder, listings, shared, users: Mutex::default() }
    }

    fn user(&self, key: &str) -> Arc<User> {
        Arc::clone(self.users.lock().entry(key.to_owned()).or_default())
    }

    /// Keeps the tokens of someone who has just signed in.
    pub(crate) fn sign_in(&self, settings: &Oidc, key: &str, tokens: &Tokens) -> Result<()> {
        let user = self.user(key);
        let mut answer = user.answer.lock();
        *answer = None;
        *user.granted.lock() = None;
        self.store(settings, key, tokens)
    }

    fn listing_time(&self, forge: &ForgeAccess) -> Option<SystemTime> {
        Listing::file(&self.listings, &forge.site).metadata().ok()?.modified().ok()
    }

    /// What the user with `key` may read, if that is known without waiting.
    pub fn cached(&self, forge: &ForgeAccess, key: &str) -> Option<Projects> {
        let user = self.user(key);
        let granted = user.granted.lock();
        let is_current = |granted: &&Granted| {
            granted.time.elapsed() < forge.recheck && granted.listing == self.listing_time(forge)
        };
        granted.as_ref().filter(is_current).map(|granted| Arc::clone(&granted.projects))
    }

    /// The same, from the forge if need be.
    pub fn projects(&self, settings: &Oidc, forge: &ForgeAccess, key: &str) -> Outcome<Projects> {
        let user = self.user(key);
        let mut stored = user.answer.lock();
        if let Some(projects) = self.cached(forge, key) {
            return Ok(projects);
        }
        let fresh = stored.take().filter(|answer| answer.is_fresh(forge.recheck));
        let answer = stored.insert(fresh.unwrap_or_else(|| self.ask(settings, forge, key)));
        let ids = answer.readable.clone()?;
        let granted = self.grant(forge, &ids, answer.asked)?;
        Ok(Arc::clone(&user.granted.lock().insert(granted).projects))
    }

    fn ask(&self, settings: &Oidc, forge: &ForgeAccess, key: &str) -> Answer {
        let asked = Instant::now();
        match self.readable(settings, forge, key) {
            Ok(ids) => Answer { asked, readable: Ok(Arc::new(ids)) },
            Err(error) => {
                tracing::warn!("a user's permissions are unknown: {error}");
                let error = match error {
                    ForgeError::Unauthorized(_) => PermissionError::SignedOut,
                    ForgeError::Other(_) => PermissionError::Unavailable,
                };
                Answer { asked: Instant::now(), readable: Err(error) }
            }
        }
    }

    /// The projects of the repositories with these `ids`, and of those known to be public.
    fn grant(&self, forge: &ForgeAccess, ids: &HashSet<u64>, asked: Instant) -> Outcome<Granted> {
        // The times are read first, since a newer listing only makes them too early.
        let listing_time = self.listing_time(forge);
        let age = Listing::age(&self.listings, &forge.site).filter(|age| *age < forge.recheck);
        let listed = age.and_then(|age| Instant::now().checked_sub(age));
        let listing =
            Listing::read(&self.listings, &forge.site).ok_or(PermissionError::Unavailable)?;
        let mut time = asked;
        let mut projects = BTreeMap::new();
        for repository in &listing.repositories {
            match listed {
                _ if ids.contains(&repository.id) => {}
                Some(listed) if repository.is_public => time = time.min(listed),
                _ => continue,
            }
            let source = Source::Forge(forge.site.repository_key(repository.id));
            projects.insert(format!("{}{}", forge.prefix, repository.name), Some(source));
        }
        Ok(Granted { time, listing: listing_time, projects: Arc::new(projects) })
    }

    fn readable(
        &self,
        settings: &Oidc,
        forge: &ForgeAccess,
        key: &str,
    ) -> srcdex_forge::Result<HashSet<u64>> {
        let is_of_this_forge = key.starts_with(&forge.site.key());
        let tokens =
            self.load(settings, key).map_err(ForgeError::Other)?.filter(|_| is_of_this_forge);
        let tokens =
            tokens.ok_or_else(|| ForgeError::Unauthorized("their token is not stored".into()))?;
        match (forge.site.readable(&tokens.access_token), &tokens.refresh_token) {
            (Err(ForgeError::Unauthorized(_)), Some(refresh_token)) => {
                let renewed = match Provider::of_forge(&forge.site).refresh(settings, refresh_token)
                {
                    Ok(renewed) => self
                        .store(settings, key, &renewed)
                        .map(|()| renewed)
                        .map_err(ForgeError::Other)?,
                    // Another front may just have used the refresh token.
                    Err(error) => {
                        let stored = self.load(settings, key).map_err(ForgeError::Other)?;
                        stored
                            .filter(|stored| stored.access_token != tokens.access_token)
                            .ok_or(error)?
                    }
                };
                forge.site.readable(&renewed.access_token)
            }
            (outcome, _) => outcome,
        }
    }

    /// The tokens are encrypted, so that a copy of the index opens no account at the forge.
    fn store(&self, settings: &Oidc, key: &str, tokens: &Tokens) -> Result<()> {
        let mut bytes = serde_json::to_vec(tokens).map_err(|error| error.to_string())?;
        let nonce: [u8; NONCE_LEN] = random()?[..NONCE_LEN].try_into().unwrap_or_default();
        let sealed = cipher(settings)?.seal_in_place_append_tag(
            Nonce::assume_unique_for_key(nonce),
            Aad::from(key),
            &mut bytes,
        );
        sealed.map_err(|_| "a token cannot be encrypted")?;
        let content = [&nonce[..], &bytes].concat();
        match &self.shared {
            Some(shared) => shared.write(&format!("forge/{}", name_of(key)), &content),
            None => write_private(&self.folder.join(name_of(key)), &content),
        }
    }

    fn load(&self, settings: &Oidc, key: &str) -> Result<Option<Tokens>> {
        let content = match &self.shared {
            Some(shared) => {
                shared.read(&format!("forge/{}", name_of(key)))?.map(|bytes| bytes.to_vec())
            }
            None => std::fs::read(self.folder.join(name_of(key))).ok(),
        };
        Ok(content.and_then(|mut bytes| {
            let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
            let nonce = Nonce::assume_unique_for_key(*nonce);
            serde_json::from_slice(
                cipher(settings).ok()?.open_in_place(nonce, Aad::from(key), sealed).ok()?,
            )
            .ok()
        }))
    }
}

fn name_of(key: &str) -> String {
    blake3::hash(key.as_bytes()).to_string()
}

fn cipher(settings: &Oidc) -> Result<LessSafeKey> {
    let secret = settings.client_secret()?.unwrap_or_default();
    let key = blake3::derive_key("srcdex: the tokens of a forge's users", secret.as_bytes());
    let key = UnboundKey::new(&CHACHA20_POLY1305, &key).map_err(|_| "the key is malformed")?;
    Ok(LessSafeKey::new(key))
}
