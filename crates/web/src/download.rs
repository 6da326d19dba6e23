//! A file's original bytes as the body of a response.

use std::ops::ControlFlow;
use std::sync::Arc;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::stream::try_unfold;
use srcdex_api::files::RawRequest;
use srcdex_api::{FileRef, Service, collect};

use crate::view::run_blocking;
use crate::{Error, Result, View};

/// The largest file that is read from a repository, since it is held in memory.
pub const MAX_REPOSITORY_BYTES: u64 = 256 << 20;

pub struct Download {
    pub response: Response,
    /// False for a file on the disk, which is not read in advance.
    pub is_utf8: bool,
    /// In nanoseconds since 1970. None for a file from a repository.
    pub modified: Option<i64>,
}

pub fn open(view: &View, service: &dyn Service, file: FileRef) -> Result<Download> {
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
    let body = match info.is_on_disk {
        true => stream(Arc::clone(view.service()?), request, info.bytes),
        false => Body::from(bytes),
    };
    let response = ([(header::CONTENT_LENGTH, info.bytes)], body).into_response();
    Ok(Download { response, is_utf8, modified: info.modified })
}

/// Reads each piece when the client is ready for it. So a slow client holds no thread, and the
/// request's deadline does not apply.
fn stream(service: Arc<dyn Service>, request: RawRequest, size: u64) -> Body {
    Body::from_stream(try_unfold(0, move |offset| {
        let service = Arc::clone(&service);
        let request = RawRequest { offset, ..request.clone() };
        async move {
            if offset >= size {
                return Ok(None);
            }
            let piece = run_blocking(move || first_piece(&*service, &request)).await??;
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
