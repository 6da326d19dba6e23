//! Bounds on a listing: how many rows a file gets, and how long each is.

use std::ops::Range;

use super::Row;

/// How much of a file is listed. By default, all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

impl Row {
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

/// A lower bound on the number of lines of `text[within]` in which one of `marks` starts.
pub(super) fn lines_marked(text: &[u8], within: Range<usize>, marks: &[Range<usize>]) -> usize {
    let mut starts: Vec<_> =
        marks.iter().map(|mark| mark.start).filter(|start| within.contains(start)).collect();
    starts.sort_unstable();
    let apart = starts.array_windows().filter(|&&[a, b]| text[a..b].contains(&b'\n'));
    apart.count() + usize::from(!starts.is_empty())
}
