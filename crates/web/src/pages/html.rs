//! HTML that is written by hand. Only constants go in as they are; all else is escaped.

use std::fmt;
use std::ops::Range;

use axum::response::{Html, IntoResponse, Response};

/// A piece of a page.
#[derive(Clone, Debug, Default)]
pub struct Markup(String);

impl Markup {
    pub fn with_capacity(bytes: usize) -> Markup {
        Markup(String::with_capacity(bytes))
    }

    /// The output of the sanitiser, which is safe as it is.
    pub fn sanitised(document: &ammonia::Document) -> Markup {
        Markup(document.to_string())
    }

    #[inline]
    pub fn raw(&mut self, html: &'static str) -> &mut Markup {
        self.0.push_str(html);
        self
    }

    #[inline]
    pub fn append(&mut self, other: &Markup) -> &mut Markup {
        self.0.push_str(&other.0);
        self
    }

    #[inline]
    pub fn number(&mut self, number: usize) -> &mut Markup {
        self.0.push_str(itoa::Buffer::new().format(number));
        self
    }

    /// Text, or the value of a quoted attribute.
    #[inline]
    pub fn text(&mut self, mut text: &str) -> &mut Markup {
        let is_special = |byte: u8| matches!(byte, b'&' | b'<' | b'>' | b'"' | b'\'' | b'\r');
        while let Some(offset) = text.bytes().position(is_special) {
            self.0.push_str(&text[..offset]);
            self.0.push_str(match text.as_bytes()[offset] {
                b'&' => "&amp;",
                b'<' => "&lt;",
                b'>' => "&gt;",
                b'"' => "&quot;",
                b'\'' => "&apos;",
                _ => "&#13;",
            });
            text = &text[offset + 1..];
        }
        self.0.push_str(text);
        self
    }

    /// Like [`Markup::text`]. Bytes that are not UTF-8 are replaced.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Markup {
        self.text(&String::from_utf8_lossy(bytes))
    }

    /// How many bytes it has so far.
    pub fn end(&self) -> usize {
        self.0.len()
    }

    /// Makes the characters that reorder text visible and harmless, from the offset `start` on.
    pub fn reveal_reordering(&mut self, start: usize) -> &mut Markup {
        let html = &self.0[start..];
        if html.is_ascii() || !html.contains(is_reordering) {
            return self;
        }
        let mut is_in_tag = false;
        for character in self.0.split_off(start).chars() {
            is_in_tag = character == '<' || is_in_tag && character != '>';
            if is_reordering(character) && !is_in_tag {
                let code = u32::from(character);
                self.0 += &format!(
                    "<bdi class=\"reordering\" data-code=\"U+{code:04X}\">{character}</bdi>"
                );
            } else {
                self.0.push(character);
            }
        }
        self
    }

    /// Text, with each of `marks` in an element called `tag`.
    pub fn marked(&mut self, text: &str, marks: &[Range<usize>], tag: &'static str) -> &mut Markup {
        let start = self.end();
        let mut written = 0;
        for mark in marks.iter().filter(|mark| !mark.is_empty()) {
            self.text(&text[written..mark.start]).raw("<").raw(tag).raw(">");
            self.text(&text[mark.clone()]).raw("</").raw(tag).raw(">");
            written = mark.end;
        }
        self.text(&text[written..]).reveal_reordering(start)
    }
}

/// Whether it is a bidirectional override, embedding or isolate, which can disguise code.
pub fn is_reordering(character: char) -> bool {
    matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl fmt::Display for Markup {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl askama::filters::HtmlSafe for Markup {}

impl IntoResponse for Markup {
    fn into_response(self) -> Response {
        Html(self.0).into_response()
    }
}

/// One of the symbols in `templates/icons.html`.
pub fn icon(name: &'static str) -> Markup {
    let mut out = Markup::default();
    let class = if matches!(name, "file" | "folder") { name } else { "" };
    out.raw("<svg class=\"icon ").raw(class).raw("\" aria-hidden=\"true\"><use href=\"#icon-");
    out.raw(name).raw("\"></use></svg>");
    out
}
