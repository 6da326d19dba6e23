//! `search`

use std::ops::Range;

use axum::Json;
use serde::{Serialize, Serializer};
use srcdex_query::Form;

use crate::search::{FileHit, MAX_NUMBER, MAX_ROWS, SearchRequest, parse_sort, summarise};
use crate::{Error, Params, Result, View};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Results {
    time: u128,
    result_count: usize,
    #[serde(serialize_with = "in_order")]
    results: Vec<(String, Vec<Hit>)>,
    start_document: usize,
    end_document: usize,
    /// Ours: why the answer may not be what was meant, or not all.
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

fn in_order<S: Serializer>(
    files: &[(String, Vec<Hit>)],
    out: S,
) -> std::result::Result<S::Ok, S::Error> {
    out.collect_map(files.iter().map(|(path, hits)| (path, hits)))
}

pub async fn search(view: View, params: Params) -> Result<Json<Results>> {
    let form = Form {
        defs: params.any_of(&["def", "defs"])?,
        refs: params.any_of(&["symbol", "refs"])?,
        ..crate::search::parse_form(&params)?
    };
    let start = params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let page_size = params.number("maxresults", 0..=MAX_NUMBER)?.unwrap_or(125);
    if start + page_size > MAX_NUMBER {
        return Err(Error::bad_request(format!(
            "`start` and `maxresults` add up to over {MAX_NUMBER}"
        )));
    }
    let most_hits = params.number("maxhitsperfile", 0..=MAX_NUMBER)?.filter(|&most| most > 0);
    let only_definitions = !form.defs.trim().is_empty();
    let request = SearchRequest {
        form,
        projects: params.all("projects")?.into_iter().map(str::to_owned).collect(),
        sort: params.text("sort")?.and_then(parse_sort).unwrap_or_default(),
        start,
        page_size,
        // The definitions may come after any number of other lines.
        lines_per_file: most_hits.filter(|_| !only_definitions).unwrap_or(MAX_ROWS),
        strict: true,
        guidance: false,
        ..SearchRequest::default()
    };
    view.run_search(move |index| {
        let mut found = request.run(index)?;
        found.notices.extend(summarise(&found.gaps));
        let file =
            |file: FileHit| (file.address.to_string(), hits(file, only_definitions, most_hits));
        Ok(Json(Results {
            time: found.elapsed.as_millis(),
            result_count: found.total,
            start_document: start,
            end_document: start + found.files.len().saturating_sub(1),
            results: found.files.into_iter().map(file).collect(),
            notices: found.notices,
        }))
    })
    .await
}

fn hits(mut file: FileHit, only_definitions: bool, most: Option<usize>) -> Vec<Hit> {
    let is_capped = file.has_more && file.rows.len() == MAX_ROWS;
    if only_definitions && file.rows.iter().any(|row| row.tag.is_some()) {
        file.rows.retain(|row| row.tag.is_some());
    }
    let mut hits = Vec::new();
    let mut room = most.unwrap_or(usize::MAX);
    for row in &file.rows {
        let marks = &row.marks[..row.marks.len().min(room)];
        if marks.is_empty() {
            break;
        }
        room -= marks.len();
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let line =
            [ellipsis(row.cut_before > 0), &marked(&row.text, marks), ellipsis(row.cut_after)];
        let tag = row.tag.as_ref().map(ToString::to_string);
        hits.push(Hit { line: line.concat(), line_number: row.line.to_string(), tag });
    }
    let unnumbered = |line| Hit { line, line_number: String::new(), tag: None };
    hits.extend(file.commits.rows.iter().map(|row| unnumbered(marked(&row.text, &row.marks))));
    if hits.is_empty() || is_capped && room > 0 {
        hits.push(unnumbered("...".to_owned()));
    }
    hits
}

fn marked(text: &str, marks: &[Range<usize>]) -> String {
    let mut html = String::new();
    let mut copied = 0;
    for mark in marks {
        html.extend([
            &escaped(&text[copied..mark.start]),
            "<b>",
            &escaped(&text[mark.clone()]),
            "</b>",
        ]);
        copied = mark.end;
    }
    html + &escaped(&text[copied..])
}

pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
