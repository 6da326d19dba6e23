//! Asking a segment which chunks may match.
//!
//! A probe only ever removes candidates, so one that would cost more than reading them is left out.

use std::collections::HashMap;
use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use regex_syntax::hir::ClassUnicode;
use srcdex_api::search::ReadStats;
use srcdex_reader::Result;
use srcdex_store::segment::{CHARACTER_TERM, Segment, Term};

use super::Pattern;
use super::plan::Plan;
use super::probe::{Probes, TermProbe};
use crate::lookup::TermBounds;

// Costs, in the time that one byte of postings takes.
const TERM_BLOCK_COST: usize = 600;
const TERM_COST: usize = 40;
/// What removing a chunk saves, discounted because a probe seldom removes them all.
const CHUNK_SAVING: usize = 400;
/// A probe that removes less than this share of the chunks shows that the rest mostly match.
const FUTILE_SHARE: usize = 20;

impl Pattern {
    /// Removes from `chunks`, which has a bit for each of `segment`, some that cannot match.
    pub(crate) fn narrow(
        &self,
        segment: &Segment,
        chunks: &mut FixedBitSet,
        work: &mut ReadStats,
    ) -> Result<()> {
        let mut search =
            Prefilter { segment, spans_lines: self.spans_lines, cache: HashMap::new(), work };
        search.apply(&self.plan, chunks, 1)
    }
}

struct Prefilter<'a> {
    segment: &'a Segment,
    spans_lines: bool,
    cache: HashMap<&'a TermProbe, FixedBitSet>,
    work: &'a mut ReadStats,
}

impl<'a> Prefilter<'a> {
    /// `alternatives` is the number of branches that might keep a chunk, including this one.
    fn apply(
        &mut self,
        plan: &'a Plan,
        chunks: &mut FixedBitSet,
        alternatives: usize,
    ) -> Result<()> {
        match plan {
            Plan::Any(members) => {
                let mut kept = FixedBitSet::with_capacity(chunks.len());
                for member in members {
                    let mut branch = chunks.clone();
                    self.apply(member, &mut branch, alternatives.saturating_mul(members.len()))?;
                    kept.union_with(&branch);
                }
                *chunks = kept;
            }
            Plan::Character(class) => {
                let matching = self.characters(class)?;
                self.keep(&matching, chunks)?;
            }
            Plan::Run(_, probes) => self.probe(&[probes], chunks, alternatives)?,
            Plan::All(members) => {
                let runs = members.iter().filter_map(|plan| {
                    if let Plan::Run(_, probes) = plan { Some(probes) } else { None }
                });
                self.probe(&runs.collect::<Vec<_>>(), chunks, alternatives)?;
                for member in members.iter().filter(|plan| !matches!(plan, Plan::Run(..))) {
                    self.apply(member, chunks, alternatives)?;
                }
            }
        }
        Ok(())
    }

    fn probe(
        &mut self,
        runs: &[&'a Probes],
        chunks: &mut FixedBitSet,
        alternatives: usize,
    ) -> Result<()> {
        if !self.spans_lines {
            return self.probe_together(runs, chunks, alternatives);
        }
        // Different runs may be in different chunks, but each is within one.
        for run in runs {
            let mut narrowed = chunks.clone();
            self.probe_together(&[run], &mut narrowed, alternatives)?;
            self.keep(&narrowed, chunks)?;
        }
        Ok(())
    }

    fn probe_together(
        &mut self,
        runs: &[&'a Probes],
        chunks: &mut FixedBitSet,
        alternatives: usize,
    ) -> Result<()> {
        runs.iter().try_for_each(|run| self.segment.retain_grams(&run.grams, chunks))?;
        let mut probes: Vec<&TermProbe> = runs.iter().flat_map(|run| &run.terms).collect();
        probes.sort_by_key(|probe| probe.priority());
        let mut saving = CHUNK_SAVING;
        for probe in probes {
            let before = chunks.count_ones(..);
            let budget = before * saving / alternatives;
            if budget > 0
                && !self.cache.contains_key(probe)
                && let Some(matching) =
                    self.chunks_with(&probe.bounds(), probe.predicate(), budget)?
            {
                self.cache.insert(probe, matching);
            }
            if let Some(matching) = self.cache.get(probe) {
                chunks.intersect_with(matching);
                if before - chunks.count_ones(..) <= before / FUTILE_SHARE {
                    saving /= 3;
                }
            }
        }
        Ok(())
    }

    /// Keeps the chunks in `found` or, for a pattern that spans lines, in a blob with one of them.
    fn keep(&self, matching: &FixedBitSet, chunks: &mut FixedBitSet) -> Result<()> {
        if !self.spans_lines {
            chunks.intersect_with(matching);
            return Ok(());
        }
        let owners = self.segment.chunk_owners()?;
        let mut whole = FixedBitSet::with_capacity(chunks.len());
        let blobs = owners.blobs_of(matching.ones());
        blobs.for_each(|blob| whole.insert_range(owners.chunks_of(blob)));
        chunks.intersect_with(&whole);
        Ok(())
    }

    fn characters(&mut self, class: &ClassUnicode) -> Result<FixedBitSet> {
        let ranges = class.ranges();
        let in_class = |term: &Term<'_>| {
            let encoded = term.text.strip_prefix(&[CHARACTER_TERM]).unwrap_or_default();
            let (character, _) = bstr::decode_utf8(encoded);
            character.is_some_and(|c| {
                ranges.get(ranges.partition_point(|r| r.end() < c)).is_some_and(|r| r.start() <= c)
            })
        };
        let bounds = TermBounds::starting_with(&[CHARACTER_TERM]);
        Ok(self.chunks_with(&bounds, in_class, usize::MAX)?.unwrap_or_default())
    }

    /// The chunks with a term that passes `predicate`, unless finding them costs more than `budget`.
    fn chunks_with(
        &mut self,
        bounds: &TermBounds,
        predicate: impl Fn(&Term<'_>) -> bool,
        budget: usize,
    ) -> Result<Option<FixedBitSet>> {
        let blocks = bounds.blocks(self.segment)?;
        let mut cost = blocks.len().saturating_sub(2) * TERM_BLOCK_COST;
        let mut lists = Vec::new();
        if cost <= budget {
            bounds.scan(self.segment, &blocks, self.work, |term| {
                if predicate(&term) {
                    cost += TERM_COST + term.postings.bytes();
                    lists.push(term.postings);
                }
                if cost <= budget { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
        }
        if cost > budget {
            return Ok(None);
        }
        let mut chunks = FixedBitSet::with_capacity(self.segment.chunk_count());
        crate::work::read_postings(self.work, self.segment, &lists, |chunk, _| {
            chunks.insert(chunk)
        })?;
        Ok(Some(chunks))
    }
}
