//! Collects definitions, and keeps track of their enclosing blocks.

use crate::{Analysis, Container, Definition, Kind, Region, Span};

/// Longer names are not used as qualifiers, so that deep nesting takes linear space.
const MAX_QUALIFIER_BYTES: usize = 256;

/// A named block that has not ended yet.
struct Block {
    name: Span,
    kind: Kind,
    /// None where the block adds to something that is defined elsewhere.
    definition: Option<usize>,
    outer: Option<u32>,
    /// Made when something is first defined in the block.
    container: Option<u32>,
    /// How the recogniser finds the block's end: a depth, an indentation or a token index.
    level: usize,
}

#[derive(Default)]
pub(in crate::tables) struct Outline<'a> {
    text: &'a [u8],
    definitions: Vec<Definition>,
    containers: Vec<Container>,
    blocks: Vec<Block>,
    /// What joins the names of nested containers, if they are qualified.
    pub separator: Option<char>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Outline { text, ..Outline::default() }
    }

    /// Defines a name in the innermost block. The extent grows to hold the name.
    pub fn define(&mut self, name: Span, kind: Kind, extent: Span) -> &mut Definition {
        let container = self.container();
        let definition = self.define_globally(name, kind, extent);
        definition.container = container;
        definition
    }

    /// Defines a name that belongs to no block, wherever it occurs.
    pub fn define_globally(&mut self, span: Span, kind: Kind, extent: Span) -> &mut Definition {
        self.definitions.push_mut(Definition::new(span, kind, extent.cover(span)))
    }

    /// Defines a name whose construct starts at `start` and holds what follows until it is closed.
    pub fn open(&mut self, name: Span, kind: Kind, start: u32, level: usize) -> &mut Definition {
        let outer = self.define(name, kind, Span { start, end: 0 }).container;
        let index = self.definitions.len() - 1;
        let definition = Some(index);
        self.blocks.push(Block { name, kind, definition, outer, container: None, level });
        &mut self.definitions[index]
    }

    /// As [`Outline::open`], for a name that is defined elsewhere.
    pub fn reopen(&mut self, name: Span, kind: Kind, level: usize) {
        let block = Block { name, kind, definition: None, outer: None, container: None, level };
        self.blocks.push(block);
    }

    /// Closes the innermost blocks at `end`, for as long as `has_ended` is true of their levels.
    pub fn close(&mut self, end: u32, has_ended: impl Fn(usize) -> bool) {
        while let Some(block) = self.blocks.pop_if(|block| has_ended(block.level)) {
            if let Some(index) = block.definition {
                let definition = &mut self.definitions[index];
                let least = definition.signature.unwrap_or(definition.span).end;
                definition.extent.end = end.max(least);
            }
        }
    }

    pub fn innermost_kind(&self) -> Option<Kind> {
        self.blocks.last().map(|block| block.kind)
    }

    pub fn is_in_function(&self) -> bool {
        self.innermost_kind().is_some_and(Kind::opens_scope)
    }

    pub fn finish(mut self, regions: Vec<Region>) -> Analysis {
        self.close(self.text.len() as u32, |_| true);
        self.definitions.sort_by_key(|definition| definition.span.start);
        let Outline { definitions, containers, .. } = self;
        Analysis { regions, definitions, containers, shortfall: None }
    }

    fn container(&mut self) -> Option<u32> {
        let block = self.blocks.last_mut()?;
        if block.container.is_none() {
            let unqualified = String::from_utf8_lossy(&self.text[block.name.range()]);
            let outer = block.outer.map(|index| &self.containers[index as usize].name);
            let name = match (outer, self.separator) {
                (Some(outer), Some(separator)) if outer.len() <= MAX_QUALIFIER_BYTES => {
                    format!("{outer}{separator}{unqualified}")
                }
                _ => unqualified.into_owned(),
            };
            block.container = Some(self.containers.len() as u32);
            self.containers.push(Container { name, kind: block.kind });
        }
        block.container
    }
}
