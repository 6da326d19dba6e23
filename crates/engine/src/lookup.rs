//! Narrowing the vocabulary to the blocks that may hold some terms.

use fixedbitset::FixedBitSet;
use srcdex_store::segment::Segment;

use crate::Result;

/// What is known of some terms, in lower case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TermBounds {
    /// No term comes before this.
    low: Vec<u8>,
    /// Every term comes before this.
    high: Vec<u8>,
    /// Every term holds each of these. A zero byte stands for its end.
    pieces: Vec<Vec<u8>>,
}

impl TermBounds {
    pub fn exactly(term: &[u8]) -> TermBounds {
        TermBounds::between(term, &[term, &[0]].concat())
    }

    pub fn starting_with(prefix: &[u8]) -> TermBounds {
        // No UTF-8 holds this byte.
        TermBounds::between(prefix, &[prefix, &[0xff]].concat())
    }

    pub fn between(low: &[u8], high: &[u8]) -> TermBounds {
        TermBounds { low: low.to_vec(), high: high.to_vec(), pieces: Vec::new() }
    }

    pub fn holding(mut self, piece: &[u8]) -> TermBounds {
        self.pieces.push(piece.to_vec());
        self
    }

    #[cfg(test)]
    pub fn admits(&self, term: &[u8]) -> bool {
        let ended = [term, &[0]].concat();
        let holds = |piece: &Vec<u8>| bstr::ByteSlice::contains_str(&ended[..], piece);
        (&self.low[..]..&self.high[..]).contains(&term) && self.pieces.iter().all(holds)
    }

    /// The blocks to scan, ascending.
    pub fn blocks(&self, segment: &Segment) -> Result<Vec<usize>> {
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
