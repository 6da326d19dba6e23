//! Make's variables, targets and `define`s. Names that are computed, and patterns, are left out.

use std::ops::Range;

use super::code::Tag;
use super::{Code, Outline};
use crate::Kind;
use crate::tables::bytes::is_one_of;

/// Directives that may appear among the lines of a recipe.
const CONDITIONALS: &str = "ifeq ifneq ifdef ifndef else endif";

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    let mut first = 0;
    while first < code.len() {
        let mut last = code.line_last(first);
        let is_modifier = |&index: &usize| {
            is_one_of(code.name(index), "export override private") && code.is_name(index + 1)
        };
        let start = (first..last).find(|index| !is_modifier(index)).unwrap_or(last);
        if code.name(start) == b"define" && start < last {
            let end = define_end(code, last);
            if is_whole_name(code, start + 1, last) {
                outline.define(code.span(start + 1), Kind::Function, code.extent(first, end));
            }
            last = end;
        } else if !is_one_of(code.name(start), CONDITIONALS) {
            match operator(code, start..last + 1) {
                Some((at, Operator::Assignment)) if at == start + 1 && code.is_name(start) => {
                    outline.define(code.span(start), Kind::Variable, code.extent(first, last));
                }
                Some((colon, Operator::Rule)) => last = rule(code, start..colon, last, outline),
                _ => {}
            }
        }
        first = last + 1;
    }
}

#[derive(PartialEq, Eq)]
enum Operator {
    Assignment,
    Addition,
    Rule,
}

/// The first operator outside brackets, up to any `;`.
fn operator(code: &Code, tokens: Range<usize>) -> Option<(usize, Operator)> {
    let mut depth = 0_usize;
    for at in tokens {
        let Tag::Symbol(symbol) = code.tag(at) else { continue };
        let then_equals = |at| code.is(at + 1, b'=') && code.touches_next(at);
        match symbol {
            b'(' | b'{' => depth += 1,
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            b';' => break,
            b'=' => return Some((at, Operator::Assignment)),
            b'+' if then_equals(at) => return Some((at, Operator::Addition)),
            b':' | b'?' | b'!'
                if then_equals(at) || code.is(at + 1, b':') && then_equals(at + 1) =>
            {
                return Some((at, Operator::Assignment));
            }
            b':' => return Some((at, Operator::Rule)),
            _ => {}
        }
    }
    None
}

/// Defines the `targets` of a rule whose line ends at `last`, and returns its recipe's last token.
fn rule(code: &Code, targets: Range<usize>, mut last: usize, outline: &mut Outline) -> usize {
    if operator(code, targets.end + 1..last + 1).is_some_and(|(_, next)| next != Operator::Rule) {
        // This only sets a variable for the targets.
        return last;
    }
    let mut next = last + 1;
    while next < code.len() {
        let is_command = code.indentation(next).starts_with(b"\t");
        if !is_command && !is_one_of(code.name(next), CONDITIONALS) {
            break;
        }
        next = code.line_last(next) + 1;
        last = if is_command { next - 1 } else { last };
    }
    let mut depth = 0_usize;
    for at in targets.clone() {
        depth += usize::from(code.is(at, b'(') || code.is(at, b'{'));
        depth = depth.saturating_sub(usize::from(code.is(at, b')') || code.is(at, b'}')));
        let is_special = matches!(code.name(at), [b'.', b'A'..=b'Z', ..]);
        if depth == 0 && !is_special && is_whole_name(code, at, targets.end - 1) {
            outline.define(code.span(at), Kind::Target, code.extent(targets.start, last));
        }
    }
    last
}

/// Whether the token is a complete name, with no `$(…)` or `%` attached to it up to `last`.
fn is_whole_name(code: &Code, at: usize, last: usize) -> bool {
    code.is_name(at)
        && (code.starts_line(at) || !code.touches_next(at - 1))
        && (at == last || !code.touches_next(at) || code.is(at + 1, b'='))
}

/// The `endef` of the `define` whose line ends at `last`.
fn define_end(code: &Code, last: usize) -> usize {
    let mut depth = 1;
    let closes = |&at: &usize| {
        match code.name(at) {
            b"define" => depth += 1,
            b"endef" => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    let is_directive =
        |&at: &usize| code.starts_line(at) && !code.indentation(at).starts_with(b"\t");
    (last + 1..code.len()).filter(is_directive).find(closes).unwrap_or(code.len())
}
