//! Bases, derived types and overrides.

use gen_lsp_types::{
    Definition, ImplementationParams, ImplementationResponse, MessageType, TypeHierarchyItem,
    TypeHierarchyPrepareParams, TypeHierarchySubtypesParams, TypeHierarchySupertypesParams,
};
use srcdex_navigate::{Hierarchy, Relative, Symbol};

use super::{Context, MAX_LOCATIONS, Result, labelled, name_range, whole_range};
use crate::kinds;

/// What derives from a type or overrides a method, at any distance.
pub fn implementations(
    context: &Context<'_>,
    params: ImplementationParams,
) -> Result<Option<ImplementationResponse>> {
    let resolution = context.resolve(&params.text_document_position_params)?;
    let Some(symbol) = resolution.symbols.first() else { return Ok(None) };
    if !resolution.is_certain {
        let message = format_args!(
            "a guess: `{}` is taken to be `{}`",
            resolution.name,
            symbol.qualified_name()
        );
        context.client.show(MessageType::Info, message);
    }
    let hierarchy = context.navigator.hierarchy(&symbol.target(), MAX_LOCATIONS)?;
    context.report_limits(&symbol.target(), "implementations", hierarchy.is_cut)?;
    let places = hierarchy.below.iter().map(|relative| context.location(&relative.symbol.location));
    Ok(Some(ImplementationResponse::Definition(Definition::LocationList(places.collect()))))
}

pub fn prepare(
    context: &Context<'_>,
    params: TypeHierarchyPrepareParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    context.items(&params.text_document_position_params, item)
}

pub fn supertypes(
    context: &Context<'_>,
    params: TypeHierarchySupertypesParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    Ok(Some(nearest(context, &hierarchy(context, &params.item)?.above)))
}

pub fn subtypes(
    context: &Context<'_>,
    params: TypeHierarchySubtypesParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    let hierarchy = hierarchy(context, &params.item)?;
    if let Some(root) = &hierarchy.root {
        context.report_limits(&root.target(), "derived types", hierarchy.is_cut)?;
    }
    Ok(Some(nearest(context, &hierarchy.below)))
}

fn hierarchy<'a>(context: &Context<'a>, item: &TypeHierarchyItem) -> Result<Hierarchy<'a>> {
    let Some(target) = context.target_at(&item.uri, item.selection_range.start)? else {
        return Ok(Hierarchy::default());
    };
    Ok(context.navigator.hierarchy(&target, MAX_LOCATIONS)?)
}

fn nearest<'a>(context: &Context<'a>, relatives: &[Relative<'a>]) -> Vec<TypeHierarchyItem> {
    relatives
        .iter()
        .filter(|relative| relative.distance == 1)
        .map(|relative| item(context, &relative.symbol, true))
        .collect()
}

fn item<'a>(context: &Context<'a>, symbol: &Symbol<'a>, is_certain: bool) -> TypeHierarchyItem {
    TypeHierarchyItem {
        name: labelled(&symbol.name, is_certain),
        kind: kinds::of(symbol),
        detail: symbol.container.clone(),
        uri: context.uri(&symbol.location.position),
        range: whole_range(symbol),
        selection_range: name_range(&symbol.location),
        tags: None,
        data: None,
    }
}
