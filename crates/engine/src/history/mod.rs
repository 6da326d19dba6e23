//! Version history: keeping it in the index, `hist:`, logs, diffs and blame.
//!
//! The index stores each commit's text, parents and changed paths (`update`, `discover`, `ingest`),
//! which alone answer `hist:` (`matching`) and a folder's last commits (`latest`). A log takes its
//! commits from there too when that gives git's own answer (`stored_log`). Everything else is asked
//! of the repository. Paths that go in and come out are relative to the project.

mod blame;
mod checkout;
mod discover;
mod ingest;
mod latest;
mod log;
mod matching;
mod reach;
mod revision;
mod status;
mod stored_log;
mod text;
mod update;
mod vocabulary;
pub(crate) mod withheld;

pub use blame::BlameQuery;
pub use log::LogQuery;
pub(crate) use matching::HistoryHits;
pub use revision::{DiffQuery, Revision};
use srcdex_api::status::HistoryStatus;
pub(crate) use text::HistoryTest;
pub use update::HistorySummary;
pub(crate) use update::{HistoryJob, HistoryUpdate};
