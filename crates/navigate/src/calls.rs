//! Trees of callers and of callees, a level at a time so that a limit cuts the deepest.

use bstr::ByteSlice;
use foldhash::HashSet;
use srcdex_engine::Result;
use srcdex_syntax::{Kind, Span};

use crate::languages::is_record;
use crate::mainstream::words;
use crate::references::{Use, Wanted};
use crate::resolver::{Certainty, Occurrence, Resolver};
use crate::source::Site;
use crate::{Call, CallTree, Location, Role, Symbol, Target};

/// The most functions of one name whose callees are listed together.
const MAX_NAMESAKES: usize = 32;

/// One level of a tree, and whether the limit cut it.
type Level<'a> = (Vec<Call<'a>>, bool);

fn place<'a>(symbol: &Symbol<'a>) -> (&'a str, Vec<u8>, usize, usize) {
    let position = &symbol.location.position;
    (position.project.name(), position.path.clone(), position.line, position.column)
}

/// Adds a call site to the node of its function.
fn add<'a>(
    calls: &mut Vec<Call<'a>>,
    name: String,
    function: Option<Symbol<'a>>,
    is_certain: bool,
    site: Location<'a>,
) {
    let key = function.as_ref().map(place);
    let is_same = |call: &&mut Call<'a>| {
        call.name == name
            && call.is_certain == is_certain
            && call.function.as_ref().map(place) == key
    };
    match calls.iter_mut().rev().take(256).find(is_same) {
        Some(call) => call.sites.push(site),
        None => calls.push(Call {
            name,
            function,
            sites: vec![site],
            is_certain,
            is_repeated: false,
            calls: Vec::new(),
        }),
    }
}

impl<'a> Resolver<'a> {
    /// The tree below `target`, whose levels `level` gives.
    pub fn call_tree(
        &self,
        target: &Target<'a>,
        (depth, limit): (usize, usize),
        level: impl Fn(&Target<'a>, usize) -> Result<Level<'a>>,
    ) -> Result<CallTree<'a>> {
        let resolution = self.resolution(target, 2, Resolver::definitions_of)?;
        let root = resolution.symbols.into_iter().next().filter(|_| resolution.is_certain);
        let mut expanded: HashSet<_> = root.iter().map(place).collect();
        let (mut calls, mut is_cut) = level(target, limit)?;
        let size = |calls: &[Call<'a>]| calls.iter().map(|call| call.sites.len()).sum::<usize>();
        let mut room = limit.saturating_sub(size(&calls));
        let mut edge: Vec<&mut Call<'a>> = calls.iter_mut().collect();
        for _ in 1..depth {
            let mut next = Vec::new();
            // A guess would fill the tree with the calls of some other function.
            for call in edge.into_iter().filter(|call| call.is_certain) {
                let Some(function) = &call.function else { continue };
                call.is_repeated = !expanded.insert(place(function));
                if call.is_repeated {
                    continue;
                }
                let (below, is_part) =
                    if room > 0 { level(&function.target(), room)? } else { (Vec::new(), true) };
                (room, is_cut) = (room.saturating_sub(size(&below)), is_cut || is_part);
                call.calls = below;
                next.extend(call.calls.iter_mut());
            }
            edge = next;
            if edge.is_empty() {
                break;
            }
        }
        self.cache.checked(CallTree { name: resolution.name, root, calls, is_cut })
    }

    pub fn callers(&self, target: &Target<'a>, limit: usize) -> Result<Level<'a>> {
        let wanted = Wanted { only_calls: true, roles: &Role::ALL, limit };
        let mut calls = Vec::new();
        let unread =
            self.uses(target, &self.subject(target)?, wanted, |Use { reference, caller }| {
                let name = caller.as_ref().map(|symbol| symbol.name.clone()).unwrap_or_default();
                add(&mut calls, name, caller, reference.role == Role::Call, reference.location);
            })?;
        calls.sort_by_key(|call| !call.is_certain);
        Ok((calls, unread > 0))
    }

    pub fn callees(&self, target: &Target<'a>, limit: usize) -> Result<Level<'a>> {
        let (_, resolved) = self.resolve_target(target, MAX_NAMESAKES)?;
        let is_named = matches!(target, Target::Name(_));
        let meant = resolved.sites.iter().take(if is_named { MAX_NAMESAKES } else { 1 });
        let mut bodies: Vec<Site> =
            meant.flat_map(|site| self.definitions_of(site, site.file).sites).collect();
        let mut seen = HashSet::default();
        bodies.retain(|body| {
            (body.kind.opens_scope() || body.kind == Kind::Macro) && seen.insert(body.key())
        });
        let mut calls = Vec::new();
        let mut count = 0;
        for function in &bodies {
            let Some(source) = self.cache.source(function.file) else { continue };
            let start = function.signature.map_or(function.span.end, |signature| signature.end);
            let mut passed = 0;
            for word in words(&source, Span { start, end: function.extent.end }) {
                let occurrence =
                    (word.start >= passed).then(|| Occurrence::at(&source, word.start)).flatten();
                let Some(occurrence) = occurrence else { continue };
                passed = occurrence.span.end;
                if !occurrence.is_code()
                    || !source.language().is_name(occurrence.name())
                    || occurrence.role().0 != Role::Call
                {
                    continue;
                }
                if count >= limit {
                    return Ok((calls, true));
                }
                let resolved = self.resolve(&occurrence);
                let first =
                    resolved.sites.first().filter(|_| resolved.certainty != Certainty::External);
                // A conversion, or the making of an object, in a language that tells them from calls.
                let is_type = |site: &Site| {
                    is_record(site.kind) || matches!(site.kind, Kind::Typedef | Kind::Parameter)
                };
                if first.is_some_and(|site| {
                    is_type(site) && srcdex_syntax::c_family::includes(site.language)
                }) {
                    continue;
                }
                let defined = first.map(|site| self.definitions_of(site, source.file));
                let callee = defined.and_then(|defined| self.symbol(defined.sites.first()?));
                let is_certain = resolved.certainty == Certainty::Certain || first.is_none();
                let name = occurrence.name().to_str_lossy().into_owned();
                add(&mut calls, name, callee, is_certain, self.location(&source, occurrence.span));
                count += 1;
            }
        }
        calls.sort_by_key(|call| !call.is_certain);
        Ok((calls, resolved.is_cut || is_named && resolved.sites.len() > MAX_NAMESAKES))
    }
}
