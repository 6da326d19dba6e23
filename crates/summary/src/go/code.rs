//! Go's statements and expressions.

use srcdex_syntax::{Kind, Span};

use super::Go;
use crate::parser::{Parser, common_operator, is_compound_assignment};
use crate::tokens::Tag;
use crate::{Binary, Form, Node, NodeId, Space, Unary};

/// The variable of a type switch, which has another type in each case.
#[derive(Clone, Copy)]
struct SwitchVariable {
    name: Span,
    value: NodeId,
}

impl Parser<'_, Go> {
    pub(super) fn statements(&mut self) {
        self.repeat(";", Self::statement);
    }

    fn block(&mut self) {
        if self.is("{") {
            self.scoped(|parser| parser.group(Self::statements));
        }
    }

    pub(super) fn statement(&mut self) {
        match self.word {
            b"{" => self.block(),
            b"var" | b"const" => {
                let kind = if self.is("var") { Kind::Variable } else { Kind::Constant };
                self.advance();
                self.variables(kind);
            }
            b"type" => {
                self.advance();
                self.specs(Self::type_spec);
            }
            b"if" => self.scoped(Self::if_chain),
            b"for" => self.scoped(|parser| {
                parser.header();
                parser.block();
            }),
            b"switch" | b"select" => self.scoped(Self::switch),
            b"go" | b"defer" | b"fallthrough" => self.advance(),
            b"return" => {
                self.advance();
                if !self.starts_line() {
                    let value = self.expressions();
                    self.out.add_result(value);
                }
            }
            b"break" | b"continue" | b"goto" => {
                self.advance();
                if !self.starts_line() {
                    self.use_name(Space::Label);
                }
            }
            _ if self.tag == Tag::Word && self.peek() == b":" => self.label(),
            _ => _ = self.simple_statement(),
        }
    }

    fn label(&mut self) {
        let name = self.name();
        self.advance();
        let label = self.out.declare(name, Form::Label, Some(Kind::Label));
        if let Some(scope) = self.state.function.and_then(|function| self.out[function].body) {
            self.out[label].scope = scope;
        }
    }

    /// The specifications after `var` or `const`.
    fn variables(&mut self, kind: Kind) {
        // A constant without a value repeats the type of the one before.
        let previous = std::cell::Cell::new(NodeId::NONE);
        self.specs(|parser| {
            let start = parser.offset();
            let pattern = parser.out.start_pattern();
            let value = parser.out.placeholder();
            let form = if parser.out.scope().is_in_function { Form::Local } else { Form::Variable };
            parser.bind_names(form, kind, value);
            let has_type = parser.starts_type() && !parser.starts_line();
            let target = if has_type { parser.type_expression() } else { NodeId::NONE };
            let has_value = parser.eat("=");
            let written = if has_value { parser.expressions() } else { NodeId::NONE };
            if has_type {
                previous.set(parser.out.node(Node::Cast { value: written, target }));
            } else if has_value {
                previous.set(written);
            }
            parser.out.fill(value, previous.get());
            parser.out.reveal(pattern, parser.since(start));
        });
    }

    /// Binds a list of names to `value`, or to its elements.
    fn bind_names(&mut self, form: Form, kind: Kind, value: NodeId) {
        self.names(form, kind, |parser, variable, position| {
            parser.out[variable].value = match position {
                Some(position) => parser.out.node(Node::Nth(value, position)),
                None => value,
            };
        });
    }

    fn if_chain(&mut self) {
        loop {
            self.header();
            self.block();
            if !self.eat("else") {
                return;
            }
            if !self.is("if") {
                return self.block();
            }
            self.out.enter_block();
        }
    }

    /// A keyword, and what stands between it and its block.
    fn header(&mut self) -> Option<SwitchVariable> {
        self.advance();
        let outer = self.state.header_group.replace(self.end);
        let mut variable = None;
        while !self.is("{") {
            variable = self.simple_statement();
            let has_ended = self.eat(";") || self.starts_line() && self.tag == Tag::Word;
            if !has_ended {
                break;
            }
            // A header has at most three parts, so a keyword here starts the next statement.
            if matches!(self.word, b"if" | b"for" | b"switch" | b"return" | b"var" | b"case") {
                break;
            }
        }
        self.state.header_group = outer;
        variable
    }

    fn switch(&mut self) {
        let variable = self.header();
        let outer = self.out.context;
        self.group(|parser| {
            parser.repeat(";", |parser| {
                if !parser.is("case") && !parser.is("default") {
                    return parser.statement();
                }
                parser.out.context = outer;
                parser.out.enter_block();
                parser.advance();
                match variable {
                    Some(variable) => parser.type_case(variable),
                    None => _ = parser.simple_statement(),
                }
                parser.eat(":");
            });
        });
    }

    fn type_case(&mut self, SwitchVariable { name, value }: SwitchVariable) {
        let is_untyped = self.is("nil") || self.is(":");
        let types = self.expressions();
        let variable = self.out.declare(name, Form::Local, None);
        self.out[variable].visible_from = self.offset();
        match self.out.get(types) {
            Node::Tuple(_) => self.out[variable].value = value,
            _ if is_untyped => self.out[variable].value = value,
            _ => self.out[variable].annotation = types,
        }
    }

    /// An expression, an assignment or a short declaration.
    fn simple_statement(&mut self) -> Option<SwitchVariable> {
        let mut index = self.at;
        while self.tag_at(index) == Tag::Word && self.word_at(index + 1) == b"," {
            index += 2;
        }
        if self.tag_at(index) == Tag::Word && self.word_at(index + 1) == b":=" {
            return self.short_declaration();
        }
        self.eat("range");
        let target = self.expressions();
        if self.is("=") || is_compound_assignment(self.word) || self.is("<-") && !self.starts_line()
        {
            self.advance();
            self.eat("range");
            let value = self.expressions();
            self.out.node(Node::Assign { target, value });
        } else if self.is("++") || self.is("--") {
            self.advance();
        }
        None
    }

    fn short_declaration(&mut self) -> Option<SwitchVariable> {
        let name = self.span_at(self.at);
        let has_one_name = self.peek() != b",";
        let pattern = self.out.start_pattern();
        let value = self.out.placeholder();
        self.bind_names(Form::Local, Kind::Local, value);
        self.advance();
        let is_range = self.eat("range");
        let mut written = self.expressions();
        if is_range {
            written = self.out.node(Node::Unary(Unary::Range, written));
            if has_one_name {
                written = self.out.node(Node::Nth(written, 0));
            }
        }
        self.out.fill(value, written);
        self.out.reveal(pattern, self.since(name.start));
        let is_type_switch = self.word_at(self.at.wrapping_sub(2)) == b"type";
        is_type_switch.then_some(SwitchVariable { name, value })
    }

    /// One expression, or the tuple of several.
    fn expressions(&mut self) -> NodeId {
        let items = self.out.start_list();
        self.separated(",", Self::expression);
        self.out.end_list_as(items, Node::Tuple)
    }

    pub(super) fn expression(&mut self) -> NodeId {
        self.binary(0, Self::operand, |parser| {
            if parser.tag != Tag::Symbol {
                return None;
            }
            let operator = if parser.is("&^") {
                Some(Binary::Arithmetic)
            } else {
                common_operator(parser.word)
            };
            operator.filter(|_| !parser.starts_line()).map(|operator| (operator, 1))
        })
    }

    fn operand(&mut self) -> NodeId {
        // Pointers are not told from what they point to.
        while self.tag == Tag::Symbol
            && matches!(self.word, b"*" | b"&" | b"-" | b"+" | b"!" | b"^" | b"~" | b".")
        {
            self.advance();
        }
        let mut allows_literal = false;
        let primary = match (self.tag, self.word) {
            (Tag::Number, _) => self.literal("int"),
            (Tag::Text, _) => self.literal("string"),
            (Tag::Symbol, b"<-") => {
                self.advance();
                let channel = self.nested(Self::operand);
                return self.out.node(Node::Unary(Unary::Element, channel));
            }
            (Tag::Open, b"(") => self.group(Self::expression),
            (Tag::Word, b"func") => {
                self.advance();
                self.nested(|parser| parser.anonymous_function(true))
            }
            (Tag::Open, b"[") | (Tag::Word, b"map" | b"chan" | b"struct" | b"interface") => {
                let class = self.type_expression();
                if self.is("{") { self.composite(class) } else { class }
            }
            (Tag::Word, _) => {
                allows_literal = self.state.header_group != Some(self.end);
                self.use_name(Space::Any)
            }
            _ => return NodeId::NONE,
        };
        self.suffixes(primary, allows_literal)
    }

    fn literal(&mut self, name: &'static str) -> NodeId {
        self.advance();
        self.out.node(Node::Literal(name))
    }

    #[inline]
    fn suffixes(&mut self, mut node: NodeId, allows_literal: bool) -> NodeId {
        loop {
            node = match self.word {
                b"." => {
                    self.advance();
                    if self.is("(") {
                        self.assertion(node)
                    } else {
                        self.use_member(node, Space::Any)
                    }
                }
                b"(" | b"[" | b"{" if self.starts_line() => return node,
                b"(" => {
                    let arguments = self.list(Self::argument);
                    self.out.node(Node::Call { callee: node, arguments })
                }
                b"[" => self.subscript(node),
                b"{" if allows_literal => self.composite(node),
                _ => return node,
            };
        }
    }

    fn argument(&mut self) -> NodeId {
        let value = self.expression();
        if self.eat("...") { self.out.node(Node::Unary(Unary::Spread, value)) } else { value }
    }

    fn assertion(&mut self, value: NodeId) -> NodeId {
        if self.peek() == b"type" {
            self.advance();
            return value;
        }
        let target = self.group(Self::type_expression);
        self.out.node(Node::Cast { value, target })
    }

    /// An index, type arguments, or a slice, which has the type of its operand.
    fn subscript(&mut self, base: NodeId) -> NodeId {
        let mut is_slice = false;
        let arguments = self.list(|parser| {
            is_slice |= parser.eat(":");
            parser.expression()
        });
        if is_slice { base } else { self.out.node(Node::Apply { base, arguments }) }
    }

    fn composite(&mut self, class: NodeId) -> NodeId {
        let entries = self.list(|parser| {
            if parser.tag == Tag::Word && parser.peek() == b":" {
                let name = parser.name();
                parser.advance();
                let value = parser.element();
                return parser.out.node(Node::Key { name, value });
            }
            let first = parser.element();
            if parser.eat(":") { parser.element() } else { first }
        });
        self.out.node(Node::Composite { class, entries })
    }

    fn element(&mut self) -> NodeId {
        if self.is("{") { self.composite(NodeId::NONE) } else { self.expression() }
    }
}
