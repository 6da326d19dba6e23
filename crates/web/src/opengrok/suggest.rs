//! `suggest`

use std::time::Instant;

use axum::Json;
use serde::Serialize;
use serde_json::json;
use srcdex_api::completion::{CompletionKind, CompletionRequest};
use srcdex_api::search::{Form, QueryText, SearchRequest};
use srcdex_api::{Scope, Service};
use srcdex_query::Field;
use srcdex_syntax::words::fold;

use super::{OrderedObject, PathParams};
use crate::params::invalid;
use crate::search::{self, field_text, parse_form, term};
use crate::view::Workload;
use crate::{Params, Result, View};

const MAX_RESULTS: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Suggestions {
    time: u128,
    suggestions: Vec<Suggestion>,
    identifier: String,
    query_text: String,
    partial_result: bool,
}

#[derive(Serialize)]
struct Suggestion {
    phrase: String,
    projects: Vec<String>,
    score: usize,
}

pub async fn suggest(view: View, params: Params) -> Result<Json<Suggestions>> {
    let started = Instant::now();
    let mut form = parse_form(&params)?;
    let field = params.required("field")?.to_owned();
    if field == "type" {
        return Err(invalid("field", "full, defs, refs, path or hist", &field));
    }
    let text = field_text(&mut form, &field)?;
    // A browser counts the caret in UTF-16 units.
    let caret = params.number("caret", 0..=text.encode_utf16().count())?;
    let mut units = 0;
    let offset = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        caret.is_some_and(|caret| units > caret)
    });
    let offset = offset.map_or(text.len(), |(offset, _)| offset);
    let projects = [params.all("projects[]")?, params.all("projects")?].concat();
    let scope = Scope { projects, ..Scope::default() };
    let request = CompletionRequest { scope, form, field, caret: offset, limit: 2 * MAX_RESULTS };
    view.run(Workload::Search, move |service| {
        let completions = service.complete(&request)?;
        let field = Field::from_name(&completions.field);
        let projects = service.projects(&request.scope)?.projects;
        let choices =
            completions.choices.into_iter().filter(|choice| choice.kind != CompletionKind::Field);
        let suggestions = choices.take(MAX_RESULTS).map(|choice| {
            let is_folded = choice.kind == CompletionKind::Word && field.is_folded();
            let phrase = if is_folded { fold(&choice.text) } else { choice.text };
            let projects = match &projects[..] {
                [only] => vec![only.name.clone()],
                _ => projects_with(service, &request.scope, &field, &phrase)?,
            };
            Ok(Suggestion { phrase, projects, score: choice.count })
        });
        // As in OpenGrok, five random letters mark the caret in `queryText`.
        let letters: String = std::iter::repeat_with(fastrand::lowercase).take(5).collect();
        let query_text = [&text[..offset], &letters, &text[offset..]].concat();
        Ok(Json(Suggestions {
            suggestions: suggestions.collect::<Result<_>>()?,
            time: started.elapsed().as_millis(),
            identifier: query_text[completions.token.start..completions.token.end + letters.len()]
                .to_owned(),
            query_text,
            partial_result: completions.is_partial,
        }))
    })
    .await
}

fn projects_with(
    service: &dyn Service,
    scope: &Scope,
    field: &Field,
    word: &str,
) -> Result<Vec<String>> {
    if matches!(field, Field::Unknown(_)) {
        return Ok(Vec::new());
    }
    let query = QueryText::Form(Form {
        full: format!("{}:{}", field.name(), term(word)),
        ..Form::default()
    });
    let request =
        SearchRequest { scope: scope.clone(), limit: 0, facets: true, ..SearchRequest::new(query) };
    let (_, summary) = search::run(service, &request)?;
    let projects = summary.facets.projects;
    let mut names: Vec<String> = projects.into_iter().map(|(name, _)| name).collect();
    names.sort();
    Ok(names)
}

pub async fn config() -> Json<impl Serialize> {
    Json(OrderedObject(vec![
        ("enabled", json!(true)),
        ("maxResults", json!(MAX_RESULTS)),
        ("minChars", json!(0)),
        ("allowedProjects", json!(null)),
        ("maxProjects", json!(i16::MAX)),
        ("allowedFields", json!(["full", "defs", "refs", "path", "hist"])),
        ("allowComplexQueries", json!(true)),
        ("allowMostPopular", json!(true)),
        ("showProjects", json!(true)),
        ("showScores", json!(false)),
        ("showTime", json!(false)),
        ("rebuildCronConfig", json!(null)),
        ("buildTerminationTime", json!(1800)),
        ("timeThreshold", json!(2000)),
        ("rebuildThreadPoolSizeInNcpuPercent", json!(100)),
        ("searchThreadPoolSizeInNcpuPercent", json!(100)),
    ]))
}

/// Searches are not recorded, so no word is popular.
pub async fn popularity(
    view: View,
    PathParams(project): PathParams<String>,
) -> Result<Json<[(); 0]>> {
    view.service()?.projects(&Scope::project(&project))?;
    Ok(Json([]))
}
