//! The summary of a file, and the tables for looking things up in it.

use std::ops::Index;

use srcdex_syntax::{Kind, Span};

use crate::{List, Node, NodeId};

/// A declaration of a [`Summary`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclarationId(pub(crate) u32);

/// A scope of a [`Summary`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(pub(crate) u32);

impl ScopeId {
    /// The outermost scope.
    pub const FILE: ScopeId = ScopeId(0);
}

/// What a declaration declares, as far as resolving goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A module or a namespace. One without a body is in another file.
    Module,
    /// The package that the whole file belongs to.
    Package,
    /// A class, struct or enum. In Go, `annotation` may be the underlying type.
    Record,
    /// An interface or a trait.
    Interface,
    /// Another name for the type `annotation`.
    Alias,
    /// Its `bases` are its bounds, and `value` is its default. A trait's associated type is one.
    TypeParameter,
    /// More `bases` for the type parameter of the same name.
    Bound,
    /// Adds members to the type `annotation`, for the trait in `bases` if there is one.
    Impl,
    /// Its `annotation` is the type of its result, and `value` is what it returns.
    Function,
    /// A constructor, or the signature for `new`.
    Constructor,
    /// The type of the members that an object has for any key.
    Indexer,
    /// A field, a property, a constant or a global variable.
    Variable,
    /// A variable of a block.
    Local,
    /// A function's parameter. Its `value` is its default.
    Parameter,
    /// A case of an enum.
    Variant,
    /// Another name for what `value` names.
    Import,
    /// Brings in all the members of what `value` names.
    Glob,
    /// A macro.
    Macro,
    /// A name that a macro is given, from which it may make an item, or a trait that is derived.
    MacroArgument,
    /// A label or a lifetime.
    Label,
}

bitflags::bitflags! {
    /// The modifiers of a declaration.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// A member of the type itself, or an import of such members.
        const STATIC = 1;
        /// A parameter that takes the remaining arguments.
        const VARIADIC = 1 << 1;
        /// A parameter that a call may leave out.
        const OPTIONAL = 1 << 2;
        /// The parameter that a method is called on.
        const RECEIVER = 1 << 3;
        /// A function that is read like a field, or a field that is called like a function.
        const ACCESSOR = 1 << 4;
        /// A function whose result is awaited.
        const ASYNC = 1 << 5;
        /// Other modules may import it.
        const EXPORTED = 1 << 6;
        /// It is a member of its scope, which code in that scope cannot name unqualified.
        const HIDDEN = 1 << 7;
        /// Subtypes do not inherit it.
        const PRIVATE = 1 << 8;
        /// Its members count as those of the type around it, as in an embedded field.
        const EMBEDDED = 1 << 9;
        /// It is compiled only for a less usual system or configuration.
        const UNUSUAL = 1 << 10;
        /// A signature that stands beside the function's implementation.
        const OVERLOAD = 1 << 11;
        /// A method whose receiver is the class.
        const CLASS_METHOD = 1 << 12;
        /// A function that is called as a member of the type in its `bases`.
        const EXTENSION = 1 << 13;
        /// The type only approximates what is written, so that answers through it are guesses.
        const APPROXIMATE = 1 << 14;
        /// Other files may declare more of this type.
        const PARTIAL = 1 << 15;
        /// It is compiled only for some systems or configurations.
        const CONDITIONAL = 1 << 16;
    }
}

/// Something that a name may stand for.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// Empty if it has none.
    pub name: Span,
    /// Says what the other fields mean.
    pub form: Form,
    /// Its modifiers.
    pub flags: Flags,
    /// What the index lists it as, if at all.
    pub kind: Option<Kind>,
    /// The whole construct.
    pub extent: Span,
    /// The parameter list with its brackets, or an empty span.
    pub signature: Span,
    /// The scope that it is declared in.
    pub scope: ScopeId,
    /// The offset from which code in that scope can name it.
    pub visible_from: u32,
    /// The scope of its type parameters.
    pub header: Option<ScopeId>,
    /// The scope of its members, or of its parameters.
    pub body: Option<ScopeId>,
    /// Its declared type.
    pub annotation: NodeId,
    /// What it is initialised with.
    pub value: NodeId,
    /// The types that it extends or implements.
    pub bases: List,
}

/// What a scope holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// The items of a file, module or namespace.
    Module,
    /// Type parameters.
    Header,
    /// The members of a type.
    Members,
    /// Parameters and locals.
    Block,
}

/// A region of the text that declares names.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// What it holds.
    pub kind: ScopeKind,
    /// `None` for the file's.
    pub parent: Option<ScopeId>,
    /// The innermost declaration that it is a part of.
    pub owner: Option<DeclarationId>,
    /// Whether its variables belong to a function.
    pub is_in_function: bool,
}

/// A condition that is known to be true or false somewhere, and may narrow a type there.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    /// The expression that was tested.
    pub condition: NodeId,
    /// Whether it was true.
    pub holds: bool,
    pub(crate) outer: Option<u32>,
}

/// What a node is a part of, which may give it an expected type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Parent {
    /// Nothing of interest.
    #[default]
    None,
    /// It is an operand of this node, at this position if the node has a list.
    Node(NodeId, u32),
    /// It is the `value` of this declaration.
    Declaration(DeclarationId),
}

/// A node, and where it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub node: Node,
    pub scope: ScopeId,
    pub guard: Option<u32>,
    pub parent: Parent,
}

/// What navigation needs to know of a file. Spans refer to its text, which is not kept here.
#[derive(Debug, Default)]
pub struct Summary {
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) scopes: Vec<Scope>,
    pub(crate) nodes: Vec<Placed>,
    pub(crate) lists: Vec<NodeId>,
    pub(crate) guards: Vec<Guard>,
    /// Ascending by name, scope and position.
    by_name: Vec<DeclarationId>,
    /// Ascending by scope and position.
    by_scope: Vec<DeclarationId>,
    /// Those with names, ascending by where the name starts.
    by_offset: Vec<DeclarationId>,
    /// The nodes that use names, ascending by where the name starts.
    uses: Vec<(u32, NodeId)>,
    /// The node of each declaration that is written as an expression, ascending.
    expressions: Vec<(DeclarationId, NodeId)>,
}

impl Index<DeclarationId> for Summary {
    type Output = Declaration;

    fn index(&self, id: DeclarationId) -> &Declaration {
        &self.declarations[id.0 as usize]
    }
}

impl Index<ScopeId> for Summary {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }
}

impl Index<NodeId> for Summary {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize].node
    }
}

/// The part of `sorted` whose keys equal `wanted`.
fn equal_range<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let tail = &sorted[sorted.partition_point(|item| key(item) < wanted)..];
    &tail[..tail.partition_point(|item| key(item) == wanted)]
}

impl Summary {
    /// The nodes of a list.
    pub fn list(&self, list: List) -> &[NodeId] {
        &self.lists[list.start as usize..list.end as usize]
    }

    /// The scope that a node stands in.
    pub fn scope_of(&self, node: NodeId) -> ScopeId {
        self.nodes[node.0 as usize].scope
    }

    /// What a node is a part of.
    pub fn parent_of(&self, node: NodeId) -> Parent {
        self.nodes[node.0 as usize].parent
    }

    /// `scope` and those around it, the innermost first.
    pub fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| self[inner].parent)
    }

    /// The conditions that are known at a node, the latest first.
    pub fn guards_of(&self, node: NodeId) -> impl Iterator<Item = &Guard> {
        let guard = |index: Option<u32>| index.map(|index| &self.guards[index as usize]);
        let innermost = guard(self.nodes[node.0 as usize].guard);
        std::iter::successors(innermost, move |inner| guard(inner.outer))
    }

    /// Every declaration, in the order in which they were parsed.
    pub fn declarations(&self) -> impl Iterator<Item = DeclarationId> + use<> {
        (0..self.declarations.len() as u32).map(DeclarationId)
    }

    /// The declarations of a scope, in order.
    pub fn declared_in(&self, scope: ScopeId) -> &[DeclarationId] {
        equal_range(&self.by_scope, scope, |&id| self[id].scope)
    }

    /// The declarations of `name` in any scope. Globs and constructors have the empty name.
    pub fn named(&self, text: &[u8], name: &[u8]) -> &[DeclarationId] {
        equal_range(&self.by_name, name, |&id| self.key(text, id))
    }

    /// The declarations of `name` in one scope, in order.
    pub fn named_in(&self, text: &[u8], scope: ScopeId, name: &[u8]) -> &[DeclarationId] {
        equal_range(self.named(text, name), scope, |&id| self[id].scope)
    }

    /// The first declaration whose name starts at `offset`.
    pub fn declaration_at(&self, offset: u32) -> Option<DeclarationId> {
        equal_range(&self.by_offset, offset, |&id| self[id].name.start).first().copied()
    }

    /// The nodes that use the name that starts at `offset`. A shorthand, as in `{ size }`, has two.
    pub fn uses_at(&self, offset: u32) -> impl Iterator<Item = NodeId> {
        equal_range(&self.uses, offset, |&(start, _)| start).iter().map(|&(_, node)| node)
    }

    /// The node of a lambda or an object literal.
    pub fn expression_of(&self, declaration: DeclarationId) -> Option<NodeId> {
        equal_range(&self.expressions, declaration, |&(id, _)| id).first().map(|&(_, node)| node)
    }

    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.declarations[..])
    }

    fn key<'t>(&self, text: &'t [u8], id: DeclarationId) -> &'t [u8] {
        match self[id].form {
            Form::Constructor => b"",
            _ => text.get(self[id].name.range()).unwrap_or_default(),
        }
    }

    pub(crate) fn build_tables(&mut self, text: &[u8]) {
        let mut by_scope: Vec<DeclarationId> = self.declarations().collect();
        by_scope.sort_by_key(|&id| self[id].scope);
        let mut by_name = by_scope.clone();
        by_name.sort_by_key(|&id| self.key(text, id));
        let has_name = |&id: &DeclarationId| {
            !self[id].name.range().is_empty() && self[id].form != Form::MacroArgument
        };
        let mut by_offset: Vec<DeclarationId> = self.declarations().filter(has_name).collect();
        by_offset.sort_by_key(|&id| self[id].name.start);
        self.by_scope = by_scope;
        self.by_name = by_name;
        self.by_offset = by_offset;
        for id in self.declarations() {
            self.set_parent(self[id].value, Parent::Declaration(id));
        }
        for id in (1..self.nodes.len() as u32).map(NodeId) {
            let node = self[id];
            self.uses.extend(node.name().map(|name| (name.start, id)));
            if let Node::Declared(declaration) | Node::Object { declaration, .. } = node {
                self.expressions.push((declaration, id));
            }
            self.adopt_operands(id);
        }
        self.uses.sort();
        self.expressions.sort();
    }

    fn adopt_operands(&mut self, id: NodeId) {
        let (operand, list) = match self[id] {
            Node::Call { callee: operand, arguments }
            | Node::New { class: operand, arguments }
            | Node::Apply { base: operand, arguments } => (operand, arguments),
            Node::Composite { entries: list, .. }
            | Node::Object { entries: list, .. }
            | Node::Collection { items: list, .. }
            | Node::Tuple(list)
            | Node::Either(list) => (NodeId::NONE, list),
            Node::Same(value)
            | Node::Key { value, .. }
            | Node::Cast { value, .. }
            | Node::Satisfies { value, .. }
            | Node::Assign { value, .. } => (value, List::default()),
            _ => return,
        };
        self.set_parent(operand, Parent::Node(id, u32::MAX));
        for (position, at) in (list.start..list.end).enumerate() {
            self.set_parent(self.lists[at as usize], Parent::Node(id, position as u32));
        }
    }

    fn set_parent(&mut self, node: NodeId, parent: Parent) {
        if node != NodeId::NONE {
            self.nodes[node.0 as usize].parent = parent;
        }
    }
}
