//! Without rules or `--public`, only the user who started the server is let in, and root.

use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use srcdex_access::Owner;

use super::cookies::Cookie;
use super::sent_secret;
use crate::connections::Endpoints;
use crate::{Base, Error, Params, Result, Site, origins};

const COOKIE_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Fails unless `request` is from `owner`.
pub fn require(owner: &Owner, request: &Request) -> Result<()> {
    let headers = request.headers();
    let is_owners = request.extensions().get().is_some_and(|&Endpoints { client, server }| {
        // A browser adds the cookie by itself, even to a cross-site request.
        let cookie = Cookie::owner(server.port()).value(headers);
        let cookie = if origins::is_from_another_site(request) { None } else { cookie };
        let sent = sent_secret(headers);
        let mut secrets = sent.as_deref().into_iter().chain(cookie);
        owner.holds_connection(client, server) || secrets.any(|secret| owner.has_secret(secret))
    });
    if is_owners {
        return Ok(());
    }
    let remedy = match owner {
        Owner::ByConnection => "to let others in, it needs access rules or --public",
        Owner::BySecret(_) => {
            "open the link that it printed, or send that link's secret as `Authorization: Bearer SECRET`"
        }
    };
    let message = format!("this server is only for the user who started it; {remedy}");
    Err(Error::new(StatusCode::FORBIDDEN, message))
}

/// The answer to the printed link, which moves its secret from the address into a cookie.
pub fn accept_link(site: &Site, request: &Request) -> Option<Response> {
    if request.uri().path() != "/" {
        return None;
    }
    let owner = site.owner.as_ref()?;
    let params = Params::parse(request.uri().query()?);
    let secret = params.text("secret").ok()?.filter(|secret| owner.has_secret(secret))?;
    let port = request.extensions().get::<Endpoints>()?.server.port();
    let base = Base::external(request.headers(), &site.settings.prefix).ok()?;
    let cookie = Cookie::owner(port).set(secret, COOKIE_LIFETIME);
    Some(([cookie], Redirect::to(&format!("{base}/"))).into_response())
}
