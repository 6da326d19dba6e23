//! From a syntax tree to the summary that navigation reads.
//!
//! A language says what its kinds of node mean. The children of any other kind are walked, so a
//! name inside an unknown construct still gets its scope.

mod csharp;
mod ecmascript;
mod kotlin;

use srcdex_summary::{Builder, DeclarationId, Form, List, Node as Item, NodeId, Space, Summary};
use srcdex_syntax::Span;
use tree_sitter::{Node, Tree};

use crate::grammar::Selector;

/// Bounds the stack. What is nested more deeply is left out.
const MAX_DEPTH: u32 = 200;

pub(crate) fn summarise(language_name: &str, tree: &Tree, text: &[u8]) -> Option<Summary> {
    let root = tree.root_node();
    let builder = match language_name {
        "javascript" => ecmascript::convert(root, text, false),
        "typescript" | "tsx" => ecmascript::convert(root, text, true),
        "kotlin" => kotlin::convert(root, text),
        "csharp" => csharp::convert(root, text),
        _ => return None,
    };
    Some(builder.finish(text))
}

/// Converts one tree, with the `State` of its language.
struct Converter<'t, State> {
    text: &'t [u8],
    out: Builder,
    depth: u32,
    state: State,
}

/// What a language's converter must provide.
trait Convert<'t> {
    /// Converts a statement, declaration or expression, and returns its value.
    fn convert(&mut self, node: Node<'t>) -> NodeId;

    /// Converts a type.
    fn convert_type(&mut self, node: Node<'t>) -> NodeId;
}

fn children<'t>(node: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    Selector::All.find_all(node)
}

fn child<'t>(node: Node<'t>, kind: &'static str) -> Option<Node<'t>> {
    Selector::Child(kind).find(node)
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

fn has_token(node: Node<'_>, token: &str) -> bool {
    crate::grammar::token(node, token).is_some()
}

impl<'t, State: Default> Converter<'t, State>
where
    Self: Convert<'t>,
{
    fn new(text: &'t [u8]) -> Self {
        Converter { text, out: Builder::default(), depth: 0, state: State::default() }
    }

    /// The span of `node`, clamped because the parser's input has an extra line feed.
    fn span(&self, node: Node<'_>) -> Span {
        Span::new(node.start_byte().min(self.text.len()), node.end_byte().min(self.text.len()))
    }

    fn text_of(&self, node: Option<Node<'_>>) -> &'t [u8] {
        node.map_or(&[], |node| &self.text[self.span(node).range()])
    }

    /// The span of a name, without its sigil or quotes.
    fn name(&self, node: Node<'_>) -> Span {
        let Span { start, end } = self.span(node);
        match self.text_of(Some(node)) {
            [b'"' | b'\'' | b'`', .., b'"' | b'\'' | b'`'] => {
                Span { start: start + 1, end: end - 1 }
            }
            [b'#' | b'@', ..] => Span { start: start + 1, end },
            _ => Span { start, end },
        }
    }

    fn nested<T: Default>(&mut self, convert: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            return T::default();
        }
        self.depth += 1;
        let result = convert(self);
        self.depth -= 1;
        result
    }

    fn value(&mut self, node: impl Into<Option<Node<'t>>>) -> NodeId {
        node.into().map_or(NodeId::NONE, |node| self.nested(|converter| converter.convert(node)))
    }

    fn annotation(&mut self, node: impl Into<Option<Node<'t>>>) -> NodeId {
        node.into()
            .map_or(NodeId::NONE, |node| self.nested(|converter| converter.convert_type(node)))
    }

    /// Converts the children of `node`, and returns the value of the last.
    fn walk(&mut self, node: impl Into<Option<Node<'t>>>) -> NodeId {
        node.into().into_iter().flat_map(children).fold(NodeId::NONE, |_, child| self.value(child))
    }

    /// Converts the children of `node` in a scope of their own.
    fn block(&mut self, node: Node<'t>) -> NodeId {
        let outer = self.out.enter_block();
        let value = self.walk(node);
        self.out.context = outer;
        value
    }

    fn list(
        &mut self,
        nodes: impl IntoIterator<Item = Node<'t>>,
        mut convert: impl FnMut(&mut Self, Node<'t>) -> NodeId,
    ) -> List {
        let start = self.out.start_list();
        for node in nodes {
            let item = convert(self, node);
            self.out.push(item);
        }
        self.out.end_list(start)
    }

    fn values_in(&mut self, node: Option<Node<'t>>) -> List {
        self.list(node.into_iter().flat_map(children), Self::value)
    }

    fn types_in(&mut self, node: Option<Node<'t>>) -> List {
        self.list(node.into_iter().flat_map(children), Self::annotation)
    }

    /// `base` with the type arguments in `arguments`, if there are any.
    fn applied(&mut self, base: NodeId, arguments: Option<Node<'t>>) -> NodeId {
        if arguments.is_none() {
            return base;
        }
        let arguments = self.types_in(arguments);
        self.out.node(Item::Apply { base, arguments })
    }

    /// A use of `name`, as a member of `owner` if there is one.
    fn use_name(&mut self, owner: Option<NodeId>, name: Node<'t>, space: Space) -> NodeId {
        let name = self.name(name);
        self.out.node(match owner {
            Some(owner) => Item::Member { owner, name, space },
            None => Item::Name { name, space },
        })
    }

    /// Declares the construct `node`, under `name` if it has one.
    fn declare(&mut self, node: Node<'t>, name: Option<Node<'t>>, form: Form) -> DeclarationId {
        let extent = self.span(node);
        let name = name.map_or(Span { end: extent.start, ..extent }, |name| self.name(name));
        let declaration = self.out.declare(name, form, None);
        self.out[declaration].extent = extent;
        declaration
    }

    /// Declares a variable that code after its name can see.
    fn declare_local(&mut self, node: Node<'t>, name: Option<Node<'t>>) -> DeclarationId {
        let local = self.declare(node, name, Form::Local);
        self.out[local].visible_from = self.out[local].name.end;
        local
    }

    /// Converts the code of `function`, whose value is a result if `is_expression`.
    fn code_of(&mut self, function: DeclarationId, code: Option<Node<'t>>, is_expression: bool) {
        let results = self.out.start_results();
        let value = self.value(code);
        if is_expression {
            self.out.add_result(value);
        }
        self.out.end_results(results, function);
    }
}
