//! One file's text with its definitions, and the tables that answer questions about a place in it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use srcdex_engine::Passage;
use srcdex_syntax::c_family::{self, Token};
use srcdex_syntax::{Container, Definition, Kind, Language, Region, RegionKind, Span};

use crate::languages;

/// A file, as one [`FileCache`](crate::cache::FileCache) numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileNumber(pub u32);

/// A definition or declaration that can be passed around without its text.
pub(crate) type Site = Rc<SiteData>;

#[derive(Clone, Debug)]
pub(crate) struct SiteData {
    pub file: FileNumber,
    pub language: Language,
    pub name: Box<[u8]>,
    pub kind: Kind,
    pub span: Span,
    pub extent: Span,
    pub signature: Option<Span>,
    pub container: Option<Container>,
}

impl PartialEq for SiteData {
    fn eq(&self, other: &SiteData) -> bool {
        self.key() == other.key()
    }
}

impl SiteData {
    pub fn of(
        (file, language): (FileNumber, Language),
        name: &[u8],
        &Definition { kind, span, extent, signature, .. }: &Definition,
        container: Option<Container>,
    ) -> Site {
        let name = name.into();
        Rc::new(SiteData { file, language, name, kind, span, extent, signature, container })
    }

    /// What tells it from every other site.
    pub fn key(&self) -> (FileNumber, u32) {
        (self.file, self.span.start)
    }

    /// The parts of its container's name, the outermost first.
    pub fn qualifiers(&self) -> impl DoubleEndedIterator<Item = &str> {
        languages::parts(self.container.as_ref().map_or("", |container| &container.name))
    }

    /// Whether a qualifier of `name` can stand for its container.
    pub fn is_directly_in(&self, name: &[u8]) -> bool {
        self.qualifiers().next_back().is_some_and(|last| last.as_bytes() == name)
    }

    pub fn is_function(&self) -> bool {
        self.kind.opens_scope() || matches!(self.kind, Kind::Prototype | Kind::Constructor)
    }
}

pub(crate) fn contains(outer: Span, offset: u32) -> bool {
    outer.start <= offset && offset < outer.end
}

/// A definition that others can stand in.
struct Nest {
    definition: u32,
    outer: Option<u32>,
}

/// The definitions of each name, linked backwards.
struct Chains {
    /// By the hash of a name.
    last: HashMap<u64, u32>,
    /// For each definition.
    earlier: Vec<Option<u32>>,
}

pub(crate) struct Source<'a> {
    pub file: FileNumber,
    passage: Cow<'a, Passage>,
    line_starts: OnceCell<Vec<u32>>,
    by_name: OnceCell<Chains>,
    /// Ascending by their starts.
    nests: OnceCell<Vec<Nest>>,
    tokens: OnceCell<Rc<[Token]>>,
}

impl<'a> Source<'a> {
    pub fn new(file: FileNumber, passage: Cow<'a, Passage>) -> Source<'a> {
        let (line_starts, by_name, nests, tokens) = Default::default();
        Source { file, passage, line_starts, by_name, nests, tokens }
    }

    pub fn language(&self) -> Language {
        self.passage.language
    }

    /// The whole text, of which only [`Source::extent`] means anything.
    pub fn text(&self) -> &[u8] {
        &self.passage.text
    }

    pub fn extent(&self) -> Range<usize> {
        self.passage.extent.clone()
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

    /// What it includes within `span`, without the delimiters.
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
        SiteData::of((self.file, self.language()), name, definition, container)
    }

    /// A definition that the analysis does not record, such as that of a template's parameter.
    pub fn implied(&self, span: Span, kind: Kind, extent: Span) -> Site {
        let definition =
            Definition { span, spelling: None, kind, extent, signature: None, container: None };
        self.site(&definition)
    }

    /// The definitions of `name`, the last first.
    pub fn named(&self, name: &[u8]) -> impl Iterator<Item = &Definition> {
        let Chains { last, earlier } = self.by_name.get_or_init(|| {
            let mut last = HashMap::with_capacity(self.definitions().len());
            let numbered = self.definitions().iter().zip(0..);
            let earlier = numbered
                .map(|(definition, at)| last.insert(hash(definition.name(self.text())), at));
            let earlier = earlier.collect();
            Chains { last, earlier }
        });
        std::iter::successors(last.get(&hash(name)).copied(), |&at| earlier[at as usize])
            .map(|at| &self.definitions()[at as usize])
            .filter(move |definition| self.is_same_name(definition.name(self.text()), name))
    }

    pub fn is_same_name(&self, a: &[u8], b: &[u8]) -> bool {
        a == b || self.language().ignores_case() && a.eq_ignore_ascii_case(b)
    }

    /// The definitions whose names start within `span`.
    pub fn definitions_in(&self, span: Span) -> &[Definition] {
        let definitions = self.definitions();
        let tail = &definitions
            [definitions.partition_point(|definition| definition.span.start < span.start)..];
        &tail[..tail.partition_point(|definition| definition.span.start < span.end)]
    }

    /// The definition whose name holds `offset`.
    pub fn definition_at(&self, offset: u32) -> Option<&Definition> {
        let before = self.definitions_in(Span { start: 0, end: offset.saturating_add(1) });
        let last = before.last()?.span;
        self.definitions_in(last).first().filter(|definition| contains(definition.span, offset))
    }

    /// The functions, types, namespaces and macros around `offset`, the innermost first.
    pub fn enclosing(&self, offset: u32) -> impl Iterator<Item = &Definition> {
        let nests = self.nests.get_or_init(|| self.nest());
        let definitions = self.definitions();
        let definition_of = |nest: usize| &definitions[nests[nest].definition as usize];
        let started = nests
            .partition_point(|nest| definitions[nest.definition as usize].extent.start <= offset);
        let outer = |&nest: &usize| nests[nest].outer.map(|outer| outer as usize);
        std::iter::successors(started.checked_sub(1), outer)
            .map(definition_of)
            .filter(move |scope| contains(scope.extent, offset))
    }

    /// What `definition` stands directly in.
    pub fn parent(&self, definition: &Definition) -> Option<&Definition> {
        self.enclosing(definition.span.start).find(|scope| scope.span.start < definition.span.start)
    }

    /// The outermost function around `offset`, which is what listings call its scope.
    pub fn function_at(&self, offset: u32) -> Option<&Definition> {
        self.enclosing(offset).filter(|scope| scope.kind.opens_scope()).last()
    }

    fn nest(&self) -> Vec<Nest> {
        let definitions = self.definitions();
        let encloses = |definition: &Definition| {
            languages::has_members(definition.kind)
                || definition.kind.opens_scope()
                || definition.signature.is_some()
                || matches!(
                    definition.kind,
                    Kind::Typedef | Kind::Def | Kind::Defm | Kind::Multiclass
                )
        };
        let mut order: Vec<u32> = (0..definitions.len() as u32).collect();
        order.retain(|&at| encloses(&definitions[at as usize]));
        order.sort_by_key(|&at| {
            (definitions[at as usize].extent.start, !definitions[at as usize].extent.end)
        });
        let mut nests = Vec::<Nest>::new();
        let mut open = Vec::<(u32, u32)>::new();
        for definition in order {
            let extent = definitions[definition as usize].extent;
            while open.pop_if(|&mut (_, end)| end <= extent.start).is_some() {}
            nests.push(Nest { definition, outer: open.last().map(|&(nest, _)| nest) });
            open.push((nests.len() as u32 - 1, extent.end));
        }
        nests
    }

    /// The tokens of a text of the C family.
    pub fn tokens(&self) -> &Rc<[Token]> {
        self.tokens.get_or_init(|| self.tokens_of(self.extent()))
    }

    /// The tokens of a part of the text, read as if it were all.
    pub fn tokens_of(&self, part: Range<usize>) -> Rc<[Token]> {
        let text = self.text().get(part.clone()).unwrap_or_default();
        let tokens = c_family::tokens(self.language(), text).into_iter();
        tokens.map(|token| Token { start: token.start + part.start as u32, ..token }).collect()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| self.passage.line_starts().map(|at| at as u32).collect())
    }

    /// The number, from 1, of the line that holds `offset`.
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

    /// The line that holds `offset`.
    pub fn line_at(&self, offset: u32) -> Span {
        self.line(self.line_of(offset)).unwrap_or(Span { start: offset, end: offset })
    }

    /// The bytes of code from `span.start` on, each with its offset.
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
            let byte = *self.text().get(at as usize).filter(|_| at < span.end)?;
            at += 1;
            Some((at - 1, byte))
        })
    }
}

/// Alike for names that differ only in case.
fn hash(name: &[u8]) -> u64 {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(byte | 0x20)).wrapping_mul(0x100_0000_01b3);
    name.iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

pub(crate) fn unquoted(text: &[u8]) -> &[u8] {
    match text {
        [b'"' | b'<' | b'\'' | b'`', inner @ .., b'"' | b'>' | b'\'' | b'`'] => inner,
        _ => text,
    }
}
