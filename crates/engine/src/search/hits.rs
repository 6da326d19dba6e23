//! Where in one segment a leaf may match.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use srcdex_store::segment::{
    CHARACTER_TERM, ChunkOwners, OPENING_TERM, Roles, SYMBOL_TERM, Segment, Term, opening_term,
};
use srcdex_syntax::words::is_searchable_symbol;

use super::leaf::{Leaf, Stream, Tokens};
use super::token_test::TokenTest;
use crate::lookup::TermBounds;
use crate::{Result, Work};

/// The ways to be defined, the best first. Each implies those after it.
const DEFINITION_RANKS: [Roles; 3] = [Roles::PROMINENT, Roles::SHARED, Roles::DEFINITION];

pub(super) struct Hits<'a> {
    /// Every match is in one of these or, for a phrase, has a token in one.
    pub chunks: FixedBitSet,
    /// The owners of `chunks`, ascending.
    pub blobs: Vec<u32>,
    /// The chunks where a matching name is defined, for each of [`DEFINITION_RANKS`].
    defined: [FixedBitSet; 3],
    owners: ChunkOwners<'a>,
}

impl<'a> Hits<'a> {
    pub fn of(leaf: &Leaf, segment: &'a Segment, work: &mut Work) -> Result<Hits<'a>> {
        let mut hits = match leaf {
            Leaf::Tokens(tokens) => Hits::of_tokens(tokens, segment, work)?,
            Leaf::Text { pattern, name, places } => {
                let mut hits = Hits::none(segment)?;
                if let Some(name) = name.as_ref().filter(|_| places.intersects(Roles::CODE)) {
                    hits.add(name, false, Roles::DEFINITION, segment, work)?;
                }
                hits.chunks.insert_range(..);
                pattern.narrow(segment, &mut hits.chunks, work)?;
                hits
            }
        };
        hits.blobs = hits.owners.blobs_of(hits.chunks.ones()).collect();
        Ok(hits)
    }

    /// How many chunks of a blob may match.
    #[inline]
    pub fn count(&self, blob: u32) -> usize {
        self.chunks.count_ones(self.owners.chunks_of(blob))
    }

    /// The position in [`DEFINITION_RANKS`] of a blob's best definition of a matching name.
    #[inline]
    pub fn definition_rank(&self, blob: u32) -> Option<usize> {
        let defines =
            |chunks: &FixedBitSet| chunks.contains_any_in_range(self.owners.chunks_of(blob));
        self.defined
            .last()
            .filter(|any| defines(any))
            .and_then(|_| self.defined.iter().position(defines))
    }

    fn none(segment: &'a Segment) -> Result<Hits<'a>> {
        let empty = || FixedBitSet::with_capacity(segment.chunk_count());
        Ok(Hits {
            chunks: empty(),
            blobs: Vec::new(),
            defined: [empty(), empty(), empty()],
            owners: segment.chunk_owners()?,
        })
    }

    fn of_tokens(tokens: &Tokens, segment: &'a Segment, work: &mut Work) -> Result<Hits<'a>> {
        let mut each = Vec::new();
        for test in &tokens.tests {
            let mut hits = Hits::none(segment)?;
            hits.add(test, tokens.stream == Stream::Full, tokens.roles(), segment, work)?;
            each.push(hits);
        }
        each.sort_by_cached_key(|hits| std::cmp::Reverse(hits.chunks.count_ones(..)));
        let Some(mut rarest) = each.pop() else { return Hits::none(segment) };
        if !each.is_empty() {
            let mut in_whole_blobs = FixedBitSet::with_capacity(segment.chunk_count());
            for blob in rarest.owners.blobs_of(rarest.chunks.ones()) {
                if each.iter().all(|hits| hits.count(blob) > 0) {
                    in_whole_blobs.insert_range(rarest.owners.chunks_of(blob));
                }
            }
            if let Some(crossings) = crossings(tokens, segment, work)? {
                each.iter().for_each(|hits| rarest.chunks.intersect_with(&hits.chunks));
                rarest.chunks.union_with(&crossings);
            }
            rarest.chunks.intersect_with(&in_whole_blobs);
            // That one word of a phrase is defined says nothing of the phrase.
            rarest.defined.iter_mut().for_each(FixedBitSet::clear);
        }
        Ok(rarest)
    }

    /// Adds the chunks where a word that passes `test` has a `wanted` role, or if `symbols` a symbol.
    fn add(
        &mut self,
        test: &TokenTest,
        symbols: bool,
        wanted: Roles,
        segment: &Segment,
        work: &mut Work,
    ) -> Result<()> {
        let (mut passing, mut in_other_case) = (Vec::new(), Vec::new());
        scan(test.bounds(), segment, work, |term| match term.text.first() {
            Some(&SYMBOL_TERM | &CHARACTER_TERM | &OPENING_TERM) => {}
            _ if test.passes(term.text, term.folded) => passing.push(term.postings),
            _ if test.passes_in_any_case(term.text) => in_other_case.push(term.postings),
            _ => {}
        })?;
        for symbol in (0..128)
            .filter(|&byte| symbols && is_searchable_symbol(byte) && test.passes(&[byte], &[byte]))
        {
            let prefix = [SYMBOL_TERM, symbol];
            scan(&[TermBounds::starting_with(&prefix)], segment, work, |term| {
                passing.extend(term.text.starts_with(&prefix).then_some(term.postings));
            })?;
        }
        work.read_postings(segment, &passing, |chunk, roles| self.note(chunk, roles, wanted))?;
        work.read_postings(segment, &in_other_case, |chunk, roles| {
            if roles.intersects(Roles::ANY_CASE) {
                self.note(chunk, roles, wanted);
            }
        })
    }

    #[inline]
    fn note(&mut self, chunk: usize, roles: Roles, wanted: Roles) {
        if roles.intersects(wanted) {
            self.chunks.insert(chunk);
            // Definitions are code, so they do not count for a search of comments.
            if roles.intersects(Roles::DEFINITION)
                && wanted.intersects(Roles::CODE | Roles::REFERENCE | Roles::DEFINITION)
            {
                for (chunks, rank) in self.defined.iter_mut().zip(DEFINITION_RANKS) {
                    if roles.intersects(rank) {
                        chunks.insert(chunk);
                    }
                }
            }
        }
    }
}

/// The chunks that an exact phrase may cross into from an earlier one, if the index can tell.
fn crossings(phrase: &Tokens, segment: &Segment, work: &mut Work) -> Result<Option<FixedBitSet>> {
    let Some(terms) = phrase.exact_phrase() else { return Ok(None) };
    let mut chunks = FixedBitSet::with_capacity(segment.chunk_count());
    for opening in terms[1..].iter().map(|term| opening_term(term.as_bytes())) {
        let mut lists = Vec::new();
        scan(&[TermBounds::exactly(&opening)], segment, work, |term| {
            lists.extend((term.text == opening).then_some(term.postings))
        })?;
        work.read_postings(segment, &lists, |chunk, _| chunks.insert(chunk))?;
    }
    Ok(Some(chunks))
}

/// Visits the terms of every block that is within some of `bounds`.
fn scan(
    bounds: &[TermBounds],
    segment: &Segment,
    work: &mut Work,
    mut visit: impl FnMut(Term<'_>),
) -> Result<()> {
    let mut blocks =
        bounds.iter().map(|bounds| bounds.blocks(segment)).collect::<Result<Vec<_>>>()?.concat();
    blocks.sort();
    blocks.dedup();
    work.term_blocks += blocks.len() as u64;
    Ok(segment.scan_terms(&blocks, |term| {
        visit(term);
        ControlFlow::Continue(())
    })?)
}
