//! Web addresses and paths in running text.

use std::ops::Range;

use super::html::Markup;

/// Text, in which web addresses are links.
pub fn with_urls<'m>(out: &'m mut Markup, mut text: &str) -> &'m mut Markup {
    while let Some(url) = first_url(text) {
        push_url(out.text(&text[..url.start]), &text[url.clone()]);
        text = &text[url.end..];
    }
    out.text(text)
}

pub fn push_url(out: &mut Markup, url: &str) {
    out.raw("<a class=\"mention\" rel=\"noreferrer\" href=\"")
        .text(url)
        .raw("\">")
        .text(url)
        .raw("</a>");
}

pub fn first_url(text: &str) -> Option<Range<usize>> {
    text.match_indices(':').find_map(|(colon, _)| {
        let start = ["https", "http"].iter().find_map(|own| text[..colon].strip_suffix(own))?.len();
        let rest = text[colon..].strip_prefix("://")?;
        let ends_it = |c: char| !c.is_ascii_graphic() || "\"'`<>\\()[]{}".contains(c);
        let rest = rest.split(ends_it).next()?.trim_end_matches(['.', ',', ';', ':', '!', '?']);
        (!rest.is_empty()).then_some(start..colon + "://".len() + rest.len())
    })
}

/// The words of `text` that end as a file's name does, with a dot and an extension.
pub fn paths(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '/' | '+' | '-');
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let dot = done + text[done..].find('.')?;
            let start = done + text[done..dot].trim_end_matches(is_part).len();
            done = text.len() - text[dot..].trim_start_matches(is_part).len();
            let word = text[start..done].trim_end_matches(['.', '-']);
            if word.rsplit_once('.').is_some_and(|(_, extension)| {
                extension.starts_with(|c: char| c.is_ascii_alphabetic()) && !extension.contains('/')
            }) {
                return Some(start..start + word.len());
            }
        }
    })
}
