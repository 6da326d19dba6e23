//! A language server on standard input and output.
//!
//! One thread reads messages, so it can cancel a request at any time. Another applies edits and
//! answers requests, in the order in which they came. A third shows what the indexer is doing.

mod client;
mod context;
mod documents;
mod handlers;
mod kinds;
mod progress;
mod server;
mod text;
mod uris;
mod worker;
mod workspace;

pub use server::{Ending, serve};
