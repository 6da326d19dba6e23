//! Narrowing the vocabulary to the blocks that may hold some terms.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use srcdex_api::search::ReadStats;
use srcdex_query::is_fuzzy_prefix;
use srcdex_reader::Result;
use srcdex_store::segment::{Segment, Term};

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
    /// Every term is within `max_edits` of this one.
    near: Option<String>,
    max_edits: u8,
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
        TermBounds { near: Some(term.to_owned()), max_edits: edits, ..self }
    }

    /// Whether a term may start with `prefix`, which may end inside a character.
    fn may_start(&self, prefix: &[u8]) -> bool {
        let prefix = prefix.utf8_chunks().next().map_or("", |whole| whole.valid());
        self.near.as_ref().is_none_or(|term| is_fuzzy_prefix(prefix, term, self.max_edits))
    }

    #[cfg(test)]
    pub fn contains(&self, term: &[u8]) -> bool {
        let ended = [term, &[0]].concat();
        let holds = |substring: &Vec<u8>| bstr::ByteSlice::contains_str(&ended[..], substring);
        (&self.low[..]..&self.high[..]).contains(&term)
            && self.substrings.iter().all(holds)
            && (0..=term.len()).all(|end| self.may_start(&term[..end]))
    }

    /// Visits at least the terms of `blocks` that are within these bounds, until `visit` breaks.
    pub fn scan(
        &self,
        segment: &Segment,
        blocks: &[usize],
        work: &mut ReadStats,
        visit: impl FnMut(Term<'_>) -> ControlFlow<()>,
    ) -> Result<()> {
        // The prefix rules out little within the range, so prefer another substring.
        let inner =
            self.substrings.iter().filter(|substring| !self.anchored_prefix.ends_with(substring));
        let substring =
            inner.filter(|substring| **substring != [0]).max_by_key(|substring| substring.len());
        work.term_blocks += blocks.len() as u64;
        let longest =
            self.near.as_ref().map(|term| term.chars().count() + usize::from(self.max_edits));
        let needle = substring.unwrap_or(&self.anchored_prefix);
        Ok(segment.scan_terms(blocks, needle, longest, visit)?)
    }

    /// The blocks to scan, ascending.
    pub fn blocks(&self, segment: &Segment) -> Result<Vec<usize>> {
        let blocks = self.blocks_with_substrings(segment)?;
        match self.near {
            Some(_) => Ok(segment.term_blocks_starting(&blocks, |prefix| self.may_start(prefix))?),
            None => Ok(blocks),
        }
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
