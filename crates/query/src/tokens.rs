//! How each field splits text into tokens.

use srcdex_syntax::words::{self, TokenKind};

use crate::Field;

/// The tokens of a path, in order and not yet folded.
///
/// Slashes, dots and whitespace end a token, and a dot that does so is a token itself:
/// `/p/My-File.tar.gz` gives `p` `My-File` `.` `tar` `.` `gz`, while `.gitignore` stays whole.
pub fn path_tokens(path: &str) -> impl Iterator<Item = &str> + Clone {
    let separates = |c: char| c == '/' || c.is_whitespace();
    let mut rest = path;
    let mut dot_is_due = false;
    std::iter::from_fn(move || {
        let length = if dot_is_due {
            dot_is_due = false;
            1
        } else {
            rest = rest.trim_start_matches(separates);
            let first = rest.chars().next()?.len_utf8();
            let end = rest[first..].find(|c| c == '.' || separates(c));
            let length = end.map_or(rest.len(), |end| first + end);
            dot_is_due = rest.as_bytes().get(length) == Some(&b'.');
            length
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

/// Whether `hist` leaves out the folded `token`.
pub fn is_history_stop_word(token: &str) -> bool {
    const STOP_WORDS: &[&str] = &[
        "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is",
        "it", "no", "not", "of", "on", "or", "s", "such", "t", "that", "the", "their", "then",
        "there", "these", "they", "this", "to", "was", "will", "with", "/", ":", ".", "0.0", "1.0",
    ];
    STOP_WORDS.contains(&token)
}

/// Whether `text` may be a prefix of a commit id. Git shortens ids to at least seven digits.
pub fn may_be_commit_id(text: &str) -> bool {
    (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The terms that `text` gives in `field`. A stop word between two others leaves an empty one. Those
/// of `full` keep their case, until it is known whether `case:yes` applies.
pub(crate) fn terms(field: &Field, text: &str) -> Vec<String> {
    // Commit messages are indexed as they are.
    let text = &if *field == Field::Hist { text.to_owned() } else { crate::composed(text) };
    let tokens = words::searchable_tokens(text.as_bytes());
    match field {
        Field::Path => path_tokens(text).map(words::fold).collect(),
        Field::Defs | Field::Refs => {
            // A name without a word, such as the register `%7`, is known by its number.
            let has_word =
                words::tokens(text.as_bytes()).any(|token| token.kind == TokenKind::Word);
            let wanted = if has_word { TokenKind::Word } else { TokenKind::Number };
            let names = tokens.filter(|token| token.kind == wanted);
            names.map(|token| text[token.range()].to_owned()).collect()
        }
        Field::Hist => {
            let mut terms: Vec<String> = tokens
                .map(|token| words::fold(&text[token.range()]))
                .map(|term| if is_history_stop_word(&term) { String::new() } else { term })
                .skip_while(String::is_empty)
                .collect();
            while terms.pop_if(|term| term.is_empty()).is_some() {}
            terms
        }
        Field::Full => tokens.map(|token| text[token.range()].to_owned()).collect(),
        _ => tokens.map(|token| words::fold(&text[token.range()])).collect(),
    }
}
