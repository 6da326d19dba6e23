//! Version history: `hist:`, logs, diffs and blame.
//!
//! The index stores each commit's text, parents and changed paths, which alone answer `hist:`
//! (`matching`) and a folder's last commits (`latest`). A log takes its commits from there too when
//! that gives git's own answer (`stored_log`). Everything else is asked of the repository. Paths
//! that go in and come out are relative to the project.

mod blame;
mod checkout;
mod diff;
mod filter;
mod latest;
mod line_map;
mod links;
mod log;
mod matching;
mod prefilter;
mod reach;
mod renames;
mod revision;
mod status;
mod stored_log;
mod text;
mod vocabulary;

use srcdex_reader::Index;

pub use line_map::{MappedLines, map_lines};
pub use links::{Linker, compile_regex};
pub use matching::{HistoryHits, NO_VERSION_CONTROL};
pub use revision::{MAX_FILE_BYTES, Revision};
pub use text::{HistoryPredicate, for_each_term, searched_text};

/// Reads the history of an index's projects.
#[derive(Clone, Copy)]
pub struct History<'a> {
    index: &'a Index,
}

impl<'a> History<'a> {
    /// It keeps to the restriction and the budget of `index`.
    pub fn new(index: &'a Index) -> History<'a> {
        History { index }
    }
}
