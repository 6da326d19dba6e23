//! The routes, and the middleware around them: the access log, the host and origin checks, the
//! prefix, admission, security headers, ETags and compression.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::{Next, from_fn, from_fn_with_state, map_response};
use axum::response::{IntoResponse, Redirect, Response};
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{DefaultPredicate, Predicate, SizeAbove};

use crate::base::FORWARDED_PREFIX;
use crate::{Base, Error, Result, Router, Site, access, origins};

/// Added to every response, unless its handler has set them.
const DEFAULT_HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
         font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; \
         frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-cache"),
];

/// A smaller body fits one packet anyway.
const MIN_COMPRESSED_BYTES: u16 = 1024;

/// Every route, as seen from the base path.
pub fn routes() -> Router {
    crate::pages::router()
        .merge(crate::health::router())
        .merge(access::sign_in::router())
        .merge(access::resource::router())
        .merge(crate::remote::router())
        .route(crate::webhooks::ROUTE, axum::routing::post(crate::webhooks::receive))
        .nest("/api/v1", crate::opengrok::router())
        .nest("/api/srcdex/v1", crate::api::router().layer(from_fn(origins::allow)))
        .route("/mcp", axum::routing::any(crate::mcp::answer).layer(from_fn(origins::allow)))
}

pub fn application(site: &Arc<Site>, address: IpAddr) -> axum::Router {
    let routes = routes()
        .layer(from_fn_with_state(Arc::clone(site), access::admit))
        .layer(from_fn(crate::opengrok::advise_in_status_line))
        .layer(from_fn_with_state(Arc::clone(site), origins::check_origin))
        .layer(from_fn_with_state(Arc::clone(site), crate::metrics::count))
        .with_state(Arc::clone(site));
    let compression = CompressionLayer::new()
        .quality(CompressionLevel::Precise(1))
        .compress_when(DefaultPredicate::new().and(SizeAbove::new(MIN_COMPRESSED_BYTES)));
    // The routes are a service of their own, since they must see the path without its prefix.
    let mut application = axum::Router::new()
        .fallback_service(routes)
        .layer(from_fn_with_state(Arc::clone(site), strip_prefix));
    if origins::is_loopback(address) || !site.settings.is_public || !site.settings.hosts.is_empty()
    {
        application = application.layer(from_fn_with_state(Arc::clone(site), origins::check_host));
    }
    application
        .layer(from_fn(revalidate))
        .layer(from_fn(add_headers))
        .layer(from_fn_with_state(Arc::clone(site), access::log::record))
        .layer(map_response(crate::connections::record_size))
        .layer(compression)
}

/// The fallback of an API, whose clients read JSON.
pub async fn no_such_route(uri: Uri) -> Error {
    Error::not_found(format!("this API has no {}", uri.path()))
}

async fn strip_prefix(
    State(site): State<Arc<Site>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let prefix = &site.settings.prefix;
    if !prefix.is_empty() {
        let path = request.uri().path();
        let query = request.uri().query();
        let query = query.map(|query| format!("?{query}")).unwrap_or_default();
        if path == "/" || path == &**prefix {
            let base = Base::external(request.headers(), prefix)?;
            return Ok(Redirect::temporary(&format!("{base}/{query}")).into_response());
        }
        let inner_path =
            path.strip_prefix(&**prefix).filter(|inner_path| inner_path.starts_with('/'));
        let uri = inner_path.and_then(|path| Uri::try_from(format!("{path}{query}")).ok());
        *request.uri_mut() = uri.ok_or_else(|| {
            Error::not_found(format!("this server's addresses start with {prefix}/"))
        })?;
    }
    Ok(next.run(request).await)
}

async fn add_headers(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    for (name, value) in DEFAULT_HEADERS {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    headers.append(header::VARY, HeaderValue::from_static(FORWARDED_PREFIX));
    // The compression layer adds this only to a body, and a 304 must vary as the body would.
    headers.append(header::VARY, HeaderValue::from_static("accept-encoding"));
    response
}

/// Gives a body in memory its hash as an ETag, unless it has one, and answers 304 to a client that
/// has it. The tags are weak, since the body may be compressed afterwards.
async fn revalidate(mut request: Request, next: Next) -> Result<Response> {
    // HEAD needs the body's hash too. The outer router drops the body.
    if request.method() == Method::HEAD {
        *request.method_mut() = Method::GET;
        request.headers_mut().remove(header::RANGE);
    }
    let is_read = request.method() == Method::GET;
    let client_tags = request.headers().get(header::IF_NONE_MATCH).cloned();
    let (mut parts, mut body) = next.run(request).await.into_parts();
    if !is_read || parts.status != StatusCode::OK {
        return Ok(Response::from_parts(parts, body));
    }
    if !parts.headers.contains_key(header::ETAG) && body.size_hint().exact().is_some() {
        let bytes = axum::body::to_bytes(body, usize::MAX).await;
        let bytes = bytes.map_err(|error| Error::internal(error.to_string()))?;
        let tag = format!("W/\"{:032x}\"", xxhash_rust::xxh3::xxh3_128(&bytes));
        parts.headers.extend(HeaderValue::try_from(tag).ok().map(|tag| (header::ETAG, tag)));
        body = bytes.into();
    }
    let bare = |tag: &str| tag.trim().trim_start_matches("W/").to_owned();
    let current_tag = parts.headers.get(header::ETAG).and_then(|tag| tag.to_str().ok()).map(bare);
    let client_tags = client_tags.as_ref().and_then(|tags| tags.to_str().ok()).unwrap_or_default();
    if current_tag.is_some_and(|current| {
        client_tags.split(',').map(bare).any(|tag| tag == current || tag == "*")
    }) {
        parts.status = StatusCode::NOT_MODIFIED;
        parts.headers.remove(header::CONTENT_LENGTH);
        body = Body::empty();
    }
    Ok(Response::from_parts(parts, body))
}
