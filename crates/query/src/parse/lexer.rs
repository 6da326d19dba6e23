//! The tokens of Lucene's classic grammar, read on demand.
//!
//! OpenGrok adds backslashes to a form field before parsing it. Here the lexer takes the same
//! characters literally instead, so that positions in errors are those of the typed text.

use super::added::AddedField;
use crate::{Field, ParseError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    And,
    Or,
    Not,
    Plus,
    Open,
    Close,
    Word,
    /// `+`, `-` or `!` before whitespace, where it is a term.
    LoneSign,
    /// A word with an unescaped `*` or `?`.
    Wildcard,
    Quoted,
    Regex,
    /// `[` or `{`.
    RangeStart,
    /// `~` and the word that touches it.
    Tilde,
    Caret,
    /// A character that starts nothing, or a quote or slash that is never closed.
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub start: usize,
    pub text: &'a str,
}

impl<'a> Token<'a> {
    /// The text between the quotes or slashes.
    pub fn inside(self) -> &'a str {
        &self.text[1..self.text.len() - 1]
    }
}

/// A position in the text. Looking ahead is done on a copy.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// Whether a single colon selects a field rather than being part of a word.
    has_prefixes: bool,
    /// Whether a path between slashes is a regex.
    has_path_regexes: bool,
}

pub(super) fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r' | '\u{3000}')
}

/// The length of the text that the ASCII delimiter at the start of `text` opens, both ends
/// included, if it is closed.
pub(super) fn delimited_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// Whether a clause may end where `rest` begins.
pub(super) fn ends_clause(rest: &str) -> bool {
    rest.chars().next().is_none_or(|c| is_space(c) || matches!(c, ')' | '^'))
}

impl<'a> Lexer<'a> {
    pub fn new(form_field: &Field, text: &'a str) -> Lexer<'a> {
        let trimmed = text.trim();
        let is_between_slashes = trimmed.starts_with('/') && trimmed.ends_with('/');
        let has_prefixes = *form_field == Field::Full;
        Lexer { text, at: 0, has_prefixes, has_path_regexes: has_prefixes || is_between_slashes }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn skip_space(&mut self) {
        self.at = self.text.len() - self.rest().trim_start_matches(is_space).len();
    }

    /// Consumes the next `length` bytes as a token.
    pub fn take(&mut self, kind: TokenKind, length: usize) -> Token<'a> {
        let token = Token { kind, start: self.at, text: &self.rest()[..length] };
        self.at += length;
        token
    }

    pub fn peek(mut self, in_path: bool) -> Token<'a> {
        self.next(in_path)
    }

    /// The next token. `in_path` makes slashes part of words.
    pub fn next(&mut self, in_path: bool) -> Token<'a> {
        self.skip_space();
        let rest = self.rest();
        let Some(first) = rest.chars().next() else { return self.take(TokenKind::End, 0) };
        let delimited =
            |kind| delimited_length(rest).map_or((TokenKind::Stray, 1), |length| (kind, length));
        let (kind, length) = match first {
            '+' | '-' | '!' if rest[1..].starts_with(is_space) => (TokenKind::LoneSign, 1),
            '+' => (TokenKind::Plus, 1),
            '-' | '!' => (TokenKind::Not, 1),
            '(' => (TokenKind::Open, 1),
            ')' => (TokenKind::Close, 1),
            '[' | '{' => (TokenKind::RangeStart, 1),
            '^' => (TokenKind::Caret, 1),
            '~' => {
                let (length, _) = self.word(&rest[1..], in_path, false);
                (TokenKind::Tilde, 1 + length)
            }
            '"' => delimited(TokenKind::Quoted),
            '/' if !in_path || self.is_at_path_regex() => delimited(TokenKind::Regex),
            _ => match self.word(rest, in_path, true) {
                (0, _) => (TokenKind::Stray, first.len_utf8()),
                (length, true) => (TokenKind::Wildcard, length),
                (length, false) => match &rest[..length] {
                    // As in `defs:OR`, where an operator could only be an error.
                    _ if self.text[..self.at].ends_with(':') => (TokenKind::Word, length),
                    "AND" | "&&" => (TokenKind::And, length),
                    "OR" | "||" => (TokenKind::Or, length),
                    "NOT" => (TokenKind::Not, length),
                    _ => (TokenKind::Word, length),
                },
            },
        };
        self.take(kind, length)
    }

    /// Consumes `name:` if that comes next, and gives the name.
    pub fn field_prefix(&mut self) -> Option<Token<'a>> {
        let mut ahead = *self;
        let name = ahead.next(false);
        if !self.has_prefixes || name.kind != TokenKind::Word && name.text != "*" {
            return None;
        }
        ahead.skip_space();
        let rest = ahead.rest();
        if !rest.starts_with(':') || rest.starts_with("::") && !selects_field(name.text, rest) {
            return None;
        }
        self.at = ahead.at + 1;
        Some(name)
    }

    /// One end of a range, or the `TO` between them.
    pub fn range_word(&mut self) -> Token<'a> {
        self.skip_space();
        let rest = self.rest();
        if rest.starts_with('"')
            && let Some(length) = delimited_length(rest)
        {
            return self.take(TokenKind::Quoted, length);
        }
        let end = rest.find(|c| is_space(c) || matches!(c, ']' | '}'));
        self.take(TokenKind::Word, end.unwrap_or(rest.len()))
    }

    /// The length of the word that starts `text`, and whether it has a wildcard.
    fn word(&self, text: &str, in_path: bool, allow_wildcards: bool) -> (usize, bool) {
        let mut has_wildcard = false;
        let mut chars = text.char_indices();
        while let Some((at, c)) = chars.next() {
            let continues = match c {
                '\\' => chars.next().is_some(),
                ':' if !self.has_prefixes => true,
                ':' if selects_field(&text[..at], &text[at..]) => false,
                ':' => text[at..].starts_with("::") && chars.next().is_some(),
                '/' => in_path,
                '*' | '?' => {
                    has_wildcard = true;
                    allow_wildcards
                }
                // Ruby's `defs:seal!`, where `!` could negate nothing.
                '!' => {
                    at > 0 && self.text[..self.at].ends_with(':') && ends_clause(&text[at + 1..])
                }
                '(' | ')' | '^' | '[' | ']' | '"' | '{' | '}' | '~' => false,
                _ => !is_space(c),
            };
            if !continues {
                return (at, has_wildcard);
            }
        }
        (text.len(), has_wildcard)
    }

    /// Distinguishes `path:/re/` from `path:/src/util` and from `path:/src path:util/`.
    fn is_at_path_regex(&self) -> bool {
        let rest = self.rest();
        self.has_path_regexes
            && delimited_length(rest).is_some_and(|length| {
                let (regex, after) = rest.split_at(length);
                ends_clause(after) && (regex.contains('[') || !regex.contains(is_space))
            })
    }
}

/// Our name for a field, which may have been given the name that GitHub or Sourcegraph have for it.
pub(super) fn our_field_name(name: &str) -> &str {
    match name {
        "language" => "lang",
        "sym" | "symbol" | "def" => "defs",
        "filename" => "file",
        "extension" => "ext",
        "repo" => "project",
        "content" => "text",
        _ => name,
    }
}

/// Whether `name` is a field that can be searched.
pub(super) fn is_known_field(name: &str) -> bool {
    let name = our_field_name(name);
    AddedField::from_name(name).is_some() || !matches!(Field::from_name(name), Field::Unknown(_))
}

/// `::` is part of a word, but `refs:::free` is a field and then `::free`.
fn selects_field(name: &str, rest: &str) -> bool {
    rest.starts_with(":::") && is_known_field(name)
}

/// Each character of `text`, which starts at byte `start`, and whether a backslash escaped it.
pub(super) fn escaped_chars(text: &str, start: usize) -> Result<Vec<(char, bool)>, ParseError> {
    let mut out = Vec::new();
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let (literal, length) = match rest.strip_prefix('\\') {
            None => Some((c, c.len_utf8())),
            Some(after) if after.starts_with('u') => unicode_escape(rest),
            Some(after) => after.chars().next().map(|c| (c, 1 + c.len_utf8())),
        }
        .ok_or_else(|| {
            let message = r"incomplete escape; write \\ for a backslash, or \u and four hex digits";
            ParseError::grammar(start + text.len() - rest.len(), message)
        })?;
        out.push((literal, c == '\\'));
        rest = &rest[length..];
    }
    Ok(out)
}

/// `text`, which starts at byte `start`, with its escapes resolved.
pub(super) fn unescape(text: &str, start: usize) -> Result<String, ParseError> {
    Ok(escaped_chars(text, start)?.into_iter().map(|(c, _)| c).collect())
}

/// The character that `\uXXXX`, or a surrogate pair of them, stands for, and the escape's length.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(r"\u")?;
        if digits.starts_with('+') { None } else { u16::from_str_radix(digits, 16).ok() }
    };
    let c = char::decode_utf16(std::iter::once(unit(0)?).chain(unit(6))).next()?.ok()?;
    Some((c, 6 * c.len_utf16()))
}
