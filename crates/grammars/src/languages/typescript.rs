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

/// An open bracket, while Flow's casts are looked for.
struct Bracket {
    may_be_cast: bool,
    /// The first colon directly in it.
    colon: Option<usize>,
}

/// Makes Flow's types read as TypeScript's: `{| a |}` becomes an object, and `(a: T)` a plain value.
pub(crate) fn disguise_flow(input: &mut [u8]) {
    let mut open: Vec<Bracket> = Vec::new();
    let mut follows_operand = false;
    for at in 0..input.len() {
        let byte = input[at];
        match (byte, open.last_mut()) {
            (b'|', _) if input[..at].ends_with(b"{") || input.get(at + 1) == Some(&b'}') => {
                input[at] = b' '
            }
            (b'(' | b'[' | b'{', _) => {
                let is_grouping = !follows_operand || input[..at].ends_with(b"return ");
                open.push(Bracket { may_be_cast: byte == b'(' && is_grouping, colon: None });
            }
            (b'?' | b',', Some(bracket)) if bracket.colon.is_none() => bracket.may_be_cast = false,
            (b':', Some(bracket)) => _ = bracket.colon.get_or_insert(at),
            (b')' | b']' | b'}', Some(_)) => {
                let next = input[at + 1..].iter().take(8).find(|byte| **byte != b' ');
                let is_parameters = matches!(next, Some(b'=' | b':' | b'{'));
                let cast = open.pop().filter(|bracket| bracket.may_be_cast && !is_parameters);
                if let Some(colon) = cast.and_then(|cast| cast.colon) {
                    input[colon..at].fill(b' ');
                }
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            follows_operand = byte.is_ascii_alphanumeric() || b"_$>)]".contains(&byte);
        }
    }
}
