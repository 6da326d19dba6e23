//! Names at the level of files and namespaces, among those that a file can see.

use std::ops::Range;

use foldhash::HashSet;
use srcdex_engine::Mention;
use srcdex_syntax::c_family::{self, Tag};
use srcdex_syntax::{Definition, Kind, Span};

use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::scopes::full_name;
use crate::languages::is_record;
use crate::nearness::{Distance, Reach};
use crate::resolver::Resolver;
use crate::source::{Site, Source};

/// `using namespace a::b;` or `using a::name;`
pub(super) struct Using {
    /// The offsets where it holds.
    reach: Range<u32>,
    /// The offset of its last word.
    last: u32,
    /// The namespace as it is written, for a directive.
    namespace: Option<String>,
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
fn rank(site: &Site, opened: &[Opened<'_>]) -> Option<usize> {
    let container = site.container.as_ref();
    if site.kind == Kind::Member && container.is_none_or(|container| container.kind != Kind::Class)
        || site.kind.is_local()
        || !c_family::includes(site.language)
    {
        return None;
    }
    // In C, what is defined inside a struct is not its member.
    let is_global = !c_family::is_cpp(site.language)
        && container.is_some_and(|container| is_record(container.kind))
        && site.kind != Kind::Member;
    let name = container.filter(|_| !is_global).map_or("", |container| &container.name);
    let position = |name: &str| {
        opened.iter().position(|namespace| match name.strip_suffix(namespace.name) {
            Some(outer) => outer.is_empty() || namespace.is_relative && outer.ends_with("::"),
            None => false,
        })
    };
    let is_in_enum = container.is_some_and(|container| container.kind == Kind::Enum);
    position(name).or_else(|| position(outer_namespace(name).filter(|_| is_in_enum)?))
}

impl<'a> Resolver<'a> {
    /// The word at `at`, in `namespace`, those around it, and those that `using` opens.
    pub(super) fn in_open_namespaces(
        &self,
        code: &Code<'a>,
        at: usize,
        want: Want,
        namespace: &str,
    ) -> Lookup<'a> {
        let name = code.word(at);
        let offset = code.token(at).start;
        let whole = Code::whole(code.source.clone());
        let usings = self.cpp.usings.get_or_insert_with(code.source.file, || usings(&whole).into());
        let holding = || usings.iter().rev().filter(|using| using.reach.contains(&offset));
        let declared = holding()
            .filter(|using| using.namespace.is_none())
            .map(|using| whole.index_at(using.last));
        let declared = declared.filter(|&word| whole.word(word) == name);
        let entities: Vec<Entity<'a>> =
            declared.flat_map(|word| self.lookup(&whole, word, want).entities).collect();
        Lookup::of(entities).or_else(|| {
            let around = std::iter::successors(Some(namespace), |name| outer_namespace(name));
            let used = holding().filter_map(|using| using.namespace.as_deref());
            let opened: Vec<Opened<'_>> = (around.map(|name| Opened { name, is_relative: false }))
                .chain(used.map(|name| Opened { name, is_relative: true }))
                .collect();
            self.visible(code, name, want, &opened)
        })
    }

    /// `name` in the namespace with exactly this qualified name.
    pub(super) fn in_namespace(
        &self,
        code: &Code<'a>,
        name: &[u8],
        want: Want,
        namespace: &str,
    ) -> Lookup<'a> {
        self.visible(code, name, want, &[Opened { name: namespace, is_relative: false }])
    }

    /// `name` in the namespace that `site` opens or is an alias of.
    pub(super) fn in_namespace_at(
        &self,
        code: &Code<'a>,
        name: &[u8],
        want: Want,
        site: &Site,
    ) -> Lookup<'a> {
        self.in_namespace(code, name, want, &full_name(site)).or_else(|| {
            let Some(home) = self.code_of(site, None) else { return Lookup::default() };
            let next = home.index_at(site.span.end);
            let aliased = home.path(next + 1).filter(|_| home.tag(next) == Tag::Assign);
            let Some(aliased) = aliased else { return self.listed_by_include(&home, site, name) };
            let meant = self.lookup(&home, aliased.last, Want::Scope);
            let meant = meant.entities.first().filter(|entity| entity.site != *site);
            self.recurse(|| {
                meant
                    .map(|entity| self.in_namespace_at(code, name, want, &entity.site))
                    .unwrap_or_default()
            })
        })
    }

    fn visible(
        &self,
        code: &Code<'a>,
        name: &[u8],
        want: Want,
        opened: &[Opened<'_>],
    ) -> Lookup<'a> {
        let names =
            opened.iter().fold(String::new(), |names, namespace| names + namespace.name + " ");
        let key = (code.source.file, name.to_vec(), names, want);
        self.memoized(&self.cpp.globals, Some(key), || {
            let ranked = self.nearest(code, name, |site| {
                want.accepts(site.kind).then(|| rank(site, opened)).flatten()
            });
            self.select(code, ranked)
        })
    }

    /// The sites of `name` that `rank` accepts, from as many of the nearest files as can matter.
    fn nearest(
        &self,
        code: &Code<'a>,
        name: &[u8],
        rank: impl Fn(&Site) -> Option<usize>,
    ) -> Vec<(usize, Distance, Site)> {
        let cache = &self.cache;
        let file = code.source.file;
        let viewpoint = self.nearness.viewpoint(cache, file);
        let mut matches = Vec::new();
        let take = |matches: &mut Vec<_>, distance: Distance, sites: &[Site]| {
            let ranked =
                sites.iter().filter_map(|site| Some((rank(site)?, distance, site.clone())));
            matches.extend(ranked.filter(|(_, _, site)| !self.is_scoped_enumerator(site)));
        };
        // Only functions and specialisations of C++ have rivals in farther files.
        let has_rivals =
            |site: &Site| code.is_cpp() && (site.is_function() || self.is_specialisation(site));
        let is_final = |matches: &[(usize, Distance, Site)]| {
            matches.iter().any(|(_, _, site)| !has_rivals(site))
        };
        take(&mut matches, viewpoint.distance(cache, file, true), &cache.sites_in(file, name));
        if is_final(&matches) {
            return matches;
        }
        let candidates = cache.candidates(name, Mention::Shared);
        let others = candidates.iter().filter(|candidate| candidate.file != file);
        let mut last = Reach::Same;
        for (distance, candidate) in viewpoint.order(cache, others, name) {
            // What a namespace holds is defined only once, so the first will do.
            let is_unique = |(_, _, site): &(_, _, Site)| {
                site.kind == Kind::Namespace
                    || site.container.is_some()
                        && code.is_cpp()
                        && last > Reach::Included
                        && !has_rivals(site)
            };
            if distance.reach >= Reach::Elsewhere
                || distance.reach > last
                    && (is_final(&matches) || last == Reach::OnPath && !matches.is_empty())
                || matches.iter().any(is_unique)
            {
                break;
            }
            last = distance.reach;
            take(&mut matches, distance, &cache.sites(candidate, name));
        }
        matches
    }

    /// Whether `site` needs the name of its `enum class`.
    fn is_scoped_enumerator(&self, site: &Site) -> bool {
        let is_in_enum =
            site.container.as_ref().is_some_and(|container| container.kind == Kind::Enum);
        is_in_enum
            && c_family::is_cpp(site.language)
            && self.cache.source_near(site.file, site.extent).is_some_and(|source| {
                source
                    .enclosing(site.span.start)
                    .next()
                    .is_some_and(|parent| is_scoped(&source, parent))
            })
    }

    /// Keeps what the innermost namespace and the include graph favour.
    fn select(&self, code: &Code<'a>, mut matches: Vec<(usize, Distance, Site)>) -> Lookup<'a> {
        matches.sort_by_key(|(rank, distance, _)| (*rank, *distance));
        let Some((best, _, first)) = matches.first().cloned() else { return Lookup::default() };
        let is_overloaded = code.is_cpp() && first.is_function();
        matches.retain(|(rank, _, site)| *rank == best || is_overloaded && site.is_function());
        let mut sites =
            self.prefer_primary(self.distinct(matches.into_iter().map(|(_, _, site)| site)));
        let files: HashSet<_> = sites.iter().map(|site| site.file).collect();
        if files.len() > 1 && !is_overloaded {
            let viewpoint = self.nearness.viewpoint(&self.cache, code.source.file);
            let included = self.nearness.first_included(&self.cache, &viewpoint, &files);
            if sites.iter().any(|site| included.contains(&site.file)) {
                sites.retain(|site| included.contains(&site.file));
            }
        }
        Lookup::of(sites.into_iter().map(Entity::from).collect())
    }

    /// Drops the specialisations of a template, and a struct's name where a typedef repeats it.
    pub(super) fn prefer_primary(&self, mut sites: Vec<Site>) -> Vec<Site> {
        if sites.len() < 2 || !sites.iter().any(|site| is_record(site.kind)) {
            return sites;
        }
        let is_primary = |site: &Site| is_record(site.kind) && !self.is_specialisation(site);
        if sites.iter().any(is_primary) {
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

fn usings(code: &Code<'_>) -> Vec<Using> {
    let using = |keyword: usize| {
        let is_directive = code.tag(keyword + 1) == Tag::Namespace;
        let path = code.path(keyword + 1 + usize::from(is_directive))?;
        let in_record = || {
            code.source
                .enclosing(code.token(keyword).start)
                .next()
                .is_some_and(|scope| is_record(scope.kind))
        };
        (code.tag(path.end) == Tag::Semicolon && !in_record()).then_some(())?;
        let words = (path.start..path.end).filter(|&at| code.tag(at) == Tag::Word);
        let words: Vec<_> = words.map(|at| String::from_utf8_lossy(code.word(at))).collect();
        // What a namespace opens holds wherever that is opened again.
        let in_function = code.source.function_at(code.token(keyword).start).is_some();
        let block = in_function.then(|| code.opener_around(keyword)).flatten();
        let end = block.map_or(u32::MAX, |open| code.token(code.partner(open)).start);
        Some(Using {
            reach: code.token(path.end).start..end,
            last: code.token(path.last).start,
            namespace: is_directive.then(|| words.join("::")),
        })
    };
    (0..code.count()).filter(|&at| code.tag(at) == Tag::Using).filter_map(using).collect()
}
