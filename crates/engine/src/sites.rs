//! The definitions of a file, each with the line that it stands on.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_store::segment::View;
use srcdex_syntax::Kind;

use crate::text::{Reader, Text, line_ends};
use crate::{FileId, Index, Result, Symbol, Tag};

/// The most of a line that is kept, since a minified one may have thousands of definitions.
const LINE_BYTES: usize = 1024;

/// Where a name is defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefinitionSite {
    /// What is defined.
    pub symbol: Symbol,
    /// Its kind, as a listing shows it.
    pub tag: Tag,
    /// The characters of its line that the name takes, from 0.
    pub columns: Range<usize>,
    /// The start of that line, without its terminator.
    pub text: String,
}

impl Index {
    /// [`Index::outline`], with the place of each name.
    pub fn definition_sites(&self, file: FileId) -> Result<Vec<DefinitionSite>> {
        let Some(content) = self.content(file)? else { return Ok(Vec::new()) };
        let mut reader = Reader::default();
        let mut text = Text::open(content.segment, content.blob()?, View::Text, &mut reader)?;
        let whole = text.load(text.all_chunks())?;
        let (bytes, analysis) = text.annotated(whole)?;
        let starts: Vec<usize> = [0].into_iter().chain(line_ends(bytes)).collect();
        let characters = |range| bytes.get(range).map_or(0, |own: &[u8]| own.chars().count());
        // An offset and its column, so that a long line is counted once.
        let mut known = (0, 0);
        let mut sites = Vec::new();
        for (symbol, definition) in self.outline(file)?.into_iter().zip(&analysis.definitions) {
            let start = starts[symbol.line - 1];
            let name = definition.span.range();
            let (from, column) =
                if (start..=name.start).contains(&known.0) { known } else { (start, 0) };
            known = (name.start, column + characters(from..name.start));
            let line = &bytes[start..starts.get(symbol.line).copied().unwrap_or(bytes.len())];
            let line = line[..line.len().min(LINE_BYTES)].to_str_lossy();
            let container = definition.container.map(|own| &analysis.containers[own as usize]);
            let class = container.filter(|own| own.kind == Kind::Class).map(|own| own.name.clone());
            sites.push(DefinitionSite {
                tag: Tag { kind: symbol.kind, class },
                symbol,
                columns: known.1..known.1 + characters(name),
                text: line.trim_end_matches(['\r', '\n']).to_owned(),
            });
        }
        Ok(sites)
    }
}
