//! The words that a reader sees inside a token: `Warning` in `\nWarning`, `DEBUG` in `-DDEBUG`, and
//! `buffer` in Korean `buffer를`. A search for such a word finds it at the place of that token.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::{TokenKind, tokens};

/// The ways to write the start of a terminal's colour code, after the backslash.
const COLOUR_STARTS: [&str; 8] = ["033[", "33[", "e[", "E[", "x1b[", "x1B[", "u001b[", "u001B["];

/// Whether `c` is a Korean syllable. Particles join the word before them, so a query looks inside.
pub fn is_hangul(c: char) -> bool {
    ('\u{ac00}'..='\u{d7a3}').contains(&c)
}

/// The inner words of `text`, which is whole lines. They ascend.
pub fn inner_words(text: &[u8]) -> Vec<Range<usize>> {
    let word_at = |start: usize| {
        let token = tokens(&text[start..]).next()?;
        (token.start == 0 && token.kind != TokenKind::Symbol).then(|| start..start + token.end)
    };
    let is_followed = |&start: &usize| text.get(start).is_some_and(|&byte| byte > b'/');
    let starts = after_escapes(text).chain(after_define_flags(text));
    let mut words: Vec<_> = starts.filter(is_followed).filter_map(word_at).collect();
    // These bytes lead every Korean syllable.
    if !text.is_ascii() && text.iter().any(|byte| (0xea..=0xed).contains(byte)) {
        tokens(text).for_each(|token| add_beside_hangul(text, token.range(), &mut words));
    }
    words.sort_unstable_by_key(|word| word.start);
    words
}

/// The offsets after each `\n`, `\r`, `\t`, `\b`, `\u00a0` and colour code.
fn after_escapes(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut escaped = None;
    memchr::memchr_iter(b'\\', text).filter_map(move |backslash| {
        if escaped == Some(backslash) {
            return None;
        }
        escaped = Some(backslash + 1);
        let escape = &text[backslash + 1..];
        if matches!(escape.first(), Some(b'n' | b'r' | b't' | b'b')) {
            return Some(backslash + 2);
        }
        if let [b'u', a, b, c, d, next, ..] = escape
            && [a, b, c, d].iter().all(|digit| digit.is_ascii_hexdigit())
            && next.is_ascii_alphabetic()
        {
            return Some(backslash + 6);
        }
        let code = COLOUR_STARTS.iter().find_map(|start| escape.strip_prefix(start.as_bytes()))?;
        let after = code.trim_start_with(|c| c.is_ascii_digit() || c == ';').strip_prefix(b"m")?;
        Some(text.len() - after.len())
    })
}

/// The offsets after each `-D` that starts an argument.
fn after_define_flags(text: &[u8]) -> impl Iterator<Item = usize> {
    static FLAG: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("-D"));
    let starts_argument = |&at: &usize| {
        text[..at]
            .last()
            .is_none_or(|byte| byte.is_ascii_whitespace() || b"\"'`=,;:([{".contains(byte))
    };
    FLAG.find_iter(text).filter(starts_argument).map(|at| at + 2)
}

/// Adds the parts of a word that are not Korean, if some of it is.
fn add_beside_hangul(text: &[u8], word: Range<usize>, words: &mut Vec<Range<usize>>) {
    let mut start = word.start;
    for (from, to, _) in text[word.clone()].char_indices().filter(|&(.., c)| is_hangul(c)) {
        words.extend((start < word.start + from).then_some(start..word.start + from));
        start = word.start + to;
    }
    words.extend((word.start < start && start < word.end).then_some(start..word.end));
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_words_after_escapes_and_flags_and_beside_korean() {
        for (text, expected) in [
            (r#""\nWarning:\tlow\r\n" \n12"#, "Warning low 12"),
            (r"\bword\b \u00a0Next \user", "word Next"),
            (r#""C:\\new \\\table""#, "able"),
            (r"\033[1;31mFailed \e[0mdone \x1b[Kline", "Failed done"),
            ("-DDEBUG=1 cc -D_GNU '-Dx' 3-Day -D NAME", "DEBUG _GNU x"),
            ("buffer를 새tmp파일x 설정을", "buffer tmp x"),
        ] {
            let words = super::inner_words(text.as_bytes()).into_iter().map(|word| &text[word]);
            assert_eq!(Vec::from_iter(words).join(" "), expected);
        }
    }
}
