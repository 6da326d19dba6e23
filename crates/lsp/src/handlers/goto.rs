//! Definitions, declarations and references.

use gen_lsp_types::{
    Declaration, DeclarationParams, DeclarationResponse, Definition, DefinitionParams,
    DefinitionResponse, Location, MessageType, ReferenceParams,
};
use srcdex_navigate::{Resolution, Role};

use super::{Context, MAX_CANDIDATES, MAX_LOCATIONS, Result, candidates};

pub fn definition(
    context: &Context<'_>,
    params: DefinitionParams,
) -> Result<Option<DefinitionResponse>> {
    let mut resolution = Resolution::default();
    if let Some(target) = context.target(&params.text_document_position_params)? {
        resolution = context.navigator.definitions(&target, MAX_CANDIDATES)?;
        context.report_gaps(&target)?;
    }
    Ok(Some(DefinitionResponse::Definition(Definition::LocationList(places(context, &resolution)))))
}

pub fn declaration(
    context: &Context<'_>,
    params: DeclarationParams,
) -> Result<Option<DeclarationResponse>> {
    let Some(target) = context.target(&params.text_document_position_params)? else {
        return Ok(None);
    };
    let resolution = context.navigator.declarations(&target, MAX_CANDIDATES)?;
    context.report_gaps(&target)?;
    Ok(Some(DeclarationResponse::Declaration(Declaration::LocationList(places(
        context,
        &resolution,
    )))))
}

/// An editor jumps to one place and lists several, so only a lone guess needs a word.
fn places<'a>(context: &Context<'a>, resolution: &Resolution<'a>) -> Vec<Location> {
    let Resolution { name, symbols, is_certain, is_cut, .. } = resolution;
    if !is_certain && *is_cut {
        let message = format_args!(
            "these are only the likeliest {} of the meanings of `{name}`",
            symbols.len()
        );
        context.client.show(MessageType::Info, message);
    } else if !is_certain && symbols.len() == 1 {
        let message = format_args!(
            "a guess: the source does not show that this is the `{name}` that is meant"
        );
        context.client.show(MessageType::Info, message);
    }
    candidates(resolution).map(|symbol| context.location(&symbol.location)).collect()
}

pub fn references(context: &Context<'_>, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
    let Some(target) = context.target(&params.text_document_position_params)? else {
        return Ok(None);
    };
    let found = context.navigator.references(&target, MAX_LOCATIONS)?;
    let mut references = found.references;
    if !params.context.include_declaration {
        references
            .retain(|reference| !matches!(reference.role, Role::Definition | Role::Declaration));
    }
    let name = &found.name;
    let total = references.len();
    let unresolved =
        references.iter().filter(|reference| reference.role == Role::Unresolved).count();
    if found.symbol.is_none() && total > 0 {
        let message =
            format_args!("the source does not show which `{name}` this is, so all are listed");
        context.client.show(MessageType::Info, message);
    } else if unresolved > 0 {
        let message =
            format_args!("{unresolved} of these {total} references may mean another `{name}`");
        context.client.show(MessageType::Info, message);
    }
    context.report_limits(&target, "references", found.unread_files > 0)?;
    Ok(Some(references.iter().map(|reference| context.location(&reference.location)).collect()))
}
