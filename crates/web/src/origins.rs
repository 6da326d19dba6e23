//! Keeps other sites from reading the code through a visitor's browser.
//!
//! A site can ask from its own origin, which only CORS allows. Or it can point its own name at this
//! server's address, which only `Host` gives away.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

use crate::{Error, Result, Site};

/// A name that the server is reached by, in lower case and without a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostName(String);

impl FromStr for HostName {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<HostName, String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        match text.parse::<Authority>() {
            Ok(authority) if text.chars().all(is_plain) && !authority.host().is_empty() => {
                Ok(HostName(authority.host().trim_end_matches('.').to_ascii_lowercase()))
            }
            _ => Err(format!("`{text}` is no host's name like code.example.org")),
        }
    }
}

impl HostName {
    fn is_loopback(&self) -> bool {
        match self.0.trim_matches(['[', ']']).parse() {
            Ok(address) => is_loopback(address),
            Err(_) => self.0.rsplit('.').next() == Some("localhost"),
        }
    }
}

pub(crate) fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

/// A site whose scripts may read the APIs, as a browser spells it in `Origin`; or `*` for all.
#[derive(Clone, Debug)]
pub struct AllowedOrigin(HeaderValue);

impl FromStr for AllowedOrigin {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<AllowedOrigin, String> {
        let origin = text.strip_suffix('/').unwrap_or(text).to_ascii_lowercase();
        let origin = match origin.split_once("://") {
            None if text == "*" => Some(text),
            Some((scheme, host)) if !scheme.is_empty() && host.parse::<HostName>().is_ok() => {
                // A browser leaves the usual port out.
                let short = match scheme {
                    "http" => origin.strip_suffix(":80"),
                    "https" => origin.strip_suffix(":443"),
                    _ => None,
                };
                Some(short.unwrap_or(&origin))
            }
            _ => None,
        };
        let origin = origin.and_then(|origin| HeaderValue::from_str(origin).ok());
        origin
            .map(AllowedOrigin)
            .ok_or_else(|| format!("`{text}` is neither * nor an origin like https://example.org"))
    }
}

/// Refuses a request for any host but this machine and those of the settings.
pub(crate) async fn check_host(
    State(site): State<Arc<Site>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    // Every browser sends one.
    if let Some(host) = request.headers().get(header::HOST) {
        let name: HostName = String::from_utf8_lossy(host.as_bytes())
            .parse()
            .map_err(|why| Error::bad_request(format!("Host: {why}")))?;
        if !name.is_loopback() && !site.settings.hosts.contains(&name) {
            let message = format!(
                "this server does not answer to the name `{0}`; if that is its own, or a reverse \
                 proxy's, start it with --host {0}",
                name.0
            );
            return Err(Error::new(StatusCode::FORBIDDEN, message));
        }
    }
    Ok(next.run(request).await)
}

/// The setting that lets the origin `asking` in.
pub(crate) fn allowed<'a>(site: &'a Site, asking: &HeaderValue) -> Option<&'a AllowedOrigin> {
    site.settings.cors.iter().find(|own| own.0 == "*" || own.0 == asking)
}

/// Lets the origins of the settings read the answer.
pub(crate) async fn allow(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let origins = &site.settings.cors;
    let asking = request.headers().get(header::ORIGIN);
    let allowed = asking.and_then(|asking| allowed(&site, asking));
    let allowed = allowed.map(|own| (header::ACCESS_CONTROL_ALLOW_ORIGIN, own.0.clone()));
    let mut response = next.run(request).await;
    response.headers_mut().extend(allowed);
    if !origins.is_empty() {
        response.headers_mut().append(header::VARY, HeaderValue::from_static("origin"));
    }
    response
}
