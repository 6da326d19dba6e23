//! A function for each request of the protocol.

mod calls;
mod goto;
mod hover;
mod items;
mod symbols;
mod types;

use lsp_server::ErrorCode;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::client::{Failure, Result};
use crate::context::Context;

type Handler = Box<dyn Fn(&Context<'_>, Value) -> Result<Value>>;

/// What answers the requests of this method.
pub fn find(method: &str) -> Option<Handler> {
    Some(match method {
        "textDocument/definition" => handler(goto::definitions),
        "textDocument/declaration" => handler(goto::declarations),
        "textDocument/references" => handler(goto::references),
        "textDocument/hover" => handler(hover::hover),
        "textDocument/documentSymbol" => handler(symbols::of_document),
        "workspace/symbol" => handler(symbols::of_workspace),
        "textDocument/prepareCallHierarchy" => handler(items::prepare),
        "callHierarchy/incomingCalls" => handler(calls::incoming),
        "callHierarchy/outgoingCalls" => handler(calls::outgoing),
        "textDocument/implementation" => handler(types::implementations),
        "textDocument/prepareTypeHierarchy" => handler(items::prepare),
        "typeHierarchy/supertypes" => handler(types::supertypes),
        "typeHierarchy/subtypes" => handler(types::subtypes),
        _ => return None,
    })
}

/// `answer` as a function of JSON. Its parameters need only the fields that it reads.
fn handler<P: DeserializeOwned + 'static, R: Serialize + 'static>(
    answer: fn(&Context<'_>, &P) -> Result<R>,
) -> Handler {
    Box::new(move |context, params| {
        let params = serde_json::from_value(params)
            .map_err(|error| Failure::of(ErrorCode::InvalidParams, error))?;
        serde_json::to_value(answer(context, &params)?).map_err(Failure::new)
    })
}
