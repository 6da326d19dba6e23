//! The literals whose opener can also be an operator or a name: `/…/`, `%w[…]`, `s{…}{…}`.

use super::bytes::{
    byte_before, closing_delimiter, is_blank, is_line_break, is_one_of, is_word_byte, run_end,
    run_start, step_over, word_before,
};
use super::lexer::Lexer;
use super::rule::Rule;
use crate::RegionKind;

/// `/…/flags`, where an operand is allowed and if it ends on its line.
pub(super) fn regex(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    expects_operand(lexer, at).then(|| read_regex(lexer, rule, at))?
}

/// As [`regex`], in a language whose calls need no brackets.
pub(super) fn ruby_regex(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let is_operand = starts_argument(lexer.text, at) || expects_operand(lexer, at);
    is_operand.then(|| read_regex(lexer, rule, at))?
}

fn read_regex(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let search = || {
        let mut end = at + 1;
        let mut in_class = false;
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
    let end = lexer.budgeted_search(search)?;
    Some(lexer.mark_interpolated(at..run_end(text, end, |byte| byte.is_ascii_lowercase()), rule))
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
        [.., b'+', b'+'] | [.., b'-', b'-'] | [.., b')' | b']' | b'.' | b'$' | b'/'] => false,
        [.., b'}'] => text[end..at].iter().any(|&byte| is_line_break(byte)),
        [.., last, b'!'] if is_word_byte(last) || last == b')' => false,
        [.., last] if is_word_byte(last) => {
            let word = word_before(text, end);
            is_one_of(word, INTRODUCERS)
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

/// The offset after the closer of the delimiter at `at`, or the bytes read. Brackets nest.
fn delimited_end(text: &[u8], at: usize) -> Result<usize, usize> {
    let open = text[at];
    let close = closing_delimiter(open);
    let mut end = at + 1;
    let mut depth = 1;
    while depth > 0 {
        end += memchr::memchr3(open, close, b'\\', &text[end..]).ok_or(text.len() - at)?;
        match text[end] {
            b'\\' => end += 1,
            byte if byte == close => depth -= 1,
            _ => depth += 1,
        }
        end = step_over(text, end);
    }
    Ok(end)
}

/// Ruby's `%w[…]`, `%q(…)`, `%r{…}` and their like.
pub(super) fn percent_literal(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let letter = *text.get(at + 1)?;
    let open = at + 1 + usize::from(b"qQwWiIrsx".contains(&letter));
    text.get(open).filter(|byte| b"([{<|!/'\"^~@".contains(byte))?;
    let is_lettered = open > at + 1 && !byte_before(text, at).is_some_and(is_word_byte);
    if !(is_lettered || starts_argument(text, at) || expects_operand(lexer, at)) {
        return None;
    }
    let end = lexer.budgeted_search(|| delimited_end(text, open))?;
    Some(match letter {
        b'q' | b'w' | b'i' | b's' => lexer.mark(at..end, rule.kind),
        _ => lexer.mark_interpolated(at..end, rule),
    })
}

/// Ruby's `?"`, which is one character.
pub(super) fn char_literal(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let is_literal = matches!(
        lexer.text[at + 1..],
        [b'"' | b'\'' | b'`' | b'#' | b'/', b' ' | b',' | b')' | b']' | b'\n' | b'\r', ..]
    );
    is_literal.then(|| lexer.mark(at..at + 2, rule.kind))
}

/// Perl's `q{…}`, `m!…!`, `s/…/…/` and their like, where `at` is the first letter.
pub(super) fn quote_like(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let is_within_name = |byte| is_word_byte(byte) || b"$@%&*#>:-\\".contains(&byte);
    if byte_before(text, at).is_some_and(is_within_name) {
        return None;
    }
    let word_end = run_end(text, at, is_word_byte);
    let word = &text[at..word_end];
    let open = run_end(text, word_end, is_blank);
    let delimiters: &[u8] = if open == word_end { b"([{</|!'\"#~@%^:+*?`,$" } else { b"([{/|!'\"" };
    let delimiter = *text.get(open).filter(|byte| delimiters.contains(byte))?;
    if !is_one_of(word, "q qq qw qr qx m s tr y")
        || text[open..].starts_with(b"::")
        || text[open..].starts_with(b", ")
        || text[..at].ends_with(b"sub ")
    {
        return None;
    }
    let mut end = lexer.budgeted_search(|| delimited_end(text, open))?;
    if matches!(word, b"s" | b"tr" | b"y") {
        let second = match closing_delimiter(delimiter) == delimiter {
            true => end - 1,
            false => run_end(text, end, |byte| byte.is_ascii_whitespace()),
        };
        text.get(second)?;
        end = lexer.budgeted_search(|| delimited_end(text, second))?;
    }
    Some(match word {
        b"q" | b"qw" => lexer.mark(at..end, rule.kind),
        _ => {
            lexer.mark_interpolated(at..run_end(text, end, |byte| byte.is_ascii_lowercase()), rule)
        }
    })
}
