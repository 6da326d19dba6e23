//! Java's declarations and types.

mod expressions;
mod statements;

use srcdex_syntax::{Analysis, Kind, Span};

use crate::parser::Parser;
use crate::tokens::{Dialect, Tag};
use crate::{Builder, DeclarationId, Flags, Form, List, Node, NodeId, ScopeKind, Space, Unary};

/// The most tokens that are looked at to tell type arguments from a comparison.
const MAX_TYPE_TOKENS: usize = 256;

#[derive(Default)]
struct Java {
    /// The end of the group in which an arrow ends the label of a `case`, and starts no lambda.
    label_group: Option<usize>,
    /// What the innermost `switch` yields.
    yielded: NodeId,
}

pub(crate) fn parse(text: &[u8], analysis: &mut Analysis, builder: Builder) -> Builder {
    let mut parser = Parser::<Java>::new(Dialect::Java, text, analysis, builder);
    parser.repeat(";", Parser::<Java>::member);
    parser.finish(analysis)
}

/// Declarations.
impl Parser<'_, Java> {
    /// A declaration in a file or in a type.
    fn member(&mut self) {
        let start = self.offset();
        let flags = self.modifiers();
        let is_top_level = self.out.scope().kind == ScopeKind::Module;
        match self.word {
            b"package" => {
                self.advance();
                let name = self.dotted_name();
                let package = self.out.declare_package(name);
                self.eat(";");
                self.out[package].extent = self.since(start);
            }
            b"import" => self.import(),
            b"open" | b"module" if is_top_level => {
                self.eat("open");
                self.advance();
                let name = self.dotted_name();
                let module = self.out.declare(name, Form::Package, Some(Kind::Module));
                self.advance();
                self.out[module].extent = self.since(start);
            }
            b"{" => {
                let initialiser = self.out.declare_anonymous(start, Form::Label);
                let outer = self.out.enter_body(initialiser, ScopeKind::Block);
                self.group(Self::statements);
                self.out.context = outer;
            }
            _ if self.starts_type_declaration() => self.type_declaration(start, flags),
            _ => self.method_or_field(start, flags),
        }
    }

    /// A name such as `a.b.c`, as far as it is on one line.
    fn dotted_name(&mut self) -> Span {
        let mut name = self.name();
        let mut is_wrapped = false;
        while self.is(".") && self.tag_at(self.at + 1) == Tag::Word {
            self.advance();
            let part = self.name();
            is_wrapped |= part.start != name.end + 1;
            name.end = if is_wrapped { name.end } else { part.end };
        }
        name
    }

    fn import(&mut self) {
        let start = self.offset();
        self.advance();
        let is_static = self.eat("static");
        let mut path = self.out.node(Node::Root);
        let mut name = Span::default();
        while self.tag == Tag::Word {
            name = self.span_at(self.at);
            let is_member = is_static && self.peek() != b".";
            path = self.use_member(path, if is_member { Space::Any } else { Space::Type });
            self.eat(".");
            if self.starts_line() {
                break;
            }
        }
        let import = match self.eat("*") {
            true => self.out.declare_anonymous(start, Form::Glob),
            false => self.out.declare(name, Form::Import, None),
        };
        self.out[import].value = path;
        self.out[import].flags.set(Flags::STATIC, is_static);
        self.out[import].extent = self.since(start);
    }

    /// Reads any annotations and modifiers.
    #[inline]
    fn modifiers(&mut self) -> Flags {
        let mut flags = Flags::empty();
        loop {
            match self.word {
                b"@" if self.peek() != b"interface" => {
                    self.annotation();
                    continue;
                }
                b"static" => flags |= Flags::STATIC,
                b"private" => flags |= Flags::PRIVATE,
                b"public" | b"protected" | b"final" | b"abstract" | b"native" | b"transient"
                | b"volatile" | b"strictfp" | b"default" | b"synchronized" => {}
                b"sealed"
                    if self.tag_at(self.at + 1) == Tag::Word
                        && self.word_at(self.at + 2) != b"=" => {}
                b"non" if self.word_at(self.at + 2) == b"sealed" => self.seek(self.at + 2),
                _ => return flags,
            }
            self.advance();
        }
    }

    fn annotation(&mut self) -> NodeId {
        self.advance();
        let mut class = self.use_name(Space::Type);
        while self.eat(".") {
            class = self.use_member(class, Space::Type);
        }
        if !self.is("(") {
            return NodeId::NONE;
        }
        let entries = self.list(|parser| {
            if parser.peek() != b"=" {
                return parser.expression();
            }
            let name = parser.name();
            parser.advance();
            let value = parser.expression();
            parser.out.node(Node::Key { name, value })
        });
        self.out.node(Node::Composite { class, entries })
    }

    #[inline]
    fn starts_type_declaration(&self) -> bool {
        match self.word {
            b"class" | b"interface" | b"enum" | b"@" => true,
            b"record" => {
                self.tag_at(self.at + 1) == Tag::Word
                    && matches!(self.word_at(self.at + 2), b"(" | b"<")
            }
            _ => false,
        }
    }

    fn type_declaration(&mut self, start: u32, flags: Flags) {
        let is_annotation = self.eat("@");
        let (form, kind, implicit_base) = match self.word {
            _ if is_annotation => (Form::Interface, Kind::Annotation, None),
            b"interface" => (Form::Interface, Kind::Interface, None),
            b"enum" => (Form::Record, Kind::Enum, Some("Enum")),
            b"record" => (Form::Record, Kind::Record, Some("Record")),
            _ => (Form::Record, Kind::Class, None),
        };
        self.advance();
        let name = self.name();
        let class = self.out.declare(name, form, Some(kind));
        self.out[class].flags = flags;
        let outer = self.out.enter_header(class);
        self.type_parameters();
        let components = self.is("(").then_some(self.at);
        if components.is_some() {
            self.advance();
        }
        let bases = self.out.start_list();
        if let Some(base) = implicit_base {
            let itself = self.out.node(Node::Declared(class));
            let base = self.out.built_in(base, &[itself]);
            self.out.push(base);
        }
        while self.eat("extends") || self.eat("implements") {
            self.separated(",", Self::type_expression);
        }
        self.out[class].bases = self.out.end_list(bases);
        if self.eat("permits") {
            self.skip_types();
        }
        self.out.enter_body(class, ScopeKind::Members);
        if let Some(components) = components {
            let resume = self.at;
            self.seek(components);
            self.parameters(Form::Variable, Kind::Field, Flags::ACCESSOR);
            self.seek(resume);
        }
        self.group(|parser| {
            if kind == Kind::Enum {
                parser.enum_constants(class);
            }
            parser.repeat(";", Self::member);
        });
        self.out[class].extent = self.since(start);
        self.out.context = outer;
    }

    fn enum_constants(&mut self, class: DeclarationId) {
        self.eat(",");
        while self.tag == Tag::Word || self.is("@") {
            let start = self.offset();
            self.modifiers();
            let name = self.name();
            let constant = self.out.declare(name, Form::Variant, Some(Kind::EnumConstant));
            let class = self.out.node(Node::Declared(class));
            if self.is("(") {
                let arguments = self.list(Self::expression);
                self.out.node(Node::New { class, arguments });
            }
            if self.is("{") {
                self.class_body(constant, class);
            }
            self.out[constant].extent = self.since(start);
            if !self.eat(",") {
                return;
            }
        }
    }

    /// The body of a subclass of `base` that has no name of its own.
    fn class_body(&mut self, owner: DeclarationId, base: NodeId) {
        self.out[owner].bases = self.out.list(&[base]);
        let outer = self.out.enter_body(owner, ScopeKind::Members);
        self.group(|parser| parser.repeat(";", Self::member));
        self.out.context = outer;
    }

    fn method_or_field(&mut self, start: u32, flags: Flags) {
        let mut first = self.at;
        if self.is("<") {
            first = self.type_arguments_end(first).unwrap_or(first + 1);
        }
        let is_constructor =
            matches!(self.word_at(first + 1), b"(" | b"{") && self.tag_at(first) == Tag::Word;
        let Some(name) = (if is_constructor { Some(first) } else { self.type_end(first) }) else {
            return;
        };
        if self.tag_at(name) != Tag::Word {
            return;
        }
        if !is_constructor && self.word_at(name + 1) != b"(" {
            return self.variables(start, Form::Variable, flags);
        }
        let form = if is_constructor { Form::Constructor } else { Form::Function };
        let method = self.out.declare(self.span_at(name), form, Some(Kind::Method));
        self.out[method].flags = flags;
        let outer = self.out.enter_header(method);
        self.type_parameters();
        let result = if is_constructor { NodeId::NONE } else { self.type_expression() };
        self.seek(name + 1);
        self.out.enter_body(method, ScopeKind::Block);
        if self.is("(") {
            let open = self.offset();
            self.parameters(Form::Parameter, Kind::Argument, Flags::empty());
            self.out[method].signature = self.since(open);
        }
        self.out[method].annotation = self.dimensions(result);
        if self.eat("throws") {
            self.skip_types();
        }
        if self.eat("default") {
            self.expression();
        }
        if self.is("{") {
            self.code_of(method);
        } else {
            self.out.unlist_parameters(method);
            self.eat(";");
        }
        self.out[method].extent = self.since(start);
        self.out.context = outer;
    }

    fn code_of(&mut self, function: DeclarationId) {
        let results = self.out.start_results();
        self.group(Self::statements);
        self.out.end_results(results, function);
    }

    /// Parameters in brackets. Those of a lambda may lack their types.
    fn parameters(&mut self, form: Form, kind: Kind, mut flags: Flags) {
        self.list(|parser| {
            let start = parser.offset();
            parser.modifiers();
            let has_type = !matches!(parser.peek(), b"," | b"");
            let annotation = if has_type { parser.declared_type() } else { NodeId::NONE };
            flags.set(Flags::VARIADIC, parser.eat("..."));
            if parser.tag == Tag::Word && !parser.eat("this") {
                let name = parser.name();
                let parameter = parser.out.declare(name, form, Some(kind));
                parser.out[parameter].annotation = parser.dimensions(annotation);
                parser.out[parameter].flags = flags;
                parser.out[parameter].extent = parser.since(start);
            }
            NodeId::NONE
        });
    }

    /// A type, and the fields or locals of that type.
    fn variables(&mut self, start: u32, form: Form, flags: Flags) {
        let kind = if form == Form::Local { Kind::Local } else { Kind::Field };
        let annotation = self.declared_type();
        let pattern = self.out.start_pattern();
        while self.tag == Tag::Word {
            let name = self.name();
            let variable = self.out.bind(name, form, Some(kind));
            self.out[variable].annotation = self.dimensions(annotation);
            self.out[variable].flags = flags;
            if self.eat("=") {
                self.out[variable].value = self.expression();
            } else if self.eat(":") {
                let iterable = self.expression();
                self.out[variable].value = self.out.node(Node::Unary(Unary::Element, iterable));
            }
            if !self.eat(",") {
                break;
            }
        }
        self.eat(";");
        self.out.reveal_from_names(pattern, self.since(start));
    }

    fn type_parameters(&mut self) {
        if !self.eat("<") {
            return;
        }
        loop {
            self.modifiers();
            let name = self.name();
            let parameter = self.out.declare(name, Form::TypeParameter, None);
            let bounds = self.out.start_list();
            if self.eat("extends") {
                self.separated("&", Self::type_expression);
            }
            self.out[parameter].bases = self.out.end_list(bounds);
            if !self.eat(",") {
                break;
            }
        }
        self.eat(">");
    }
}

/// Types.
impl Parser<'_, Java> {
    /// The index after the type that starts at `index`, if one does.
    #[inline]
    fn type_end(&self, mut index: usize) -> Option<usize> {
        loop {
            index = self.annotations_end(index);
            (self.tag_at(index) == Tag::Word).then_some(())?;
            index += 1;
            if self.word_at(index) == b"<" {
                index = self.type_arguments_end(index)?;
            }
            if self.word_at(index) != b"." {
                break;
            }
            index += 1;
        }
        loop {
            let bracket = self.annotations_end(index);
            if self.word_at(bracket) != b"[" || self.after(bracket) != bracket + 2 {
                return Some(index);
            }
            index = bracket + 2;
        }
    }

    #[inline]
    fn annotations_end(&self, mut index: usize) -> usize {
        while self.word_at(index) == b"@" {
            index += 2;
            while self.word_at(index) == b"." {
                index += 2;
            }
            if self.word_at(index) == b"(" {
                index = self.after(index);
            }
        }
        index
    }

    /// The index after the angle brackets that open at `index`, if they hold only types.
    fn type_arguments_end(&self, mut index: usize) -> Option<usize> {
        let mut depth = 0;
        for _ in 0..MAX_TYPE_TOKENS {
            index = self.annotations_end(index);
            match self.word_at(index) {
                b"<" => depth += 1,
                b">" if depth == 1 => return Some(index + 1),
                b">" => depth -= 1,
                b"," | b"." | b"?" | b"&" | b"[" => {}
                _ if self.tag_at(index) == Tag::Word => {}
                _ => return None,
            }
            index = self.after(index);
        }
        None
    }

    /// A type, or nothing for `var`.
    fn declared_type(&mut self) -> NodeId {
        let is_inferred = self.is("var") && self.tag_at(self.at + 1) == Tag::Word;
        if is_inferred && self.eat("var") { NodeId::NONE } else { self.type_expression() }
    }

    fn skip_types(&mut self) {
        let types = self.out.start_list();
        self.separated(",", Self::type_expression);
        self.out.end_list(types);
    }

    fn type_expression(&mut self) -> NodeId {
        let element = self.class_type();
        self.dimensions(element)
    }

    fn class_type(&mut self) -> NodeId {
        self.skip_annotations();
        if self.eat("?") {
            let is_bounded = self.eat("extends") || self.eat("super");
            return if is_bounded { self.nested(Self::type_expression) } else { NodeId::NONE };
        }
        let mut node = self.use_name(Space::Type);
        loop {
            if self.is("<") {
                let arguments = self.type_arguments();
                node = self.out.node(Node::Apply { base: node, arguments });
            }
            if !self.is(".") || matches!(self.peek(), b"class" | b"new") {
                return node;
            }
            self.advance();
            self.skip_annotations();
            node = self.use_member(node, Space::Type);
        }
    }

    #[inline]
    fn skip_annotations(&mut self) {
        while self.is("@") {
            self.annotation();
        }
    }

    fn type_arguments(&mut self) -> List {
        self.advance();
        let arguments = self.out.start_list();
        if !self.is(">") {
            self.nested(|parser| parser.separated(",", Self::type_expression));
        }
        self.eat(">");
        self.out.end_list(arguments)
    }

    /// `element` with the `[]` that follow.
    #[inline]
    fn dimensions(&mut self, mut element: NodeId) -> NodeId {
        loop {
            if self.is("@") && matches!(self.word_at(self.annotations_end(self.at)), b"[" | b"...")
            {
                self.skip_annotations();
            }
            if !self.is("[") || self.peek() != b"]" {
                return element;
            }
            self.advance();
            element = self.out.built_in("Array$", &[element]);
        }
    }
}
