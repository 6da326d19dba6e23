//! Texts that are searched for with some tolerance, as the regexes that do so.

use regex_syntax::escape;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// What may follow a number in code, as in `0xffUL` and `0xff_u8`.
const TYPE_SUFFIX: &str = r"(?:[ul]{1,3}|_?[iu](?:\d+|size)|n)?";

/// A typed text, and the regex that finds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    /// What the text is.
    pub kind: LiteralKind,
    /// As it was typed.
    pub text: String,
    /// As for `re:`, so it spans lines only with `(?s)`.
    pub regex: String,
}

/// The kinds of [`Literal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LiteralKind {
    /// Code, or exact text.
    Text,
    /// A regex itself.
    Regex,
    /// A term that tokens would cut apart, such as `0x1f` or `10.2.3`. It ignores case, as words do.
    Number,
}

/// `text` as it is, and with its accents composed and decomposed, each once.
pub fn unicode_forms(text: &str) -> Vec<String> {
    let mut forms = vec![text.to_owned()];
    if !text.is_ascii() {
        for form in [text.nfc().collect::<String>(), text.nfd().collect()] {
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
    }
    forms
}

/// `text` with its accents composed, as most files and keyboards have them.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

impl Literal {
    /// Exactly `text`, however its accents are encoded.
    pub fn text(text: &str) -> Literal {
        let regex = Vec::from_iter(unicode_forms(text).iter().map(|form| escape(form))).join("|");
        Literal { kind: LiteralKind::Text, text: text.to_owned(), regex }
    }

    pub(crate) fn regex(regex: &str) -> Literal {
        Literal { kind: LiteralKind::Regex, text: regex.to_owned(), regex: regex.to_owned() }
    }

    /// Pasted code. White space matches any other, and a curly quote matches a straight one too.
    pub(crate) fn code(text: &str, spans_lines: bool) -> Literal {
        let text = text.trim();
        let spans_lines = spans_lines || text.contains(['\n', '\r']);
        let piece = |piece: &str| {
            let escaped = escape(piece);
            let either = |c: char| match c {
                '“' | '”' | '„' => format!("[{c}\"]"),
                '‘' | '’' => format!("[{c}']"),
                _ => c.to_string(),
            };
            escaped.chars().map(either).collect::<String>()
        };
        let regex_of =
            |form: &String| Vec::from_iter(form.split_whitespace().map(piece)).join(r"\s+");
        let regex = Vec::from_iter(unicode_forms(text).iter().map(regex_of)).join("|");
        let regex = if spans_lines { format!("(?s){regex}") } else { regex };
        Literal { kind: LiteralKind::Text, text: text.to_owned(), regex }
    }

    /// `None` unless `term` is a number or a version that makes several tokens, or a part of one.
    /// It may have wildcards.
    pub(crate) fn number(term: &str) -> Option<Literal> {
        let is_dotted = term.contains('.');
        let digits = term.strip_prefix(['v', 'V']).filter(|_| is_dotted).unwrap_or(term);
        let is_part = |c: char| c.is_ascii_alphanumeric() || "_.*?".contains(c);
        let is_one_token = digits.chars().all(|c| c.is_ascii_digit() || "*?".contains(c));
        let starts_with_digit = digits.starts_with(|c: char| c.is_ascii_digit());
        if !starts_with_digit || !term.chars().all(is_part) || is_one_token || term.ends_with('.') {
            return None;
        }
        let any_run = if is_dotted { r"[\w.]*" } else { r"\w*" };
        let body = term.replace('.', r"\.").replace('?', r"\w").replace('*', any_run);
        // A version may follow a name, and a decimal may have a unit.
        let regex = match is_dotted {
            true => format!(r"\b[a-z_]*{body}(?:[a-z_]\w*)?\b"),
            false => format!(r"\b(?:0x)?{body}{TYPE_SUFFIX}\b"),
        };
        Some(Literal { kind: LiteralKind::Number, text: term.to_owned(), regex })
    }

    /// The same, where no word character touches the match.
    pub(crate) fn whole_word(self) -> Literal {
        let is_word = regex_syntax::is_word_character;
        let is_regex = self.kind == LiteralKind::Regex;
        let start = if is_regex || self.text.starts_with(is_word) { r"\b{start-half}" } else { "" };
        let end = if is_regex || self.text.ends_with(is_word) { r"\b{end-half}" } else { "" };
        Literal { regex: format!("{start}(?:{}){end}", self.regex), ..self }
    }
}
