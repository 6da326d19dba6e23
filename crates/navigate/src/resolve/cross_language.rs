//! Names that one language defines and another uses, by the rules in [`naming`](crate::naming).

use std::cmp::Reverse;
use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Span};

use super::tablegen::{Hints, TableGen};
use super::{Certainty, Resolved};
use crate::cache::{Candidate, FileCache};
use crate::naming::{Form, Origin, Qualifier, RULES, Rule};
use crate::nearness::Nearness;
use crate::occurrence::Occurrence;
use crate::site::{FileNumber, Site};
use crate::source::Source;
use crate::text::{find_words, trailing_word, word_around};

/// How many files are read for a name that the index does not list as a definition.
const MAX_FILES: usize = 16;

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
        let is_origin = match self.origin {
            Origin::Definition(language, kind) => {
                site.language.name() == language && site.kind == kind
            }
            Origin::Record => {
                site.language.name() == "tablegen" && matches!(site.kind, Kind::Def | Kind::Defm)
            }
            Origin::Quoted(_) | Origin::Entry => false,
        };
        is_origin && site.name.starts_with(self.prefix.as_bytes())
    }
}

impl Form {
    /// The stems that `name` may have, the longest first, if it is of this form.
    fn stems(&self, qualifier: Option<&[u8]>, name: &[u8]) -> Option<Vec<Vec<u8>>> {
        let is_qualified = match self.qualifier {
            Qualifier::None => qualifier.is_none(),
            Qualifier::Any => qualifier.is_some(),
            Qualifier::Optional => true,
            Qualifier::Named(expected) => qualifier == Some(expected.as_bytes()),
        };
        if !is_qualified {
            return None;
        }
        let stem = name.strip_prefix(self.prefix.as_bytes())?;
        let mut stems = vec![stem.replace(".", "_")];
        if self.is_uncapitalised {
            stems[0].first_mut().filter(|first| first.is_ascii_lowercase())?.make_ascii_uppercase();
        }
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
    pub tablegen: Rc<TableGen<'a>>,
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
            form.is_marked == marked && origin.is_none_or(|file| (form.languages)(file.language()))
        };
        let from = origin.map(|source| source.file);
        let mut fallback = Resolved::default();
        for rule in RULES {
            for form in rule.forms.iter().filter(applies) {
                let Some(stems) = form.stems(qualifier, name) else { continue };
                let names: Vec<Vec<u8>> =
                    stems.iter().map(|stem| [rule.prefix.as_bytes(), stem].concat()).collect();
                // Only a form without a prefix is in the namespace of a target.
                let is_plain = form.prefix.is_empty() && rule.prefix.is_empty();
                let hints = Hints { from, namespace: qualifier.filter(|_| is_plain), is_plain };
                let resolved = self.by_rule(rule, &names, hints);
                if resolved.certainty != Certainty::Guess {
                    return resolved;
                }
                fallback = fallback.or_else(|| resolved);
            }
        }
        fallback
    }

    /// The first of `names` that `rule` finds.
    fn by_rule(&self, rule: &Rule, names: &[Vec<u8>], hints: Hints<'_>) -> Resolved {
        let first = |find: &dyn Fn(&[u8]) -> Resolved| {
            names
                .iter()
                .map(|name| find(name))
                .find(|found| !found.sites.is_empty())
                .unwrap_or_default()
        };
        let defined =
            |name: &[u8], keep: fn(&Site) -> bool| self.definitions(rule, name, hints, keep);
        match rule.origin {
            Origin::Definition(..) => first(&|name| defined(name, |_| true)),
            Origin::Quoted(words) => first(&|name| self.quoted(name, words, hints)),
            Origin::Entry => first(&|name| self.entries(name, hints)),
            Origin::Record => {
                let written = first(&|name| {
                    defined(name, |site| site.kind == Kind::Def && site.container.is_none())
                });
                // Another target may spell out a name that the wanted one computes.
                let is_in_namespace = |site: &Site| !self.rank(site.file, true, hints).lacks_folder;
                let is_settled =
                    hints.namespace.is_none() || written.sites.iter().all(is_in_namespace);
                if written.certainty == Certainty::Certain && is_settled {
                    return written;
                }
                // What cannot be evaluated may still come from the `defm` of a shorter name.
                let cuts = names[0].rfind_iter("_").filter(|&at| at > 2 && hints.is_plain);
                let family = || {
                    let mut shorter = [names[0].len()].into_iter().chain(cuts);
                    let defms =
                        |end| defined(&names[0][..end], |site| site.kind == Kind::Defm).guessed();
                    shorter.find_map(|end| Some(defms(end)).filter(|found| !found.sites.is_empty()))
                };
                first(&|name| self.tablegen.record(name, hints))
                    .or_else(|| written)
                    .or_else(|| family().unwrap_or_default())
            }
        }
    }

    fn rank(&self, file: FileNumber, is_source: bool, hints: Hints<'_>) -> Rank {
        let is_namespace =
            |folder| hints.namespace.is_some_and(|name| name.eq_ignore_ascii_case(folder));
        Rank {
            is_secondary: !is_source,
            lacks_folder: !self.cache.path(file).split_str("/").any(is_namespace),
            shared: hints
                .from
                .map(|from| self.nearness.viewpoint(from).distance(file, true).shared),
        }
    }

    /// The sites that `sites_of` gives for `files`, by [`Rank`].
    fn ranked(
        &self,
        files: &[Candidate<'a>],
        hints: Hints<'_>,
        sites_of: impl Fn(&Candidate<'a>) -> Vec<Site>,
    ) -> Resolved {
        let mut ranked = Vec::new();
        for file in files {
            let rank = self.rank(file.file, file.is_source, hints);
            ranked.extend(sites_of(file).into_iter().map(|site| (rank, site)));
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        if let [(first, _), (second, _), ..] = ranked[..] {
            // A qualifier that names no folder may as well be a class, so nearness says little.
            let trusts_nearness = hints.namespace.is_none() || !first.lacks_folder;
            if first < second && (trusts_nearness || first.is_secondary != second.is_secondary) {
                ranked.truncate(1);
            }
        }
        Resolved::of(ranked.into_iter().map(|(_, site)| site))
    }

    fn definitions(
        &self,
        rule: &Rule,
        name: &[u8],
        hints: Hints<'_>,
        keep: fn(&Site) -> bool,
    ) -> Resolved {
        let language =
            if let Origin::Definition(language, _) = rule.origin { language } else { "tablegen" };
        let mut files = self.cache.candidates(name, Mention::Shared).to_vec();
        files.retain(|candidate| candidate.defines);
        self.cache.retain_language(&mut files, |other| other.name() == language);
        self.cache.prefetch_sites(&files, name);
        self.ranked(&files, hints, |file| {
            let sites = self.cache.sites(file, name);
            sites.iter().filter(|site| rule.covers(site) && keep(site)).cloned().collect()
        })
    }

    /// The files with `extension` that mention `name`, the nearest first.
    fn nearest_files(
        &self,
        name: &[u8],
        mention: Mention,
        extension: &str,
        hints: Hints<'_>,
    ) -> Vec<Candidate<'a>> {
        let all = self.cache.candidates(name, mention);
        let files = all.iter().filter(|file| self.cache.path(file.file).ends_with_str(extension));
        let mut files: Vec<_> = files.cloned().collect();
        files.sort_by_cached_key(|file| self.rank(file.file, file.is_source, hints));
        files.truncate(MAX_FILES);
        files
    }

    /// The records that have a string which starts with the word `name`.
    fn quoted(&self, name: &[u8], words: &[&str], hints: Hints<'_>) -> Resolved {
        let files = self.nearest_files(name, Mention::InString, ".td", hints);
        let records_in = |file: &Candidate<'a>| {
            let Some(source) = self.cache.source(file.file) else { return Vec::new() };
            let text = source.text();
            let starts_string = |&at: &usize| {
                source
                    .region_at(at as u32)
                    .is_some_and(|string| string.span.start as usize + 1 == at)
            };
            let records = find_words(text, name).filter(starts_string).filter_map(|at| {
                let record = source
                    .enclosing(at as u32)
                    .find(|record| matches!(record.kind, Kind::Def | Kind::Defm))?;
                let has = |word: &&str| source.slice(record.extent).contains_str(word);
                (words.is_empty() || words.iter().any(has)).then(|| source.site(record))
            });
            let mut records: Vec<Site> = records.take(MAX_FILES).collect();
            records.dedup();
            records
        };
        let records = self.ranked(&files, hints, records_in);
        // Any string may start with any word.
        if words.is_empty() && hints.is_plain { records.guessed() } else { records }
    }

    fn entries(&self, name: &[u8], hints: Hints<'_>) -> Resolved {
        let files = self.nearest_files(name, Mention::Used, ".def", hints);
        self.ranked(&files, hints, |file| {
            let Some(source) = self.cache.source(file.file) else { return Vec::new() };
            let entries = find_words(source.text(), name)
                .map(|at| Span::new(at, at + name.len()))
                .filter(|span| {
                    let head =
                        source.line_before(span.start).strip_suffix(b"(").unwrap_or_default();
                    !head.is_empty() && trailing_word(head) == head
                });
            entries
                .map(|span| source.implied(span, Kind::Function, source.line_at(span.start)))
                .collect()
        })
    }
}
