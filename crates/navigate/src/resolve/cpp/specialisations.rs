//! Choosing between a template and the specialisations of it in its file.

use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_search::Mention;
use srcdex_syntax::Definition;
use srcdex_syntax::c_family::Tag;

use super::CppResolver;
use super::code::Code;
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::is_record;
use crate::occurrence::Occurrence;
use crate::site::{Site, SiteData};

/// Whether a specialisation matches some arguments, in ascending order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Applies {
    No,
    Perhaps,
    Yes,
}

impl<'a> CppResolver<'a> {
    /// Whether `site` is a record whose name has template arguments.
    pub(super) fn is_specialisation(&self, site: &Site) -> bool {
        let source = is_record(site.kind).then(|| self.cache.source_of(site)).flatten();
        source.is_some_and(|source| Occurrence::new(&source, site.span).after().starts_with(b"<"))
    }

    /// Whether another file specialises a template with the name of `record`.
    pub(super) fn is_specialised_elsewhere(&self, record: &Instance<'a>) -> bool {
        let SiteData { name, file, .. } = &*record.site;
        if record.arguments.is_empty() {
            return false;
        }
        let candidates = self.cache.candidates(name, Mention::Shared);
        let others = candidates.iter().filter(|other| other.defines && other.file != *file);
        let mut sites = others.flat_map(|other| self.cache.sites(other, name).to_vec());
        sites.any(|site| self.is_specialisation(&site))
    }

    /// What `record` may be: the specialisation that applies, or else itself and those that might.
    pub(super) fn instantiations(&self, record: &Rc<Instance<'a>>) -> Vec<Rc<Instance<'a>>> {
        let mut instantiations = vec![record.clone()];
        let is_primary = !record.arguments.is_empty() && !self.is_specialisation(&record.site);
        let Some(code) = is_primary.then(|| self.code_of(&record.site, None)).flatten() else {
            return instantiations;
        };
        for definition in code.source.named(&record.site.name) {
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

    /// Whether `special` matches the arguments of `record`, and the arguments that it then has.
    fn matching(
        &self,
        code: &Code<'a>,
        special: &Definition,
        record: &Instance<'a>,
    ) -> (Applies, Vec<Argument<'a>>) {
        let parameters = code.template_parameters(special.extent.start).pop().unwrap_or_default();
        let mut arguments = vec![Argument::Known(Type::of(Shape::Parameter)); parameters.len()];
        let mut applies = Applies::Yes;
        let patterns = code.items(code.index_at(special.span.end));
        for (index, pattern) in patterns.into_iter().enumerate() {
            let given = record.arguments.get(index);
            let given_type =
                || self.argument(given?).filter(|given| given.is_known() && !given.is_guess);
            let stars = pattern.len().saturating_sub(1);
            let is_simple = pattern.clone().skip(1).all(|at| code.tag(at) == Tag::Star);
            let parameter = code.position_of(code.word(pattern.start), &parameters);
            applies = applies.min(match parameter.filter(|_| is_simple) {
                Some(parameter) if stars == 0 => {
                    arguments[parameter] = given.unwrap_or(&arguments[parameter]).clone();
                    Applies::Yes
                }
                Some(parameter) => match given_type() {
                    None => Applies::Perhaps,
                    Some(given) if usize::from(given.pointers) < stars => Applies::No,
                    Some(given) => {
                        let pointers = usize::from(given.pointers) - stars;
                        arguments[parameter] =
                            Argument::Known(given.pointee().with_pointers(pointers));
                        Applies::Yes
                    }
                },
                None if given.is_none() => self.matches_default(code, pattern.start, record, index),
                None => self.matches_type(code, pattern, given_type()),
            });
        }
        (applies, arguments)
    }

    fn matches_type(
        &self,
        code: &Code<'a>,
        pattern: Range<usize>,
        given: Option<Type<'a>>,
    ) -> Applies {
        let bare_tags = [Tag::Word, Tag::Type, Tag::Scope, Tag::Star];
        let is_bare = pattern.clone().all(|at| bare_tags.contains(&code.tag(at)));
        let Some((given, wanted)) = given.zip(self.parse_type(code, pattern)) else {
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

    /// Whether the word at `pattern` matches the default argument at `index`. Only the standard's
    /// `is_trivial...` traits are evaluated: they hold for numbers, enums and pointers.
    fn matches_default(
        &self,
        code: &Code<'a>,
        pattern: usize,
        record: &Instance<'a>,
        index: usize,
    ) -> Applies {
        let parameters = code.template_parameters(record.site.extent.start).pop();
        let asks_trivial = parameters.unwrap_or_default().get(index).is_some_and(|parameter| {
            let text = code.source.slice(code.span(parameter.tokens.clone()));
            text.contains_str("std::is_trivial") && !text.contains(&b'!')
        });
        let first = || self.argument(record.arguments.first()?).filter(|first| !first.is_guess);
        let is_scalar = |first: Type<'a>| {
            first.pointers > 0 || matches!(first.shape, Shape::Builtin(_)) || first.is_enum()
        };
        match code.word(pattern) {
            _ if !asks_trivial || !first().is_some_and(is_scalar) => Applies::Perhaps,
            b"true" => Applies::Yes,
            b"false" => Applies::No,
            _ => Applies::Perhaps,
        }
    }
}
