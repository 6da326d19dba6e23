//! Rust's types, paths and generics. References and pointers stand for what they point to.

use srcdex_syntax::Span;

use super::Rust;
use crate::parser::Parser;
use crate::tokens::Tag;
use crate::{DeclarationId, Form, List, Node, NodeId, ScopeKind, Space};

impl Parser<'_, Rust> {
    /// Reads `'name`, and returns the name without its quote.
    pub(super) fn lifetime(&mut self) -> Span {
        let span = self.take();
        Span { start: span.start + 1, ..span }
    }

    pub(super) fn use_lifetime(&mut self) {
        if self.tag == Tag::Lifetime {
            let name = self.lifetime();
            self.out.node(Node::Name { name, space: Space::Label });
        }
    }

    pub(super) fn generics(&mut self) {
        if !self.eat("<") {
            return;
        }
        loop {
            let start = self.head().start;
            let is_constant = self.eat("const");
            let parameter = match self.tag {
                Tag::Lifetime => {
                    let name = self.lifetime();
                    self.out.declare(name, Form::Label, None)
                }
                Tag::Word => {
                    let name = self.name();
                    self.out.declare(name, Form::TypeParameter, None)
                }
                _ => break,
            };
            if self.eat(":") {
                let bounds = self.bound_list();
                self.out[parameter].bases = if is_constant { List::default() } else { bounds };
            }
            if self.eat("=") {
                self.out[parameter].value = self.type_argument();
            }
            self.out[parameter].extent = self.since(start);
            if !self.eat(",") {
                break;
            }
        }
        self.eat(">");
    }

    #[inline]
    pub(super) fn where_clause(&mut self) {
        if !self.eat("where") {
            return;
        }
        while !matches!(self.word, b"{" | b";" | b"=" | b"") {
            if self.eat("for") {
                self.generics();
            }
            let name =
                (self.tag == Tag::Word && self.peek() == b":").then(|| self.span_at(self.at));
            self.type_expression();
            self.eat(":");
            let bounds = self.bound_list();
            if let Some(name) = name {
                let bound = self.out.declare(name, Form::Bound, None);
                self.out[bound].bases = bounds;
            }
            if !self.eat(",") {
                return;
            }
        }
    }

    pub(super) fn bound_list(&mut self) -> List {
        let bounds = self.out.start_list();
        self.bounds();
        self.out.end_list(bounds)
    }

    /// Adds the traits of `A + B` to the innermost list.
    fn bounds(&mut self) {
        loop {
            _ = self.eat("?") || self.eat("~");
            _ = self.eat("const") || self.eat("async");
            if self.tag == Tag::Lifetime {
                self.use_lifetime();
            } else if self.eat("use") {
                self.type_arguments();
            } else if !self.is("where") {
                let bound = self.type_expression();
                self.out.push(bound);
            }
            if !self.eat("+") {
                return;
            }
        }
    }

    pub(super) fn type_expression(&mut self) -> NodeId {
        while self.tag == Tag::Lifetime
            || matches!(self.word, b"&" | b"&&" | b"*" | b"mut" | b"const" | b"unsafe")
        {
            if self.tag == Tag::Lifetime { self.use_lifetime() } else { self.advance() }
        }
        self.nested(|parser| match parser.word {
            b"(" => {
                let items = parser.out.start_list();
                parser.group(|parser| {
                    parser.repeat(",", |parser| {
                        let item = parser.type_argument();
                        parser.out.push(item);
                    });
                });
                parser.out.end_list_as(items, Node::Tuple)
            }
            b"[" => {
                let element = parser.group(|parser| {
                    let element = parser.type_expression();
                    if parser.eat(";") {
                        parser.expression();
                    }
                    element
                });
                parser.out.built_in("Slice", &[element])
            }
            b"!" | b"_" => {
                parser.advance();
                NodeId::NONE
            }
            b"dyn" | b"impl" => {
                parser.advance();
                let bounds = parser.out.start_list();
                parser.bounds();
                parser.out.end_list_as(bounds, Node::Intersection)
            }
            b"for" if parser.peek() == b"<" => parser.scoped(|parser| {
                parser.advance();
                parser.generics();
                parser.type_expression()
            }),
            b"extern" => {
                parser.advance();
                if parser.tag == Tag::Text {
                    parser.advance();
                }
                parser.type_expression()
            }
            b"fn" => {
                parser.advance();
                parser.function_type()
            }
            b"where" | b"for" | b"as" => NodeId::NONE,
            _ => parser.type_path(),
        })
    }

    fn type_path(&mut self) -> NodeId {
        let path = self.path(Space::Type);
        if self.is("(") {
            self.function_type()
        } else if self.is("!") && self.tag_at(self.at + 1) == Tag::Open {
            self.macro_arguments(b"")
        } else {
            path
        }
    }

    /// The parameters and result after `fn` or `Fn`.
    fn function_type(&mut self) -> NodeId {
        let function: DeclarationId = self.out.declare_anonymous(self.offset(), Form::Function);
        let outer = self.out.enter_body(function, ScopeKind::Block);
        self.list(|parser| {
            let start = parser.head().start;
            if parser.peek() == b":" {
                parser.seek(parser.at + 2);
            }
            let parameter = parser.out.declare_anonymous(start, Form::Parameter);
            parser.out[parameter].annotation = parser.type_expression();
            parser.eat("...");
            NodeId::NONE
        });
        self.out.context = outer;
        if self.eat("->") {
            self.out[function].annotation = self.type_expression();
        }
        self.out.node(Node::Declared(function))
    }

    /// A path whose last name is in `space`. Only in a type may `<` follow a name directly.
    pub(super) fn path(&mut self, space: Space) -> NodeId {
        let mut node = NodeId::NONE;
        let mut is_qualified = true;
        if self.eat("<") {
            node = self.nested(Self::qualified_type);
            self.eat("::");
        } else if self.eat("::") {
            node = self.out.node(Node::Root);
        } else {
            is_qualified = false;
        }
        while self.tag == Tag::Word {
            let space = match self.peek() {
                b"::" if self.word_at(self.at + 2) != b"<" => Space::Type,
                b"::" if self.word[0].is_ascii_uppercase() && space == Space::Value => Space::Any,
                b"!" if self.tag_at(self.at + 2) == Tag::Open => Space::Macro,
                b"{" if space == Space::Value && self.word[0].is_ascii_uppercase() => Space::Any,
                _ => space,
            };
            node = match self.word {
                b"Self" => {
                    self.advance();
                    self.out.node(Node::SelfType)
                }
                _ if is_qualified => self.use_member(node, space),
                _ => self.use_name(space),
            };
            node = self.path_arguments(node, space);
            is_qualified = true;
            if !self.eat("::") {
                break;
            }
        }
        node
    }

    #[inline]
    fn path_arguments(&mut self, base: NodeId, space: Space) -> NodeId {
        if self.is("::") && self.peek() == b"<" {
            self.advance();
        } else if !self.is("<") || space != Space::Type {
            return base;
        }
        let arguments = self.type_arguments();
        self.out.node(Node::Apply { base, arguments })
    }

    /// `Type as Trait>`, which has the members of the type, and else those of the trait.
    fn qualified_type(&mut self) -> NodeId {
        let types = self.out.start_list();
        self.separated("as", Self::type_expression);
        self.eat(">");
        self.out.end_list_as(types, Node::Intersection)
    }

    pub(super) fn type_arguments(&mut self) -> List {
        let arguments = self.out.start_list();
        self.advance();
        while !self.is(">") {
            if self.tag == Tag::Lifetime {
                self.use_lifetime();
            } else if self.tag == Tag::Word && matches!(self.peek(), b"=" | b":") {
                let name = self.name();
                self.advance();
                let value = self.type_argument();
                let binding = self.out.node(Node::Key { name, value });
                self.out.push(binding);
            } else {
                let argument = self.type_argument();
                // `Item<'a> = T` is no positional argument.
                if self.eat("=") { _ = self.type_argument() } else { self.out.push(argument) }
            }
            if !self.eat(",") {
                break;
            }
        }
        self.eat(">");
        self.out.end_list(arguments)
    }

    /// A type with any further bounds, or a constant.
    fn type_argument(&mut self) -> NodeId {
        self.eat("-");
        if matches!(self.tag, Tag::Number | Tag::Text) {
            self.advance();
            return NodeId::NONE;
        }
        if self.is("{") {
            self.block();
            return NodeId::NONE;
        }
        let first = self.type_expression();
        if self.eat("+") {
            self.bound_list();
        }
        first
    }
}
