//! A file's scopes, declarations and expressions, in one form for every language. No I/O.
//!
//! Go, Java, Python and Rust are parsed here. One parser serves both the index, which keeps only
//! the definitions, and navigation, which wants the whole [`Summary`]. Other languages fill a
//! [`Builder`] from tree-sitter.

mod builder;
mod definitions;
mod go;
mod java;
mod node;
mod parser;
mod python;
mod rust;
mod summary;
mod tokens;

use srcdex_syntax::{Analysis, Language};

pub use builder::{Builder, Context};
pub use node::{Binary, List, Node, NodeId, Space, Unary};
pub use summary::{
    Declaration, DeclarationId, Flags, Form, Guard, Parent, Scope, ScopeId, ScopeKind, Summary,
};

/// Raised whenever [`analyse`] changes its answer, so that files are analysed again.
pub const REVISION: u32 = 1;

/// The regions and definitions of `text`. A language without a parser here gets only regions.
pub fn analyse(language: Language, text: &[u8]) -> Analysis {
    let mut analysis = language.analyse(text);
    if let Some(builder) = parse(language, text, &mut analysis, Builder::without_nodes()) {
        definitions::list(language, text, &builder.summary, &mut analysis);
    }
    analysis
}

/// The summary of `text`, if its language has a parser here.
pub fn summarise(language: Language, text: &[u8]) -> Option<Summary> {
    let mut analysis = language.analyse(text);
    Some(parse(language, text, &mut analysis, Builder::default())?.finish(text))
}

/// Takes the regions from `analysis`, and records there why the result may be incomplete.
fn parse(
    language: Language,
    text: &[u8],
    analysis: &mut Analysis,
    builder: Builder,
) -> Option<Builder> {
    let parse = match language.name() {
        "go" => go::parse,
        "java" => java::parse,
        "python" => python::parse,
        "rust" => rust::parse,
        _ => return None,
    };
    Some(parse(text, analysis, builder))
}
