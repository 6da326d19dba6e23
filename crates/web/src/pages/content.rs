//! Which content a page shows. Its links carry a tag of it as `v`, and so still mean that content
//! after an update.

use std::borrow::Cow;
use std::ops::ControlFlow;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use bstr::ByteSlice;
use srcdex_api::files::{FileStats, RawRequest};
use srcdex_api::history::{ObjectId, Version};
use srcdex_api::{FileRef, Service};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::file::is_paged;
use super::note::Note;
use super::place::PageTarget;
use super::{PageRequest, redirect};
use crate::download::MAX_REPOSITORY_BYTES;
use crate::{Error, Result};

/// Where the content of a tag is now.
enum Shown {
    Current,
    Committed(ObjectId),
    /// It was an edit that no commit has, or too large to be recognised.
    Lost,
}

/// `STAMP.COMMIT`: what tells this content from any other, and the commit that may have it too.
/// `bytes` spares reading the file again, if the caller has them.
pub fn tag(
    service: &dyn Service,
    place: &PageTarget,
    version: &Version,
    bytes: Option<&[u8]>,
) -> Result<String> {
    let commit = version.commit.map(|commit| commit.to_string()).unwrap_or_default();
    let stamp = match bytes.filter(|_| place.revision.is_none()) {
        Some(bytes) => format!("{:x}", xxh3_64(&without_returns(bytes))),
        None => stamp(service, place, version)?,
    };
    Ok(format!("{stamp}.{commit}"))
}

/// Git may add carriage returns on checkout, so they do not count.
fn without_returns(bytes: &[u8]) -> Cow<'_, [u8]> {
    bytes.find_byte(b'\r').map_or(bytes.into(), |_| bytes.replace("\r\n", "\n").into())
}

fn stamp(service: &dyn Service, place: &PageTarget, version: &Version) -> Result<String> {
    if let (Some(_), Some(commit)) = (&place.revision, version.commit) {
        return Ok(commit.short());
    }
    match service.stat(&place.file())?.file()?.stats {
        stats @ FileStats { lines: Some(_), .. } if !is_paged(stats) => hash(service, place.file()),
        FileStats { bytes, modified, .. } => Ok(format!("{bytes:x}-{modified:x}")),
    }
}

pub fn hash(service: &dyn Service, file: FileRef) -> Result<String> {
    let max_repository_bytes = Some(MAX_REPOSITORY_BYTES);
    let request = RawRequest { file, from_repository: false, max_repository_bytes, offset: 0 };
    let mut hasher = Xxh3::new();
    service.raw(&request, &mut |piece| {
        hasher.update(&without_returns(&piece));
        ControlFlow::Continue(())
    })?;
    Ok(format!("{:x}", hasher.digest()))
}

fn find(service: &dyn Service, place: &PageTarget, tag: &str) -> Result<Shown> {
    let (shown, commit) = tag.split_once('.').unwrap_or((tag, ""));
    let is_shown = |stamp: Result<String>| match stamp {
        Err(error) if error.status == StatusCode::NOT_FOUND => Ok(false),
        stamp => stamp.map(|stamp| stamp == shown),
    };
    let version = service.version(&place.file()).map_err(Error::from);
    if is_shown(version.and_then(|version| stamp(service, place, &version)))? {
        return Ok(Shown::Current);
    }
    let Some(commit) = ObjectId::parse(commit) else { return Ok(Shown::Lost) };
    let is_committed =
        place.revision.is_some() || is_shown(hash(service, place.in_commit(commit).file()))?;
    Ok(if is_committed { Shown::Committed(commit) } else { Shown::Lost })
}

/// Takes the tag off a request. Returns the response, unless its page can answer it.
pub fn resolve(request: &mut PageRequest, service: &dyn Service) -> Result<Option<Response>> {
    let Some(tag) = request.params.string("v")? else { return Ok(None) };
    request.params = request.params.without("v");
    let part = request.params.text("part")?;
    Ok(match (find(service, &request.place()?, &tag)?, part) {
        (Shown::Current, Some("version")) => Some("current".into_response()),
        (_, Some("version")) => Some("changed".into_response()),
        (Shown::Current, _) => None,
        (Shown::Committed(commit), _) => {
            Some(redirect(request.link(&request.params.with("r", commit.to_string())))?)
        }
        (Shown::Lost, Some("block" | "hits")) => {
            return Err(Error::new(StatusCode::CONFLICT, "the file has changed; reload the page"));
        }
        (Shown::Lost, _) => {
            request.note = Some(Note::Changed);
            None
        }
    })
}
