//! Resolving names in the C family, like a compiler that tolerates every error.
//!
//! Everything is lazy. A name is looked up where it occurs. A member first needs the type of its
//! receiver, which is parsed from a declaration's tokens, whose names are looked up in turn. Where
//! that fails, as in deep template code, a heuristic takes over and marks the result as a guess.

mod budget;
mod code;
mod conditions;
mod conventions;
mod declared;
mod expansions;
mod expression;
mod linkage;
mod locals;
mod lookup;
mod macros;
mod members;
mod namespaces;
mod overloads;
mod pasted;
mod preprocessor;
mod scopes;
mod specialisations;
mod types;
mod writes;
mod x_macros;

use std::rc::Rc;

use self::budget::Budget;
use self::code::Code;
pub(crate) use self::conditions::{is_in_one_arm, is_unusual};
use self::expansions::{Expansion, Place};
use self::lookup::{Lookup, Want};
use self::namespaces::Using;
use self::preprocessor::Macro;
use self::types::{Instance, Type};
use super::guess::Guesser;
use super::linker::Linker;
use super::{Certainty, Effect, LanguageResolver, Resolved};
use crate::cache::FileCache;
use crate::memo::Memo;
use crate::nearness::Nearness;
use crate::occurrence::Occurrence;
use crate::site::{FileNumber, Site, SiteKey};

/// Looks up names and infers types. Each needs the other, so they are one type over several files.
pub(super) struct CppResolver<'a> {
    cache: Rc<FileCache<'a>>,
    nearness: Rc<Nearness<'a>>,
    linker: Linker<'a>,
    guesser: Rc<Guesser<'a>>,
    budget: Budget,
    memos: Memos<'a>,
}

#[derive(Default)]
struct Memos<'a> {
    /// By the offset of a name, where no template arguments affect it.
    lookups: Memo<(FileNumber, u32, Want), Lookup<'a>>,
    /// By the name, and the namespaces that were searched.
    globals: Memo<(FileNumber, Vec<u8>, String, Want), Lookup<'a>>,
    usings: Memo<FileNumber, Rc<[Using]>>,
    /// Of records without template arguments.
    bases: Memo<SiteKey, Rc<[Type<'a>]>>,
    /// The macros that a record's body invokes, each with the token that invokes it.
    macro_uses: Memo<SiteKey, Rc<[(usize, Site)]>>,
    /// The macro that a file gets from elsewhere under a name.
    macros: Memo<(FileNumber, Vec<u8>), Option<Site>>,
    macro_bodies: Memo<SiteKey, Option<Rc<Macro>>>,
    /// By the start of the invocation, and the place whose macros apply.
    expansions: Memo<(FileNumber, u32, Place), Option<Rc<Expansion<'a>>>>,
    expanded_files: Memo<FileNumber, Rc<Expansion<'a>>>,
    /// What the invocations in a record's body become.
    member_macros: Memo<SiteKey, Rc<[Rc<Expansion<'a>>]>>,
    /// The record type that all the definitions of a global name agree on.
    agreements: Memo<Vec<u8>, Option<Type<'a>>>,
    /// What macros define under a name.
    pasted: Memo<Vec<u8>, Rc<[Site]>>,
    /// By the callee, the position of the argument, and whether that is an address.
    effects: Memo<(Vec<u8>, usize, bool), Effect>,
}

impl<'a> CppResolver<'a> {
    pub fn new(
        cache: Rc<FileCache<'a>>,
        nearness: Rc<Nearness<'a>>,
        linker: Linker<'a>,
        guesser: Rc<Guesser<'a>>,
    ) -> Self {
        let budget = Budget::default();
        CppResolver { cache, nearness, linker, guesser, budget, memos: Memos::default() }
    }

    /// For a name that no lookup finds.
    fn generated_or_guessed(&self, code: &Code<'a>, at: usize, lookup: &Lookup<'a>) -> Resolved {
        let guess = self.guess(code, at, lookup);
        let is_member = code.is_access(code.link_before(at));
        let is_qualified = code.qualifier_of(at).is_some();
        if guess.certainty != Certainty::Guess || is_member || is_qualified {
            return guess;
        }
        self.made_by_macro(Some(code.source.file), code.word(at)).or_else(|| guess)
    }

    fn recurse<T: Default>(&self, work: impl FnOnce() -> T) -> T {
        self.budget.recurse(work)
    }

    /// The code around `site`, under the template arguments of `bindings`.
    fn code_of(&self, site: &Site, bindings: Option<Rc<Instance<'a>>>) -> Option<Code<'a>> {
        Some(Code::of(&self.cache, site)?.with(bindings))
    }

    /// The code around a record, under its own template arguments.
    fn code_in(&self, record: &Rc<Instance<'a>>) -> Option<Code<'a>> {
        self.code_of(&record.site, Some(record.clone()))
    }
}

impl<'a> LanguageResolver<'a> for CppResolver<'a> {
    fn resolve(&self, occurrence: &Occurrence<'a>) -> Resolved {
        self.budget.reset();
        let code = Code::around(occurrence.source.clone(), occurrence.span.start);
        let Some(at) = code.token_at(occurrence.span.start) else {
            return self.guesser.guess(occurrence, |_| Some(0));
        };
        let lookup = self.lookup(&code, at, Want::Any);
        if lookup.entities.is_empty() {
            return self.generated_or_guessed(&code, at, &lookup);
        }
        let related = self.constructors_called(&code, at, &lookup.entities[0].site);
        let sites =
            lookup.entities.into_iter().map(|entity| self.written_site(entity.site)).collect();
        Resolved { sites, certainty: lookup.certainty, is_cut: false, related }
    }

    fn generated(&self, name: &[u8]) -> Resolved {
        self.made_by_macro(None, name)
    }

    fn member_of(&self, record: &Site, name: &[u8]) -> Resolved {
        self.budget.reset();
        let owner = Type::instance(Instance::plain(record.clone()));
        let member =
            self.member(&owner, name, Want::Any).or_else(|| self.member_alias(&owner, name));
        Resolved::of(member.entities.into_iter().map(|entity| self.written_site(entity.site)))
    }

    fn effect(&self, occurrence: &Occurrence<'a>, is_array: bool) -> Effect {
        let code = Code::around(occurrence.source.clone(), occurrence.span.start);
        let at = code.token_at(occurrence.span.start);
        at.map_or(Effect::Read, |at| self.effect_at(&code, at, is_array))
    }

    fn direct_bases(&self, record: &Site) -> Vec<Site> {
        self.budget.reset();
        let bases = self.bases(&Instance::plain(record.clone()));
        bases.iter().filter_map(|base| Some(base.record()?.site.clone())).collect()
    }

    fn owner(&self, method: &Site) -> Option<Site> {
        self.budget.reset();
        Some(self.record_around(&self.code_of(method, None)?, method.span.start)?.site.clone())
    }

    fn evict(&self) {
        self.memos.lookups.clear();
        self.memos.globals.clear();
        self.memos.usings.clear();
        self.memos.bases.clear();
    }
}
