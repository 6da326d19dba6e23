//! Overload resolution: choosing a function by the number and the types of a call's arguments.

use std::ops::{Range, RangeInclusive};

use srcdex_syntax::Kind;
use srcdex_syntax::c_family::Tag;

use super::CppResolver;
use super::code::Code;
use super::lookup::{Entity, Lookup};
use super::types::{Argument, Shape, Type};
use crate::resolve::Certainty;
use crate::site::Site;

// How well a value fits a parameter. Higher is better.
const EXACT: i32 = 100;
const DEDUCED: i32 = 95;
/// Less 2 for each step to the base.
const DERIVED: i32 = 90;
const CONVERTED: i32 = 60;
const UNKNOWN: i32 = 50;
/// Through a constructor, if there is one.
const CONSTRUCTED: i32 = 30;
const IMPOSSIBLE: i32 = -1000;

impl Code<'_> {
    /// How many arguments a function in this code takes.
    fn arity(&self, function: &Site) -> RangeInclusive<usize> {
        let parameters = self.parameters(function);
        let is_pack = |tokens: &Range<usize>| self.has(tokens, Tag::Ellipsis);
        let is_required =
            |tokens: &&Range<usize>| !self.has(tokens, Tag::Assign) && !is_pack(tokens);
        let is_variadic = parameters.iter().any(is_pack) || parameters.is_empty() && !self.is_cpp();
        let max = if is_variadic { usize::MAX } else { parameters.len() };
        parameters.iter().take_while(is_required).count()..=max
    }
}

impl<'a> CppResolver<'a> {
    /// Whether a function can be called with `count` arguments.
    pub(super) fn takes(&self, function: &Site, count: usize) -> bool {
        !function.is_c_family()
            || self.code_of(function, None).is_none_or(|code| code.arity(function).contains(&count))
    }

    /// The constructors that may run where the name at `at` means `class`: in `new T(a)`, `T(a)`,
    /// `T name{a}`, `make_unique<T>(a)` or a list of initialisers.
    pub(super) fn constructors_called(
        &self,
        code: &Code<'a>,
        at: usize,
        class: &Site,
    ) -> Vec<Site> {
        if !code.is_cpp() || !crate::languages::is_record(class.kind) {
            return Vec::new();
        }
        let end = if code.opens_angles(at + 1) { code.after(at + 1) } else { at + 1 };
        let is_opener = |index| matches!(code.tag(index), Tag::OpenParen | Tag::OpenBrace);
        let declared =
            code.source.definition_at(code.offset(end)).filter(|_| code.tag(end) == Tag::Word);
        let is_made = code.word(end) == b">"
            && code.word(code.partner(end).wrapping_sub(1)).starts_with(b"make_");
        let is_base =
            code.tag(end) == Tag::OpenBrace && code.source.function_at(code.offset(at)).is_none();
        let open = match declared.map(|declared| declared.kind) {
            Some(Kind::Local | Kind::Variable)
                if is_opener(end + 1) || code.tag(end + 1) == Tag::Semicolon =>
            {
                end + 1
            }
            None if is_made => end + 1,
            None if is_opener(end) && !is_base
                || code.word_before(at) == b"new" && code.tag(end) != Tag::Star =>
            {
                end
            }
            _ => return Vec::new(),
        };
        let values = if is_opener(open) { code.values(open) } else { Vec::new() };
        let mut constructors = self.cache.sites_in(class.file, &class.name);
        constructors.retain(|site| {
            site.is_constructor()
                && class.extent.range().contains(&(site.span.start as usize))
                && self.takes(site, values.len())
        });
        let mut viable: Vec<_> = constructors
            .into_iter()
            .map(|site| Entity { site, owner: None, value: None })
            .collect();
        if viable.len() > 1 {
            viable = Scorer { resolver: self, values, explicit: 0, on_const: false }.rank(viable);
        }
        viable.into_iter().map(|constructor| constructor.site).collect()
    }

    /// Sorts the functions of `lookup` for the call of the name at `at`, and drops those that are
    /// not viable.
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
            // A name before another is a type.
            let is_type = code.tag(at + 1) == Tag::Word;
            lookup.entities.sort_by_key(|entity| is_type && entity.site.is_function());
            return lookup;
        };
        let values = code.values(open);
        let mut viable = lookup.entities.clone();
        viable.retain(|entity| entity.site.is_function() && self.takes(&entity.site, values.len()));
        if viable.is_empty() {
            return lookup;
        }
        if viable.len() > 1 {
            let explicit = code.template_arguments(at).len();
            let on_const = lookup.is_on_const();
            viable = Scorer { resolver: self, values, explicit, on_const }.rank(viable);
        }
        let certainty = Certainty::of_count(viable.len());
        let is_guess = lookup.is_guess();
        Lookup { entities: viable, certainty, ..lookup }.guessed_if(is_guess)
    }
}

/// Scores functions for one call.
struct Scorer<'r, 'a> {
    resolver: &'r CppResolver<'a>,
    values: Vec<Argument<'a>>,
    /// How many template arguments the call has.
    explicit: usize,
    /// Whether the call is on a const object.
    on_const: bool,
}

#[derive(Clone, Copy, Default)]
struct Score {
    points: i32,
    /// Whether the types of all arguments and parameters were known.
    is_informed: bool,
}

impl<'a> Scorer<'_, 'a> {
    /// Two or more functions, the best first, or only the best if it wins clearly.
    fn rank(&self, functions: Vec<Entity<'a>>) -> Vec<Entity<'a>> {
        let scored = functions.into_iter().map(|function| (self.score(&function), function));
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by_key(|(score, _)| -score.points);
        if let [(best, _), (second, _), ..] = scored[..] {
            let margin = if best.is_informed && second.is_informed { 0 } else { -IMPOSSIBLE / 2 };
            if best.points - second.points > margin && best.points >= 0 {
                scored.truncate(1);
            }
        }
        scored.into_iter().map(|(_, function)| function).collect()
    }

    fn score(&self, Entity { site, owner, .. }: &Entity<'a>) -> Score {
        let Some(code) = self.resolver.code_of(site, owner.clone()) else {
            return Score::default();
        };
        let is_method = owner.is_some() && !self.resolver.linker.is_static(site);
        let mut points = match (self.on_const, code.is_const_method(site.signature)) {
            (true, false) if is_method => IMPOSSIBLE / 4,
            (false, true) => -1,
            _ => 0,
        };
        let template = code.template_parameters(site.extent.start).pop();
        let is_pack = |mut tokens: Range<usize>| tokens.any(|at| code.tag(at) == Tag::Ellipsis);
        points += match &template {
            None if self.explicit > 0 => IMPOSSIBLE,
            None => 0,
            Some(list) => match list.iter().position(|parameter| is_pack(parameter.tokens.clone()))
            {
                // The types before a pack cannot be deduced.
                Some(pack) if (1..pack).contains(&self.explicit) => IMPOSSIBLE,
                Some(_) => -3,
                None if self.explicit > list.len() => IMPOSSIBLE,
                None if self.explicit > 1 && list.len() - self.explicit < self.values.len() => -4,
                None => -2,
            },
        };
        let parameters = code.parameters(site);
        let mut is_informed = true;
        for (index, value) in self.values.iter().enumerate() {
            let tokens = parameters.get(index).or(parameters.last()).cloned().unwrap_or_default();
            let takes_temporary = template.is_none() && code.has(&tokens, Tag::AmpAmp);
            if takes_temporary {
                match value.is_temporary() {
                    Some(true) => points += 2,
                    Some(false) => points -= 2,
                    None => is_informed = false,
                }
            }
            let is_reference = code.has(&tokens, Tag::Amp);
            let value = self.resolver.argument(value).filter(Type::is_known);
            let wanted = self.resolver.parse_type(&code, tokens);
            is_informed &= value.as_ref().is_some_and(|value| !value.is_guess) && wanted.is_some();
            points += match (value, wanted) {
                (Some(value), Some(wanted)) => self.fit(&value, &wanted, is_reference),
                // Most values of unknown type are pointers.
                (None, Some(wanted)) => {
                    UNKNOWN + i32::from(wanted.pointers > 0) * 2 - i32::from(wanted.is_const)
                }
                _ => UNKNOWN,
            };
        }
        Score { points, is_informed }
    }

    fn fit(&self, value: &Type<'a>, wanted: &Type<'a>, is_reference: bool) -> i32 {
        let same_pointers = value.pointers == wanted.pointers;
        let constness = match (value.is_const, wanted.is_const) {
            _ if !is_reference && wanted.pointers == 0 => 0,
            (true, false) if wanted.is_known() && same_pointers => IMPOSSIBLE / 4,
            (false, true) => -1,
            _ => 0,
        };
        let is_class = wanted.pointers == 0 && !wanted.is_enum();
        let mismatch = if value.is_guess { 0 } else { IMPOSSIBLE };
        let shape = match (&value.shape, &wanted.shape) {
            (_, Shape::Parameter) if wanted.pointers > value.pointers => mismatch,
            (_, Shape::Parameter) if is_reference && !wanted.is_const && value.is_const => {
                DEDUCED - 1
            }
            // `T *` is more specialised than `T &`.
            (_, Shape::Parameter) => DEDUCED + 3 * i32::from(wanted.pointers),
            (Shape::Builtin("nullptr"), _) if wanted.pointers > 0 => DERIVED,
            (Shape::Record(from), Shape::Record(to)) if same_pointers => {
                match self.resolver.steps_up(from, &to.site) {
                    Some(0) => EXACT + self.fit_of_arguments(value, wanted),
                    Some(steps) => DERIVED - 2 * steps as i32,
                    None if is_class => self.fit_by_constructor(value, wanted),
                    None => mismatch,
                }
            }
            (Shape::Builtin(from), Shape::Builtin(to)) if same_pointers => {
                let is_real = |name: &str| matches!(name, "float" | "double");
                match from == to {
                    true => EXACT,
                    false if value.pointers > 0 && *to != "void" => mismatch,
                    false => CONVERTED - i32::from(is_real(from) != is_real(to) || *to == "bool"),
                }
            }
            (Shape::External(from), Shape::External(to)) if from.name == to.name => EXACT,
            (Shape::Callable(_), Shape::Callable(_)) => EXACT,
            (_, Shape::Builtin(_)) if value.is_enum() && same_pointers => CONVERTED,
            (_, Shape::Builtin("void")) if value.pointers > 0 => CONVERTED,
            (_, Shape::Builtin("bool")) if value.pointers > 0 && wanted.pointers == 0 => {
                CONSTRUCTED / 2
            }
            _ if wanted.is_object() && is_class => self.fit_by_constructor(value, wanted),
            // An enumerator that comes from an X macro has the type `int`.
            (Shape::Builtin("int"), _) if wanted.is_enum() && value.pointers == 0 => CONSTRUCTED,
            _ if value.is_object() => self.fit_by_conversion(value, wanted),
            _ => mismatch,
        };
        constness + shape
    }

    fn nested_fit(&self, value: &Type<'a>, wanted: &Type<'a>) -> i32 {
        self.resolver.budget.recurse(|| self.fit(value, wanted, false))
    }

    /// Tells `Span<Item>` from `Span<int>`: 0 unless their first arguments differ.
    fn fit_of_arguments(&self, value: &Type<'a>, wanted: &Type<'a>) -> i32 {
        let given = self.resolver.argument_at(value, 0).filter(Type::is_known);
        let both = given.zip(self.resolver.argument_at(wanted, 0));
        both.map_or(0, |(given, wanted)| (self.nested_fit(&given, &wanted).max(0) - EXACT) / 4)
    }

    fn fit_by_constructor(&self, value: &Type<'a>, wanted: &Type<'a>) -> i32 {
        let resolver = self.resolver;
        // A view such as `Span<Item>` takes a container of its items, or one item.
        if let Some(item) = resolver.argument_at(wanted, 0) {
            let is_container = value.pointers == 0 && !value.arguments().is_empty();
            let given =
                if is_container { resolver.argument_at(value, 0) } else { Some(value.clone()) };
            let fit = given.map_or(UNKNOWN, |given| self.nested_fit(&given, &item));
            let penalty = if wanted.external().is_some() { 5 } else { 0 };
            return CONSTRUCTED + (fit.max(0) - EXACT) / 4 - penalty;
        }
        let Some(record) = wanted.record() else { return CONSTRUCTED - 10 };
        let Some(code) = resolver.code_of(&record.site, None) else { return CONSTRUCTED };
        let members = code.source.definitions_in(record.site.extent).iter();
        let constructors = members.filter(|member| {
            member.signature.is_some()
                && code.source.slice(member.span) == &*record.site.name
                && code.word(code.index_at(member.extent.start)) != b"explicit"
        });
        let sites = constructors.map(|constructor| code.source.site(constructor));
        let unary = sites.filter(|site| code.arity(site).contains(&1));
        let tokens = unary.filter_map(|site| code.parameters(&site).into_iter().next());
        let mut parameters = tokens.filter_map(|tokens| resolver.parse_type(&code, tokens));
        let accepts = parameters.any(|parameter| match (&value.shape, &parameter.shape) {
            (Shape::Record(from), Shape::Record(to)) if parameter.is_object() => {
                value.pointers == 0 && resolver.steps_up(from, &to.site).is_some()
            }
            (Shape::External(from), Shape::External(to)) => from.name == to.name,
            _ => !parameter.is_object() && self.nested_fit(value, &parameter) > CONSTRUCTED,
        });
        if accepts { CONSTRUCTED } else { self.fit_by_conversion(value, wanted).min(0) }
    }

    /// By a conversion operator of the value's class that may give `wanted`.
    fn fit_by_conversion(&self, value: &Type<'a>, wanted: &Type<'a>) -> i32 {
        if value.pointers != 0 {
            return -CONSTRUCTED;
        }
        let Some(record) = value.record() else { return -CONSTRUCTED };
        let Some(source) = self.resolver.cache.source_of(&record.site) else { return -CONSTRUCTED };
        let converts = source.definitions_in(record.site.extent).iter().any(|member| {
            let target = member.name(source.text()).strip_prefix(b"operator ").unwrap_or_default();
            target.first().is_some_and(u8::is_ascii_alphabetic)
                && target.ends_with(b"*") == (wanted.pointers > 0)
        });
        if converts { CONSTRUCTED - 1 } else { -CONSTRUCTED }
    }
}
