//! What stands before a Rust item: attributes and visibility.

use srcdex_syntax::Span;

use super::Rust;
use crate::parser::Parser;
use crate::tokens::Tag;
use crate::{Flags, Form, Space};

#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    /// The offset after the attributes.
    pub start: u32,
    pub flags: Flags,
    /// The value of `#[path]`.
    pub path: Option<Span>,
    /// The token of the first `derive`.
    derive: Option<usize>,
    /// Whether it is a procedural macro.
    pub is_macro: bool,
    /// The name under which a procedural macro is derived.
    pub derived_as: Option<Span>,
}

impl Parser<'_, Rust> {
    #[inline]
    pub(super) fn head(&mut self) -> Head {
        let mut head = Head::default();
        while self.eat("#") {
            self.eat("!");
            if !self.is("[") {
                break;
            }
            self.group(|parser| {
                parser.attribute(&mut head);
                parser.seek(parser.end);
            });
        }
        head.start = self.offset();
        if self.eat("pub") {
            head.flags |= Flags::EXPORTED;
            if self.is("(") && matches!(self.peek(), b"crate" | b"super" | b"self" | b"in") {
                self.advance();
            }
        } else if self.word.starts_with(b"$")
            && self.tag_at(self.at + 1) == Tag::Word
            && self.peek() != b"as"
        {
            // A macro's `$visibility`.
            self.advance();
        }
        head
    }

    fn attribute(&mut self, head: &mut Head) {
        match self.word {
            b"path" if self.tag_at(self.at + 2) == Tag::Text => {
                self.seek(self.at + 2);
                head.path = Some(self.string_content());
            }
            b"cfg" => {
                self.advance();
                head.flags |= Flags::CONDITIONAL;
                if !self.group(Self::holds_usually) {
                    head.flags |= Flags::UNUSUAL;
                }
            }
            b"derive" if self.peek() == b"(" => {
                head.derive.get_or_insert(self.at);
                self.advance();
                self.list(|parser| parser.path(Space::Macro));
            }
            b"proc_macro" | b"proc_macro_attribute" => head.is_macro = true,
            b"proc_macro_derive" => {
                head.is_macro = true;
                head.derived_as =
                    (self.tag_at(self.at + 2) == Tag::Word).then(|| self.span_at(self.at + 2));
            }
            _ if self.peek() == b"::" => _ = self.path(Space::Macro),
            _ => {}
        }
    }

    /// Whether a condition of `cfg` holds for the tests of all features, on Linux and x86-64.
    fn holds_usually(&mut self) -> bool {
        let name = self.word;
        self.advance();
        if self.eat("=") {
            let value = self.word;
            self.advance();
            return matches!(name, b"feature" | b"target_has_atomic")
                || matches!(
                    value,
                    b"\"linux\""
                        | b"\"unix\""
                        | b"\"x86_64\""
                        | b"\"64\""
                        | b"\"little\""
                        | b"\"gnu\""
                        | b"\"unwind\""
                );
        }
        let mut count = 0;
        let mut holding = 0;
        self.group(|parser| {
            parser.repeat(",", |parser| {
                count += 1;
                holding += usize::from(parser.holds_usually());
            });
        });
        match name {
            b"all" => holding == count,
            b"any" => holding > 0,
            b"not" => holding == 0,
            _ => matches!(name, b"unix" | b"test" | b"debug_assertions"),
        }
    }

    /// Declares the traits that `head` derives, in the current scope.
    pub(super) fn declare_derived(&mut self, head: Head) {
        let Some(keyword) = head.derive.filter(|_| self.out.keeps_nodes()) else { return };
        for index in keyword + 2..self.after(keyword + 1) {
            if self.tag_at(index) == Tag::Word {
                self.out.declare(self.span_at(index), Form::MacroArgument, None);
            }
        }
    }
}
