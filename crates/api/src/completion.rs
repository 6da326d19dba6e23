//! Completing a query while it is typed.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use srcdex_query::Form;

use crate::Scope;

/// Words come from the files that the rest of the form matches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompletionRequest {
    pub scope: Scope,
    pub form: Form,
    /// The name of the field that is typed in: full, defs, refs, path, hist or type.
    pub field: String,
    /// The byte offset of the caret in that field's text.
    pub caret: usize,
    pub limit: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Completions {
    /// The bytes of the field that a completion replaces.
    pub token: Range<usize>,
    /// The name of the field that the token is a term of.
    pub field: String,
    /// The best first.
    pub choices: Vec<Completion>,
    /// Whether rare words were not looked at.
    pub is_partial: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Completion {
    pub text: String,
    pub kind: CompletionKind,
    /// For a word, about how many places have it; otherwise 0.
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CompletionKind {
    /// A word of the index.
    Word,
    /// A field's name, with its colon.
    Field,
    /// A value that the field takes, such as a language.
    Value,
}
