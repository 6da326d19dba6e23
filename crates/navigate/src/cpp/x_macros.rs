//! Names that a record or a namespace gets from a list that it includes.
//!
//! ```text
//! #define OP(name, code) Op##name = code,
//! #include "ops.def"                         // OP(Add, 13)
//! ```

use std::ops::Range;
use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind, Span};

use super::code::Code;
use super::lookup::{Entity, Lookup};
use super::macros::as_container;
use super::namespaces::is_scoped;
use super::types::{Argument, Type};
use crate::resolver::{Resolver, find_words};
use crate::source::{Site, SiteData, Source};

/// How a macro's body comes to declare a name.
struct Expansion<'n> {
    kind: Kind,
    /// The tokens of its type.
    head: Range<usize>,
    /// Which argument the name is made from, and what that has to be.
    index: usize,
    argument: &'n [u8],
}

impl Code<'_> {
    /// The words from `first` on that `##` pastes together.
    fn pasted(&self, first: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(first), |&word| {
            let next = (word + 2..word + 4).find(|&at| self.tag(at) == Tag::Word)?;
            let between = Span { start: self.token(word).end(), end: self.token(next).start };
            (self.source.slice(between).trim_ascii() == b"##").then_some(next)
        })
    }

    /// How the macro with `signature`, whose tokens these are, can declare `name`.
    fn expansion<'n>(&self, signature: Span, name: &'n [u8]) -> Option<Expansion<'n>> {
        let parameters = self.items(self.index_at(signature.start));
        let start = self.index_at(signature.end);
        let index_of =
            |word| parameters.iter().position(|tokens| self.word(tokens.start) == self.word(word));
        let mut words = self.level(start..self.count()).filter(|&at| self.tag(at) == Tag::Word);
        words.find_map(|first| {
            let parts = self.pasted(first);
            let has_type = first > start
                && matches!(
                    self.tag_before(first),
                    Tag::Word | Tag::Type | Tag::Star | Tag::Amp | Tag::Greater
                );
            let kind = match self.tag(parts.clone().last()? + 1) {
                Tag::Comma | Tag::Assign if first == start => Kind::Enumerator,
                Tag::OpenParen if has_type => Kind::Function,
                Tag::Semicolon | Tag::Assign if has_type => Kind::Member,
                _ => return None,
            };
            let (varying, index) = parts.clone().find_map(|at| Some((at, index_of(at)?)))?;
            let text = |side: &dyn Fn(&usize) -> bool| -> Vec<u8> {
                parts.clone().filter(side).flat_map(|at| self.word(at)).copied().collect()
            };
            let argument = name.strip_prefix(&*text(&|&at| at < varying))?;
            let argument = argument.strip_suffix(&*text(&|&at| at > varying))?;
            (!argument.is_empty()).then_some(Expansion {
                kind,
                head: start..first,
                index,
                argument,
            })
        })
    }

    /// The token of the entry's argument. A list may pass its entries on to `macro_name`, so one
    /// of another macro will do.
    fn entry(&self, macro_name: &[u8], expansion: &Expansion<'_>) -> Option<(usize, usize)> {
        let offsets = find_words(self.source.text(), expansion.argument);
        let entries = offsets.filter_map(|offset| {
            let at = self.index_at(offset as u32);
            (self.token(at).start as usize == offset).then_some(())?;
            let open = self.opener_around(at).filter(|&open| self.tag(open) == Tag::OpenParen)?;
            (self.items(open).get(expansion.index) == Some(&(at..at + 1))).then_some((open, at))
        });
        let family =
            |open| self.word_before(open).iter().zip(macro_name).take_while(|(a, b)| a == b);
        entries.min_by_key(|&(open, _)| {
            (self.word_before(open) != macro_name, usize::MAX - family(open).count())
        })
    }
}

/// Whether what `definition` declares is named from `owner`.
fn declares_in(code: &Code<'_>, definition: &Definition, owner: &Site) -> bool {
    let source = &code.source;
    let is_passed = |scope: &&Definition| {
        scope.span != owner.span
            && (scope.kind == Kind::Macro || scope.kind == Kind::Enum && !is_scoped(source, scope))
    };
    let whole = Code::whole(source.clone());
    let opener = whole.opener_around(whole.index_at(definition.extent.end));
    let around = source.enclosing(definition.span.start).find(|scope| !is_passed(scope));
    around.is_some_and(|scope| scope.span == owner.span)
        && opener.is_none_or(|open| whole.tag_before(open) != Tag::Assign)
}

impl<'a> Resolver<'a> {
    /// `name`, as it comes from a file that `owner` includes in its body.
    pub(super) fn listed_by_include(
        &self,
        code: &Code<'a>,
        owner: &Site,
        name: &[u8],
    ) -> Lookup<'a> {
        let source = &code.source;
        if source.includes(owner.extent).next().is_none() {
            return Lookup::default();
        }
        let mut macros = source
            .definitions_in(owner.extent)
            .iter()
            .filter(|definition| definition.kind == Kind::Macro);
        let made =
            macros.find_map(|definition| self.expanded_from_list(code, owner, definition, name));
        let written = || {
            let mut lists =
                source.includes(owner.extent).filter_map(|target| self.list(owner, target));
            lists.find_map(|list| {
                let is_member = |definition: &&Definition| {
                    !definition.kind.is_local() && definition.kind != Kind::Macro
                };
                Some(list.site(list.named(name).find(is_member)?).into())
            })
        };
        made.or_else(written).map(Lookup::certain).unwrap_or_default()
    }

    fn list(&self, owner: &Site, target: &[u8]) -> Option<Rc<Source<'a>>> {
        self.cache.source(self.cache.included(owner.file, &[target]).pop()?)
    }

    fn expanded_from_list(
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
            Kind::Function => Some(Type::callable(self.type_written(&body, expansion.head))),
            _ => self.type_written(&body, expansion.head),
        };
        Some(Entity { site, owner: None, value: value.map(Argument::Known) })
    }
}
