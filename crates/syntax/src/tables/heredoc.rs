//! Here-documents: strings that start on the next line and end at a line that holds their tag.

use std::ops::Range;

use super::bytes::{byte_before, is_blank, is_word_byte, lines, run_end};
use super::lexer::Lexer;
use super::rule::Rule;
use crate::RegionKind;

pub(super) struct Heredoc {
    rule: &'static Rule,
    tag: Range<usize>,
    interpolates: bool,
}

/// `<<TAG`, with any of the marks and quotes that shells, Perl, Ruby, PHP and HCL allow.
pub(super) fn heredoc(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let text = lexer.text;
    let mut start = at + rule.open.len();
    start += usize::from(matches!(text.get(start)?, b'-' | b'~'));
    start = run_end(text, start, is_blank);
    let first = *text.get(start)?;
    let is_quoted = matches!(first, b'"' | b'\'');
    let tag_start = start + usize::from(is_quoted || first == b'\\');
    let in_tag = |byte| is_word_byte(byte) || is_quoted && b" .-+!".contains(&byte);
    let tag = tag_start..run_end(text, tag_start, in_tag);
    if tag.is_empty()
        || is_quoted && text.get(tag.end) != Some(&first)
        || first.is_ascii_digit()
        || byte_before(text, at) == Some(b'<')
        || !is_quoted && is_shift(text, at, &tag)
    {
        return None;
    }
    let end = tag.end + usize::from(is_quoted);
    lexer.heredocs.push(Heredoc { rule, tag, interpolates: !matches!(first, b'\'' | b'\\') });
    Some(lexer.mark(start..end, RegionKind::String))
}

/// As [`heredoc`], where `list << item` appends.
pub(super) fn tight_heredoc(lexer: &mut Lexer, rule: &'static Rule, at: usize) -> Option<usize> {
    let is_tight = !is_blank(*lexer.text.get(at + rule.open.len())?);
    is_tight.then(|| heredoc(lexer, rule, at))?
}

/// Whether the `<<` at `at` is that of `1<<bits` or `$((a << bits))`.
fn is_shift(text: &[u8], at: usize, tag: &Range<usize>) -> bool {
    text[..at].trim_ascii_end().ends_with(b"(1")
        || text[tag.end..].trim_ascii_start().starts_with(b"))")
}

/// Reads the bodies of the pending here-documents from `at`. An unterminated one is ignored.
pub(super) fn read_bodies(lexer: &mut Lexer, mut at: usize) -> usize {
    let text = lexer.text;
    for Heredoc { rule, tag, interpolates } in std::mem::take(&mut lexer.heredocs) {
        let tag = text[tag].trim_ascii();
        let tag_end = |line: Range<usize>| {
            let after_tag = text[line.clone()].trim_ascii_start().strip_prefix(tag)?;
            // PHP continues the expression on the tag's line.
            let ends = matches!(after_tag.trim_ascii(), [] | [b';' | b',' | b')', ..]);
            ends.then_some(line.end - after_tag.len())
        };
        let search = || lines(text, at).find_map(tag_end).ok_or(text.len() - at);
        match lexer.budgeted_search(search) {
            Some(end) if interpolates => at = lexer.mark_interpolated(at..end, rule),
            Some(end) => at = lexer.mark(at..end, RegionKind::String),
            None => {}
        }
    }
    at
}
