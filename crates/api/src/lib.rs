//! The boundary between the fronts and the crates that answer them.
//!
//! A front (the command line, the web server, MCP or LSP) gets a [`Service`] from a [`Host`], sends
//! it requests, and prints the answers. Requests and answers are owned and serialisable, so the
//! service may run in this process or on a server. This crate does no I/O.
//!
//! Paths are bytes, relative to their project, with `/` between their parts. Lines count from 1.

#![allow(missing_docs, reason = "a field has a comment where its name does not say enough")]

mod caveats;
pub mod completion;
mod error;
mod excerpt;
pub mod files;
pub mod grep;
pub mod history;
pub mod host;
pub mod layout;
pub mod navigation;
pub mod patch;
mod rows;
mod scope;
pub mod search;
mod service;
pub mod status;

pub use caveats::{Caveats, Failure, Gap, GapKind};
pub use error::{Error, ErrorKind, Result};
pub use excerpt::Excerpt;
pub use host::Host;
pub use rows::{Row, RowLimits, Tag};
pub use scope::{FileRef, ProjectPath, Scope, WorkingFolder, is_within};
pub use service::{Budget, Service, Sink, collect};
pub use srcdex_vcs::CancelToken;
