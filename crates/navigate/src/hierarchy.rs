//! Bases and derived types, and the methods that override each other along them.

use foldhash::HashSet;
use srcdex_engine::{Mention, Result};
use srcdex_syntax::{Kind, Span, c_family};

use crate::languages::{are_kin, is_record};
use crate::resolver::{Certainty, Resolver, find_words, has_word};
use crate::source::Site;
use crate::{Hierarchy, Relative, Target};

/// How far before the name of a base its type's keyword may stand.
const LONGEST_HEAD: usize = 1024;
/// No hierarchy is followed deeper, which bounds the stack.
const DEEPEST: usize = 64;
/// The most types that are searched for overrides.
const MOST_TYPES: usize = 4096;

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
        let before = &text[at.saturating_sub(LONGEST_HEAD)..at];
        match before.iter().rposition(|byte| b";{}".contains(byte)) {
            Some(end) => INTRODUCERS.iter().any(|own| has_word(&before[end..], own.as_bytes())),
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
            let blocks = self.library.sites_in(record.file, &record.name);
            bases.extend(
                blocks
                    .iter()
                    .filter(|own| own.kind == Kind::Implementation)
                    .flat_map(|own| self.mainstream_bases(own)),
            );
        }
        bases.retain(|own| {
            own.name != record.name
                || own.kind != record.kind && record.kind != Kind::Implementation
                || own.file != record.file
        });
        bases
    }

    fn derived_from(&self, base: &Site) -> Vec<Site> {
        let library = &self.library;
        let mut derived = Vec::new();
        let is_confined =
            self.is_file_private(base) && !crate::languages::is_header(library.path(base.file));
        let mut candidates = library.holding(&[&base.name], Mention::Used);
        candidates.retain(|own| !is_confined || own.file == base.file);
        library.retain_language(&mut candidates, |language| are_kin(language, base.language));
        candidates.sort_by_key(|own| !own.is_source);
        for candidate in &candidates {
            let is_likely = library.any_mention(candidate, |text| may_derive(text, &base.name));
            let Some(source) = is_likely.then(|| library.source(candidate.file)).flatten() else {
                continue;
            };
            for record in source.definitions().iter().filter(|own| has_bases(own.kind)) {
                let rest = Span {
                    end: record.extent.end.min(record.span.end + LONGEST_HEAD as u32),
                    ..record.extent
                };
                let end = source.code(rest).find(|own| own.1 == b'{').map_or(rest.end, |own| own.0);
                let site = has_word(source.slice(Span { end, ..rest }), &base.name)
                    .then(|| source.site(record));
                derived.extend(site.filter(|own| own != base && self.bases_of(own).contains(base)));
            }
            self.shed();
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
        let mut found = Vec::new();
        let mut waiting = vec![(record.clone(), 0)];
        let mut seen: HashSet<_> = [record.place()].into_iter().collect();
        while let Some((site, distance)) = waiting.pop() {
            if found.len() >= limit {
                return (found, true);
            }
            let next = if distance < DEEPEST { step(&site) } else { Vec::new() };
            waiting.extend(
                next.into_iter()
                    .rev()
                    .filter(|own| seen.insert(own.place()))
                    .map(|own| (own, distance + 1)),
            );
            found.extend((distance > 0).then_some((site, distance)));
        }
        (found, false)
    }

    /// The type that a method belongs to.
    fn owner(&self, method: &Site) -> Option<Site> {
        if c_family::includes(method.language) {
            return self.cpp_owner(method);
        }
        let source = self.library.source(method.file)?;
        let owner = source.enclosing(method.span.start).find(|own| is_record(own.kind))?;
        Some(source.site(owner))
    }

    /// The method of `record` that has the name and parameters of `method`.
    fn counterpart(&self, record: &Site, method: &Site) -> Option<Site> {
        let is_own = |own: &Site| {
            own.is_function()
                && crate::source::holds(record.extent, own.span.start)
                && own.is_directly_in(&record.name)
        };
        let sites = self.library.sites_in(record.file, &method.name).into_iter();
        let found = sites.filter(is_own).find(|own| self.have_same_parameters(own, method))?;
        self.definitions_of(&found, found.file).sites.into_iter().next()
    }

    pub fn hierarchy(&self, target: &Target<'a>, limit: usize) -> Result<Hierarchy<'a>> {
        let (_, verdict) = self.verdict(target, 16)?;
        let is_usable = verdict.certainty >= Certainty::Among;
        let root = verdict
            .sites
            .into_iter()
            .filter(|_| is_usable)
            .find(|own| has_bases(own.kind) || own.is_function());
        let method = root.as_ref().filter(|own| own.is_function());
        let Some(record) = method.map_or(root.clone(), |own| self.owner(own)) else {
            return self.library.checked(Hierarchy::default());
        };
        let most = if method.is_some() { MOST_TYPES } else { limit };
        let side = |(types, is_cut): (Vec<(Site, usize)>, bool)| {
            // The distances of the types above this one that are listed.
            let mut listed: Vec<usize> = Vec::new();
            let mut relative = |(site, distance): (Site, usize)| {
                listed.retain(|&own| own < distance);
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
        let (above, is_cut_above) = side(self.relatives(&record, most, |own| self.bases_of(own)));
        let (below, is_cut_below) =
            side(self.relatives(&record, most, |own| self.derived_from(own)));
        let root =
            root.and_then(|own| self.symbol(self.definitions_of(&own, own.file).sites.first()?));
        self.library.checked(Hierarchy { root, above, below, is_cut: is_cut_above || is_cut_below })
    }
}
