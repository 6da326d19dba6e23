//! The results of a search, and the short cuts that a single hit takes.

use askama::Template;
use axum::response::{IntoResponse, Response};
use srcdex_engine::{Index, Sort};
use srcdex_query::{Field, Form, Pattern, Query};

use super::facets::{self, Facet};
use super::failure::sentence;
use super::file::is_paged;
use super::form::{SearchForm, with_fields};
use super::frame::Frame;
use super::html::{Markup, icon};
use super::more::context_links;
use super::place::{Link, Place};
use super::rows::LineLinks;
use super::units::Count;
use super::version::{Version, has_history};
use super::{PageRequest, paging, redirect, render, rows};
use crate::address::encode;
use crate::search::{FileHit, SearchRequest, SearchResults, select, summarise};
use crate::{Error, Params, Result};

const SORTS: [(Sort, &str, &str); 3] = [
    (Sort::Relevancy, "", "relevance"),
    (Sort::LastModTime, "lastmodtime", "last modified time"),
    (Sort::FullPath, "fullpath", "path"),
];
/// How many of a hit's revisions are named.
const NAMED_REVISIONS: usize = 3;

#[derive(Template)]
#[template(path = "results.html")]
struct ResultsPage {
    frame: Frame,
    form: SearchForm,
    chips: Vec<Link>,
    /// Else why the search failed, and where in the query.
    outcome: std::result::Result<Outcome, (String, Option<String>)>,
}

struct Outcome {
    query: String,
    /// From 1, and inclusive.
    shown: (usize, usize),
    total: usize,
    order: &'static str,
    milliseconds: String,
    notices: Vec<String>,
    /// What the results may lack.
    gaps: Option<String>,
    suggestions: Vec<Link>,
    /// The search for a term's tokens side by side, which is mostly what was meant.
    phrase: Option<Link>,
    /// The pages about the name that was searched for, if it is one.
    symbol: Vec<Link>,
    facets: Vec<Facet>,
    sorts: Vec<Link>,
    contexts: Vec<Link>,
    /// In the order of their first hits.
    folders: Vec<(Place, Vec<Hit>)>,
    pages: Vec<Link>,
}

struct Hit {
    place: Place,
    revisions: String,
    has_history: bool,
    rows: Markup,
    /// Leads to its "Lines Matching" page.
    lines: String,
    /// Leads to the same rows with context.
    context: Option<String>,
    /// Leads to what was left out.
    more: Option<Link>,
}

pub fn page(request: &PageRequest, index: &Index) -> Result<Response> {
    let mut search_request = SearchRequest::from_params(&request.params)?;
    if search_request.is_blank() {
        return redirect(format!("{}/", request.view.base));
    }
    // A link of this page leads to a list again, even if that has only one hit.
    let params = request.params.without("live").without("start").with("xrd", "1");
    let has_choice = index.projects().nth(1).is_some();
    if !has_choice {
        search_request.projects.clear();
    }
    let outcome = match search_request.run(index) {
        Ok(results) => match single_hit_redirect(request, &search_request, &results) {
            Some(location) => return redirect(location),
            None => Ok(Outcome::new((request, &params), index, &search_request, results)?),
        },
        Err(error) => Err(error),
    };
    let Form { full, defs, refs, path, hist, r#type } = &search_request.form;
    let typed = [full, defs, refs, path, hist, r#type].map(|text| text.trim());
    let typed: Vec<_> = typed.into_iter().filter(|text| !text.is_empty()).collect();
    let mut frame = Frame::new(&request.view, format!("{} – Search", typed.join(" ")));
    if !(has_choice && search_request.projects.is_empty() && search_request.groups.is_empty()) {
        let (chosen, _) = select(index, &search_request.projects, &search_request.groups);
        chosen.projects().for_each(|project| frame.announce(&request.view, project));
    }
    // While a query is being typed, a fault in it is no failure.
    let status = outcome
        .as_ref()
        .err()
        .filter(|_| request.params.bytes("live").is_none())
        .map(|error| error.status);
    let page = render(&ResultsPage {
        frame,
        form: SearchForm::new(index, &search_request, &request.params)?,
        chips: facets::chips(request, &params, has_choice)?,
        outcome: outcome
            .map_err(|error| (sentence(&error.message), pointer(&request.params, &error))),
    })?;
    Ok((status.unwrap_or_default(), page).into_response())
}

/// The field that is at fault, above a caret.
fn pointer(params: &Params, error: &Error) -> Option<String> {
    let text = params.text(error.field.as_deref()?).ok()??;
    let column = text.get(..error.position?)?.chars().count();
    Some(format!("{}\n{}^", text.replace(char::is_control, " "), " ".repeat(column)))
}

fn place_of(request: &PageRequest, search_request: &SearchRequest, hit: &FileHit) -> Place {
    let asked = hit.revisions.iter().find(|&name| Some(name) == search_request.revision.as_ref());
    let revision = asked.or(hit.revisions.last()).cloned();
    Place { revision, ..request.place_of(hit.address.clone()) }
}

/// Where to go instead, if there is just one thing to see.
fn single_hit_redirect(
    request: &PageRequest,
    search_request: &SearchRequest,
    results: &SearchResults,
) -> Option<String> {
    let ([hit], 1) = (&results.files[..], results.total) else { return None };
    let is_link = request.uri.path() == "/s";
    let has_warnings = !results.notices.is_empty() || !(is_link || results.gaps.all().is_empty());
    let is_about_history = !search_request.form.hist.trim().is_empty() || hit.commits.total > 0;
    if request.params.bytes("xrd").is_some() || has_warnings || is_about_history {
        return None;
    }
    let place = place_of(request, search_request, hit);
    if search_request.form == (Form { path: search_request.form.path.clone(), ..Form::default() }) {
        return Some(place.link("xref"));
    }
    let ([row], false) = (&hit.rows[..], hit.has_more) else { return None };
    let [mark] = &row.marks[..] else { return None };
    let anchor = match &results.query {
        Query::Match { field: Field::Defs, pattern: Pattern::Term(name) }
            if is_link
                && row.text.get(mark.clone()) == Some(name)
                && super::code::is_anchor(name) =>
        {
            name.clone()
        }
        _ => row.line.to_string(),
    };
    Some(format!("{}#{}", place.link_and("xref", "fi", &anchor), encode(&anchor)))
}

/// The form with its text in quotes, if that is one term of several tokens, such as `p->len`.
fn phrase(query: &Query, form: &Form) -> Option<Form> {
    let typed = form.full.trim();
    let is_typed = |query: &Query| match query {
        Query::Compound { field: Field::Full, spelling, .. } => spelling == typed,
        _ => false,
    };
    let has_it = match query {
        Query::List(clauses) => clauses.iter().any(|clause| is_typed(&clause.query)),
        query => is_typed(query),
    };
    has_it.then(|| Form { full: format!("\"{typed}\""), ..form.clone() })
}

impl Outcome {
    fn menus(&self) -> [(&str, &[Link]); 2] {
        [("Context", &self.contexts), ("Sort", &self.sorts)]
    }

    fn new(
        (request, params): (&PageRequest, &Params),
        index: &Index,
        search_request: &SearchRequest,
        results: SearchResults,
    ) -> Result<Outcome> {
        let around = rows::context_lines(params)?;
        let mut folders = Vec::<(Place, Vec<Hit>)>::new();
        for hit in &results.files {
            let hit = Hit::new((request, index), search_request, hit, around)?;
            let folder = hit.place.parent();
            // In order of time, a folder's files are together only if they follow each other.
            let skipped = if search_request.sort == Sort::LastModTime {
                folders.len().saturating_sub(1)
            } else {
                0
            };
            match folders[skipped..].iter_mut().find(|(own, _)| own.address == folder.address) {
                Some((_, hits)) => hits.push(hit),
                None => folders.push((folder, vec![hit])),
            }
        }
        let link = |label: &str, params: Params, is_current| Link {
            label: label.into(),
            href: request.link(&params),
            is_current,
        };
        let sort = |(sort, key, name): (Sort, &str, &str)| {
            link(&format!("By {name}"), params.with("sort", key), sort == search_request.sort)
        };
        let suggestions = results.suggestions.iter();
        let start = search_request.start;
        let total = results.total;
        let here = params.with("start", if start == 0 { String::new() } else { start.to_string() });
        Ok(Outcome {
            query: results.query.to_string(),
            shown: (start + 1, start + results.files.len()),
            total,
            order: SORTS.iter().find(|own| own.0 == search_request.sort).map_or("", |own| own.2),
            milliseconds: format!("{:.1}", results.elapsed.as_secs_f64() * 1000.0),
            notices: results.notices.iter().map(|notice| sentence(notice)).collect(),
            gaps: summarise(&results.gaps).as_deref().map(sentence),
            suggestions: suggestions
                .map(|own| link(&own.word, with_fields(params, &own.form), false))
                .collect(),
            phrase: phrase(&results.query, &search_request.form)
                .filter(|_| total > 0)
                .map(|form| link(&form.full, with_fields(params, &form), false)),
            symbol: folders.first().map_or_else(Vec::new, |(place, _)| {
                super::navigation::links_for(&results.query, place)
            }),
            facets: facets::facets(request, params, &results.facets, total),
            sorts: SORTS.map(sort).into(),
            contexts: context_links(request, &here, around),
            folders,
            pages: paging::links(request, params, start, search_request.page_size, total),
        })
    }
}

impl Hit {
    fn new(
        (request, index): (&PageRequest, &Index),
        search_request: &SearchRequest,
        hit: &FileHit,
        around: usize,
    ) -> Result<Hit> {
        let place = place_of(request, search_request, hit);
        let project = Version::of(index, &place)?.project();
        let (context, is_paged) = match project.find(&hit.address.path)? {
            Some(file) => {
                (rows::context(index, file.id, &hit.rows, around)?, is_paged(index, file)?)
            }
            None => Default::default(),
        };
        let mut listing = rows::listing(&LineLinks::new(&place, is_paged), &hit.rows, &context);
        rows::push_commits(&mut listing, &place, &hit.commits);

        let fields = with_fields(&Params::default(), &search_request.form);
        let lines: Vec<_> = hit.rows.iter().map(|row| row.line.to_string()).collect();
        let wider =
            fields.with("context", (around + 3).min(20).to_string()).and("lines", lines.join("."));
        // That page leads back to this very search.
        let search = request.params.without("live").without("xrd").without("lines").without("part");
        let all_lines =
            place.link_with("more", &with_fields(&search, &search_request.form).and("back", "1"));
        let link = |label, href| Some(Link { label, href, is_current: false });
        let more = match hit.commits.total - hit.commits.rows.len() {
            _ if hit.has_more => link("All matching lines…".into(), all_lines.clone()),
            0 => None,
            left => link(Count::of(left).with("more commit") + "…", place.link("history")),
        };
        let named: Vec<_> = hit.revisions.iter().rev().take(NAMED_REVISIONS).cloned().collect();
        Ok(Hit {
            revisions: match hit.revisions.len() - named.len() {
                0 => named.join(", "),
                left => format!("{} and {left} more", named.join(", ")),
            },
            has_history: has_history(index, project, &hit.address.path)?,
            rows: listing,
            lines: all_lines,
            context: (!lines.is_empty()).then(|| place.link_with("more", &wider)),
            more,
            place,
        })
    }
}
