//! The format strings in a text, as the constant pieces between their placeholders.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_syntax::{Region, RegionKind};

/// The most text between two literals of one format, and in one pair of braces.
const MAX_GAP_BYTES: usize = 160;

/// What a format has before a piece, or at its end.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Gap {
    #[default]
    None,
    Number,
    Any,
}

#[derive(Default)]
pub(super) struct Piece {
    pub before: Gap,
    /// With single spaces for all white space.
    pub text: Vec<u8>,
}

/// One line that a format prints.
#[derive(Default)]
pub(super) struct Format {
    /// The last may be empty, after a placeholder.
    pub pieces: Vec<Piece>,
    /// The parts of literals that it is written in.
    pub written: Vec<Range<usize>>,
}

impl Format {
    fn push_gap(&mut self, gap: Gap) {
        match self.pieces.last_mut() {
            Some(last) if last.text.is_empty() => last.before = Gap::Any,
            _ => self.pieces.push(Piece { before: gap, text: Vec::new() }),
        }
    }

    fn push(&mut self, byte: u8) {
        if self.pieces.is_empty() {
            self.pieces.push(Piece::default());
        }
        let last = self.pieces.len() - 1;
        push_normalised(&mut self.pieces[last].text, byte);
    }
}

pub(super) fn push_normalised(text: &mut Vec<u8>, byte: u8) {
    if !byte.is_ascii_whitespace() {
        text.push(byte);
    } else if text.last() != Some(&b' ') {
        text.push(b' ');
    }
}

fn is_quote(byte: &u8) -> bool {
    b"\"'`".contains(byte)
}

/// A literal without its quotes, or a part of one without the delimiters of its interpolations.
fn content(text: &[u8], literal: Range<usize>) -> Range<usize> {
    let whole = &text[literal.clone()];
    let prefix = whole
        .iter()
        .take(4)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"@$#".contains(byte))
        .count();
    let start = match whole[prefix..].iter().take(3).take_while(|byte| is_quote(byte)).count() {
        0 if matches!(whole.first(), Some(b'}' | b':' | b'!')) => {
            whole.find_byte(b'}').map_or(0, |close| close + 1)
        }
        0 => 0,
        quotes => prefix + if quotes == 3 { 3 } else { 1 },
    };
    let inner = &whole[start..];
    let ends = ["\"\"\"", "'''", "\"#", "\"", "'", "`", "${", "#{", "\\(", "{", "$"];
    let inner = ends.iter().find_map(|end| inner.strip_suffix(end.as_bytes())).unwrap_or(inner);
    literal.start + start..literal.start + start + inner.len()
}

/// How a format goes on from the literal that ends `before` over `between`, if it does.
fn link(before: &[u8], between: &[u8]) -> Option<Gap> {
    let between = between.trim_with(|c| c.is_whitespace() || c == '\\');
    let is_open = !before.last().is_some_and(|last| is_quote(last) || *last == b'#');
    let is_word = between.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let is_joined = ["+", "<<", "."]
        .iter()
        .any(|operator| between.starts_with_str(operator) && between.ends_with_str(operator));
    match between {
        _ if between.len() > MAX_GAP_BYTES => None,
        _ if is_open => Some(Gap::Any),
        b"" | b"+" | b"<<" | b"." => Some(Gap::None),
        _ => (is_word || is_joined && !between.contains(&b';')).then_some(Gap::Any),
    }
}

/// The length of the placeholder that `text` starts with, and what it prints.
fn placeholder(text: &[u8]) -> Option<(usize, Gap)> {
    let word = |from: usize| {
        from + text[from..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
            .count()
    };
    let braces = |from: usize| {
        Some(from + text[from..].iter().take(MAX_GAP_BYTES).position(|&byte| byte == b'}')? + 1)
    };
    match text {
        [b'{', ..] => {
            braces(0).filter(|&end| !text[..end].contains(&b'%')).map(|end| (end, Gap::Any))
        }
        [b'$', b'{', ..] => Some((braces(0)?, Gap::Any)),
        [b'$', first, ..] if first.is_ascii_alphabetic() => Some((word(1), Gap::Any)),
        // A diagnostic of Clang chooses by an argument, as in `%select{a|b}0`.
        [b'%', ..] if word(1) > 4 && text.get(word(1)) == Some(&b'{') => {
            Some((word(braces(0)?), Gap::Any))
        }
        [b'%', b'(', ..] => {
            let named = text.iter().take(MAX_GAP_BYTES).position(|&byte| byte == b')')?;
            conversion(&text[named..]).map(|(length, gap)| (named + length, gap))
        }
        [b'%', ..] => conversion(text),
        _ => None,
    }
}

/// The same for one of `printf`, after its first byte.
fn conversion(text: &[u8]) -> Option<(usize, Gap)> {
    let run = |from: usize, bytes: &[u8]| {
        from + text[from..].iter().take_while(|byte| bytes.contains(byte)).count()
    };
    let width_end = run(1, b"0123456789#-+*.$'");
    let end = run(width_end, b"hlLqjzZt");
    match text.get(end) {
        // Linux says with more letters what a pointer points to.
        Some(b'p') => Some((
            end + text[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count(),
            Gap::Any,
        )),
        Some(b'd' | b'i' | b'u') => Some((end + 1, Gap::Number)),
        Some(letter) if letter.is_ascii_alphabetic() => Some((end + 1, Gap::Any)),
        // The conversion is in a macro after the literal, or the placeholder is only a number.
        None => Some((end, Gap::Any)),
        Some(_) => (end > width_end || text[1].is_ascii_digit()).then_some((end, Gap::Any)),
    }
}

/// Adds the content of a literal to the last of `formats`. A line break starts another.
fn read(text: &[u8], content: Range<usize>, formats: &mut Vec<Format>) {
    let mut format = formats.pop().unwrap_or_default();
    let mut line_start = content.start;
    let mut at = content.start;
    while at < content.end {
        let rest = &text[at..content.end];
        let (length, byte) = match rest {
            [b'%', b'%', ..] | [b'{', b'{', ..] | [b'}', b'}', ..] => (2, Some(rest[0])),
            [b'\\', b'n', ..] => (2, Some(b'\n')),
            [b'\\', b't' | b'r', ..] => (2, Some(b' ')),
            [b'\\', b'\r', b'\n', ..] | [b'\\', b'\n', ..] => {
                (rest.len() - rest[1..].trim_ascii_start().len(), Some(b' '))
            }
            [b'\\', escaped, ..] => (2, Some(*escaped)),
            _ if let Some((length, gap)) = placeholder(rest) => {
                format.push_gap(gap);
                (length, None)
            }
            _ => (1, Some(rest[0])),
        };
        if byte == Some(b'\n') {
            format.written.push(line_start..at);
            formats.push(std::mem::take(&mut format));
            line_start = at + length;
        } else if let Some(byte) = byte {
            format.push(byte);
        }
        at += length;
    }
    format.written.extend(Some(line_start..content.end).filter(|written| !written.is_empty()));
    formats.push(format);
}

/// The formats whose literals lie within `window`.
pub(super) fn formats_in(text: &[u8], regions: &[Region], window: Range<usize>) -> Vec<Format> {
    let first = regions.partition_point(|region| (region.span.start as usize) < window.start);
    let within =
        regions[first..].iter().take_while(|region| region.span.end as usize <= window.end);
    let mut formats: Vec<Format> = Vec::new();
    let mut previous: Option<Range<usize>> = None;
    for literal in
        within.filter(|region| region.kind == RegionKind::String).map(|region| region.span.range())
    {
        let gap = previous
            .and_then(|previous| link(&text[previous.clone()], &text[previous.end..literal.start]));
        match (gap, formats.last_mut()) {
            (Some(Gap::None), Some(_)) => {}
            (Some(gap), Some(format)) => format.push_gap(gap),
            _ => formats.push(Format::default()),
        }
        read(text, content(text, literal.clone()), &mut formats);
        previous = Some(literal);
    }
    formats
}
