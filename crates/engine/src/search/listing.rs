//! The lines of a file that a query touches, each with its scope and tag.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_query::Occur;
use srcdex_store::segment::View;
use srcdex_syntax::Kind;
use srcdex_syntax::words::{CharClass, classify};

use super::Search;
use super::hits::Hits;
use super::marks::{self, MatchLimit, definitions_in};
use super::tree::Node;
use crate::history::MatchingCommits;
use crate::text::{Reader, Text, line_ends, line_start};
use crate::{File, FileId, Result};

/// A file that matches, with its lines. One that matches by its path alone has none.
pub struct Listing<'a> {
    /// The file.
    pub file: File<'a>,
    /// The chosen revisions that have it, the oldest first. None without `rev:`.
    pub revisions: Vec<&'a str>,
    /// How well it matches.
    pub score: f32,
    /// Ascending.
    pub rows: Vec<Row>,
    /// Whether the limits left rows out.
    pub has_more: bool,
    /// Its commits that `hist:` matches.
    pub commits: MatchingCommits,
}

/// A line that holds a match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// From 1. Lines end at LF, CRLF or CR.
    pub line: usize,
    /// The line, without its terminator. It is whole unless limits were set.
    pub text: String,
    /// How many characters were cut off before `text`.
    pub cut_before: usize,
    /// Whether any were cut off after it.
    pub cut_after: bool,
    /// The matches in `text`: ascending, apart, and at least one.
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
    /// Where the first match starts, in characters from 1.
    pub fn column(&self) -> usize {
        1 + self.cut_before
            + self.text[..self.marks.first().map_or(0, |mark| mark.start)].chars().count()
    }
}

/// The kind of a definition. It prints as `function`, or `function in Widget`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    /// What is defined.
    pub kind: Kind,
    /// The class that it is a member of.
    pub class: Option<String>,
}

impl std::fmt::Display for Tag {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.kind.name())?;
        self.class.iter().try_for_each(|class| write!(out, " in {class}"))
    }
}

impl Search<'_> {
    pub(super) fn rows(
        &self,
        file: FileId,
        annotate: bool,
        reader: &mut Reader,
    ) -> Result<(Vec<Row>, bool)> {
        let Some(content) = self.index.content(file)? else { return Ok((Vec::new(), false)) };
        let mut text = Text::open(content.segment, content.blob()?, View::Text, reader)?;
        let mut marks = Vec::new();
        self.mark(&self.tree.root, &self.hits[content.position], &mut text, &mut marks)?;
        merge(&mut marks);

        let mut rows = Vec::new();
        let mut lines = LineCursor::default();
        let mut scopes = ScopeCursor::default();
        let mut pending = &marks[..];
        let mut done = 0;
        while let Some(first) = pending.first()
            && rows.len() < self.limits.rows
        {
            self.index.proceed()?;
            let line = lines.line_at(first.start.max(done), &mut text)?;
            let is_unterminated = line.next == line.end;
            let touching = &pending[..pending
                .iter()
                .take_while(|mark| mark.start < line.next || is_unterminated)
                .count()];
            let mut row = row(&text.bytes()[line.start..line.end], &line, touching);
            row.cut_to(self.limits.row_bytes);
            if annotate {
                row.tag = tag(&mut text, &line, &row)?;
                row.scope = scopes.of(&mut text, &line)?;
                row.scope_line = scopes.line;
            }
            pending = &pending[touching.len() - usize::from(row.continues && !is_unterminated)..];
            done = line.next;
            rows.push(row);
        }
        Ok((rows, !pending.is_empty()))
    }

    fn mark(
        &self,
        node: &Node,
        hits: &[Hits<'_>],
        text: &mut Text<'_>,
        marks: &mut Vec<Range<usize>>,
    ) -> Result<()> {
        match node {
            Node::List(nodes) => {
                let mut wanted = nodes.iter().filter(|(occur, _)| *occur != Occur::MustNot);
                wanted.try_for_each(|(_, node)| self.mark(node, hits, text, marks))
            }
            Node::FirstOf(nodes) => {
                let before = marks.len();
                nodes.iter().try_for_each(|node| {
                    if marks.len() == before { self.mark(node, hits, text, marks) } else { Ok(()) }
                })
            }
            Node::Boost(node, _) => self.mark(node, hits, text, marks),
            Node::Leaf(leaf) => {
                let limit = match self.limits.rows {
                    usize::MAX => MatchLimit::All,
                    rows => MatchLimit::Lines(rows + 1),
                };
                let (leaf, chunks) = (&self.tree.leaves[*leaf], &hits[*leaf].chunks);
                marks::find(self.index, leaf, chunks, text, limit, marks)
            }
            Node::File(_) | Node::Everything => Ok(()),
        }
    }
}

/// Sorts marks, and joins those that overlap or touch.
fn merge(marks: &mut Vec<Range<usize>>) {
    marks.sort_by_key(|mark| mark.start);
    marks.dedup_by(|next, last| {
        // An empty match at the start of a line is not part of one that ends the line before.
        let joins = next.start < last.end || next.start == last.end && next.end > next.start;
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
}

struct Line {
    number: usize,
    start: usize,
    /// Before the terminator.
    end: usize,
    /// After it.
    next: usize,
}

/// Finds lines, in ascending order.
#[derive(Default)]
struct LineCursor {
    /// The start of a line, and the number of lines before it.
    known: (usize, usize),
}

impl LineCursor {
    fn line_at(&mut self, offset: usize, text: &mut Text<'_>) -> Result<Line> {
        let chunk = text.chunk_at(offset);
        let offsets = text.load(chunk..chunk + 1)?;
        if self.known.0 < offsets.start {
            if text.blob.has_lone_returns {
                // Chunks count line feeds only, so the lines before this one must be counted here.
                text.read(self.known.0..offsets.start)?;
            } else {
                self.known = (offsets.start, text.lines_before(chunk));
            }
        }
        let bytes = &text.bytes()[..offsets.end];
        if !text.blob.has_lone_returns {
            let passed = &bytes[self.known.0..offset];
            self.known = (
                self.known.0 + line_start(passed, passed.len()),
                self.known.1 + memchr::memchr_iter(b'\n', passed).count(),
            );
        }
        let from = self.known.0;
        let mut next = bytes.len();
        for end in line_ends(&bytes[from..]).map(|end| from + end) {
            if end > offset {
                next = end;
                break;
            }
            self.known = (end, self.known.1 + 1);
        }
        let start = self.known.0;
        let line = &bytes[self.known.0..next];
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let end = start + line.strip_suffix(b"\r").unwrap_or(line).len();
        Ok(Line { number: self.known.1 + 1, start, end, next })
    }
}

fn row(bytes: &[u8], line: &Line, marks: &[Range<usize>]) -> Row {
    let mut row = Row {
        line: line.number,
        continued: marks.first().is_some_and(|mark| mark.start < line.start),
        continues: marks.last().is_some_and(|mark| mark.end > line.next),
        ..Row::default()
    };
    // Piece by piece, since replacing stray bytes moves what follows them.
    let mut copied = 0;
    let mut copy_to = |offset: usize, text: &mut String| {
        let mut offset = (offset.clamp(line.start, line.end) - line.start).max(copied);
        while bytes.get(offset).is_some_and(|byte| byte & 0xc0 == 0x80) && offset > copied {
            offset += 1;
        }
        text.push_str(&bytes[std::mem::replace(&mut copied, offset)..offset].to_str_lossy());
        text.len()
    };
    row.text.reserve(bytes.len());
    for mark in marks {
        row.marks.push(copy_to(mark.start, &mut row.text)..copy_to(mark.end, &mut row.text));
    }
    copy_to(line.end, &mut row.text);
    row
}

/// The first definition on the line whose name begins some marked text.
fn tag(text: &mut Text<'_>, line: &Line, row: &Row) -> Result<Option<Tag>> {
    let (bytes, analysis) = text.annotated(line.start..line.next)?;
    let is_marked = |name: &[u8]| {
        let mut rests = row
            .marks
            .iter()
            .filter_map(|mark| row.text.as_bytes()[mark.clone()].strip_prefix(name));
        rests.any(|rest| rest.chars().next().is_none_or(|c| classify(c) == CharClass::Other))
    };
    let mut definitions = definitions_in(analysis, line.start..line.next);
    Ok(definitions
        .find(|definition| bytes.get(definition.span.range()).is_some_and(is_marked))
        .map(|definition| {
            let container = definition.container.map(|index| &analysis.containers[index as usize]);
            let class = container.filter(|container| container.kind == Kind::Class);
            Tag { kind: definition.kind, class: class.map(|class| class.name.clone()) }
        }))
}

/// Finds the scopes of lines, in ascending order.
#[derive(Default)]
struct ScopeCursor {
    /// The last scope found: its end and its name.
    last: Option<(usize, String)>,
    /// The line of its name.
    line: usize,
    lines: LineCursor,
}

impl ScopeCursor {
    fn of(&mut self, text: &mut Text<'_>, line: &Line) -> Result<Option<String>> {
        if self.last.as_ref().is_none_or(|(end, _)| *end <= line.start) {
            let (_, analysis) = text.annotated(line.start..line.next)?;
            let next = analysis.scopes().find(|scope| scope.extent.range().end > line.start);
            self.last = None;
            if let Some(scope) = next.filter(|scope| scope.span.range().start < line.next).cloned()
            {
                self.line = self.lines.line_at(scope.span.range().start, text)?.number;
                self.last = Some((
                    scope.extent.range().end,
                    scope.name(text.bytes()).to_str_lossy().into_owned(),
                ));
            }
        }
        Ok(self.last.as_ref().map(|(_, name)| name.clone()))
    }
}
