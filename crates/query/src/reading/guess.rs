//! What a text looks like.

use regex_syntax::is_word_character;
use srcdex_syntax::words;

use crate::parse;

/// These are common in regexes and rare in code.
const REGEX_SIGNS: [&str; 14] =
    [".*", ".+", r"\w", r"\W", r"\s", r"\S", r"\d", r"\b", r"\.", r"\(", r"\[", "(?", "]+", "]*"];
/// The flags after a regex in JavaScript that matter here, or that people add from habit.
const REGEX_ENDINGS: [(&str, &str); 4] =
    [("/i", "(?i)"), ("/gi", "(?i)"), ("/ig", "(?i)"), ("/g", "")];
const QUESTION_WORDS: &str = "how what when where which who why";
const AUXILIARIES: &str = "are can did do does is should to was were";

/// What `text` has between `open` and `close`, if that is more than white space.
pub(super) fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.trim().is_empty())
}

/// The regex that `text` is, in ripgrep's dialect, if it is valid and someone would write it.
pub(super) fn regex_in(text: &str) -> Option<String> {
    let flagged =
        |(ending, flags): (&str, &str)| Some(format!("{flags}{}", between(text, "/", ending)?));
    let regex = match REGEX_ENDINGS.into_iter().find_map(flagged) {
        Some(regex) => regex,
        // This is how grep writes a choice.
        None if text.contains(r"\|")
            && text.matches('|').count() == text.matches(r"\|").count() =>
        {
            text.replace(r"\|", "|")
        }
        None => has_regex_sign(text).then(|| text.to_owned())?,
    };
    // One that matches the empty text would list every line.
    let is_useful =
        parse::parse_regex(&regex).is_ok_and(|hir| hir.properties().minimum_len() != Some(0));
    is_useful.then_some(regex)
}

fn has_regex_sign(text: &str) -> bool {
    let is_operand = |byte: u8| !matches!(byte, b' ' | b'|' | b'=');
    let is_choice = |&[a, bar, b]: &[u8; 3]| bar == b'|' && is_operand(a) && is_operand(b);
    let has_range =
        text.contains('[') && ["a-z", "A-Z", "0-9", "a-f"].iter().any(|range| text.contains(range));
    let is_anchored = text.len() > 2 && (text.starts_with('^') || text.ends_with('$'));
    text.as_bytes().array_windows().any(is_choice)
        || has_range
        || is_anchored
        || REGEX_SIGNS.iter().any(|sign| text.contains(sign))
}

/// Whether `text` is several words, with no more punctuation than a sentence has.
pub(super) fn is_like_prose(text: &str) -> bool {
    let is_word = |item: &str| {
        let name = item.trim_end_matches([',', '.', '?']).trim_matches('`').trim_end_matches("()");
        let is_inner = |c: char| is_word_character(c) || "-'’./".contains(c);
        name.starts_with(is_word_character)
            && name.chars().all(is_inner)
            && !matches!(item, "AND" | "OR" | "NOT")
    };
    text.split_whitespace().nth(1).is_some() && text.split_whitespace().all(is_word)
}

/// Whether `text` starts as only a question does, as in "where is" and "what's", or ends as one.
pub(super) fn is_like_question(text: &str) -> bool {
    let lowered = text.to_lowercase().replace('’', "'");
    let spelled_out = lowered.replace("'s ", " is ").replace("can't ", "can ").replace("n't ", " ");
    let words: Vec<&str> = spelled_out.split_whitespace().collect();
    let is_among = |word: &str, list: &str| list.split(' ').any(|listed| listed == word);
    let is_question = match words[..] {
        [first, second, _, ..] => {
            text.ends_with('?') || is_among(first, QUESTION_WORDS) && is_among(second, AUXILIARIES)
        }
        _ => false,
    };
    is_question && is_like_prose(text)
}

/// The name in `item`, if that is written like a filter and we have no such field.
pub(super) fn unknown_field(item: &str) -> Option<&str> {
    let (name, value) = item.trim_start_matches('-').split_once(':')?;
    let is_like_field = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    let has_value = value.starts_with(|c: char| c.is_alphanumeric() || "*.".contains(c));
    (is_like_field && has_value && !parse::starts_with_field(item)).then_some(name)
}

pub(super) fn has_several_tokens(text: &str) -> bool {
    words::searchable_tokens(text.as_bytes()).nth(1).is_some()
}
