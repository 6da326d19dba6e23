//! TypeScript's types.

use srcdex_summary::{
    DeclarationId, Flags, Form, List, Node as Item, NodeId, ScopeKind, Space, Unary,
};
use tree_sitter::Node;

use super::Script;
use crate::summaries::{child, children, field};

impl<'t> Script<'t> {
    pub(super) fn type_parameters(&mut self, owner: Node<'t>) {
        for node in field(owner, "type_parameters").into_iter().flat_map(children) {
            let parameter = self.declare(node, field(node, "name"), Form::TypeParameter);
            self.out[parameter].bases = self.types_in(field(node, "constraint"));
            self.out[parameter].value = self.annotation(field(node, "value"));
        }
    }

    pub(super) fn interface(&mut self, node: Node<'t>) -> DeclarationId {
        let interface = self.declare(node, field(node, "name"), Form::Interface);
        let outer = self.out.enter_header(interface);
        self.type_parameters(node);
        self.out[interface].bases = self.types_in(child(node, "extends_type_clause"));
        self.members(interface, field(node, "body"));
        self.out.context = outer;
        interface
    }

    pub(super) fn type_alias(&mut self, node: Node<'t>) -> DeclarationId {
        let alias = self.declare(node, field(node, "name"), Form::Alias);
        let outer = self.out.enter_header(alias);
        self.type_parameters(node);
        self.out[alias].annotation = self.annotation(field(node, "value"));
        self.out.context = outer;
        alias
    }

    pub(super) fn type_expression(&mut self, node: Node<'t>) -> NodeId {
        let item = match node.kind() {
            "type_identifier" | "identifier" => {
                let module = self.state.imported_type.take();
                return self.use_name(module, node, Space::Type);
            }
            "nested_type_identifier" | "nested_identifier" | "member_expression" => {
                let owner =
                    self.annotation(field(node, "module").or_else(|| field(node, "object")));
                let Some(name) = field(node, "name").or_else(|| field(node, "property")) else {
                    return owner;
                };
                return self.use_name(Some(owner), name, Space::Type);
            }
            "call_expression" => return self.value(node),
            "generic_type" => {
                let base = self.annotation(field(node, "name"));
                return self.applied(base, field(node, "type_arguments"));
            }
            "predefined_type" => match self.text_of(Some(node)) {
                b"string" => return self.out.built_in("String", &[]),
                b"number" | b"bigint" => return self.out.built_in("Number", &[]),
                b"boolean" => return self.out.built_in("Boolean", &[]),
                b"symbol" => return self.out.built_in("Symbol", &[]),
                b"void" | b"never" => Item::Null,
                _ => return NodeId::NONE,
            },
            "literal_type" => return self.literal_type(node),
            "this_type" => Item::SelfType,
            "array_type" => {
                let element = self.annotation(children(node).next());
                return self.out.built_in("Array", &[element]);
            }
            "tuple_type" => Item::Tuple(self.types_in(Some(node))),
            "required_parameter" | "optional_parameter" => {
                return self.annotation(field(node, "type"));
            }
            "union_type" => Item::Union(self.flattened(node)),
            "intersection_type" => Item::Intersection(self.flattened(node)),
            "function_type" => Item::Declared(self.function(node, None, Form::Function)),
            "constructor_type" => {
                let class = self.declare(node, None, Form::Interface);
                let outer = self.out.enter_body(class, ScopeKind::Members);
                self.function(node, None, Form::Constructor);
                self.out.context = outer;
                Item::Declared(class)
            }
            "object_type" => return self.object_type(node),
            "type_query" => Item::Unary(Unary::TypeOf, self.walk(node)),
            "lookup_type" => {
                let mut parts = children(node);
                Item::Index {
                    base: self.annotation(parts.next()),
                    index: self.annotation(parts.next()),
                }
            }
            "type_predicate" => Item::Is {
                value: self.value(field(node, "name")),
                target: self.annotation(field(node, "type")),
            },
            "conditional_type" => return self.conditional_type(node),
            "infer_type" => {
                let mut parts = children(node);
                let parameter = self.declare(node, parts.next(), Form::TypeParameter);
                self.out[parameter].scope = self.state.condition_scope;
                self.out[parameter].bases = self.list(parts, Self::annotation);
                Item::Declared(parameter)
            }
            "index_type_query" | "template_literal_type" => {
                self.types_in(Some(node));
                return self.out.built_in("String", &[]);
            }
            _ => return children(node).fold(NodeId::NONE, |_, inner| self.annotation(inner)),
        };
        self.out.node(item)
    }

    /// A string may be what `newer_typescript` has left of `import("a")`.
    fn literal_type(&mut self, node: Node<'t>) -> NodeId {
        let span = self.span(node);
        if !self.text[..span.start as usize].ends_with(b"import(") {
            return self.walk(node);
        }
        let module = self.module_named(children(node).next());
        if self.text[span.end as usize..].starts_with(b").") {
            self.state.imported_type = module;
            return self.out.node(Item::Null);
        }
        self.out.node(Item::Unary(Unary::TypeOf, module.unwrap_or_default()))
    }

    /// The operands of a chain of one operator, which nests to the left.
    fn flattened(&mut self, node: Node<'t>) -> List {
        let mut operands = Vec::new();
        let mut pending = vec![node];
        while let Some(next) = pending.pop() {
            if next.kind() == node.kind() {
                pending.extend(children(next))
            } else {
                operands.push(next)
            }
        }
        self.list(operands.into_iter().rev(), Self::annotation)
    }

    /// A type that stands for `annotation`, which is only near to what is written.
    fn approximately(&mut self, node: Node<'t>, annotation: NodeId) -> NodeId {
        let alias = self.declare(node, None, Form::Alias);
        self.out[alias].annotation = annotation;
        self.out[alias].flags = Flags::APPROXIMATE;
        self.out.node(Item::Declared(alias))
    }

    /// The condition is not evaluated, so the type is that of either branch.
    fn conditional_type(&mut self, node: Node<'t>) -> NodeId {
        self.annotation(field(node, "left"));
        let outer = self.out.enter_block();
        let outer_scope =
            std::mem::replace(&mut self.state.condition_scope, self.out.context.scope);
        self.annotation(field(node, "right"));
        self.state.condition_scope = outer_scope;
        let if_true = self.annotation(field(node, "consequence"));
        self.out.context = outer;
        let if_false = self.annotation(field(node, "alternative"));
        let branches = self.out.list(&[if_true, if_false]);
        let either = self.out.node(Item::Union(branches));
        self.approximately(node, either)
    }

    fn object_type(&mut self, node: Node<'t>) -> NodeId {
        let signature = children(node).next();
        let Some((signature, clause)) =
            signature.and_then(|first| Some((first, child(first, "mapped_type_clause")?)))
        else {
            let record = self.declare(node, None, Form::Interface);
            self.members(record, Some(node));
            return self.out.node(Item::Declared(record));
        };
        let keys = field(clause, "type");
        let source = keys
            .filter(|keys| keys.kind() == "index_type_query")
            .and_then(|keys| children(keys).next());
        let mapped = self.annotation(source.or(keys));
        let record = self.declare(node, None, Form::Interface);
        let outer = self.out.enter_header(record);
        self.declare(clause, field(clause, "name"), Form::TypeParameter);
        self.annotation(field(clause, "alias"));
        self.out.enter_body(record, ScopeKind::Members);
        let indexer = self.declare(signature, None, Form::Indexer);
        self.out[indexer].annotation = self.annotation(field(signature, "type"));
        self.out.context = outer;
        // `{ [K in keyof T]: ... }` has the members of `T`.
        if source.is_some() {
            self.approximately(node, mapped)
        } else {
            self.out.node(Item::Declared(record))
        }
    }
}
