//! Which tokens one term of a query stands for, and where in the vocabulary they are.

use std::iter::zip;
use std::ops::Range;

use bstr::ByteSlice;
use srcdex_query::{Field, Pattern, Query, TermMatcher};
use srcdex_reader::{Error, Result};
use srcdex_syntax::words;

use crate::lookup::TermBounds;

/// Decides which tokens one term of a query stands for.
pub(crate) struct TokenPredicate {
    pub spelling: String,
    case: CaseRule,
    rule: Rule,
    /// Every token that passes is within one of these.
    bounds: Vec<TermBounds>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CaseRule {
    Ignored,
    /// Case matters, except in a language that ignores it.
    OfLanguage,
    Exact,
}

enum Rule {
    Equal,
    /// For scripts without spaces, where a token is a whole clause, and for Korean.
    Inside,
    Matcher {
        matcher: Box<TermMatcher>,
        /// Every match ends in this, which is faster to check.
        suffix: String,
        /// Whether all that ends in it matches.
        is_only_suffix: bool,
    },
}

impl TokenPredicate {
    /// `term` is in lower case already, if case is ignored.
    pub fn term(term: &str, case: CaseRule) -> TokenPredicate {
        let inside = |bounds: TermBounds| (Rule::Inside, bounds.containing(&lower(term)));
        let (rule, bounds) = match case {
            CaseRule::OfLanguage => (Rule::Equal, TermBounds::exactly(&lower(term))),
            _ if words::is_unspaced(term) => inside(TermBounds::between(&[0x80], &[0xff])),
            _ if term.contains(words::is_hangul) => inside(TermBounds::starting_with(b"")),
            _ => (Rule::Equal, TermBounds::exactly(&lower(term))),
        };
        TokenPredicate { spelling: term.to_owned(), case, rule, bounds: vec![bounds] }
    }

    /// One predicate for each token of `pattern`, and the phrase's slop.
    pub fn all_of(
        pattern: &Pattern,
        field: &Field,
        case: CaseRule,
    ) -> Result<(Vec<TokenPredicate>, usize)> {
        let folded = case == CaseRule::Ignored;
        let pattern = &if folded { pattern.folded() } else { pattern.clone() };
        Ok(match pattern {
            Pattern::Term(term) => (vec![TokenPredicate::term(term, case)], 0),
            Pattern::Phrase { terms, slop } => (
                terms.iter().map(|term| TokenPredicate::term(term, case)).collect(),
                *slop as usize,
            ),
            other => {
                let matcher =
                    other.matcher(folded).map_err(|error| Error::Query(error.to_string()))?;
                let spelling =
                    Query::Match { field: field.clone(), pattern: other.clone() }.to_string();
                let bounds = bounds_of(other, &matcher);
                let suffix = literal_suffix(other);
                let is_only_suffix = *other == Pattern::Wildcard(format!("*{suffix}"));
                let rule = Rule::Matcher { matcher: Box::new(matcher), suffix, is_only_suffix };
                (vec![TokenPredicate { spelling, case, rule, bounds }], 0)
            }
        })
    }

    /// The term, if the predicate is for just one.
    pub fn only_term(&self) -> Option<&str> {
        matches!(self.rule, Rule::Equal).then_some(&self.spelling)
    }

    /// A bit for each length, modulo 64, that an ASCII token which passes may have.
    pub fn ascii_lengths(&self) -> u64 {
        self.only_term().map_or(u64::MAX, |term| 1 << (term.len() % 64))
    }

    /// A substring of every token that passes, in lower case if the field is folded.
    pub fn longest_literal(&self) -> &str {
        let literals = match &self.rule {
            Rule::Matcher { matcher, .. } => matcher.required(),
            _ => std::slice::from_ref(&self.spelling),
        };
        literals.iter().max_by_key(|literal| literal.len()).map_or("", |literal| literal)
    }

    /// Where in the vocabulary the tokens are that may pass.
    pub fn bounds(&self) -> &[TermBounds] {
        &self.bounds
    }

    /// Whether a token passes, given as it is written and in lower case.
    #[inline]
    pub fn passes(&self, written: &[u8], folded: &[u8]) -> bool {
        let token = if self.case == CaseRule::Ignored { folded } else { written };
        match &self.rule {
            Rule::Equal => token == self.spelling.as_bytes(),
            Rule::Inside => token.contains_str(&self.spelling),
            Rule::Matcher { matcher, suffix, is_only_suffix } => {
                // A character has from one to four bytes.
                let (shortest, longest) = matcher.length_bounds();
                token.len() >= shortest
                    && longest.is_none_or(|longest| {
                        token.len() <= longest || token.len() / 4 <= longest && !token.is_ascii()
                    })
                    && zip(token.iter().rev(), suffix.bytes().rev()).all(|(&a, b)| a == b)
                    && (*is_only_suffix || matcher.matches(&token.to_str_lossy()))
            }
        }
    }

    /// Whether a name passes in a language that ignores case, though perhaps not as it is written.
    #[inline]
    pub fn passes_in_any_case(&self, name: &[u8]) -> bool {
        self.case == CaseRule::OfLanguage
            && matches!(self.rule, Rule::Equal)
            && name.eq_ignore_ascii_case(self.spelling.as_bytes())
    }

    /// The part of `token` to mark, if it passes.
    #[inline]
    pub fn find(&self, token: &[u8], scratch: &mut Vec<u8>) -> Option<Range<usize>> {
        let spelling = self.spelling.as_bytes();
        let passes = match self.rule {
            Rule::Inside => {
                scratch.clear();
                scratch.extend_from_slice(token);
                if self.case == CaseRule::Ignored {
                    scratch.make_ascii_lowercase();
                }
                return scratch.find(spelling).map(|start| start..start + spelling.len());
            }
            _ if self.case != CaseRule::Ignored => self.passes(token, token),
            Rule::Equal if token.is_ascii() => token.eq_ignore_ascii_case(spelling),
            Rule::Matcher { ref matcher, .. }
                if token.is_ascii() && !has_prefix(token, matcher.prefix()) =>
            {
                false
            }
            _ => {
                scratch.clear();
                words::fold_into(token, scratch);
                self.passes(token, scratch)
            }
        };
        passes.then_some(0..token.len())
    }
}

/// Ignores ASCII case.
#[inline]
fn has_prefix(token: &[u8], prefix: &str) -> bool {
    token.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// The plain text that a wildcard ends in.
fn literal_suffix(pattern: &Pattern) -> String {
    match pattern {
        Pattern::Wildcard(text) => {
            text.rsplit(['*', '?', '\\']).next().unwrap_or_default().to_owned()
        }
        _ => String::new(),
    }
}

fn lower(text: &str) -> Vec<u8> {
    words::fold(text).into_bytes()
}

fn bounds_of(pattern: &Pattern, matcher: &TermMatcher) -> Vec<TermBounds> {
    let anywhere = || TermBounds::starting_with(b"");
    let ending_in =
        |bounds: TermBounds, text: &str| bounds.containing(&[&lower(text)[..], &[0]].concat());
    match pattern {
        Pattern::Fuzzy { term, edits: edits @ 1.. } => {
            // An edit changes at most one of these substrings, since a character separates each
            // two.
            let near = |bounds: TermBounds| bounds.near(&words::fold(term), *edits);
            let letters = term.chars().collect::<Vec<char>>();
            let edits = usize::from(*edits);
            let substring = |from: usize, to: usize| {
                String::from_iter(letters.get(from..to).unwrap_or_default())
            };
            // The first and last substrings are anchored, so they can be shorter than the middle
            // one.
            let end = letters.len().saturating_sub(edits) / (edits + 1);
            // Block signatures cannot filter such short substrings: each would scan the whole
            // vocabulary.
            if end < 2 || edits > 1 && letters.len() < 2 * end + 5 {
                return vec![near(anywhere())];
            }
            let first = substring(0, end);
            let last = substring(letters.len() - end, letters.len());
            let mut bounds =
                vec![TermBounds::starting_with(&lower(&first)), ending_in(anywhere(), &last)];
            bounds.extend((edits > 1).then(|| {
                anywhere()
                    .containing(&lower(&substring(end + 1, letters.len().saturating_sub(end + 1))))
            }));
            bounds.into_iter().map(near).collect()
        }
        _ => {
            let bounds = ending_in(
                TermBounds::starting_with(&lower(matcher.prefix())),
                &literal_suffix(pattern),
            );
            let required = matcher.required().iter();
            vec![required.fold(bounds, |bounds, literal| bounds.containing(&lower(literal)))]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_near_term_is_within_the_bounds() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..5000 {
            let term: String = (0..random.usize(1..14)).map(|_| random.char('a'..='h')).collect();
            let edits = random.u8(1..=2);
            let mut near = term.clone().into_bytes();
            for _ in 0..edits {
                match (random.u8(..3), random.usize(..=near.len())) {
                    (0, at) if at < near.len() => drop(near.remove(at)),
                    (1, at) if at + 1 < near.len() => near.swap(at, at + 1),
                    (_, at) => near.insert(at, b'z'),
                }
            }
            let (predicates, _) = TokenPredicate::all_of(
                &Pattern::Fuzzy { term: term.clone(), edits },
                &Field::Full,
                CaseRule::Ignored,
            )
            .unwrap();
            let is_admitted = predicates[0].bounds().iter().any(|bounds| bounds.contains(&near));
            // An edit between two swapped letters makes three.
            assert!(is_admitted || !predicates[0].passes(&near, &near), "{term} {near:?}");
        }
    }
}
