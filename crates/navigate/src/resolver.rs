//! From an occurrence of a name to what it stands for, through the rules of its language.

use std::rc::Rc;

use srcdex_engine::Mention;
use srcdex_syntax::{Kind, RegionKind, Span, c_family};

use crate::cache::{FileCache, Memo};
use crate::cpp;
use crate::languages::{is_word_byte, same_family};
use crate::nearness::{Distance, Nearness};
use crate::source::{FileNumber, Site, Source};

/// A guess looks into no more files than this, once it has found something.
const MAX_GUESSED_FILES: usize = 96;

/// How far the source shows what a name means. Later is surer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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

#[derive(Clone, Default)]
pub(crate) struct Resolved {
    /// The likeliest first.
    pub sites: Vec<Site>,
    pub certainty: Certainty,
    /// Whether farther files may have more.
    pub is_cut: bool,
}

impl Resolved {
    /// One of `sites`, which the language's own rules led to.
    pub fn of(sites: Vec<Site>) -> Resolved {
        let certainty = match sites.len() {
            0 => Certainty::Guess,
            1 => Certainty::Certain,
            _ => Certainty::Ambiguous,
        };
        Resolved { sites, certainty, is_cut: false }
    }

    pub fn or_else(self, other: impl FnOnce() -> Resolved) -> Resolved {
        if self.sites.is_empty() { other() } else { self }
    }

    pub fn guessed(self) -> Resolved {
        Resolved { certainty: Certainty::Guess, ..self }
    }
}

/// A name in a text.
#[derive(Clone)]
pub(crate) struct Occurrence<'a> {
    pub source: Rc<Source<'a>>,
    pub span: Span,
}

impl<'a> Occurrence<'a> {
    /// The name that holds `offset`, or that ends there, or whose sigil is there.
    pub fn at(source: &Rc<Source<'a>>, offset: u32) -> Option<Occurrence<'a>> {
        let text = source.text();
        let is_word = |at: &u32| text.get(*at as usize).is_some_and(|&byte| is_word_byte(byte));
        let is_sigil = text.get(offset as usize).is_some_and(|byte| b"@%$!#^".contains(byte));
        let nearby = [Some(offset), is_sigil.then_some(offset + 1), offset.checked_sub(1)];
        let span = match source.definition_at(offset) {
            Some(definition) => definition.span,
            None => {
                let inside = nearby.into_iter().flatten().find(is_word)?;
                let joiners = source.language().joiners();
                let dotted = crate::cross_language::dotted_name(text, inside);
                dotted.unwrap_or_else(|| run(text, inside, |byte| joiners.contains(&byte)))
            }
        };
        Some(Occurrence { source: source.clone(), span })
    }

    pub fn name(&self) -> &[u8] {
        self.source.slice(self.span)
    }

    /// The text before it, without the white space at its end.
    pub fn before(&self) -> &[u8] {
        self.source.text()[..self.span.start as usize].trim_ascii_end()
    }

    /// The text after it, without the white space at its start.
    pub fn after(&self) -> &[u8] {
        self.source.text()[self.span.end as usize..].trim_ascii_start()
    }

    /// Whether it is in neither a comment nor a literal.
    pub fn is_code(&self) -> bool {
        self.source.region_at(self.span.start).is_none()
    }
}

/// The word that holds the byte at `inside`, with those that joiners tie to it.
pub(crate) fn run(text: &[u8], inside: u32, is_joiner: impl Fn(u8) -> bool) -> Span {
    let inside = inside as usize;
    let belongs = |byte: &&u8| is_word_byte(**byte) || is_joiner(**byte);
    let start = inside - text[..inside].iter().rev().take_while(belongs).count();
    let end = inside + text[inside..].iter().take_while(belongs).count();
    let first = text[start..end].iter().position(|&byte| is_word_byte(byte)).unwrap_or(0);
    let last = text[start..end].iter().rposition(|&byte| is_word_byte(byte)).unwrap_or(0);
    Span::new(start + first, start + last + 1)
}

/// What has a name in the files nearest to one, and whether there may be more.
type Namesakes = (Rc<[(Distance, Site)]>, bool);

pub(crate) struct Resolver<'a> {
    pub cache: FileCache<'a>,
    pub nearness: Nearness<'a>,
    pub cpp: cpp::Memory<'a>,
    pub imports: Memo<FileNumber, Rc<[crate::mainstream::Import]>>,
    namesakes: Memo<(FileNumber, Vec<u8>), Namesakes>,
}

impl<'a> Resolver<'a> {
    pub fn new(cache: FileCache<'a>) -> Resolver<'a> {
        let (nearness, cpp, imports, namesakes) = Default::default();
        Resolver { cache, nearness, cpp, imports, namesakes }
    }

    /// Keeps memory bounded. Whatever goes through many files calls this between them.
    pub fn evict(&self) {
        if self.cache.evict() {
            self.cpp.clear();
            self.namesakes.clear();
        }
    }

    pub fn resolve(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let source = &occurrence.source;
        let language = occurrence.source.language();
        let definition = source.definition_at(occurrence.span.start);
        if let Some(definition) = definition.filter(|definition| !definition.kind.is_declaration())
        {
            return Resolved::of(vec![source.site(definition)]);
        }
        let marked = self.check_variable(occurrence).or_else(|| self.cross(occurrence, true));
        marked.or_else(|| {
            let native = match (definition, source.region_at(occurrence.span.start)) {
                (Some(definition), _) => Resolved::of(vec![source.site(definition)]),
                (_, Some(region)) if region.kind == RegionKind::Keyword => Resolved::default(),
                (_, Some(_)) => self.guess(occurrence, |_| Some(0)),
                _ if !language.is_name(occurrence.name())
                    && language.is_keyword(occurrence.name()) =>
                {
                    return Resolved::default();
                }
                _ if c_family::includes(language) => self.resolve_cpp(occurrence),
                _ if crate::low_level::includes(language) => self.resolve_low_level(occurrence),
                _ => self.resolve_mainstream(occurrence),
            };
            match native.certainty {
                Certainty::Guess => self.cross(occurrence, false).or_else(|| native),
                _ => native,
            }
        })
    }

    /// The definitions and declarations of `name` in the files nearest to `from`, but for locals.
    pub fn namesakes(&self, from: FileNumber, name: &[u8]) -> Namesakes {
        self.namesakes.get_or_insert_with((from, name.to_vec()), || {
            let cache = &self.cache;
            let mut namesakes = Vec::new();
            let candidates = cache.candidates(name, Mention::Shared);
            let ordered =
                self.nearness.viewpoint(cache, from).order(cache, candidates.iter(), name);
            let nearest = &ordered[..ordered.len().min(MAX_GUESSED_FILES)];
            cache.prefetch_sites(nearest.iter().map(|&(_, candidate)| candidate), name);
            for (distance, candidate) in nearest {
                let sites = cache.sites(candidate, name);
                namesakes.extend(
                    sites
                        .iter()
                        .filter(|site| !site.kind.is_local())
                        .map(|site| (*distance, site.clone())),
                );
            }
            (namesakes.into(), nearest.len() < ordered.len())
        })
    }

    /// All that has the name and that `faults` accepts: the fewest faults first, then what is
    /// in a container that the file mentions, then the nearest.
    pub fn guess(
        &self,
        occurrence: &Occurrence<'a>,
        penalty: impl Fn(&Site) -> Option<u32>,
    ) -> Resolved {
        let source = &occurrence.source;
        let (namesakes, is_cut) = self.namesakes(source.file, occurrence.name());
        let around =
            source.function_at(occurrence.span.start).map(|function| source.slice(function.extent));
        let rank = |(distance, site): &(Distance, Site)| {
            let container = site.qualifiers().next_back().map(str::as_bytes);
            let is_in = |text: &[u8]| container.is_none_or(|name| has_word(text, name));
            let strangeness = match around.is_some_and(is_in) {
                true => 0,
                false => 1 + u8::from(!is_in(source.text())),
            };
            let is_foreign = !same_family(site.language, source.language());
            Some((
                (is_foreign, penalty(site)?, distance.is_secondary, strangeness, *distance),
                site.clone(),
            ))
        };
        let mut ranked: Vec<_> = namesakes.iter().filter_map(rank).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        if ranked.first().is_some_and(|((is_foreign, ..), _)| !is_foreign) {
            ranked.retain(|((is_foreign, ..), _)| !is_foreign);
        }
        let sites = self.distinct(ranked.into_iter().map(|(_, site)| site));
        Resolved { sites, certainty: Certainty::Guess, is_cut }
    }

    /// Whether two sites are of one symbol.
    pub fn are_same(&self, a: &Site, b: &Site) -> bool {
        let is_symbol = |site: &Site| {
            matches!(
                site.kind,
                Kind::Function
                    | Kind::Prototype
                    | Kind::Variable
                    | Kind::ExternVar
                    | Kind::Symbol
                    | Kind::Label
            )
        };
        let links_to_assembly = |c: &Site, assembly: &Site| {
            c_family::includes(c.language)
                && assembly.language.name() == "asm"
                && (is_symbol(c) && is_symbol(assembly) && c.container.is_none())
                && !self.is_file_private(c)
        };
        let reopens = |kind: Kind| matches!(kind, Kind::Config | Kind::Package | Kind::Module);
        a == b
            || a.name == b.name
                && (self.are_linked(a, b)
                    || links_to_assembly(a, b)
                    || links_to_assembly(b, a)
                    || a.kind == b.kind && reopens(a.kind) && a.container == b.container)
    }
}

/// Where `word` stands whole in `text`.
pub(crate) fn find_words<'t>(text: &'t [u8], word: &'t [u8]) -> impl Iterator<Item = usize> {
    let joins = |edge: Option<&u8>, neighbour: Option<&u8>| {
        edge.zip(neighbour).is_some_and(|(&a, &b)| is_word_byte(a) && is_word_byte(b))
    };
    memchr::memmem::find_iter(text, word).filter(move |&at| {
        !joins(word.first(), text[..at].last()) && !joins(word.last(), text.get(at + word.len()))
    })
}

pub(crate) fn has_word(text: &[u8], word: &[u8]) -> bool {
    find_words(text, word).next().is_some()
}
