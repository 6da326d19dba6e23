//! The tree that a query parses to.

use std::ops::Bound;

use serde::{Deserialize, Serialize};
use srcdex_syntax::{Kind, Language};

use crate::Literal;

/// A parsed query. `Display` gives its printed form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Query {
    /// Clauses side by side. With a required clause, the optional ones only rank and highlight;
    /// without one, some optional clause must match. Prohibited clauses alone match nothing.
    List(Vec<Clause>),
    /// `a^3`: the same files, with their score multiplied.
    Boost(Box<Query>, f32),
    /// `*:*`: every file.
    Everything,
    /// A pattern over the tokens of one field. It is already folded if the field is, unless
    /// `case:yes` applies to it.
    Match { field: Field, pattern: Pattern },
    /// One typed term that gave several tokens: the AND of `parts`, each a [`Pattern::Term`].
    ///
    /// In `defs` and `refs` this also stands for one token that is not the whole term (`~Foo`).
    Compound {
        field: Field,
        /// The term as typed, without its escapes.
        spelling: String,
        /// Its tokens, already folded if the field is. Never empty.
        parts: Vec<String>,
        /// Whether the parts print as clauses of the surrounding list rather than as a group.
        inline: bool,
    },
    /// `text:`: this exact text, anywhere. Never empty.
    Text(String),
    /// `re:`: a valid regex over the text, in ripgrep's dialect.
    Regex(String),
    /// Pasted code, or a number that is no single token.
    Literal(Literal),
    /// `about:`: a question in plain words.
    About(String),
    /// `printed:`: a message as a program printed it.
    Printed(String),
    /// `case:`: whether words, names, text and regexes are case-sensitive.
    Case(bool),
    /// `in:`: where matches must lie.
    In(TextKind),
    /// `kind:`: which definitions `defs:` finds.
    Kind(Kind),
    /// `lang:`: the detected language.
    Lang(Language),
    /// `file:`: a glob over the path, as typed.
    File(String),
    /// A valid regex over the path within its project, in ripgrep's dialect.
    PathRegex(String),
    /// `project:`: a project's name, or a glob.
    Project(String),
    /// `group:`: the name of a group of projects, or a glob.
    Group(String),
    /// `rev:`: a revision's name, or a glob.
    Rev(String),
}

impl Query {
    /// The files that match both this and `other`. Where it can, it makes one list of the two, so
    /// that a modifier or a prohibited clause of one applies to the other.
    pub fn and(self, other: Query) -> Query {
        Query::List([self, other].into_iter().flat_map(Query::into_clauses).collect())
    }

    /// The clauses that it adds to a list in which it is required.
    pub fn into_clauses(mut self) -> Vec<Clause> {
        match &mut self {
            Query::List(clauses) => {
                // `case:no` selects no file, so it does not make the alternatives beside it optional.
                let selecting = || clauses.iter().filter(|clause| !clause.query.is_modifier());
                let has = |occur| selecting().any(|clause| clause.occur == occur);
                if has(Occur::Must) || !has(Occur::Should) {
                    return std::mem::take(clauses);
                }
            }
            Query::Compound { inline, .. } => *inline = true,
            _ => {}
        }
        vec![Clause { occur: Occur::Must, query: self }]
    }

    /// Whether it selects files by what or where they are, and not by what they hold.
    pub fn is_filter(&self) -> bool {
        match self {
            Query::Lang(_)
            | Query::File(_)
            | Query::PathRegex(_)
            | Query::Project(_)
            | Query::Group(_)
            | Query::Rev(_) => true,
            Query::Match { field, .. } | Query::Compound { field, .. } => {
                matches!(field, Field::Path | Field::Type | Field::Date)
            }
            Query::List(clauses) => clauses.iter().all(|clause| clause.query.is_filter()),
            Query::Boost(query, _) => query.is_filter(),
            _ => false,
        }
    }
    /// Whether this selects no files itself, but changes what the clauses beside it match:
    /// `case:`, `in:`, `kind:`, or a list of only those, such as `in:(comment OR string)`.
    pub fn is_modifier(&self) -> bool {
        match self {
            Query::Case(_) | Query::In(_) | Query::Kind(_) => true,
            Query::List(list) if list.is_empty() => false,
            Query::List(list) => list.iter().all(|clause| clause.query.is_modifier()),
            Query::Boost(query, _) => query.is_modifier(),
            _ => false,
        }
    }
}

/// One member of a [`Query::List`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Clause {
    pub occur: Occur,
    pub query: Query,
}

/// Whether a clause is required, optional or prohibited, as in Lucene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Occur {
    Must,
    Should,
    MustNot,
}

/// A part of a source file, for `in:`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextKind {
    /// Outside comments and strings.
    Code,
    /// In a comment.
    Comment,
    /// In a string or character literal.
    String,
}

impl TextKind {
    /// Every value that `in:` takes.
    pub const ALL: &[TextKind] = &[TextKind::Code, TextKind::Comment, TextKind::String];

    /// The name that `in:` takes.
    pub fn name(self) -> &'static str {
        match self {
            TextKind::Code => "code",
            TextKind::Comment => "comment",
            TextKind::String => "string",
        }
    }
}

/// A field that is made of tokens.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Field {
    /// All text.
    Full,
    /// Defined names.
    Defs,
    /// Identifiers in code.
    Refs,
    /// The path, project included.
    Path,
    /// The file's commits.
    Hist,
    /// OpenGrok's name for the file's type.
    Type,
    /// The modification time in UTC, as `yyyyMMddHHmmssSSS`.
    Date,
    /// Any other name: legal, and matches nothing.
    Unknown(String),
}

impl Field {
    /// The field that `name` names.
    pub fn from_name(name: &str) -> Field {
        use Field::*;
        let fields = [Full, Defs, Refs, Path, Hist, Type, Date];
        let named = fields.into_iter().find(|field| field.name() == name);
        named.unwrap_or_else(|| Unknown(name.to_owned()))
    }

    /// The name before the colon.
    pub fn name(&self) -> &str {
        match self {
            Field::Full => "full",
            Field::Defs => "defs",
            Field::Refs => "refs",
            Field::Path => "path",
            Field::Hist => "hist",
            Field::Type => "type",
            Field::Date => "date",
            Field::Unknown(name) => name,
        }
    }

    /// Whether its tokens are compared in lower case.
    pub fn is_folded(&self) -> bool {
        !matches!(self, Field::Defs | Field::Refs)
    }
}

/// What a [`Query::Match`] looks for. All but a phrase describe one whole token.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Pattern {
    /// This token.
    Term(String),
    /// Two or more tokens in order.
    Phrase {
        /// The tokens. In `hist` only, an empty one stands for the gap that a stop word leaves.
        terms: Vec<String>,
        /// How many position moves are allowed; a swap costs 2.
        slop: u32,
    },
    /// `*` is any run and `?` any one character; a backslash makes the next one literal.
    Wildcard(String),
    /// A regex in Lucene's dialect, as typed: folding would change what `\W` means.
    Regex(String),
    /// Tokens within `edits`, at most 2, of `term`. Insertion, deletion, substitution and
    /// transposition each cost 1.
    Fuzzy { term: String, edits: u8 },
    /// Tokens between two others, in byte order.
    Range { low: Bound<String>, high: Bound<String> },
}
