//! C#.

use srcdex_syntax::Span;

use super::prelude::*;
use crate::recovery::leading_word;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[RULES],
    keywords: &[
        ("class", Kind::Class),
        ("struct", Kind::Struct),
        ("interface", Kind::Interface),
        ("enum", Kind::Enum),
    ],
    sigils: b"@",
    preprocess: |input| {
        unwrap_extension_blocks(input);
        flatten_conditionals(input)
    },
    ..Grammar::new("csharp", || tree_sitter_c_sharp::LANGUAGE.into())
};

const RULES: &[(&str, Rule)] = &[
    ("comment shebang_directive", Comment),
    (
        "string_literal verbatim_string_literal raw_string_literal character_literal
         interpolated_string_expression interpolation_format_clause",
        Literal,
    ),
    ("interpolation", Interpolation),
    ("preproc_define", Custom(preprocessor_symbol)),
    ("namespace_declaration file_scoped_namespace_declaration", Package(Kind::Namespace, NAME)),
    ("class_declaration", Custom(|outline, node| class(outline, Kind::Class, node))),
    ("struct_declaration", Custom(|outline, node| class(outline, Kind::Struct, node))),
    ("record_declaration", Custom(|outline, node| class(outline, Kind::Record, node))),
    ("interface_declaration", Define(Kind::Interface, NAME)),
    ("enum_declaration", Define(Kind::Enum, NAME)),
    ("enum_member_declaration", Define(Kind::Enumerator, NAME)),
    ("delegate_declaration using_directive", Define(Kind::Typedef, NAME)),
    ("method_declaration constructor_declaration", Define(Kind::Method, NAME)),
    ("destructor_declaration", Custom(special_method)),
    ("operator_declaration conversion_operator_declaration", Custom(special_method)),
    ("local_function_statement", Define(Kind::Function, NAME)),
    ("property_declaration", Define(Kind::Property, NAME)),
    ("event_declaration", Define(Kind::Event, NAME)),
    ("variable_declaration", Custom(variables)),
    ("field_declaration event_field_declaration local_declaration_statement", Wrapper),
    ("foreach_statement", Bind(Kind::Local, Field("left"))),
    (
        "catch_declaration declaration_expression declaration_pattern recursive_pattern var_pattern
         from_clause",
        Bind(Kind::Local, NAME),
    ),
    ("let_clause", Bind(Kind::Local, First)),
    ("labeled_statement", Define(Kind::Label, First)),
    ("lambda_expression anonymous_method_expression indexer_declaration", Closure),
    ("identifier implicit_parameter", Name),
    ("parameter", Pattern(NAME)),
    ("variable_declarator", Pattern(First)),
    ("tuple_pattern parenthesized_variable_designation parameter_list", Pattern(All)),
];

const MAX_CONDITIONAL_DEPTH: usize = 64;

fn preprocessor_symbol<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    if let Some(argument) = First.find(node)
        && let Some(name) = leading_word(outline.text(argument))
    {
        let name = Span::new(argument.start_byte(), argument.start_byte() + name.len());
        outline.define_spelled(Kind::Macro, name, None, node);
    }
}

/// The parameters of a record are its properties.
fn class<'a>(outline: &mut Outline<'a>, kind: Kind, node: Node<'a>) {
    outline.define(kind, NAME.find(node), node);
    let parameters = if kind == Kind::Record { Kind::Property } else { Kind::Argument };
    outline.bind_all(parameters, Child("parameter_list"), node);
}

/// A destructor or an operator, whose name starts at the token `~` or `operator`.
fn special_method<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let prefix = if node.kind() == "destructor_declaration" { "~" } else { "operator " };
    let last = ["name", "operator", "type"].iter().find_map(|field| Field(field).find(node));
    let (Some(first), Some(last)) = (token(node, prefix.trim_end()), last) else { return };
    let start = outline.span(first).start;
    let name = Span { start, end: outline.span(last).end.max(start) };
    let spelling = [prefix, &String::from_utf8_lossy(outline.text(last))].concat();
    outline.define_spelled(Kind::Method, name, Some(spelling.into()), node);
}

fn variables<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let kind = match outline.ancestors().next().map(|parent| parent.kind()) {
        Some("field_declaration") => Kind::Field,
        Some("event_field_declaration") => Kind::Event,
        _ => Kind::Local,
    };
    outline.bind_all(kind, Child("variable_declarator"), node);
}

/// The grammar lacks C# 14's `extension(T value) { ... }`, so its members are left to the class.
fn unwrap_extension_blocks(input: &mut [u8]) {
    let mut at = 0;
    while let Some(offset) = memchr::memmem::find(&input[at..], b"extension") {
        let start = at + offset;
        at = start + "extension".len();
        let before = input[..start].iter().rev().take(256).find(|byte| !b" \t".contains(byte));
        if !matches!(before, Some(b'\n')) || !matches!(input.get(at), Some(b'(' | b'<')) {
            continue;
        }
        let Some(length) = input[at..].iter().position(|byte| b"{;".contains(byte)) else { return };
        let open = at + length;
        at = open;
        if input[open] == b';' {
            continue;
        }
        let mut depth = 0;
        let closes = |byte: &u8| {
            depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
            depth == 0
        };
        let Some(length) = input[open..].iter().position(closes) else { return };
        at = open + length;
        input[start..=open].fill(b' ');
        input[at] = b' ';
    }
}

/// The grammar accepts `#if` only around whole declarations and statements, so the directives are
/// blanked. If several branches start the same construct, only the first is kept. The heads of a
/// method are all kept, as declarations without bodies.
fn flatten_conditionals(input: &mut [u8]) -> Option<()> {
    // For each open `#if`, where the branches to drop start.
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut start = 0;
    let mut last_code = b';';
    let mut is_method_head = false;
    while let Some(length) = memchr::memchr(b'\n', &input[start..]) {
        let line = &input[start..start + length];
        let code = &line[..memchr::memmem::find(line, b"//").unwrap_or(length)];
        let mut blank = start..start + code.len();
        let directive = code.trim_ascii().strip_prefix(b"#");
        match directive.map(|rest| leading_word(rest.trim_ascii_start()).unwrap_or_default()) {
            Some(b"if") => {
                // The bound keeps the blanking linear.
                if open.len() < MAX_CONDITIONAL_DEPTH {
                    open.push(None);
                }
                last_code = b';';
            }
            Some(b"else" | b"elif") => {
                let is_branch_complete = matches!(last_code, b';' | b'}' | b']');
                if is_method_head && last_code == b')' {
                    input[blank.start] = b';';
                    blank.start += 1;
                } else if !is_branch_complete && let Some(from) = open.last_mut() {
                    from.get_or_insert(start);
                }
            }
            Some(b"endif") => blank.start = open.pop().flatten().unwrap_or(start),
            Some(_) => blank.end = start,
            None => {
                last_code = code.trim_ascii().last().copied().unwrap_or(last_code);
                let first_word = leading_word(code.trim_ascii_start()).unwrap_or_default();
                is_method_head =
                    matches!(first_word, b"public" | b"private" | b"protected" | b"internal");
                blank.end = start;
            }
        }
        input[blank].fill(b' ');
        start += length + 1;
    }
    Some(())
}
