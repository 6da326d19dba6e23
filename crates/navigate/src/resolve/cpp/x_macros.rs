//! X macros: names that a record or a namespace gets from a list that it includes.
//!
//! ```text
//! #define OP(name, code) Op##name = code,
//! #include "ops.def"                         // OP(Add, 13)
//! ```

use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind, Span};

use super::CppResolver;
use super::code::Code;
use super::lookup::{Entity, Lookup};
use super::macros::as_container;
use super::namespaces::is_scoped;
use super::types::{Argument, Type};
use crate::site::{Site, SiteData};
use crate::source::Source;
use crate::text::find_words;

/// How a macro's body declares a name.
struct Expansion<'n> {
    kind: Kind,
    /// The tokens of its type.
    head: Range<usize>,
    /// The position of the argument that the name is made from, and the text that it must have.
    index: usize,
    argument: &'n [u8],
}

impl Code<'_> {
    /// The words from `first` on that `##` pastes together.
    fn pasted(&self, first: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(first), |&word| {
            let next = (word + 2..word + 4).find(|&at| self.tag(at) == Tag::Word)?;
            let between = Span { start: self.token(word).end(), end: self.offset(next) };
            (self.source.slice(between).trim_ascii() == b"##").then_some(next)
        })
    }

    /// How the macro with `signature`, whose tokens these are, can declare `name`.
    fn expansion<'n>(&self, signature: Span, name: &'n [u8]) -> Option<Expansion<'n>> {
        let parameters = self.items(self.index_at(signature.start));
        let start = self.index_at(signature.end);
        let index_of =
            |at| parameters.iter().position(|item| self.word(item.start) == self.word(at));
        self.tagged(start..self.end(), Tag::Word).find_map(|first| {
            let parts = self.pasted(first);
            let type_ends = [Tag::Word, Tag::Type, Tag::Star, Tag::Amp, Tag::Greater];
            let has_type = first > start && type_ends.contains(&self.tag_before(first));
            let kind = match self.tag(parts.clone().last()? + 1) {
                Tag::Comma | Tag::Assign if first == start => Kind::Enumerator,
                Tag::OpenParen if has_type => Kind::Function,
                Tag::Semicolon | Tag::Assign if has_type => Kind::Member,
                _ => return None,
            };
            let (varying, index) = parts.clone().find_map(|at| Some((at, index_of(at)?)))?;
            let text = |side: Range<usize>| -> Vec<u8> {
                let words = parts.clone().filter(|at| side.contains(at));
                words.flat_map(|at| self.word(at)).copied().collect()
            };
            let argument = name.strip_prefix(&*text(first..varying))?;
            let argument = argument.strip_suffix(&*text(varying + 1..self.end()))?;
            (!argument.is_empty()).then_some(Expansion {
                kind,
                head: start..first,
                index,
                argument,
            })
        })
    }

    /// The bracket of the list's entry for `expansion`, and the token of its argument. A list may
    /// forward its entries to `macro_name`, so an entry of a similarly named macro will do.
    fn entry(&self, macro_name: &[u8], expansion: &Expansion<'_>) -> Option<(usize, usize)> {
        let entries = find_words(self.source.text(), expansion.argument).filter_map(|offset| {
            let at = self.token_at(offset as u32)?;
            let open = self.opener_around(at).filter(|&open| self.tag(open) == Tag::OpenParen)?;
            (self.items(open).get(expansion.index) == Some(&(at..at + 1))).then_some((open, at))
        });
        entries.min_by_key(|&(open, _)| {
            let name = self.word_before(open);
            let common_prefix = name.iter().zip(macro_name).take_while(|(a, b)| a == b).count();
            (name != macro_name, Reverse(common_prefix))
        })
    }
}

/// Whether the names that the macro `definition` declares become members of `owner`.
fn declares_in(code: &Code<'_>, definition: &Definition, owner: &Site) -> bool {
    let source = &code.source;
    let is_transparent = |scope: &Definition| {
        scope.kind == Kind::Macro || scope.kind == Kind::Enum && !is_scoped(source, scope)
    };
    let mut scopes = source.enclosing(definition.span.start);
    let scope = scopes.find(|scope| scope.span == owner.span || !is_transparent(scope));
    let whole = Code::whole(source.clone());
    let opener = whole.opener_around(whole.index_at(definition.extent.end));
    scope.is_some_and(|scope| scope.span == owner.span)
        && opener.is_none_or(|open| whole.tag_before(open) != Tag::Assign)
}

impl<'a> CppResolver<'a> {
    /// `name`, as it comes from a file that `owner` includes in its body.
    pub(super) fn listed(&self, code: &Code<'a>, owner: &Site, name: &[u8]) -> Lookup<'a> {
        let source = &code.source;
        if source.includes(owner.extent).next().is_none() {
            return Lookup::default();
        }
        let definitions = source.definitions_in(owner.extent).iter();
        let mut macros = definitions.filter(|definition| definition.kind == Kind::Macro);
        let expanded = macros.find_map(|definition| self.expanded(code, owner, definition, name));
        Lookup::of(expanded.or_else(|| {
            source.includes(owner.extent).find_map(|target| {
                let list = self.list(owner, target)?;
                let is_member = |kind: Kind| !kind.is_local() && kind != Kind::Macro;
                Some(list.site(list.named(name).find(|member| is_member(member.kind))?).into())
            })
        }))
    }

    fn list(&self, owner: &Site, target: &[u8]) -> Option<Rc<Source<'a>>> {
        self.cache.source(self.cache.included(owner.file, &[target]).pop()?)
    }

    /// `name`, if the macro `definition` declares it for an entry of the list that follows.
    fn expanded(
        &self,
        code: &Code<'a>,
        owner: &Site,
        definition: &Definition,
        name: &[u8],
    ) -> Option<Entity<'a>> {
        let source = &code.source;
        let body = Code::around(source.clone(), definition.span.start);
        let expansion = body.expansion(definition.signature?, name)?;
        declares_in(code, definition, owner).then_some(())?;
        let target =
            source.includes(Span { start: definition.extent.end, ..owner.extent }).next()?;
        let list = Code::whole(self.list(owner, target)?);
        let (open, at) = list.entry(source.slice(definition.span), &expansion)?;
        let extent = list.span(open.saturating_sub(1)..list.after(open));
        let entry = list.source.implied(list.token(at).span(), expansion.kind, extent);
        let name = name.into();
        let container = Some(as_container(owner));
        let site = Rc::new(SiteData { name, container, ..(*entry).clone() });
        let value = match expansion.kind {
            Kind::Enumerator => Some(Type::builtin("int")),
            Kind::Function => Some(Type::callable(self.parse_type(&body, expansion.head))),
            _ => self.parse_type(&body, expansion.head),
        };
        Some(Entity { site, owner: None, value: value.map(Argument::Known) })
    }
}
