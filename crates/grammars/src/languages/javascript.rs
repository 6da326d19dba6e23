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
        introducers: &[
            ("function", Kind::Function),
            ("class", Kind::Class),
            ("interface", Kind::Interface),
        ],
        sigils: b"#",
        ..Grammar::new(name, language)
    }
}

pub(super) const JSX: &[(&str, Rule)] = &[("jsx_text html_character_reference", Literal)];

pub(super) const SHARED: &[(&str, Rule)] = &[
    ("comment html_comment hash_bang_line", Comment),
    ("string template_string regex", Literal),
    ("template_substitution", Hole),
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

/// The function or class in the `field` of `node`, which gives its kind to the name it is bound to.
fn definable<'a>(field: &'static str, node: Node<'a>) -> Option<(Kind, Node<'a>)> {
    let mut value = Field(field).one(node)?;
    // Far enough for `a = b = (function () {})`.
    for _ in 0..4 {
        value = match value.kind() {
            "function_expression" | "arrow_function" => return Some((Kind::Function, value)),
            "generator_function" => return Some((Kind::Generator, value)),
            "class" => return Some((Kind::Class, value)),
            "parenthesized_expression" | "as_expression" | "satisfies_expression" => {
                First.one(value)?
            }
            "assignment_expression" => Field("right").one(value)?,
            _ => return None,
        };
    }
    None
}

/// The name of a member, unless it is computed.
pub(super) fn key(node: Node<'_>) -> Option<Node<'_>> {
    let key = ["name", "key", "property"].iter().find_map(|field| Field(field).one(node));
    key.filter(|key| !matches!(key.kind(), "computed_property_name" | "number"))
}

pub(super) fn method<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let kind = if token(node, "*").is_some() { Kind::Generator } else { Kind::Method };
    outline.define(kind, key(node), node);
}

pub(super) fn field<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    member(outline, Some(Kind::Field), node);
}

/// Data in an object is a definition only where the object has a name outside every function.
fn pair<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let holder = outline.ancestors().nth(1).map_or("", |holder| holder.kind());
    let is_named =
        matches!(holder, "variable_declarator" | "assignment_expression" | "export_statement");
    let is_listed = is_named && outline.place() != Place::Function;
    member(outline, is_listed.then_some(Kind::Property), node);
}

/// Defines a method, or else something of the kind `data`.
fn member<'a>(outline: &mut Outline<'a>, data: Option<Kind>, node: Node<'a>) {
    match (definable("value", node), data) {
        (Some((Kind::Function, value)), _) => outline.define(Kind::Method, key(node), value),
        (Some((kind, value)), _) => outline.define(kind, key(node), value),
        (None, Some(kind)) => outline.define(kind, key(node), node),
        (None, None) => {}
    }
}

fn variable<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let name = NAME.one(node).filter(|name| name.kind() == "identifier");
    if let (Some(_), Some((kind, value))) = (name, definable("value", node)) {
        return outline.define(kind, name, value);
    }
    let is_constant =
        outline.ancestors().next().is_some_and(|all| outline.text(all).starts_with(b"const"));
    let kind = if is_constant { Kind::Constant } else { Kind::Variable };
    outline.bind_all(kind, NAME, node);
    if let Some(name) = name
        && Field("value").one(node).is_some_and(|value| value.kind() == "object")
    {
        outline.open(outline.text(name), Some(kind));
    }
}

fn assignment<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let Some(left) = Field("left").one(node) else { return };
    let value = definable("right", node);
    if let (Some((kind, value)), "identifier") = (value, left.kind()) {
        return outline.define(kind, Some(left), value);
    }
    let Some(name) = Field("property").one(left) else { return };
    let object = outline.text_of(Field("object"), left);
    let Some((mut kind, value)) = value else {
        match object {
            b"this" => outline.assign_field(name),
            b"exports" | b"module.exports" => {
                outline.mention(Kind::Variable, name, outline.extent())
            }
            _ if outline.text(name) == b"prototype" => open_path(outline, object),
            _ => {}
        }
        return;
    };
    let class = object.strip_suffix(b".prototype");
    if kind == Kind::Function && (class.is_some() || object == b"this") {
        kind = Kind::Method;
    }
    match object {
        b"this" => _ = outline.return_to_type(),
        b"module" if outline.text(name) == b"exports" => return,
        b"exports" | b"module.exports" => {}
        _ => open_path(outline, class.unwrap_or(object)),
    }
    outline.define(kind, Some(name), value);
}

/// Makes `path` the container, if it is no more than names and dots.
fn open_path(outline: &mut Outline, path: &[u8]) {
    let is_plain =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_$.".contains(byte) || *byte > 0x7f;
    if path.iter().all(is_plain) {
        outline.open(path, None);
    }
}

fn loop_variable<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    if Field("kind").one(node).is_some() {
        outline.bind_all(Kind::Local, Field("left"), node);
    }
}
