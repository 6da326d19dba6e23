//! Positions as the protocol counts them: in UTF-16 code units, on lines that end at LF, CRLF or CR.

use std::ops::Range;

use gen_lsp_types::{self as lsp, Position};
use srcdex_api::navigation::{Location, Symbol};

/// The bytes of a line, counted from 0, without its terminator. Past the end, it is empty.
pub fn line_at(text: &str, line: u32) -> Range<usize> {
    let end_from =
        |start: usize| text[start..].find(['\n', '\r']).map_or(text.len(), |at| start + at);
    let mut start = 0;
    for _ in 0..line {
        let end = end_from(start);
        if end == text.len() {
            return end..end;
        }
        start = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    start..end_from(start)
}

/// The prefix of `line` before the code unit `unit`. The middle of a character counts as its start.
pub fn before(line: &str, unit: u32) -> &str {
    let mut units = 0;
    let after = line.char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > unit as usize
    });
    &line[..after.map_or(line.len(), |(offset, _)| offset)]
}

/// A position past the end of its line, or of the text, is clamped to that end.
fn offset_of(text: &str, Position { line, character }: Position) -> usize {
    let line = line_at(text, line);
    line.start + before(&text[line], character).len()
}

pub fn replace(text: &mut String, range: lsp::Range, replacement: &str) {
    let start = offset_of(text, range.start);
    let end = offset_of(text, range.end);
    text.replace_range(start.min(end)..start.max(end), replacement);
}

pub fn name_range(Location { position, utf16, .. }: &Location) -> lsp::Range {
    lsp::Range { start: at(position.line, utf16.start), end: at(position.line, utf16.end) }
}

/// The whole lines of a construct, which always hold its name.
pub fn whole_range(Symbol { location, first_line, last_line, .. }: &Symbol) -> lsp::Range {
    let line = location.position.line;
    lsp::Range { start: at(line.min(*first_line), 0), end: at(line.max(*last_line) + 1, 0) }
}

/// `line` counts from 1.
fn at(line: usize, unit: usize) -> Position {
    Position { line: line.saturating_sub(1) as u32, character: unit as u32 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, start: (u32, u32), end: (u32, u32), expected: &str) {
        let mut text = text.to_owned();
        let at = |(line, character)| Position { line, character };
        replace(&mut text, lsp::Range { start: at(start), end: at(end) }, "_");
        assert_eq!(text, expected);
    }

    #[test]
    fn edits_count_code_units_and_every_kind_of_line_end() {
        check("é🫖x", (0, 3), (0, 4), "é🫖_");
        check("é🫖x", (0, 2), (0, 3), "é_x");
        check("a\r\nb\rc\nd", (1, 0), (3, 0), "a\r\n_d");
        check("ab\r\nc", (0, 9), (0, 9), "ab_\r\nc");
        check("a\n", (1, 0), (u32::MAX, 5), "a\n_");
        check("abc", (0, 2), (0, 1), "a_c");
    }
}
