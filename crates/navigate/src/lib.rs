//! From a name to its definition, its uses and its relatives, from the index alone.
//!
//! Nothing here is computed while indexing: each question reads the few files that it needs.
//! The service makes a [`Navigator`] for each request.

mod buffers;
mod cache;
mod corpus;
mod find;
mod frames;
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
use srcdex_api::navigation::{
    BuildStep, CallTree, Description, Direction, Frame, Hierarchy, Position, Reference,
    ReferenceSummary, Resolution, Role, Symbol, Symbols, UseFilter,
};
use srcdex_api::{Caveats, ProjectPath, Sink};
use srcdex_reader::{Index, Project, Result};
use srcdex_search::Mention;

pub use self::buffers::Buffers;
use self::cache::FileCache;
use self::corpus::Corpus;
pub use self::corpus::{Found, Lookup, PeerCache, Peers};
use self::find::calls::CallFinder;
use self::find::definitions::resolution;
use self::find::describe::describe;
use self::find::hierarchy::HierarchyFinder;
use self::find::references::{Filter, ReferenceFinder};
use self::occurrence::Occurrence;
use self::resolve::{Name, Resolved, Resolver};

/// What a question is about.
#[derive(Clone)]
pub enum Target {
    /// Whatever has this name, which may be qualified with `::` or `.`.
    Name(String),
    /// The one symbol that the name at this position stands for.
    Position(Position),
}

impl Target {
    /// The symbol itself: by its position, unless its name is not written there.
    fn of(symbol: &Symbol) -> Target {
        match symbol.is_generated() {
            true => Target::Name(symbol.qualified_name.clone()),
            false => Target::Position(symbol.location.position.clone()),
        }
    }
}

/// Answers questions about one state of an index. It caches what it reads, up to a bound.
pub struct Navigator<'a> {
    resolver: Resolver<'a>,
}

impl<'a> Navigator<'a> {
    /// Looks names up in `projects`, which are at `revision`, and in `peers`.
    /// `buffers` take the place of their files.
    pub fn new(
        index: &'a Index,
        projects: Vec<Project<'a>>,
        revision: Option<&'a str>,
        peers: &'a PeerCache<'a>,
        buffers: &'a Buffers,
    ) -> Navigator<'a> {
        let corpus = Corpus::new(index, projects, revision, peers);
        Navigator { resolver: Resolver::new(FileCache::new(corpus, buffers)) }
    }

    /// The definitions of a target, or its declaration where the index has none. The path in an
    /// include means the start of that file.
    pub fn definitions(&self, target: &Target, limit: usize) -> Result<Resolution> {
        self.resolver.evict();
        let linker = &self.resolver.linker;
        resolution(&self.resolver, target, limit, |site, from| linker.definitions_of(site, from))
    }

    /// The declarations of a target, or its definition where there is no other.
    pub fn declarations(&self, target: &Target, limit: usize) -> Result<Resolution> {
        self.resolver.evict();
        let linker = &self.resolver.linker;
        resolution(&self.resolver, target, limit, |site, _| {
            Resolved::of([linker.declaration_of(site)])
        })
    }

    /// The declaration and the comment of a symbol.
    pub fn describe(&self, symbol: &Symbol) -> Result<Description> {
        let (source, offset) = self.resolver.cache.offset_of(&symbol.location.position)?;
        // An empty mark means a whole file.
        let name = Occurrence::at(&source, offset)
            .filter(|name| !symbol.location.mark.is_empty() && name.span.start == offset);
        let site = name.map(|name| match source.definition_at(offset) {
            Some(definition) => source.site(definition),
            None => source.implied(name.span, symbol.kind, source.line_at(offset)),
        });
        let is_record = symbol.is_generated() && symbol.kind == srcdex_syntax::Kind::Def;
        let site = site.map(|site| {
            if is_record { resolve::tablegen::renamed(&site, symbol.name.as_bytes()) } else { site }
        });
        let file = || Description { signature: symbol.name.clone(), documentation: None };
        self.resolver.cache.checked(site.map_or_else(file, |site| describe(&self.resolver, &site)))
    }

    /// Gives `sink` up to `limit` occurrences that have one of `roles`, and the unresolved ones
    /// between them, the nearest file first.
    pub fn references(
        &self,
        target: &Target,
        files: &UseFilter,
        roles: &[Role],
        limit: usize,
        sink: Sink<'_, Reference>,
    ) -> Result<ReferenceSummary> {
        let finder = ReferenceFinder::new(&self.resolver, target, false)?;
        let filter = Filter::new(files, roles, limit);
        let mut is_wanted = true;
        let mut possible_writes = 0;
        let unread_files = finder.run(filter, |usage| {
            possible_writes += usize::from(usage.may_write);
            let is_listed = !usage.may_write || roles.contains(&usage.reference.role);
            is_wanted = is_wanted && (!is_listed || sink(usage.reference).is_continue());
        })?;
        let name = finder.subject.name.to_str_lossy().into_owned();
        let symbol = finder.symbol();
        self.resolver.cache.checked(ReferenceSummary {
            name,
            symbol,
            unread_files,
            possible_writes,
            ..Default::default()
        })
    }

    /// What is missing from the index, and might affect an answer about `target`. A front must
    /// report it with that answer.
    pub fn caveats(&self, target: &Target) -> Result<Caveats> {
        let cache = &self.resolver.cache;
        let (source, offset) = match target {
            Target::Name(name) => return cache.corpus.caveats(name),
            Target::Position(position) => cache.offset_of(position)?,
        };
        let occurrence = Occurrence::at(&source, offset);
        let name = occurrence.as_ref().map(Occurrence::name).unwrap_or_default();
        cache.corpus.caveats(&name.to_str_lossy())
    }

    /// The callers or callees of a target, to `depth` levels and about `limit` calls in all.
    pub fn calls(
        &self,
        target: &Target,
        files: &UseFilter,
        direction: Direction,
        depth: usize,
        limit: usize,
    ) -> Result<CallTree> {
        let finder = CallFinder { resolver: &self.resolver, files };
        match direction {
            Direction::Callers => finder.tree(target, depth, limit, CallFinder::callers),
            Direction::Callees => finder.tree(target, depth, limit, CallFinder::callees),
        }
    }

    /// Up to `limit` of the shortest chains of calls from one function to another.
    pub fn call_paths(&self, from: &Target, to: &Target, limit: usize) -> Result<CallTree> {
        find::paths::shortest(&self.resolver, from, to, limit)
    }

    /// The frames of a stack trace, each with its source if the index has that.
    pub fn trace(&self, text: &str) -> Result<Vec<Frame>> {
        find::trace::frames(&self.resolver, text)
    }

    /// The function that `text` names as a frame does: mangled, or with an offset or arguments.
    pub fn function_of_frame(&self, text: &str) -> Option<Target> {
        let parts = frames::is_decorated(text).then(|| frames::function_name(text))?;
        if parts.join(".") == text.trim_end_matches("()") {
            return None;
        }
        let sites = find::trace::functions_named(&self.resolver, &parts);
        Some(Target::Name(self.resolver.cache.symbol(sites.first()?)?.qualified_name))
    }

    /// The lines of makefiles that build a file.
    pub fn build_steps(&self, file: &ProjectPath) -> Result<Vec<BuildStep>> {
        find::builds::steps(&self.resolver.cache, file)
    }

    /// A type's bases and derived types, or what a method overrides and is overridden by.
    pub fn hierarchy(&self, target: &Target, limit: usize) -> Result<Hierarchy> {
        HierarchyFinder { resolver: &self.resolver, limit }.run(target)
    }

    /// Every definition and declaration of a file, in the order of its text.
    pub fn outline(&self, file: &ProjectPath) -> Result<Vec<Symbol>> {
        let cache = &self.resolver.cache;
        let start = Position { file: file.clone(), line: 1, column: 1 };
        let (source, _) = cache.offset_of(&start)?;
        let sites = source.definitions().iter().map(|definition| source.site(definition));
        cache.checked(sites.filter_map(|site| cache.symbol(&site)).collect())
    }

    /// The definitions, except for locals, whose names have the characters of `text` in order and
    /// in any case. The closest matches come first.
    pub fn symbols(&self, text: &str, limit: usize) -> Result<Symbols> {
        let cache = &self.resolver.cache;
        let typed = Name::new(text);
        let completions = cache.corpus.names_like(typed.last, limit)?;
        let words = completions.words.iter().map(|(word, _)| word.as_str());
        let words = words.filter(|&word| word != typed.last);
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
        cache.checked(Symbols { symbols, is_cut, ..Symbols::default() })
    }
}
