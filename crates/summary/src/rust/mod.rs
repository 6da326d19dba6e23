//! Rust's items.

mod attributes;
mod expressions;
mod macros;
mod patterns;
mod types;

use srcdex_syntax::{Analysis, Kind, Span};

use self::attributes::Head;
use crate::parser::Parser;
use crate::tokens::{Dialect, Tag};
use crate::{Builder, DeclarationId, Flags, Form, Node, NodeId, ScopeKind, Space};

#[derive(Default)]
struct Rust {
    /// The end of the group in which a brace after a path opens a block, and no struct literal.
    condition_group: Option<usize>,
    /// Whether these are a macro's tokens, which need not be Rust.
    is_in_macro: bool,
    /// What the attributes of the `let` that is being read say of its variables.
    statement_flags: Flags,
    /// The names that format strings capture.
    captures: Vec<Span>,
}

pub(crate) fn parse(text: &[u8], analysis: &mut Analysis, builder: Builder) -> Builder {
    let mut parser = Parser::<Rust>::new(Dialect::Rust, text, analysis, builder);
    if text.starts_with(b"#!/") {
        parser.advance();
        while !parser.starts_line() {
            parser.advance();
        }
    }
    parser.statements();
    macros::expose_captures(&mut parser.state.captures, &mut analysis.regions);
    parser.finish(analysis)
}

impl Parser<'_, Rust> {
    /// Reads an item if one starts here, and returns whether it did.
    fn item(&mut self, mut head: Head) -> bool {
        if self.tag != Tag::Word {
            return false;
        }
        loop {
            let precedes_keyword = || {
                matches!(
                    self.peek(),
                    b"fn"
                        | b"unsafe"
                        | b"async"
                        | b"extern"
                        | b"impl"
                        | b"trait"
                        | b"const"
                        | b"auto"
                        | b"type"
                        | b"static"
                        | b"mod"
                )
            };
            match self.word {
                b"async" if precedes_keyword() => head.flags |= Flags::ASYNC,
                b"unsafe" | b"const" | b"default" | b"auto" | b"safe" if precedes_keyword() => {}
                b"extern"
                    if self.tag_at(self.at + 1) == Tag::Text
                        && self.word_at(self.at + 2) != b"{" =>
                {
                    self.advance()
                }
                b"extern" if self.peek() == b"fn" => {}
                _ => break,
            }
            self.advance();
        }
        let is_named = self.tag_at(self.at + 1) == Tag::Word;
        let declared = match self.word {
            b"fn" if is_named => self.function(head),
            b"struct" if is_named => self.structure(head, Kind::Struct),
            b"union" if is_named && matches!(self.word_at(self.at + 2), b"{" | b"<") => {
                self.structure(head, Kind::Union)
            }
            b"enum" if is_named => self.enumeration(head),
            b"trait" if is_named => self.interface(),
            b"impl" => self.implementation(),
            b"type" if is_named => self.type_alias(),
            b"mod" if is_named => self.module(head),
            b"const" | b"static" if is_named && !matches!(self.peek(), b"move") => self.constant(),
            b"macro_rules" if self.peek() == b"!" => self.macro_definition(),
            b"macro" if is_named => self.macro_definition(),
            b"use" => {
                self.advance();
                self.use_tree(head, NodeId::NONE, Span::default());
                return true;
            }
            b"extern" => {
                self.external(head);
                return true;
            }
            _ => return false,
        };
        if !self.text[..self.since(0).end as usize].ends_with(b"}")
            || self.out[declared].form == Form::Variable
        {
            self.eat(";");
        }
        self.out[declared].flags |= head.flags;
        self.out[declared].extent = self.since(head.start);
        true
    }

    /// Reads a keyword and the name after it. A macro's `$name` is not listed.
    fn declare_item(&mut self, form: Form, kind: Kind) -> DeclarationId {
        self.advance();
        let is_listed = !self.word.starts_with(b"$");
        let name = self.name();
        self.out.declare(name, form, is_listed.then_some(kind))
    }

    fn function(&mut self, head: Head) -> DeclarationId {
        let function = self
            .declare_item(if head.is_macro { Form::Macro } else { Form::Function }, Kind::Function);
        if let Some(name) = head.derived_as {
            let alias = self.out.declare(name, Form::Import, None);
            self.out[alias].value = self.out.node(Node::Declared(function));
            self.out[alias].flags = Flags::EXPORTED;
        }
        let outer = self.out.enter_header(function);
        self.generics();
        let header = self.out.enter_body(function, ScopeKind::Block);
        if self.is("(") {
            let open = self.offset();
            self.list(|parser| parser.parameter(false));
            self.out[function].signature = self.since(open);
        }
        let body = std::mem::replace(&mut self.out.context, header);
        if self.eat("->") {
            self.out[function].annotation = self.type_expression();
        }
        self.where_clause();
        self.out.context = body;
        if self.is("{") {
            self.code_of(function, Self::block);
        } else {
            self.out.unlist_parameters(function);
        }
        self.out.context = outer;
        function
    }

    fn code_of(&mut self, function: DeclarationId, parse: impl FnOnce(&mut Self) -> NodeId) {
        let results = self.out.start_results();
        let value = parse(self);
        self.out.add_result(value);
        self.out.end_results(results, function);
    }

    fn structure(&mut self, head: Head, kind: Kind) -> DeclarationId {
        let record = self.declare_item(Form::Record, kind);
        let outer = self.out.enter_header(record);
        self.declare_derived(head);
        self.generics();
        self.where_clause();
        if self.eat(":") {
            // The syntax of `bitflags!`, whose body has constants.
            self.type_expression();
            self.members(record);
        } else {
            self.fields(record);
            self.where_clause();
        }
        self.out.context = outer;
        record
    }

    fn fields(&mut self, owner: DeclarationId) {
        if !self.is("{") && !self.is("(") {
            return;
        }
        let are_named = self.is("{");
        let outer = self.out.enter_body(owner, ScopeKind::Members);
        self.list(|parser| {
            let Head { start, flags, .. } = parser.head();
            let field = if are_named && parser.peek() == b":" {
                let kind = (!parser.word.starts_with(b"$")).then_some(Kind::Field);
                let name = parser.name();
                parser.advance();
                parser.out.declare(name, Form::Variable, kind)
            } else {
                parser.out.declare_anonymous(start, Form::Variable)
            };
            parser.out[field].annotation = parser.type_expression();
            parser.out[field].flags = flags;
            parser.out[field].extent = parser.since(start);
            NodeId::NONE
        });
        self.out.context = outer;
    }

    fn enumeration(&mut self, head: Head) -> DeclarationId {
        let record = self.declare_item(Form::Record, Kind::Enum);
        let outer = self.out.enter_header(record);
        self.declare_derived(head);
        self.generics();
        self.where_clause();
        self.out.enter_body(record, ScopeKind::Members);
        self.list(|parser| {
            let Head { start, flags, .. } = parser.head();
            if parser.tag == Tag::Word {
                let kind = (!parser.word.starts_with(b"$")).then_some(Kind::Enumerator);
                let name = parser.name();
                let variant = parser.out.declare(name, Form::Variant, kind);
                parser.fields(variant);
                if parser.eat("=") {
                    parser.expression();
                }
                parser.out[variant].flags = flags | Flags::EXPORTED;
                parser.out[variant].extent = parser.since(start);
            }
            NodeId::NONE
        });
        self.out.context = outer;
        record
    }

    fn interface(&mut self) -> DeclarationId {
        let interface = self.declare_item(Form::Interface, Kind::Interface);
        let outer = self.out.enter_header(interface);
        self.generics();
        if self.eat(":") || self.eat("=") {
            self.out[interface].bases = self.bound_list();
        }
        self.where_clause();
        self.members(interface);
        self.out.context = outer;
        interface
    }

    fn members(&mut self, owner: DeclarationId) {
        if self.is("{") {
            let outer = self.out.enter_body(owner, ScopeKind::Members);
            self.group(Self::statements);
            self.out.context = outer;
        }
    }

    /// An `impl` is named after its type, without path, arguments or `&`.
    fn implementation(&mut self) -> DeclarationId {
        let block = self.out.declare_anonymous(self.offset(), Form::Impl);
        self.advance();
        let outer = self.out.enter_header(block);
        self.generics();
        _ = self.eat("const") | self.eat("!");
        let mut name = self.type_name_ahead();
        let mut implemented = self.type_expression();
        if self.eat("for") {
            self.out[block].bases = self.out.list(&[implemented]);
            name = self.type_name_ahead();
            implemented = self.type_expression();
        }
        self.out[block].annotation = implemented;
        if let Some(name) = name {
            self.out[block].name = name;
            self.out[block].kind = Some(Kind::Implementation);
        }
        self.where_clause();
        self.members(block);
        self.out.context = outer;
        block
    }

    /// The last name of the path in the type that starts here.
    fn type_name_ahead(&self) -> Option<Span> {
        let mut index = self.at;
        loop {
            match (self.tag_at(index), self.word_at(index)) {
                (Tag::Lifetime, _)
                | (_, b"&" | b"&&" | b"*" | b"[" | b"::" | b"mut" | b"const" | b"dyn") => {
                    index += 1
                }
                (Tag::Word, _) if self.word_at(index + 1) == b"::" => index += 2,
                (Tag::Word, [b'$', ..] | b"fn" | b"for" | b"unsafe" | b"extern") => return None,
                (Tag::Word, _) => return Some(self.span_at(index)),
                _ => return None,
            }
        }
    }

    fn type_alias(&mut self) -> DeclarationId {
        let scope = *self.out.scope();
        let is_in_trait = scope.kind == ScopeKind::Members
            && scope.owner.is_some_and(|owner| self.out[owner].form == Form::Interface);
        let form = if is_in_trait { Form::TypeParameter } else { Form::Alias };
        let alias = self.declare_item(form, Kind::Typedef);
        let outer = self.out.enter_header(alias);
        self.generics();
        if self.eat(":") {
            self.out[alias].bases = self.bound_list();
        }
        self.where_clause();
        if self.eat("=") {
            self.out[alias].annotation = self.type_expression();
        }
        self.where_clause();
        self.out.context = outer;
        alias
    }

    fn module(&mut self, head: Head) -> DeclarationId {
        let module = self.declare_item(Form::Module, Kind::Module);
        if let Some(path) = head.path {
            self.out[module].value = self.out.node(Node::Module(path));
        }
        if self.is("{") {
            let outer = self.out.enter_body(module, ScopeKind::Module);
            self.group(Self::statements);
            self.out.context = outer;
        }
        module
    }

    fn constant(&mut self) -> DeclarationId {
        let kind = if self.is("const") { Kind::Constant } else { Kind::Variable };
        if matches!(self.peek(), b"mut" | b"ref") {
            self.advance();
        }
        let constant = self.declare_item(Form::Variable, kind);
        self.out[constant].flags = Flags::STATIC;
        if self.eat(":") {
            self.out[constant].annotation = self.type_expression();
        }
        if self.eat("=") {
            self.out[constant].value = self.expression();
        }
        constant
    }

    /// `extern crate`, or a block of foreign items.
    fn external(&mut self, head: Head) {
        self.advance();
        if self.eat("crate") {
            let root = self.out.node(Node::Root);
            return self.use_tree(head, root, Span::default());
        }
        if self.tag == Tag::Text {
            self.advance();
        }
        self.group(Self::statements);
    }

    /// Declares the imports of a tree below `path`, whose last name is `name`.
    fn use_tree(&mut self, head: Head, mut path: NodeId, mut name: Span) {
        if self.eat("::") {
            path = self.out.node(Node::Root);
        }
        let mut is_glob = false;
        loop {
            if self.is("{") {
                self.group(|parser| parser.repeat(",", |parser| parser.use_tree(head, path, name)));
                return;
            } else if self.eat("*") {
                is_glob = true;
            } else if self.tag != Tag::Word {
                return;
            } else if self.is("self") && name != Span::default() {
                self.advance();
            } else {
                let space = if self.peek() == b"::" { Space::Type } else { Space::Any };
                name = self.name();
                path = self.out.node(match path.present() {
                    Some(owner) => Node::Member { owner, name, space },
                    None => Node::Name { name, space },
                });
            }
            if is_glob || !self.eat("::") {
                break;
            }
        }
        if self.eat("as") {
            name = self.name();
        }
        let import = match is_glob {
            true => self.out.declare_anonymous(self.offset(), Form::Glob),
            false => self.out.declare(name, Form::Import, None),
        };
        self.out[import].value = path;
        self.out[import].flags = head.flags;
        self.out[import].extent = self.since(head.start);
    }
}
