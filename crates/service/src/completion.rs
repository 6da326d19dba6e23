//! `complete`: the words, fields and values that could be inserted at a caret.

use srcdex_api::completion::*;
use srcdex_api::search::Sort;
use srcdex_api::{ErrorKind, Result};
use srcdex_query::{Field, TextKind};
use srcdex_reader::Index;
use srcdex_search::{Completer, Searcher};
use srcdex_syntax::words::{CharClass, classify};
use srcdex_syntax::{Kind, Language};

const FIELDS: [&str; 16] = [
    "full", "defs", "refs", "path", "hist", "type", "text", "re", "case", "in", "kind", "lang",
    "file", "project", "rev", "about",
];
const MAX_COMPLETIONS: usize = 1000;

pub(crate) fn is_word(c: char) -> bool {
    classify(c) != CharClass::Other
}

pub(crate) fn complete(index: &Index, request: &CompletionRequest) -> Result<Completions> {
    let limit = request.limit.min(MAX_COMPLETIONS);
    let mut form = request.form.clone();
    let form_field = form.field_mut(&request.field).ok_or_else(|| {
        let rule = "`field` must be full, defs, refs, path, hist or type";
        ErrorKind::Invalid.with(format!("{rule}, not `{}`", request.field))
    })?;
    let text = std::mem::take(form_field);
    let (before, after) = text.split_at(text.floor_char_boundary(request.caret));
    let is_main_field = request.field == "full";

    let clause = before.trim_end_matches(|c: char| !c.is_whitespace() && c != '(').len();
    let clause = before.len() - before[clause..].trim_start_matches(['+', '-', '!']).len();
    let field_and_term = before[clause..].split_once(':');
    let field_and_term = field_and_term.filter(|(name, _)| is_main_field && FIELDS.contains(name));
    let (name, typed) = field_and_term.unwrap_or((&request.field, &before[clause..]));
    let values = values_of(name, index)?;
    let is_in_token = |c: char| match values {
        Some(_) => !c.is_whitespace() && !"()\"".contains(c),
        None => is_word(c) || c == '-' && name == "path",
    };
    let prefix = &typed[typed.trim_end_matches(is_in_token).len()..];
    let token_end = text.len() - after.trim_start_matches(is_in_token).len();
    let token = before.len() - prefix.len()..token_end;

    let has_prefix = |text: &&str| text.to_lowercase().starts_with(&prefix.to_lowercase());
    let mut choices = Vec::new();
    let mut offer = |text: String, kind, count| choices.push(Completion { text, kind, count });
    let mut is_partial = false;
    if let Some(values) = &values {
        let values = values.iter().copied().filter(has_prefix);
        values.for_each(|value| offer(value.to_owned(), CompletionKind::Value, 0));
    } else if !prefix.is_empty() {
        let is_quoted = before.matches('"').count() % 2 == 1;
        if is_main_field && token.start == clause && !is_quoted {
            let names = FIELDS.into_iter().filter(has_prefix);
            names.for_each(|name| offer(format!("{name}:"), CompletionKind::Field, 0));
        }
        // "Every file" takes the place of the clause, so the operators around it keep their meaning.
        let head = before[..clause].trim_end_matches(['-', '!']).trim_end_matches("NOT ");
        let tail = after.trim_start_matches(|c: char| !c.is_whitespace() && c != ')');
        if is_main_field && !is_quoted && !(head.trim().is_empty() && tail.trim().is_empty()) {
            *form_field = format!("{head}*:*{tail}");
        }
        // While a query is typed, it often does not parse.
        let mut files = None;
        if name != "hist"
            && let Ok(query) = form.parse()
        {
            let (_, matching) =
                Searcher::new(index).search(&query)?.rank_all(Sort::Relevancy, 0)?;
            files = Some(matching);
        }
        let field = &Field::from_name(if matches!(name, "text" | "about") { "full" } else { name });
        let words = Completer { index, field, files: files.as_deref(), limit }.complete(prefix)?;
        is_partial = words.is_partial;
        words.words.into_iter().for_each(|(word, count)| offer(word, CompletionKind::Word, count));
    }
    choices.truncate(limit);
    Ok(Completions { token, field: name.to_owned(), choices, is_partial })
}

/// The values of a field that takes only a fixed set.
fn values_of<'a>(field: &str, index: &'a Index) -> Result<Option<Vec<&'a str>>> {
    let mut values: Vec<&str> = match field {
        "case" => vec!["yes", "no"],
        "in" => TextKind::ALL.iter().map(|place| place.name()).collect(),
        "kind" => Kind::ALL.iter().map(|kind| kind.name()).collect(),
        "lang" => Language::all().map(Language::name).collect(),
        "type" => Language::all().flat_map(|language| language.opengrok_types(b"")).collect(),
        "project" => index.projects().map(|project| project.name()).collect(),
        "rev" => {
            let revisions = index.projects().map(|project| project.revisions());
            let revisions = revisions.collect::<srcdex_reader::Result<Vec<_>>>()?;
            revisions.into_iter().flatten().map(|revision| &revision.name[..]).collect()
        }
        _ => return Ok(None),
    };
    values.sort_unstable();
    values.dedup();
    Ok(Some(values))
}
