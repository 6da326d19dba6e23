//! `suggest`

use std::time::Instant;

use axum::Json;
use serde::Serialize;
use srcdex_engine::{Index, Sort};
use srcdex_query::{Field, Pattern, Query};
use srcdex_syntax::words::fold;

use super::PathParams;
use crate::completion::{Caret, ChoiceKind, text_of};
use crate::search::{parse_form, select};
use crate::{Address, Error, Params, Result, View};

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
    let field = Field::from_name(params.required("field")?);
    if field == Field::Type {
        return Err(Error::bad_request(
            "`field` must be full, defs, refs, path or hist, not `type`",
        ));
    }
    let text = text_of(&mut form, &field)?.clone();
    // As a browser counts it.
    let caret = params.number("caret", 0..=text.encode_utf16().count())?;
    let mut units = 0;
    let offset = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        caret.is_some_and(|caret| units > caret)
    });
    let offset = offset.map_or(text.len(), |(offset, _)| offset);
    let projects = [params.all("projects[]")?, params.all("projects")?].concat();
    let projects: Vec<String> = projects.into_iter().map(str::to_owned).collect();
    view.run_search(move |index| {
        let (index, _) = select(index, &projects, &[]);
        let found = Caret { form, field, offset }.complete(&index, 2 * MAX_RESULTS)?;
        let words = found.choices.into_iter().filter(|own| own.kind != ChoiceKind::Field);
        let suggestions = words.take(MAX_RESULTS).map(|own| {
            let is_word = own.kind == ChoiceKind::Word;
            let phrase =
                if is_word && found.field.is_folded() { fold(&own.text) } else { own.text };
            let projects = projects_with(&index, &found.field, &phrase)?;
            Ok(Suggestion { phrase, projects, score: own.count })
        });
        let letters: String = std::iter::repeat_with(fastrand::lowercase).take(5).collect();
        let query_text = [&text[..offset], &letters, &text[offset..]].concat();
        Ok(Json(Suggestions {
            suggestions: suggestions.collect::<Result<_>>()?,
            time: started.elapsed().as_millis(),
            identifier: query_text[found.token.start..found.token.end + letters.len()].to_owned(),
            query_text,
            partial_result: found.is_partial,
        }))
    })
    .await
}

fn projects_with(index: &Index, field: &Field, word: &str) -> Result<Vec<String>> {
    if index.projects().nth(1).is_none() {
        return Ok(index.projects().map(|project| project.name().to_owned()).collect());
    }
    let search = index
        .search(&Query::Match { field: field.clone(), pattern: Pattern::Term(word.into()) })?;
    let projects = search.facets(&search.rank_all(Sort::Relevancy, 0)?.1)?.projects;
    let mut names: Vec<String> = projects.into_iter().map(|(name, _)| name).collect();
    names.sort();
    Ok(names)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    enabled: bool,
    max_results: usize,
    min_chars: usize,
    allowed_projects: (),
    max_projects: i16,
    allowed_fields: [&'static str; 5],
    allow_complex_queries: bool,
    allow_most_popular: bool,
    show_projects: bool,
    show_scores: bool,
    show_time: bool,
    rebuild_cron_config: (),
    build_termination_time: u32,
    time_threshold: u32,
    rebuild_thread_pool_size_in_ncpu_percent: u32,
    search_thread_pool_size_in_ncpu_percent: u32,
}

pub async fn config() -> Json<Config> {
    Json(Config {
        enabled: true,
        max_results: MAX_RESULTS,
        min_chars: 0,
        allowed_projects: (),
        max_projects: i16::MAX,
        allowed_fields: ["full", "defs", "refs", "path", "hist"],
        allow_complex_queries: true,
        allow_most_popular: true,
        show_projects: true,
        show_scores: false,
        show_time: false,
        rebuild_cron_config: (),
        build_termination_time: 1800,
        time_threshold: 2000,
        rebuild_thread_pool_size_in_ncpu_percent: 100,
        search_thread_pool_size_in_ncpu_percent: 100,
    })
}

/// Searches are not recorded, so no word is popular.
pub async fn popularity(
    view: View,
    PathParams(project): PathParams<String>,
) -> Result<Json<[(); 0]>> {
    Address::new(&project, b"").project(view.index()?)?;
    Ok(Json([]))
}
