//! Choosing among functions of one name, by the number and the types of a call's arguments.

use std::ops::{Range, RangeInclusive};

use srcdex_syntax::Kind;
use srcdex_syntax::c_family::{self, Tag};

use super::code::Code;
use super::lookup::{Entity, Lookup};
use super::types::{Argument, Shape, Type};
use crate::resolver::{Certainty, Resolver};
use crate::source::Site;

/// How well a value suits a parameter. Higher is better.
mod fit {
    pub const EXACT: i32 = 100;
    /// Less 2 for each step to the base.
    pub const DERIVED: i32 = 90;
    pub const DEDUCED: i32 = 95;
    pub const CONVERTED: i32 = 60;
    /// Through a constructor, if there is one.
    pub const CONSTRUCTED: i32 = 30;
    pub const UNKNOWN: i32 = 50;
    pub const IMPOSSIBLE: i32 = -1000;
}

impl Code<'_> {
    /// How many arguments a function in this code takes.
    fn arity(&self, function: &Site) -> RangeInclusive<usize> {
        let parameters = self.parameters(function);
        let has = |tag: Tag, tokens: &Range<usize>| {
            self.level(tokens.clone()).any(|at| self.tag(at) == tag)
        };
        let needed = parameters
            .iter()
            .take_while(|tokens| !has(Tag::Assign, tokens) && !has(Tag::Ellipsis, tokens));
        let is_open = parameters.iter().any(|tokens| has(Tag::Ellipsis, tokens))
            || parameters.is_empty() && !self.is_cpp();
        needed.count()..=if is_open { usize::MAX } else { parameters.len() }
    }
}

impl<'a> Resolver<'a> {
    /// Whether a function can be called with `count` arguments.
    pub(super) fn takes(&self, function: &Site, count: usize) -> bool {
        !c_family::includes(function.language)
            || self.code_of(function, None).is_none_or(|code| code.arity(function).contains(&count))
    }

    /// Orders the functions of `lookup` for the call of the name at `at`, and drops those that
    /// cannot take it.
    pub(super) fn choose_overload(
        &self,
        code: &Code<'a>,
        at: usize,
        mut lookup: Lookup<'a>,
    ) -> Lookup<'a> {
        if lookup.entities.len() < 2 || !code.is_cpp() {
            return lookup;
        }
        let Some(open) = code.call_of(at) else {
            lookup
                .entities
                .sort_by_key(|entity| entity.site.is_function() && code.tag(at + 1) == Tag::Word);
            return lookup;
        };
        let values = code.written(open, true);
        let mut viable = lookup.entities.clone();
        viable.retain(|entity| entity.site.is_function() && self.takes(&entity.site, values.len()));
        let (certainty, entities) = match viable.len() {
            0 => return lookup,
            1 => (Certainty::Certain, viable),
            _ => {
                let receiver_is_const =
                    lookup.receiver.as_ref().is_some_and(|receiver| receiver.is_const);
                let explicit = code.template_arguments(at).len();
                let mut scored: Vec<_> = (viable.into_iter())
                    .map(|function| {
                        (self.score(&function, &values, explicit, receiver_is_const), function)
                    })
                    .collect();
                scored.sort_by_key(|((score, _), _)| -score);
                let (best, is_informed) = scored[0].0;
                let second = scored[1].0.0;
                let is_informed = is_informed && scored[1].0.1;
                let is_clear = best > second
                    && (is_informed || best - second > -fit::IMPOSSIBLE / 2)
                    && best >= 0;
                let keep = if is_clear { 1 } else { scored.len() };
                let entities =
                    scored.into_iter().take(keep).map(|(_, function)| function).collect();
                (if is_clear { Certainty::Certain } else { Certainty::Ambiguous }, entities)
            }
        };
        let is_guess = lookup.is_guess();
        Lookup { entities, certainty, ..lookup }.guessed_if(is_guess)
    }

    /// How well a function suits a call, and whether every argument's type had a say in that.
    fn score(
        &self,
        function: &Entity<'a>,
        values: &[Argument<'a>],
        explicit: usize,
        on_const: bool,
    ) -> (i32, bool) {
        let site = &function.site;
        let Some(code) = self.code_of(site, function.owner.clone()) else { return (0, false) };
        let is_const = code.is_const_method(site.signature);
        let is_method = function.owner.is_some() && !self.is_static(site);
        let mut score = match (on_const, is_const) {
            (true, false) if is_method => fit::IMPOSSIBLE / 4,
            (false, true) => -1,
            _ => 0,
        };
        let templates = code.template_parameters(site.extent.start).pop();
        let is_pack = |(_, tokens): &(_, Range<usize>)| {
            tokens.clone().any(|at| code.tag(at) == Tag::Ellipsis)
        };
        score += match &templates {
            None if explicit > 0 => fit::IMPOSSIBLE,
            None => 0,
            // The types before a pack cannot be deduced either.
            Some(list) => match list.iter().position(is_pack) {
                Some(pack) if explicit > 0 && explicit < pack => fit::IMPOSSIBLE,
                Some(_) => -3,
                None if explicit > list.len() => fit::IMPOSSIBLE,
                None if explicit > 1 && list.len() - explicit < values.len() => -4,
                None => -2,
            },
        };
        let parameters = code.parameters(site);
        let mut is_informed = true;
        for (index, value) in values.iter().enumerate() {
            let parameter =
                parameters.get(index).or(parameters.last()).cloned().unwrap_or_default();
            let takes_temporary = templates.is_none()
                && code.level(parameter.clone()).any(|at| code.tag(at) == Tag::AmpAmp);
            match value.is_temporary().filter(|_| takes_temporary) {
                Some(true) => score += 2,
                Some(false) => score -= 2,
                None => is_informed &= !takes_temporary,
            }
            let value = self.argument(value).filter(Type::is_known);
            let wanted = self.type_written(&code, parameter.clone());
            let is_reference = code.level(parameter).any(|at| code.tag(at) == Tag::Amp);
            is_informed &= value.as_ref().is_some_and(|value| !value.is_guess) && wanted.is_some();
            score += match (value, wanted) {
                (Some(value), Some(wanted)) => self.fit(&value, &wanted, is_reference),
                // Most values that are not seen through are pointers.
                (None, Some(wanted)) => {
                    fit::UNKNOWN + i32::from(wanted.pointers > 0) * 2 - i32::from(wanted.is_const)
                }
                _ => fit::UNKNOWN,
            };
        }
        (score, is_informed)
    }

    fn fit(&self, value: &Type<'a>, wanted: &Type<'a>, is_reference: bool) -> i32 {
        let is_shared = is_reference || wanted.pointers > 0;
        let constness = match (value.is_const, wanted.is_const) {
            _ if !is_shared => 0,
            (true, false) if wanted.is_known() && value.pointers == wanted.pointers => {
                fit::IMPOSSIBLE / 4
            }
            (false, true) => -1,
            _ => 0,
        };
        let is_enum = |operand: &Type<'a>| {
            operand.record().is_some_and(|record| record.site.kind == Kind::Enum)
        };
        let is_class = wanted.pointers == 0 && !is_enum(wanted);
        let otherwise = if value.is_guess { 0 } else { fit::IMPOSSIBLE };
        constness
            + match (&value.shape, &wanted.shape) {
                // `T *` is more specialised than `T &`.
                (_, Shape::Parameter) if wanted.pointers > value.pointers => otherwise,
                (_, Shape::Parameter) if is_reference && !wanted.is_const && value.is_const => {
                    fit::DEDUCED - 1
                }
                (_, Shape::Parameter) => fit::DEDUCED + 3 * i32::from(wanted.pointers),
                (Shape::Builtin("nullptr"), _) if wanted.pointers > 0 => fit::DERIVED,
                (Shape::Record(given), Shape::Record(other))
                    if value.pointers == wanted.pointers =>
                {
                    match self.steps_up(given, &other.site) {
                        Some(0) => fit::EXACT + self.fit_of_arguments(value, wanted),
                        Some(steps) => fit::DERIVED - 2 * steps as i32,
                        None if is_class => self.fit_by_constructor(value, wanted),
                        None => otherwise,
                    }
                }
                (Shape::Builtin(given), Shape::Builtin(other))
                    if value.pointers == wanted.pointers =>
                {
                    let is_real = |name: &str| matches!(name, "float" | "double");
                    match given == other {
                        true => fit::EXACT,
                        false if value.pointers > 0 && *other != "void" => otherwise,
                        false => {
                            fit::CONVERTED
                                - i32::from(is_real(given) != is_real(other) || *other == "bool")
                        }
                    }
                }
                (Shape::External(given), Shape::External(other)) if given.name == other.name => {
                    fit::EXACT
                }
                (Shape::Callable(_), Shape::Callable(_)) => fit::EXACT,
                (_, Shape::Builtin(_)) if is_enum(value) && value.pointers == wanted.pointers => {
                    fit::CONVERTED
                }
                (_, Shape::Builtin("void")) if value.pointers > 0 => fit::CONVERTED,
                (_, Shape::Builtin("bool")) if value.pointers > 0 && wanted.pointers == 0 => {
                    fit::CONSTRUCTED / 2
                }
                (_, Shape::Record(_) | Shape::External(_)) if is_class => {
                    self.fit_by_constructor(value, wanted)
                }
                // An enum whose values are listed elsewhere counts as a number.
                (Shape::Builtin("int"), _) if is_enum(wanted) && value.pointers == 0 => {
                    fit::CONSTRUCTED
                }
                (Shape::Record(_) | Shape::External(_), _) if value.pointers == 0 => {
                    self.fit_by_conversion(value, wanted)
                }
                _ => otherwise,
            }
    }

    /// Tells `Span<Item>` from `Span<int>`: 0 unless their first arguments clash.
    fn fit_of_arguments(&self, value: &Type<'a>, wanted: &Type<'a>) -> i32 {
        let given = self.argument_at(value, 0).filter(Type::is_known);
        let fit = given
            .zip(self.argument_at(wanted, 0))
            .map(|(given, other)| self.recurse(|| self.fit(&given, &other, false)));
        fit.map_or(0, |fit| (fit.max(0) - fit::EXACT) / 4)
    }

    /// A view such as `Span<Item>` takes a container of its items, or one item.
    fn fit_by_constructor(&self, value: &Type<'a>, wanted: &Type<'a>) -> i32 {
        if let Some(item) = self.argument_at(wanted, 0) {
            let is_container = value.pointers == 0 && !value.arguments().is_empty();
            let given = if is_container { self.argument_at(value, 0) } else { Some(value.clone()) };
            let fit =
                given.map_or(fit::UNKNOWN, |given| self.recurse(|| self.fit(&given, &item, false)));
            let is_external = matches!(wanted.shape, Shape::External(_));
            return fit::CONSTRUCTED + (fit.max(0) - fit::EXACT) / 4 - i32::from(is_external) * 5;
        }
        let Some(record) = wanted.record() else { return fit::CONSTRUCTED - 10 };
        let Some(code) = self.code_of(&record.site, None) else { return fit::CONSTRUCTED };
        let within = code.source.definitions_in(record.site.extent).iter();
        let constructors = within.filter(|member| {
            member.signature.is_some() && code.source.slice(member.span) == &*record.site.name
        });
        let takes_it = constructors
            .filter(|constructor| code.word(code.index_at(constructor.extent.start)) != b"explicit")
            .any(|constructor| {
                let site = code.source.site(constructor);
                let first = code
                    .parameters(&site)
                    .first()
                    .filter(|_| code.arity(&site).contains(&1))
                    .cloned();
                first.and_then(|tokens| self.type_written(&code, tokens)).is_some_and(|first| {
                    let is_class = matches!(first.shape, Shape::Record(_) | Shape::External(_))
                        && first.pointers == 0;
                    match (&value.shape, &first.shape) {
                        (Shape::Record(given), Shape::Record(other)) if is_class => {
                            value.pointers == 0 && self.steps_up(given, &other.site).is_some()
                        }
                        (Shape::External(given), Shape::External(other)) => {
                            given.name == other.name
                        }
                        _ => {
                            !is_class
                                && self.recurse(|| self.fit(value, &first, false))
                                    > fit::CONSTRUCTED
                        }
                    }
                })
            });
        if takes_it { fit::CONSTRUCTED } else { self.fit_by_conversion(value, wanted).min(0) }
    }

    /// Whether a class has a conversion that may lead to `wanted`.
    fn fit_by_conversion(&self, value: &Type<'a>, wanted: &Type<'a>) -> i32 {
        let converts = match value.record() {
            Some(record) => {
                self.cache.source_near(record.site.file, record.site.extent).is_some_and(|source| {
                    let is_conversion = |name: &[u8]| {
                        let target = name.strip_prefix(b"operator ").unwrap_or_default();
                        target.first().is_some_and(u8::is_ascii_alphabetic)
                            && target.ends_with(b"*") == (wanted.pointers > 0)
                    };
                    source
                        .definitions_in(record.site.extent)
                        .iter()
                        .any(|member| is_conversion(member.name(source.text())))
                })
            }
            None => false,
        };
        if converts && value.pointers == 0 { fit::CONSTRUCTED - 1 } else { -fit::CONSTRUCTED }
    }
}
