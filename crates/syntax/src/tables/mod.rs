//! The languages that a table of comments, strings and keywords describes.
//!
//! A language is one row in [`rows`], with an unused code, and one fixture in the tests. The row's
//! [`Lexicon`] lists its comments and literals as [`rule::Rule`]s, which the one [`lexer`] follows.
//! A literal that no delimiters describe is a function in [`literals`]. Definitions come from a
//! grammar, from Universal Ctags, or from a recogniser in [`definitions`].

mod bytes;
mod columns;
mod definitions;
mod heredoc;
mod lexer;
mod lexicon;
mod literals;
mod operands;
mod php;
pub(crate) mod rows;
mod rule;
pub(crate) mod sniff;

pub(crate) use lexer::nested_end;
pub(crate) use lexicon::{Lexicon, LexiconTables};
