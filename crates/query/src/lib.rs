//! Query text to tree, and its printed form. No I/O.
//!
//! The language is OpenGrok's with some added fields; `docs/queries.md` describes it. [`parse`] and
//! [`Form::parse`] give a [`Query`], whose `Display` is the printed form, and [`Pattern::matcher`]
//! decides which tokens of an index a pattern matches. [`interpret`] reads the text of a search box,
//! which may also be code, a regex or a question.

mod case;
mod error;
mod form;
mod literal;
mod matcher;
mod parse;
mod phrase;
mod print;
mod reading;
mod tokens;
mod tree;

pub use error::{ErrorKind, ParseError};
pub use form::Form;
pub use literal::{Literal, LiteralKind, composed, unicode_forms};
pub use matcher::{PatternError, TermMatcher};
pub use parse::parse;
pub use phrase::find_phrases;
pub use reading::{Interpretation, Interpretations, Reading, Switches, interpret};
pub use tokens::{is_history_stop_word, may_be_commit_id, path_tokens};
pub use tree::{Clause, Field, Occur, Pattern, Query, TextKind};
