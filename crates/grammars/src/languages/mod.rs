//! One table for each language.
//!
//! To add one: depend on its grammar's crate, write its table, list it here, give its row in
//! `srcdex-syntax` the source `Grammar`, and add a fixture to the tests.

mod csharp;
#[cfg(feature = "oracles")]
mod go;
#[cfg(feature = "oracles")]
mod java;
mod javascript;
mod kotlin;
pub(crate) mod newer_typescript;
mod php;
#[cfg(feature = "oracles")]
mod python;
mod ruby;
mod ruby_state;
#[cfg(feature = "oracles")]
mod rust;
mod typescript;

use crate::grammar::Grammar;

pub(crate) use typescript::disguise_flow;

pub(crate) const GRAMMARS: &[&Grammar] = &[
    &csharp::GRAMMAR,
    #[cfg(feature = "oracles")]
    &go::GRAMMAR,
    #[cfg(feature = "oracles")]
    &java::GRAMMAR,
    &javascript::GRAMMAR,
    &kotlin::GRAMMAR,
    &php::GRAMMAR,
    #[cfg(feature = "oracles")]
    &python::GRAMMAR,
    &ruby::GRAMMAR,
    #[cfg(feature = "oracles")]
    &rust::GRAMMAR,
    &typescript::GRAMMAR,
    &typescript::TSX,
];

/// What every table is written with.
mod prelude {
    pub(super) use srcdex_syntax::Kind;
    pub(super) use tree_sitter::Node;

    pub(super) use crate::grammar::Rule::*;
    pub(super) use crate::grammar::Selector::{All, Child, Except, Field, First};
    pub(super) use crate::grammar::{Grammar, NAME, Rule, token};
    pub(super) use crate::outline::{Outline, ScopeKind};
}
