//! The call hierarchy, a level at a time.

use bstr::ByteSlice;
use gen_lsp_types::{
    CallHierarchyIncomingCall, CallHierarchyIncomingCallsParams, CallHierarchyItem,
    CallHierarchyOutgoingCall, CallHierarchyOutgoingCallsParams, CallHierarchyPrepareParams,
    SymbolKind,
};
use srcdex_api::navigation::{Call, CallRequest, Direction, Location, Symbol};

use super::{labelled, prepare_hierarchy};
use crate::client::Result;
use crate::context::Context;
use crate::kinds;
use crate::text::{name_range, whole_range};

pub fn prepare(
    context: &Context<'_>,
    params: CallHierarchyPrepareParams,
) -> Result<Option<Vec<CallHierarchyItem>>> {
    prepare_hierarchy(context, &params.text_document_position_params, item)
}

pub fn incoming(
    context: &Context<'_>,
    params: CallHierarchyIncomingCallsParams,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    let Some(calls) = calls_of(context, &params.item, Direction::Callers)? else { return Ok(None) };
    let mut incoming = Vec::new();
    for Call { function, sites, is_certain, .. } in calls {
        // The ranges have no file of their own, so each file needs an item.
        for sites in sites.chunk_by(|a, b| a.position.file == b.position.file) {
            let file = &sites[0].position.file;
            let from = match &function {
                Some(function) if function.location.position.file == *file => {
                    item(context, function, is_certain)
                }
                _ => {
                    let name = labelled(&file.path.to_str_lossy(), is_certain);
                    item_at(context, &sites[0], name, SymbolKind::File)
                }
            };
            let from_ranges = sites.iter().map(name_range).collect();
            incoming.push(CallHierarchyIncomingCall { from, from_ranges });
        }
    }
    Ok(Some(incoming))
}

pub fn outgoing(
    context: &Context<'_>,
    params: CallHierarchyOutgoingCallsParams,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    let Some(calls) = calls_of(context, &params.item, Direction::Callees)? else { return Ok(None) };
    let outgoing = calls.into_iter().map(|Call { name, function, sites, is_certain, .. }| {
        let to = match function {
            Some(function) => item(context, &function, is_certain),
            None => item_at(context, &sites[0], name + " (not indexed)", SymbolKind::Function),
        };
        CallHierarchyOutgoingCall { to, from_ranges: sites.iter().map(name_range).collect() }
    });
    Ok(Some(outgoing.collect()))
}

fn calls_of(
    context: &Context<'_>,
    item: &CallHierarchyItem,
    direction: Direction,
) -> Result<Option<Vec<Call>>> {
    // A file's item has the position of a call, which would be taken for the called function.
    if item.kind == SymbolKind::File {
        return Ok(None);
    }
    let question = context.question_at(&item.uri, item.selection_range.start)?;
    let Some(question) = question else { return Ok(None) };
    let tree = context.service.calls(&CallRequest { question, direction, depth: 1 })?;
    context.report_limits("calls", tree.is_cut, &tree.caveats);
    Ok(Some(tree.calls))
}

fn item(context: &Context<'_>, symbol: &Symbol, is_certain: bool) -> CallHierarchyItem {
    CallHierarchyItem {
        detail: symbol.container.clone(),
        range: whole_range(symbol),
        ..item_at(context, &symbol.location, labelled(&symbol.name, is_certain), kinds::of(symbol))
    }
}

fn item_at(
    context: &Context<'_>,
    location: &Location,
    name: String,
    kind: SymbolKind,
) -> CallHierarchyItem {
    CallHierarchyItem {
        name,
        kind,
        uri: context.uri(&location.position.file),
        range: name_range(location),
        selection_range: name_range(location),
        detail: None,
        tags: None,
        data: None,
    }
}
