//! Bases, derived types and overrides.

use gen_lsp_types::{
    Definition, ImplementationParams, ImplementationResponse, MessageType, TypeHierarchyItem,
    TypeHierarchyPrepareParams, TypeHierarchySubtypesParams, TypeHierarchySupertypesParams,
};
use srcdex_navigate::{Hierarchy, Relative, Symbol};

use super::{Asker, PLACES, Result, labelled, name_range, whole_range};
use crate::kinds;

/// What derives from a type or overrides a method, at any distance.
pub fn implementations(
    asker: &Asker<'_>,
    params: ImplementationParams,
) -> Result<Option<ImplementationResponse>> {
    let resolution = asker.resolve(&params.text_document_position_params)?;
    let Some(symbol) = resolution.symbols.first() else { return Ok(None) };
    if !resolution.is_certain {
        let message = format_args!(
            "a guess: `{}` is taken to be `{}`",
            resolution.name,
            symbol.qualified_name()
        );
        asker.client.show(MessageType::Info, message);
    }
    let hierarchy = asker.navigator.hierarchy(&symbol.target(), PLACES)?;
    asker.mention_limits(&symbol.target(), "implementations", hierarchy.is_cut)?;
    let places = hierarchy.below.iter().map(|own| asker.location(&own.symbol.location));
    Ok(Some(ImplementationResponse::Definition(Definition::LocationList(places.collect()))))
}

pub fn prepare(
    asker: &Asker<'_>,
    params: TypeHierarchyPrepareParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    asker.items(&params.text_document_position_params, item)
}

pub fn above(
    asker: &Asker<'_>,
    params: TypeHierarchySupertypesParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    Ok(Some(nearest(asker, &hierarchy(asker, &params.item)?.above)))
}

pub fn below(
    asker: &Asker<'_>,
    params: TypeHierarchySubtypesParams,
) -> Result<Option<Vec<TypeHierarchyItem>>> {
    let hierarchy = hierarchy(asker, &params.item)?;
    if let Some(root) = &hierarchy.root {
        asker.mention_limits(&root.target(), "derived types", hierarchy.is_cut)?;
    }
    Ok(Some(nearest(asker, &hierarchy.below)))
}

fn hierarchy<'a>(asker: &Asker<'a>, item: &TypeHierarchyItem) -> Result<Hierarchy<'a>> {
    let Some(target) = asker.target_at(&item.uri, item.selection_range.start)? else {
        return Ok(Hierarchy::default());
    };
    Ok(asker.navigator.hierarchy(&target, PLACES)?)
}

fn nearest<'a>(asker: &Asker<'a>, relatives: &[Relative<'a>]) -> Vec<TypeHierarchyItem> {
    relatives
        .iter()
        .filter(|own| own.distance == 1)
        .map(|own| item(asker, &own.symbol, true))
        .collect()
}

fn item<'a>(asker: &Asker<'a>, symbol: &Symbol<'a>, is_certain: bool) -> TypeHierarchyItem {
    TypeHierarchyItem {
        name: labelled(&symbol.name, is_certain),
        kind: kinds::of(symbol),
        detail: symbol.container.clone(),
        uri: asker.uri(&symbol.location.position),
        range: whole_range(symbol),
        selection_range: name_range(&symbol.location),
        tags: None,
        data: None,
    }
}
