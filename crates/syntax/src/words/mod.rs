//! The words, numbers and punctuation that the index is made of, in any language.
//!
//! The rules are OpenGrok's, except one: a run of Chinese, Japanese or Thai characters is a word
//! of its own, so that a Latin name inside such a sentence can be found.

mod batch;
mod inner;

use std::ops::Range;

use wide::u8x16;

pub use self::batch::TokenBatch;
pub use self::inner::{inner_words, is_hangul};
use crate::scan::{char_at, is_name_byte, within};

/// The classes of [`Token`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A letter or `_`, then letters, numerals or `_`.
    Word,
    /// ASCII digits, then at most one `.` and more digits.
    Number,
    /// One ASCII punctuation character other than `_`.
    Symbol,
}

/// A token of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Token {
    pub start: usize,
    pub end: usize,
    pub kind: TokenKind,
}

impl Token {
    /// The token as a slice index.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// The role of a character in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CharClass {
    /// Starts or continues a word.
    Letter,
    /// Continues a word, but does not start one.
    Numeral,
    /// A letter of a script that is written without spaces.
    Unspaced,
    /// Ends a word.
    Other,
}

/// Classifies `c`. Every character of a word is also a `\w` to regexes: query plans rely on that.
#[inline]
pub fn classify(c: char) -> CharClass {
    match c {
        'a'..='z' | 'A'..='Z' | '_' => CharClass::Letter,
        '0'..='9' => CharClass::Numeral,
        _ if c.is_ascii() || !regex_syntax::is_word_character(c) => CharClass::Other,
        '\u{e00}'..='\u{eff}'
        | '\u{3005}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}' => CharClass::Unspaced,
        _ if c.is_alphabetic() => CharClass::Letter,
        _ if c.is_numeric() => CharClass::Numeral,
        _ => CharClass::Other,
    }
}

/// Whether `word` is in a script without spaces, where a query looks inside words.
pub fn is_unspaced(word: &str) -> bool {
    word.chars().next().is_some_and(|c| classify(c) == CharClass::Unspaced)
}

/// Whether `byte` is a [`TokenKind::Symbol`].
#[inline]
pub const fn is_symbol(byte: u8) -> bool {
    byte.is_ascii_punctuation() && byte != b'_'
}

/// Whether `byte` is a symbol that `full:` searches. Quotes and the backslash are not.
#[inline]
pub const fn is_searchable_symbol(byte: u8) -> bool {
    is_symbol(byte) && !matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

/// The lower case of `c`, always one character.
pub fn fold_char(c: char) -> char {
    match c {
        'ς' => 'σ',
        // Chinese, Japanese and Korean have no case, and looking that up is slow.
        '\u{3000}'..='\u{a63f}' | '\u{ac00}'..='\u{d7ff}' => c,
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

/// Whether `text` has one of the two characters outside ASCII whose lower case is inside it.
pub fn has_char_folding_to_ascii(text: &[u8]) -> bool {
    ["\u{130}", "\u{212a}"].iter().any(|c| memchr::memmem::find(text, c.as_bytes()).is_some())
}

/// Appends the lower case of `text` to `out`. Bytes that are not UTF-8 stay as they are.
pub fn fold_into(text: &[u8], out: &mut Vec<u8>) {
    if text.is_ascii() {
        out.extend(text.iter().map(u8::to_ascii_lowercase));
        return;
    }
    for piece in text.utf8_chunks() {
        for c in piece.valid().chars() {
            out.extend_from_slice(fold_char(c).encode_utf8(&mut [0; 4]).as_bytes());
        }
        out.extend_from_slice(piece.invalid());
    }
}

/// The lower case of `text`.
pub fn fold(text: &str) -> String {
    text.chars().map(fold_char).collect()
}

/// The tokens of `text`, left to right.
pub fn tokens(text: &[u8]) -> Tokens<'_> {
    Tokens { text, block: 0, masks: Masks::of(text), resume: 0 }
}

/// The tokens that `full:` searches: all but quotes and backslashes.
pub fn searchable_tokens(text: &[u8]) -> impl Iterator<Item = Token> {
    let is_searchable =
        |token: &Token| token.kind != TokenKind::Symbol || is_searchable_symbol(text[token.start]);
    tokens(text).filter(is_searchable)
}

/// One bit for each of 64 bytes.
#[derive(Clone, Copy)]
struct Masks {
    /// ASCII letters, digits and `_`.
    word: u64,
    /// Bytes that are not consumed yet, and may belong to a token.
    pending: u64,
}

impl Masks {
    #[inline]
    fn of(text: &[u8]) -> Masks {
        let [word, pending] = masks(text, |bytes| [in_word(bytes), within(bytes, 0x21, 0xff)]);
        Masks { word, pending }
    }
}

#[inline(always)]
fn in_word(bytes: u8x16) -> u8x16 {
    within(bytes | u8x16::splat(0x20), b'a', b'z')
        | within(bytes, b'0', b'9')
        | bytes.cmp_eq(u8x16::splat(b'_'))
}

/// One bit mask per test, over the first 64 bytes of `text`, which is padded with zeros.
#[inline(always)]
fn masks<const N: usize>(text: &[u8], tests: impl Fn(u8x16) -> [u8x16; N]) -> [u64; N] {
    let mut padded = [0; 64];
    let block = text.first_chunk::<64>().unwrap_or_else(|| {
        padded[..text.len()].copy_from_slice(text);
        &padded
    });
    let mut masks = [0; N];
    for (index, lane) in block.as_chunks::<16>().0.iter().enumerate() {
        for (mask, passed) in masks.iter_mut().zip(tests(u8x16::new(*lane))) {
            *mask |= u64::from(passed.move_mask() as u16) << (16 * index);
        }
    }
    masks
}

/// See [`tokens`].
pub struct Tokens<'a> {
    text: &'a [u8],
    /// Where the bytes that `masks` describes start.
    block: usize,
    masks: Masks,
    /// The end of the last token.
    resume: usize,
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        loop {
            while self.masks.pending == 0 {
                self.block = self.resume.max(self.block + 64);
                self.masks =
                    Masks::of(self.text.get(self.block..).filter(|tail| !tail.is_empty())?);
            }
            let bit = self.masks.pending.trailing_zeros();
            let start = self.block + bit as usize;
            let first = self.text[start];
            if self.masks.word >> bit & 1 == 0 && first < 0x7f {
                self.masks.pending &= self.masks.pending - 1;
                return Some(Token { start, end: start + 1, kind: TokenKind::Symbol });
            }
            let run = (self.masks.word >> bit).trailing_ones();
            if bit + run == 64 && bit > 0 {
                // The run may continue in the next block, so look at it again from its start.
                self.resume = start;
                self.block = start;
                self.masks = Masks::of(&self.text[start..]);
                continue;
            }
            let mut end = start + run as usize;
            let mut kind = Some(TokenKind::Word);
            if first <= b'9' {
                end = number_end(self.text, start);
                kind = Some(TokenKind::Number);
            } else if run == 64
                || run == 0
                || self.text.get(end).is_some_and(|byte| !byte.is_ascii())
            {
                (end, kind) = scan_word_slowly(self.text, start);
            }
            self.resume = end;
            self.masks.pending &= u64::MAX.unbounded_shl((end - self.block).min(64) as u32);
            if let Some(kind) = kind {
                return Some(Token { start, end, kind });
            }
        }
    }
}

#[inline]
fn number_end(text: &[u8], start: usize) -> usize {
    let digits_end =
        |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let end = digits_end(start);
    match text.get(end..end + 2) {
        Some([b'.', digit]) if digit.is_ascii_digit() => digits_end(end + 1),
        _ => end,
    }
}

/// The end of a very long or non-ASCII word at `start`, or of the non-word character there.
#[cold]
fn scan_word_slowly(text: &[u8], start: usize) -> (usize, Option<TokenKind>) {
    let class_at = |at: usize| {
        if let Some(&byte) = text.get(at).filter(|byte| byte.is_ascii()) {
            return (classify(byte.into()), 1);
        }
        char_at(text, at).map_or((CharClass::Other, 1), |c| (classify(c), c.len_utf8()))
    };
    let (first, width) = class_at(start);
    let mut end = start + width;
    if first == CharClass::Letter {
        end += text[end..].iter().take_while(|&&byte| is_name_byte(byte)).count();
    }
    if matches!(first, CharClass::Other | CharClass::Numeral) {
        return (end, None);
    }
    loop {
        let (class, width) = class_at(end);
        if class != first && (first, class) != (CharClass::Letter, CharClass::Numeral) {
            return (end, Some(TokenKind::Word));
        }
        end += width;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        searchable_tokens(text.as_bytes()).map(|token| &text[token.range()]).collect()
    }

    #[test]
    fn follows_opengrok() {
        assert_eq!(split("p->Max_Len"), ["p", "-", ">", "Max_Len"]);
        assert_eq!(split("std::vector"), ["std", ":", ":", "vector"]);
        assert_eq!(
            split("1.2.3 32bit 0x1F 4."),
            ["1.2", ".", "3", "32", "bit", "0", "x1F", "4", "."]
        );
        assert_eq!(split("\"caf\u{e9}\\n\" \u{2192} `x`"), ["caf\u{e9}", "n", "x"]);
    }

    #[test]
    fn scripts_without_spaces_stand_apart() {
        assert_eq!(split("调用foo2函数，再试"), ["调用", "foo2", "函数", "再试"]);
    }

    #[test]
    fn block_edges_change_nothing() {
        let pieces =
            ["a", "_Z9", "7", ".", " ", "\n", "é", "缓", "->", "\x7f", "→", &"w".repeat(70)];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String =
                (0..random.usize(..90)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let mut expected = Vec::new();
            let mut at = 0;
            while let Some(&byte) = text.as_bytes().get(at) {
                let (end, kind) = match byte {
                    b'0'..=b'9' => (number_end(text.as_bytes(), at), Some(TokenKind::Number)),
                    _ if is_symbol(byte) => (at + 1, Some(TokenKind::Symbol)),
                    _ => scan_word_slowly(text.as_bytes(), at),
                };
                expected.extend(kind.map(|kind| Token { start: at, end, kind }));
                at = end;
            }
            assert_eq!(tokens(text.as_bytes()).collect::<Vec<_>>(), expected, "{text:?}");
        }
    }
}
