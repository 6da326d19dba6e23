//! From a declaration to the definitions of its symbol, and back.

use srcdex_engine::Mention;
use srcdex_syntax::{Kind, c_family};

use crate::languages::{is_header, stem};
use crate::nearness::{Distance, Reach};
use crate::resolver::{Resolved, Resolver};
use crate::source::{FileNumber, Site};

impl<'a> Resolver<'a> {
    /// The definitions of what `site` declares, the nearest to `from` first. Without any, `site`.
    pub fn definitions_of(&self, site: &Site, from: FileNumber) -> Resolved {
        let alone = Resolved::of(vec![site.clone()]);
        if !site.kind.is_declaration() || c_family::includes(site.language) && self.lacks_body(site)
        {
            return alone;
        }
        let is_definition =
            |other: &Site| !other.kind.is_declaration() && self.are_same(other, site);
        let mut beside = self.cache.sites_in(site.file, &site.name);
        beside.retain(is_definition);
        // In C, a stub in a header's other arm says that the real one is elsewhere.
        let is_cpp = c_family::is_cpp(site.language);
        if !beside.is_empty() && (is_cpp || !is_header(self.cache.path(site.file))) {
            return Resolved::of(beside);
        }
        if !c_family::includes(site.language) {
            return alone;
        }
        let mut definitions = self.elsewhere(site, from, true, is_definition);
        if definitions.is_empty() && beside.is_empty() && site.is_function() {
            // The parameters may be spelled through other aliases.
            let count = self.parameter_count(site);
            let is_like = |other: &Site| {
                other.kind == Kind::Function
                    && self.may_link(other, site)
                    && self.parameter_count(other) == count
            };
            let declarations = self.cache.sites_in(site.file, &site.name);
            let is_taken = |definition: &Site| {
                declarations.iter().any(|other| self.are_linked(definition, other))
            };
            definitions =
                self.elsewhere(site, from, true, |other| is_like(other) && !is_taken(other));
            if definitions.len() > 1 {
                return alone;
            }
        }
        let is_clear = match &definitions[..] {
            [(first, _), (second, _), ..] => first < second && beside.is_empty(),
            _ => false,
        };
        definitions.truncate(if is_clear { 1 } else { usize::MAX });
        Resolved::of(definitions.into_iter().map(|(_, site)| site).chain(beside).collect())
            .or_else(|| alone)
    }

    /// The declarations of what `site` defines. Without any, `site`.
    pub fn declarations_of(&self, site: &Site) -> Resolved {
        let alone = Resolved::of(vec![site.clone()]);
        if !matches!(site.kind, Kind::Function | Kind::Variable | Kind::Symbol) {
            return alone;
        }
        let is_declaration =
            |other: &Site| other.kind.is_declaration() && self.are_same(other, site);
        let mut declarations = self.cache.sites_in(site.file, &site.name);
        declarations.retain(is_declaration);
        if declarations.is_empty() && !self.is_file_private(site) {
            declarations.extend(
                self.elsewhere(site, site.file, false, is_declaration)
                    .into_iter()
                    .map(|ranked| ranked.1),
            );
        }
        declarations.truncate(1);
        Resolved::of(declarations).or_else(|| alone)
    }

    /// The sites of `site`'s name in other files that `accepts`, the nearest to `from` first.
    fn elsewhere(
        &self,
        site: &Site,
        from: FileNumber,
        defining: bool,
        accepts: impl Fn(&Site) -> bool,
    ) -> Vec<(Distance, Site)> {
        let cache = &self.cache;
        // A label that no directive exports counts as local.
        let mention = if site.container.is_none() { Mention::Defined } else { Mention::Shared };
        let candidates = cache.candidates(&site.name, mention);
        let others = candidates
            .iter()
            .filter(|candidate| candidate.file != site.file && (candidate.defines || !defining));
        // C links whichever definition is built, as one for each architecture. C++ has just one.
        let is_unique = site.container.is_some() || !defining;
        let viewpoint = self.nearness.viewpoint(cache, if is_unique { site.file } else { from });
        let mut ordered = viewpoint.order(cache, others, b"");
        let namesake = stem(cache.path(site.file));
        ordered.sort_by_cached_key(|(distance, candidate)| {
            (
                is_unique && stem(cache.path(candidate.file)) != namesake,
                distance.is_secondary,
                !defining && !is_header(cache.path(candidate.file)),
                distance.shared,
            )
        });
        let mut accepted: Vec<(Distance, Site)> = Vec::new();
        for (distance, candidate) in ordered {
            if accepted
                .first()
                .is_some_and(|(first, _)| is_unique || distance.is_secondary && !first.is_secondary)
            {
                break;
            }
            let distance = Distance { reach: Reach::Elsewhere, ..distance };
            let sites = cache.sites(candidate, &site.name);
            accepted.extend(
                sites.iter().filter(|site| accepts(site)).map(|site| (distance, site.clone())),
            );
        }
        accepted
    }
}
