//! Unqualified names, which are looked up from the innermost scope outwards.

use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind, Span};

use super::CppResolver;
use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::types::{Instance, Type};
use crate::languages::is_record;
use crate::site::Site;

/// The scope that the qualifier of a definition's name means.
enum Parent<'a> {
    Record(Rc<Instance<'a>>),
    Namespace(Site),
}

/// The state of a search through the enclosing scopes.
struct Search<'n> {
    name: &'n [u8],
    want: Want,
    /// The innermost namespace, once the search has reached it.
    namespace: Option<String>,
}

/// The qualified name of a namespace or a record.
pub(super) fn full_name(namespace: &Site) -> String {
    let name = String::from_utf8_lossy(&namespace.name);
    namespace.qualifiers().chain([&*name]).collect::<Vec<_>>().join("::")
}

impl<'a> Code<'a> {
    /// The `{` or `;` that ends the head of the record or function with the name at `name`.
    pub fn body_of(&self, name: Span) -> usize {
        self.body_from(self.index_at(name.start))
    }

    /// `record`, with the arguments that this code is read under.
    fn instance_of(&self, record: &Definition) -> Rc<Instance<'a>> {
        let unbound = || Instance::new(self.source.site(record), Vec::new(), self.bindings.clone());
        self.binding_of(record).cloned().unwrap_or_else(unbound)
    }

    /// Whether `const` follows the parameters at `signature`.
    pub fn is_const_method(&self, signature: Option<Span>) -> bool {
        signature.is_some_and(|span| self.word(self.index_at(span.end)) == b"const")
    }
}

impl<'a> CppResolver<'a> {
    pub(super) fn unqualified(&self, code: &Code<'a>, at: usize, want: Want) -> Lookup<'a> {
        let mut search = Search { name: code.word(at), want, namespace: None };
        let mut lookup = self.in_scopes(code, code.offset(at), Some(at), &mut search);
        let is_member =
            |entity: &Entity<'a>| entity.owner.is_some() && !entity.site.kind.is_local();
        let this = lookup.entities.first().is_some_and(is_member).then(|| self.this_type(code, at));
        lookup.receiver = this.flatten().map(Type::pointee);
        if want != Want::Scope {
            lookup = lookup.or_else(|| code.orphan_local(at));
        }
        let namespace = search.namespace.unwrap_or_default();
        lookup.or_else(|| self.in_open_namespaces(code, at, want, &namespace))
    }

    /// Searches the functions, templates and records around `offset`. `at` is the name's token,
    /// if it is in this code.
    fn in_scopes(
        &self,
        code: &Code<'a>,
        offset: u32,
        at: Option<usize>,
        search: &mut Search<'_>,
    ) -> Lookup<'a> {
        for scope in code.source.enclosing(offset) {
            let is_past_name = offset >= scope.span.end;
            let mut lookup = match (scope.kind, at) {
                (Kind::Namespace, _) if is_past_name => {
                    search.namespace.get_or_insert_with(|| full_name(&code.source.site(scope)));
                    break;
                }
                (Kind::Namespace, _) => continue,
                (Kind::Macro, Some(at)) => Lookup::of(code.macro_parameter(at, scope)),
                (Kind::Function, Some(at)) => code.local(at, search.want, scope),
                _ if is_record(scope.kind) && code.is_cpp() => {
                    self.in_record(code, offset, scope, search)
                }
                _ => Lookup::default(),
            };
            if code.is_cpp() && lookup.entities.is_empty() {
                lookup = Lookup::of(self.template_parameter(code, search.name, scope));
            }
            if code.is_cpp() && is_past_name {
                lookup = lookup.or_else(|| self.in_parent(code, scope, search).unwrap_or_default());
            }
            if !lookup.entities.is_empty() {
                return lookup;
            }
        }
        Lookup::default()
    }

    fn in_record(
        &self,
        code: &Code<'a>,
        offset: u32,
        record: &Definition,
        search: &Search<'_>,
    ) -> Lookup<'a> {
        let instance = code.instance_of(record);
        let body = code.token(code.body_of(record.span));
        if body.tag == Tag::OpenBrace && offset < body.start {
            // The list of its bases can name it, but cannot see its members.
            let is_named = *instance.site.name == *search.name && search.want.accepts(record.kind);
            return Lookup::of(is_named.then(|| Entity::from(instance)));
        }
        self.member(&Type::instance(instance), search.name, search.want)
    }

    /// Continues the search in the scope that the qualifier of `definition` names.
    fn in_parent(
        &self,
        code: &Code<'a>,
        definition: &Definition,
        search: &mut Search<'_>,
    ) -> Option<Lookup<'a>> {
        match self.named_parent(code, definition)? {
            Parent::Record(record) => {
                let code = self.code_in(&record)?;
                let inside = record.site.extent.end.saturating_sub(1);
                Some(self.recurse(|| self.in_scopes(&code, inside, None, search)))
            }
            Parent::Namespace(site) => {
                search.namespace.get_or_insert_with(|| full_name(&site));
                None
            }
        }
    }

    fn named_parent(&self, code: &Code<'a>, definition: &Definition) -> Option<Parent<'a>> {
        let qualifier = code.qualifier_of(code.token_at(definition.span.start)?)?;
        let site = self.lookup(code, qualifier, Want::Scope).entities.first()?.site.clone();
        if site.kind == Kind::Namespace {
            return Some(Parent::Namespace(site));
        }
        Some(Parent::Record(self.type_named(code, qualifier)?.record()?.clone()))
    }

    /// The record whose method or body contains `offset`.
    pub(super) fn record_around(&self, code: &Code<'a>, offset: u32) -> Option<Rc<Instance<'a>>> {
        code.source.enclosing(offset).find_map(|scope| match self.named_parent(code, scope) {
            _ if is_record(scope.kind) => Some(code.instance_of(scope)),
            Some(Parent::Record(record)) => Some(record),
            _ => None,
        })
    }

    /// The type of `this` at the token `at`.
    pub(super) fn this_type(&self, code: &Code<'a>, at: usize) -> Option<Type<'a>> {
        let offset = code.offset(at);
        let method = code.source.enclosing(offset).find(|scope| scope.kind == Kind::Function);
        let is_const = method.is_some_and(|method| code.is_const_method(method.signature));
        let record = Type::instance(self.record_around(code, offset)?);
        Some(record.const_if(is_const).with_pointers(1))
    }

    /// The first `count` of a constructor's `: count(count)`, which is a member.
    pub(super) fn initialised_member(&self, code: &Code<'a>, at: usize) -> Lookup<'a> {
        if matches!(code.tag_before(at), Tag::Colon | Tag::Comma)
            && matches!(code.tag(at + 1), Tag::OpenParen | Tag::OpenBrace)
            && let Some(scope) = code.source.enclosing(code.offset(at)).next()
            && let (Kind::Function, Some(signature)) = (scope.kind, scope.signature)
            && code.level(code.index_at(signature.end)..at + 1).last() == Some(at)
            && let Some(this) = self.this_type(code, at)
        {
            return self.member(&this.pointee(), code.word(at), Want::Any);
        }
        Lookup::default()
    }
}
