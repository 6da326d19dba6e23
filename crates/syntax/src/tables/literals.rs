//! The literals that a pair of delimiters does not describe. Each function is a
//! [`ReadFn`](super::rule::ReadFn).

use super::bytes::{
    after_next, byte_before, closing_delimiter, is_blank, is_line_break, is_one_of, is_word_byte,
    line_end, lines, run_end, run_start, step_over, word_before,
};
use super::lexer::Lexer;
use super::rule::{Placement, Rule, special};
use crate::RegionKind;

/// `'a'` and `'\n'`, in a language whose other quotes are lifetimes, primes or attributes.
pub(super) const CHARACTER: Rule = special("'", character);

/// A backslash in code, which escapes the next character.
pub(super) const BACKSLASH: Rule = special("\\", escaped);

/// A directive of the C preprocessor, or of C#'s.
pub(super) const DIRECTIVE: Rule = special("#", directive).at(Placement::FirstOrAfter(b""));

fn character(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let prefix = word_before(text, at);
    let follows_prime = byte_before(text, at) == Some(b'\'') && lexer.marked_end() != at;
    if !matches!(prefix, b"" | b"b") || follows_prime {
        return None;
    }
    let close = match text[at + 1..] {
        [b'\\', b'\'', b'\'', ..] => at + 3,
        [b'\\', b'\'', ..] => at + 2,
        [b'\\', _, ..] => run_end(text, at + 3, |byte| is_word_byte(byte) || b"{}".contains(&byte)),
        // `f b' 'c'` passes a primed name.
        [b' ', b'\'', _, b'\'', ..] if !prefix.is_empty() => return None,
        [first, ..] if !is_line_break(first) => at + 1 + first.leading_ones().max(1) as usize,
        _ => return None,
    };
    (text.get(close) == Some(&b'\'')).then(|| lexer.mark(at - prefix.len()..close + 1, rule.kind))
}

/// An opener that quotes the next character.
pub(super) fn escaped(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let next = at + rule.open.len();
    Some(next + usize::from(lexer.text.get(next).is_some_and(u8::is_ascii_punctuation)))
}

/// Rust's `r#"…"#`, where `at` is the quote.
pub(super) fn raw_string(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let fence = run_start(lexer.text, at, |byte| byte == b'#');
    let prefix = word_before(lexer.text, fence);
    matches!(prefix, b"r" | b"br" | b"cr").then(|| {
        let end = fenced_end(lexer.text, at + 1, b'"', b'#', at - fence, b"");
        lexer.mark(fence - prefix.len()..end, rule.kind)
    })
}

/// The offset after the next closing fence: `first`, then `width` times `filler`, then `last`.
fn fenced_end(text: &[u8], from: usize, first: u8, filler: u8, width: usize, last: &[u8]) -> usize {
    let closes = |offset: usize| {
        let fence = from + offset + 1;
        let is_wide = run_end(text, fence, |byte| byte == filler) >= fence + width;
        (is_wide && text[fence + width..].starts_with(last)).then(|| fence + width + last.len())
    };
    memchr::memchr_iter(first, &text[from..]).find_map(closes).unwrap_or(text.len())
}

/// A preprocessor directive. The file name of an `#include` becomes a region too.
fn directive(lexer: &mut Lexer, _: &'static Rule, at: usize) -> Option<usize> {
    const NAMES: &str = "include define undef if ifdef ifndef elif else endif pragma error \
        warning line region endregion nullable";
    let text = lexer.text;
    let start = run_end(text, at + 1, is_blank);
    let end = run_end(text, start, |byte| is_word_byte(byte) || byte == b'-');
    is_one_of(&text[start..end], NAMES).then(|| lexer.mark(at..end, RegionKind::Keyword))?;
    let operand = run_end(text, end, is_blank);
    let rest_end = |close| run_end(text, operand + 1, |byte| byte != close && !is_line_break(byte));
    Some(match (&text[start..end], text.get(operand)) {
        (b"include", Some(&open @ (b'<' | b'"'))) => {
            let end = rest_end(closing_delimiter(open));
            let is_closed = text.get(end).is_some_and(|&byte| !is_line_break(byte));
            lexer.mark(operand..end + usize::from(is_closed), RegionKind::Include)
        }
        (b"error" | b"warning" | b"region" | b"endregion", Some(&byte)) if !is_line_break(byte) => {
            lexer.mark(operand..rest_end(b'\n'), RegionKind::Comment)
        }
        _ => end,
    })
}

/// A quoted identifier, which is code whatever it holds.
pub(super) fn quoted_name(lexer: &mut Lexer, _: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let end = run_end(text, at + 1, |byte| byte != text[at] && !is_line_break(byte));
    (text.get(end) == Some(&text[at])).then_some(end + 1)
}

/// Swift's `#"…"#`, where `at` is the quote.
pub(super) fn fenced_string(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let fence = run_start(lexer.text, at, |byte| byte == b'#').max(lexer.marked_end());
    (fence < at).then(|| {
        let end = fenced_end(lexer.text, at + 1, b'"', b'#', at - fence, b"");
        lexer.mark(fence..end, rule.kind)
    })
}

/// Lua's and CMake's `[==[…]==]`. The rule's opener ends with the first bracket.
pub(super) fn long_bracket(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let fence = at + rule.open.len();
    let bracket = run_end(text, fence, |byte| byte == b'=');
    (text.get(bracket) == Some(&b'[')).then(|| {
        let end = fenced_end(text, bracket + 1, b']', b'=', bracket - fence, b"]");
        lexer.mark(at..end, rule.kind)
    })
}

/// OCaml's `{tag|…|tag}`.
pub(super) fn tagged_string(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let bar = run_end(text, at + 1, |byte| byte.is_ascii_lowercase() || byte == b'_');
    text.get(bar).filter(|&&byte| byte == b'|')?;
    let closes = |offset: usize| {
        let end = bar + 1 + offset;
        let tag = run_start(text, end, |byte| byte.is_ascii_lowercase() || byte == b'_');
        (tag > bar + 1 && text[tag - 1] == b'|' && text[tag..end] == text[at + 1..bar])
            .then_some(end + 1)
    };
    let end = memchr::memchr_iter(b'}', &text[bar + 1..]).find_map(closes);
    Some(lexer.mark(at..end.unwrap_or(text.len()), rule.kind))
}

/// Oracle's `q'[…]'`, where `at` is the quote.
pub(super) fn oracle_string(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let end =
        after_next(text, text.len().min(at + 2), &[closing_delimiter(*text.get(at + 1)?), b'\'']);
    Some(lexer.mark(at - word_before(text, at).len()..end, rule.kind))
}

/// The base and digits of Verilog's `8'hff`, which are not a name.
pub(super) fn based_number(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let end = run_end(lexer.text, at + 1, is_word_byte);
    (end > at + 1).then(|| lexer.mark(at..end, rule.kind))
}

/// Haskell's `--`, unless it is part of an operator.
pub(super) fn dashes(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let after = run_end(text, at, |byte| byte == b'-');
    let in_operator = |byte: u8| b"!#$%&*+./<=>?@\\^|~:".contains(&byte);
    let mut neighbours = byte_before(text, at).into_iter().chain(text.get(after).copied());
    let is_operator = neighbours.any(in_operator);
    Some(if is_operator { after } else { lexer.mark(at..line_end(text, at), rule.kind) })
}

/// Make's `#`, which a backslash continues. Within quotes it is meant for a command.
pub(super) fn make_comment(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    const MAX_LOOK_BACK_BYTES: usize = 200;
    let text = lexer.text;
    let before =
        text[..at].iter().rev().take(MAX_LOOK_BACK_BYTES).take_while(|&&byte| !is_line_break(byte));
    let is_open = |quote| before.clone().filter(|&&byte| byte == quote).count() % 2 == 1;
    if is_open(b'"') || is_open(b'\'') {
        return None;
    }
    let mut end = line_end(text, at);
    while end < text.len() && text[end - 1] == b'\\' {
        end = line_end(text, step_over(text, end));
    }
    Some(lexer.mark(at..end, rule.kind))
}

/// Kconfig's `help`, whose text continues while it is indented as far as its first line.
pub(super) fn help_text(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let keyword_end = at + rule.open.len();
    let blanks_end = run_end(text, keyword_end, is_blank);
    text.get(blanks_end).is_none_or(|&byte| is_line_break(byte)).then_some(())?;
    let mut filled =
        lines(text, blanks_end).filter(|line| !text[line.clone()].trim_ascii().is_empty());
    let depth = |start: usize| {
        let blanks = text[start..run_end(text, start, is_blank)].iter();
        blanks
            .fold(0, |column, &blank| if blank == b'\t' { column / 8 * 8 + 8 } else { column + 1 })
    };
    lexer.mark(at..keyword_end, RegionKind::Keyword);
    let Some(first) = filled.next().filter(|line| depth(line.start) > 0) else {
        return Some(blanks_end);
    };
    let least = depth(first.start);
    let last = filled.take_while(|line| depth(line.start) >= least).last();
    Some(lexer.mark(first.start..last.map_or(first.end, |line| line.end), RegionKind::Comment))
}
