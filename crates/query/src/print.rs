//! The printed form, as in the headers "Searched ..." and "Lines Matching ...".

use std::fmt::{self, Display, Formatter, Write};
use std::ops::Bound;

use crate::{Clause, Field, Literal, LiteralKind, Occur, Pattern, Query};

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Query::List(clauses) => spaced(f, clauses),
            Query::Boost(query, factor) => write!(f, "({query})^{factor:?}"),
            Query::Everything => f.write_str("*:*"),
            Query::Match { field, pattern } => write!(f, "{field}:{pattern}"),
            Query::Compound { field, parts, .. } => {
                let sign = if parts.len() == 1 { "" } else { "+" };
                spaced(f, parts.iter().map(|part| format!("{sign}{field}:{part}")))
            }
            Query::Text(text) => write!(f, "text:{}", quoted(text)),
            Query::Regex(regex) => write!(f, "re:/{}/", with_slashes_escaped(regex)),
            Query::Literal(Literal { kind, text, .. }) => match kind {
                LiteralKind::Text => Query::Text(text.clone()).fmt(f),
                LiteralKind::Regex => Query::Regex(text.clone()).fmt(f),
                LiteralKind::Number => write!(f, "{}:{text}", Field::Full),
            },
            Query::Printed(message) => write!(f, "printed:{}", quoted(message)),
            Query::About(question) => write!(f, "about:{}", quoted(question)),
            Query::Case(exact) => write!(f, "case:{}", if *exact { "yes" } else { "no" }),
            Query::In(place) => write!(f, "in:{}", place.name()),
            Query::Kind(kind) => write!(f, "kind:{}", kind.name()),
            Query::Lang(language) => write!(f, "lang:{}", quoted_if_needed(language.name())),
            Query::File(glob) => write!(f, "file:{}", quoted_if_needed(glob)),
            Query::PathRegex(regex) => write!(f, "path:/{}/", with_slashes_escaped(regex)),
            Query::Project(name) => write!(f, "project:{}", quoted_if_needed(name)),
            Query::Group(name) => write!(f, "group:{}", quoted_if_needed(name)),
            Query::Rev(name) => write!(f, "rev:{}", quoted_if_needed(name)),
        }
    }
}

impl Display for Clause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Clause { occur, query } = self;
        let sign = match occur {
            Occur::Must => "+",
            Occur::Should => "",
            Occur::MustNot => "-",
        };
        match query {
            Query::Compound { parts, .. } if parts.len() == 1 => write!(f, "{sign}{query}"),
            Query::Compound { inline: true, .. } if *occur == Occur::Must => query.fmt(f),
            Query::Compound { .. } | Query::List(_) => write!(f, "{sign}({query})"),
            _ => write!(f, "{sign}{query}"),
        }
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Pattern::Term(term) => f.write_str(term),
            Pattern::Phrase { terms, slop } => {
                f.write_char('"')?;
                spaced(f, terms.iter().map(|term| if term.is_empty() { "?" } else { term }))?;
                f.write_char('"')?;
                if *slop == 0 { Ok(()) } else { write!(f, "~{slop}") }
            }
            Pattern::Wildcard(wildcard) => {
                let mut chars = wildcard.chars();
                while let Some(c) = chars.next() {
                    f.write_char(if c == '\\' { chars.next().unwrap_or(c) } else { c })?;
                }
                Ok(())
            }
            Pattern::Regex(regex) => write!(f, "/{regex}/"),
            Pattern::Fuzzy { term, edits } => write!(f, "{term}~{edits}"),
            Pattern::Range { low, high } => {
                let open = if matches!(low, Bound::Excluded(_)) { '{' } else { '[' };
                let close = if matches!(high, Bound::Excluded(_)) { '}' } else { ']' };
                write!(f, "{open}{} TO {}{close}", range_end(low), range_end(high))
            }
        }
    }
}

fn spaced(f: &mut Formatter<'_>, items: impl IntoIterator<Item = impl Display>) -> fmt::Result {
    let mut items = items.into_iter();
    items.next().map_or(Ok(()), |first| first.fmt(f))?;
    items.try_for_each(|item| write!(f, " {item}"))
}

fn range_end(bound: &Bound<String>) -> &str {
    match bound {
        Bound::Included(term) | Bound::Excluded(term) if term == "*" => r"\*",
        Bound::Included(term) | Bound::Excluded(term) => term,
        Bound::Unbounded => "*",
    }
}

/// `text` in quotes, with no more escapes than it takes to be read back.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '"' || c == '\\' && matches!(chars.peek(), None | Some('"' | '\\')) {
            out.push('\\');
        }
        out.push(c);
    }
    out + "\""
}

fn quoted_if_needed(value: &str) -> String {
    let is_special = |c: char| c.is_whitespace() || matches!(c, '"' | '(' | ')');
    if value.contains(is_special) { quoted(value) } else { value.to_owned() }
}

fn with_slashes_escaped(regex: &str) -> String {
    let mut out = String::new();
    let mut escaped = false;
    for c in regex.chars() {
        if c == '/' && !escaped {
            out.push('\\');
        }
        out.push(c);
        escaped = c == '\\' && !escaped;
    }
    out
}
