//! Builds a summary while a file is parsed.

use std::ops::{Index, IndexMut};

use srcdex_syntax::{Kind, Span};

use crate::summary::Placed;
use crate::{
    Declaration, DeclarationId, Flags, Form, Guard, List, Node, NodeId, Parent, Scope, ScopeId,
    ScopeKind, Summary,
};

/// Blocks nested more deeply share a scope, so that a lookup passes a bounded number of scopes.
const MAX_SCOPE_DEPTH: u32 = 256;

/// Where the parser is: what new nodes and declarations belong to.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The innermost scope.
    pub scope: ScopeId,
    guard: Option<u32>,
    depth: u32,
}

impl Context {
    /// Drops the conditions that were assumed since `earlier`, and stays in the same scope.
    pub fn forget_since(&mut self, earlier: Context) {
        self.guard = earlier.guard;
    }
}

/// A [`Summary`] under construction.
pub struct Builder {
    pub(crate) summary: Summary,
    /// Save it before entering a scope or assuming a condition, and restore it to leave.
    pub context: Context,
    /// False for the index, which needs only declarations.
    keeps_nodes: bool,
    /// The items of the lists that are being parsed.
    items: Vec<NodeId>,
    /// What the open functions return.
    results: Vec<NodeId>,
    /// The variables of the patterns that are being parsed, which are not in scope yet.
    unrevealed: Vec<DeclarationId>,
}

impl Default for Builder {
    fn default() -> Builder {
        let mut summary = Summary::default();
        let file =
            Scope { kind: ScopeKind::Module, parent: None, owner: None, is_in_function: false };
        summary.scopes.push(file);
        let mut builder = Builder {
            summary,
            context: Context::default(),
            keeps_nodes: true,
            items: Vec::new(),
            results: Vec::new(),
            unrevealed: Vec::new(),
        };
        builder.node(Node::Unknown);
        builder
    }
}

impl Index<DeclarationId> for Builder {
    type Output = Declaration;

    fn index(&self, id: DeclarationId) -> &Declaration {
        &self.summary[id]
    }
}

impl IndexMut<DeclarationId> for Builder {
    fn index_mut(&mut self, id: DeclarationId) -> &mut Declaration {
        &mut self.summary.declarations[id.0 as usize]
    }
}

/// Nodes.
impl Builder {
    /// A builder for which every node is [`NodeId::NONE`].
    pub(crate) fn without_nodes() -> Builder {
        Builder { keeps_nodes: false, ..Builder::default() }
    }

    pub(crate) fn keeps_nodes(&self) -> bool {
        self.keeps_nodes
    }

    /// The summary of `text`.
    pub fn finish(mut self, text: &[u8]) -> Summary {
        self.summary.build_tables(text);
        self.summary
    }

    /// Adds a node.
    #[inline(always)]
    pub fn node(&mut self, node: Node) -> NodeId {
        if self.keeps_nodes { self.push_node(node) } else { NodeId::NONE }
    }

    fn push_node(&mut self, node: Node) -> NodeId {
        let Context { scope, guard, .. } = self.context;
        self.summary.nodes.push(Placed { node, scope, guard, parent: Parent::None });
        NodeId(self.summary.nodes.len() as u32 - 1)
    }

    /// A node that was added.
    pub fn get(&self, node: NodeId) -> Node {
        self.summary[node]
    }

    /// A stand-in for what comes later in the text, as a pattern's subject does.
    #[inline]
    pub fn placeholder(&mut self) -> NodeId {
        self.node(Node::Unknown)
    }

    /// Makes `placeholder` mean `node`.
    #[inline]
    pub fn fill(&mut self, placeholder: NodeId, node: NodeId) {
        if placeholder != NodeId::NONE {
            self.summary.nodes[placeholder.0 as usize].node = Node::Same(node);
        }
    }

    /// Starts a list. Lists may nest, and each is ended with what this returns.
    #[inline]
    pub fn start_list(&self) -> usize {
        self.items.len()
    }

    /// Adds an item to the innermost list.
    #[inline]
    pub fn push(&mut self, item: NodeId) {
        if self.keeps_nodes {
            self.items.push(item);
        }
    }

    /// Ends the innermost list.
    #[inline]
    pub fn end_list(&mut self, start: usize) -> List {
        if !self.keeps_nodes {
            return List::default();
        }
        let lists = &mut self.summary.lists;
        let first = lists.len() as u32;
        lists.extend(self.items.drain(start..));
        List { start: first, end: lists.len() as u32 }
    }

    /// Ends the innermost list, and returns its only item or else the node that `combine` makes.
    #[inline]
    pub fn end_list_as(&mut self, start: usize, combine: fn(List) -> Node) -> NodeId {
        if self.items.len() <= start + 1 {
            return self.items.drain(start..).next().unwrap_or_default();
        }
        let list = self.end_list(start);
        self.node(combine(list))
    }

    /// A list of `items`.
    #[inline]
    pub fn list(&mut self, items: &[NodeId]) -> List {
        let start = self.start_list();
        items.iter().for_each(|&item| self.push(item));
        self.end_list(start)
    }

    /// The library's type `name`, with type arguments.
    #[inline]
    pub fn built_in(&mut self, name: &'static str, arguments: &[NodeId]) -> NodeId {
        let arguments = self.list(arguments);
        self.node(Node::BuiltIn { name, arguments })
    }

    /// Records that `condition` is true, or false, until the context is restored.
    #[inline]
    pub fn assume(&mut self, condition: NodeId, holds: bool) {
        if condition != NodeId::NONE {
            self.summary.guards.push(Guard { condition, holds, outer: self.context.guard });
            self.context.guard = Some(self.summary.guards.len() as u32 - 1);
        }
    }

    /// The id that the next node will get.
    pub(crate) fn next_node(&self) -> NodeId {
        NodeId(self.summary.nodes.len() as u32)
    }

    /// Records that `condition` is true in `nodes`, which were parsed before it.
    pub(crate) fn assume_earlier(&mut self, nodes: std::ops::Range<NodeId>, condition: NodeId) {
        let outer = self.context;
        self.assume(condition, true);
        for placed in &mut self.summary.nodes[nodes.start.0 as usize..nodes.end.0 as usize] {
            if placed.guard == outer.guard {
                placed.guard = self.context.guard;
            }
        }
        self.context = outer;
    }
}

/// Declarations and scopes.
impl Builder {
    /// Declares `name` for all of the current scope.
    #[inline]
    pub fn declare(&mut self, name: Span, form: Form, kind: Option<Kind>) -> DeclarationId {
        self.summary.declarations.push(Declaration {
            name,
            form,
            flags: Flags::empty(),
            kind,
            extent: name,
            signature: Span::default(),
            scope: self.context.scope,
            visible_from: 0,
            header: None,
            body: None,
            annotation: NodeId::NONE,
            value: NodeId::NONE,
            bases: List::default(),
        });
        DeclarationId(self.summary.declarations.len() as u32 - 1)
    }

    /// Declares something without a name, which starts at `offset`.
    #[inline]
    pub fn declare_anonymous(&mut self, offset: u32, form: Form) -> DeclarationId {
        self.declare(Span { start: offset, end: offset }, form, None)
    }

    /// Declares the package that the file belongs to.
    pub fn declare_package(&mut self, name: Span) -> DeclarationId {
        let package = self.declare(name, Form::Package, Some(Kind::Package));
        self.summary.scopes[0].owner = Some(package);
        package
    }

    /// Declares a variable that comes into scope with [`Builder::reveal`].
    #[inline]
    pub fn bind(&mut self, name: Span, form: Form, kind: Option<Kind>) -> DeclarationId {
        let variable = self.declare(name, form, kind);
        self.unrevealed.push(variable);
        variable
    }

    /// Starts a pattern, whose variables [`Builder::reveal`] takes.
    #[inline]
    pub fn start_pattern(&self) -> usize {
        self.unrevealed.len()
    }

    /// Brings the variables of a pattern into scope, at the end of their construct.
    #[inline]
    pub fn reveal(&mut self, pattern: usize, extent: Span) {
        for variable in self.unrevealed.drain(pattern..) {
            let variable = &mut self.summary.declarations[variable.0 as usize];
            variable.visible_from = extent.end;
            if variable.extent == variable.name {
                variable.extent = extent;
            }
        }
    }

    /// As [`Builder::reveal`], for variables that their own initialisers can name.
    #[inline]
    pub(crate) fn reveal_from_names(&mut self, pattern: usize, extent: Span) {
        for variable in self.unrevealed.drain(pattern..) {
            let variable = &mut self.summary.declarations[variable.0 as usize];
            variable.visible_from = variable.name.end;
            variable.extent = extent;
        }
    }

    /// The current scope.
    pub fn scope(&self) -> &Scope {
        &self.summary[self.context.scope]
    }

    /// Enters a block, and returns the context outside it.
    #[inline]
    pub fn enter_block(&mut self) -> Context {
        if !self.keeps_nodes || self.context.depth >= MAX_SCOPE_DEPTH {
            return self.context;
        }
        self.enter(Scope { kind: ScopeKind::Block, ..*self.scope() })
    }

    /// Enters the scope of the type parameters of `owner`, and returns the context outside it.
    #[inline]
    pub fn enter_header(&mut self, owner: DeclarationId) -> Context {
        let header = Scope { kind: ScopeKind::Header, owner: Some(owner), ..*self.scope() };
        let outer = self.enter(header);
        self[owner].header = Some(self.context.scope);
        outer
    }

    /// Enters the scope of the members or parameters of `owner`, and returns the context outside it.
    #[inline]
    pub fn enter_body(&mut self, owner: DeclarationId, kind: ScopeKind) -> Context {
        let is_in_function = kind == ScopeKind::Block;
        let outer = self.enter(Scope { kind, parent: None, owner: Some(owner), is_in_function });
        self[owner].body = Some(self.context.scope);
        outer
    }

    #[inline]
    fn enter(&mut self, scope: Scope) -> Context {
        let outer = self.context;
        self.summary.scopes.push(Scope { parent: Some(outer.scope), ..scope });
        let scope = ScopeId(self.summary.scopes.len() as u32 - 1);
        self.context = Context { scope, depth: outer.depth + 1, ..outer };
        outer
    }

    /// Starts a function's code, whose results [`Builder::end_results`] takes.
    #[inline]
    pub fn start_results(&self) -> usize {
        self.results.len()
    }

    /// Records that the innermost function returns `value`.
    #[inline]
    pub fn add_result(&mut self, value: NodeId) {
        self.results.extend(value.present());
    }

    /// Makes all that was returned since `start` the value of `function`.
    #[inline]
    pub fn end_results(&mut self, start: usize, function: DeclarationId) {
        let list = self.start_list();
        self.items.extend(self.results.drain(start..));
        self[function].value = self.end_list_as(list, Node::Either);
    }

    /// Keeps the parameters of a function without code out of the index.
    pub(crate) fn unlist_parameters(&mut self, function: DeclarationId) {
        for inner in &mut self.summary.declarations[function.0 as usize + 1..] {
            if matches!(inner.kind, Some(Kind::Argument | Kind::Local)) {
                inner.kind = None;
            }
        }
    }
}
