//! The fields that srcdex adds to OpenGrok's. Their values are read raw, not as tokens.

use regex_syntax::hir::Hir;
use regex_syntax::{Error, ParserBuilder};
use srcdex_syntax::{Kind, Language};

use super::lexer::{Lexer, Token, TokenKind, delimited_length, ends_clause, is_space};
use crate::{ParseError, Query, TextKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AddedField {
    Text,
    Regex,
    About,
    Printed,
    Case,
    In,
    Kind,
    Lang,
    File,
    Extension,
    Project,
    Group,
    Rev,
}

/// Each field with an example of its use, which starts with its name.
const EXAMPLES: [(AddedField, &str); 13] = [
    (AddedField::Printed, "printed:\"eth0: link is down, error -5\""),
    (AddedField::About, "about:\"where are retries handled\""),
    (AddedField::Text, "text:\"p->len\""),
    (AddedField::Regex, "re:/a.*b/"),
    (AddedField::Case, "case:yes"),
    (AddedField::In, "in:comment"),
    (AddedField::Kind, "kind:function"),
    (AddedField::Lang, "lang:cpp"),
    (AddedField::File, "file:*.h"),
    (AddedField::Extension, "ext:h"),
    (AddedField::Project, "project:linux"),
    (AddedField::Group, "group:kernels"),
    (AddedField::Rev, "rev:v1.0"),
];

impl AddedField {
    pub fn from_name(name: &str) -> Option<AddedField> {
        let is_named = |example: &str| example.split(':').next() == Some(name);
        EXAMPLES.iter().find_map(|&(field, example)| is_named(example).then_some(field))
    }

    fn example(self) -> &'static str {
        EXAMPLES.iter().find(|(field, _)| *field == self).map_or("", |(_, example)| example)
    }

    /// Whether `rest` starts a group of values. In `text:(void)` and `re:(a|b)c` it does not: a
    /// parenthesis that closes before any space is part of a bare value.
    pub fn opens_group(self, rest: &str) -> bool {
        let Some(inside) = rest.strip_prefix('(') else { return false };
        !matches!(self, AddedField::Text | AddedField::Regex | AddedField::Printed)
            || self.is_delimited(inside.trim_start_matches(['(', '+', '-', '!']))
            || !inside[self.bare_length(inside, true)..].starts_with(')')
    }

    /// Reads one value. `in_group` says that an unmatched `)` ends a bare one.
    pub fn read(self, lexer: &mut Lexer<'_>, in_group: bool) -> Result<Query, ParseError> {
        let start = lexer.position();
        let rest = lexer.rest();
        let (raw, value) = if self.is_delimited(rest) {
            let delimiter = char::from(rest.as_bytes()[0]);
            let length = delimited_length(rest).ok_or_else(|| {
                ParseError::value(start, format!("this `{delimiter}` is never closed; add another"))
            })?;
            let token = lexer.take(TokenKind::Quoted, length);
            if delimiter == '/' && !ends_clause(lexer.rest()) {
                let message = "the regex ended before this; write \\/ for a slash inside it, \
                               and case:no to ignore case";
                return Err(ParseError::value(lexer.position(), message));
            }
            let raw = Token { start: start + 1, text: token.inside(), ..token };
            (raw, self.unescape(raw.text, delimiter))
        } else {
            let raw = lexer.take(TokenKind::Word, self.bare_length(rest, in_group));
            (raw, raw.text.to_owned())
        };
        if value.is_empty() {
            let message = format!("the field needs a value, as in {}", self.example());
            return Err(ParseError::value(start, message));
        }
        self.query(raw, value)
    }

    fn query(self, raw: Token<'_>, value: String) -> Result<Query, ParseError> {
        let unknown = |what: &str, mut names: Vec<&str>| {
            names.sort_unstable();
            let message = format!("unknown {what} `{value}`; use one of: {}", names.join(", "));
            ParseError::value(raw.start, message)
        };
        match self {
            AddedField::Text => Ok(Query::Text(value)),
            AddedField::Regex => check_regex(raw.text, raw.start).map(|()| Query::Regex(value)),
            AddedField::About => Ok(Query::About(value)),
            AddedField::Printed => Ok(Query::Printed(value)),
            AddedField::Case => match value.to_ascii_lowercase().as_str() {
                "yes" => Ok(Query::Case(true)),
                "no" => Ok(Query::Case(false)),
                _ => Err(unknown("case setting", vec!["yes", "no"])),
            },
            AddedField::In => (TextKind::ALL.iter())
                .find(|place| place.name().eq_ignore_ascii_case(&value))
                .map(|&place| Query::In(place))
                .ok_or_else(|| {
                    unknown("place", TextKind::ALL.iter().copied().map(TextKind::name).collect())
                }),
            AddedField::Kind => Kind::from_name(&value)
                .map(Query::Kind)
                .ok_or_else(|| unknown("kind", Kind::ALL.iter().map(|kind| kind.name()).collect())),
            AddedField::Lang => Language::from_name(&value)
                .map(Query::Lang)
                .ok_or_else(|| unknown("language", Language::all().map(Language::name).collect())),
            AddedField::File => Ok(Query::File(super::meant::with_slashes(&value))),
            AddedField::Extension => {
                Ok(Query::File(format!("*.{}", value.trim_start_matches(['*', '.']))))
            }
            AddedField::Project => Ok(Query::Project(value)),
            AddedField::Group => Ok(Query::Group(value)),
            AddedField::Rev => Ok(Query::Rev(value)),
        }
    }

    fn is_delimited(self, rest: &str) -> bool {
        rest.starts_with('"') || self == AddedField::Regex && rest.starts_with('/')
    }

    /// A bare value ends at a space. A question goes on for as long as plain words follow, and
    /// a message to the end.
    pub fn bare_length(self, rest: &str, in_group: bool) -> usize {
        if self == AddedField::Printed && !in_group {
            return rest.trim_end().len();
        }
        let goes_on = |after: &str| {
            let next = after.split_whitespace().next().unwrap_or_default();
            let is_word =
                next.starts_with(char::is_alphanumeric) && !matches!(next, "AND" | "OR" | "NOT");
            self == AddedField::About && is_word && !super::starts_with_field(next)
        };
        let mut open = 0_usize;
        let mut chars = rest.char_indices();
        while let Some((at, c)) = chars.next() {
            match c {
                '\\' if self == AddedField::Regex => drop(chars.next()),
                '(' => open += 1,
                ')' if open > 0 => open -= 1,
                ')' if in_group => return at,
                _ if is_space(c) && !goes_on(&rest[at..]) => return at,
                _ => {}
            }
        }
        rest.len()
    }

    /// Resolves an escaped delimiter, and `\\` unless a regex will. Other backslashes stay.
    pub fn unescape(self, raw: &str, delimiter: char) -> String {
        let mut value = String::new();
        let mut chars = raw.chars();
        while let Some(c) = chars.next() {
            match (c == '\\').then(|| chars.next()).flatten() {
                Some(next) if next == delimiter => value.push(next),
                Some('\\') if self != AddedField::Regex => value.push('\\'),
                Some(next) => value.extend([c, next]),
                None => value.push(c),
            }
        }
        value
    }
}

/// Parses a regex in ripgrep's dialect.
pub(crate) fn parse_regex(regex: &str) -> Result<Hir, Box<Error>> {
    ParserBuilder::new().utf8(false).build().parse(regex).map_err(Box::new)
}

/// Checks a regex that starts at byte `start` of the query. It is as typed, so that positions are
/// exact: `\/` and `\"` are valid escapes in it.
pub(crate) fn check_regex(regex: &str, start: usize) -> Result<(), ParseError> {
    let (offset, reason) = match parse_regex(regex).map_err(|error| *error) {
        Ok(_) => return Ok(()),
        Err(Error::Parse(error)) => (error.span().start.offset, error.kind().to_string()),
        Err(Error::Translate(error)) => (error.span().start.offset, error.kind().to_string()),
        Err(other) => (0, other.to_string()),
    };
    let message =
        format!("invalid regex: {reason}; correct it, or use text:\"...\" for exact text");
    Err(ParseError::value(start + offset, message))
}
