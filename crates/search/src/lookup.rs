//! Narrowing the vocabulary to the blocks that may hold some terms.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use srcdex_api::search::ReadStats;
use srcdex_reader::Result;
use srcdex_store::segment::{FuzzyFilter, Segment, Term};

/// Constraints on a set of lower-case terms, which rule out blocks of the vocabulary.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TermBounds {
    /// No term comes before this.
    low: Vec<u8>,
    /// Every term comes before this.
    high: Vec<u8>,
    /// Every term contains each of these. A zero byte stands for the term's end.
    substrings: Vec<Vec<u8>>,
    /// The prefix of every term. A zero byte stands for the term's start, and another for its end.
    anchored_prefix: Vec<u8>,
    /// For a fuzzy term.
    near: Option<FuzzyFilter>,
}

impl TermBounds {
    pub fn exactly(term: &[u8]) -> TermBounds {
        let anchored_prefix = [&[0], term, &[0]].concat();
        let bounds = TermBounds::between(term, &anchored_prefix[1..]);
        TermBounds { anchored_prefix, ..bounds }
    }

    pub fn starting_with(prefix: &[u8]) -> TermBounds {
        // 0xff never occurs in UTF-8, so it sorts after every continuation.
        let bounds = TermBounds::between(prefix, &[prefix, &[0xff]].concat());
        TermBounds { anchored_prefix: [&[0], prefix].concat(), ..bounds }
    }

    pub fn between(low: &[u8], high: &[u8]) -> TermBounds {
        TermBounds { low: low.to_vec(), high: high.to_vec(), ..TermBounds::default() }
    }

    pub fn containing(mut self, substring: &[u8]) -> TermBounds {
        self.substrings.push(substring.to_vec());
        self
    }

    pub fn near(self, term: &str, edits: u8) -> TermBounds {
        TermBounds { near: Some(FuzzyFilter::new(term, edits)), ..self }
    }

    #[cfg(test)]
    pub fn contains(&self, term: &[u8]) -> bool {
        let ended = [term, &[0]].concat();
        let holds = |substring: &Vec<u8>| bstr::ByteSlice::contains_str(&ended[..], substring);
        (&self.low[..]..&self.high[..]).contains(&term)
            && self.substrings.iter().all(holds)
            && self.near.as_ref().is_none_or(|near| near.passes(term))
    }

    /// Visits at least the terms of `blocks` that are within these bounds, until `visit` breaks.
    pub fn scan(
        &self,
        segment: &Segment,
        blocks: &[usize],
        work: &mut ReadStats,
        visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        work.term_blocks += blocks.len() as u64;
        if let Some(near) = &self.near {
            return Ok(segment.scan_fuzzy_terms(blocks, near, visit)?);
        }
        // The prefix rules out little within the range, so prefer another substring.
        let inner =
            self.substrings.iter().filter(|substring| !self.anchored_prefix.ends_with(substring));
        let substring =
            inner.filter(|substring| **substring != [0]).max_by_key(|substring| substring.len());
        let needle = substring.unwrap_or(&self.anchored_prefix);
        Ok(segment.scan_terms(blocks, needle, visit)?)
    }

    /// The blocks to scan, ascending.
    pub fn blocks(&self, segment: &Segment) -> Result<Vec<usize>> {
        let mut blocks = self.blocks_with_substrings(segment)?;
        if let Some(near) = &self.near {
            segment.retain_fuzzy_blocks(near, &mut blocks)?;
        }
        Ok(blocks)
    }

    fn blocks_with_substrings(&self, segment: &Segment) -> Result<Vec<usize>> {
        let count = segment.term_block_count();
        let range = segment.term_blocks_between(&self.low, &self.high)?;
        if range.len() <= 4 || self.substrings.is_empty() {
            return Ok(range.collect());
        }
        let mut blocks = FixedBitSet::with_capacity(count);
        blocks.insert_range(range);
        for substring in &self.substrings {
            segment.retain_term_blocks(substring, &mut blocks)?;
        }
        Ok(blocks.ones().collect())
    }
}
