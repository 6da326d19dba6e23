//! Recovers definitions from text that a syntax error left unparsed.

use srcdex_syntax::{Kind, Span, words};

/// A definition's name is within this many bytes of its keyword.
const MAX_HEAD_BYTES: usize = 200;

type Keywords = &'static [(&'static str, Kind)];

/// A definition that is known by its keyword alone.
pub(crate) struct Recovered {
    pub kind: Kind,
    pub name: Span,
    /// From the keyword to the name.
    pub extent: Span,
}

/// The definitions that start in `token`, which is one keyword or else many lines that the parser
/// gave up on.
pub(crate) fn find(
    text: &[u8],
    token: Span,
    keywords: Keywords,
) -> impl Iterator<Item = Recovered> {
    let mut next_line = token.start as usize;
    text[token.range()].split(|byte| matches!(byte, b'\n' | b'\r')).filter_map(move |line| {
        let mut at = next_line + line.len() - line.trim_ascii_start().len();
        next_line += line.len() + 1;
        // Modifiers may come first.
        for word in line.trim_ascii_start().split(|byte| *byte == b' ') {
            if let Some(kind) = keyword_kind(word, keywords)
                && let Some(name) = name_after(text, at + word.len(), kind, keywords)
            {
                return Some(Recovered { kind, name, extent: Span { start: at as u32, ..name } });
            }
            word.iter().all(u8::is_ascii_lowercase).then_some(())?;
            at += word.len() + 1;
        }
        None
    })
}

pub(crate) fn keyword_kind(word: &[u8], keywords: Keywords) -> Option<Kind> {
    keywords.iter().find(|(keyword, _)| keyword.as_bytes() == word).map(|(_, kind)| *kind)
}

fn name_after(text: &[u8], keyword_end: usize, kind: Kind, keywords: Keywords) -> Option<Span> {
    let start = keyword_end + 1;
    let rest = text[keyword_end..].strip_prefix(b" ")?;
    // In `fun <T> List<T>.second()` the name comes last.
    let head_end = rest.iter().take(MAX_HEAD_BYTES).position(|byte| b"({=\r\n".contains(byte));
    if let Some(end) = head_end.filter(|end| kind.opens_scope() && rest[*end] == b'(')
        && let Some(last) = words::tokens(&rest[..end]).last()
        && last.kind == words::TokenKind::Word
    {
        return Some(Span::new(start + last.start, start + last.end));
    }
    // The first of two keywords, as in `enum class`, defines nothing.
    let name = leading_word(rest).filter(|name| keyword_kind(name, keywords).is_none())?;
    Some(Span::new(start, start + name.len()))
}

/// The word that `text` starts with.
pub(crate) fn leading_word(text: &[u8]) -> Option<&[u8]> {
    text.first().filter(|first| first.is_ascii_graphic() || !first.is_ascii())?;
    let token = words::tokens(text).next()?;
    (token.start == 0 && token.kind == words::TokenKind::Word).then(|| &text[token.range()])
}
