//! Byte-level helpers for the table-driven lexer. A line ends at LF, CRLF or CR.

use std::ops::Range;

pub(super) use crate::scan::{line_end, starts_line};

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn is_line_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The end of the run of bytes from `from` that `accepts` takes.
pub(super) fn run_end(text: &[u8], from: usize, accepts: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|&&byte| accepts(byte)).count()
}

/// The start of the run of bytes up to `end` that `accepts` takes.
pub(super) fn run_start(text: &[u8], end: usize, accepts: impl Fn(u8) -> bool) -> usize {
    end - text[..end].iter().rev().take_while(|&&byte| accepts(byte)).count()
}

/// The word that ends at `end`, which may be empty.
pub(super) fn word_before(text: &[u8], end: usize) -> &[u8] {
    &text[run_start(text, end, is_word_byte)..end]
}

pub(super) fn byte_before(text: &[u8], at: usize) -> Option<u8> {
    text[..at].last().copied()
}

/// The offset after the byte at `at`, or after both bytes of a CRLF.
pub(super) fn step_over(text: &[u8], at: usize) -> usize {
    text.len().min(at + 1 + usize::from(text[at..].starts_with(b"\r\n")))
}

/// The lines from `from` on, without their breaks.
pub(super) fn lines(text: &[u8], mut from: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let line = (from < text.len()).then(|| from..line_end(text, from))?;
        from = step_over(text, line.end);
        Some(line)
    })
}

/// The offset after the next `close`, or the end of the text.
pub(super) fn after_next(text: &[u8], from: usize, close: &[u8]) -> usize {
    let mut candidates = memchr::memchr_iter(close[0], &text[from..]).map(|offset| from + offset);
    candidates.find(|&at| text[at..].starts_with(close)).map_or(text.len(), |at| at + close.len())
}

/// Whether `word` is in the space-separated `list`.
pub(super) fn is_one_of(word: &[u8], list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word)
}

pub(super) fn closing_delimiter(open: u8) -> u8 {
    match open {
        b'(' => b')',
        b'[' | b'{' | b'<' => open + 2,
        _ => open,
    }
}
