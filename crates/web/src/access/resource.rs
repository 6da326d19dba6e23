//! `/mcp` as a protected resource (RFC 9728): where an agent gets a token, and accepting that token.

use std::sync::Arc;

use axum::Json;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::json;
use srcdex_access::oidc::Oidc;
use srcdex_access::{Identity, Policy};

use super::sign_in::call_provider;
use super::{bearer, unauthorized};
use crate::{Base, Error, Result, Router, Site, View, base};

pub const MCP: &str = "/mcp";
pub const WELL_KNOWN: &str = "/.well-known/{*name}";
/// Where a client that has found no provider tries to register.
pub const REGISTER: &str = "/register";
const METADATA: &str = "/.well-known/oauth-protected-resource";
const NEEDS_TOKEN: &str =
    "this server signs no agent in; get a token, and send it as `Authorization: Bearer TOKEN`";

pub fn router() -> Router {
    let refusal = json!({"error": "invalid_request", "error_description": NEEDS_TOKEN});
    let refuse = async move || (StatusCode::BAD_REQUEST, Json(refusal));
    Router::new().route(WELL_KNOWN, get(metadata)).route(REGISTER, post(refuse))
}

/// The provider whose access tokens are accepted. A forge's tokens name no audience.
fn provider(policy: Option<&Policy>) -> Option<&Arc<Oidc>> {
    policy?.oidc.as_ref().filter(|oidc| oidc.forge.is_none())
}

fn address(
    site: &Site,
    policy: Option<&Policy>,
    headers: &HeaderMap,
    path: &str,
) -> Result<String> {
    if let Some(oidc) = policy.and_then(|policy| policy.oidc.as_ref()) {
        return Ok(oidc.address(path));
    }
    let prefix = Base::external(headers, &site.settings.prefix)?;
    Ok(format!("{}{prefix}{path}", base::origin(headers)?))
}

async fn metadata(view: View, uri: axum::http::Uri, headers: HeaderMap) -> Result<Response> {
    let policy = view.visitor.policy.as_deref();
    if policy.is_none() || !matches!(uri.path().strip_prefix(METADATA), Some("" | MCP)) {
        return Err(Error::not_found(format!("this server has no {}", uri.path())));
    }
    let mut metadata = json!({
        "resource": address(&view.site, policy, &headers, MCP)?,
        "resource_name": "srcdex",
        "bearer_methods_supported": ["header"],
    });
    if let Some(oidc) = provider(policy) {
        let others = oidc.scopes.iter().map(String::as_str).filter(|scope| *scope != "openid");
        metadata["authorization_servers"] = json!([oidc.issuer]);
        metadata["scopes_supported"] = json!(Vec::from_iter(["openid"].into_iter().chain(others)));
    }
    Ok(Json(metadata).into_response())
}

/// The `WWW-Authenticate` that leads an agent to the metadata.
pub fn challenge(site: &Site, policy: &Policy, headers: &HeaderMap) -> Option<HeaderValue> {
    let metadata = address(site, Some(policy), headers, METADATA).ok()?;
    format!("Bearer resource_metadata=\"{metadata}{MCP}\"").try_into().ok()
}

/// The user of the provider's access token, if the request bears one.
pub async fn identity(
    site: &Arc<Site>,
    policy: &Policy,
    headers: &HeaderMap,
) -> Option<Result<Identity>> {
    let oidc = provider(Some(policy))?;
    let token = bearer(headers).filter(|token| token.split('.').count() == 3)?.to_owned();
    let outcome = call_provider(site, oidc, move |site, oidc| {
        site.client.bearer_identity(oidc, &token, &oidc.address(MCP))
    });
    // A 401 makes the agent get a new token.
    Some(outcome.await.map_err(|error| match error.status {
        StatusCode::FORBIDDEN => unauthorized(error.message),
        _ => error,
    }))
}
