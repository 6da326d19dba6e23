//! Where in one segment a leaf may match.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use srcdex_store::segment::{
    CHARACTER_TERM, ChunkOwners, Postings, Roles, SYMBOL_TERM, Segment, Term,
};
use srcdex_syntax::words::is_searchable_symbol;

use super::leaf::{Leaf, Stream, TokenTest, Tokens};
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
                    hits.add(
                        &lists(name, false, segment, work)?,
                        Roles::DEFINITION,
                        segment,
                        work,
                    )?;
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
            hits.add(
                &lists(test, tokens.stream == Stream::Full, segment, work)?,
                tokens.roles(),
                segment,
                work,
            )?;
            each.push(hits);
        }
        each.sort_by_cached_key(|hits| std::cmp::Reverse(hits.chunks.count_ones(..)));
        let Some(mut rarest) = each.pop() else { return Hits::none(segment) };
        if !each.is_empty() {
            let blobs: Vec<u32> = rarest.owners.blobs_of(rarest.chunks.ones()).collect();
            for blob in
                blobs.into_iter().filter(|&blob| each.iter().any(|hits| hits.count(blob) == 0))
            {
                rarest.chunks.remove_range(rarest.owners.chunks_of(blob));
            }
            // That one word of a phrase is defined says nothing of the phrase.
            rarest.defined.iter_mut().for_each(FixedBitSet::clear);
        }
        Ok(rarest)
    }

    fn add(
        &mut self,
        lists: &[Postings],
        wanted: Roles,
        segment: &Segment,
        work: &mut Work,
    ) -> Result<()> {
        // Definitions are code, so they do not count for a search of comments.
        let ranks = wanted.intersects(Roles::CODE | Roles::REFERENCE | Roles::DEFINITION);
        work.read_postings(segment, lists, |chunk, roles| {
            if roles.intersects(wanted) {
                self.chunks.insert(chunk);
                if ranks && roles.intersects(Roles::DEFINITION) {
                    for (chunks, rank) in self.defined.iter_mut().zip(DEFINITION_RANKS) {
                        if roles.intersects(rank) {
                            chunks.insert(chunk);
                        }
                    }
                }
            }
        })
    }
}

/// The postings of every word that passes `test`, and of every such symbol if `symbols`.
fn lists(
    test: &TokenTest,
    symbols: bool,
    segment: &Segment,
    work: &mut Work,
) -> Result<Vec<Postings>> {
    let mut lists = Vec::new();
    let mut scan = |bounds: TermBounds, passes: &dyn Fn(&Term<'_>) -> bool| -> Result<()> {
        let blocks = bounds.blocks(segment)?;
        work.term_blocks += blocks.len() as u64;
        Ok(segment.scan_terms(&blocks, |term| {
            lists.extend(passes(&term).then_some(term.postings));
            ControlFlow::Continue(())
        })?)
    };
    let is_word =
        |term: &Term<'_>| !matches!(term.text.first(), Some(&SYMBOL_TERM | &CHARACTER_TERM));
    scan(test.bounds(), &|term| is_word(term) && test.passes(term.text, term.folded))?;
    for symbol in (0..128)
        .filter(|&byte| symbols && is_searchable_symbol(byte) && test.passes(&[byte], &[byte]))
    {
        let prefix = [SYMBOL_TERM, symbol];
        scan(TermBounds::starting_with(&prefix), &|term| term.text.starts_with(&prefix))?;
    }
    Ok(lists)
}
