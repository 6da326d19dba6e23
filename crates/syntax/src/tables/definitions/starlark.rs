//! Starlark's functions and variables, and the targets that Bazel's rules name.

use super::code::Tag;
use super::{Code, Outline};
use crate::Kind;

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    let partners = code.partners();
    let mut at = 0;
    while at < code.len() {
        if code.starts_line(at) {
            let indentation = code.indentation(at).len();
            outline.close(code.span(at.saturating_sub(1)).end, |level| level >= indentation);
            if code.name(at) == b"def" && code.is_name(at + 1) && code.is(at + 2, b'(') {
                let name = code.span(at + 1);
                let close = partners[at + 2] as usize;
                let function = outline.open(name, Kind::Function, code.span(at).start, indentation);
                function.signature = Some(code.extent(at + 2, close));
                for name in items(code, &partners, at + 2).filter(|&item| code.is_name(item)) {
                    outline.define(code.span(name), Kind::Argument, code.span(name));
                }
                at = close;
            } else if code.is_name(at) && code.assigns(at + 1) {
                let kind = if outline.is_in_function() { Kind::Local } else { Kind::Variable };
                outline.define(code.span(at), kind, code.extent(at, code.line_last(at)));
            }
        }
        if matches!(code.tag(at), Tag::Symbol(b'(' | b'[' | b'{')) {
            let rule = at.wrapping_sub(1);
            let close = partners[at] as usize;
            if code.is_name(rule) && code.is(at, b'(') {
                define_target(code, &partners, at, b'=', outline);
            }
            at = close;
        }
        at += 1;
    }
}

/// Defines the target in the `name` attribute, within the bracket at `open` that follows a rule's
/// type.
pub(super) fn define_target(
    code: &Code,
    partners: &[u32],
    open: usize,
    sign: u8,
    outline: &mut Outline,
) {
    let close = partners[open] as usize;
    let is_name = |&at: &usize| {
        code.name(at) == b"name"
            && code.is(at + 1, sign)
            && (at + 3 == close || code.is(at + 3, b','))
    };
    if let Some(name) =
        items(code, partners, open).find(is_name).and_then(|at| code.string_content(at + 2))
    {
        outline.define(name, Kind::Target, code.extent(open - 1, close));
    }
}

/// The first token, stars aside, of each item of the list in the bracket at `open`.
fn items<'a>(code: &'a Code, partners: &'a [u32], open: usize) -> impl Iterator<Item = usize> {
    let close = partners[open] as usize;
    let next = move |&at: &usize| match code.tag(at) {
        Tag::Symbol(b'(' | b'[' | b'{') if at != open => Some(partners[at] as usize),
        _ => Some(at + 1),
    };
    std::iter::successors(Some(open), next)
        .take_while(move |&at| at < close)
        .filter(move |&at| at == open || code.is(at, b','))
        .filter_map(move |at| (at + 1..close).find(|&at| !code.is(at, b'*')))
}
