//! A file's bytes. Whatever they are, a browser never runs them.

use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use srcdex_engine::Index;
use srcdex_engine::view::FileBytes;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use super::PageRequest;
use super::units::LocalTime;
use super::version::{MAX_REPOSITORY_BYTES, Version};
use crate::address::encode;
use crate::{Error, Result, Target};

/// No script or style is among them, since the pages' policy trusts those of this host.
const TYPES: [(&str, &str); 14] = [
    ("avif", "image/avif"),
    ("bmp", "image/bmp"),
    ("gif", "image/gif"),
    ("gz", "application/gzip"),
    ("ico", "image/x-icon"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("json", "application/json"),
    ("pdf", "application/pdf"),
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
    ("txt", "text/plain"),
    ("webp", "image/webp"),
    ("zip", "application/zip"),
];

pub fn media_type(name: &str) -> &'static str {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let known = TYPES.iter().find(|(own, _)| own.eq_ignore_ascii_case(extension));
    known.map_or("application/octet-stream", |&(_, kind)| kind)
}

pub fn download(request: &PageRequest, index: &Index) -> Result<Response> {
    let name = request.place()?.name();
    Ok(attachment(&name, media_type(&name), raw(request, index)?))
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

pub fn raw(request: &PageRequest, index: &Index) -> Result<Response> {
    let place = request.place()?;
    let (bytes, modified) = match Version::of(index, &place)? {
        Version::Past(revision) => (
            FileBytes::Stored(index.file_at(
                revision,
                &place.address.path,
                MAX_REPOSITORY_BYTES,
            )?),
            None,
        ),
        Version::Indexed(project) => {
            let Target::File(file) = place.address.within(project)? else {
                return Err(Error::not_found(format!("{} is a folder, not a file", place.address)));
            };
            let modified = LocalTime::from_nanoseconds(index.facts(file)?.modified).http();
            (index.bytes(file)?, HeaderValue::try_from(modified).ok())
        }
    };
    // A tag is the better witness, and is checked further out.
    let since = request
        .headers
        .get(header::IF_MODIFIED_SINCE)
        .filter(|_| !request.headers.contains_key(header::IF_NONE_MATCH));
    if since.is_some() && since == modified.as_ref() {
        return Ok(StatusCode::NOT_MODIFIED.into_response());
    }
    let is_utf8 = matches!(&bytes, FileBytes::Stored(bytes) if str::from_utf8(bytes).is_ok());
    let mut response = match bytes {
        FileBytes::Stored(bytes) => Body::from(bytes).into_response(),
        FileBytes::OnDisk(file, size) => {
            let stream =
                ReaderStream::with_capacity(tokio::fs::File::from_std(file).take(size), 1 << 16);
            ([(header::CONTENT_LENGTH, size)], Body::from_stream(stream)).into_response()
        }
    };
    response.headers_mut().extend(modified.map(|modified| (header::LAST_MODIFIED, modified)));
    let kind = if is_utf8 { "text/plain; charset=utf-8" } else { "text/plain" };
    let policy = "default-src 'none'; style-src 'unsafe-inline'; sandbox";
    Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, policy)], response)
        .into_response())
}
