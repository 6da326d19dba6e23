//! Python's imports.

use srcdex_syntax::Span;

use super::Python;
use crate::parser::Parser;
use crate::tokens::Tag;
use crate::{Form, Node, NodeId, Space};

impl Parser<'_, Python> {
    /// `import a.b.c` binds `a`, and `import a.b.c as d` binds the whole path.
    pub(super) fn import(&mut self) {
        let start = self.offset();
        self.advance();
        while self.tag == Tag::Word {
            let first_name = self.span_at(self.at);
            let root = self.out.node(Node::Root);
            let first = self.use_member(root, Space::Type);
            let whole = if self.eat(".") { self.module_path(first) } else { first };
            match self.eat("as") {
                true => {
                    let alias = self.name();
                    self.declare_import(start, alias, whole);
                }
                false => self.declare_import(start, first_name, first),
            }
            if !self.eat(",") {
                return;
            }
        }
    }

    pub(super) fn import_from(&mut self) {
        let start = self.offset();
        self.advance();
        let dots = self.offset();
        let mut is_relative = false;
        while self.eat(".") || self.eat("...") {
            is_relative = true;
        }
        let root =
            self.out.node(if is_relative { Node::Module(self.since(dots)) } else { Node::Root });
        let module = self.module_path(root);
        self.eat("import");
        if self.eat("*") {
            let glob = self.out.declare_anonymous(start, Form::Glob);
            self.out[glob].value = module;
            return;
        }
        let names = |parser: &mut Self| {
            while parser.tag == Tag::Word {
                let mut name = parser.span_at(parser.at);
                let member = parser.use_member(module, Space::Any);
                if parser.eat("as") {
                    name = parser.name();
                }
                parser.declare_import(start, name, member);
                parser.eat(",");
            }
        };
        if self.is("(") { self.group(names) } else { names(self) }
    }

    /// The modules below `path` that dots separate.
    fn module_path(&mut self, mut path: NodeId) -> NodeId {
        while self.tag == Tag::Word && !self.is("import") {
            path = self.use_member(path, Space::Type);
            if !self.eat(".") {
                break;
            }
        }
        path
    }

    fn declare_import(&mut self, start: u32, name: Span, value: NodeId) {
        let import = self.out.declare(name, Form::Import, None);
        self.out[import].value = value;
        self.out[import].extent = self.since(start);
    }
}
