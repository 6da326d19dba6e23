//! Finding the occurrences of a name, and keeping those that mean one symbol.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;
use parking_lot::Mutex;
use srcdex_api::navigation::{Tests, UseFilter};
use srcdex_reader::Result;
use srcdex_reader::file_traits::is_test;
use srcdex_reader::parallel::on_threads;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Language, Span};

use super::pointers::{assigned_name, may_be_pointer, pointer_assigned};
use super::subject::Subject;
use crate::cache::{FileCache, FileEntry};
use crate::languages::{is_header, same_family};
use crate::occurrence::Occurrence;
use crate::resolve::{Certainty, Effect, Resolver, Variant, has_summary, has_variants};
use crate::site::{FileNumber, Site};
use crate::source::Source;
use crate::text::find_words;
use crate::{Position, Reference, Role, Symbol, Target};

/// Each thread has its own cache and reads the shared headers again, so it needs enough work.
const MIN_FILES_PER_THREAD: usize = 48;
/// The keywords with which one constructor calls another.
const DELEGATIONS: [&[u8]; 3] = [b"this", b"super", b"base"];

/// What a name may have beside its words.
const SYMBOLS: &[u8] = b":.!?$";

/// A reference, and for a call tree the function that it is in.
pub(crate) struct Use {
    pub reference: Reference,
    pub caller: Option<Symbol>,
    /// The method of a base that a call is written with.
    pub through: Option<String>,
    /// For a call tree: the pointer that the function is assigned to here, in place of a call.
    pub pointer: Option<Position>,
    /// Whether it is no write itself, and may let other code write.
    pub may_write: bool,
}

impl Use {
    fn of(reference: Reference) -> Use {
        Use { reference, caller: None, through: None, pointer: None, may_write: false }
    }
}

/// How an occurrence means the subject.
struct Match {
    /// False if it may as well mean something else.
    is_resolved: bool,
    /// Whether it runs a constructor, whatever it looks like.
    constructs: bool,
    through: Option<Site>,
}

impl Match {
    fn direct(is_resolved: bool) -> Match {
        Match { is_resolved, constructs: false, through: None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Filter<'r> {
    pub files: &'r UseFilter,
    /// The roles that are wanted and count against the limit. Unresolved uses always pass.
    pub roles: &'r [Role],
    pub limit: usize,
    /// Whether only `name = …` is wanted, which saves resolving the other uses.
    pub only_assignments: bool,
}

impl<'r> Filter<'r> {
    pub fn new(files: &'r UseFilter, roles: &'r [Role], limit: usize) -> Self {
        Filter { files, roles, limit, only_assignments: false }
    }
    fn includes(&self, file: &FileEntry<'_>) -> bool {
        let UseFilter { paths, tests } = self.files;
        let contains = |place: &crate::ProjectPath| {
            let inner = file.path.strip_prefix(&place.path[..]);
            place.project == file.project.name()
                && (place.path.is_empty() || matches!(inner, Some([] | [b'/', ..])))
        };
        (paths.is_empty() || paths.iter().any(contains))
            && (*tests == Tests::Include || (*tests == Tests::Only) == is_test(file.path))
    }
    fn counts(&self, usage: &Use) -> bool {
        self.roles.contains(&usage.reference.role)
    }
}

/// A macro may stand for a member.
fn is_variable(site: &Site) -> bool {
    may_be_pointer(site)
        || site.kind.is_local()
        || site.kind == Kind::Macro && site.signature.is_none()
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
    only_calls: bool,
    pub subject: Subject,
}

impl<'r, 'a> ReferenceFinder<'r, 'a> {
    pub fn new(resolver: &'r Resolver<'a>, target: &'r Target, only_calls: bool) -> Result<Self> {
        let subject = Subject::new(resolver, target, only_calls)?;
        Ok(ReferenceFinder { resolver, target, only_calls, subject })
    }

    /// The target's symbol, if it was narrowed to just one.
    pub fn symbol(&self) -> Option<Symbol> {
        if self.subject.matches_by_name {
            return None;
        }
        let [site] = &self.subject.sites[..] else { return None };
        self.resolver.cache.symbol(&self.resolver.linker.definition_of(site))
    }

    /// Gives `visit` the uses, file by file and on any thread. Returns how many files the limit
    /// left unread, or read only in part.
    pub fn run(&self, filter: Filter<'_>, visit: impl FnMut(Use) + Send) -> Result<usize> {
        let FileCache { corpus, buffers, .. } = &*self.resolver.cache;
        let target = self.target;
        let files = self.files().into_iter().map(|file| self.resolver.cache.entry(file));
        let files: Vec<_> = files.filter(|file| filter.includes(file)).collect();
        let only_calls = self.only_calls;
        let next = AtomicUsize::new(0);
        let count = AtomicUsize::new(0);
        let sink = Mutex::new(OrderedSink { filter, visit, waiting: BTreeMap::new(), complete: 0 });
        let work = |finder: &ReferenceFinder<'_, 'a>| {
            let cache = &finder.resolver.cache;
            while count.load(Relaxed) < filter.limit {
                let position = next.fetch_add(1, Relaxed);
                let Some(entry) = files.get(position) else { break };
                let scan = |file| cache.scan(file, |source| finder.uses_in(source, filter));
                let uses = cache.adopt(entry).and_then(scan);
                let uses = cache.checked(uses.unwrap_or_default())?;
                count.fetch_add(uses.iter().filter(|usage| filter.counts(usage)).count(), Relaxed);
                sink.lock().add(position, uses);
                finder.resolver.evict();
            }
            Result::Ok(())
        };
        let help = || {
            let resolver = Resolver::new(FileCache::new(corpus.fork(), buffers));
            work(&ReferenceFinder::new(&resolver, target, only_calls)?)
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
            // A function may return an object of its own, and callers name its parameters.
            let escapes = has_summary(site.language)
                && !matches!(
                    site.kind,
                    Kind::Local | Kind::Label | Kind::Parameter | Kind::Function
                );
            let has_keywords = matches!(site.language.name(), "python" | "kotlin" | "csharp");
            if escapes && (site.kind != Kind::Argument || has_keywords) {
                return false;
            }
            let in_function = site.container_kind().is_some_and(Kind::opens_scope);
            let is_exported =
                site.kind == Kind::Label && matches!(site.language.name(), "asm" | "devicetree");
            (site.kind.is_local() || in_function) && !is_exported
                || !is_header(cache.path(site.file)) && linker.is_file_private(site)
        };
        let mut files: Vec<FileNumber> = self.subject.sites.iter().map(|site| site.file).collect();
        if self.subject.matches_by_name || !self.subject.sites.iter().all(is_confined_to_file) {
            let mut candidates = Vec::new();
            for Variant { text, is_dotted } in &self.subject.variants {
                let is_term = |part: &&[u8]| !part.first().is_some_and(u8::is_ascii_digit);
                // The index has the words of `net::ping`, `seal!` and `tick$` apart.
                let has_symbols = *is_dotted || text.iter().any(|byte| SYMBOLS.contains(byte));
                let parts = text
                    .split(|byte| SYMBOLS.contains(byte))
                    .filter(|part| !part.is_empty() && is_term(part));
                let terms = if has_symbols { parts.collect() } else { vec![&text[..]] };
                // Rust's `r#match` is a keyword to the index.
                let is_keyword =
                    self.subject.sites.iter().any(|site| site.language.is_keyword(text));
                let ignores_case =
                    self.subject.sites.iter().any(|site| {
                        site.is_function() && site.language.ignores_case_of_functions()
                    });
                let mention = match (is_keyword, ignores_case) {
                    (true, _) => Mention::InCode,
                    // A part of the name may be a keyword, as in `$this`.
                    _ if text.contains(&b'$') => Mention::InCode,
                    (_, true) => Mention::UsedInAnyCase,
                    _ => Mention::Used,
                };
                let mut files = cache.files_mentioning(&terms, mention);
                if terms.is_empty() {
                    // Only reading finds a name without a word, such as `$`.
                    cache.retain_language(&mut files, Language::has_dollar_names);
                }
                candidates.extend(files);
            }
            let home = if self.subject.matches_by_name { None } else { files.first() };
            let viewpoint = home.map(|&file| nearness.viewpoint(file));
            candidates.sort_by_cached_key(|candidate| {
                let shared =
                    viewpoint.as_ref().map(|from| from.distance(candidate.file, true).shared);
                let project = |file| cache.entry(file).project.name();
                let is_elsewhere =
                    home.is_some_and(|&home| project(home) != project(candidate.file));
                (is_elsewhere, !candidate.defines, !candidate.is_source, shared)
            });
            files.extend(candidates.iter().map(|candidate| candidate.file));
        }
        let mut seen = HashSet::default();
        files.retain(|&file| seen.insert(file));
        files
    }

    fn uses_in(&self, source: &Rc<Source<'a>>, filter: Filter<'_>) -> Vec<Use> {
        let cache = &self.resolver.cache;
        let mut uses = self.generated_in(source, filter);
        let mut count = 0;
        let follows_writes = !self.only_calls
            && (!self.subject.matches_by_name || !filter.roles.contains(&Role::Use));
        let is_array = self.subject.sites.iter().any(|site| self.is_array(site));
        for (span, is_name) in self.spans(source) {
            // One use over the limit shows that there are more.
            if count > filter.limit || cache.ok_or_record(cache.corpus.check_cancelled()).is_none()
            {
                break;
            }
            let is_match = is_name && self.subject.matches_by_name;
            let whole = (!is_match).then(|| Occurrence::at(source, span.start)).flatten();
            let occurrence = whole.unwrap_or_else(|| Occurrence::new(source, span));
            if filter.only_assignments && assigned_name(&occurrence).is_none() {
                continue;
            }
            let (role, kind) = occurrence.role();
            let is_value = self.only_calls && role == Role::Use;
            let pointer = is_value.then(|| pointer_assigned(self.resolver, &occurrence)).flatten();
            let is_wanted = !self.only_calls || role == Role::Call || pointer.is_some();
            if !is_wanted && !self.subject.is_constructor() || !self.subject.admits(&occurrence) {
                continue;
            }
            if role == Role::Call && self.subject.lacks_receiver(&occurrence) {
                continue;
            }
            let found =
                if is_match { Some(Match::direct(true)) } else { self.means_target(&occurrence) };
            let Some(Match { is_resolved, constructs, through }) = found else { continue };
            let role = if constructs { Role::Call } else { role };
            if self.only_calls && role != Role::Call && !(pointer.is_some() && is_resolved) {
                continue;
            }
            let is_variable =
                self.subject.matches_by_name || self.subject.sites.iter().any(is_variable);
            let effect = match follows_writes && is_variable && role == Role::Use {
                true => self.resolver.for_language(source.language()).effect(&occurrence, is_array),
                false => Effect::Read,
            };
            let role = match (is_resolved, effect) {
                (false, _) => Role::Unresolved,
                (_, Effect::Write) => Role::Write,
                _ => role,
            };
            let may_write = effect == Effect::MayWrite && is_resolved;
            if filter.roles.contains(&role) {
                count += 1;
            } else if is_resolved && !may_write {
                continue;
            }
            let through = through.and_then(|method| Some(cache.symbol(&method)?.qualified_name));
            let caller = if self.only_calls { source.function_at(span.start) } else { None };
            let caller = caller.and_then(|function| cache.symbol(&source.site(function)));
            let location = cache.location(source, occurrence.span);
            uses.push(Use {
                reference: Reference { location, role, kind },
                caller,
                through,
                pointer,
                may_write,
            });
        }
        uses
    }

    /// The definitions in `source` whose names are computed, and so are not written there.
    fn generated_in(&self, source: &Source<'a>, filter: Filter<'_>) -> Vec<Use> {
        let is_wanted = !self.only_calls && filter.roles.contains(&Role::Definition);
        let sites = self.subject.sites.iter().filter(|site| is_wanted && site.file == source.file);
        let generated =
            sites.filter(|site| source.slice(site.span) != &*site.name && !source.has(&site.name));
        let definition = |site: &Site| {
            let location = self.resolver.cache.location(source, site.span);
            Use::of(Reference { location, role: Role::Definition, kind: Some(site.kind) })
        };
        generated.map(definition).collect()
    }

    fn is_array(&self, site: &Site) -> bool {
        let source = may_be_pointer(site).then(|| self.resolver.cache.source_of(site)).flatten();
        source.is_some_and(|source| source.text().get(site.span.end as usize) == Some(&b'['))
    }

    /// `None` if `occurrence` does not mean the target.
    fn means_target(&self, occurrence: &Occurrence<'a>) -> Option<Match> {
        let language = occurrence.source.language();
        let is_related = |site: &Site| same_family(site.language, language);
        let is_native = self
            .subject
            .sites
            .iter()
            .any(|site| *site.name == *occurrence.name() && is_related(site));
        let has_other_name = |site: &Site| {
            has_variants(site)
                || site.span == occurrence.span
                || is_related(site)
                    && (has_summary(language) || site.name.eq_ignore_ascii_case(occurrence.name()))
        };
        (is_native || self.subject.sites.iter().any(has_other_name)).then_some(())?;
        let resolved = self.resolver.resolve(occurrence);
        let linker = &self.resolver.linker;
        let is_among = |wanted: &[Site], site: &Site| {
            wanted.iter().any(|wanted| linker.are_same(wanted, site))
        };
        let matches =
            resolved.sites.iter().filter(|site| is_among(&self.subject.sites, site)).count();
        let related = resolved.related.iter().find(|site| is_among(&self.subject.sites, site));
        let through = resolved.sites.iter().find(|site| is_among(&self.subject.overridden, site));
        match (resolved.certainty, related, through) {
            (Certainty::Guess, ..) => {
                (is_native || matches > 0 || related.is_some()).then(|| Match::direct(false))
            }
            (Certainty::External, ..) => (matches > 0).then(|| Match::direct(false)),
            _ if matches > 0 => Some(Match::direct(matches == resolved.sites.len())),
            (_, Some(related), _) => {
                let constructs = related.is_constructor();
                Some(Match {
                    is_resolved: !constructs || resolved.related.len() == 1,
                    constructs,
                    through: None,
                })
            }
            (certainty, _, Some(method)) => Some(Match {
                is_resolved: certainty == Certainty::Certain,
                constructs: false,
                through: Some(method.clone()),
            }),
            _ => None,
        }
    }

    /// Where a file has the variants in code, ascending, and whether each is the name itself.
    fn spans(&self, source: &Rc<Source<'_>>) -> Vec<(Span, bool)> {
        let is_function = !self.subject.matches_by_name
            && self.subject.sites.iter().any(|site| site.is_function());
        let ignores_case = source.language().ignores_case()
            || is_function && source.language().ignores_case_of_functions();
        let folded = ignores_case.then(|| source.text().to_ascii_lowercase());
        let mut spans = Vec::new();
        for Variant { text, .. } in &self.subject.variants {
            let is_name = *text == self.subject.name;
            let word = if folded.is_some() { text.to_ascii_lowercase() } else { text.clone() };
            let starts = find_words(folded.as_deref().unwrap_or(source.text()), &word);
            let written = starts.map(|start| Span::new(start, start + word.len()));
            // `jar` is no use in Lisp's `jar-fill`, nor `seal` in Ruby's `seal!`.
            let is_whole = |span: &Span| {
                !source.language().has_compound_names()
                    || Occurrence::at(source, span.start).is_none_or(|whole| whole.span == *span)
            };
            let in_code =
                written.filter(|span| source.is_name_in_code(span.start, text) && is_whole(span));
            // A macro or a rule may define a name that is not written out.
            let defined = source.named(text).map(|definition| definition.span);
            spans.extend(in_code.chain(defined).map(|span| (span, is_name)));
        }
        if self.subject.is_constructor() && has_summary(source.language()) {
            for keyword in DELEGATIONS {
                let is_call = |&at: &usize| {
                    source.text().get(at + keyword.len()) == Some(&b'(')
                        && source.region_at(at as u32).is_none()
                };
                let calls = find_words(source.text(), keyword).filter(is_call);
                spans.extend(calls.map(|at| (Span::new(at, at + keyword.len()), false)));
            }
        }
        spans.sort_by_key(|&(span, is_name)| (span.start, !is_name));
        spans.dedup_by_key(|(span, _)| span.start);
        spans
    }
}
