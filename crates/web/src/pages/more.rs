//! "Lines Matching": every line of one file that a query touches.

use askama::Template;
use axum::response::{IntoResponse, Response};

use srcdex_api::files::FileInfo;
use srcdex_api::search::{Lines, LinesRequest, MatchingCommits, QueryText, SearchRequest};
use srcdex_api::{Scope, Service, collect};

use super::failure::sentence;
use super::file::is_paged;
use super::form::with_fields;
use super::frame::Frame;
use super::html::{Markup, icon};
use super::place::{Link, PageTarget};
use super::rows::LineLinks;
use super::units::Count;
use super::{PageRequest, render, rows};
use crate::search::{MAX_ROWS, gap_summary, parse_query, row_limits};
use crate::{Params, Result};

#[derive(Template)]
#[template(path = "more.html")]
struct MorePage {
    frame: Frame,
    place: PageTarget,
    query: String,
    notices: Vec<String>,
    count: String,
    rows: Option<Markup>,
    contexts: Vec<Link>,
    search: String,
}

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let params = &request.params;
    let place = request.place()?;
    let query = parse_query(params)?;
    let form = query.to_form();
    let commits = matching_commits(request, service, &query)?;
    let search = LinesRequest { query, file: place.file(), row_limits: row_limits(MAX_ROWS) };
    let Lines { query, file, mut rows, has_more, caveats } = service.lines(&search)?;
    let FileInfo { format, stats } = file.file()?;
    // The results page asks for the context of just the lines that it shows.
    let selected = params.text("lines")?;
    let selected = if params.bytes("part") == Some(b"rows") { selected } else { None };
    let mut has_changed = false;
    if let Some(selected) = selected {
        let lines: Vec<usize> = selected.split('.').filter_map(|line| line.parse().ok()).collect();
        has_changed = rows.iter().filter(|row| lines.contains(&row.line)).count() < lines.len();
        match has_changed {
            true => rows.truncate(lines.len()),
            false => rows.retain(|row| lines.contains(&row.line)),
        }
    }
    let around = rows::context_lines(params)?;
    let context = rows::context(service, &place, &rows, around)?;
    let mut listing = rows::listing(&LineLinks::new(&place, is_paged(stats)), &rows, &context);
    rows::push_commits(&mut listing, &place, &commits);
    if selected.is_some() {
        let mut part = Markup::default();
        part.raw("<body>");
        if has_changed {
            let now =
                if rows.is_empty() { "It no longer matches." } else { "These lines match now." };
            part.raw("<span class=\"notice\">This file has changed. ").raw(now).raw("</span>");
        }
        part.append(&listing);
        return Ok(part.into_response());
    }
    let mut notices = caveats.notices.clone();
    notices.extend(
        has_more.then(|| format!("only the first {} lines are listed", Count::of(MAX_ROWS))),
    );
    let has_more_commits = commits.total > commits.rows.len();
    notices.extend(
        has_more_commits
            .then(|| format!("only the newest {} commits are listed", Count::of(MAX_ROWS))),
    );
    notices.extend(gap_summary(&caveats));
    notices.extend(
        format.shortfall.map(|cause| format!("definitions may be missing in a file {cause}")),
    );
    let title = format!("Lines Matching {query} in {}{}", place.address, place.title_suffix());
    let mut frame = Frame::within(&request.view, service, title, &place.parent())?;

    frame.query.clone_from(&form.full);
    let search = search_params(&with_fields(&request.params, &form), &frame);
    render(&MorePage {
        search: format!("{}/search?{search}", frame.base),
        frame,
        place,
        query,
        notices: notices.iter().map(|notice| sentence(notice)).collect(),
        count: match commits.total {
            0 => Count::of(rows.len()).with("line"),
            total => format!(
                "{} and {}",
                Count::of(rows.len()).with("line"),
                Count::of(total).with("commit")
            ),
        },
        rows: (!rows.is_empty() || commits.total > 0).then_some(listing),
        contexts: context_links(request, &request.params.without("lines"), around),
    })
}

/// With the parameter `commits`, those of the file that `hist:` matches.
fn matching_commits(
    request: &PageRequest,
    service: &dyn Service,
    query: &QueryText,
) -> Result<MatchingCommits> {
    if !request.params.flag("commits")? {
        return Ok(MatchingCommits::default());
    }
    let place = request.place()?;
    let search = SearchRequest {
        scope: Scope { paths: vec![place.address], revision: place.revision, ..Scope::default() },
        row_limits: row_limits(1),
        commit_limit: MAX_ROWS,
        ..SearchRequest::new(query.clone())
    };
    let (mut files, _) = collect(|sink| service.search(&search, sink))?;
    Ok(files.pop().map(|file| file.commits).unwrap_or_default())
}

/// The parameters of the search that led here. A link that has none gets the file's project and
/// revision.
fn search_params(params: &Params, frame: &Frame) -> Params {
    let scopes = ["back", "project", "group", "searchall"];
    let has_scope = scopes.iter().any(|key| params.bytes(key).is_some());
    let mut search =
        params.without("back").without("r").without("lines").without("commits").with("xrd", "1");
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
    let link = |lines: usize| {
        let label = if lines == 0 { "No context".into() } else { format!("± {lines} lines") };
        let href = request.link(&params.with_number("context", lines));
        Link::new(label, href).current_if(lines == current)
    };
    [0, 3, 10].map(link).into()
}
