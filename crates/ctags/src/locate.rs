//! Finds a name in the line that ctags gives for it.

use std::ops::Range;

use srcdex_syntax::RegionKind;

use crate::source::Source;

/// The context of an occurrence of a name. Those likelier to be a definition come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Context {
    Code,
    /// As `test` is in Lisp's `define-test`.
    HyphenatedName,
    String,
    /// A string that starts on an earlier line.
    LongString,
    Comment,
}

/// A line, ready to be searched for several names.
pub(crate) struct Line<'a> {
    source: &'a Source<'a>,
    start: usize,
    lower_case: Vec<u8>,
}

impl<'a> Line<'a> {
    pub fn new(source: &'a Source, line: Range<usize>) -> Line<'a> {
        Line { source, start: line.start, lower_case: source.sanitized[line].to_ascii_lowercase() }
    }

    /// Where `name` occurs as a whole word, ignoring case, with the likeliest place first.
    pub fn occurrences(&self, name: &str) -> Vec<(Context, Range<usize>)> {
        let name = name.as_bytes();
        let wanted = name.to_ascii_lowercase();
        let mut occurrences: Vec<_> = memchr::memmem::find_iter(&self.lower_case, &wanted)
            .filter_map(|at| {
                let before = at.checked_sub(1).map(|before| &self.lower_case[before]);
                let after = self.lower_case.get(at + name.len());
                let joins = |inner: Option<&u8>, outer: Option<&u8>| {
                    inner.is_some_and(is_word_byte) && outer.is_some_and(is_word_byte)
                };
                if joins(name.first(), before) || joins(name.last(), after) {
                    return None;
                }
                let start = self.start + at;
                let is_hyphenated = [before, after].contains(&Some(&b'-'));
                Some((self.context(start, is_hyphenated), start..start + name.len()))
            })
            .collect();
        occurrences
            .sort_by_key(|(context, span)| (*context, &self.source.text[span.clone()] != name));
        occurrences
    }

    /// The span to use for a name that is not on its line: the first word, or else the whole line.
    pub fn fallback_span(&self) -> (Context, Range<usize>) {
        let line = &self.lower_case;
        let word = line.iter().position(is_word_byte).map(|start| {
            start..start + line[start..].iter().take_while(|byte| is_word_byte(byte)).count()
        });
        let Range { start, end } = word.unwrap_or(0..line.len());
        (self.context(self.start + start, false), self.start + start..self.start + end)
    }

    fn context(&self, at: usize, is_hyphenated: bool) -> Context {
        match self.source.region_at(at) {
            None if is_hyphenated => Context::HyphenatedName,
            None => Context::Code,
            Some(region) if region.kind == RegionKind::Comment => Context::Comment,
            Some(region) if (region.span.start as usize) < self.start => Context::LongString,
            Some(_) => Context::String,
        }
    }
}

/// Splits a name such as `A::B::c` into its qualifier and its last part. Parsers report all of such
/// a name, or only its start.
pub(crate) fn split_qualified(
    text: &[u8],
    mut name: Range<usize>,
    separators: &[&str],
) -> (Option<Range<usize>>, Range<usize>) {
    let separator_at = |at: usize| {
        let separator =
            separators.iter().find(|separator| text[at..].starts_with(separator.as_bytes()))?;
        text.get(at + separator.len()).is_some_and(is_word_byte).then_some(separator.len())
    };
    while let Some(length) = separator_at(name.end) {
        name.end += length;
        name.end += text[name.end..].iter().take_while(|byte| is_word_byte(byte)).count();
    }
    let last = (name.start + 1..name.end).rev().find_map(|at| Some((at, separator_at(at)?)));
    match last {
        Some((at, length)) if at + length < name.end => {
            (Some(name.start..at), at + length..name.end)
        }
        _ => (None, name),
    }
}

pub(crate) fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}
