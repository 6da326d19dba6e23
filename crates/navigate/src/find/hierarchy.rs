//! Bases and derived types, and the methods that override each other along them.

use foldhash::HashSet;
use srcdex_api::navigation::Relative;
use srcdex_reader::Result;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Span};

use super::definitions::resolve_target;
use crate::languages::{is_header, is_record, same_family};
use crate::resolve::{Certainty, Resolver};
use crate::site::Site;
use crate::text::{contains, find_words, has_word};
use crate::{Hierarchy, Target};

/// The greatest distance from a type's keyword to the name of a base.
const MAX_HEAD_BYTES: usize = 1024;
const MAX_DEPTH: usize = 64;
/// The most types that are searched for overrides.
const MAX_TYPES: usize = 4096;

const TYPE_KEYWORDS: &str = "class struct interface impl trait object enum record def protocol";

/// Whether `text` may have `name` between a type's keyword and its body.
fn may_derive(text: &[u8], name: &[u8]) -> bool {
    find_words(text, name).any(|at| {
        let before = &text[at.saturating_sub(MAX_HEAD_BYTES)..at];
        before.iter().rposition(|byte| b";{}".contains(byte)).is_none_or(|start| {
            TYPE_KEYWORDS.split(' ').any(|keyword| has_word(&before[start..], keyword.as_bytes()))
        })
    })
}

fn has_bases(kind: Kind) -> bool {
    is_record(kind) || kind == Kind::Def
}

pub(crate) struct HierarchyFinder<'r, 'a> {
    pub resolver: &'r Resolver<'a>,
    pub limit: usize,
}

impl<'a> HierarchyFinder<'_, 'a> {
    pub fn run(&self, target: &Target) -> Result<Hierarchy> {
        let Resolver { cache, linker, .. } = self.resolver;
        let (_, resolved) = resolve_target(self.resolver, target, 16)?;
        let root = resolved.sites.iter().find(|site| has_bases(site.kind) || site.is_function());
        let root = if resolved.certainty >= Certainty::Ambiguous { root } else { None };
        let method = root.filter(|site| site.is_function());
        let record = match method {
            Some(method) => self.resolver.for_language(method.language).owner(method),
            None => root.cloned(),
        };
        let Some(record) = record else { return cache.checked(Hierarchy::default()) };
        let (above, is_cut_above) = self.relatives(&record, method, Self::bases);
        let (below, is_cut_below) = self.relatives(&record, method, Self::derived_types);
        let [above, below] = [above, below].map(|relatives| {
            let symbol =
                |(site, distance)| Some(Relative { symbol: cache.symbol(&site)?, distance });
            relatives.into_iter().filter_map(symbol).collect()
        });
        let root = root.and_then(|site| cache.symbol(&linker.definition_of(site)));
        cache.checked(Hierarchy {
            root,
            above,
            below,
            is_cut: is_cut_above || is_cut_below,
            ..Default::default()
        })
    }

    /// The methods that `method` overrides or implements.
    pub fn overridden_by(&self, method: &Site) -> Vec<Site> {
        let Some(record) = self.resolver.for_language(method.language).owner(method) else {
            return Vec::new();
        };
        let (overridden, _) = self.relatives(&record, Some(method), Self::bases);
        overridden.into_iter().map(|(site, _)| site).collect()
    }

    /// The class of `member`, and those that derive from it.
    pub fn classes_with(&self, member: &Site) -> Vec<Site> {
        let Some(record) = self.resolver.for_language(member.language).owner(member) else {
            return Vec::new();
        };
        let (derived, _) = self.relatives(&record, None, Self::derived_types);
        derived.into_iter().map(|(site, _)| site).chain([record]).collect()
    }

    /// The types that `step` leads to from `record`, depth first, or their overrides of `method`.
    /// Each has its distance. Also returns whether a limit left some out.
    fn relatives(
        &self,
        record: &Site,
        method: Option<&Site>,
        step: fn(&Self, &Site) -> Vec<Site>,
    ) -> (Vec<(Site, usize)>, bool) {
        let max_types = if method.is_some() { MAX_TYPES } else { self.limit };
        let mut types = Vec::new();
        let mut stack = vec![(record.clone(), 0)];
        let mut seen = HashSet::from_iter([record.key()]);
        while types.len() < max_types
            && let Some((site, depth)) = stack.pop()
        {
            let next = if depth < MAX_DEPTH { step(self, &site) } else { Vec::new() };
            let unseen = next.into_iter().rev().filter(|site| seen.insert(site.key()));
            stack.extend(unseen.map(|site| (site, depth + 1)));
            types.extend((depth > 0).then_some((site, depth)));
        }
        // The depths of the listed types on the path to the current one.
        let mut path: Vec<usize> = Vec::new();
        let relative = |(site, depth): (Site, usize)| {
            path.retain(|&ancestor| ancestor < depth);
            let site =
                method.map_or(Some(site.clone()), |method| self.override_in(&site, method))?;
            path.push(depth);
            Some((site, path.len()))
        };
        let mut relatives: Vec<_> = types.into_iter().filter_map(relative).collect();
        let is_cut = !stack.is_empty() || relatives.len() > self.limit;
        relatives.truncate(self.limit);
        (relatives, is_cut)
    }

    fn bases(&self, record: &Site) -> Vec<Site> {
        self.resolver.for_language(record.language).direct_bases(record)
    }

    fn derived_types(&self, base: &Site) -> Vec<Site> {
        let Resolver { cache, linker, .. } = self.resolver;
        if let Some(derived) = self.resolver.for_language(base.language).derived_types(base) {
            return derived;
        }
        let is_confined = linker.is_file_private(base) && !is_header(cache.path(base.file));
        let mut candidates = cache.files_mentioning(&[&base.name], Mention::Used);
        candidates.retain(|candidate| !is_confined || candidate.file == base.file);
        cache.retain_language(&mut candidates, |language| same_family(language, base.language));
        candidates.sort_by_key(|candidate| !candidate.is_source);
        candidates
            .retain(|candidate| cache.any_mention(candidate, |text| may_derive(text, &base.name)));
        let mut derived = Vec::new();
        for source in candidates.iter().filter_map(|candidate| cache.source(candidate.file)) {
            for record in source.definitions().iter().filter(|record| has_bases(record.kind)) {
                let end = record.extent.end.min(record.span.end + MAX_HEAD_BYTES as u32);
                let head = source.until(Span { end, ..record.extent }, b"{");
                let site = has_word(source.slice(head), &base.name).then(|| source.site(record));
                derived.extend(site.filter(|site| site != base && self.bases(site).contains(base)));
            }
            self.resolver.evict();
        }
        derived
    }

    /// The method of `record` that has the name and parameters of `method`.
    fn override_in(&self, record: &Site, method: &Site) -> Option<Site> {
        let Resolver { cache, linker, .. } = self.resolver;
        if let Some(found) = self.resolver.for_language(record.language).method_in(record, method) {
            return found;
        }
        let declaration = cache.sites_in(record.file, &method.name).into_iter().find(|site| {
            site.is_function()
                && contains(record.extent, site.span.start)
                && site.is_directly_in(&record.name)
                && linker.have_same_parameters(site, method)
        });
        Some(linker.definition_of(&declaration?))
    }
}
