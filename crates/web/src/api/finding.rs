//! `complete` and `find`, which answer as someone types.

use axum::Json;
use serde::Serialize;
use srcdex_api::Scope;
use srcdex_api::completion::{CompletionKind, CompletionRequest};
use srcdex_api::files::FindRequest;
use utoipa::ToSchema;

use super::wire::{Gap, JsonPath, ranges};
use crate::search::{MAX_FILES, field_text, parse_form, parse_scope};
use crate::view::Workload;
use crate::{Error, Params, Result, View};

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

/// A word of the index, a field's name with its colon, or a value that the field takes.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ChoiceKind {
    Word,
    Field,
    Value,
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
    let field = params.text("field")?.unwrap_or("full").to_owned();
    let text = field_text(&mut form, &field)?;
    let characters = params.number("caret", 0..=text.chars().count())?.unwrap_or(usize::MAX);
    let request = CompletionRequest {
        scope: Scope { revision: None, ..parse_scope(&params)? },
        form,
        field,
        caret: text.chars().take(characters).map(char::len_utf8).sum(),
        limit: params.number("n", 1..=100)?.unwrap_or(10),
    };
    let answer = view.run(Workload::Search, move |service| Ok(service.complete(&request)?)).await?;
    let completions = answer.choices.into_iter().map(|choice| Completion {
        text: choice.text,
        kind: match choice.kind {
            CompletionKind::Word => ChoiceKind::Word,
            CompletionKind::Field => ChoiceKind::Field,
            CompletionKind::Value => ChoiceKind::Value,
        },
        count: choice.count,
    });
    Ok(Json(Completions {
        replace: ranges(text.as_bytes(), &[answer.token])[0],
        completions: completions.collect(),
        partial: answer.is_partial,
    }))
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
    place: JsonPath,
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
        ("rev" = Option<String>, Query, description = "An indexed revision; only the projects that have it are looked in"),
        ("n" = Option<usize>, Query, description = "The most files: 50, up to 1,000"),
    ),
    responses((status = 200, body = FoundFiles), (status = "default", body = Error))
)]
pub async fn find(view: View, params: Params) -> Result<Json<FoundFiles>> {
    let request = FindRequest {
        scope: parse_scope(&params)?,
        text: params.any_of(&["q"])?,
        limit: params.number("n", 1..=MAX_FILES)?.unwrap_or(50),
    };
    let paths =
        view.run(Workload::Search, move |service| Ok(service.find_paths(&request)?)).await?;
    let files = paths.best.iter().map(|hit| FoundFile {
        place: JsonPath::from(&hit.file),
        matches: ranges(&hit.file.path, &hit.marks),
    });
    let gaps = Gap::list(&paths.caveats);
    Ok(Json(FoundFiles {
        total: paths.total,
        files: files.collect(),
        notices: paths.caveats.notices,
        gaps,
    }))
}
