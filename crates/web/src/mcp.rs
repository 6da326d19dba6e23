//! `/mcp`: the tools for coding agents, over Streamable HTTP.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::header;
use axum::response::Response;
use srcdex_mcp::{Call, Failure};

use crate::view::Workload;
use crate::{Result, View, origins};

/// The protocol demands a refusal of any `Origin` that is not allowed. Our own pages never call it.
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
    let workload = if call.is_search() { Workload::Search } else { Workload::Read };
    let outcome = view.run(workload, move |service| Ok(call.run(service, None))).await;
    outcome.unwrap_or_else(|error| {
        let advice = if view.is_indexing() { "; call again in some seconds" } else { "" };
        Err(Failure(error.message + advice))
    })
}
