//! Names that cross from one language to another, by the rules in [`naming`](crate::naming).

use bstr::ByteSlice;
use srcdex_engine::Mention;
use srcdex_syntax::{Language, Span};

use crate::languages::is_word_byte;
use crate::naming::{Form, Qualifier, RULES, Rule};
use crate::resolver::{Certainty, Occurrence, Resolved, Resolver, run};
use crate::source::{FileNumber, Site};

/// The whole of a dotted name such as `@llvm.sqrt.f32` that holds the byte at `inside`, in
/// whichever language a test quotes it.
pub(crate) fn dotted_name(text: &[u8], inside: u32) -> Option<Span> {
    let span = run(text, inside, |byte| byte == b'.');
    let is_dotted =
        |form: &Form| form.is_dotted && text[span.range()].starts_with(form.prefix.as_bytes());
    let has_sigil = text[..span.start as usize].ends_with(b"@");
    (has_sigil && RULES.iter().flat_map(|rule| rule.forms).any(is_dotted)).then_some(span)
}

impl Form {
    /// Whether the spelling alone shows that the rule is meant.
    fn is_marked(&self) -> bool {
        !self.prefix.is_empty() || matches!(self.qualifier, Qualifier::Named(_))
    }

    /// The stems that a name of this form may have, the longest first, and whether each is sure.
    fn stems(
        &self,
        language: Option<Language>,
        qualifier: Option<&[u8]>,
        name: &[u8],
    ) -> Vec<(Vec<u8>, bool)> {
        let is_qualified = match self.qualifier {
            Qualifier::None => qualifier.is_none(),
            Qualifier::Any => qualifier.is_some(),
            Qualifier::Named(expected) => qualifier == Some(expected.as_bytes()),
        };
        let applies = is_qualified && language.is_none_or(|language| (self.languages)(language));
        let Some(stem) = name.strip_prefix(self.prefix.as_bytes()).filter(|_| applies) else {
            return Vec::new();
        };
        let mut stems = vec![(stem.replace(".", "_"), true)];
        let bare = self.suffixes.iter().filter_map(|suffix| stem.strip_suffix(suffix.as_bytes()));
        stems.extend(bare.map(|stem| (stem.to_vec(), true)));
        if self.is_dotted {
            stems.extend(stem.rfind_iter(".").map(|dot| (stem[..dot].replace(".", "_"), true)));
        }
        stems
    }
}

/// How some other language writes a symbol.
#[derive(Clone)]
pub(crate) struct Variant {
    /// The text to look for.
    pub text: Vec<u8>,
    /// Whether the index knows it only by its parts.
    pub is_dotted: bool,
}

/// The other spellings of the symbol that `site` defines. `None` if no rule covers it.
pub(crate) fn variants_of(site: &Site) -> Option<Vec<Variant>> {
    let mut rules = RULES.iter().filter(|rule| rule.covers(site)).peekable();
    rules.peek()?;
    let of_rule = |rule: &'static Rule| {
        let stem = &site.name[rule.prefix.len()..];
        rule.forms.iter().flat_map(move |form| {
            let stem = if form.is_dotted { stem.replace("_", ".") } else { stem.to_vec() };
            [&""].into_iter().chain(form.suffixes).map(move |suffix| Variant {
                text: [form.prefix.as_bytes(), &stem, suffix.as_bytes()].concat(),
                is_dotted: form.is_dotted,
            })
        })
    };
    Some(rules.flat_map(of_rule).collect())
}

impl Rule {
    fn covers(&self, site: &Site) -> bool {
        site.language.name() == self.language
            && self.kinds.contains(&site.kind)
            && site.name.starts_with(self.prefix.as_bytes())
    }
}

impl<'a> Resolver<'a> {
    /// What `occurrence` stands for in another language: by a spelling that shows the rule if
    /// `marked`, or else by one that might be anything.
    pub fn cross(&self, occurrence: &Occurrence<'a>, marked: bool) -> Resolved {
        let source = &occurrence.source;
        let name = occurrence.name();
        let qualifier = occurrence.before().strip_suffix(b"::").map(|before| {
            let before = before.trim_ascii_end();
            &before[before.len()
                - before.iter().rev().take_while(|&&byte| is_word_byte(byte)).count()..]
        });
        let is_own = || source.named(name).any(|definition| !definition.kind.is_declaration());
        if marked && qualifier.is_none() && is_own() {
            return Resolved::default();
        }
        self.cross_name(Some((source.file, source.language())), qualifier, name, marked)
    }

    /// As [`Resolver::cross`], for a name that may stand nowhere.
    pub fn cross_name(
        &self,
        origin: Option<(FileNumber, Language)>,
        qualifier: Option<&[u8]>,
        name: &[u8],
        marked: bool,
    ) -> Resolved {
        for rule in RULES {
            for form in rule.forms.iter().filter(|form| form.is_marked() == marked) {
                let mut stems = form.stems(origin.map(|origin| origin.1), qualifier, name);
                if let Some((whole, _)) =
                    stems.first().cloned().filter(|_| rule.has_families && !marked)
                {
                    stems.extend(
                        whole
                            .rfind_iter("_")
                            .filter(|&at| at > 2)
                            .map(|at| (whole[..at].to_vec(), false)),
                    );
                }
                for (stem, is_certain) in stems {
                    let home = [rule.prefix.as_bytes(), &stem].concat();
                    let resolved = self.definitions_under(
                        rule,
                        &home,
                        origin.map(|origin| origin.0),
                        qualifier,
                        is_certain,
                    );
                    if !resolved.sites.is_empty() {
                        return if is_certain { resolved } else { resolved.guessed() };
                    }
                }
            }
        }
        Resolved::default()
    }

    /// The definitions of `name` that `rule` covers: in a folder that is named like the qualifier,
    /// then the nearest. Unless `is_whole`, only those that define families of names.
    fn definitions_under(
        &self,
        rule: &Rule,
        name: &[u8],
        from: Option<FileNumber>,
        qualifier: Option<&[u8]>,
        is_whole: bool,
    ) -> Resolved {
        let cache = &self.cache;
        let viewpoint = from.map(|from| self.nearness.viewpoint(cache, from));
        let mut ranked = Vec::new();
        let mut candidates = cache.candidates(name, Mention::Shared).to_vec();
        candidates.retain(|candidate| candidate.defines);
        cache.retain_language(&mut candidates, |language| language.name() == rule.language);
        cache.prefetch_sites(candidates.iter(), name);
        for candidate in &candidates {
            let mut folders = cache.path(candidate.file).split_str("/");
            let is_elsewhere = !folders.any(|folder| {
                qualifier.is_some_and(|qualifier| qualifier.eq_ignore_ascii_case(folder))
            });
            let shared = viewpoint
                .as_ref()
                .map(|viewpoint| viewpoint.distance(cache, candidate.file, true).shared);
            let sites = cache.sites(candidate, name);
            let covered = sites.iter().filter(|site| {
                rule.covers(site) && (is_whole || site.kind == srcdex_syntax::Kind::Defm)
            });
            ranked.extend(
                covered.map(|site| ((!candidate.is_source, is_elsewhere, shared), site.clone())),
            );
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        // A qualifier that names no folder may as well be a class's, so nearness says little.
        let is_clear = matches!(&ranked[..], [(first, _), (second, _), ..]
            if first < second && (qualifier.is_none() || !first.1 || first.0 != second.0));
        let mut resolved = Resolved::of(ranked.into_iter().map(|(_, site)| site).collect());
        if is_clear {
            resolved.sites.truncate(1);
            resolved.certainty = Certainty::Certain;
        }
        resolved
    }
}
