//! The service on an index of this machine.
//!
//! [`Local`] answers requests from one published state of an index. [`LocalHost`] follows the
//! published states for a process that outlives updates, and supervises its [`Indexer`].

mod causes;
mod completion;
mod files;
mod folders;
mod follow;
mod grant;
mod grep;
mod history;
mod host;
mod indexer;
mod jobs;
mod left_out;
mod local;
mod navigation;
mod path_filter;
mod reading;
mod scope;
mod search;
mod spelling;
mod status;
mod target;

pub use host::LocalHost;
pub use indexer::{Indexer, Reporter};
pub use local::Local;
pub use path_filter::file_types;
