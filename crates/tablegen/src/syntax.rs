//! The syntax tree.

use std::sync::Arc;

use foldhash::HashMap;

use crate::Place;
use crate::value::Value;

/// An interned identifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Name(u32);

impl Name {
    /// `NAME`: the name of the record, or of the `defm`.
    pub const OWN: Name = Name(0);
}

pub(crate) struct Names {
    numbers: HashMap<Arc<str>, Name>,
    texts: Vec<Arc<str>>,
}

impl Default for Names {
    fn default() -> Names {
        let mut names = Names { numbers: HashMap::default(), texts: Vec::new() };
        names.intern("NAME");
        names
    }
}

impl Names {
    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| {
            let name = Name(self.texts.len() as u32);
            let text: Arc<str> = text.into();
            self.texts.push(text.clone());
            self.numbers.insert(text, name);
            name
        })
    }

    pub fn find(&self, text: &str) -> Option<Name> {
        self.numbers.get(text).copied()
    }

    pub fn text(&self, name: Name) -> &Arc<str> {
        &self.texts[name.0 as usize]
    }
}

pub(crate) type Expression = Arc<Node>;

pub(crate) enum Node {
    Constant(Value),
    Identifier(Name),
    List(Vec<Expression>),
    /// `{1, 0, 1}`
    Bits(Vec<Expression>),
    Dag {
        operator: Expression,
        arguments: Vec<Expression>,
    },
    /// `Class<arguments>` as a value.
    Instance(Arc<Definition>),
    Field(Expression, Name),
    /// `list[1]`, or with `is_slice`, `list[1...2]`.
    Elements {
        list: Expression,
        positions: Expression,
        is_slice: bool,
    },
    /// `bits{3-0}`
    BitRange(Expression, Expression),
    /// The numbers of `0-3, 5`, each range by its ends.
    Ranges(Vec<(Expression, Option<Expression>)>),
    Paste(Expression, Expression),
    /// `!name<class>(arguments)`. Those of `!cond` alternate between tests and values.
    Operator {
        name: Box<str>,
        class: Option<Name>,
        arguments: Vec<Expression>,
    },
}

/// `Class<arguments>`, in a list of parents.
pub(crate) struct Parent {
    pub name: Name,
    /// Its name, if that is on a later line than the definition's.
    pub later_place: Option<Place>,
    /// An argument may name its parameter.
    pub arguments: Vec<(Option<Name>, Expression)>,
}

/// A field's declaration, or a `let`.
pub(crate) struct Assignment {
    pub field: Name,
    pub value: Expression,
    pub is_declaration: bool,
}

/// What `class`, `def`, `multiclass` and `defm` share.
#[derive(Default)]
pub(crate) struct Definition {
    pub place: Option<Place>,
    /// Each template parameter, with its default.
    pub parameters: Vec<(Name, Expression)>,
    pub parents: Vec<Parent>,
    pub variables: Vec<(Name, Expression)>,
    pub assignments: Vec<Assignment>,
}

/// The name after `def` or `defm`.
pub(crate) struct RecordName {
    pub value: Expression,
    /// Whether it uses `NAME`. In a multiclass, any other gets that before it.
    pub is_whole: bool,
}

pub(crate) enum Statement {
    Class(Name, Arc<Definition>),
    Multiclass(Name, Arc<Definition>, Arc<[Statement]>),
    Def(Option<RecordName>, Arc<Definition>),
    Defm(Option<RecordName>, Arc<Definition>),
    Defvar(Name, Expression),
    Defset(Name, Vec<Statement>),
    Foreach(Name, Expression, Vec<Statement>),
    If(Expression, Vec<Statement>, Vec<Statement>),
    Let(Arc<[Assignment]>, Vec<Statement>),
}
