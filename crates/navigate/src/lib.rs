//! From a name to its definition, its uses and its relatives, from the index alone.
//!
//! Nothing here is computed while indexing: each question reads the few files that it needs.
//! Fronts make a [`Navigator`] for each request, and get plain data back.

mod answer;
mod buffers;
mod cache;
mod corpus;
mod find;
mod languages;
mod memo;
mod naming;
mod nearness;
mod occurrence;
mod places;
mod resolve;
mod roles;
mod site;
mod source;
mod text;

use bstr::ByteSlice;
use srcdex_engine::{Gaps, Index, Mention, Project, Result};

pub use self::answer::{
    Call, CallTree, Description, Hierarchy, Location, Position, Reference, References, Relative,
    Resolution, Role, Symbol, Target,
};
pub use self::buffers::Buffers;
use self::cache::FileCache;
use self::corpus::IndexCorpus;
use self::find::calls::CallFinder;
use self::find::definitions::resolution;
use self::find::describe::describe;
use self::find::hierarchy::HierarchyFinder;
use self::find::references::{Filter, ReferenceFinder};
use self::occurrence::Occurrence;
use self::resolve::{Name, Resolved, Resolver};

/// Answers questions about one state of an index. It caches what it reads, up to a bound.
pub struct Navigator<'a> {
    resolver: Resolver<'a>,
}

impl<'a> Navigator<'a> {
    /// Looks names up in all the projects that `index` sees.
    pub fn new(index: &'a Index) -> Navigator<'a> {
        let corpus = IndexCorpus::new(index);
        Navigator { resolver: Resolver::new(FileCache::new(&corpus, corpus.projects(), None)) }
    }

    /// Reads these unsaved texts in place of their files.
    pub fn with_buffers(self, buffers: &'a Buffers) -> Navigator<'a> {
        let FileCache { corpus, projects, .. } = &*self.resolver.cache;
        let cache = FileCache::new(&**corpus, projects.clone(), Some(buffers));
        Navigator { resolver: Resolver::new(cache) }
    }

    /// Looks names up only in these projects, which may be at some revision.
    pub fn within(self, projects: Vec<Project<'a>>) -> Navigator<'a> {
        let FileCache { corpus, buffers, .. } = &*self.resolver.cache;
        Navigator { resolver: Resolver::new(FileCache::new(&**corpus, projects, *buffers)) }
    }

    /// The definitions of a target, or its declaration where the index has none. The path in an
    /// include means the start of that file.
    pub fn definitions(&self, target: &Target<'a>, limit: usize) -> Result<Resolution<'a>> {
        self.resolver.evict();
        let linker = &self.resolver.linker;
        resolution(&self.resolver, target, limit, |site, from| linker.definitions_of(site, from))
    }

    /// The declarations of a target, or its definition where there is no other.
    pub fn declarations(&self, target: &Target<'a>, limit: usize) -> Result<Resolution<'a>> {
        self.resolver.evict();
        let linker = &self.resolver.linker;
        resolution(&self.resolver, target, limit, |site, _| {
            Resolved::of([linker.declaration_of(site)])
        })
    }

    /// The declaration and the comment of a symbol.
    pub fn describe(&self, symbol: &Symbol<'a>) -> Result<Description> {
        let (source, offset) = self.resolver.cache.offset_of(&symbol.location.position)?;
        // An empty mark means a whole file.
        let name = Occurrence::at(&source, offset)
            .filter(|name| !symbol.location.mark.is_empty() && name.span.start == offset);
        let site = name.map(|name| match source.definition_at(offset) {
            Some(definition) => source.site(definition),
            None => source.implied(name.span, symbol.kind, source.line_at(offset)),
        });
        let file = || Description { signature: symbol.name.clone(), documentation: None };
        self.resolver.cache.checked(site.map_or_else(file, |site| describe(&self.resolver, &site)))
    }

    /// The occurrences of a target, `limit` at most.
    pub fn references(&self, target: &Target<'a>, limit: usize) -> Result<References<'a>> {
        let mut references = Vec::new();
        let keep = |reference| references.push(reference);
        let answer = self.each_reference(target, &Role::ALL, limit, keep)?;
        references.sort_by_key(|reference| reference.role);
        Ok(References { references, ..answer })
    }

    /// Gives `visit` up to `limit` occurrences that have one of `roles`, and the unresolved ones
    /// between them, the nearest file first. None is kept, so the list in the answer is empty.
    pub fn each_reference(
        &self,
        target: &Target<'a>,
        roles: &[Role],
        limit: usize,
        mut visit: impl FnMut(Reference<'a>) + Send,
    ) -> Result<References<'a>> {
        let finder = ReferenceFinder::new(&self.resolver, target)?;
        let filter = Filter { only_calls: false, roles, limit };
        let unread_files = finder.run(filter, |usage| visit(usage.reference))?;
        let name = finder.name.to_str_lossy().into_owned();
        let answer =
            References { name, symbol: finder.symbol(), references: Vec::new(), unread_files };
        self.resolver.cache.checked(answer)
    }

    /// What is missing from the index, and might affect an answer about `target`. A front must
    /// report it with that answer.
    pub fn gaps(&self, target: &Target<'a>) -> Result<Gaps> {
        let cache = &self.resolver.cache;
        let (source, offset) = match target {
            Target::Name(name) => return cache.corpus.gaps(&cache.projects, name),
            Target::Position(position) => cache.offset_of(position)?,
        };
        let occurrence = Occurrence::at(&source, offset);
        let name = occurrence.as_ref().map(Occurrence::name).unwrap_or_default();
        cache.corpus.gaps(&cache.projects, &name.to_str_lossy())
    }

    /// The functions that call a target, to `depth` levels and about `limit` calls in all.
    pub fn callers(&self, target: &Target<'a>, depth: usize, limit: usize) -> Result<CallTree<'a>> {
        CallFinder { resolver: &self.resolver }.tree(target, depth, limit, CallFinder::callers)
    }

    /// The functions that a target calls, to `depth` levels and about `limit` calls in all.
    pub fn callees(&self, target: &Target<'a>, depth: usize, limit: usize) -> Result<CallTree<'a>> {
        CallFinder { resolver: &self.resolver }.tree(target, depth, limit, CallFinder::callees)
    }

    /// A type's bases and derived types, or what a method overrides and is overridden by.
    pub fn hierarchy(&self, target: &Target<'a>, limit: usize) -> Result<Hierarchy<'a>> {
        HierarchyFinder { resolver: &self.resolver, limit }.run(target)
    }

    /// Every definition and declaration of a file, in the order of its text.
    pub fn outline(&self, project: Project<'a>, path: &[u8]) -> Result<Vec<Symbol<'a>>> {
        let cache = &self.resolver.cache;
        let start = Position { project, path: path.to_vec(), line: 1, column: 1 };
        let (source, _) = cache.offset_of(&start)?;
        let sites = source.definitions().iter().map(|definition| source.site(definition));
        cache.checked(sites.filter_map(|site| cache.symbol(&site)).collect())
    }

    /// The definitions, except for locals, whose names start with `prefix` in any case, and whether
    /// there are more than `limit`. Exact matches come first.
    pub fn symbols(&self, prefix: &str, limit: usize) -> Result<(Vec<Symbol<'a>>, bool)> {
        let cache = &self.resolver.cache;
        let typed = Name::new(prefix);
        let completions = cache.corpus.complete(typed.last, limit)?;
        let words = completions.words.iter().map(|(word, _)| word.as_str());
        let mut words: Vec<&str> = words.filter(|&word| word != typed.last).collect();
        words.sort_by_key(|word| word.len());
        let mut sites = Vec::new();
        let mut is_cut = completions.is_partial || completions.words.len() >= limit;
        for last in [typed.last].into_iter().chain(words) {
            let name = Name { whole: last, qualifiers: typed.qualifiers.clone(), last };
            let named = name.sites(cache, Mention::Shared, limit - sites.len());
            sites.extend(named.sites.into_iter().filter(|site| !site.kind.is_declaration()));
            is_cut |= named.is_cut || sites.len() > limit;
            if sites.len() >= limit {
                break;
            }
        }
        let symbols = sites.iter().take(limit).filter_map(|site| cache.symbol(site)).collect();
        cache.checked((symbols, is_cut))
    }
}
