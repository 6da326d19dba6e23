//! From an analysis to the tokens of each line.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use srcdex_api::files::{Token, TokenClass};
use srcdex_syntax::words::{self, TokenKind};
use srcdex_syntax::{Analysis, Definition, Kind, Language, Region, RegionKind};

/// No token starts further into a line than this. Such lines are data, or minified.
const MAX_HIGHLIGHTED_BYTES: usize = 2000;

/// Highlights lines, which must come in ascending order.
pub(super) struct Highlighter<'t> {
    language: Language,
    bytes: &'t [u8],
    /// The offset that tokens count from.
    base: usize,
    regions: &'t [Region],
    definitions: &'t [Definition],
    /// None for a name that is defined several times.
    defined: HashMap<&'t [u8], Option<Kind>>,
    pub tokens: Vec<Token>,
}

impl<'t> Highlighter<'t> {
    pub fn new(
        language: Language,
        bytes: &'t [u8],
        base: usize,
        analysis: &'t Analysis,
        is_whole: bool,
    ) -> Self {
        let Analysis { regions, definitions, containers, .. } = analysis;
        let mut defined = HashMap::new();
        for definition in
            definitions.iter().filter(|definition| is_whole && !definition.kind.is_declaration())
        {
            let name = bytes.get(definition.span.range()).unwrap_or_default();
            // Elsewhere, a constructor's name mostly means its class.
            let container = definition.container.and_then(|index| containers.get(index as usize));
            let owner = container.and_then(|container| container.name.rsplit([':', '.']).next());
            let constructs =
                definition.kind.opens_scope() && owner.map(str::as_bytes) == Some(name);
            let kind = if constructs { Kind::Class } else { definition.kind };
            defined.entry(name).and_modify(|kind| *kind = None).or_insert(Some(kind));
        }
        Highlighter { language, bytes, base, regions, definitions, defined, tokens: Vec::new() }
    }

    /// Adds the tokens of a line, and returns their positions.
    pub fn line(&mut self, line: Range<usize>) -> Range<usize> {
        let first = self.tokens.len();
        let mut at = line.start;
        let limit = line.end.min(line.start + MAX_HIGHLIGHTED_BYTES);
        while at < limit {
            while self.regions.first().is_some_and(|region| region.span.range().end <= at) {
                self.regions = &self.regions[1..];
            }
            while self.definitions.first().is_some_and(|next| next.span.range().start < at) {
                self.definitions = &self.definitions[1..];
            }
            let definition = self.definitions.first().map(|next| (next.span.range(), next.kind));
            let end = definition.as_ref().map_or(line.end, |(name, _)| name.start.min(line.end));
            at = match (definition, self.regions.first()) {
                (Some((name, kind)), _) if name.start == at && name.end > at => {
                    self.push(at..name.end.min(line.end), TokenClass::Definition(kind))
                }
                (_, Some(region)) if region.span.range().start <= at => {
                    let class = match region.kind {
                        RegionKind::Comment => TokenClass::Comment,
                        RegionKind::String => TokenClass::String,
                        RegionKind::Include => TokenClass::Include,
                        RegionKind::Keyword => TokenClass::Keyword,
                        RegionKind::Markup => {
                            at = end.min(region.span.range().end).max(at + 1);
                            continue;
                        }
                    };
                    self.push(at..end.min(region.span.range().end), class)
                }
                (_, region) => self.code(
                    at..region.map_or(end, |region| end.min(region.span.range().start)),
                    limit,
                ),
            }
            .max(at + 1);
        }
        first..self.tokens.len()
    }

    /// Highlights text that is outside every region and definition. Returns its end.
    fn code(&mut self, stretch: Range<usize>, limit: usize) -> usize {
        let language = self.language;
        let text = &self.bytes[stretch.clone()];
        let mut done = 0;
        let start = stretch.start;
        for token in words::tokens(text).take_while(|token| start + token.start < limit) {
            let mut range = token.range();
            let class = match token.kind {
                _ if range.start < done => continue,
                TokenKind::Number if language.has_number_suffixes() => {
                    let goes_on = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
                    range.end += text[range.end..].iter().take_while(goes_on).count();
                    TokenClass::Number
                }
                TokenKind::Word => {
                    range = language.joined_name(text, range.clone()).unwrap_or(range);
                    match &text[range.clone()] {
                        word if language.is_reference(text, range.clone()) => {
                            TokenClass::Reference(self.defined.get(word).copied().flatten())
                        }
                        word if language.is_keyword(word) => TokenClass::Keyword,
                        _ => continue,
                    }
                }
                _ => continue,
            };
            done = range.end;
            self.push(start + range.start..start + range.end, class);
        }
        stretch.end
    }

    /// Returns the token's end.
    fn push(&mut self, text: Range<usize>, class: TokenClass) -> usize {
        self.tokens.push(Token { text: text.start - self.base..text.end - self.base, class });
        text.end
    }
}
