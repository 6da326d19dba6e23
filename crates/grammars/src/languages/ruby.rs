//! Ruby.

use super::prelude::*;

pub(super) const GRAMMAR: Grammar = Grammar {
    rules: &[RULES],
    keywords: &[("def", Kind::Method), ("class", Kind::Class), ("module", Kind::Module)],
    separator: "::",
    sigils: b"@$:",
    defines_by_assignment: true,
    preprocess: break_long_heredocs,
    ..Grammar::new("ruby", super::ruby_state::guarded_language)
};

const RULES: &[(&str, Rule)] = &[
    ("comment uninterpreted", Comment),
    (
        "string character regex subshell string_array delimited_symbol heredoc_beginning
         heredoc_body",
        Literal,
    ),
    ("interpolation", Interpolation),
    ("class", Custom(|outline, node| qualified(outline, Kind::Class, NAME.find(node), node))),
    ("module", Custom(|outline, node| qualified(outline, Kind::Module, NAME.find(node), node))),
    ("method", Custom(method)),
    ("singleton_method", Define(Kind::SingletonMethod, NAME)),
    ("alias", Define(Kind::Alias, NAME)),
    ("call", Custom(defining_call)),
    ("assignment operator_assignment", Custom(assignment)),
    ("for", Bind(Kind::Local, Field("pattern"))),
    ("exception_variable", Bind(Kind::Local, First)),
    ("block do_block lambda", Closure),
    ("identifier", Name),
    (
        "optional_parameter keyword_parameter splat_parameter hash_splat_parameter block_parameter",
        Pattern(NAME),
    ),
    (
        "left_assignment_list destructured_left_assignment rest_assignment destructured_parameter",
        Pattern(All),
    ),
];

/// The grammar's scanner aborts on a heredoc's name of over 255 bytes, or on 1,024 bytes of them.
const MAX_HEREDOC_BYTES_PER_LINE: usize = 255;

/// `class A::B` defines `B` in `A`.
fn qualified<'a>(outline: &mut Outline<'a>, kind: Kind, name: Option<Node<'a>>, node: Node<'a>) {
    let path = name.filter(|name| name.kind() == "scope_resolution");
    if let Some(qualifier) = path.and_then(|path| Field("scope").find(path)) {
        outline.open_container(outline.text(qualifier), None);
    }
    outline.define(kind, path.map_or(name, |path| NAME.find(path)), node);
}

fn method<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    // Six ancestors cover `private def` and `if` inside `class << self`.
    let is_type = |outer: &Node| matches!(outer.kind(), "singleton_class" | "class" | "module");
    let owner = outline.ancestors().take(6).find(is_type);
    let is_singleton = owner.is_some_and(|owner| owner.kind() == "singleton_class");
    let kind = if is_singleton { Kind::SingletonMethod } else { Kind::Method };
    outline.define(kind, NAME.find(node), node);
}

fn defining_call<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let (kind, count) = match outline.text_of(Field("method"), node) {
        b"attr" | b"attr_reader" | b"attr_writer" | b"attr_accessor" => {
            (Kind::Property, usize::MAX)
        }
        b"alias_method" => (Kind::Alias, 1),
        b"define_method" => (Kind::Method, 1),
        _ => return,
    };
    let Some(arguments) = Field("arguments").find(node) else { return };
    for name in All.find_all(arguments).take(count) {
        let is_literal = matches!(name.kind(), "simple_symbol" | "delimited_symbol" | "string");
        if is_literal && Child("interpolation").find(name).is_none() {
            outline.define_leaf(kind, name, outline.extent());
        }
    }
}

fn assignment<'a>(outline: &mut Outline<'a>, node: Node<'a>) {
    let Some(left) = Field("left").find(node) else { return };
    if !matches!(outline.text_of(Field("operator"), node), b"" | b"||=") {
        return;
    }
    let targets = (left.kind() == "left_assignment_list").then(|| All.find_all(left));
    for target in targets.into_iter().flatten().chain([left]) {
        match target.kind() {
            "instance_variable" | "class_variable" => outline.assign_field(target),
            "constant" => outline.define_leaf(Kind::Constant, target, outline.extent()),
            "scope_resolution" if target == left => {
                qualified(outline, Kind::Constant, Some(left), node)
            }
            "global_variable" if outline.scope_kind() != ScopeKind::Function => {
                outline.define_leaf(Kind::Variable, target, outline.extent());
            }
            _ => {}
        }
    }
    outline.bind(Kind::Local, left, outline.extent());
}

/// Turns `<<` into `< ` before what would be too long a name. In a real text that is a string or
/// an operator, and reads the same afterwards.
fn break_long_heredocs(input: &mut [u8]) -> Option<()> {
    let mut on_this_line = 0;
    for at in 0..input.len() {
        if input[at] == b'\n' {
            on_this_line = 0;
        }
        let Some(rest) = input[at..].strip_prefix(b"<<") else { continue };
        let rest = rest.strip_prefix(b"~").or(rest.strip_prefix(b"-")).unwrap_or(rest);
        let name = rest.iter().take(MAX_HEREDOC_BYTES_PER_LINE + 1);
        let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_' || **byte > 0x7f;
        let length = match rest.first() {
            Some(quote @ (b'"' | b'\'' | b'`')) => {
                name.skip(1).take_while(|byte| *byte != quote).count() + 1
            }
            _ => name.take_while(is_word).count(),
        };
        if on_this_line + length <= MAX_HEREDOC_BYTES_PER_LINE {
            on_this_line += length + 4;
        } else if length > 0 {
            input[at + 1] = b' ';
        }
    }
    Some(())
}
