//! A name at a position in a file.

use std::rc::Rc;

use srcdex_syntax::Span;

use crate::resolve::dotted_name;
use crate::source::Source;
use crate::text::{dollar_name_around, is_word_byte, word_around};

#[derive(Clone)]
pub(crate) struct Occurrence<'a> {
    pub source: Rc<Source<'a>>,
    pub span: Span,
}

impl<'a> Occurrence<'a> {
    pub fn new(source: &Rc<Source<'a>>, span: Span) -> Occurrence<'a> {
        Occurrence { source: source.clone(), span }
    }

    /// The name that contains `offset`, or that ends there, or whose sigil is there.
    pub fn at(source: &Rc<Source<'a>>, offset: u32) -> Option<Occurrence<'a>> {
        // The name of the member `[key]` holds a use of `key`.
        let is_computed =
            |span: Span| span.start < offset && matches!(source.slice(span), [b'[', _, .., b']']);
        if let Some(definition) = source.definition_at(offset)
            && !is_computed(definition.span)
        {
            return Some(Occurrence::new(source, definition.span));
        }
        let text = source.text();
        if source.language().has_dollar_names()
            && source.region_at(offset).is_none()
            && let Some(span) = dollar_name_around(text, offset)
        {
            return Some(Occurrence::new(source, span));
        }
        let is_word = |at: &u32| text.get(*at as usize).is_some_and(|&byte| is_word_byte(byte));
        let is_sigil = text.get(offset as usize).is_some_and(|byte| b"@%$!#^".contains(byte));
        let nearby = [Some(offset), is_sigil.then_some(offset + 1), offset.checked_sub(1)];
        let inside = nearby.into_iter().flatten().find(is_word)?;
        let word = || {
            let mut span = word_around(text, inside, source.language().joiners());
            // A shell's function may be called `net::ping` or `net.ping`. A variable may not.
            if source.language().name() == "shell"
                && !matches!(text[..span.start as usize].last(), Some(b'$' | b'{'))
            {
                span = word_around(text, inside, b"-:.");
            }
            // Ruby's `seal!` is another method than `seal`, unless that is `seal!=`.
            let has_suffix = source.language().name() == "ruby"
                && matches!(text[span.end as usize..], [b'!' | b'?', ..])
                && text.get(span.end as usize + 1) != Some(&b'=');
            Span { end: span.end + u32::from(has_suffix), ..span }
        };
        Some(Occurrence::new(source, dotted_name(text, inside).unwrap_or_else(word)))
    }

    pub fn name(&self) -> &[u8] {
        self.source.slice(self.span)
    }

    /// The text before it, without trailing white space.
    pub fn before(&self) -> &[u8] {
        self.source.text()[..self.span.start as usize].trim_ascii_end()
    }

    /// The text after it, without leading white space.
    pub fn after(&self) -> &[u8] {
        self.source.text()[self.span.end as usize..].trim_ascii_start()
    }
}
