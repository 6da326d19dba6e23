//! Where in one segment a leaf may match.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use srcdex_api::search::ReadStats;
use srcdex_reader::{Index, Result};
use srcdex_store::segment::{
    CHARACTER_TERM, ChunkOwners, OPENING_TERM, Roles, SYMBOL_TERM, Segment, Term, opening_term,
};
use srcdex_syntax::words::is_searchable_symbol;

use super::leaf::{Leaf, Stream, Tokens};
use crate::lookup::TermBounds;
use crate::token_predicate::TokenPredicate;
use crate::work::read_postings;

/// The ranks of definitions, the best first. Each implies those after it.
const DEFINITION_RANKS: [Roles; 3] = [Roles::PROMINENT, Roles::SHARED, Roles::DEFINITION];

pub(super) struct Hits<'a> {
    /// Every match is in one of these or, for a phrase, has a token in one.
    pub chunks: FixedBitSet,
    /// The chunks where a matching name is defined, for each of [`DEFINITION_RANKS`]. Each set is
    /// allocated on its first insertion.
    defined: [FixedBitSet; 3],
    /// For a `defs:` leaf: the chunks that have a matching name in code. Also allocated lazily.
    mentioned: FixedBitSet,
    owners: ChunkOwners<'a>,
}

impl<'a> Hits<'a> {
    pub fn of(
        index: &Index,
        leaf: &Leaf,
        segment: &'a Segment,
        work: &mut ReadStats,
    ) -> Result<Hits<'a>> {
        index.check_cancelled()?;
        let hits = match leaf {
            Leaf::Tokens(tokens) => Hits::of_tokens(index, tokens, segment, work)?,
            Leaf::Text { pattern, name, places } => {
                let mut hits = Hits::none(segment)?;
                if let Some(name) = name
                    && places.intersects(Roles::CODE)
                {
                    hits.add(name, false, Roles::DEFINITION, segment, work)?;
                }
                hits.chunks.insert_range(..);
                pattern.narrow(segment, &mut hits.chunks, work)?;
                hits
            }
        };
        let sets = [&hits.chunks, &hits.mentioned].into_iter().chain(&hits.defined);
        index.reserve_memory(sets.map(|set| set.len() / 8).sum())?;
        Ok(hits)
    }

    /// For a leaf about definitions: whether a blob has a matching name in code.
    pub fn mentions(&self, blob: u32) -> bool {
        !self.mentioned.is_empty()
            && self.mentioned.contains_any_in_range(self.owners.chunks_of(blob))
    }

    /// The chunks where a matching name is defined, unless it is local. It may be empty.
    pub fn shared_definitions(&self) -> &FixedBitSet {
        &self.defined[1]
    }

    /// The blobs that have one of its chunks, ascending.
    pub fn blobs(&self) -> Vec<u32> {
        self.owners.blobs_in(&self.chunks)
    }

    /// How many chunks a blob has.
    #[inline]
    pub fn size(&self, blob: u32) -> usize {
        self.owners.chunks_of(blob).len()
    }

    /// How many chunks of a blob may match.
    #[inline]
    pub fn count(&self, blob: u32) -> usize {
        self.chunks.count_ones(self.owners.chunks_of(blob))
    }

    /// The position in [`DEFINITION_RANKS`] of a blob's best definition of a matching name.
    #[inline]
    pub fn definition_rank(&self, blob: u32) -> Option<usize> {
        let defines = |chunks: &FixedBitSet| {
            !chunks.is_empty() && chunks.contains_any_in_range(self.owners.chunks_of(blob))
        };
        // Most blobs define nothing, which the widest set shows at once.
        self.defined.last().filter(|widest| defines(widest))?;
        self.defined.iter().position(defines)
    }

    fn none(segment: &'a Segment) -> Result<Hits<'a>> {
        Ok(Hits {
            chunks: FixedBitSet::with_capacity(segment.chunk_count()),
            defined: Default::default(),
            mentioned: FixedBitSet::new(),
            owners: segment.chunk_owners()?,
        })
    }

    fn of_tokens(
        index: &Index,
        tokens: &Tokens,
        segment: &'a Segment,
        work: &mut ReadStats,
    ) -> Result<Hits<'a>> {
        let mut by_term = Vec::new();
        for predicate in &tokens.predicates {
            index.check_cancelled()?;
            let mut hits = Hits::none(segment)?;
            hits.add(predicate, tokens.stream == Stream::Full, tokens.roles(), segment, work)?;
            if tokens.predicates.len() > 1 {
                hits.defined = Default::default();
            }
            by_term.push(hits);
        }
        if by_term.len() <= 1 {
            return by_term.pop().map_or_else(|| Hits::none(segment), Ok);
        }
        // A definition of one word does not count as a definition of the phrase.
        let mut phrase = Hits::none(segment)?;
        let rarest =
            by_term.iter().min_by_key(|hits| hits.chunks.count_ones(..)).unwrap_or(&by_term[0]);
        phrase.mentioned.clone_from(&rarest.mentioned);
        let has_all = |&blob: &u32| by_term.iter().all(|hits| hits.count(blob) > 0);
        for blob in rarest.blobs().into_iter().filter(has_all) {
            phrase.chunks.insert_range(phrase.owners.chunks_of(blob));
        }
        match tokens.exact_phrase() {
            Some(terms) => {
                let mut places = crossings(&terms, &by_term, segment, work)?;
                let mut shared_chunks = rarest.chunks.clone();
                by_term.iter().for_each(|hits| shared_chunks.intersect_with(&hits.chunks));
                places.union_with(&shared_chunks);
                phrase.chunks.intersect_with(&places);
            }
            None => phrase.chunks.intersect_with(&rarest.chunks),
        }
        Ok(phrase)
    }

    /// Adds the chunks where a word that passes `predicate` has a `wanted` role, or if `symbols` a symbol.
    fn add(
        &mut self,
        predicate: &TokenPredicate,
        symbols: bool,
        wanted: Roles,
        segment: &Segment,
        work: &mut ReadStats,
    ) -> Result<()> {
        let mut passing = Vec::new();
        let mut in_other_case = Vec::new();
        scan(predicate.bounds(), segment, work, |term| match term.text.first() {
            Some(&SYMBOL_TERM | &CHARACTER_TERM | &OPENING_TERM) => {}
            _ if predicate.passes(term.text, term.folded) => passing.push(term.postings),
            _ if predicate.passes_in_any_case(term.text) => in_other_case.push(term.postings),
            _ => {}
        })?;
        let is_wanted =
            |&byte: &u8| is_searchable_symbol(byte) && predicate.passes(&[byte], &[byte]);
        for symbol in (0..128).filter(|byte| symbols && is_wanted(byte)) {
            let prefix = [SYMBOL_TERM, symbol];
            scan(&[TermBounds::starting_with(&prefix)], segment, work, |term| {
                passing.extend(term.text.starts_with(&prefix).then_some(term.postings));
            })?;
        }
        read_postings(work, segment, &passing, |chunk, roles| {
            self.add_posting(chunk, roles, wanted)
        })?;
        read_postings(work, segment, &in_other_case, |chunk, roles| {
            if roles.intersects(Roles::ANY_CASE) {
                self.add_posting(chunk, roles, wanted);
            }
        })
    }

    #[inline]
    fn add_posting(&mut self, chunk: usize, roles: Roles, wanted: Roles) {
        if roles.intersects(wanted) {
            self.chunks.insert(chunk);
            // Definitions are code, so they do not count for a search of comments.
            if roles.intersects(Roles::DEFINITION)
                && wanted.intersects(Roles::CODE | Roles::REFERENCE | Roles::DEFINITION)
            {
                for (chunks, rank) in self.defined.iter_mut().zip(DEFINITION_RANKS) {
                    if roles.intersects(rank) {
                        chunks.grow(self.chunks.len());
                        chunks.insert(chunk);
                    }
                }
            }
        }
        if wanted == Roles::DEFINITION && roles.intersects(Roles::CODE) {
            self.mentioned.grow(self.chunks.len());
            self.mentioned.insert(chunk);
        }
    }
}

/// The chunks that an exact phrase may continue into from an earlier chunk.
fn crossings(
    terms: &[&str],
    by_term: &[Hits<'_>],
    segment: &Segment,
    work: &mut ReadStats,
) -> Result<FixedBitSet> {
    let mut chunks = FixedBitSet::with_capacity(segment.chunk_count());
    for (term_index, term) in terms.iter().enumerate().skip(1) {
        let opening = opening_term(term.as_bytes());
        let mut lists = Vec::new();
        scan(&[TermBounds::exactly(&opening)], segment, work, |term| {
            lists.extend((term.text == opening).then_some(term.postings))
        })?;
        read_postings(work, segment, &lists, |chunk, _| {
            // An opening term stores only the first letters of the chunk's first token.
            if by_term[term_index].chunks.contains(chunk) {
                chunks.insert(chunk);
            }
        })?;
    }
    Ok(chunks)
}

/// Visits at least the terms that are within some of `bounds`, perhaps more than once.
fn scan(
    bounds: &[TermBounds],
    segment: &Segment,
    work: &mut ReadStats,
    mut visit: impl FnMut(Term<'_>),
) -> Result<()> {
    for bounds in bounds {
        bounds.scan(segment, &bounds.blocks(segment)?, work, |term| {
            visit(term);
            ControlFlow::Continue(())
        })?;
    }
    Ok(())
}
