//! Narrowing the vocabulary to the blocks that may hold some terms.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use srcdex_query::starts_near;
use srcdex_store::segment::{Segment, Term};

use crate::{Result, Work};

/// What is known of some terms, in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TermBounds {
    /// No term comes before this.
    low: Vec<u8>,
    /// Every term comes before this.
    high: Vec<u8>,
    /// Every term holds each of these. A zero byte stands for its end.
    pieces: Vec<Vec<u8>>,
    /// Every term starts like this, which has a zero byte for its start, and perhaps for its end.
    opening: Vec<u8>,
    /// Every term is within so many edits of this one.
    near: Option<(String, u8)>,
}

impl TermBounds {
    pub fn exactly(term: &[u8]) -> TermBounds {
        let opening = [&[0], term, &[0]].concat();
        let bounds = TermBounds::between(term, &opening[1..]);
        TermBounds { opening, ..bounds }
    }

    pub fn starting_with(prefix: &[u8]) -> TermBounds {
        // No UTF-8 holds this byte.
        let bounds = TermBounds::between(prefix, &[prefix, &[0xff]].concat());
        TermBounds { opening: [&[0], prefix].concat(), ..bounds }
    }

    pub fn between(low: &[u8], high: &[u8]) -> TermBounds {
        TermBounds { low: low.to_vec(), high: high.to_vec(), ..TermBounds::default() }
    }

    pub fn holding(mut self, piece: &[u8]) -> TermBounds {
        self.pieces.push(piece.to_vec());
        self
    }

    pub fn near(self, term: &str, edits: u8) -> TermBounds {
        TermBounds { near: Some((term.to_owned(), edits)), ..self }
    }

    /// Whether a term may start with `prefix`, which may end inside a character.
    fn may_start(&self, prefix: &[u8]) -> bool {
        let prefix = prefix.utf8_chunks().next().map_or("", |whole| whole.valid());
        self.near.as_ref().is_none_or(|(term, edits)| starts_near(prefix, term, *edits))
    }

    #[cfg(test)]
    pub fn admits(&self, term: &[u8]) -> bool {
        let ended = [term, &[0]].concat();
        let holds = |piece: &Vec<u8>| bstr::ByteSlice::contains_str(&ended[..], piece);
        (&self.low[..]..&self.high[..]).contains(&term)
            && self.pieces.iter().all(holds)
            && (0..=term.len()).all(|end| self.may_start(&term[..end]))
    }

    /// Visits at least the terms of `blocks` that are within these bounds, until `visit` breaks.
    pub fn scan(
        &self,
        segment: &Segment,
        blocks: &[usize],
        work: &mut Work,
        visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        // Within its range, the opening rules out little.
        let inner = self.pieces.iter().filter(|piece| !self.opening.ends_with(piece));
        let piece = inner.filter(|piece| **piece != [0]).max_by_key(|piece| piece.len());
        work.term_blocks += blocks.len() as u64;
        let longest =
            self.near.as_ref().map(|(term, edits)| term.chars().count() + usize::from(*edits));
        Ok(segment.scan_terms(blocks, piece.unwrap_or(&self.opening), longest, visit)?)
    }

    /// The blocks to scan, ascending.
    pub fn blocks(&self, segment: &Segment) -> Result<Vec<usize>> {
        let blocks = self.blocks_with_pieces(segment)?;
        match self.near {
            Some(_) => Ok(segment.term_blocks_starting(&blocks, |prefix| self.may_start(prefix))?),
            None => Ok(blocks),
        }
    }

    fn blocks_with_pieces(&self, segment: &Segment) -> Result<Vec<usize>> {
        let count = segment.term_block_count();
        let range = segment.term_blocks_between(&self.low, &self.high)?;
        if range.len() <= 4 || self.pieces.is_empty() {
            return Ok(range.collect());
        }
        let mut blocks = FixedBitSet::with_capacity(count);
        blocks.insert_range(range);
        for piece in &self.pieces {
            segment.retain_term_blocks(piece, &mut blocks)?;
        }
        Ok(blocks.ones().collect())
    }
}
