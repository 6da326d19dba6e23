//! What a search for references looks for: symbols, and all the names that may lead to them.

use bstr::ByteSlice;
use foldhash::HashSet;
use srcdex_reader::Result;
use srcdex_reader::file_traits::stem;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Language};

use super::hierarchy::HierarchyFinder;
use crate::Target;
use crate::cache::Candidate;
use crate::languages::{folders, same_family};
use crate::occurrence::Occurrence;
use crate::resolve::{
    Certainty, Name, Resolved, Resolver, Variant, has_summary, has_variants, variants_of,
};
use crate::site::Site;
use crate::text::{find_words, has_word, trailing_word};

/// The most symbols that a name narrows to, and the most aliases and relatives of a symbol.
const MAX_SYMBOLS: usize = 64;

pub(crate) struct Subject {
    pub name: Vec<u8>,
    /// The symbols that the target means.
    pub sites: Vec<Site>,
    /// Whether every occurrence of `name` counts, so that `sites` narrow only the other variants.
    pub matches_by_name: bool,
    /// What must come before `name`, where a qualified name has no definition to compare with.
    pub qualifier: Option<Vec<u8>>,
    /// The words to look for.
    pub variants: Vec<Variant>,
    /// The methods that `sites` override, whose calls may end up there.
    pub overridden: Vec<Site>,
}

fn plain(text: &[u8]) -> Variant {
    Variant { text: text.to_vec(), is_dotted: false }
}

impl Subject {
    pub fn new(resolver: &Resolver<'_>, target: &Target, only_calls: bool) -> Result<Subject> {
        let mut name = Vec::new();
        let mut sites = Vec::new();
        let mut matches_by_name = false;
        let mut qualifier = None;
        match target {
            Target::Position(position) => {
                let (source, offset) = resolver.cache.offset_of(position)?;
                if let Some(occurrence) = Occurrence::at(&source, offset) {
                    let mut resolved = resolver.resolve(&occurrence);
                    // The shorthand `{ size }` leads to a field, and its references are the variable's.
                    let is_defined_here =
                        |site: &Site| site.key() == (source.file, occurrence.span.start);
                    if let Some(own) = resolved.related.iter().find(|site| is_defined_here(site)) {
                        resolved = Resolved::of([own.clone()]);
                    }
                    name = occurrence.name().to_vec();
                    matches_by_name =
                        resolved.certainty < Certainty::Ambiguous || resolved.sites.is_empty();
                    sites = if matches_by_name { Vec::new() } else { resolved.sites };
                }
            }
            Target::Name(typed) => {
                let typed = Name::new(typed);
                sites = typed.resolve(resolver, MAX_SYMBOLS).sites;
                matches_by_name = typed.qualifiers.is_empty()
                    || sites.iter().any(|site| *site.name == *typed.whole.as_bytes());
                name = Vec::from(if matches_by_name { typed.whole } else { typed.last });
                if !matches_by_name && sites.is_empty() {
                    matches_by_name = true;
                    qualifier = typed.qualifiers.last().map(|last| Vec::from(*last));
                }
            }
        }
        let aliases = aliases_of(resolver, &sites);
        sites.retain(|site| !matches_by_name || has_variants(site) || !aliases.is_empty());
        let mut variants = Vec::from_iter(matches_by_name.then(|| plain(&name)));
        for site in &sites {
            variants.push(plain(&site.name));
            variants.extend(variants_of(site));
        }
        variants.extend(aliases.iter().map(|alias| plain(alias)));
        let hierarchy = HierarchyFinder { resolver, limit: MAX_SYMBOLS };
        let narrowed = || sites.iter().filter(|site| !matches_by_name && site.is_function());
        // A constructor such as `__init__` is called by the name of any class that inherits it.
        for constructor in
            narrowed().filter(|site| site.is_constructor() && !site.is_directly_in(&site.name))
        {
            variants
                .extend(hierarchy.classes_with(constructor).iter().map(|class| plain(&class.name)));
        }
        let methods = narrowed().filter(|site| only_calls && !site.is_constructor());
        let overridden = methods.flat_map(|method| hierarchy.overridden_by(method)).collect();
        let mut seen = HashSet::default();
        variants.retain(|variant| !variant.text.is_empty() && seen.insert(variant.text.clone()));
        Ok(Subject { name, sites, matches_by_name, qualifier, variants, overridden })
    }

    /// Whether it is a member, and `call` has no receiver, without which C cannot call one.
    pub fn lacks_receiver(&self, call: &Occurrence<'_>) -> bool {
        let is_member =
            !self.matches_by_name && self.sites.iter().all(|it| it.kind == Kind::Member);
        let has_receiver = || call.before().ends_with(b".") || call.before().ends_with(b"->");
        is_member && call.source.language() == Language::C && !has_receiver()
    }

    /// Whether `occurrence` is written with the qualifier that is needed, if one is.
    pub fn admits(&self, occurrence: &Occurrence<'_>) -> bool {
        self.qualifier.as_ref().is_none_or(|qualifier| {
            let before = occurrence.before();
            let left =
                ["::", ".", "->"].iter().find_map(|link| before.strip_suffix(link.as_bytes()));
            left.is_some_and(|left| trailing_word(left.trim_ascii_end()) == *qualifier)
        })
    }

    pub fn is_constructor(&self) -> bool {
        !self.matches_by_name && self.sites.iter().any(|site| site.is_constructor())
    }
}

/// The names that imports and re-exports give to `sites`.
fn aliases_of(resolver: &Resolver<'_>, sites: &[Site]) -> Vec<Vec<u8>> {
    let cache = &resolver.cache;
    let is_importable = |site: &&Site| {
        has_summary(site.language)
            && !matches!(site.language.name(), "go" | "java")
            && !site.kind.is_local()
            && site.container_kind().is_none_or(|kind| {
                !kind.opens_scope()
                    && (site.language.name() == "rust" || !crate::languages::is_record(kind))
            })
    };
    let Some(first) = sites.iter().find(is_importable) else { return Vec::new() };
    let renames = |name: &[u8]| {
        let words: Vec<&[u8]> = name.split_str("$").filter(|word| !word.is_empty()).collect();
        let mut files = cache.files_mentioning(&words, Mention::Used);
        cache.retain_language(&mut files, |language| same_family(language, first.language));
        files.retain(|file| {
            cache.any_mention(file, |text| {
                find_words(text, name).any(|at| {
                    let after = text[at + name.len()..].trim_ascii_start();
                    after.starts_with(b"as ")
                        || after.starts_with(b":") && text.contains_str("require(")
                        || text[..at].ends_with(b" = ") && text.contains_str("exports")
                })
            })
        });
        files
    };
    // A default export has whatever name each importer likes, so those are found by its path.
    let importers = |site: &Site| {
        let source = cache.source(site.file).filter(|source| {
            same_family(source.language(), first.language)
                && (has_word(source.text(), b"export default")
                    || has_word(source.text(), b"module.exports"))
        });
        let path = cache.path(site.file);
        let module = if stem(path) == b"index" {
            folders(path).pop().unwrap_or(b"index")
        } else {
            stem(path)
        };
        let word = module.rsplit(|&byte| !crate::text::is_word_byte(byte)).next().unwrap_or(module);
        let mut files =
            source.map(|_| cache.files_mentioning(&[word], Mention::InString)).unwrap_or_default();
        cache.retain_language(&mut files, |language| same_family(language, first.language));
        files
    };
    let mut pending: Vec<Candidate<'_>> =
        sites.iter().filter(is_importable).take(MAX_SYMBOLS).flat_map(importers).collect();
    pending.extend(renames(&first.name));
    let mut aliases: Vec<Vec<u8>> = Vec::new();
    let mut seen = HashSet::default();
    while aliases.len() < MAX_SYMBOLS
        && let Some(candidate) = pending.pop()
    {
        let language = resolver.for_language(first.language);
        for alias in seen
            .insert(candidate.file)
            .then(|| language.aliases(candidate.file))
            .into_iter()
            .flatten()
        {
            let is_new = *alias.name != *first.name
                && alias.name != b"default"
                && !aliases.contains(&alias.name);
            if is_new && alias.sites.iter().any(|site| sites.contains(site)) {
                pending.extend(renames(&alias.name));
                aliases.push(alias.name);
            }
        }
        resolver.evict();
    }
    aliases
}
