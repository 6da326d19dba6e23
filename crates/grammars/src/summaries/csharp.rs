//! C#.

use srcdex_summary::{
    Binary, Builder, DeclarationId, Flags, Form, List, Node as Item, NodeId, ScopeKind, Space,
    Unary,
};
use tree_sitter::Node;

use super::{Convert, Converter, child, children, field, has_token};
use crate::grammar::token;

#[derive(Default)]
pub(super) struct State {
    /// The object before the innermost `?.`.
    accessed: NodeId,
}

type CSharp<'t> = Converter<'t, State>;

pub(super) fn convert<'t>(root: Node<'t>, text: &'t [u8]) -> Builder {
    let mut converter = CSharp::new(text);
    converter.walk(root);
    converter.out
}

impl<'t> Convert<'t> for CSharp<'t> {
    fn convert(&mut self, node: Node<'t>) -> NodeId {
        match node.kind() {
            "using_directive" => self.using(node),
            "namespace_declaration" | "file_scoped_namespace_declaration" => {
                let namespace = self.declare(node, field(node, "name"), Form::Package);
                let outer = self.out.enter_body(namespace, ScopeKind::Module);
                if let Some(body) = field(node, "body") {
                    self.walk(body);
                    self.out.context = outer;
                }
            }
            "class_declaration" | "struct_declaration" | "record_declaration"
            | "enum_declaration" => self.class(node, Form::Record),
            "interface_declaration" => self.class(node, Form::Interface),
            "delegate_declaration" => {
                let delegate = self.declare(node, field(node, "name"), Form::Alias);
                let outer = self.out.enter_header(delegate);
                self.type_parameters(node);
                let signature = self.declare(node, None, Form::Function);
                self.signature_and_code(node, signature);
                self.out[delegate].annotation = self.out.node(Item::Declared(signature));
                self.out.context = outer;
            }
            "enum_member_declaration" => {
                self.declare(node, field(node, "name"), Form::Variant);
                self.value(field(node, "value"));
            }
            "method_declaration" | "local_function_statement" => {
                _ = self.function(node, field(node, "name"), Form::Function)
            }
            "constructor_declaration" => {
                _ = self.function(node, field(node, "name"), Form::Constructor)
            }
            "indexer_declaration" => _ = self.function(node, None, Form::Indexer),
            "operator_declaration"
            | "conversion_operator_declaration"
            | "destructor_declaration"
            | "accessor_declaration" => {
                self.function(node, None, Form::Label);
            }
            "property_declaration" | "event_declaration" => {
                self.attributes(node);
                let property = self.declare(node, field(node, "name"), Form::Variable);
                self.out[property].annotation = self.annotation(field(node, "type"));
                self.out[property].value = self.value(field(node, "value"));
                self.value(field(node, "accessors"));
            }
            "variable_declaration" => self.variables(node),
            "foreach_statement" => {
                let iterable = self.value(field(node, "right"));
                let outer = self.out.enter_block();
                let variable = self.declare_local(node, field(node, "left"));
                self.out[variable].annotation = self.annotation(field(node, "type"));
                self.out[variable].value = self.out.node(Item::Unary(Unary::Element, iterable));
                self.value(field(node, "body"));
                self.out.context = outer;
            }
            "catch_declaration"
            | "declaration_expression"
            | "declaration_pattern"
            | "var_pattern"
            | "from_clause" => {
                let variable = self.declare_local(node, field(node, "name"));
                self.out[variable].annotation = self.annotation(field(node, "type"));
                if node.kind() == "from_clause" {
                    let iterable = self.value(children(node).last());
                    self.out[variable].value = self.out.node(Item::Unary(Unary::Element, iterable));
                }
            }
            "block"
            | "for_statement"
            | "using_statement"
            | "catch_clause"
            | "switch_body"
            | "switch_expression_arm"
            | "query_expression"
            | "fixed_statement" => _ = self.block(node),
            "return_statement" => {
                let value = self.walk(node);
                self.out.add_result(value);
            }
            _ => return self.expression(node),
        }
        NodeId::NONE
    }

    fn convert_type(&mut self, node: Node<'t>) -> NodeId {
        match node.kind() {
            "identifier" | "generic_name" => self.simple_name(None, node, Space::Type),
            "qualified_name" | "alias_qualified_name" => {
                let owner = match field(node, "qualifier") {
                    Some(qualifier) => self.annotation(qualifier),
                    None => self.out.node(Item::Root),
                };
                field(node, "name")
                    .map_or(owner, |name| self.simple_name(Some(owner), name, Space::Type))
            }
            "predefined_type" => self.predefined(node),
            "array_type" => {
                self.walk(field(node, "rank"));
                let element = self.annotation(field(node, "type"));
                self.out.built_in("Array$", &[element])
            }
            "tuple_type" => {
                let elements = self.types_in(Some(node));
                self.out.node(Item::Tuple(elements))
            }
            _ => self.annotation(field(node, "type")),
        }
    }
}

impl<'t> CSharp<'t> {
    fn predefined(&mut self, node: Node<'t>) -> NodeId {
        let name = match self.text_of(Some(node)) {
            b"string" => "String",
            b"object" => "Object",
            b"bool" => "boolean",
            b"char" => "char",
            b"int" => "int",
            b"long" => "long",
            b"short" => "short",
            b"byte" => "byte",
            b"float" => "float",
            b"double" => "double",
            _ => "Number",
        };
        self.out.built_in(name, &[])
    }

    fn simple_name(&mut self, owner: Option<NodeId>, node: Node<'t>, space: Space) -> NodeId {
        let base = self.use_name(owner, child(node, "identifier").unwrap_or(node), space);
        self.applied(base, child(node, "type_argument_list"))
    }

    fn using(&mut self, node: Node<'t>) {
        let name = field(node, "name");
        let value = self.annotation(children(node).last());
        let import =
            self.declare(node, name, if name.is_some() { Form::Import } else { Form::Glob });
        self.out[import].value = value;
        self.out[import].flags.set(Flags::EXPORTED, has_token(node, "global"));
    }

    fn attributes(&mut self, node: Node<'t>) {
        children(node)
            .filter(|part| part.kind() == "attribute_list")
            .for_each(|list| _ = self.walk(list));
    }

    fn has_modifier(&self, node: Node<'t>, modifier: &[u8]) -> bool {
        children(node).any(|part| part.kind() == "modifier" && self.text_of(Some(part)) == modifier)
    }

    fn type_parameters(&mut self, owner: Node<'t>) {
        for node in child(owner, "type_parameter_list").into_iter().flat_map(children) {
            self.declare(node, field(node, "name"), Form::TypeParameter);
        }
        for clause in
            children(owner).filter(|part| part.kind() == "type_parameter_constraints_clause")
        {
            let name = child(clause, "identifier");
            self.annotation(name);
            let bound = self.declare(clause, name, Form::Bound);
            self.out[bound].bases = self.list(children(clause).skip(1), Self::annotation);
        }
    }

    fn class(&mut self, node: Node<'t>, form: Form) {
        self.attributes(node);
        let class = self.declare(node, field(node, "name"), form);
        let is_partial = self.has_modifier(node, b"partial");
        self.out[class].flags.set(Flags::PARTIAL, is_partial);
        let outer = self.out.enter_header(class);
        self.type_parameters(node);
        let bases = child(node, "base_list").into_iter().flat_map(children);
        self.out[class].bases =
            self.list(bases.filter(|base| base.kind() != "argument_list"), Self::annotation);
        self.out.enter_body(class, ScopeKind::Members);
        for written in child(node, "parameter_list").into_iter().flat_map(children) {
            let property = self.declare(written, field(written, "name"), Form::Variable);
            self.out[property].annotation = self.annotation(field(written, "type"));
        }
        self.walk(field(node, "body"));
        self.out.context = outer;
    }

    fn function(&mut self, node: Node<'t>, name: Option<Node<'t>>, form: Form) -> DeclarationId {
        self.attributes(node);
        let function = self.declare(node, name, form);
        // An explicit implementation is reached only through its interface.
        let is_explicit = child(node, "explicit_interface_specifier").is_some();
        self.out[function].flags.set(Flags::HIDDEN, is_explicit);
        let outer = self.out.enter_header(function);
        self.type_parameters(node);
        self.signature_and_code(node, function);
        self.out.context = outer;
        function
    }

    fn signature_and_code(&mut self, node: Node<'t>, function: DeclarationId) {
        self.out[function].annotation =
            self.annotation(field(node, "returns").or_else(|| field(node, "type")));
        self.out.enter_body(function, ScopeKind::Block);
        if let Some(list) = field(node, "parameters") {
            self.parameters(list, function);
        }
        self.value(child(node, "constructor_initializer"));
        let code = ["body", "value", "accessors"].into_iter().find_map(|name| field(node, name));
        let code = code.or_else(|| child(node, "block"));
        self.code_of(function, code, code.is_some_and(|code| code.kind() != "block"));
    }

    fn parameters(&mut self, list: Node<'t>, function: DeclarationId) {
        if list.kind() == "implicit_parameter" {
            self.declare(list, Some(list), Form::Parameter);
            return;
        }
        for written in children(list).filter(|part| part.kind() == "parameter") {
            let parameter = self.declare(written, field(written, "name"), Form::Parameter);
            let annotation = self.annotation(field(written, "type"));
            self.out[parameter].annotation = annotation;
            if has_token(written, "=") {
                self.out[parameter].flags |= Flags::OPTIONAL;
                self.out[parameter].value = self.value(children(written).last());
            }
            if self.has_modifier(written, b"this") {
                self.out[parameter].flags |= Flags::RECEIVER;
                self.out[function].flags |= Flags::EXTENSION;
                self.out[function].bases = self.out.list(&[annotation]);
            }
        }
        // `params T[] rest` is not a node of its own.
        if let Some(name) = field(list, "name") {
            let parameter = self.declare(name, Some(name), Form::Parameter);
            self.out[parameter].annotation =
                self.annotation(field(list, "type").and_then(|array| field(array, "type")));
            self.out[parameter].flags = Flags::VARIADIC;
        }
    }

    fn variables(&mut self, node: Node<'t>) {
        let annotation = self.annotation(field(node, "type"));
        for declarator in children(node).filter(|part| part.kind() == "variable_declarator") {
            let name = field(declarator, "name");
            let variable = match self.out.scope().kind {
                ScopeKind::Members => self.declare(declarator, name, Form::Variable),
                _ => self.declare_local(declarator, name),
            };
            let value =
                self.value(children(declarator).last().filter(|_| has_token(declarator, "=")));
            self.out[variable].annotation = annotation;
            self.out[variable].value = value;
            for (part, position) in
                child(declarator, "tuple_pattern").into_iter().flat_map(children).zip(0..)
            {
                let element = self.declare_local(part, Some(part));
                self.out[element].value = self.out.node(Item::Nth(value, position));
            }
        }
    }

    fn expression(&mut self, node: Node<'t>) -> NodeId {
        let item = match node.kind() {
            "identifier"
            | "generic_name"
            | "member_access_expression"
            | "member_binding_expression"
            | "conditional_access_expression" => return self.path(node, Space::Any),
            "this" => Item::This,
            "base" => Item::Super,
            "null_literal" => Item::Null,
            "integer_literal" => Item::Literal("int"),
            "real_literal" => Item::Literal("double"),
            "boolean_literal" => Item::Literal("boolean"),
            "character_literal" => Item::Literal("char"),
            "string_literal"
            | "verbatim_string_literal"
            | "raw_string_literal"
            | "interpolated_string_expression" => {
                self.walk(node);
                Item::Literal("String")
            }
            "invocation_expression" => {
                let callee = field(node, "function")
                    .map_or(NodeId::NONE, |callee| self.path(callee, Space::Call));
                Item::Call { callee, arguments: self.arguments(field(node, "arguments")) }
            }
            "object_creation_expression" | "implicit_object_creation_expression" => {
                return self.creation(node);
            }
            "constructor_initializer" => {
                let keyword = token(node, "base").or_else(|| token(node, "this"));
                let class = keyword
                    .map_or(NodeId::NONE, |keyword| self.use_name(None, keyword, Space::Type));
                Item::New { class, arguments: self.arguments(child(node, "argument_list")) }
            }
            "element_access_expression" => {
                let base = self.value(field(node, "expression"));
                Item::Index { base, index: self.walk(field(node, "subscript")) }
            }
            "cast_expression"
            | "as_expression"
            | "array_creation_expression"
            | "default_expression" => {
                let operand = field(node, "value").or_else(|| field(node, "left"));
                let value = self.value(operand.or_else(|| child(node, "initializer_expression")));
                Item::Cast {
                    value,
                    target: self.annotation(field(node, "type").or_else(|| field(node, "right"))),
                }
            }
            "assignment_expression" => Item::Assign {
                target: self.value(field(node, "left")),
                value: self.value(field(node, "right")),
            },
            "binary_expression" => {
                let left = self.value(field(node, "left"));
                let right = self.value(field(node, "right"));
                let operator = match self.text_of(field(node, "operator")) {
                    b"??" => return left,
                    b"+" | b"-" | b"*" | b"/" | b"%" | b"|" | b"&" | b"<<" | b">>" => {
                        Binary::Arithmetic
                    }
                    _ => Binary::Compare,
                };
                Item::Binary { operator, left, right }
            }
            "conditional_expression" => {
                self.value(field(node, "condition"));
                let branches =
                    ["consequence", "alternative"].into_iter().filter_map(|name| field(node, name));
                Item::Either(self.list(branches, Self::value))
            }
            "await_expression" => Item::Unary(Unary::Await, self.walk(node)),
            "lambda_expression" | "anonymous_method_expression" => {
                Item::Declared(self.function(node, None, Form::Function))
            }
            "typeof_expression" => {
                self.annotation(field(node, "type"));
                Item::Literal("Class")
            }
            "attribute" => {
                match field(node, "name") {
                    Some(name) if name.kind() == "identifier" => {
                        self.use_name(None, name, Space::Macro)
                    }
                    name => self.annotation(name),
                };
                return self.walk(child(node, "attribute_argument_list"));
            }
            "predefined_type" | "qualified_name" | "array_type" | "nullable_type" => {
                return self.annotation(node);
            }
            "parenthesized_expression"
            | "postfix_unary_expression"
            | "prefix_unary_expression"
            | "arrow_expression_clause"
            | "argument" => return self.walk(node),
            _ => {
                self.walk(node);
                return NodeId::NONE;
            }
        };
        self.out.node(item)
    }

    /// An expression whose last name is in `space`.
    fn path(&mut self, node: Node<'t>, space: Space) -> NodeId {
        let owner = match node.kind() {
            "identifier" | "generic_name" => return self.simple_name(None, node, space),
            "conditional_access_expression" => {
                self.state.accessed = self.value(field(node, "condition"));
                let binding =
                    children(node).last().filter(|&last| Some(last) != field(node, "condition"));
                return binding.map_or(NodeId::NONE, |binding| self.path(binding, space));
            }
            "member_binding_expression" => self.state.accessed,
            "member_access_expression" => self.value(field(node, "expression")),
            _ => return self.value(node),
        };
        field(node, "name").map_or(owner, |name| self.simple_name(Some(owner), name, space))
    }

    fn arguments(&mut self, list: Option<Node<'t>>) -> List {
        self.list(list.into_iter().flat_map(children), |converter, argument| {
            let is_this = has_token(argument, "this");
            let value = if is_this {
                converter.out.node(Item::This)
            } else {
                converter.value(children(argument).last())
            };
            match field(argument, "name") {
                Some(name) => converter.out.node(Item::Key { name: converter.name(name), value }),
                None => value,
            }
        })
    }

    fn creation(&mut self, node: Node<'t>) -> NodeId {
        let class = self.annotation(field(node, "type"));
        let arguments = self.arguments(child(node, "argument_list"));
        let object = self.out.node(Item::New { class, arguments });
        let initialisers = child(node, "initializer_expression").into_iter().flat_map(children);
        let entries = self.list(initialisers, |converter, entry| {
            match field(entry, "left").filter(|left| {
                left.kind() == "identifier" && entry.kind() == "assignment_expression"
            }) {
                Some(name) => {
                    let value = converter.value(field(entry, "right"));
                    converter.out.node(Item::Key { name: converter.name(name), value })
                }
                None => converter.value(entry),
            }
        });
        let class = self.out.node(Item::Unary(Unary::TypeOf, object));
        self.out.node(Item::Composite { class, entries });
        object
    }
}
