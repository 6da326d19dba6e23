//! Finding the occurrences of a name, and keeping those that mean one symbol.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bstr::ByteSlice;
use foldhash::HashSet;
use parking_lot::Mutex;
use srcdex_reader::Result;
use srcdex_reader::parallel::on_threads;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Span};

use crate::cache::FileCache;
use crate::languages::{is_header, same_family};
use crate::occurrence::Occurrence;
use crate::resolve::{Certainty, Name, Resolver, Variant, has_variants, variants_of};
use crate::site::{FileNumber, Site};
use crate::source::Source;
use crate::text::find_words;
use crate::{Reference, Role, Symbol, Target};

/// Each thread has its own cache and reads the shared headers again, so it needs enough work.
const MIN_FILES_PER_THREAD: usize = 48;
/// The most symbols that a qualified name narrows to.
const MAX_SYMBOLS: usize = 64;

/// A reference, and for a call tree the function that it is in.
pub(crate) struct Use {
    pub reference: Reference,
    pub caller: Option<Symbol>,
}

#[derive(Clone, Copy)]
pub(crate) struct Filter<'r> {
    pub only_calls: bool,
    /// The roles that are wanted and count against the limit. Unresolved uses always pass.
    pub roles: &'r [Role],
    pub limit: usize,
}

impl Filter<'_> {
    fn counts(&self, usage: &Use) -> bool {
        self.roles.contains(&usage.reference.role)
    }
}

/// Passes on the uses that threads find, in the order of the files and up to the limit.
struct OrderedSink<'r, Visit> {
    /// Its limit is what remains.
    filter: Filter<'r>,
    visit: Visit,
    /// The files that were read before their turn, by their position.
    waiting: BTreeMap<usize, Vec<Use>>,
    /// How many files were passed on whole. It stays at the file in which the limit is exceeded.
    complete: usize,
}

impl<Visit: FnMut(Use)> OrderedSink<'_, Visit> {
    fn add(&mut self, position: usize, uses: Vec<Use>) {
        self.waiting.insert(position, uses);
        // Whether files beyond the limit were read depends on timing, so they never count.
        while self.filter.limit > 0
            && let Some(uses) = self.waiting.remove(&self.complete)
        {
            for usage in uses {
                let cost = usize::from(self.filter.counts(&usage));
                let Some(remaining) = self.filter.limit.checked_sub(cost) else { return };
                self.filter.limit = remaining;
                (self.visit)(usage);
            }
            self.complete += 1;
        }
    }
}

/// Finds the references to one target.
pub(crate) struct ReferenceFinder<'r, 'a> {
    resolver: &'r Resolver<'a>,
    target: &'r Target,
    pub name: Vec<u8>,
    /// The symbols that the target means.
    sites: Vec<Site>,
    /// Whether every occurrence of `name` counts, so that `sites` narrow only the other variants.
    matches_by_name: bool,
    variants: Vec<Variant>,
}

impl<'r, 'a> ReferenceFinder<'r, 'a> {
    pub fn new(resolver: &'r Resolver<'a>, target: &'r Target) -> Result<Self> {
        let mut name = Vec::new();
        let mut sites = Vec::new();
        let mut matches_by_name = false;
        match target {
            Target::Position(position) => {
                let (source, offset) = resolver.cache.offset_of(position)?;
                if let Some(occurrence) = Occurrence::at(&source, offset) {
                    let resolved = resolver.resolve(&occurrence);
                    name = occurrence.name().to_vec();
                    matches_by_name = resolved.certainty < Certainty::Ambiguous;
                    sites = if matches_by_name { Vec::new() } else { resolved.sites };
                }
            }
            Target::Name(typed) => {
                let typed = Name::new(typed);
                sites = typed.resolve(resolver, MAX_SYMBOLS).sites;
                matches_by_name = typed.qualifiers.is_empty()
                    || sites.iter().any(|site| *site.name == *typed.whole.as_bytes());
                let is_narrowed = !matches_by_name && !sites.is_empty();
                name = Vec::from(if is_narrowed { typed.last } else { typed.whole });
                sites.retain(|site| !matches_by_name || has_variants(site));
            }
        }
        let plain = |text: &[u8]| Variant { text: text.to_vec(), is_dotted: false };
        let mut variants = Vec::from_iter(matches_by_name.then(|| plain(&name)));
        for site in &sites {
            variants.push(plain(&site.name));
            variants.extend(variants_of(site));
        }
        let mut seen = HashSet::default();
        variants.retain(|variant| !variant.text.is_empty() && seen.insert(variant.text.clone()));
        Ok(ReferenceFinder { resolver, target, name, sites, matches_by_name, variants })
    }

    /// The target's symbol, if it was narrowed to just one.
    pub fn symbol(&self) -> Option<Symbol> {
        if self.matches_by_name {
            return None;
        }
        let [site] = &self.sites[..] else { return None };
        self.resolver.cache.symbol(&self.resolver.linker.definition_of(site))
    }

    /// Gives `visit` the uses, file by file and on any thread. Returns how many files the limit
    /// left unread, or read only in part.
    pub fn run(&self, filter: Filter<'_>, visit: impl FnMut(Use) + Send) -> Result<usize> {
        let FileCache { corpus, projects, buffers, .. } = &*self.resolver.cache;
        let target = self.target;
        let files = self.files().into_iter().map(|file| self.resolver.cache.entry(file));
        let files: Vec<_> = files.collect();
        let next = AtomicUsize::new(0);
        let count = AtomicUsize::new(0);
        let sink = Mutex::new(OrderedSink { filter, visit, waiting: BTreeMap::new(), complete: 0 });
        let work = |finder: &ReferenceFinder<'_, 'a>| {
            let cache = &finder.resolver.cache;
            while count.load(Relaxed) < filter.limit {
                let position = next.fetch_add(1, Relaxed);
                let Some(entry) = files.get(position) else { break };
                let scan = |file| cache.scan(file, |source| finder.uses_in(source, filter));
                let uses = cache.find(entry.project, entry.path).and_then(scan);
                let uses = cache.checked(uses.unwrap_or_default())?;
                count.fetch_add(uses.iter().filter(|usage| filter.counts(usage)).count(), Relaxed);
                sink.lock().add(position, uses);
                finder.resolver.evict();
            }
            Result::Ok(())
        };
        let help = || {
            let resolver = Resolver::new(FileCache::new(&**corpus, projects.clone(), buffers));
            work(&ReferenceFinder::new(&resolver, target)?)
        };
        let threads = corpus.max_threads().min(1 + files.len() / MIN_FILES_PER_THREAD);
        // This thread goes on with its own resolver, whose cache is warm.
        on_threads(threads, || work(self), help).into_iter().collect::<Result<()>>()?;
        Ok(files.len() - sink.into_inner().complete)
    }

    /// The files that may have references: those of the symbols, then the nearest to them.
    fn files(&self) -> Vec<FileNumber> {
        let Resolver { cache, nearness, linker, .. } = self.resolver;
        let is_confined_to_file = |site: &Site| {
            let in_function = site.container_kind().is_some_and(Kind::opens_scope);
            let is_exported = site.kind == Kind::Label && site.language.name() == "asm";
            (site.kind.is_local() || in_function) && !is_exported
                || !is_header(cache.path(site.file)) && linker.is_file_private(site)
        };
        let mut files: Vec<FileNumber> = self.sites.iter().map(|site| site.file).collect();
        if self.matches_by_name || !self.sites.iter().all(is_confined_to_file) {
            let mut candidates = Vec::new();
            for Variant { text, is_dotted } in &self.variants {
                let is_term = |part: &&[u8]| !part.first().is_some_and(u8::is_ascii_digit);
                let parts = text.split_str(".").filter(is_term);
                let terms = if *is_dotted { parts.collect() } else { vec![&text[..]] };
                candidates.extend(cache.files_mentioning(&terms, Mention::Used));
            }
            let home = if self.matches_by_name { None } else { files.first() };
            let viewpoint = home.map(|&file| nearness.viewpoint(file));
            candidates.sort_by_cached_key(|candidate| {
                let shared =
                    viewpoint.as_ref().map(|from| from.distance(candidate.file, true).shared);
                (!candidate.defines, !candidate.is_source, shared)
            });
            files.extend(candidates.iter().map(|candidate| candidate.file));
        }
        let mut seen = HashSet::default();
        files.retain(|&file| seen.insert(file));
        files
    }

    fn uses_in(&self, source: &Rc<Source<'a>>, filter: Filter<'_>) -> Vec<Use> {
        let cache = &self.resolver.cache;
        let mut uses = Vec::new();
        let mut count = 0;
        for (span, is_name) in self.spans(source) {
            // One use over the limit shows that there are more.
            if count > filter.limit || cache.ok_or_record(cache.corpus.check_cancelled()).is_none()
            {
                break;
            }
            let is_match = is_name && self.matches_by_name;
            let whole = (!is_match).then(|| Occurrence::at(source, span.start)).flatten();
            let occurrence = whole.unwrap_or_else(|| Occurrence::new(source, span));
            let (role, kind) = occurrence.role();
            if filter.only_calls && role != Role::Call {
                continue;
            }
            let is_resolved = if is_match { Some(true) } else { self.means_target(&occurrence) };
            let Some(is_resolved) = is_resolved else { continue };
            let role = if is_resolved { role } else { Role::Unresolved };
            if filter.roles.contains(&role) {
                count += 1;
            } else if is_resolved {
                continue;
            }
            let caller = if filter.only_calls { source.function_at(span.start) } else { None };
            let caller = caller.and_then(|function| cache.symbol(&source.site(function)));
            let location = cache.location(source, occurrence.span);
            uses.push(Use { reference: Reference { location, role, kind }, caller });
        }
        uses
    }

    /// `true` if `occurrence` certainly means the target, `false` if it may, `None` if it does not.
    fn means_target(&self, occurrence: &Occurrence<'a>) -> Option<bool> {
        let language = occurrence.source.language();
        let has_name = |site: &Site| *site.name == *occurrence.name();
        let is_native =
            self.sites.iter().any(|site| has_name(site) && same_family(site.language, language));
        let has_other_name = |site: &Site| has_variants(site) || site.span == occurrence.span;
        (is_native || self.sites.iter().any(has_other_name)).then_some(())?;
        let resolved = self.resolver.resolve(occurrence);
        let linker = &self.resolver.linker;
        let is_target =
            |site: &&Site| self.sites.iter().any(|wanted| linker.are_same(wanted, site));
        let matches = resolved.sites.iter().filter(is_target).count();
        match resolved.certainty {
            Certainty::Guess => (is_native || matches > 0).then_some(false),
            Certainty::External => (matches > 0).then_some(false),
            _ => (matches > 0).then_some(matches == resolved.sites.len()),
        }
    }

    /// Where a file has the variants in code, ascending, and whether each is the name itself.
    fn spans(&self, source: &Source<'_>) -> Vec<(Span, bool)> {
        let folded = source.language().ignores_case().then(|| source.text().to_ascii_lowercase());
        let mut spans = Vec::new();
        for Variant { text, .. } in &self.variants {
            let is_name = *text == self.name;
            let word = if folded.is_some() { text.to_ascii_lowercase() } else { text.clone() };
            let starts = find_words(folded.as_deref().unwrap_or(source.text()), &word);
            let written = starts.map(|start| Span::new(start, start + word.len()));
            let in_code = written.filter(|span| source.is_name_in_code(span.start, text));
            // A macro or a rule may define a name that is not written out.
            let defined = source.named(text).map(|definition| definition.span);
            spans.extend(in_code.chain(defined).map(|span| (span, is_name)));
        }
        spans.sort_by_key(|&(span, is_name)| (span.start, !is_name));
        spans.dedup_by_key(|(span, _)| span.start);
        spans
    }
}
