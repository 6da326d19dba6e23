//! What one typed word or phrase means in a field that is made of tokens.

use srcdex_syntax::words;

use super::lexer::{Token, escaped_chars, unescape};
use crate::matcher::MAX_EDITS;
use crate::{Clause, Field, Occur, ParseError, Pattern, Query, tokens};

/// An ordinary term, already unescaped: the AND of its tokens.
pub(super) fn term(field: &Field, spelling: &str) -> Option<Query> {
    if *field == Field::Hist && tokens::may_be_commit_id(spelling) {
        let pattern = Pattern::Term(spelling.to_ascii_lowercase());
        return Some(Query::Match { field: Field::Hist, pattern });
    }
    let mut parts = tokens::terms(field, spelling);
    parts.retain(|part| !part.is_empty());
    let query = match parts.as_slice() {
        [] => return None,
        [only]
            if field.is_folded()
                || *only == crate::composed(spelling)
                    && !only.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            Query::Match { field: field.clone(), pattern: Pattern::Term(only.clone()) }
        }
        _ => {
            let spelling = spelling.to_owned();
            Query::Compound { field: field.clone(), spelling, parts, inline: false }
        }
    };
    Some(or_extension(field, spelling, query))
}

/// A quoted text, already unescaped.
pub(super) fn phrase(field: &Field, text: &str, slop: u32) -> Option<Query> {
    let terms = tokens::terms(field, text);
    if terms.len() < 2 {
        return term(field, text.trim());
    }
    let query = Query::Match { field: field.clone(), pattern: Pattern::Phrase { terms, slop } };
    Some(or_extension(field, text, query))
}

/// A path term with a leading dot is a hidden file's name, as `query` has it, or else an
/// extension, whose dot is a token of its own.
fn or_extension(field: &Field, text: &str, query: Query) -> Query {
    let starts_name = |rest: &&str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let extension = text.strip_prefix('.').filter(starts_name);
    let (Field::Path, Some(extension)) = (field, extension) else { return query };
    let terms = std::iter::once(".".to_owned()).chain(tokens::terms(field, extension)).collect();
    let phrase = Query::Match { field: Field::Path, pattern: Pattern::Phrase { terms, slop: 0 } };
    Query::List([query, phrase].map(|query| Clause { occur: Occur::Should, query }).into())
}

pub(super) fn wildcard(field: &Field, token: Token<'_>) -> Result<Pattern, ParseError> {
    let mut wildcard = String::new();
    for (c, is_escaped) in escaped_chars(token.text, token.start)? {
        if is_escaped && matches!(c, '*' | '?' | '\\') {
            wildcard.push('\\');
        }
        wildcard.push(c);
    }
    Ok(Pattern::Wildcard(fold_for(field, wildcard)))
}

pub(super) fn fuzzy(
    field: &Field,
    word: Token<'_>,
    tilde: Token<'_>,
) -> Result<Pattern, ParseError> {
    let term = fold_for(field, unescape(word.text, word.start)?);
    let edits = match distance(tilde)? {
        None => MAX_EDITS,
        Some(edits) if edits.fract() == 0.0 => edits as u8,
        // Lucene's similarity syntax: the share of the term that must stay the same.
        Some(share) if share < 1.0 => {
            ((1.0 - f64::from(share)) * term.chars().count() as f64) as u8
        }
        Some(_) => return Err(bad_distance(tilde)),
    };
    Ok(Pattern::Fuzzy { term, edits: edits.min(MAX_EDITS) })
}

pub(super) fn slop(tilde: Token<'_>) -> Result<u32, ParseError> {
    Ok(distance(tilde)?.map_or(0, |moves| moves as u32))
}

/// The number after `~`. As in Lucene, anything else there counts as no number.
fn distance(tilde: Token<'_>) -> Result<Option<f32>, ParseError> {
    match tilde.text[1..].parse::<f32>() {
        Ok(number) if number < 0.0 => Err(bad_distance(tilde)),
        parsed => Ok(parsed.ok().filter(|number| number.is_finite())),
    }
}

fn bad_distance(tilde: Token<'_>) -> ParseError {
    let message = r"`~` takes a whole number, as in a~1; write \~ for the character";
    ParseError::grammar(tilde.start, message)
}

/// Terms of `full` are folded later, by [`crate::case`].
pub(super) fn fold_for(field: &Field, text: String) -> String {
    let text = crate::composed(&text);
    if field.is_folded() && *field != Field::Full { words::fold(&text) } else { text }
}
