//! Suggesting other spellings for a query that finds nothing.

use std::ops::Range;

use crate::collection::Collection;
use srcdex_api::Result;
use srcdex_api::search::{QueryText, Suggestion};
use srcdex_query::{Field, Occur, Pattern, Query};

use crate::completion::is_word;

const MAX_WORDS: usize = 3;
const SPELLINGS_PER_WORD: usize = 3;

/// Other spellings for the words of `query` that no file has. `query` is what `typed` parses to.
pub(crate) fn suggest(
    searched: &dyn Collection,
    typed: &QueryText,
    query: &Query,
) -> Result<Vec<Suggestion>> {
    let mut terms = Vec::new();
    wanted_terms(query, &mut terms);
    let mut suggestions = Vec::new();
    for (field, term) in terms.into_iter().take(MAX_WORDS) {
        let term_query =
            Query::Match { field: field.clone(), pattern: Pattern::Term(term.to_owned()) };
        if searched.count(&term_query)? > 0 {
            continue;
        }
        let mut spellings = searched.similar_words(field, term)?.words;
        spellings.sort_by_cached_key(|(word, _)| {
            strsim::osa_distance(&word.to_lowercase(), &term.to_lowercase())
        });
        for (word, _) in spellings.into_iter().take(SPELLINGS_PER_WORD) {
            let mut form = typed.to_form();
            for name in [field.name(), "full"] {
                if let Some(text) = form.field_mut(name)
                    && let Some(range) = find_word(text, term)
                {
                    text.replace_range(range, &word);
                    suggestions.push(Suggestion { word, form });
                    break;
                }
            }
        }
    }
    Ok(suggestions)
}

/// Collects the words that `query` asks for, each after its field.
fn wanted_terms<'q>(query: &'q Query, wanted: &mut Vec<(&'q Field, &'q str)>) {
    let (field, terms) = match query {
        Query::List(clauses) => {
            let clauses = clauses.iter().filter(|clause| clause.occur != Occur::MustNot);
            return clauses.for_each(|clause| wanted_terms(&clause.query, wanted));
        }
        Query::Boost(query, _) => return wanted_terms(query, wanted),
        Query::Match { field, pattern: Pattern::Term(term) } => (field, std::slice::from_ref(term)),
        Query::Match { field, pattern: Pattern::Phrase { terms, .. } }
        | Query::Compound { field, parts: terms, .. } => (field, &terms[..]),
        _ => return,
    };
    if matches!(field, Field::Full | Field::Defs | Field::Refs) {
        let words = terms.iter().filter(|term| (3..=100).contains(&term.len()));
        wanted.extend(words.map(|term| (field, &term[..])));
    }
}

/// Where `text` has `word` as a whole, in any ASCII case.
fn find_word(text: &str, word: &str) -> Option<Range<usize>> {
    let start = whole_words(&text.to_ascii_lowercase(), &word.to_ascii_lowercase()).next()?;
    Some(start..start + word.len())
}

/// The offsets at which `word` occurs in `text` as a whole word.
pub(crate) fn whole_words(text: &str, word: &str) -> impl Iterator<Item = usize> {
    let starts = text.match_indices(word).map(|(start, _)| start);
    starts.filter(|&start| {
        !text[..start].ends_with(is_word) && !text[start + word.len()..].starts_with(is_word)
    })
}
