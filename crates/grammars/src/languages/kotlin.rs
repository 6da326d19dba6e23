//! Kotlin.

use std::ops::Range;

use super::prelude::*;
use crate::recovery::leading_word;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[RULES],
    parameters: &[Child("function_value_parameters"), Child("lambda_parameters")],
    // A default value is a sibling of its parameter.
    parameter: Except("identifier"),
    body: Child("function_body"),
    keywords: &[
        ("class", Kind::Class),
        ("interface", Kind::Interface),
        ("object", Kind::Object),
        ("fun", Kind::Function),
    ],
    interpolation_in: name_after_dollar,
    preprocess: |input| {
        hide_new_syntax(input);
        break_before_braces(input);
        disguise_soft_keywords(input);
        Some(())
    },
    ..Grammar::new("kotlin", || tree_sitter_kotlin_ng::LANGUAGE.into())
};

const RULES: &[(&str, Rule)] = &[
    ("line_comment block_comment shebang", Comment),
    ("string_literal multiline_string_literal character_literal", Literal),
    ("interpolation", Interpolation),
    ("package_header", Package(Kind::Package, Child("qualified_identifier"))),
    ("class_declaration", Custom(class)),
    ("object_declaration", Define(Kind::Object, NAME)),
    ("companion_object", Custom(companion)),
    ("type_alias", Define(Kind::Alias, Field("type"))),
    ("enum_entry", Define(Kind::EnumConstant, Child("identifier"))),
    ("function_declaration", Define(Kind::Function, NAME)),
    ("property_declaration", Custom(property)),
    ("class_parameter", Custom(class_parameter)),
    ("object_literal", Members),
    ("lambda_literal anonymous_function secondary_constructor anonymous_initializer", Closure),
    ("getter setter", Closure),
    ("for_statement when_subject", Custom(|outline, node| variables(outline, Kind::Local, node))),
    ("catch_block", Bind(Kind::Local, Child("identifier"))),
    ("variable_declaration parameter", Pattern(Child("identifier"))),
    ("multi_variable_declaration", Pattern(All)),
    ("identifier", Name),
];

fn class<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let kind = match token(node, "interface") {
        Some(_) => Kind::Interface,
        None if has_modifier(outline, node, b"enum") => Kind::Enum,
        None if has_modifier(outline, node, b"annotation") => Kind::Annotation,
        None => Kind::Class,
    };
    outline.define(kind, NAME.find(node), node);
}

/// The members of a companion without a name count as its class's, which is how they are called.
fn companion<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    match (NAME.find(node), token(node, "companion")) {
        (None, Some(keyword)) => outline.define_implicit(Kind::Object, "Companion", keyword),
        (name, _) => outline.define(Kind::Object, name, node),
    }
}

fn has_modifier(outline: &Outline, node: Node, modifier: &[u8]) -> bool {
    let list = Child("modifiers").find(node);
    list.is_some_and(|list| All.find_all(list).any(|child| outline.text(child) == modifier))
}

fn property<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let kind = match outline.scope_kind() {
        ScopeKind::Type if !has_modifier(outline, node, b"const") => Kind::Property,
        _ if token(node, "val").is_some() => Kind::Constant,
        _ => Kind::Variable,
    };
    variables(outline, kind, node);
}

fn variables<'a>(outline: &mut Outline<'a>, kind: Kind, node: Node<'a>) {
    outline.bind_all(kind, Child("variable_declaration"), node);
    outline.bind_all(kind, Child("multi_variable_declaration"), node);
}

fn class_parameter<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let is_property = token(node, "val").or_else(|| token(node, "var")).is_some();
    let kind = if is_property { Kind::Property } else { Kind::Argument };
    outline.define(kind, Child("identifier").find(node), node);
}

/// In a string of one line, the grammar reads `$name` as two pieces of text.
fn name_after_dollar(node: Node, text: &[u8]) -> Option<Range<usize>> {
    text.get(node.byte_range()).filter(|piece| *piece == b"$")?;
    let name = leading_word(&text[node.end_byte()..])?;
    Some(node.start_byte()..node.end_byte() + name.len())
}

/// Blanks what Kotlin 2.2 has added: context parameters, the guards of `when`, and the dollars
/// that are plain text in a `$$"..."` string.
fn hide_new_syntax(input: &mut [u8]) {
    let find = |text: &[u8], needle: &str| memchr::memmem::find(text, needle.as_bytes());
    let mut at = 0;
    while let Some(offset) = find(&input[at..], "$$\"") {
        let start = at + offset;
        let quote = if input[start + 2..].starts_with(b"\"\"\"") { "\"\"\"" } else { "\"" };
        let content = start + 2 + quote.len();
        at = find(&input[content..], quote).map_or(input.len(), |length| content + length);
        input[start..start + 2].fill(b' ');
        let mut follows_dollar = false;
        for index in content..at {
            let is_dollar = input[index] == b'$';
            if is_dollar && (!follows_dollar || input.get(index + 1) == Some(&b'$')) {
                input[index] = b' ';
            }
            follows_dollar = is_dollar;
        }
    }
    for line in input.split_mut(|byte| *byte == b'\n') {
        let indent = line.len() - line.trim_ascii_start().len();
        let code = &line[indent..];
        let is_branch =
            code.starts_with(b"is ") || code.starts_with(b"!is ") || code.starts_with(b"else if ");
        let hidden = match (find(code, " if "), find(code, " ->")) {
            _ if code.starts_with(b"context(") && find(code, ":").is_some() => {
                find(code, ")").map(|close| 0..close + 1)
            }
            (Some(guard), Some(arrow)) if is_branch && guard < arrow && code[guard + 4] != b'(' => {
                Some(guard..arrow)
            }
            _ => None,
        };
        line[indent..][hidden.unwrap_or_default()].fill(b' ');
    }
}

/// The grammar wants a line's end after a class's last member: it rejects `class A { val b = 1 }`.
fn break_before_braces(input: &mut [u8]) {
    for line in input.split_mut(|byte| *byte == b'\n') {
        let indent = line.len() - line.trim_ascii_start().len();
        let code = memchr::memmem::find(line, b"//").unwrap_or(line.len());
        for at in indent + 1..code {
            if line[at - 1..=at] == *b" }" {
                line[at - 1] = b'\n';
            }
        }
    }
}

/// The grammar takes some names for keywords, and then loses the rest of the file: `set = 0`,
/// `in1`, `suspend { }`. Upper-casing the second letter makes them plain names.
fn disguise_soft_keywords(input: &mut [u8]) {
    let mut at = 0;
    while at < input.len() {
        let rest = &input[at..];
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (word, after) = rest.split_at(length);
        let next = after.iter().take(2).find(|byte| **byte != b' ');
        let is_name = match word {
            b"in" | b"is" | b"as" | b"by" | b"else" | b"where" => {
                matches!(after, [b'0'..=b'9' | b'_', ..])
            }
            b"get" | b"set" => next.is_some_and(|next| !b"(;}/:\r\n".contains(next)),
            b"suspend" => next == Some(&b'{'),
            b"open" | b"final" | b"inline" => matches!(after, [b'(' | b'.', ..]),
            _ => false,
        };
        if is_name {
            input[at + 1].make_ascii_uppercase();
        }
        at += length + 1;
    }
}
