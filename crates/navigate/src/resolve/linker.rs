//! From a declaration to the definitions of its symbol, and back.

use std::rc::Rc;

use srcdex_reader::file_traits::stem;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Span};

use super::Resolved;
use super::cpp::{is_in_one_arm, is_unusual};
use crate::cache::FileCache;
use crate::languages::is_header;
use crate::nearness::{Distance, Nearness, Reach};
use crate::site::{FileNumber, Site};

/// Decides which sites are one symbol. The C family's rules for that are in `cpp/linkage.rs`.
#[derive(Clone)]
pub(crate) struct Linker<'a> {
    pub(super) cache: Rc<FileCache<'a>>,
    pub(super) nearness: Rc<Nearness<'a>>,
}

impl Linker<'_> {
    /// Whether two sites are of one symbol.
    pub fn are_same(&self, a: &Site, b: &Site) -> bool {
        use Kind::*;
        let is_symbol =
            |kind| matches!(kind, Function | Prototype | Variable | ExternVar | Symbol | Label);
        let links_to_assembly = |c: &Site, assembly: &Site| {
            c.is_c_family()
                && assembly.language.name() == "asm"
                && (is_symbol(c.kind) && is_symbol(assembly.kind) && c.container.is_none())
                && !self.is_file_private(c)
        };
        let can_reopen = matches!(a.kind, Config | Package | Module);
        // Without overloading, these are signatures or accessors of one function.
        let are_one_function = || {
            matches!(a.language.name(), "python" | "typescript" | "tsx" | "javascript")
                && (a.file, a.kind, &a.container) == (b.file, b.kind, &b.container)
                && a.is_function()
                && !a.container_kind().is_some_and(Kind::opens_scope)
                && (a.kind == Function || a.container.is_some())
        };
        a == b
            || a.name == b.name
                && (are_one_function()
                    || self.are_linked(a, b)
                    || links_to_assembly(a, b)
                    || links_to_assembly(b, a)
                    || a.kind == b.kind && can_reopen && a.container == b.container)
    }

    /// The likeliest definition of what `site` declares, or else `site`.
    pub fn definition_of(&self, site: &Site) -> Site {
        self.definitions_of(site, site.file).sites.swap_remove(0)
    }

    /// The definitions of what `site` declares, the nearest to `from` first, or else `site`.
    pub fn definitions_of(&self, site: &Site, from: FileNumber) -> Resolved {
        let itself = || Resolved::of([site.clone()]);
        if !site.kind.is_declaration() || site.is_c_family() && self.lacks_body(site) {
            return itself();
        }
        let is_definition =
            |other: &Site| !other.kind.is_declaration() && self.are_same(other, site);
        let in_file = self.cache.sites_in(site.file, &site.name);
        let mut local: Vec<Site> =
            in_file.iter().filter(|site| is_definition(site)).cloned().collect();
        local.sort_by_cached_key(|site| is_unusual(&self.cache, site, from));
        // In a C header, a stub in the other arm of an `#if` means that the real one is elsewhere.
        let may_be_stub = |own: &Site| {
            !site.is_cpp()
                && is_header(self.cache.path(site.file))
                && self.is_alternative(site, own, from)
        };
        if local.first().is_some_and(|own| !may_be_stub(own)) {
            return Resolved::of(local);
        }
        if !site.is_c_family() {
            return itself();
        }
        let mut remote = self.in_other_files(site, from, is_definition);
        if remote.is_empty() && local.is_empty() && site.is_function() {
            // The types of the parameters may be written with other aliases.
            let count = self.parameter_count(site);
            remote = self.in_other_files(site, from, |other| {
                other.kind == Kind::Function
                    && self.may_link(other, site)
                    && self.parameter_count(other) == count
                    && !in_file.iter().any(|declaration| self.are_linked(other, declaration))
            });
            if remote.len() > 1 {
                return itself();
            }
        }
        if remote.len() > 1 {
            remote.sort_by_cached_key(|(_, site)| is_unusual(&self.cache, site, from));
        }
        if local.is_empty() && matches!(remote[..], [(first, _), (second, _), ..] if first < second)
        {
            remote.truncate(1);
        }
        Resolved::of(remote.into_iter().map(|(_, site)| site).chain(local)).or_else(itself)
    }

    /// Whether `declaration` may be compiled without `definition`, which is in the same file.
    fn is_alternative(&self, declaration: &Site, definition: &Site, from: FileNumber) -> bool {
        let between = Span { start: declaration.span.end, end: definition.span.start };
        let follows = between.start < between.end
            && self.cache.source(declaration.file).is_some_and(|it| is_in_one_arm(&it, between));
        let replaces = || {
            is_unusual(&self.cache, declaration, from) && !is_unusual(&self.cache, definition, from)
        };
        !follows && !replaces()
    }

    /// The declaration of what `site` defines, or else `site`.
    pub fn declaration_of(&self, site: &Site) -> Site {
        if !matches!(site.kind, Kind::Function | Kind::Variable | Kind::Symbol) {
            return site.clone();
        }
        let is_declaration =
            |other: &Site| other.kind.is_declaration() && self.are_same(other, site);
        let local = self.cache.sites_in(site.file, &site.name).into_iter().find(is_declaration);
        let remote = || {
            (!self.is_file_private(site)).then_some(())?;
            let declarations = self.in_other_files(site, site.file, is_declaration);
            declarations.into_iter().map(|(_, declaration)| declaration).next()
        };
        local.or_else(remote).unwrap_or_else(|| site.clone())
    }

    /// The definitions of a declaration, or the declarations of a definition, that are in other
    /// files and that `accepts`. The nearest to `from` come first.
    fn in_other_files(
        &self,
        site: &Site,
        from: FileNumber,
        accepts: impl Fn(&Site) -> bool,
    ) -> Vec<(Distance, Site)> {
        let wants_definition = site.kind.is_declaration();
        // A label that no directive exports counts as local.
        let mention = if site.container.is_none() { Mention::Defined } else { Mention::Shared };
        let candidates = self.cache.candidates(&site.name, mention);
        let others = candidates.iter().filter(|candidate| candidate.file != site.file);
        let others = others.filter(|candidate| candidate.defines || !wants_definition);
        // C links whichever definition is built, as one for each architecture. C++ has just one.
        let is_unique = site.container.is_some() || !wants_definition;
        let viewpoint = self.nearness.viewpoint(if is_unique { site.file } else { from });
        let mut ranked = viewpoint.rank(others, b"");
        let home = stem(self.cache.path(site.file));
        ranked.sort_by_cached_key(|(distance, candidate)| {
            let path = self.cache.path(candidate.file);
            let has_other_stem = is_unique && stem(path) != home;
            let should_be_header = !wants_definition && !is_header(path);
            (has_other_stem, distance.is_secondary, should_be_header, distance.shared)
        });
        let mut accepted: Vec<(Distance, Site)> = Vec::new();
        for (distance, candidate) in ranked {
            if let Some((first, _)) = accepted.first()
                && (is_unique || distance.is_secondary && !first.is_secondary)
            {
                break;
            }
            // Includes have no bearing on what is linked.
            let distance = Distance { reach: Reach::Elsewhere, ..distance };
            let sites = self.cache.sites(candidate, &site.name);
            let sites = sites.iter().filter(|site| accepts(site));
            accepted.extend(sites.map(|site| (distance, site.clone())));
        }
        accepted
    }
}
