//! Keeps other sites from reading the code through a visitor's browser.
//!
//! A site can send a request from its own origin, and CORS decides whether it reads the answer. Or
//! it can point its own name at this server's address (DNS rebinding), which only `Host` reveals.
//! Even an unreadable answer leaks through its timing, so all but plain links are refused.

use std::net::IpAddr;
use std::str::FromStr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use srcdex_access::AccessMode;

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
    /// Whether it is safe from DNS rebinding: an IP address, or a name of loopback.
    fn is_rebinding_safe(&self) -> bool {
        self.0.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || self.0.rsplit('.').next() == Some("localhost")
    }

    /// Whether a monitor may use it for `path`. The probes reveal nothing. For the metrics it must be
    /// a name without a dot, like a container's, since no other site can own one.
    fn suits_monitor(&self, path: &str) -> bool {
        match path {
            "/healthz" | "/readyz" => true,
            "/metrics" | "/metrics/prometheus" => !self.0.contains('.'),
            _ => false,
        }
    }

    fn is_sign_in_host(&self, site: &Site) -> bool {
        let AccessMode::Restricted(policy) = site.settings.guard.mode() else { return false };
        policy.oidc.as_ref().is_some_and(|oidc| oidc.url.host_str() == Some(&self.0))
    }
}

pub(crate) fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

/// A site whose scripts may read the APIs, as a browser writes it in `Origin`; or `*` for all.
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

/// Refuses a request for any host but this machine and those of `--host`.
pub(crate) async fn check_host(
    State(site): State<Arc<Site>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    // Every browser sends `Host`, so a request without it is not an attack through a browser.
    if let Some(host) = request.headers().get(header::HOST) {
        let name: HostName = String::from_utf8_lossy(host.as_bytes())
            .parse()
            .map_err(|error| Error::bad_request(format!("Host: {error}")))?;
        let path = request.uri().path().strip_prefix(&*site.settings.prefix).unwrap_or_default();
        if !name.is_rebinding_safe()
            && !name.suits_monitor(path)
            && !site.settings.hosts.contains(&name)
            && !name.is_sign_in_host(&site)
        {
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

/// The `--cors` value that allows `origin`.
pub(crate) fn allowed<'a>(site: &'a Site, origin: &HeaderValue) -> Option<&'a AllowedOrigin> {
    site.settings.cors.iter().find(|allowed| allowed.0 == "*" || allowed.0 == origin)
}

/// Whether a browser sends `request` for another site's page, and not to follow a link.
pub(crate) fn is_from_another_site(request: &Request) -> bool {
    let text = |name: &str| Some(request.headers().get(name)?.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some("same-origin" | "none"), _) | (None, None) => false,
        (Some(_), _) => {
            !(request.method() == Method::GET
                && text("sec-fetch-mode") == Some("navigate")
                && matches!(text("sec-fetch-dest"), Some("document" | "empty")))
        }
        // A site that `--cors` allows can forge the headers that are compared below.
        (None, Some(_)) if admitted_origin(request).is_some() => true,
        // Over plain HTTP, and in old browsers, there is no `Sec-Fetch-Site`.
        (None, Some(origin)) => {
            let own = crate::base::origin(request.headers()).unwrap_or_default();
            let host = |origin: &str| Some(origin.split_once("://")?.1.to_ascii_lowercase());
            host(origin).is_none_or(|from| Some(from) != host(&own))
        }
    }
}

pub(crate) fn refusal(headers: &HeaderMap) -> Error {
    let message = match headers.get(header::ORIGIN).map(HeaderValue::as_bytes) {
        Some(origin) => {
            let origin = String::from_utf8_lossy(origin);
            format!("`{origin}` may not ask here; if it should, add it with --cors")
        }
        None => "another site may only link to this one".to_owned(),
    };
    Error::new(StatusCode::FORBIDDEN, message)
}

/// Refuses cross-site requests, except from a `--cors` origin and except reads of a public site.
pub(crate) async fn check_origin(
    State(site): State<Arc<Site>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let headers = request.headers();
    let is_public = site.settings.is_public;
    let allowed = headers.get(header::ORIGIN).and_then(|origin| allowed(&site, origin)).cloned();
    // `Origin` alone is no reason to refuse a read: its answer cannot be read without CORS, and
    // behind a proxy that rewrites `Host` it would seem foreign for our own scripts.
    let is_harmless =
        request.method().is_safe() && (is_public || !headers.contains_key("sec-fetch-site"));
    if allowed.is_none() && !is_harmless && is_from_another_site(&request) {
        return Err(refusal(headers));
    }
    let mut response = match allowed {
        // The CORS preflight carries no token, so it is answered before admission.
        Some(AllowedOrigin(origin)) if request.method() == Method::OPTIONS => {
            let wanted = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
            let granted = wanted.map(|names| [(header::ACCESS_CONTROL_ALLOW_HEADERS, names)]);
            let origin = [(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)];
            (StatusCode::NO_CONTENT, origin, granted, ()).into_response()
        }
        allowed => {
            request.extensions_mut().insert(allowed);
            next.run(request).await
        }
    };
    let headers = response.headers_mut();
    if !is_public {
        // This protects browsers that send no `Sec-Fetch-Site`.
        headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    }
    if !site.settings.cors.is_empty() {
        headers.append(header::VARY, HeaderValue::from_static("origin"));
    }
    Ok(response)
}

/// The `--cors` value that [`check_origin`] matched for `request`.
fn admitted_origin(request: &Request) -> Option<&AllowedOrigin> {
    request.extensions().get::<Option<AllowedOrigin>>()?.as_ref()
}

/// Lets a `--cors` origin read this route's answer.
pub(crate) async fn allow(request: Request, next: Next) -> Response {
    let allowed = admitted_origin(&request);
    let allowed = allowed.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.0.clone()));
    let mut response = next.run(request).await;
    response.headers_mut().extend(allowed);
    response
}
