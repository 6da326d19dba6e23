//! Names that cross from one language to another, by the rules in [`naming`](crate::naming).

use bstr::ByteSlice;
use srcdex_engine::Mention;
use srcdex_syntax::{Language, Span};

use crate::languages::is_word_byte;
use crate::naming::{Form, Qualifier, RULES, Rule};
use crate::resolver::{Certainty, Occurrence, Resolver, Verdict, run};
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
            Qualifier::Named(own) => qualifier == Some(own.as_bytes()),
        };
        let applies = is_qualified && language.is_none_or(|own| (self.languages)(own));
        let Some(stem) = name.strip_prefix(self.prefix.as_bytes()).filter(|_| applies) else {
            return Vec::new();
        };
        let mut stems = vec![(stem.replace(".", "_"), true)];
        let bare = self.suffixes.iter().filter_map(|own| stem.strip_suffix(own.as_bytes()));
        stems.extend(bare.map(|own| (own.to_vec(), true)));
        if self.is_dotted {
            stems.extend(stem.rfind_iter(".").map(|dot| (stem[..dot].replace(".", "_"), true)));
        }
        stems
    }
}

/// How some other language writes a symbol.
#[derive(Clone)]
pub(crate) struct Spelling {
    /// The text to look for.
    pub text: Vec<u8>,
    /// Whether the index knows it only by its parts.
    pub is_dotted: bool,
}

/// The other spellings of the symbol that `site` defines. `None` if no rule covers it.
pub(crate) fn spellings(site: &Site) -> Option<Vec<Spelling>> {
    let mut rules = RULES.iter().filter(|rule| rule.covers(site)).peekable();
    rules.peek()?;
    let of_rule = |rule: &'static Rule| {
        let stem = &site.name[rule.prefix.len()..];
        rule.forms.iter().flat_map(move |form| {
            let stem = if form.is_dotted { stem.replace("_", ".") } else { stem.to_vec() };
            [&""].into_iter().chain(form.suffixes).map(move |suffix| Spelling {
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
    pub fn cross(&self, occurrence: &Occurrence<'a>, marked: bool) -> Verdict {
        let source = &occurrence.source;
        let name = occurrence.name();
        let qualifier = occurrence.before().strip_suffix(b"::").map(|before| {
            let before = before.trim_ascii_end();
            &before
                [before.len() - before.iter().rev().take_while(|&&own| is_word_byte(own)).count()..]
        });
        let is_own = || source.named(name).any(|own| !own.kind.is_declaration());
        if marked && qualifier.is_none() && is_own() {
            return Verdict::default();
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
    ) -> Verdict {
        for rule in RULES {
            for form in rule.forms.iter().filter(|form| form.is_marked() == marked) {
                let mut stems = form.stems(origin.map(|own| own.1), qualifier, name);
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
                for (stem, is_sure) in stems {
                    let home = [rule.prefix.as_bytes(), &stem].concat();
                    let verdict =
                        self.homes(rule, &home, origin.map(|own| own.0), qualifier, is_sure);
                    if !verdict.sites.is_empty() {
                        return if is_sure { verdict } else { verdict.guessed() };
                    }
                }
            }
        }
        Verdict::default()
    }

    /// The definitions of `name` that `rule` covers: in a folder that is named like the qualifier,
    /// then the nearest. Unless `is_whole`, only those that define families of names.
    fn homes(
        &self,
        rule: &Rule,
        name: &[u8],
        from: Option<FileNumber>,
        qualifier: Option<&[u8]>,
        is_whole: bool,
    ) -> Verdict {
        let library = &self.library;
        let outlook = from.map(|from| self.nearness.outlook(library, from));
        let mut ranked = Vec::new();
        let mut candidates = library.candidates(name, Mention::Shared).to_vec();
        candidates.retain(|candidate| candidate.defines);
        library.retain_language(&mut candidates, |language| language.name() == rule.language);
        library.prefetch_sites(candidates.iter(), name);
        for candidate in &candidates {
            let mut folders = library.path(candidate.file).split_str("/");
            let is_elsewhere = !folders
                .any(|folder| qualifier.is_some_and(|own| own.eq_ignore_ascii_case(folder)));
            let shared =
                outlook.as_ref().map(|own| own.distance(library, candidate.file, true).shared);
            let sites = library.sites(candidate, name);
            let covered = sites.iter().filter(|own| {
                rule.covers(own) && (is_whole || own.kind == srcdex_syntax::Kind::Defm)
            });
            ranked.extend(
                covered.map(|own| ((!candidate.is_source, is_elsewhere, shared), own.clone())),
            );
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        // A qualifier that names no folder may as well be a class's, so nearness says little.
        let is_clear = matches!(&ranked[..], [(first, _), (second, _), ..]
            if first < second && (qualifier.is_none() || !first.1 || first.0 != second.0));
        let mut verdict = Verdict::of(ranked.into_iter().map(|(_, site)| site).collect());
        if is_clear {
            verdict.sites.truncate(1);
            verdict.certainty = Certainty::Sure;
        }
        verdict
    }
}
