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
mod identity;
mod lists;
mod locals;
mod macros;
mod meaning;
mod members;
mod namespaces;
mod overloads;
mod scopes;
mod specialisations;
mod types;

use std::cell::Cell;
use std::rc::Rc;

use self::code::Code;
use self::meaning::{Meaning, Want};
use self::namespaces::Using;
use self::types::Type;
use crate::library::Memo;
use crate::resolver::{Occurrence, Resolver, Verdict};
use crate::source::{FileNumber, Site};

/// How deeply questions may rest on others, which bounds the stack.
const DEEPEST: u32 = 64;
/// How many questions one name may lead to.
const MOST_STEPS: u32 = 20_000;

/// A token that uses a macro, and that macro.
type MacroUse = (usize, Site);

/// What has been worked out.
#[derive(Default)]
pub(crate) struct Memory<'a> {
    /// By the offset of a name, where no template's arguments bear on it.
    meanings: Memo<(FileNumber, u32, Want), Meaning<'a>>,
    /// By the name, and the namespaces that were searched.
    globals: Memo<(FileNumber, Vec<u8>, String, Want), Meaning<'a>>,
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
        self.meanings.clear();
        self.globals.clear();
        self.usings.clear();
        self.bases.clear();
    }
}

impl<'a> Resolver<'a> {
    /// What a name in a file of the C family stands for.
    pub(crate) fn resolve_cpp(&self, occurrence: &Occurrence<'a>) -> Verdict {
        self.cpp.steps.set(0);
        let code = Code::around(occurrence.source.clone(), occurrence.span.start);
        let at = code.index_at(occurrence.span.start);
        if code.token(at).start != occurrence.span.start {
            return self.guess(occurrence, |_| Some(0));
        }
        let meaning = self.meaning(&code, at, Want::Any);
        if meaning.found.is_empty() {
            return self.guess_at(&code, at, &meaning);
        }
        let sites = meaning.found.iter().map(|found| found.site.clone()).collect();
        Verdict { sites, certainty: meaning.certainty, is_cut: false }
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
    fn deeper<T: Default>(&self, work: impl FnOnce() -> T) -> T {
        let Memory { depth, steps, cuts, .. } = &self.cpp;
        if depth.get() >= DEEPEST || steps.get() >= MOST_STEPS {
            cuts.set(cuts.get().wrapping_add(1));
            return T::default();
        }
        steps.set(steps.get() + 1);
        depth.set(depth.get() + 1);
        let result = work();
        depth.set(depth.get() - 1);
        result
    }

    /// [`Resolver::deeper`], with a memory. `None` is a key for what is not to be remembered.
    fn remembered<K: Eq + std::hash::Hash, V: Clone + Default>(
        &self,
        memo: &Memo<K, V>,
        key: Option<K>,
        work: impl FnOnce() -> V,
    ) -> V {
        if let Some(known) = key.as_ref().and_then(|key| memo.known(key)) {
            return known;
        }
        let cuts = self.cpp.cuts.get();
        let value = self.deeper(work);
        match key.filter(|_| self.cpp.cuts.get() == cuts) {
            Some(key) => memo.set(key, value),
            None => value,
        }
    }
}
