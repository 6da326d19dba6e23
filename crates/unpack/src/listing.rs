//! Writes the lines of a listing together with their analysis.

use srcdex_syntax::{Analysis, Container, Definition, Kind, Region, RegionKind, Shortfall, Span};

/// A text that grows by whole lines, up to a limit.
#[derive(Default)]
pub(crate) struct Listing {
    text: String,
    analysis: Analysis,
    limit: usize,
    line_start: usize,
    is_full: bool,
}

impl Listing {
    pub fn new(limit: usize) -> Listing {
        Listing { limit, ..Listing::default() }
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Whether a line did not fit. All later lines are dropped too.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Notes that something is left out.
    pub fn mark_partial(&mut self) {
        self.analysis.shortfall = Some(Shortfall::UnpackedInPart);
    }

    /// Adds text whose words are references. Control characters become spaces.
    pub fn code(&mut self, code: &str) -> Span {
        let start = self.text.len();
        self.is_full |= start + code.len() >= self.limit;
        if !self.is_full {
            self.text.extend(code.chars().map(|c| if c.is_control() { ' ' } else { c }));
        }
        Span::new(start, self.text.len())
    }

    /// Adds a keyword, which is not indexed as a reference.
    pub fn keyword(&mut self, word: &str) {
        self.region(word, RegionKind::Keyword);
    }

    /// Adds a word that says what follows, and a space.
    pub fn label(&mut self, word: &str) {
        self.keyword(word);
        self.code(" ");
    }

    /// Adds a line whose words can be searched, but are not references.
    pub fn string_line(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.region(&String::from_utf8_lossy(bytes), RegionKind::String);
            self.end_line();
        }
    }

    /// Adds a container, and returns its index.
    pub fn container(&mut self, name: &str, kind: Kind) -> u32 {
        let name = name.replace(char::is_control, " ");
        self.analysis.containers.push(Container { name, kind });
        self.analysis.containers.len() as u32 - 1
    }

    /// Makes the name at `span` a definition whose extent is the line so far.
    pub fn define(
        &mut self,
        span: Span,
        kind: Kind,
        signature: Option<Span>,
        container: Option<u32>,
    ) {
        if span.start < span.end {
            let extent = Span::new(self.line_start, self.text.len());
            let definition =
                Definition { span, spelling: None, kind, extent, signature, container };
            self.analysis.definitions.push(definition);
        }
    }

    /// Ends the line, or removes it if it did not fit.
    pub fn end_line(&mut self) {
        if self.is_full {
            let start = self.line_start as u32;
            self.text.truncate(self.line_start);
            while self.analysis.regions.pop_if(|last| last.span.start >= start).is_some() {}
            while self.analysis.definitions.pop_if(|last| last.span.start >= start).is_some() {}
            self.mark_partial();
        } else {
            self.text.push('\n');
            self.line_start = self.text.len();
        }
    }

    pub fn finish(self) -> (Vec<u8>, Analysis) {
        (self.text.into_bytes(), self.analysis)
    }

    fn region(&mut self, text: &str, kind: RegionKind) {
        let span = self.code(text);
        if span.start < span.end {
            self.analysis.regions.push(Region { span, kind });
        }
    }
}
