//! Bases, derived types and overrides.

use gen_lsp_types::{Location, TextDocumentPositionParams};
use srcdex_api::navigation::{Hierarchy, Relative};

use super::items::{Item, ItemParams, item};
use crate::client::Result;
use crate::context::{Context, Lookup};

/// What derives from a type or overrides a method, at any distance.
pub fn implementations(
    context: &Context<'_>,
    at: &TextDocumentPositionParams,
) -> Result<Option<Vec<Location>>> {
    let resolution = context.resolve(at, Lookup::Definitions)?;
    let Some(symbol) = resolution.symbols.first() else { return Ok(None) };
    if !resolution.is_certain {
        let name = &resolution.name;
        let message = format!("a guess: `{name}` is taken to be `{}`", symbol.qualified_name);
        context.client.inform(message);
    }
    let hierarchy = context.service.hierarchy(&context.question(symbol.target()))?;
    context.report_limits("implementations", hierarchy.is_cut, &hierarchy.caveats);
    let list = hierarchy.below.iter().map(|relative| context.location(&relative.symbol.location));
    Ok(Some(list.collect()))
}

pub fn supertypes(context: &Context<'_>, params: &ItemParams) -> Result<Vec<Item>> {
    let hierarchy = hierarchy_of(context, &params.item)?;
    context.report_caveats(&hierarchy.caveats);
    Ok(direct_items(context, &hierarchy.above))
}

pub fn subtypes(context: &Context<'_>, params: &ItemParams) -> Result<Vec<Item>> {
    let hierarchy = hierarchy_of(context, &params.item)?;
    context.report_limits("derived types", hierarchy.is_cut, &hierarchy.caveats);
    Ok(direct_items(context, &hierarchy.below))
}

fn hierarchy_of(context: &Context<'_>, item: &Item) -> Result<Hierarchy> {
    match context.question_at(&item.uri, item.selection_range.start)? {
        Some(question) => Ok(context.service.hierarchy(&question)?),
        None => Ok(Hierarchy::default()),
    }
}

fn direct_items(context: &Context<'_>, relatives: &[Relative]) -> Vec<Item> {
    let direct = relatives.iter().filter(|relative| relative.distance == 1);
    direct.map(|relative| item(context, &relative.symbol, true)).collect()
}
