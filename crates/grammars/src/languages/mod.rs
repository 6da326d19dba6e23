//! One table for each language.
//!
//! To add one: depend on its grammar's crate, write its table, list it here, give its row in
//! `srcdex-syntax` the source `Grammar`, and add a fixture to the tests.

mod csharp;
mod go;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
mod ruby_state;
mod rust;
mod typescript;

use crate::grammar::Grammar;

pub(crate) const GRAMMARS: [&Grammar; 11] = [
    &csharp::GRAMMAR,
    &go::GRAMMAR,
    &java::GRAMMAR,
    &javascript::GRAMMAR,
    &kotlin::GRAMMAR,
    &php::GRAMMAR,
    &python::GRAMMAR,
    &ruby::GRAMMAR,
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
