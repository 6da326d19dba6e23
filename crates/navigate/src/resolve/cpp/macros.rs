//! Names that only the preprocessor accounts for.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Container, Definition, Kind};

use super::CppResolver;
use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::scopes::full_name;
use super::types::{Instance, Type};
use crate::site::{Site, SiteData};

impl<'a> Code<'a> {
    /// The word at `at`, if it is a parameter of the macro `owner`, whose body it is in.
    pub fn macro_parameter(&self, at: usize, owner: &Definition) -> Option<Entity<'a>> {
        let parameters = self.items(self.index_at(owner.signature?.start));
        let index = parameters.iter().position(|item| self.word(item.start) == self.word(at))?;
        let span = self.token(parameters[index].start).span();
        let value = self.binding_of(owner).and_then(|call| call.arguments.get(index).cloned());
        let kind = if value.is_some() { Kind::Parameter } else { Kind::Argument };
        Some(Entity { site: self.source.implied(span, kind, span), owner: None, value })
    }
}

impl<'a> CppResolver<'a> {
    /// The `link` of `offsetof(struct node, link)` or of `for_each(node, &list, link)`.
    pub(super) fn member_named_by_macro(&self, code: &Code<'a>, at: usize) -> Lookup<'a> {
        let is_last = code.tag_before(at) == Tag::Comma && code.tag(at + 1) == Tag::Close;
        let open = code.partner(at + 1);
        if !is_last || code.tag(open) != Tag::OpenParen || code.tag_before(open) != Tag::Word {
            return Lookup::default();
        }
        let items = code.items(open);
        let previous = items.iter().rev().nth(1).cloned().unwrap_or_default();
        let callee = code.word_before(open);
        let heads_block = !matches!(code.tag(at + 2), Tag::Semicolon | Tag::Close | Tag::Comma);
        let follows_record = matches!(code.tag(previous.start), Tag::Struct | Tag::Union);
        let owner = if follows_record || callee == b"offsetof" {
            self.parse_type(code, previous).filter(|owner| owner.pointers == 0)
        } else if heads_block && callee.contains_str("for_each") {
            self.type_of(code, items[0].clone()).map(Type::pointee)
        } else {
            None
        };
        owner.map(|owner| self.member(&owner, code.word(at), Want::Any)).unwrap_or_default()
    }

    /// The macros that the body of `record` invokes, each with the token that invokes it.
    fn macro_uses(&self, code: &Code<'a>, record: &Site) -> Rc<[(usize, Site)]> {
        let body = code.body_of(record.span);
        let boundaries = [Tag::Semicolon, Tag::Colon, Tag::Close, Tag::OpenBrace];
        let calls = code.tagged(body + 1..code.after(body), Tag::Word).filter(|&at| {
            code.tag(at + 1) == Tag::OpenParen
                && boundaries.contains(&code.tag_before(at))
                && code.looks_like_macro(at)
        });
        let uses = calls.filter_map(|at| {
            let site =
                self.in_open_namespaces(code, at, Want::Any, "").entities.first()?.site.clone();
            (site.kind == Kind::Macro).then_some((at, site))
        });
        uses.collect()
    }

    /// The methods called `name` that macros in the body of a record declare.
    pub(super) fn declared_by_macro(
        &self,
        code: &Code<'a>,
        record: &Rc<Instance<'a>>,
        name: &[u8],
    ) -> Vec<Entity<'a>> {
        let find_uses = || self.macro_uses(code, &record.site);
        let uses = self.memos.macro_uses.get_or_insert_with(record.site.key(), find_uses);
        let mut methods = Vec::new();
        for (at, definition) in uses.iter() {
            let source = self.cache.source_of(definition);
            let source = source.filter(|source| source.slice(definition.extent).contains_str(name));
            let Some(body) = source.and_then(|_| self.code_of(definition, None)) else { continue };
            let arguments = code.lazy_types(at + 1, false);
            let owner = Instance::new(definition.clone(), arguments, Some(record.clone()));
            // The first token of the current declaration.
            let mut start = body.index_at(definition.tail().start);
            for word in body.level(start..body.end()) {
                let follows_end = matches!(body.tag_before(word), Tag::Semicolon | Tag::Colon);
                if follows_end || body.word_before(word) == b"}" {
                    start = word;
                }
                if body.word(word) == name && body.tag(word + 1) == Tag::OpenParen && word > start {
                    let extent = body.span(start..body.body_from(word));
                    let site =
                        body.source.implied(body.token(word).span(), Kind::Prototype, extent);
                    let signature = Some(body.span(word + 1..body.after(word + 1)));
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
