//! Searching an index, and reading its files. Each job has a type that borrows the index:
//!
//! - [`Searcher`] answers the query language, and [`Grep`] finds the lines that ripgrep would.
//! - [`Completer`] suggests words, and [`find_paths`] matches paths fuzzily.
//! - [`FileReader`] gives folders, and a file's bytes, highlighted lines and outline.
//! - [`NameLookup`] finds the files that mention a name.

mod completion;
mod files;
mod finder;
mod grep;
mod lookup;
mod names;
mod pattern;
mod searcher;
mod token_predicate;
mod work;

pub use completion::{Completer, Words};
pub use files::{FileBytes, FileReader, Passage, occurrences_in_bytes, view_bytes};
pub use finder::find_paths;
pub use grep::Grep;
pub use names::{Mention, NameHit, NameLookup, unqualified};
pub use pattern::Pattern;
pub use searcher::{Ranking, ScoredFile, Search, Searcher, shards};
