//! PHP, with the markup around it.

use super::prelude::*;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[RULES],
    keywords: &[
        ("function", Kind::Function),
        ("class", Kind::Class),
        ("interface", Kind::Interface),
        ("trait", Kind::Trait),
    ],
    separator: "\\",
    sigils: b"$",
    defines_by_assignment: true,
    ..Grammar::new("php", || tree_sitter_php::LANGUAGE_PHP.into())
};

const RULES: &[(&str, Rule)] = &[
    ("comment", Comment),
    ("string encapsed_string heredoc nowdoc shell_command_expression text", Literal),
    (
        "dynamic_variable_name member_access_expression nullsafe_member_access_expression
         subscript_expression member_call_expression nullsafe_member_call_expression
         scoped_call_expression scoped_property_access_expression",
        Interpolation,
    ),
    ("variable_name", NameOrInterpolation),
    ("namespace_definition", Package(Kind::Namespace, NAME)),
    ("namespace_use_clause", Define(Kind::Alias, Field("alias"))),
    ("class_declaration", Define(Kind::Class, NAME)),
    ("interface_declaration", Define(Kind::Interface, NAME)),
    ("trait_declaration", Define(Kind::Trait, NAME)),
    ("enum_declaration", Define(Kind::Enum, NAME)),
    ("enum_case", Define(Kind::Enumerator, NAME)),
    ("anonymous_class", Members),
    ("function_definition", Define(Kind::Function, NAME)),
    ("method_declaration", Define(Kind::Method, NAME)),
    ("const_element", Define(Kind::Constant, First)),
    ("property_element", Define(Kind::Field, NAME)),
    ("const_declaration property_declaration", Wrapper),
    ("property_promotion_parameter", Custom(promoted_parameter)),
    ("function_call_expression", Custom(call_of_define)),
    ("assignment_expression reference_assignment_expression", Custom(assignment)),
    ("foreach_statement", Custom(loop_variables)),
    ("static_variable_declaration catch_clause", Bind(Kind::Local, NAME)),
    ("named_label_statement", Define(Kind::Label, First)),
    ("anonymous_function arrow_function property_hook", Closure),
    ("simple_parameter variadic_parameter", Pattern(NAME)),
    ("list_literal pair by_ref", Pattern(All)),
];

/// `__construct(private $size)` defines a field.
fn promoted_parameter<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    outline.return_to_type();
    outline.bind_all(Kind::Field, NAME, node);
}

/// A constant that `define` makes is global wherever the call is.
fn call_of_define<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    if !matches!(outline.text_of(Field("function"), node), b"define" | b"\\define") {
        return;
    }
    let name = Field("arguments").find(node).and_then(|list| First.find(First.find(list)?));
    if let Some(name) = name.filter(|name| matches!(name.kind(), "string" | "encapsed_string"))
        && name.named_child_count() == 1
    {
        outline.define_global(Kind::Constant, name);
    }
}

fn assignment<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let is_closure = |right: &Node| matches!(right.kind(), "anonymous_function" | "arrow_function");
    let closure = Field("right").find(node).filter(is_closure);
    match (Field("left").find(node).filter(|left| left.kind() == "variable_name"), closure) {
        (Some(name), Some(closure)) => outline.define(Kind::Function, Some(name), closure),
        _ => outline.bind_all(Kind::Variable, Field("left"), node),
    }
}

/// The first child is what the loop goes over.
fn loop_variables<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    if let Some(pattern) = All.find_all(node).nth(1) {
        outline.bind(Kind::Local, pattern, outline.span(pattern));
    }
}
