//! Patterns with `*` and `?`.

use std::mem::take;

use memchr::memmem::Finder;

use super::Lengths;

/// A wildcard pattern, cut at its stars.
#[derive(Clone, Debug)]
pub(super) struct Wildcard {
    /// What comes before the first star.
    head: Segment,
    /// What follows each star.
    after_stars: Vec<Segment>,
}

/// A part without stars, which matches a fixed number of characters.
#[derive(Clone, Debug)]
struct Segment {
    /// The literals, with one `?` between each two. There is at least one, which may be empty.
    literals: Vec<String>,
    first_literal: Box<Finder<'static>>,
}

impl Wildcard {
    pub fn new(pattern: &str) -> Wildcard {
        let mut segments = Vec::new();
        let mut literals = Vec::new();
        let mut literal = String::new();
        let mut chars = pattern.chars();
        loop {
            match chars.next() {
                Some('\\') => literal.push(chars.next().unwrap_or('\\')),
                Some('?') => literals.push(take(&mut literal)),
                end @ (Some('*') | None) => {
                    literals.push(take(&mut literal));
                    let first_literal = Box::new(Finder::new(&literals[0]).into_owned());
                    segments.push(Segment { literals: take(&mut literals), first_literal });
                    if end.is_none() {
                        return Wildcard { head: segments.remove(0), after_stars: segments };
                    }
                }
                Some(c) => literal.push(c),
            }
        }
    }

    pub fn matches(&self, token: &str) -> bool {
        let Some(rest) = self.head.strip_from_start(token) else { return false };
        let Some((tail, middle)) = self.after_stars.split_last() else { return rest.is_empty() };
        // The leftmost match of each segment leaves the most room for the others.
        let Some(between) = tail.strip_from_end(rest) else { return false };
        middle.iter().try_fold(between, |text, segment| segment.after_first(text)).is_some()
    }

    pub fn prefix(&self) -> String {
        self.head.literals[0].clone()
    }

    pub fn literals(&self) -> Vec<String> {
        let literals = self.segments().flat_map(|segment| &segment.literals);
        literals.filter(|literal| !literal.is_empty()).cloned().collect()
    }

    pub fn lengths(&self) -> Lengths {
        let min = self.segments().map(Segment::length).sum();
        Lengths { min, max: if self.after_stars.is_empty() { min } else { usize::MAX } }
    }

    fn segments(&self) -> impl Iterator<Item = &Segment> {
        std::iter::once(&self.head).chain(&self.after_stars)
    }
}

impl Segment {
    fn length(&self) -> usize {
        self.literals.iter().map(|literal| literal.chars().count() + 1).sum::<usize>() - 1
    }

    fn strip_from_start<'a>(&self, text: &'a str) -> Option<&'a str> {
        let mut chars = text.chars();
        for (index, literal) in self.literals.iter().enumerate() {
            if index > 0 {
                chars.next()?;
            }
            // Comparing with an empty `String` is slow: its pointer leads to no mapped page.
            if !literal.is_empty() {
                chars = chars.as_str().strip_prefix(literal.as_str())?.chars();
            }
        }
        Some(chars.as_str())
    }

    fn strip_from_end<'a>(&self, text: &'a str) -> Option<&'a str> {
        let mut chars = text.chars();
        for (index, literal) in self.literals.iter().rev().enumerate() {
            if index > 0 {
                chars.next_back()?;
            }
            if !literal.is_empty() {
                chars = chars.as_str().strip_suffix(literal.as_str())?.chars();
            }
        }
        Some(chars.as_str())
    }

    /// What follows the first match in `text`.
    fn after_first<'a>(&self, mut text: &'a str) -> Option<&'a str> {
        loop {
            text = &text[self.first_literal.find(text.as_bytes())?..];
            if let Some(rest) = self.strip_from_start(text) {
                return Some(rest);
            }
            text = &text[text.chars().next()?.len_utf8()..];
        }
    }
}
