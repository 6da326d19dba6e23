//! Rust's patterns and parameters.

use srcdex_syntax::Kind;

use super::Rust;
use crate::parser::Parser;
use crate::tokens::Tag;
use crate::{Flags, Form, Node, NodeId, Space, Unary};

impl Parser<'_, Rust> {
    /// A parameter of a function or, where `|` ends it, of a closure.
    pub(super) fn parameter(&mut self, is_closure: bool) -> NodeId {
        // In `quote!`, `#name` stands for what a variable holds.
        if self.is("#") && self.tag_at(self.at + 1) == Tag::Word {
            self.advance();
            self.use_name(Space::Value);
            return if self.eat(":") { self.type_expression() } else { NodeId::NONE };
        }
        let start = self.head().start;
        let pattern = self.out.start_pattern();
        let mut name = self.at;
        while self.tag_at(name) == Tag::Lifetime || matches!(self.word_at(name), b"&" | b"mut") {
            name += 1;
        }
        let is_receiver = self.word_at(name) == b"self";
        let is_plain = self.tag_at(name) == Tag::Word
            && matches!(self.word_at(name + 1), b":" | b"," | b"|" | b"");
        let parameter = if is_receiver || is_plain {
            while self.at < name {
                if self.tag == Tag::Lifetime { self.use_lifetime() } else { self.advance() }
            }
            let is_listed = !is_receiver && !self.is("_") && !self.word.starts_with(b"$");
            let name = self.name();
            self.out.declare(name, Form::Parameter, is_listed.then_some(Kind::Argument))
        } else {
            let parameter = self.out.declare_anonymous(start, Form::Parameter);
            let subject = self.out.node(Node::Declared(parameter));
            self.single_pattern(subject, Kind::Argument);
            parameter
        };
        if self.eat(":") {
            self.eat("...");
            self.out[parameter].annotation = self.type_expression();
            if !is_closure && self.eat("+") {
                self.bound_list();
            }
        } else if is_receiver {
            self.out[parameter].annotation = self.out.node(Node::SelfType);
        }
        self.out[parameter].flags.set(Flags::RECEIVER, is_receiver);
        self.out[parameter].extent = self.since(start);
        self.out.reveal(pattern, self.since(start));
        NodeId::NONE
    }

    /// A pattern with its alternatives, which `subject` is matched against.
    pub(super) fn pattern(&mut self, subject: NodeId, kind: Kind) {
        self.eat("|");
        loop {
            self.single_pattern(subject, kind);
            if !self.eat("|") {
                return;
            }
        }
    }

    fn single_pattern(&mut self, subject: NodeId, kind: Kind) {
        while matches!(
            self.word,
            b"&" | b"&&" | b"mut" | b"ref" | b"box" | b"-" | b".." | b"..=" | b"..."
        ) {
            self.advance();
        }
        match (self.tag, self.word) {
            (Tag::Number | Tag::Text, _) | (_, b"_" | b"true" | b"false") => self.advance(),
            (_, b"(") if self.has_one_item() => self.group(|parser| parser.pattern(subject, kind)),
            (_, b"(") => self.positional_patterns(subject, kind),
            (_, b"[") => {
                let element = self.out.node(Node::Unary(Unary::Element, subject));
                self.group(|parser| parser.repeat(",", |parser| parser.pattern(element, kind)));
            }
            (_, b"if" | b"in") => {}
            (Tag::Word, _) if self.is_binding() => {
                self.bind(subject, kind);
                if self.eat("@") {
                    self.nested(|parser| parser.single_pattern(subject, kind));
                }
            }
            (Tag::Word, _) | (_, b"<" | b"::") => self.path_pattern(subject, kind),
            _ => {}
        }
        if matches!(self.word, b".." | b"..=" | b"...") {
            self.nested(|parser| parser.single_pattern(subject, kind));
        }
    }

    /// Whether the brackets that open here hold no comma.
    fn has_one_item(&self) -> bool {
        let close = self.after(self.at) - 1;
        let mut index = self.at + 1;
        while index < close && self.word_at(index) != b"," {
            index = self.after(index);
        }
        index >= close
    }

    /// `None` and `MAX` in a pattern are not new variables.
    fn is_binding(&self) -> bool {
        !self.word[0].is_ascii_uppercase() && !matches!(self.peek(), b"::" | b"(" | b"{" | b"!")
    }

    fn bind(&mut self, value: NodeId, kind: Kind) {
        let is_listed = !self.word.starts_with(b"$");
        let name = self.name();
        let variable = self.out.bind(name, Form::Local, is_listed.then_some(kind));
        self.out[variable].value = value;
        self.out[variable].flags = self.state.statement_flags;
    }

    fn path_pattern(&mut self, subject: NodeId, kind: Kind) {
        let pattern = self.path(Space::Value);
        match self.word {
            b"!" => _ = self.macro_arguments(b""),
            b"(" | b"{" => {
                let matched = self.out.node(Node::Unpack { subject, pattern });
                match self.is("(") {
                    true => self.positional_patterns(matched, kind),
                    false => self.group(|parser| {
                        parser.repeat(",", |parser| parser.field_pattern(matched, kind))
                    }),
                }
            }
            _ => {}
        }
    }

    fn positional_patterns(&mut self, subject: NodeId, kind: Kind) {
        // After `..` the positions count from the end, which is not known here.
        let mut position = Some(0);
        self.group(|parser| {
            parser.repeat(",", |parser| {
                if parser.is("..") {
                    position = None;
                }
                let element =
                    position.map(|position| parser.out.node(Node::Nth(subject, position)));
                parser.pattern(element.unwrap_or_default(), kind);
                position = position.map(|position| position + 1);
            });
        });
    }

    fn field_pattern(&mut self, owner: NodeId, kind: Kind) {
        self.head();
        while self.eat("ref") || self.eat("mut") || self.eat("box") || self.eat("..") {}
        if self.peek() == b":" {
            let name = self.take();
            let field = self.out.node(Node::Member { owner, name, space: Space::Value });
            self.advance();
            self.pattern(field, kind);
        } else if self.tag == Tag::Word {
            let name = self.span_at(self.at);
            let field = self.out.node(Node::Member { owner, name, space: Space::Value });
            self.bind(field, kind);
        }
    }
}
