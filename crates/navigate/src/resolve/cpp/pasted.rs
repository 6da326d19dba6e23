//! Finding the invocation that makes a name which is written nowhere.
//!
//! Such a name holds an argument, as `SetDamp` holds the `Damp` of `FLAG(Damp)`. The index finds
//! the invocations that have a part of the name as an argument, and expanding them settles it.

use std::rc::Rc;

use srcdex_search::Mention;
use srcdex_syntax::c_family::{self, Tag};
use srcdex_syntax::{Kind, Span};

use super::CppResolver;
use super::code::Code;
use super::conditions::is_unusual;
use super::expansions::Place;
use crate::languages::is_header;
use crate::resolve::Resolved;
use crate::site::{FileNumber, Site};
use crate::source::Source;
use crate::text::{find_words, trailing_word};

/// A name with more parts is cut only at the first and the last of them.
const MAX_PARTS: usize = 8;
/// An argument that more files have is looked for only in headers.
const MAX_SOURCE_FILES: usize = 256;
/// How many files are read, and how many invocations are expanded in each, for one argument.
const MAX_FILES: usize = 24;
const MAX_INVOCATIONS: usize = 16;
/// How many lists may lie between an entry and the invocation that expands it.
const MAX_LISTS: usize = 2;
const MAX_ENTRY_BYTES: usize = 200;

/// The runs of words in `name` that may be an argument, the longest first.
fn possible_arguments(name: &[u8]) -> Vec<&[u8]> {
    let is_boundary = |&at: &usize| {
        let (before, after) = (name[at - 1], name[at]);
        (before == b'_') != (after == b'_')
            || before.is_ascii_lowercase() && after.is_ascii_uppercase()
    };
    let inner = (1..name.len()).filter(is_boundary);
    let mut cuts: Vec<usize> = [0].into_iter().chain(inner).chain([name.len()]).collect();
    if cuts.len() > 2 * MAX_PARTS {
        cuts.drain(MAX_PARTS..cuts.len() - MAX_PARTS);
    }
    let runs =
        cuts.iter().flat_map(|&start| cuts.iter().filter_map(move |&end| name.get(start..end)));
    let mut runs: Vec<&[u8]> = runs.filter(|run| run.len() > 1 && !run.ends_with(b"_")).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs
}

/// Whether the word at `at` is a whole argument of something whose name is in capitals.
fn is_argument(text: &[u8], at: usize, length: usize) -> bool {
    let before = &text[at.saturating_sub(MAX_ENTRY_BYTES)..at];
    let is_whole = matches!(before.trim_ascii_end().last(), Some(b'(' | b','))
        && matches!(text[at + length..].trim_ascii_start().first(), Some(b')' | b','));
    let open = before.iter().rposition(|&byte| byte == b'(').filter(|_| is_whole);
    open.is_some_and(|open| {
        let name = trailing_word(before[..open].trim_ascii_end());
        let line = before[..open].trim_ascii_end().strip_suffix(name).unwrap_or_default();
        let starts_line = matches!(line.last(), None | Some(b'\n' | b'\r'));
        !name.is_empty() && (starts_line || !name.iter().any(u8::is_ascii_lowercase))
    })
}

impl<'a> CppResolver<'a> {
    /// What a macro defines as `name` outside functions, the nearest to `from` first.
    pub(super) fn made_by_macro(&self, from: Option<FileNumber>, name: &[u8]) -> Resolved {
        let own = from.and_then(|file| self.cache.source(file)).map(|source| {
            let arguments = possible_arguments(name).into_iter();
            Vec::from_iter(
                arguments.flat_map(|argument| self.made_in(&source, argument, name, 0)).take(1),
            )
        });
        let mut sites = own.unwrap_or_default();
        if sites.is_empty() {
            sites = self
                .memos
                .pasted
                .get_or_insert_with(name.to_vec(), || self.made_anywhere(name))
                .to_vec();
        }
        if let Some(from) = from {
            let viewpoint = self.nearness.viewpoint(from);
            let rank = |site: &Site| {
                (is_unusual(&self.cache, site, from), viewpoint.distance(site.file, true))
            };
            let best = sites.iter().map(rank).min();
            sites.retain(|site| Some(rank(site)) == best);
        }
        Resolved::of(sites)
    }

    fn made_anywhere(&self, name: &[u8]) -> Rc<[Site]> {
        let mut found =
            possible_arguments(name).into_iter().map(|argument| self.made_with(argument, name, 0));
        let mut sites = found.find(|sites| !sites.is_empty()).unwrap_or_default();
        // A macro may declare what another one defines.
        if !sites.iter().all(|site| site.kind.is_declaration()) {
            sites.retain(|site| !site.kind.is_declaration());
        }
        sites.dedup();
        sites.into()
    }

    /// The definitions of `name` that come of `word`: an argument, or the name of a list of entries.
    fn made_with(&self, word: &[u8], name: &[u8], lists: usize) -> Vec<Site> {
        let mut files = self.cache.files_mentioning(&[word], Mention::Used);
        if files.len() > MAX_SOURCE_FILES {
            files.retain(|file| is_header(self.cache.path(file.file)));
        }
        self.cache.retain_language(&mut files, c_family::includes);
        files.sort_by_key(|file| !file.is_source);
        let has_entry = |text: &[u8]| {
            lists > 0 || find_words(text, word).any(|at| is_argument(text, at, word.len()))
        };
        let likely =
            files.iter().filter(|file| self.cache.any_mention(file, has_entry)).take(MAX_FILES);
        let sources = likely.filter_map(|file| self.cache.source(file.file));
        sources.flat_map(|source| self.made_in(&source, word, name, lists)).collect()
    }

    fn made_in(
        &self,
        source: &Rc<Source<'a>>,
        word: &[u8],
        name: &[u8],
        lists: usize,
    ) -> Vec<Site> {
        let text = source.text();
        let uses =
            find_words(text, word).filter(|&at| lists > 0 || is_argument(text, at, word.len()));
        let outside_code = uses.map(|at| at as u32).filter(|&at| {
            let is_in_body = source
                .function_at(at)
                .is_some_and(|function| function.signature.is_some_and(|list| list.end <= at));
            let is_member = source.enclosing(at).next().is_some_and(|outer| {
                matches!(outer.kind, Kind::Struct | Kind::Union | Kind::Class)
            });
            source.region_at(at).is_none() && !is_in_body && !is_member
        });
        let mut sites = Vec::new();
        for offset in outside_code.take(MAX_INVOCATIONS) {
            let code = Code::around(source.clone(), offset);
            let Some(at) = code.token_at(offset) else { continue };
            let list = source.macro_around(offset).filter(|list| list.span.start != offset);
            match list {
                // The entries of a list invoke its parameter, or a macro that its reader defines.
                Some(list) if lists < MAX_LISTS && self.is_entry(&code, at, lists) => {
                    sites.extend(self.made_with(list.name(text), name, lists + 1));
                }
                Some(_) => {}
                None => sites.extend(self.declared_by(source, invocation_around(&code, at), name)),
            }
        }
        sites
    }

    /// Whether the word at `at`, in the body of a macro, is in one of several entries.
    fn is_entry(&self, code: &Code<'a>, at: usize, lists: usize) -> bool {
        let Some(open) = code.opener_around(at).filter(|_| lists == 0) else { return lists > 0 };
        let entry = code.word_before(open);
        code.level(0..code.end()).filter(|&other| code.word(other) == entry).nth(1).is_some()
            || code.items(1).iter().any(|parameter| code.word(parameter.start) == entry)
    }

    fn declared_by(&self, source: &Rc<Source<'a>>, invocation: Span, name: &[u8]) -> Option<Site> {
        let declared = |place: Place| {
            let expansion = self.expansion_of(source, invocation, place, false)?;
            let is_global = |kind: Kind| !kind.is_local() && kind != Kind::Member;
            let definition = expansion.source.named(name).find(|found| is_global(found.kind))?;
            Some(self.written_site(expansion.source.site(definition)))
        };
        declared(Place { file: source.file, offset: invocation.start }).or_else(|| {
            let entry = crate::text::leading_word(source.slice(invocation));
            let is_list = source.includes(Span::new(0, source.text().len())).nth(1).is_none();
            is_list.then(|| self.readers_of(source.file, entry).into_iter().find_map(declared))?
        })
    }
}

/// The outermost invocation that has the word at `at` as its name or in its brackets.
fn invocation_around(code: &Code<'_>, at: usize) -> Span {
    let is_invocation =
        |&open: &usize| code.tag(open) == Tag::OpenParen && code.tag_before(open) == Tag::Word;
    let outer = |&name: &usize| Some(code.opener_around(name).filter(is_invocation)? - 1);
    let name = std::iter::successors(Some(at), outer).last().unwrap_or(at);
    code.span(name..code.after_optional(Tag::OpenParen, name + 1))
}
