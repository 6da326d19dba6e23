//! Following imports and qualified paths to the modules and packages that they name.

use std::cmp::Reverse;
use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_reader::file_traits::stem;
use srcdex_search::Mention;
use srcdex_syntax::Kind;

use super::imports::{self, Import};
use super::{MAX_DEPTH, Receiver, UntypedResolver, is_free, is_item, receiver};
use crate::languages::{folders, same_family};
use crate::nearness::{Distance, Reach};
use crate::occurrence::Occurrence;
use crate::resolve::Resolved;
use crate::site::Site;
use crate::source::Source;

/// The folders and the stem of a file, as an import would name them.
fn module_path(path: &[u8]) -> Vec<&[u8]> {
    let mut parts = folders(path);
    parts.push(stem(path));
    parts
}

/// The module that the path `parts` names in the file at `from`, with relative steps applied.
fn absolute<'p>(parts: &[&'p [u8]], from: &'p [u8]) -> Vec<&'p [u8]> {
    let mut module = match parts.first() {
        Some(&(b"." | b"..")) => folders(from),

        _ => Vec::new(),
    };
    for &part in parts {
        match part {
            b".." => _ = module.pop(),
            b"." => {}
            _ => module.push(part),
        }
    }
    module
}

impl<'a> UntypedResolver<'a> {
    pub(super) fn imports_of(&self, source: &Source<'a>) -> Rc<[Import]> {
        self.imports.get_or_insert_with(source.file, || imports::imports(source).into())
    }

    /// What the file imports as `local`, or what `inner` leads to from there.
    pub(super) fn imported(&self, source: &Source<'a>, local: &[u8], inner: &[&[u8]]) -> Resolved {
        let imports = self.imports_of(source);
        let mut attempts = imports.iter().filter(|import| import.local == local).map(|import| {
            let path = import.path.iter().map(Vec::as_slice).chain(inner.iter().copied());
            self.at_path(source, &Vec::from_iter(path))
        });
        attempts.find(|resolved| !resolved.sites.is_empty()).unwrap_or_default()
    }

    /// `a.b.name`, where `a` is imported, or is a package or a module that needs no import.
    pub(super) fn by_path(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let chain =
            std::iter::successors(Some(occurrence.clone()), |right| match receiver(right) {
                Receiver::Name(left) => Some(left),
                _ => None,
            });
        let chain: Vec<_> = chain.take(MAX_DEPTH as usize).collect();
        let path: Vec<&[u8]> = chain.iter().rev().map(Occurrence::name).collect();
        let source = &occurrence.source;
        let mut kinds = source.named(path[0]).map(|definition| definition.kind);
        let is_variable = kinds.any(|kind| kind.is_local() || kind == Kind::Field);
        self.imported(source, path[0], &path[1..])
            .or_else(|| if is_variable { Resolved::default() } else { self.at_path(source, &path) })
    }

    /// The definition whose file and containers end in the longest part of `path`.
    fn at_path(&self, source: &Source<'a>, path: &[&[u8]]) -> Resolved {
        let Some((name, parts)) = path.split_last() else { return Resolved::default() };
        let cache = &self.cache;
        let wanted = absolute(parts, cache.path(source.file));
        let common_suffix = |parts: &[&[u8]]| {
            let pairs = parts.iter().rev().zip(wanted.iter().rev());
            pairs.take_while(|(a, b)| a.replace("-", "_") == b.replace("-", "_")).count()
        };
        let mut candidates = cache.candidates(name, Mention::Shared).to_vec();
        cache.retain_language(&mut candidates, |language| same_family(language, source.language()));
        cache.prefetch_sites(&candidates, name);
        let viewpoint = self.nearness.viewpoint(source.file);
        let mut ranked = Vec::new();
        for (distance, candidate) in viewpoint.rank(candidates.iter(), name) {
            let module = module_path(cache.path(candidate.file));
            let folder = &module[..module.len().saturating_sub(1)];
            for site in cache.sites(candidate, name).iter().filter(|site| is_item(site)) {
                let containers: Vec<&[u8]> = site.qualifiers().map(str::as_bytes).collect();
                let qualified = [&module[..], &containers].concat();
                let direct = common_suffix(&qualified).max(common_suffix(&containers));
                // A package is a folder, and a module often re-exports what its children define.
                let score = if direct > 0 { 2 * direct + 1 } else { 2 * common_suffix(folder) };
                let is_named = score > 0 || wanted.is_empty() && parts.len() == 1;
                if is_named && (is_free(site) || containers.last() == wanted.last()) {
                    ranked.push((Reverse(score), distance, site.clone()));
                }
            }
        }
        let best = ranked.iter().map(|&(score, distance, _)| (score, distance)).min();
        ranked.retain(|&(score, distance, _)| Some((score, distance)) == best);
        Resolved::of(ranked.into_iter().map(|(.., site)| site))
    }

    /// `name` in the other files of the same package or namespace, or in what TableGen includes.
    pub(super) fn in_package(&self, source: &Source<'a>, name: &[u8]) -> Resolved {
        let language = source.language();

        let is_package = |kind| matches!(kind, Kind::Package | Kind::Namespace);
        let package = source.definitions().iter().find(|definition| is_package(definition.kind));
        let package = package.map(|package| package.name(source.text()));
        let folder = |file| self.cache.path(file).rsplit_once_str("/").map(|(folder, _)| folder);
        let is_visible = |(distance, site): &&(Distance, Site)| {
            let container = site.container.as_ref().map(|container| container.name.as_bytes());
            let is_beside = folder(site.file) == folder(source.file);
            let is_in_package = match package {
                Some(_) => container == package,
                None => is_beside || distance.reach == Reach::Included,
            };
            is_in_package && is_free(site) && same_family(site.language, language)
        };
        let namesakes = self.guesser.namesakes(source.file, name);
        Resolved::of(namesakes.sites.iter().filter(is_visible).map(|(_, site)| site.clone()))
    }
}
