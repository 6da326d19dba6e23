//! The items of call and type hierarchies, which have the same fields in the protocol.

pub use gen_lsp_types::CallHierarchyItem as Item;
use gen_lsp_types::{SymbolKind, TextDocumentPositionParams};
use srcdex_api::navigation::{Location, Resolution, Symbol};

use crate::client::Result;
use crate::context::{Context, Lookup};
use crate::kinds;
use crate::text::{name_range, whole_range};

/// The parameters of a request to expand an item.
#[derive(serde::Deserialize)]
pub struct ItemParams {
    pub item: Item,
}

/// An item for each symbol that the name at a position may be, to start a hierarchy from.
pub fn prepare(
    context: &Context<'_>,
    at: &TextDocumentPositionParams,
) -> Result<Option<Vec<Item>>> {
    let Resolution { symbols, is_certain, .. } = context.resolve(at, Lookup::Definitions)?;
    let items: Vec<_> = symbols.iter().map(|symbol| item(context, symbol, is_certain)).collect();
    Ok((!items.is_empty()).then_some(items))
}

pub fn item(context: &Context<'_>, symbol: &Symbol, is_certain: bool) -> Item {
    Item {
        detail: symbol.container.clone(),
        range: whole_range(symbol),
        ..item_at(context, &symbol.location, labelled(&symbol.name, is_certain), kinds::of(symbol))
    }
}

pub fn item_at(context: &Context<'_>, location: &Location, name: String, kind: SymbolKind) -> Item {
    let uri = context.uri(&location.position.file);
    let range = name_range(location);
    Item { name, kind, uri, range, selection_range: range, detail: None, tags: None, data: None }
}

/// A guess is marked in an item's name, since some editors show nothing else of it.
pub fn labelled(name: &str, is_certain: bool) -> String {
    [name, if is_certain { "" } else { " (a guess)" }].concat()
}
