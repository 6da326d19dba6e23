//! Java.

use super::prelude::*;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[RULES],
    keywords: &[("class", Kind::Class), ("interface", Kind::Interface), ("enum", Kind::Enum)],
    ..Grammar::new("java", || tree_sitter_java::LANGUAGE.into())
};

const RULES: &[(&str, Rule)] = &[
    ("line_comment block_comment", Comment),
    ("string_literal character_literal", Literal),
    ("string_interpolation", Interpolation),
    ("package_declaration", Custom(package)),
    ("module_declaration", Define(Kind::Module, NAME)),
    ("class_declaration", Define(Kind::Class, NAME)),
    ("interface_declaration", Define(Kind::Interface, NAME)),
    ("enum_declaration", Define(Kind::Enum, NAME)),
    ("annotation_type_declaration", Define(Kind::Annotation, NAME)),
    ("record_declaration", Custom(record)),
    ("enum_constant", Define(Kind::EnumConstant, NAME)),
    (
        "method_declaration constructor_declaration compact_constructor_declaration
         annotation_type_element_declaration",
        Define(Kind::Method, NAME),
    ),
    ("field_declaration constant_declaration", Bind(Kind::Field, Field("declarator"))),
    ("local_variable_declaration", Bind(Kind::Local, Field("declarator"))),
    (
        "enhanced_for_statement resource catch_formal_parameter instanceof_expression",
        Bind(Kind::Local, NAME),
    ),
    ("type_pattern record_pattern_component", Bind(Kind::Local, Child("identifier"))),
    ("labeled_statement", Define(Kind::Label, First)),
    ("lambda_expression", Closure),
    ("identifier", Name),
    ("variable_declarator formal_parameter", Pattern(NAME)),
    ("spread_parameter formal_parameters", Pattern(All)),
];

/// Annotations may come before the name.
fn package<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    outline.package(Kind::Package, All.find_all(node).last(), node);
}

fn record<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    outline.define(Kind::Record, NAME.find(node), node);
    outline.bind_all(Kind::Field, Field("parameters"), node);
}
