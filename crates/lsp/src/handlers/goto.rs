//! Definitions, declarations and references.

use gen_lsp_types::{Location, ReferenceParams, TextDocumentPositionParams as Cursor};
use srcdex_api::navigation::{ReferenceRequest, Resolution, Role};

use crate::client::Result;
use crate::context::{Context, Lookup};

pub fn definitions(context: &Context<'_>, at: &Cursor) -> Result<Vec<Location>> {
    locations(context, at, Lookup::Definitions)
}

pub fn declarations(context: &Context<'_>, at: &Cursor) -> Result<Vec<Location>> {
    locations(context, at, Lookup::Declarations)
}

/// An editor lists several locations but jumps to a single one, so a lone guess needs a message.
fn locations(context: &Context<'_>, at: &Cursor, lookup: Lookup) -> Result<Vec<Location>> {
    let Resolution { name, symbols, is_certain, is_cut, .. } = context.resolve(at, lookup)?;
    let count = symbols.len();
    if !is_certain && is_cut {
        let message = format!("these are only the likeliest {count} of the meanings of `{name}`");
        context.client.inform(message);
    } else if !is_certain && count == 1 {
        context.client.inform(format!(
            "a guess: the source does not show that this is the `{name}` that is meant"
        ));
    }
    Ok(symbols.iter().map(|symbol| context.location(&symbol.location)).collect())
}

pub fn references(
    context: &Context<'_>,
    params: &ReferenceParams,
) -> Result<Option<Vec<Location>>> {
    let at = &params.text_document_position_params;
    let Some(question) = context.question_at(&at.text_document.uri, at.position)? else {
        return Ok(None);
    };
    let request = ReferenceRequest { question, roles: Role::ALL.to_vec() };
    let (mut references, summary) =
        srcdex_api::collect(|sink| context.service.references(&request, sink))?;
    references.sort_by_key(|reference| reference.role);
    if !params.context.include_declaration {
        references.retain(|usage| !matches!(usage.role, Role::Definition | Role::Declaration));
    }
    let name = &summary.name;
    let total = references.len();
    let unresolved = references.iter().filter(|usage| usage.role == Role::Unresolved).count();
    if summary.symbol.is_none() && total > 0 {
        let message = format!("the source does not show which `{name}` this is, so all are listed");
        context.client.inform(message);
    } else if unresolved > 0 {
        let message = format!("{unresolved} of these {total} references may mean another `{name}`");
        context.client.inform(message);
    }
    context.report_limits("references", summary.unread_files > 0, &summary.caveats);
    Ok(Some(references.iter().map(|reference| context.location(&reference.location)).collect()))
}
