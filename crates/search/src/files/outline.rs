//! The definitions of one file.

use bstr::ByteSlice;
use srcdex_api::files::{Definition as Symbol, DefinitionSite};
use srcdex_reader::text::line_ends;
use srcdex_reader::{FileId, Result};
use srcdex_syntax::{Analysis, Definition};

use crate::FileReader;
use crate::searcher::tag_of;

/// A site keeps at most this much of its line: a minified line may have thousands of definitions.
const MAX_LINE_BYTES: usize = 1024;

impl FileReader<'_> {
    /// A file's definitions and declarations, in the order of their names in the text.
    pub fn outline(&mut self, file: FileId) -> Result<Vec<Symbol>> {
        self.map_definitions(file, |_, symbol, _| symbol)
    }

    /// [`FileReader::outline`], with the place of each name.
    pub fn definition_sites(&mut self, file: FileId) -> Result<Vec<DefinitionSite>> {
        // Columns are counted on from the previous name, so that a long line is scanned once.
        let mut offset = 0;
        let mut column = 0;
        self.map_definitions(file, |source, symbol, definition| {
            let Source { bytes, analysis, line_starts } = source;
            let characters = |range| bytes.get(range).map_or(0, |text: &[u8]| text.chars().count());
            let start = line_starts[symbol.line - 1];
            let end = line_starts.get(symbol.line).copied().unwrap_or(bytes.len());
            let name = definition.span.range();
            column = match (start..=name.start).contains(&offset) {
                true => column + characters(offset..name.start),
                false => characters(start..name.start),
            };
            offset = name.start;
            let line = bytes[start..end.min(start + MAX_LINE_BYTES)].to_str_lossy();
            DefinitionSite {
                definition: symbol,
                tag: tag_of(definition, analysis),
                columns: column..column + characters(name),
                text: line.trim_end_matches(['\r', '\n']).to_owned(),
            }
        })
    }

    fn map_definitions<T>(
        &mut self,
        file: FileId,
        mut convert: impl FnMut(&Source<'_>, Symbol, &Definition) -> T,
    ) -> Result<Vec<T>> {
        let Some(content) = self.index.content(file)? else { return Ok(Vec::new()) };
        let mut text = content.text(&mut self.reader)?;
        let whole = text.load(text.all_chunks())?;
        let (bytes, analysis) = text.annotated(whole)?;
        let line_starts = [0].into_iter().chain(line_ends(bytes)).collect();
        let source = Source { bytes, analysis, line_starts };
        let line_of = |offset: u32| source.line_starts.partition_point(|&at| at <= offset as usize);
        let convert = |definition| {
            convert(&source, outline_entry(definition, analysis, bytes, line_of), definition)
        };
        Ok(analysis.definitions.iter().map(convert).collect())
    }
}

struct Source<'a> {
    bytes: &'a [u8],
    analysis: &'a Analysis,
    line_starts: Vec<usize>,
}

pub(super) fn outline_entry(
    definition: &Definition,
    analysis: &Analysis,
    bytes: &[u8],
    line_of: impl Fn(u32) -> usize,
) -> Symbol {
    let collapsed =
        |text: &[u8]| text.to_str_lossy().split_whitespace().collect::<Vec<_>>().join(" ");
    let container = definition.container.map(|index| &analysis.containers[index as usize]);
    Symbol {
        name: definition.name(bytes).to_str_lossy().into_owned(),
        kind: definition.kind,
        line: line_of(definition.span.start),
        end_line: line_of(definition.extent.end.saturating_sub(1)),
        container: container.map(|container| container.name.clone()),
        signature: definition.signature.and_then(|span| bytes.get(span.range())).map(collapsed),
    }
}
