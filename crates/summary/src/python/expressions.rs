//! Python's expressions.

use srcdex_syntax::{Kind, Span};

use super::Python;
use crate::parser::{Parser, common_operator, precedence};
use crate::tokens::{Dialect, Tag};
use crate::{Binary, DeclarationId, Form, List, Node, NodeId, ScopeKind, Space, Unary};

/// A longer string is not read as a type.
const MAX_QUOTED_TYPE_BYTES: usize = 256;

impl Parser<'_, Python> {
    pub(super) fn annotation(&mut self) -> NodeId {
        let outer = std::mem::replace(&mut self.state.is_in_annotation, true);
        let annotation = self.expression();
        self.state.is_in_annotation = outer;
        annotation
    }

    /// One expression, or the tuple of several.
    pub(super) fn expressions(&mut self) -> NodeId {
        let items = self.out.start_list();
        self.separated(",", Self::expression);
        self.out.end_list_as(items, Node::Tuple)
    }

    pub(super) fn expression(&mut self) -> NodeId {
        if self.tag == Tag::Word && self.peek() == b":=" {
            return self.named_expression();
        }
        let mut first_node = self.out.next_node();
        let mut value = self.disjunction();
        if !self.is("if") {
            return value;
        }
        let outer = self.out.context;
        let branches = self.out.start_list();
        while self.eat("if") {
            let branch_nodes = first_node..self.out.next_node();
            let condition = self.disjunction();
            self.out.assume_earlier(branch_nodes, condition);
            self.out.push(value);
            self.eat("else");
            self.out.assume(condition, false);
            first_node = self.out.next_node();
            value = self.disjunction();
        }
        self.out.push(value);
        self.out.context = outer;
        self.out.end_list_as(branches, Node::Either)
    }

    fn named_expression(&mut self) -> NodeId {
        let name = self.name();
        self.advance();
        let value = self.nested(Self::expression);
        self.assign(name.start, |parser| parser.assign_name(name, value, Kind::Variable));
        value
    }

    #[inline]
    fn disjunction(&mut self) -> NodeId {
        self.binary(0, Self::operand, Self::operator)
    }

    #[inline]
    fn operator(&self) -> Option<(Binary, usize)> {
        let operator = match (self.tag, self.word) {
            (Tag::Word, b"or") => Binary::Or,
            (Tag::Word, b"and") => Binary::And,
            (Tag::Word, b"in") => Binary::In,
            (Tag::Word, b"not") => return Some((Binary::Compare, 2)),
            (Tag::Word, b"is") if self.peek() == b"not" => return Some((Binary::NotEqual, 2)),
            (Tag::Word, b"is") => Binary::Equal,
            (Tag::Symbol, b"**" | b"//" | b"@") => Binary::Arithmetic,
            (Tag::Symbol, word) => common_operator(word)?,
            _ => return None,
        };
        Some((operator, 1))
    }

    pub(super) fn operand(&mut self) -> NodeId {
        while self.tag == Tag::Symbol && matches!(self.word, b"-" | b"+" | b"~" | b".") {
            self.advance();
        }
        let primary = match (self.tag, self.word) {
            (Tag::Word, b"lambda") => {
                let function = self.nested(|parser| Some(parser.lambda(None)));
                return function
                    .map_or(NodeId::NONE, |function| self.out.node(Node::Declared(function)));
            }
            (Tag::Word, b"not") => {
                return self.prefixed(Unary::Not, |parser| {
                    parser.binary(precedence(Binary::Compare), Self::operand, Self::operator)
                });
            }
            (Tag::Word, b"await") => return self.prefixed(Unary::Await, Self::operand),
            (Tag::Symbol, b"*" | b"**") => return self.prefixed(Unary::Spread, Self::operand),
            (Tag::Word, b"yield") => {
                self.advance();
                self.eat("from");
                self.nested(Self::expressions);
                return NodeId::NONE;
            }
            (Tag::Word, b"for" | b"in" | b"if" | b"else" | b"as" | b"from" | b"async") => {
                return NodeId::NONE;
            }
            (Tag::Word, b"None") => self.simple(Node::Null),
            (Tag::Word, b"True" | b"False") => self.simple(Node::Literal("bool")),
            (Tag::Word, b"super") if self.peek() == b"(" => {
                self.advance();
                self.arguments();
                self.out.node(Node::Super)
            }
            (Tag::Word, _) => self.use_name(Space::Any),
            (Tag::Number, &[digit]) => self.simple(Node::Integer(digit - b'0')),
            (Tag::Number, _) => self.simple(Node::Literal("int")),
            (Tag::Symbol, b"...") => self.simple(Node::Literal("ellipsis")),
            (Tag::Open, b"(") => self.display("tuple"),
            (Tag::Open, b"[") => self.display("list"),
            (Tag::Open, b"{") => self.display("set"),
            (Tag::Open | Tag::Text, _) => self.strings(),
            _ => return NodeId::NONE,
        };
        self.suffixes(primary)
    }

    fn prefixed(&mut self, operator: Unary, operand: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        self.advance();
        let operand = self.nested(operand);
        self.out.node(Node::Unary(operator, operand))
    }

    #[inline]
    fn simple(&mut self, node: Node) -> NodeId {
        self.advance();
        self.out.node(node)
    }

    /// Whether this is a piece of a string that follows an interpolation.
    fn resumes_string(&self) -> bool {
        self.tag == Tag::Text && matches!(self.word[0], b'}' | b':' | b'!')
    }

    /// Adjacent strings, with their interpolations.
    fn strings(&mut self) -> NodeId {
        let is_plain = self.tag == Tag::Text && matches!(self.word[0], b'"' | b'\'');
        if is_plain
            && self.state.is_in_annotation
            && self.out.keeps_nodes()
            && self.word.len() < MAX_QUOTED_TYPE_BYTES
        {
            let content = self.string_content();
            return self.within_string(Dialect::Python, content.range(), Self::expression);
        }
        // In an alias such as `Union["Leaf", "Node"]`, it names a type.
        if is_plain && matches!(self.peek(), b"," | b"") && self.word.len() < MAX_QUOTED_TYPE_BYTES
        {
            let content = self.string_content();
            return self.out.node(Node::Text(content));
        }
        while self.tag == Tag::Text && !self.resumes_string()
            || self.tag == Tag::Open && self.word.len() > 1
        {
            if self.tag == Tag::Text {
                self.advance();
                continue;
            }
            self.group(|parser| {
                parser.repeat("=", |parser| match parser.resumes_string() {
                    true => parser.advance(),
                    false => _ = parser.expressions(),
                });
            });
        }
        self.out.node(Node::Literal("str"))
    }

    #[inline]
    fn suffixes(&mut self, mut node: NodeId) -> NodeId {
        loop {
            node = match self.word {
                b"." => {
                    self.advance();
                    self.use_member(node, Space::Any)
                }
                b"(" => {
                    let arguments = self.arguments();
                    self.out.node(Node::Call { callee: node, arguments })
                }
                b"[" => self.subscript(node),
                _ => return node,
            };
        }
    }

    /// An index, type arguments, or a slice, which has the type of its operand.
    fn subscript(&mut self, base: NodeId) -> NodeId {
        let has_literals = self.word_at(self.at.wrapping_sub(1)) == b"Literal";
        let outer = self.state.is_in_annotation;
        self.state.is_in_annotation &= !has_literals;
        let mut is_slice = false;
        let arguments = self.list(|parser| {
            is_slice |= parser.eat(":");
            parser.expression()
        });
        self.state.is_in_annotation = outer;
        if is_slice { base } else { self.out.node(Node::Apply { base, arguments }) }
    }

    pub(super) fn arguments(&mut self) -> List {
        if self.comprehension_start().is_some() {
            let generator = self.display("tuple");
            return self.out.list(&[generator]);
        }
        // The strings of these calls are types.
        let callee = self.word_at(self.at.wrapping_sub(1));
        let mut is_type = callee == b"cast";
        let outer = std::mem::take(&mut self.state.is_in_annotation);
        let arguments = self.list(|parser| {
            if std::mem::take(&mut is_type) {
                return parser.annotation();
            }
            if parser.tag != Tag::Word || parser.peek() != b"=" {
                return parser.expression();
            }
            let is_bound = callee == b"TypeVar" && parser.is("bound");
            let name = parser.name();
            parser.advance();
            let value = if is_bound { parser.annotation() } else { parser.expression() };
            parser.out.node(Node::Key { name, value })
        });
        self.state.is_in_annotation = outer;
        arguments
    }

    /// The index of the first `for` in the brackets that open here.
    fn comprehension_start(&self) -> Option<usize> {
        let close = self.after(self.at) - 1;
        let mut index = self.at + 1;
        while index < close {
            match self.word_at(index) {
                b"for" | b"async" => return Some(index),
                b"," => return None,
                _ => index = self.after(index),
            }
        }
        None
    }

    /// What stands in brackets: a literal or a comprehension of the type `name`, or an expression.
    fn display(&mut self, mut name: &'static str) -> NodeId {
        let is_empty_dictionary = name == "set" && self.after(self.at) == self.at + 2;
        let clauses = self.comprehension_start();
        let outer = if clauses.is_some() { self.out.enter_block() } else { self.out.context };
        let items = self.out.start_list();
        let mut has_comma = false;
        self.group(|parser| {
            let first_node = parser.out.next_node();
            parser.until(clauses.unwrap_or(parser.end), |parser| {
                parser.repeat(",", |parser| {
                    let mut item = parser.expression();
                    if parser.eat(":") {
                        name = "dict";
                        let value = parser.expression();
                        let pair = parser.out.list(&[item, value]);
                        item = parser.out.node(Node::Tuple(pair));
                    }
                    parser.out.push(item);
                    has_comma |= parser.is(",");
                });
            });
            parser.comprehension_clauses(first_node, outer);
        });
        self.out.context = outer;
        match name {
            "tuple" if clauses.is_some() => name = "Iterator",
            "tuple" if !has_comma => return self.out.end_list_as(items, Node::Tuple),
            "set" if is_empty_dictionary => name = "dict",
            _ => {}
        }
        let items = self.out.end_list(items);
        self.out.node(if name == "tuple" {
            Node::Tuple(items)
        } else {
            Node::Collection { name, items }
        })
    }

    /// The clauses after the element, whose nodes start at `first_node`.
    fn comprehension_clauses(&mut self, first_node: NodeId, outer: crate::Context) {
        let element_nodes = first_node..self.out.next_node();
        let mut is_first = true;
        let mut is_narrowed = false;
        loop {
            let start = self.offset();
            self.eat("async");
            if self.eat("for") {
                self.assign(start, |parser| {
                    let element = parser.out.placeholder();
                    parser.targets(element, Kind::Local);
                    parser.eat("in");
                    // The first iterable cannot see the comprehension's variables.
                    let inner = parser.out.context;
                    if std::mem::take(&mut is_first) {
                        parser.out.context = outer;
                    }
                    let iterable = parser.disjunction();
                    parser.out.context = inner;
                    let yielded = parser.out.node(Node::Unary(Unary::Element, iterable));
                    parser.out.fill(element, yielded);
                });
            } else if self.eat("if") {
                let condition = self.disjunction();
                if !std::mem::replace(&mut is_narrowed, true) {
                    self.out.assume_earlier(element_nodes.clone(), condition);
                }
            } else {
                return;
            }
        }
    }

    pub(super) fn lambda(&mut self, name: Option<Span>) -> DeclarationId {
        let start = self.offset();
        let function = match name {
            Some(name) => self.out.declare(name, Form::Function, Some(Kind::Function)),
            None => self.out.declare_anonymous(start, Form::Function),
        };
        self.advance();
        let outer = self.out.enter_body(function, ScopeKind::Block);
        let body = std::mem::replace(&mut self.out.context, outer);
        let open = self.offset();
        self.parameters(body.scope, false);
        self.out[function].signature = self.since(open);
        self.eat(":");
        self.out.context = body;
        self.out[function].value = self.expression();
        self.out[function].extent = self.since(start);
        self.out.context = outer;
        function
    }
}
