//! Java's statements.

use srcdex_syntax::Kind;

use super::Java;
use crate::parser::Parser;
use crate::tokens::Tag;
use crate::{Flags, Form, Node, NodeId, Space, Unary};

impl Parser<'_, Java> {
    pub(super) fn statements(&mut self) {
        self.repeat(";", |parser| _ = parser.statement());
    }

    fn block(&mut self) -> bool {
        let mut exits = false;
        self.scoped(|parser| {
            parser.group(|parser| parser.repeat(";", |parser| exits = parser.statement()))
        });
        exits
    }

    /// The statement that another one controls.
    fn branch(&mut self) -> bool {
        if self.is("{") { self.block() } else { self.nested(Self::statement) }
    }

    /// Returns whether it jumps away.
    fn statement(&mut self) -> bool {
        let mut exits = false;
        match self.word {
            b"{" => return self.block(),
            b"if" => {
                self.if_chain();
                return false;
            }
            b"while" | b"synchronized" | b"for" if self.peek() == b"(" => {
                self.advance();
                return self.scoped(|parser| {
                    parser.group(|parser| parser.repeat(";", Self::loop_part));
                    parser.branch();
                    false
                });
            }
            b"do" => {
                self.advance();
                self.branch();
                return false;
            }
            b"try" => {
                self.try_statement();
                return false;
            }
            b"switch" => {
                self.switch();
                return false;
            }
            b"return" | b"throw" | b"assert" => {
                let is_return = self.is("return");
                exits = !self.is("assert");
                self.advance();
                let value = self.expression();
                if is_return {
                    self.out.add_result(value);
                } else if self.eat(":") {
                    self.expression();
                }
            }
            b"break" | b"continue" => {
                self.advance();
                self.use_name(Space::Label);
                exits = true;
            }
            b"yield"
                if !matches!(self.peek(), b"=" | b"." | b"[")
                    && self.word_at(self.at + 2) != b")" =>
            {
                self.advance();
                self.state.yielded = self.expression();
            }
            _ if self.tag == Tag::Word && self.peek() == b":" => {
                let name = self.name();
                self.advance();
                let label = self.out.declare(name, Form::Label, Some(Kind::Label));
                self.out[label].visible_from = name.end;
                return false;
            }
            _ => self.declaration_or_expression(),
        }
        self.eat(";");
        exits
    }

    fn loop_part(&mut self) {
        self.declaration_or_expression();
        self.eat(",");
    }

    fn declaration_or_expression(&mut self) {
        let start = self.offset();
        let flags = self.modifiers();
        if self.starts_type_declaration() {
            return self.type_declaration(start, flags);
        }
        let name = if self.is("new") { None } else { self.type_end(self.at) };
        match name.filter(|&name| self.tag_at(name) == Tag::Word).map(|name| self.word_at(name)) {
            None | Some(b"instanceof") => _ = self.expression(),
            Some(_) => self.variables(start, Form::Local, Flags::empty()),
        }
    }

    fn if_chain(&mut self) {
        let outer = self.out.context;
        let mut outlives = false;
        while self.eat("if") {
            // After `if (!(x instanceof T t)) return;` the variable stays in scope.
            let is_negated = self.peek() == b"!";
            self.out.enter_block();
            self.group(Self::expression);
            outlives = self.branch() && is_negated && !self.is("else");
            if !self.eat("else") {
                break;
            }
            if !self.is("if") {
                self.branch();
                break;
            }
            if !is_negated {
                self.out.context = outer;
            }
        }
        if !outlives {
            self.out.context = outer;
        }
    }

    fn try_statement(&mut self) {
        self.advance();
        self.scoped(|parser| {
            if parser.is("(") {
                parser.group(|parser| parser.repeat(";", Self::declaration_or_expression));
            }
            parser.block();
        });
        while self.eat("catch") {
            self.scoped(|parser| {
                parser.group(Self::catch_parameter);
                parser.block();
            });
        }
        if self.eat("finally") {
            self.block();
        }
    }

    fn catch_parameter(&mut self) {
        let start = self.offset();
        self.modifiers();
        let types = self.out.start_list();
        self.separated("|", Self::type_expression);
        let annotation = self.out.end_list_as(types, Node::Union);
        self.pattern_variable(start, annotation);
    }

    /// Returns the value of a `switch` that is an expression.
    pub(super) fn switch(&mut self) -> NodeId {
        self.advance();
        let subject = self.group(Self::expression);
        let values = self.out.start_list();
        let outer = self.out.enter_block();
        self.group(|parser| {
            parser.repeat(";", |parser| {
                if parser.eat("case") || parser.eat("default") {
                    parser.case(subject);
                } else {
                    parser.statement();
                }
                if let Some(value) = std::mem::take(&mut parser.state.yielded).present() {
                    parser.out.push(value);
                }
            });
        });
        self.out.context = outer;
        self.out.end_list_as(values, Node::Either)
    }

    fn case(&mut self, subject: NodeId) {
        let outer = self.out.enter_block();
        let outer_group = self.state.label_group.replace(self.end);
        let labels = self.out.start_list();
        self.separated(",", |parser| {
            let is_pattern = parser.is("final")
                || parser.type_end(parser.at).is_some_and(|next| {
                    parser.tag_at(next) == Tag::Word || parser.word_at(next) == b"("
                });
            if is_pattern {
                parser.pattern();
                NodeId::NONE
            } else if parser.tag == Tag::Word && matches!(parser.peek(), b"," | b":" | b"->") {
                // A constant of an enum is written without its type.
                let name = parser.name();
                parser.out.node(Node::Key { name, value: NodeId::NONE })
            } else {
                parser.expression()
            }
        });
        let entries = self.out.end_list(labels);
        let class = self.out.node(Node::Unary(Unary::TypeOf, subject));
        self.out.node(Node::Composite { class, entries });
        if self.eat("when") {
            self.expression();
        }
        self.state.label_group = outer_group;
        if !self.eat("->") {
            // The locals of the statements that follow belong to the rest of the `switch`.
            self.eat(":");
            return;
        }
        if self.is("{") || self.is("throw") {
            self.statement();
        } else {
            self.state.yielded = self.expression();
        }
        self.out.context = outer;
    }

    /// A type, and any components or variable after it. Returns the type.
    pub(super) fn pattern(&mut self) -> NodeId {
        let start = self.offset();
        self.modifiers();
        let annotation = self.declared_type();
        if self.is("(") {
            self.list(Self::pattern);
        }
        if self.tag == Tag::Word && !self.is("when") && !self.is("instanceof") {
            self.pattern_variable(start, annotation);
        }
        annotation
    }

    fn pattern_variable(&mut self, start: u32, annotation: NodeId) {
        let name = self.name();
        let variable = self.out.declare(name, Form::Local, Some(Kind::Local));
        self.out[variable].annotation = annotation;
        self.out[variable].visible_from = name.end;
        self.out[variable].extent = self.since(start);
    }
}
