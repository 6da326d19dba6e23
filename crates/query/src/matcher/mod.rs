//! Matches tokens against a pattern.

mod automaton;
mod fuzzy;
mod regex;
mod wildcard;

use std::ops::{Bound, RangeBounds};

use crate::Pattern;
use automaton::Automaton;
use fuzzy::Fuzzy;
use wildcard::Wildcard;

/// The largest distance of a fuzzy term.
pub(crate) const MAX_EDITS: u8 = 2;

/// Why a pattern cannot be compiled. Of the patterns that parsing gives, only a phrase cannot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PatternError {
    /// What is wrong and what to do about it.
    pub message: String,
    /// The byte offset of the error in the regex, or 0.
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
    lengths: Lengths,
}

/// Inclusive bounds on the characters in a match. A `max` of `usize::MAX` means unbounded.
#[derive(Clone, Copy, Debug)]
struct Lengths {
    min: usize,
    max: usize,
}

impl Lengths {
    const ANY: Lengths = Lengths { min: 0, max: usize::MAX };

    fn exactly(length: usize) -> Lengths {
        Lengths { min: length, max: length }
    }
}

#[derive(Clone, Debug)]
enum Strategy {
    Equal(String),
    Wildcard(Wildcard),
    Regex(Automaton),
    Fuzzy(Fuzzy),
    Range { low: Bound<String>, high: Bound<String> },
}

impl Pattern {
    /// Compiles any pattern but a phrase. `folded` says that tokens will come in lower case, as
    /// [`Field::is_folded`](crate::Field::is_folded) tells.
    pub fn matcher(&self, folded: bool) -> Result<TermMatcher, PatternError> {
        Ok(match self {
            Pattern::Term(term) => {
                let lengths = Lengths::exactly(term.chars().count());
                TermMatcher::new(Strategy::Equal(term.clone()), term.clone(), Vec::new(), lengths)
            }
            Pattern::Phrase { .. } => {
                return Err(PatternError::new(0, "a phrase has several tokens; match each"));
            }
            Pattern::Wildcard(text) => {
                let wildcard = Wildcard::new(text);
                let prefix = wildcard.prefix();
                let literals = wildcard.literals();
                let lengths = wildcard.lengths();
                TermMatcher::new(Strategy::Wildcard(wildcard), prefix, literals, lengths)
            }
            Pattern::Regex(text) => {
                let regex = regex::parse(text, folded)?;
                let dfa = Automaton::new(&regex)?;
                let prefix = dfa.prefix();
                TermMatcher::new(Strategy::Regex(dfa), prefix, regex.literals(), regex.lengths())
            }
            Pattern::Fuzzy { edits, .. } if *edits > MAX_EDITS => {
                return Err(PatternError::new(0, format!("use at most {MAX_EDITS} edits")));
            }
            Pattern::Fuzzy { term, edits } => {
                let length = term.chars().count();
                let slack = usize::from(*edits);
                let prefix = if slack == 0 { term.clone() } else { String::new() };
                let lengths = Lengths { min: length.saturating_sub(slack), max: length + slack };
                let strategy = Strategy::Fuzzy(Fuzzy::new(term, *edits));
                TermMatcher::new(strategy, prefix, Vec::new(), lengths)
            }
            Pattern::Range { low, high } => {
                let strategy = Strategy::Range { low: low.clone(), high: high.clone() };
                TermMatcher::new(strategy, shared_prefix(low, high), Vec::new(), Lengths::ANY)
            }
        })
    }
}

impl TermMatcher {
    fn new(
        strategy: Strategy,
        prefix: String,
        mut required: Vec<String>,
        lengths: Lengths,
    ) -> Self {
        if !prefix.is_empty() && !required.iter().any(|piece| piece.contains(&prefix)) {
            required.insert(0, prefix.clone());
        }
        TermMatcher { strategy, prefix, required, lengths }
    }

    /// Whether the whole of `token` matches. Never allocates.
    #[inline]
    pub fn matches(&self, token: &str) -> bool {
        // A character takes at least one byte.
        if token.len() < self.lengths.min {
            return false;
        }
        match &self.strategy {
            Strategy::Equal(term) => token == term,
            Strategy::Wildcard(wildcard) => wildcard.matches(token),
            Strategy::Regex(automaton) => automaton.matches(token),
            Strategy::Fuzzy(fuzzy) => {
                (token.len() <= self.lengths.max || !token.is_ascii()) && fuzzy.matches(token)
            }
            Strategy::Range { low, high } => {
                let bounds = (low.as_ref().map(String::as_str), high.as_ref().map(String::as_str));
                RangeBounds::<str>::contains(&bounds, token)
            }
        }
    }

    /// The steps that compiling a regex took. 0 for other patterns.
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

    /// The minimum number of characters in a match, and the maximum if there is one.
    pub fn length_bounds(&self) -> (usize, Option<usize>) {
        (self.lengths.min, Some(self.lengths.max).filter(|&max| max != usize::MAX))
    }
}

fn shared_prefix(low: &Bound<String>, high: &Bound<String>) -> String {
    use Bound::{Excluded, Included};

    let (Included(low) | Excluded(low), Included(high) | Excluded(high)) = (low, high) else {
        return String::new();
    };
    low.chars().zip(high.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c).collect()
}
