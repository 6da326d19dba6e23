//! Bases and derived types, and the methods that override each other along them.

use foldhash::HashSet;
use srcdex_engine::{Mention, Result};
use srcdex_syntax::{Kind, Span, c_family};

use crate::languages::{is_record, same_family};
use crate::resolver::{Certainty, Resolver, find_words, has_word};
use crate::source::Site;
use crate::{Hierarchy, Relative, Target};

/// How far before the name of a base its type's keyword may stand.
const MAX_HEAD_BYTES: usize = 1024;
/// No hierarchy is followed deeper, which bounds the stack.
const MAX_DEPTH: usize = 64;
/// The most types that are searched for overrides.
const MAX_TYPES: usize = 4096;

const INTRODUCERS: [&str; 10] = [
    "class",
    "struct",
    "interface",
    "impl",
    "trait",
    "object",
    "enum",
    "record",
    "def",
    "protocol",
];

/// Whether `name` stands somewhere in `text` between a type's keyword and its body.
fn may_derive(text: &[u8], name: &[u8]) -> bool {
    find_words(text, name).any(|at| {
        let before = &text[at.saturating_sub(MAX_HEAD_BYTES)..at];
        match before.iter().rposition(|byte| b";{}".contains(byte)) {
            Some(end) => {
                INTRODUCERS.iter().any(|keyword| has_word(&before[end..], keyword.as_bytes()))
            }
            None => true,
        }
    })
}

fn has_bases(kind: Kind) -> bool {
    is_record(kind) || kind == Kind::Def
}

impl<'a> Resolver<'a> {
    fn bases_of(&self, record: &Site) -> Vec<Site> {
        if c_family::includes(record.language) {
            return self.cpp_bases(record);
        }
        let mut bases = self.mainstream_bases(record);
        if record.language.name() == "rust" && record.kind != Kind::Implementation {
            let blocks = self.cache.sites_in(record.file, &record.name);
            bases.extend(
                blocks
                    .iter()
                    .filter(|block| block.kind == Kind::Implementation)
                    .flat_map(|block| self.mainstream_bases(block)),
            );
        }
        bases.retain(|base| {
            base.name != record.name
                || base.kind != record.kind && record.kind != Kind::Implementation
                || base.file != record.file
        });
        bases
    }

    fn derived_from(&self, base: &Site) -> Vec<Site> {
        let cache = &self.cache;
        let mut derived = Vec::new();
        let is_confined =
            self.is_file_private(base) && !crate::languages::is_header(cache.path(base.file));
        let mut candidates = cache.holding(&[&base.name], Mention::Used);
        candidates.retain(|candidate| !is_confined || candidate.file == base.file);
        cache.retain_language(&mut candidates, |language| same_family(language, base.language));
        candidates.sort_by_key(|candidate| !candidate.is_source);
        for candidate in &candidates {
            let is_likely = cache.any_mention(candidate, |text| may_derive(text, &base.name));
            let Some(source) = is_likely.then(|| cache.source(candidate.file)).flatten() else {
                continue;
            };
            for record in
                source.definitions().iter().filter(|definition| has_bases(definition.kind))
            {
                let head = Span {
                    end: record.extent.end.min(record.span.end + MAX_HEAD_BYTES as u32),
                    ..record.extent
                };
                let end =
                    source.code(head).find(|code| code.1 == b'{').map_or(head.end, |code| code.0);
                let site = has_word(source.slice(Span { end, ..head }), &base.name)
                    .then(|| source.site(record));
                derived
                    .extend(site.filter(|site| site != base && self.bases_of(site).contains(base)));
            }
            self.evict();
        }
        derived
    }

    /// The types that `step` leads to from `record`, each before those that it leads to in turn.
    fn relatives(
        &self,
        record: &Site,
        limit: usize,
        step: impl Fn(&Site) -> Vec<Site>,
    ) -> (Vec<(Site, usize)>, bool) {
        let mut relatives = Vec::new();
        let mut waiting = vec![(record.clone(), 0)];
        let mut seen: HashSet<_> = [record.key()].into_iter().collect();
        while let Some((site, distance)) = waiting.pop() {
            if relatives.len() >= limit {
                return (relatives, true);
            }
            let next = if distance < MAX_DEPTH { step(&site) } else { Vec::new() };
            waiting.extend(
                next.into_iter()
                    .rev()
                    .filter(|site| seen.insert(site.key()))
                    .map(|site| (site, distance + 1)),
            );
            relatives.extend((distance > 0).then_some((site, distance)));
        }
        (relatives, false)
    }

    /// The type that a method belongs to.
    fn owner(&self, method: &Site) -> Option<Site> {
        if c_family::includes(method.language) {
            return self.cpp_owner(method);
        }
        let source = self.cache.source(method.file)?;
        let owner = source.enclosing(method.span.start).find(|scope| is_record(scope.kind))?;
        Some(source.site(owner))
    }

    /// The method of `record` that has the name and parameters of `method`.
    fn counterpart(&self, record: &Site, method: &Site) -> Option<Site> {
        let is_own = |site: &Site| {
            site.is_function()
                && crate::source::contains(record.extent, site.span.start)
                && site.is_directly_in(&record.name)
        };
        let sites = self.cache.sites_in(record.file, &method.name).into_iter();
        let declared = sites.filter(is_own).find(|site| self.have_same_parameters(site, method))?;
        self.definitions_of(&declared, declared.file).sites.into_iter().next()
    }

    pub fn hierarchy(&self, target: &Target<'a>, limit: usize) -> Result<Hierarchy<'a>> {
        let (_, resolved) = self.resolve_target(target, 16)?;
        let is_usable = resolved.certainty >= Certainty::Ambiguous;
        let root = resolved
            .sites
            .into_iter()
            .filter(|_| is_usable)
            .find(|site| has_bases(site.kind) || site.is_function());
        let method = root.as_ref().filter(|site| site.is_function());
        let Some(record) = method.map_or(root.clone(), |method| self.owner(method)) else {
            return self.cache.checked(Hierarchy::default());
        };
        let max_types = if method.is_some() { MAX_TYPES } else { limit };
        let side = |(types, is_cut): (Vec<(Site, usize)>, bool)| {
            // The distances of the types above this one that are listed.
            let mut listed: Vec<usize> = Vec::new();
            let mut relative = |(site, distance): (Site, usize)| {
                listed.retain(|&above| above < distance);
                let site =
                    method.map_or(Some(site.clone()), |method| self.counterpart(&site, method))?;
                listed.push(distance);
                Some(Relative { symbol: self.symbol(&site)?, distance: listed.len() })
            };
            let mut relatives: Vec<_> = types.into_iter().filter_map(&mut relative).collect();
            let is_cut = is_cut || relatives.len() > limit;
            relatives.truncate(limit);
            (relatives, is_cut)
        };
        let (above, is_cut_above) =
            side(self.relatives(&record, max_types, |site| self.bases_of(site)));
        let (below, is_cut_below) =
            side(self.relatives(&record, max_types, |site| self.derived_from(site)));
        let root =
            root.and_then(|site| self.symbol(self.definitions_of(&site, site.file).sites.first()?));
        self.cache.checked(Hierarchy { root, above, below, is_cut: is_cut_above || is_cut_below })
    }
}
