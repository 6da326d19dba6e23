//! A shell script's functions, and the variables that it assigns or declares.

use super::code::Tag;
use super::{Code, Outline};
use crate::Kind;
use crate::tables::bytes::{is_one_of, is_word_byte};

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    let mut braces = 0_usize;
    let mut parentheses = 0_usize;
    // The kind of name that a command such as `local` declares, and that command's depth.
    let mut declared = None;
    let mut declared_depth = 0;
    for at in 0..code.len() {
        let span = code.span(at);
        let before = at.wrapping_sub(1);
        if code.starts_line(at) {
            declared = None;
        }
        let kind = if declared_depth >= parentheses { declared } else { None };
        match code.tag(at) {
            Tag::Symbol(b'{') => braces += 1,
            Tag::Symbol(b'}') => {
                braces = braces.saturating_sub(1);
                outline.close(span.end, |level| level > braces);
            }
            Tag::Symbol(b'(') => parentheses += 1,
            Tag::Symbol(b')') => {
                parentheses = parentheses.saturating_sub(1);
                // The patterns of a `case` close brackets that nothing opened.
                if code.starts_line(at) && code.indentation(at).is_empty() && parentheses == 0 {
                    outline.close(span.end, |level| level == SUBSHELL);
                }
            }
            Tag::Symbol(b';' | b'&' | b'|') if kind.is_some() => declared = None,
            Tag::Name if declared.is_none() && starts_command(code, at) => match code.name(at) {
                b"function" if code.is_name(at + 1) => function(code, at, at + 1, braces, outline),
                _ if code.is(at + 1, b'(') && code.is(at + 2, b')') => {
                    function(code, at, at, braces, outline);
                }
                b"local" | b"declare" | b"typeset" if outline.is_in_function() => {
                    declared = Some(Kind::Local);
                    declared_depth = parentheses;
                }
                b"declare" | b"typeset" | b"export" | b"readonly" => {
                    declared = Some(Kind::Variable);
                    declared_depth = parentheses;
                }
                b"for" => variable(code, at + 1, Kind::Variable, outline),
                _ if is_assigned(code, at) => variable(code, at, Kind::Variable, outline),
                _ => {}
            },
            Tag::Name if !code.touches_next(before) => match kind {
                Some(kind) if kind == Kind::Local || is_assigned(code, at) => {
                    variable(code, at, kind, outline);
                }
                _ => {}
            },
            _ => {}
        }
    }
}

/// The level of a function whose body is in round brackets. Others have their depth of braces.
const SUBSHELL: usize = 0;

fn starts_command(code: &Code, at: usize) -> bool {
    code.starts_line(at)
        || match code.tag(at - 1) {
            Tag::Symbol(b';' | b'&' | b'|') => true,
            Tag::Symbol(b'{' | b')') => !code.touches_next(at - 1),
            _ => is_one_of(code.name(at - 1), "then do else if elif while until"),
        }
}

fn is_assigned(code: &Code, at: usize) -> bool {
    code.touches_next(at) && code.is(at + 1, b'=')
}

fn function(code: &Code, first: usize, name: usize, braces: usize, outline: &mut Outline) {
    let has_brackets = code.is(name + 1, b'(') && code.is(name + 2, b')');
    let body = name + if has_brackets { 3 } else { 1 };
    let span = code.span(name);
    let start = code.span(first).start;
    if code.is(body, b'{') {
        outline.open(span, Kind::Function, start, braces + 1);
    } else if code.is(body, b'(') && code.starts_line(body + 1) {
        outline.open(span, Kind::Function, start, SUBSHELL);
    } else {
        outline.define(span, Kind::Function, code.extent(first, name));
    }
}

fn variable(code: &Code, at: usize, kind: Kind, outline: &mut Outline) {
    let name = code.name(at);
    let span = code.span(at);
    if name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| is_word_byte(byte))
    {
        match kind {
            Kind::Local => outline.define(span, kind, span),
            _ => outline.define_globally(span, kind, span),
        };
    }
}
