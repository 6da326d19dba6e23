//! Finds the comments and literals that a [`Lexicon`](super::Lexicon) describes.

use std::mem;
use std::ops::Range;

use super::LexiconTables;
use super::bytes::{
    after_next, byte_before, is_blank, is_line_break, is_word_byte, line_end, lines, run_end,
    run_start, starts_line, step_over, word_before,
};
use super::heredoc::{self, Heredoc};
use super::rule::{
    Body, Escape, Escaped, Expression, Formatted, Interpolation, Placement, Rule, Variable,
};
use crate::{Analysis, Language, MacroRules, Region, RegionKind, Span};

/// Finds only regions, for a language whose definitions come from elsewhere.
pub(super) fn analyse(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    let mut lexer = Lexer::new(language, text);
    lexer.run(0);
    lexer.finish()
}

/// An interpolation whose end has not been seen yet. Its string resumes after it.
struct OpenInterpolation {
    string: &'static Rule,
    close: u8,
    takes_format: bool,
    /// How many brackets are open inside it.
    depth: u32,
}

pub(super) struct Lexer<'a> {
    /// Truncated during [`Lexer::with_text_end`].
    pub text: &'a [u8],
    pub regions: Vec<Region>,
    /// The here-documents whose bodies start on the next line.
    pub heredocs: Vec<Heredoc>,
    lexicon: &'static LexiconTables,
    interpolations: Vec<OpenInterpolation>,
    /// How many more bytes failed searches for a closer may read, so that time stays linear.
    search_budget: usize,
    is_within_literal: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(language: Language, text: &'a [u8]) -> Lexer<'a> {
        Lexer {
            text,
            regions: Vec::new(),
            heredocs: Vec::new(),
            lexicon: language.lexicon_tables(),
            interpolations: Vec::new(),
            search_budget: text.len().saturating_mul(32),
            is_within_literal: false,
        }
    }

    pub fn finish(self) -> Analysis {
        Analysis { regions: self.regions, ..Analysis::default() }
    }

    /// Reads code from `at` to the end of the text.
    pub fn run(&mut self, mut at: usize) {
        let text = self.text;
        let lexicon = self.lexicon;
        loop {
            if self.interpolations.is_empty() && self.heredocs.is_empty() {
                at = run_end(text, at, |byte| !lexicon.may_open(byte));
            }
            let Some(&byte) = text.get(at) else { return };
            at = if is_line_break(byte) && !self.heredocs.is_empty() {
                heredoc::read_bodies(self, step_over(text, at))
            } else {
                self.leave_interpolation(at).or_else(|| self.read_any(at)).unwrap_or(at + 1)
            };
        }
    }

    /// Runs `read` as if the text ended at `end`, with nothing left open before or after.
    pub fn with_text_end(&mut self, end: usize, read: impl FnOnce(&mut Self)) {
        let text = self.text;
        let interpolations = mem::take(&mut self.interpolations);
        let heredocs = mem::take(&mut self.heredocs);
        self.text = &text[..end];
        read(self);
        self.text = text;
        self.interpolations = interpolations;
        self.heredocs = heredocs;
    }

    /// Records a region, minus any overlap with the previous one, and returns its end.
    pub fn mark(&mut self, range: Range<usize>, kind: RegionKind) -> usize {
        let start = range.start.max(self.marked_end());
        if start < range.end {
            self.regions.push(Region { span: Span::new(start, range.end), kind });
        }
        range.end
    }

    /// Records a string whose end is known, leaving out its interpolations, and returns its end.
    pub fn mark_interpolated(&mut self, range: Range<usize>, rule: &'static Rule) -> usize {
        // One level is enough, and bounds both the stack and how often a byte is read.
        if rule.interpolations.is_empty() || self.is_within_literal {
            return self.mark(range, RegionKind::String);
        }
        self.is_within_literal = true;
        self.with_text_end(range.end, |lexer| {
            let resume = lexer.read_string(rule, range.start, range.start);
            lexer.run(resume);
        });
        self.is_within_literal = false;
        range.end
    }

    pub fn marked_end(&self) -> usize {
        self.regions.last().map_or(0, |region| region.span.end as usize)
    }

    /// Runs `search` unless the budget is spent. A failure returns the bytes read, which are
    /// charged.
    pub fn budgeted_search<T>(&mut self, search: impl FnOnce() -> Result<T, usize>) -> Option<T> {
        let outcome = (self.search_budget > 0).then(search)?;
        let charge = |wasted| self.search_budget = self.search_budget.saturating_sub(wasted);
        outcome.map_err(charge).ok()
    }

    fn read_any(&mut self, at: usize) -> Option<usize> {
        self.lexicon.rules_starting_with(self.text[at]).find_map(|rule| self.read(rule, at))
    }

    fn read(&mut self, rule: &'static Rule, at: usize) -> Option<usize> {
        let text = self.text;
        let open = rule.open.as_bytes();
        let close = rule.close.as_bytes();
        if !matches_at(text, at, open) || !self.is_at(rule.placement, at) {
            return None;
        }
        let mut start = at;
        if !rule.prefixes.is_empty() {
            let word = word_before(text, at);
            rule.prefixes.iter().find(|prefix| prefix.as_bytes().eq_ignore_ascii_case(word))?;
            start -= word.len();
        }
        let inside = at + open.len();
        let end = match rule.body {
            Body::Line => line_end(text, inside),
            Body::Block => after_next(text, inside, close),
            Body::NestedBlock => nested_end(text, inside, open, close),
            Body::Lines => lines(text, at)
                .find(|line| !close.is_empty() && text[line.clone()].starts_with(close))
                .map_or(text.len(), |line| line.end),
            Body::Quoted => return Some(self.read_string(rule, start, inside)),
            Body::Code => return Some(inside),
            Body::Special(reader) => return reader(self, rule, at),
        };
        Some(self.mark(start..end, rule.kind))
    }

    fn is_at(&self, placement: Placement, at: usize) -> bool {
        let text = self.text;
        match placement {
            Placement::Anywhere => true,
            Placement::LineStart => starts_line(text, at),
            Placement::AfterSpaceOr(marks) => byte_before(text, at)
                .is_none_or(|byte| byte.is_ascii_whitespace() || marks.contains(&byte)),
            Placement::FirstOrAfter(marks) => byte_before(text, run_start(text, at, is_blank))
                .is_none_or(|byte| is_line_break(byte) || marks.contains(&byte)),
            Placement::ApartFromName => {
                let word = word_before(text, at);
                word.is_empty() || self.lexicon.is_keyword(word, false)
            }
        }
    }

    /// Reads a string from `at` to its end or next interpolation. Its region starts at `start`.
    fn read_string(&mut self, rule: &'static Rule, mut start: usize, mut at: usize) -> usize {
        let text = self.text;
        let close = rule.close.as_bytes();
        let stops = stop_mask(rule);
        let end = loop {
            at = run_end(text, at, |byte| !byte.is_ascii() || stops >> byte & 1 == 0);
            let tail = &text[at..];
            let Some(&byte) = tail.first().filter(|&&byte| !is_line_break(byte)) else { break at };
            let opens_here = |syntax: &&Interpolation| matches_at(text, at, syntax.opener());
            if let Some(&interpolation) = rule.interpolations.iter().find(opens_here) {
                at += interpolation.opener().len();
                let (close, takes_format) = match interpolation {
                    Expression(_, close) => (close, false),
                    Formatted => (b'}', true),
                    Variable(_) if text.get(at).is_some_and(|&byte| is_word_byte(byte)) => {
                        self.mark(start..at, rule.kind);
                        at = run_end(text, at, is_word_byte);
                        start = at;
                        continue;
                    }
                    Variable(_) | Escaped(_) => continue,
                };
                let open = OpenInterpolation { string: rule, close, takes_format, depth: 0 };
                self.interpolations.push(open);
                break at;
            } else if rule.escape == Escape::With(byte) {
                at = step_over(text, at + 1);
            } else if close.is_empty() || !matches_at(text, at, close) {
                at += 1;
            } else if rule.escape == Escape::Doubled && matches_at(text, at + close.len(), close) {
                at += 2 * close.len();
            } else if rule.escape == Escape::Never
                && tail.starts_with(b"\"\"\"\"")
                && close.len() == 3
            {
                // Of a longer run of quotes, the last three close.
                at += 1;
            } else {
                break at + close.len();
            }
        };
        self.mark(start..end, rule.kind)
    }

    /// Counts the bracket at `at`, and resumes the string if the interpolation ends there.
    fn leave_interpolation(&mut self, at: usize) -> Option<usize> {
        let open = self.interpolations.last_mut()?;
        let byte = self.text[at];
        let string = open.string;
        let starts_format =
            || byte == b':' || byte == b'!' && matches!(self.text.get(at + 2), Some(b'}' | b':'));
        if open.depth == 0 && (byte == open.close || open.takes_format && starts_format()) {
            self.interpolations.pop();
            return Some(self.read_string(string, at, at + 1));
        }
        match byte {
            b'(' | b'[' | b'{' => open.depth += 1,
            b')' | b']' | b'}' => open.depth = open.depth.saturating_sub(1),
            b'\n' | b'\r' if !string.spans_lines && open.depth == 0 => {
                self.interpolations.pop();
            }
            _ => {}
        }
        None
    }
}

/// Delimiters are too short to be worth a call of `memcmp`.
#[inline]
fn matches_at(text: &[u8], at: usize, delimiter: &[u8]) -> bool {
    text.len() - at >= delimiter.len() && delimiter.iter().zip(&text[at..]).all(|(a, b)| a == b)
}

/// One bit for each ASCII byte that may mean something in a string.
fn stop_mask(rule: &Rule) -> u128 {
    let mut stops = if rule.spans_lines { 0 } else { 1 << b'\n' | 1 << b'\r' };
    if let Escape::With(escape) = rule.escape {
        stops |= 1 << escape;
    }
    let openers = rule.interpolations.iter().map(|interpolation| interpolation.opener()[0]);
    openers.chain(rule.close.bytes().next()).fold(stops, |stops, byte| stops | 1 << byte)
}

/// The end of a comment that can nest, where `at` is just after its opener.
pub(crate) fn nested_end(text: &[u8], mut at: usize, open: &[u8], close: &[u8]) -> usize {
    let mut depth = 1;
    while depth > 0 {
        let Some(offset) = memchr::memchr2(open[0], close[0], &text[at..]) else {
            return text.len();
        };
        at += offset;
        if matches_at(text, at, close) {
            at += close.len();
            depth -= 1;
        } else if matches_at(text, at, open) {
            at += open.len();
            depth += 1;
        } else {
            at += 1;
        }
    }
    at
}
