//! Deciding which tokens a pattern stands for.

mod automaton;
mod fuzzy;
mod regex;
mod wildcard;

use std::ops::{Bound, RangeBounds};

use crate::Pattern;
use automaton::Automaton;
pub use fuzzy::starts_near;
use wildcard::Wildcard;

/// The largest distance of a fuzzy term.
pub(crate) const MAX_EDITS: u8 = 2;

/// A pattern that has no [`TermMatcher`]. Of those that parsing gives, only a phrase has none.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PatternError {
    /// What is wrong and what to do about it.
    pub message: String,
    /// The byte of the regex at which the fault lies, or 0.
    pub position: usize,
}

impl PatternError {
    fn new(position: usize, message: impl Into<String>) -> PatternError {
        PatternError { message: message.into(), position }
    }
}

/// A compiled [`Pattern`], with facts about its matches that let an index skip most tokens.
#[derive(Clone, Debug)]
pub struct TermMatcher {
    strategy: Strategy,
    prefix: String,
    required: Vec<String>,
    lengths: (usize, Option<usize>),
}

#[derive(Clone, Debug)]
enum Strategy {
    Equal(String),
    Wildcard(Wildcard),
    Regex(Automaton),
    Fuzzy(fuzzy::Fuzzy),
    Range { low: Bound<String>, high: Bound<String> },
}

impl Pattern {
    /// Compiles any pattern but a phrase. `folded` says that tokens will come in lower case, as
    /// [`Field::is_folded`](crate::Field::is_folded) tells.
    pub fn matcher(&self, folded: bool) -> Result<TermMatcher, PatternError> {
        let (strategy, prefix, mut required, lengths) = match self {
            Pattern::Term(term) => {
                let length = term.chars().count();
                (Strategy::Equal(term.clone()), term.clone(), Vec::new(), (length, Some(length)))
            }
            Pattern::Phrase { .. } => {
                return Err(PatternError::new(0, "a phrase has several tokens; match each"));
            }
            Pattern::Wildcard(text) => {
                let wildcard = Wildcard::new(text);
                let prefix = wildcard.prefix();
                let literals = wildcard.literals();
                let lengths = wildcard.lengths();
                (Strategy::Wildcard(wildcard), prefix, literals, lengths)
            }
            Pattern::Regex(text) => {
                let regex = regex::parse(text, folded)?;
                let automaton = Automaton::new(&regex)?;
                let prefix = automaton.prefix();
                (Strategy::Regex(automaton), prefix, regex.literals(), regex.lengths())
            }
            Pattern::Fuzzy { edits, .. } if *edits > MAX_EDITS => {
                return Err(PatternError::new(0, format!("use at most {MAX_EDITS} edits")));
            }
            Pattern::Fuzzy { term, edits } => {
                let length = term.chars().count();
                let slack = usize::from(*edits);
                let prefix = if slack == 0 { term.clone() } else { String::new() };
                let lengths = (length.saturating_sub(slack), Some(length + slack));
                (Strategy::Fuzzy(fuzzy::Fuzzy::new(term, *edits)), prefix, Vec::new(), lengths)
            }
            Pattern::Range { low, high } => {
                let strategy = Strategy::Range { low: low.clone(), high: high.clone() };
                (strategy, shared_prefix(low, high), Vec::new(), (0, None))
            }
        };
        if !prefix.is_empty() && !required.iter().any(|piece| piece.contains(&prefix)) {
            required.insert(0, prefix.clone());
        }
        Ok(TermMatcher { strategy, prefix, required, lengths })
    }
}

impl TermMatcher {
    /// Whether the whole of `token` matches. Never allocates.
    #[inline]
    pub fn matches(&self, token: &str) -> bool {
        // A character takes at least one byte.
        if token.len() < self.lengths.0 {
            return false;
        }
        match &self.strategy {
            Strategy::Equal(term) => token == term,
            Strategy::Wildcard(wildcard) => wildcard.matches(token),
            Strategy::Regex(automaton) => automaton.matches(token),
            Strategy::Fuzzy(fuzzy) => {
                let is_short_enough = |max_length| token.len() <= max_length || !token.is_ascii();
                self.lengths.1.is_none_or(is_short_enough) && fuzzy.matches(token)
            }
            Strategy::Range { low, high } => {
                (low.as_ref().map(String::as_str), high.as_ref().map(String::as_str))
                    .contains(&token)
            }
        }
    }

    /// The steps that compiling it took, if that can be many.
    pub(crate) fn cost(&self) -> usize {
        if let Strategy::Regex(automaton) = &self.strategy { automaton.cost } else { 0 }
    }

    /// A text that every match starts with. It may be empty.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Texts that every match contains. None is empty; they may overlap and come in any order.
    pub fn required(&self) -> &[String] {
        &self.required
    }

    /// No match has fewer characters than the first number, or more than the second.
    pub fn length_bounds(&self) -> (usize, Option<usize>) {
        self.lengths
    }
}

fn shared_prefix(low: &Bound<String>, high: &Bound<String>) -> String {
    use Bound::{Excluded, Included};

    let (Included(low) | Excluded(low), Included(high) | Excluded(high)) = (low, high) else {
        return String::new();
    };
    low.chars().zip(high.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c).collect()
}
