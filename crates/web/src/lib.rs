//! The web front: pages, OpenGrok's REST API, our own, `/mcp`, and the route behind `--server`.
//!
//! [`Server`] listens, and `router.rs` has what every request passes through. A handler reaches the
//! index only through a `View`, which fixes the state and the projects that the request sees, and
//! calls the service off the async threads.

mod access;
mod address;
mod api;
mod base;
mod connections;
mod download;
mod error;
mod health;
mod mcp;
mod messages;
mod metrics;
mod opengrok;
mod origins;
mod pages;
mod params;
mod remote;
mod router;
mod scheduler;
mod search;
mod server;
mod signals;
mod site;
mod view;
mod webhooks;

pub use access::AdminToken;
pub use access::log::AccessLog;
pub use base::Base;
use error::{Error, Result};
pub use origins::{AllowedOrigin, HostName};
use params::Params;
pub use router::routes;
pub use server::Server;
pub use site::{Settings, Site};
use view::View;

/// Routes, as seen from the base path.
pub type Router = axum::Router<std::sync::Arc<Site>>;
pub use webhooks::WebhookReceiver;
