//! Rust's statements and expressions.

use srcdex_syntax::Kind;

use super::Rust;
use crate::parser::{Parser, common_operator, is_compound_assignment, precedence};
use crate::tokens::Tag;
use crate::{Binary, Flags, Form, Node, NodeId, ScopeKind, Space, Unary};

impl Parser<'_, Rust> {
    /// The items and statements up to the end of the group. Returns the value of the last.
    pub(super) fn statements(&mut self) -> NodeId {
        let mut value = NodeId::NONE;
        while self.tag != Tag::End {
            let start = self.at;
            value = if self.eat(";") { NodeId::NONE } else { self.statement() };
            if self.at == start {
                self.fail();
                self.advance();
            }
        }
        value
    }

    pub(super) fn block(&mut self) -> NodeId {
        if !self.is("{") {
            return NodeId::NONE;
        }
        self.scoped(|parser| parser.group(Self::statements))
    }

    fn statement(&mut self) -> NodeId {
        let head = self.head();
        if self.item(head) {
            return NodeId::NONE;
        }
        let is_among_items = !self.out.scope().is_in_function;
        match self.word {
            b"let" => {
                self.state.statement_flags = head.flags;
                self.let_binding(Self::expression);
                if self.eat("else") {
                    self.block();
                }
                NodeId::NONE
            }
            // The conditions and the blocks of `cfg_if!` and the like make no scopes.
            b"if" | b"else"
                if self.state.is_in_macro && (is_among_items || self.peek() == b"#") =>
            {
                self.advance();
                NodeId::NONE
            }
            b"{" if self.state.is_in_macro && is_among_items => self.group(Self::statements),
            b"{" | b"if" | b"match" | b"while" | b"for" | b"loop" | b"unsafe" => {
                // A statement that ends in a block goes on only with a method call.
                let value = self.primary();
                if self.is(".") || self.is("?") { self.suffixes(value) } else { value }
            }
            _ => self.expression(),
        }
    }

    fn let_binding(&mut self, parse_value: impl FnOnce(&mut Self) -> NodeId) {
        let start = self.offset();
        self.advance();
        let pattern = self.out.start_pattern();
        let subject = self.out.placeholder();
        self.pattern(subject, Kind::Local);
        self.state.statement_flags = Flags::empty();
        let target = if self.eat(":") { self.type_expression() } else { NodeId::NONE };
        let mut value = if self.eat("=") { parse_value(self) } else { NodeId::NONE };
        if target != NodeId::NONE {
            value = self.out.node(Node::Cast { value, target });
        }
        self.out.fill(subject, value);
        self.out.reveal(pattern, self.since(start));
    }

    pub(super) fn expression(&mut self) -> NodeId {
        let first = self.binary(0, Self::operand, Self::operator);
        if self.tag != Tag::Symbol {
            return first;
        }
        let is_range = self.is("..") || self.is("..=");
        if !is_range && !self.is("=") && !is_compound_assignment(self.word) {
            return first;
        }
        self.advance();
        let ends_range = is_range && self.is("{") && self.is_in_condition();
        let value = if ends_range { NodeId::NONE } else { self.nested(Self::expression) };
        self.out.node(if is_range {
            Node::Literal("Range")
        } else {
            Node::Assign { target: first, value }
        })
    }

    /// Shifts and `>=` are several tokens. An assignment such as `>>=` counts as its operator.
    #[inline]
    fn operator(&self) -> Option<(Binary, usize)> {
        if self.tag != Tag::Symbol {
            return None;
        }
        let operator = common_operator(self.word)?;
        if operator != Binary::Compare {
            return Some((operator, 1));
        }
        let mut length = 1;
        while length < 3
            && matches!(self.word_at(self.at + length), b"<" | b">" | b"=" | b"<=")
            && self.span_at(self.at + length).start == self.span_at(self.at + length - 1).end
        {
            length += 1;
        }
        let is_shift = length > 1 && self.peek() != b"=";
        Some((if is_shift { Binary::Arithmetic } else { Binary::Compare }, length))
    }

    fn is_in_condition(&self) -> bool {
        self.state.condition_group == Some(self.end)
    }

    /// An expression that a block follows.
    fn condition(&mut self) -> NodeId {
        let outer = self.state.condition_group.replace(self.end);
        let value = self.nested(Self::expression);
        self.state.condition_group = outer;
        value
    }

    fn operand(&mut self) -> NodeId {
        while self.tag == Tag::Symbol {
            match self.word {
                b"&" | b"&&" => {
                    self.advance();
                    if self.is("raw") && matches!(self.peek(), b"const" | b"mut") {
                        self.advance();
                    }
                    _ = self.eat("mut") || self.eat("const");
                }
                b"*" | b"-" | b"!" => self.advance(),
                b"#" => _ = self.head(),
                _ => break,
            }
        }
        let start = self.at;
        let primary = self.primary();
        if self.at == start { primary } else { self.suffixes(primary) }
    }

    fn primary(&mut self) -> NodeId {
        match (self.tag, self.word) {
            (Tag::Number, _) => self.literal("usize"),
            (Tag::Text, _) => self.literal("str"),
            (Tag::Lifetime, _) => {
                let name = self.lifetime();
                let label = self.out.declare(name, Form::Label, None);
                self.out[label].visible_from = name.end;
                self.eat(":");
                self.nested(Self::primary)
            }
            (Tag::Open, b"(") => self.tuple(),
            (Tag::Open, b"[") => self.array("Slice"),
            (Tag::Open, _) => self.block(),
            (Tag::Word, _) => self.word_operand(),
            (_, b"|" | b"||") => self.nested(Self::closure),
            (_, b"<" | b"::") => self.path_operand(),
            _ => NodeId::NONE,
        }
    }

    #[inline]
    fn word_operand(&mut self) -> NodeId {
        match self.word {
            b"true" | b"false" => self.literal("bool"),
            b"if" => self.if_chain(),
            b"match" => self.match_expression(),
            b"while" | b"loop" => self.scoped(|parser| {
                parser.advance();
                if !parser.is("{") {
                    parser.condition();
                }
                parser.block();
                NodeId::NONE
            }),
            b"for" if self.peek() == b"<" => {
                self.advance();
                self.generics();
                self.nested(Self::primary)
            }
            b"for" => self.scoped(Self::for_loop),
            b"let" => {
                self.nested(|parser| {
                    parser.let_binding(|parser| {
                        parser.binary(precedence(Binary::Compare), Self::operand, Self::operator)
                    });
                });
                NodeId::NONE
            }
            b"async"
                if self.peek() == b"{"
                    || self.word_at(self.at + 2) == b"{" && self.peek() == b"move" =>
            {
                self.advance();
                self.eat("move");
                let results = self.out.start_results();
                let value = self.block();
                let owner = self.out.declare_anonymous(self.offset(), Form::Label);
                self.out.end_results(results, owner);
                value
            }
            b"unsafe" | b"move" | b"async" | b"const" | b"static" | b"box" | b"yield" => {
                self.advance();
                self.nested(Self::primary)
            }
            b"return" | b"break" | b"continue" => {
                let is_return = self.is("return");
                self.advance();
                self.use_lifetime();
                let value = self.nested(Self::expression);
                if is_return {
                    self.out.add_result(value);
                }
                NodeId::NONE
            }
            b"try" if self.peek() == b"{" => {
                self.advance();
                self.block();
                NodeId::NONE
            }
            b"else" | b"in" | b"as" => NodeId::NONE,
            _ => self.path_operand(),
        }
    }

    fn literal(&mut self, name: &'static str) -> NodeId {
        self.advance();
        self.out.node(Node::Literal(name))
    }

    fn tuple(&mut self) -> NodeId {
        if self.state.is_in_macro && self.word_at(self.at.wrapping_sub(1)) == b"$" {
            return self.group(Self::statements);
        }
        let items = self.out.start_list();
        self.group(|parser| {
            parser.repeat(",", |parser| {
                let item = parser.argument();
                parser.out.push(item);
            });
        });
        self.out.end_list_as(items, Node::Tuple)
    }

    /// An expression in a list. In a macro it may as well be an item.
    #[inline]
    fn argument(&mut self) -> NodeId {
        let is_item = self.state.is_in_macro && {
            let head = self.head();
            self.item(head)
        };
        if is_item { NodeId::NONE } else { self.expression() }
    }

    pub(super) fn array(&mut self, name: &'static str) -> NodeId {
        let items = self.list(|parser| {
            let item = parser.argument();
            if parser.eat(";") {
                parser.expression();
            }
            item
        });
        self.out.node(Node::Collection { name, items })
    }

    fn path_operand(&mut self) -> NodeId {
        let path = self.path(Space::Value);
        if self.is("!") && self.tag_at(self.at + 1) == Tag::Open {
            let known = self.macro_arguments(self.word_at(self.at - 1));
            let call = Node::Call { callee: path, arguments: crate::List::default() };
            return known.present().unwrap_or_else(|| self.out.node(call));
        }
        if !self.is("{") || self.is_in_condition() || !self.is_struct_literal() {
            return path;
        }
        let entries = self.list(|parser| {
            parser.head();
            if parser.eat("..") {
                return parser.expression();
            }
            if parser.peek() != b":" {
                let name = parser.span_at(parser.at);
                let value = parser.use_name(Space::Value);
                return parser.out.node(Node::Key { name, value });
            }
            let name = if parser.tag == Tag::Word { parser.name() } else { parser.take() };
            parser.advance();
            let value = parser.expression();
            parser.out.node(Node::Key { name, value })
        });
        self.out.node(Node::Composite { class: path, entries })
    }

    fn is_struct_literal(&self) -> bool {
        !self.state.is_in_macro
            || matches!(self.peek(), b"}" | b"..")
            || matches!(self.word_at(self.at + 2), b":" | b"," | b"}")
    }

    #[inline]
    fn suffixes(&mut self, mut node: NodeId) -> NodeId {
        loop {
            let suffixed = match self.word {
                b"." => {
                    self.advance();
                    node = self.selector(node);
                    continue;
                }
                b"(" => Node::Call { callee: node, arguments: self.list(Self::argument) },
                b"[" => Node::Index { base: node, index: self.group(Self::expression) },
                b"?" => {
                    self.advance();
                    Node::Unary(Unary::Try, node)
                }
                b"as" => {
                    self.advance();
                    Node::Cast { value: node, target: self.type_expression() }
                }
                _ => return node,
            };
            node = self.out.node(suffixed);
        }
    }

    fn selector(&mut self, owner: NodeId) -> NodeId {
        if self.tag == Tag::Number {
            let position = str::from_utf8(self.word).ok().and_then(|digits| digits.parse().ok());
            self.advance();
            return self.out.node(Node::Nth(owner, position.unwrap_or_default()));
        }
        if self.eat("await") {
            return self.out.node(Node::Unary(Unary::Await, owner));
        }
        let is_method = matches!(self.peek(), b"(" | b"::");
        let base = self.use_member(owner, if is_method { Space::Call } else { Space::Value });
        if !self.eat("::") || !self.is("<") {
            return base;
        }
        let arguments = self.type_arguments();
        self.out.node(Node::Apply { base, arguments })
    }

    fn if_chain(&mut self) -> NodeId {
        let branches = self.out.start_list();
        loop {
            let is_last = !self.eat("if");
            let value = self.scoped(|parser| {
                if !is_last {
                    parser.condition();
                }
                parser.block()
            });
            self.out.push(value);
            if is_last || !self.eat("else") {
                return self.out.end_list_as(branches, Node::Either);
            }
        }
    }

    fn for_loop(&mut self) -> NodeId {
        let start = self.offset();
        self.advance();
        let pattern = self.out.start_pattern();
        let element = self.out.placeholder();
        self.pattern(element, Kind::Local);
        self.eat("in");
        let iterable = self.condition();
        let yielded = self.out.node(Node::Unary(Unary::Element, iterable));
        self.out.fill(element, yielded);
        self.out.reveal(pattern, self.since(start));
        self.block();
        NodeId::NONE
    }

    fn match_expression(&mut self) -> NodeId {
        self.advance();
        let subject = self.condition();
        let arms = self.list(|parser| {
            parser.scoped(|parser| {
                parser.guarded_pattern(subject);
                parser.eat("=>");
                // An arm that is a block needs no comma, so `(` after it starts the next pattern.
                if !parser.is("{")
                    && !parser.is("match")
                    && !parser.is("if")
                    && !parser.is("unsafe")
                {
                    return parser.expression();
                }
                let value = parser.primary();
                if parser.is(".") || parser.is("?") { parser.suffixes(value) } else { value }
            })
        });
        self.out.node(Node::Either(arms))
    }

    /// A pattern, and any condition after it.
    pub(super) fn guarded_pattern(&mut self, subject: NodeId) {
        let start = self.head().start;
        let pattern = self.out.start_pattern();
        self.pattern(subject, Kind::Local);
        self.out.reveal(pattern, self.since(start));
        if self.eat("if") {
            self.expression();
        }
    }

    fn closure(&mut self) -> NodeId {
        let start = self.offset();
        let function = self.out.declare_anonymous(start, Form::Function);
        let outer = self.out.enter_body(function, ScopeKind::Block);
        if !self.eat("||") {
            self.advance();
            while !self.is("|") {
                self.parameter(true);
                if !self.eat(",") {
                    break;
                }
            }
            self.eat("|");
        }
        if self.eat("->") {
            self.out[function].annotation = self.type_expression();
        }
        self.code_of(function, Self::expression);
        self.out[function].extent = self.since(start);
        self.out.context = outer;
        self.out.node(Node::Declared(function))
    }
}
