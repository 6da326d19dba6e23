//! Tells comments from code without knowing the target architecture.
//!
//! A marker that starts a line is a comment everywhere. Later in a line, it depends on the adjacent
//! bytes and on whether any line of the file starts with it. In doubt it is code, so no reference
//! is lost.

use std::cell::OnceCell;

use crate::scan::{self, byte};

const MARKERS: [u8; 5] = *b"#;@!|";

pub(super) struct Comments<'a> {
    text: &'a [u8],
    /// For each marker, whether the file uses it to start comments. Computed on first use.
    used_markers: OnceCell<[bool; MARKERS.len()]>,
}

impl<'a> Comments<'a> {
    pub fn new(text: &'a [u8]) -> Comments<'a> {
        Comments { text, used_markers: OnceCell::new() }
    }

    /// Whether the marker at `at`, which follows code on its line, starts a comment.
    #[inline]
    pub fn starts_at(&self, at: usize) -> bool {
        let text = self.text;
        let previous = byte(text, at.wrapping_sub(1));
        let follows_blank = matches!(previous, b' ' | b'\t');
        let ends_word = |at| matches!(byte(text, at), b' ' | b'\t' | b'\n' | b'\r' | 0);
        let starts_operand = || matches!(text[..at].trim_ascii_end(), [.., b',' | b'(' | b'=']);
        match text[at] {
            // Also an immediate: `#4`, and Hexagon's `##far`.
            b'#' => {
                ends_word(at + 1 + usize::from(byte(text, at + 1) == b'#')) && !starts_operand()
            }
            // Also a separator of statements.
            b';' => self.is_used(b';'),
            // Also in `f@PLT`, `@function`, `\@` and `@r1`.
            b'@' if ends_word(at + 1) => previous != b'\\',
            b'@' => follows_blank && !starts_operand() && self.is_used(b'@'),
            // Also operators, and Arm's write-back.
            b'!' => follows_blank && ends_word(at + 1) && (previous == b'\t' || self.is_used(b'!')),
            _ => previous == b'\t' && self.is_used(b'|'),
        }
    }

    fn is_used(&self, marker: u8) -> bool {
        let used_markers = self.used_markers.get_or_init(|| find_used_markers(self.text));
        MARKERS.iter().position(|&listed| listed == marker).is_some_and(|index| used_markers[index])
    }
}

/// Whether the line whose first visible byte is at `at` is a comment, unless it is a directive.
#[inline]
pub(super) fn starts_line(text: &[u8], at: usize) -> bool {
    // `@feat.00` is a symbol of COFF.
    MARKERS.contains(&text[at]) && !text[at..].starts_with(b"@feat.")
}

fn find_used_markers(text: &[u8]) -> [bool; MARKERS.len()] {
    let mut used_markers = [false; MARKERS.len()];
    let mut at = scan::space_end(text, 0);
    while at < text.len() {
        let end = scan::line_end(text, at);
        let marker = match text[at..end] {
            // The opcodes of AMD's GPUs, whose comments start with a semicolon.
            [b's' | b'v', b'_', ..] => b';',
            [.., b'\\'] => 0,
            _ if !starts_line(text, at) => 0,
            // Itanium's `;;` stands alone, and a drawing in a block comment has no words.
            [marker, b' ' | b'\t', word, ..] | [marker, _, b' ', word, ..] | [marker, word, ..]
                if word.is_ascii_alphabetic() =>
            {
                marker
            }
            _ => 0,
        };
        if let Some(index) = MARKERS.iter().position(|&candidate| candidate == marker) {
            used_markers[index] = true;
        }
        at = scan::space_end(text, end);
    }
    used_markers
}
