//! The lines that lit and FileCheck read in a test, whatever its language.
//!
//! They are written in comments, but are indexed as code, because that is how test authors use
//! them.

mod captures;
mod directives;
mod prefixes;

use self::directives::Directive;
use crate::scan;
use crate::{Analysis, Definition, Kind, Region, RegionKind, Span};

/// Raised whenever [`overlay`] changes its answer, so that files are analysed again.
pub const REVISION: u32 = 1;

/// If `text` is a test, cuts its RUN and check lines out of the comments of `analysis`, and adds
/// the check prefixes and variables that they define.
pub fn overlay(text: &[u8], analysis: &mut Analysis) {
    if !directives::is_test(text) {
        return;
    }
    let mut definitions = prefixes::declared(text);
    let mut reader = directives::Reader::new(text, &definitions);
    let mut cutter = RegionCutter::new(text, &analysis.regions);
    let mut at = 0;
    while let Some((directive, head)) = reader.next(at) {
        let start = head.start as usize;
        let pattern = head.end as usize;
        let Some(limit) = cutter.limit(start) else {
            at = pattern;
            continue;
        };
        at = match directive {
            Directive::Check => captures::in_pattern(&text[..limit], pattern, &mut definitions),
            Directive::Command => captures::in_command(&text[..limit], pattern, &mut definitions),
            _ => scan::line_end(&text[..limit], pattern),
        };
        if directive != Directive::Comment {
            cutter.cut(start, at);
        }
    }
    analysis.regions = cutter.finish();
    if !definitions.is_empty() {
        // There are three sorted runs, which the stable sort merges quickly.
        analysis.definitions.append(&mut definitions);
        analysis.definitions.sort_by_key(|definition| definition.span.start);
    }
}

#[inline]
fn definition(start: usize, end: usize, kind: Kind) -> Definition {
    let span = Span::new(start, end);
    Definition::new(span, kind, span)
}

/// Copies regions from left to right, leaving out parts of comments.
struct RegionCutter<'a> {
    text: &'a [u8],
    /// The regions that have not been fully copied yet.
    remaining: &'a [Region],
    /// Where the last cut ended.
    cut_to: u32,
    kept: Vec<Region>,
}

impl<'a> RegionCutter<'a> {
    fn new(text: &'a [u8], regions: &'a [Region]) -> RegionCutter<'a> {
        let kept = Vec::with_capacity(regions.len() + text.len() / 128);
        RegionCutter { text, remaining: regions, cut_to: 0, kept }
    }

    /// How far a directive at `at` may extend: to the end of its comment, or to the end of the text
    /// if it is outside any region. `None` inside a string.
    #[inline]
    fn limit(&mut self, at: usize) -> Option<usize> {
        self.advance_to(at);
        match self.remaining.first().filter(|region| region.span.start as usize <= at) {
            Some(Region { span, kind: RegionKind::Comment }) => {
                let comment = &self.text[span.range()];
                let is_block = comment.starts_with(b"/*") && comment.ends_with(b"*/");
                Some(span.end as usize - if is_block { 2 } else { 0 }).filter(|&end| end > at)
            }
            Some(_) => None,
            None => Some(self.text.len()),
        }
    }

    /// Removes `start..end` from its comment. Call [`RegionCutter::limit`] on `start` first.
    #[inline]
    fn cut(&mut self, start: usize, end: usize) {
        if let Some(region) =
            self.remaining.first().filter(|region| region.span.start as usize <= start)
        {
            self.keep(region.span.start, start as u32, region.kind);
            self.cut_to = end as u32;
        }
    }

    /// Keeps what is left of the regions that end by `at`.
    #[inline]
    fn advance_to(&mut self, at: usize) {
        while let [region, rest @ ..] = self.remaining
            && region.span.end as usize <= at
        {
            self.keep(region.span.start, region.span.end, region.kind);
            self.remaining = rest;
        }
    }

    #[inline]
    fn keep(&mut self, start: u32, end: u32, kind: RegionKind) {
        // After a cut, the line end and the next marker's indentation are left out.
        let resume = || scan::space_end(self.text, self.cut_to as usize) as u32;
        let start = if start < self.cut_to { resume() } else { start };
        if start < end {
            self.kept.push(Region { span: Span { start, end }, kind });
        }
    }

    fn finish(mut self) -> Vec<Region> {
        self.advance_to(usize::MAX);
        self.kept
    }
}
