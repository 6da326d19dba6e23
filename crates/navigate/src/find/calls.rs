//! Trees of callers and of callees, built breadth first so that a limit cuts the deepest levels.

use bstr::ByteSlice;
use foldhash::HashSet;
use srcdex_api::navigation::{Call, Location, UseFilter};
use srcdex_reader::Result;
use srcdex_syntax::Kind;

use super::definitions::{resolution, resolve_target};
use super::references::{Filter, ReferenceFinder, Use};
use crate::languages::is_record;
use crate::occurrence::Occurrence;
use crate::resolve::{Certainty, Resolver};
use crate::site::Site;
use crate::{CallTree, Position, Role, Symbol, Target};

/// The most functions of one name whose callees are listed together.
const MAX_FUNCTIONS: usize = 32;
/// The most pointers whose calls are listed for one function.
const MAX_POINTERS: usize = 32;
/// How many of the latest nodes are searched for the one that a call belongs to.
const MERGE_WINDOW: usize = 256;

/// The children of one node of a tree.
#[derive(Default)]
pub(crate) struct Level {
    pub calls: Vec<Call>,
    pub is_cut: bool,
}

impl Level {
    /// Adds a call site to the node of its function.
    fn add(
        &mut self,
        name: String,
        function: Option<Symbol>,
        is_certain: bool,
        through: Option<String>,
        site: Location,
    ) {
        let wanted = function.as_ref().map(key);
        let node = self.calls.iter_mut().rev().take(MERGE_WINDOW).find(|call| {
            call.name == name
                && (call.is_certain, &call.through) == (is_certain, &through)
                && call.function.as_ref().map(key) == wanted
        });
        if let Some(call) = node {
            return call.sites.push(site);
        }
        let sites = vec![site];
        let calls = Vec::new();
        self.calls.push(Call {
            name,
            function,
            sites,
            is_certain,
            through,
            is_indirect: false,
            is_repeated: false,
            calls,
        });
    }

    fn site_count(&self) -> usize {
        self.calls.iter().map(|call| call.sites.len()).sum()
    }
}

/// What identifies a function: the position of its name.
fn key(symbol: &Symbol) -> Position {
    symbol.location.position.clone()
}

pub(crate) struct CallFinder<'r, 'a> {
    pub resolver: &'r Resolver<'a>,
    /// The files whose callers are listed.
    pub files: &'r UseFilter,
}

impl<'a> CallFinder<'_, 'a> {
    /// The tree below `target`, where `expand` gives the children of a function up to a limit.
    pub fn tree(
        &self,
        target: &Target,
        depth: usize,
        limit: usize,
        expand: fn(&Self, &Target, usize) -> Result<Level>,
    ) -> Result<CallTree> {
        let link = |site: &Site, from| self.resolver.linker.definitions_of(site, from);
        let resolution = resolution(self.resolver, target, 2, link)?;
        let root = if resolution.is_certain { resolution.symbols.into_iter().next() } else { None };
        let mut expanded: HashSet<_> = root.iter().map(key).collect();
        let first = expand(self, target, limit)?;
        let mut remaining = limit.saturating_sub(first.site_count());
        let Level { mut calls, mut is_cut } = first;
        let mut frontier: Vec<&mut Call> = calls.iter_mut().collect();
        for _ in 1..depth {
            // Expanding a guess would fill the tree with the calls of some other function.
            for call in std::mem::take(&mut frontier).into_iter().filter(|call| call.is_certain) {
                let Some(function) = &call.function else { continue };
                call.is_repeated = !expanded.insert(key(function));
                if call.is_repeated || remaining == 0 {
                    is_cut |= !call.is_repeated;
                    continue;
                }
                let level = expand(self, &Target::of(function), remaining)?;
                remaining = remaining.saturating_sub(level.site_count());
                is_cut |= level.is_cut;
                call.calls = level.calls;
                frontier.extend(&mut call.calls);
            }
            if frontier.is_empty() {
                break;
            }
        }
        self.resolver.cache.checked(CallTree {
            name: resolution.name,
            root,
            calls,
            is_cut,
            ..Default::default()
        })
    }

    /// The direct calls, and then those through each pointer that the function is stored in.
    pub fn callers(&self, target: &Target, limit: usize) -> Result<Level> {
        let (mut level, mut pointers) = self.direct_callers(target, limit)?;
        level.is_cut |= pointers.len() > MAX_POINTERS;
        pointers.truncate(MAX_POINTERS);
        for pointer in pointers.into_iter().map(Target::Position) {
            let (_, resolved) = resolve_target(self.resolver, &pointer, 1)?;
            let through = resolved.sites.first().and_then(|site| self.resolver.cache.symbol(site));
            let through = through.map(|symbol| symbol.qualified_name);
            let (indirect, _) =
                self.direct_callers(&pointer, limit.saturating_sub(level.site_count()))?;
            level.is_cut |= indirect.is_cut;
            level.calls.extend(indirect.calls.into_iter().map(|call| Call {
                through: through.clone(),
                is_indirect: true,
                ..call
            }));
        }
        level.calls.sort_by_key(|call| (!call.is_certain, call.through.is_some()));
        Ok(level)
    }

    /// Also returns the pointers that the function is assigned to.
    fn direct_callers(&self, target: &Target, limit: usize) -> Result<(Level, Vec<Position>)> {
        let filter = Filter::new(self.files, &Role::ALL, limit);
        let mut level = Level::default();
        let mut pointers = Vec::new();
        let finder = ReferenceFinder::new(self.resolver, target, true)?;
        let unread_files =
            finder.run(filter, |Use { reference, caller, through, pointer, .. }| {
                if let Some(pointer) = pointer {
                    return pointers.extend((!pointers.contains(&pointer)).then_some(pointer));
                }
                let name = caller.as_ref().map(|symbol| symbol.name.clone()).unwrap_or_default();
                level.add(name, caller, reference.role == Role::Call, through, reference.location);
            })?;
        Ok((Level { is_cut: unread_files > 0, ..level }, pointers))
    }

    pub fn callees(&self, target: &Target, limit: usize) -> Result<Level> {
        let Resolver { cache, linker, .. } = self.resolver;
        let (_, callers) = resolve_target(self.resolver, target, MAX_FUNCTIONS)?;
        let is_name = matches!(target, Target::Name(_));
        let sites = callers.sites.iter().take(if is_name { MAX_FUNCTIONS } else { 1 });
        let definitions = sites.flat_map(|site| linker.definitions_of(site, site.file).sites);
        let bodies = definitions.filter(|site| site.kind.opens_scope() || site.kind == Kind::Macro);
        let mut seen = HashSet::default();
        let mut level = Level::default();
        let mut count = 0;
        for function in bodies.filter(|site| seen.insert(site.key())) {
            let Some(source) = cache.source(function.file) else { continue };
            let mut previous_end = 0;
            for word in source.words(function.tail()) {
                // A name may consist of several words.
                let name =
                    (word.start >= previous_end).then(|| Occurrence::at(&source, word.start));
                let Some(occurrence) = name.flatten() else { continue };
                previous_end = occurrence.span.end;
                if !source.is_name_in_code(occurrence.span.start, occurrence.name())
                    || !matches!(occurrence.role(), (Role::Call, _))
                {
                    continue;
                }
                if count >= limit {
                    return Ok(Level { is_cut: true, ..level });
                }
                count += usize::from(self.add_callee(&mut level, &occurrence));
            }
        }
        level.calls.sort_by_key(|call| !call.is_certain);
        level.is_cut = callers.is_cut || is_name && callers.sites.len() > MAX_FUNCTIONS;
        Ok(level)
    }

    /// Adds the call at `occurrence`, and returns whether it is one.
    fn add_callee(&self, level: &mut Level, occurrence: &Occurrence<'a>) -> bool {
        let Resolver { cache, linker, .. } = self.resolver;
        let resolved = self.resolver.resolve(occurrence);
        let is_external = resolved.certainty == Certainty::External;
        let site = if is_external { None } else { resolved.sites.first() };
        // In the C family, `Type(...)` is a cast or a construction.
        let is_type = |kind| is_record(kind) || matches!(kind, Kind::Typedef | Kind::Parameter);
        let site = resolved.related.iter().find(|site| site.is_constructor()).or(site);
        if site.is_some_and(|site| is_type(site.kind) && site.is_c_family()) {
            return false;
        }
        let defined = site.map(|site| linker.definitions_of(site, occurrence.source.file));
        let callee = defined.and_then(|defined| cache.symbol(defined.sites.first()?));
        let is_certain = resolved.certainty == Certainty::Certain || site.is_none();
        let name = occurrence.name().to_str_lossy().into_owned();
        level.add(
            name,
            callee,
            is_certain,
            None,
            cache.location(&occurrence.source, occurrence.span),
        );
        true
    }
}
