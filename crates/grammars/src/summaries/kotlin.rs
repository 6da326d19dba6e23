//! Kotlin.

use srcdex_summary::{
    Binary, Builder, DeclarationId, Flags, Form, List, Node as Item, NodeId, ScopeKind, Space,
    Unary,
};
use tree_sitter::Node;

use super::{Convert, Converter, child, children, field, has_token};

#[derive(Default)]
pub(super) struct State {
    /// What the innermost `when` tests.
    subject: NodeId,
}

type Kotlin<'t> = Converter<'t, State>;

pub(super) fn convert<'t>(root: Node<'t>, text: &'t [u8]) -> Builder {
    let mut converter = Kotlin::new(text);
    converter.walk(root);
    converter.out
}

fn is_type(node: &Node<'_>) -> bool {
    matches!(
        node.kind(),
        "user_type"
            | "nullable_type"
            | "non_nullable_type"
            | "function_type"
            | "parenthesized_type"
    )
}

impl<'t> Convert<'t> for Kotlin<'t> {
    fn convert(&mut self, node: Node<'t>) -> NodeId {
        match node.kind() {
            "package_header" => {
                if let Some(name) = child(node, "qualified_identifier") {
                    self.out.declare_package(self.span(name));
                }
            }
            "import" => self.import(node),
            "class_declaration" | "object_declaration" | "companion_object" => _ = self.class(node),
            "function_declaration" => _ = self.function(node, field(node, "name"), Form::Function),
            "secondary_constructor" => _ = self.function(node, None, Form::Constructor),
            "getter" | "setter" | "anonymous_initializer" => {
                _ = self.function(node, None, Form::Label)
            }
            "property_declaration" => self.property(node),
            "type_alias" => {
                let alias = self.declare(node, field(node, "type"), Form::Alias);
                let outer = self.out.enter_header(alias);
                self.type_parameters(node);
                self.out[alias].annotation = self.annotation(children(node).find(is_type));
                self.out.context = outer;
            }
            "enum_entry" => {
                let entry = self.declare(node, child(node, "identifier"), Form::Variant);
                self.arguments(node);
                let outer = self.out.enter_body(entry, ScopeKind::Members);
                self.walk(child(node, "class_body"));
                self.out.context = outer;
            }
            "for_statement" => self.for_loop(node),
            "catch_block" => {
                let outer = self.out.enter_block();
                let exception = self.declare_local(node, child(node, "identifier"));
                self.out[exception].annotation = self.annotation(children(node).find(is_type));
                self.value(child(node, "block"));
                self.out.context = outer;
            }
            "return_expression" => {
                let value = self.value(
                    children(node).last().filter(|&last| Some(last) != field(node, "label")),
                );
                self.out.add_result(value);
            }
            _ => return self.expression(node),
        }
        NodeId::NONE
    }

    fn convert_type(&mut self, node: Node<'t>) -> NodeId {
        match node.kind() {
            "user_type" => children(node).fold(NodeId::NONE, |path, part| match part.kind() {
                "identifier" => self.use_name(path.present(), part, Space::Type),
                "type_arguments" => self.applied(path, Some(part)),
                _ => path,
            }),
            "function_type" => {
                let function = self.declare(node, None, Form::Function);
                let mut types: Vec<_> = children(node).filter(is_type).collect();
                self.out[function].annotation = self.annotation(types.pop());
                self.extend(function, types.pop());
                let outer = self.out.enter_body(function, ScopeKind::Block);
                for written in
                    child(node, "function_type_parameters").into_iter().flat_map(children)
                {
                    let parameter = self.declare(written, None, Form::Parameter);
                    self.out[parameter].annotation = self.annotation(written);
                }
                self.out.context = outer;
                self.out.node(Item::Declared(function))
            }
            _ => self.annotation(children(node).find(is_type)),
        }
    }
}

impl<'t> Kotlin<'t> {
    fn import(&mut self, node: Node<'t>) {
        let mut path = self.out.node(Item::Root);
        let mut name = None;
        for part in child(node, "qualified_identifier").into_iter().flat_map(children) {
            path = self.use_name(Some(path), part, Space::Any);
            name = Some(part);
        }
        let import = match has_token(node, "*") {
            true => self.declare(node, None, Form::Glob),
            false => self.declare(node, child(node, "identifier").or(name), Form::Import),
        };
        self.out[import].value = path;
    }

    fn type_parameters(&mut self, owner: Node<'t>) {
        for node in child(owner, "type_parameters").into_iter().flat_map(children) {
            let parameter = self.declare(node, child(node, "identifier"), Form::TypeParameter);
            self.out[parameter].bases = self.list(children(node).filter(is_type), Self::annotation);
        }
    }

    fn class(&mut self, node: Node<'t>) -> DeclarationId {
        self.walk(child(node, "modifiers"));
        let form = if has_token(node, "interface") { Form::Interface } else { Form::Record };
        let class = self.declare(node, field(node, "name"), form);
        self.out[class].flags.set(Flags::EMBEDDED, node.kind() == "companion_object");
        let outer = self.out.enter_header(class);
        self.type_parameters(node);
        let specifiers = || child(node, "delegation_specifiers").into_iter().flat_map(children);
        let written = |specifier: Node<'t>| {
            children(specifier).find(|part| {
                matches!(part.kind(), "constructor_invocation" | "explicit_delegation")
            })
        };
        self.out[class].bases = self.list(specifiers(), |converter, specifier| {
            converter.annotation(written(specifier).unwrap_or(specifier))
        });
        self.out.enter_body(class, ScopeKind::Members);
        if let Some(constructor) = child(node, "primary_constructor") {
            self.primary_constructor(constructor);
        }
        for call in specifiers().filter_map(written) {
            self.value(children(call).last());
        }
        self.walk(child(node, "class_body").or_else(|| child(node, "enum_class_body")));
        self.out.context = outer;
        class
    }

    /// Each parameter is also a member, which initialisers can name even if it is no property.
    fn primary_constructor(&mut self, node: Node<'t>) {
        let members = self.out.context.scope;
        let constructor = self.declare(node, None, Form::Constructor);
        let outer = self.out.enter_body(constructor, ScopeKind::Block);
        for written in child(node, "class_parameters").into_iter().flat_map(children) {
            let name = child(written, "identifier");
            let property = self.declare(written, name, Form::Variable);
            let parameter = self.parameter(written);
            if has_token(written, "=") {
                self.out[parameter].flags |= Flags::OPTIONAL;
                self.out[parameter].value = self.value(children(written).last());
            }
            let is_property = has_token(written, "val") || has_token(written, "var");
            self.out[property].scope = members;
            self.out[property].annotation = self.out[parameter].annotation;
            self.out[property].flags.set(Flags::PRIVATE, !is_property);
        }
        self.out.context = outer;
    }

    fn parameter(&mut self, node: Node<'t>) -> DeclarationId {
        let parameter = self.declare(node, child(node, "identifier"), Form::Parameter);
        self.out[parameter].annotation = self.annotation(children(node).find(is_type));
        parameter
    }

    /// Makes `member` an extension of `receiver`, if there is one.
    fn extend(&mut self, member: DeclarationId, receiver: Option<Node<'t>>) {
        self.out[member].flags.set(Flags::EXTENSION, receiver.is_some());
        self.out[member].bases = self.list(receiver, Self::annotation);
    }

    fn function(&mut self, node: Node<'t>, name: Option<Node<'t>>, form: Form) -> DeclarationId {
        self.walk(child(node, "modifiers"));
        let function = self.declare(node, name, form);
        let outer = self.out.enter_header(function);
        self.type_parameters(node);
        let parameters = child(node, "function_value_parameters");
        let is_receiver = |written: &Node<'t>| {
            parameters.is_some_and(|list| written.start_byte() < list.start_byte())
        };
        let types = || children(node).filter(is_type);
        self.extend(function, types().find(is_receiver));
        self.out[function].annotation =
            self.annotation(types().find(|written| !is_receiver(written)));
        self.out.enter_body(function, ScopeKind::Block);
        if node.kind() == "setter" {
            self.parameter(node);
        }
        let mut last = None;
        let mut is_variadic = false;
        for part in parameters.into_iter().flat_map(children) {
            match (part.kind(), last) {
                ("parameter", _) => {
                    let parameter = self.parameter(part);
                    self.out[parameter]
                        .flags
                        .set(Flags::VARIADIC, std::mem::take(&mut is_variadic));
                    last = Some(parameter);
                }
                ("parameter_modifiers", _) => {
                    is_variadic = self.text_of(Some(part)).ends_with(b"vararg")
                }
                (_, Some(parameter)) => {
                    self.out[parameter].flags |= Flags::OPTIONAL;
                    self.out[parameter].value = self.value(part);
                }
                _ => {}
            }
        }
        self.value(child(node, "constructor_delegation_call"));
        let body = child(node, "function_body");
        let code = body.and_then(|body| children(body).next()).or_else(|| child(node, "block"));
        self.code_of(function, code, code.is_some_and(|code| code.kind() != "block"));
        self.out.context = outer;
        function
    }

    fn property(&mut self, node: Node<'t>) {
        let is_variables = |part: &Node<'t>| part.kind().ends_with("variable_declaration");
        let Some(variables) = children(node).find(is_variables) else { return };
        let value = self.out.placeholder();
        let form = if self.out.scope().is_in_function { Form::Local } else { Form::Variable };
        let pattern = self.out.start_pattern();
        let property = self.bind(variables, value, form);
        self.out[property].extent = self.span(node);
        let outer = self.out.enter_header(property);
        self.extend(property, children(node).find(is_type));
        for part in children(node).filter(|part| part.start_byte() >= variables.end_byte()) {
            let written = self.value(part);
            if written != NodeId::NONE && part.kind() != "property_delegate" {
                self.out.fill(value, written);
            }
        }
        self.out.context = outer;
        self.out.reveal(pattern, self.span(node));
    }

    /// Binds one variable or several in brackets, and returns the last.
    fn bind(&mut self, node: Node<'t>, value: NodeId, form: Form) -> DeclarationId {
        let mut last = None;
        if node.kind() == "multi_variable_declaration" {
            for (part, position) in children(node).zip(0..) {
                let component = self.out.node(Item::Nth(value, position));
                last = Some(self.bind(part, component, Form::Local));
            }
        }
        last.unwrap_or_else(|| {
            let name = child(node, "identifier").map(|name| self.name(name));
            let variable = self.out.bind(name.unwrap_or_default(), form, None);
            self.out[variable].annotation = self.annotation(children(node).find(is_type));
            self.out[variable].value = value;
            variable
        })
    }

    fn for_loop(&mut self, node: Node<'t>) {
        let mut parts =
            children(node).skip_while(|part| !part.kind().ends_with("variable_declaration"));
        let Some(variables) = parts.next() else { return };
        let iterable = self.value(parts.next());
        let element = self.out.node(Item::Unary(Unary::Element, iterable));
        let outer = self.out.enter_block();
        let pattern = self.out.start_pattern();
        self.bind(variables, element, Form::Local);
        self.out.reveal(pattern, self.span(variables));
        self.value(parts.next());
        self.out.context = outer;
    }

    fn expression(&mut self, node: Node<'t>) -> NodeId {
        let item = match node.kind() {
            "identifier" => match self.text_of(Some(node)) {
                b"null" => Item::Null,
                b"true" | b"false" => Item::Literal("boolean"),
                _ => return self.use_name(None, node, Space::Any),
            },
            "this_expression" if children(node).next().is_none() => Item::This,
            "this_expression" | "label" => return NodeId::NONE,
            "super_expression" => Item::Super,
            "number_literal" => Item::Literal("int"),
            "character_literal" => Item::Literal("Char"),
            "string_literal" | "multiline_string_literal" => {
                self.walk(node);
                Item::Literal("String")
            }
            "navigation_expression" => return self.callee(node, Space::Any),
            "callable_reference" => {
                let owner = children(node).find(is_type).map(|owner| self.annotation(owner));
                let Some(name) = child(node, "identifier") else { return NodeId::NONE };
                return self.use_name(owner, name, Space::Any);
            }
            "call_expression" => return self.call(node),
            "index_expression" => {
                let mut parts = children(node);
                let base = self.value(parts.next());
                Item::Index { base, index: parts.fold(NodeId::NONE, |_, index| self.value(index)) }
            }
            "as_expression" | "is_expression" => {
                let value = self.value(field(node, "left"));
                let target = self.annotation(field(node, "right"));
                match node.kind() {
                    "as_expression" => Item::Cast { value, target },
                    _ if has_token(node, "!is") => {
                        Item::Unary(Unary::Not, self.out.node(Item::Is { value, target }))
                    }
                    _ => Item::Is { value, target },
                }
            }
            "type_test" => Item::Is {
                value: self.state.subject,
                target: self.annotation(children(node).next()),
            },
            "binary_expression" => {
                let left = self.value(field(node, "left"));
                let symbol = self.text_of(field(node, "operator"));
                let outer = self.out.context;
                if matches!(symbol, b"&&" | b"||") {
                    self.out.assume(left, symbol == b"&&");
                }
                let right = self.value(field(node, "right"));
                self.out.context = outer;
                let operator = match symbol {
                    b"?:" => return left,
                    b"&&" => Binary::And,
                    b"||" => Binary::Or,
                    b"+" | b"-" | b"*" | b"/" | b"%" => Binary::Arithmetic,
                    _ => Binary::Compare,
                };
                Item::Binary { operator, left, right }
            }
            "unary_expression" if self.text_of(field(node, "operator")) == b"!" => {
                Item::Unary(Unary::Not, self.walk(node))
            }
            "lambda_literal" => Item::Declared(self.lambda(node)),
            "anonymous_function" => Item::Declared(self.function(node, None, Form::Function)),
            "object_literal" => Item::New {
                class: {
                    let class = self.class(node);
                    self.out.node(Item::Declared(class))
                },
                arguments: List::default(),
            },
            "if_expression" => return self.conditional(node),
            "when_expression" => return self.when(node),
            "block" => return self.block(node),
            "unary_expression"
            | "parenthesized_expression"
            | "annotated_lambda"
            | "annotated_expression" => return self.walk(node),
            _ if is_type(&node) => return self.annotation(node),
            _ => {
                self.walk(node);
                return NodeId::NONE;
            }
        };
        self.out.node(item)
    }

    /// An expression whose last name is in `space`.
    fn callee(&mut self, node: Node<'t>, space: Space) -> NodeId {
        match node.kind() {
            "identifier" => self.use_name(None, node, space),
            "navigation_expression" => {
                let mut parts = children(node);
                let owner = self.value(parts.next());
                parts.last().map_or(owner, |name| self.use_name(Some(owner), name, space))
            }
            _ => self.value(node),
        }
    }

    fn call(&mut self, node: Node<'t>) -> NodeId {
        let lambda = child(node, "annotated_lambda");
        // `f(a) { ... }` is one call.
        let inner = children(node)
            .next()
            .filter(|inner| lambda.is_some() && inner.kind() == "call_expression");
        let call = inner.unwrap_or(node);
        let callee =
            children(call).next().map_or(NodeId::NONE, |callee| self.callee(callee, Space::Call));
        let callee = self.applied(callee, child(call, "type_arguments"));
        let written = child(call, "value_arguments").into_iter().flat_map(children).chain(lambda);
        let arguments = self.list(written, Self::argument);
        self.out.node(Item::Call { callee, arguments })
    }

    fn arguments(&mut self, call: Node<'t>) -> List {
        self.list(child(call, "value_arguments").into_iter().flat_map(children), Self::argument)
    }

    fn argument(&mut self, node: Node<'t>) -> NodeId {
        let value = self.value(children(node).last());
        match children(node).next().filter(|_| has_token(node, "=")) {
            Some(name) => self.out.node(Item::Key { name: self.name(name), value }),
            None => value,
        }
    }

    fn lambda(&mut self, node: Node<'t>) -> DeclarationId {
        let function = self.declare(node, None, Form::Function);
        let outer = self.out.enter_body(function, ScopeKind::Block);
        let parameters = child(node, "lambda_parameters");
        // Without a list it may have the one parameter `it`.
        self.out[function].flags.set(Flags::OPTIONAL, parameters.is_none());
        if parameters.is_none() {
            self.declare(node, None, Form::Parameter);
        }
        for written in parameters.into_iter().flat_map(children) {
            let parameter = self.parameter(written);
            if written.kind() == "multi_variable_declaration" {
                let pattern = self.out.start_pattern();
                let value = self.out.node(Item::Declared(parameter));
                self.bind(written, value, Form::Local);
                self.out.reveal(pattern, self.span(written));
            }
        }
        let statements = children(node).filter(|&statement| Some(statement) != parameters);
        self.out[function].value =
            statements.fold(NodeId::NONE, |_, statement| self.value(statement));
        self.out.context = outer;
        function
    }

    fn conditional(&mut self, node: Node<'t>) -> NodeId {
        let condition = self.value(field(node, "condition"));
        let outer = self.out.context;
        let mut holds = true;
        let mut exits = false;
        let branches = self.list(children(node).skip(1), |converter, branch| {
            converter.out.assume(condition, std::mem::take(&mut holds));
            let last =
                if branch.kind() == "block" { children(branch).last() } else { Some(branch) };
            exits = last.is_some_and(|last| {
                matches!(last.kind(), "return_expression" | "throw_expression")
            });
            let value = converter.value(branch);
            converter.out.context = outer;
            value
        });
        if exits && children(node).count() == 2 {
            self.out.assume(condition, false);
        }
        self.out.node(Item::Either(branches))
    }

    fn when(&mut self, node: Node<'t>) -> NodeId {
        let outer = self.out.enter_block();
        let written = child(node, "when_subject");
        let subject = self.value(written.and_then(|written| children(written).last()));
        if let Some(variable) = written.and_then(|written| child(written, "variable_declaration")) {
            let pattern = self.out.start_pattern();
            self.bind(variable, subject, Form::Local);
            self.out.reveal(pattern, self.span(variable));
        }
        let inner = self.out.context;
        let outer_subject = self.state.subject;
        let entries = children(node).filter(|entry| entry.kind() == "when_entry");
        let branches = self.list(entries, |converter, entry| {
            converter.state.subject = subject;
            let mut parts: Vec<_> = children(entry).collect();
            let body = parts.pop();
            let conditions: Vec<_> = parts.into_iter().map(|part| converter.value(part)).collect();
            if let [only] = conditions[..] {
                converter.out.assume(only, true);
            }
            let value = converter.value(body);
            converter.out.context = inner;
            value
        });
        self.state.subject = outer_subject;
        self.out.context = outer;
        self.out.node(Item::Either(branches))
    }
}
