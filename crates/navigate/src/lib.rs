//! From a name to its definition, its uses and its relatives, from the index alone.
//!
//! Nothing here is worked out while indexing: each question reads the few files that bear on it.
//! Fronts make a [`Navigator`] for each request, and get plain data back.

mod answer;
mod buffers;
mod cache;
mod calls;
mod corpus;
mod cpp;
mod cross_language;
mod definitions;
mod describe;
mod file_check;
mod hierarchy;
mod languages;
mod linker;
mod low_level;
mod mainstream;
mod names;
mod naming;
mod nearness;
mod places;
mod references;
mod resolver;
mod roles;
mod source;

use bstr::ByteSlice;
use srcdex_engine::{Gaps, Index, Mention, Project, Result};

pub use self::answer::{
    Call, CallTree, Description, Hierarchy, Location, Position, Reference, References, Relative,
    Resolution, Role, Symbol, Target,
};
pub use self::buffers::Buffers;
use self::cache::FileCache;
use self::corpus::IndexCorpus;
use self::names::Name;
use self::references::Wanted;
use self::resolver::{Occurrence, Resolver};

/// Answers questions about one state of an index. It keeps what it reads, up to a bound.
pub struct Navigator<'a>(Resolver<'a>);

impl<'a> Navigator<'a> {
    /// Looks names up in all the projects that `index` sees.
    pub fn new(index: &'a Index) -> Navigator<'a> {
        let corpus = IndexCorpus::new(index);
        let projects = corpus.projects();
        Navigator(Resolver::new(FileCache::new(Box::new(corpus), projects, None)))
    }

    /// Reads these unsaved texts in place of their files.
    pub fn with_buffers(self, buffers: &'a Buffers) -> Navigator<'a> {
        let FileCache { corpus, projects, .. } = self.0.cache;
        Navigator(Resolver::new(FileCache::new(corpus, projects, Some(buffers))))
    }

    /// Looks names up only in these projects, which may be at some revision.
    pub fn within(self, projects: Vec<Project<'a>>) -> Navigator<'a> {
        let FileCache { corpus, buffers, .. } = self.0.cache;
        Navigator(Resolver::new(FileCache::new(corpus, projects, buffers)))
    }

    /// The definitions of a target, or its declaration where the index has none. The path in an
    /// include stands for the start of its file.
    pub fn definitions(&self, target: &Target<'a>, limit: usize) -> Result<Resolution<'a>> {
        self.0.evict();
        self.0.resolution(target, limit, Resolver::definitions_of)
    }

    /// The declarations of a target, or its definition where there is no other.
    pub fn declarations(&self, target: &Target<'a>, limit: usize) -> Result<Resolution<'a>> {
        self.0.evict();
        self.0.resolution(target, limit, |resolver, site, _| resolver.declarations_of(site))
    }

    /// The declaration and the comment of a symbol.
    pub fn describe(&self, symbol: &Symbol<'a>) -> Result<Description> {
        let (source, offset) = self.0.offset_of(&symbol.location.position)?;
        let occurrence = Occurrence::at(&source, offset)
            .filter(|name| !symbol.location.mark.is_empty() && name.span.start == offset);
        let site = occurrence.map(|name| match source.definition_at(offset) {
            Some(definition) => source.site(definition),
            None => source.implied(name.span, symbol.kind, source.line_at(offset)),
        });
        let file = || Description { signature: symbol.name.clone(), documentation: None };
        self.0.cache.checked(site.map_or_else(file, |site| self.0.describe(&site)))
    }

    /// The occurrences of a target, `limit` at most.
    pub fn references(&self, target: &Target<'a>, limit: usize) -> Result<References<'a>> {
        let mut references = Vec::new();
        let answer =
            self.each_reference(target, &Role::ALL, limit, |reference| references.push(reference))?;
        references.sort_by_key(|reference| reference.role);
        Ok(References { references, ..answer })
    }

    /// Gives `visit` up to `limit` occurrences that have one of `roles`, and the unresolved ones
    /// between them, the nearest file first. None is kept, so the answer's own list is empty.
    pub fn each_reference(
        &self,
        target: &Target<'a>,
        roles: &[Role],
        limit: usize,
        mut visit: impl FnMut(Reference<'a>) + Send,
    ) -> Result<References<'a>> {
        let resolver = &self.0;
        let subject = resolver.subject(target)?;
        let wanted = Wanted { only_calls: false, roles, limit };
        let unread_files =
            resolver.uses(target, &subject, wanted, |usage| visit(usage.reference))?;
        let defined = subject.only().map(|site| resolver.definitions_of(site, site.file).sites);
        let symbol = defined.and_then(|sites| resolver.symbol(sites.first()?));
        let name = subject.name.to_str_lossy().into_owned();
        resolver.cache.checked(References { name, symbol, references: Vec::new(), unread_files })
    }

    /// What is missing from the index, and might bear on an answer about `target`. A front must
    /// report it with that answer.
    pub fn gaps(&self, target: &Target<'a>) -> Result<Gaps> {
        let name = match target {
            Target::Name(name) => name.clone(),
            Target::Position(position) => {
                let (source, offset) = self.0.offset_of(position)?;
                let occurrence = Occurrence::at(&source, offset);
                occurrence
                    .map(|occurrence| occurrence.name().to_str_lossy().into_owned())
                    .unwrap_or_default()
            }
        };
        self.0.cache.corpus.gaps(&self.0.cache.projects, &name)
    }

    /// The functions that call a target, to `depth` levels and about `limit` calls in all.
    pub fn callers(&self, target: &Target<'a>, depth: usize, limit: usize) -> Result<CallTree<'a>> {
        self.0.call_tree(target, (depth, limit), |target, limit| self.0.callers(target, limit))
    }

    /// The functions that a target calls, likewise.
    pub fn callees(&self, target: &Target<'a>, depth: usize, limit: usize) -> Result<CallTree<'a>> {
        self.0.call_tree(target, (depth, limit), |target, limit| self.0.callees(target, limit))
    }

    /// A type's bases and derived types, or what a method overrides and is overridden by.
    pub fn hierarchy(&self, target: &Target<'a>, limit: usize) -> Result<Hierarchy<'a>> {
        self.0.hierarchy(target, limit)
    }

    /// Every definition and declaration of a file, in the order of its text.
    pub fn outline(&self, project: Project<'a>, path: &[u8]) -> Result<Vec<Symbol<'a>>> {
        let start = Position { project, path: path.to_vec(), line: 1, column: 1 };
        let (source, _) = self.0.offset_of(&start)?;
        let symbols = source
            .definitions()
            .iter()
            .filter_map(|definition| self.0.symbol(&source.site(definition)));
        self.0.cache.checked(symbols.collect())
    }

    /// The definitions, but for locals, whose names start with `prefix` in any case, and whether
    /// there are more than `limit`. Those with just that name come first.
    pub fn symbols(&self, prefix: &str, limit: usize) -> Result<(Vec<Symbol<'a>>, bool)> {
        let resolver = &self.0;
        let typed = Name::new(prefix);
        let completions = resolver.cache.corpus.complete(typed.last, limit)?;
        let mut words: Vec<&str> = completions
            .words
            .iter()
            .map(|(word, _)| &word[..])
            .filter(|word| *word != typed.last)
            .collect();
        words.sort_by_key(|word| word.len());
        let mut sites = Vec::new();
        let mut is_cut = completions.is_partial || completions.words.len() >= limit;
        for last in [typed.last].into_iter().chain(words) {
            let name = Name { whole: last, qualifiers: typed.qualifiers.clone(), last };
            let named = resolver.sites_named(&name, Mention::Shared, limit - sites.len());
            sites.extend(named.sites.into_iter().filter(|site| !site.kind.is_declaration()));
            is_cut |= named.is_cut || sites.len() > limit;
            if sites.len() >= limit {
                break;
            }
        }
        let symbols = sites.iter().take(limit).filter_map(|site| resolver.symbol(site)).collect();
        resolver.cache.checked((symbols, is_cut))
    }
}
