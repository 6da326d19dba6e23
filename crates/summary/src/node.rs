//! Expressions and type expressions. One tree holds both, as Go and Python do not tell them apart.

use srcdex_syntax::Span;

use crate::DeclarationId;

/// A node of a [`Summary`](crate::Summary). The default is [`NodeId::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    /// What is absent, or of no interest. It is a [`Node::Unknown`].
    pub const NONE: NodeId = NodeId(0);

    /// `None` for [`NodeId::NONE`].
    pub fn present(self) -> Option<NodeId> {
        (self != NodeId::NONE).then_some(self)
    }
}

/// A sequence of nodes, which [`Summary::list`](crate::Summary::list) reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct List {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// The namespace in which a name is looked up, as far as its position shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// The position does not tell.
    Any,
    /// A variable, field, constant or function.
    Value,
    /// A type or a module.
    Type,
    /// A name that is called, in a language where a field and a method may share a name.
    Call,
    /// A `#name` of JavaScript.
    Private,
    /// A macro, or an attribute of C#.
    Macro,
    /// A label or a lifetime.
    Label,
}

/// What is derived from one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// Its negation.
    Not,
    /// An element that a loop over it yields, or that it receives as a channel.
    Element,
    /// The key and the value that Go's `range` yields.
    Range,
    /// Its awaited value.
    Await,
    /// The value of Rust's `?`.
    Try,
    /// What Python's `with` binds.
    Enter,
    /// Its type, as a type expression.
    TypeOf,
    /// Its elements, spread into a list.
    Spread,
    /// The name of its primitive type, as JavaScript's `typeof` gives it.
    TypeName,
}

/// What an operator does to the types of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Binary {
    Or,
    And,
    Equal,
    NotEqual,
    /// `"name" in value`.
    In,
    /// Any other comparison.
    Compare,
    /// `|`, which also makes a union of Python's types.
    Pipe,
    Arithmetic,
}

/// An expression or a type, reduced to what decides the meaning of names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Node {
    Unknown,
    /// The same as another node, which was parsed later.
    Same(NodeId),
    /// An unqualified name.
    Name {
        name: Span,
        space: Space,
    },
    /// `owner.name` or `owner::name`.
    Member {
        owner: NodeId,
        name: Span,
        space: Space,
    },
    /// The owner of the first name of an absolute path.
    Root,
    /// A module's quoted path without the quotes, or the dots of Python's relative import.
    Module(Span),
    /// The object that a method was called on.
    This,
    /// That object, as one of its bases.
    Super,
    /// The enclosing type.
    SelfType,
    /// A type of the language's library that has a syntax of its own, such as an array.
    BuiltIn {
        name: &'static str,
        arguments: List,
    },
    /// A value of the library's type of this name.
    Literal(&'static str),
    /// A small whole number, which may index a tuple.
    Integer(u8),
    /// A string without its quotes, where its content matters.
    Text(Span),
    Null,
    /// A literal of the library's generic type `name`.
    Collection {
        name: &'static str,
        items: List,
    },
    Call {
        callee: NodeId,
        arguments: List,
    },
    New {
        class: NodeId,
        arguments: List,
    },
    /// Type arguments. In Go and Python it may also be an index.
    Apply {
        base: NodeId,
        arguments: List,
    },
    Index {
        base: NodeId,
        index: NodeId,
    },
    Tuple(List),
    /// A type that is any of these.
    Union(List),
    /// A type that is all of these.
    Intersection(List),
    /// The value of one of several branches.
    Either(List),
    /// A lambda, a type without a name, or whatever else a declaration describes.
    Declared(DeclarationId),
    /// A literal of a named type. Without a `class`, the context gives it.
    Composite {
        class: NodeId,
        entries: List,
    },
    /// An object literal. Its entries are the keys of its declaration's members.
    Object {
        declaration: DeclarationId,
        entries: List,
    },
    /// An entry of a literal, or a named argument.
    Key {
        name: Span,
        value: NodeId,
    },
    Cast {
        value: NodeId,
        target: NodeId,
    },
    /// A value that is expected to have the type `target`, and keeps its own.
    Satisfies {
        value: NodeId,
        target: NodeId,
    },
    Assign {
        target: NodeId,
        value: NodeId,
    },
    /// A test of a value's type, or as a function's result, the promise of one.
    Is {
        value: NodeId,
        target: NodeId,
    },
    Unary(Unary, NodeId),
    Binary {
        operator: Binary,
        left: NodeId,
        right: NodeId,
    },
    /// A tuple's element, or a type's field by its position.
    Nth(NodeId, u32),
    /// `subject`, once it has matched the variant or class `pattern`.
    Unpack {
        subject: NodeId,
        pattern: NodeId,
    },
}

impl Node {
    /// The name that it uses, if it uses one.
    pub fn name(self) -> Option<Span> {
        match self {
            Node::Name { name, .. } | Node::Member { name, .. } | Node::Key { name, .. } => {
                Some(name)
            }
            _ => None,
        }
    }
}
