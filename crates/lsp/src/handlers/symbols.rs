//! The symbols of a file, and of all projects.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse,
    SymbolInformation, WorkspaceSymbolParams, WorkspaceSymbolResponse,
};
use srcdex_navigate::Symbol;
use srcdex_syntax::Kind;

use super::{Context, Result, name_range, whole_range};
use crate::kinds;

/// An editor asks again at each keystroke, so a short list will do.
const MAX_WORKSPACE_SYMBOLS: usize = 200;
/// Deeper symbols are listed at this depth, since JSON is written and read by recursion.
const MAX_DEPTH: usize = 32;

pub fn of_document(
    context: &Context<'_>,
    params: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let Some((project, path)) = context.place(&params.text_document.uri) else { return Ok(None) };
    let mut symbols = context.navigator.outline(project, &path)?;
    symbols.retain(|symbol| !symbol.kind.is_local() && !symbol.name.trim().is_empty());
    Ok(Some(match context.client.nests_symbols {
        true => DocumentSymbolResponse::DocumentSymbolList(nested(&symbols)),
        false => DocumentSymbolResponse::SymbolInformationList(flat(context, &symbols)),
    }))
}

pub fn of_workspace(
    context: &Context<'_>,
    params: WorkspaceSymbolParams,
) -> Result<Option<WorkspaceSymbolResponse>> {
    let prefix = params.query.trim();
    let (symbols, is_cut) = if prefix.is_empty() {
        Default::default()
    } else {
        context.navigator.symbols(prefix, MAX_WORKSPACE_SYMBOLS)?
    };
    if is_cut {
        context.client.warn_once(format!(
            "a search for symbols lists only the first {MAX_WORKSPACE_SYMBOLS}; type more to narrow it"
        ));
    }
    Ok(Some(WorkspaceSymbolResponse::SymbolInformationList(flat(context, &symbols))))
}

#[expect(deprecated, reason = "the field has to be given")]
fn flat<'a>(context: &Context<'a>, symbols: &[Symbol<'a>]) -> Vec<SymbolInformation> {
    let information = |symbol: &Symbol<'a>| SymbolInformation {
        base_symbol_information: BaseSymbolInformation {
            name: symbol.name.clone(),
            kind: kinds::of(symbol),
            container_name: symbol.container.clone(),
            tags: None,
        },
        location: context.location(&symbol.location),
        deprecated: None,
    };
    symbols.iter().map(information).collect()
}

#[expect(deprecated, reason = "the field has to be given")]
fn nested(symbols: &[Symbol<'_>]) -> Vec<DocumentSymbol> {
    // The last list is that of the top level. Going backwards, each symbol's own is complete.
    let mut lists: Vec<Vec<DocumentSymbol>> = vec![Vec::new(); symbols.len() + 1];
    for (number, parent) in parents(symbols).into_iter().enumerate().rev() {
        let symbol = &symbols[number];
        let mut children = std::mem::take(&mut lists[number]);
        children.reverse();
        // A method that is defined outside its class still says whose it is.
        let is_placed =
            parent.is_some_and(|parent| Some(symbols[parent].qualified_name()) == symbol.container);
        lists[parent.unwrap_or(symbols.len())].push(DocumentSymbol {
            name: symbol.name.clone(),
            detail: symbol.container.clone().filter(|_| !is_placed),
            kind: kinds::of(symbol),
            range: whole_range(symbol),
            selection_range: name_range(&symbol.location),
            children: (!children.is_empty()).then_some(children),
            tags: None,
            deprecated: None,
        });
    }
    lists.pop().unwrap_or_default().into_iter().rev().collect()
}

/// For each symbol, the innermost earlier one that has its lines and is named in its container.
fn parents(symbols: &[Symbol<'_>]) -> Vec<Option<usize>> {
    let mut open = Vec::<usize>::new();
    let mut parents = Vec::new();
    for (number, symbol) in symbols.iter().enumerate() {
        let holds = |&outer: &usize| {
            let outer = &symbols[outer];
            let container = symbol.container.as_deref().unwrap_or_default();
            let is_named = container.split([':', '.', '\\']).any(|part| part == outer.name)
                || container.ends_with(&outer.qualified_name());
            is_named && outer.first_line <= symbol.first_line && symbol.last_line <= outer.last_line
        };
        let depth = open.iter().rposition(holds);
        parents.push(depth.map(|depth| open[depth]));
        // A macro may stand anywhere, and ends nothing.
        if symbol.kind != Kind::Macro {
            open.truncate(depth.map_or(0, |depth| depth + 1));
            open.extend((open.len() < MAX_DEPTH).then_some(number));
        }
    }
    parents
}
