//! `/auth/`: signing in through OpenID Connect, and signing out.

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use srcdex_access::oidc::{CALLBACK, Oidc, SIGN_IN_TIMEOUT, SignInError};

use super::cookies::{self, Cookie};
use super::{SessionEnd, Visitor};
use crate::{Error, Params, Result, Router, Site, View, pages};

pub const SIGN_IN: &str = "/auth/sign-in";
pub const SIGN_OUT: &str = "/auth/sign-out";
/// What the session's cookie holds after signing out.
pub const SIGNED_OUT: &str = "signed-out";
/// How long the cookie outlives its session, so that the browser can be told how that ended.
const COOKIE_GRACE_PERIOD: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// A cookie has room for 4,096 bytes, and a longer address is forgotten.
const MAX_DESTINATION_BYTES: usize = 2048;

pub fn router() -> Router {
    Router::new()
        .route(SIGN_IN, get(async |view, params| as_page(&view, begin(&view, params).await)))
        .route(
            CALLBACK,
            get(async |view, params, headers| as_page(&view, finish(&view, params, headers).await)),
        )
        .route(SIGN_OUT, post(async |view, headers| as_page(&view, end(&view, headers))))
}

impl Visitor {
    /// A link that signs the visitor in and returns to this page. None if the visitor is signed in
    /// or cannot be. It uses the configured URL, since the cookies must be set there.
    pub fn sign_in_link(&self) -> Option<String> {
        if self.user.is_some() {
            return None;
        }
        let oidc = self.policy.as_ref()?.oidc.as_ref()?;
        let back = if self.address.starts_with("/auth/") { "/" } else { &self.address };
        Some(format!("{}?{}", oidc.address(SIGN_IN), Params::default().and("to", back)))
    }
}

fn as_page(view: &View, outcome: Result<Response>) -> Response {
    let response = outcome.unwrap_or_else(|error| pages::failure(view, error, None));
    ([(header::CACHE_CONTROL, "no-store")], response).into_response()
}

fn settings(view: &View) -> Result<Arc<Oidc>> {
    let oidc = view.visitor.policy.as_ref().and_then(|policy| policy.oidc.clone());
    oidc.ok_or_else(|| Error::not_found("this server offers no sign-in"))
}

async fn begin(view: &View, params: Params) -> Result<Response> {
    let oidc = settings(view)?;
    // The path is appended to this server's URL, so its leading slash rules out another host.
    let is_usable = |path: &&str| {
        path.starts_with('/')
            && path.len() <= MAX_DESTINATION_BYTES
            && path.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let destination = params.text("to")?.filter(is_usable).unwrap_or("/").to_owned();
    // The provider still has a session for the user who signed out, and the next user may differ.
    let forces_login = view.visitor.session_end == Some(SessionEnd::SignedOut);
    let (pending, address) = call_provider(&view.site, &oidc, move |site, oidc| {
        Ok(site.client.begin(oidc, &destination, forces_login)?)
    })
    .await?;
    let cookie = Cookie::pending(&oidc, &pending.state).set(&pending.ticket, SIGN_IN_TIMEOUT);
    Ok(redirect([cookie], &address))
}

async fn finish(view: &View, params: Params, headers: HeaderMap) -> Result<Response> {
    let oidc = settings(view)?;
    let state = params.required("state")?;
    let pending_cookie = Cookie::pending(&oidc, state);
    let pending =
        pending_cookie.value(&headers).and_then(|ticket| view.site.client.resume(ticket, state));
    let pending = pending.ok_or_else(|| {
        Error::bad_request(
            "this sign-in is over, or was not begun in this browser; allow cookies, and sign in again",
        )
    })?;
    if params.text("iss")?.is_some_and(|issuer| issuer != oidc.issuer) {
        return Err(Error::bad_request("the answer is from another provider"));
    }
    if let Some(code) = params.text("error")? {
        let description = params.text("error_description")?.map(|text| format!(" ({text})"));
        let message = format!("the provider refused: {code}{}", description.unwrap_or_default());
        // Trying again should still lead to the page that they wanted.
        let error = Error::new(StatusCode::FORBIDDEN, message);
        return Ok(pages::failure(&view.as_stranger_at(&pending.destination), error, None));
    }
    let code = params.required("code")?.to_owned();
    let destination = pending.destination.clone();
    let identity = call_provider(&view.site, &oidc, move |site, oidc| {
        site.client.finish(oidc, &pending, &code, &site.forge_users)
    })
    .await?;
    let sessions = &view.site.sessions;
    let session = Cookie::session(&oidc);
    if let Some(old) = session.value(&headers) {
        sessions.end(old);
    }
    let secret = sessions.start(&oidc, identity).map_err(Error::unavailable)?;
    let cookie = session.set(&secret, oidc.session.saturating_add(COOKIE_GRACE_PERIOD));
    Ok(redirect([cookie, pending_cookie.clear()], &oidc.address(&destination)))
}

fn end(view: &View, headers: HeaderMap) -> Result<Response> {
    // The cookie's name comes from the rules, which may be unreadable now. So each one is tried.
    let ended = cookies::all(&headers).find_map(|(_, secret)| view.site.sessions.end(secret));
    let oidc = ended.map_or_else(|| settings(view), Ok)?;
    let cookie = Cookie::session(&oidc).set(SIGNED_OUT, COOKIE_GRACE_PERIOD);
    Ok(([cookie], pages::signed_out(&view.as_stranger_at("/"))?).into_response())
}

fn redirect<const N: usize>(cookies: [(HeaderName, String); N], address: &str) -> Response {
    (AppendHeaders(cookies), Redirect::to(address)).into_response()
}

/// Anyone can trigger a call to the provider, so only a few run at once. A failure's cause is only
/// logged.
pub(super) async fn call_provider<T: Send + 'static>(
    site: &Arc<Site>,
    oidc: &Arc<Oidc>,
    work: impl FnOnce(&Site, &Arc<Oidc>) -> std::result::Result<T, SignInError> + Send + 'static,
) -> Result<T> {
    let site = Arc::clone(site);
    let oidc = Arc::clone(oidc);
    let slot = Arc::clone(&site.sign_ins).acquire_owned();
    let Ok(Ok(slot)) = tokio::time::timeout(site.settings.deadline, slot).await else {
        return Err(Error::unavailable("too many are signing in; try again"));
    };
    let task = tokio::task::spawn_blocking(move || {
        let _slot = slot;
        work(&site, &oidc)
    });
    task.await.unwrap_or_else(|panic| Err(panic.to_string().into())).map_err(|error| match error {
        SignInError::Refused(reason) => Error::new(StatusCode::FORBIDDEN, reason),
        SignInError::Failed(reason) => {
            tracing::warn!("a sign-in failed: {reason}");
            Error::new(StatusCode::BAD_GATEWAY, "the sign-in failed; the server's log says why")
        }
    })
}
