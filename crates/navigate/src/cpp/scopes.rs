//! Unqualified names: looked for from the innermost scope outwards.

use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind, Span};

use super::code::Code;
use super::meaning::{Found, Meaning, Want};
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::is_record;
use crate::resolver::Resolver;
use crate::source::Site;

/// What the qualifier of a definition's name stands for.
enum Home<'a> {
    Record(Rc<Instance<'a>>),
    Namespace(Site),
}

/// The qualified name of a namespace.
pub(super) fn full_name(namespace: &Site) -> String {
    let own = String::from_utf8_lossy(&namespace.name);
    namespace.qualifiers().chain([&*own]).collect::<Vec<_>>().join("::")
}

impl<'a> Code<'a> {
    /// The `{` of a record or a function in this code, or whatever ends its head.
    pub fn body_of(&self, name: Span) -> usize {
        self.seek(self.index_at(name.start), |tag| matches!(tag, Tag::OpenBrace | Tag::Semicolon))
    }

    /// `record`, with the arguments that this code is read under.
    fn instance_of(&self, record: &Definition) -> Rc<Instance<'a>> {
        let place = (self.source.file, record.span.start);
        let bound =
            self.bindings.iter().flat_map(Instance::chain).find(|own| own.site.place() == place);
        bound.cloned().unwrap_or_else(|| {
            Instance::new(self.source.site(record), Vec::new(), self.bindings.clone())
        })
    }

    /// Whether `const` follows the parameters of `function`.
    pub fn is_const_method(&self, signature: Option<Span>) -> bool {
        signature.is_some_and(|own| self.word(self.index_at(own.end)) == b"const")
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn unqualified(&self, code: &Code<'a>, at: usize, want: Want) -> Meaning<'a> {
        let name = code.word(at);
        let offset = code.token(at).start;
        let mut namespace = None;
        let found = self.in_scopes(code, offset, (Some(at), name), want, &mut namespace);
        let this =
            found.found.first().filter(|own| own.owner.is_some() && !own.site.kind.is_local());
        let receiver = this.and_then(|_| self.this_type(code, at)).map(Type::pointee);
        Meaning { receiver, ..found }
            .or_else(|| {
                if want == Want::Scope { Meaning::default() } else { self.stray_local(code, at) }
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
    ) -> Meaning<'a> {
        for scope in code.source.enclosing(offset) {
            let is_past_name = offset >= scope.span.end;
            let mut found = match (scope.kind, at) {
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
                _ => Meaning::default(),
            };
            if code.is_cpp() {
                found = found.or_else(|| self.template_parameter(code, name, scope));
            }
            if found.found.is_empty() && is_past_name && code.is_cpp() {
                match self.home(code, scope) {
                    Some(Home::Record(record)) => {
                        found = self.in_home(&record, name, want, namespace)
                    }
                    Some(Home::Namespace(site)) => drop(namespace.get_or_insert(full_name(&site))),
                    None => {}
                }
            }
            if !found.found.is_empty() {
                return found;
            }
        }
        Meaning::default()
    }

    fn in_record(
        &self,
        code: &Code<'a>,
        offset: u32,
        name: &[u8],
        want: Want,
        record: &Definition,
    ) -> Meaning<'a> {
        let instance = code.instance_of(record);
        let body = code.token(code.body_of(record.span));
        if body.tag == Tag::OpenBrace && offset < body.start {
            // Its bases can name it, but cannot see into it.
            let value = Some(Argument::Known(Type::of(Shape::Record(instance.clone()))));
            let is_own = *instance.site.name == *name && want.accepts(record.kind);
            let own = Found { site: instance.site.clone(), owner: None, value };
            return Meaning::of(is_own.then_some(own).into_iter().collect());
        }
        self.member(&Type::of(Shape::Record(instance)), name, want)
    }

    /// Goes on looking from within the record that a definition's qualifier names.
    fn in_home(
        &self,
        record: &Rc<Instance<'a>>,
        name: &[u8],
        want: Want,
        namespace: &mut Option<String>,
    ) -> Meaning<'a> {
        let Some(code) = self.code_of(&record.site, Some(record.clone())) else {
            return Meaning::default();
        };
        let inside = record.site.extent.end.saturating_sub(1);
        self.deeper(|| self.in_scopes(&code, inside, (None, name), want, namespace))
    }

    fn home(&self, code: &Code<'a>, definition: &Definition) -> Option<Home<'a>> {
        let name = code.index_at(definition.span.start);
        (code.token(name).start == definition.span.start).then_some(())?;
        let qualifier = code.qualifier_of(name)?;
        let site = &self.meaning(code, qualifier, Want::Scope).found.first()?.site.clone();
        if site.kind == Kind::Namespace {
            return Some(Home::Namespace(site.clone()));
        }
        Some(Home::Record(self.type_named(code, qualifier)?.record()?.clone()))
    }

    /// The record whose method or body holds `offset`.
    pub(super) fn record_around(&self, code: &Code<'a>, offset: u32) -> Option<Rc<Instance<'a>>> {
        code.source.enclosing(offset).find_map(|scope| match self.home(code, scope) {
            _ if is_record(scope.kind) => Some(code.instance_of(scope)),
            Some(Home::Record(record)) => Some(record),
            _ => None,
        })
    }

    /// The type of `this` at the token `at`.
    pub(super) fn this_type(&self, code: &Code<'a>, at: usize) -> Option<Type<'a>> {
        let offset = code.token(at).start;
        let method = code.source.enclosing(offset).find(|own| own.kind == Kind::Function);
        let is_const = method.is_some_and(|own| code.is_const_method(own.signature));
        let record = Type::of(Shape::Record(self.record_around(code, offset)?));
        Some(record.const_if(is_const).with_pointers(1))
    }

    /// The `count` of a constructor's `: count(count)`, which is no argument.
    pub(super) fn initialised_member(&self, code: &Code<'a>, at: usize) -> Meaning<'a> {
        let offset = code.token(at).start;
        let is_listed = matches!(code.tag_before(at), Tag::Colon | Tag::Comma)
            && matches!(code.tag(at + 1), Tag::OpenParen | Tag::OpenBrace);
        let function = is_listed.then(|| code.source.enclosing(offset).next()).flatten();
        let head = function.filter(|own| own.kind == Kind::Function).and_then(|own| own.signature);
        let is_in_head = |own: &Span| code.level(code.index_at(own.end)..at + 1).last() == Some(at);
        match head.filter(is_in_head).and_then(|_| self.this_type(code, at)) {
            Some(this) => self.member(&this.pointee(), code.word(at), Want::Any),
            None => Meaning::default(),
        }
    }
}
