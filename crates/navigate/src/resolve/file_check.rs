//! FileCheck's variables and prefixes, in a test of any language.

use std::cmp::Reverse;

use bstr::ByteSlice;
use srcdex_syntax::{Definition, Kind, Span};

use super::Resolved;
use crate::occurrence::Occurrence;
use crate::source::Source;
use crate::text::is_word_byte;

/// How far after its `[[` a variable may stand.
const MAX_EXPRESSION_BYTES: usize = 256;

const DEFAULT_PREFIX: &[u8] = b"CHECK";
/// A test declares its prefixes near its start, so only this many definitions are searched.
const MAX_LEADING_DEFINITIONS: usize = 256;

/// The definition of a `[[VARIABLE]]`, or of the prefix of a check line.
pub(super) fn resolve(occurrence: &Occurrence<'_>) -> Resolved {
    let source = &*occurrence.source;
    let offset = occurrence.span.start;
    let before = source.line_before(offset);
    let before = &before[before.len().saturating_sub(MAX_EXPRESSION_BYTES)..];
    let is_variable = before.rfind("[[").is_some_and(|open| !before[open..].contains_str("]]"));
    let captures = || source.named_of_kind(occurrence.name(), Kind::Capture);
    if is_variable && captures().next().is_some() {
        return nearest_captures(source, offset, captures());
    }
    let is_directive = directive(source, offset).is_some_and(|span| span.start == offset);
    let has_prefixes = || {
        let earlier = source.definitions_in(Span { start: 0, end: offset }).iter();
        earlier.take(MAX_LEADING_DEFINITIONS).any(|definition| definition.kind == Kind::Prefix)
    };
    if !is_directive || !has_prefixes() {
        return Resolved::default();
    }
    let prefix = prefix_at(source, offset, &runs(source));
    let declaration = prefix.and_then(|name| source.named_of_kind(name, Kind::Prefix).last());
    Resolved::of(declaration.map(|definition| source.site(definition)))
}

/// The prefixes that each run of FileCheck is given.
fn runs<'s>(source: &'s Source<'_>) -> Vec<Vec<&'s [u8]>> {
    let prefixes = source.definitions().iter().filter(|definition| definition.kind == Kind::Prefix);
    let spans: Vec<Span> = prefixes.map(|prefix| prefix.span).collect();
    let in_one_run = |a: &Span, b: &Span| {
        !source.slice(Span { start: a.end, end: b.start }).contains_str("FileCheck")
    };
    let names = |run: &[Span]| run.iter().map(|&span| source.slice(span)).collect();
    spans.chunk_by(in_one_run).map(names).chain([vec![DEFAULT_PREFIX]]).collect()
}

/// The word before the first colon of the line at `offset`, such as `GCN-NEXT`.
fn directive(source: &Source<'_>, offset: u32) -> Option<Span> {
    let line = source.line_at(offset);
    let (head, _) = source.slice(line).split_once_str(":")?;
    let head = head.strip_suffix(b"{LITERAL}").unwrap_or(head);
    let length = head.iter().rev().take_while(|&&byte| is_word_byte(byte) || byte == b'-').count();
    let end = line.start + head.len() as u32;
    Some(Span { start: end - length as u32, end })
}

/// The longest of the prefixes of `runs` that the directive of the line at `offset` starts with.
fn prefix_at<'s>(source: &Source<'_>, offset: u32, runs: &[Vec<&'s [u8]>]) -> Option<&'s [u8]> {
    let directive = source.slice(directive(source, offset)?);
    let starts = |prefix: &&[u8]| matches!(directive.strip_prefix(*prefix), Some([] | [b'-', ..]));
    runs.iter().flatten().copied().filter(starts).max_by_key(|prefix| prefix.len())
}

/// For each run that reads the line at `offset`, the last of `captures` that it has read before.
fn nearest_captures<'s>(
    source: &Source<'_>,
    offset: u32,
    captures: impl Iterator<Item = &'s Definition>,
) -> Resolved {
    let runs = runs(source);
    let prefix_of = |offset| prefix_at(source, offset, &runs);
    let earlier = captures.filter(|capture| capture.span.start < offset);
    let earlier: Vec<_> = earlier.map(|capture| (capture, prefix_of(capture.span.start))).collect();
    let line_prefix = prefix_of(offset);
    // A capture without a prefix is defined on the command line.
    let latest = |run: &Vec<&[u8]>| {
        earlier.iter().find(|(_, prefix)| prefix.is_none_or(|prefix| run.contains(&prefix)))
    };
    let reading = runs.iter().filter(|run| line_prefix.is_some_and(|prefix| run.contains(&prefix)));
    let mut nearest: Vec<_> = reading.filter_map(latest).collect();
    nearest.sort_by_key(|(capture, prefix)| (*prefix != line_prefix, Reverse(capture.span.start)));
    nearest.dedup_by_key(|(capture, _)| capture.span);
    Resolved::of(nearest.into_iter().map(|(capture, _)| source.site(capture)))
        .or_else(|| Resolved::of(earlier.iter().map(|(capture, _)| source.site(capture))).guessed())
}
