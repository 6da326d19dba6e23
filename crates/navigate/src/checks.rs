//! FileCheck's variables and prefixes, in a test of any language.

use bstr::ByteSlice;
use srcdex_syntax::{Definition, Kind, Span};

use crate::languages::is_word_byte;
use crate::resolver::{Occurrence, Resolver, Verdict};
use crate::source::Source;

const DEFAULT_PREFIX: &[u8] = b"CHECK";

/// The prefixes that each run of FileCheck is given.
fn runs<'s>(source: &'s Source<'_>) -> Vec<Vec<&'s [u8]>> {
    let prefixes: Vec<&Definition> =
        source.definitions().iter().filter(|own| own.kind == Kind::Prefix).collect();
    let in_one_run = |a: &&Definition, b: &&Definition| {
        !source.slice(Span { start: a.span.end, end: b.span.start }).contains_str("FileCheck")
    };
    let names = |run: &[&Definition]| run.iter().map(|own| source.slice(own.span)).collect();
    prefixes.chunk_by(in_one_run).map(names).chain([vec![DEFAULT_PREFIX]]).collect()
}

/// The first word of the line at `offset` that a colon ends, as `GCN-NEXT`.
fn directive(source: &Source<'_>, offset: u32) -> Option<Span> {
    let line = source.line_at(offset);
    let head = source.slice(line).split_once_str(":")?.0;
    let head = head.strip_suffix(b"{LITERAL}").unwrap_or(head);
    let length = head.iter().rev().take_while(|&&own| is_word_byte(own) || own == b'-').count();
    let end = line.start + head.len() as u32;
    Some(Span { start: end - length as u32, end })
}

/// The longest of the prefixes of `runs` that the line at `offset` is under.
fn prefix_at<'s>(source: &Source<'_>, offset: u32, runs: &[Vec<&'s [u8]>]) -> Option<&'s [u8]> {
    let written = source.slice(directive(source, offset)?);
    let starts = |own: &&[u8]| {
        written.strip_prefix(*own).is_some_and(|rest| rest.first().is_none_or(|&next| next == b'-'))
    };
    runs.iter().flatten().copied().filter(starts).max_by_key(|own| own.len())
}

impl<'a> Resolver<'a> {
    /// The definition of a `[[VARIABLE]]`, or of the prefix of a check line.
    pub fn check_variable(&self, occurrence: &Occurrence<'a>) -> Verdict {
        let source = &*occurrence.source;
        let span = occurrence.span;
        let before = source.slice(Span { end: span.start, ..source.line_at(span.start) });
        let is_variable = before.rfind("[[").is_some_and(|open| !before[open..].contains_str("]]"));
        let is_directive = directive(source, span.start).is_some_and(|own| own.start == span.start);
        let captures = || source.named(occurrence.name()).filter(|own| own.kind == Kind::Capture);
        if is_variable && captures().next().is_some() {
            return nearest_captures(source, span.start, captures());
        }
        let has_prefixes = || {
            source
                .definitions_in(Span { start: 0, end: span.start })
                .iter()
                .take(256)
                .any(|own| own.kind == Kind::Prefix)
        };
        let prefix = (is_directive && has_prefixes())
            .then(|| prefix_at(source, span.start, &runs(source)))
            .flatten();
        let declared =
            prefix.and_then(|own| source.named(own).filter(|own| own.kind == Kind::Prefix).last());
        Verdict::of(declared.map(|own| source.site(own)).into_iter().collect())
    }
}

/// For each run that reads the line at `offset`, the last of `captures` that it has read before.
fn nearest_captures<'s>(
    source: &Source<'_>,
    offset: u32,
    captures: impl Iterator<Item = &'s Definition>,
) -> Verdict {
    let runs = runs(source);
    let earlier = captures.filter(|own| own.span.start < offset);
    let earlier: Vec<_> =
        earlier.map(|own| (own, prefix_at(source, own.span.start, &runs))).collect();
    let own = prefix_at(source, offset, &runs);
    // What stands under no prefix is given on the command line.
    let latest = |run: &Vec<&[u8]>| {
        earlier.iter().find(|(_, prefix)| prefix.is_none_or(|own| run.contains(&own)))
    };
    let reading = runs.iter().filter(|run| own.is_some_and(|own| run.contains(&own)));
    let mut found: Vec<_> = reading.filter_map(latest).collect();
    found.sort_by_key(|(capture, prefix)| (*prefix != own, !capture.span.start));
    found.dedup_by_key(|(capture, _)| capture.span);
    let verdict = Verdict::of(found.into_iter().map(|(capture, _)| source.site(capture)).collect());
    verdict.or_else(|| {
        Verdict::of(earlier.iter().map(|(own, _)| source.site(own)).collect()).guessed()
    })
}
