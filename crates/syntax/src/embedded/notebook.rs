//! The code cells of a Jupyter notebook. They are strings of JSON, which are unescaped in place.

use super::Embedded;
use crate::{Language, Span, scan};

/// How deep in the JSON the keys of a cell are: in the notebook, its list of cells, and the cell.
const CELL_DEPTH: usize = 3;

pub(super) fn find(text: &[u8]) -> Option<Embedded> {
    let mut parts = Vec::new();
    let mut lines = Vec::new();
    let mut is_code = false;
    let mut is_python = true;
    let mut depth = 0_usize;
    let mut key: &[u8] = b"";
    let mut at = 0;
    while at < text.len() {
        let start = at;
        at += 1;
        match text[start] {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => {
                if depth == CELL_DEPTH {
                    let is_code = std::mem::take(&mut is_code);
                    parts.extend(lines.drain(..).filter(|_| is_code));
                }
                depth = depth.saturating_sub(1);
            }
            b'"' => {
                at = scan::quoted_end(text, start).ok()?;
                let content = &text[start + 1..at - 1];
                match key {
                    _ if scan::byte(text, scan::space_end(text, at)) == b':' => {
                        key = if depth <= CELL_DEPTH { content } else { b"" };
                    }
                    b"cell_type" => is_code = content == b"code",
                    b"source" => lines.push(Span::new(start + 1, at - 1)),
                    b"language" => is_python = content.eq_ignore_ascii_case(b"python"),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    (is_python && !parts.is_empty()).then_some(())?;
    let mut code = vec![b' '; text.len()];
    let mut is_continued = false;
    for part in &parts {
        if !is_continued {
            code[part.start as usize - 1] = b'\n';
        }
        is_continued = unescape(&text[part.range()], &mut code[part.range()]);
    }
    Some(Embedded { language: Language::from_name("python")?, text: code, parts })
}

/// Writes `escaped` to the blank `code`, so that every name keeps its offset. Returns whether a
/// backslash continues its last line.
fn unescape(escaped: &[u8], code: &mut [u8]) -> bool {
    let mut at = 0;
    // `%time` and `!pip` are commands to the kernel.
    let mut is_command = matches!(escaped.trim_ascii_start().first(), Some(b'%' | b'!'));
    while at < escaped.len() {
        let (written, length): (&[u8], usize) = match &escaped[at..] {
            [b'\\', b'\\', b'\\', b'n'] => return true,
            // An escape of Python's own, which must not end a string.
            [b'\\', b'\\', b'\\', _, ..] => (b"", 4),
            [b'\\', b'\\', _, ..] => (b"", 3),
            [b'\\', b'n', rest @ ..] => {
                code[at + 1] = b'\n';
                is_command = matches!(rest.trim_ascii_start().first(), Some(b'%' | b'!'));
                (b"", 2)
            }
            rest if rest.starts_with(br#"\"\"\""#) => (b"\"\"\"", 6),
            [b'\\', b'"', ..] => (b"\"", 2),
            [b'\\', b'u', ..] => (b"______", 6),
            [b'\\', ..] => (b"", 2),
            rest => (&rest[..1], 1),
        };
        if let Some(target) = code.get_mut(at..at + written.len()).filter(|_| !is_command) {
            target.copy_from_slice(written);
        }
        at += length;
    }
    false
}
