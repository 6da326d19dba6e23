//! The tree of files that a script shows beside a page.

use axum::response::{IntoResponse, Response};
use srcdex_engine::Project;

use super::html::{Markup, icon};
use super::place::Place;
use super::units::Count;
use crate::{Params, Result};

/// The most entries of one folder.
const MAX_ENTRIES: usize = 500;

/// The project's top, with the folders on the way to `place` opened.
pub fn down_to(project: Project<'_>, place: &Place) -> Result<Response> {
    let mut out = Markup::default();
    push_folder(&mut out, project, &place.at(b""), Some(&place.address.path))?;
    Ok(out.into_response())
}

/// What one folder holds.
pub fn entries(project: Project<'_>, folder: &Place) -> Result<Response> {
    let mut out = Markup::default();
    push_folder(&mut out, project, folder, None)?;
    Ok(out.into_response())
}

/// `way` is relative to `folder`.
fn push_folder(
    out: &mut Markup,
    project: Project<'_>,
    folder: &Place,
    way: Option<&[u8]>,
) -> Result<()> {
    let entries = project.entries(&folder.address.path)?.unwrap_or_default();
    let file_icon = icon("file");
    let folder_icon = icon("folder");
    let mut left_out = 0;
    out.raw("<ul>");
    for (position, entry) in entries.iter().enumerate() {
        let after = |name: &[u8]| match way?.strip_prefix(name)? {
            [] => Some(&[][..]),
            rest => rest.strip_prefix(b"/"),
        };
        let rest = after(entry.name).map(|_| after(entry.chain).unwrap_or_default());
        if position >= MAX_ENTRIES && rest.is_none() {
            left_out += 1;
            continue;
        }
        let place = folder.child(entry.chain);
        if entry.file.is_some() {
            out.raw("<li><a href=\"")
                .text(&place.link("xref"))
                .raw("\" title=\"")
                .bytes(entry.name);
            out.raw(if rest.is_some() { "\" aria-current=\"page\">" } else { "\">" });
            out.append(&file_icon).raw("<span>").bytes(entry.name).raw("</span></a></li>");
            continue;
        }
        match rest {
            Some(_) => out.raw("<li><details open>"),
            None => {
                let source = place.listing_with(&Params::default().and("part", "entries"));
                out.raw("<li><details data-source=\"").text(&source).raw("\">")
            }
        };
        let is_current = rest.is_some_and(<[u8]>::is_empty);
        out.raw(if is_current { "<summary aria-current=\"page\">" } else { "<summary>" });
        out.append(&folder_icon).raw("<span>").bytes(entry.chain).raw("</span></summary>");
        if rest.is_some() {
            push_folder(out, project, &place, rest)?;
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
