//! The members of records, their own and those of their bases.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_syntax::c_family::{self, Tag};
use srcdex_syntax::{Definition, Kind, Span};

use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::namespaces::is_scoped;
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::is_record;
use crate::resolver::Resolver;
use crate::source::{Site, contains};

/// How deep in a type's template arguments a member is looked for, when the type itself lacks it.
const MAX_ARGUMENT_DEPTH: usize = 3;

impl<'a> Resolver<'a> {
    /// `name` in the type `owner` or its bases.
    pub(super) fn member(&self, owner: &Type<'a>, name: &[u8], want: Want) -> Lookup<'a> {
        let Some(record) = owner.record() else { return Lookup::default() };
        self.recurse(|| {
            if *record.site.name == *name && c_family::is_cpp(record.site.language) {
                let value = Some(Argument::Known(Type::of(owner.shape.clone())));
                return Lookup::certain(Entity { site: record.site.clone(), owner: None, value });
            }
            let instantiations = self.instantiations(record);
            let mut lookups =
                instantiations.iter().map(|record| self.member_of_record(record, name, want));
            let mut merged = lookups.next().unwrap_or_default();
            for other in lookups {
                let is_new = |new: &&Entity<'a>| {
                    merged.entities.iter().all(|entity| entity.site != new.site)
                };
                let new: Vec<_> = other.entities.iter().filter(is_new).cloned().collect();
                if !new.is_empty() {
                    // No choice among overloads settles which template is meant.
                    merged = Lookup::of([merged.entities, new].concat()).guessed_if(true);
                }
            }
            merged
        })
        .guessed_if(owner.is_guess)
    }

    fn member_of_record(&self, record: &Rc<Instance<'a>>, name: &[u8], want: Want) -> Lookup<'a> {
        let Some(code) = self.code_of(&record.site, Some(record.clone())) else {
            return Lookup::default();
        };
        let mut members = self.own_members(&code, record, name, want);
        let inherits = || {
            let declaration = [b"::", name, b";"].concat();
            code.source.slice(record.site.extent).contains_str(declaration)
        };
        // `using Base::name;` adds the base's overloads to its own.
        if members.is_empty() || members[0].site.is_function() && inherits() {
            let bases = self.bases(record);
            let mut inherited = bases.iter().map(|base| self.member(base, name, want));
            let inherited =
                inherited.find(|lookup| !lookup.entities.is_empty()).unwrap_or_default();
            if members.is_empty() {
                let listed = || self.listed_by_include(&code, &record.site, name);
                return if want == Want::Scope { inherited } else { inherited.or_else(listed) };
            }
            members.extend(inherited.entities);
        }
        Lookup::of(members)
    }

    fn own_members(
        &self,
        code: &Code<'a>,
        record: &Rc<Instance<'a>>,
        name: &[u8],
        want: Want,
    ) -> Vec<Entity<'a>> {
        let source = &code.source;
        let site = &record.site;
        let body = Span { start: site.span.end, end: site.extent.end };
        let is_member = |definition: &&Definition| {
            let mut parent = source.parent(definition);
            if let Some(enumeration) =
                parent.filter(|parent| parent.kind == Kind::Enum && parent.span != site.span)
            {
                if is_scoped(source, enumeration) {
                    return false;
                }
                parent = source.parent(enumeration);
            }
            // A record without a name is no parent to the analysis.
            let is_direct = parent.is_none_or(|parent| {
                parent.span.start <= site.span.start || parent.kind == Kind::Typedef
            });
            is_direct
                && want.accepts(definition.kind)
                && !definition.kind.is_local()
                && definition.kind != Kind::Macro
        };
        let within = source.named(name).filter(|definition| contains(body, definition.span.start));
        let mut members: Vec<&Definition> = within.filter(is_member).collect();
        members.reverse();
        if members.len() > 1 && members[0].kind == Kind::Member {
            // The others are in records without a name.
            let open = Some(code.body_of(site.span));
            let is_direct =
                |member: &&Definition| code.opener_around(code.index_at(member.span.start)) == open;
            if members.iter().any(is_direct) {
                members.retain(is_direct);
            }
        }
        let sites =
            self.prefer_primary(members.into_iter().map(|member| source.site(member)).collect());
        let entities =
            sites.into_iter().map(|site| Entity { site, owner: Some(record.clone()), value: None });
        let entities: Vec<_> = entities.collect();
        if entities.is_empty() && want != Want::Scope && code.is_cpp() {
            return self.declared_by_macro(code, record, name);
        }
        entities
    }

    /// The direct bases of a record.
    pub(super) fn bases(&self, record: &Rc<Instance<'a>>) -> Rc<[Type<'a>]> {
        let key = record.is_plain().then(|| record.site.key());
        self.memoized(&self.cpp.bases, key, || {
            let code = self.code_of(&record.site, Some(record.clone()));
            let Some(code) = code.filter(|code| code.is_cpp() && record.site.kind != Kind::Enum)
            else {
                return Rc::default();
            };
            let head = code.index_at(record.site.span.start)..code.body_of(record.site.span);
            let starts = code
                .level(head.clone())
                .filter(|&at| matches!(code.tag(at), Tag::Colon | Tag::Comma));
            let base = |before: usize| {
                let start = code.seek(before + 1, |tag| !matches!(tag, Tag::Access | Tag::Storage));
                self.type_written(&code, start..head.end)
            };
            let is_other =
                |base: &Type<'a>| base.record().is_none_or(|other| other.site != record.site);
            starts.filter_map(base).filter(is_other).collect()
        })
    }

    /// How many steps lead from `record` up to the record at `place`.
    pub(super) fn steps_up(&self, record: &Rc<Instance<'a>>, base: &Site) -> Option<usize> {
        if record.site == *base {
            return Some(0);
        }
        self.recurse(|| {
            let bases = self.bases(record);
            bases
                .iter()
                .filter_map(|parent| self.steps_up(parent.record()?, base))
                .min()
                .map(|steps| steps + 1)
        })
    }

    /// The type itself if it is foreign, or else its first foreign base.
    pub(super) fn external_part(&self, derived: &Type<'a>) -> Option<Type<'a>> {
        match &derived.shape {
            Shape::External(_) => Some(derived.clone()),
            Shape::Record(record) => self.recurse(|| {
                let part = self.bases(record).iter().find_map(|base| self.external_part(base))?;
                Some(part.const_if(derived.is_const).guessed_if(derived.is_guess))
            }),
            _ => None,
        }
    }

    /// `name` after `.` or `->`, where `value` is what those lead to.
    pub(super) fn member_of_value(&self, value: &Type<'a>, name: &[u8], want: Want) -> Lookup<'a> {
        let want = if want == Want::Scope { want } else { Want::Any };
        let mut direct = self.member(value, name, want);
        if !direct.entities.is_empty() {
            direct.entities.sort_by_key(|entity| is_record(entity.site.kind));
            return direct;
        }
        match self.external_part(value).filter(|part| !part.is_guess) {
            Some(external) => Lookup { receiver: Some(external), ..direct },
            None => self.member_of_argument(value, name, MAX_ARGUMENT_DEPTH).guessed_if(true),
        }
    }

    /// A wrapper that was not seen through most likely leads to one of its arguments.
    fn member_of_argument(&self, value: &Type<'a>, name: &[u8], depth: usize) -> Lookup<'a> {
        let arguments =
            (0..value.arguments().len()).filter_map(|index| self.argument_at(value, index));
        let mut lookups = arguments.map(|argument| {
            let direct = Lookup {
                receiver: Some(argument.clone()),
                ..self.member(&argument, name, Want::Any)
            };
            direct.or_else(|| {
                if depth > 1 {
                    self.member_of_argument(&argument, name, depth - 1)
                } else {
                    Lookup::default()
                }
            })
        });
        lookups.find(|lookup| !lookup.entities.is_empty()).unwrap_or_default()
    }
}
