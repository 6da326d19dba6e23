//! The symbols of a file, and of all projects.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse,
    SymbolInformation, WorkspaceSymbolParams,
};
use srcdex_api::navigation::{Symbol, SymbolRequest, SymbolSelection, Symbols};
use srcdex_syntax::Kind;

use crate::client::Result;
use crate::context::Context;
use crate::kinds;
use crate::text::{name_range, whole_range};

/// An editor asks again at each keystroke, so a short list will do.
const MAX_MATCHES: usize = 200;
/// Deeper symbols are listed at this depth, since JSON is written and read by recursion.
const MAX_DEPTH: usize = 32;

pub fn of_document(
    context: &Context<'_>,
    params: &DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let Some(file) = context.file(&params.text_document.uri) else { return Ok(None) };
    let mut symbols = select(context, SymbolSelection::File(file))?.symbols;
    symbols.retain(|symbol| !symbol.kind.is_local() && !symbol.name.trim().is_empty());
    Ok(Some(match context.client.nests_symbols {
        true => DocumentSymbolResponse::DocumentSymbolList(nested(&symbols)),
        false => DocumentSymbolResponse::SymbolInformationList(flat(context, &symbols)),
    }))
}

pub fn of_workspace(
    context: &Context<'_>,
    params: &WorkspaceSymbolParams,
) -> Result<Vec<SymbolInformation>> {
    let text = params.query.trim().to_owned();
    let Symbols { symbols, is_cut, .. } =
        select(context, SymbolSelection::Matching { text, limit: MAX_MATCHES })?;
    // An editor asks for all symbols before the user has typed anything.
    if is_cut && !params.query.trim().is_empty() {
        context.client.warn_once(format!(
            "a search for symbols lists only the first {MAX_MATCHES}; type more to narrow it"
        ));
    }
    Ok(flat(context, &symbols))
}

fn select(context: &Context<'_>, selection: SymbolSelection) -> Result<Symbols> {
    let request =
        SymbolRequest { selection, scope: Default::default(), buffers: context.buffers() };
    let symbols = context.service.symbols(&request)?;
    context.report_caveats(&symbols.caveats);
    Ok(symbols)
}

#[expect(deprecated, reason = "the field has to be given")]
fn flat(context: &Context<'_>, symbols: &[Symbol]) -> Vec<SymbolInformation> {
    let information = |symbol: &Symbol| SymbolInformation {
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
fn nested(symbols: &[Symbol]) -> Vec<DocumentSymbol> {
    // A list of children for each symbol, and one for the top level. Children follow their parent,
    // so going backwards completes each list before it is taken.
    let mut lists: Vec<Vec<DocumentSymbol>> = vec![Vec::new(); symbols.len() + 1];
    for (number, parent) in parents(symbols).into_iter().enumerate().rev() {
        let symbol = &symbols[number];
        let mut children = std::mem::take(&mut lists[number]);
        children.reverse();
        // A method that is defined outside its class has the class as its detail.
        let is_in_container = parent.is_some_and(|parent| {
            symbol.container.as_ref() == Some(&symbols[parent].qualified_name)
        });
        lists[parent.unwrap_or(symbols.len())].push(DocumentSymbol {
            name: symbol.name.clone(),
            detail: if is_in_container { None } else { symbol.container.clone() },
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
fn parents(symbols: &[Symbol]) -> Vec<Option<usize>> {
    let mut enclosing = Vec::<usize>::new();
    let mut parents = Vec::new();
    for (number, symbol) in symbols.iter().enumerate() {
        let holds = |&outer: &usize| {
            let outer = &symbols[outer];
            let container = symbol.container.as_deref().unwrap_or_default();
            let is_named = container.split([':', '.', '\\']).any(|part| part == outer.name)
                || container.ends_with(&outer.qualified_name);
            is_named && outer.first_line <= symbol.first_line && symbol.last_line <= outer.last_line
        };
        let depth = enclosing.iter().rposition(holds);
        parents.push(depth.map(|depth| enclosing[depth]));
        // A macro may appear anywhere, and does not end the symbols around it.
        if symbol.kind != Kind::Macro {
            enclosing.truncate(depth.map_or(0, |depth| depth + 1));
            enclosing.extend((enclosing.len() < MAX_DEPTH).then_some(number));
        }
    }
    parents
}
