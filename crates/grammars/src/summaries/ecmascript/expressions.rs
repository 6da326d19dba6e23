//! The expressions of JavaScript and TypeScript, with JSX.

use srcdex_summary::{Binary, Flags, Form, Node as Item, NodeId, ScopeKind, Space, Unary};
use tree_sitter::Node;

use super::Script;
use crate::summaries::{children, field};

impl<'t> Script<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> NodeId {
        let item = match node.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                return self.use_name(None, node, Space::Value);
            }
            "this" => Item::This,
            "super" => Item::Super,
            "null" | "undefined" => Item::Null,
            "number" => match self.text_of(Some(node)) {
                &[digit @ b'0'..=b'9'] => Item::Integer(digit - b'0'),
                _ => Item::Literal("Number"),
            },
            "true" => Item::Literal("true$"),
            "false" => Item::Literal("false$"),
            "regex" => Item::Literal("RegExp"),
            "string" => Item::Text(self.name(node)),
            "template_string" => {
                self.walk(node);
                Item::Literal("String")
            }
            "member_expression" | "nested_identifier" => {
                let owner = self.value(field(node, "object"));
                let Some(name) = field(node, "property") else { return owner };
                let is_private = name.kind() == "private_property_identifier";
                let space = if is_private { Space::Private } else { Space::Value };
                return self.use_name(Some(owner), name, space);
            }
            "subscript_expression" => Item::Index {
                base: self.value(field(node, "object")),
                index: self.value(field(node, "index")),
            },
            "call_expression" => return self.call(node),
            "new_expression" => {
                let class = self.value(field(node, "constructor"));
                let class = self.applied(class, field(node, "type_arguments"));
                Item::New { class, arguments: self.values_in(field(node, "arguments")) }
            }
            "arrow_function" | "function_expression" | "generator_function" | "class" => {
                // Its name is visible only inside it.
                let outer = self.out.enter_block();
                let declared = match node.kind() {
                    "class" => self.class(node),
                    _ => self.function(node, field(node, "name"), Form::Function),
                };
                self.out.context = outer;
                Item::Declared(declared)
            }
            "object" => return self.object(node),
            "array" => Item::Collection { name: "Array", items: self.values_in(Some(node)) },
            "spread_element" => Item::Unary(Unary::Spread, self.walk(node)),
            "await_expression" => Item::Unary(Unary::Await, self.walk(node)),
            "unary_expression" => {
                let operand = self.value(field(node, "argument"));
                match self.text_of(field(node, "operator")) {
                    b"!" => Item::Unary(Unary::Not, operand),
                    b"typeof" => Item::Unary(Unary::TypeName, operand),
                    _ => Item::Literal("Number"),
                }
            }
            "binary_expression" => return self.binary(node),
            "ternary_expression" => return self.ternary(node),
            "assignment_expression" | "augmented_assignment_expression" => {
                let left = field(node, "left");
                let target = self.value(left);
                let value = self.value(field(node, "right"));
                if let Some(left) = left.filter(|_| node.kind() == "assignment_expression") {
                    self.assigned_member(node, left, value);
                }
                Item::Assign { target, value }
            }
            "as_expression" | "satisfies_expression" => {
                let mut parts = children(node);
                let value = self.value(parts.next());
                let Some(target) = parts.next() else { return value };
                let target = self.annotation(target);
                match node.kind() {
                    "as_expression" => Item::Cast { value, target },
                    _ => Item::Satisfies { value, target },
                }
            }
            "type_assertion" => {
                let mut parts = children(node);
                let target = self.annotation(parts.next().and_then(|list| children(list).next()));
                Item::Cast { target, value: self.value(parts.next()) }
            }
            "jsx_opening_element" | "jsx_self_closing_element" => return self.element(node),
            "jsx_closing_element" => return self.component(node),
            "type_arguments" | "type_annotation" => return self.annotation(node),
            "expression_statement"
            | "parenthesized_expression"
            | "sequence_expression"
            | "non_null_expression"
            | "jsx_expression" => return self.walk(node),
            _ => {
                self.walk(node);
                return NodeId::NONE;
            }
        };
        self.out.node(item)
    }

    fn call(&mut self, node: Node<'t>) -> NodeId {
        let function = field(node, "function");
        let written = field(node, "arguments");
        let callee_text = self.text_of(function);
        if matches!(callee_text, b"require" | b"import")
            && let Some(module) = self.module_named(written.and_then(|list| children(list).next()))
        {
            return module;
        }
        if let Some(keyword) = function.filter(|_| callee_text == b"super") {
            let class = self.use_name(None, keyword, Space::Type);
            let arguments = self.values_in(written);
            return self.out.node(Item::New { class, arguments });
        }
        let callee = self.value(function);
        let callee = self.applied(callee, field(node, "type_arguments"));
        let arguments = self.values_in(written);
        self.out.node(Item::Call { callee, arguments })
    }

    /// Walks down the left operands in a loop, since a long chain nests to the left.
    fn binary(&mut self, node: Node<'t>) -> NodeId {
        let is_binary = |node: &Node<'t>| node.kind() == "binary_expression";
        let chain: Vec<_> =
            std::iter::successors(Some(node), |&outer| field(outer, "left").filter(is_binary))
                .collect();
        let mut left = self.value(chain.last().and_then(|&innermost| field(innermost, "left")));
        for operation in chain.into_iter().rev() {
            let symbol = self.text_of(field(operation, "operator"));
            let outer = self.out.context;
            if matches!(symbol, b"&&" | b"||") {
                self.out.assume(left, symbol == b"&&");
            }
            let right = self.value(field(operation, "right"));
            self.out.context = outer;
            let operator = match symbol {
                b"&&" => Binary::And,
                b"||" | b"??" => Binary::Or,
                b"===" | b"==" => Binary::Equal,
                b"!==" | b"!=" => Binary::NotEqual,
                b"in" => Binary::In,
                b"<" | b">" | b"<=" | b">=" => Binary::Compare,
                _ => Binary::Arithmetic,
            };
            left = self.out.node(match symbol {
                b"instanceof" => Item::Is { value: left, target: right },
                _ => Item::Binary { operator, left, right },
            });
        }
        left
    }

    fn ternary(&mut self, node: Node<'t>) -> NodeId {
        let outer = self.out.context;
        let branches = self.out.start_list();
        let mut rest = Some(node);
        while let Some(node) = rest.filter(|rest| rest.kind() == "ternary_expression") {
            let condition = self.value(field(node, "condition"));
            let before = self.out.context;
            self.out.assume(condition, true);
            let branch = self.value(field(node, "consequence"));
            self.out.push(branch);
            self.out.context = before;
            self.out.assume(condition, false);
            rest = field(node, "alternative");
        }
        let last = self.value(rest);
        self.out.push(last);
        self.out.context = outer;
        self.out.end_list_as(branches, Item::Either)
    }

    fn object(&mut self, node: Node<'t>) -> NodeId {
        let declaration = self.declare(node, None, Form::Record);
        let outer = self.out.enter_body(declaration, ScopeKind::Members);
        let mut spreads = Vec::new();
        let entries = self.list(children(node), |converter, entry| {
            let (name, value) = match entry.kind() {
                "pair" => (converter.member_name(entry), converter.value(field(entry, "value"))),
                "shorthand_property_identifier" => {
                    (Some(entry), converter.use_name(None, entry, Space::Value))
                }
                "method_definition" => {
                    let name = converter.member_name(entry);
                    let outer_class = converter.state.class.take();
                    let method = converter.function(entry, name, Form::Function);
                    converter.state.class = outer_class;
                    let value = converter.out.node(Item::Declared(method));
                    return converter
                        .out
                        .node(Item::Key { name: converter.out[method].name, value });
                }
                _ => {
                    let spread = converter.walk(entry);
                    spreads.push(converter.out.node(Item::Unary(Unary::TypeOf, spread)));
                    return NodeId::NONE;
                }
            };
            let property = converter.declare(entry, name, Form::Variable);
            converter.out[property].value = value;
            converter.out[property].flags.set(Flags::EMBEDDED, entry.kind() != "pair");
            converter.out.node(Item::Key { name: converter.out[property].name, value })
        });
        // A later spread overrides an earlier one.
        spreads.reverse();
        self.out[declaration].bases = self.out.list(&spreads);
        self.out.context = outer;
        self.out.node(Item::Object { declaration, entries })
    }

    /// The component that a tag names. One in lower case is a member of [`Item::Root`].
    fn component(&mut self, tag: Node<'t>) -> NodeId {
        let name = field(tag, "name");
        let is_intrinsic = name.is_some_and(|name| name.kind() == "identifier")
            && self.text_of(name).first().is_some_and(u8::is_ascii_lowercase);
        match name.filter(|_| is_intrinsic) {
            Some(name) => {
                let root = self.out.node(Item::Root);
                self.use_name(Some(root), name, Space::Value)
            }
            None => self.value(name),
        }
    }

    /// A tag is a call of its component, with an object of its attributes.
    fn element(&mut self, tag: Node<'t>) -> NodeId {
        let callee = self.component(tag);
        let attributes = children(tag).filter(|&part| Some(part) != field(tag, "name"));
        let entries = self.list(attributes, |converter, attribute| {
            let value = converter.walk(attribute);
            let name = children(attribute).next().filter(|_| attribute.kind() == "jsx_attribute");
            name.map_or(NodeId::NONE, |name| {
                converter.out.node(Item::Key { name: converter.span(name), value })
            })
        });
        if matches!(self.out.get(callee), Item::Member { owner, .. } if self.out.get(owner) == Item::Root)
        {
            let class = self.out.node(Item::Unary(Unary::TypeOf, callee));
            self.out.node(Item::Composite { class, entries });
            return NodeId::NONE;
        }
        let properties = self.out.node(Item::Composite { class: NodeId::NONE, entries });
        let arguments = self.out.list(&[properties]);
        self.out.node(Item::Call { callee, arguments });
        NodeId::NONE
    }
}
