//! Finding the occurrences of a name, and keeping those that mean one symbol.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bstr::ByteSlice;
use foldhash::HashSet;
use parking_lot::Mutex;
use srcdex_engine::{Mention, Project, Result};
use srcdex_syntax::{Kind, Span};

use crate::cache::FileCache;
use crate::cross_language::{Variant, variants_of};
use crate::languages::{is_header, same_family};
use crate::names::Name;
use crate::resolver::{Certainty, Occurrence, Resolver, find_words};
use crate::source::{FileNumber, Site, Source};
use crate::{Reference, Role, Symbol, Target};

/// Fewer files than this are not worth another thread, which has to read for itself what they share.
const MIN_FILES_PER_THREAD: usize = 48;
/// The most symbols that a qualified name narrows to.
const MAX_SYMBOLS: usize = 64;

/// What is looked for.
#[derive(Default)]
pub(crate) struct Subject {
    pub name: Vec<u8>,
    /// The symbols that are meant. None, for whatever has the name.
    pub sites: Vec<Site>,
    /// Whether the name alone is enough, and `sites` decide only for the other spellings.
    takes_namesakes: bool,
    variants: Vec<Variant>,
}

impl Subject {
    /// Its symbol, if it was narrowed to just one.
    pub fn only(&self) -> Option<&Site> {
        self.sites.first().filter(|_| self.sites.len() == 1 && !self.takes_namesakes)
    }
}

/// A reference, with what a call tree needs.
pub(crate) struct Use<'a> {
    pub reference: Reference<'a>,
    /// For a call: the function that it stands in.
    pub caller: Option<Symbol<'a>>,
}

/// Which uses are wanted, and how many at most.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'r> {
    pub only_calls: bool,
    /// The roles that count against the limit. Unresolved uses are given whether or not they do.
    pub roles: &'r [Role],
    pub limit: usize,
}

/// Hands the uses of each file on in the order of the files, up to the limit.
struct InOrder<'a, 'r, Visit> {
    wanted: Wanted<'r>,
    visit: Visit,
    /// The files that were read before their turn, by their number.
    waiting: BTreeMap<usize, Vec<Use<'a>>>,
    /// How many files were handed on whole.
    complete: usize,
    is_cut: bool,
}

impl<'a, Visit: FnMut(Use<'a>)> InOrder<'a, '_, Visit> {
    fn add(&mut self, number: usize, uses: Vec<Use<'a>>) {
        self.waiting.insert(number, uses);
        while !self.is_cut
            && let Some(uses) = self.waiting.remove(&self.complete)
        {
            for usage in uses {
                let counts = self.wanted.roles.contains(&usage.reference.role);
                if counts && self.wanted.limit == 0 {
                    self.is_cut = true;
                    return;
                }
                self.wanted.limit -= usize::from(counts);
                (self.visit)(usage);
            }
            self.complete += 1;
        }
    }
}

impl<'a> Resolver<'a> {
    pub fn subject(&self, target: &Target<'a>) -> Result<Subject> {
        let (name, resolved, takes_namesakes) = match target {
            Target::Position(position) => {
                let (source, offset) = self.offset_of(position)?;
                let Some(occurrence) = Occurrence::at(&source, offset) else {
                    return Ok(Subject::default());
                };
                let resolved = self.resolve(&occurrence);
                let is_guess = resolved.certainty < Certainty::Ambiguous;
                (
                    occurrence.name().to_vec(),
                    if is_guess { Default::default() } else { resolved },
                    is_guess,
                )
            }
            Target::Name(typed) => {
                let name = Name::new(typed);
                let mut resolved = self.named(&name, MAX_SYMBOLS);
                let is_own = |site: &Site| *site.name == *name.whole.as_bytes();
                let is_plain = name.qualifiers.is_empty() || resolved.sites.iter().any(is_own);
                if is_plain {
                    resolved.sites.retain(|site| variants_of(site).is_some());
                } else if resolved.sites.is_empty() {
                    return Ok(Subject { name: name.whole.into(), ..Subject::default() });
                }
                (if is_plain { name.whole } else { name.last }.into(), resolved, is_plain)
            }
        };
        let plain = |text: &[u8]| Variant { text: text.to_vec(), is_dotted: false };
        let mut variants: Vec<Variant> =
            takes_namesakes.then(|| plain(&name)).into_iter().collect();
        for site in &resolved.sites {
            variants.extend(
                [plain(&site.name)].into_iter().chain(variants_of(site).into_iter().flatten()),
            );
        }
        let mut seen = HashSet::default();
        variants.retain(|variant| !variant.text.is_empty() && seen.insert(variant.text.clone()));
        Ok(Subject { name, sites: resolved.sites, takes_namesakes, variants })
    }

    /// The files that may have `subject`: its own, then the nearest to those.
    fn files_of(&self, subject: &Subject) -> Vec<FileNumber> {
        let cache = &self.cache;
        let is_confined = |site: &Site| {
            let in_function =
                site.container.as_ref().is_some_and(|container| container.kind.opens_scope());
            let is_exported = site.kind == Kind::Label && site.language.name() == "asm";
            (site.kind.is_local() || in_function) && !is_exported
                || !is_header(cache.path(site.file)) && self.is_file_private(site)
        };
        let mut files: Vec<FileNumber> = subject.sites.iter().map(|site| site.file).collect();
        if subject.takes_namesakes || !subject.sites.iter().all(is_confined) {
            let holding = |variant: &Variant| match variant.is_dotted {
                true => cache.holding(
                    &variant
                        .text
                        .split_str(".")
                        .filter(|part| !part.first().is_some_and(u8::is_ascii_digit))
                        .collect::<Vec<_>>(),
                    Mention::Used,
                ),
                false => cache.holding(&[&variant.text], Mention::Used),
            };
            let candidates: Vec<_> = subject.variants.iter().flat_map(holding).collect();
            let viewpoint = files
                .first()
                .filter(|_| !subject.takes_namesakes)
                .map(|&file| self.nearness.viewpoint(cache, file));
            let mut ranked: Vec<_> = (candidates.iter())
                .map(|candidate| {
                    (
                        (
                            !candidate.defines,
                            !candidate.is_source,
                            viewpoint
                                .as_ref()
                                .map(|from| from.distance(cache, candidate.file, true).shared),
                        ),
                        candidate.file,
                    )
                })
                .collect();
            ranked.sort_by_key(|(rank, _)| *rank);
            files.extend(ranked.into_iter().map(|(_, file)| file));
        }
        let mut seen = HashSet::default();
        files.retain(|&file| seen.insert(file));
        files
    }

    /// Gives `visit` the uses of `target`, file by file and on any thread. Returns how many files
    /// the limit left unread, or read only in part.
    pub fn uses(
        &self,
        target: &Target<'a>,
        subject: &Subject,
        wanted: Wanted<'_>,
        visit: impl FnMut(Use<'a>) + Send,
    ) -> Result<usize> {
        let cache = &self.cache;
        let place = |file| (cache.entry(file).project, cache.path(file));
        let files: Vec<(Project<'a>, &[u8])> =
            self.files_of(subject).into_iter().map(place).collect();
        let next = AtomicUsize::new(0);
        let count = AtomicUsize::new(0);
        let in_order =
            InOrder { wanted, visit, waiting: BTreeMap::new(), complete: 0, is_cut: false };
        let in_order = Mutex::new(in_order);
        let work = |resolver: &Resolver<'a>, subject: &Subject| {
            while count.load(Relaxed) < wanted.limit {
                let number = next.fetch_add(1, Relaxed);
                let Some(&(project, path)) = files.get(number) else { break };
                let uses_in = |source: &Rc<Source<'a>>| resolver.uses_in(source, subject, wanted);
                let file = resolver.cache.find(project, path);
                let uses =
                    file.and_then(|file| resolver.cache.scan(file, uses_in)).unwrap_or_default();
                let counted =
                    uses.iter().filter(|usage| wanted.roles.contains(&usage.reference.role));
                count.fetch_add(counted.count(), Relaxed);
                let uses = resolver.cache.checked(uses)?;
                in_order.lock().add(number, uses);
                resolver.evict();
            }
            Result::Ok(())
        };
        let corpus = &*cache.corpus;
        let projects = &cache.projects;
        let buffers = cache.buffers;
        let help = || {
            let resolver = Resolver::new(FileCache::new(corpus.fork(), projects.clone(), buffers));
            work(&resolver, &resolver.subject(target)?)
        };
        std::thread::scope(|scope| {
            let threads = 1..corpus.max_threads().min(1 + files.len() / MIN_FILES_PER_THREAD);
            // A thread that the system refuses leaves its share to the others.
            let helpers: Vec<_> = threads
                .filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, help).ok())
                .collect();
            work(self, subject)?;
            helpers.into_iter().try_for_each(|helper| {
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        Ok(files.len() - in_order.into_inner().complete)
    }

    fn uses_in(
        &self,
        source: &Rc<Source<'a>>,
        subject: &Subject,
        wanted: Wanted<'_>,
    ) -> Vec<Use<'a>> {
        let mut uses = Vec::new();
        let mut counted = 0;
        for (span, is_name) in spans(source, subject) {
            // One over the limit tells that there are more.
            if counted > wanted.limit
                || self.cache.ok_or_record(self.cache.corpus.check_cancelled()).is_none()
            {
                break;
            }
            let is_taken = is_name && subject.takes_namesakes;
            let whole = (!is_taken).then(|| Occurrence::at(source, span.start)).flatten();
            let occurrence = whole.unwrap_or_else(|| Occurrence { source: source.clone(), span });
            let (role, kind) = occurrence.role();
            if wanted.only_calls && role != Role::Call {
                continue;
            }
            let Some(is_resolved) =
                (if is_taken { Some(true) } else { self.means(&occurrence, subject) })
            else {
                continue;
            };
            let role = if is_resolved { role } else { Role::Unresolved };
            if wanted.roles.contains(&role) {
                counted += 1;
            } else if is_resolved {
                continue;
            }
            let caller = source.function_at(span.start).filter(|_| wanted.only_calls);
            uses.push(Use {
                caller: caller.and_then(|function| self.symbol(&source.site(function))),
                reference: Reference {
                    location: self.location(source, occurrence.span),
                    role,
                    kind,
                },
            });
        }
        uses
    }

    /// Whether `occurrence` surely means `subject`. `None` if it means something else.
    fn means(&self, occurrence: &Occurrence<'a>, subject: &Subject) -> Option<bool> {
        let language = occurrence.source.language();
        let can_name =
            |site: &Site| same_family(site.language, language) && *site.name == *occurrence.name();
        let is_native = subject.sites.iter().any(can_name);
        let is_crossing = || {
            subject
                .sites
                .iter()
                .any(|site| variants_of(site).is_some() || site.span == occurrence.span)
        };
        (is_native || is_crossing()).then_some(())?;
        let resolved = self.resolve(occurrence);
        let is_meant = |site: &Site| subject.sites.iter().any(|wanted| self.are_same(wanted, site));
        let meant = resolved.sites.iter().filter(|site| is_meant(site)).count();
        match resolved.certainty {
            Certainty::Guess => (is_native || meant > 0).then_some(false),
            Certainty::External => (meant > 0).then_some(false),
            _ => (meant > 0).then_some(meant == resolved.sites.len()),
        }
    }
}

/// Where a text has the spellings of `subject` in code, ascending, and whether each is its name.
fn spans(source: &Source<'_>, subject: &Subject) -> Vec<(Span, bool)> {
    let folded = source.language().ignores_case().then(|| source.text().to_ascii_lowercase());
    let mut spans = Vec::new();
    for Variant { text, .. } in &subject.variants {
        let is_name = *text == subject.name;
        let word = if folded.is_some() { text.to_ascii_lowercase() } else { text.clone() };
        let starts = find_words(folded.as_deref().unwrap_or(source.text()), &word);
        let written = starts.map(|start| Span::new(start, start + word.len()));
        let is_reference =
            |span: &Span| source.region_at(span.start).is_none() && source.language().is_name(text);
        // A macro or a rule may define a name that is not written out.
        let defined = source.named(text).map(|definition| definition.span);
        spans.extend(written.filter(is_reference).chain(defined).map(|span| (span, is_name)));
    }
    spans.sort_by_key(|&(span, is_name)| (span.start, !is_name));
    spans.dedup_by_key(|(span, _)| span.start);
    spans
}
