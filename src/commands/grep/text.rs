//! ripgrep's text output.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_api::grep::{GrepFile, GrepLine};

use super::Arguments;
use super::colors::Palette;
use crate::output::Output;

/// How lines are laid out, once the flags and the terminal's defaults are combined.
pub struct Layout<'a> {
    arguments: &'a Arguments,
    shows_paths: bool,
    headings: bool,
    line_numbers: bool,
    pub columns: bool,
    has_context: bool,
    pub palette: Palette,
}

impl<'a> Layout<'a> {
    pub fn new(
        arguments: &'a Arguments,
        is_terminal: bool,
        is_one_file: bool,
        has_context: bool,
    ) -> Self {
        let columns = arguments.column || arguments.vimgrep && !arguments.no_column;
        Layout {
            arguments,
            shows_paths: !arguments.no_filename
                && (arguments.with_filename || arguments.vimgrep || !is_one_file),
            headings: !arguments.vimgrep
                && !arguments.no_heading
                && (arguments.heading || is_terminal),
            line_numbers: !arguments.no_line_number
                && (arguments.line_number || columns || arguments.vimgrep || is_terminal),
            columns,
            has_context,
            palette: Palette::new(&arguments.colors),
        }
    }

    pub fn push_path(&self, output: &mut Output, path: &[u8], separator: u8) {
        output.styled(self.palette.path, path);
        output.raw([if self.arguments.null { 0 } else { separator }]);
    }

    pub fn push_count(&self, output: &mut Output, path: &[u8], count: usize) {
        if self.shows_paths {
            self.push_path(output, path, b':');
        }
        output.raw(format!("{count}\n"));
    }

    pub fn push_lines(&self, output: &mut Output, path: &[u8], file: &GrepFile, is_first: bool) {
        if !is_first && self.headings {
            output.raw("\n");
        } else if !is_first && self.has_context {
            output.raw("--\n");
        }
        if self.shows_paths && self.headings {
            self.push_path(output, path, b'\n');
        }
        let mut printed_to = None;
        for line in &file.lines {
            if self.has_context && printed_to.is_some_and(|end| end < line.offsets.start) {
                output.raw("--\n");
            }
            printed_to = Some(line.offsets.end);
            let block = Block { layout: self, path, line, text: file.text(line) };
            block.push(output, file.matches(line));
        }
    }
}

/// A line, or the lines of neighbouring multi-line matches.
struct Block<'a> {
    layout: &'a Layout<'a>,
    path: &'a [u8],
    line: &'a GrepLine,
    text: &'a [u8],
}

impl Block<'_> {
    fn push(&self, output: &mut Output, matches: &[Range<usize>]) {
        let mut start = 0;
        let mut remaining = matches;
        for (number, line) in (self.line.number..).zip(self.text.lines_with_terminator()) {
            let next = start + line.len();
            let end = next - usize::from(line.ends_with(b"\n"));
            let starts_here = |range: &Range<usize>| range.start <= end;
            let touching = &remaining[..remaining.partition_point(starts_here)];
            if self.layout.arguments.only_matching && !matches.is_empty() {
                for range in touching {
                    let part = range.start.max(start)..range.end.min(end);
                    if !part.is_empty() || range.is_empty() {
                        self.push_row(output, number, Some(range.start), part, matches);
                    }
                }
            } else if self.layout.arguments.vimgrep && !matches.is_empty() {
                for range in touching.iter().filter(|range| range.start >= start) {
                    let column = Some(range.start - start);
                    self.push_row(output, number, column, start..end, std::slice::from_ref(range));
                }
            } else {
                let column = matches.first().map(|range| range.start);
                self.push_row(output, number, column, start..end, matches);
            }
            remaining = &remaining[touching.iter().take_while(|range| range.end <= next).count()..];
            start = next;
        }
    }

    fn push_row(
        &self,
        output: &mut Output,
        number: usize,
        column: Option<usize>,
        shown: Range<usize>,
        marks: &[Range<usize>],
    ) {
        let layout = self.layout;
        let separator = if self.line.is_context { b'-' } else { b':' };
        if layout.shows_paths && !layout.headings {
            layout.push_path(output, self.path, separator);
        }
        if layout.line_numbers {
            output.styled(layout.palette.line, itoa::Buffer::new().format(number));
            output.raw([separator]);
        }
        if layout.columns
            && let Some(column) = column
        {
            output.styled(layout.palette.column, itoa::Buffer::new().format(column + 1));
            output.raw([separator]);
        }
        let mut shown = shown;
        if layout.arguments.trim {
            let is_space = |byte: &&u8| b" \t\r\x0b\x0c".contains(byte);
            shown.start += self.text[shown.clone()].iter().take_while(is_space).count();
        }
        // ripgrep counts a whole line with its line feed.
        let has_line_feed =
            !layout.arguments.only_matching && self.text.get(shown.end) == Some(&b'\n');
        match layout.arguments.max_columns {
            Some(limit @ 1..) if shown.len() + usize::from(has_line_feed) > limit => {
                self.push_long(output, shown, marks, limit)
            }
            _ => output.marked(self.text, shown, marks),
        }
        output.raw("\n");
    }

    /// What stands for a line that is longer than `limit`.
    fn push_long(
        &self,
        output: &mut Output,
        shown: Range<usize>,
        marks: &[Range<usize>],
        limit: usize,
    ) {
        let arguments = self.layout.arguments;
        if !arguments.max_columns_preview {
            return match self.line.matches.len() {
                count @ 1.. if !arguments.only_matching => {
                    output.raw(format!("[Omitted long line with {count} matches]"))
                }
                _ if self.line.is_context => output.raw("[Omitted long context line]"),
                _ => output.raw("[Omitted long matching line]"),
            };
        }
        let characters = self.text[shown.clone()].char_indices().take(limit);
        let end = shown.start + characters.last().map_or(0, |(_, end, _)| end);
        output.marked(self.text, shown.start..end, marks);
        match marks.iter().filter(|mark| (end..shown.end).contains(&mark.start)).count() {
            _ if marks.is_empty() => output.raw(" [... omitted end of long line]"),
            1 => output.raw(" [... 1 more match]"),
            count => output.raw(format!(" [... {count} more matches]")),
        }
    }
}
