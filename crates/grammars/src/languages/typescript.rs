//! TypeScript, and TSX.

use super::javascript::{JSX, SHARED, dialect, field, key, method};
use super::prelude::*;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[SHARED, RULES],
    ..dialect("typescript", || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into())
};

pub(super) const TSX: Grammar = Grammar {
    rules: &[SHARED, JSX, RULES],
    ..dialect("tsx", || tree_sitter_typescript::LANGUAGE_TSX.into())
};

const RULES: &[(&str, Rule)] = &[
    ("template_literal_type", Literal),
    ("template_type", Interpolation),
    ("function_signature", Define(Kind::Function, NAME)),
    ("abstract_class_declaration", Define(Kind::Class, NAME)),
    ("interface_declaration", Define(Kind::Interface, NAME)),
    ("type_alias_declaration", Define(Kind::Alias, NAME)),
    ("enum_declaration", Define(Kind::Enum, NAME)),
    ("enum_body", Custom(enumerators)),
    ("internal_module module", Define(Kind::Namespace, NAME)),
    ("method_signature abstract_method_signature", Custom(method)),
    (
        "construct_signature",
        Custom(|outline, node| outline.define(Kind::Method, token(node, "new"), node)),
    ),
    ("method_definition", Custom(method_or_constructor)),
    ("public_field_definition", Custom(field)),
    ("property_signature", Custom(|outline, node| outline.define(Kind::Property, key(node), node))),
    ("ambient_declaration", Wrapper),
    ("required_parameter optional_parameter", Pattern(Field("pattern"))),
];

fn enumerators<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    for member in All.find_all(node).filter(|member| !member.is_error()) {
        let name = NAME.find(member).unwrap_or(member);
        outline.define_leaf(Kind::Enumerator, name, outline.span(member));
    }
}

/// `constructor(private size: number)` defines a field.
fn method_or_constructor<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let is_constructor = outline.text_of(NAME, node) == b"constructor";
    let list = if is_constructor { Field("parameters").find(node) } else { None };
    for parameter in list.into_iter().flat_map(|list| All.find_all(list)) {
        let modifier = Child("accessibility_modifier").find(parameter);
        if modifier.or_else(|| token(parameter, "readonly")).is_some() {
            outline.bind(Kind::Field, parameter, outline.span(parameter));
        }
    }
    method(outline, node);
}
