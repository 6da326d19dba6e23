//! The statements and declarations of JavaScript and TypeScript.

mod expressions;
mod modules;
mod types;

use srcdex_summary::{
    Binary, Builder, DeclarationId, Flags, Form, Node as Item, NodeId, ScopeId, ScopeKind, Space,
    Unary,
};
use tree_sitter::Node;

use super::{Convert, Converter, child, children, field, has_token};

#[derive(Default)]
pub(super) struct EcmaScript {
    /// The scope that `var` declares in.
    function_scope: ScopeId,
    /// The members of the class in which `this.name = ...` declares.
    class: Option<ScopeId>,
    /// Whether the statement is under `export`.
    is_exported: bool,
    /// Whether it is in a `declare` block, which exports all that it has.
    is_ambient: bool,
    /// The scope of the conditional type whose `infer` declares there.
    condition_scope: ScopeId,
    /// The module that the next name of a type is a member of.
    imported_type: Option<NodeId>,
    /// Whether assigning to `this.name` declares a member, as it does in JavaScript.
    declares_by_assignment: bool,
}

type Script<'t> = Converter<'t, EcmaScript>;

pub(super) fn convert<'t>(root: Node<'t>, text: &'t [u8], is_typed: bool) -> Builder {
    let mut converter = Script::new(text);
    converter.state.declares_by_assignment = !is_typed;
    converter.walk(root);
    converter.out
}

/// Whether control never reaches the end of `statement`.
fn exits(mut statement: Node<'_>) -> bool {
    while statement.kind() == "statement_block"
        && let Some(last) = children(statement).last()
    {
        statement = last;
    }
    matches!(
        statement.kind(),
        "return_statement" | "throw_statement" | "continue_statement" | "break_statement"
    )
}

/// How a pattern declares its names.
#[derive(Clone, Copy)]
struct Binding {
    form: Form,
    scope: ScopeId,
    flags: Flags,
}

impl<'t> Convert<'t> for Script<'t> {
    fn convert(&mut self, node: Node<'t>) -> NodeId {
        let is_in_namespace =
            self.out.scope().kind == ScopeKind::Module && self.out.context.scope != ScopeId::FILE;
        let is_exported =
            std::mem::take(&mut self.state.is_exported) || self.state.is_ambient && is_in_namespace;
        let flags = if is_exported { Flags::EXPORTED } else { Flags::empty() };
        let name = || field(node, "name");
        let declared = match node.kind() {
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                self.function(node, name(), Form::Function)
            }
            "class_declaration" | "abstract_class_declaration" => self.class(node),
            "interface_declaration" => self.interface(node),
            "type_alias_declaration" => self.type_alias(node),
            "enum_declaration" => self.enumeration(node),
            "internal_module" | "module" => self.namespace(node),
            _ => return self.statement(node, flags),
        };
        self.out[declared].flags |= flags;
        self.out.node(Item::Declared(declared))
    }

    fn convert_type(&mut self, node: Node<'t>) -> NodeId {
        self.type_expression(node)
    }
}

impl<'t> Script<'t> {
    fn statement(&mut self, node: Node<'t>, flags: Flags) -> NodeId {
        match node.kind() {
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            "ambient_declaration" => self.ambient(node, flags),
            "lexical_declaration" | "variable_declaration" => self.variables(node, flags),
            "statement_block" => _ = self.block(node),
            "if_statement" => self.if_chain(node),
            "switch_statement" => self.switch(node),
            "for_in_statement" => self.for_each(node),
            "for_statement" | "while_statement" => {
                let outer = self.out.enter_block();
                self.value(field(node, "initializer"));
                let condition = self.value(field(node, "condition"));
                self.out.assume(condition, true);
                self.value(field(node, "increment"));
                self.value(field(node, "body"));
                self.out.context = outer;
            }
            "catch_clause" => {
                let outer = self.out.enter_block();
                let binding = self.binding(Flags::empty());
                if let Some(parameter) = field(node, "parameter") {
                    self.pattern(parameter, NodeId::NONE, binding);
                }
                self.value(field(node, "body"));
                self.out.context = outer;
            }
            "return_statement" => {
                let value = self.walk(node);
                self.out.add_result(value);
            }
            "labeled_statement" => {
                let outer = self.out.enter_block();
                self.declare(node, field(node, "label"), Form::Label);
                self.value(field(node, "body"));
                self.out.context = outer;
            }
            "statement_identifier" => _ = self.use_name(None, node, Space::Label),
            _ => return self.expression(node),
        }
        NodeId::NONE
    }

    fn if_chain(&mut self, mut node: Node<'t>) {
        // The conditions that hold after the chain: those of the branches that jump away failed.
        let mut after = self.out.context;
        let mut all_exit = true;
        loop {
            let condition = self.value(field(node, "condition"));
            let before = self.out.context;
            self.out.assume(condition, true);
            let if_true = self.out.context;
            let consequence = field(node, "consequence");
            self.value(consequence);
            self.out.context = before;
            self.out.assume(condition, false);
            let others_exit = all_exit;
            all_exit &= consequence.is_some_and(exits);
            if all_exit {
                after = self.out.context;
            }
            match field(node, "alternative").and_then(|clause| children(clause).next()) {
                Some(next) if next.kind() == "if_statement" => node = next,
                alternative => {
                    self.value(alternative);
                    let only_true_goes_on = others_exit && alternative.is_some_and(exits);
                    self.out.context = if only_true_goes_on { if_true } else { after };
                    return;
                }
            }
        }
    }

    fn switch(&mut self, node: Node<'t>) {
        let subject = self.value(field(node, "value"));
        let outer = self.out.enter_block();
        let inner = self.out.context;
        // The cases that fall through to the next one.
        let mut condition = NodeId::NONE;
        for case in field(node, "body").into_iter().flat_map(children) {
            let label = field(case, "value");
            let right = self.value(label);
            let test =
                self.out.node(Item::Binary { operator: Binary::Equal, left: subject, right });
            condition = match condition.present() {
                Some(left) => {
                    self.out.node(Item::Binary { operator: Binary::Or, left, right: test })
                }
                None => test,
            };
            self.out.assume(condition, true);
            for statement in children(case).filter(|&statement| Some(statement) != label) {
                self.value(statement);
                if exits(statement) {
                    condition = NodeId::NONE;
                }
            }
            self.out.context = inner;
        }
        self.out.context = outer;
    }

    fn for_each(&mut self, node: Node<'t>) {
        let iterable = self.value(field(node, "right"));
        let is_over_values = self.text_of(field(node, "operator")) == b"of";
        let outer = self.out.enter_block();
        let element = self.out.node(match is_over_values {
            true => Item::Unary(Unary::Element, iterable),
            false => Item::Literal("String"),
        });
        let mut binding = self.binding(Flags::empty());
        match (self.text_of(field(node, "kind")), field(node, "left")) {
            (b"", left) => _ = self.value(left),
            (kind, Some(left)) => {
                if kind == b"var" {
                    binding.scope = self.state.function_scope;
                }
                self.pattern(left, element, binding);
            }
            _ => {}
        }
        self.value(field(node, "body"));
        self.out.context = outer;
    }

    fn binding(&self, flags: Flags) -> Binding {
        Binding { form: Form::Variable, scope: self.out.context.scope, flags }
    }

    fn variables(&mut self, node: Node<'t>, flags: Flags) {
        let mut binding = self.binding(flags);
        if node.kind() == "variable_declaration" {
            binding.scope = self.state.function_scope;
        }
        for declarator in children(node) {
            let Some(pattern) = field(declarator, "name") else { continue };
            let target = self.annotation(field(declarator, "type"));
            let mut value = self.value(field(declarator, "value"));
            if pattern.kind() == "identifier" {
                let variable = self.bind(pattern, value, binding);
                self.out[variable].annotation = target;
                self.out[variable].extent = self.span(declarator);
                self.mark_if_imported(variable);
                continue;
            }
            if target != NodeId::NONE {
                value = self.out.node(Item::Cast { value, target });
            }
            self.pattern(pattern, value, binding);
        }
    }

    fn bind(&mut self, name: Node<'t>, value: NodeId, binding: Binding) -> DeclarationId {
        let variable = self.declare(name, Some(name), binding.form);
        self.out[variable].scope = binding.scope;
        self.out[variable].flags = binding.flags;
        self.out[variable].value = value;
        variable
    }

    /// Declares the names in `pattern`, which takes `value` apart.
    fn pattern(&mut self, pattern: Node<'t>, value: NodeId, binding: Binding) {
        self.nested(|converter| match pattern.kind() {
            "identifier" => {
                let variable = converter.bind(pattern, value, binding);
                converter.mark_if_imported(variable);
            }
            "shorthand_property_identifier_pattern" => {
                let member = converter.use_name(Some(value), pattern, Space::Value);
                let variable = converter.bind(pattern, member, binding);
                converter.mark_if_imported(variable);
            }
            "pair_pattern" => {
                let member = match field(pattern, "key") {
                    Some(key) if key.kind() == "computed_property_name" => converter.walk(key),
                    Some(key) => converter.use_name(Some(value), key, Space::Value),
                    None => NodeId::NONE,
                };
                field(pattern, "value")
                    .into_iter()
                    .for_each(|inner| converter.pattern(inner, member, binding));
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                converter.value(field(pattern, "right"));
                field(pattern, "left")
                    .into_iter()
                    .for_each(|left| converter.pattern(left, value, binding));
            }
            "array_pattern" => {
                let mut position = 0;
                for element in pattern.children(&mut pattern.walk()) {
                    position += u32::from(element.kind() == ",");
                    let is_rest = element.kind() == "rest_pattern";
                    let value = if is_rest {
                        value
                    } else {
                        converter.out.node(Item::Nth(value, position))
                    };
                    converter.pattern(element, value, binding);
                }
            }
            _ => children(pattern).for_each(|inner| converter.pattern(inner, value, binding)),
        });
    }

    fn function(&mut self, node: Node<'t>, name: Option<Node<'t>>, form: Form) -> DeclarationId {
        let function = self.declare_member(node, name, form);
        let code = field(node, "body");
        let is_accessor = has_token(node, "get") || has_token(node, "set");
        let flags = &mut self.out[function].flags;
        flags.set(Flags::ASYNC, has_token(node, "async"));
        flags.set(Flags::STATIC, has_token(node, "static"));
        flags.set(Flags::ACCESSOR, is_accessor);
        flags.set(Flags::OVERLOAD, code.is_none());
        let outer = self.out.enter_header(function);
        self.type_parameters(node);
        self.out.enter_body(function, ScopeKind::Block);
        let outer_scope = std::mem::replace(&mut self.state.function_scope, self.out.context.scope);
        let outer_class = self.state.class;
        if !matches!(node.kind(), "arrow_function" | "method_definition") {
            self.state.class = None;
        }
        let single = field(node, "parameter");
        for parameter in field(node, "parameters").into_iter().flat_map(children).chain(single) {
            self.parameter(parameter);
        }
        let result = field(node, "return_type").or_else(|| field(node, "type"));
        self.out[function].annotation = self.annotation(result);
        self.code_of(function, code, code.is_some_and(|code| code.kind() != "statement_block"));
        self.state.function_scope = outer_scope;
        self.state.class = outer_class;
        self.out.context = outer;
        function
    }

    fn parameter(&mut self, node: Node<'t>) {
        let mut pattern = field(node, "pattern").or_else(|| field(node, "left")).unwrap_or(node);
        let default = field(node, "value").or_else(|| field(node, "right"));
        let is_variadic = pattern.kind() == "rest_pattern";
        if is_variadic {
            pattern = children(pattern).next().unwrap_or(pattern);
        }
        let is_named = matches!(pattern.kind(), "identifier" | "this");
        let parameter = self.declare(node, is_named.then_some(pattern), Form::Parameter);
        let flags = &mut self.out[parameter].flags;
        flags.set(Flags::VARIADIC, is_variadic);
        flags.set(Flags::OPTIONAL, default.is_some() || node.kind() == "optional_parameter");
        flags.set(Flags::RECEIVER, pattern.kind() == "this");
        self.value(field(node, "decorator"));
        self.out[parameter].annotation = self.annotation(field(node, "type"));
        self.out[parameter].value = self.value(default);
        let value = self.out.node(Item::Declared(parameter));
        let is_field =
            child(node, "accessibility_modifier").is_some() || has_token(node, "readonly");
        if !is_named {
            self.pattern(pattern, value, self.binding(Flags::empty()));
        } else if let Some(scope) = self.state.class.filter(|_| is_field) {
            self.bind(pattern, value, Binding { scope, ..self.binding(Flags::empty()) });
        }
    }

    fn class(&mut self, node: Node<'t>) -> DeclarationId {
        children(node)
            .filter(|part| part.kind() == "decorator")
            .for_each(|part| _ = self.value(part));
        let class = self.declare(node, field(node, "name"), Form::Record);
        let outer = self.out.enter_header(class);
        self.type_parameters(node);
        let bases = self.out.start_list();
        for clause in child(node, "class_heritage").into_iter().flat_map(children) {
            if clause.kind() == "implements_clause" {
                for interface in children(clause) {
                    let base = self.annotation(interface);
                    self.out.push(base);
                }
            } else {
                let base = self.value(field(clause, "value").unwrap_or(clause));
                let base = self.applied(base, field(clause, "type_arguments"));
                self.out.push(base);
            }
        }
        self.out[class].bases = self.out.end_list(bases);
        self.members(class, field(node, "body"));
        self.out.context = outer;
        class
    }

    /// The body of a class, an interface or an object type.
    fn members(&mut self, owner: DeclarationId, body: Option<Node<'t>>) {
        let outer = self.out.enter_body(owner, ScopeKind::Members);
        let outer_class = self.state.class.replace(self.out.context.scope);
        for member in body.into_iter().flat_map(children) {
            self.nested(|converter| converter.member(member));
        }
        self.state.class = outer_class;
        self.out.context = outer;
    }

    /// Declares what may be called `#name`.
    fn declare_member(
        &mut self,
        node: Node<'t>,
        name: Option<Node<'t>>,
        form: Form,
    ) -> DeclarationId {
        let member = self.declare(node, name, form);
        let is_private = self.text_of(name).starts_with(b"#");
        self.out[member].flags.set(Flags::PRIVATE, is_private);
        member
    }

    /// The name of a member. One that is computed keeps its brackets, so that no use matches it.
    fn member_name(&mut self, member: Node<'t>) -> Option<Node<'t>> {
        let name = ["name", "key", "property"].into_iter().find_map(|name| field(member, name))?;
        if name.kind() == "computed_property_name" {
            self.walk(name);
        }
        Some(name)
    }

    fn member(&mut self, node: Node<'t>) {
        match node.kind() {
            "method_definition" | "method_signature" | "abstract_method_signature" => {
                let name = self.member_name(node);
                let is_constructor = self.text_of(name) == b"constructor";
                self.function(
                    node,
                    name,
                    if is_constructor { Form::Constructor } else { Form::Function },
                );
            }
            "call_signature" => _ = self.function(node, None, Form::Function),
            "construct_signature" => _ = self.function(node, None, Form::Constructor),
            "index_signature" => {
                let indexer = self.declare(node, None, Form::Indexer);
                self.annotation(field(node, "index_type"));
                self.out[indexer].annotation = self.annotation(field(node, "type"));
            }
            "public_field_definition" | "field_definition" | "property_signature" => {
                self.value(field(node, "decorator"));
                let name = self.member_name(node);
                let property = self.declare_member(node, name, Form::Variable);
                self.out[property].flags.set(Flags::STATIC, has_token(node, "static"));
                self.out[property].annotation = self.annotation(field(node, "type"));
                self.out[property].value = self.value(field(node, "value"));
            }
            _ => _ = self.walk(node),
        }
    }

    fn enumeration(&mut self, node: Node<'t>) -> DeclarationId {
        let enumeration = self.declare(node, field(node, "name"), Form::Record);
        let outer = self.out.enter_body(enumeration, ScopeKind::Members);
        for member in field(node, "body").into_iter().flat_map(children) {
            let variant =
                self.declare(member, field(member, "name").or(Some(member)), Form::Variant);
            self.out[variant].flags = Flags::STATIC;
            self.value(field(member, "value"));
        }
        self.out.context = outer;
        enumeration
    }
}
