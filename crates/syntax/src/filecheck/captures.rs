//! The variables that checks and FileCheck's options define.

use super::definition;
use crate::scan::{self, byte};
use crate::{Definition, Kind};

/// Defines each `[[NAME:regex]]` and `[[#%x,NAME:]]` from `at`, and returns the end of the line.
#[inline]
pub(super) fn in_pattern(text: &[u8], mut at: usize, definitions: &mut Vec<Definition>) -> usize {
    loop {
        at = scan::next_of(text, at, *b"[\n\r");
        if byte(text, at) != b'[' {
            return at;
        }
        at += 1;
        if byte(text, at) != b'[' {
            continue;
        }
        let is_numeric = byte(text, at + 1) == b'#';
        let name = if is_numeric { after_format(text, at + 2) } else { at + 1 };
        let Some((start, end)) = variable(text, name) else { continue };
        at = if is_numeric { scan::blanks_end(text, end) } else { end };
        // With two colons it is a C++ attribute, such as `[[gnu::cold]]`.
        if byte(text, at) == b':' && byte(text, at + 1) != b':' {
            definitions.push(definition(start, end, Kind::Capture));
        }
    }
}

/// Defines each `-DNAME=` and `-D#NAME=` that FileCheck is given in the command at `start`, and
/// returns the end of the line.
pub(super) fn in_command(text: &[u8], start: usize, definitions: &mut Vec<Definition>) -> usize {
    let line = &text[..scan::line_end(text, start)];
    let mut in_filecheck = false;
    let mut at = start;
    while at < line.len() {
        let end = scan::next_of(text, at, *b" \t\n\r");
        match &line[at..end] {
            b"|" | b"&&" | b"||" | b";" => in_filecheck = false,
            [b'-', b'D', assignment @ ..] if in_filecheck => {
                let name =
                    if assignment.starts_with(b"#") { after_format(line, at + 3) } else { at + 2 };
                if let Some((start, end)) = variable(line, name)
                    && byte(line, end) == b'='
                {
                    definitions.push(definition(start, end, Kind::Capture));
                }
            }
            word => in_filecheck |= word.ends_with(b"FileCheck"),
        }
        at = scan::blanks_end(text, end);
    }
    line.len()
}

/// Steps over any `%x,` at `at`.
fn after_format(text: &[u8], at: usize) -> usize {
    let at = scan::blanks_end(text, at);
    if byte(text, at) != b'%' {
        return at;
    }
    let comma = scan::blanks_end(text, scan::name_end(text, at + 1, *b"#."));
    if byte(text, comma) == b',' { scan::blanks_end(text, comma + 1) } else { at }
}

/// The start and end of the name at `at`, without the `$` that makes it global.
#[inline]
fn variable(text: &[u8], at: usize) -> Option<(usize, usize)> {
    let start = at + usize::from(byte(text, at) == b'$');
    let first = byte(text, start);
    (first.is_ascii_alphabetic() || first == b'_')
        .then(|| (start, scan::name_end(text, start, *b"_")))
}
