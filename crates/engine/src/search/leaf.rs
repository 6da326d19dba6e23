//! The parts of a query that look at content.

use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;
use srcdex_query::{Field, TermMatcher};
use srcdex_store::segment::Roles;
use srcdex_syntax::{Kind, words};

use crate::lookup::TermBounds;
use crate::{Error, Pattern, Result};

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
        /// The name that the text spells, if any: files that define it rank first.
        name: Option<TokenTest>,
    },
}

/// One token, or a phrase.
pub(super) struct Tokens {
    pub stream: Stream,
    pub tests: Vec<TokenTest>,
    pub slop: usize,
    pub places: Roles,
    /// For definitions: the kinds that count.
    pub kinds: Option<Vec<Kind>>,
    /// For definitions: what the name of their container ends with.
    pub container: Option<String>,
}

impl Leaf {
    pub fn is_about_definitions(&self) -> bool {
        matches!(self, Leaf::Tokens(Tokens { stream: Stream::Definitions, .. }))
    }

    /// Whether the index alone tells which files match.
    pub fn is_exact(&self) -> bool {
        matches!(self, Leaf::Tokens(Tokens { tests, kinds: None, container: None, .. }) if tests.len() == 1)
    }
}

impl Tokens {
    /// The roles of which a posting must have one.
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
            Leaf::Tokens(Tokens { stream, tests, .. }) => {
                out.write_str(match stream {
                    Stream::Full => "tokens",
                    Stream::References => "references",
                    Stream::Definitions => "definitions",
                })?;
                tests.iter().try_for_each(|test| write!(out, " `{}`", test.spelling))
            }
        }
    }
}

/// Decides which tokens one term of a query stands for.
pub(super) struct TokenTest {
    spelling: String,
    folded: bool,
    rule: Rule,
}

enum Rule {
    Equal,
    /// For scripts without spaces, where a token is a whole clause.
    Inside,
    /// With a text that every match ends in, which is quicker to check.
    Matcher(Box<TermMatcher>, String),
}

impl TokenTest {
    /// `term` is in lower case already, if `folded`.
    pub fn term(term: &str, folded: bool) -> TokenTest {
        let rule = if folded && words::is_unspaced(term) { Rule::Inside } else { Rule::Equal };
        TokenTest { spelling: term.to_owned(), folded, rule }
    }

    /// One test for each token of `pattern`, and the moves that are allowed between them.
    pub fn all_of(
        pattern: &srcdex_query::Pattern,
        field: &Field,
    ) -> Result<(Vec<TokenTest>, usize)> {
        let folded = field.is_folded();
        Ok(match pattern {
            srcdex_query::Pattern::Term(term) => (vec![TokenTest::term(term, folded)], 0),
            srcdex_query::Pattern::Phrase { terms, slop } => {
                (terms.iter().map(|term| TokenTest::term(term, folded)).collect(), *slop as usize)
            }
            other => {
                let matcher =
                    other.matcher(folded).map_err(|error| Error::Query(error.to_string()))?;
                let spelling =
                    srcdex_query::Query::Match { field: field.clone(), pattern: other.clone() }
                        .to_string();
                (
                    vec![TokenTest {
                        spelling,
                        folded,
                        rule: Rule::Matcher(Box::new(matcher), ending(other)),
                    }],
                    0,
                )
            }
        })
    }

    /// The term, if the test is for just one.
    pub fn only_term(&self) -> Option<&str> {
        matches!(self.rule, Rule::Equal).then_some(&self.spelling)
    }

    /// A bit for each length, modulo 64, that an ASCII token which passes may have.
    pub fn ascii_lengths(&self) -> u64 {
        self.only_term().map_or(u64::MAX, |term| 1 << (term.len() % 64))
    }

    /// A text that every token which passes holds, in lower case if the field is.
    pub fn longest_piece(&self) -> &str {
        match &self.rule {
            Rule::Matcher(matcher, _) => {
                matcher.required().iter().max_by_key(|piece| piece.len()).map_or("", |piece| piece)
            }
            _ => &self.spelling,
        }
    }

    /// Where in the vocabulary the tokens are that may pass.
    pub fn bounds(&self) -> TermBounds {
        let lower = |text: &str| words::fold(text).into_bytes();
        match &self.rule {
            Rule::Equal => TermBounds::exactly(&lower(&self.spelling)),
            Rule::Inside => TermBounds::between(&[0x80], &[0xff]).holding(self.spelling.as_bytes()),
            Rule::Matcher(matcher, ending) => {
                let bounds = TermBounds::starting_with(&lower(matcher.prefix()))
                    .holding(&[&lower(ending)[..], &[0]].concat());
                matcher
                    .required()
                    .iter()
                    .fold(bounds, |bounds, piece| bounds.holding(&lower(piece)))
            }
        }
    }

    /// Whether a token passes, given as it is written and in lower case.
    #[inline]
    pub fn passes(&self, written: &[u8], folded: &[u8]) -> bool {
        let token = if self.folded { folded } else { written };
        match &self.rule {
            Rule::Equal => token == self.spelling.as_bytes(),
            Rule::Inside => token.contains_str(&self.spelling),
            Rule::Matcher(matcher, ending) => {
                // A character has from one to four bytes.
                let (shortest, longest) = matcher.length_bounds();
                token.len() >= shortest
                    && longest.is_none_or(|longest| {
                        token.len() <= longest || token.len() / 4 <= longest && !token.is_ascii()
                    })
                    && token
                        .iter()
                        .rev()
                        .zip(ending.bytes().rev())
                        .all(|(&own, wanted)| own == wanted)
                    && matcher.matches(&token.to_str_lossy())
            }
        }
    }

    /// Whether a name passes in a language that ignores case, though perhaps not as it is written.
    #[inline]
    pub fn passes_in_any_case(&self, name: &[u8]) -> bool {
        !self.folded
            && matches!(self.rule, Rule::Equal)
            && name.eq_ignore_ascii_case(self.spelling.as_bytes())
    }

    /// The part of `token` to mark, if it passes.
    #[inline]
    pub fn find(&self, token: &[u8], scratch: &mut Vec<u8>) -> Option<Range<usize>> {
        let spelling = self.spelling.as_bytes();
        let passes = match self.rule {
            Rule::Inside => return token.find(spelling).map(|start| start..start + spelling.len()),
            _ if !self.folded => self.passes(token, token),
            Rule::Equal if token.is_ascii() => token.eq_ignore_ascii_case(spelling),
            _ => {
                scratch.clear();
                words::fold_into(token, scratch);
                self.passes(token, scratch)
            }
        };
        passes.then_some(0..token.len())
    }
}

/// The plain text that a wildcard ends in.
fn ending(pattern: &srcdex_query::Pattern) -> String {
    match pattern {
        srcdex_query::Pattern::Wildcard(text) => {
            text.rsplit(['*', '?', '\\']).next().unwrap_or_default().to_owned()
        }
        _ => String::new(),
    }
}

/// Finds a phrase, given the ascending positions of each of its terms. Calls `found` with the
/// position of each term, for every occurrence.
///
/// As in Lucene, terms match if their positions, less their places in the phrase, differ by at
/// most `slop`; no two may share a position.
pub(super) fn find_phrases(positions: &[Vec<usize>], slop: usize, mut found: impl FnMut(&[usize])) {
    let count = positions.len();
    let mut chosen = Vec::with_capacity(count);
    // Without moves, every term gives the same occurrences as the first.
    for (place, own) in positions.iter().enumerate().take(if slop == 0 { 1 } else { count }) {
        for &position in own {
            chosen.clear();
            for (other, candidates) in positions.iter().enumerate() {
                // Shifted by `place`, so that nothing is negative.
                let (earliest, latest) =
                    (position + other, (position + other).saturating_add(slop));
                let from = candidates.partition_point(|&candidate| candidate + place < earliest);
                let mut fitting =
                    candidates[from..].iter().take_while(|&&candidate| candidate + place <= latest);
                match fitting.find(|candidate| !chosen.contains(*candidate)) {
                    Some(&candidate) => chosen.push(candidate),
                    None => break,
                }
            }
            if chosen.len() == count {
                found(&chosen);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::find_phrases;

    fn occurs(text: &str, phrase: &str, slop: usize) -> bool {
        let positions: Vec<Vec<usize>> =
            phrase.chars().map(|c| text.match_indices(c).map(|(at, _)| at).collect()).collect();
        let mut any = false;
        find_phrases(&positions, slop, |_| any = true);
        any
    }

    #[test]
    fn moves_are_counted_as_in_lucene() {
        for (text, phrase, needed) in [
            ("ab", "ab", 0),
            ("axb", "ab", 1),
            ("ba", "ab", 2),
            ("axxbc", "abc", 2),
            ("cba", "abc", 4),
            ("axa", "aa", 1),
        ] {
            assert!(occurs(text, phrase, needed), "{text} {phrase}");
            assert!(needed == 0 || !occurs(text, phrase, needed - 1), "{text} {phrase}");
        }
        assert!(!occurs("a", "aa", 9));
    }
}
