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
        let source = is_record(site.kind).then(|| self.cache.source_near(site.file, site.extent));
        source.flatten().is_some_and(|source| {
            let after_name = source.text().get(site.span.end as usize..).unwrap_or_default();
            after_name.trim_ascii_start().starts_with(b"<")
        })
    }

    /// Whether other files may specialise the template of `record`.
    pub(super) fn may_be_specialised_elsewhere(&self, record: &Instance<'a>) -> bool {
        let file = record.site.file;
        let name = &record.site.name;
        !record.arguments.is_empty()
            && self.cache.candidates(name, Mention::Shared).iter().any(|candidate| {
                let is_special = |site: &Site| self.is_specialisation(site);
                candidate.defines
                    && candidate.file != file
                    && self.cache.sites(candidate, name).iter().any(is_special)
            })
    }

    /// What `record` may be: the specialisation that applies, or else itself and those that might.
    pub(super) fn instantiations(&self, record: &Rc<Instance<'a>>) -> Vec<Rc<Instance<'a>>> {
        let mut instantiations = vec![record.clone()];
        let has_rivals = !record.arguments.is_empty() && !self.is_specialisation(&record.site);
        let Some(code) = has_rivals.then(|| self.code_of(&record.site, None)).flatten() else {
            return instantiations;
        };
        for definition in
            code.source.named(&record.site.name).filter(|definition| is_record(definition.kind))
        {
            let site = code.source.site(definition);
            if site.container != record.site.container || !self.is_specialisation(&site) {
                continue;
            }
            let (applies, arguments) = self.matching(&code, definition, record);
            let special = Instance::new(site, arguments, record.outer.clone());
            match applies {
                Applies::Yes => return vec![special],
                Applies::Perhaps => instantiations.push(special),
                Applies::No => {}
            }
        }
        instantiations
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
            let given_type =
                || self.argument(given?).filter(|given| given.is_known() && !given.is_guess);
            let is_it = |(word, _): &(Option<usize>, _)| {
                word.is_some_and(|word| code.word(word) == code.word(pattern.start))
            };
            let stars = pattern.len().saturating_sub(1);
            let is_simple = pattern.clone().skip(1).all(|at| code.tag(at) == Tag::Star);
            let matches = match parameters.iter().position(is_it).filter(|_| is_simple) {
                Some(parameter) if stars == 0 => {
                    arguments[parameter] = given.unwrap_or(&arguments[parameter]).clone();
                    Applies::Yes
                }
                Some(parameter) => given_type().map_or(Applies::Perhaps, |given| {
                    let Some(pointers) = usize::from(given.pointers).checked_sub(stars) else {
                        return Applies::No;
                    };
                    arguments[parameter] = Argument::Known(given.pointee().with_pointers(pointers));
                    Applies::Yes
                }),
                None if given.is_none() => self.matches_default(code, pattern, record, index),
                None => self.matches_type(code, pattern, given_type()),
            };
            applies = applies.min(matches);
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
            (Shape::Record(record), Shape::Record(other)) => record.site == other.site,
            (Shape::Builtin(name), Shape::Builtin(other)) => name == other,
            (Shape::External(external), Shape::External(other)) => external.name == other.name,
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
        let first =
            || self.argument(record.arguments.first()?).filter(|argument| !argument.is_guess);
        let is_scalar = |argument: Type<'a>| {
            argument.pointers > 0
                || matches!(argument.shape, Shape::Builtin(_))
                || argument.record().is_some_and(|record| record.site.kind == Kind::Enum)
        };
        match code.word(pattern.start) {
            _ if !asks_trivial || !first().is_some_and(is_scalar) => Applies::Perhaps,
            b"true" => Applies::Yes,
            b"false" => Applies::No,
            _ => Applies::Perhaps,
        }
    }
}
