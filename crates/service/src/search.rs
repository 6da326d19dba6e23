//! `search` and `lines`: from a typed query to ranked files and their rows.

use bstr::ByteSlice;
use srcdex_api::host::Grant;
use srcdex_api::search::*;
use srcdex_api::{ErrorKind, ProjectPath, Result, Scope, Service, Sink};
use srcdex_query::{Clause, Interpretation, Interpretations, Occur, Query};
use srcdex_reader::Project;
use srcdex_search::Searcher;

use crate::collection::{Collection, OneIndex};
use crate::reading::{interpret, query_error};
use crate::scope::Selection;
use crate::{Local, causes};

const AS_QUESTION: &str =
    "no file matches these words, so these are the files that are most about them";

/// Runs each reading until one finds something. Returns it with its outcome, or else the likeliest.
fn first_finding<T>(
    Interpretations { attempts, likeliest, .. }: &Interpretations,
    mut run: impl FnMut(&Interpretation) -> Result<T>,
    has_found: impl Fn(&T) -> bool,
) -> Result<(usize, T)> {
    let mut kept = None;
    for (place, attempt) in attempts.iter().enumerate() {
        let outcome = run(attempt)?;
        if has_found(&outcome) {
            return Ok((place, outcome));
        }
        if place == *likeliest {
            kept = Some((place, outcome));
        }
    }
    kept.ok_or_else(|| ErrorKind::Internal.with("the query has no reading"))
}

/// For a text that matches nothing: fails if it is a query with a bad value, and returns how it
/// breaks the grammar if it does that.
fn check_query(interpretations: &Interpretations, typed: &QueryText) -> Result<Option<String>> {
    match &interpretations.error {
        Some(error) if error.kind != srcdex_query::ErrorKind::Grammar => {
            Err(query_error(error, typed))
        }
        error => Ok(error.as_ref().map(|error| format!("it was not read as a query: {error}"))),
    }
}

pub(crate) fn search(
    local: &Local,
    request: &SearchRequest,
    sink: Sink<'_, FileMatch>,
) -> Result<SearchSummary> {
    let Selection { index, notices } = local.select(&request.scope);
    let collection = OneIndex { selected: &index, readable: &local.index };
    search_in(local, &local.grant, &collection, notices, request, sink)
}

/// `collection` is what the request's scope selects of `service`, with these `notices`.
pub(crate) fn search_in(
    service: &dyn Service,
    grant: &Grant,
    collection: &dyn Collection,
    mut notices: Vec<String>,
    request: &SearchRequest,
    sink: Sink<'_, FileMatch>,
) -> Result<SearchSummary> {
    let (interpretations, parse_notice) = interpret(&request.query, request.strict)?;
    notices.extend(parse_notice);
    let filters = filters(service, request)?;
    let run = |Interpretation { query, preferred, .. }: &Interpretation| {
        let preferred = preferred.as_ref().filter(|_| request.sort == Sort::Relevancy);
        collection.rank(request, &with_filters(query, &filters), preferred)
    };
    let (place, ranked) = first_finding(&interpretations, run, |ranked| ranked.total() > 0)?;
    let Interpretation { reading, query, .. } = &interpretations.attempts[place];
    let grammar_error =
        if ranked.total() == 0 { check_query(&interpretations, &request.query)? } else { None };

    let mut summary = SearchSummary {
        query: query.to_string(),
        reading: *reading,
        other_readings: interpretations
            .possible
            .iter()
            .copied()
            .filter(|other| other != reading)
            .collect(),
        is_second_guess: *reading == Reading::Query
            && interpretations.attempts[0].reading == Reading::Code,
        ..ranked.list(request, sink)?
    };
    let is_fallback = *reading == Reading::Question && place != interpretations.likeliest;
    notices.extend(is_fallback.then(|| AS_QUESTION.to_owned()));
    if summary.total == 0 || is_fallback {
        let likeliest = &interpretations.attempts[interpretations.likeliest].query;
        if request.diagnose {
            summary.causes = causes::of_no_match(collection, &with_filters(likeliest, &filters))?;
            summary.causes.extend(grammar_error);
        }
        if request.suggest {
            summary.suggestions = crate::spelling::suggest(collection, &request.query, likeliest)?;
        }
    }
    summary.caveats = summary.caveats.with_notices(notices);
    if !grant.may_explain(request.explain, &mut summary.caveats) {
        summary.explanation = Explanation::default();
    }
    Ok(summary)
}

pub(crate) fn lines(local: &Local, request: &LinesRequest) -> Result<Lines> {
    let (mut interpretations, parse_notice) = interpret(&request.query, false)?;
    // A listing of the lines that are only about some words would pass for one of their matches.
    if interpretations.attempts.len() > 1 {
        interpretations.attempts.retain(|attempt| attempt.reading != Reading::Question);
    }
    let run = |Interpretation { query, .. }: &Interpretation| {
        let mut project = local.indexed_project(&request.file)?;
        if request.file.revision.is_none() {
            project = selected_revision(local, query, project, &request.file.path)?;
        }
        let (file, info) = local.file(project, &request.file.path)?;
        let (rows, has_more) =
            Searcher::new(&local.index).lines(query, file, request.row_limits)?;
        let caveats = local.index.file_caveats(file)?.with_notices(parse_notice.clone());
        Ok(Lines { query: query.to_string(), file: info, rows, has_more, caveats })
    };
    let (_, lines) = first_finding(&interpretations, run, |lines| !lines.rows.is_empty())?;
    if lines.rows.is_empty() {
        check_query(&interpretations, &request.query)?;
    }
    Ok(lines)
}

/// `project` in the newest revision that has `path`, if the query has a `rev:`.
fn selected_revision<'a>(
    local: &Local,
    query: &Query,
    project: Project<'a>,
    path: &[u8],
) -> Result<Project<'a>> {
    let Some(names) = Searcher::new(&local.index).selected_revisions(query, project)? else {
        return Ok(project);
    };
    for name in names {
        if let Some(revision) = project.at(name)?
            && revision.find(path)?.is_some()
        {
            return Ok(revision);
        }
    }
    let file = ProjectPath::new(project.name(), path);
    let message = format!("{file} is in no indexed revision that the query names");
    Err(ErrorKind::RevisionNotIndexed.with(message))
}

/// The queries for the request's paths, revision, language and folder.
fn filters(service: &dyn Service, request: &SearchRequest) -> Result<Vec<Query>> {
    let folder = request.folder.as_deref().unwrap_or_default().trim_with(|c| c == '/');
    let mut paths = Vec::new();
    for path in &request.scope.paths {
        if request.scope.revision.is_some() || path.path.is_empty() {
            service.projects(&Scope::project(&path.project))?;
            paths.push(within(path));
        } else {
            paths.push(within(&service.stat(&path.at(None))?.existing()?.target));
        }
    }
    let mut filters = Vec::new();
    filters.extend(request.scope.revision.clone().map(Query::Rev));
    let groups = request.groups.iter().map(|group| Query::Group(literal_glob(group.as_bytes())));
    filters.extend((!request.groups.is_empty()).then(|| list(Occur::Should, groups)));
    filters.extend(request.language.map(Query::Lang));
    if !folder.is_empty() || request.own_files_only {
        let slash = if folder.is_empty() { "" } else { "/" };
        let end = if request.own_files_only { "*" } else { "" };
        filters.push(Query::File(format!("/{}{slash}{end}", literal_glob(folder))));
    }
    filters.extend((!paths.is_empty()).then(|| list(Occur::Should, paths)));
    Ok(filters)
}

fn with_filters(query: &Query, filters: &[Query]) -> Query {
    // A filter must not make a query that only prohibits match something.
    let is_prohibition = query
        .clone()
        .into_clauses()
        .iter()
        .all(|clause| clause.occur == Occur::MustNot || clause.query.is_modifier());
    if is_prohibition {
        query.clone()
    } else {
        filters.iter().cloned().fold(query.clone(), Query::and)
    }
}

/// The query for a file, or for all that is in a folder.
fn within(ProjectPath { project, path }: &ProjectPath) -> Query {
    let project = Query::Project(literal_glob(project.as_bytes()));
    if path.is_empty() {
        return project;
    }
    let globs = ["", "/"].map(|end| Query::File(format!("/{}{end}", literal_glob(path))));
    list(Occur::Must, [project, list(Occur::Should, globs)])
}

fn list(occur: Occur, queries: impl IntoIterator<Item = Query>) -> Query {
    Query::List(queries.into_iter().map(|query| Clause { occur, query }).collect())
}

/// A glob is text, so bytes that are not UTF-8 become a wildcard.
fn literal_glob(path: &[u8]) -> String {
    let escaped = globset::escape(&path.to_str_lossy()).replace('\\', r"\\");
    escaped.replace(char::REPLACEMENT_CHARACTER, "?*")
}
