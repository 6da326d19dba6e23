//! From a declaration to the definitions of its symbol, and back.

use srcdex_engine::Mention;
use srcdex_syntax::{Kind, c_family};

use crate::languages::{is_header, stem};
use crate::nearness::{Distance, Reach};
use crate::resolver::{Resolver, Verdict};
use crate::source::{FileNumber, Site};

impl<'a> Resolver<'a> {
    /// The definitions of what `site` declares, the nearest to `from` first. Without any, `site`.
    pub fn definitions_of(&self, site: &Site, from: FileNumber) -> Verdict {
        let alone = Verdict::of(vec![site.clone()]);
        if !site.kind.is_declaration() || c_family::includes(site.language) && self.lacks_body(site)
        {
            return alone;
        }
        let is_definition = |own: &Site| !own.kind.is_declaration() && self.are_same(own, site);
        let mut beside = self.library.sites_in(site.file, &site.name);
        beside.retain(is_definition);
        // In C, a stub in a header's other arm says that the real one is elsewhere.
        let is_cpp = c_family::is_cpp(site.language);
        if !beside.is_empty() && (is_cpp || !is_header(self.library.path(site.file))) {
            return Verdict::of(beside);
        }
        if !c_family::includes(site.language) {
            return alone;
        }
        let mut found = self.elsewhere(site, from, true, is_definition);
        if found.is_empty() && beside.is_empty() && site.is_function() {
            // The parameters may be spelled through other aliases.
            let count = self.parameter_count(site);
            let is_like = |own: &Site| {
                own.kind == Kind::Function
                    && self.may_link(own, site)
                    && self.parameter_count(own) == count
            };
            let declarations = self.library.sites_in(site.file, &site.name);
            let is_taken =
                |own: &Site| declarations.iter().any(|other| self.are_linked(own, other));
            found = self.elsewhere(site, from, true, |own| is_like(own) && !is_taken(own));
            if found.len() > 1 {
                return alone;
            }
        }
        let is_clear = match &found[..] {
            [(first, _), (second, _), ..] => first < second && beside.is_empty(),
            _ => false,
        };
        found.truncate(if is_clear { 1 } else { usize::MAX });
        Verdict::of(found.into_iter().map(|(_, own)| own).chain(beside).collect()).or_else(|| alone)
    }

    /// The declarations of what `site` defines. Without any, `site`.
    pub fn declarations_of(&self, site: &Site) -> Verdict {
        let alone = Verdict::of(vec![site.clone()]);
        if !matches!(site.kind, Kind::Function | Kind::Variable | Kind::Symbol) {
            return alone;
        }
        let is_declaration = |own: &Site| own.kind.is_declaration() && self.are_same(own, site);
        let mut found = self.library.sites_in(site.file, &site.name);
        found.retain(is_declaration);
        if found.is_empty() && !self.is_file_private(site) {
            found.extend(
                self.elsewhere(site, site.file, false, is_declaration).into_iter().map(|own| own.1),
            );
        }
        found.truncate(1);
        Verdict::of(found).or_else(|| alone)
    }

    /// The sites of `site`'s name in other files that `accepts`, the nearest to `from` first.
    fn elsewhere(
        &self,
        site: &Site,
        from: FileNumber,
        defining: bool,
        accepts: impl Fn(&Site) -> bool,
    ) -> Vec<(Distance, Site)> {
        let library = &self.library;
        // A label that no directive exports counts as local.
        let mention = if site.container.is_none() { Mention::Defined } else { Mention::Shared };
        let candidates = library.candidates(&site.name, mention);
        let others =
            candidates.iter().filter(|own| own.file != site.file && (own.defines || !defining));
        // C links whichever definition is built, as one for each architecture. C++ has just one.
        let is_unique = site.container.is_some() || !defining;
        let outlook = self.nearness.outlook(library, if is_unique { site.file } else { from });
        let mut ordered = outlook.order(library, others, b"");
        let namesake = stem(library.path(site.file));
        ordered.sort_by_cached_key(|(distance, own)| {
            (
                is_unique && stem(library.path(own.file)) != namesake,
                distance.is_aside,
                !defining && !is_header(library.path(own.file)),
                distance.shared,
            )
        });
        let mut found: Vec<(Distance, Site)> = Vec::new();
        for (distance, candidate) in ordered {
            if found
                .first()
                .is_some_and(|(first, _)| is_unique || distance.is_aside && !first.is_aside)
            {
                break;
            }
            let distance = Distance { reach: Reach::Elsewhere, ..distance };
            let sites = library.sites(candidate, &site.name);
            found
                .extend(sites.iter().filter(|own| accepts(own)).map(|own| (distance, own.clone())));
        }
        found
    }
}
