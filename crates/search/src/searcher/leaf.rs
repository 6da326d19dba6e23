//! The parts of a query that look at content.

use std::fmt;

use srcdex_store::segment::Roles;
use srcdex_syntax::Kind;

use crate::Pattern;
use crate::token_predicate::TokenPredicate;
use crate::work::cost;

/// The series of tokens that a leaf looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stream {
    Full,
    References,
    Definitions,
}

pub(super) enum Leaf {
    Tokens(Tokens),
    Text {
        pattern: Pattern,
        places: Roles,
        /// Set if the text is a single name: files that define it rank first.
        name: Option<TokenPredicate>,
    },
}

/// One token, or a phrase.
pub(super) struct Tokens {
    pub stream: Stream,
    pub predicates: Vec<TokenPredicate>,
    pub slop: usize,
    pub places: Roles,
    /// For definitions: the kinds that count.
    pub kinds: Option<Vec<Kind>>,
    /// For definitions: what the name of their container ends with.
    pub container: Option<String>,
    /// For one plain term: the stem hash of the files that may be named after it.
    pub stem_hash: Option<u16>,
}

impl Leaf {
    /// Its pattern, if it is about text.
    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            Leaf::Text { pattern, .. } => Some(pattern),
            Leaf::Tokens(_) => None,
        }
    }
    pub fn is_about_definitions(&self) -> bool {
        matches!(self, Leaf::Tokens(Tokens { stream: Stream::Definitions, .. }))
    }

    /// Whether it looks only at definitions or references.
    pub fn is_about_code(&self) -> bool {
        matches!(
            self,
            Leaf::Tokens(Tokens { stream: Stream::Definitions | Stream::References, .. })
        )
    }

    /// Whether it stands for one name, with no wildcard.
    pub fn is_one_name(&self) -> bool {
        matches!(self, Leaf::Tokens(Tokens { stem_hash: Some(_), .. }))
    }

    /// About how many microseconds it takes to find its chunks in one segment.
    pub fn lookup_cost(&self) -> usize {
        let Leaf::Tokens(Tokens { predicates, .. }) = self else { return cost::TERM_SCAN };
        let cost_of = |predicate: &TokenPredicate| match predicate.only_term() {
            Some(_) => cost::LOOKUP,
            None => cost::TERM_SCAN,
        };
        predicates.iter().map(cost_of).sum()
    }

    /// Whether the index alone tells which files match.
    pub fn is_exact(&self) -> bool {
        matches!(self, Leaf::Tokens(Tokens { predicates, kinds: None, container: None, .. }) if predicates.len() == 1)
    }
}

impl Tokens {
    /// The terms, if this is a phrase of plain terms in `full` without slop.
    pub fn exact_phrase(&self) -> Option<Vec<&str>> {
        let is_exact = self.stream == Stream::Full && self.slop == 0 && self.predicates.len() > 1;
        is_exact.then(|| self.predicates.iter().map(TokenPredicate::only_term).collect())?
    }

    /// A matching posting must have one of these roles.
    pub fn roles(&self) -> Roles {
        match self.stream {
            Stream::Full => self.places,
            _ if !self.places.intersects(Roles::CODE) => Roles::NONE,
            Stream::References => Roles::REFERENCE,
            Stream::Definitions => Roles::DEFINITION,
        }
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Leaf::Text { pattern, .. } => write!(out, "text with {}", pattern.plan()),
            Leaf::Tokens(Tokens { stream, predicates, .. }) => {
                out.write_str(match stream {
                    Stream::Full => "tokens",
                    Stream::References => "references",
                    Stream::Definitions => "definitions",
                })?;
                predicates.iter().try_for_each(|predicate| write!(out, " `{}`", predicate.spelling))
            }
        }
    }
}
