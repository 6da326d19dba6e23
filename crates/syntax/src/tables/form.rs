//! The vocabulary in which a row describes its comments and literals.

use super::lexer::Lexer;
use crate::RegionKind;

/// Reads what opens at an offset and says where code resumes, or declines.
pub(super) type Reader = fn(&mut Lexer, &'static Form, usize) -> Option<usize>;

/// One way to write a comment or a literal. Of those that open at a place, the first listed wins.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    pub(super) open: &'static str,
    pub(super) close: &'static str,
    pub(super) body: Body,
    pub(super) kind: RegionKind,
    pub(super) place: Place,
    /// If there are any, one of these words must touch the opener, in either case.
    pub(super) prefixes: &'static [&'static str],
    pub(super) escape: Escape,
    pub(super) spans_lines: bool,
    pub(super) holes: &'static [Hole],
}

/// How the end of a form is found.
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
    Special(Reader),
}

/// Where an opener counts.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Anywhere,
    LineStart,
    /// At a line's start, or after white space or one of these.
    AfterSpaceOr(&'static [u8]),
    /// First on its line or after one of these, blanks aside.
    FirstOrAfter(&'static [u8]),
    /// Not touching a name, where a quote is a prime or an apostrophe.
    ApartFromName,
}

/// How a string holds its own closer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Escape {
    Never,
    Doubled,
    With(u8),
}

/// Code within a string.
#[derive(Clone, Copy)]
pub(super) enum Hole {
    /// An expression, from an opener to the closer that balances it.
    Code(&'static str, u8),
    /// An expression in braces that a colon and a format may follow.
    Formatted,
    /// One name after a sigil.
    Name(&'static str),
    /// Text that only looks like a hole.
    Text(&'static str),
}

impl Hole {
    pub(super) fn opener(self) -> &'static [u8] {
        match self {
            Hole::Code(open, _) | Hole::Name(open) | Hole::Text(open) => open.as_bytes(),
            Hole::Formatted => b"{",
        }
    }
}

/// A string on one line, with backslash escapes.
pub(super) const fn quoted(open: &'static str, close: &'static str) -> Form {
    Form {
        open,
        close,
        body: Body::Quoted,
        kind: RegionKind::String,
        place: Place::Anywhere,
        prefixes: &[],
        escape: Escape::With(b'\\'),
        spans_lines: false,
        holes: &[],
    }
}

/// A comment to the end of the line.
pub(super) const fn line(open: &'static str) -> Form {
    Form { body: Body::Line, ..block(open, "") }
}

/// A comment between delimiters.
pub(super) const fn block(open: &'static str, close: &'static str) -> Form {
    Form { body: Body::Block, kind: RegionKind::Comment, ..quoted(open, close) }
}

/// A comment that may hold more of its kind.
pub(super) const fn nested(open: &'static str, close: &'static str) -> Form {
    Form { body: Body::NestedBlock, ..block(open, close) }
}

/// A comment of whole lines. Without a closer it takes the rest of the text.
pub(super) const fn paragraph(open: &'static str, close: &'static str) -> Form {
    Form { body: Body::Lines, ..block(open, close).at(Place::LineStart) }
}

/// Code that would otherwise open something, as `$#` would a comment.
pub(super) const fn code(text: &'static str) -> Form {
    Form { body: Body::Code, ..quoted(text, "") }
}

/// A literal that a function reads.
pub(super) const fn special(open: &'static str, reader: Reader) -> Form {
    Form { body: Body::Special(reader), ..quoted(open, "").multiline() }
}

impl Form {
    pub(super) const fn at(self, place: Place) -> Form {
        Form { place, ..self }
    }

    pub(super) const fn prefixed(self, prefixes: &'static [&'static str]) -> Form {
        Form { prefixes, ..self }
    }

    pub(super) const fn multiline(self) -> Form {
        Form { spans_lines: true, ..self }
    }

    pub(super) const fn raw(self) -> Form {
        Form { escape: Escape::Never, ..self }
    }

    pub(super) const fn doubled(self) -> Form {
        Form { escape: Escape::Doubled, ..self }
    }

    pub(super) const fn escaped_by(self, escape: u8) -> Form {
        Form { escape: Escape::With(escape), ..self }
    }

    pub(super) const fn with(self, holes: &'static [Hole]) -> Form {
        Form { holes, ..self }
    }

    pub(super) const fn of_kind(self, kind: RegionKind) -> Form {
        Form { kind, ..self }
    }
}

pub(super) const SLASHES: Form = line("//");
pub(super) const HASH: Form = line("#");
pub(super) const SLASH_STAR: Form = block("/*", "*/");
pub(super) const NESTED_SLASH_STAR: Form = nested("/*", "*/");
pub(super) const DOUBLE: Form = quoted("\"", "\"");
pub(super) const SINGLE: Form = quoted("'", "'");
pub(super) const BACKTICK: Form = quoted("`", "`");
pub(super) const TRIPLE_DOUBLE: Form = quoted("\"\"\"", "\"\"\"").multiline();
pub(super) const TRIPLE_SINGLE: Form = quoted("'''", "'''").multiline();
