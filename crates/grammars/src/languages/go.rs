//! Go.

use super::prelude::*;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[RULES],
    keywords: &[("func", Kind::Function), ("type", Kind::Type)],
    ..Grammar::new("go", || tree_sitter_go::LANGUAGE.into())
};

const RULES: &[(&str, Rule)] = &[
    ("comment", Comment),
    ("interpreted_string_literal raw_string_literal rune_literal", Literal),
    ("package_clause", Package(Kind::Package, First)),
    ("function_declaration", Custom(function)),
    ("method_declaration", Custom(method)),
    ("method_elem", Define(Kind::Method, NAME)),
    ("type_spec", Custom(named_type)),
    ("type_alias", Define(Kind::Alias, NAME)),
    ("field_declaration", Custom(field)),
    ("const_spec", Bind(Kind::Constant, NAME)),
    ("var_spec", Bind(Kind::Variable, NAME)),
    ("labeled_statement", Define(Kind::Label, Field("label"))),
    ("func_literal", Closure),
    ("short_var_declaration range_clause receive_statement", Custom(short_declaration)),
    ("type_switch_statement", Bind(Kind::Local, Field("alias"))),
    ("identifier field_identifier", Name),
    ("parameter_declaration variadic_parameter_declaration", Pattern(NAME)),
    ("expression_list parameter_list", Pattern(All)),
];

fn function<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    outline.define(Kind::Function, NAME.find(node), node);
    named_results(outline, node);
}

fn method<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let receiver = Field("receiver").find(node).and_then(|list| First.find(list));
    if let Some(owner) = receiver.and_then(type_name) {
        outline.open_container(outline.text(owner), None);
    }
    outline.define(Kind::Method, NAME.find(node), node);
    if let Some(receiver) = receiver {
        outline.bind(Kind::Argument, receiver, outline.span(receiver));
    }
    named_results(outline, node);
}

fn named_results<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let has_body = Field("body").find(node).is_some();
    if has_body && let Some(results) = Field("result").find(node) {
        outline.bind(Kind::Local, results, outline.span(results));
    }
}

fn named_type<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let kind = match Field("type").find(node).map(|underlying| underlying.kind()) {
        Some("struct_type") => Kind::Struct,
        Some("interface_type") => Kind::Interface,
        _ => Kind::Type,
    };
    outline.define(kind, NAME.find(node), node);
}

/// An embedded field is named after its type.
fn field<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    match NAME.find(node) {
        Some(_) => outline.bind_all(Kind::Member, NAME, node),
        None => outline.define(Kind::Member, type_name(node), node),
    }
}

fn short_declaration<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    if token(node, ":=").is_some() {
        outline.bind_all(Kind::Local, Field("left"), node);
    }
}

/// `T` in a declaration whose type is `*pkg.T[U]`.
fn type_name(declaration: Node<'_>) -> Option<Node<'_>> {
    let mut node = Field("type").find(declaration)?;
    while node.kind() != "type_identifier" {
        node = NAME.find(node).or_else(|| First.find(node))?;
    }
    Some(node)
}
