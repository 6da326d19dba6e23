//! Code inside other files: the scripts of pages and components, and the cells of notebooks.

mod notebook;
mod scripts;

use std::borrow::Cow;

use crate::{Analysis, DefinitionSource, Language, Region, RegionKind, Span};

/// The code inside a file.
pub struct Embedded {
    /// What the code is written in.
    pub language: Language,
    /// As long as the file, and blank outside the code. So every offset means the same in both.
    pub text: Vec<u8>,
    /// Where the code is, ascending.
    parts: Vec<Span>,
}

impl Language {
    /// Whether its files hold code in another language.
    pub fn embeds_code(self) -> bool {
        self.definition_source() == DefinitionSource::Embedded
    }

    /// The code inside `text`, if this language embeds any.
    pub fn embedded(self, text: &[u8]) -> Option<Embedded> {
        match self.name() {
            "jupyter" => notebook::find(text),
            _ if self.embeds_code() => scripts::find(text),
            _ => None,
        }
    }

    /// The language and the text of a file's code: what it embeds, or else all of it.
    pub fn code_in(self, text: &[u8]) -> (Language, Cow<'_, [u8]>) {
        self.embedded(text).map_or((self, text.into()), |code| (code.language, code.text.into()))
    }
}

/// The pieces of `regions` that lie within `parts`. Both are ascending and disjoint.
fn clipped(regions: &[Region], parts: &[Span]) -> Vec<Region> {
    let mut pieces = Vec::new();
    for region in regions {
        let later = &parts[parts.partition_point(|part| part.end <= region.span.start)..];
        for part in later.iter().take_while(|part| part.start < region.span.end) {
            let span = Span {
                start: part.start.max(region.span.start),
                end: part.end.min(region.span.end),
            };
            pieces.extend((span.start < span.end).then_some(Region { span, ..*region }));
        }
    }
    pieces
}

/// What lies between `spans` in a text of `length` bytes.
fn gaps(spans: impl Iterator<Item = Span>, length: usize) -> Vec<Span> {
    let mut start = 0;
    let end = Span::new(length, length);
    spans
        .chain([end])
        .map(|next| Span { start: std::mem::replace(&mut start, next.end), end: next.start })
        .collect()
}

/// Marks all that is no comment or string as markup.
pub(crate) fn as_markup(mut analysis: Analysis, length: usize) -> Analysis {
    let between = gaps(analysis.regions.iter().map(|region| region.span), length);
    let markup = between.into_iter().filter(|span| span.start < span.end);
    analysis.regions.extend(markup.map(|span| Region { span, kind: RegionKind::Markup }));
    analysis.regions.sort_by_key(|region| region.span.start);
    analysis
}

impl Embedded {
    /// The analysis of the whole file, from that of the `host` around the code and that of the `code`.
    pub fn merge(&self, host: &Analysis, mut code: Analysis) -> Analysis {
        let outside = gaps(self.parts.iter().copied(), self.text.len());
        code.regions =
            [clipped(&code.regions, &self.parts), clipped(&host.regions, &outside)].concat();
        code.regions.sort_by_key(|region| region.span.start);
        code
    }
}
