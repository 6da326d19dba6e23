//! The results of a search, and the redirect to a single hit.

use std::time::{Duration, Instant};

use askama::Template;
use axum::response::{IntoResponse, Response};
use srcdex_api::search::{
    Detail, FileFacts, FileMatch, QueryText, Reading, SearchRequest, SearchSummary, Sort,
};
use srcdex_api::status::ProjectQuery;
use srcdex_api::{Scope, Service};
use srcdex_query::{Field, Form, Pattern, Query};

use super::code::is_anchor;
use super::facets::{self, Facet};
use super::failure::sentence;
use super::file::is_paged;
use super::form::{SearchForm, Section, with_fields};
use super::frame::Frame;
use super::html::{Markup, icon};
use super::more::context_links;
use super::place::{Link, PageTarget};
use super::rows::{LineLinks, MAX_CONTEXT};
use super::units::Count;
use super::{PageRequest, navigation, paging, redirect, render, rows};
use crate::address::encode;
use crate::{Error, Params, Result, search};

/// Each order, with its value of `sort` and its label.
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
    outcome: std::result::Result<Outcome, QueryError>,
}

struct QueryError {
    reason: String,
    /// The text of the field that has the error, above a caret.
    pointer: Option<String>,
    /// The same search with its text read as code, if it was chosen to be something else.
    as_code: Option<String>,
}

/// The service's answer for one page.
struct Answer {
    /// The parsed form, if it was read as a query.
    query: Option<Query>,
    files: Vec<FileMatch>,
    summary: SearchSummary,
    elapsed: Duration,
}

struct Outcome {
    query: String,
    /// The ranks of the page's first and last file, from 1.
    first: usize,
    last: usize,
    total: usize,
    order: &'static str,
    milliseconds: String,
    /// How the text of the search box was read, and the links that read it otherwise.
    reading: Option<String>,
    other_readings: Vec<Link>,
    notices: Vec<String>,
    /// Why nothing matches.
    causes: Vec<String>,
    /// Where a submitted search goes on to, if it has just one match.
    single_hit: Option<String>,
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
    /// Each has hits that follow each other, so a folder may come again.
    folders: Vec<FolderHits>,
    pages: Vec<Link>,
}

struct FolderHits {
    folder: PageTarget,
    hits: Vec<Hit>,
}

struct Hit {
    place: PageTarget,
    revisions: String,
    has_history: bool,
    rows: Markup,
    /// The link to its "Lines Matching" page.
    lines: String,
    /// The link to the same rows with context.
    context: Option<String>,
    /// The link to the lines or commits that are left out.
    more: Option<Link>,
}

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let mut search = SearchRequest {
        detail: Detail::WithFacts,
        facets: true,
        suggest: true,
        diagnose: true,
        ..search::parse_request(&request.params)?
    };
    let form = search.query.to_form();
    if form.is_blank() {
        return redirect(format!("{}/", request.view.base));
    }
    // With `xrd`, a link from this page gives a list again, even if that has only one hit.
    let params = request.params.without("live").without("start").with("xrd", "1");
    let projects = service.find_projects(&ProjectQuery {
        limit: super::form::MAX_LISTED_PROJECTS,
        ..ProjectQuery::default()
    })?;
    let has_choice = projects.total > 1;
    if !has_choice {
        search.scope.projects.clear();
    }
    let outcome = match run(service, &search) {
        Ok(Answer { summary: SearchSummary { total: total @ 1.., .. }, .. })
            if search.start >= total =>
        {
            let last_page = (total - 1) / search.limit * search.limit;
            return redirect(request.link(&params.with_number("start", last_page)));
        }
        Ok(answer) => match single_hit(request, &search, &answer)
            .filter(|_| request.params.bytes("xrd").is_none())
        {
            Some(location) => return redirect(location),
            None => Ok(Outcome::new(request, service, &params, &search, answer)?),
        },
        // The query is not at fault, and the error page offers the other projects.
        Err(error) if error.lacks_shard => return Err(error),
        Err(error) => Err(error),
    };

    let typed = search::fields(&form).map(|(_, text)| text.trim());
    let typed: Vec<_> = typed.into_iter().filter(|text| !text.is_empty()).collect();
    let mut frame = Frame::new(&request.view, format!("{} – Search", typed.join(" ")));
    let scope = Scope { revision: None, ..search.scope.clone() };
    if !(has_choice && scope.projects.is_empty() && scope.groups.is_empty()) {
        frame.announce(&request.view, &service.projects(&scope)?.projects);
    }
    // A query that is still being typed often does not parse, and that is not a failed request.
    let is_live = request.params.bytes("live").is_some();
    let status = if is_live { None } else { outcome.as_ref().err().map(|error| error.status) };
    let page = render(&ResultsPage {
        frame,
        form: SearchForm::new(service, &projects, &search, &request.params)?,
        chips: facets::chips(request, &params, has_choice)?,
        outcome: outcome.map_err(|error| QueryError {
            reason: sentence(&error.message),
            pointer: pointer(&request.params, &error),
            as_code: (error.position.is_some() && search.query.switches().reading.is_some())
                .then(|| request.link(&with_reading(&params, Reading::Code))),
        }),
    })?;
    Ok((status.unwrap_or_default(), page).into_response())
}

fn run(service: &dyn Service, search: &SearchRequest) -> Result<Answer> {
    let started = Instant::now();
    let (files, summary) = search::run(service, search)?;
    let elapsed = started.elapsed();
    // The page's links depend on the query's tree, which the answer only has as text.
    let query = search.query.to_form().parse().ok().filter(|_| summary.reading == Reading::Query);
    Ok(Answer { query, files, summary, elapsed })
}

fn pointer(params: &Params, error: &Error) -> Option<String> {
    let text = params.text(error.field.as_deref()?).ok()??;
    let column = text.get(..error.position?)?.chars().count();
    Some(format!("{}\n{}^", text.replace(char::is_control, " "), " ".repeat(column)))
}

/// A hit in the requested revision, or else in the newest one that has it.
fn place_of(request: &PageRequest, search: &SearchRequest, hit: &FileMatch) -> PageTarget {
    let requested = search.scope.revision.as_ref().filter(|name| hit.revisions.contains(name));
    let revision = requested.or(hit.revisions.last()).cloned();
    PageTarget { revision, ..request.place_of(hit.file.clone()) }
}

/// Where to go instead, if there is just one match to see.
fn single_hit(request: &PageRequest, search: &SearchRequest, answer: &Answer) -> Option<String> {
    let ([hit], 1) = (&answer.files[..], answer.summary.total) else { return None };
    let form = search.query.to_form();
    let caveats = &answer.summary.caveats;
    let is_link = request.uri.path() == "/s";
    let has_warnings = !caveats.notices.is_empty() || !(is_link || caveats.gaps.is_empty());
    let is_about_history = !form.hist.trim().is_empty() || hit.commits.total > 0;
    if has_warnings || is_about_history || request.params.bytes("unindexed").is_some() {
        return None;
    }
    let place = place_of(request, search, hit);
    if form == (Form { path: form.path.clone(), ..Form::default() }) {
        return Some(place.link("xref"));
    }
    let ([row], false) = (&hit.rows[..], hit.has_more) else { return None };
    let [mark] = &row.marks[..] else { return None };
    let anchor = match &answer.query {
        Some(Query::Match { field: Field::Defs, pattern: Pattern::Term(name) })
            if is_link && row.text.get(mark.clone()) == Some(name) && is_anchor(name) =>
        {
            name.clone()
        }
        _ => row.line.to_string(),
    };
    // OpenGrok's clients, which never send `read`, expect its address.
    let word = request.params.bytes("read").and(row.text.get(mark.clone())).unwrap_or_default();
    let params = Params::default().and("mark", word).and("fi", &anchor);
    Some(format!("{}#{}", place.link_with("xref", &params), encode(&anchor)))
}

/// `params`, with the search box's text read in one way.
fn with_reading(params: &Params, reading: Reading) -> Params {
    // As a switch, it stays on while the regex is edited.
    match reading {
        Reading::Regex => params.with("read", "auto").with("regex", "1"),
        _ => params.with("read", reading.name()).without("regex"),
    }
}

/// The form with its text in quotes, if that is one term of several tokens, such as `p->len`.
fn phrase(query: &Query, form: Form) -> Option<Form> {
    let typed = form.full.trim();
    let is_typed = |query: &Query| match query {
        Query::Compound { field: Field::Full, spelling, .. } => spelling == typed,
        _ => false,
    };
    let is_compound = match query {
        Query::List(clauses) => clauses.iter().any(|clause| is_typed(&clause.query)),
        query => is_typed(query),
    };
    let full = format!("\"{typed}\"");
    is_compound.then_some(Form { full, ..form })
}

impl Outcome {
    fn menus(&self) -> [(&str, &[Link]); 2] {
        [("Context", &self.contexts), ("Sort", &self.sorts)]
    }

    fn new(
        request: &PageRequest,
        service: &dyn Service,
        params: &Params,
        search: &SearchRequest,
        answer: Answer,
    ) -> Result<Outcome> {
        let single_hit = single_hit(request, search, &answer);
        let Answer { query, files, summary, elapsed } = answer;
        let is_search_box =
            matches!(&search.query, QueryText::SearchBox(form, _) if !form.full.trim().is_empty());
        // One file alone might be read in another way than all were.
        let is_guessed = is_search_box && !summary.other_readings.is_empty();
        let of_hits = if is_guessed {
            &with_reading(&request.params, summary.reading)
        } else {
            &request.params
        };
        let around = rows::context_lines(params)?;
        let mut folders = Vec::<FolderHits>::new();
        for file in &files {
            let hit = Hit::new(request, service, search, of_hits, file, around)?;
            let folder = hit.place.parent();
            match folders.last_mut().filter(|group| group.folder.address == folder.address) {
                Some(group) => group.hits.push(hit),
                None => folders.push(FolderHits { folder, hits: vec![hit] }),
            }
        }
        let link = |label: &str, params: Params| Link::new(label, request.link(&params));
        let sort_link = |(sort, key, label): (Sort, &str, &str)| {
            link(&format!("By {label}"), params.with("sort", key)).current_if(sort == search.sort)
        };
        let search_link = |label: &str, form: &Form| link(label, with_fields(params, form));
        let suggestions =
            summary.suggestions.iter().map(|other| search_link(&other.word, &other.form));
        let start = search.start;
        let total = summary.total;
        let phrase = query
            .as_ref()
            .filter(|_| total > 0)
            .and_then(|query| phrase(query, search.query.to_form()));
        let reading_link = |&reading: &Reading| link(reading.noun(), with_reading(params, reading));
        let remark = summary
            .reading_remark()
            .or_else(|| is_search_box.then(|| "read as a query".to_owned()));
        let order = SORTS.iter().find(|(sort, ..)| *sort == search.sort);
        let unindexed = params.bytes("unindexed").map(|_| {
            "the revision that you came from is not indexed, so this searches the latest".to_owned()
        });
        let first_folder = folders.first().map(|group| &group.folder);
        Ok(Outcome {
            first: start + 1,
            last: start + files.len(),
            total,
            order: order.map_or("", |(.., label)| label),
            milliseconds: format!("{:.1}", elapsed.as_secs_f64() * 1000.0),
            reading: remark.map(|remark| {
                let words = if search.query.switches().whole_word {
                    " Only whole words match."
                } else {
                    ""
                };
                let best = if summary.is_about { " Only the best files are listed." } else { "" };
                [&sentence(&remark), words, best].concat()
            }),
            other_readings: summary.other_readings.iter().map(reading_link).collect(),
            causes: summary.causes.iter().map(|cause| sentence(cause)).collect(),
            single_hit,
            notices: summary
                .caveats
                .notices
                .iter()
                .chain(&unindexed)
                .map(|notice| sentence(notice))
                .collect(),
            gaps: search::gap_summary(&summary.caveats).as_deref().map(sentence),
            suggestions: suggestions.collect(),
            phrase: phrase.map(|form| search_link(&form.full, &form)),
            symbol: first_folder.zip(query.as_ref()).map_or_else(Vec::new, |(folder, query)| {
                navigation::links_for(query, &search.scope, folder)
            }),
            // Within a project or a folder, other files would be the best, so counts would mislead.
            facets: if summary.is_about {
                Vec::new()
            } else {
                facets::facets(request, params, &summary.facets, total)
            },
            sorts: SORTS.map(sort_link).into(),
            contexts: context_links(request, &params.with_number("start", start), around),
            folders,
            pages: paging::links(request, params, start, search.limit, total),
            query: summary.query,
        })
    }
}

impl Hit {
    fn new(
        request: &PageRequest,
        service: &dyn Service,
        search: &SearchRequest,
        params: &Params,
        hit: &FileMatch,
        around: usize,
    ) -> Result<Hit> {
        let place = place_of(request, search, hit);
        let FileFacts { stats, has_history } = hit.facts.unwrap_or_default();
        let context = rows::context(service, &place, &hit.rows, around)?;
        let mut listing =
            rows::listing(&LineLinks::new(&place, is_paged(stats)), &hit.rows, &context);
        rows::push_commits(&mut listing, &place, &hit.commits);

        let form = search.query.to_form();
        let lines: Vec<_> = hit.rows.iter().map(|row| row.line.to_string()).collect();
        let reading = Params::default().and_those_of(params, &search::READING_PARAMETERS);
        let wider = with_fields(&reading, &form)
            .and("context", (around + 3).min(MAX_CONTEXT).to_string())
            .and("lines", lines.join("."));
        // "Lines Matching" keeps the parameters, so that it can link back to this search.
        let kept = params.without("live").without("xrd").without("lines").without("part");
        let all_lines = place.link_with("more", &with_fields(&kept, &form).and("back", "1"));
        let all_commits = format!("{all_lines}&commits=1");
        let link = |label: String, href| Some(Link::new(label, href));
        let more = match hit.commits.total - hit.commits.rows.len() {
            0 if hit.has_more => link("All matching lines…".into(), all_lines.clone()),
            0 => None,
            _ if hit.has_more => link("All matching lines and commits…".into(), all_commits),
            omitted => link(Count::of(omitted).with("more commit") + "…", all_commits),
        };
        let revision_names: Vec<_> =
            hit.revisions.iter().rev().take(NAMED_REVISIONS).cloned().collect();
        Ok(Hit {
            revisions: match hit.revisions.len() - revision_names.len() {
                0 => revision_names.join(", "),
                omitted => format!("{} and {omitted} more", revision_names.join(", ")),
            },
            has_history,
            rows: listing,
            lines: all_lines,
            context: (!lines.is_empty()).then(|| place.link_with("more", &wider)),
            more,
            place,
        })
    }
}
