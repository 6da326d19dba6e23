//! Sign-in by OpenID Connect: the authorization code flow, with PKCE, a state and a nonce.
//!
//! Every request to the provider is blocking.

mod id_token;
mod pending;
mod provider;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;
pub use url::Url;

pub use self::pending::{PendingSignIn, SIGN_IN_TIMEOUT};
use self::provider::Provider;
use crate::guard::unreadable;
use crate::{Identity, Result};

/// Where the provider sends the browser back to, below the server's address.
pub const CALLBACK: &str = "/auth/callback";
/// How long a provider's metadata is cached.
const DISCOVERY_TTL: Duration = Duration::from_secs(300);

type Claims = serde_json::Map<String, Value>;

/// A provider, and how this server is registered there.
#[derive(PartialEq)]
pub struct Oidc {
    /// Exactly as the provider spells it.
    pub issuer: String,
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
}

/// Reads an address that secrets may be sent to.
pub fn secure_url(text: &str) -> Result<Url> {
    let is_secure = |url: &Url| url.scheme() == "https" || url.scheme() == "http" && is_local(url);
    let url = Url::parse(text).ok().filter(is_secure);
    url.ok_or_else(|| format!("`{text}` is no https address; plain http is for loopback only"))
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl Oidc {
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

    fn is_complete(&self, claims: &Claims) -> bool {
        let verified = (self.user_claim == "email").then_some("email_verified");
        let mut needed =
            [Some(&self.user_claim[..]), self.groups_claim.as_deref(), verified].into_iter();
        needed.all(|name| name.is_none_or(|name| claims.contains_key(name)))
    }

    /// `sources` are sets of claims about one person, the most trusted first.
    fn identity(&self, sources: &[Claims]) -> Result<Identity> {
        let name = &self.user_claim;
        let claim = |name| sources.iter().find_map(|claims| claims.get(name));
        let user = claim(name).and_then(Value::as_str).filter(|user| !user.is_empty());
        let user = user.ok_or_else(|| {
            format!("the provider gave no `{name}`; check `user_claim` and `scopes`")
        })?;
        let verifies = |claims: &Claims| {
            claims.get("email").is_some_and(|email| email == user)
                && claims.get("email_verified").is_some_and(|flag| flag == true || flag == "true")
        };
        if name == "email" && !sources.iter().any(verifies) {
            return Err("the provider has not verified the user's e-mail address".into());
        }
        let groups = match self.groups_claim.as_ref().and_then(claim) {
            Some(Value::Array(groups)) => &groups[..],
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        let groups = groups.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        Ok(Identity { user: Some(user.to_owned()), groups })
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
    pub fn new() -> Result<Client> {
        Ok(Client { key: crate::random()?, discovered: Mutex::default() })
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

    /// Exchanges the authorization `code` for the user's identity.
    pub fn finish(
        &self,
        settings: &Arc<Oidc>,
        pending: &PendingSignIn,
        code: &str,
    ) -> Result<Identity> {
        let provider = self.provider(settings)?;
        let tokens = provider.redeem(settings, pending, code)?;
        let keys = provider.keys()?;
        let claims = id_token::verify(&tokens.id_token, &keys, settings, &pending.nonce)?;
        let mut sources = vec![claims];
        if !settings.is_complete(&sources[0])
            && let Some(more) = provider.user_info(&tokens.access_token)?
        {
            if more.get("sub") != sources[0].get("sub") {
                return Err("the provider's user info is of someone else".into());
            }
            sources.push(more);
        }
        settings.identity(&sources)
    }

    fn provider(&self, settings: &Arc<Oidc>) -> Result<Arc<Provider>> {
        let is_fresh = |cached: &Discovered| {
            cached.time.elapsed() < DISCOVERY_TTL && Arc::ptr_eq(&cached.settings, settings)
        };
        if let Some(cached) = self.discovered.lock().clone().filter(is_fresh) {
            return Ok(cached.provider);
        }
        let provider = Arc::new(Provider::discover(&settings.issuer)?);
        let time = Instant::now();
        let settings = Arc::clone(settings);
        *self.discovered.lock() =
            Some(Discovered { time, settings, provider: Arc::clone(&provider) });
        Ok(provider)
    }
}
