//! The web front: pages, OpenGrok's REST API and our own.
//!
//! [`Server`] listens, and keeps the index up to date on a thread of its own. A handler reaches the
//! index only through [`View`], which fixes the state that the request sees and runs the engine off
//! the async threads.

mod access;
pub mod address;
mod api;
mod completion;
mod connections;
pub mod error;
mod folders;
mod health;
pub mod indexing;
mod mcp;
mod messages;
mod metrics;
mod opengrok;
mod origins;
mod pages;
pub mod params;
mod router;
mod scheduler;
pub mod search;
mod server;
mod signals;
pub mod site;
pub mod view;

pub use access::AdminToken;
pub use access::log::AccessLog;
pub use address::{Address, Target};
pub use error::{Error, Result};
pub use origins::{AllowedOrigin, HostName};
pub use params::Params;
pub use router::routes;
pub use server::Server;
pub use site::{Settings, Site};
pub use view::{Base, View};

/// Routes, as seen from the base path.
pub type Router = axum::Router<std::sync::Arc<Site>>;

/// Nothing that a lock here guards is left half changed by a panic.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
