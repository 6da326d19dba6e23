//! Bases and derived types, and the methods that override each other along them.

use foldhash::HashSet;
use srcdex_api::Caveats;
use srcdex_api::navigation::{Relation, Relative};
use srcdex_reader::Result;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Span};

use super::definitions::resolve_target;
use super::pointers::{self, may_be_pointer};
use crate::languages::{is_header, is_record, same_family};
use crate::resolve::tablegen::{self, Settings, is_tablegen};
use crate::resolve::{Certainty, Resolver};
use crate::site::FileNumber;
use crate::site::Site;
use crate::text::{contains, find_words, has_word};
use crate::{Hierarchy, Symbol, Target};

/// The greatest distance from a type's keyword to the name of a base.
const MAX_HEAD_BYTES: usize = 1024;
const MAX_DEPTH: usize = 64;
/// The most types that are searched for overrides.
const MAX_TYPES: usize = 4096;

const TYPE_KEYWORDS: &str = "class struct interface impl trait object enum record protocol";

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
    is_record(kind) || matches!(kind, Kind::Def | Kind::Defm | Kind::Multiclass)
}

pub(crate) struct HierarchyFinder<'r, 'a> {
    pub resolver: &'r Resolver<'a>,
    pub limit: usize,
}

impl<'a> HierarchyFinder<'_, 'a> {
    pub fn run(&self, target: &Target) -> Result<Hierarchy> {
        let Resolver { cache, linker, .. } = self.resolver;
        let (origin, resolved) = resolve_target(self.resolver, target, 16)?;
        let sites =
            if resolved.certainty >= Certainty::Ambiguous { &resolved.sites[..] } else { &[] };
        let root = sites.iter().find(|site| has_bases(site.kind) || site.is_function());
        match (root, sites.first()) {
            (None, Some(field)) if is_tablegen(field) && field.kind == Kind::Field => {
                return self
                    .of_field(field, origin.map_or(field.file, |origin| origin.source.file));
            }
            (None, Some(pointer)) if may_be_pointer(pointer) => return self.of_pointer(pointer),
            (Some(record), _) if let Some(ancestry) = self.resolver.tablegen.ancestry(record) => {
                let above = ancestry
                    .into_iter()
                    .filter_map(|(site, distance)| self.relative(&site, distance, None))
                    .collect();
                return cache.checked(Hierarchy {
                    root: cache.symbol(record),
                    above,
                    ..Hierarchy::default()
                });
            }
            _ => {}
        }
        let method = root.filter(|site| site.is_function());
        let record = match method {
            Some(method) => self.resolver.for_language(method.language).owner(method),
            None => root.cloned(),
        };
        let Some(record) = record else { return cache.checked(Hierarchy::default()) };
        let (above, is_cut_above) = self.relatives(&record, method, Self::bases);
        let (below, is_cut_below) = self.relatives(&record, method, Self::derived_types);
        let [above, below] = [above, below].map(|relatives| {
            relatives
                .into_iter()
                .filter_map(|(site, distance)| self.relative(&site, distance, None))
                .collect()
        });
        let root = root.and_then(|site| cache.symbol(&linker.definition_of(site)));
        cache.checked(Hierarchy {
            root,
            above,
            below,
            relation: if method.is_some() { Relation::Overriding } else { Relation::Inheritance },
            is_cut: is_cut_above || is_cut_below,
            ..Default::default()
        })
    }

    fn relative(&self, site: &Site, distance: usize, note: Option<String>) -> Option<Relative> {
        Some(Relative { symbol: self.resolver.cache.symbol(site)?, distance, note })
    }

    fn of_pointer(&self, pointer: &Site) -> Result<Hierarchy> {
        let cache = &self.resolver.cache;
        let Some(root) = cache.symbol(pointer) else { return cache.checked(Hierarchy::default()) };
        let (found, is_cut) =
            pointers::implementations(self.resolver, &Target::of(&root), self.limit)?;
        let below = found.into_iter().filter_map(|stored| {
            self.relative(
                &stored.function,
                1,
                stored.holder.map(|holder| format!("set in {holder}")),
            )
        });
        let below: Vec<Relative> = below.collect();
        let root = (!below.is_empty() || root.location.text.contains("(*")).then_some(root);
        cache.checked(Hierarchy {
            root,
            below,
            relation: Relation::Implementation,
            is_cut,
            ..Hierarchy::default()
        })
    }

    /// The records that set `field`, of the root that includes the file `from`.
    fn of_field(&self, field: &Site, from: FileNumber) -> Result<Hierarchy> {
        let Resolver { cache, tablegen, .. } = self.resolver;
        let Some(Settings { records, is_complete, root }) =
            tablegen.settings(field, from, self.limit.saturating_add(1))
        else {
            return cache.checked(Hierarchy::default());
        };
        let root = String::from_utf8_lossy(cache.path(root));
        let mut notices = vec![format!(
            "these are the records of {root}; a position in another target asks about that one"
        )];
        notices.extend(
            (!is_complete).then(|| "some of its records could not be evaluated".to_owned()),
        );
        let below = records
            .iter()
            .take(self.limit)
            .filter_map(|(site, value)| self.relative(site, 1, Some(format!("= {value}"))));
        cache.checked(Hierarchy {
            root: cache.symbol(field),
            above: Vec::new(),
            below: below.collect(),
            relation: Relation::Setting,
            is_cut: records.len() > self.limit,
            caveats: Caveats::default().with_notices(notices),
        })
    }

    /// The overrides of a method, or the functions that a pointer holds.
    pub fn implementations(&self, callee: &Symbol) -> Result<Vec<Symbol>> {
        let hierarchy = self.run(&Target::of(callee))?;
        let is_dispatch =
            matches!(hierarchy.relation, Relation::Overriding | Relation::Implementation);
        Ok(hierarchy
            .below
            .into_iter()
            .filter(|_| is_dispatch)
            .map(|relative| relative.symbol)
            .collect())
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
        match is_tablegen(record) {
            true => tablegen::parents_of(self.resolver, record),
            false => self.resolver.for_language(record.language).direct_bases(record),
        }
    }

    fn derived_types(&self, base: &Site) -> Vec<Site> {
        let Resolver { cache, linker, .. } = self.resolver;
        if is_tablegen(base) {
            return tablegen::derived_from(self.resolver, base);
        }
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
