//! `complete` and `find`, which answer as someone types.

use axum::Json;
use serde::Serialize;
use srcdex_query::Field;
use utoipa::ToSchema;

use super::wire::{Gap, Place, at_revision, ranges, selected};
use crate::completion::{Caret, ChoiceKind, text_of};
use crate::search::{MAX_FILES, parse_form};
use crate::{Address, Error, Params, Result, View};

/// What could stand at a caret.
#[derive(Serialize, ToSchema)]
pub struct Completions {
    /// The range of the field's text that a completion replaces.
    replace: [usize; 2],
    /// The best first.
    completions: Vec<Completion>,
    /// Whether rare words were not looked at.
    partial: bool,
}

#[derive(Serialize, ToSchema)]
struct Completion {
    text: String,
    kind: ChoiceKind,
    /// For a word, about how many places have it; otherwise 0.
    count: usize,
}

/// Completes a word, a field's name or a field's value.
///
/// Words come from the files that the rest of the query matches.
#[utoipa::path(
    get,
    path = "/complete",
    params(
        ("q" = String, Query, description = "The query so far"),
        ("field" = Option<String>, Query, description = "With OpenGrok's form: the field that is typed in, whose text is the parameter of that name"),
        ("caret" = Option<usize>, Query, description = "The characters before the caret; by default all"),
        ("project" = Option<Vec<String>>, Query, description = "Only these projects"),
        ("group" = Option<Vec<String>>, Query, description = "Only these groups of projects"),
        ("n" = Option<usize>, Query, description = "The most completions: 10, up to 100"),
    ),
    responses((status = 200, body = Completions), (status = "default", body = Error))
)]
pub async fn complete(view: View, params: Params) -> Result<Json<Completions>> {
    let mut form = parse_form(&params)?;
    let field = Field::from_name(params.text("field")?.unwrap_or("full"));
    let text = text_of(&mut form, &field)?.clone();
    let caret = params.number("caret", 0..=text.chars().count())?;
    let offset =
        caret.and_then(|caret| text.char_indices().nth(caret)).map_or(text.len(), |(at, _)| at);
    let limit = params.number("n", 1..=100)?.unwrap_or(10);
    view.run_search(move |index| {
        let found = Caret { form, field, offset }.complete(&selected(index, &params)?.0, limit)?;
        let choices = found.choices.into_iter();
        Ok(Json(Completions {
            replace: ranges(text.as_bytes(), &[found.token])[0],
            completions: choices
                .map(|own| Completion { text: own.text, kind: own.kind, count: own.count })
                .collect(),
            partial: found.is_partial,
        }))
    })
    .await
}

/// Files whose paths have some letters.
#[derive(Serialize, ToSchema)]
pub struct FoundFiles {
    /// The number of all that match.
    total: usize,
    /// The best first.
    files: Vec<FoundFile>,
    notices: Vec<String>,
    /// What is missing from the index, and may hold such files.
    gaps: Vec<Gap>,
}

#[derive(Serialize, ToSchema)]
struct FoundFile {
    #[serde(flatten)]
    place: Place,
    /// Ranges of `path`.
    matches: Vec<[usize; 2]>,
}

/// Finds files by some letters of their paths.
#[utoipa::path(
    get,
    path = "/find",
    params(
        ("q" = Option<String>, Query, description = "Words, whose letters a path must have in order"),
        ("project" = Option<Vec<String>>, Query, description = "Only these projects"),
        ("group" = Option<Vec<String>>, Query, description = "Only these groups of projects"),
        ("rev" = Option<String>, Query, description = "An indexed revision that all of them have"),
        ("n" = Option<usize>, Query, description = "The most files: 50, up to 1,000"),
    ),
    responses((status = 200, body = FoundFiles), (status = "default", body = Error))
)]
pub async fn find(view: View, params: Params) -> Result<Json<FoundFiles>> {
    let text = params.any_of(&["q"])?;
    let limit = params.number("n", 1..=MAX_FILES)?.unwrap_or(50);
    view.run_search(move |index| {
        let (index, notices) = selected(index, &params)?;
        let projects = index.projects().map(|project| at_revision(project, &params));
        let projects = projects.collect::<Result<Vec<_>>>()?;
        let found = index.find_paths(&projects, &text, limit)?;
        let gaps = Gap::list(&index.gaps_for_paths(&projects)?);
        let files = found.best.iter().map(|own| FoundFile {
            place: Place::from(&Address::of(own.file)),
            matches: ranges(own.file.path, &own.marks),
        });
        Ok(Json(FoundFiles { total: found.total, files: files.collect(), notices, gaps }))
    })
    .await
}
