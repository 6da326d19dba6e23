//! Why a text is not a query.

use crate::Field;

/// A text that is not a query. `Display` gives the message alone.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    /// The category, which decides whether the text can be searched literally instead.
    pub kind: ErrorKind,
    /// What is wrong and what to do about it.
    pub message: String,
    /// The byte offset of the error: a character boundary, at most the text's length.
    pub position: usize,
    /// The field of a [`Form`](crate::Form) that `position` is in.
    pub form_field: Option<Field>,
}

/// The kinds of [`ParseError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text breaks the grammar or holds no token. Most often it is pasted code, so this is
    /// the one kind that [`Form::parse_or_literal`](crate::Form::parse_or_literal) recovers from.
    Grammar,
    /// A field has a value that it cannot take, or a regex is invalid.
    Value,
    /// There is nothing but whitespace.
    Empty,
    /// Groups are nested too deeply.
    TooDeep,
    /// The text is too long, or has too many terms.
    TooLong,
}

impl ParseError {
    pub(crate) fn new(kind: ErrorKind, position: usize, message: impl Into<String>) -> ParseError {
        ParseError { kind, message: message.into(), position, form_field: None }
    }

    pub(crate) fn grammar(position: usize, message: impl Into<String>) -> ParseError {
        ParseError::new(ErrorKind::Grammar, position, message)
    }

    pub(crate) fn value(position: usize, message: impl Into<String>) -> ParseError {
        ParseError::new(ErrorKind::Value, position, message)
    }

    pub(crate) fn empty() -> ParseError {
        ParseError::new(ErrorKind::Empty, 0, "the query is empty; type a word to search for")
    }

    pub(crate) fn no_tokens() -> ParseError {
        let message = "the query holds no searchable token; use text:\"...\" to find exact text";
        ParseError::grammar(0, message)
    }

    /// Two lines: `text`, the one that failed to parse, and a caret under the error. Of a long text
    /// it shows only the part around that.
    pub fn pointer(&self, text: &str) -> String {
        const MARGIN: usize = 200;
        let column = text.char_indices().take_while(|&(at, _)| at < self.position).count();
        let first = column.saturating_sub(MARGIN);
        let shown = String::from_iter(text.chars().skip(first).take(2 * MARGIN));
        format!("{}\n{}^", shown.replace(char::is_control, " "), " ".repeat(column - first))
    }
}
