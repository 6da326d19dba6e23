//! Names that one language defines and another uses, by the rules in [`naming`](crate::naming).

use std::cmp::Reverse;
use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Span};

use super::Resolved;
use crate::cache::FileCache;
use crate::naming::{Form, Qualifier, RULES, Rule};
use crate::nearness::Nearness;
use crate::occurrence::Occurrence;
use crate::site::Site;
use crate::source::Source;
use crate::text::{trailing_word, word_around};

/// The whole of a dotted name such as `@llvm.sqrt.f32` around `offset`, in whichever language a
/// test quotes it.
pub(crate) fn dotted_name(text: &[u8], offset: u32) -> Option<Span> {
    let span = word_around(text, offset, b".");
    let is_dotted =
        |form: &Form| form.is_dotted && text[span.range()].starts_with(form.prefix.as_bytes());
    let has_sigil = text[..span.start as usize].ends_with(b"@");
    (has_sigil && RULES.iter().flat_map(|rule| rule.forms).any(is_dotted)).then_some(span)
}

/// One way to write a symbol's name.
pub(crate) struct Variant {
    pub text: Vec<u8>,
    /// Whether the index has only its parts as terms.
    pub is_dotted: bool,
}

pub(crate) fn has_variants(site: &Site) -> bool {
    RULES.iter().any(|rule| rule.covers(site))
}

/// How other languages write the symbol that `site` defines.
pub(crate) fn variants_of(site: &Site) -> impl Iterator<Item = Variant> {
    RULES.iter().filter(|rule| rule.covers(site)).flat_map(|rule| {
        let stem = &site.name[rule.prefix.len()..];
        rule.forms.iter().flat_map(move |form| {
            let stem = if form.is_dotted { stem.replace("_", ".") } else { stem.to_vec() };
            [&""].into_iter().chain(form.suffixes).map(move |suffix| Variant {
                text: [form.prefix.as_bytes(), &stem, suffix.as_bytes()].concat(),
                is_dotted: form.is_dotted,
            })
        })
    })
}

impl Rule {
    fn covers(&self, site: &Site) -> bool {
        site.language.name() == self.language
            && self.kinds.contains(&site.kind)
            && site.name.starts_with(self.prefix.as_bytes())
    }
}

impl Form {
    /// Whether its prefix or qualifier shows that the rule is meant.
    fn is_marked(&self) -> bool {
        !self.prefix.is_empty() || matches!(self.qualifier, Qualifier::Named(_))
    }

    /// The stems that `name` may have, the longest first, if it is of this form.
    fn stems(&self, qualifier: Option<&[u8]>, name: &[u8]) -> Option<Vec<Vec<u8>>> {
        let is_qualified = match self.qualifier {
            Qualifier::None => qualifier.is_none(),
            Qualifier::Any => qualifier.is_some(),
            Qualifier::Named(expected) => qualifier == Some(expected.as_bytes()),
        };
        if !is_qualified {
            return None;
        }
        let stem = name.strip_prefix(self.prefix.as_bytes())?;
        let mut stems = vec![stem.replace(".", "_")];
        let bare = self.suffixes.iter().filter_map(|suffix| stem.strip_suffix(suffix.as_bytes()));
        stems.extend(bare.map(Vec::from));
        if self.is_dotted {
            stems.extend(stem.rfind_iter(".").map(|dot| stem[..dot].replace(".", "_")));
        }
        Some(stems)
    }
}

/// Smaller is likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_secondary: bool,
    /// Whether none of the definition's folders is named like the qualifier.
    lacks_folder: bool,
    shared: Option<Reverse<usize>>,
}

pub(super) struct CrossLanguage<'a> {
    pub cache: Rc<FileCache<'a>>,
    pub nearness: Rc<Nearness<'a>>,
}

impl<'a> CrossLanguage<'a> {
    /// What `occurrence` means in another language, by either the marked forms or the others.
    pub fn resolve(&self, occurrence: &Occurrence<'a>, marked: bool) -> Resolved {
        let name = occurrence.name();
        let scope = occurrence.before().strip_suffix(b"::");
        let qualifier = scope.map(|before| trailing_word(before.trim_ascii_end()));
        if marked && qualifier.is_none() && occurrence.source.defines(name) {
            return Resolved::default();
        }
        self.resolve_name(Some(&occurrence.source), qualifier, name, marked)
    }

    /// Like [`CrossLanguage::resolve`], for a name that need not be in a file.
    pub fn resolve_name(
        &self,
        origin: Option<&Source<'a>>,
        qualifier: Option<&[u8]>,
        name: &[u8],
        marked: bool,
    ) -> Resolved {
        let applies = |form: &&Form| {
            form.is_marked() == marked
                && origin.is_none_or(|file| (form.languages)(file.language()))
        };
        for rule in RULES {
            let forms = rule.forms.iter().filter(applies);
            for stems in forms.filter_map(|form| form.stems(qualifier, name)) {
                let find =
                    |stem, is_family| self.definitions(rule, stem, origin, qualifier, is_family);
                let exact = stems.iter().map(|stem| find(stem, false));
                let cuts = stems[0].rfind_iter("_").filter(|&at| at > 2);
                let cuts = cuts.filter(|_| rule.has_families && !marked);
                let families = cuts.map(|at| find(&stems[0][..at], true).guessed());
                if let Some(resolved) = exact.chain(families).find(|next| !next.sites.is_empty()) {
                    return resolved;
                }
            }
        }
        Resolved::default()
    }

    /// The definitions of `stem` under `rule`, by [`Rank`]. If `is_family`, only the `defm`s.
    fn definitions(
        &self,
        rule: &Rule,
        stem: &[u8],
        origin: Option<&Source<'a>>,
        qualifier: Option<&[u8]>,
        is_family: bool,
    ) -> Resolved {
        let name = [rule.prefix.as_bytes(), stem].concat();
        let mut candidates = self.cache.candidates(&name, Mention::Shared).to_vec();
        candidates.retain(|candidate| candidate.defines);
        self.cache.retain_language(&mut candidates, |language| language.name() == rule.language);
        self.cache.prefetch_sites(&candidates, &name);
        let viewpoint = origin.map(|source| self.nearness.viewpoint(source.file));
        let is_qualifier = |folder| qualifier.is_some_and(|name| name.eq_ignore_ascii_case(folder));
        let is_wanted = |site: &&Site| rule.covers(site) && (!is_family || site.kind == Kind::Defm);
        let mut ranked = Vec::new();
        for candidate in &candidates {
            let rank = Rank {
                is_secondary: !candidate.is_source,
                lacks_folder: !self.cache.path(candidate.file).split_str("/").any(is_qualifier),
                shared: viewpoint.as_ref().map(|from| from.distance(candidate.file, true).shared),
            };
            let sites = self.cache.sites(candidate, &name);
            ranked.extend(sites.iter().filter(is_wanted).map(|site| (rank, site.clone())));
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        if let [(first, _), (second, _), ..] = ranked[..] {
            // A qualifier that names no folder may as well be a class, so nearness says little.
            let trusts_nearness = qualifier.is_none() || !first.lacks_folder;
            if first < second && (trusts_nearness || first.is_secondary != second.is_secondary) {
                ranked.truncate(1);
            }
        }
        Resolved::of(ranked.into_iter().map(|(_, site)| site))
    }
}
