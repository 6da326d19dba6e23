//! The call hierarchy, a level at a time.

use bstr::ByteSlice;
use gen_lsp_types::{
    CallHierarchyIncomingCall, CallHierarchyIncomingCallsParams, CallHierarchyItem,
    CallHierarchyOutgoingCall, CallHierarchyOutgoingCallsParams, CallHierarchyPrepareParams,
    SymbolKind,
};
use srcdex_navigate::{Call, Location, Symbol, Target};

use super::{Context, MAX_LOCATIONS, Result, labelled, name_range, whole_range};
use crate::kinds;

pub fn prepare(
    context: &Context<'_>,
    params: CallHierarchyPrepareParams,
) -> Result<Option<Vec<CallHierarchyItem>>> {
    context.items(&params.text_document_position_params, item)
}

pub fn incoming(
    context: &Context<'_>,
    params: CallHierarchyIncomingCallsParams,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    let Some(target) = target_of(context, &params.item)? else { return Ok(None) };
    let tree = context.navigator.callers(&target, 1, MAX_LOCATIONS)?;
    let mut calls = Vec::new();
    context.report_limits(&target, "calls", tree.is_cut)?;
    let is_one_file = |a: &Location<'_>, b: &Location<'_>| {
        (a.position.project.name(), &a.position.path)
            == (b.position.project.name(), &b.position.path)
    };
    for Call { function, sites, is_certain, .. } in &tree.calls {
        // The ranges have no file of their own, so each file needs an item.
        for sites in sites.chunk_by(is_one_file) {
            let from = match function {
                Some(function) if is_one_file(&function.location, &sites[0]) => {
                    item(context, function, *is_certain)
                }
                _ => {
                    let name = labelled(&sites[0].position.path.to_str_lossy(), *is_certain);
                    item_at(context, &sites[0], name, SymbolKind::File)
                }
            };
            calls.push(CallHierarchyIncomingCall {
                from,
                from_ranges: sites.iter().map(name_range).collect(),
            });
        }
    }
    Ok(Some(calls))
}

pub fn outgoing(
    context: &Context<'_>,
    params: CallHierarchyOutgoingCallsParams,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    let Some(target) = target_of(context, &params.item)? else { return Ok(None) };
    let tree = context.navigator.callees(&target, 1, MAX_LOCATIONS)?;
    context.report_limits(&target, "calls", tree.is_cut)?;
    let calls =
        tree.calls.iter().filter_map(|Call { name, function, sites, is_certain, .. }| {
            let to = match function {
                Some(function) => item(context, function, *is_certain),
                None => item_at(
                    context,
                    sites.first()?,
                    format!("{name} (not indexed)"),
                    SymbolKind::Function,
                ),
            };
            Some(CallHierarchyOutgoingCall {
                to,
                from_ranges: sites.iter().map(name_range).collect(),
            })
        });
    Ok(Some(calls.collect()))
}

/// A file's item stands at a call, which is not what it names.
fn target_of<'a>(context: &Context<'a>, item: &CallHierarchyItem) -> Result<Option<Target<'a>>> {
    if item.kind == SymbolKind::File {
        Ok(None)
    } else {
        context.target_at(&item.uri, item.selection_range.start)
    }
}

fn item<'a>(context: &Context<'a>, symbol: &Symbol<'a>, is_certain: bool) -> CallHierarchyItem {
    CallHierarchyItem {
        detail: symbol.container.clone(),
        range: whole_range(symbol),
        ..item_at(context, &symbol.location, labelled(&symbol.name, is_certain), kinds::of(symbol))
    }
}

fn item_at<'a>(
    context: &Context<'a>,
    location: &Location<'a>,
    name: String,
    kind: SymbolKind,
) -> CallHierarchyItem {
    let uri = context.uri(&location.position);
    let range = name_range(location);
    CallHierarchyItem {
        name,
        kind,
        uri,
        range,
        selection_range: range,
        detail: None,
        tags: None,
        data: None,
    }
}
