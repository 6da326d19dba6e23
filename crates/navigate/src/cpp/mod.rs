//! Resolving names in the C family, as a compiler would if it forgave everything.
//!
//! Nothing is worked out ahead. A name is looked up where it stands; a member first needs the type
//! of what precedes it, which is read from its declaration's tokens, whose names are looked up in
//! turn. Where that gives out, as in deep template code, a convention stands in and marks the
//! result as a guess.

mod code;
mod conventions;
mod declared;
mod expression;
mod linkage;
mod locals;
mod lookup;
mod macros;
mod members;
mod namespaces;
mod overloads;
mod scopes;
mod specialisations;
mod types;
mod x_macros;

use std::cell::Cell;
use std::rc::Rc;

use self::code::Code;
use self::lookup::{Lookup, Want};
use self::namespaces::Using;
use self::types::Type;
use crate::cache::Memo;
use crate::resolver::{Occurrence, Resolved, Resolver};
use crate::source::{FileNumber, Site};

/// How deeply questions may rest on others, which bounds the stack.
const MAX_DEPTH: u32 = 64;
/// How many questions one name may lead to.
const MAX_STEPS: u32 = 20_000;

/// A token that uses a macro, and that macro.
type MacroUse = (usize, Site);

/// What has been worked out.
#[derive(Default)]
pub(crate) struct Memory<'a> {
    /// By the offset of a name, where no template's arguments bear on it.
    lookups: Memo<(FileNumber, u32, Want), Lookup<'a>>,
    /// By the name, and the namespaces that were searched.
    globals: Memo<(FileNumber, Vec<u8>, String, Want), Lookup<'a>>,
    usings: Memo<FileNumber, Rc<[Using]>>,
    /// Of records that are no templates.
    bases: Memo<(FileNumber, u32), Rc<[Type<'a>]>>,
    /// For each record, those in its body.
    macro_uses: Memo<(FileNumber, u32), Rc<[MacroUse]>>,
    depth: Cell<u32>,
    steps: Cell<u32>,
    /// How often a bound has cut the work short. What that touched is not remembered.
    cuts: Cell<u32>,
}

impl Memory<'_> {
    /// Lets go of all that keeps texts in memory.
    pub fn clear(&self) {
        self.lookups.clear();
        self.globals.clear();
        self.usings.clear();
        self.bases.clear();
    }
}

impl<'a> Resolver<'a> {
    /// What a name in a file of the C family stands for.
    pub(crate) fn resolve_cpp(&self, occurrence: &Occurrence<'a>) -> Resolved {
        self.cpp.steps.set(0);
        let code = Code::around(occurrence.source.clone(), occurrence.span.start);
        let at = code.index_at(occurrence.span.start);
        if code.token(at).start != occurrence.span.start {
            return self.guess(occurrence, |_| Some(0));
        }
        let lookup = self.lookup(&code, at, Want::Any);
        if lookup.entities.is_empty() {
            return self.guess_at(&code, at, &lookup);
        }
        let sites = lookup.entities.iter().map(|entity| entity.site.clone()).collect();
        Resolved { sites, certainty: lookup.certainty, is_cut: false }
    }

    /// The direct bases of a record.
    pub(crate) fn cpp_bases(&self, record: &Site) -> Vec<Site> {
        self.cpp.steps.set(0);
        let bases = self.bases(&types::Instance::plain(record.clone()));
        bases.iter().filter_map(|base| Some(base.record()?.site.clone())).collect()
    }

    /// The record that a method belongs to.
    pub(crate) fn cpp_owner(&self, method: &Site) -> Option<Site> {
        self.cpp.steps.set(0);
        let code = self.code_of(method, None)?;
        Some(self.record_around(&code, method.span.start)?.site.clone())
    }

    /// Runs `work` one level deeper, unless a bound is reached.
    fn recurse<T: Default>(&self, work: impl FnOnce() -> T) -> T {
        let Memory { depth, steps, cuts, .. } = &self.cpp;
        if depth.get() >= MAX_DEPTH || steps.get() >= MAX_STEPS {
            cuts.set(cuts.get().wrapping_add(1));
            return T::default();
        }
        steps.set(steps.get() + 1);
        depth.set(depth.get() + 1);
        let result = work();
        depth.set(depth.get() - 1);
        result
    }

    /// [`Resolver::recurse`], with a memory. `None` is a key for what is not to be remembered.
    fn memoized<K: Eq + std::hash::Hash, V: Clone + Default>(
        &self,
        memo: &Memo<K, V>,
        key: Option<K>,
        work: impl FnOnce() -> V,
    ) -> V {
        if let Some(cached) = key.as_ref().and_then(|key| memo.get(key)) {
            return cached;
        }
        let cuts = self.cpp.cuts.get();
        let value = self.recurse(work);
        match key.filter(|_| self.cpp.cuts.get() == cuts) {
            Some(key) => memo.insert(key, value),
            None => value,
        }
    }
}
