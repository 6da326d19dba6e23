//! Scala and Swift, in which a keyword introduces every definition.
//!
//! A definition extends to its closing brace or, without one, as long as its lines are indented.

use super::code::Tag;
use super::{Code, Outline, analyse_with};
use crate::{Analysis, Kind, Language, MacroRules};

pub(in crate::tables) fn scala(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    recognise(language, text, |word| match word {
        b"def" => Some(Kind::Function),
        b"class" => Some(Kind::Class),
        b"object" => Some(Kind::Object),
        b"trait" => Some(Kind::Trait),
        b"enum" => Some(Kind::Enum),
        b"type" => Some(Kind::Type),
        b"val" => Some(Kind::Constant),
        b"var" => Some(Kind::Variable),
        _ => None,
    })
}

pub(in crate::tables) fn swift(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    recognise(language, text, |word| match word {
        b"func" => Some(Kind::Function),
        b"class" | b"actor" => Some(Kind::Class),
        b"struct" => Some(Kind::Struct),
        b"enum" => Some(Kind::Enum),
        b"protocol" => Some(Kind::Protocol),
        b"extension" => Some(Kind::Implementation),
        b"typealias" | b"associatedtype" => Some(Kind::Alias),
        b"let" => Some(Kind::Constant),
        b"var" => Some(Kind::Variable),
        _ => None,
    })
}

fn recognise(language: Language, text: &[u8], introduces: fn(&[u8]) -> Option<Kind>) -> Analysis {
    analyse_with(language, text, b"", |code, outline| {
        outline.separator = Some('.');
        for (at, last) in statement_ends(code).into_iter().enumerate() {
            outline.close(code.span(at.saturating_sub(1)).end, |last| last < at);
            let name = code.name(at + 1);
            let is_named = !matches!(name, b"" | b"_") && !code.starts_line(at + 1);
            if !is_named || language.is_keyword(name) || code.is(at.wrapping_sub(1), b'.') {
                continue;
            }
            let in_enum = outline.innermost_kind() == Some(Kind::Enum);
            let is_case = in_enum && code.name(at) == b"case" && code.starts_line(at);
            if let Some(kind) = introduces(code.name(at)).or(is_case.then_some(Kind::Enumerator)) {
                define(code, at, last as usize, kind, outline);
            }
        }
        outline.close(code.span(code.len().saturating_sub(1)).end, |_| true);
    })
}

fn define(code: &Code, keyword: usize, last: usize, kind: Kind, outline: &mut Outline) {
    let name = code.span(keyword + 1);
    let extent = code.extent(keyword, last);
    let in_function = outline.is_in_function();
    match kind {
        Kind::Constant | Kind::Variable if in_function => {
            _ = outline.define(name, Kind::Local, extent)
        }
        Kind::Constant | Kind::Variable | Kind::Enumerator | Kind::Alias | Kind::Type => {
            outline.define(name, kind, extent);
        }
        Kind::Implementation => outline.reopen(name, Kind::Class, last),
        Kind::Function if !in_function && outline.innermost_kind().is_some() => {
            outline.open(name, Kind::Method, extent.start, last);
        }
        _ => _ = outline.open(name, kind, extent.start, last),
    }
}

/// For each token, the index of the last token of its statement.
fn statement_ends(code: &Code) -> Vec<u32> {
    let partners = code.partners();
    let mut ends = vec![0; code.len()];
    let mut indentations = Vec::with_capacity(code.len());
    for at in 0..code.len() {
        let inherited = if code.starts_line(at) { None } else { indentations.last().copied() };
        indentations.push(inherited.unwrap_or_else(|| code.indentation(at).len() as u32));
    }
    for at in (0..code.len()).rev() {
        let is_opener = matches!(code.tag(at), Tag::Symbol(b'(' | b'[' | b'{'));
        let mut last = if is_opener { partners[at] as usize } else { at };
        let continues = |next: usize| match code.tag(next) {
            Tag::Nothing | Tag::Symbol(b')' | b']' | b'}' | b';') => false,
            Tag::Symbol(b'{') => true,
            _ => !code.starts_line(next) || indentations[next] > indentations[at],
        };
        // Jumping over inner statements by their known ends keeps this linear.
        while continues(last + 1) {
            last = ends[last + 1] as usize;
        }
        ends[at] = last as u32;
    }
    ends
}
