//! The targets of navigation, and the plain data of its answers.

use std::ops::Range;

use srcdex_engine::Project;
use srcdex_syntax::{Kind, Language};

/// What a question is about.
#[derive(Clone)]
pub enum Target<'a> {
    /// Every symbol with this name, which may be qualified with `::` or `.`.
    Name(String),
    /// The one symbol that the name at this position means.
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
    /// In characters, from 1. The column just after a name also means that name.
    pub column: usize,
}

/// A name in its line.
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
    /// Such as function, class or macro.
    pub kind: Kind,
    /// The qualified name of what encloses it.
    pub container: Option<String>,
    /// The language of its file.
    pub language: Language,
    /// The location of its name.
    pub location: Location<'a>,
    /// The first line of the whole construct.
    pub first_line: usize,
    /// The last line of the whole construct.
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

/// The symbols that a target may mean.
#[derive(Clone, Default)]
pub struct Resolution<'a> {
    /// The name that was looked for. Empty if there is none at the position.
    pub name: String,
    /// The location of that name, if the target was a position.
    pub origin: Option<Location<'a>>,
    /// The likeliest first.
    pub symbols: Vec<Symbol<'a>>,
    /// Whether the source shows that the first symbol is meant, so that a front may jump to it.
    /// If not, the symbols are guesses, and a front has to say so.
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
#[allow(missing_docs, reason = "the names say it")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Definition,
    Declaration,
    Call,
    /// An assignment, increment or decrement.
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
#[allow(missing_docs, reason = "the names say it")]
#[derive(Clone)]
pub struct Reference<'a> {
    pub location: Location<'a>,
    pub role: Role,
    /// For a definition or a declaration, its kind.
    pub kind: Option<Kind>,
}

/// The occurrences of a name or of one symbol.
#[derive(Clone, Default)]
pub struct References<'a> {
    /// The name that was looked for. Empty if there is none at the position.
    pub name: String,
    /// The symbol that they were narrowed to. Without one, they are all occurrences of the name.
    pub symbol: Option<Symbol<'a>>,
    /// By role, then the nearest file first, then by line.
    pub references: Vec<Reference<'a>>,
    /// How many files with the name were not read to their end, since the limit was reached.
    pub unread_files: usize,
}

/// A function that calls, or is called by, the one above it in a tree.
#[derive(Clone)]
pub struct Call<'a> {
    /// The function's name. Empty for calls outside every function.
    pub name: String,
    /// Its definition, or its declaration. `None` if the index has neither.
    pub function: Option<Symbol<'a>>,
    /// The call sites, in the caller. Never empty.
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
    /// The function at the root, if the target means just one.
    pub root: Option<Symbol<'a>>,
    /// The first level: the certain ones first.
    pub calls: Vec<Call<'a>>,
    /// Whether the limit left some out.
    pub is_cut: bool,
}

/// A type's or a method's place in its hierarchy.
#[derive(Clone, Default)]
pub struct Hierarchy<'a> {
    /// The type or method, if the target means one.
    pub root: Option<Symbol<'a>>,
    /// Its bases, or the methods that it overrides.
    pub above: Vec<Relative<'a>>,
    /// The types derived from it, or the methods that override it.
    pub below: Vec<Relative<'a>>,
    /// Whether the limit left some out.
    pub is_cut: bool,
}

/// A node of a [`Hierarchy`], whose lists are in depth-first order.
#[derive(Clone)]
pub struct Relative<'a> {
    /// The type or method.
    pub symbol: Symbol<'a>,
    /// 1 for a direct base or derived type.
    pub distance: usize,
}
