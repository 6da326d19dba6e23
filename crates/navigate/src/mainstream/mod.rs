//! Resolving names in every other language, by scopes, containers and imports.

mod imports;
mod locals;
mod members;

use bstr::ByteSlice;
use srcdex_engine::Mention;
use srcdex_syntax::{Definition, Kind, Span};

pub(crate) use self::imports::Import;
pub(crate) use self::members::words;
use crate::languages::{has_members, is_record, is_word_byte, same_family};
use crate::nearness::Reach;
use crate::resolver::{Certainty, Occurrence, Resolved, Resolver};
use crate::source::{Site, Source};

/// How many names of a chain, or bases of a type, are followed.
const MAX_DEPTH: u32 = 8;

/// What stands before a name.
enum Link<'a> {
    None,
    /// A name and `.`, `::` or the like. Any call of that name is passed over.
    After(Occurrence<'a>),
    /// Such a mark after something else.
    Unknown,
}

fn link<'a>(occurrence: &Occurrence<'a>) -> Link<'a> {
    let source = &occurrence.source;
    let before = occurrence.before();
    let marks: &[&str] = match source.language().name() {
        "php" => &["?->", "->", "::", "\\"],
        "rust" | "ruby" => &["&.", "?.", ".", "::"],
        _ => &["?.", "!!.", "!.", ".", "::"],
    };
    let before = before.strip_suffix(b"$").filter(|text| text.ends_with(b"::")).unwrap_or(before);
    let left = marks.iter().find_map(|mark| before.strip_suffix(mark.as_bytes()));
    let is_code = |left: &&[u8]| source.region_at(left.len() as u32).is_none();
    let Some(left) = left.filter(|left| !left.ends_with(b".")).filter(is_code) else {
        return Link::None;
    };
    let mut left = left.trim_ascii_end();
    if left.ends_with(b")") {
        let mut depth = 0;
        let opens = |&byte: &u8| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth == 0
        };
        left = &left[..left.iter().rposition(opens).unwrap_or(0)];
    }
    match left.iter().rev().take_while(|&&byte| is_word_byte(byte)).count() {
        0 => Link::Unknown,
        length => Link::After(Occurrence {
            source: source.clone(),
            span: Span::new(left.len() - length, left.len()),
        }),
    }
}

/// Whether a method's body can name the members of its type without `this`.
fn sees_members(source: &Source<'_>) -> bool {
    !matches!(
        source.language().name(),
        "python" | "javascript" | "typescript" | "tsx" | "php" | "rust" | "go"
    )
}

/// Whether `site` is named without an object or a type.
fn is_free(site: &Site) -> bool {
    !site.kind.is_local()
        && site.kind != Kind::Implementation
        && site.container.as_ref().is_none_or(|container| {
            matches!(container.kind, Kind::Package | Kind::Module | Kind::Namespace)
        })
}

/// The folders and the stem of a file, as an import would name them.
fn module_path(path: &[u8]) -> Vec<&[u8]> {
    let mut parts: Vec<&[u8]> = path.split_str("/").collect();
    let stem = parts.pop().map(crate::languages::stem);
    parts.extend(stem.filter(|stem| !matches!(*stem, b"__init__" | b"index" | b"mod" | b"lib")));
    parts
}

impl<'a> Resolver<'a> {
    pub fn resolve_mainstream(&self, occurrence: &Occurrence<'a>) -> Resolved {
        self.by_scopes(occurrence, MAX_DEPTH).or_else(|| {
            let is_member = !matches!(link(occurrence), Link::None);
            let resolved = self.guess(occurrence, |site| {
                (site.kind != Kind::Implementation).then(|| u32::from(is_free(site) == is_member))
            });
            // Languages without imports have one space of names.
            let is_global =
                !is_member && !resolved.is_cut && self.imports_of(&occurrence.source).is_empty();
            match &resolved.sites[..] {
                [only]
                    if is_global
                        && is_free(only)
                        && same_family(only.language, occurrence.source.language()) =>
                {
                    Resolved::of(resolved.sites)
                }
                _ => resolved,
            }
        })
    }

    fn by_scopes(&self, occurrence: &Occurrence<'a>, depth: u32) -> Resolved {
        let Some(depth) = depth.checked_sub(1) else { return Resolved::default() };
        let resolved = match link(occurrence) {
            Link::None => self.unlinked(occurrence, depth),
            Link::After(left) => {
                self.after(&left, occurrence.name(), depth).or_else(|| self.spelled_out(occurrence))
            }
            Link::Unknown => Resolved::default(),
        };
        self.by_argument_count(occurrence, resolved)
    }

    fn unlinked(&self, occurrence: &Occurrence<'a>, depth: u32) -> Resolved {
        let source = &*occurrence.source;
        let name = occurrence.name();
        let offset = occurrence.span.start;
        let site = |definition: &Definition| source.site(definition);
        let is_inner = |definition: &&Definition| {
            definition.kind.is_local()
                || source.parent(definition).is_some_and(|parent| parent.kind.opens_scope())
        };
        let earlier = source
            .named(name)
            .filter(|local| local.span.start <= offset && local.kind != Kind::Field);
        let mut locals = earlier
            .filter(is_inner)
            .filter(|local| !matches!(local.kind, Kind::Capture | Kind::Prefix));
        if let Some(local) = locals.find(|local| locals::sees(source, offset, local)) {
            return Resolved::of(vec![site(local)]);
        }
        let is_field = occurrence.before().ends_with(b"@");
        let mut owners = source
            .enclosing(offset)
            .filter(|scope| has_members(scope.kind) || scope.kind == Kind::Def);
        let member = owners.find_map(|owner| {
            let is_in_body =
                || source.enclosing(offset).next().is_some_and(|scope| scope.span == owner.span);
            let sees = sees_members(source)
                || is_field
                || !is_record(owner.kind)
                || is_in_body() && source.language().name() == "python";
            sees.then(|| self.members(&site(owner), name, depth))
                .filter(|members| !members.is_empty())
        });
        let imported = || self.imported(source, name, &[]);
        let own_level = || {
            let mut sites: Vec<Site> = source.named(name).map(site).filter(is_free).collect();
            sites.reverse();
            // What is assigned again is still one variable.
            sites.dedup_by(|later, first| {
                later.kind == Kind::Variable && first.kind == Kind::Variable
            });
            Resolved::of(sites)
        };
        let is_binding = |resolved: &Resolved| {
            resolved.sites.iter().all(|site| matches!(site.kind, Kind::Variable | Kind::Constant))
        };
        Resolved::of(member.unwrap_or_default())
            .or_else(|| {
                let defined = own_level();
                // `const tool = require("./tool")` defines it only in passing.
                if is_binding(&defined) { imported().or_else(|| defined) } else { defined }
            })
            .or_else(|| self.in_package(source, name))
            .or_else(|| self.in_opened_modules(source, name))
    }

    fn imports_of(&self, source: &Source<'a>) -> std::rc::Rc<[Import]> {
        self.imports.get_or_insert_with(source.file, || imports::imports(source).into())
    }

    /// What the file imports as `local`, or what `inner` leads to from there.
    fn imported(&self, source: &Source<'a>, local: &[u8], inner: &[&[u8]]) -> Resolved {
        let imports = self.imports_of(source);
        let mut attempts = imports.iter().filter(|import| import.local == local).map(|import| {
            let path: Vec<&[u8]> =
                import.path.iter().map(Vec::as_slice).chain(inner.iter().copied()).collect();
            self.at_path(source, &path)
        });
        attempts.find(|resolved| !resolved.sites.is_empty()).unwrap_or_default()
    }

    fn in_opened_modules(&self, source: &Source<'a>, name: &[u8]) -> Resolved {
        self.imported(source, b"", &[name])
    }

    /// `a.b.name` where `a` is a package or a module that needs no import.
    fn spelled_out(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let earlier = |right: &Occurrence<'a>| {
            if let Link::After(left) = link(right) { Some(left) } else { None }
        };
        let chain: Vec<_> = std::iter::successors(Some(occurrence.clone()), earlier)
            .take(MAX_DEPTH as usize)
            .collect();
        let path: Vec<&[u8]> = chain.iter().rev().map(Occurrence::name).collect();
        let source = &occurrence.source;
        let is_variable =
            source.named(path[0]).any(|local| local.kind.is_local() || local.kind == Kind::Field);
        self.imported(source, path[0], &path[1..])
            .or_else(|| if is_variable { Resolved::default() } else { self.at_path(source, &path) })
    }

    /// The definition that an import's path leads to: the one whose file and containers end in
    /// the most of it.
    fn at_path(&self, source: &Source<'a>, path: &[&[u8]]) -> Resolved {
        let (cache, Some((name, way))) = (&self.cache, path.split_last()) else {
            return Resolved::default();
        };
        let is_rust = source.language().name() == "rust";
        let mut wanted = module_path(cache.path(source.file));
        match way.first() {
            Some(&(b"." | b"..")) => {
                wanted = cache
                    .path(source.file)
                    .split_str("/")
                    .collect::<Vec<_>>()
                    .split_last()
                    .map_or(Vec::new(), |split| split.1.to_vec())
            }
            Some(&(b"self" | b"super")) if is_rust => {}
            _ => wanted.clear(),
        }
        for &part in way {
            match part {
                b".." => drop(wanted.pop()),
                b"super" if is_rust => drop(wanted.pop()),
                b"." | b"index" => {}
                b"self" | b"crate" if is_rust => {}
                _ => wanted.push(part),
            }
        }
        let agreement = |parts: &[&[u8]]| {
            parts
                .iter()
                .rev()
                .zip(wanted.iter().rev())
                .take_while(|(a, b)| a.replace("-", "_") == b.replace("-", "_"))
                .count()
        };
        let mut candidates = cache.candidates(name, Mention::Shared).to_vec();
        cache.retain_language(&mut candidates, |language| same_family(language, source.language()));
        cache.prefetch_sites(candidates.iter(), name);
        let mut ranked = Vec::new();
        for (distance, candidate) in
            self.nearness.viewpoint(cache, source.file).order(cache, candidates.iter(), name)
        {
            let module = module_path(cache.path(candidate.file));
            for site in cache
                .sites(candidate, name)
                .iter()
                .filter(|site| !site.kind.is_local() && site.kind != Kind::Implementation)
            {
                let containers: Vec<&[u8]> = site.qualifiers().map(str::as_bytes).collect();
                let is_hidden = !is_free(site) && containers.last() != wanted.last();
                let folder = &module[..module.len().saturating_sub(1)];
                let direct =
                    agreement(&[&module[..], &containers].concat()).max(agreement(&containers));
                // A package is a folder, and a module often passes on what its children define.
                let score = if direct > 0 { 2 * direct + 1 } else { 2 * agreement(folder) };
                let is_named = score > 0 || wanted.is_empty() && way.len() == 1;
                ranked.extend(
                    (is_named && !is_hidden)
                        .then(|| ((usize::MAX - score, distance), site.clone())),
                );
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let best = ranked.first().map(|(rank, _)| *rank);
        Resolved::of(
            ranked
                .into_iter()
                .take_while(|(rank, _)| Some(*rank) == best)
                .map(|(_, site)| site)
                .collect(),
        )
    }

    /// `name` in the other files of the same package or namespace, or in what TableGen includes.
    fn in_package(&self, source: &Source<'a>, name: &[u8]) -> Resolved {
        let language = source.language();
        if matches!(language.name(), "python" | "javascript" | "typescript" | "tsx" | "rust") {
            return Resolved::default();
        }
        let package = source
            .definitions()
            .iter()
            .find(|definition| matches!(definition.kind, Kind::Package | Kind::Namespace));
        let package = package.map(|package| package.name(source.text()));
        let folder =
            |site: &Site| self.cache.path(site.file).rsplit_once_str("/").map(|split| split.0);
        let here = self.cache.path(source.file).rsplit_once_str("/").map(|split| split.0);
        let (namesakes, _) = self.namesakes(source.file, name);
        let is_in = |(distance, site): &&(crate::nearness::Distance, Site)| {
            let container = site.container.as_ref().map(|container| container.name.as_bytes());
            same_family(site.language, language)
                && is_free(site)
                && match language.name() {
                    "go" => folder(site) == here,
                    _ if package.is_some() => container == package,
                    _ => distance.reach == Reach::Included || folder(site) == here,
                }
        };
        Resolved::of(namesakes.iter().filter(is_in).map(|(_, site)| site.clone()).collect())
    }

    /// Narrows overloads to those with as many parameters as the call has arguments.
    fn by_argument_count(&self, occurrence: &Occurrence<'a>, mut resolved: Resolved) -> Resolved {
        if resolved.certainty != Certainty::Ambiguous {
            return resolved;
        }
        let source = &occurrence.source;
        let is_call = occurrence.after().starts_with(b"(");
        let open = (source.text().len() - occurrence.after().len()) as u32;
        let fits = |site: &Site| match site.signature.filter(|_| is_call) {
            Some(signature) => self.cache.source_near(site.file, site.extent).is_some_and(|home| {
                count_items(&home, signature.start) == count_items(source, open)
            }),
            None => !is_call && !site.is_function(),
        };
        if resolved.sites.iter().any(fits) {
            resolved.sites.retain(fits);
        }
        Resolved::of(resolved.sites)
    }
}

/// How many items the brackets at `open` hold.
fn count_items(source: &Source<'_>, open: u32) -> usize {
    let mut depth = 0;
    let mut commas = 0;
    for (at, byte) in source.code(Span { start: open, end: u32::MAX }) {
        let follows_word = source.text()[..at as usize]
            .last()
            .is_some_and(|&byte| is_word_byte(byte) || b">]?".contains(&byte));
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b'<' if follows_word => depth += 1,
            b'>' if follows_word && depth > 1 => depth -= 1,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 1 => commas += 1,
            _ => {}
        }
        if depth == 0 {
            let inside = source.slice(Span { start: open + 1, end: at }).trim_ascii();
            return commas + usize::from(!inside.is_empty() && !inside.ends_with(b","));
        }
    }
    commas
}
