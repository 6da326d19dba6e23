//! FileCheck's variables and prefixes, in a test of any language.

use bstr::ByteSlice;
use srcdex_syntax::{Definition, Kind, Span};

use crate::languages::is_word_byte;
use crate::resolver::{Occurrence, Resolved, Resolver};
use crate::source::Source;

const DEFAULT_PREFIX: &[u8] = b"CHECK";

/// The prefixes that each run of FileCheck is given.
fn runs<'s>(source: &'s Source<'_>) -> Vec<Vec<&'s [u8]>> {
    let prefixes: Vec<&Definition> =
        source.definitions().iter().filter(|definition| definition.kind == Kind::Prefix).collect();
    let in_one_run = |a: &&Definition, b: &&Definition| {
        !source.slice(Span { start: a.span.end, end: b.span.start }).contains_str("FileCheck")
    };
    let names = |run: &[&Definition]| run.iter().map(|prefix| source.slice(prefix.span)).collect();
    prefixes.chunk_by(in_one_run).map(names).chain([vec![DEFAULT_PREFIX]]).collect()
}

/// The first word of the line at `offset` that a colon ends, as `GCN-NEXT`.
fn directive(source: &Source<'_>, offset: u32) -> Option<Span> {
    let line = source.line_at(offset);
    let head = source.slice(line).split_once_str(":")?.0;
    let head = head.strip_suffix(b"{LITERAL}").unwrap_or(head);
    let length = head.iter().rev().take_while(|&&byte| is_word_byte(byte) || byte == b'-').count();
    let end = line.start + head.len() as u32;
    Some(Span { start: end - length as u32, end })
}

/// The longest of the prefixes of `runs` that the line at `offset` is under.
fn prefix_at<'s>(source: &Source<'_>, offset: u32, runs: &[Vec<&'s [u8]>]) -> Option<&'s [u8]> {
    let written = source.slice(directive(source, offset)?);
    let starts = |prefix: &&[u8]| {
        written
            .strip_prefix(*prefix)
            .is_some_and(|suffix| suffix.first().is_none_or(|&next| next == b'-'))
    };
    runs.iter().flatten().copied().filter(starts).max_by_key(|prefix| prefix.len())
}

impl<'a> Resolver<'a> {
    /// The definition of a `[[VARIABLE]]`, or of the prefix of a check line.
    pub fn check_variable(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let source = &*occurrence.source;
        let span = occurrence.span;
        let before = source.slice(Span { end: span.start, ..source.line_at(span.start) });
        let is_variable = before.rfind("[[").is_some_and(|open| !before[open..].contains_str("]]"));
        let is_directive =
            directive(source, span.start).is_some_and(|directive| directive.start == span.start);
        let captures = || {
            source.named(occurrence.name()).filter(|definition| definition.kind == Kind::Capture)
        };
        if is_variable && captures().next().is_some() {
            return nearest_captures(source, span.start, captures());
        }
        let has_prefixes = || {
            source
                .definitions_in(Span { start: 0, end: span.start })
                .iter()
                .take(256)
                .any(|definition| definition.kind == Kind::Prefix)
        };
        let prefix = (is_directive && has_prefixes())
            .then(|| prefix_at(source, span.start, &runs(source)))
            .flatten();
        let declared = prefix.and_then(|prefix| {
            source.named(prefix).filter(|definition| definition.kind == Kind::Prefix).last()
        });
        Resolved::of(declared.map(|prefix| source.site(prefix)).into_iter().collect())
    }
}

/// For each run that reads the line at `offset`, the last of `captures` that it has read before.
fn nearest_captures<'s>(
    source: &Source<'_>,
    offset: u32,
    captures: impl Iterator<Item = &'s Definition>,
) -> Resolved {
    let runs = runs(source);
    let earlier = captures.filter(|capture| capture.span.start < offset);
    let earlier: Vec<_> =
        earlier.map(|capture| (capture, prefix_at(source, capture.span.start, &runs))).collect();
    let line_prefix = prefix_at(source, offset, &runs);
    // What stands under no prefix is given on the command line.
    let latest = |run: &Vec<&[u8]>| {
        earlier.iter().find(|(_, prefix)| prefix.is_none_or(|prefix| run.contains(&prefix)))
    };
    let reading = runs.iter().filter(|run| line_prefix.is_some_and(|prefix| run.contains(&prefix)));
    let mut nearest: Vec<_> = reading.filter_map(latest).collect();
    nearest.sort_by_key(|(capture, prefix)| (*prefix != line_prefix, !capture.span.start));
    nearest.dedup_by_key(|(capture, _)| capture.span);
    let resolved =
        Resolved::of(nearest.into_iter().map(|(capture, _)| source.site(capture)).collect());
    resolved.or_else(|| {
        Resolved::of(earlier.iter().map(|(capture, _)| source.site(capture)).collect()).guessed()
    })
}
