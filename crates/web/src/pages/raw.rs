//! A file's bytes. Whatever they are, a browser never runs them.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use srcdex_api::Service;

use super::PageRequest;

use crate::Result;
use crate::address::encode;
use crate::download::{self, Download};

/// It is never that of a script or a style, since the pages' policy trusts those of this host.
pub fn media_type(name: &str) -> &'static str {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    match extension.to_ascii_lowercase().as_str() {
        "avif" => "image/avif",
        "bmp" => "image/bmp",
        "gif" => "image/gif",
        "gz" => "application/gzip",
        "ico" => "image/x-icon",
        "jpeg" | "jpg" => "image/jpeg",
        "json" => "application/json",
        "pdf" => "application/pdf",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "txt" => "text/plain",
        "webp" => "image/webp",
        "zip" => "application/zip",
        _ => "application/octet-stream",
    }
}

pub fn download(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let name = request.place()?.name();
    Ok(attachment(&name, media_type(&name), raw(request, service)?))
}

/// `content`, to be saved under `name`.
pub fn attachment(name: &str, kind: &'static str, content: impl IntoResponse) -> Response {
    let disposition = match encode(name) {
        plain if plain == name => format!("attachment; filename=\"{plain}\""),
        encoded => format!("attachment; filename*=UTF-8''{encoded}"),
    };
    ([(header::CONTENT_TYPE, kind)], [(header::CONTENT_DISPOSITION, disposition)], content)
        .into_response()
}

pub fn raw(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let Download { mut response, is_utf8, modified } =
        download::open(&request.view, service, request.place()?.file(), &request.headers)?;
    let modified = modified.and_then(|date| HeaderValue::try_from(date).ok());
    // An ETag takes precedence over a date, and the middleware checks that.
    let has_etag = request.headers.contains_key(header::IF_NONE_MATCH);
    let since = request.headers.get(header::IF_MODIFIED_SINCE);
    if !has_etag && since.is_some() && since == modified.as_ref() {
        return Ok(StatusCode::NOT_MODIFIED.into_response());
    }
    response.headers_mut().extend(modified.map(|modified| (header::LAST_MODIFIED, modified)));
    let kind = if is_utf8 { "text/plain; charset=utf-8" } else { "text/plain" };
    let policy = "default-src 'none'; style-src 'unsafe-inline'; sandbox";
    Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, policy)], response)
        .into_response())
}
