//! Choosing among overloads, by the number and the types of the arguments.

use srcdex_summary::{Flags, Form, Node, Unary};

use super::calls::Call;
use super::engine::Engine;
use super::members::head_name;
use super::types::{Applied, Type};
use super::unit::{Expression, Symbol};

/// Java's and C#'s numbers. Each converts to those after it.
const NUMBERS: [&[u8]; 7] = [b"byte", b"short", b"char", b"int", b"long", b"float", b"double"];
/// The classes that box them, in the same order.
const BOXES: [&[u8]; 7] =
    [b"Byte", b"Short", b"Character", b"Integer", b"Long", b"Float", b"Double"];

/// The costs of passing an argument. Each exceeds what several arguments of the kind before add up to.
const UNSURE: u32 = 40;
const AS_ANY: u32 = 60;
const UNLIKELY: u32 = 500;
const BOXING: u32 = 1_000;
const VARIADIC: u32 = 100_000;

/// How well arguments fit parameters.
#[derive(Clone, Copy)]
struct Fit {
    cost: u32,
    /// Whether the types are known well enough to say so.
    is_sure: bool,
}

impl Fit {
    const EXACT: Option<Fit> = Fit::sure(0);
    const MAYBE: Option<Fit> = Some(Fit { cost: UNSURE, is_sure: false });

    const fn sure(cost: u32) -> Option<Fit> {
        Some(Fit { cost, is_sure: true })
    }
}

fn number_rank(names: &[&[u8]], value: &Type) -> Option<u32> {
    names.iter().position(|name| *name == value.name()).map(|rank| rank as u32)
}

fn is_primitive(value: &Type) -> bool {
    number_rank(&NUMBERS, value).is_some() || value.name() == b"boolean"
}

impl Engine<'_> {
    /// The best of `candidates` for `call`. It is a guess if a type that decides is not known.
    pub fn choose_overloads(&self, call: &Call, mut candidates: Vec<Applied>) -> Vec<Applied> {
        let Some(rules) = candidates.first().map(|first| first.symbol.unit.rules) else {
            return candidates;
        };
        if candidates.len() == 1 && !rules.features().inherits_overloads {
            return candidates;
        }
        // Where overloads are signatures, the implementation is not one of them.
        if candidates.iter().any(|candidate| candidate.symbol.has(Flags::OVERLOAD)) {
            candidates.retain(|candidate| candidate.symbol.has(Flags::OVERLOAD));
        }
        let mut applicable: Vec<Applied> = candidates
            .iter()
            .filter(|candidate| self.takes_count(call, &candidate.symbol))
            .filter(|candidate| call.takes_type_arguments(&candidate.symbol))
            .cloned()
            .collect();
        if applicable.is_empty() && !rules.features().inherits_overloads {
            applicable = candidates;
        }
        if applicable.len() < 2 {
            return applicable;
        }
        let (fits, is_doubtful) = self.queries.isolated(|| {
            Vec::from_iter(applicable.iter().map(|candidate| self.call_fit(call, candidate)))
        });
        let mut ranked: Vec<(Fit, &Applied)> = fits
            .into_iter()
            .zip(&applicable)
            .filter_map(|(fit, candidate)| Some((fit?, candidate)))
            .collect();
        if !rules.features().takes_first_overload {
            ranked.sort_by_key(|(fit, _)| fit.cost);
        }
        let Some(&(best, _)) = ranked.first() else { return applicable };
        let is_sure = best.is_sure && !is_doubtful;
        let is_tied = |(fit, _): &(Fit, &Applied)| {
            !is_sure || fit.cost == best.cost && !rules.features().takes_first_overload
        };
        let tied = 1 + ranked[1..].iter().take_while(|other| is_tied(other)).count();
        ranked.into_iter().take(tied).map(|(_, candidate)| candidate.clone()).collect()
    }

    fn takes_count(&self, call: &Call, function: &Symbol) -> bool {
        let parameters = self.parameters_for(call, function);
        let is_spread =
            |argument: &Expression| matches!(argument.node(), Node::Unary(Unary::Spread, _));
        let required = parameters
            .iter()
            .filter(|parameter| !parameter.has(Flags::OPTIONAL | Flags::VARIADIC))
            .count();
        let is_open = parameters.iter().any(|parameter| parameter.has(Flags::VARIADIC));
        let count = call.arguments.len();
        call.arguments.iter().any(is_spread)
            || required <= count && (is_open || count <= parameters.len())
    }

    fn call_fit(&self, call: &Call, function: &Applied) -> Option<Fit> {
        let parameters = self.parameters_for(call, &function.symbol);
        let is_variadic = parameters.iter().any(|parameter| parameter.has(Flags::VARIADIC));
        let mut total = Fit { cost: if is_variadic { VARIADIC } else { 0 }, is_sure: true };
        for (position, argument) in call.arguments.iter().enumerate() {
            let Some(parameter) = self.parameter_at(call, &parameters, position) else {
                is_variadic.then_some(())?;
                continue;
            };
            let wanted = self.substitute(&self.argument_type(parameter), &function.bindings);
            let mut fit = self.argument_fit(argument, parameter, &wanted);
            if parameter.has(Flags::VARIADIC) && call.arguments.len() == parameters.len() {
                // The whole array may be passed as it is.
                let array = self.library_type(
                    &parameter.unit,
                    parameter.unit.rules.features().list_type,
                    &[wanted],
                );
                if let Some(whole) =
                    self.fit(&self.type_of(argument), &array).filter(|whole| whole.is_sure)
                {
                    total.cost -= VARIADIC;
                    fit = Some(whole);
                }
            }
            let fit = fit?;
            total = Fit {
                cost: total.cost.saturating_add(fit.cost),
                is_sure: total.is_sure && fit.is_sure,
            };
        }
        Some(total)
    }

    fn argument_fit(
        &self,
        argument: &Expression,
        parameter: &Symbol,
        wanted: &Type,
    ) -> Option<Fit> {
        let from = &argument.unit;
        let is_reference =
            matches!(argument.node(), Node::Member { space: srcdex_summary::Space::Call, .. });
        if argument.lambda().is_some() || is_reference {
            let Some(signature) = self.signature_of(from, wanted) else {
                let is_open = !matches!(wanted, Type::Instance(_) | Type::Text(_) | Type::Union(_));
                return if is_open { Fit::MAYBE } else { None };
            };
            let count = |function: &Symbol| function.parameters().len();
            let has_other_count = argument.lambda().is_some_and(|lambda| {
                !lambda.has(Flags::OPTIONAL) && count(&lambda) != count(&signature.symbol)
            });
            return if has_other_count && from.rules.features().inherits_overloads {
                None
            } else {
                Fit::EXACT
            };
        }
        let given = self.type_of(argument);
        // Types from outside the index are compared by their names.
        if let (Type::External(_), Type::External(_), Some(written)) =
            (&given, wanted, parameter.annotation())
        {
            return match self.written_name_of(argument) {
                Some(name) if name == head_name(&written) => Fit::EXACT,
                _ => Fit::MAYBE,
            };
        }
        self.fit(&given, wanted)
    }

    /// The name of the type that `value` is declared, made or cast with.
    fn written_name_of(&self, value: &Expression) -> Option<Vec<u8>> {
        match value.node() {
            Node::New { class: written, .. } | Node::Cast { target: written, .. } => {
                Some(head_name(&value.at(written)))
            }
            Node::Call { .. } => {
                self.callees(value).first()?.symbol.annotation().map(|written| head_name(&written))
            }
            _ => {
                self.meaning(value).first()?.symbol.annotation().map(|written| head_name(&written))
            }
        }
    }

    /// Whether a value of the type `given` may be passed for `wanted`.
    pub fn may_fit(&self, given: &Type, wanted: &Type) -> bool {
        self.fit(given, wanted).is_some()
    }

    fn fit(&self, given: &Type, wanted: &Type) -> Option<Fit> {
        let best =
            |fits: &mut dyn Iterator<Item = Option<Fit>>| fits.flatten().min_by_key(|fit| fit.cost);
        let boxing = if is_primitive(given) { BOXING } else { 0 };
        let fit = self.queries.recurse(|| {
            Some(match (given, wanted) {
                (Type::Unknown, _)
                    if matches!(wanted, Type::Parameter(_)) || wanted.name() == b"Object" =>
                {
                    Some(Fit { cost: UNSURE - 1, is_sure: false })
                }
                (Type::Unknown | Type::Projection(..), _)
                | (_, Type::Unknown | Type::Projection(..)) => Fit::MAYBE,
                _ if given == wanted => Fit::EXACT,
                (Type::Null, _) if is_primitive(wanted) => None,
                (_, Type::Instance(_)) if wanted.name() == b"Object" => {
                    Fit::sure(AS_ANY + 1 + boxing)
                }
                (_, Type::Parameter(parameter)) => {
                    let bounds = self.bounds(parameter);
                    // Rust's bounds are traits, which are not checked here.
                    match bounds.first().filter(|_| !parameter.unit.rules.features().has_type_gaps)
                    {
                        Some(bound) => self.fit(given, bound),
                        None => Fit::sure(AS_ANY + boxing),
                    }
                }
                (Type::Null, _) => Fit::sure(1),
                (Type::Union(parts), _) => {
                    let fits: Vec<Option<Fit>> =
                        parts.iter().map(|part| self.fit(part, wanted)).collect();
                    fits.into_iter().try_fold(Fit { cost: 0, is_sure: true }, |worst, fit| {
                        fit.map(|fit| Fit {
                            cost: worst.cost.max(fit.cost),
                            is_sure: worst.is_sure && fit.is_sure,
                        })
                    })
                }
                (_, Type::Union(parts)) => {
                    best(&mut parts.iter().map(|part| self.fit(given, part)))
                }
                (Type::Parameter(parameter), _) => {
                    let bounds = self.bounds(parameter);
                    let is_unrelated =
                        bounds.is_empty() && parameter.unit.rules.features().inherits_overloads;
                    if bounds.is_empty() && !is_unrelated {
                        Fit::MAYBE
                    } else {
                        best(&mut bounds.iter().map(|bound| self.fit(bound, wanted)))
                    }
                }
                (Type::Text(_), Type::Text(_)) => None,
                (Type::Text(_), Type::Instance(_)) => {
                    if wanted.name() == b"String" {
                        Fit::sure(1)
                    } else {
                        None
                    }
                }
                (Type::Function(_), Type::Function(_)) => Fit::EXACT,
                (Type::Function(_), Type::Instance(instance))
                    if self.signature_of(&instance.symbol.unit, wanted).is_none() =>
                {
                    None
                }
                (Type::Instance(instance), Type::Function(_))
                    if self.signature_of(&instance.symbol.unit, given).is_none() =>
                {
                    None
                }
                (Type::Instance(_), Type::Text(_)) | (Type::Text(_), Type::Function(_)) => None,
                (Type::Instance(instance), Type::Instance(class)) => {
                    self.instance_fit(given, instance, wanted, class)
                }
                (Type::Instance(instance), Type::External(_)) => {
                    let is_open = |ancestor: &Type| {
                        ancestor.applied().is_none_or(|base| base.symbol.is_in_library())
                    };
                    let may_derive = instance.symbol.is_in_library()
                        || self.ancestors(instance).iter().any(is_open);
                    (may_derive && !is_primitive(given) && given.name() != b"Array$")
                        .then_some(Fit { cost: UNLIKELY, is_sure: false })
                }
                // A type from outside derives from none inside, and hardly from what an outline has.
                (Type::External(_), Type::Instance(class))
                    if !class.symbol.is_in_library()
                        && class.symbol.unit.rules.features().inherits_overloads =>
                {
                    None
                }
                (Type::External(_), Type::Instance(class)) if class.symbol.form == Form::Record => {
                    Some(Fit { cost: UNLIKELY, is_sure: false })
                }
                _ => Fit::MAYBE,
            })
        });
        fit.unwrap_or(Fit::MAYBE)
    }

    fn instance_fit(
        &self,
        given: &Type,
        instance: &Applied,
        wanted: &Type,
        class: &Applied,
    ) -> Option<Fit> {
        let rules = class.symbol.unit.rules;
        let unboxed = number_rank(&BOXES, given).map(|rank| (rank, BOXING));
        if let (Some((from, cost)), Some(to)) = (
            number_rank(&NUMBERS, given).map(|rank| (rank, 0)).or(unboxed),
            number_rank(&NUMBERS, wanted),
        ) {
            let widens = from == to || from < to && wanted.name() != b"char";
            return Fit::sure(cost + to.saturating_sub(from)).filter(|_| widens);
        }
        if is_primitive(given) != is_primitive(wanted) {
            let rank = number_rank(&NUMBERS, given);
            let is_box = rank.is_some()
                && (rank == number_rank(&BOXES, wanted) || wanted.name() == b"Number")
                || given.name().eq_ignore_ascii_case(wanted.name());
            return Fit::sure(BOXING).filter(|_| is_box);
        }
        if instance.symbol == class.symbol {
            if given.name() != b"Array$" {
                return Fit::EXACT;
            }
            let (own, other) = (self.argument(given, 0), self.argument(wanted, 0));
            let has_primitives = is_primitive(&own) || is_primitive(&other);
            return if has_primitives && own.is_known() {
                Fit::EXACT.filter(|_| own == other)
            } else {
                self.fit(&own, &other)
            };
        }
        let ancestors = self.ancestors(instance);
        if let Some(distance) = ancestors
            .iter()
            .position(|ancestor| ancestor.applied().is_some_and(|base| base.symbol == class.symbol))
        {
            return Fit::sure(1 + (distance as u32).min(UNSURE - 2));
        }
        let is_structural = !rules.features().inherits_overloads
            && class.symbol.form == Form::Interface
            && !(class.symbol.is_in_library() && instance.symbol.is_in_library());
        let is_unread = |ancestor: &Type| {
            !ancestor.is_known()
                || class.symbol.is_in_library()
                    && class.symbol.form == Form::Interface
                    && ancestor.applied().is_none()
        };
        if is_structural && (!instance.symbol.is_in_library() && !class.symbol.is_in_library())
            || ancestors.iter().any(is_unread)
        {
            Fit::MAYBE
        } else {
            None
        }
    }
}
