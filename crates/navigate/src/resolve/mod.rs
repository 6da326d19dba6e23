//! From an occurrence of a name to the sites that it means.

pub(crate) mod build_files;
mod cpp;
mod cross_language;
mod file_check;
mod guess;
mod linker;
mod low_level;
mod names;
pub(crate) mod tablegen;
mod typed;
mod untyped;

use std::rc::Rc;

use srcdex_syntax::{Language, RegionKind, c_family};

use self::cpp::CppResolver;
use self::cross_language::CrossLanguage;
pub(crate) use self::cross_language::{Variant, dotted_name, has_variants, variants_of};
use self::guess::Guesser;
use self::linker::Linker;
use self::low_level::LowLevelResolver;
pub(crate) use self::names::Name;
use self::tablegen::TableGen;
use self::typed::TypedResolver;
pub(crate) use self::typed::includes as has_summary;
use self::untyped::UntypedResolver;
use crate::cache::FileCache;
use crate::nearness::Nearness;
use crate::occurrence::Occurrence;
use crate::site::{FileNumber, Site};

/// How clearly the source shows what a name means, in ascending order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// It belongs to a library that need not be in the index.
    External,
    /// Only the name is known to be the same.
    #[default]
    Guess,
    /// It is one of several: overloads, or the arms of an `#if`.
    Ambiguous,
    Certain,
}

impl Certainty {
    /// The certainty of a name for which the language's rules give `count` sites.
    fn of_count(count: usize) -> Certainty {
        match count {
            0 => Certainty::Guess,
            1 => Certainty::Certain,
            _ => Certainty::Ambiguous,
        }
    }
}

#[derive(Default)]
pub(crate) struct Resolved {
    /// The likeliest first.
    pub sites: Vec<Site>,
    pub certainty: Certainty,
    /// What else the occurrence uses: the constructor beside its class, or the field beside the
    /// variable in `Point { x }`.
    pub related: Vec<Site>,
    /// Whether farther files may have more.
    pub is_cut: bool,
}

impl Resolved {
    /// The sites that the language's rules led to.
    pub fn of(sites: impl IntoIterator<Item = Site>) -> Resolved {
        let sites = Vec::from_iter(sites);
        Resolved { certainty: Certainty::of_count(sites.len()), sites, ..Resolved::default() }
    }

    fn or_else(self, other: impl FnOnce() -> Resolved) -> Resolved {
        if self.sites.is_empty() { other() } else { self }
    }

    fn guessed(self) -> Resolved {
        Resolved { certainty: Certainty::Guess, ..self }
    }
}

/// What a use does to a variable, in ascending order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    Read,
    /// Its address goes somewhere that is not followed.
    MayWrite,
    Write,
}

/// Another name for some symbols.
pub(crate) struct Alias {
    pub name: Vec<u8>,
    pub sites: Vec<Site>,
}

/// The rules of one family of languages.
pub(crate) trait LanguageResolver<'a> {
    /// Resolves a name that is used in code, and is not a keyword, definition or declaration.
    fn resolve(&self, occurrence: &Occurrence<'a>) -> Resolved;

    /// Resolves the name of the definition `site`, which may be a use as well.
    fn resolve_definition(&self, _occurrence: &Occurrence<'a>, site: Site) -> Resolved {
        Resolved::of([site])
    }

    /// The definitions of a name that no file spells out.
    fn generated(&self, _name: &[u8]) -> Resolved {
        Resolved::default()
    }

    /// A member that `record` inherits, or gets from a macro.
    fn member_of(&self, _record: &Site, _name: &[u8]) -> Resolved {
        Resolved::default()
    }

    /// What a use that is no plain assignment does to its variable.
    fn effect(&self, _occurrence: &Occurrence<'a>, _is_array: bool) -> Effect {
        Effect::Read
    }

    fn direct_bases(&self, _record: &Site) -> Vec<Site> {
        Vec::new()
    }

    /// The types that derive from `base`, if they cannot be found by the words in their heads.
    fn derived_types(&self, _base: &Site) -> Option<Vec<Site>> {
        None
    }

    /// The method of `record` that corresponds to `method`. The outer `None` leaves that to a
    /// comparison of names and parameters.
    fn method_in(&self, _record: &Site, _method: &Site) -> Option<Option<Site>> {
        None
    }

    /// The names under which a file imports or exports symbols that are called something else.
    fn aliases(&self, _file: FileNumber) -> Vec<Alias> {
        Vec::new()
    }

    /// The type that a method belongs to.
    fn owner(&self, _method: &Site) -> Option<Site> {
        None
    }

    /// Drops whatever keeps evicted texts in memory.
    fn evict(&self) {}
}

/// Resolves names in any language, on one thread.
pub(crate) struct Resolver<'a> {
    pub cache: Rc<FileCache<'a>>,
    pub nearness: Rc<Nearness<'a>>,
    pub linker: Linker<'a>,
    pub tablegen: Rc<TableGen<'a>>,
    guesser: Rc<Guesser<'a>>,
    cross_language: CrossLanguage<'a>,
    cpp: CppResolver<'a>,
    low_level: LowLevelResolver<'a>,
    typed: TypedResolver<'a>,
    untyped: UntypedResolver<'a>,
}

impl<'a> Resolver<'a> {
    pub fn new(cache: FileCache<'a>) -> Resolver<'a> {
        let cache = Rc::new(cache);
        let nearness = Rc::new(Nearness::new(cache.clone()));
        let linker = Linker { cache: cache.clone(), nearness: nearness.clone() };
        let guesser = Rc::new(Guesser::new(cache.clone(), nearness.clone(), linker.clone()));
        let tablegen = Rc::new(TableGen::new(cache.clone(), nearness.clone()));
        Resolver {
            cross_language: CrossLanguage {
                cache: cache.clone(),
                nearness: nearness.clone(),
                tablegen: tablegen.clone(),
            },
            tablegen,
            cpp: CppResolver::new(cache.clone(), nearness.clone(), linker.clone(), guesser.clone()),
            low_level: LowLevelResolver { linker: linker.clone(), guesser: guesser.clone() },
            typed: TypedResolver::new(cache.clone(), guesser.clone()),
            untyped: UntypedResolver::new(cache.clone(), nearness.clone(), guesser.clone()),
            cache,
            nearness,
            linker,
            guesser,
        }
    }

    pub fn for_language(&self, language: Language) -> &dyn LanguageResolver<'a> {
        match language {
            _ if c_family::includes(language) => &self.cpp,
            _ if low_level::includes(language) => &self.low_level,
            _ if typed::includes(language) => &self.typed,
            _ => &self.untyped,
        }
    }

    /// Keeps memory bounded. A loop over many files must call this between them.
    pub fn evict(&self) {
        if self.cache.evict() {
            self.guesser.evict();
            self.tablegen.evict();
            self.cpp.evict();
            self.low_level.evict();
            self.typed.evict();
            self.untyped.evict();
        }
    }

    pub fn resolve(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let Occurrence { source, span } = occurrence;
        let site = source.definition_at(span.start).map(|definition| source.site(definition));
        if let Some(site) = site.clone().filter(|site| !site.kind.is_declaration()) {
            return self.for_language(site.language).resolve_definition(occurrence, site);
        }
        let across = |marked| self.cross_language.resolve(occurrence, marked);
        let special =
            file_check::resolve(occurrence).or_else(|| build_files::label(self, occurrence));
        special.or_else(|| across(true)).or_else(|| {
            let language = source.language();

            let native = match source.region_at(span.start) {
                _ if site.is_some() => Resolved::of(site),
                Some(region) if region.kind == RegionKind::Keyword => Resolved::default(),
                Some(_) => self.guesser.guess(occurrence, |_| Some(0)),
                None if language.is_keyword(occurrence.name()) && !typed::includes(language) => {
                    return Resolved::default();
                }
                None => self.for_language(language).resolve(occurrence),
            };
            let is_guess = native.certainty == Certainty::Guess;
            if !is_guess {
                return native;
            }

            match across(false) {
                other
                    if other.certainty == Certainty::Guess
                        && !native.sites.is_empty()
                        && language.name() == "tablegen" =>
                {
                    native
                }
                other => other.or_else(|| native),
            }
        })
    }
}
