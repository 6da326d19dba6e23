//! Names at the level of files and namespaces, among those that a file can see.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashSet;
use srcdex_search::Mention;
use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind, Span};

use super::CppResolver;
use super::code::Code;
use super::conditions::is_unusual;
use super::lookup::{Lookup, Want};
use super::scopes::full_name;
use crate::languages::is_record;
use crate::nearness::{Distance, Reach};
use crate::site::Site;
use crate::source::Source;

/// `using namespace a::b;` or `using a::name;`
pub(super) struct Using {
    /// The offsets where it applies.
    scope: Range<u32>,
    /// The offset of its last word.
    last: u32,
    /// For `using namespace`: the namespace as it is written.
    namespace: Option<String>,
}

/// A site that is visible in one of the namespaces that are searched.
struct Match {
    /// The position of that namespace, from the innermost.
    level: usize,
    distance: Distance,
    site: Site,
}

/// A namespace that is searched.
struct Opened<'s> {
    name: &'s str,
    /// Whether the name is as a directive wrote it, and so may lack outer namespaces.
    is_relative: bool,
}

/// `a` for `a::b`, and the empty name for `a`.
fn outer_namespace(name: &str) -> Option<&str> {
    (!name.is_empty()).then(|| name.rsplit_once("::").map_or("", |(outer, _)| outer))
}

/// The position among `opened` of the namespace that `site` can be named from.
fn level_of(site: &Site, opened: &[Opened<'_>]) -> Option<usize> {
    let is_member = site.kind == Kind::Member;
    let kind = site.container_kind();
    if is_member && kind != Some(Kind::Class) || site.kind.is_local() || !site.is_c_family() {
        return None;
    }
    // In C, a type or an enumerator that is defined inside a struct is global.
    let is_global = !site.is_cpp() && kind.is_some_and(is_record) && !is_member;
    let container = if is_global { None } else { site.container.as_ref() };
    let name = container.map_or("", |container| &container.name);
    let position = |name: &str| {
        opened.iter().position(|namespace| match name.strip_suffix(namespace.name) {
            Some(outer) => outer.is_empty() || namespace.is_relative && outer.ends_with("::"),
            None => false,
        })
    };
    let is_in_enum = kind == Some(Kind::Enum);
    position(name).or_else(|| if is_in_enum { position(outer_namespace(name)?) } else { None })
}

impl<'a> CppResolver<'a> {
    /// The word at `at`, in `namespace`, those around it, and those that `using` opens.
    pub(super) fn in_open_namespaces(
        &self,
        code: &Code<'a>,
        at: usize,
        want: Want,
        namespace: &str,
    ) -> Lookup<'a> {
        let name = code.word(at);
        let whole = Code::whole(code.source.clone());
        let usings = self.memos.usings.get_or_insert_with(code.source.file, || usings(&whole));
        let offset = code.offset(at);
        let active = usings.iter().rev().filter(|using| using.scope.contains(&offset));
        let declarations = active.clone().filter(|using| using.namespace.is_none());
        let words = declarations.map(|using| whole.index_at(using.last));
        let words = words.filter(|&word| whole.word(word) == name);
        Lookup::of(words.flat_map(|word| self.lookup(&whole, word, want).entities)).or_else(|| {
            let around = std::iter::successors(Some(namespace), |name| outer_namespace(name));
            let mut opened: Vec<_> =
                around.map(|name| Opened { name, is_relative: false }).collect();
            let used = active.filter_map(|using| using.namespace.as_deref());
            opened.extend(used.map(|name| Opened { name, is_relative: true }));
            self.visible(code, name, want, &opened)
        })
    }

    /// The word at `at`, in the namespace with exactly the qualified name `name`.
    pub(super) fn in_namespace(
        &self,
        code: &Code<'a>,
        at: usize,
        want: Want,
        name: &str,
    ) -> Lookup<'a> {
        self.visible(code, code.word(at), want, &[Opened { name, is_relative: false }])
    }

    /// The word at `at`, in the namespace that `site` opens or is an alias of.
    pub(super) fn in_namespace_at(
        &self,
        code: &Code<'a>,
        at: usize,
        want: Want,
        site: &Site,
    ) -> Lookup<'a> {
        self.in_namespace(code, at, want, &full_name(site)).or_else(|| {
            let Some(home) = self.code_of(site, None) else { return Lookup::default() };
            let next = home.index_at(site.span.end);
            let aliased = if home.tag(next) == Tag::Assign { home.path(next + 1) } else { None };
            let Some(aliased) = aliased else { return self.listed(&home, site, code.word(at)) };
            let target = self.lookup(&home, aliased.last, Want::Scope);
            self.recurse(|| match target.entities.first().filter(|target| target.site != *site) {
                Some(target) => self.in_namespace_at(code, at, want, &target.site),
                None => Lookup::default(),
            })
        })
    }

    fn visible(&self, code: &Code<'a>, name: &[u8], want: Want, opened: &[Opened]) -> Lookup<'a> {
        let names = opened.iter().flat_map(|namespace| [namespace.name, " "]).collect();
        let key = (code.source.file, name.to_vec(), names, want);
        let level = |site: &Site| want.accepts(site.kind).then(|| level_of(site, opened))?;
        let search = || self.select(code, self.nearest(code, name, level));
        self.budget.memoized(&self.memos.globals, Some(key), search)
    }

    /// The sites of `name` that have a `level`, from as many of the nearest files as can matter.
    fn nearest(
        &self,
        code: &Code<'a>,
        name: &[u8],
        level: impl Fn(&Site) -> Option<usize>,
    ) -> Vec<Match> {
        let file = code.source.file;
        let viewpoint = self.nearness.viewpoint(file);
        let matches_in = |sites: &[Site], distance| -> Vec<Match> {
            let matches = sites.iter().filter_map(|site| {
                Some(Match { level: level(site)?, distance, site: site.clone() })
            });
            matches.filter(|Match { site, .. }| !self.is_scoped_enumerator(site)).collect()
        };
        // Only functions and specialisations of C++ compete with sites in farther files.
        let is_final = |Match { site, .. }: &Match| {
            !code.is_cpp() || !site.is_function() && !self.is_specialisation(site)
        };
        let mut matches =
            matches_in(&self.cache.sites_in(file, name), viewpoint.distance(file, true));
        if matches.iter().any(is_final) {
            return matches;
        }
        let candidates = self.cache.candidates(name, Mention::Shared);
        let others = candidates.iter().filter(|candidate| candidate.file != file);
        let mut reach = Reach::Same;
        for (distance, candidate) in viewpoint.rank(others, name) {
            // A member of a namespace is defined only once, so the first one will do.
            let is_unique = |entry: &Match| {
                let is_member = entry.site.container.is_some() && code.is_cpp();
                entry.site.kind == Kind::Namespace
                    || is_member && reach > Reach::Included && is_final(entry)
            };
            let has_enough =
                || matches.iter().any(|entry| is_final(entry) || reach == Reach::OnPath);
            if distance.reach >= Reach::Elsewhere
                || distance.reach > reach && has_enough()
                || matches.iter().any(is_unique)
            {
                break;
            }
            reach = distance.reach;
            matches.extend(matches_in(&self.cache.sites(candidate, name), distance));
        }
        matches
    }

    /// Whether `site` needs the name of its `enum class`.
    fn is_scoped_enumerator(&self, site: &Site) -> bool {
        let is_enumerator = site.container_kind() == Some(Kind::Enum) && site.is_cpp();
        let Some(source) = is_enumerator.then(|| self.cache.source_of(site)).flatten() else {
            return false;
        };
        source.enclosing(site.span.start).next().is_some_and(|scope| is_scoped(&source, scope))
    }

    /// Keeps the matches in the innermost namespace, and of those the most directly included.
    fn select(&self, code: &Code<'a>, mut matches: Vec<Match>) -> Lookup<'a> {
        matches.sort_by_key(|entry| (entry.level, entry.distance));
        let Some(&Match { level, ref site, .. }) = matches.first() else {
            return Lookup::default();
        };
        let is_overloaded = code.is_cpp() && site.is_function();
        matches.retain(|entry| entry.level == level || is_overloaded && entry.site.is_function());
        let sites = self.linker.distinct(matches.into_iter().map(|entry| entry.site));
        let mut sites = self.prefer_primary(sites);
        let is_usual = |site: &Site| !is_unusual(&self.cache, site, code.source.file);
        if sites.len() > 1 && !is_overloaded {
            sites.sort_by_cached_key(|site| !is_usual(site));
            let usual_files: HashSet<_> =
                sites.iter().filter(|site| is_usual(site)).map(|site| site.file).collect();
            sites.retain(|site| usual_files.is_empty() || usual_files.contains(&site.file));
        }
        let files: HashSet<_> = sites.iter().map(|site| site.file).collect();
        if files.len() > 1 && !is_overloaded {
            let included = self.nearness.first_included(code.source.file, &files);
            sites.retain(|site| included.is_empty() || included.contains(&site.file));
        }
        Lookup::of(sites)
    }

    /// Drops the specialisations of a template, and a typedef that repeats a struct's name.
    pub(super) fn prefer_primary(&self, mut sites: Vec<Site>) -> Vec<Site> {
        let is_primary = |site: &Site| is_record(site.kind) && !self.is_specialisation(site);
        if sites.len() > 1 && sites.iter().any(is_primary) {
            sites.retain(|site| is_primary(site) || site.is_function());
        }
        sites
    }
}

/// Whether `definition` is an `enum class`.
pub(super) fn is_scoped(source: &Source<'_>, definition: &Definition) -> bool {
    let head = source.slice(Span { end: definition.span.start, ..definition.extent });
    definition.kind == Kind::Enum
        && head.split(u8::is_ascii_whitespace).any(|word| matches!(word, b"class" | b"struct"))
}

fn usings(code: &Code<'_>) -> Rc<[Using]> {
    let using = |keyword: usize| {
        let is_directive = code.tag(keyword + 1) == Tag::Namespace;
        let path = code.path(keyword + 1 + usize::from(is_directive))?;
        let parent = code.source.enclosing(code.offset(keyword)).next();
        let in_record = parent.is_some_and(|scope| is_record(scope.kind));
        (code.tag(path.end) == Tag::Semicolon && !in_record).then_some(())?;
        let words = (path.start..path.end).filter(|&at| code.tag(at) == Tag::Word);
        let words: Vec<_> = words.map(|at| String::from_utf8_lossy(code.word(at))).collect();
        // In a namespace it also applies where that is reopened, so only a function ends it.
        let in_function = code.source.function_at(code.offset(keyword)).is_some();
        let block = in_function.then(|| code.opener_around(keyword)).flatten();
        let end = block.map_or(u32::MAX, |open| code.offset(code.partner(open)));
        let namespace = is_directive.then(|| words.join("::"));
        Some(Using { scope: code.offset(path.end)..end, last: code.offset(path.last), namespace })
    };
    (0..code.end()).filter(|&at| code.tag(at) == Tag::Using).filter_map(using).collect()
}
