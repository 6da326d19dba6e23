//! The parts that the answers share.

use serde::Serialize;
use srcdex_api::navigation::{Location, Position, Symbol};
use utoipa::ToSchema;

use crate::api::wire::{JsonPath, ranges};

/// A name where it stands.
#[derive(Serialize, ToSchema)]
pub struct Occurrence {
    #[serde(flatten)]
    place: JsonPath,
    line: usize,
    /// In characters, from 1.
    column: usize,
    /// The line, or the part of a very long one around the name.
    text: String,
    /// The range of `text` that the name takes.
    matches: Vec<[usize; 2]>,
    /// The function that it is in.
    scope: Option<String>,
}

impl From<Location> for Occurrence {
    fn from(Location { position, text, mark, scope, .. }: Location) -> Self {
        let Position { file, line, column } = position;
        let place = JsonPath::from(&file);
        let matches = ranges(text.as_bytes(), &[mark]);
        Occurrence { place, line, column, text, matches, scope }
    }
}

/// A definition or a declaration.
#[derive(Serialize, ToSchema)]
pub struct Definition {
    name: String,
    /// Universal Ctags' long name, or `argument`.
    kind: &'static str,
    /// The qualified name of what encloses it.
    container: Option<String>,
    language: &'static str,
    #[serde(flatten)]
    occurrence: Occurrence,
    /// The first and last line of the whole construct.
    start_line: usize,
    end_line: usize,
}

impl From<Symbol> for Definition {
    fn from(symbol: Symbol) -> Definition {
        Definition {
            name: symbol.name,
            kind: symbol.kind.name(),
            container: symbol.container,
            language: symbol.language.name(),
            occurrence: symbol.location.into(),
            start_line: symbol.first_line,
            end_line: symbol.last_line,
        }
    }
}
