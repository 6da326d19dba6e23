//! `search`

use std::ops::Range;
use std::time::Instant;

use axum::Json;
use serde::Serialize;
use srcdex_api::Scope;
use srcdex_api::search::{FileMatch, Form, QueryText, SearchRequest};

use super::OrderedObject;
use crate::params::MAX_NUMBER;
use crate::search::{self, MAX_ROWS};
use crate::view::Workload;
use crate::{Error, Params, Result, View};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    time: u128,
    result_count: usize,
    results: OrderedObject<String, Vec<Hit>>,
    start_document: usize,
    end_document: usize,
    /// Not in OpenGrok: why the answer may not be what was meant, or not all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hit {
    line: String,
    line_number: String,
    tag: Option<String>,
}

pub async fn search(view: View, params: Params) -> Result<Json<Results>> {
    let form = Form {
        defs: params.any_of(&["def", "defs"])?,
        refs: params.any_of(&["symbol", "refs"])?,
        ..search::parse_form(&params)?
    };
    let start = params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let page_size = params.number("maxresults", 0..=MAX_NUMBER)?.unwrap_or(125);
    if start + page_size > MAX_NUMBER {
        return Err(Error::bad_request(format!(
            "`start` and `maxresults` add up to over {MAX_NUMBER}"
        )));
    }
    let max_hits = params.number("maxhitsperfile", 0..=MAX_NUMBER)?.filter(|&count| count > 0);
    let only_definitions = !form.defs.trim().is_empty();
    // The definitions may come after any number of other lines.
    let max_rows = if only_definitions { MAX_ROWS } else { max_hits.unwrap_or(MAX_ROWS) };
    let request = SearchRequest {
        scope: Scope { projects: params.all("projects")?, ..Scope::default() },
        sort: params.text("sort")?.and_then(search::parse_sort).unwrap_or_default(),
        start,
        limit: page_size,
        row_limits: search::row_limits(max_rows),
        strict: true,
        ..SearchRequest::new(QueryText::Form(form))
    };
    view.run(Workload::Search, move |service| {
        let started = Instant::now();
        let (files, summary) = search::run(service, &request)?;
        let entry = |hit: FileMatch| (hit.file.to_string(), hits(hit, only_definitions, max_hits));
        Ok(Json(Results {
            time: started.elapsed().as_millis(),
            result_count: summary.total,
            start_document: start,
            end_document: start + files.len().saturating_sub(1),
            results: OrderedObject(files.into_iter().map(entry).collect()),
            notices: search::warnings(&summary.caveats),
        }))
    })
    .await
}

fn hits(mut file: FileMatch, only_definitions: bool, max_hits: Option<usize>) -> Vec<Hit> {
    let is_capped = file.has_more && file.rows.len() == MAX_ROWS;
    if only_definitions && file.rows.iter().any(|row| row.tag.is_some()) {
        file.rows.retain(|row| row.tag.is_some());
    }
    let mut hits = Vec::new();
    let mut hits_left = max_hits.unwrap_or(usize::MAX);
    for row in &file.rows {
        let marks = &row.marks[..row.marks.len().min(hits_left)];
        if marks.is_empty() {
            break;
        }
        hits_left -= marks.len();
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let line =
            [ellipsis(row.cut_before > 0), &marked(&row.text, marks), ellipsis(row.cut_after)];
        let tag = row.tag.as_ref().map(ToString::to_string);
        hits.push(Hit { line: line.concat(), line_number: row.line.to_string(), tag });
    }
    let unnumbered = |line| Hit { line, line_number: String::new(), tag: None };
    hits.extend(file.commits.rows.iter().map(|row| unnumbered(marked(&row.text, &row.marks))));
    if hits.is_empty() || is_capped && hits_left > 0 {
        hits.push(unnumbered("...".to_owned()));
    }
    hits
}

fn marked(text: &str, marks: &[Range<usize>]) -> String {
    let mut html = String::new();
    let mut copied = 0;
    for mark in marks {
        html += &escaped(&text[copied..mark.start]);
        html.extend(["<b>", &escaped(&text[mark.clone()]), "</b>"]);
        copied = mark.end;
    }
    html + &escaped(&text[copied..])
}

pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
