//! Query text to tree, and its printed form. No I/O.
//!
//! The language is OpenGrok's with some added fields; `docs/queries.md` describes it. [`parse`] and
//! [`Form::parse`] give a [`Query`], whose `Display` is the printed form, and [`Pattern::matcher`]
//! decides which tokens of an index a pattern matches.

mod error;
mod form;
mod matcher;
mod parse;
mod phrase;
mod print;
mod tokens;
mod tree;

pub use error::{ErrorKind, ParseError};
pub use form::Form;
pub use matcher::{PatternError, TermMatcher};
pub use parse::{parse, parse_or_literal};
pub use phrase::find_phrases;
pub use tokens::{is_history_stop_word, may_be_commit_id, path_tokens};
pub use tree::{Clause, Field, Occur, Pattern, Query, TextKind};
