//! The members of records, declared or inherited.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind, Span};

use super::CppResolver;
use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::namespaces::is_scoped;
use super::types::{Instance, Shape, Type};
use crate::languages::is_record;
use crate::site::Site;
use crate::text::contains;

/// How deep in a type's template arguments a member is looked for, when the type itself lacks it.
const MAX_ARGUMENT_DEPTH: usize = 3;

impl<'a> CppResolver<'a> {
    /// `name` in the type `owner` or its bases.
    pub(super) fn member(&self, owner: &Type<'a>, name: &[u8], want: Want) -> Lookup<'a> {
        let Some(record) = owner.record() else { return Lookup::default() };
        let lookup = self.recurse(|| {
            if *record.site.name == *name && record.site.is_cpp() {
                return Lookup::of([record.clone()]);
            }
            let instances = self.instantiations(record);
            let lookups = instances.iter().map(|record| self.member_of_record(record, name, want));
            let merged = lookups.reduce(|merged, mut next| {
                next.entities.retain(|new| merged.entities.iter().all(|old| old.site != new.site));
                if next.entities.is_empty() {
                    return merged;
                }
                // Overload resolution cannot settle which specialisation is meant.
                Lookup::of([merged.entities, next.entities].concat()).guessed_if(true)
            });
            merged.unwrap_or_default()
        });
        lookup.guessed_if(owner.is_guess)
    }

    fn member_of_record(&self, record: &Rc<Instance<'a>>, name: &[u8], want: Want) -> Lookup<'a> {
        let Some(code) = self.code_in(record) else { return Lookup::default() };
        let mut members = self.declared_members(&code, record, name, want);
        let inherited =
            || Lookup::first(self.bases(record).iter().map(|base| self.member(base, name, want)));
        let listed = || {
            self.listed(&code, &record.site, name)
                .or_else(|| self.member_from_macros(&code, record, name))
        };
        let Some(first) = members.first() else {
            return if want == Want::Scope { inherited() } else { inherited().or_else(listed) };
        };
        // `using Base::name;` adds the base's overloads.
        let body = code.source.slice(record.site.extent);
        if first.site.is_function() && body.contains_str([b"::", name, b";"].concat()) {
            members.extend(inherited().entities);
        }
        Lookup::of(members)
    }

    fn declared_members(
        &self,
        code: &Code<'a>,
        record: &Rc<Instance<'a>>,
        name: &[u8],
        want: Want,
    ) -> Vec<Entity<'a>> {
        let source = &code.source;
        let site = &record.site;
        let is_member = |member: &&Definition| {
            let mut parent = source.parent(member);
            if let Some(scope) =
                parent.filter(|scope| scope.kind == Kind::Enum && scope.span != site.span)
            {
                if is_scoped(source, scope) {
                    return false;
                }
                parent = source.parent(scope);
            }
            // The analysis does not count an unnamed record as a parent.
            parent.is_none_or(|scope| {
                scope.span.start <= site.span.start || scope.kind == Kind::Typedef
            }) && want.accepts(member.kind)
                && !member.kind.is_local()
                && member.kind != Kind::Macro
        };
        let body = Span { start: site.span.end, end: site.extent.end };
        let in_body = source.named(name).filter(|member| contains(body, member.span.start));
        let mut sites: Vec<_> =
            in_body.filter(is_member).map(|member| source.site(member)).collect();
        sites.reverse();
        if sites.len() > 1 && sites[0].kind == Kind::Member {
            // The others are in unnamed records.
            let open = Some(code.body_of(site.span));
            let is_direct =
                |site: &Site| code.opener_around(code.index_at(site.span.start)) == open;
            if sites.iter().any(is_direct) {
                sites.retain(is_direct);
            }
        }
        if sites.is_empty() && want != Want::Scope && code.is_cpp() {
            return self.declared_by_macro(code, record, name);
        }
        let entity = |site| Entity { site, owner: Some(record.clone()), value: None };
        self.prefer_primary(sites).into_iter().map(entity).collect()
    }

    /// The direct bases of a record.
    pub(super) fn bases(&self, record: &Rc<Instance<'a>>) -> Rc<[Type<'a>]> {
        let site = &record.site;
        self.budget.memoized(&self.memos.bases, record.is_plain().then(|| site.key()), || {
            let code = self.code_in(record).filter(|code| code.is_cpp() && site.kind != Kind::Enum);
            let Some(code) = code else { return Rc::default() };
            let body = code.body_of(site.span);
            let head = code.level(code.index_at(site.span.start)..body);
            let separators = head.filter(|&at| matches!(code.tag(at), Tag::Colon | Tag::Comma));
            let bases = separators.filter_map(|separator| {
                let is_keyword = |at: &usize| matches!(code.tag(*at), Tag::Access | Tag::Storage);
                let start = separator + 1 + (separator + 1..).take_while(is_keyword).count();
                self.parse_type(&code, start..body)
            });
            bases.filter(|base| base.record().is_none_or(|base| base.site != *site)).collect()
        })
    }

    /// How many steps of inheritance lead from `record` to `base`.
    pub(super) fn steps_up(&self, record: &Rc<Instance<'a>>, base: &Site) -> Option<usize> {
        if record.site == *base {
            return Some(0);
        }
        let through = |parent: &Type<'a>| Some(self.steps_up(parent.record()?, base)? + 1);
        self.recurse(|| self.bases(record).iter().filter_map(through).min())
    }

    /// The type itself if it is external, or else its first external base.
    pub(super) fn external_base(&self, derived: &Type<'a>) -> Option<Type<'a>> {
        match &derived.shape {
            Shape::External(_) => Some(derived.clone()),
            Shape::Record(record) => self.recurse(|| {
                let part = self.bases(record).iter().find_map(|base| self.external_base(base))?;
                Some(part.const_if(derived.is_const).guessed_if(derived.is_guess))
            }),
            _ => None,
        }
    }

    /// `name` after `.` or `->`, where `value` is the type of the receiver.
    pub(super) fn member_of_value(&self, value: &Type<'a>, name: &[u8], want: Want) -> Lookup<'a> {
        let want = if want == Want::Scope { want } else { Want::Any };
        let mut direct = self.member(value, name, want);
        if value.record().is_some_and(|record| !record.site.is_cpp()) {
            direct = direct.or_else(|| self.member_alias(value, name));
        }
        if !direct.entities.is_empty() {
            direct.entities.sort_by_key(|entity| is_record(entity.site.kind));
            return direct;
        }
        match self.external_base(value).filter(|part| !part.is_guess) {
            Some(external) => Lookup { receiver: Some(external), ..direct },
            None => self.member_of_argument(value, name, MAX_ARGUMENT_DEPTH).guessed_if(true),
        }
    }

    /// A wrapper whose member is not found most likely forwards to one of its template arguments.
    fn member_of_argument(&self, value: &Type<'a>, name: &[u8], depth: usize) -> Lookup<'a> {
        let count = if depth > 0 { value.arguments().len() } else { 0 };
        Lookup::first((0..count).filter_map(|index| self.argument_at(value, index)).map(|inner| {
            Lookup { receiver: Some(inner.clone()), ..self.member(&inner, name, Want::Any) }
                .or_else(|| self.member_of_argument(&inner, name, depth - 1))
        }))
    }
}
