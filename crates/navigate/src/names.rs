//! What has a name, when there is no position to narrow it.

use srcdex_engine::Mention;
use srcdex_syntax::Kind;

use crate::languages::{parts, stem};
use crate::resolver::{Resolved, Resolver};
use crate::source::Site;

/// A name as a user writes it, perhaps after qualifiers.
pub(crate) struct Name<'n> {
    pub whole: &'n str,
    pub qualifiers: Vec<&'n str>,
    pub last: &'n str,
}

impl<'n> Name<'n> {
    pub fn new(typed: &'n str) -> Name<'n> {
        let whole = typed.trim().trim_start_matches(['@', '%', '$']).trim_end_matches("()");
        let whole = if whole.ends_with("operator") { typed.trim() } else { whole };
        let mut qualifiers: Vec<&str> = parts(whole).collect();
        let last = qualifiers.pop().unwrap_or_default();
        Name { whole, qualifiers, last }
    }

    /// Whether the containers of `site` end in the qualifiers, or those in the containers: a
    /// definition need not spell out the namespaces that its file uses.
    pub fn qualifies(&self, site: &Site) -> bool {
        let is_in = |skipped: usize| {
            let mut pairs =
                site.qualifiers().rev().skip(skipped).zip(self.qualifiers.iter().rev()).peekable();
            pairs.peek().is_some() && pairs.all(|(part, wanted)| part == *wanted)
        };
        let is_in_enum =
            site.container.as_ref().is_some_and(|container| container.kind == Kind::Enum);
        self.qualifiers.is_empty() || is_in(0) || is_in_enum && is_in(1)
    }
}

impl Resolver<'_> {
    /// What a name stands for by the rules between languages.
    pub fn crossed(&self, name: &Name<'_>, marked: bool) -> Resolved {
        let (qualifier, last) = match name.whole.contains("::") {
            true => (name.qualifiers.last().map(|qualifier| qualifier.as_bytes()), name.last),
            false => (None, name.whole),
        };
        self.cross_name(None, qualifier, last.as_bytes(), marked)
    }

    /// About `limit` of the sites of a name, the most likely to be wanted first.
    pub fn named(&self, name: &Name<'_>, limit: usize) -> Resolved {
        // Dots may be part of a name, as in `str.1`.
        let dotted = Name { whole: name.whole, qualifiers: Vec::new(), last: name.whole };
        let is_dotted = name.whole != name.last && !name.whole.contains("::");
        self.crossed(name, true)
            .or_else(|| {
                if is_dotted {
                    self.sites_named(&dotted, Mention::Shared, limit)
                } else {
                    Resolved::default()
                }
            })
            .or_else(|| self.sites_named(name, Mention::Shared, limit))
            .or_else(|| {
                if name.qualifiers.is_empty() {
                    Resolved::default()
                } else {
                    self.crossed(name, false)
                }
            })
            .or_else(|| self.sites_named(name, Mention::Defined, limit))
    }

    pub fn sites_named(&self, name: &Name<'_>, mention: Mention, limit: usize) -> Resolved {
        let cache = &self.cache;
        let last = name.last.as_bytes();
        let namesake = name.qualifiers.last().unwrap_or(&name.last).as_bytes();
        let mut candidates = cache.candidates(last, mention).to_vec();
        let rank = |candidate: &crate::cache::Candidate<'_>| {
            (
                !candidate.is_source,
                !candidate.defines,
                !stem(cache.path(candidate.file)).eq_ignore_ascii_case(namesake),
            )
        };
        candidates.sort_by_cached_key(rank);
        let mut ranked = Vec::new();
        let mut unread = candidates.iter();
        let mut prominent = 0;
        // Lesser kinds do not fill the list while better ones may follow.
        while prominent <= limit
            && ranked.len() / 16 <= limit
            && let Some(candidate) = unread.next()
        {
            let sites = cache.sites(candidate, last);
            let is_wanted = |site: &&Site| {
                name.qualifies(site) && (mention != Mention::Shared || !site.kind.is_local())
            };
            for site in sites.iter().filter(is_wanted) {
                prominent += usize::from(site.kind.is_prominent());
                // A constructor comes after its class.
                let is_lesser = (
                    site.kind.is_declaration(),
                    !site.kind.is_prominent(),
                    site.is_directly_in(last) || site.kind == Kind::Implementation,
                );
                ranked.push(((!candidate.is_source, is_lesser), site.clone()));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let is_cut = unread.next().is_some();
        Resolved { is_cut, ..Resolved::of(ranked.into_iter().map(|(_, site)| site).collect()) }
    }
}
