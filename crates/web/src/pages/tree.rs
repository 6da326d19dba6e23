//! The tree of files that a script shows beside a page.

use axum::response::{IntoResponse, Response};
use srcdex_api::Service;
use srcdex_api::files::FolderRequest;

use super::html::{Markup, icon};
use super::place::Place;
use super::units::Count;
use crate::{Params, Result};

/// The most entries of one folder.
const MAX_ENTRIES: usize = 500;

/// The project's top, with the folders on the way to `place` opened.
pub fn down_to(service: &dyn Service, place: &Place) -> Result<Response> {
    let mut out = Markup::default();
    push_folder(&mut out, service, &place.at(b""), Some(&place.address.path))?;
    Ok(out.into_response())
}

/// What one folder holds.
pub fn entries(service: &dyn Service, folder: &Place) -> Result<Response> {
    let mut out = Markup::default();
    push_folder(&mut out, service, folder, None)?;
    Ok(out.into_response())
}

/// Opens the folders down to `target`, which is relative to `folder`.
fn push_folder(
    out: &mut Markup,
    service: &dyn Service,
    folder: &Place,
    target: Option<&[u8]>,
) -> Result<()> {
    let entries = service
        .folder(&FolderRequest { folder: folder.file(), ..FolderRequest::default() })?
        .entries;
    let file_icon = icon("file");
    let folder_icon = icon("folder");
    let mut left_out = 0;
    out.raw("<ul>");
    for (position, entry) in entries.iter().enumerate() {
        let after = |name: &[u8]| match target?.strip_prefix(name)? {
            [] => Some(&[][..]),
            tail => tail.strip_prefix(b"/"),
        };
        let inner_target = after(&entry.name).map(|_| after(&entry.chain).unwrap_or_default());
        if position >= MAX_ENTRIES && inner_target.is_none() {
            left_out += 1;
            continue;
        }
        let place = folder.child(&entry.chain);
        if !entry.is_folder {
            out.raw("<li><a href=\"")
                .text(&place.link("xref"))
                .raw("\" title=\"")
                .bytes(&entry.name);
            out.raw(if inner_target.is_some() { "\" aria-current=\"page\">" } else { "\">" });
            out.append(&file_icon).raw("<span>").bytes(&entry.name).raw("</span></a></li>");
            continue;
        }
        match inner_target {
            Some(_) => out.raw("<li><details open>"),
            None => {
                let source = place.listing_with(&Params::default().and("part", "entries"));
                out.raw("<li><details data-source=\"").text(&source).raw("\">")
            }
        };
        let is_current = inner_target.is_some_and(<[u8]>::is_empty);
        out.raw(if is_current { "<summary aria-current=\"page\">" } else { "<summary>" });
        out.append(&folder_icon).raw("<span>").bytes(&entry.chain).raw("</span></summary>");
        if inner_target.is_some() {
            push_folder(out, service, &place, inner_target)?;
        }
        out.raw("</details></li>");
    }
    if left_out > 0 {
        out.raw("<li><a href=\"").text(&folder.listing()).raw("\">");
        out.text(&Count::of(left_out).to_string()).raw(" more…</a></li>");
    }
    out.raw("</ul>");
    Ok(())
}
