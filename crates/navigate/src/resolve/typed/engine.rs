//! The state of the typed resolver, and its access to files. The other modules add its methods.

use std::borrow::Cow;
use std::rc::Rc;
use std::time::Duration;

use srcdex_search::Mention;
use srcdex_summary::{ScopeId, Space, Summary};
use srcdex_syntax::Language;

use super::manifests::Manifests;
use super::queries::{Queries, Table};
use super::rules::{self, Rules};
use super::types::{Applied, Bindings, Lookup, Type};
use super::unit::{ExpressionKey, Symbol, SymbolKey, Unit, UnitId};
use crate::cache::{Candidate, FileCache};
use crate::memo::Memo;
use crate::site::{FileNumber, Site};

/// A file that tree-sitter takes longer for gets guesses.
const MAX_PARSE_TIME: Duration = Duration::from_secs(10);
/// As in indexing: a syntax tree takes some tens of times the size of its text.
const MAX_TREE_SITTER_BYTES: usize = 4 << 20;

/// A name that is looked up somewhere.
pub(super) type NameKey<Place> = (Place, Box<[u8]>, Space);

/// The file that uses a name, and what qualifies it there.
type Qualifier = (UnitId, Box<[u8]>);

#[derive(Default)]
pub(super) struct Tables {
    units: Memo<UnitId, Option<Rc<Unit>>>,
    pub meanings: Table<ExpressionKey, Lookup>,
    pub values: Table<ExpressionKey, Type>,
    pub denotations: Table<ExpressionKey, Type>,
    pub expectations: Table<ExpressionKey, Type>,
    pub callees: Table<ExpressionKey, Rc<[Applied]>>,
    pub declared_types: Table<SymbolKey, Type>,
    pub ancestors: Table<SymbolKey, Rc<[Type]>>,
    pub bounds: Table<SymbolKey, Rc<[Type]>>,
    /// The key says whether only exported names count.
    pub scope_members: Table<NameKey<(UnitId, ScopeId, bool)>, Lookup>,
    /// What the rules find for a name that no scope has.
    pub imported: Table<NameKey<Qualifier>, Lookup>,
    /// The members that other files or blocks add to a type.
    pub added_members: Table<NameKey<SymbolKey>, Rc<[Symbol]>>,
    /// The module that a Rust file is.
    pub file_modules: Table<UnitId, Option<Symbol>>,
}

pub(super) struct Engine<'a> {
    pub cache: Rc<FileCache<'a>>,
    pub manifests: Manifests<'a>,
    pub queries: Queries,
    pub tables: Tables,
}

fn summarise(language: Language, text: &[u8]) -> Option<Summary> {
    srcdex_summary::summarise(language, text).or_else(|| {
        let mut parser = srcdex_grammars::Parser::default();
        (text.len() <= MAX_TREE_SITTER_BYTES)
            .then(|| parser.summarise(language.name(), text, MAX_PARSE_TIME))?
    })
}

impl<'a> Engine<'a> {
    pub fn new(cache: Rc<FileCache<'a>>) -> Engine<'a> {
        let manifests = Manifests::new(cache.clone());
        Engine { cache, manifests, queries: Queries::default(), tables: Tables::default() }
    }

    pub fn evict(&self) {
        let Tables {
            units,
            meanings,
            values,
            denotations,
            expectations,
            callees,
            declared_types,
            ancestors,
            bounds,
            scope_members,
            imported,
            added_members,
            file_modules,
        } = &self.tables;
        units.clear();
        meanings.clear();
        values.clear();
        denotations.clear();
        expectations.clear();
        callees.clear();
        declared_types.clear();
        ancestors.clear();
        bounds.clear();
        scope_members.clear();
        imported.clear();
        added_members.clear();
        file_modules.clear();
    }

    /// Marks the answer as a guess.
    pub fn doubt(&self) {
        self.queries.doubt();
    }

    /// The summary of a file, if its language has rules.
    pub fn unit(&self, file: FileNumber) -> Option<Rc<Unit>> {
        self.tables.units.get_or_insert_with(UnitId::File(file), || {
            let source = self.cache.source(file)?;
            let (language, text) = source.language().code_in(source.text());
            let rules = rules::of(language)?;
            let summary = summarise(language, &text)?;
            self.cache.charge(text.len() + summary.bytes());
            Some(Rc::new(Unit {
                id: UnitId::File(file),
                rules,
                text: Cow::Owned(text.into_owned()),
                summary,
            }))
        })
    }

    /// The outline of the standard library that goes with `rules`.
    pub fn library(&self, rules: &'static dyn Rules) -> Option<Rc<Unit>> {
        let id = UnitId::Library(rules.features().name);
        self.tables.units.get_or_insert_with(id, || {
            let (language, text) = rules.features().library;
            let summary = summarise(Language::from_name(language)?, text.as_bytes())?;
            Some(Rc::new(Unit { id, rules, text: Cow::Borrowed(text.as_bytes()), summary }))
        })
    }

    /// What the library that `from` uses declares as `name`.
    pub fn in_library(&self, from: &Unit, name: &[u8], space: Space) -> Lookup {
        let library = self.library(from.rules);
        library
            .map(|library| self.scope_member(&library, ScopeId::FILE, name, space, false))
            .unwrap_or_default()
    }

    /// The library's type `name`, with type arguments.
    pub fn library_type(&self, from: &Unit, name: &str, arguments: &[Type]) -> Type {
        match self.in_library(from, name.as_bytes(), Space::Type).first() {
            Some(class) => self.instantiate(class, arguments),
            None => Type::External(arguments.into()),
        }
    }

    /// The file at `path` in the project of the file `beside`.
    pub fn file_at(&self, beside: FileNumber, path: &[u8]) -> Option<FileNumber> {
        self.cache.find(self.cache.entry(beside).project, path)
    }

    pub fn unit_at(&self, beside: FileNumber, path: &[u8]) -> Option<Rc<Unit>> {
        self.unit(self.file_at(beside, path)?)
    }

    pub fn is_same_project(&self, a: FileNumber, b: FileNumber) -> bool {
        self.cache.entry(a).project.name() == self.cache.entry(b).project.name()
    }

    pub fn symbol_of(&self, site: &Site) -> Option<Symbol> {
        let unit = self.unit(site.file)?;
        Some(unit.symbol(unit.summary.declaration_at(site.span.start)?))
    }

    /// The indexed definitions of `name` in the files that `is_wanted` accepts.
    pub fn sites_named(&self, name: &[u8], is_wanted: impl Fn(FileNumber) -> bool) -> Vec<Site> {
        let all = self.cache.candidates(name, Mention::Shared);
        let candidates: Vec<&Candidate<'a>> =
            all.iter().filter(|candidate| is_wanted(candidate.file)).collect();
        self.cache.prefetch_sites(&candidates, name);
        candidates
            .into_iter()
            .flat_map(|candidate| self.cache.sites(candidate, name).to_vec())
            .collect()
    }

    /// Of equal `candidates`, those nearest to `from`: in its project, and deepest in its folders.
    /// It is a guess if that chooses between other projects.
    pub fn nearest<T>(
        &self,
        from: FileNumber,
        mut candidates: Vec<T>,
        file: impl Fn(&T) -> FileNumber,
    ) -> Vec<T> {
        let closeness = |candidate: &T| {
            let other = file(candidate);
            let folders = |file| crate::languages::folders(self.cache.path(file));
            let shared =
                std::iter::zip(folders(from), folders(other)).take_while(|(a, b)| a == b).count();
            self.is_same_project(from, other).then_some(shared)
        };
        let best = candidates.iter().map(closeness).max();
        candidates.retain(|candidate| Some(closeness(candidate)) == best);
        if candidates.windows(2).any(|pair| !self.is_same_project(file(&pair[0]), file(&pair[1]))) {
            self.doubt();
        }
        candidates
    }

    /// Memoizes what the rules find for `name` under `qualifier`, as seen from a file.
    pub fn imported(
        &self,
        from: &Unit,
        qualifier: &[u8],
        name: &[u8],
        space: Space,
        find: impl FnOnce() -> Lookup,
    ) -> Lookup {
        self.queries.ask(
            &self.tables.imported,
            ((from.id, qualifier.into()), name.into(), space),
            find,
        )
    }

    /// `symbols` under `bindings`.
    pub fn found(symbols: impl IntoIterator<Item = Symbol>, bindings: &Bindings) -> Lookup {
        Lookup::of_symbols(
            symbols.into_iter().map(|symbol| Applied { symbol, bindings: bindings.clone() }),
        )
    }
}
