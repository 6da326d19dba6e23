//! Names that only the preprocessor accounts for.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Container, Definition, Kind, Span};

use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::scopes::full_name;
use super::types::Instance;
use crate::resolver::Resolver;
use crate::source::{Site, SiteData};

impl<'a> Resolver<'a> {
    /// The word at `at`, if it is a parameter of the macro whose body it is in.
    pub(super) fn macro_parameter(
        &self,
        code: &Code<'a>,
        at: usize,
        owner: &Definition,
    ) -> Lookup<'a> {
        let Some(signature) = owner.signature else { return Lookup::default() };
        let parameters = code.items(code.index_at(signature.start));
        let Some(index) =
            parameters.iter().position(|tokens| code.word(tokens.start) == code.word(at))
        else {
            return Lookup::default();
        };
        let span = code.token(parameters[index].start).span();
        let mut bound = code.bindings.iter().flat_map(Instance::chain);
        let use_of_it =
            bound.find(|instance| instance.site.key() == (code.source.file, owner.span.start));
        let value = use_of_it.and_then(|instance| instance.arguments.get(index).cloned());
        let kind = if value.is_some() { Kind::Parameter } else { Kind::Argument };
        Lookup::certain(Entity { site: code.source.implied(span, kind, span), owner: None, value })
    }

    /// The `link` of `offsetof(struct node, link)` or of `for_each(node, &list, link)`.
    pub(super) fn member_named_by_macro(&self, code: &Code<'a>, at: usize) -> Lookup<'a> {
        let is_last = code.tag_before(at) == Tag::Comma && code.tag(at + 1) == Tag::Close;
        let open = code.partner(at + 1);
        if !is_last || code.tag(open) != Tag::OpenParen || code.tag_before(open) != Tag::Word {
            return Lookup::default();
        }
        let name = code.word(at);
        let items = code.items(open);
        let before = items.iter().rev().nth(1).cloned().unwrap_or_default();
        if matches!(code.tag(before.start), Tag::Struct | Tag::Union)
            || code.word_before(open) == b"offsetof"
        {
            let owner = self.type_written(code, before).filter(|owner| owner.pointers == 0);
            return owner.map(|owner| self.member(&owner, name, Want::Any)).unwrap_or_default();
        }
        // Such macros head a loop, or are the only way for the name to mean anything.
        let heads_loop = !matches!(code.tag(at + 2), Tag::Semicolon | Tag::Close | Tag::Comma)
            && code.word_before(open).contains_str("for_each");
        let cursor = heads_loop.then(|| self.type_of(code, items[0].clone())).flatten();
        cursor.map(|cursor| self.member(&cursor.pointee(), name, Want::Any)).unwrap_or_default()
    }

    /// The methods called `name` that macros in the body of a record declare.
    pub(super) fn declared_by_macro(
        &self,
        code: &Code<'a>,
        record: &Rc<Instance<'a>>,
        name: &[u8],
    ) -> Vec<Entity<'a>> {
        let body = code.body_of(record.site.span);
        let uses = self.cpp.macro_uses.get_or_insert_with(record.site.key(), || {
            let is_use = |&at: &usize| {
                code.tag(at) == Tag::Word
                    && code.tag(at + 1) == Tag::OpenParen
                    && matches!(
                        code.tag_before(at),
                        Tag::Semicolon | Tag::Colon | Tag::Close | Tag::OpenBrace
                    )
                    && code.looks_like_macro(at)
            };
            let scope = |at: usize| {
                Some((
                    at,
                    self.in_open_namespaces(code, at, Want::Any, "").entities.first()?.site.clone(),
                ))
            };
            let uses = code.level(body + 1..code.after(body)).filter(is_use).filter_map(scope);
            uses.filter(|(_, site)| site.kind == Kind::Macro).collect()
        });
        let mut methods = Vec::new();
        for (at, definition) in uses.iter() {
            let source = self.cache.source_near(definition.file, definition.extent);
            let has_name =
                source.is_some_and(|source| source.slice(definition.extent).contains_str(name));
            let Some(inner) = has_name.then(|| self.code_of(definition, None)).flatten() else {
                continue;
            };
            let owner = Instance::new(
                definition.clone(),
                code.written(at + 1, false),
                Some(record.clone()),
            );
            let mut start = inner.index_at(
                definition.signature.map_or(definition.span.end, |signature| signature.end),
            );
            for word in inner.level(start..inner.count()) {
                if matches!(inner.tag_before(word), Tag::Semicolon | Tag::Colon)
                    || inner.word_before(word) == b"}"
                {
                    start = word;
                }
                if inner.word(word) == name && inner.tag(word + 1) == Tag::OpenParen && word > start
                {
                    let end =
                        inner.seek(word, |tag| matches!(tag, Tag::Semicolon | Tag::OpenBrace));
                    let site = inner.source.implied(
                        inner.token(word).span(),
                        Kind::Prototype,
                        inner.span(start..end),
                    );
                    let signature: Option<Span> = Some(inner.span(word + 1..inner.after(word + 1)));
                    let container = Some(as_container(&record.site));
                    let site = Rc::new(SiteData { signature, container, ..(*site).clone() });
                    methods.push(Entity { site, owner: Some(owner.clone()), value: None });
                }
            }
        }
        methods
    }
}

pub(super) fn as_container(site: &Site) -> Container {
    Container { name: full_name(site), kind: site.kind }
}
