//! The tokens of a file, and ways to move over them. A `usize` here is the index of a token.

use std::ops::Range;
use std::rc::Rc;

use srcdex_syntax::c_family::{self, Tag, Token};
use srcdex_syntax::{Definition, RegionKind, Span};

use super::types::Instance;
use crate::cache::FileCache;
use crate::site::Site;
use crate::source::Source;

#[derive(Clone)]
pub(super) struct Code<'a> {
    pub source: Rc<Source<'a>>,
    tokens: Rc<[Token]>,
    /// The arguments of the templates around it, the innermost first.
    pub bindings: Option<Rc<Instance<'a>>>,
}

/// The name `a::b<c>::d<e>`.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub start: usize,
    /// Its last word.
    pub last: usize,
    /// The token after it and any template arguments.
    pub end: usize,
}

impl<'a> Code<'a> {
    pub fn whole(source: Rc<Source<'a>>) -> Code<'a> {
        Code { tokens: source.tokens().clone(), source, bindings: None }
    }

    /// The code around `site`.
    pub fn of(cache: &FileCache<'a>, site: &Site) -> Option<Code<'a>> {
        // The brackets in a part of a file need not balance.
        Some(Code::around(cache.source(site.file)?, site.span.start))
    }

    /// The file's tokens or, within a directive, those of its operands.
    pub fn around(source: Rc<Source<'a>>, offset: u32) -> Code<'a> {
        match directive_around(&source, offset) {
            Some(part) => Code { tokens: source.tokens_of(part.range()), source, bindings: None },
            None => Code::whole(source),
        }
    }

    pub fn with(self, bindings: Option<Rc<Instance<'a>>>) -> Code<'a> {
        Code { bindings: bindings.filter(|instance| !instance.is_plain()), ..self }
    }

    /// The instance of `template` that this code is read under.
    pub fn binding_of(&self, template: &Definition) -> Option<&Rc<Instance<'a>>> {
        let key = (self.source.file, template.span.start);
        self.bindings.iter().flat_map(Instance::chain).find(|instance| instance.site.key() == key)
    }

    pub fn is_cpp(&self) -> bool {
        c_family::is_cpp(self.source.language())
    }

    /// The index after the last token.
    pub fn end(&self) -> usize {
        self.tokens.len()
    }

    pub fn offset(&self, at: usize) -> u32 {
        self.token(at).start
    }

    pub fn token(&self, at: usize) -> Token {
        self.tokens.get(at).copied().unwrap_or(Token::END)
    }

    pub fn tag(&self, at: usize) -> Tag {
        self.token(at).tag
    }

    pub fn tag_before(&self, at: usize) -> Tag {
        self.tag(at.wrapping_sub(1))
    }

    pub fn word(&self, at: usize) -> &[u8] {
        self.source.slice(self.token(at).span())
    }

    pub fn word_before(&self, at: usize) -> &[u8] {
        self.word(at.wrapping_sub(1))
    }

    pub fn partner(&self, at: usize) -> usize {
        self.token(at).partner as usize
    }

    /// The first token that does not start before `offset`.
    pub fn index_at(&self, offset: u32) -> usize {
        self.tokens.partition_point(|token| token.start < offset)
    }

    /// The token that starts exactly at `offset`.
    pub fn token_at(&self, offset: u32) -> Option<usize> {
        Some(self.index_at(offset)).filter(|&at| self.offset(at) == offset)
    }

    pub fn span(&self, tokens: Range<usize>) -> Span {
        let start = self.offset(tokens.start);
        Span { start, end: self.token(tokens.end.wrapping_sub(1)).end().max(start) }
    }

    pub fn opens_angles(&self, at: usize) -> bool {
        let token = self.token(at);
        token.tag == Tag::Less
            && token.partner != 0
            && (!token.has(Token::SPACED) || self.tag_before(at) == Tag::Template)
    }

    /// The `<` that the token at `at` closes.
    pub fn angles_closed_at(&self, at: usize) -> Option<usize> {
        let open = self.partner(at);
        (self.tag(at) == Tag::Greater && self.partner(open) == at && self.opens_angles(open))
            .then_some(open)
    }

    /// The token after the one at `at`, or after its partner if it opens brackets of any kind.
    pub fn after(&self, at: usize) -> usize {
        let is_paired = self.tag(at).opens() || self.opens_angles(at);
        1 + if is_paired { self.partner(at).max(at) } else { at }
    }

    pub fn after_optional(&self, tag: Tag, at: usize) -> usize {
        if self.tag(at) == tag { self.after(at) } else { at }
    }

    pub fn after_angles(&self, at: usize) -> usize {
        if self.opens_angles(at) { self.after(at) } else { at }
    }

    /// The tokens of `range` that are not nested in brackets, including the opening brackets.
    pub fn level(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(range.start), |&at| Some(self.after(at)))
            .take_while(move |&at| at < range.end && !self.tag(at).closes())
    }

    /// The tokens at the [`Code::level`] of `range` that have `tag`.
    pub fn tagged(&self, range: Range<usize>, tag: Tag) -> impl Iterator<Item = usize> {
        self.level(range).filter(move |&at| self.tag(at) == tag)
    }

    pub fn has(&self, range: &Range<usize>, tag: Tag) -> bool {
        self.tagged(range.clone(), tag).next().is_some()
    }

    /// The first token from `at` on, at its level, that has one of `tags` or that closes a bracket.
    pub fn seek(&self, mut at: usize, tags: &[Tag]) -> usize {
        while !self.tag(at).closes() && !tags.contains(&self.tag(at)) {
            at = self.after(at);
        }
        at
    }

    /// The `{` that ends the head of a function, record or lambda from `at` on, or else its `;`.
    pub fn body_from(&self, at: usize) -> usize {
        self.seek(at, &[Tag::OpenBrace, Tag::Semicolon])
    }

    /// The tokens between the bracket at `open` and its partner.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.after(open) - 1
    }

    /// The bracket that the token at `at` is directly in.
    pub fn opener_around(&self, mut at: usize) -> Option<usize> {
        loop {
            at = at.checked_sub(1)?;
            match self.tag(at) {
                Tag::Close => at = self.partner(at).min(at),
                tag if tag.opens() && self.partner(at) > at => return Some(at),
                _ => {}
            }
        }
    }

    /// The comma-separated items in the brackets at `open`.
    pub fn items(&self, open: usize) -> Vec<Range<usize>> {
        let mut items = Vec::new();
        let Range { mut start, end } = self.inside(open);
        for comma in self.tagged(start..end, Tag::Comma) {
            items.push(start..comma);
            start = comma + 1;
        }
        items.extend((start < end).then_some(start..end));
        items
    }

    /// The tokens of each parameter of a function in this code.
    pub fn parameters(&self, function: &Site) -> Vec<Range<usize>> {
        let Some(signature) = function.signature else { return Vec::new() };
        let mut items = self.items(self.index_at(signature.start));
        items.retain(|item| item.len() != 1 || self.word(item.start) != b"void");
        items
    }

    /// The name that starts at `start`.
    pub fn path(&self, start: usize) -> Option<Path> {
        let mut last = self.after_optional(Tag::Scope, start);
        while self.tag(last) == Tag::Word {
            let end = self.after_angles(last + 1);
            let next = self.after_optional(Tag::Template, end + 1);
            if self.tag(end) != Tag::Scope || self.tag(next) != Tag::Word {
                return Some(Path { start, last, end });
            }
            last = next;
        }
        None
    }

    /// The word, with any template arguments, that ends at `last`.
    pub fn word_ending_at(&self, last: usize) -> Option<usize> {
        let word = self.angles_closed_at(last).map_or(last, |open| open.wrapping_sub(1));
        (self.tag(word) == Tag::Word).then_some(word)
    }

    /// The token before the name at `at`, past any `template` or `~` between them.
    pub fn link_before(&self, at: usize) -> usize {
        let before = at.wrapping_sub(1);
        let is_linked =
            || self.is_access(before.wrapping_sub(1)) || self.tag_before(before) == Tag::Scope;
        let is_between = matches!(self.tag(before), Tag::Template | Tag::Tilde) && is_linked();
        before.wrapping_sub(usize::from(is_between))
    }

    /// The word before the `::` that precedes the name at `at`.
    pub fn qualifier_of(&self, at: usize) -> Option<usize> {
        let link = self.link_before(at);
        (self.tag(link) == Tag::Scope).then(|| self.word_ending_at(link.wrapping_sub(1)))?
    }

    /// The first word of the name whose last is at `at`.
    pub fn path_start(&self, at: usize) -> usize {
        std::iter::successors(Some(at), |&at| self.qualifier_of(at)).last().unwrap_or(at)
    }

    /// Whether the token is `.` or `->`.
    pub fn is_access(&self, at: usize) -> bool {
        self.tag(at) == Tag::Arrow || self.word(at) == b"."
    }

    /// Where the arguments open, if the name at `at` is called.
    pub fn call_of(&self, at: usize) -> Option<usize> {
        Some(self.after_angles(at + 1)).filter(|&open| self.tag(open) == Tag::OpenParen)
    }

    /// Whether the word is written as macros and attributes are: `API_EXPORT`, `__init`.
    pub fn looks_like_macro(&self, at: usize) -> bool {
        let word = self.word(at);
        word.starts_with(b"__") || word.len() > 2 && !word.iter().any(u8::is_ascii_lowercase)
    }
}

/// The operands of the preprocessor directive that contains `offset`.
fn directive_around(source: &Source<'_>, offset: u32) -> Option<Span> {
    let continues =
        |number: usize| source.line(number).is_some_and(|line| source.slice(line).ends_with(b"\\"));
    let current = source.line_of(offset);
    let first = (1..=current).rev().find(|&number| !continues(number - 1))?;
    let line = source.line(first)?;
    let indent = source.slice(line).len() - source.slice(line).trim_ascii_start().len();
    let keyword = source.region_at(line.start + indent as u32)?;
    let last = source.line((current..).find(|&number| !continues(number))?)?;
    (keyword.kind == RegionKind::Keyword && source.slice(keyword.span).starts_with(b"#"))
        .then_some(Span { start: keyword.span.end, end: last.end })
}
