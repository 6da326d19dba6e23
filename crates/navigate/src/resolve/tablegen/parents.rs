//! The classes and multiclasses that TableGen's definitions name as their parents.

use srcdex_search::Mention;
use srcdex_syntax::{Definition, Kind, Span};

use crate::occurrence::Occurrence;
use crate::resolve::Resolver;
use crate::site::Site;
use crate::source::Source;
use crate::text::{find_words, leading_word};

/// The parents in the head of `record`. A multiclass also has those of the records in its body.
fn written_parents(source: &Source<'_>, record: &Definition) -> Vec<Span> {
    let whole = Span { start: record.span.end, ..record.extent };
    let head = if record.kind == Kind::Multiclass { whole } else { source.until(whole, b"{;") };
    let mut parents = Vec::new();
    let mut nesting = 0;
    // Whether a list of parents is open, and whether the next word is one of them.
    let mut is_in_list = false;
    let mut is_next = false;
    for (at, byte) in source.code(head).filter(|(_, byte)| !byte.is_ascii_whitespace()) {
        if std::mem::take(&mut is_next) {
            let length = leading_word(&source.text()[at as usize..]).len();
            parents.push(Span { start: at, end: at + length as u32 });
        }
        match byte {
            b'<' | b'(' | b'[' => nesting += 1,
            b'>' | b')' | b']' => nesting -= 1,
            b'{' | b';' if nesting == 0 => is_in_list = false,
            b':' | b',' if nesting == 0 => {
                is_in_list |= byte == b':';
                is_next = is_in_list;
            }
            _ => {}
        }
    }
    parents
}

fn is_template(site: &Site) -> bool {
    matches!(site.kind, Kind::Class | Kind::Multiclass)
}

/// A class and a multiclass may share a name. Then `defm` means the latter.
fn meaning(resolver: &Resolver<'_>, occurrence: &Occurrence<'_>) -> Option<Site> {
    let Occurrence { source, span } = occurrence;
    let user = source.enclosing(span.start).next()?;
    let namesakes = resolver.guesser.namesakes(source.file, occurrence.name());
    let templates = namesakes
        .sites
        .iter()
        .map(|(_, site)| site)
        .filter(|site| super::is_tablegen(site) && is_template(site));
    let wants_multiclass = matches!(user.kind, Kind::Defm | Kind::Multiclass);
    templates.min_by_key(|site| (site.kind == Kind::Multiclass) != wants_multiclass).cloned()
}

pub(crate) fn parents_of(resolver: &Resolver<'_>, site: &Site) -> Vec<Site> {
    let Some(source) = resolver.cache.source(site.file) else { return Vec::new() };
    let written =
        source.definition_at(site.span.start).map(|record| written_parents(&source, record));
    written
        .into_iter()
        .flatten()
        .filter_map(|span| meaning(resolver, &Occurrence::new(&source, span)))
        .collect()
}

/// What names `template` as a parent. A multiclass stands for the records in its body.
pub(crate) fn derived_from(resolver: &Resolver<'_>, template: &Site) -> Vec<Site> {
    let cache = &resolver.cache;
    let mut files = if is_template(template) {
        cache.files_mentioning(&[&template.name], Mention::Used)
    } else {
        Vec::new()
    };
    cache.retain_language(&mut files, |language| language == template.language);
    files.sort_by_key(|file| !file.is_source);
    let mut derived = Vec::new();
    for source in files.iter().filter_map(|file| cache.source(file.file)) {
        let mut previous = None;
        for at in find_words(source.text(), &template.name).map(|at| at as u32) {
            let Some(record) =
                source.enclosing(at).last().filter(|record| previous != Some(record.span))
            else {
                continue;
            };
            previous = Some(record.span);
            let parents = written_parents(&source, record)
                .into_iter()
                .map(|span| Occurrence::new(&source, span));
            let mut named = parents.filter(|parent| *parent.name() == *template.name);
            if named.any(|parent| meaning(resolver, &parent).as_ref() == Some(template)) {
                derived.push(source.site(record));
            }
        }
    }
    derived
}
