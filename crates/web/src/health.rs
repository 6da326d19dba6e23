//! What a supervisor or a load balancer asks.

use axum::routing::get;

use crate::{Error, Params, Result, Router, View};

pub fn router() -> Router {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(crate::metrics::show))
        // OpenGrok's address for them.
        .route("/metrics/prometheus", get(crate::metrics::show))
}

/// With `idle`, it also waits for the indexer to have nothing left to do.
async fn ready(view: View, params: Params) -> Result<&'static str> {
    let wants_idle = params.flag("idle")?;
    if wants_idle {
        view.visitor.require_all()?;
    }
    view.service()?;
    if wants_idle && view.indexer_status().progress.is_some() {
        return Err(Error::unavailable("an update is under way"));
    }
    Ok("ready\n")
}
