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
const MOST_NAMESAKES: usize = 32;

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
    let is_same = |own: &&mut Call<'a>| {
        own.name == name && own.is_certain == is_certain && own.function.as_ref().map(place) == key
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
        let size = |calls: &[Call<'a>]| calls.iter().map(|own| own.sites.len()).sum::<usize>();
        let mut room = limit.saturating_sub(size(&calls));
        let mut edge: Vec<&mut Call<'a>> = calls.iter_mut().collect();
        for _ in 1..depth {
            let mut next = Vec::new();
            // A guess would fill the tree with the calls of some other function.
            for call in edge.into_iter().filter(|own| own.is_certain) {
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
        self.library.checked(CallTree { name: resolution.name, root, calls, is_cut })
    }

    pub fn callers(&self, target: &Target<'a>, limit: usize) -> Result<Level<'a>> {
        let wanted = Wanted { only_calls: true, roles: &Role::ALL, limit };
        let mut calls = Vec::new();
        let unread =
            self.uses(target, &self.subject(target)?, wanted, |Use { reference, caller }| {
                let name = caller.as_ref().map(|symbol| symbol.name.clone()).unwrap_or_default();
                add(&mut calls, name, caller, reference.role == Role::Call, reference.location);
            })?;
        calls.sort_by_key(|own| !own.is_certain);
        Ok((calls, unread > 0))
    }

    pub fn callees(&self, target: &Target<'a>, limit: usize) -> Result<Level<'a>> {
        let (_, verdict) = self.verdict(target, MOST_NAMESAKES)?;
        let is_named = matches!(target, Target::Name(_));
        let meant = verdict.sites.iter().take(if is_named { MOST_NAMESAKES } else { 1 });
        let mut bodies: Vec<Site> =
            meant.flat_map(|own| self.definitions_of(own, own.file).sites).collect();
        let mut seen = HashSet::default();
        bodies.retain(|own| {
            (own.kind.opens_scope() || own.kind == Kind::Macro) && seen.insert(own.place())
        });
        let mut calls = Vec::new();
        let mut count = 0;
        for function in &bodies {
            let Some(source) = self.library.source(function.file) else { continue };
            let start = function.signature.map_or(function.span.end, |own| own.end);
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
                let verdict = self.resolve(&occurrence);
                let first =
                    verdict.sites.first().filter(|_| verdict.certainty != Certainty::Outside);
                // A conversion, or the making of an object, in a language that tells them from calls.
                let is_type = |own: &Site| {
                    is_record(own.kind) || matches!(own.kind, Kind::Typedef | Kind::Parameter)
                };
                if first.is_some_and(|own| {
                    is_type(own) && srcdex_syntax::c_family::includes(own.language)
                }) {
                    continue;
                }
                let defined = first.map(|own| self.definitions_of(own, source.file));
                let callee = defined.and_then(|own| self.symbol(own.sites.first()?));
                let is_certain = verdict.certainty == Certainty::Sure || first.is_none();
                let name = occurrence.name().to_str_lossy().into_owned();
                add(&mut calls, name, callee, is_certain, self.location(&source, occurrence.span));
                count += 1;
            }
        }
        calls.sort_by_key(|own| !own.is_certain);
        Ok((calls, verdict.is_cut || is_named && verdict.sites.len() > MOST_NAMESAKES))
    }
}
