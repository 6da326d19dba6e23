//! Collects definitions and their containers, as the walk enters and leaves nodes.

use std::collections::HashMap;

use srcdex_syntax::{Analysis, ContainerInterner, Definition, Kind, Span};
use tree_sitter::Node;

use crate::grammar::{Grammar, LoadedGrammar, Rule, Selector};
use crate::recovery;

/// Real code nests wrappers no deeper than this.
const MAX_WRAPPERS: usize = 4;

/// The kind of scope that directly contains a definition, which refines the definition's kind.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    /// A file or a namespace.
    #[default]
    Top,
    Type,
    Function,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    kind: ScopeKind,
    container: Option<u32>,
    /// The innermost type, whose fields its methods may define.
    owner: Option<u32>,
    /// Where the innermost function or closure ends.
    end: u32,
}

/// An open node, and the scope to restore after it.
struct Frame<'a> {
    node: Node<'a>,
    outer: Scope,
}

pub(crate) struct Outline<'a> {
    loaded: &'a LoadedGrammar,
    grammar: &'static Grammar,
    text: &'a [u8],
    definitions: Vec<Definition>,
    containers: ContainerInterner,
    scope: Scope,
    frames: Vec<Frame<'a>>,
    /// The names that assignments have defined in each container, and where their scopes end.
    assigned: HashMap<(Option<u32>, &'a [u8]), u32>,
    /// The patterns that `bind` has yet to look at.
    patterns: Vec<Node<'a>>,
}

/// Methods for the tree walk.
impl<'a> Outline<'a> {
    pub fn new(loaded: &'a LoadedGrammar, text: &'a [u8]) -> Outline<'a> {
        Outline {
            loaded,
            grammar: loaded.grammar,
            text,
            definitions: Vec::new(),
            containers: ContainerInterner::default(),
            scope: Scope { end: u32::MAX, ..Scope::default() },
            frames: Vec::new(),
            assigned: HashMap::new(),
            patterns: Vec::new(),
        }
    }

    pub fn enter(&mut self, node: Node<'a>, rule: Option<Rule>) {
        let is_in_error = self.frames.last().is_some_and(|parent| parent.node.is_error());
        let is_code = !matches!(rule, Some(Rule::Comment | Rule::Literal));
        if is_in_error && is_code && node.child_count() == 0 {
            for definition in recovery::find(self.text, self.span(node), self.grammar.keywords) {
                self.record(definition.kind, definition.name, definition.extent);
            }
        }
        self.frames.push(Frame { node, outer: self.scope });
        match rule {
            Some(Rule::Define(kind, name)) => self.define(kind, name.find(node), node),
            Some(Rule::Package(kind, name)) => self.package(kind, name.find(node), node),
            Some(Rule::Bind(kind, patterns)) => self.bind_all(kind, patterns, node),
            Some(Rule::Closure) => self.enter_function(node),
            Some(Rule::Members) => self.scope.kind = ScopeKind::Type,
            Some(Rule::Custom(apply)) => apply(self, node),
            _ => {}
        }
    }

    pub fn leave(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.scope = frame.outer;
        }
    }

    pub fn finish(mut self) -> Analysis {
        // If two rules find one name, keep the outer one's, which came first and has more context.
        self.definitions.sort_by_key(|definition| definition.span.start);
        self.definitions.dedup_by_key(|definition| definition.span.start);
        let containers = self.containers.finish(&mut self.definitions);
        Analysis { definitions: self.definitions, containers, ..Analysis::default() }
    }
}

/// Methods for rules. A change of scope lasts to the end of the node that the rule was given.
impl<'a> Outline<'a> {
    pub fn text(&self, node: Node) -> &'a [u8] {
        &self.text[self.span(node).range()]
    }

    /// The text of the selected child of `node`, or nothing.
    pub fn text_of(&self, selector: Selector, node: Node) -> &'a [u8] {
        selector.find(node).map_or(&[], |child| self.text(child))
    }

    /// The span of `node`, clamped because the parser's input has an extra line feed.
    pub fn span(&self, node: Node) -> Span {
        Span::new(node.start_byte().min(self.text.len()), node.end_byte().min(self.text.len()))
    }

    pub fn scope_kind(&self) -> ScopeKind {
        self.scope.kind
    }

    /// The nodes around the one that the rule was given, from its parent outwards.
    pub fn ancestors(&self) -> impl Iterator<Item = Node<'a>> {
        self.frames.iter().rev().skip(1).map(|frame| frame.node)
    }

    /// Defines `name`, and opens it as a container if its kind is one. `function` has its
    /// parameters.
    pub fn define(&mut self, kind: Kind, name: Option<Node<'a>>, function: Node<'a>) {
        let name = name.map_or(Span::default(), |name| self.name(name));
        self.define_spelled(kind, name, None, function);
    }

    /// As `define`, for a name that is not a single node or differs from its text.
    pub fn define_spelled(
        &mut self,
        kind: Kind,
        name: Span,
        spelling: Option<Box<str>>,
        function: Node<'a>,
    ) {
        let inside = scope_kind_inside(kind);
        let mut extent = self.extent();
        let mut signature = None;
        if inside == Some(ScopeKind::Function) {
            // Two functions in one declaration are two scopes.
            extent.end = self.span(function).end;
            let list = self.parameters(function).map(|list| self.span(list));
            signature = list.filter(|list| name.end <= list.start && list.start < list.end);
        }
        let word = &self.text[name.range()];
        if let Some(definition) = self.record(kind, name, extent) {
            definition.signature = signature;
            definition.spelling.clone_from(&spelling);
            let kind = definition.kind;
            if inside.is_some() {
                self.open_container(spelling.as_deref().map_or(word, str::as_bytes), Some(kind));
            }
        }
        match inside {
            Some(ScopeKind::Function) => self.enter_function(function),
            Some(scope_kind) => self.scope.kind = scope_kind,
            None => {}
        }
    }

    /// Defines `name`, which contains the rest of the file if `node` has no body.
    pub fn package(&mut self, kind: Kind, name: Option<Node<'a>>, node: Node<'a>) {
        let is_file_wide = self.grammar.body.find(node).is_none();
        if is_file_wide {
            self.scope.container = None;
        }
        self.define(kind, name, node);
        if is_file_wide && let Some(frame) = self.frames.last_mut() {
            frame.outer = self.scope;
        }
    }

    /// Defines `name`, which `keyword` only implies, and which contains nothing.
    pub fn define_implicit(&mut self, kind: Kind, name: &str, keyword: Node) {
        if let Some(definition) = self.record(kind, self.span(keyword), self.extent()) {
            definition.spelling = Some(name.into());
        }
    }

    /// Defines `name` outside every container.
    pub fn define_global(&mut self, kind: Kind, name: Node<'a>) {
        let scope = std::mem::take(&mut self.scope);
        self.define_leaf(kind, name, self.extent());
        self.scope = scope;
    }

    /// Defines `name`, which contains nothing.
    pub fn define_leaf(&mut self, kind: Kind, name: Node<'a>, extent: Span) {
        self.record(kind, self.name(name), extent);
    }

    /// Makes `word` the container. With no `kind`, it is a type that may be defined elsewhere.
    pub fn open_container(&mut self, word: &[u8], kind: Option<Kind>) {
        let scope = &mut self.scope;
        scope.container =
            self.containers.child(scope.container, self.grammar.separator, word, kind);
        if kind.is_none_or(|kind| scope_kind_inside(kind) == Some(ScopeKind::Type)) {
            scope.owner = scope.container;
        }
    }

    /// Makes the variable or property `name` the container.
    pub fn open_named(&mut self, name: Node, kind: Kind) {
        self.open_container(&self.text[self.name(name).range()], Some(kind));
    }

    /// Goes to the innermost type, to define a member from within a method. False if there is none.
    pub fn return_to_type(&mut self) -> bool {
        if self.scope.owner.is_some() {
            self.scope.container = self.scope.owner;
            self.scope.kind = ScopeKind::Type;
        }
        self.scope.owner.is_some()
    }

    /// Defines `name` as a field of the innermost type, unless that has been done.
    pub fn assign_field(&mut self, name: Node<'a>) {
        let scope = self.scope;
        let name = self.name(name);
        if self.return_to_type()
            && !self.assigned.contains_key(&(scope.owner, &self.text[name.range()]))
        {
            self.record(Kind::Field, name, self.extent());
        }
        self.scope = scope;
    }

    /// Enters the function `node`, and defines its parameters.
    pub fn enter_function(&mut self, node: Node<'a>) {
        self.scope.kind = ScopeKind::Function;
        self.scope.end = self.span(node).end;
        let Some(list) = self.parameters(node) else { return };
        let is_closure = matches!(self.loaded.rule(node), Some(Rule::Closure));
        if !is_closure && self.grammar.body.find(node).is_none() {
            return;
        }
        if matches!(self.loaded.rule(list), Some(Rule::Name)) {
            self.bind(Kind::Argument, list, self.span(list));
        }
        for parameter in self.grammar.parameter.find_all(list) {
            self.bind(Kind::Argument, parameter, self.span(parameter));
        }
    }

    /// Defines the names in the selected patterns of `node`.
    pub fn bind_all(&mut self, kind: Kind, patterns: Selector, node: Node<'a>) {
        let extent = self.extent();
        for pattern in patterns.find_all(node) {
            self.bind(kind, pattern, extent);
        }
    }

    /// Defines the names in `pattern`.
    pub fn bind(&mut self, kind: Kind, pattern: Node<'a>, extent: Span) {
        self.patterns.push(pattern);
        while let Some(node) = self.patterns.pop() {
            match self.loaded.rule(node) {
                Some(Rule::Pattern(selector)) => self.patterns.extend(selector.find_all(node)),
                Some(Rule::Name | Rule::NameOrInterpolation)
                    if (self.grammar.is_variable)(self.text(node)) =>
                {
                    self.define_leaf(kind, node, extent);
                }
                _ => {}
            }
        }
    }

    /// The node that the rule was given, with its wrappers.
    pub fn extent(&self) -> Span {
        let is_wrapper = |node: &Node| matches!(self.loaded.rule(*node), Some(Rule::Wrapper));
        let outermost = self.ancestors().take(MAX_WRAPPERS).take_while(is_wrapper).last();
        let node = outermost.or(self.frames.last().map(|frame| frame.node));
        node.map_or(Span::default(), |node| self.span(node))
    }

    fn parameters(&self, node: Node<'a>) -> Option<Node<'a>> {
        self.grammar.parameters.iter().find_map(|selector| selector.find(node))
    }

    /// The span of the name in `node`, without sigils and quotes.
    fn name(&self, node: Node) -> Span {
        let mut span = self.span(node);
        let text = self.text(node);
        let sigils = text.iter().take_while(|byte| self.grammar.sigils.contains(byte)).count();
        span.start += sigils as u32;
        if let [first @ (b'"' | b'\'' | b'`'), _, .., last] = &text[sigils..]
            && first == last
        {
            span = Span { start: span.start + 1, end: span.end - 1 };
        }
        span
    }

    fn record(&mut self, kind: Kind, span: Span, extent: Span) -> Option<&mut Definition> {
        let name = &self.text[span.range()];
        if name.is_empty() || memchr::memchr2(b'\n', b'\r', name).is_some() {
            return None;
        }
        let Scope { kind: scope_kind, container, end, .. } = self.scope;
        let kind = match (kind, scope_kind) {
            (Kind::Function, ScopeKind::Type) => Kind::Method,
            (Kind::Variable, ScopeKind::Type) => Kind::Field,
            (Kind::Variable | Kind::Constant, ScopeKind::Function) => Kind::Local,
            _ => kind,
        };
        if kind == Kind::Field {
            self.assigned.insert((container, name), u32::MAX);
        } else if kind.is_local() && self.grammar.defines_by_assignment {
            let scope_end = self.assigned.entry((container, name)).or_default();
            if kind == Kind::Local && span.start < *scope_end {
                return None;
            }
            *scope_end = end.max(*scope_end);
        }
        let extent = Span { start: extent.start.min(span.start), end: extent.end.max(span.end) };
        let spelling = None;
        let signature = None;
        self.definitions.push(Definition { span, spelling, kind, extent, signature, container });
        self.definitions.last_mut()
    }
}

/// What the inside of a definition is, if it can contain others.
fn scope_kind_inside(kind: Kind) -> Option<ScopeKind> {
    use Kind::*;
    match kind {
        _ if kind.opens_scope() => Some(ScopeKind::Function),
        Namespace | Module | Package => Some(ScopeKind::Top),
        Class | Struct | Union | Enum | Interface | Trait | Implementation | Object | Record
        | Annotation | Alias | Type | Enumerator | EnumConstant => Some(ScopeKind::Type),
        _ => None,
    }
}
