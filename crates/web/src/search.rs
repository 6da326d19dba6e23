//! What the pages and both APIs share of a search: its parameters and its limits.

use std::ops::ControlFlow;

use srcdex_api::navigation::{Tests, UseFilter};
use srcdex_api::search::{
    FileMatch, Form, QueryText, Reading, SearchRequest, SearchSummary, Sort, Switches,
};
use srcdex_api::{Caveats, ProjectPath, Row, RowLimits, Scope, Service};
use srcdex_syntax::Language;

use crate::params::{MAX_NUMBER, invalid};
use crate::{Error, Params, Result, View};

/// A longer line is cut around its first match.
pub const MAX_ROW_BYTES: usize = 4096;
/// The most rows of one file.
pub const MAX_ROWS: usize = 32_767;
pub const DEFAULT_ROWS: usize = 10;
/// The most files on a page, except in OpenGrok's API.
pub const MAX_FILES: usize = 1000;
pub const DEFAULT_FILES: usize = 25;
/// A page fails when its rows take more memory.
const MAX_PAGE_BYTES: usize = 128 << 20;

/// Reads the form's six fields. `q` is another name for `full`.
pub fn parse_form(params: &Params) -> Result<Form> {
    Ok(Form {
        full: params.any_of(&["full", "q"])?,
        defs: params.any_of(&["defs"])?,
        refs: params.any_of(&["refs"])?,
        path: params.any_of(&["path"])?,
        hist: params.any_of(&["hist"])?,
        r#type: params.any_of(&["type"])?,
    })
}

/// The parameters that say how to read `full`.
pub const READING_PARAMETERS: [&str; 4] = ["read", "case", "word", "regex"];

/// Reads the form and [`READING_PARAMETERS`]. Without any of those, `full` is in Lucene's grammar.
pub fn parse_query(params: &Params) -> Result<QueryText> {
    let form = parse_form(params)?;
    if READING_PARAMETERS.iter().all(|key| params.bytes(key).is_none()) {
        return Ok(QueryText::Form(form));
    }
    let reading = match params.text("read")? {
        _ if params.flag("regex")? => Some(Reading::Regex),
        None | Some("auto") => None,
        Some(name) => {
            let reading = Reading::from_name(name);
            Some(
                reading
                    .ok_or_else(|| invalid("read", "auto, query, code, regex or question", name))?,
            )
        }
    };
    let switches =
        Switches { reading, match_case: params.flag("case")?, whole_word: params.flag("word")? };
    Ok(QueryText::SearchBox(form, switches))
}

/// The name and the text of each field.
pub fn fields(form: &Form) -> [(&'static str, &str); 6] {
    let Form { full, defs, refs, path, hist, r#type } = form;
    [
        ("full", full),
        ("defs", defs),
        ("refs", refs),
        ("path", path),
        ("hist", hist),
        ("type", r#type),
    ]
}

/// The text of the field that the parameter `field` names.
pub fn field_text(form: &mut Form, name: &str) -> Result<String> {
    let text = form.field_mut(name).cloned();
    text.ok_or_else(|| invalid("field", "full, defs, refs, path, hist or type", name))
}

/// Escapes a name, so that it is one term of a query.
pub fn term(name: &str) -> String {
    let mut term = String::from(if matches!(name, "AND" | "OR" | "NOT") { "\\" } else { "" });
    for c in name.chars() {
        term.extend("+-!():^[]\"{}~*?\\/&| ".contains(c).then_some('\\'));
        term.push(c);
    }
    term
}

/// The order that OpenGrok calls `name`.
pub fn parse_sort(name: &str) -> Option<Sort> {
    match name {
        "relevancy" => Some(Sort::Relevancy),
        "lastmodtime" => Some(Sort::LastModTime),
        "fullpath" => Some(Sort::FullPath),
        _ => None,
    }
}

/// Reads `project`, `group` and `rev`.
pub fn parse_scope(params: &Params) -> Result<Scope> {
    Ok(Scope {
        projects: params.all("project")?,
        groups: params.all("group")?,
        revision: params.string("rev")?,
        paths: Vec::new(),
    })
}

/// Reads `under` and `tests`, which say whose uses of a symbol are listed.
pub fn parse_use_filter(view: &View, params: &Params) -> Result<UseFilter> {
    let paths = params.all_bytes("under").map(|path| view.address(path)).collect::<Result<_>>()?;
    let tests = params.text("tests")?.map(|name| {
        Tests::from_name(name)
            .ok_or_else(|| crate::params::invalid("tests", "include, exclude or only", name))
    });
    Ok(UseFilter { paths, tests: tests.transpose()?.unwrap_or_default() })
}

/// Reads the query, the scope, `searchall`, `lang`, `folder`, `shallow`, `sort`, `start` and `n`.
pub fn parse_request(params: &Params) -> Result<SearchRequest> {
    let mut scope = parse_scope(params)?;
    if params.flag("searchall")? {
        scope = Scope { revision: scope.revision, ..Scope::default() };
    }
    let language = params.text("lang")?.map(|name| {
        Language::from_name(name)
            .ok_or_else(|| Error::bad_request(format!("`lang`: no language is called `{name}`")))
    });
    let sort = params.text("sort")?.unwrap_or("relevancy");
    let sort = parse_sort(sort)
        .ok_or_else(|| invalid("sort", "relevancy, lastmodtime or fullpath", sort))?;
    let query = parse_query(params)?;
    // In OpenGrok's addresses a group adds projects. Beside a search box, each control narrows.
    let narrows = matches!(query, QueryText::SearchBox(..)) && !scope.projects.is_empty();
    let groups = if narrows { std::mem::take(&mut scope.groups) } else { Vec::new() };
    Ok(SearchRequest {
        scope,
        groups: groups.iter().flat_map(|names| names.split(',')).map(str::to_owned).collect(),
        own_files_only: params.flag("shallow")?,
        language: language.transpose()?,
        folder: params.bytes("folder").map(<[u8]>::to_vec),
        sort,
        start: params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0),
        limit: params.number("n", 1..=MAX_FILES)?.unwrap_or(DEFAULT_FILES),
        row_limits: row_limits(DEFAULT_ROWS),
        best_rows: true,
        ..SearchRequest::new(query)
    })
}

pub fn row_limits(rows: usize) -> RowLimits {
    RowLimits { rows: rows.min(MAX_ROWS), row_bytes: MAX_ROW_BYTES }
}

/// Collects one page of results in memory.
pub fn run(
    service: &dyn Service,
    request: &SearchRequest,
) -> Result<(Vec<FileMatch>, SearchSummary)> {
    let row_bytes = |row: &Row| size_of::<Row>() + row.text.len() + size_of_val(&row.marks[..]);
    let mut files = Vec::new();
    let mut bytes = 0;
    let summary = service.search(request, &mut |file| {
        bytes += file.rows.iter().map(row_bytes).sum::<usize>();
        files.push(file);
        if bytes > MAX_PAGE_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if bytes > MAX_PAGE_BYTES {
        return Err(Error::bad_request(format!(
            "the answer would take over {} MiB; ask for fewer files, or fewer lines of each",
            MAX_PAGE_BYTES >> 20
        )));
    }
    Ok((files, summary?))
}

/// One line about an answer's gaps, if it has any.
pub fn gap_summary(caveats: &Caveats) -> Option<String> {
    caveats.gap_summary(|gap| ProjectPath::new(&gap.project, &gap.path).to_string())
}

/// An answer's notices, and then the line about its gaps.
pub fn warnings(caveats: &Caveats) -> Vec<String> {
    caveats.notices.iter().cloned().chain(gap_summary(caveats)).collect()
}
