//! Query text to tree.

mod added;
mod grammar;
mod lexer;
mod meant;
mod terms;

pub(crate) use self::added::{check_regex, parse_regex};
use self::grammar::Dialect;
pub(crate) use self::meant::{MANY_TERMS, Style};
use crate::{ErrorKind, Field, ParseError, Query, case};

const MAX_BYTES: usize = 32 << 10;

/// Parses a query in Lucene's grammar, as the form's `full` field takes it.
pub fn parse(text: &str) -> Result<Query, ParseError> {
    if text.trim().is_empty() {
        return Err(ParseError::empty());
    }
    parse_field(&Field::Full, text)?.ok_or_else(ParseError::no_tokens)
}

/// Parses what was typed in the form field `field`. `None` if no clause has a token.
pub(crate) fn parse_field(field: &Field, text: &str) -> Result<Option<Query>, ParseError> {
    check_length(text)?;
    let (mut query, _) = grammar::parse(text, field, Dialect::Lucene)?;
    query.iter_mut().for_each(|query| case::fold_terms(query, false));
    Ok(query)
}

/// Parses what was typed in a search box. Its words are not folded yet.
pub(crate) fn parse_as_meant(text: &str) -> Result<(Query, Style), ParseError> {
    let (query, style) = grammar::parse(text, &Field::Full, Dialect::SearchBox)?;
    Ok((query.ok_or_else(ParseError::no_tokens)?, style))
}

/// The same, with Lucene's meaning of the slashes in a regex and in a `path:`.
pub(crate) fn parse_with_lucene_slashes(text: &str) -> Option<Query> {
    grammar::parse(text, &Field::Full, Dialect::SearchBoxWithLuceneSlashes).ok()?.0
}

pub(crate) fn check_length(text: &str) -> Result<(), ParseError> {
    if text.len() > MAX_BYTES {
        let message = format!("the query is longer than {MAX_BYTES} bytes; shorten it");
        return Err(ParseError::new(ErrorKind::TooLong, 0, message));
    }
    Ok(())
}

/// Whether `text` starts with a known field and its value, perhaps after a sign or a bracket.
pub(crate) fn starts_with_field(text: &str) -> bool {
    let Some((name, value)) = text.trim_start_matches(['+', '-', '!', '(']).split_once(':') else {
        return false;
    };
    lexer::is_known_field(name) && value.starts_with(|c: char| !c.is_whitespace())
}

/// Whether all of `text` is one regex between slashes.
pub(crate) fn is_between_slashes(text: &str) -> bool {
    text.len() > 2 && text.starts_with('/') && lexer::delimited_length(text) == Some(text.len())
}

/// The literal query for `text` in the form field `field`, for when it breaks the grammar.
pub(crate) fn literal(field: &Field, text: &str) -> Option<Query> {
    match field {
        Field::Full => Some(Query::Text(text.to_owned())),
        _ => terms::term(field, text.trim()),
    }
}
