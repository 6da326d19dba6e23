//! Finds where words, numbers, comments and literals end.

use wide::u8x16;

use crate::words::{CharClass, classify};

/// The byte at `at`, or 0 past the end.
#[inline]
pub(crate) fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

/// The character at `at`, unless the bytes there are not UTF-8.
pub(crate) fn char_at(text: &[u8], at: usize) -> Option<char> {
    text[at..text.len().min(at + 4)].utf8_chunks().next()?.valid().chars().next()
}

#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    is_name_byte(byte) || byte == b'$'
}

/// Where the text starts, after any byte-order mark.
pub(crate) fn text_start(text: &[u8]) -> usize {
    if text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 }
}

/// At most `limit` bytes from the start of `text`, after any byte-order mark.
pub(crate) fn head(text: &[u8], limit: usize) -> &[u8] {
    let start = text_start(text);
    &text[start..text.len().min(start + limit)]
}

/// `word` in ASCII lower case, if it fits in `buffer`.
#[inline]
pub(crate) fn lower_case<'a>(word: &[u8], buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let lowered = buffer.get_mut(..word.len())?;
    lowered.copy_from_slice(word);
    lowered.make_ascii_lowercase();
    Some(lowered)
}

/// Sets the lanes whose byte is in `low..=high`.
#[inline(always)]
pub(crate) fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    let offset = bytes - u8x16::splat(low);
    offset.min(u8x16::splat(high - low)).cmp_eq(offset)
}

/// The first position from `at` that `stops` flags, or the end of `text`. `stops` maps 16 bytes to
/// a bit mask.
#[inline(always)]
fn find(text: &[u8], mut at: usize, stops: impl Fn(u8x16) -> i32) -> usize {
    loop {
        let tail = text.get(at..).unwrap_or_default();
        let Some(lane) = tail.first_chunk::<16>() else {
            let mut padded = [0; 16];
            padded[..tail.len()].copy_from_slice(tail);
            return text.len().min(at + stops(u8x16::new(padded)).trailing_zeros() as usize);
        };
        let mask = stops(u8x16::new(*lane)) as u16;
        if mask != 0 {
            return at + mask.trailing_zeros() as usize;
        }
        at += 16;
    }
}

#[inline(always)]
fn any_of<const N: usize>(lane: u8x16, bytes: [u8; N]) -> i32 {
    let equal = |mask, byte| mask | lane.cmp_eq(u8x16::splat(byte));
    bytes.into_iter().fold(u8x16::splat(0), equal).move_mask()
}

#[inline(always)]
pub(crate) fn blanks_end(text: &[u8], at: usize) -> usize {
    find(text, at, |lane| !any_of(lane, *b" \t"))
}

/// The first of `bytes` from `at`, or the end of `text`.
#[inline(always)]
pub(crate) fn next_of<const N: usize>(text: &[u8], at: usize, bytes: [u8; N]) -> usize {
    find(text, at, |lane| any_of(lane, bytes))
}

/// Where the line that `at` is in ends, before its terminator.
#[inline(always)]
pub(crate) fn line_end(text: &[u8], at: usize) -> usize {
    next_of(text, at, *b"\n\r")
}

/// Where the line that `at` is in starts.
pub(crate) fn line_start(text: &[u8], at: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1)
}

#[inline]
pub(crate) fn starts_line(text: &[u8], at: usize) -> bool {
    matches!(text[..at], [] | [.., b'\n' | b'\r'])
}

/// The end of any white space at `at`, line ends included.
#[inline(always)]
pub(crate) fn space_end(text: &[u8], at: usize) -> usize {
    find(text, at, |lane| !any_of(lane, *b" \t\n\r"))
}

/// The next byte that may end a directive, or start a comment or literal in it.
#[inline]
pub(crate) fn directive_stop(text: &[u8], at: usize) -> usize {
    next_of(text, at, *b"\n\r/\"'")
}

/// The end of the run of ASCII letters, digits and `symbols` at `at`.
#[inline(always)]
pub(crate) fn name_end<const N: usize>(text: &[u8], at: usize, symbols: [u8; N]) -> usize {
    find(text, at, |lane| {
        let plain = within(lane | u8x16::splat(0x20), b'a', b'z') | within(lane, b'0', b'9');
        let add_symbol = |mask, byte| mask | lane.cmp_eq(u8x16::splat(byte));
        !symbols.into_iter().fold(plain, add_symbol).move_mask()
    })
}

/// The end of the word at `at`, which is `at` if there is none.
#[inline(always)]
pub fn word_end(text: &[u8], at: usize) -> usize {
    let end = name_end(text, at, *b"_$");
    if byte(text, end).is_ascii() { end } else { unicode_word_end(text, end) }
}

#[cold]
fn unicode_word_end(text: &[u8], mut at: usize) -> usize {
    while let Some(c) = char_at(text, at).filter(|&c| classify(c) != CharClass::Other) {
        at += c.len_utf8();
    }
    at
}

/// The end of a number with its suffix and digit separators.
#[inline]
pub(crate) fn number_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = name_end(text, at, *b"_$");
        match byte(text, at) {
            b'.' => at += 1,
            b'\'' if byte(text, at + 1).is_ascii_hexdigit() => at += 1,
            _ => return at,
        }
    }
}

/// The position after the line end at `at`.
#[inline]
pub(crate) fn next_line(text: &[u8], at: usize) -> usize {
    at + 1 + usize::from(byte(text, at) == b'\r' && byte(text, at + 1) == b'\n')
}

/// The end of a `//` comment, which a final backslash continues.
pub(crate) fn line_comment_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = line_end(text, at);
        if at == text.len() || text[at - 1] != b'\\' {
            return at;
        }
        at = next_line(text, at);
    }
}

/// The end of the `/*` comment at `start`.
pub(crate) fn block_comment_end(text: &[u8], start: usize) -> usize {
    let mut at = start + 3;
    loop {
        at = next_of(text, at, *b"/");
        if at == text.len() {
            return at;
        }
        at += 1;
        if text[at - 2] == b'*' {
            return at;
        }
    }
}

/// `Ok` with the end of the literal that opens at `start`, or `Err` with the line's end if
/// unclosed.
pub(crate) fn quoted_end(text: &[u8], start: usize) -> Result<usize, usize> {
    let quote = text[start];
    let mut at = start + 1;
    loop {
        at = next_of(text, at, [quote, b'\\', b'\n', b'\r']);
        match byte(text, at) {
            b'\\' => at = next_line(text, at + 1),
            closer if closer == quote => return Ok(at + 1),
            _ => return Err(at),
        }
    }
}

/// The delimiter of a raw string whose quote is at `start`, if it is well formed.
pub(crate) fn raw_delimiter(text: &[u8], start: usize) -> Option<&[u8]> {
    let inside = &text[start + 1..];
    let length = inside.iter().take(17).position(|&byte| byte == b'(')?;
    let delimiter = &inside[..length];
    let is_allowed = |byte: &u8| byte.is_ascii_graphic() && !b")\\".contains(byte);
    delimiter.iter().all(is_allowed).then_some(delimiter)
}

pub(crate) fn raw_string_end(text: &[u8], start: usize, delimiter: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b')', &text[start..]).find_map(|offset| {
        let tail = text[start + offset + 1..].strip_prefix(delimiter)?.strip_prefix(b"\"")?;
        Some(text.len() - tail.len())
    })
}
