//! ripgrep's text output.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_api::grep::{GrepFile, GrepLine};

use super::Arguments;
use crate::output::{Painter, Style};

/// How lines are laid out.
pub struct Layout {
    painter: Painter,
    paths: Paths,
    headings: bool,
    line_numbers: bool,
    columns: bool,
    null: bool,
    has_context: bool,
    only_matching: bool,
    row_for_each_match: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Paths {
    Hidden,
    Heading,
    OnEachLine,
}

impl Layout {
    pub fn new(arguments: &Arguments, is_one_file: bool, has_context: bool) -> Layout {
        let painter = Painter::new(arguments.color);
        let shows_paths = !arguments.no_filename
            && (arguments.with_filename || arguments.vimgrep || !is_one_file);
        let headings = !arguments.vimgrep
            && !arguments.no_heading
            && (arguments.heading || painter.is_terminal);
        let columns = arguments.column || arguments.vimgrep;
        Layout {
            painter,
            paths: match (shows_paths, headings) {
                (false, _) => Paths::Hidden,
                (true, true) => Paths::Heading,
                (true, false) => Paths::OnEachLine,
            },
            line_numbers: !arguments.no_line_number
                && (arguments.line_number || columns || painter.is_terminal),
            headings,
            columns,
            null: arguments.null,
            has_context,
            only_matching: arguments.only_matching,
            row_for_each_match: arguments.vimgrep,
        }
    }

    pub fn needs_matches(&self) -> bool {
        self.painter.is_colored() || self.columns || self.only_matching
    }

    /// What stands between two files' lines.
    fn separator(&self) -> &'static [u8] {
        match (self.headings, self.has_context) {
            (true, _) => b"\n",
            (false, true) => b"--\n",
            (false, false) => b"",
        }
    }

    pub fn push_path(&self, out: &mut Vec<u8>, path: &[u8], then: u8) {
        self.painter.styled(out, Style::Path, path);
        out.push(if self.null { 0 } else { then });
    }

    pub fn push_count(&self, out: &mut Vec<u8>, path: &[u8], count: usize) {
        if self.paths != Paths::Hidden {
            self.push_path(out, path, b':');
        }
        out.extend(format!("{count}\n").bytes());
    }

    pub fn push_lines(
        &self,
        out: &mut Vec<u8>,
        path: &[u8],
        file: &GrepFile,
        follows_another: bool,
    ) {
        if follows_another {
            out.extend_from_slice(self.separator());
        }
        if self.paths == Paths::Heading {
            self.push_path(out, path, b'\n');
        }
        let mut printed_to = None;
        for line in &file.lines {
            if self.has_context && printed_to.is_some_and(|end| end < line.offsets.start) {
                out.extend_from_slice(b"--\n");
            }
            printed_to = Some(line.offsets.end);
            let block = Block { layout: self, path, line, text: file.text(line) };
            block.push(out, file.matches(line));
        }
    }
}

/// A line, or the lines of neighbouring multi-line matches.
struct Block<'a> {
    layout: &'a Layout,
    path: &'a [u8],
    line: &'a GrepLine,
    text: &'a [u8],
}

impl Block<'_> {
    fn push(&self, out: &mut Vec<u8>, matches: &[Range<usize>]) {
        let mut start = 0;
        let mut remaining = matches;
        for (number, line) in (self.line.number..).zip(self.text.lines_with_terminator()) {
            let next = start + line.len();
            let end = next - usize::from(line.ends_with(b"\n"));
            let starts_here = |range: &Range<usize>| range.start <= end;
            let touching = &remaining[..remaining.partition_point(starts_here)];
            if self.layout.only_matching && !matches.is_empty() {
                for range in touching {
                    let part = range.start.max(start)..range.end.min(end);
                    if !part.is_empty() || range.is_empty() {
                        self.push_row(out, number, Some(range.start), part, matches);
                    }
                }
            } else if self.layout.row_for_each_match && !matches.is_empty() {
                for range in touching.iter().filter(|range| range.start >= start) {
                    self.push_row(
                        out,
                        number,
                        Some(range.start - start),
                        start..end,
                        std::slice::from_ref(range),
                    );
                }
            } else {
                self.push_row(
                    out,
                    number,
                    matches.first().map(|range| range.start),
                    start..end,
                    matches,
                );
            }
            remaining = &remaining[touching.iter().take_while(|range| range.end <= next).count()..];
            start = next;
        }
    }

    fn push_row(
        &self,
        out: &mut Vec<u8>,
        number: usize,
        column: Option<usize>,
        shown: Range<usize>,
        marks: &[Range<usize>],
    ) {
        let layout = self.layout;
        let separator = if self.line.is_context { b'-' } else { b':' };
        if layout.paths == Paths::OnEachLine {
            layout.push_path(out, self.path, separator);
        }
        if layout.line_numbers {
            layout.painter.number(out, number);
            out.push(separator);
        }
        if let Some(column) = column.filter(|_| layout.columns) {
            out.extend(itoa::Buffer::new().format(column + 1).bytes().chain([separator]));
        }
        layout.painter.marked(out, self.text, shown, marks);
        out.push(b'\n');
    }
}
