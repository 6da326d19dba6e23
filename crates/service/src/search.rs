//! `search` and `lines`: from a typed query to ranked files and their rows.

use std::cmp::Reverse;
use std::collections::HashSet;

use bstr::ByteSlice;
use srcdex_api::search::*;
use srcdex_api::{Error, ErrorKind, ProjectPath, Result, Row, RowLimits, Sink};
use srcdex_query::{Clause, Occur, ParseError, Query};
use srcdex_reader::Project;
use srcdex_search::Searcher;

use crate::Local;
use crate::scope::Selection;

/// How many of a file's matching lines the best are chosen from.
const BEST_ROW_CANDIDATES: usize = 1000;

pub(crate) fn search(
    local: &Local,
    request: &SearchRequest,
    sink: Sink<'_, FileMatch>,
) -> Result<SearchSummary> {
    let (query, parse_notice) = parse(&request.query, request.strict)?;
    let Selection { index, notices } = local.select(&request.scope);
    let max_rows = request.row_limits.rows;
    let chooses_rows = request.best_rows && (1..BEST_ROW_CANDIDATES).contains(&max_rows);
    let rows = if chooses_rows { BEST_ROW_CANDIDATES } else { max_rows };
    let search = Searcher::new(&index).search(&with_filters(local, request, &query)?)?;
    let search = search.with_limits(RowLimits { rows, ..request.row_limits });

    let end = request.start.saturating_add(request.limit);
    let mut summary = SearchSummary { query: query.to_string(), ..SearchSummary::default() };
    let ranking = if request.facets {
        let (ranking, files) = search.rank_all(request.sort, end)?;
        summary.facets = search.facets(&files)?;
        ranking
    } else {
        search.rank(request.sort, end)?
    };
    let page = ranking.files.get(request.start..).unwrap_or_default();
    search.list(page, request.detail, |file| keep_best_rows(file, max_rows), sink)?;

    summary.total = ranking.total;
    if request.suggest && ranking.total == 0 {
        summary.suggestions = crate::spelling::suggest(&index, &request.query, &query)?;
    }

    summary.caveats = search.caveats()?.with_notices(notices.into_iter().chain(parse_notice));
    if local.may_explain(request.explain, &mut summary.caveats) {
        summary.explanation = search.explain();
    }
    Ok(summary)
}

pub(crate) fn lines(local: &Local, request: &LinesRequest) -> Result<Lines> {
    let (query, parse_notice) = parse(&request.query, false)?;
    let mut project = local.indexed_project(&request.file)?;
    if request.file.revision.is_none() {
        project = selected_revision(local, &query, project, &request.file.path)?;
    }
    let (file, info) = local.file(project, &request.file.path)?;
    let (rows, has_more) = Searcher::new(&local.index).lines(&query, file, request.row_limits)?;
    let caveats = local.index.file_caveats(file)?.with_notices(parse_notice);
    Ok(Lines { query: query.to_string(), file: info, rows, has_more, caveats })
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

/// The query, and a notice if its text is searched for literally.
fn parse(typed: &QueryText, strict: bool) -> Result<(Query, Option<String>)> {
    let parsed = match typed {
        QueryText::Text(text) => srcdex_query::parse_or_literal(text),
        QueryText::Form(form) => form.parse_or_literal(),
    };
    match parsed {
        Ok((query, None)) => Ok((query, None)),
        Ok((query, Some(error))) if !strict => {
            let notice = format!("searching for the literal text, since it is no query: {error}");
            Ok((query, Some(notice)))
        }
        Ok((_, Some(error))) | Err(error) => Err(query_error(&error, typed)),
    }
}

fn query_error(error: &ParseError, typed: &QueryText) -> Error {
    let field = error.form_field.as_ref().map(|field| field.name().to_owned());
    let mut form = typed.to_form();
    let text = form.field_mut(field.as_deref().unwrap_or("full"));
    let pointer = text.map(|text| error.pointer(text)).unwrap_or_default();
    ErrorKind::Query { field, position: error.position, pointer }.with(error)
}

/// `query`, within the request's paths, revision, language and folder.
fn with_filters(local: &Local, request: &SearchRequest, query: &Query) -> Result<Query> {
    let folder = request.folder.as_deref().unwrap_or_default().trim_with(|c| c == '/');
    let mut paths = Vec::new();
    for path in &request.scope.paths {
        let project = local.project(&path.project)?;
        paths.push(match request.scope.revision {
            Some(_) => within(path),
            None => within(&local.path_info(project, &path.path)?.existing()?.target),
        });
    }
    let mut filters = vec![query.clone()];
    filters.extend(request.scope.revision.clone().map(Query::Rev));
    filters.extend(request.language.map(Query::Lang));
    filters
        .extend((!folder.is_empty()).then(|| Query::File(format!("/{}/", literal_glob(folder)))));
    filters.extend((!paths.is_empty()).then(|| list(Occur::Should, paths)));
    Ok(if filters.len() == 1 { filters.remove(0) } else { list(Occur::Must, filters) })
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

/// A file's first lines are mostly its licence. The best have most words of the query, or define one.
fn keep_best_rows(file: &mut FileMatch, count: usize) {
    if file.rows.len() <= count {
        return;
    }
    let distinct_words = |row: &Row| {
        let marked = row.marks.iter().map(|mark| &row.text[mark.clone()]);
        let words = marked.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect::<HashSet<_>>().len()
    };
    let defines = |row: &Row| row.tag.as_ref().is_some_and(|tag| !tag.kind.is_local());
    file.has_more = true;
    file.rows.sort_by_cached_key(|row| Reverse((distinct_words(row), defines(row))));
    file.rows.truncate(count);
    file.rows.sort_by_key(|row| row.line);
}
