//! The call hierarchy, a level at a time.

use bstr::ByteSlice;
use gen_lsp_types::{
    CallHierarchyIncomingCall as Incoming, CallHierarchyOutgoingCall as Outgoing, SymbolKind,
};
use srcdex_api::navigation::{Call, CallRequest, Direction};

use super::items::{Item, ItemParams, item, item_at, labelled};
use crate::client::Result;
use crate::context::Context;
use crate::text::name_range;

pub fn incoming(context: &Context<'_>, params: &ItemParams) -> Result<Option<Vec<Incoming>>> {
    let Some(calls) = calls_of(context, &params.item, Direction::Callers)? else { return Ok(None) };
    let mut incoming = Vec::new();
    for Call { function, sites, is_certain, through, .. } in calls {
        // The ranges have no file of their own, so each file needs an item.
        for sites in sites.chunk_by(|a, b| a.position.file == b.position.file) {
            let file = &sites[0].position.file;
            let mut from = match &function {
                Some(function) if function.location.position.file == *file => {
                    item(context, function, is_certain)
                }
                _ => {
                    let name = labelled(&file.path.to_str_lossy(), is_certain);
                    item_at(context, &sites[0], name, SymbolKind::File)
                }
            };
            from.name.extend(through.as_ref().map(|method| format!(" (through {method})")));
            let from_ranges = sites.iter().map(name_range).collect();
            incoming.push(Incoming { from, from_ranges });
        }
    }
    Ok(Some(incoming))
}

pub fn outgoing(context: &Context<'_>, params: &ItemParams) -> Result<Option<Vec<Outgoing>>> {
    let Some(calls) = calls_of(context, &params.item, Direction::Callees)? else { return Ok(None) };
    let outgoing = calls.into_iter().map(|Call { name, function, sites, is_certain, .. }| {
        let to = match function {
            Some(function) => item(context, &function, is_certain),
            None => item_at(context, &sites[0], name + " (not indexed)", SymbolKind::Function),
        };
        Outgoing { to, from_ranges: sites.iter().map(name_range).collect() }
    });
    Ok(Some(outgoing.collect()))
}

fn calls_of(context: &Context<'_>, item: &Item, direction: Direction) -> Result<Option<Vec<Call>>> {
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
