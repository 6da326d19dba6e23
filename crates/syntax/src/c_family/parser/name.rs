//! Names: qualified ones, destructors and operators, and what their spelling suggests.

use super::Parser;
use crate::c_family::token::Tag;
use crate::{Span, scan};

/// How many tokens may name the type of a conversion operator.
const MAX_CONVERSION_TOKENS: usize = 32;

/// A bound on `a::b::...`, so that a chain that ends in no name is not read again and again.
const MAX_QUALIFIERS: usize = 24;

/// A possibly qualified name, as indices of tokens.
#[derive(Clone, Copy)]
pub(super) struct Name {
    pub start: usize,
    /// The unqualified part: a word, `~` or `operator`.
    pub last: usize,
    /// After any template arguments.
    pub end: usize,
}

impl Name {
    pub fn word(at: usize) -> Name {
        Name { start: at, last: at, end: at + 1 }
    }

    pub fn is_word(self) -> bool {
        self.end == self.start + 1
    }

    pub fn is_qualified(self) -> bool {
        self.last > self.start
    }
}

/// A word's naming convention, which is the only way to tell an unknown macro from a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Ordinary,
    /// `HANDLE`
    Capitals,
    /// `API_EXPORT`
    MacroCase,
    /// `__init`
    Reserved,
}

impl Parser<'_> {
    /// The name at `start`. For a pointer to a member, the class before `::*`.
    #[inline(always)]
    pub(super) fn name(&self, start: usize) -> Option<Name> {
        let is_word =
            self.tag(start) == Tag::Word && !matches!(self.tag(start + 1), Tag::Scope | Tag::Less);
        if is_word { Some(Name::word(start)) } else { self.compound_name(start) }
    }

    fn compound_name(&self, start: usize) -> Option<Name> {
        let mut last = self.after_optional(Tag::Scope, start);
        for _ in 0..MAX_QUALIFIERS {
            let end = match self.tag(last) {
                Tag::Word => self.after_angles(last + 1),
                Tag::Tilde if self.tag(last + 1) == Tag::Word => {
                    return Some(Name { start, last, end: self.after_angles(last + 2) });
                }
                Tag::Operator => return Some(Name { start, last, end: self.operator_end(last)? }),
                _ => return None,
            };
            if self.tag(end) != Tag::Scope {
                return Some(Name { start, last, end });
            }
            if self.tag(end + 1) == Tag::Star {
                return Some(Name { start, last, end: end + 1 });
            }
            last = self.after_optional(Tag::Template, end + 1);
        }
        None
    }

    /// Where the parameters of the `operator` at `keyword` open.
    fn operator_end(&self, keyword: usize) -> Option<usize> {
        let mut at = keyword + 1;
        for _ in 0..MAX_CONVERSION_TOKENS {
            match self.tag(at) {
                Tag::Close | Tag::End | Tag::Semicolon | Tag::OpenBrace => break,
                Tag::OpenParen if at > keyword + 1 => return Some(at),
                Tag::Word => at = self.after_angles(at + 1),
                _ => at = self.after(at),
            }
        }
        None
    }

    pub(super) fn style(&self, name: Name) -> Style {
        if !name.is_word() {
            return Style::Ordinary;
        }
        let word = self.word(name.start);
        if word.len() > 2 && !word.iter().any(u8::is_ascii_lowercase) && word.is_ascii() {
            if word.contains(&b'_') { Style::MacroCase } else { Style::Capitals }
        } else if word.starts_with(b"__") {
            Style::Reserved
        } else {
            Style::Ordinary
        }
    }

    /// The span of the unqualified part of `name`, and its canonical spelling if the text differs.
    #[inline]
    pub(super) fn name_span(&self, name: Name) -> (Span, Option<Box<str>>) {
        let start = name.last;
        let (end, spelling) = match self.tag(start) {
            Tag::Tilde => (start + 2, [b"~", self.word(start + 1)].concat()),
            Tag::Operator => (name.end, self.operator_spelling(name)),
            _ => return (self.token(start).span(), None),
        };
        let mut span = self.span(start, end);
        if memchr::memchr2(b'\n', b'\r', &self.text[span.range()]).is_some() {
            span = self.token(start).span();
        }
        let differs = self.text[span.range()] != spelling;
        (span, differs.then(|| String::from_utf8_lossy(&spelling).into()))
    }

    /// `operator +`, `operator new[]`, `operator const char*`.
    fn operator_spelling(&self, name: Name) -> Vec<u8> {
        let mut spelling = b"operator ".to_vec();
        let in_name = |byte: &u8| scan::is_name_byte(*byte);
        for at in name.last + 1..name.end {
            let word = self.word(at);
            if word.first().is_some_and(in_name) && spelling.last().is_some_and(in_name) {
                spelling.push(b' ');
            }
            spelling.extend_from_slice(word);
        }
        spelling
    }
}
