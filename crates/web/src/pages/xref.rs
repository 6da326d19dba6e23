//! `/xref`: finds out whether an address is a file or a folder. A folder's URL ends in a slash.

use axum::http::StatusCode;
use axum::response::Response;
use srcdex_api::Service;
use srcdex_api::files::FolderRequest;
use srcdex_api::history::Version;

use super::note::Note;
use super::place::PageTarget;
use super::{PageRequest, file, folder, redirect, render, tree};
use crate::Result;

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    // The links of a file's names are relative, which keeps its page small.
    if request.params.bytes("at").is_some() {
        return super::navigation::definition(request, service);
    }
    let place = request.place()?;
    if place.address.project.is_empty() {
        return match request.uri.path().ends_with('/') {
            true => folder::projects(request, service),
            false => redirect(place.listing()),
        };
    }
    let version = service.version(&place.file())?;
    match file_or_folder(request, service, &version) {
        Err(error) if error.status == StatusCode::NOT_FOUND => {
            let last_state = last_state(service, &place, &version).ok_or(error)?;
            redirect(last_state.link_with("xref", &Note::Deleted.added_to(&request.params)))
        }
        page => page,
    }
}

fn file_or_folder(
    request: &PageRequest,
    service: &dyn Service,
    version: &Version,
) -> Result<Response> {
    let place = request.place()?;
    let params =
        &request.note.map_or(request.params.clone(), |note| note.added_to(&request.params));
    let has_slash = request.uri.path().ends_with('/');
    let is_file = if version.is_indexed {
        let info = service.stat(&place.file())?;
        if info.target != place.address {
            return redirect(place.at(&info.target.path).link_with("xref", params));
        }
        info.existing()?.file().is_ok()
    } else {
        // Only git knows, so the URL is believed until the file turns out to be missing.
        !has_slash && !place.address.path.is_empty()
    };
    match params.text("part")? {
        Some("tree") => {
            return render(&tree::read(service, place.at(b""), Some(&place.address.path))?);
        }
        Some("entries") => return render(&tree::read(service, place, None)?),
        _ => {}
    }
    let listing = FolderRequest { folder: place.file(), ..FolderRequest::default() };
    match (is_file, has_slash) {
        (true, false) => match file::page(request, service, version) {
            Err(error)
                if error.status == StatusCode::NOT_FOUND && service.folder(&listing).is_ok() =>
            {
                redirect(place.listing_with(params))
            }
            page => page,
        },
        (true, true) => redirect(place.link_with("xref", params)),
        (false, true) => folder::page(request, service, version),
        (false, false) => redirect(place.listing_with(params)),
    }
}

/// A log lists the commit that deleted a path too. This is the path just before that.
fn last_state(service: &dyn Service, place: &PageTarget, version: &Version) -> Option<PageTarget> {
    let commit = place.revision.as_ref().and(version.commit)?;
    let parent = service.version(&place.address.at(Some(&format!("{commit}^")))).ok()?.commit?;
    let before = place.in_commit(parent);
    (!place.exists(service).ok()? && before.exists(service).ok()?).then_some(before)
}
