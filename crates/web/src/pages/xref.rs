//! `/xref`: finds out whether an address is a file or a folder.

use axum::response::Response;
use srcdex_engine::{Error as EngineError, Index};

use super::file::{self, Source};
use super::version::{MAX_REPOSITORY_BYTES, Version};
use super::{PageRequest, folder, redirect, tree};
use crate::{Error, Result, Target};

pub fn page(request: &PageRequest, index: &Index) -> Result<Response> {
    // The links of a file's names are relative, which keeps its page small.
    if request.params.bytes("at").is_some() {
        return super::navigation::definition(request, index);
    }
    let place = request.place()?;
    let has_slash = request.uri.path().ends_with('/');
    if place.address.project.is_empty() {
        return if has_slash {
            folder::projects(request, index)
        } else {
            redirect(place.listing())
        };
    }
    let version = Version::of(index, &place)?;
    let source = match version {
        Version::Indexed(project) => {
            if let Some(target) = project.follow_links(&place.address.path)? {
                return redirect(place.at(&target).link_with("xref", &request.params));
            }
            match (place.address.within(project)?, request.params.text("part")?) {
                (_, Some("tree")) => return tree::down_to(project, &place),
                (_, Some("entries")) => return tree::entries(project, &place),
                (Target::File(file), _) => Some(Source::Indexed(file)),
                _ => None,
            }
        }
        Version::Past(_) if has_slash || place.address.path.is_empty() => None,
        Version::Past(revision) => {
            match index.file_at(revision, &place.address.path, MAX_REPOSITORY_BYTES) {
                Ok(bytes) => Some(Source::Past(revision, bytes)),
                Err(EngineError::NoSuchFile(why)) => {
                    let is_folder = !index.entries_at(revision, &place.address.path)?.is_empty();
                    is_folder.then_some(None).ok_or_else(|| Error::not_found(why))?
                }
                Err(error) => return Err(error.into()),
            }
        }
    };
    match (source, has_slash) {
        (Some(source), false) => file::page(request, index, place, source),
        (Some(_), true) => redirect(place.link_with("xref", &request.params)),
        (None, true) => folder::page(request, index, place, version),
        (None, false) => redirect(place.listing_with(&request.params)),
    }
}
