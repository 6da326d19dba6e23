//! The service on an index.
//!
//! [`Local`] answers requests from one published state of an index. [`LocalHost`] follows the
//! published states for a process that outlives updates, and supervises its [`Indexer`].
//! [`sharded`] answers from several indexes on other machines.

mod causes;
mod collection;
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
pub mod sharded;
mod spelling;
mod status;
mod target;

pub use host::LocalHost;
pub use indexer::{Indexer, Reporter};
pub use local::Local;
pub use path_filter::file_types;
