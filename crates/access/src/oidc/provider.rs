//! The provider's endpoints.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jsonwebtoken::jwk::Jwk;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::form_urlencoded::byte_serialize;

use super::{CALLBACK, Claims, Oidc, PendingSignIn, is_local, secure_url};
use crate::Result;

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_RESPONSE_BYTES: u64 = 1 << 20;

pub struct Provider {
    agent: Agent,
    metadata: Metadata,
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

#[derive(Deserialize)]
pub struct Tokens {
    pub id_token: String,
    pub access_token: String,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Provider {
    pub fn discover(issuer: &str) -> Result<Provider> {
        let agent = agent(is_local(&secure_url(issuer)?));
        let address = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let metadata: Metadata = parse_response(&address, agent.get(&address).call())?;
        if metadata.issuer != issuer {
            return Err(format!("the provider calls itself {:?}, not {issuer:?}", metadata.issuer));
        }
        let endpoints =
            [&metadata.authorization_endpoint, &metadata.token_endpoint, &metadata.jwks_uri];
        for endpoint in endpoints.into_iter().chain(&metadata.userinfo_endpoint) {
            secure_url(endpoint)?;
        }
        Ok(Provider { agent, metadata })
    }

    pub fn authorization(
        &self,
        settings: &Oidc,
        pending: &PendingSignIn,
        forces_login: bool,
    ) -> Result<String> {
        let others = settings.scopes.iter().map(String::as_str).filter(|scope| *scope != "openid");
        let scopes: Vec<&str> = ["openid"].into_iter().chain(others).collect();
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
        let address = &self.metadata.token_endpoint;
        let callback = settings.address(CALLBACK);
        let secret = settings.client_secret()?;
        let mut request = self.agent.post(address);
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &callback),
            ("code_verifier", &pending.verifier),
        ];
        let methods = &self.metadata.token_endpoint_auth_methods_supported;
        let takes_basic = methods.is_empty() || methods.contains(&"client_secret_basic".into());
        match secret.as_deref() {
            Some(secret) if takes_basic => {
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
        parse_response(address, request.send_form(form))
    }

    /// The signing keys. Each sign-in fetches them, so a new key works at once.
    /// Unknown kinds are left out.
    pub fn keys(&self) -> Result<Vec<Jwk>> {
        let address = &self.metadata.jwks_uri;
        let KeySet { keys } = parse_response(address, self.agent.get(address).call())?;
        Ok(keys.into_iter().filter_map(|key| serde_json::from_value(key).ok()).collect())
    }

    pub fn user_info(&self, access_token: &str) -> Result<Option<Claims>> {
        let Some(address) = &self.metadata.userinfo_endpoint else { return Ok(None) };
        let request = self.agent.get(address);
        parse_response(
            address,
            request.header("authorization", format!("Bearer {access_token}")).call(),
        )
    }
}

/// An HTTP client that trusts the system's certificates, which include a company's own.
fn agent(is_local: bool) -> Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, but AWS-LC is slow to build"
    )]
    let cryptography = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::Specific(Arc::new(roots)))
        .unversioned_rustls_crypto_provider(Arc::new(cryptography));
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(if is_local { None } else { ureq::Proxy::try_from_env() })
        .timeout_global(Some(TIMEOUT))
        .max_redirects(0)
        .max_idle_connections(0)
        .http_status_as_error(false)
        .accept("application/json")
        .build()
        .into()
}

/// An answer may hold secrets, so no message quotes more of it than an error's code.
fn parse_response<T: DeserializeOwned>(
    address: &str,
    response: std::result::Result<Response<Body>, ureq::Error>,
) -> Result<T> {
    let failed = |error: ureq::Error| format!("no answer from {address}: {error}");
    let mut response = response.map_err(failed)?;
    let bytes = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_vec();
    let bytes = bytes.map_err(failed)?;
    if !response.status().is_success() {
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let code = body["error"].as_str().map(|code| format!(": {code:?}")).unwrap_or_default();
        return Err(format!("{address} answered {}{code}", response.status()));
    }
    serde_json::from_slice(&bytes)
        .map_err(|_| format!("{address} did not answer as OpenID Connect says"))
}
