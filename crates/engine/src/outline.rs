//! The definitions of one file.

use bstr::ByteSlice;
use srcdex_store::segment::View;
use srcdex_syntax::{Analysis, Definition, Kind};

use crate::text::{Reader, Text, line_ends};
use crate::{FileId, Index, Result};

/// A definition or declaration. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Unqualified.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// The line of its name.
    pub line: usize,
    /// The last line of the whole construct.
    pub end_line: usize,
    /// The qualified name of what encloses it.
    pub container: Option<String>,
    /// Its parameter list, with white space collapsed.
    pub signature: Option<String>,
}

impl Index {
    /// A file's definitions and declarations, in the order of their names in the text.
    pub fn outline(&self, file: FileId) -> Result<Vec<Symbol>> {
        let Some(content) = self.content(file)? else { return Ok(Vec::new()) };
        let mut reader = Reader::default();
        let mut text = Text::open(content.segment, content.blob()?, View::Text, &mut reader)?;
        let whole = text.load(text.all_chunks())?;
        let (bytes, analysis) = text.annotated(whole)?;
        let ends: Vec<usize> = line_ends(bytes).collect();
        let line_of = |offset: u32| 1 + ends.partition_point(|&end| end <= offset as usize);
        Ok(analysis
            .definitions
            .iter()
            .map(|own| Symbol::of(own, analysis, bytes, line_of))
            .collect())
    }
}

impl Symbol {
    pub(crate) fn of(
        definition: &Definition,
        analysis: &Analysis,
        bytes: &[u8],
        line_of: impl Fn(u32) -> usize,
    ) -> Symbol {
        let collapsed =
            |text: &[u8]| text.to_str_lossy().split_whitespace().collect::<Vec<_>>().join(" ");
        Symbol {
            name: definition.name(bytes).to_str_lossy().into_owned(),
            kind: definition.kind,
            line: line_of(definition.span.start),
            end_line: line_of(definition.extent.end.saturating_sub(1)),
            container: definition
                .container
                .map(|index| analysis.containers[index as usize].name.clone()),
            signature: definition.signature.and_then(|span| bytes.get(span.range())).map(collapsed),
        }
    }
}
