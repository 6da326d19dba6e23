//! Resolving a name that a user typed, with no position to narrow it.

use srcdex_reader::file_traits::{is_test, stem};
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Language};

use super::{Resolved, Resolver};
use crate::cache::FileCache;
use crate::languages::{is_record, parts};
use crate::site::Site;

/// How many types of one name are asked for a member.
const MAX_OWNERS: usize = 8;

/// A name as a user writes it, perhaps qualified.
pub(crate) struct Name<'n> {
    pub whole: &'n str,
    pub qualifiers: Vec<&'n str>,
    pub last: &'n str,
}

/// Smaller is likelier to be wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_secondary: bool,
    is_declaration: bool,
    is_minor_kind: bool,
    /// A constructor or an `impl` block.
    follows_its_type: bool,
}

impl<'n> Name<'n> {
    pub fn new(typed: &'n str) -> Name<'n> {
        let whole = typed.trim().trim_start_matches(['@', '%', '$']).trim_end_matches("()");
        let whole = if whole.ends_with("operator") { typed.trim() } else { whole };
        let mut qualifiers: Vec<&str> = parts(whole).collect();
        let last = qualifiers.pop().unwrap_or_default();
        Name { whole, qualifiers, last }
    }

    /// About `limit` of its sites, the likeliest to be wanted first.
    pub fn resolve(&self, resolver: &Resolver<'_>, limit: usize) -> Resolved {
        let has_scope = self.whole.contains("::");
        let qualifier = if has_scope { self.qualifiers.last() } else { None };
        let qualifier = qualifier.map(|name| name.as_bytes());
        let bare = if has_scope { self.last } else { self.whole }.as_bytes();
        let across = |marked| resolver.cross_language.resolve_name(None, qualifier, bare, marked);
        let sites = |name: &Name<'_>, mention| name.sites(&resolver.cache, mention, limit);
        let mut resolved = across(true);
        if self.whole != self.last {
            // Dots and colons may be part of a name, as in `str.1` and the shell's `net::ping`.
            let dotted = Name { whole: self.whole, qualifiers: Vec::new(), last: self.whole };
            resolved = resolved.or_else(|| sites(&dotted, Mention::Shared));
        }
        resolved = resolved.or_else(|| sites(self, Mention::Shared));
        resolved = resolved.or_else(|| self.as_member(resolver));
        // A test may name a function after what it tests.
        let is_in_test = |site: &Site| is_test(resolver.cache.path(site.file));
        if resolved.sites.iter().all(is_in_test)
            && (resolved.sites.is_empty() || self.qualifiers.is_empty())
        {
            let mut elsewhere = across(false);
            elsewhere.sites.retain(|site| resolved.sites.is_empty() || !is_in_test(site));
            resolved = elsewhere.or_else(|| resolved);
        }
        let generated = || match self.qualifiers.is_empty() {
            true => resolver.for_language(Language::C).generated(self.last.as_bytes()),
            false => Resolved::default(),
        };
        resolved.or_else(generated).or_else(|| sites(self, Mention::Defined))
    }

    /// As a member that the qualifier's type does not itself declare.
    fn as_member(&self, resolver: &Resolver<'_>) -> Resolved {
        let Some((&last, qualifiers)) = self.qualifiers.split_last() else {
            return Resolved::default();
        };
        let owner = Name { whole: last, qualifiers: qualifiers.to_vec(), last };
        let records = owner.sites(&resolver.cache, Mention::Shared, MAX_OWNERS).sites;
        let records = records.iter().filter(|site| is_record(site.kind)).take(MAX_OWNERS);
        let mut members = records.map(|record| {
            resolver.for_language(record.language).member_of(record, self.last.as_bytes())
        });
        members.find(|member| !member.sites.is_empty()).unwrap_or_default()
    }

    /// About `limit` of the sites that have exactly this name, by [`Rank`].
    pub fn sites(&self, cache: &FileCache<'_>, mention: Mention, limit: usize) -> Resolved {
        let last = self.last.as_bytes();
        let likely_stem = self.qualifiers.last().unwrap_or(&self.last).as_bytes();
        let mut candidates = cache.candidates(last, mention).to_vec();
        candidates.sort_by_cached_key(|candidate| {
            let has_stem = stem(cache.path(candidate.file)).eq_ignore_ascii_case(likely_stem);
            (!candidate.is_source, !candidate.defines, !has_stem)
        });
        let is_wanted = |site: &&Site| {
            self.qualifies(site) && (mention != Mention::Shared || !site.kind.is_local())
        };
        let mut ranked = Vec::new();
        let mut unread = candidates.iter();
        let mut prominent = 0;
        // Minor kinds count for less towards the limit, since better sites may follow.
        while prominent <= limit
            && ranked.len() / 16 <= limit
            && let Some(candidate) = unread.next()
        {
            for site in cache.sites(candidate, last).iter().filter(is_wanted) {
                prominent += usize::from(site.kind.is_prominent());
                let rank = Rank {
                    is_secondary: !candidate.is_source,
                    is_declaration: site.kind.is_declaration(),
                    is_minor_kind: !site.kind.is_prominent(),
                    follows_its_type: site.is_directly_in(last)
                        || site.kind == Kind::Implementation,
                };
                ranked.push((rank, site.clone()));
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        let is_cut = unread.next().is_some();
        Resolved { is_cut, ..Resolved::of(ranked.into_iter().map(|(_, site)| site)) }
    }

    /// Whether the containers of `site` end in the qualifiers, or the reverse: a definition may
    /// leave out the namespaces that its file uses.
    fn qualifies(&self, site: &Site) -> bool {
        let is_in = |skipped: usize| {
            let containers = site.qualifiers().rev().skip(skipped);
            let mut pairs = containers.zip(self.qualifiers.iter().rev()).peekable();
            pairs.peek().is_some() && pairs.all(|(container, wanted)| container == *wanted)
        };
        let is_in_enum = site.container_kind() == Some(Kind::Enum);
        self.qualifiers.is_empty() || is_in(0) || is_in_enum && is_in(1)
    }
}
