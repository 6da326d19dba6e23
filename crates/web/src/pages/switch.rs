//! Redirects to the same lines in another revision, through renames and edits.

use std::ops::RangeInclusive;

use axum::response::Response;
use srcdex_api::history::{FollowRequest, Followed, Version, parse_lines};
use srcdex_api::{ErrorKind, Service};

use super::file::PART_LINES;
use super::note::Note;
use super::place::PageTarget;
use super::{PageRequest, content, redirect};
use crate::{Params, Result};

/// The parameters that say how a file is shown, in any revision.
const VIEW_PARAMETERS: [&str; 5] = ["a", "plain", "mark", "colour", "panel"];

type Lines = Option<RangeInclusive<usize>>;

/// From the revision `r` to the revision `to`. Without either, the latest is meant.
pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let place = request.place()?;
    let to = request.params.text("to")?.map(|name| name.trim().to_owned());
    let lines = requested_lines(request)?;
    let follow = FollowRequest { from: place.file(), to: to.clone(), lines: lines.clone() };
    match service.follow(&follow) {
        Err(error) if matches!(error.kind, ErrorKind::UnknownRevision | ErrorKind::NoHistory) => {
            go(request, &place, lines, Some(Note::UnknownRevision))
        }
        followed => {
            let Followed { path, is_missing, lines, .. } = followed?;
            let note = is_missing.then_some(Note::Missing).or(request.note);
            go(request, &PageTarget { revision: to, ..place.at(&path) }, lines, note)
        }
    }
}

/// To the file in a commit, but only if that has the very lines that were chosen.
pub fn permalink(
    request: &PageRequest,
    service: &dyn Service,
    version: &Version,
) -> Result<Response> {
    let place = request.place()?;
    let lines = requested_lines(request)?;
    let (Some(commit), None) = (version.commit, request.note) else {
        return go(request, &place, lines, request.note.or(Some(Note::Uncommitted)));
    };
    let permanent = place.in_commit(commit);
    let hash = |place: &PageTarget| content::hash(service, place.file());
    if place.revision.is_some() || hash(&permanent).ok() == Some(hash(&place)?) {
        return go(request, &permanent, lines, None);
    }
    let follow =
        FollowRequest { from: place.file(), to: permanent.revision.clone(), lines: lines.clone() };
    let followed = service.follow(&follow)?;
    match !followed.is_missing && (lines.is_none() || followed.are_lines_unchanged) {
        true => go(request, &permanent.at(&followed.path), followed.lines, Some(Note::Edited)),
        false => go(request, &place, lines, Some(Note::Uncommitted)),
    }
}

fn requested_lines(request: &PageRequest) -> Result<Lines> {
    Ok(request.params.text("fi")?.and_then(parse_lines))
}

fn go(
    request: &PageRequest,
    place: &PageTarget,
    lines: Lines,
    note: Option<Note>,
) -> Result<Response> {
    let mut params = Params::default().and_those_of(&request.params, &VIEW_PARAMETERS);
    params = note.map_or(params.clone(), |note| note.added_to(&params));
    let Some((first, last)) = lines.map(RangeInclusive::into_inner) else {
        return redirect(place.link_with("xref", &params));
    };
    // The first part of a paged file comes unasked.
    if first > PART_LINES {
        params = params.and("fi", first.to_string());
    }
    let range = if first == last { first.to_string() } else { format!("{first}-{last}") };
    redirect(format!("{}#{range}", place.link_with("xref", &params)))
}
