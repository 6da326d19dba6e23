//! The result of analysing a text: regions, definitions and containers, as byte offsets.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use zerocopy::TryFromBytes;

use crate::Kind;

/// A half-open range of bytes in a text of less than 4 GiB.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span from `start` up to `end`.
    #[inline]
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    /// The span as a slice index.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The smallest span that holds both.
    #[inline]
    pub(crate) fn cover(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// A kind of region, whose words are not references. The codes are stored in the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
pub enum RegionKind {
    /// A comment, with its delimiters.
    Comment = 0,
    /// A string or character literal, with its prefix and quotes.
    String = 1,
    /// The file that an include names, with its delimiters. Counts as a string.
    Include = 2,
    /// A word that is a keyword only in context, such as `#define`.
    Keyword = 3,
    /// The tags and the text of a page, around its scripts. It counts as code without names.
    Markup = 4,
}

/// A comment, literal or directive. Text outside every region is code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    /// Never empty.
    pub span: Span,
    /// Decides how the region is highlighted, and which `in:` filter finds it.
    pub kind: RegionKind,
}

/// What encloses a definition: a namespace, a type or a function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Container {
    /// The qualified name, as in `geo::Pin`.
    pub name: String,
    /// [`Kind::Class`] for a qualifier that the text does not define.
    pub kind: Kind,
}

/// A definition, or a declaration if [`Kind::is_declaration`] is true of its kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    /// The unqualified name. Never empty, and within one line.
    pub span: Span,
    /// The canonical name, if it differs from the text of `span`: `operator +` for `operator+`.
    pub spelling: Option<Box<str>>,
    /// What is defined.
    pub kind: Kind,
    /// The whole construct, from its first specifier to its closing brace or semicolon.
    pub extent: Span,
    /// The parameter list with its brackets. It starts at or after the end of `span`.
    pub signature: Option<Span>,
    /// An index into [`Analysis::containers`].
    pub container: Option<u32>,
}

impl Definition {
    /// A definition with no spelling, signature or container.
    #[inline]
    pub fn new(span: Span, kind: Kind, extent: Span) -> Definition {
        Definition { span, spelling: None, kind, extent, signature: None, container: None }
    }

    /// The defined name, given the text that was analysed.
    pub fn name<'a>(&'a self, text: &'a [u8]) -> &'a [u8] {
        match &self.spelling {
            Some(spelling) => spelling.as_bytes(),
            None => text.get(self.span.range()).unwrap_or_default(),
        }
    }
}

/// The structure of one text.
///
/// With [`words`](crate::words) this is the language's token stream: a word outside every region
/// is a reference if [`Language::is_reference`](crate::Language::is_reference) says so.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Analysis {
    /// Ascending and disjoint.
    pub regions: Vec<Region>,
    /// Ascending by the start of the name. Each extent holds its name.
    pub definitions: Vec<Definition>,
    /// The containers that definitions refer to.
    pub containers: Vec<Container>,
    /// Why some definitions may be missing.
    pub shortfall: Option<Shortfall>,
}

/// Why an analysis is incomplete. The codes are stored in the index.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TryFromBytes,
)]
#[repr(u8)]
pub enum Shortfall {
    /// The text nests more deeply than the analyser follows.
    TooDeep = 1,
    /// The parser ran out of time, so only the lexer's results are present.
    TimeLimit = 2,
    /// Universal Ctags failed on the file.
    CtagsFailed = 3,
    /// The unpacked content is over the size limit or damaged, so only its start is present.
    UnpackedInPart = 4,
    /// The language needs Universal Ctags for definitions, and that was not found.
    NoCtags = 5,
    /// The grammar reported syntax errors.
    SyntaxError = 6,
    /// The file is too large to parse in memory, so only the lexer's results are present.
    TooLarge = 7,
    /// The analyser panicked, so only the file's words are indexed.
    Crashed = 8,
}

impl std::fmt::Display for Shortfall {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Shortfall::TooDeep => "nested too deeply",
            Shortfall::TimeLimit => "over the parser's time limit",
            Shortfall::CtagsFailed => "failed in ctags",
            Shortfall::UnpackedInPart => "unpacked only in part",
            Shortfall::NoCtags => "indexed without Universal Ctags",
            Shortfall::SyntaxError => "with syntax errors",
            Shortfall::TooLarge => "too large to parse",
            Shortfall::Crashed => "on which the analyser crashed",
        })
    }
}

impl Analysis {
    /// The functions that listings name as a line's scope. Nested functions are left out.
    pub fn scopes(&self) -> impl Iterator<Item = &Definition> {
        let mut open_until = 0;
        self.definitions.iter().filter(move |definition| {
            let opens = definition.kind.opens_scope() && definition.span.start >= open_until;
            if opens {
                open_until = definition.extent.end;
            }
            opens
        })
    }
}
