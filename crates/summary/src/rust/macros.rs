//! Rust's macros. Their tokens are read as code, as far as they look like it.

use srcdex_syntax::{Kind, Region, Span, word_end};

use super::Rust;
use crate::parser::Parser;
use crate::tokens::Tag;
use crate::{DeclarationId, Form, Node, NodeId, ScopeKind, Space};

/// How many arguments come before the format string of a macro that takes one.
fn format_position(name: &[u8]) -> Option<usize> {
    Some(match name.strip_prefix(b"debug_").unwrap_or(name) {
        b"format" | b"format_args" | b"print" | b"println" | b"eprint" | b"eprintln" | b"panic"
        | b"unreachable" | b"unimplemented" | b"todo" | b"trace" | b"debug" | b"info" | b"warn"
        | b"error" | b"anyhow" | b"bail" => 0,
        b"write" | b"writeln" | b"assert" | b"ensure" => 1,
        b"assert_eq" | b"assert_ne" => 2,
        _ => return None,
    })
}

/// Splits the strings in `regions` around the names that they capture, which are code.
pub(super) fn expose_captures(captures: &mut [Span], regions: &mut Vec<Region>) {
    if captures.is_empty() {
        return;
    }
    captures.sort();
    let mut captures = captures.iter().peekable();
    for mut region in std::mem::take(regions) {
        while let Some(capture) = captures.next_if(|capture| capture.end < region.span.end) {
            if region.span.start < capture.start {
                regions.push(Region { span: Span { end: capture.start, ..region.span }, ..region });
                region.span.start = capture.end;
            }
        }
        regions.push(region);
    }
}

impl Parser<'_, Rust> {
    /// Runs `parse` on tokens whose syntax is the macro's business.
    fn in_macro<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let was_in_macro = std::mem::replace(&mut self.state.is_in_macro, true);
        let shortfall = self.shortfall;
        let result = parse(self);
        if self.shortfall != Some(srcdex_syntax::Shortfall::TooDeep) {
            self.shortfall = shortfall;
        }
        self.state.is_in_macro = was_in_macro;
        result
    }

    pub(super) fn macro_definition(&mut self) -> DeclarationId {
        if self.is("macro_rules") {
            self.advance();
        }
        let definition = self.declare_item(Form::Macro, Kind::Macro);
        let results = self.out.start_results();
        self.in_macro(|parser| {
            if parser.is("(") && parser.tag_at(parser.after(parser.at)) == Tag::Open {
                parser.advance();
                return parser.transcriber();
            }
            parser.group(|parser| {
                parser.repeat(";", |parser| {
                    if parser.eat("=>") { parser.transcriber() } else { parser.advance() }
                });
            });
        });
        self.out.end_results(results, definition);
        definition
    }

    fn transcriber(&mut self) {
        let value = self.scoped(|parser| parser.group(Self::statements));
        self.out.add_result(value);
    }

    /// The `!` and the arguments of the macro `name`. Returns its value, where that is known.
    pub(super) fn macro_arguments(&mut self, name: &[u8]) -> NodeId {
        self.advance();
        if let Some(position) = format_position(name) {
            self.find_captures(position);
        }
        self.in_macro(|parser| match name {
            b"vec" => parser.array("Vec"),
            b"matches" | b"assert_matches" => parser.scoped(|parser| {
                parser.group(|parser| {
                    let subject = parser.expression();
                    parser.eat(",");
                    parser.guarded_pattern(subject);
                    parser.statements()
                });
                parser.out.node(Node::Literal("bool"))
            }),
            b"pin" | b"pin_mut"
                if parser.word_at(parser.after(parser.at)) == b";"
                    && parser.after(parser.at) == parser.at + 3
                    && parser.is_macro_statement() =>
            {
                // As a statement, it declares its variable anew.
                let name = parser.span_at(parser.at + 1);
                let value = parser.group(Self::statements);
                let pinned = parser.out.declare(name, Form::Local, None);
                parser.out[pinned].value = value;
                parser.out[pinned].visible_from = parser.offset();
                NodeId::NONE
            }
            b"dbg" | b"pin" => parser.group(Self::statements),
            _ => {
                parser.declare_arguments();
                // The items that a macro is given usually come out where it stands.
                parser.group(Self::statements);
                if name == b"format" {
                    parser.out.node(Node::Literal("String"))
                } else {
                    NodeId::NONE
                }
            }
        })
    }

    /// Whether the path of the macro whose arguments come next starts a line.
    fn is_macro_statement(&self) -> bool {
        let mut first = self.at - 2;
        while first >= 2 && self.word_at(first - 1) == b"::" {
            first -= 2;
        }
        self.starts_line_at(first)
    }

    /// Declares the words that a macro among items is given, since it may define any of them.
    fn declare_arguments(&mut self) {
        if !self.out.keeps_nodes() || self.out.scope().kind != ScopeKind::Module {
            return;
        }
        let close = self.after(self.at) - 1;
        let mut index = self.at + 1;
        while index < close {
            if self.tag_at(index) == Tag::Word {
                self.out.declare(self.span_at(index), Form::MacroArgument, None);
            }
            index = self.after(index);
        }
    }

    /// Records the names in the format string that is the argument at `position`.
    fn find_captures(&mut self, position: usize) {
        let close = self.after(self.at) - 1;
        let mut format = self.at + 1;
        let mut commas = 0;
        while commas < position && format < close {
            commas += usize::from(self.word_at(format) == b",");
            format = self.after(format);
        }
        if self.tag_at(format) != Tag::Text || format >= close {
            return;
        }
        let string = self.span_at(format);
        let text = &self.text[..string.end as usize];
        let mut at = string.start as usize;
        while let Some(offset) = memchr::memchr(b'{', &text[at..]) {
            let start = at + offset + 1;
            at = word_end(text, start);
            let is_escape = text[..start].ends_with(b"\\u{");
            if text.get(start) == Some(&b'{') {
                at = start + 1;
            } else if at > start
                && !is_escape
                && !text[start].is_ascii_digit()
                && matches!(text.get(at), Some(b'}' | b':'))
            {
                let name = Span::new(start, at);
                self.state.captures.push(name);
                self.out.node(Node::Name { name, space: Space::Value });
            }
        }
    }
}
