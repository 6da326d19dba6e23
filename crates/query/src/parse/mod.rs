//! Query text to tree.

mod added;
mod grammar;
mod lexer;
mod terms;

use crate::{ErrorKind, Field, ParseError, Query};

/// Parses a query as typed on the command line or in the form's `full` field.
pub fn parse(text: &str) -> Result<Query, ParseError> {
    if text.trim().is_empty() {
        return Err(ParseError::empty());
    }
    parse_field(&Field::Full, text)?.ok_or_else(ParseError::no_tokens)
}

/// Like [`parse`], but text that breaks the grammar, such as `foo()`, is searched for as literal
/// text. The error then comes with the query, to show as a notice.
pub fn parse_or_literal(text: &str) -> Result<(Query, Option<ParseError>), ParseError> {
    match parse(text) {
        Err(error) if error.kind == ErrorKind::Grammar => {
            Ok((Query::Text(text.to_owned()), Some(error)))
        }
        outcome => Ok((outcome?, None)),
    }
}

/// Parses what was typed in the form field `field`. `None` if no clause has a token.
pub(crate) fn parse_field(field: &Field, text: &str) -> Result<Option<Query>, ParseError> {
    grammar::parse(lexer::Lexer::new(field, text), field)
}

/// The literal query for `text` in the form field `field`, for when it breaks the grammar.
pub(crate) fn literal(field: &Field, text: &str) -> Option<Query> {
    match field {
        Field::Full => Some(Query::Text(text.to_owned())),
        _ => terms::term(field, text.trim()),
    }
}
