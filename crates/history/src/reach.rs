//! Which commits each of many tips reaches, in about one walk of the history.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use fixedbitset::FixedBitSet;
use srcdex_reader::{Index, Result};
use srcdex_store::history::Graph;

/// The commits reachable from each of `tips`. `order` lists all reachable commits, newest first,
/// and `ranks` gives each commit's position in it.
pub(super) fn of_tips(
    index: &Index,
    graph: &Graph,
    tips: &[usize],
    order: &[usize],
    ranks: &[u32],
) -> Result<HashMap<usize, FixedBitSet>> {
    // A walk stops at any older start and reuses its result. Evenly spaced extra starts keep walks
    // short even when no tip is on the main line.
    let waypoints = order.iter().step_by((order.len() / tips.len()).max(256));
    let mut starts: Vec<usize> = tips.iter().chain(waypoints).copied().collect();
    starts.sort_unstable_by_key(|&commit| Reverse(ranks[commit]));
    starts.dedup();
    index.reserve_memory(starts.len() * graph.count() / 8)?;

    let mut reached_from = HashMap::<usize, FixedBitSet>::new();
    for start in starts {
        index.check_cancelled()?;
        let mut reached = FixedBitSet::with_capacity(graph.count());
        let mut queue = BinaryHeap::from([(Reverse(ranks[start]), start)]);
        while let Some((_, commit)) = queue.pop() {
            if reached.put(commit) {
                continue;
            }
            if let Some(older) = reached_from.get(&commit) {
                reached.union_with(older);
                continue;
            }
            for parent in graph.parents(commit)? {
                let parent = parent?;
                queue.push((Reverse(ranks[parent]), parent));
            }
        }
        reached_from.insert(start, reached);
    }
    Ok(reached_from)
}
