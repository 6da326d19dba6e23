//! `/mcp`: the tools for coding agents, over Streamable HTTP.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::header;
use axum::response::Response;
use srcdex_engine::Index;
use srcdex_mcp::{Call, Failure, ProjectPaths};

use crate::{Result, View, origins};

/// The protocol demands a refusal of any `Origin` that is not allowed. No page of ours asks here.
pub async fn answer(view: View, request: Request) -> Result<Response> {
    if let Some(origin) = request.headers().get(header::ORIGIN)
        && origins::allowed(&view.site, origin).is_none()
    {
        return Err(origins::refusal(request.headers()));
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
        let is_early = view.index().is_err() && view.is_indexing();
        Err(Failure(error.message + if is_early { "; call again in some seconds" } else { "" }))
    })
}
