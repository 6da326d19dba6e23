//! A file's text with its analysis, as owned data.

use std::ops::Range;

use srcdex_reader::analyse::Document;
use srcdex_reader::text::{Text, definitions_starting_in, line_ends};
use srcdex_reader::{FileId, Project, Result};
use srcdex_store::segment::View;
use srcdex_syntax::{Analysis, Container, Definition, Language};

use crate::FileReader;

/// A definition and its enclosing container.
type Contained = (Definition, Option<Container>);

/// A text up to this size is read whole, whichever part is asked for.
const MAX_WHOLE_BYTES: usize = 1 << 20;

/// All of a text, or whole lines of a large one.
#[derive(Clone, Debug)]
pub struct Passage {
    /// What it was read as.
    pub language: Language,
    /// As long as the whole text, and zero outside `extent`.
    pub text: Vec<u8>,
    /// The part that was read.
    pub extent: Range<usize>,
    /// The number of the line that `extent` starts with.
    pub first_line: usize,
    /// Of at least `extent`.
    pub analysis: Analysis,
}

impl Passage {
    /// Reads `bytes` as an update would read the file at `path`. `None` if they are not text.
    pub fn analyse(project: Project<'_>, path: &[u8], bytes: &[u8]) -> Result<Option<Passage>> {
        let analysed = Document::analysed(project, path, bytes, MAX_WHOLE_BYTES)?;
        Ok(analysed.map(|(Document { language, decoded, .. }, analysis)| {
            let text = decoded.text.into_owned();
            Passage { language, extent: 0..text.len(), text, first_line: 1, analysis }
        }))
    }

    /// Where each of its lines starts.
    pub fn line_starts(&self) -> impl Iterator<Item = usize> {
        let ends = line_ends(&self.text[self.extent.clone()]);
        [0].into_iter().chain(ends).map(|start| self.extent.start + start)
    }
}

impl FileReader<'_> {
    /// At least the bytes `wanted` of a file, unless its content is not indexed.
    pub fn passage(&mut self, file: FileId, wanted: Range<usize>) -> Result<Option<Passage>> {
        self.index.check_cancelled()?;
        let Some(content) = self.index.content(file)? else { return Ok(None) };
        let blob = content.blob()?;
        let language = blob.language;
        let length = blob.bytes(View::Text);
        // Chunks do not count the lines that a carriage return ends.
        let is_whole = length <= MAX_WHOLE_BYTES || blob.has_lone_returns;
        let (read, text) = self.reader.with_buffer(vec![0; length], |reader| {
            let mut text = Text::open(content.segment, blob, View::Text, reader)?;
            let chunks = match is_whole {
                true => text.all_chunks(),
                false => text.chunk_at(wanted.start)..text.chunk_at(wanted.end) + 1,
            };
            let first_line = 1 + if is_whole { 0 } else { text.lines_before(chunks.start) };
            let extent = text.load(chunks)?;
            Result::Ok((first_line, text.into_analysis(extent.clone())?, extent))
        });
        let (first_line, analysis, extent) = read?;
        Ok(Some(Passage { language, text, extent, first_line, analysis }))
    }

    /// Whether `predicate` accepts one of a file's `chunks`, which are whole lines.
    pub fn any_chunk(
        &mut self,
        file: FileId,
        chunks: &[u32],
        mut predicate: impl FnMut(&[u8]) -> bool,
    ) -> Result<bool> {
        self.index.check_cancelled()?;
        let Some(content) = self.index.content(file)? else { return Ok(false) };
        let mut text = content.text(&mut self.reader)?;
        for chunk in existing(chunks, &text) {
            let extent = text.load(chunk..chunk + 1)?;
            if predicate(&text.bytes()[extent]) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The definitions and declarations of `name` in some `chunks` of a file.
    pub fn definitions(
        &mut self,
        file: FileId,
        chunks: &[u32],
        name: &[u8],
    ) -> Result<(Language, Vec<Contained>)> {
        self.index.check_cancelled()?;
        let Some(content) = self.index.content(file)? else {
            return Ok((Language::BINARY, Vec::new()));
        };
        let mut text = content.text(&mut self.reader)?;
        let language = text.blob.language;
        let mut definitions = Vec::new();
        let is_named = |other: &[u8]| {
            other == name || language.ignores_case() && other.eq_ignore_ascii_case(name)
        };
        for chunk in existing(chunks, &text) {
            let extent = text.load(chunk..chunk + 1)?;
            let (bytes, analysis) = text.annotated(extent.clone())?;
            for definition in definitions_starting_in(analysis, extent) {
                if is_named(definition.name(bytes)) {
                    let container =
                        definition.container.map(|at| &analysis.containers[at as usize]);
                    definitions.push((definition.clone(), container.cloned()));
                }
            }
        }
        Ok((language, definitions))
    }
}

fn existing<'c>(chunks: &'c [u32], text: &Text<'_>) -> impl Iterator<Item = usize> + use<'c> {
    let count = text.all_chunks().end;
    chunks.iter().map(|&chunk| chunk as usize).filter(move |&chunk| chunk < count)
}
