//! What navigation is asked, and the plain data that it answers with.

use std::ops::Range;

use srcdex_engine::Project;
use srcdex_syntax::{Kind, Language};

/// What a question is about.
#[derive(Clone)]
pub enum Target<'a> {
    /// Whatever has this name, which may be qualified with `::` or `.`.
    Name(String),
    /// The one symbol that the name at this position stands for.
    Position(Position<'a>),
}

/// A character of a file that is indexed, or that [`Buffers`](crate::Buffers) holds.
#[derive(Clone)]
pub struct Position<'a> {
    /// The project, at the revision that is meant.
    pub project: Project<'a>,
    /// Relative to the project.
    pub path: Vec<u8>,
    /// From 1.
    pub line: usize,
    /// In characters, from 1. Just after a name counts as on it.
    pub column: usize,
}

/// A name where it stands.
#[derive(Clone)]
pub struct Location<'a> {
    /// Its first character.
    pub position: Position<'a>,
    /// The line without its terminator. Of a very long line, only the part around the name.
    pub text: String,
    /// The bytes of `text` that the name takes.
    pub mark: Range<usize>,
    /// The UTF-16 code units of the whole line that the name takes, from 0.
    pub utf16: Range<usize>,
    /// The function that it is in, as listings name it.
    pub scope: Option<String>,
}

/// A definition or a declaration.
#[derive(Clone)]
pub struct Symbol<'a> {
    /// Unqualified.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// The qualified name of what encloses it.
    pub container: Option<String>,
    /// What its file was read as.
    pub language: Language,
    /// Where its name stands.
    pub location: Location<'a>,
    /// The first line of the whole construct.
    pub first_line: usize,
    /// The last one.
    pub last_line: usize,
}

impl<'a> Symbol<'a> {
    /// The target for further questions about it.
    pub fn target(&self) -> Target<'a> {
        Target::Position(self.location.position.clone())
    }

    /// Its name after that of its container.
    pub fn qualified_name(&self) -> String {
        let Some(container) = &self.container else { return self.name.clone() };
        [container, crate::languages::separator(self.language), &self.name].concat()
    }
}

/// What a target may stand for.
#[derive(Clone, Default)]
pub struct Resolution<'a> {
    /// The name that was looked for. Empty if there is none at the position.
    pub name: String,
    /// Where that name stands, if the target was a position.
    pub origin: Option<Location<'a>>,
    /// The likeliest first.
    pub symbols: Vec<Symbol<'a>>,
    /// Whether the source itself singles out the first, so that a front may jump to it. If not,
    /// they are guesses, and a front has to say so.
    pub is_certain: bool,
    /// Whether the limit left some out.
    pub is_cut: bool,
}

/// What a hover card shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    /// The declaration as it is written, without any body.
    pub signature: String,
    /// Its comment without the markers, from the declaration if the definition has none.
    pub documentation: Option<String>,
}

/// How a name is used. References are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// It is defined.
    Definition,
    /// It is announced, and defined elsewhere.
    Declaration,
    /// It is called.
    Call,
    /// It is assigned to or stepped.
    Write,
    /// Any other use.
    Use,
    /// The name is the same, but the source does not show which symbol it means.
    Unresolved,
}

impl Role {
    /// Every role, in order.
    pub const ALL: [Role; 6] =
        [Role::Definition, Role::Declaration, Role::Call, Role::Write, Role::Use, Role::Unresolved];

    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Role::Definition => "definition",
            Role::Declaration => "declaration",
            Role::Call => "call",
            Role::Write => "write",
            Role::Use => "use",
            Role::Unresolved => "unresolved",
        }
    }

    /// The heading of its group.
    pub fn heading(self) -> &'static str {
        match self {
            Role::Definition => "Definitions",
            Role::Declaration => "Declarations",
            Role::Call => "Calls",
            Role::Write => "Writes",
            Role::Use => "Other uses",
            Role::Unresolved => "Unresolved",
        }
    }
}

/// One occurrence of a name.
#[derive(Clone)]
pub struct Reference<'a> {
    /// Where it is.
    pub location: Location<'a>,
    /// What it does there.
    pub role: Role,
    /// For a definition or a declaration, its kind.
    pub kind: Option<Kind>,
}

/// The occurrences of a name or of one symbol.
#[derive(Clone, Default)]
pub struct References<'a> {
    /// The name that was looked for. Empty if there is none at the position.
    pub name: String,
    /// The symbol that they were narrowed to. Without one they are all that have the name.
    pub symbol: Option<Symbol<'a>>,
    /// By role, then the nearest file first, then by line.
    pub references: Vec<Reference<'a>>,
    /// How many files with the name were not read to their end, since the limit was reached.
    pub unread_files: usize,
}

/// A function that calls, or is called by, the one above it in a tree.
#[derive(Clone)]
pub struct Call<'a> {
    /// Its name. Empty for calls that stand outside every function.
    pub name: String,
    /// Its definition, or its declaration. `None` if the index has neither.
    pub function: Option<Symbol<'a>>,
    /// Where the calls stand, in the caller. Never empty.
    pub sites: Vec<Location<'a>>,
    /// Whether the source shows that the calls mean this function, and not another of its name.
    pub is_certain: bool,
    /// Whether it is expanded elsewhere in the tree, as a recursive function is.
    pub is_repeated: bool,
    /// The next level, if the depth reaches it.
    pub calls: Vec<Call<'a>>,
}

/// Callers or callees, to some depth.
#[derive(Clone, Default)]
pub struct CallTree<'a> {
    /// The name that was looked for. Empty if there is none at the position.
    pub name: String,
    /// The function at the root, if the target stands for just one.
    pub root: Option<Symbol<'a>>,
    /// The first level: the certain ones first.
    pub calls: Vec<Call<'a>>,
    /// Whether the limit left some out.
    pub is_cut: bool,
}

/// A type's or a method's place in its hierarchy.
#[derive(Clone, Default)]
pub struct Hierarchy<'a> {
    /// The type or method, if the target stands for one.
    pub root: Option<Symbol<'a>>,
    /// Its bases, or the methods that it overrides.
    pub above: Vec<Relative<'a>>,
    /// The types derived from it, or the methods that override it.
    pub below: Vec<Relative<'a>>,
    /// Whether the limit left some out.
    pub is_cut: bool,
}

/// A node of a [`Hierarchy`], which lists each before those that are reached through it.
#[derive(Clone)]
pub struct Relative<'a> {
    /// The type or method.
    pub symbol: Symbol<'a>,
    /// 1 for a direct base or derived type.
    pub distance: usize,
}
