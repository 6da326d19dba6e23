//! JavaScript with JSX, and what TypeScript shares with it.

use super::prelude::*;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[SHARED, JSX, &[("field_definition", Custom(field))]],
    ..dialect("javascript", || tree_sitter_javascript::LANGUAGE.into())
};

pub(super) const fn dialect(
    name: &'static str,
    language: fn() -> tree_sitter::Language,
) -> Grammar {
    Grammar {
        parameters: &[Field("parameters"), Field("parameter")],
        keywords: &[
            ("function", Kind::Function),
            ("class", Kind::Class),
            ("interface", Kind::Interface),
        ],
        sigils: b"#",
        is_variable: |_| true,
        ..Grammar::new(name, language)
    }
}

pub(super) const JSX: &[(&str, Rule)] = &[("jsx_text html_character_reference", Literal)];

pub(super) const SHARED: &[(&str, Rule)] = &[
    ("comment html_comment hash_bang_line", Comment),
    ("string template_string regex", Literal),
    ("template_substitution", Interpolation),
    ("function_declaration function_expression", Define(Kind::Function, NAME)),
    ("generator_function_declaration generator_function", Define(Kind::Generator, NAME)),
    ("class_declaration class", Define(Kind::Class, NAME)),
    ("method_definition", Custom(method)),
    ("variable_declarator", Custom(variable)),
    ("assignment_expression", Custom(assignment)),
    ("pair", Custom(pair)),
    ("for_in_statement", Custom(loop_variable)),
    ("catch_clause", Bind(Kind::Local, Field("parameter"))),
    ("labeled_statement", Define(Kind::Label, Field("label"))),
    ("arrow_function class_static_block", Closure),
    ("export_statement lexical_declaration variable_declaration", Wrapper),
    ("identifier shorthand_property_identifier_pattern", Name),
    ("assignment_pattern object_assignment_pattern", Pattern(Field("left"))),
    ("pair_pattern", Pattern(Field("value"))),
    ("object_pattern array_pattern rest_pattern", Pattern(All)),
];

/// The keys of objects nested more deeply than this are data, not definitions.
const MAX_OBJECT_DEPTH: usize = 6;

/// The function or class in the `field` of `node`, which gives its kind to the name it is bound to.
fn function_or_class<'a>(field: &'static str, node: Node<'a>) -> Option<(Kind, Node<'a>)> {
    let mut value = Field(field).find(node)?;
    // Four steps reach the function in `a = b = (function () {})`.
    for _ in 0..4 {
        value = match value.kind() {
            "function_expression" | "arrow_function" => return Some((Kind::Function, value)),
            "generator_function" => return Some((Kind::Generator, value)),
            "class" => return Some((Kind::Class, value)),
            "parenthesized_expression" | "as_expression" | "satisfies_expression" => {
                First.find(value)?
            }
            "assignment_expression" => Field("right").find(value)?,
            _ => return None,
        };
    }
    None
}

/// The name of a member, unless it is computed.
pub(super) fn key(node: Node<'_>) -> Option<Node<'_>> {
    let key = ["name", "key", "property"].iter().find_map(|field| Field(field).find(node));
    key.filter(|key| !matches!(key.kind(), "computed_property_name" | "number"))
}

pub(super) fn method<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let kind = if token(node, "*").is_some() { Kind::Generator } else { Kind::Method };
    outline.define(kind, NAME.find(node), node);
}

pub(super) fn field<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    member(outline, Some(Kind::Field), node);
}

/// Data in an object is a definition only where the object has a name outside every function.
fn pair<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let literal_kinds = ["object", "pair", "as_expression", "satisfies_expression"];
    let naming_kinds = ["variable_declarator", "assignment_expression", "export_statement"];
    let is_listed = outline.scope_kind() != ScopeKind::Function
        && (outline.ancestors().take(2 * MAX_OBJECT_DEPTH).map(|outer| outer.kind()))
            .find(|kind| !literal_kinds.contains(kind))
            .is_some_and(|kind| naming_kinds.contains(&kind));
    member(outline, is_listed.then_some(Kind::Property), node);
    if let Some(key) = key(node)
        && is_listed
        && has_object("value", node)
    {
        outline.open_named(key, Kind::Property);
    }
}

fn has_object(field: &'static str, node: Node) -> bool {
    Field(field).find(node).is_some_and(|value| value.kind() == "object")
}

/// Defines a method, or else something of the kind `data`.
fn member<'a>(outline: &mut Outline<'a>, data: Option<Kind>, node: Node<'a>) {
    match (function_or_class("value", node), data) {
        (Some((Kind::Function, value)), _) => outline.define(Kind::Method, key(node), value),
        (Some((kind, value)), _) => outline.define(kind, key(node), value),
        (None, Some(kind)) => outline.define(kind, key(node), node),
        (None, None) => {}
    }
}

fn variable<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let name = NAME.find(node).filter(|name| name.kind() == "identifier");
    if let (Some(_), Some((kind, value))) = (name, function_or_class("value", node)) {
        return outline.define(kind, name, value);
    }
    let declaration = outline.ancestors().next();
    let is_constant = declaration.is_some_and(|parent| outline.text(parent).starts_with(b"const"));
    let kind = if is_constant { Kind::Constant } else { Kind::Variable };
    outline.bind_all(kind, NAME, node);
    if let Some(name) = name
        && has_object("value", node)
    {
        outline.open_named(name, kind);
    }
}

fn assignment<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let Some(left) = Field("left").find(node) else { return };
    let value = function_or_class("right", node);
    if let (Some((kind, value)), "identifier") = (value, left.kind()) {
        return outline.define(kind, Some(left), value);
    }
    let quoted = || Field("index").find(left).filter(|index| index.kind() == "string");
    let Some(name) = Field("property").find(left).or_else(quoted) else { return };
    let object = outline.text_of(Field("object"), left);
    let class = object.strip_suffix(b".prototype");
    let is_export = matches!(object, b"exports" | b"module.exports");
    match (object, outline.text(name), value) {
        (b"module", b"exports", _) => {}
        (_, b"prototype", _) => open_path(outline, object),
        (b"this", _, None) => outline.assign_field(name),
        (_, _, Some((kind, value))) => {
            let is_method = kind == Kind::Function && (class.is_some() || object == b"this");
            if object == b"this" {
                outline.return_to_type();
            } else if !is_export {
                open_path(outline, class.unwrap_or(object));
            }
            outline.define(if is_method { Kind::Method } else { kind }, Some(name), value);
        }
        _ if is_export => outline.define_leaf(Kind::Variable, name, outline.extent()),
        _ if class.is_some()
            || outline.scope_kind() == ScopeKind::Top && has_object("right", node) =>
        {
            open_path(outline, class.unwrap_or(object));
            outline.define_leaf(Kind::Property, name, outline.extent());
            outline.open_named(name, Kind::Property);
        }
        _ => {}
    }
}

/// Makes `path` the container, if it is no more than names and dots.
fn open_path(outline: &mut Outline, path: &[u8]) {
    let is_plain =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_$.".contains(byte) || *byte > 0x7f;
    if path.iter().all(is_plain) {
        outline.open_container(path, None);
    }
}

fn loop_variable<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    if Field("kind").find(node).is_some() {
        outline.bind_all(Kind::Local, Field("left"), node);
    }
}
