//! `/mcp`: the tools for coding agents, over Streamable HTTP.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use srcdex_engine::Index;
use srcdex_mcp::{Call, Failure, ProjectPaths};

use crate::{Error, Result, View, origins};

/// The protocol demands a refusal of any `Origin` that is not allowed. No page of ours asks here.
pub async fn answer(view: View, request: Request) -> Result<Response> {
    let headers = request.headers();
    if let Some(origin) = headers.get(header::ORIGIN) {
        if origins::allowed(&view.site, origin).is_none() {
            let origin = String::from_utf8_lossy(origin.as_bytes());
            let message = format!("`{origin}` may not ask here; if it should, add it with --cors");
            return Err(Error::new(StatusCode::FORBIDDEN, message));
        }
        // Before a browser posts JSON to another site, it asks whether it may.
        if request.method() == Method::OPTIONS {
            let wanted = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
            let granted = wanted.map(|names| [(header::ACCESS_CONTROL_ALLOW_HEADERS, names)]);
            let methods = [(header::ACCESS_CONTROL_ALLOW_METHODS, "POST")];
            return Ok((StatusCode::NO_CONTENT, granted, methods).into_response());
        }
    }
    let runner = Arc::new(move |call| Box::pin(run(view.clone(), call)) as _);
    Ok(srcdex_mcp::answer_http(request, runner).await)
}

/// A server that is busy, late or without an index fails the tool, so that the model learns why.
async fn run(view: View, call: Call) -> srcdex_mcp::Result<String> {
    let is_search = call.is_search();
    let work = move |index: &Index| Ok(call.run(index, &ProjectPaths(index)));
    let outcome = if is_search { view.run_search(work).await } else { view.run(work).await };
    outcome.unwrap_or_else(|error| {
        let is_early = view.index().is_err() && view.site.indexing.status().running.is_some();
        Err(Failure(error.message + if is_early { "; call again in some seconds" } else { "" }))
    })
}
