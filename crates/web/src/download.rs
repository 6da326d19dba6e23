//! A file's original bytes as the body of a response.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::stream::try_unfold;
use http_range_header::{StartPosition, parse_range_header};
use srcdex_api::files::RawRequest;
use srcdex_api::{FileRef, Service, collect};

use crate::pages::units::LocalTime;
use crate::view::run_blocking;
use crate::{Error, Result, View};

/// The largest file that is read from a repository, since it is held in memory.
pub const MAX_REPOSITORY_BYTES: u64 = 256 << 20;

pub struct Download {
    pub response: Response,
    /// False for a file on the disk, which is not read in advance.
    pub is_utf8: bool,
    /// As an HTTP date. None for a file from a repository.
    pub modified: Option<String>,
}

pub fn open(
    view: &View,
    service: &dyn Service,
    file: FileRef,
    headers: &HeaderMap,
) -> Result<Download> {
    // The offset skips all of a file on the disk, and none of any other file.
    let request = RawRequest {
        file,
        from_repository: false,
        max_repository_bytes: Some(MAX_REPOSITORY_BYTES),
        offset: u64::MAX,
    };
    let (mut pieces, info) = collect(|sink| service.raw(&request, sink))?;
    let bytes = pieces.pop().unwrap_or_default();
    let is_utf8 = !info.is_on_disk && str::from_utf8(&bytes).is_ok();
    let modified = info.modified.map(|time| LocalTime::from_nanoseconds(time).http());
    let size = info.bytes;
    let part = wanted_part(headers, size, modified.as_deref());
    let range = part.clone().unwrap_or(0..size);
    let body = match info.is_on_disk {
        true => stream(Arc::clone(view.service()?), request, range.clone()),
        false => Body::from(Bytes::from(bytes).slice(range.start as usize..range.end as usize)),
    };
    let (status, content_range) = match part {
        None => (StatusCode::OK, None),
        Some(part) if part.is_empty() => {
            (StatusCode::RANGE_NOT_SATISFIABLE, Some(format!("bytes */{size}")))
        }
        Some(Range { start, end }) => {
            (StatusCode::PARTIAL_CONTENT, Some(format!("bytes {start}-{}/{size}", end - 1)))
        }
    };
    let content_range = content_range.map(|text| [(header::CONTENT_RANGE, text)]);
    let length = [(header::CONTENT_LENGTH, range.end - range.start)];
    let response =
        (status, [(header::ACCEPT_RANGES, "bytes")], content_range, length, body).into_response();
    Ok(Download { response, is_utf8, modified })
}

/// The bytes that `Range` asks for, which are none if it starts beyond the end. `None` stands for
/// the whole file, with which a server may answer several ranges or a conditional request.
fn wanted_part(headers: &HeaderMap, size: u64, modified: Option<&str>) -> Option<Range<u64>> {
    let ranges = parse_range_header(headers.get(header::RANGE)?.to_str().ok()?).ok()?;
    // Our ETags are weak, so only a date can vouch for the part that the client has.
    let has_changed =
        headers.get(header::IF_RANGE).is_some_and(|sent| modified.is_none_or(|date| sent != date));
    if has_changed
        || headers.contains_key(header::IF_NONE_MATCH)
        || ranges.ranges.len() > 1
        || size == 0
    {
        return None;
    }
    if let StartPosition::Index(start) = ranges.ranges.first()?.start
        && start >= size
    {
        return Some(0..0);
    }
    let range = ranges.validate(size).ok()?.pop()?;
    Some(*range.start()..range.end() + 1)
}

/// Reads each piece when the client is ready for it. So a slow client holds no thread, and the
/// request's deadline does not apply.
fn stream(service: Arc<dyn Service>, request: RawRequest, range: Range<u64>) -> Body {
    Body::from_stream(try_unfold(range.start, move |offset| {
        let service = Arc::clone(&service);
        let request = RawRequest { offset, ..request.clone() };
        async move {
            if offset >= range.end {
                return Ok(None);
            }
            let mut piece = run_blocking(move || first_piece(&*service, &request)).await??;
            piece.truncate(usize::try_from(range.end - offset).unwrap_or(usize::MAX));
            let end = offset + piece.len() as u64;
            Result::Ok(Some((piece, end)))
        }
    }))
}

fn first_piece(service: &dyn Service, request: &RawRequest) -> Result<Vec<u8>> {
    let mut first = None;
    let outcome = service.raw(request, &mut |piece| {
        first = Some(piece);
        ControlFlow::Break(())
    });
    first
        .ok_or_else(|| outcome.map_or_else(Error::from, |_| Error::internal("the file has shrunk")))
}
