//! Authentication, and the one decision on what a request may read.

mod cookies;
mod forge;
pub mod log;
mod owner;
pub mod resource;
pub mod sign_in;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use srcdex_access::oidc::CALLBACK;
use srcdex_access::{AccessMode, Identity, Policy, tokens};
use srcdex_api::host::Grant;

use crate::{Error, Params, Result, Site, View, origins, pages};

/// The routes that answer even while the access rules are unreadable.
const CONSTANT_ROUTES: [&str; 3] = ["/healthz", ASSETS, sign_in::SIGN_OUT];
const ASSETS: &str = "/assets/{version}/{name}";
/// The routes that need no admission. Any other route, including any new one, is closed.
const OPEN_ROUTES: [&str; 6] = [
    "/readyz",
    sign_in::SIGN_IN,
    CALLBACK,
    crate::webhooks::ROUTE,
    resource::WELL_KNOWN,
    resource::REGISTER,
];

/// The secret of `--admin-token-file`. Only its hash is kept.
#[derive(Clone, PartialEq)]
pub struct AdminToken(blake3::Hash);

impl AdminToken {
    /// None if `text` is blank. White space around it does not count.
    pub fn new(text: &str) -> Option<AdminToken> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        // These hashes compare in constant time.
        Some(AdminToken(blake3::hash(text.as_bytes())))
    }
}

/// How a visitor was authenticated.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Credential {
    #[default]
    None,
    Session,
    Proxy,
    /// One that the provider has signed.
    AccessToken,
    /// With the token's name.
    Token(String),
    AdminToken(String),
}

/// How a browser's last session ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SessionEnd {
    /// The user does not know yet, and would mistake an anonymous answer for a complete one.
    Expired,
    SignedOut,
}

/// Who sent a request. The default is a stranger, who is not let in.
#[derive(Default)]
pub struct Visitor {
    pub user: Option<String>,
    /// Empty for an anonymous visitor.
    pub identity: Identity,
    pub credential: Credential,
    pub session_end: Option<SessionEnd>,
    /// None for someone who is not let in.
    pub grant: Option<Grant>,
    /// The rules that were in force when the request came.
    pub policy: Option<Arc<Policy>>,
    /// The requested path and query, without the prefix.
    address: String,
}

impl Visitor {
    /// Someone who is not let in, and asks for `address` under the same rules.
    pub fn as_stranger_at(&self, address: &str) -> Visitor {
        Visitor { policy: self.policy.clone(), address: address.to_owned(), ..Visitor::default() }
    }

    fn let_in(&mut self, grant: Grant, identity: Identity) {
        self.grant = Some(grant);
        self.user.clone_from(&identity.user);
        self.identity = identity;
    }

    /// The parameters of their request.
    pub fn params(&self) -> Params {
        Params::parse(self.address.split_once('?').map_or("", |(_, query)| query))
    }

    /// Whether they may learn of the index as a whole: its size, its updates and their failures.
    pub fn reads_all(&self) -> bool {
        matches!(self.grant, Some(Grant::AllProjects | Grant::Admin))
    }

    /// Fails unless [`Visitor::reads_all`].
    pub fn require_all(&self) -> Result<()> {
        let message = "this tells of all projects, so it needs a rule for \"*\", or an admin token";
        if self.reads_all() { Ok(()) } else { Err(self.refusal(message)) }
    }

    /// A 401, or a 403 if it is known who they are.
    pub fn refusal(&self, message: &str) -> Error {
        let is_known = self.credential != Credential::None;
        Error::new(if is_known { StatusCode::FORBIDDEN } else { StatusCode::UNAUTHORIZED }, message)
    }

    /// Whether the visitor is signed in through the browser, and so can sign out.
    pub fn has_session(&self) -> bool {
        self.credential == Credential::Session
    }
}

/// The secret in `Authorization`.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, secret) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

/// A bearer token, or the password of Basic authentication, which is all that some clients send.
pub fn sent_secret(headers: &HeaderMap) -> Option<String> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("basic") {
        return bearer(headers).map(str::to_owned);
    }
    let login = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    login.split_once(':').map(|(_, password)| password.to_owned())
}

/// Gives a request its [`Visitor`], which a [`View`] requires, or rejects it.
pub async fn admit(State(site): State<Arc<Site>>, mut request: Request, next: Next) -> Response {
    if let Some(response) = owner::accept_link(&site, &request) {
        return response;
    }
    let address = request.uri().path_and_query().map_or("/", |target| target.as_str()).to_owned();
    let mut visitor = Visitor { address, ..Visitor::default() };
    let mode = site.settings.guard.mode();
    let mut outcome = authenticate(&site, &mode, &request, &mut visitor);
    let route = request.extensions().get().map_or("", MatchedPath::as_str);
    if outcome.is_err()
        && route == resource::MCP
        && let Some(policy) = visitor.policy.clone()
        && let Some(identity) = resource::identity(&site, &policy, request.headers()).await
    {
        outcome = identity.map(|identity| {
            visitor.credential = Credential::AccessToken;
            visitor.let_in(policy.grant(Some(&identity)), identity);
        });
    }
    if outcome.is_ok() && !CONSTANT_ROUTES.contains(&route) {
        outcome = forge::add_permissions(&site, &mut visitor).await;
    }
    let visitor = Arc::new(visitor);
    log::attribute(&request, &visitor);
    request.extensions_mut().insert(Arc::clone(&visitor));

    let route = request.extensions().get().map_or("", MatchedPath::as_str);
    let is_open = CONSTANT_ROUTES.contains(&route)
        || OPEN_ROUTES.contains(&route) && !matches!(mode, AccessMode::Closed);
    // After signing out, the browser's Back must find nothing to show.
    let must_not_be_stored = visitor.has_session() && route != ASSETS;
    let mut response = if is_open || visitor.grant.is_some() {
        next.run(request).await
    } else {
        reject(&site, request.into_parts().0, visitor, outcome.err()).await
    };
    if must_not_be_stored {
        let no_store = HeaderValue::from_static("private, no-store");
        response.headers_mut().insert(header::CACHE_CONTROL, no_store);
    } else if !matches!(mode, AccessMode::Open) {
        let private = HeaderValue::from_static("private, no-cache");
        response.headers_mut().entry(header::CACHE_CONTROL).or_insert(private);
    }
    response
}

/// Offers a sign-in only if no credential failed. Otherwise the browser would redirect in a loop.
async fn reject(
    site: &Arc<Site>,
    request: Parts,
    visitor: Arc<Visitor>,
    failure: Option<Error>,
) -> Response {
    let link = if failure.is_none() { visitor.sign_in_link() } else { None };
    let error = failure.unwrap_or_else(|| {
        unauthorized(match visitor.policy.as_deref() {
            _ if visitor.session_end == Some(SessionEnd::Expired) => {
                "your session has ended; sign in again"
            }
            Some(Policy { oidc: Some(_), .. }) => "sign in, or send `Authorization: Bearer TOKEN`",
            Some(Policy { proxy: Some(_), .. }) => {
                "come through the proxy, or send `Authorization: Bearer TOKEN`"
            }
            _ => "this needs a token, as `Authorization: Bearer TOKEN`",
        })
    });
    let for_programs = ["/api/", "/mcp", "/metrics", "/readyz"];
    if for_programs.iter().any(|start| request.uri.path().starts_with(start)) {
        let asks_for_token =
            error.status == StatusCode::UNAUTHORIZED && request.uri.path() == resource::MCP;
        let policy = visitor.policy.as_ref().filter(|_| asks_for_token);
        let challenge =
            policy.and_then(|policy| resource::challenge(site, policy, &request.headers));
        return (challenge.map(|value| [(header::WWW_AUTHENTICATE, value)]), error).into_response();
    }
    match View::new(site, &request.headers, visitor).await {
        Ok(view) => pages::refusal(&view, error, link),
        Err(_) => error.into_response(),
    }
}

/// Fills `visitor` in, with a grant if they are let in.
fn authenticate(
    site: &Site,
    mode: &AccessMode,
    request: &Request,
    visitor: &mut Visitor,
) -> Result<()> {
    let secret = sent_secret(request.headers());
    let server_token = site.settings.admin_token.as_ref();
    if server_token.is_some()
        && secret.as_deref().and_then(AdminToken::new).as_ref() == server_token
    {
        visitor.credential = Credential::AdminToken("--admin-token-file".to_owned());
    }
    let policy = match mode {
        AccessMode::Open => {
            if let (Some(owner), Credential::None) = (&site.owner, &visitor.credential) {
                owner::require(owner, request)?;
            }
            // Unless the server is public, only its owner or an administrator comes this far.
            let is_admin = site.owner.is_some() || visitor.credential != Credential::None;
            visitor.grant = Some(if is_admin { Grant::Admin } else { Grant::AllProjects });
            return Ok(());
        }
        AccessMode::Restricted(policy) => policy,
        AccessMode::Closed => return Err(cannot_read("access rules")),
    };
    visitor.policy = Some(Arc::clone(policy));
    let identity = match visitor.credential {
        Credential::None => identify(site, policy, request, visitor)?,
        _ => Some(Identity::default()),
    };
    let has_expired = visitor.session_end == Some(SessionEnd::Expired);
    if identity.is_none() && (has_expired || !policy.admits_anonymous()) {
        return Ok(());
    }
    let is_admin = matches!(visitor.credential, Credential::AdminToken(_));
    let grant = if is_admin { Grant::Admin } else { policy.grant(identity.as_ref()) };
    visitor.let_in(grant, identity.unwrap_or_default());
    Ok(())
}

/// An invalid token or header is an error: an anonymous answer would silently lack projects.
fn identify(
    site: &Site,
    policy: &Policy,
    request: &Request,
    visitor: &mut Visitor,
) -> Result<Option<Identity>> {
    const NO_TOKEN: &str = "the token is unknown, revoked or expired";
    let headers = request.headers();
    if let Some(secret) = &sent_secret(headers).filter(|secret| secret.starts_with(tokens::PREFIX))
    {
        let token = site.settings.guard.token(policy, secret).map_err(|_| cannot_read("tokens"))?;
        let token = token.ok_or_else(|| unauthorized(NO_TOKEN))?;
        let identity = token.identity();
        visitor.credential = if token.admin {
            Credential::AdminToken(token.name)
        } else {
            Credential::Token(token.name)
        };
        return Ok(Some(identity));
    }
    // A browser adds the other credentials by itself, even to a cross-site request.
    if !origins::is_from_another_site(request) {
        let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
        if let (Some(proxy), Some(peer)) = (&policy.proxy, peer)
            && let Some(identity) = proxy.identity(peer.ip(), headers).map_err(unauthorized)?
        {
            visitor.credential = Credential::Proxy;
            return Ok(Some(identity));
        }
        if let Some(oidc) = &policy.oidc
            && let Some(secret) = cookies::Cookie::session(oidc).value(headers)
        {
            let identity =
                site.sessions.identity(oidc, secret).inspect_err(|error| tracing::warn!("{error}"));
            if let Some(identity) = identity.map_err(|_| cannot_read("sessions"))? {
                visitor.credential = Credential::Session;
                return Ok(Some(identity));
            }
            visitor.session_end = match secret {
                "" => None,
                sign_in::SIGNED_OUT => Some(SessionEnd::SignedOut),
                _ => Some(SessionEnd::Expired),
            };
        }
    }
    // A proxy may pass on a token of its own, so an unknown token fails only here.
    bearer(headers).map_or(Ok(None), |_| Err(unauthorized(NO_TOKEN)))
}

fn unauthorized(message: impl Into<String>) -> Error {
    Error::new(StatusCode::UNAUTHORIZED, message)
}

fn cannot_read(what: &str) -> Error {
    Error::unavailable(format!("the server cannot read its {what}; its log says why"))
}
