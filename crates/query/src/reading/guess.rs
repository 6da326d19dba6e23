//! What a text looks like.

use srcdex_syntax::words;

use crate::parse;

/// These are common in regexes and rare in code.
const REGEX_SIGNS: [&str; 14] =
    [".*", ".+", r"\w", r"\W", r"\s", r"\S", r"\d", r"\b", r"\.", r"\(", r"\[", "(?", "]+", "]*"];

/// Whether `text` is a valid regex that someone would write.
pub(super) fn is_like_regex(text: &str) -> bool {
    let is_operand = |byte: u8| !matches!(byte, b' ' | b'|' | b'=');
    let bytes = text.as_bytes();
    let has_choice =
        bytes.array_windows().any(|&[a, bar, b]| bar == b'|' && is_operand(a) && is_operand(b));
    let has_range =
        ["a-z", "A-Z", "0-9", "a-f"].iter().any(|range| text.contains(range)) && text.contains('[');
    let is_anchored = text.len() > 2 && (text.starts_with('^') || text.ends_with('$'));
    let has_sign = has_choice
        || has_range
        || is_anchored
        || REGEX_SIGNS.iter().any(|sign| text.contains(sign));
    // One that matches the empty text would list every line.
    let matches_something = |hir: regex_syntax::hir::Hir| hir.properties().minimum_len() != Some(0);
    has_sign && parse::parse_regex(text).is_ok_and(matches_something)
}

/// Whether `text` is several words, with no more punctuation than a sentence has.
pub(super) fn is_like_prose(text: &str) -> bool {
    let is_word = |item: &str| {
        let name =
            item.trim_end_matches([',', '.', '?', ':']).trim_end_matches("()").trim_matches('`');
        let is_inner = |c: char| regex_syntax::is_word_character(c) || "-'’./".contains(c);
        let starts_well = name.starts_with(regex_syntax::is_word_character);
        starts_well && name.chars().all(is_inner) && !matches!(item, "AND" | "OR" | "NOT")
    };
    text.split_whitespace().nth(1).is_some() && text.split_whitespace().all(is_word)
}

/// Whether `text` starts as only a question does, as in "where is" and "how do".
pub(super) fn is_like_question(text: &str) -> bool {
    let is_among = |word: Option<&str>, list: &str| {
        list.split(' ').any(|listed| word.is_some_and(|word| word.eq_ignore_ascii_case(listed)))
    };
    let mut words = text.split_whitespace();
    is_among(words.next(), "how what when where which who why")
        && is_among(words.next(), "are can did do does is should to was were")
        && words.next().is_some()
        && is_like_prose(text)
}

pub(super) fn has_several_tokens(text: &str) -> bool {
    words::searchable_tokens(text.as_bytes()).nth(1).is_some()
}
