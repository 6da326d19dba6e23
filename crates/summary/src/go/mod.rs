//! Go's declarations and types.

mod code;

use srcdex_syntax::{Analysis, Kind, Span};

use crate::parser::Parser;
use crate::tokens::{Dialect, Tag};
use crate::{Builder, DeclarationId, Flags, Form, Node, NodeId, ScopeKind, Space};

#[derive(Default)]
struct Go {
    /// The end of the group in which a brace after a name opens the body of `if`, `for` or `switch`.
    header_group: Option<usize>,
    /// The function that labels belong to.
    function: Option<DeclarationId>,
}

pub(crate) fn parse(text: &[u8], analysis: &mut Analysis, builder: Builder) -> Builder {
    let mut parser = Parser::<Go>::new(Dialect::Go, text, analysis, builder);
    parser.repeat(";", Parser::<Go>::top_level);
    parser.finish(analysis)
}

/// The name that a package most likely has, within its import path.
fn package_name(text: &[u8], path: Span) -> Span {
    let is_version = |part: &[u8]| matches!(part, [b'v', digits @ ..] if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit));
    let mut end = path.end;
    for part in text[path.range()].rsplit(|byte| b"/.-".contains(byte)) {
        let start = end - part.len() as u32;
        if start == path.start || !is_version(part) && part != b"go" {
            return Span { start, end };
        }
        end = start - 1;
    }
    path
}

impl Parser<'_, Go> {
    fn top_level(&mut self) {
        let start = self.offset();
        if self.eat("package") {
            let name = self.name();
            let package = self.out.declare_package(name);
            self.out[package].extent = self.since(start);
        } else if self.eat("import") {
            self.specs(Self::import);
        } else if self.eat("func") {
            self.function_declaration(start);
        } else {
            self.statement();
        }
    }

    /// One specification, or several in brackets.
    fn specs(&mut self, spec: impl Fn(&mut Self)) {
        if self.is("(") { self.group(|parser| parser.repeat(";", spec)) } else { spec(self) }
    }

    fn import(&mut self) {
        let start = self.offset();
        let is_glob = self.eat(".");
        let alias = (self.tag == Tag::Word).then(|| self.name());
        if self.tag != Tag::Text {
            return;
        }
        let path = self.string_content();
        let import = match is_glob {
            true => self.out.declare_anonymous(start, Form::Glob),
            false => {
                let name = alias.unwrap_or_else(|| package_name(self.text, path));
                self.out.declare(name, Form::Import, None)
            }
        };
        self.out[import].value = self.out.node(Node::Module(path));
        self.out[import].extent = self.since(start);
    }

    fn function_declaration(&mut self, start: u32) {
        let outer = self.out.context;
        let receiver = self.is("(").then_some(self.at);
        let block = receiver.map(|_| self.open_receiver_type());
        let name = self.name();
        let function = self.out.declare(name, Form::Function, Some(Kind::Function));
        self.out.enter_header(function);
        if self.is("[") {
            self.type_parameters();
        }
        self.out.enter_body(function, ScopeKind::Block);
        let pattern = self.out.start_pattern();
        if let Some((receiver, block)) = receiver.zip(block) {
            let resume = self.at;
            self.seek(receiver);
            self.out[block].annotation = self.parameters(Form::Parameter, Flags::RECEIVER);
            self.seek(resume);
        }
        self.signature_and_code(function, pattern, true);
        self.out[function].extent = self.since(start);
        self.out.context = outer;
    }

    /// Skips a method's receiver, and enters a block of members for its type.
    fn open_receiver_type(&mut self) -> DeclarationId {
        let close = self.after(self.at) - 1;
        let mut type_name = self.at;
        let mut index = self.at + 1;
        while index < close && self.word_at(index) != b"[" {
            type_name = if self.tag_at(index) == Tag::Word { index } else { type_name };
            index += 1;
        }
        let block = match self.tag_at(type_name) {
            Tag::Word => self.out.declare(self.span_at(type_name), Form::Impl, None),
            _ => self.out.declare_anonymous(self.offset(), Form::Impl),
        };
        self.out.enter_header(block);
        for index in index..close {
            if self.tag_at(index) == Tag::Word {
                self.out.declare(self.span_at(index), Form::TypeParameter, None);
            }
        }
        self.out.enter_body(block, ScopeKind::Members);
        self.advance();
        block
    }

    /// The parameters, results and any code of `function`, whose body scope has been entered.
    fn signature_and_code(&mut self, function: DeclarationId, pattern: usize, may_have_code: bool) {
        let start = self.offset();
        self.parameters(Form::Parameter, Flags::empty());
        self.out[function].signature = self.since(start);
        if self.is("(") && !self.starts_line() {
            self.out[function].annotation = self.parameters(Form::Local, Flags::empty());
        } else if self.starts_type() && !self.starts_line() {
            self.out[function].annotation = self.type_expression();
        }
        self.out.reveal(pattern, self.since(start));
        if may_have_code && self.is("{") {
            let outer_function = self.state.function.replace(function);
            let results = self.out.start_results();
            self.group(Self::statements);
            self.out.end_results(results, function);
            self.state.function = outer_function;
        } else {
            self.out.unlist_parameters(function);
        }
    }

    /// A function literal or a function type, after its keyword.
    fn anonymous_function(&mut self, may_have_code: bool) -> NodeId {
        let start = self.offset();
        let function = self.out.declare_anonymous(start, Form::Function);
        let outer = self.out.enter_body(function, ScopeKind::Block);
        self.signature_and_code(function, self.out.start_pattern(), may_have_code);
        self.out[function].extent = self.since(start);
        self.out.context = outer;
        self.out.node(Node::Declared(function))
    }

    /// Declares a list of parameters or results, and returns their type or the tuple of those.
    fn parameters(&mut self, form: Form, flags: Flags) -> NodeId {
        if !self.is("(") {
            return NodeId::NONE;
        }
        let kind = if form == Form::Local { Kind::Local } else { Kind::Argument };
        let types = self.out.start_list();
        self.group(|parser| {
            let are_named = parser.has_named_parameters();
            parser.repeat(",", |parser| {
                let start = parser.offset();
                let annotation = parser.out.placeholder();
                let mut last;
                loop {
                    let name = if are_named { parser.name() } else { Span { start, end: start } };
                    let kind = parser.listed(name, kind);
                    last = parser.out.bind(name, form, kind);
                    parser.out[last].annotation = annotation;
                    parser.out[last].flags = flags;
                    parser.out.push(annotation);
                    if !are_named || !parser.eat(",") {
                        break;
                    }
                }
                if parser.eat("...") {
                    parser.out[last].flags |= Flags::VARIADIC;
                }
                let written = parser.type_expression();
                parser.out.fill(annotation, written);
                parser.out[last].extent = parser.since(start);
            });
        });
        self.out.end_list_as(types, Node::Tuple)
    }

    fn has_named_parameters(&self) -> bool {
        let mut index = self.at;
        while index < self.end {
            if self.is_name_before_type(index) {
                return true;
            }
            while index < self.end && self.word_at(index) != b"," {
                index = self.after(index);
            }
            index += 1;
        }
        false
    }

    /// Whether the token at `index` names a parameter or a field, and does not start a type.
    fn is_name_before_type(&self, index: usize) -> bool {
        let is_keyword =
            matches!(self.word_at(index), b"chan" | b"func" | b"map" | b"struct" | b"interface");
        // `a [2]int` has a name, and `List[int]` has none.
        let next = if self.word_at(index + 1) == b"[" { self.after(index + 1) } else { index + 1 };
        self.tag_at(index) == Tag::Word
            && !is_keyword
            && !self.starts_line_at(next)
            && self.tag_at(next) != Tag::Text
            && !matches!(self.word_at(next), b"," | b"." | b";")
    }

    /// `kind`, unless `name` is the blank identifier.
    fn listed(&self, name: Span, kind: Kind) -> Option<Kind> {
        (&self.text[name.range()] != b"_").then_some(kind)
    }

    fn type_parameters(&mut self) {
        self.group(|parser| {
            parser.repeat(",", |parser| {
                let constraint = parser.out.placeholder();
                let bases = parser.out.list(&[constraint]);
                while parser.tag == Tag::Word {
                    let name = parser.name();
                    let parameter = parser.out.declare(name, Form::TypeParameter, None);
                    parser.out[parameter].bases = bases;
                    if !parser.eat(",") {
                        break;
                    }
                }
                let written = parser.constraint();
                parser.out.fill(constraint, written);
            });
        });
    }

    fn constraint(&mut self) -> NodeId {
        let terms = self.out.start_list();
        self.separated("|", |parser| {
            parser.eat("~");
            parser.type_expression()
        });
        self.out.end_list_as(terms, Node::Union)
    }

    fn type_spec(&mut self) {
        if self.tag != Tag::Word {
            return;
        }
        let name = self.name();
        let declared = self.out.declare(name, Form::Record, Some(Kind::Type));
        let outer = self.out.enter_header(declared);
        // `[N]int` is an array, and `[T any]` has a parameter.
        let second = self.at + 2;
        let has_constraint =
            self.tag_at(second) == Tag::Word || matches!(self.word_at(second), b"," | b"~" | b"[");
        if self.is("[") && self.tag_at(self.at + 1) == Tag::Word && has_constraint {
            self.type_parameters();
        }
        if self.eat("=") {
            self.out[declared].form = Form::Alias;
            self.out[declared].kind = Some(Kind::Alias);
            self.out[declared].annotation = self.type_expression();
        } else if self.is("struct") || self.is("interface") {
            let kind = if self.is("struct") { Kind::Struct } else { Kind::Interface };
            self.out[declared].kind = Some(kind);
            self.members(declared);
        } else {
            self.out[declared].annotation = self.type_expression();
        }
        self.out[declared].extent = self.since(name.start);
        self.out.context = outer;
    }

    /// The keyword and the body of a struct or an interface.
    fn members(&mut self, owner: DeclarationId) {
        let is_struct = self.is("struct");
        self.advance();
        self.out[owner].form = if is_struct { Form::Record } else { Form::Interface };
        let outer = self.out.enter_body(owner, ScopeKind::Members);
        let bases = self.out.start_list();
        let member = if is_struct { Self::field } else { Self::interface_element };
        self.group(|parser| parser.repeat(";", member));
        self.out[owner].bases = self.out.end_list(bases);
        self.out.context = outer;
    }

    fn field(&mut self) {
        let start = self.offset();
        let pattern = self.out.start_pattern();
        let is_named = self.peek() == b"," || self.is_name_before_type(self.at);
        let annotation = self.out.placeholder();
        if is_named {
            self.names(Form::Variable, Kind::Member, |parser, field, _| {
                parser.out[field].annotation = annotation;
            });
        } else {
            // An embedded field is named after its type.
            self.eat("*");
            let name = if self.peek() == b"." { self.at + 2 } else { self.at };
            if self.tag_at(name) == Tag::Word {
                let field = self.out.bind(self.span_at(name), Form::Variable, Some(Kind::Member));
                self.out[field].annotation = annotation;
                self.out[field].flags = Flags::EMBEDDED;
                self.out.push(annotation);
            }
        }
        let written = self.type_expression();
        self.out.fill(annotation, written);
        if self.tag == Tag::Text {
            self.advance();
        }
        self.out.reveal(pattern, self.since(start));
    }

    fn interface_element(&mut self) {
        if self.tag != Tag::Word || self.peek() != b"(" || self.is("func") {
            let embedded = self.constraint();
            return self.out.push(embedded);
        }
        let name = self.name();
        let method = self.out.declare(name, Form::Function, Some(Kind::Method));
        let outer = self.out.enter_body(method, ScopeKind::Block);
        self.signature_and_code(method, self.out.start_pattern(), false);
        self.out[method].extent = self.since(name.start);
        self.out.context = outer;
    }

    /// Binds names with commas between them. `describe` gets each with its position, if it has others.
    fn names(
        &mut self,
        form: Form,
        kind: Kind,
        mut describe: impl FnMut(&mut Self, DeclarationId, Option<u32>),
    ) {
        let has_several = self.peek() == b",";
        let mut position = 0;
        while self.tag == Tag::Word {
            let name = self.name();
            let variable = self.out.bind(name, form, self.listed(name, kind));
            describe(self, variable, has_several.then_some(position));
            position += 1;
            if !self.eat(",") {
                break;
            }
        }
    }

    fn starts_type(&self) -> bool {
        self.tag == Tag::Word || matches!(self.word, b"*" | b"[" | b"(" | b"<-")
    }

    fn type_expression(&mut self) -> NodeId {
        self.nested(|parser| match parser.word {
            b"*" | b"<-" => {
                parser.advance();
                parser.type_expression()
            }
            b"(" => parser.group(Self::type_expression),
            b"[" => {
                parser.group(|parser| _ = parser.eat("...") || parser.expression() == NodeId::NONE);
                let element = parser.type_expression();
                parser.out.built_in("slice", &[element])
            }
            b"map" => {
                parser.advance();
                let key = parser.group(Self::type_expression);
                let element = parser.type_expression();
                parser.out.built_in("map", &[key, element])
            }
            b"chan" => {
                parser.advance();
                let element = parser.type_expression();
                parser.out.built_in("chan", &[element])
            }
            b"func" => {
                parser.advance();
                parser.anonymous_function(false)
            }
            b"struct" | b"interface" => {
                let start = parser.offset();
                let declared = parser.out.declare_anonymous(start, Form::Record);
                parser.members(declared);
                parser.out[declared].extent = parser.since(start);
                parser.out.node(Node::Declared(declared))
            }
            _ => parser.type_name(),
        })
    }

    fn type_name(&mut self) -> NodeId {
        if self.tag != Tag::Word {
            return NodeId::NONE;
        }
        let mut base = self.use_name(Space::Any);
        if self.eat(".") {
            base = self.use_member(base, Space::Any);
        }
        if !self.is("[") || self.starts_line() {
            return base;
        }
        let arguments = self.list(Self::type_expression);
        self.out.node(Node::Apply { base, arguments })
    }
}
