//! A range of a file's lines, with all that is needed to show them.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_syntax::Analysis;

use super::highlight::{Highlighter, Token};
use crate::text::{Reader, Text, line_ends, trim_terminator};
use crate::update::analyse::{Analyser, Document, Tools};
use crate::update::rules::ProjectRules;
use crate::{FileId, Index, Project, Reading, Result, Symbol};

/// The most text that is unpacked from an archive that is not in the index.
const MAX_UNPACKED_BYTES: usize = 16 << 20;

/// Which lines to show.
#[derive(Clone, Debug)]
pub struct Window {
    /// From 1. They need not exist.
    pub lines: Range<usize>,
    /// A file of at most this many lines and bytes is shown whole instead.
    pub whole_up_to: (usize, usize),
}

impl Window {
    fn lines_of(&self, lines: usize, bytes: usize) -> Range<usize> {
        let (max_lines, max_bytes) = self.whole_up_to;
        if lines <= max_lines && bytes <= max_bytes {
            return 1..lines + 1;
        }
        let start = self.lines.start.clamp(1, lines + 1);
        start..self.lines.end.clamp(start, lines + 1)
    }
}

/// Some lines of a file.
#[derive(Clone, Debug)]
pub struct FileView {
    /// How it was read.
    pub reading: Reading,
    /// The number of lines in the whole file.
    pub line_count: usize,
    /// What `lines` and `tokens` point into.
    pub text: Vec<u8>,
    /// Ascending, and without gaps.
    pub lines: Vec<Line>,
    /// Ascending and disjoint. None spans lines.
    pub tokens: Vec<Token>,
    /// The functions that touch these lines, ascending.
    pub scopes: Vec<Scope>,
    /// The file's definitions but the local ones, if it is shown whole.
    pub outline: Vec<Symbol>,
}

impl FileView {
    /// A view of a document that is wholly in memory.
    pub(super) fn of(document: &Document<'_>, analysis: &Analysis, window: &Window) -> FileView {
        let bytes = &document.decoded.text[..];
        let language = document.language;
        let container = document.container;
        let line_count = line_spans(bytes, 0..bytes.len()).count();
        let part = LoadedText { bytes, loaded: 0..bytes.len(), lines_before: 0, analysis };
        let reading = Reading { language, container, shortfall: analysis.shortfall };
        part.view(reading, window.lines_of(line_count, bytes.len()), line_count, &[])
    }

    /// Whether it has every line of the file.
    pub fn is_whole(&self) -> bool {
        self.lines.len() == self.line_count
    }
}

/// A line of a [`FileView`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// From 1.
    pub number: usize,
    /// Its number where only line feeds end lines, as in a blame.
    pub feed_number: usize,
    /// In [`FileView::text`], without the terminator.
    pub text: Range<usize>,
    /// In [`FileView::tokens`]. Those far into a very long line are left out.
    pub tokens: Range<usize>,
}

/// A function, by its lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    /// Unqualified.
    pub name: String,
    /// The line of its name.
    pub line: usize,
    /// Its last line.
    pub end_line: usize,
}

/// A text of which at least `loaded` can be read.
struct LoadedText<'t> {
    bytes: &'t [u8],
    loaded: Range<usize>,
    lines_before: usize,
    analysis: &'t Analysis,
}

impl Index {
    /// Lines of an indexed file, from its stored analysis. None if no text is stored. It reads only
    /// the chunks and annotations around them.
    pub fn view(&self, file: FileId, window: &Window) -> Result<Option<FileView>> {
        let Some(content) = self.content(file)? else { return Ok(None) };
        let mut reader = Reader::default();
        let mut text = content.text(&mut reader)?;
        let line_count = text.blob.lines;
        let mut chunks = text.all_chunks();
        let wanted = window.lines_of(line_count, text.length());
        if !text.blob.has_lone_returns {
            let starting_by =
                |line| chunks.clone().take_while(|&chunk| text.lines_before(chunk) < line).count();
            chunks = starting_by(wanted.start).saturating_sub(1)..starting_by(wanted.end);
        }
        let lines_before = if chunks.is_empty() { 0 } else { text.lines_before(chunks.start) };
        let loaded = text.load(chunks)?;
        let analysis =
            content.segment.analysis(&text.blob, loaded.clone(), &mut Default::default())?;

        // A function may start or end outside what is loaded.
        let mut outside = Vec::new();
        for scope in analysis.scopes().filter(|scope| touches(scope.extent.range(), &loaded)) {
            for offset in [scope.span.start, scope.extent.end.saturating_sub(1)] {
                if !loaded.contains(&(offset as usize)) {
                    outside.push((offset, line_at(&mut text, offset as usize)?));
                }
            }
        }
        let part = LoadedText { bytes: text.bytes(), loaded, lines_before, analysis: &analysis };
        Ok(Some(part.view(self.reading(file)?, wanted, line_count, &outside)))
    }

    /// Like [`Index::view`], for `bytes` that the file at `path` has in some revision. They are
    /// analysed now, by the project's rules. None if they are binary.
    pub fn view_of(
        &self,
        project: Project<'_>,
        (path, bytes): (&[u8], &[u8]),
        window: &Window,
    ) -> Result<Option<FileView>> {
        let rules = ProjectRules::new(&project.entry.source.rules)?;
        let Some(mut document) = Document::read(path, bytes, &rules, MAX_UNPACKED_BYTES) else {
            return Ok(None);
        };
        let analysis = Analyser::new(&Tools::new(None)).analyse(&mut document, &rules);
        Ok(Some(FileView::of(&document, &analysis, window)))
    }

    /// The line of an indexed file that holds the UTF-16 unit at `offset`, or else the last.
    pub fn line_at_unit(&self, file: FileId, mut offset: usize) -> Result<usize> {
        let Some(content) = self.content(file)? else { return Ok(1) };
        let mut reader = Reader::default();
        let mut text = content.text(&mut reader)?;
        let bytes = text.read(0..text.length())?;
        let mut number = 0;
        for line in line_spans(bytes, 0..bytes.len()) {
            number += 1;
            match offset.checked_sub(bytes[line].chars().map(char::len_utf16).sum()) {
                Some(left) => offset = left,
                None => break,
            }
        }
        Ok(number.max(1))
    }
}

fn touches(a: Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Loads the chunk at `offset` too.
fn line_at(text: &mut Text<'_>, offset: usize) -> Result<usize> {
    let chunk = text.chunk_at(offset);
    let start = text.load(chunk..chunk + 1)?.start;
    let passed = text.bytes().get(start..offset).unwrap_or_default();
    Ok(1 + text.lines_before(chunk) + memchr::memchr_iter(b'\n', passed).count())
}

/// The lines of a part of `bytes`, with their terminators.
fn line_spans(bytes: &[u8], part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let first = part.start;
    let mut start = part.start;
    let ends = line_ends(&bytes[part.clone()]).map(move |end| first + end).chain([part.end]);
    ends.map(move |end| std::mem::replace(&mut start, end)..end).filter(|line| !line.is_empty())
}

impl LoadedText<'_> {
    /// `outside` has the lines of the offsets of scopes that are not loaded.
    fn view(
        &self,
        reading: Reading,
        wanted: Range<usize>,
        line_count: usize,
        outside: &[(u32, usize)],
    ) -> FileView {
        let LoadedText { bytes, lines_before, analysis, .. } = *self;
        let spans: Vec<_> = line_spans(bytes, self.loaded.clone()).collect();
        let line_of = |offset: u32| match outside.iter().find(|(other, _)| *other == offset) {
            Some(&(_, line)) => line,
            None => lines_before + 1 + spans.partition_point(|line| line.end <= offset as usize),
        };
        let position = |line: usize| line.saturating_sub(lines_before + 1).min(spans.len());
        let (passed, shown) = spans[..position(wanted.end)].split_at(position(wanted.start));
        let extent = shown.first().zip(shown.last()).map_or(0..0, |(a, b)| a.start..b.end);
        let is_whole = shown.len() == line_count;

        let mut highlighter =
            Highlighter::new(reading.language, bytes, extent.start, analysis, is_whole);
        let ends_in_feed = |line: &Range<usize>| bytes[line.end - 1] == b'\n';
        let mut feed_number = lines_before + 1 + passed.iter().filter(|l| ends_in_feed(l)).count();
        let mut lines = Vec::with_capacity(shown.len());
        for (number, span) in (wanted.start..).zip(shown) {
            let end = span.start + trim_terminator(&bytes[span.clone()]).len();
            let text = span.start - extent.start..end - extent.start;
            let tokens = highlighter.line(span.start..end);
            lines.push(Line { number, feed_number, text, tokens });
            feed_number += usize::from(ends_in_feed(span));
        }
        let scopes = analysis.scopes().filter(|scope| touches(scope.extent.range(), &extent));
        let scopes = scopes.map(|scope| Scope {
            name: scope.name(bytes).to_str_lossy().into_owned(),
            line: line_of(scope.span.start),
            end_line: line_of(scope.extent.end.saturating_sub(1)),
        });
        let listed = analysis.definitions.iter().take_while(|_| is_whole);
        let listed = listed.filter(|definition| !definition.kind.is_local());
        let outline = listed.map(|definition| Symbol::of(definition, analysis, bytes, line_of));
        FileView {
            reading,
            line_count,
            text: bytes[extent.clone()].to_vec(),
            lines,
            tokens: highlighter.tokens,
            scopes: scopes.collect(),
            outline: outline.collect(),
        }
    }
}
