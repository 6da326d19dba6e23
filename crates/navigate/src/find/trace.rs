//! From the frames of a stack trace to their source.

use std::cmp::Reverse;

use bstr::ByteSlice;
use srcdex_api::navigation::{Frame, FrameLink};
use srcdex_reader::file_traits::is_test;
use srcdex_reader::{Error, Result};
use srcdex_syntax::Span;

use crate::frames::{self, WrittenFrame};
use crate::languages::folders;
use crate::resolve::{Name, Resolver};
use crate::site::{FileNumber, Site};

const MAX_TRACE_BYTES: usize = 1 << 20;
const MAX_FRAMES: usize = 2000;
/// How many definitions of a function, and files of a name, are compared.
const MAX_CANDIDATES: usize = 32;

pub(crate) fn frames(resolver: &Resolver<'_>, trace: &str) -> Result<Vec<Frame>> {
    let written = if trace.len() <= MAX_TRACE_BYTES { frames::parse(trace) } else { Vec::new() };
    if trace.len() > MAX_TRACE_BYTES || written.len() > MAX_FRAMES {
        return Err(Error::Query(format!(
            "a trace may have {MAX_FRAMES} frames and 1 MiB at most"
        )));
    }
    let mut names: Vec<&str> =
        written.iter().filter_map(|frame| frame.place.as_ref()?.0.rsplit('/').next()).collect();
    names.sort_unstable();
    names.dedup();
    let files = if names.is_empty() { Vec::new() } else { resolver.cache.files_named(&names) };
    let mut linker = FrameLinker { resolver, files, previous: None };
    let frames = written.iter().map(|frame| {
        resolver.evict();
        let link = linker.link(frame);
        Frame {
            number: frame.number,
            text: frame.text.clone(),
            function: frame.function.last().cloned(),
            link,
        }
    });
    let frames = frames.collect();
    resolver.cache.checked(frames)
}

/// The definitions of the function with these parts, by as many qualifiers as lead to some.
pub(crate) fn functions_named(resolver: &Resolver<'_>, parts: &[String]) -> Vec<Site> {
    let by_suffix = |start: usize| {
        let sites = Name::new(&parts[start..].join("::")).resolve(resolver, MAX_CANDIDATES).sites;
        let definitions = sites.iter().filter(|site| {
            site.is_function() || site.language.name() == "asm" || site.signature.is_some()
        });
        let mut definitions: Vec<Site> =
            definitions.map(|site| resolver.linker.definition_of(site)).collect();
        definitions.dedup();
        // Without its qualifiers, a name must not be taken for a member of some other type.
        let is_named = |site: &Site| {
            site.qualifiers().next_back().is_none_or(|owner| parts.iter().any(|part| part == owner))
        };
        definitions.retain(|site| parts.len() == 1 || is_named(site));
        definitions
    };
    let starts =
        [0, parts.len().saturating_sub(1)].into_iter().filter(|&start| start < parts.len());
    starts.map(by_suffix).find(|sites| !sites.is_empty()).unwrap_or_default()
}

struct FrameLinker<'r, 'a> {
    resolver: &'r Resolver<'a>,
    /// The files that have the name of some frame's file.
    files: Vec<FileNumber>,
    /// The file of the latest frame. Of several functions of one name, the nearest to it is taken.
    previous: Option<FileNumber>,
}

impl FrameLinker<'_, '_> {
    fn link(&mut self, frame: &WrittenFrame) -> Option<FrameLink> {
        let (file, link) = match &frame.place {
            Some((path, line)) => self.by_place(frame, path.as_bytes(), *line)?,
            None => self.by_function(frame)?,
        };
        self.previous = Some(file);
        Some(link)
    }

    fn by_function(&self, frame: &WrittenFrame) -> Option<(FileNumber, FrameLink)> {
        let Resolver { cache, nearness, .. } = self.resolver;
        let mut sites = functions_named(self.resolver, &frame.function);
        let rank = |site: &Site| {
            let path = cache.path(site.file);
            let named = frame.function.iter().filter(|part| path.contains_str(part)).count();
            let is_secondary = is_test(path) || site.kind.is_declaration();
            (is_secondary, Reverse(named))
        };
        let best = sites.iter().map(rank).min();
        sites.retain(|site| Some(rank(site)) == best);
        let is_certain = sites.len() == 1;
        let shared = |site: &Site| {
            self.previous.map(|from| nearness.viewpoint(from).distance(site.file, true).shared)
        };
        let site = sites.into_iter().min_by_key(shared)?;
        Some((
            site.file,
            FrameLink { location: cache.symbol(&site)?.location, is_certain, is_moved: false },
        ))
    }

    fn by_place(
        &self,
        frame: &WrittenFrame,
        path: &[u8],
        line: usize,
    ) -> Option<(FileNumber, FrameLink)> {
        let cache = &self.resolver.cache;
        let function = frame.function.last().map(String::as_bytes);
        let mut ranked: Vec<(usize, bool, FileNumber)> = self
            .files
            .iter()
            .filter_map(|&file| {
                let (shared, is_whole) = agreement(cache.path(file), path, &frame.function);
                (shared > 0).then_some((shared, is_whole, file))
            })
            .collect();
        ranked.sort_by_key(|&(shared, is_whole, _)| Reverse((shared, is_whole)));
        let &(most, is_whole, _) = ranked.first()?;
        ranked.retain(|&(shared, whole, _)| (shared, whole) == (most, is_whole));
        let defines = |file: FileNumber| {
            function.zip(cache.source(file)).is_some_and(|(name, source)| source.defines(name))
        };
        let mut files: Vec<FileNumber> =
            ranked.iter().take(MAX_CANDIDATES).map(|&(.., file)| file).collect();
        if files.iter().any(|&file| defines(file)) {
            files.retain(|&file| defines(file));
        } else if !is_whole && most == 1 {
            // Only the name is the same, so the frame is in some library.
            return None;
        }
        let source = cache.source(*files.first()?)?;
        let is_certain = files.len() == 1 && (is_whole || most > 1);
        let text = source.line(line).map(|line| {
            let indent = source.slice(line).len() - source.slice(line).trim_ascii_start().len();
            Span { start: line.start + indent as u32, end: line.start + indent as u32 }
        });
        let namesakes = function.into_iter().flat_map(|name| source.named(name));
        let namesakes: Vec<_> = namesakes.filter(|own| own.kind.opens_scope()).collect();
        let lines_of = |extent: Span| source.line_of(extent.start)..=source.line_of(extent.end);
        let is_inside = namesakes.is_empty()
            || namesakes.iter().any(|own| lines_of(own.extent).contains(&line));
        let nearest =
            namesakes.iter().min_by_key(|own| source.line_of(own.span.start).abs_diff(line));
        let (span, is_moved) = match text.filter(|_| is_inside) {
            Some(span) => (span, false),
            None => (nearest.map_or(Span::default(), |own| own.span), true),
        };
        Some((
            source.file,
            FrameLink { location: cache.location(&source, span), is_certain, is_moved },
        ))
    }
}

/// How many parts two paths share at their ends, and whether that is all of one of them. For a bare
/// file name, as Java gives, the package of `function` stands for its folders.
fn agreement(indexed: &[u8], written: &[u8], function: &[String]) -> (usize, bool) {
    let parts = |path| {
        Vec::from_iter(
            <[u8]>::rsplit_str(path, "/").filter(|part| !matches!(*part, b"" | b"." | b"..")),
        )
    };
    let own = parts(indexed);
    let mut other = parts(written);
    if folders(written).is_empty()
        && matches!(written.rsplit_str(".").next(), Some(b"java" | b"kt" | b"scala"))
    {
        let package = function
            .iter()
            .take_while(|part| part.starts_with(char::is_lowercase))
            .map(String::as_bytes);
        other.extend(Vec::from_iter(package).into_iter().rev());
    }
    let shared = own.iter().zip(&other).take_while(|(a, b)| a == b).count();
    (shared, shared == own.len() || shared == other.len())
}
