//! `/xref`: finds out whether an address is a file or a folder.

use axum::response::Response;
use srcdex_engine::{Error as EngineError, Index};

use super::file::{self, Source};
use super::version::{PAST_BYTES, Version};
use super::{Ask, folder, redirect, tree};
use crate::{Error, Result, Target};

pub fn page(ask: &Ask, index: &Index) -> Result<Response> {
    // The links of a file's names are relative, which keeps its page small.
    if ask.params.bytes("at").is_some() {
        return super::navigation::definition(ask, index);
    }
    let place = ask.place()?;
    let has_slash = ask.uri.path().ends_with('/');
    if place.address.project.is_empty() {
        return if has_slash { folder::projects(ask, index) } else { redirect(place.listing()) };
    }
    let version = Version::of(index, &place)?;
    let source = match version {
        Version::Indexed(project) => {
            if let Some(target) = project.follow_links(&place.address.path)? {
                return redirect(place.at(&target).link_with("xref", &ask.params));
            }
            match (place.address.within(project)?, ask.params.text("part")?) {
                (_, Some("tree")) => return tree::down_to(project, &place),
                (_, Some("entries")) => return tree::entries(project, &place),
                (Target::File(file), _) => Some(Source::Indexed(file)),
                _ => None,
            }
        }
        Version::Past(_) if has_slash || place.address.path.is_empty() => None,
        Version::Past(revision) => match index.file_at(revision, &place.address.path, PAST_BYTES) {
            Ok(bytes) => Some(Source::Past(revision, bytes)),
            Err(EngineError::NoSuchFile(why)) => {
                let is_folder = !index.entries_at(revision, &place.address.path)?.is_empty();
                is_folder.then_some(None).ok_or_else(|| Error::not_found(why))?
            }
            Err(error) => return Err(error.into()),
        },
    };
    match (source, has_slash) {
        (Some(source), false) => file::page(ask, index, place, source),
        (Some(_), true) => redirect(place.link_with("xref", &ask.params)),
        (None, true) => folder::page(ask, index, place, version),
        (None, false) => redirect(place.listing_with(&ask.params)),
    }
}
