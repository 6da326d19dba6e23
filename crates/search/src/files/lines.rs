//! A range of a file's lines, with all that is needed to show them.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_api::files::{FileFormat, FileView, FunctionLines, Line, Window};
use srcdex_reader::analyse::Document;
use srcdex_reader::text::{Text, line_ends, trim_terminator};
use srcdex_reader::{FileId, Project, Result};
use srcdex_syntax::{Analysis, Decoding};

use super::highlight::Highlighter;
use super::outline::outline_entry;
use crate::FileReader;

/// The most text that is unpacked from an archive that is not in the index.
pub(super) const MAX_UNPACKED_BYTES: usize = 16 << 20;

fn lines_in(window: &Window, lines: usize, bytes: usize) -> Range<usize> {
    if lines <= window.whole_lines && bytes <= window.whole_bytes {
        return 1..lines + 1;
    }
    let start = window.lines.start.clamp(1, lines + 1);
    start..window.lines.end.clamp(start, lines + 1)
}

/// A view of a document that is wholly in memory.
pub(super) fn view_of_document(
    document: &Document<'_>,
    analysis: &Analysis,
    window: &Window,
) -> FileView {
    let bytes = &document.decoded.text[..];
    let language = document.language;
    let container = document.container;
    let line_count = line_spans(bytes, 0..bytes.len()).count();
    let part = LoadedText { bytes, loaded: 0..bytes.len(), lines_before: 0, analysis };
    let is_utf16 = document.decoded.decoding == Decoding::Utf16;
    let format = FileFormat { language, container, shortfall: analysis.shortfall, is_utf16 };
    part.view(format, lines_in(window, line_count, bytes.len()), line_count, &[])
}

/// A text of which at least `loaded` can be read.
struct LoadedText<'t> {
    bytes: &'t [u8],
    loaded: Range<usize>,
    lines_before: usize,
    analysis: &'t Analysis,
}

impl FileReader<'_> {
    /// Lines of an indexed file, from its stored analysis. None if no text is stored. It reads only
    /// the chunks and annotations around them.
    pub fn view(&mut self, file: FileId, window: &Window) -> Result<Option<FileView>> {
        let Some(content) = self.index.content(file)? else { return Ok(None) };
        let mut text = content.text(&mut self.reader)?;
        let line_count = text.blob.lines;
        let mut chunks = text.all_chunks();
        let wanted = lines_in(window, line_count, text.length());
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
        Ok(Some(part.view(self.index.format(file)?, wanted, line_count, &outside)))
    }
}

/// Like [`FileReader::view`], for `bytes` that the file at `path` has in some revision. They are
/// analysed now, by the project's rules. None if they are binary.
pub fn view_bytes(
    project: Project<'_>,
    path: &[u8],
    bytes: &[u8],
    window: &Window,
) -> Result<Option<FileView>> {
    let analysed = Document::analysed(project, path, bytes, MAX_UNPACKED_BYTES)?;
    Ok(analysed.map(|(document, analysis)| view_of_document(&document, &analysis, window)))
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
    /// `outside` has pairs of an offset and its line, for the ends of scopes that are not loaded.
    fn view(
        &self,
        format: FileFormat,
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
            Highlighter::new(format.language, bytes, extent.start, analysis, is_whole);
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
        let scopes = scopes.map(|scope| FunctionLines {
            name: scope.name(bytes).to_str_lossy().into_owned(),
            line: line_of(scope.span.start),
            end_line: line_of(scope.extent.end.saturating_sub(1)),
        });
        let listed = if is_whole { &analysis.definitions[..] } else { &[] };
        let listed = listed.iter().filter(|definition| !definition.kind.is_local());
        let outline = listed.map(|definition| outline_entry(definition, analysis, bytes, line_of));
        FileView {
            format,
            line_count,
            text: bytes[extent.clone()].to_vec(),
            lines,
            tokens: highlighter.tokens,
            scopes: scopes.collect(),
            outline: outline.collect(),
        }
    }
}
