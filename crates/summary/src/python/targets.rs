//! What Python assigns to: the targets of assignments and loops, and the patterns of `case`.

use srcdex_syntax::{Kind, Span};

use super::{Outer, Python};
use crate::parser::Parser;
use crate::tokens::Tag;
use crate::{Binary, DeclarationId, Flags, Form, Node, NodeId, ScopeId, Space, Unary};

impl Parser<'_, Python> {
    /// `targets in iterable`.
    pub(super) fn loop_clause(&mut self, start: u32, kind: Kind) {
        self.assign(start, |parser| {
            let element = parser.out.placeholder();
            parser.targets(element, kind);
            parser.eat("in");
            let iterable = parser.expressions();
            let yielded = parser.out.node(Node::Unary(Unary::Element, iterable));
            parser.out.fill(element, yielded);
        });
    }

    /// Targets with commas between them. Returns the variable, if that is all there is.
    pub(super) fn targets(&mut self, value: NodeId, kind: Kind) -> Option<DeclarationId> {
        let mut comma = self.at;
        while !matches!(self.word_at(comma), b"," | b"=" | b":" | b"in" | b"") {
            comma = self.after(comma);
        }
        if self.word_at(comma) != b"," {
            return self.target(value, kind);
        }
        for position in 0.. {
            let element = self.out.node(Node::Nth(value, position));
            self.target(element, kind);
            if !self.eat(",") || matches!(self.word, b"=" | b"in" | b"") {
                break;
            }
        }
        None
    }

    pub(super) fn target(&mut self, mut value: NodeId, kind: Kind) -> Option<DeclarationId> {
        if self.eat("*") {
            value = NodeId::NONE;
        }
        let has_suffix = |index| matches!(self.word_at(index), b"." | b"(" | b"[");
        if !has_suffix(self.after(self.at)) {
            if self.tag == Tag::Open {
                return self.group(|parser| parser.targets(value, kind));
            }
            let name = self.name();
            return self.assign_name(name, value, kind);
        }
        let is_attribute = (self.is("self") || self.is("cls"))
            && self.peek() == b"."
            && self.tag_at(self.at + 2) == Tag::Word
            && !has_suffix(self.at + 3);
        let field = self.state.class.filter(|_| is_attribute).map(|class| {
            let field = self.out.bind(self.span_at(self.at + 2), Form::Variable, Some(Kind::Field));
            self.out[field].scope = class;
            self.out[field].value = value;
            self.out[field].flags = Flags::HIDDEN;
            field
        });
        self.operand();
        field
    }

    /// `kind` is [`Kind::Local`] in a comprehension, whose variables have a scope of their own.
    pub(super) fn assign_name(
        &mut self,
        name: Span,
        value: NodeId,
        kind: Kind,
    ) -> Option<DeclarationId> {
        let word = &self.text[name.range()];
        let outer_names = &self.state.outer_names;
        let outer = if outer_names.is_empty() { None } else { outer_names.get(word).copied() };
        let scope = match outer {
            _ if word.is_empty() => return None,
            _ if kind == Kind::Local => self.out.context.scope,
            Some(Outer::Global) => ScopeId::FILE,
            Some(Outer::Nonlocal) => {
                self.out.node(Node::Name { name, space: Space::Any });
                return None;
            }
            None => self.state.scope,
        };
        let variable = self.out.bind(name, Form::Variable, Some(kind));
        self.out[variable].scope = scope;
        self.out[variable].value = value;
        Some(variable)
    }

    /// The pattern and any condition after `case`.
    pub(super) fn case_clause(&mut self) {
        let subject = self.state.subject;
        self.assign(self.offset(), |parser| {
            let test = parser.pattern(subject);
            parser.out.assume(test, true);
            while parser.eat(",") {
                parser.pattern(NodeId::NONE);
            }
        });
        if self.eat("if") {
            let condition = self.expression();
            self.out.assume(condition, true);
        }
    }

    /// Returns the test of the subject's type that a match implies.
    fn pattern(&mut self, subject: NodeId) -> NodeId {
        let (mut test, mut matched) = self.closed_pattern(subject);
        while self.eat("|") {
            let (right, _) = self.closed_pattern(subject);
            test = self.out.node(Node::Binary { operator: Binary::Or, left: test, right });
            matched = subject;
        }
        if self.eat("as") {
            let name = self.name();
            self.assign_name(name, matched, Kind::Variable);
        }
        test
    }

    /// Returns the test, and the subject as the pattern narrows it.
    fn closed_pattern(&mut self, subject: NodeId) -> (NodeId, NodeId) {
        _ = self.eat("*") || self.eat("**") || self.eat("-");
        if self.tag == Tag::Open {
            let element = self.out.node(Node::Unary(Unary::Element, subject));
            self.list(|parser| {
                parser.eat(":");
                parser.pattern(element)
            });
        } else if matches!(self.tag, Tag::Text | Tag::Number)
            || matches!(self.word, b"_" | b"None" | b"True" | b"False")
        {
            self.advance();
        } else if !matches!(self.peek(), b"." | b"(") && !self.is("if") {
            let name = self.name();
            self.assign_name(name, subject, Kind::Variable);
        } else if !self.is("if") {
            let mut class = self.use_name(Space::Any);
            while self.eat(".") {
                class = self.use_member(class, Space::Any);
            }
            if self.is("(") {
                let matched = self.out.node(Node::Unpack { subject, pattern: class });
                self.class_pattern(matched);
                return (self.out.node(Node::Is { value: subject, target: class }), matched);
            }
        }
        (NodeId::NONE, subject)
    }

    fn class_pattern(&mut self, matched: NodeId) {
        let mut position = 0;
        self.list(|parser| {
            let field = match parser.peek() {
                b"=" => parser.use_member(matched, Space::Any),
                _ => parser.out.node(Node::Nth(matched, position)),
            };
            parser.eat("=");
            position += 1;
            parser.pattern(field)
        });
    }
}
