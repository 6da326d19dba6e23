//! The lines of a file that a query touches, each with its scope and tag.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_api::search::MatchingCommits;
use srcdex_api::{Row, Tag};
use srcdex_query::Occur;
use srcdex_reader::text::{Text, TextReader, line_ends, line_start, trim_terminator};
use srcdex_reader::{FileId, Result};
use srcdex_syntax::words::{CharClass, classify};
use srcdex_syntax::{Analysis, Definition, Kind};

use super::about::About;
use super::file_predicate::FilePredicate;
use super::hits::Hits;
use super::marks::{self, MatchLimit, definitions_in};
use super::tree::Node;
use super::{Search, best_rows};

/// How many of a file's matching lines the best are chosen from.
const BEST_ROW_CANDIDATES: usize = 1000;

impl Search<'_> {
    /// The commits that a file lists for `hist:`.
    pub(super) fn commits(&self, file: FileId) -> Result<MatchingCommits> {
        if self.history.is_unused() {
            return Ok(MatchingCommits::default());
        }
        let predicates = self.tree.root.wanted(|predicate| match predicate {
            FilePredicate::History(position) => Some(*position),
            _ => None,
        });
        self.history.rows(
            self.index,
            &predicates,
            self.file(file)?,
            &self.selected,
            self.commit_limit,
        )
    }

    /// The rows that stand for a file in the results, and whether others were left out.
    pub(super) fn rows(
        &self,
        file: FileId,
        annotate: bool,
        reader: &mut TextReader,
    ) -> Result<(Vec<Row>, bool)> {
        let Some(content) = self.index.content(file)? else { return Ok((Vec::new(), false)) };
        let count = self.limits.rows;
        if let Some(about) = &self.about {
            let mut text = content.text(reader)?;
            let mut rows = self.answering_rows(about, content.position, annotate, &mut text)?;
            let has_more = rows.len() > count;
            rows.truncate(count);
            return Ok((rows, has_more));
        }
        if let Some(printed) = &self.printed {
            let mut text = content.text(reader)?;
            let mut rows = Vec::<Row>::new();
            for marks in printed
                .marks(content.position, &mut text)?
                .into_iter()
                .take(count.saturating_add(1).saturating_mul(2))
            {
                let (mut lines, _) = self.rows_of(marks, usize::MAX, annotate, &mut text)?;
                lines.retain(|row| rows.iter().all(|shown| shown.line != row.line));
                rows.append(&mut lines);
            }
            let has_more = rows.len() > count;
            rows.truncate(count);
            return Ok((rows, has_more));
        }
        if !self.wants_best_rows || count == 0 {
            return self.first_rows(file, annotate, reader);
        }
        let mut text = content.text(reader)?;
        let (mut rows, is_cut) =
            self.rows_up_to(count.max(BEST_ROW_CANDIDATES), content.position, annotate, &mut text)?;
        if is_cut {
            let last_line = rows.last().map_or(0, |row| row.line);
            let marks = self.outstanding_marks(&self.hits[content.position], &mut text)?;
            let (more, _) = self.rows_of(marks, BEST_ROW_CANDIDATES, annotate, &mut text)?;
            rows.extend(more.into_iter().filter(|row| row.line > last_line));
        }
        let has_more = is_cut || rows.len() > count;
        let preferred = self.tree.preferred.and_then(|leaf| self.tree.leaves[leaf].pattern());
        best_rows::keep_best(&mut rows, count, preferred);
        Ok((rows, has_more))
    }

    /// A file's matching lines from its start, and whether the limits left some out.
    pub(super) fn first_rows(
        &self,
        file: FileId,
        annotate: bool,
        reader: &mut TextReader,
    ) -> Result<(Vec<Row>, bool)> {
        let Some(content) = self.index.content(file)? else { return Ok((Vec::new(), false)) };
        self.rows_up_to(self.limits.rows, content.position, annotate, &mut content.text(reader)?)
    }

    /// `position` is that of the segment of `text`.
    fn rows_up_to(
        &self,
        count: usize,
        position: usize,
        annotate: bool,
        text: &mut Text<'_>,
    ) -> Result<(Vec<Row>, bool)> {
        let limit = count.checked_add(1).map_or(MatchLimit::All, MatchLimit::Lines);
        let mut marks = Vec::new();
        self.mark(&self.tree.root, &self.hits[position], limit, text, &mut marks)?;
        if let Some(about) = &self.about {
            about.mark_all(position, text, &mut marks)?;
        }
        if let Some(printed) = &self.printed {
            marks.extend(printed.marks(position, text)?.into_iter().flatten());
        }
        self.rows_of(marks, count, annotate, text)
    }

    /// The matches that must be considered however late in a file they come: those beside a
    /// definition, and the preferred text.
    fn outstanding_marks(
        &self,
        hits: &[Hits<'_>],
        text: &mut Text<'_>,
    ) -> Result<Vec<Range<usize>>> {
        let mut marks = Vec::new();
        let limit = MatchLimit::Lines(BEST_ROW_CANDIDATES);
        for (number, (leaf, hits)) in self.tree.leaves.iter().zip(hits).enumerate() {
            let is_preferred = self.tree.preferred == Some(number);
            let chunks = if is_preferred { &hits.chunks } else { hits.shared_definitions() };
            marks::find(self.index, leaf, chunks, text, limit, &mut marks)?;
        }
        Ok(marks)
    }

    /// The rows of the passages that answer a question. Each passage leads with its heading.
    fn answering_rows(
        &self,
        about: &About<'_>,
        position: usize,
        annotate: bool,
        text: &mut Text<'_>,
    ) -> Result<Vec<Row>> {
        let mut rows = Vec::<Row>::new();
        for excerpt in about.excerpts(position, text)? {
            let (mut passage, _) = self.rows_of(excerpt.marks, usize::MAX, annotate, text)?;
            if let Some((name, tag)) = excerpt.heading {
                let line = LineCursor::default().line_at(name, text)?.number;
                passage.sort_by_key(|row| row.line != line);
                passage
                    .iter_mut()
                    .take(usize::from(annotate))
                    .for_each(|row| row.tag = Some(tag.clone()));
            }
            passage.retain(|row| rows.iter().all(|shown| shown.line != row.line));
            rows.append(&mut passage);
        }
        Ok(rows)
    }

    /// The first `count` lines that `marks` touch, and whether they touch more.
    fn rows_of(
        &self,
        mut marks: Vec<Range<usize>>,
        count: usize,
        annotate: bool,
        text: &mut Text<'_>,
    ) -> Result<(Vec<Row>, bool)> {
        merge_marks(&mut marks);
        let mut rows = Vec::new();
        let mut lines = LineCursor::default();
        let mut scopes = ScopeCursor::default();
        let mut pending = &marks[..];
        let mut done = 0;
        while let Some(first) = pending.first()
            && rows.len() < count
        {
            self.index.check_cancelled()?;
            let line = lines.line_at(first.start.max(done), text)?;
            let is_unterminated = line.next == line.end;
            let touches = |mark: &&Range<usize>| mark.start < line.next || is_unterminated;
            let touching = &pending[..pending.iter().take_while(touches).count()];
            let mut row = row(&text.bytes()[line.start..line.end], &line, touching);
            row.cut_to(self.limits.row_bytes);
            if annotate {
                row.tag = tag(text, &line, &row)?;
                row.scope = scopes.of(text, &line)?;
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
        limit: MatchLimit,
        text: &mut Text<'_>,
        marks: &mut Vec<Range<usize>>,
    ) -> Result<()> {
        match node {
            Node::List(nodes) => {
                let mut wanted = nodes.iter().filter(|(occur, _)| *occur != Occur::MustNot);
                wanted.try_for_each(|(_, node)| self.mark(node, hits, limit, text, marks))
            }
            Node::FirstOf(nodes) => {
                let before = marks.len();
                nodes.iter().try_for_each(|node| {
                    if marks.len() == before {
                        self.mark(node, hits, limit, text, marks)
                    } else {
                        Ok(())
                    }
                })
            }
            Node::Boost(node, _) => self.mark(node, hits, limit, text, marks),
            Node::Leaf(leaf) => {
                let chunks = &hits[*leaf].chunks;
                marks::find(self.index, &self.tree.leaves[*leaf], chunks, text, limit, marks)
            }
            Node::File(_) | Node::Everything | Node::Ranker => Ok(()),
        }
    }
}

/// Sorts marks, and joins those that overlap or touch.
pub(crate) fn merge_marks(marks: &mut Vec<Range<usize>>) {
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
    /// The start of the current line.
    start: usize,
    lines_before: usize,
}

impl LineCursor {
    fn line_at(&mut self, offset: usize, text: &mut Text<'_>) -> Result<Line> {
        let chunk = text.chunk_at(offset);
        let offsets = text.load(chunk..chunk + 1)?;
        if self.start < offsets.start {
            if text.blob.has_lone_returns {
                // Chunks count line feeds only, so the lines before this one must be counted here.
                text.read(self.start..offsets.start)?;
            } else {
                self.start = offsets.start;
                self.lines_before = text.lines_before(chunk);
            }
        }
        let bytes = &text.bytes()[..offsets.end];
        if !text.blob.has_lone_returns {
            let passed = &bytes[self.start..offset];
            self.start += line_start(passed, passed.len());
            self.lines_before += memchr::memchr_iter(b'\n', passed).count();
        }
        let from = self.start;
        let mut next = bytes.len();
        for end in line_ends(&bytes[from..]).map(|end| from + end) {
            if end > offset {
                next = end;
                break;
            }
            self.start = end;
            self.lines_before += 1;
        }
        let start = self.start;
        let end = start + trim_terminator(&bytes[start..next]).len();
        Ok(Line { number: self.lines_before + 1, start, end, next })
    }
}

fn row(bytes: &[u8], line: &Line, marks: &[Range<usize>]) -> Row {
    let in_line = |offset: usize| offset.saturating_sub(line.start);
    Row {
        continued: marks.first().is_some_and(|mark| mark.start < line.start),
        continues: marks.last().is_some_and(|mark| mark.end > line.next),
        ..Row::new(
            line.number,
            bytes,
            marks.iter().map(|mark| in_line(mark.start)..in_line(mark.end)),
        )
    }
}

pub(crate) fn tag_of(definition: &Definition, analysis: &Analysis) -> Tag {
    let container = definition.container.map(|index| &analysis.containers[index as usize]);
    let class = container.filter(|container| container.kind == Kind::Class);
    Tag { kind: definition.kind, class: class.map(|class| class.name.clone()) }
}

/// The first definition on the line whose name begins some marked text.
fn tag(text: &mut Text<'_>, line: &Line, row: &Row) -> Result<Option<Tag>> {
    let (bytes, analysis) = text.annotated(line.start..line.next)?;
    let is_marked = |name: &[u8]| {
        let marked = row.marks.iter().map(|mark| &row.text.as_bytes()[mark.clone()]);
        let mut suffixes = marked.filter_map(|text| text.strip_prefix(name));
        suffixes.any(|suffix| suffix.chars().next().is_none_or(|c| classify(c) == CharClass::Other))
    };
    let mut definitions = definitions_in(analysis, line.start..line.next);
    let marked =
        definitions.find(|definition| bytes.get(definition.span.range()).is_some_and(is_marked));
    Ok(marked.map(|definition| tag_of(definition, analysis)))
}

/// Finds the scopes of lines, in ascending order.
#[derive(Default)]
struct ScopeCursor {
    /// The name of the last scope found.
    name: Option<String>,
    /// The offset of its end.
    end: usize,
    /// The line of its name.
    line: usize,
    lines: LineCursor,
}

impl ScopeCursor {
    fn of(&mut self, text: &mut Text<'_>, line: &Line) -> Result<Option<String>> {
        if self.name.is_none() || self.end <= line.start {
            let (_, analysis) = text.annotated(line.start..line.next)?;
            let next = analysis.scopes().find(|scope| scope.extent.range().end > line.start);
            self.name = None;
            if let Some(scope) = next.filter(|scope| scope.span.range().start < line.next).cloned()
            {
                self.line = self.lines.line_at(scope.span.range().start, text)?.number;
                self.end = scope.extent.range().end;
                self.name = Some(scope.name(text.bytes()).to_str_lossy().into_owned());
            }
        }
        Ok(self.name.clone())
    }
}
