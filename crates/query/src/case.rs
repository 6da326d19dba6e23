//! Folding the case of a query's words, except where `case:yes` applies.

use std::ops::Bound;

use srcdex_syntax::words::fold;

use crate::{Clause, Field, Occur, Pattern, Query};

/// Folds the terms of `full`. `is_sensitive` is what the lists around `query` say.
pub(crate) fn fold_terms(query: &mut Query, is_sensitive: bool) {
    match query {
        Query::List(clauses) => {
            let is_sensitive = clauses.iter().rev().find_map(setting_of).unwrap_or(is_sensitive);
            clauses.iter_mut().for_each(|clause| fold_terms(&mut clause.query, is_sensitive));
        }
        Query::Boost(query, _) => fold_terms(query, is_sensitive),
        Query::Match { field: Field::Full, pattern } if !is_sensitive => {
            *pattern = pattern.folded()
        }
        Query::Compound { field: Field::Full, parts, .. } if !is_sensitive => {
            parts.iter_mut().for_each(|part| *part = fold(part));
        }
        _ => {}
    }
}

fn setting_of(clause: &Clause) -> Option<bool> {
    let is_sensitive = match &clause.query {
        Query::Case(is_sensitive) => *is_sensitive,
        Query::List(clauses) if clause.query.is_modifier() => {
            clauses.iter().rev().find_map(setting_of)?
        }
        _ => return None,
    };
    Some(is_sensitive != (clause.occur == Occur::MustNot))
}

impl Pattern {
    /// The pattern for the same tokens in lower case.
    pub fn folded(&self) -> Pattern {
        let fold_bound = |bound: &Bound<String>| bound.as_ref().map(|term| fold(term));
        match self {
            Pattern::Term(term) => Pattern::Term(fold(term)),
            Pattern::Phrase { terms, slop } => Pattern::Phrase {
                terms: terms.iter().map(|term| fold(term)).collect(),
                slop: *slop,
            },
            Pattern::Wildcard(wildcard) => Pattern::Wildcard(fold(wildcard)),
            Pattern::Regex(_) => self.clone(),
            Pattern::Fuzzy { term, edits } => Pattern::Fuzzy { term: fold(term), edits: *edits },
            Pattern::Range { low, high } => {
                Pattern::Range { low: fold_bound(low), high: fold_bound(high) }
            }
        }
    }
}
