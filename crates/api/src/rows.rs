//! The matching lines of a listing.

use std::fmt;
use std::ops::Range;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use srcdex_syntax::Kind;

/// A line that holds a match.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Lines end at LF, CRLF or CR.
    pub line: usize,
    /// The line, without its terminator. It is whole unless limits were set.
    pub text: String,
    /// How many characters were cut off before `text`.
    pub cut_before: usize,
    /// Whether any were cut off after it.
    pub cut_after: bool,
    /// The matches in `text`, ascending and apart.
    pub marks: Vec<Range<usize>>,
    /// Whether the first match started on an earlier line.
    pub continued: bool,
    /// Whether the last match ends on a later line.
    pub continues: bool,
    /// The function that the line is in.
    pub scope: Option<String>,
    /// The line of that function's name.
    pub scope_line: usize,
    /// What a marked name is defined as here.
    pub tag: Option<Tag>,
}

impl Row {
    /// Replaces the bytes that are not UTF-8, and moves `marks` to match.
    pub fn new(line: usize, bytes: &[u8], marks: impl Iterator<Item = Range<usize>>) -> Row {
        let mut text = String::with_capacity(bytes.len());
        let mut copied = 0;
        let mut copy_to = |offset: usize| {
            let mut end = offset.clamp(copied, bytes.len());
            // A mark never splits a character.
            while end > copied && bytes.get(end).is_some_and(|byte| byte & 0xc0 == 0x80) {
                end += 1;
            }
            text.push_str(&bytes[copied..end].to_str_lossy());
            copied = end;
            text.len()
        };
        let marks = marks.map(|mark| copy_to(mark.start)..copy_to(mark.end)).collect();
        copy_to(bytes.len());
        Row { line, text, marks, ..Row::default() }
    }

    /// A line, or about `bytes` of a long one around `mark`.
    pub fn snippet(line: &[u8], mark: Range<usize>, bytes: usize) -> String {
        let mut row = Row::new(0, line, std::iter::once(mark));
        row.cut_to(bytes);
        row.with_ellipses()
    }

    /// The text, with an ellipsis where it is cut.
    pub fn with_ellipses(&self) -> String {
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        [ellipsis(self.cut_before > 0), self.text.trim_end(), ellipsis(self.cut_after)].concat()
    }

    /// Where the first match starts, in characters from 1.
    pub fn column(&self) -> usize {
        let start = self.marks.first().map_or(0, |mark| mark.start);
        1 + self.cut_before + self.text[..start].chars().count()
    }

    /// Keeps at most `bytes` of the text, with the start of the first match among them.
    pub fn cut_to(&mut self, bytes: usize) {
        let length = self.text.len();
        if length <= bytes {
            return;
        }
        let first = self.marks.first().cloned().unwrap_or_default();
        let lead = if first.end <= bytes { first.start } else { bytes / 4 };
        let start = first.start.saturating_sub(lead).min(length - bytes);
        let start = self.text.ceil_char_boundary(start);
        let end = self.text.floor_char_boundary(start + bytes);
        self.marks.retain(|mark| mark.start < end || *mark == first);
        for mark in &mut self.marks {
            *mark = mark.start.clamp(start, end) - start..mark.end.clamp(start, end) - start;
        }
        self.marks.shrink_to_fit();
        self.cut_before += self.text[..start].chars().count();
        self.cut_after |= end < length;
        self.text = self.text[start..end].to_owned();
    }
}

/// The kind of a definition. It prints as `function`, or `function in Widget`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tag {
    pub kind: Kind,
    /// The class that it is a member of.
    pub class: Option<String>,
}

impl fmt::Display for Tag {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.kind.name())?;
        self.class.iter().try_for_each(|class| write!(out, " in {class}"))
    }
}

/// How much of a file is listed. By default, all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowLimits {
    /// The most rows. Reading stops once it is known that there are more.
    pub rows: usize,
    /// The most bytes of a row. A longer line is cut to a window around its first match.
    pub row_bytes: usize,
}

impl Default for RowLimits {
    fn default() -> RowLimits {
        RowLimits { rows: usize::MAX, row_bytes: usize::MAX }
    }
}
