//! Sign-in by OpenID Connect: the authorization code flow, with PKCE, a state and a nonce.
//!
//! A forge is asked in the same way, by plain OAuth. Every request to the provider is blocking.

mod claims;
mod id_token;
mod pending;
mod provider;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
pub use srcdex_forge::http::secure_url;
pub use url::Url;

use self::claims::Claims;
pub use self::pending::{PendingSignIn, SIGN_IN_TIMEOUT};
use self::provider::UserInfo;
pub(crate) use self::provider::{Provider, Tokens};
use crate::guard::unreadable;
use crate::{ForgeAccess, ForgeUsers, Identity, Result};

/// Where the provider sends the browser back to, below the server's address.
pub const CALLBACK: &str = "/auth/callback";
/// How long a provider's metadata is cached.
const DISCOVERY_TTL: Duration = Duration::from_secs(300);

/// Why someone is not let in.
#[derive(Debug)]
pub enum SignInError {
    /// The reason is for them.
    Refused(String),
    /// The reason is for the log.
    Failed(String),
}

impl From<String> for SignInError {
    fn from(reason: String) -> SignInError {
        SignInError::Failed(reason)
    }
}

type Outcome<T> = std::result::Result<T, SignInError>;

/// A provider, and how this server is registered there.
#[derive(PartialEq)]
pub struct Oidc {
    /// Exactly as the provider spells it.
    pub issuer: String,
    /// Where its metadata is, if not below the issuer.
    pub discovery_url: Option<String>,
    /// This server's name there.
    pub client_id: String,
    /// None for a public client.
    pub client_secret_file: Option<PathBuf>,
    /// Where browsers reach this server, with its prefix.
    pub url: Url,
    /// The scopes to request in addition to `openid`.
    pub scopes: Vec<String>,
    /// The claim that rules name users by.
    pub user_claim: String,
    /// The claim with a user's groups.
    pub groups_claim: Option<String>,
    /// How long a sign-in lasts.
    pub session: Duration,
    /// The forge that is the provider. It has no scopes or claims to configure.
    pub forge: Option<ForgeAccess>,
}

impl Oidc {
    /// Changes with any setting that a stored session depends on.
    pub(crate) fn fingerprint(&self) -> String {
        let Oidc {
            issuer,
            client_id,
            client_secret_file,
            url,
            scopes,
            user_claim,
            groups_claim,
            session,
            ..
        } = self;
        let secret_file = client_secret_file.as_ref().map(|file| file.to_string_lossy());
        let settings = (
            issuer,
            client_id,
            secret_file,
            url.as_str(),
            scopes,
            user_claim,
            groups_claim,
            session,
        );
        blake3::hash(&serde_json::to_vec(&settings).unwrap_or_default()).to_string()
    }

    /// The absolute address of one of this server's paths.
    pub fn address(&self, path: &str) -> String {
        format!("{}{path}", self.url.as_str().trim_end_matches('/'))
    }

    pub(crate) fn client_secret(&self) -> Result<Option<String>> {
        let Some(file) = &self.client_secret_file else { return Ok(None) };
        match std::fs::read_to_string(file).map_err(|error| unreadable(file, &error))?.trim() {
            "" => Err(format!("{} holds no secret", file.display())),
            secret => Ok(Some(secret.to_owned())),
        }
    }
}

/// This server's side of the flow.
pub struct Client {
    key: [u8; 32],
    discovered: Mutex<Option<Discovered>>,
}

#[derive(Clone)]
struct Discovered {
    time: Instant,
    /// Compared by pointer, so any edit of the configuration file invalidates the cache.
    settings: Arc<Oidc>,
    provider: Arc<Provider>,
}

impl Client {
    /// No provider is contacted until someone signs in.
    pub fn new(shared: Option<&dyn crate::SharedRecords>) -> Result<Client> {
        let key = match shared {
            Some(shared) => {
                let record = shared.read(crate::SIGN_IN_KEY_RECORD)?.unwrap_or_default();
                record[..]
                    .try_into()
                    .map_err(|_| "the cluster has no key; run `srcdex cluster init`")?
            }
            None => crate::random()?,
        };
        Ok(Client { key, discovered: Mutex::default() })
    }

    /// Starts a sign-in that is to end at `destination`, and gives the address to send the browser to.
    /// With `forces_login`, the provider is asked to ignore its own session.
    pub fn begin(
        &self,
        settings: &Arc<Oidc>,
        destination: &str,
        forces_login: bool,
    ) -> Result<(PendingSignIn, String)> {
        let pending = PendingSignIn::new(&self.key, destination)?;
        let address = self.provider(settings)?.authorization(settings, &pending, forces_login)?;
        Ok((pending, address))
    }

    /// The sign-in that a browser kept as `ticket`, if `state` is of that one and it is not too old.
    pub fn resume(&self, ticket: &str, state: &str) -> Option<PendingSignIn> {
        PendingSignIn::resume(&self.key, ticket, state)
    }

    /// Exchanges the authorization `code` for the user's identity. A forge's tokens go to `users`.
    pub fn finish(
        &self,
        settings: &Arc<Oidc>,
        pending: &PendingSignIn,
        code: &str,
        users: &ForgeUsers,
    ) -> Outcome<Identity> {
        let provider = self.provider(settings)?;
        let tokens = provider.redeem(settings, pending, code)?;
        if let Some(ForgeAccess { site, .. }) = &settings.forge {
            let user = site.user(&tokens.access_token).map_err(|error| error.to_string())?;
            let key = format!("{}-user-{}", site.key(), user.id);
            users.sign_in(settings, &key, &tokens)?;
            return Ok(Identity {
                user: Some(user.login),
                groups: Vec::new(),
                forge_user: Some(key),
            });
        }
        let keys = provider.keys()?;
        let id_token = tokens.id_token.ok_or_else(|| "the provider gave no ID token".to_owned())?;
        let claims = id_token::verify(&id_token, &keys, settings, &pending.nonce)?;
        if settings.is_complete(&claims) {
            return settings.identity(&[claims]);
        }
        let more = match provider.user_info(&tokens.access_token)? {
            None => return settings.identity(&[claims]),
            Some(UserInfo::Plain(more)) => more,
            Some(UserInfo::Signed(token)) => id_token::verify_user_info(&token, &keys, settings)?,
        };
        if more.get("sub") != claims.get("sub") {
            return Err("the provider's user info is of someone else".to_owned().into());
        }
        settings.identity(&[claims, more])
    }

    /// The user of an access token that the provider has signed for `resource`.
    pub fn bearer_identity(
        &self,
        settings: &Arc<Oidc>,
        token: &str,
        resource: &str,
    ) -> Outcome<Identity> {
        let keys = self.provider(settings)?.recent_keys()?;
        let claims = id_token::verify_access(token, &keys, settings, resource);
        settings.identity(&[claims.map_err(SignInError::Refused)?])
    }

    fn provider(&self, settings: &Arc<Oidc>) -> Result<Arc<Provider>> {
        let is_fresh = |cached: &Discovered| {
            cached.time.elapsed() < DISCOVERY_TTL && Arc::ptr_eq(&cached.settings, settings)
        };
        if let Some(cached) = self.discovered.lock().clone().filter(is_fresh) {
            return Ok(cached.provider);
        }
        let provider = Arc::new(match &settings.forge {
            Some(forge) => Provider::of_forge(&forge.site),
            None => Provider::discover(settings)?,
        });
        let time = Instant::now();
        let settings = Arc::clone(settings);
        *self.discovered.lock() =
            Some(Discovered { time, settings, provider: Arc::clone(&provider) });
        Ok(provider)
    }
}
