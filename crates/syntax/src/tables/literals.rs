//! The literals that a pair of delimiters does not describe. Each function is a
//! [`Reader`](super::form::Reader).

use super::bytes::{
    byte_before, is_among, is_blank, is_line_break, is_word_byte, past, run_end, run_start, step,
    word_before,
};
use super::form::{Form, special};
use super::lexer::Lexer;
use crate::{Analysis, Language, MacroRules, RegionKind};

/// `'a'` and `'\n'`, in a language whose other quotes are lifetimes, primes or attributes.
pub(super) const CHARACTER: Form = special("'", character);

/// A backslash in code, which takes the meaning from what follows.
pub(super) const BACKSLASH: Form = special("\\", escaped);

fn character(lexer: &mut Lexer, form: &'static Form, at: usize) -> Option<usize> {
    let text = lexer.text;
    let prefix = word_before(text, at);
    let follows_prime = byte_before(text, at) == Some(b'\'') && lexer.marked_end() != at;
    if !matches!(prefix, b"" | b"b") || follows_prime {
        return None;
    }
    let close = match text[at + 1..] {
        [b'\\', b'\'', b'\'', ..] => at + 3,
        [b'\\', b'\'', ..] => at + 2,
        [b'\\', _, ..] => run_end(text, at + 3, |b| is_word_byte(b) || b"{}".contains(&b)),
        // `f b' 'c'` passes a primed name.
        [b' ', b'\'', _, b'\'', ..] if !prefix.is_empty() => return None,
        [first, ..] if !is_line_break(first) => at + 1 + first.leading_ones().max(1) as usize,
        _ => return None,
    };
    (text.get(close) == Some(&b'\'')).then(|| lexer.mark(at - prefix.len()..close + 1, form.kind))
}

/// An opener that quotes the next character.
pub(super) fn escaped(lexer: &mut Lexer, form: &'static Form, at: usize) -> Option<usize> {
    let next = at + form.open.len();
    Some(next + usize::from(lexer.text.get(next).is_some_and(u8::is_ascii_punctuation)))
}

/// Rust's `r#"…"#`, met at its quote.
pub(super) fn raw_string(lexer: &mut Lexer, form: &'static Form, at: usize) -> Option<usize> {
    let fence = run_start(lexer.text, at, |byte| byte == b'#');
    let prefix = word_before(lexer.text, fence);
    matches!(prefix, b"r" | b"br" | b"cr").then(|| {
        let end = fenced_end(lexer.text, at + 1, b'"', b'#', at - fence, b"");
        lexer.mark(fence - prefix.len()..end, form.kind)
    })
}

/// Past the next `first` that `width` of `filler` and then `last` follow.
fn fenced_end(text: &[u8], from: usize, first: u8, filler: u8, width: usize, last: &[u8]) -> usize {
    let closes = |offset: usize| {
        let fence = from + offset + 1;
        let is_wide = run_end(text, fence, |byte| byte == filler) >= fence + width;
        (is_wide && text[fence + width..].starts_with(last)).then(|| fence + width + last.len())
    };
    memchr::memchr_iter(first, &text[from..]).find_map(closes).unwrap_or(text.len())
}

/// `/…/flags`, where an operand may stand and if it ends on its line.
pub(super) fn regex(lexer: &mut Lexer, form: &'static Form, at: usize) -> Option<usize> {
    let text = lexer.text;
    let search = || {
        let (mut end, mut in_class) = (at + 1, false);
        loop {
            match text.get(end) {
                None | Some(b'\n' | b'\r') => return Err(end - at),
                Some(b'/') if !in_class => return Ok(end + 1),
                Some(b'\\') => end += 1,
                Some(b'[') => in_class = true,
                Some(b']') => in_class = false,
                Some(_) => {}
            }
            end += 1;
        }
    };
    let end = expects_operand(lexer, at).then(|| lexer.attempt(search))??;
    Some(lexer.mark_with_holes(at..run_end(text, end, |byte| byte.is_ascii_lowercase()), form))
}

/// Whether the symbol at `at` starts a literal rather than being an operator.
fn expects_operand(lexer: &Lexer, at: usize) -> bool {
    const INTRODUCERS: &str = "return typeof case in of void delete throw yield await else do if \
        elsif unless while until when and or not split grep map";
    let text = lexer.text;
    let before_space = |end| run_start(text, end, |byte| byte.is_ascii_whitespace());
    let mut end = before_space(at);
    for region in lexer.regions.iter().rev() {
        if (region.span.end as usize) < end {
            break;
        } else if region.kind != RegionKind::Comment {
            return matches!(byte_before(text, end), Some(b'{' | b'('));
        }
        end = before_space(region.span.start as usize);
    }
    match text[..end] {
        // A closing tag, a postfix operator, and `<a b={c} />`.
        [.., b'<'] if end == at => false,
        [.., b'+', b'+'] | [.., b'-', b'-'] | [.., b')' | b']' | b'.' | b'$'] => false,
        [.., b'}'] => text[end..at].iter().any(|&byte| is_line_break(byte)),
        [.., last, b'!'] if is_word_byte(last) || last == b')' => false,
        [.., last] if is_word_byte(last) => {
            let word = word_before(text, end);
            is_among(word, INTRODUCERS)
                && !matches!(byte_before(text, end - word.len()), Some(b'.' | b'$' | b'@'))
        }
        _ => true,
    }
}

/// Whether the symbol at `at` starts the argument of a call without brackets, as in `scan /a/`.
fn starts_argument(text: &[u8], at: usize) -> bool {
    matches!(text[..at], [.., last, b' '] if is_word_byte(last))
        && text.get(at + 1).is_some_and(|byte| !b" =".contains(byte))
}

/// Past the partner of the delimiter at `at`. Brackets nest.
fn delimited_end(text: &[u8], at: usize) -> Result<usize, usize> {
    let open = text[at];
    let close = closing_delimiter(open);
    let (mut end, mut depth) = (at + 1, 1);
    while depth > 0 {
        end += memchr::memchr3(open, close, b'\\', &text[end..]).ok_or(text.len() - at)?;
        match text[end] {
            b'\\' => end += 1,
            byte if byte == close => depth -= 1,
            _ => depth += 1,
        }
        end = step(text, end);
    }
    Ok(end)
}

fn closing_delimiter(open: u8) -> u8 {
    match open {
        b'(' => b')',
        b'[' | b'{' | b'<' => open + 2,
        _ => open,
    }
}

/// Ruby's `%w[…]`, `%q(…)`, `%r{…}` and their like.
pub(super) fn percent_literal(lexer: &mut Lexer, form: &'static Form, at: usize) -> Option<usize> {
    let text = lexer.text;
    let letter = *text.get(at + 1)?;
    let open = at + 1 + usize::from(b"qQwWiIrsx".contains(&letter));
    text.get(open).filter(|byte| b"([{<|!/'\"^~@".contains(byte))?;
    let is_lettered = open > at + 1 && !byte_before(text, at).is_some_and(is_word_byte);
    if !(is_lettered || starts_argument(text, at) || expects_operand(lexer, at)) {
        return None;
    }
    let end = lexer.attempt(|| delimited_end(text, open))?;
    Some(match letter {
        b'q' | b'w' | b'i' | b's' => lexer.mark(at..end, form.kind),
        _ => lexer.mark_with_holes(at..end, form),
    })
}

/// Ruby's `?"`, which is one character.
pub(super) fn query_character(lexer: &mut Lexer, form: &'static Form, at: usize) -> Option<usize> {
    let is_literal = matches!(
        lexer.text[at + 1..],
        [b'"' | b'\'' | b'`' | b'#' | b'/', b' ' | b',' | b')' | b']' | b'\n' | b'\r', ..]
    );
    is_literal.then(|| lexer.mark(at..at + 2, form.kind))
}

/// PHP, whose text is markup until a tag opens the code.
pub(super) fn analyse_php(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    let mut lexer = Lexer::new(language, text);
    let code = read_markup(&mut lexer, 0);
    lexer.run(code);
    lexer.finish()
}

/// From PHP's `?>` to where its code resumes.
pub(super) fn markup(lexer: &mut Lexer, _: &'static Form, at: usize) -> Option<usize> {
    Some(read_markup(lexer, at))
}

fn read_markup(lexer: &mut Lexer, at: usize) -> usize {
    let text = lexer.text;
    let mut tag_end = past(text, at, b"<?");
    while text[tag_end..].starts_with(b"xml") {
        tag_end = past(text, tag_end, b"<?");
    }
    if !text[at..tag_end].ends_with(b"<?") {
        return lexer.mark(at..tag_end, RegionKind::String);
    }
    lexer.mark(at..tag_end - 2, RegionKind::String);
    let name = text.get(tag_end..tag_end + 3).filter(|name| name.eq_ignore_ascii_case(b"php"));
    lexer.mark(tag_end - 2..tag_end + name.map_or(0, <[u8]>::len), RegionKind::Keyword)
}

/// PHP's line comment, which `?>` ends too.
pub(super) fn php_comment(lexer: &mut Lexer, _: &'static Form, at: usize) -> Option<usize> {
    let text = lexer.text;
    let ends = |&end: &usize| is_line_break(text[end]) || text[end..].starts_with(b"?>");
    let end = (at..text.len()).find(ends).unwrap_or(text.len());
    Some(lexer.mark(at..end, RegionKind::Comment))
}

/// A directive of the preprocessor. What an `#include` names is a region too.
pub(super) fn directive(lexer: &mut Lexer, _: &'static Form, at: usize) -> Option<usize> {
    const NAMES: &str = "include define undef if ifdef ifndef elif else endif pragma error \
        warning line region endregion nullable";
    let text = lexer.text;
    let start = run_end(text, at + 1, is_blank);
    let end = run_end(text, start, |byte| is_word_byte(byte) || byte == b'-');
    is_among(&text[start..end], NAMES).then(|| lexer.mark(at..end, RegionKind::Keyword))?;
    let rest = run_end(text, end, is_blank);
    let rest_end = |close| run_end(text, rest + 1, |byte| byte != close && !is_line_break(byte));
    Some(match (&text[start..end], text.get(rest)) {
        (b"include", Some(&open @ (b'<' | b'"'))) => {
            let end = rest_end(closing_delimiter(open));
            let is_closed = text.get(end).is_some_and(|&byte| !is_line_break(byte));
            lexer.mark(rest..end + usize::from(is_closed), RegionKind::Include)
        }
        (b"error" | b"warning" | b"region" | b"endregion", Some(&b)) if !is_line_break(b) => {
            lexer.mark(rest..rest_end(b'\n'), RegionKind::Comment)
        }
        _ => end,
    })
}

/// Where [`directive`] applies.
pub(super) const DIRECTIVE: Form =
    special("#", directive).at(super::form::Place::FirstOrAfter(b""));

/// A name between two of the opener, which is code whatever it holds.
pub(super) fn quoted_name(lexer: &mut Lexer, _: &'static Form, at: usize) -> Option<usize> {
    let text = lexer.text;
    let end = run_end(text, at + 1, |byte| byte != text[at] && !is_line_break(byte));
    (text.get(end) == Some(&text[at])).then_some(end + 1)
}
