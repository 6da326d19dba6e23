//! Bases, derived types and overrides.

use gen_lsp_types::{
    Definition, ImplementationParams, ImplementationResponse, TypeHierarchyItem,
    TypeHierarchyPrepareParams, TypeHierarchySubtypesParams, TypeHierarchySupertypesParams,
};
use srcdex_api::navigation::{Hierarchy, Relative, Symbol};

use super::{labelled, prepare_hierarchy};
use crate::client::Result;
use crate::context::{Context, Lookup};
use crate::kinds;
use crate::text::{name_range, whole_range};

/// What derives from a type or overrides a method, at any distance.
pub fn implementations(
    context: &Context<'_>,
    params: ImplementationParams,
) -> Result<Option<ImplementationResponse>> {
    let resolution = context.resolve(&params.text_document_position_params, Lookup::Definitions)?;
    let Some(symbol) = resolution.symbols.first() else { return Ok(None) };
    if !resolution.is_certain {
        let name = &resolution.name;
        let message = format!("a guess: `{name}` is taken to be `{}`", symbol.qualified_name);
        context.client.inform(message);
    }
    let hierarchy = context.service.hierarchy(&context.question(symbol.target()))?;
    context.report_limits("implementations", hierarchy.is_cut, &hierarchy.caveats);
    let list = hierarchy.below.iter().map(|relative| context.location(&relative.symbol.location));
    Ok(Some(ImplementationResponse::Definition(Definition::LocationList(list.collect()))))
}

pub fn prepare(
    context: &Context<'_>,
    params: TypeHierarchyPrepareParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    prepare_hierarchy(context, &params.text_document_position_params, item)
}

pub fn supertypes(
    context: &Context<'_>,
    params: TypeHierarchySupertypesParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    let hierarchy = hierarchy_of(context, &params.item)?;
    context.report_caveats(&hierarchy.caveats);
    Ok(Some(direct_items(context, &hierarchy.above)))
}

pub fn subtypes(
    context: &Context<'_>,
    params: TypeHierarchySubtypesParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    let hierarchy = hierarchy_of(context, &params.item)?;
    context.report_limits("derived types", hierarchy.is_cut, &hierarchy.caveats);
    Ok(Some(direct_items(context, &hierarchy.below)))
}

fn hierarchy_of(context: &Context<'_>, item: &TypeHierarchyItem) -> Result<Hierarchy> {
    match context.question_at(&item.uri, item.selection_range.start)? {
        Some(question) => Ok(context.service.hierarchy(&question)?),
        None => Ok(Hierarchy::default()),
    }
}

fn direct_items(context: &Context<'_>, relatives: &[Relative]) -> Vec<TypeHierarchyItem> {
    let direct = relatives.iter().filter(|relative| relative.distance == 1);
    direct.map(|relative| item(context, &relative.symbol, true)).collect()
}

fn item(context: &Context<'_>, symbol: &Symbol, is_certain: bool) -> TypeHierarchyItem {
    TypeHierarchyItem {
        name: labelled(&symbol.name, is_certain),
        kind: kinds::of(symbol),
        detail: symbol.container.clone(),
        uri: context.uri(&symbol.location.position.file),
        range: whole_range(symbol),
        selection_range: name_range(&symbol.location),
        tags: None,
        data: None,
    }
}
