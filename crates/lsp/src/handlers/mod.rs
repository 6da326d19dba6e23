//! A function for each request of the protocol.

mod calls;
mod goto;
mod hover;
mod symbols;
mod types;

use gen_lsp_types::{self as lsp, Request, TextDocumentPositionParams};
use lsp_server::ErrorCode;
use serde_json::Value;
use srcdex_api::navigation::{Resolution, Symbol};

use crate::client::{Failure, Result};
use crate::context::{Context, Lookup};

type Handler = Box<dyn Fn(&Context<'_>, Value) -> Result<Value>>;

/// What answers the requests of this method.
pub fn find(method: &str) -> Option<Handler> {
    on::<lsp::DefinitionRequest>(method, goto::definition)
        .or(on::<lsp::DeclarationRequest>(method, goto::declaration))
        .or(on::<lsp::ReferencesRequest>(method, goto::references))
        .or(on::<lsp::HoverRequest>(method, hover::hover))
        .or(on::<lsp::DocumentSymbolRequest>(method, symbols::of_document))
        .or(on::<lsp::WorkspaceSymbolRequest>(method, symbols::of_workspace))
        .or(on::<lsp::CallHierarchyPrepareRequest>(method, calls::prepare))
        .or(on::<lsp::CallHierarchyIncomingCallsRequest>(method, calls::incoming))
        .or(on::<lsp::CallHierarchyOutgoingCallsRequest>(method, calls::outgoing))
        .or(on::<lsp::ImplementationRequest>(method, types::implementations))
        .or(on::<lsp::TypeHierarchyPrepareRequest>(method, types::prepare))
        .or(on::<lsp::TypeHierarchySupertypesRequest>(method, types::supertypes))
        .or(on::<lsp::TypeHierarchySubtypesRequest>(method, types::subtypes))
}

/// `answer` as a function of JSON, if `method` is that of `R`.
fn on<R: Request + 'static>(
    method: &str,
    answer: fn(&Context<'_>, R::Params) -> Result<R::Result>,
) -> Option<Handler> {
    let handler = move |context: &Context<'_>, params| {
        let params = serde_json::from_value(params)
            .map_err(|error| Failure::of(ErrorCode::InvalidParams, error))?;
        serde_json::to_value(answer(context, params)?).map_err(Failure::new)
    };
    (method == R::METHOD.as_str()).then(|| Box::new(handler) as Handler)
}

/// An item for each symbol that the name at a position may be, to start a hierarchy from.
fn prepare_hierarchy<T>(
    context: &Context<'_>,
    at: &TextDocumentPositionParams,
    item: fn(&Context<'_>, &Symbol, bool) -> T,
) -> Result<Option<Vec<T>>> {
    let Resolution { symbols, is_certain, .. } = context.resolve(at, Lookup::Definitions)?;
    let items: Vec<_> = symbols.iter().map(|symbol| item(context, symbol, is_certain)).collect();
    Ok((!items.is_empty()).then_some(items))
}

/// A guess is marked in an item's name, since some editors show nothing else of it.
fn labelled(name: &str, is_certain: bool) -> String {
    [name, if is_certain { "" } else { " (a guess)" }].concat()
}
