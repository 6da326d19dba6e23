//! A thin reader of one published state of an index, and what reading and writing one share.
//!
//! An [`Index`] gives its [`Project`]s and their [`File`]s, within a restriction and a budget.
//! Searching, history and indexing are built on it, each in a crate of its own.

pub mod analyse;
mod error;
pub mod file_traits;
pub mod gaps;
mod includes;
mod index;
mod key;
pub mod layout;
pub mod mirrors;
pub mod parallel;
mod project;
mod revisions;
pub mod rules;
mod scope;
mod selection;
mod status;
pub mod symlinks;
pub mod text;
mod visibility;
mod withheld;

pub use error::{Error, PatternError, Result};
pub use index::{Content, Index};
pub use project::{File, FileId, Project, Subtree};
pub use revisions::{HEAD, RevisionPattern};
pub use scope::RepositoryCopies;
pub use selection::SelectedRevisions;
pub use visibility::Visibility;
