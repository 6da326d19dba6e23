//! The links of build files and devicetrees: objects, labels and `compatible` strings.

use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashSet;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, RegionKind, Span};

use super::{Resolved, Resolver};
use crate::find::builds::{MAKEFILES, composite_lines};
use crate::languages::folder_of;
use crate::occurrence::Occurrence;
use crate::site::Site;
use crate::source::Source;
use crate::text::{is_word_byte, word_around};

/// What each kind of product is made from.
const SOURCES: [(&str, &[&str]); 3] = [
    (".o", &[".c", ".S", ".rs", ".s", ".cc", ".cpp"]),
    (".dtb", &[".dts"]),
    (".dtbo", &[".dtso", ".dts"]),
];
const MAX_DRIVERS: usize = 64;

/// What is at `offset` and what it means, if it is one of these links.
pub(crate) fn resolve<'a>(
    resolver: &Resolver<'a>,
    source: &Rc<Source<'a>>,
    offset: u32,
) -> Option<(Span, Resolved)> {
    let region = source.region_at(offset);
    let is_on_word = source.text().get(offset as usize).is_some_and(|&byte| is_word_byte(byte));
    let link = match (source.language().name(), region) {
        ("make", None) if is_on_word => {
            let span = word_around(source.text(), offset, b"-./");
            (span, Resolved::of(built_from(resolver, source, span)))
        }
        ("devicetree", Some(string)) if string.kind == RegionKind::String => {
            let content =
                Span { start: string.span.start + 1, end: string.span.end.saturating_sub(1) };
            (content, drivers(resolver, source, string.span))
        }
        _ => return None,
    };
    Some(link).filter(|(_, resolved)| !resolved.sites.is_empty())
}

/// The source of an object, the list of a composite object, or the makefile of a folder.
fn built_from(resolver: &Resolver<'_>, makefile: &Source<'_>, span: Span) -> Option<Site> {
    let cache = &resolver.cache;
    let entry = cache.entry(makefile.file);
    let name = makefile.slice(span);
    let written = name.strip_prefix(b"./").unwrap_or(name);
    let beside = |path: &[&[u8]]| {
        cache.start_of_file(
            cache.find(entry.project, &[folder_of(entry.path), &path.concat()].concat())?,
        )
    };
    if makefile.text().get(span.end as usize) == Some(&b'/') {
        return MAKEFILES.iter().find_map(|name| beside(&[written, b"/", name.as_bytes()]));
    }
    let (base, extensions) = SOURCES.iter().find_map(|(product, sources)| {
        Some((written.strip_suffix(product.as_bytes())?, sources))
    })?;
    let list = composite_lines(makefile, base)
        .find(|list| makefile.line_of(list.start) != makefile.line_of(span.start));
    let list =
        list.map(|list| makefile.implied(list, Kind::Variable, makefile.line_at(list.start)));
    list.or_else(|| extensions.iter().find_map(|extension| beside(&[base, extension.as_bytes()])))
}

/// The same string in the code of drivers, if `string` is a value of `compatible`.
fn drivers(resolver: &Resolver<'_>, source: &Source<'_>, string: Span) -> Resolved {
    let cache = &resolver.cache;
    let before = &source.text()[..string.start as usize];
    let property = &before[before.rfind_byteset(b";{").map_or(0, |end| end + 1)..];
    let quoted = source.slice(string);
    let words: Vec<&[u8]> = quoted
        .split(|&byte| !is_word_byte(byte))
        .filter(|word| word.first().is_some_and(u8::is_ascii_alphabetic))
        .collect();
    if !property.contains_str("compatible") || words.is_empty() {
        return Resolved::default();
    }
    let mut files = cache.files_mentioning(&words, Mention::InString);
    cache.retain_language(&mut files, |language| {
        srcdex_syntax::c_family::includes(language) || language.name() == "rust"
    });
    files.retain(|file| cache.any_mention(file, |text| text.contains_str(quoted)));
    let mut sites = Vec::new();
    for driver in files.iter().take(MAX_DRIVERS).filter_map(|file| cache.source(file.file)) {
        let strings =
            driver.text().find_iter(quoted).map(|at| Span::new(at + 1, at + quoted.len() - 1));
        let in_code = strings.filter(|span| {
            driver.region_at(span.start).is_some_and(|region| region.kind == RegionKind::String)
        });
        sites.extend(in_code.map(|span| {
            let is_in_table = driver.line_before(span.start).contains_str(".compatible");
            (!is_in_table, driver.implied(span, Kind::Constant, driver.line_at(span.start)))
        }));
    }
    // A driver's table comes before the code that only looks for such a node.
    let best = sites.iter().map(|(rank, _)| *rank).min();
    Resolved::of(sites.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, site)| site))
}

/// The node that `&label` means: in the same file, or in the first that it includes.
pub(super) fn label<'a>(resolver: &Resolver<'a>, occurrence: &Occurrence<'a>) -> Resolved {
    let source = &occurrence.source;
    if source.language().name() != "devicetree" || !occurrence.before().ends_with(b"&") {
        return Resolved::default();
    }
    let Resolver { cache, nearness, .. } = resolver;
    let name = occurrence.name();
    let labels_in =
        |file| cache.sites_in(file, name).into_iter().filter(|site| site.kind == Kind::Label);
    Resolved::of(labels_in(source.file)).or_else(|| {
        let mut files = cache.candidates(name, Mention::Defined).to_vec();
        cache.retain_language(&mut files, |language| language == source.language());
        let defining: HashSet<_> = files.iter().map(|file| file.file).collect();
        let included = nearness.first_included(source.file, &defining);
        Resolved::of(included.into_iter().flat_map(labels_in)).or_else(|| {
            // A file that includes this one may define it.
            let nearest = nearness.viewpoint(source.file).rank(files.iter(), name);
            Resolved::of(
                nearest.iter().take(MAX_DRIVERS).flat_map(|(_, file)| labels_in(file.file)),
            )
            .guessed()
        })
    })
}
