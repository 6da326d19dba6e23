//! Finding words in bytes.

use srcdex_syntax::Span;

pub(crate) fn contains(span: Span, offset: u32) -> bool {
    span.start <= offset && offset < span.end
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub(crate) fn leading_word(text: &[u8]) -> &[u8] {
    text.split(|&byte| !is_word_byte(byte)).next().unwrap_or_default()
}

pub(crate) fn trailing_word(text: &[u8]) -> &[u8] {
    text.rsplit(|&byte| !is_word_byte(byte)).next().unwrap_or_default()
}

/// The word at `offset`, extended over the words that `joiners` connect to it.
pub(crate) fn word_around(text: &[u8], offset: u32, joiners: &[u8]) -> Span {
    let offset = offset as usize;
    let belongs = |byte: &&u8| is_word_byte(**byte) || joiners.contains(byte);
    let start = offset - text[..offset].iter().rev().take_while(belongs).count();
    let end = offset + text[offset..].iter().take_while(belongs).count();
    let first = text[start..end].iter().position(|&byte| is_word_byte(byte)).unwrap_or(0);
    let last = text[start..end].iter().rposition(|&byte| is_word_byte(byte)).unwrap_or(0);
    Span::new(start + first, start + last + 1)
}

/// The name at `offset`, or the one that ends there, in a language where `$` is a letter.
pub(crate) fn dollar_name_around(text: &[u8], offset: u32) -> Option<Span> {
    let (before, after) = text.split_at_checked(offset as usize)?;
    let is_letter = |byte: &&u8| is_word_byte(**byte) || **byte == b'$';
    let start = before.len() - before.iter().rev().take_while(is_letter).count();
    let end = before.len() + after.iter().take_while(is_letter).count();
    (start < end).then(|| Span::new(start, end))
}

/// The offsets where `text` has `word` as a whole word.
pub(crate) fn find_words<'t>(text: &'t [u8], word: &'t [u8]) -> impl Iterator<Item = usize> {
    let joins = |edge: Option<&u8>, neighbour: Option<&u8>| {
        edge.zip(neighbour).is_some_and(|(&a, &b)| is_word_byte(a) && is_word_byte(b))
    };
    memchr::memmem::find_iter(text, word).filter(move |&at| {
        !joins(word.first(), text[..at].last()) && !joins(word.last(), text.get(at + word.len()))
    })
}

pub(crate) fn has_word(text: &[u8], word: &[u8]) -> bool {
    find_words(text, word).next().is_some()
}

pub(crate) fn unquoted(text: &[u8]) -> &[u8] {
    match text {
        [b'"' | b'<' | b'\'' | b'`', inner @ .., b'"' | b'>' | b'\'' | b'`'] => inner,
        _ => text,
    }
}
