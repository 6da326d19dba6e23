//! One parsed file: its text and definitions, and tables for looking up offsets and names in it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashMapExt};
use srcdex_search::Passage;
use srcdex_syntax::c_family::{self, Token};
use srcdex_syntax::{Definition, Kind, Language, Region, RegionKind, Span};

use crate::languages::{has_members, is_record};
use crate::memo::Memo;
use crate::site::{FileNumber, Site, SiteData};
use crate::text::{contains, is_word_byte, leading_word, unquoted};

/// About how far apart the offsets are whose widths are kept.
const WIDTH_STEP: usize = 1024;
/// A name with more definitions after an offset gets a table of its own.
const MAX_SKIPPED: usize = 32;

/// A definition that can enclose others.
struct Scope {
    definition: u32,
    /// The position of the scope around it.
    parent: Option<u32>,
}

/// A hash table of definitions by name, chained from the last definition to the first.
struct NameTable {
    /// By the hash of a name.
    last: HashMap<u64, u32>,
    /// For each definition.
    earlier: Vec<Option<u32>>,
}

pub(crate) struct Source<'a> {
    pub file: FileNumber,
    passage: Cow<'a, Passage>,
    line_starts: OnceCell<Vec<u32>>,
    by_name: OnceCell<NameTable>,
    /// Ascending by their starts.
    scopes: OnceCell<Vec<Scope>>,
    tokens: OnceCell<Rc<[Token]>>,
    /// The width of the text before some offsets, so that a long line is not counted for each name.
    widths: OnceCell<Vec<(u32, Width)>>,
    /// The definitions of a name that many have, the last first.
    positions: Memo<Vec<u8>, Rc<[u32]>>,
    /// For the C family: the token after the statement that starts at an offset.
    pub statement_ends: Memo<u32, usize>,
    /// For the C family: the arms of `#if` that are for other systems.
    pub skipped_arms: OnceCell<Vec<Span>>,
}

/// The length of a text in the units that fronts count columns in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Width {
    pub characters: usize,
    pub utf16: usize,
}

impl Width {
    fn plus(self, text: &[u8]) -> Width {
        let (characters, utf16) = match text.is_ascii() {
            true => (text.len(), text.len()),
            false => (text.chars().count(), text.chars().map(char::len_utf16).sum()),
        };
        Width { characters: self.characters + characters, utf16: self.utf16 + utf16 }
    }
}

impl<'a> Source<'a> {
    pub fn new(file: FileNumber, passage: Cow<'a, Passage>) -> Source<'a> {
        let (line_starts, by_name, scopes, tokens, widths, positions, statement_ends) =
            Default::default();
        Source {
            file,
            passage,
            line_starts,
            by_name,
            scopes,
            tokens,
            widths,
            positions,
            statement_ends,
            skipped_arms: OnceCell::new(),
        }
    }

    pub fn language(&self) -> Language {
        self.passage.language
    }

    /// The whole text. It is zero outside [`Source::extent`], the part that was read.
    pub fn text(&self) -> &[u8] {
        &self.passage.text
    }

    pub fn extent(&self) -> Range<usize> {
        self.passage.extent.clone()
    }

    pub fn is_whole(&self) -> bool {
        self.extent().len() == self.text().len()
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        self.text().get(span.range()).unwrap_or_default()
    }

    pub fn definitions(&self) -> &[Definition] {
        &self.passage.analysis.definitions
    }

    pub fn regions(&self) -> &[Region] {
        &self.passage.analysis.regions
    }

    /// The regions that end after `offset`.
    pub fn regions_from(&self, offset: u32) -> &[Region] {
        &self.regions()[self.regions().partition_point(|region| region.span.end <= offset)..]
    }

    /// The comment, literal or directive at `offset`.
    pub fn region_at(&self, offset: u32) -> Option<Region> {
        self.regions_from(offset).first().filter(|region| region.span.start <= offset).copied()
    }

    /// Whether `word`, at `offset`, is an identifier and in neither a comment nor a literal.
    pub fn is_name_in_code(&self, offset: u32, word: &[u8]) -> bool {
        let is_raw = || {
            self.language().is_reference(self.text(), offset as usize..offset as usize + word.len())
        };
        self.region_at(offset).is_none() && (self.language().is_name(word) || is_raw())
    }

    /// The targets of the includes within `span`, without their delimiters.
    pub fn includes(&self, span: Span) -> impl Iterator<Item = &[u8]> {
        let within = self.regions_from(span.start).iter();
        within
            .take_while(move |region| region.span.start < span.end)
            .filter(|region| region.kind == RegionKind::Include)
            .map(|region| unquoted(self.slice(region.span)))
    }

    pub fn site(&self, definition: &Definition) -> Site {
        let containers = &self.passage.analysis.containers;
        let container = definition.container.map(|index| containers[index as usize].clone());
        let name = definition.name(self.text());
        SiteData::new(self.file, self.language(), name, definition, container)
    }

    /// A definition that the analysis does not record, such as that of a template's parameter.
    pub fn implied(&self, span: Span, kind: Kind, extent: Span) -> Site {
        self.site(&Definition::new(span, kind, extent))
    }

    /// The definitions and declarations of `name`, the last first.
    pub fn named(&self, name: &[u8]) -> impl Iterator<Item = &Definition> {
        self.named_before(name, u32::MAX)
    }

    /// Those of them that do not start after `offset`.
    pub fn named_before(&self, name: &[u8], offset: u32) -> impl Iterator<Item = &Definition> {
        let NameTable { last, earlier } = self.by_name.get_or_init(|| {
            let mut last = HashMap::with_capacity(self.definitions().len());
            let names = self.definitions().iter().map(|definition| definition.name(self.text()));
            let earlier = names.zip(0..).map(|(name, at)| last.insert(hash(name), at)).collect();
            NameTable { last, earlier }
        });
        let is_name = move |other: &[u8]| {
            other == name || self.language().ignores_case() && other.eq_ignore_ascii_case(name)
        };
        let chain = |from: Option<u32>| std::iter::successors(from, |&at| earlier[at as usize]);
        let all = || chain(last.get(&hash(name)).copied());
        let is_later = |&at: &u32| self.definitions()[at as usize].span.start > offset;
        let first = match all().take(MAX_SKIPPED).filter(is_later).count() {
            MAX_SKIPPED => {
                let positions =
                    self.positions.get_or_insert_with(name.to_vec(), || all().collect());
                positions.get(positions.partition_point(is_later)).copied()
            }
            skipped => all().nth(skipped),
        };
        chain(first)
            .map(|at| &self.definitions()[at as usize])
            .filter(move |definition| is_name(definition.name(self.text())))
    }

    pub fn named_of_kind(&self, name: &[u8], kind: Kind) -> impl Iterator<Item = &Definition> {
        self.named(name).filter(move |definition| definition.kind == kind)
    }

    /// The definitions and declarations of `name`, in the order of the text.
    pub fn sites(&self, name: &[u8]) -> Vec<Site> {
        let mut sites: Vec<_> = self.named(name).map(|definition| self.site(definition)).collect();
        sites.reverse();
        sites
    }

    pub fn defines(&self, name: &[u8]) -> bool {
        self.named(name).any(|definition| !definition.kind.is_declaration())
    }

    /// Whether it defines or declares `name`.
    pub fn has(&self, name: &[u8]) -> bool {
        self.named(name).next().is_some()
    }

    /// The definitions whose names start within `span`.
    pub fn definitions_in(&self, span: Span) -> &[Definition] {
        let first = self.definitions().partition_point(|next| next.span.start < span.start);
        let tail = &self.definitions()[first..];
        &tail[..tail.partition_point(|next| next.span.start < span.end)]
    }

    /// The definition whose name contains `offset`.
    pub fn definition_at(&self, offset: u32) -> Option<&Definition> {
        let before = self.definitions_in(Span { start: 0, end: offset.saturating_add(1) });
        let last = before.last()?.span;
        self.definitions_in(last).first().filter(|definition| contains(definition.span, offset))
    }

    /// The functions, types, namespaces and macros around `offset`, the innermost first.
    pub fn enclosing(&self, offset: u32) -> impl Iterator<Item = &Definition> {
        let scopes = self.scopes.get_or_init(|| self.build_scopes());
        let definition = |scope: &Scope| &self.definitions()[scope.definition as usize];
        let started = scopes.partition_point(|scope| definition(scope).extent.start <= offset);
        std::iter::successors(scopes[..started].last(), |scope| scopes.get(scope.parent? as usize))
            .map(definition)
            .filter(move |scope| contains(scope.extent, offset))
    }

    /// The macro whose `#define` holds `offset`.
    pub fn macro_around(&self, offset: u32) -> Option<&Definition> {
        let latest = self.definitions_in(Span { start: 0, end: offset.saturating_add(1) }).last();
        latest.filter(|latest| latest.kind == Kind::Macro && contains(latest.extent, offset))
    }

    /// The scope that `definition` is directly in.
    pub fn parent(&self, definition: &Definition) -> Option<&Definition> {
        self.enclosing(definition.span.start).find(|scope| scope.span.start < definition.span.start)
    }

    /// The outermost function around `offset`, which listings show as its scope.
    pub fn function_at(&self, offset: u32) -> Option<&Definition> {
        self.enclosing(offset).filter(|scope| scope.kind.opens_scope()).last()
    }

    /// The innermost class, struct or the like around `offset`.
    pub fn record_at(&self, offset: u32) -> Option<Site> {
        self.enclosing(offset).find(|scope| is_record(scope.kind)).map(|record| self.site(record))
    }

    fn build_scopes(&self) -> Vec<Scope> {
        let can_enclose = |&Definition { kind, signature, .. }: &Definition| {
            has_members(kind)
                || kind.opens_scope()
                || signature.is_some()
                || matches!(kind, Kind::Typedef | Kind::Def | Kind::Defm | Kind::Multiclass)
        };
        let extent = |definition: u32| self.definitions()[definition as usize].extent;
        let mut order: Vec<u32> = (0..self.definitions().len() as u32).collect();
        order.retain(|&at| can_enclose(&self.definitions()[at as usize]));
        order.sort_by_key(|&at| (extent(at).start, Reverse(extent(at).end)));
        let mut scopes = Vec::<Scope>::new();
        let mut open = Vec::<u32>::new();
        for definition in order {
            let end_of = |scope: u32| extent(scopes[scope as usize].definition).end;
            while open.pop_if(|scope| end_of(*scope) <= extent(definition).start).is_some() {}
            scopes.push(Scope { definition, parent: open.last().copied() });
            open.push(scopes.len() as u32 - 1);
        }
        scopes
    }

    /// The tokens of a file of the C family.
    pub fn tokens(&self) -> &Rc<[Token]> {
        self.tokens.get_or_init(|| self.tokens_of(self.extent()))
    }

    /// The tokens of a part of the text, lexed on its own.
    pub fn tokens_of(&self, part: Range<usize>) -> Rc<[Token]> {
        let text = self.text().get(part.clone()).unwrap_or_default();
        let tokens = c_family::tokens(self.language(), text).into_iter();
        tokens.map(|token| Token { start: token.start + part.start as u32, ..token }).collect()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| self.passage.line_starts().map(|at| at as u32).collect())
    }

    /// The number, from 1, of the line that contains `offset`.
    pub fn line_of(&self, offset: u32) -> usize {
        let started = self.line_starts().partition_point(|&start| start <= offset);
        self.passage.first_line + started.saturating_sub(1)
    }

    /// A line without its terminator.
    pub fn line(&self, number: usize) -> Option<Span> {
        let index = number.checked_sub(self.passage.first_line)?;
        let start = *self.line_starts().get(index)?;
        let next = self.line_starts().get(index + 1).copied().unwrap_or(self.extent().end as u32);
        let line = self.slice(Span { start, end: next });
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        Some(Span { start, end: start + line.strip_suffix(b"\r").unwrap_or(line).len() as u32 })
    }

    pub fn line_at(&self, offset: u32) -> Span {
        self.line(self.line_of(offset)).unwrap_or(Span { start: offset, end: offset })
    }

    /// The width of the text in `span`.
    pub fn width(&self, span: Span) -> Width {
        if span.range().len() <= WIDTH_STEP {
            return Width::default().plus(self.slice(span));
        }
        let widths = self.widths.get_or_init(|| {
            let Range { start: mut at, end } = self.extent();
            let mut widths = vec![(at as u32, Width::default())];
            while at + WIDTH_STEP < end {
                let continuation = self.text()[at + WIDTH_STEP..end]
                    .iter()
                    .take(3)
                    .take_while(|&byte| byte & 0xc0 == 0x80);
                let next = at + WIDTH_STEP + continuation.count();
                widths.push((next as u32, widths[widths.len() - 1].1.plus(&self.text()[at..next])));
                at = next;
            }
            widths
        });
        let [start, end] = [span.start, span.end].map(|offset| {
            let (known, width) =
                widths[widths.partition_point(|&(known, _)| known <= offset).saturating_sub(1)];
            width.plus(self.slice(Span { start: known, end: offset }))
        });
        Width { characters: end.characters - start.characters, utf16: end.utf16 - start.utf16 }
    }

    /// The text from the start of its line up to `offset`.
    pub fn line_before(&self, offset: u32) -> &[u8] {
        self.slice(Span { end: offset, ..self.line_at(offset) })
    }

    /// The bytes of `span` outside comments and literals, each with its offset.
    pub fn code(&self, span: Span) -> impl Iterator<Item = (u32, u8)> {
        let mut regions = self.regions_from(span.start);
        let mut at = span.start;
        std::iter::from_fn(move || {
            while let [region, later @ ..] = regions
                && region.span.start <= at
            {
                at = if region.kind == RegionKind::Keyword { at } else { at.max(region.span.end) };
                regions = later;
            }
            if at >= span.end {
                return None;
            }
            let byte = *self.text().get(at as usize)?;
            at += 1;
            Some((at - 1, byte))
        })
    }

    /// `span`, cut before its first byte of code that is one of `stops`.
    pub fn until(&self, span: Span, stops: &[u8]) -> Span {
        let stop = self.code(span).find(|(_, byte)| stops.contains(byte));
        Span { end: stop.map_or(span.end, |(at, _)| at), ..span }
    }

    /// The words of the code in `span`.
    pub fn words(&self, span: Span) -> impl Iterator<Item = Span> {
        self.code(span).filter_map(|(start, _)| {
            let (before, after) = self.text().split_at(start as usize);
            (!before.last().copied().is_some_and(is_word_byte)).then_some(())?;
            let end = start + leading_word(after).len() as u32;
            (start < end).then_some(Span { start, end })
        })
    }
}

/// FNV-1a, made equal for names that differ only in case.
fn hash(name: &[u8]) -> u64 {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(byte | 0x20)).wrapping_mul(0x100_0000_01b3);
    name.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}
