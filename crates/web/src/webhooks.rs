//! `/webhook`: a forge says that something has changed. Its signature is its only credential.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};

use crate::view::run_blocking;
use crate::{Error, Result, Site};

pub const ROUTE: &str = "/webhook";

/// Takes a way to read a delivery's headers, and its body. Returns whether it is authentic.
pub type WebhookReceiver = Box<
    dyn Fn(&dyn Fn(&str) -> Option<String>, &[u8]) -> srcdex_access::Result<bool> + Send + Sync,
>;

pub async fn receive(
    State(site): State<Arc<Site>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<StatusCode> {
    let outcome = run_blocking(move || {
        let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.to_owned());
        (site.settings.webhooks)(&header, &body)
    });
    match outcome.await? {
        Ok(true) => Ok(StatusCode::ACCEPTED),
        Ok(false) => {
            Err(Error::new(StatusCode::FORBIDDEN, "no forge's webhook secret fits this delivery"))
        }
        Err(reason) => {
            tracing::warn!("a webhook failed: {reason}");
            Err(Error::unavailable("the webhook failed; the server's log says why"))
        }
    }
}
