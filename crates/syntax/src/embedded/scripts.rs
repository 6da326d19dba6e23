//! The `<script>` elements of HTML, Vue and Svelte.

use bstr::ByteSlice;

use super::Embedded;
use crate::{Language, Span};

pub(super) fn find(text: &[u8]) -> Option<Embedded> {
    let lowered = text.to_ascii_lowercase();
    let mut parts = Vec::new();
    let mut language = "javascript";
    let mut at = 0;
    while let Some(offset) = lowered[at..].find_byte(b'<') {
        let tag = &lowered[at + offset..];
        at += offset + 1;
        if tag.starts_with(b"<!--") {
            at += tag.find("-->").unwrap_or(tag.len() - 1);
        }
        if !matches!(tag.strip_prefix(b"<script"), Some([b'>' | b' ' | b'\t' | b'\r' | b'\n', ..]))
        {
            continue;
        }
        let Some(tag_length) = tag_length(tag) else { break };
        let attributes = tag[..tag_length].replace(b"'", b"").replace(b"\"", b"");
        let start = at - 1 + tag_length;
        at = start + lowered[start..].find("</script").unwrap_or(lowered.len() - start);
        let is_data = attributes.contains_str(" type=")
            && !["module", "javascript", "ecmascript", "babel", "jsx", "typescript"]
                .iter()
                .any(|kind| attributes.contains_str(kind));
        if is_data || text[start..at].trim_ascii().is_empty() {
            continue;
        }
        if attributes.contains_str("lang=ts") {
            language = if attributes.contains_str("lang=tsx") { "tsx" } else { "typescript" };
        }
        parts.push(Span::new(start, at));
    }
    parts.first()?;
    let mut code = vec![b' '; text.len()];
    for part in &parts {
        code[part.range()].copy_from_slice(&text[part.range()]);
        // Each script starts a line, which ends any statement or comment of the one before.
        code[part.start as usize - 1] = b'\n';
    }
    Some(Embedded { language: Language::from_name(language)?, text: code, parts })
}

/// The length of the tag that `text` starts with. A quoted value may hold a `>`.
fn tag_length(text: &[u8]) -> Option<usize> {
    let mut quote = None;
    let ends_tag = |&byte: &u8| {
        match quote {
            None if byte == b'"' || byte == b'\'' => quote = Some(byte),
            Some(open) if open == byte => quote = None,
            _ => {}
        }
        quote.is_none() && byte == b'>'
    };
    Some(text.iter().position(ends_tag)? + 1)
}
