//! The lines of Kbuild's makefiles that bring a file into the build, and the options that they need.

use bstr::ByteSlice;
use srcdex_api::navigation::BuildStep;
use srcdex_reader::Result;
use srcdex_syntax::Span;

use crate::ProjectPath;
use crate::cache::FileCache;
use crate::languages::folder_of;
use crate::source::Source;
use crate::text::leading_word;

pub(crate) const MAKEFILES: [&str; 2] = ["Kbuild", "Makefile"];
/// Bounds the walk, since lists may name each other.
const MAX_STEPS: usize = 64;

fn is_path_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-./".contains(byte)
}

/// Where `makefile` has `word` in its code, between bytes that continue no path.
fn mentions(makefile: &Source<'_>, word: &[u8]) -> impl Iterator<Item = Span> {
    let text = makefile.text();
    let spans = text.find_iter(word).map(|at| Span::new(at, at + word.len()));
    spans.filter(|span| {
        !text[..span.start as usize].last().is_some_and(is_path_byte)
            && makefile.region_at(span.start).is_none()
    })
}

/// The lines such as `name-y +=`, which list the parts of the object `name`.
pub(crate) fn composite_lines(makefile: &Source<'_>, name: &[u8]) -> impl Iterator<Item = Span> {
    mentions(makefile, name).filter(|span| {
        let after = &makefile.text()[span.end as usize..];
        let is_list = after.strip_prefix(b"-").is_some_and(|list| {
            list.starts_with(b"$(") || matches!(leading_word(list), b"y" | b"objs")
        });
        is_list && makefile.line_before(span.start).trim_ascii().is_empty()
    })
}

/// The left side of the assignment that holds `offset`, over any continued lines.
fn list_around<'s>(makefile: &'s Source<'_>, offset: u32) -> Option<&'s [u8]> {
    let is_continued = |number: usize| {
        makefile.line(number).is_some_and(|line| makefile.slice(line).ends_with(b"\\"))
    };
    let first = makefile
        .line((1..=makefile.line_of(offset)).rev().find(|&number| !is_continued(number - 1))?)?;
    let (left, _) = makefile.slice(Span { end: offset, ..first }).split_once_str("=")?;
    Some(left.trim_with(|c| c.is_whitespace() || "+:?".contains(c)))
}

fn options_in(text: &[u8]) -> impl Iterator<Item = String> {
    let starts = text
        .find_iter("CONFIG_")
        .filter(|&at| !text[..at].last().is_some_and(u8::is_ascii_alphanumeric));
    starts.map(|at| leading_word(&text[at..]).to_str_lossy().into_owned())
}

/// The options of the conditionals around `offset`. One that must be off has `!` before it.
fn conditions_around(makefile: &Source<'_>, offset: u32) -> Vec<String> {
    let mut open: Vec<(Vec<String>, bool)> = Vec::new();
    for line in makefile.text()[..offset as usize].lines().map(<[u8]>::trim_ascii) {
        let compares_with_nothing = line.ends_with(b",)") || line.contains_str("(,");
        match leading_word(line) {
            b"endif" => _ = open.pop(),
            b"else" => open.last_mut().into_iter().for_each(|(_, is_on)| *is_on = !*is_on),
            keyword @ (b"ifdef" | b"ifndef" | b"ifeq" | b"ifneq") => {
                let is_on = matches!(keyword, b"ifdef" | b"ifeq") != compares_with_nothing;
                open.push((options_in(line).collect(), is_on));
            }
            _ => {}
        }
    }
    let signed = |(options, is_on): (Vec<String>, bool)| {
        options.into_iter().map(move |option| if is_on { option } else { format!("!{option}") })
    };
    open.into_iter().flat_map(signed).collect()
}

/// The steps from `file` up to the top of its project.
pub(crate) fn steps(cache: &FileCache<'_>, file: &ProjectPath) -> Result<Vec<BuildStep>> {
    let Some(project) = cache.corpus.project(&file.project)? else { return Ok(Vec::new()) };
    let mut target = match file.path.rsplit_once_str(".") {
        Some((base, b"c" | b"S" | b"rs")) => [base, b".o"].concat(),
        Some((base, b"dts")) => [base, b".dtb"].concat(),
        _ => return Ok(Vec::new()),
    };
    let mut steps = Vec::new();
    let mut folder = folder_of(&file.path);
    while steps.len() < MAX_STEPS {
        let makefile = MAKEFILES.iter().find_map(|name| {
            cache.source(cache.find(project, &[folder, name.as_bytes()].concat())?)
        });
        let level = steps.last().map_or(1, |last: &BuildStep| last.level + 1);
        let lists = makefile.map(|makefile| {
            lists_with(cache, &makefile, &target[folder.len()..], level, &mut steps)
        });
        match lists {
            Some(Listed::InObject(name)) => {
                target = [folder, &name, b".o"].concat();
                continue;
            }
            Some(Listed::InFolder) => target = folder.to_vec(),
            Some(Listed::No) | None => {}
        }
        let Some(inner) = folder.strip_suffix(b"/") else { break };
        folder = folder_of(inner);
    }
    cache.checked(steps)
}

/// How a makefile has a target.
enum Listed {
    No,
    /// Among what its folder builds.
    InFolder,
    /// As a part of this composite object.
    InObject(Vec<u8>),
}

fn lists_with<'a>(
    cache: &FileCache<'a>,
    makefile: &Source<'a>,
    target: &[u8],
    level: usize,
    steps: &mut Vec<BuildStep>,
) -> Listed {
    let mut listed = Listed::No;
    let is_whole = |span: &Span| !makefile.text().get(span.end as usize).is_some_and(is_path_byte);
    for span in mentions(makefile, target).filter(is_whole).take(MAX_STEPS) {
        let Some(list) = list_around(makefile, span.start) else { continue };
        let owner = list.split_once_str("-$(").or_else(|| {
            list.rsplit_once_str("-").filter(|(_, end)| matches!(*end, b"y" | b"m" | b"objs"))
        });
        let Some((owner, _)) = owner else { continue };
        let object = [owner, b".o"].concat();
        if object == target {
            continue;
        }
        let is_composite = mentions(makefile, &object).next().is_some();
        let mut options = conditions_around(makefile, span.start);
        options.extend(options_in(list));
        steps.push(BuildStep { location: cache.location(makefile, span), options, level });
        listed = if is_composite { Listed::InObject(owner.to_vec()) } else { Listed::InFolder };
    }
    listed
}
