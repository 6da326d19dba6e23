//! Collects an [`Analysis`] from left to right.

use crate::scan::{self, byte};
use crate::{Analysis, Container, Definition, Kind, Region, RegionKind, Span};

/// Longer container names are not recorded, because every stored page of definitions repeats them.
const MAX_CONTAINER_BYTES: usize = 512;

pub(super) struct AnalysisBuilder<'a> {
    text: &'a [u8],
    pub analysis: Analysis,
}

impl<'a> AnalysisBuilder<'a> {
    pub fn new(text: &'a [u8]) -> AnalysisBuilder<'a> {
        AnalysisBuilder { text, analysis: Analysis::default() }
    }

    /// Records a region and returns its end.
    #[inline]
    pub fn region(&mut self, start: usize, end: usize, kind: RegionKind) -> usize {
        self.analysis.regions.push(Region { span: Span::new(start, end), kind });
        end
    }

    /// Records a comment and returns its end. Comments separated only by white space are merged.
    #[inline]
    pub fn comment(&mut self, start: usize, end: usize) -> usize {
        match self.analysis.regions.last_mut() {
            Some(Region { span, kind: RegionKind::Comment })
                if scan::space_end(self.text, span.end as usize) >= start =>
            {
                span.end = end as u32;
                end
            }
            _ => self.region(start, end, RegionKind::Comment),
        }
    }

    /// Records the comment from `start` to the end of its line, and returns its end.
    #[inline]
    pub fn line_comment(&mut self, start: usize) -> usize {
        self.comment(start, scan::line_end(self.text, start))
    }

    /// Steps over the slash at `at`, or the comment that it opens, which ends within `text`.
    pub fn slash(&mut self, text: &[u8], at: usize) -> usize {
        match byte(text, at + 1) {
            b'/' => self.comment(at, scan::line_end(text, at)),
            b'*' => self.comment(at, scan::block_comment_end(text, at)),
            _ => at + 1,
        }
    }

    /// Records a definition that so far extends over its name alone, and returns its index.
    #[inline]
    pub fn define(&mut self, span: Span, kind: Kind, container: Option<u32>) -> usize {
        self.analysis
            .definitions
            .push(Definition { container, ..Definition::new(span, kind, span) });
        self.analysis.definitions.len() - 1
    }

    /// As [`AnalysisBuilder::define`], for a construct that begins at `start`.
    pub fn open(&mut self, start: usize, span: Span, kind: Kind, container: Option<u32>) -> usize {
        let index = self.define(span, kind, container);
        self.analysis.definitions[index].extent.start = start as u32;
        index
    }

    /// Extends a definition's extent to at least `end`.
    #[inline]
    pub fn extend(&mut self, index: usize, end: usize) {
        let extent = &mut self.analysis.definitions[index].extent;
        extent.end = extent.end.max(end as u32);
    }

    /// Extends a definition's extent to the last visible byte before `limit`.
    pub fn extend_before(&mut self, index: usize, limit: usize) {
        self.extend(index, self.text[..limit].trim_ascii_end().len());
    }

    pub fn set_signature(&mut self, index: usize, start: usize, end: usize) {
        self.analysis.definitions[index].signature = Some(Span::new(start, end));
        self.extend(index, end);
    }

    /// Adds the container that the definition at `index` forms, unless its name is too long.
    pub fn container(&mut self, index: usize) -> Option<u32> {
        let Analysis { definitions, containers, .. } = &mut self.analysis;
        let definition = &definitions[index];
        let unqualified = String::from_utf8_lossy(definition.name(self.text));
        let name = match definition.container {
            Some(outer) => format!("{}::{unqualified}", containers[outer as usize].name),
            None => unqualified.into_owned(),
        };
        (name.len() <= MAX_CONTAINER_BYTES).then(|| {
            containers.push(Container { name, kind: definition.kind });
            containers.len() as u32 - 1
        })
    }
}

/// A name in an IR or in assembly, without any sigil.
#[derive(Clone, Copy)]
pub(super) struct Name {
    /// Without quotes.
    pub span: Span,
    /// The offset after the name and any closing quote.
    pub end: usize,
}

impl Name {
    /// The name at `at`, which is quoted or made of letters, digits and `symbols`.
    #[inline(always)]
    pub fn at<const N: usize>(text: &[u8], at: usize, symbols: [u8; N]) -> Option<Name> {
        if byte(text, at) == b'"' {
            let close = scan::next_of(text, at + 1, *b"\"\n\r");
            let name = Name { span: Span::new(at + 1, close), end: close + 1 };
            return (close > at + 1 && byte(text, close) == b'"').then_some(name);
        }
        let mut end = scan::name_end(text, at, symbols);
        while !byte(text, end).is_ascii() {
            end = scan::name_end(text, end + 1, symbols);
        }
        (end > at).then(|| Name { span: Span::new(at, end), end })
    }

    /// The name without outer `.` and `$`, so that it equals the indexed references, which start
    /// and end with a word: `.Lloop` becomes `Lloop`.
    #[inline]
    pub fn trimmed(self, text: &[u8]) -> Span {
        let in_word = |byte: &u8| !matches!(byte, b'.' | b'$');
        let name = &text[self.span.range()];
        let start = self.span.start as usize;
        match (name.iter().position(in_word), name.iter().rposition(in_word)) {
            (Some(first), Some(last)) => Span::new(start + first, start + last + 1),
            _ => self.span,
        }
    }

    #[inline]
    pub fn is_number(self, text: &[u8]) -> bool {
        text[self.span.range()].iter().all(u8::is_ascii_digit)
    }

    /// The first byte after the name and any blanks.
    #[inline]
    pub fn next_non_blank(self, text: &[u8]) -> u8 {
        byte(text, scan::blanks_end(text, self.end))
    }
}
