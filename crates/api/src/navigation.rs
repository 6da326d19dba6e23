//! From a name to its definition, its uses and its relatives.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use srcdex_syntax::{Kind, Language};

use crate::{Caveats, ProjectPath, Scope};

/// What all requests about a name share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub target: Target,
    /// Where names are looked up. Its revision also applies to every position.
    pub scope: Scope,
    /// Which references and callers are listed. It has no effect on what a name means.
    pub uses: UseFilter,
    pub buffers: Vec<Buffer>,
    /// The approximate maximum number of results.
    pub limit: usize,
}

impl Question {
    /// Without unsaved buffers.
    pub fn new(target: Target, scope: Scope, limit: usize) -> Question {
        Question { target, scope, uses: UseFilter::default(), buffers: Vec::new(), limit }
    }
}

/// The files whose uses are listed. The default is all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UseFilter {
    /// Only these files, folders and projects; an empty list means all.
    pub paths: Vec<ProjectPath>,
    pub tests: Tests,
}

/// What becomes of the uses in tests, which are known by their paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tests {
    #[default]
    Include,
    Exclude,
    Only,
}

impl Tests {
    /// The words for the values, in order.
    pub const NAMES: [&str; 3] = ["include", "exclude", "only"];

    pub fn from_name(name: &str) -> Option<Tests> {
        let mut named = Tests::NAMES.into_iter().zip([Tests::Include, Tests::Exclude, Tests::Only]);
        named.find(|(word, _)| *word == name).map(|(_, tests)| tests)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Target {
    /// Whatever has this name, which may be qualified with `::` or `.`.
    Name(String),
    /// The one symbol that the name at this position stands for.
    Position(Position),
    /// The main symbol of a line: what it defines, or else what it calls or uses.
    Line { file: ProjectPath, line: usize },
    /// The symbol that a name stands for in one indexed file. With a line, it is the occurrence
    /// nearest to the column. Without, it is the file's definition, or else its first use.
    NameInFile { name: String, file: ProjectPath, line: Option<usize>, column: Option<usize> },
}

/// An editor's unsaved text, which overrides a file. The file need not be indexed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Buffer {
    pub file: ProjectPath,
    pub text: Arc<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub file: ProjectPath,
    pub line: usize,
    /// In characters, from 1. Just after a name counts as on it.
    pub column: usize,
}

/// One occurrence of a name, with its line.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Location {
    /// Its first character.
    pub position: Position,
    /// The line without its terminator. Of a very long line, only the part around the name.
    pub text: String,
    /// The bytes of `text` that the name takes.
    pub mark: Range<usize>,
    /// The UTF-16 code units of the whole line that the name takes, from 0.
    pub utf16: Range<usize>,
    /// The enclosing function, as search results show it.
    pub scope: Option<String>,
}

/// A definition or a declaration.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    /// Unqualified.
    pub name: String,
    /// The name, prefixed with its container's name.
    pub qualified_name: String,
    pub kind: Kind,
    /// The qualified name of what encloses it.
    pub container: Option<String>,
    pub language: Language,
    /// The location of its name.
    pub location: Location,
    /// The lines of the whole construct.
    pub first_line: usize,
    pub last_line: usize,
}

impl Symbol {
    /// The target for further questions about it.
    pub fn target(&self) -> Target {
        match self.is_generated() {
            true => Target::Name(self.qualified_name.clone()),
            false => Target::Position(self.location.position.clone()),
        }
    }

    /// Whether a macro or TableGen makes its name from the one at its location.
    pub fn is_generated(&self) -> bool {
        let written = self.location.text.get(self.location.mark.clone()).unwrap_or_default();
        let is_plain = self.name.chars().all(|c| c.is_alphanumeric() || c == '_');
        is_plain && !written.is_empty() && written != self.name
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DefinitionRequest {
    pub question: Question,
    /// Whether declarations are preferred. If the index lacks one kind, the other is returned.
    pub declarations: bool,
    /// How many of the first symbols get one of [`Resolution::descriptions`].
    pub describe: usize,
}

/// What a target may stand for. The path in an include stands for the start of its file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Resolution {
    /// The name that was looked for. Empty if there is none at the position.
    pub name: String,
    /// The location of that name, unless the target was only a name.
    pub origin: Option<Location>,
    /// The likeliest first.
    pub symbols: Vec<Symbol>,
    pub descriptions: Vec<Description>,
    /// For a record that a `defm` makes: each `defm` within that one, and at last its `def`.
    pub made_by: Vec<Symbol>,
    /// Whether the source itself singles out the first, so that a front may jump to it. If not,
    /// they are guesses, and a front has to say so.
    pub is_certain: bool,
    /// Whether the source shows that the name is defined outside the index, as in a library.
    pub is_external: bool,
    /// Whether the limit truncated the results.
    pub is_cut: bool,
    pub caveats: Caveats,
}

/// What a hover card shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// The declaration as it is written, without any body.
    pub signature: String,
    /// Its comment without the markers, from the declaration if the definition has none.
    pub documentation: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReferenceRequest {
    pub question: Question,
    /// Only these count towards the limit. Unresolved references are reported in any case.
    pub roles: Vec<Role>,
}

/// How a name is used. Fronts list references in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    Definition,
    Declaration,
    Call,
    /// It is assigned to, incremented or decremented.
    Write,
    /// Any other use.
    Use,
    /// The name is the same, but the source does not show which symbol it means.
    Unresolved,
}

impl Role {
    pub const ALL: [Role; 6] =
        [Role::Definition, Role::Declaration, Role::Call, Role::Write, Role::Use, Role::Unresolved];

    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        ["definition", "declaration", "call", "write", "use", "unresolved"][self as usize]
    }

    /// The heading of its group.
    pub fn heading(self) -> &'static str {
        ["Definitions", "Declarations", "Calls", "Writes", "Other uses", "Unresolved"]
            [self as usize]
    }
}

/// One occurrence of a name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reference {
    pub location: Location,
    pub role: Role,
    /// The symbol's kind, if this is a definition or a declaration.
    pub kind: Option<Kind>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReferenceSummary {
    /// The name that was looked for. Empty if there is none at the position.
    pub name: String,
    /// The symbol that the references were narrowed to. Without one they are all that have the name.
    pub symbol: Option<Symbol>,
    /// How many files with the name were not read to their end, since the limit was reached.
    pub unread_files: usize,
    /// How many uses take the symbol's address to where it is not followed, and so may write it.
    pub possible_writes: usize,
    pub caveats: Caveats,
}

impl ReferenceSummary {
    /// What must be said beside a list of writes.
    pub fn write_notice(&self) -> Option<String> {
        let uses = match self.possible_writes {
            0 => return None,
            1 => "1 other use takes".to_owned(),
            count => format!("{count} other uses take"),
        };
        Some(format!("writes may be missing: {uses} the address of `{}`", self.name))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallRequest {
    /// Its limit is on the calls in the whole tree.
    pub question: Question,
    pub direction: Direction,
    /// How many levels to follow, up to [`CallRequest::MAX_DEPTH`].
    pub depth: usize,
}

impl CallRequest {
    pub const MAX_DEPTH: usize = 64;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    Callers,
    Callees,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CallTree {
    /// The name that was looked for. Empty if there is none at the position.
    pub name: String,
    /// The function at the root, if the target stands for just one.
    pub root: Option<Symbol>,
    /// The first level: the certain ones first.
    pub calls: Vec<Call>,
    /// Whether the limit truncated the results.
    pub is_cut: bool,
    pub caveats: Caveats,
}

impl CallTree {
    /// The qualified name of its root.
    pub fn label(&self) -> &str {
        self.root.as_ref().map_or(&self.name, |root| &root.qualified_name)
    }

    /// The calls on the way from the root to each leaf.
    pub fn paths(&self) -> Vec<Vec<&Call>> {
        self.calls.iter().flat_map(Call::paths).collect()
    }

    /// One of them as `a → b → c`.
    pub fn path_text(&self, path: &[&Call]) -> String {
        let labels = [self.label()].into_iter().chain(path.iter().map(|call| call.label()));
        Vec::from_iter(labels).join(" → ")
    }
}

impl Call {
    /// The qualified name of its function.
    pub fn label(&self) -> &str {
        self.function.as_ref().map_or(&self.name, |function| &function.qualified_name)
    }

    /// How the calls reach the function, unless they name it.
    pub fn route(&self) -> Option<String> {
        let manner = if self.is_indirect { "indirect, " } else { "" };
        self.through.as_ref().map(|name| format!("{manner}through {name}"))
    }

    fn paths(&self) -> Vec<Vec<&Call>> {
        let below: Vec<Vec<&Call>> = self.calls.iter().flat_map(Call::paths).collect();
        let tails = if below.is_empty() { vec![Vec::new()] } else { below };
        tails.into_iter().map(|tail| [vec![self], tail].concat()).collect()
    }
}

/// A function that calls, or is called by, the one above it in a tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// Empty for calls outside any function.
    pub name: String,
    /// Its definition, or its declaration. `None` if the index has neither.
    pub function: Option<Symbol>,
    /// The call sites, in the caller. Never empty.
    pub sites: Vec<Location>,
    /// Whether the source shows that the calls mean this function, and not another of its name.
    pub is_certain: bool,
    /// For calls that may reach the function through a base, an interface or a pointer: the
    /// qualified name that they are written with.
    pub through: Option<String>,
    /// Whether that is a pointer.
    pub is_indirect: bool,
    /// Whether it is expanded elsewhere in the tree, as a recursive function is.
    pub is_repeated: bool,
    /// The next level, if the depth reaches it.
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hierarchy {
    /// The type or method, if the target stands for one.
    pub root: Option<Symbol>,
    /// Its bases, or the methods that it overrides.
    pub above: Vec<Relative>,
    /// The types derived from it, or the methods that override it.
    pub below: Vec<Relative>,
    pub relation: Relation,
    /// Whether the limit truncated the results.
    pub is_cut: bool,
    pub caveats: Caveats,
}

/// How the symbols of a [`Hierarchy`] are related to its root.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    #[default]
    Inheritance,
    Overriding,
    /// They are the functions that a pointer holds.
    Implementation,
    /// They are the records that set a field of TableGen.
    Setting,
}

impl Relation {
    /// The headings of those above and those below.
    pub fn headings(self) -> [&'static str; 2] {
        match self {
            Relation::Inheritance => ["Bases", "Derived types"],
            Relation::Overriding => ["Overrides", "Overridden by"],
            Relation::Implementation => ["", "Implementations"],
            Relation::Setting => ["", "Set by"],
        }
    }

    /// The words for one above and one below, in JSON.
    pub fn roles(self) -> [&'static str; 2] {
        match self {
            Relation::Inheritance => ["base", "derived"],
            Relation::Overriding => ["overridden", "override"],
            Relation::Implementation => ["", "implementation"],
            Relation::Setting => ["", "setting"],
        }
    }
}

/// A node of a [`Hierarchy`], whose lists are in pre-order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relative {
    pub symbol: Symbol,
    /// 1 for a direct base or derived type.
    pub distance: usize,
    /// The table that holds an implementation, or the value that a record sets.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallPathRequest {
    /// The function that the paths start at. Its limit is on their number.
    pub question: Question,
    pub to: Target,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TraceRequest {
    /// A stack trace, with any other lines around it.
    pub text: String,
    pub scope: Scope,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    pub frames: Vec<Frame>,
    pub caveats: Caveats,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    /// The number and the text of its first line in the trace.
    pub number: usize,
    pub text: String,
    /// Demangled, and unqualified.
    pub function: Option<String>,
    /// `None` if its source is not in the index.
    pub link: Option<FrameLink>,
}

/// The line that a frame names, or else the definition of its function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FrameLink {
    pub location: Location,
    /// Whether no other file or function fits as well.
    pub is_certain: bool,
    /// Whether the frame's line is not in its function, so that the trace is of another version.
    pub is_moved: bool,
}

impl Frame {
    /// What a reader must know of its link.
    pub fn remark(&self) -> Option<&'static str> {
        match &self.link {
            None => Some("not in the index"),
            Some(link) if link.is_moved => Some("its line is from another version"),
            Some(link) => (!link.is_certain).then_some("a guess"),
        }
    }
}

/// A line of a makefile that lists a file's object, or what that is a part of.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildStep {
    pub location: Location,
    /// The options that the line needs. One that must be off starts with `!`.
    pub options: Vec<String>,
    /// From 1, for the file itself. One step of each level must be taken.
    pub level: usize,
}

impl BuildStep {
    /// The condition under which `steps` build their file: all of these, each with its alternatives.
    fn condition(steps: &[BuildStep]) -> Vec<Vec<&[String]>> {
        let levels = steps.chunk_by(|a, b| a.level == b.level);
        let needed = levels.filter(|level| level.iter().all(|step| !step.options.is_empty()));
        let mut condition: Vec<Vec<&[String]>> = Vec::new();
        for level in needed {
            let alternatives = level.iter().map(|step| &step.options[..]).collect();
            condition.extend((!condition.contains(&alternatives)).then_some(alternatives));
        }
        condition
    }

    /// That condition in words, such as `(CONFIG_A or CONFIG_B) and CONFIG_C`. Empty if there is none.
    pub fn condition_text(steps: &[BuildStep]) -> String {
        let condition = BuildStep::condition(steps);
        let level = |alternatives: &Vec<&[String]>| {
            let text = Vec::from_iter(alternatives.iter().map(|options| options.join(" and ")))
                .join(" or ");
            if alternatives.len() > 1 && condition.len() > 1 { format!("({text})") } else { text }
        };
        Vec::from_iter(condition.iter().map(level)).join(" and ")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SymbolRequest {
    pub selection: SymbolSelection,
    pub scope: Scope,
    pub buffers: Vec<Buffer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SymbolSelection {
    /// Every definition and declaration of a file, in the order of its text.
    File(ProjectPath),
    /// Non-local definitions whose names have the characters of `text` in order, ignoring case.
    /// The exact name comes first, then those that start with it, and then those that contain it.
    Matching { text: String, limit: usize },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Symbols {
    pub symbols: Vec<Symbol>,
    /// Whether the limit truncated the results.
    pub is_cut: bool,
    pub caveats: Caveats,
}
