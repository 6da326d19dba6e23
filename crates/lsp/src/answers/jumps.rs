//! Definitions, declarations and references.

use gen_lsp_types::{
    Declaration, DeclarationParams, DeclarationResponse, Definition, DefinitionParams,
    DefinitionResponse, Location, MessageType, ReferenceParams,
};
use srcdex_navigate::{Resolution, Role};

use super::{Asker, CANDIDATES, PLACES, Result, offered};

pub fn definition(
    asker: &Asker<'_>,
    params: DefinitionParams,
) -> Result<Option<DefinitionResponse>> {
    let mut resolution = Resolution::default();
    if let Some(target) = asker.target(&params.text_document_position_params)? {
        resolution = asker.navigator.definitions(&target, CANDIDATES)?;
        asker.mention_gaps(&target)?;
    }
    Ok(Some(DefinitionResponse::Definition(Definition::LocationList(places(asker, &resolution)))))
}

pub fn declaration(
    asker: &Asker<'_>,
    params: DeclarationParams,
) -> Result<Option<DeclarationResponse>> {
    let Some(target) = asker.target(&params.text_document_position_params)? else {
        return Ok(None);
    };
    let resolution = asker.navigator.declarations(&target, CANDIDATES)?;
    asker.mention_gaps(&target)?;
    Ok(Some(DeclarationResponse::Declaration(Declaration::LocationList(places(
        asker,
        &resolution,
    )))))
}

/// An editor jumps to one place and lists several, so only a lone guess needs a word.
fn places<'a>(asker: &Asker<'a>, resolution: &Resolution<'a>) -> Vec<Location> {
    let Resolution { name, symbols, is_certain, is_cut, .. } = resolution;
    if !is_certain && *is_cut {
        let message = format_args!(
            "these are only the likeliest {} of the meanings of `{name}`",
            symbols.len()
        );
        asker.client.show(MessageType::Info, message);
    } else if !is_certain && symbols.len() == 1 {
        let message = format_args!(
            "a guess: the source does not show that this is the `{name}` that is meant"
        );
        asker.client.show(MessageType::Info, message);
    }
    offered(resolution).map(|symbol| asker.location(&symbol.location)).collect()
}

pub fn references(asker: &Asker<'_>, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
    let Some(target) = asker.target(&params.text_document_position_params)? else {
        return Ok(None);
    };
    let found = asker.navigator.references(&target, PLACES)?;
    let mut references = found.references;
    if !params.context.include_declaration {
        references.retain(|own| !matches!(own.role, Role::Definition | Role::Declaration));
    }
    let name = &found.name;
    let all = references.len();
    let unresolved = references.iter().filter(|own| own.role == Role::Unresolved).count();
    if found.symbol.is_none() && all > 0 {
        let message =
            format_args!("the source does not show which `{name}` this is, so all are listed");
        asker.client.show(MessageType::Info, message);
    } else if unresolved > 0 {
        let message =
            format_args!("{unresolved} of these {all} references may mean another `{name}`");
        asker.client.show(MessageType::Info, message);
    }
    asker.mention_limits(&target, "references", found.unread_files > 0)?;
    Ok(Some(references.iter().map(|own| asker.location(&own.location)).collect()))
}
