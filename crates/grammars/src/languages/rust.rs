//! Rust.

use srcdex_syntax::Span;

use super::prelude::*;
use crate::recovery::keyword_kind;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[RULES],
    keywords: ITEMS,
    separator: "::",
    // `None` and `MAX` in a pattern are not new variables.
    is_variable: |name| !name.first().is_some_and(u8::is_ascii_uppercase),
    ..Grammar::new("rust", || tree_sitter_rust::LANGUAGE.into())
};

const RULES: &[(&str, Rule)] = &[
    ("line_comment block_comment shebang", Comment),
    ("string_literal raw_string_literal char_literal", Literal),
    ("function_item function_signature_item", Define(Kind::Function, NAME)),
    ("struct_item", Define(Kind::Struct, NAME)),
    ("union_item", Define(Kind::Union, NAME)),
    ("enum_item", Define(Kind::Enum, NAME)),
    ("enum_variant", Define(Kind::Enumerator, NAME)),
    ("trait_item", Define(Kind::Interface, NAME)),
    ("type_item associated_type", Define(Kind::Typedef, NAME)),
    ("mod_item", Define(Kind::Module, NAME)),
    ("macro_definition", Define(Kind::Macro, NAME)),
    ("field_declaration", Define(Kind::Field, NAME)),
    ("const_item", Define(Kind::Constant, NAME)),
    ("static_item", Define(Kind::Variable, NAME)),
    ("impl_item", Custom(implementation)),
    ("token_tree token_repetition", Custom(items_in_macro)),
    ("closure_expression", Closure),
    ("let_declaration let_condition for_expression match_arm", Bind(Kind::Local, Field("pattern"))),
    ("identifier shorthand_field_identifier", Name),
    ("parameter", Pattern(Field("pattern"))),
    ("match_pattern", Pattern(First)),
    (
        "tuple_pattern tuple_struct_pattern struct_pattern field_pattern slice_pattern or_pattern
         ref_pattern reference_pattern mut_pattern captured_pattern",
        Pattern(All),
    ),
];

const ITEMS: &[(&str, Kind)] = &[
    ("fn", Kind::Function),
    ("struct", Kind::Struct),
    ("union", Kind::Union),
    ("enum", Kind::Enum),
    ("trait", Kind::Interface),
    ("type", Kind::Typedef),
    ("mod", Kind::Module),
    ("macro", Kind::Macro),
];

/// An `impl` is named after its type, without path, arguments or `&`.
fn implementation<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let inner = |outer: &Node<'a>| {
        ["type", "name", "trait", "element"].iter().find_map(|field| Field(field).find(*outer))
    };
    let name = std::iter::successors(Field("type").find(node), inner).last();
    let name = name.filter(|name| matches!(name.kind(), "type_identifier" | "primitive_type"));
    outline.define(Kind::Implementation, name, node);
}

/// A macro's arguments and body are only tokens, but whole items often appear there.
fn items_in_macro<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let mut cursor = node.walk();
    let mut tokens = node.children(&mut cursor).filter(|token| !token.is_extra()).peekable();
    while let Some(keyword) = tokens.next() {
        let word = outline.text(keyword);
        let kind = match word {
            b"const" => Some(Kind::Constant),
            b"static" => Some(Kind::Variable),
            _ => keyword_kind(word, ITEMS),
        };
        let Some(kind) = kind else { continue };
        tokens.next_if(|next| matches!(outline.text(*next), b"mut" | b"ref"));
        let Some(name) = tokens.next_if(|next| next.kind() == "identifier") else { continue };
        // `*const T` and `&'static T` define nothing.
        let has_type = tokens.peek().is_some_and(|next| outline.text(*next) == b":");
        if matches!(kind, Kind::Constant | Kind::Variable) && !has_type {
            continue;
        }
        let last = tokens.find(|next| matches!(outline.text(*next), [b';'] | [b'{', ..]));
        let end = outline.span(last.unwrap_or(name)).end;
        outline.define_leaf(kind, name, Span { start: outline.span(keyword).start, end });
    }
}
