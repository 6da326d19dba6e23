//! "Lines Matching": every line of one file that a query touches.

use askama::Template;
use axum::response::{IntoResponse, Response};
use srcdex_engine::{Index, RowLimits};

use super::failure::sentence;
use super::file::is_paged;
use super::form::with_fields;
use super::frame::Frame;
use super::html::{Markup, icon};
use super::place::{Link, Place};
use super::rows::LineLinks;
use super::units::Count;
use super::version::Version;
use super::{PageRequest, render, rows};
use crate::search::{MAX_ROW_BYTES, MAX_ROWS, parse_form, summarise};
use crate::{Error, Params, Result, Target};

#[derive(Template)]
#[template(path = "more.html")]
struct MorePage {
    frame: Frame,
    place: Place,
    query: String,
    notices: Vec<String>,
    count: String,
    rows: Option<Markup>,
    contexts: Vec<Link>,
    search: String,
}

pub fn page(request: &PageRequest, index: &Index) -> Result<Response> {
    let place = request.place()?;
    let form = parse_form(&request.params)?;
    let version = Version::of(index, &place)?;
    let Version::Indexed(project) = version else {
        return Err(Error::not_found("that revision is not indexed, so it cannot be searched"));
    };
    let Target::File(file) = place.address.within(project)? else {
        return Err(Error::not_found(format!("{} is a folder, not a file", place.address)));
    };
    let (query, fault) = form.parse_or_literal()?;
    let limits = RowLimits { rows: MAX_ROWS, row_bytes: MAX_ROW_BYTES };
    let (mut found, has_more) = index.lines_within(&query, file, limits)?;
    // The results ask for the context of just the lines that they show.
    let only =
        request.params.text("lines")?.filter(|_| request.params.bytes("part") == Some(b"rows"));
    if let Some(only) = only {
        let only: Vec<usize> = only.split('.').filter_map(|line| line.parse().ok()).collect();
        found.retain(|row| only.contains(&row.line));
    }
    let around = rows::context_lines(&request.params)?;
    let links = LineLinks::new(&place, is_paged(index, file)?);
    let listing = rows::listing(&links, &found, &rows::context(index, file.id, &found, around)?);
    if only.is_some() {
        let mut part = Markup::default();
        part.raw("<body>").append(&listing);
        return Ok(part.into_response());
    }
    let shortfall = index.reading(file.id)?.shortfall;
    let notices = [
        fault.map(|fault| format!("searching for the literal text, since it is no query: {fault}")),
        has_more.then(|| format!("only the first {} lines are listed", Count::of(MAX_ROWS))),
        summarise(&index.gaps_of(file)?),
        shortfall.map(|shortfall| format!("definitions may be missing in a file {shortfall}")),
    ];
    let at = place.revision_label().map(|name| format!(" (revision {name})")).unwrap_or_default();
    let title = format!("Lines Matching {query} in {}{at}", place.address);
    let frame = Frame::within(&request.view, title, version, &place.parent());
    let search = search_params(&with_fields(&request.params, &form), &frame);
    render(&MorePage {
        search: format!("{}/search?{search}", frame.base),
        frame,
        place,
        query: query.to_string(),
        notices: notices.into_iter().flatten().map(|notice| sentence(&notice)).collect(),
        count: Count::of(found.len()).with("line"),
        rows: (!found.is_empty()).then_some(listing),
        contexts: context_links(request, &request.params.without("lines"), around),
    })
}

/// The parameters of the search that led here. A link that has none gets the file's project and
/// revision.
fn search_params(params: &Params, frame: &Frame) -> Params {
    let scopes = ["back", "project", "group", "searchall"];
    let has_scope = scopes.iter().any(|key| params.bytes(key).is_some());
    let mut search = params.without("back").without("r").without("lines").with("xrd", "1");
    if !has_scope {
        search = search.and("project", &frame.project);
    }
    if params.bytes("back").is_none() && params.bytes("rev").is_none() {
        search = search.and("rev", &frame.revision);
    }
    search
}

/// The choices of how much context is shown.
pub fn context_links(request: &PageRequest, params: &Params, current: usize) -> Vec<Link> {
    let link = |lines: usize| Link {
        label: if lines == 0 { "No context".into() } else { format!("± {lines} lines") },
        href: request.link(
            &params.with("context", if lines == 0 { String::new() } else { lines.to_string() }),
        ),
        is_current: lines == current,
    };
    [0, 3, 10].map(link).into()
}
