//! Unqualified names: looked for from the innermost scope outwards.

use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind, Span};

use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::is_record;
use crate::resolver::Resolver;
use crate::source::Site;

/// What the qualifier of a definition's name stands for.
enum Parent<'a> {
    Record(Rc<Instance<'a>>),
    Namespace(Site),
}

/// The qualified name of a namespace.
pub(super) fn full_name(namespace: &Site) -> String {
    let name = String::from_utf8_lossy(&namespace.name);
    namespace.qualifiers().chain([&*name]).collect::<Vec<_>>().join("::")
}

impl<'a> Code<'a> {
    /// The `{` of a record or a function in this code, or whatever ends its head.
    pub fn body_of(&self, name: Span) -> usize {
        self.seek(self.index_at(name.start), |tag| matches!(tag, Tag::OpenBrace | Tag::Semicolon))
    }

    /// `record`, with the arguments that this code is read under.
    fn instance_of(&self, record: &Definition) -> Rc<Instance<'a>> {
        let place = (self.source.file, record.span.start);
        let bound = self
            .bindings
            .iter()
            .flat_map(Instance::chain)
            .find(|instance| instance.site.key() == place);
        bound.cloned().unwrap_or_else(|| {
            Instance::new(self.source.site(record), Vec::new(), self.bindings.clone())
        })
    }

    /// Whether `const` follows the parameters of `function`.
    pub fn is_const_method(&self, signature: Option<Span>) -> bool {
        signature.is_some_and(|span| self.word(self.index_at(span.end)) == b"const")
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn unqualified(&self, code: &Code<'a>, at: usize, want: Want) -> Lookup<'a> {
        let name = code.word(at);
        let offset = code.token(at).start;
        let mut namespace = None;
        let lookup = self.in_scopes(code, offset, (Some(at), name), want, &mut namespace);
        let this = lookup
            .entities
            .first()
            .filter(|entity| entity.owner.is_some() && !entity.site.kind.is_local());
        let receiver = this.and_then(|_| self.this_type(code, at)).map(Type::pointee);
        Lookup { receiver, ..lookup }
            .or_else(|| {
                if want == Want::Scope { Lookup::default() } else { self.orphan_local(code, at) }
            })
            .or_else(|| self.in_open_namespaces(code, at, want, &namespace.unwrap_or_default()))
    }

    /// Looks for `name` in the functions, templates and records around `offset`, and tells the
    /// namespace that they are in. `at` is its token, if it is in this code.
    fn in_scopes(
        &self,
        code: &Code<'a>,
        offset: u32,
        (at, name): (Option<usize>, &[u8]),
        want: Want,
        namespace: &mut Option<String>,
    ) -> Lookup<'a> {
        for scope in code.source.enclosing(offset) {
            let is_past_name = offset >= scope.span.end;
            let mut lookup = match (scope.kind, at) {
                (Kind::Namespace, _) if is_past_name => {
                    namespace.get_or_insert_with(|| full_name(&code.source.site(scope)));
                    break;
                }
                (Kind::Namespace, _) => continue,
                (Kind::Macro, Some(at)) => self.macro_parameter(code, at, scope),
                (Kind::Function, Some(at)) => self.local(code, at, want, scope),
                (kind, _) if is_record(kind) && code.is_cpp() => {
                    self.in_record(code, offset, name, want, scope)
                }
                _ => Lookup::default(),
            };
            if code.is_cpp() {
                lookup = lookup.or_else(|| self.template_parameter(code, name, scope));
            }
            if lookup.entities.is_empty() && is_past_name && code.is_cpp() {
                match self.named_parent(code, scope) {
                    Some(Parent::Record(record)) => {
                        lookup = self.in_parent_record(&record, name, want, namespace)
                    }
                    Some(Parent::Namespace(site)) => {
                        namespace.get_or_insert(full_name(&site));
                    }
                    None => {}
                }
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
        name: &[u8],
        want: Want,
        record: &Definition,
    ) -> Lookup<'a> {
        let instance = code.instance_of(record);
        let body = code.token(code.body_of(record.span));
        if body.tag == Tag::OpenBrace && offset < body.start {
            // Its bases can name it, but cannot see into it.
            let value = Some(Argument::Known(Type::of(Shape::Record(instance.clone()))));
            let is_own = *instance.site.name == *name && want.accepts(record.kind);
            let entity = Entity { site: instance.site.clone(), owner: None, value };
            return Lookup::of(is_own.then_some(entity).into_iter().collect());
        }
        self.member(&Type::of(Shape::Record(instance)), name, want)
    }

    /// Goes on looking from within the record that a definition's qualifier names.
    fn in_parent_record(
        &self,
        record: &Rc<Instance<'a>>,
        name: &[u8],
        want: Want,
        namespace: &mut Option<String>,
    ) -> Lookup<'a> {
        let Some(code) = self.code_of(&record.site, Some(record.clone())) else {
            return Lookup::default();
        };
        let inside = record.site.extent.end.saturating_sub(1);
        self.recurse(|| self.in_scopes(&code, inside, (None, name), want, namespace))
    }

    fn named_parent(&self, code: &Code<'a>, definition: &Definition) -> Option<Parent<'a>> {
        let name = code.index_at(definition.span.start);
        (code.token(name).start == definition.span.start).then_some(())?;
        let qualifier = code.qualifier_of(name)?;
        let site = &self.lookup(code, qualifier, Want::Scope).entities.first()?.site.clone();
        if site.kind == Kind::Namespace {
            return Some(Parent::Namespace(site.clone()));
        }
        Some(Parent::Record(self.type_named(code, qualifier)?.record()?.clone()))
    }

    /// The record whose method or body holds `offset`.
    pub(super) fn record_around(&self, code: &Code<'a>, offset: u32) -> Option<Rc<Instance<'a>>> {
        code.source.enclosing(offset).find_map(|scope| match self.named_parent(code, scope) {
            _ if is_record(scope.kind) => Some(code.instance_of(scope)),
            Some(Parent::Record(record)) => Some(record),
            _ => None,
        })
    }

    /// The type of `this` at the token `at`.
    pub(super) fn this_type(&self, code: &Code<'a>, at: usize) -> Option<Type<'a>> {
        let offset = code.token(at).start;
        let method = code.source.enclosing(offset).find(|scope| scope.kind == Kind::Function);
        let is_const = method.is_some_and(|method| code.is_const_method(method.signature));
        let record = Type::of(Shape::Record(self.record_around(code, offset)?));
        Some(record.const_if(is_const).with_pointers(1))
    }

    /// The `count` of a constructor's `: count(count)`, which is no argument.
    pub(super) fn initialised_member(&self, code: &Code<'a>, at: usize) -> Lookup<'a> {
        let offset = code.token(at).start;
        let is_listed = matches!(code.tag_before(at), Tag::Colon | Tag::Comma)
            && matches!(code.tag(at + 1), Tag::OpenParen | Tag::OpenBrace);
        let function = is_listed.then(|| code.source.enclosing(offset).next()).flatten();
        let head = function
            .filter(|scope| scope.kind == Kind::Function)
            .and_then(|function| function.signature);
        let is_in_head =
            |signature: &Span| code.level(code.index_at(signature.end)..at + 1).last() == Some(at);
        match head.filter(is_in_head).and_then(|_| self.this_type(code, at)) {
            Some(this) => self.member(&this.pointee(), code.word(at), Want::Any),
            None => Lookup::default(),
        }
    }
}
