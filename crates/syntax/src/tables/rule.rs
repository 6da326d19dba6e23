//! The lexer rules with which a language's row describes its comments and literals.

pub(super) use self::Interpolation::{Escaped, Expression, Formatted, Variable};
use super::lexer::Lexer;
use crate::RegionKind;

/// Reads the construct at an offset, and returns where code resumes, or `None` if it does not
/// match.
pub(super) type ReadFn = fn(&mut Lexer, &'static Rule, usize) -> Option<usize>;

/// A lexer rule for one kind of comment or literal. If several match, the first listed wins.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub(super) open: &'static str,
    pub(super) close: &'static str,
    pub(super) body: Body,
    pub(super) kind: RegionKind,
    pub(super) placement: Placement,
    /// If not empty, one of these words (in any case) must directly precede the opener.
    pub(super) prefixes: &'static [&'static str],
    pub(super) escape: Escape,
    pub(super) spans_lines: bool,
    pub(super) interpolations: &'static [Interpolation],
}

/// How the end of the comment or literal is found.
#[derive(Clone, Copy)]
pub(super) enum Body {
    Line,
    Block,
    NestedBlock,
    /// Through the next line that starts with the closer.
    Lines,
    Quoted,
    /// The opener is code, and opens nothing.
    Code,
    Special(ReadFn),
}

/// Where an opener is recognised.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    Anywhere,
    LineStart,
    /// At a line's start, or after white space or one of these.
    AfterSpaceOr(&'static [u8]),
    /// First on its line or after one of these, blanks aside.
    FirstOrAfter(&'static [u8]),
    /// Not directly after a name, where a quote is a prime or an apostrophe.
    ApartFromName,
}

/// How a string escapes its own closing delimiter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Escape {
    Never,
    Doubled,
    With(u8),
}

/// A syntax for embedding code in a string.
#[derive(Clone, Copy)]
pub(super) enum Interpolation {
    /// An expression, from an opener to the closer that balances it.
    Expression(&'static str, u8),
    /// An expression in braces that a colon and a format may follow.
    Formatted,
    /// One name after a sigil.
    Variable(&'static str),
    /// Plain text that looks like an interpolation, such as `$$`.
    Escaped(&'static str),
}

impl Interpolation {
    pub(super) fn opener(self) -> &'static [u8] {
        match self {
            Expression(open, _) | Variable(open) | Escaped(open) => open.as_bytes(),
            Formatted => b"{",
        }
    }
}

/// A string on one line, with backslash escapes.
pub(super) const fn quoted(open: &'static str, close: &'static str) -> Rule {
    Rule {
        open,
        close,
        body: Body::Quoted,
        kind: RegionKind::String,
        placement: Placement::Anywhere,
        prefixes: &[],
        escape: Escape::With(b'\\'),
        spans_lines: false,
        interpolations: &[],
    }
}

/// A comment to the end of the line.
pub(super) const fn line(open: &'static str) -> Rule {
    Rule { body: Body::Line, ..block(open, "") }
}

/// A comment between delimiters.
pub(super) const fn block(open: &'static str, close: &'static str) -> Rule {
    Rule { body: Body::Block, kind: RegionKind::Comment, ..quoted(open, close) }
}

/// A block comment that can be nested.
pub(super) const fn nested(open: &'static str, close: &'static str) -> Rule {
    Rule { body: Body::NestedBlock, ..block(open, close) }
}

/// A comment of whole lines. Without a closer it takes the rest of the text.
pub(super) const fn paragraph(open: &'static str, close: &'static str) -> Rule {
    Rule { body: Body::Lines, ..block(open, close).at(Placement::LineStart) }
}

/// Code that would otherwise open something, as `$#` would a comment.
pub(super) const fn code(text: &'static str) -> Rule {
    Rule { body: Body::Code, ..quoted(text, "") }
}

/// A literal that needs its own reading function.
pub(super) const fn special(open: &'static str, reader: ReadFn) -> Rule {
    Rule { body: Body::Special(reader), ..quoted(open, "").multiline() }
}

impl Rule {
    pub(super) const fn at(self, placement: Placement) -> Rule {
        Rule { placement, ..self }
    }

    pub(super) const fn prefixed(self, prefixes: &'static [&'static str]) -> Rule {
        Rule { prefixes, ..self }
    }

    pub(super) const fn multiline(self) -> Rule {
        Rule { spans_lines: true, ..self }
    }

    pub(super) const fn raw(self) -> Rule {
        Rule { escape: Escape::Never, ..self }
    }

    pub(super) const fn doubled(self) -> Rule {
        Rule { escape: Escape::Doubled, ..self }
    }

    pub(super) const fn escaped_by(self, escape: u8) -> Rule {
        Rule { escape: Escape::With(escape), ..self }
    }

    pub(super) const fn with(self, interpolations: &'static [Interpolation]) -> Rule {
        Rule { interpolations, ..self }
    }

    pub(super) const fn of_kind(self, kind: RegionKind) -> Rule {
        Rule { kind, ..self }
    }
}

pub(super) const SLASHES: Rule = line("//");
pub(super) const HASH: Rule = line("#");
pub(super) const SLASH_STAR: Rule = block("/*", "*/");
pub(super) const NESTED_SLASH_STAR: Rule = nested("/*", "*/");
pub(super) const DOUBLE: Rule = quoted("\"", "\"");
pub(super) const SINGLE: Rule = quoted("'", "'");
pub(super) const BACKTICK: Rule = quoted("`", "`");
pub(super) const TRIPLE_DOUBLE: Rule = quoted("\"\"\"", "\"\"\"").multiline();
pub(super) const TRIPLE_SINGLE: Rule = quoted("'''", "'''").multiline();
