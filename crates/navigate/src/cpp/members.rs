//! The members of records, their own and those of their bases.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_syntax::c_family::{self, Tag};
use srcdex_syntax::{Definition, Kind, Span};

use super::code::Code;
use super::meaning::{Found, Meaning, Want};
use super::namespaces::is_scoped;
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::is_record;
use crate::resolver::Resolver;
use crate::source::{Site, holds};

/// How deep in a type's template arguments a member is looked for, when the type itself lacks it.
const DEEPEST_ARGUMENT: usize = 3;

impl<'a> Resolver<'a> {
    /// `name` in the type `owner` or its bases.
    pub(super) fn member(&self, owner: &Type<'a>, name: &[u8], want: Want) -> Meaning<'a> {
        let Some(record) = owner.record() else { return Meaning::default() };
        self.deeper(|| {
            if *record.site.name == *name && c_family::is_cpp(record.site.language) {
                let value = Some(Argument::Known(Type::of(owner.shape.clone())));
                return Meaning::sure(Found { site: record.site.clone(), owner: None, value });
            }
            let readings = self.readings(record);
            let mut meanings = readings.iter().map(|own| self.member_of_record(own, name, want));
            let mut all = meanings.next().unwrap_or_default();
            for other in meanings {
                let is_new = |new: &&Found<'a>| all.found.iter().all(|own| own.site != new.site);
                let new: Vec<_> = other.found.iter().filter(is_new).cloned().collect();
                if !new.is_empty() {
                    // No choice among overloads settles which template is meant.
                    all = Meaning::of([all.found, new].concat()).guessed_if(true);
                }
            }
            all
        })
        .guessed_if(owner.is_guess)
    }

    fn member_of_record(&self, record: &Rc<Instance<'a>>, name: &[u8], want: Want) -> Meaning<'a> {
        let Some(code) = self.code_of(&record.site, Some(record.clone())) else {
            return Meaning::default();
        };
        let mut found = self.own_members(&code, record, name, want);
        let inherits = || {
            let declaration = [b"::", name, b";"].concat();
            code.source.slice(record.site.extent).contains_str(declaration)
        };
        // `using Base::name;` adds the base's overloads to its own.
        if found.is_empty() || found[0].site.is_function() && inherits() {
            let bases = self.bases(record);
            let mut inherited = bases.iter().map(|base| self.member(base, name, want));
            let inherited = inherited.find(|own| !own.found.is_empty()).unwrap_or_default();
            if found.is_empty() {
                let listed = || self.listed_by_include(&code, &record.site, name);
                return if want == Want::Scope { inherited } else { inherited.or_else(listed) };
            }
            found.extend(inherited.found);
        }
        Meaning::of(found)
    }

    fn own_members(
        &self,
        code: &Code<'a>,
        record: &Rc<Instance<'a>>,
        name: &[u8],
        want: Want,
    ) -> Vec<Found<'a>> {
        let source = &code.source;
        let site = &record.site;
        let body = Span { start: site.span.end, end: site.extent.end };
        let is_member = |own: &&Definition| {
            let mut parent = source.parent(own);
            if let Some(enumeration) =
                parent.filter(|own| own.kind == Kind::Enum && own.span != site.span)
            {
                if is_scoped(source, enumeration) {
                    return false;
                }
                parent = source.parent(enumeration);
            }
            // A record without a name is no parent to the analysis.
            let is_direct = parent
                .is_none_or(|own| own.span.start <= site.span.start || own.kind == Kind::Typedef);
            is_direct && want.accepts(own.kind) && !own.kind.is_local() && own.kind != Kind::Macro
        };
        let within = source.named(name).filter(|own| holds(body, own.span.start));
        let mut members: Vec<&Definition> = within.filter(is_member).collect();
        members.reverse();
        if members.len() > 1 && members[0].kind == Kind::Member {
            // The others are in records without a name.
            let open = Some(code.body_of(site.span));
            let is_direct =
                |own: &&Definition| code.opener_around(code.index_at(own.span.start)) == open;
            if members.iter().any(is_direct) {
                members.retain(is_direct);
            }
        }
        let sites = self.prefer_primary(members.into_iter().map(|own| source.site(own)).collect());
        let found =
            sites.into_iter().map(|site| Found { site, owner: Some(record.clone()), value: None });
        let found: Vec<_> = found.collect();
        if found.is_empty() && want != Want::Scope && code.is_cpp() {
            return self.declared_by_macro(code, record, name);
        }
        found
    }

    /// The direct bases of a record.
    pub(super) fn bases(&self, record: &Rc<Instance<'a>>) -> Rc<[Type<'a>]> {
        let key = record.is_plain().then(|| record.site.place());
        self.remembered(&self.cpp.bases, key, || {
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
                |base: &Type<'a>| base.record().is_none_or(|own| own.site != record.site);
            starts.filter_map(base).filter(is_other).collect()
        })
    }

    /// How many steps lead from `record` up to the record at `place`.
    pub(super) fn steps_up(&self, record: &Rc<Instance<'a>>, base: &Site) -> Option<usize> {
        if record.site == *base {
            return Some(0);
        }
        self.deeper(|| {
            let bases = self.bases(record);
            bases
                .iter()
                .filter_map(|own| self.steps_up(own.record()?, base))
                .min()
                .map(|steps| steps + 1)
        })
    }

    /// The type itself if it is foreign, or else its first foreign base.
    pub(super) fn foreign_part(&self, of: &Type<'a>) -> Option<Type<'a>> {
        match &of.shape {
            Shape::Foreign(_) => Some(of.clone()),
            Shape::Record(record) => self.deeper(|| {
                let part = self.bases(record).iter().find_map(|base| self.foreign_part(base))?;
                Some(part.const_if(of.is_const).guessed_if(of.is_guess))
            }),
            _ => None,
        }
    }

    /// `name` after `.` or `->`, where `value` is what those lead to.
    pub(super) fn member_of_value(&self, value: &Type<'a>, name: &[u8], want: Want) -> Meaning<'a> {
        let want = if want == Want::Scope { want } else { Want::Any };
        let mut found = self.member(value, name, want);
        if !found.found.is_empty() {
            found.found.sort_by_key(|own| is_record(own.site.kind));
            return found;
        }
        match self.foreign_part(value).filter(|own| !own.is_guess) {
            Some(foreign) => Meaning { receiver: Some(foreign), ..found },
            None => self.member_of_argument(value, name, DEEPEST_ARGUMENT).guessed_if(true),
        }
    }

    /// A wrapper that was not seen through most likely leads to one of its arguments.
    fn member_of_argument(&self, value: &Type<'a>, name: &[u8], depth: usize) -> Meaning<'a> {
        let arguments =
            (0..value.arguments().len()).filter_map(|index| self.argument_at(value, index));
        let mut found = arguments.map(|own| {
            let direct =
                Meaning { receiver: Some(own.clone()), ..self.member(&own, name, Want::Any) };
            direct.or_else(|| {
                if depth > 1 {
                    self.member_of_argument(&own, name, depth - 1)
                } else {
                    Meaning::default()
                }
            })
        });
        found.find(|own| !own.found.is_empty()).unwrap_or_default()
    }
}
