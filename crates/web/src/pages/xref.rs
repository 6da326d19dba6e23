//! `/xref`: finds out whether an address is a file or a folder. A folder's URL ends in a slash.

use axum::http::StatusCode;
use axum::response::Response;
use srcdex_api::Service;
use srcdex_api::files::FolderRequest;

use super::{PageRequest, file, folder, redirect, render, tree};
use crate::Result;

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let params = &request.params;
    // The links of a file's names are relative, which keeps its page small.
    if params.bytes("at").is_some() {
        return super::navigation::definition(request, service);
    }
    let place = request.place()?;
    let has_slash = request.uri.path().ends_with('/');
    if place.address.project.is_empty() {
        return if has_slash {
            folder::projects(request, service)
        } else {
            redirect(place.listing())
        };
    }
    let version = service.version(&place.file())?;
    let is_file = if version.is_indexed {
        let info = service.stat(&place.file())?;
        if info.target != place.address {
            return redirect(place.at(&info.target.path).link_with("xref", params));
        }
        let is_file = info.existing()?.file().is_ok();
        match params.text("part")? {
            Some("tree") => {
                return render(&tree::read(service, place.at(b""), Some(&place.address.path))?);
            }
            Some("entries") => return render(&tree::read(service, place, None)?),
            _ => is_file,
        }
    } else {
        // Only git knows, so the URL is believed until the file turns out to be missing.
        !has_slash && !place.address.path.is_empty()
    };
    let listing = FolderRequest { folder: place.file(), ..FolderRequest::default() };
    match (is_file, has_slash) {
        (true, false) => match file::page(request, service, &version) {
            Err(error)
                if error.status == StatusCode::NOT_FOUND && service.folder(&listing).is_ok() =>
            {
                redirect(place.listing_with(params))
            }
            page => page,
        },
        (true, true) => redirect(place.link_with("xref", params)),
        (false, true) => folder::page(request, service, &version),
        (false, false) => redirect(place.listing_with(params)),
    }
}
