//! The provider's endpoints.

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jsonwebtoken::jwk::Jwk;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use srcdex_forge::http::agent;
use srcdex_forge::{Error as ForgeError, Site};
use ureq::http::{Response, StatusCode};

use ureq::{Agent, Body};
use url::form_urlencoded::byte_serialize;

use super::{CALLBACK, Claims, Oidc, PendingSignIn, secure_url};
use crate::Result;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_RESPONSE_BYTES: u64 = 1 << 20;

/// How long the keys that check access tokens are cached.
const KEYS_TTL: Duration = Duration::from_secs(30);
const MAX_DESCRIPTION_CHARS: usize = 300;

pub struct Provider {
    agent: Agent,
    metadata: Metadata,
    keys: Mutex<Option<(Instant, Arc<[Jwk]>)>>,
}

pub enum UserInfo {
    Plain(Claims),
    /// A JWT.
    Signed(String),
}

/// How a client's secret is sent.
#[derive(Clone, Copy, PartialEq)]
enum SecretPlace {
    Header,
    Form,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Tokens {
    #[serde(skip_serializing)]
    pub id_token: Option<String>,
    pub access_token: String,
    pub refresh_token: Option<String>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Provider {
    pub fn of_forge(site: &Site) -> Provider {
        let [authorization_endpoint, token_endpoint] = site.oauth_endpoints();
        let metadata = Metadata {
            issuer: site.address(""),
            authorization_endpoint,
            token_endpoint,
            jwks_uri: String::new(),
            userinfo_endpoint: None,
            token_endpoint_auth_methods_supported: vec!["client_secret_post".to_owned()],
        };
        Provider { agent: agent(&site.url, TIMEOUT), metadata, keys: Mutex::default() }
    }

    pub fn discover(Oidc { issuer, discovery_url, .. }: &Oidc) -> Result<Provider> {
        let usual = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let address = discovery_url.as_ref().unwrap_or(&usual);
        let agent = agent(&secure_url(address)?, TIMEOUT);
        let metadata: Metadata = parse_response(address, agent.get(address).call())?;
        if metadata.issuer != *issuer {
            return Err(format!(
                "the provider calls itself {:?}, not {issuer:?}; write that as `issuer`, and {address:?} as `discovery_url`",
                metadata.issuer
            ));
        }
        let endpoints =
            [&metadata.authorization_endpoint, &metadata.token_endpoint, &metadata.jwks_uri];
        for endpoint in endpoints.into_iter().chain(&metadata.userinfo_endpoint) {
            secure_url(endpoint)?;
        }
        Ok(Provider { agent, metadata, keys: Mutex::default() })
    }

    pub fn authorization(
        &self,
        settings: &Oidc,
        pending: &PendingSignIn,
        forces_login: bool,
    ) -> Result<String> {
        let others = settings.scopes.iter().map(String::as_str).filter(|scope| *scope != "openid");
        let first = settings.forge.as_ref().map_or("openid", |forge| forge.site.oauth_scope());
        let scopes: Vec<&str> = [first].into_iter().chain(others).collect();
        let mut address = secure_url(&self.metadata.authorization_endpoint)?;
        address.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &settings.client_id),
            ("redirect_uri", &settings.address(CALLBACK)),
            ("scope", &scopes.join(" ")),
            ("state", &pending.state),
            ("nonce", &pending.nonce),
            ("code_challenge", &pending.challenge()),
            ("code_challenge_method", "S256"),
        ]);
        address.query_pairs_mut().extend_pairs(forces_login.then_some(("prompt", "login")));
        Ok(address.into())
    }

    pub fn redeem(&self, settings: &Oidc, pending: &PendingSignIn, code: &str) -> Result<Tokens> {
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", &pending.verifier),
        ];
        let tokens =
            parse_response(&self.metadata.token_endpoint, self.request_tokens(settings, &form)?);
        tokens.map_err(|reason| without_secrets(reason, settings, code))
    }

    /// Exchanges a refresh token, which then works no more.
    pub fn refresh(&self, settings: &Oidc, token: &str) -> srcdex_forge::Result<Tokens> {
        let form = [("grant_type", "refresh_token"), ("refresh_token", token)];
        let response = self.request_tokens(settings, &form).map_err(ForgeError::Other)?;
        // GitHub refuses with the status 200.
        let is_answer = response
            .as_ref()
            .is_ok_and(|response| matches!(response.status().as_u16(), 200 | 400 | 401));
        let failure = if is_answer { ForgeError::Unauthorized } else { ForgeError::Other };
        parse_response(&self.metadata.token_endpoint, response)
            .map_err(|reason| failure(without_secrets(reason, settings, token)))
    }

    fn request_tokens(&self, settings: &Oidc, grant: &[(&str, &str)]) -> Result<Reply> {
        let methods = &self.metadata.token_endpoint_auth_methods_supported;
        let supports = |method: &str| methods.is_empty() || methods.iter().any(|m| m == method);
        if settings.client_secret_file.is_none() || !supports("client_secret_basic") {
            return self.post_grant(settings, grant, SecretPlace::Form);
        }
        // A provider may offer both ways, and hold each client to the one that it registered.
        match self.post_grant(settings, grant, SecretPlace::Header)? {
            Ok(reply)
                if reply.status() == StatusCode::UNAUTHORIZED && supports("client_secret_post") =>
            {
                self.post_grant(settings, grant, SecretPlace::Form)
            }
            reply => Ok(reply),
        }
    }

    fn post_grant(
        &self,
        settings: &Oidc,
        grant: &[(&str, &str)],
        place: SecretPlace,
    ) -> Result<Reply> {
        let callback = settings.address(CALLBACK);
        let secret = settings.client_secret()?;
        let mut request = self.agent.post(&self.metadata.token_endpoint);
        let mut form = [grant, &[("redirect_uri", &callback)]].concat();
        match secret.as_deref() {
            Some(secret) if place == SecretPlace::Header => {
                let [id, secret] = [&settings.client_id[..], secret]
                    .map(|text| byte_serialize(text.as_bytes()).collect::<String>());
                let credentials = BASE64_STANDARD.encode(format!("{id}:{secret}"));
                request = request.header("authorization", format!("Basic {credentials}"));
            }
            secret => {
                form.push(("client_id", &settings.client_id));
                form.extend(secret.map(|secret| ("client_secret", secret)));
            }
        }
        Ok(request.send_form(form))
    }

    /// The signing keys. Each sign-in fetches them, so a new key works at once.
    /// Unknown kinds are left out.
    pub fn keys(&self) -> Result<Vec<Jwk>> {
        let address = &self.metadata.jwks_uri;
        let KeySet { keys } = parse_response(address, self.agent.get(address).call())?;
        Ok(keys.into_iter().filter_map(|key| serde_json::from_value(key).ok()).collect())
    }

    /// Like [`Provider::keys`], but cached, since every call of an agent needs them.
    pub fn recent_keys(&self) -> Result<Arc<[Jwk]>> {
        let cached = self.keys.lock().clone().filter(|(time, _)| time.elapsed() < KEYS_TTL);
        if let Some((_, keys)) = cached {
            return Ok(keys);
        }
        let keys: Arc<[Jwk]> = self.keys()?.into();
        *self.keys.lock() = Some((Instant::now(), Arc::clone(&keys)));
        Ok(keys)
    }

    /// None if the provider has none, or gives none for this token, as AD FS does.
    pub fn user_info(&self, access_token: &str) -> Result<Option<UserInfo>> {
        let Some(address) = &self.metadata.userinfo_endpoint else { return Ok(None) };
        let request =
            self.agent.get(address).header("authorization", format!("Bearer {access_token}"));
        Ok(match request.call() {
            Ok(reply) if matches!(reply.status().as_u16(), 401 | 403) => None,
            Ok(reply) if reply.body().mime_type() == Some("application/jwt") => {
                let token = read_body(address, Ok(reply))?;
                Some(UserInfo::Signed(String::from_utf8_lossy(&token).trim().to_owned()))
            }
            reply => Some(UserInfo::Plain(parse_response(address, reply)?)),
        })
    }
}

type Reply = std::result::Result<Response<Body>, ureq::Error>;

/// An error's description may quote the request.
fn without_secrets(message: String, settings: &Oidc, grant: &str) -> String {
    let secret = settings.client_secret().ok().flatten();
    let secrets = secret.as_deref().into_iter().chain([grant]).filter(|secret| !secret.is_empty());
    secrets.fold(message, |message, secret| message.replace(secret, "..."))
}

fn parse_response<T: DeserializeOwned>(address: &str, response: Reply) -> Result<T> {
    serde_json::from_slice(&read_body(address, response)?)
        .map_err(|_| format!("{address} did not answer as OpenID Connect says"))
}

/// An answer may hold secrets, so no message quotes more of it than an error and its description.
fn read_body(address: &str, response: Reply) -> Result<Vec<u8>> {
    let failed = |error: ureq::Error| format!("no answer from {address}: {error}");
    let mut response = response.map_err(failed)?;
    let bytes = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec();
    let bytes = bytes.map_err(failed)?;
    if !response.status().is_success() {
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let mut message = format!("{address} answered {}", response.status());
        for text in ["error", "error_description"].iter().filter_map(|key| body[key].as_str()) {
            let start: String = text.chars().take(MAX_DESCRIPTION_CHARS).collect();
            message += &format!(": {start:?}");
        }
        return Err(message);
    }
    Ok(bytes)
}
