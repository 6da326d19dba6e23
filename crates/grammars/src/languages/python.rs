//! Python.

use std::collections::HashSet;

use super::prelude::*;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[RULES],
    keywords: &[("def", Kind::Function), ("class", Kind::Class)],
    is_variable: |_| true,
    defines_by_assignment: true,
    preprocess: |input| has_few_indents(input).then_some(()),
    ..Grammar::new("python", || tree_sitter_python::LANGUAGE.into())
};

const RULES: &[(&str, Rule)] = &[
    ("comment", Comment),
    ("string format_specifier type_conversion", Literal),
    ("interpolation format_expression", Interpolation),
    ("function_definition", Define(Kind::Function, NAME)),
    ("class_definition", Define(Kind::Class, NAME)),
    ("decorated_definition", Wrapper),
    ("type_alias_statement", Custom(type_alias)),
    ("assignment", Custom(assignment)),
    ("for_statement", Bind(Kind::Variable, Field("left"))),
    ("for_in_clause", Bind(Kind::Local, Field("left"))),
    ("named_expression", Bind(Kind::Variable, NAME)),
    ("as_pattern", Bind(Kind::Variable, Field("alias"))),
    ("lambda", Closure),
    ("identifier", Name),
    ("default_parameter typed_default_parameter", Pattern(NAME)),
    ("typed_parameter", Pattern(First)),
    (
        "pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern
         as_pattern_target tuple list",
        Pattern(All),
    ),
];

/// With more open blocks than this, the grammar's scanner can overrun its state and abort.
const MAX_INDENTS: usize = 380;

fn assignment<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let Some(left) = Field("left").find(node) else { return };
    let lambda = Field("right").find(node).filter(|right| right.kind() == "lambda");
    if let Some(lambda) = lambda
        && left.kind() == "identifier"
    {
        return outline.define(Kind::Function, Some(left), lambda);
    }
    outline.bind(Kind::Variable, left, outline.extent());
    let targets = (left.kind() == "pattern_list").then(|| All.find_all(left));
    for target in targets.into_iter().flatten().chain([left]) {
        if let Some(attribute) = Field("attribute").find(target)
            && outline.text_of(Field("object"), target) == b"self"
        {
            outline.assign_field(attribute);
        }
    }
}

fn type_alias<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let name = std::iter::successors(Field("left").find(node), |outer| First.find(*outer)).last();
    outline.define(Kind::Alias, name, node);
}

/// Bounds the open blocks by the number of distinct indent widths.
fn has_few_indents(input: &[u8]) -> bool {
    let width = |line: &[u8]| {
        let indent = &line[..line.len() - line.trim_ascii_start().len()];
        indent.iter().map(|byte| if *byte == b'\t' { 8 } else { 1 }).sum::<usize>()
    };
    input.split(|byte| *byte == b'\n').map(width).collect::<HashSet<_>>().len() <= MAX_INDENTS
}
