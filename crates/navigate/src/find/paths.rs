//! The shortest chains of calls from one function to another, searched from both ends.

use foldhash::HashMap;
use srcdex_api::navigation::{Call, UseFilter};
use srcdex_reader::{Error, Result};

use super::calls::CallFinder;
use super::definitions::resolution;
use super::hierarchy::HierarchyFinder;
use crate::resolve::Resolver;
use crate::{CallTree, Position, Symbol, Target};

/// The most functions whose calls are read.
const MAX_FUNCTIONS: usize = 4000;
/// The most calls of one function, and the most definitions of a name.
const MAX_CALLS: usize = 2000;
const MAX_ENDS: usize = 8;
/// Finding a function's callers costs about this many times as much as finding its callees.
const CALLERS_COST: usize = 3;

/// A call, as the node of its callee.
#[derive(Clone)]
struct Edge {
    caller: Position,
    callee: Position,
    call: Call,
}

/// The search from one end.
#[derive(Default)]
struct Side {
    /// The distance of each function, and the edges that lead to it from one step nearer.
    reached: HashMap<Position, (usize, Vec<Edge>)>,
    frontier: Vec<Symbol>,
    depth: usize,
}

fn key(symbol: &Symbol) -> Position {
    symbol.location.position.clone()
}

impl Side {
    fn new(ends: &[Symbol]) -> Side {
        let reached = ends.iter().map(|end| (key(end), (0, Vec::new()))).collect();
        Side { reached, frontier: ends.to_vec(), depth: 0 }
    }

    fn add(&mut self, function: Symbol, edge: Edge) {
        let (distance, edges) = self.reached.entry(key(&function)).or_insert_with(|| {
            self.frontier.push(function);
            (self.depth, Vec::new())
        });
        let is_new = edges
            .iter()
            .all(|other| (&other.caller, &other.callee) != (&edge.caller, &edge.callee));
        edges.extend((*distance == self.depth && is_new).then_some(edge));
    }

    /// Up to `limit` chains of edges from this side's end to `function`. `nearer` is the function
    /// of an edge that is closer to that end.
    fn chains(
        &self,
        function: &Position,
        nearer: fn(&Edge) -> &Position,
        limit: usize,
    ) -> Vec<Vec<Call>> {
        let (_, edges) = &self.reached[function];
        let mut chains = if edges.is_empty() { vec![Vec::new()] } else { Vec::new() };
        for edge in edges {
            if chains.len() < limit {
                let shorter = self.chains(nearer(edge), nearer, limit - chains.len()).into_iter();
                chains.extend(shorter.map(|chain| [chain, vec![edge.call.clone()]].concat()));
            }
        }
        chains
    }
}

struct PathFinder<'r, 'a> {
    resolver: &'r Resolver<'a>,
    allows_guesses: bool,
    expanded: usize,
    /// Whether some calls were not followed: over a limit, or as guesses.
    is_cut: bool,
    has_skipped_guess: bool,
}

/// Up to `limit` of the shortest paths, as a tree of callees. Guessed calls are followed only if
/// there is no path without them.
pub(crate) fn shortest(
    resolver: &Resolver<'_>,
    from: &Target,
    to: &Target,
    limit: usize,
) -> Result<CallTree> {
    let ends = |target: &Target| {
        let mut found = resolution(resolver, target, MAX_ENDS, |site, from| {
            resolver.linker.definitions_of(site, from)
        })?;
        found.symbols.retain(|symbol| {
            symbol.kind.opens_scope()
                || symbol.kind.is_declaration()
                || symbol.kind == srcdex_syntax::Kind::Macro
        });
        match found.symbols.is_empty() {
            true => Err(Error::Query(format!("the index has no function `{}`", found.name))),
            false => Ok(found),
        }
    };
    let start = ends(from)?;
    let goal = ends(to)?;
    let mut finder = PathFinder {
        resolver,
        allows_guesses: false,
        expanded: 0,
        is_cut: false,
        has_skipped_guess: false,
    };
    let mut paths = finder.search(&start.symbols, &goal.symbols, limit + 1)?;
    if paths.is_empty() && finder.has_skipped_guess && finder.expanded < MAX_FUNCTIONS {
        finder.allows_guesses = true;
        paths = finder.search(&start.symbols, &goal.symbols, limit + 1)?;
    }
    let is_cut = paths.len() > limit || paths.is_empty() && finder.is_cut;
    let mut calls = Vec::new();
    paths.into_iter().take(limit).for_each(|path| insert(&mut calls, path));
    let root = start.symbols.into_iter().next();
    resolver.cache.checked(CallTree {
        name: start.name,
        root,
        calls,
        is_cut,
        ..CallTree::default()
    })
}

/// Adds a path to a tree, which shares what it has in common with earlier ones.
fn insert(mut level: &mut Vec<Call>, path: Vec<Call>) {
    for call in path {
        let is_same =
            |other: &Call| other.function.as_ref().map(key) == call.function.as_ref().map(key);
        let position = level.iter().position(is_same).unwrap_or(level.len());
        if position == level.len() {
            level.push(call);
        }
        level = &mut level[position].calls;
    }
}

impl PathFinder<'_, '_> {
    fn search(
        &mut self,
        starts: &[Symbol],
        goals: &[Symbol],
        limit: usize,
    ) -> Result<Vec<Vec<Call>>> {
        let mut forward = Side::new(starts);
        let mut backward = Side::new(goals);
        while !forward.frontier.is_empty() && !backward.frontier.is_empty() {
            let goes_forward = forward.frontier.len() <= CALLERS_COST * backward.frontier.len();
            let side = if goes_forward { &mut forward } else { &mut backward };
            side.depth += 1;
            for function in std::mem::take(&mut side.frontier) {
                if self.expanded >= MAX_FUNCTIONS {
                    self.is_cut = true;
                    return Ok(Vec::new());
                }
                self.expanded += 1;
                let edges =
                    if goes_forward { self.callees(&function)? } else { self.callers(&function)? };
                for (next, edge) in edges {
                    self.has_skipped_guess |= !edge.call.is_certain;
                    if edge.call.is_certain || self.allows_guesses {
                        side.add(next, edge);
                    }
                }
                self.resolver.evict();
            }
            let paths = join(&forward, &backward, goes_forward, limit);
            if !paths.is_empty() {
                return Ok(paths);
            }
        }
        Ok(Vec::new())
    }

    /// What `function` calls. A call through a pointer or a base leads to each implementation.
    fn callees(&mut self, function: &Symbol) -> Result<Vec<(Symbol, Edge)>> {
        let finder = CallFinder { resolver: self.resolver, files: &UseFilter::default() };
        let level = finder.callees(&Target::of(function), MAX_CALLS)?;
        self.is_cut |= level.is_cut;
        let mut edges = Vec::new();
        for call in level.calls {
            let Some(callee) = call.function.clone() else { continue };
            let is_indirect = !callee.kind.opens_scope() && !callee.kind.is_declaration();
            let may_dispatch =
                callee.container.is_some() && (is_indirect || callee.language.name() != "c");
            let below = match may_dispatch && call.is_certain {
                true => HierarchyFinder { resolver: self.resolver, limit: MAX_CALLS }
                    .implementations(&callee)?,
                false => Vec::new(),
            };
            let through = Some(callee.qualified_name.clone());
            let dispatched = below.into_iter().map(|target| Call {
                name: target.name.clone(),
                function: Some(target),
                through: through.clone(),
                is_indirect,
                ..call.clone()
            });
            for call in dispatched.chain([call.clone()]) {
                let Some(callee) = call.function.clone() else { continue };
                edges.push((
                    callee.clone(),
                    Edge { caller: key(function), callee: key(&callee), call },
                ));
            }
        }
        Ok(edges)
    }

    fn callers(&mut self, function: &Symbol) -> Result<Vec<(Symbol, Edge)>> {
        let finder = CallFinder { resolver: self.resolver, files: &UseFilter::default() };
        let level = finder.callers(&Target::of(function), MAX_CALLS)?;
        self.is_cut |= level.is_cut;
        let edges = level.calls.into_iter().filter_map(|call| {
            let caller = call.function.clone()?;
            let call =
                Call { name: function.name.clone(), function: Some(function.clone()), ..call };
            Some((caller.clone(), Edge { caller: key(&caller), callee: key(function), call }))
        });
        Ok(edges.collect())
    }
}

/// The shortest paths through the functions that the latest step has reached from both ends.
fn join(forward: &Side, backward: &Side, went_forward: bool, limit: usize) -> Vec<Vec<Call>> {
    let (moved, other) = if went_forward { (forward, backward) } else { (backward, forward) };
    let meetings = moved
        .frontier
        .iter()
        .map(key)
        .filter_map(|function| Some((other.reached.get(&function)?.0, function)));
    let meetings: Vec<(usize, Position)> = meetings.collect();
    let least = meetings.iter().map(|(distance, _)| *distance).min();
    let mut paths = Vec::new();
    for (_, function) in meetings.iter().filter(|(distance, _)| Some(*distance) == least) {
        let tails = backward.chains(function, |edge| &edge.callee, limit);
        for head in forward.chains(function, |edge| &edge.caller, limit) {
            let whole =
                tails.iter().map(|tail| head.iter().chain(tail.iter().rev()).cloned().collect());
            paths.extend(whole.take(limit - paths.len()));
        }
    }
    paths
}
