//! Choosing between a template and the specialisations of it in its file.

use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_engine::Mention;
use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind};

use super::code::Code;
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::is_record;
use crate::resolver::Resolver;
use crate::source::Site;

/// Whether a specialisation is the one for some arguments. Later is likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Applies {
    No,
    Perhaps,
    Yes,
}

impl<'a> Resolver<'a> {
    /// Whether `site` is a record whose name has arguments.
    pub(super) fn is_specialisation(&self, site: &Site) -> bool {
        let source = is_record(site.kind).then(|| self.library.source_near(site.file, site.extent));
        source.flatten().is_some_and(|own| {
            let rest = own.text().get(site.span.end as usize..).unwrap_or_default();
            rest.trim_ascii_start().starts_with(b"<")
        })
    }

    /// Whether other files may specialise the template of `record`.
    pub(super) fn may_be_specialised_elsewhere(&self, record: &Instance<'a>) -> bool {
        let file = record.site.file;
        let name = &record.site.name;
        !record.arguments.is_empty()
            && self.library.candidates(name, Mention::Shared).iter().any(|own| {
                let is_special = |site: &Site| self.is_specialisation(site);
                own.defines
                    && own.file != file
                    && self.library.sites(own, name).iter().any(is_special)
            })
    }

    /// What `record` may be: the specialisation that applies, or else itself and those that might.
    pub(super) fn readings(&self, record: &Rc<Instance<'a>>) -> Vec<Rc<Instance<'a>>> {
        let mut readings = vec![record.clone()];
        let has_rivals = !record.arguments.is_empty() && !self.is_specialisation(&record.site);
        let Some(code) = has_rivals.then(|| self.code_of(&record.site, None)).flatten() else {
            return readings;
        };
        for definition in code.source.named(&record.site.name).filter(|own| is_record(own.kind)) {
            let site = code.source.site(definition);
            if site.container != record.site.container || !self.is_specialisation(&site) {
                continue;
            }
            let (applies, arguments) = self.matching(&code, definition, record);
            let special = Instance::new(site, arguments, record.outer.clone());
            match applies {
                Applies::Yes => return vec![special],
                Applies::Perhaps => readings.push(special),
                Applies::No => {}
            }
        }
        readings
    }

    /// Whether `special` is for the arguments of `record`, and the arguments that it then has.
    fn matching(
        &self,
        code: &Code<'a>,
        special: &Definition,
        record: &Instance<'a>,
    ) -> (Applies, Vec<Argument<'a>>) {
        let parameters = code.template_parameters(special.extent.start).pop().unwrap_or_default();
        let mut arguments = vec![Argument::Known(Type::of(Shape::Parameter)); parameters.len()];
        let mut applies = Applies::Yes;
        for (index, pattern) in code.items(code.index_at(special.span.end)).into_iter().enumerate()
        {
            let given = record.arguments.get(index);
            let known = || self.argument(given?).filter(|own| own.is_known() && !own.is_guess);
            let is_it = |(own, _): &(Option<usize>, _)| {
                own.is_some_and(|own| code.word(own) == code.word(pattern.start))
            };
            let stars = pattern.len().saturating_sub(1);
            let is_simple = pattern.clone().skip(1).all(|at| code.tag(at) == Tag::Star);
            let own = match parameters.iter().position(is_it).filter(|_| is_simple) {
                Some(parameter) if stars == 0 => {
                    arguments[parameter] = given.unwrap_or(&arguments[parameter]).clone();
                    Applies::Yes
                }
                Some(parameter) => known().map_or(Applies::Perhaps, |own| {
                    let Some(pointers) = usize::from(own.pointers).checked_sub(stars) else {
                        return Applies::No;
                    };
                    arguments[parameter] = Argument::Known(own.pointee().with_pointers(pointers));
                    Applies::Yes
                }),
                None if given.is_none() => self.matches_default(code, pattern, record, index),
                None => self.matches_type(code, pattern, known()),
            };
            applies = applies.min(own);
        }
        (applies, arguments)
    }

    fn matches_type(
        &self,
        code: &Code<'a>,
        pattern: Range<usize>,
        given: Option<Type<'a>>,
    ) -> Applies {
        let is_bare = pattern
            .clone()
            .all(|at| matches!(code.tag(at), Tag::Word | Tag::Type | Tag::Scope | Tag::Star));
        let Some((given, wanted)) = given.zip(self.type_written(code, pattern)) else {
            return Applies::Perhaps;
        };
        let is_same = match (&given.shape, &wanted.shape) {
            (_, Shape::Parameter | Shape::Callable(_)) => return Applies::Perhaps,
            _ if wanted.is_guess => return Applies::Perhaps,
            (Shape::Record(own), Shape::Record(other)) => own.site == other.site,
            (Shape::Builtin(own), Shape::Builtin(other)) => own == other,
            (Shape::Foreign(own), Shape::Foreign(other)) => own.name == other.name,
            _ => false,
        };
        match is_same && given.pointers == wanted.pointers {
            false => Applies::No,
            // Built-in types are not told apart exactly.
            true if is_bare && given.record().is_some() && !given.is_const => Applies::Yes,
            true => Applies::Perhaps,
        }
    }

    /// The standard's `is_trivially_...` hold for numbers, enums and pointers.
    fn matches_default(
        &self,
        code: &Code<'a>,
        pattern: Range<usize>,
        record: &Instance<'a>,
        index: usize,
    ) -> Applies {
        let parameters =
            code.template_parameters(record.site.extent.start).pop().unwrap_or_default();
        let asks_trivial = parameters.get(index).is_some_and(|(_, tokens)| {
            let text = code.source.slice(code.span(tokens.clone()));
            text.contains_str("std::is_trivial") && !text.contains(&b'!')
        });
        let first = || self.argument(record.arguments.first()?).filter(|own| !own.is_guess);
        let is_scalar = |own: Type<'a>| {
            own.pointers > 0
                || matches!(own.shape, Shape::Builtin(_))
                || own.record().is_some_and(|own| own.site.kind == Kind::Enum)
        };
        match code.word(pattern.start) {
            _ if !asks_trivial || !first().is_some_and(is_scalar) => Applies::Perhaps,
            b"true" => Applies::Yes,
            b"false" => Applies::No,
            _ => Applies::Perhaps,
        }
    }
}
