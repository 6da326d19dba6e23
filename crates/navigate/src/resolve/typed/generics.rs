//! Type arguments: applying them, substituting them, and inferring them.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, Space};

use super::engine::Engine;
use super::types::{Applied, Bindings, Type};
use super::unit::{Symbol, SymbolKey, Unit};

/// The most bindings that a type without a name carries from its surroundings.
const MAX_BINDINGS: usize = 32;

/// The type arguments that are being inferred for one call.
pub(super) struct Inference<'u> {
    pub from: &'u Rc<Unit>,
    pub bound: Vec<(SymbolKey, Type)>,
}

impl Inference<'_> {
    pub fn has_bound(&self, parameter: &Symbol) -> bool {
        self.bound.iter().any(|(key, _)| *key == parameter.key())
    }

    pub fn bindings(&self) -> Bindings {
        Bindings(self.bound.as_slice().into())
    }
}

impl Engine<'_> {
    pub fn type_parameters(&self, generic: &Symbol) -> Vec<Symbol> {
        generic.unit.rules.type_parameters(self, generic)
    }

    /// The type arguments of an instance, in order.
    pub fn arguments_of(&self, instance: &Applied) -> Vec<Type> {
        let parameters = self.type_parameters(&instance.symbol);
        parameters
            .iter()
            .map(|parameter| instance.bindings.get(parameter.key()).cloned().unwrap_or_default())
            .collect()
    }

    /// A type argument of `generic`, by its position.
    pub fn argument(&self, generic: &Type, position: usize) -> Type {
        let arguments = generic.applied().map(|instance| self.arguments_of(instance));
        arguments.and_then(|arguments| arguments.into_iter().nth(position)).unwrap_or_default()
    }

    /// `generic` with `arguments` for its type parameters.
    pub fn apply(&self, generic: &Applied, arguments: &[Type]) -> Applied {
        if arguments.is_empty() {
            return generic.clone();
        }
        let parameters = self.type_parameters(&generic.symbol);
        let given = parameters.iter().map(Symbol::key).zip(arguments.iter().cloned());
        let bindings = Bindings(given.collect()).with(generic.bindings.0.iter().cloned());
        Applied { symbol: generic.symbol.clone(), bindings }
    }

    /// `generic` with the defaults of the type parameters that it has no arguments for.
    pub fn with_defaults(&self, mut generic: Applied) -> Applied {
        for parameter in generic.symbol.written_type_parameters() {
            if let Some(default) =
                parameter.value().filter(|_| generic.bindings.get(parameter.key()).is_none())
            {
                let default = self.substitute(&self.denoted(&default), &generic.bindings);
                generic.bindings = generic.bindings.with([(parameter.key(), default)]);
            }
        }
        generic
    }

    /// The type that the name of `generic` denotes, with `arguments` after it.
    pub fn instantiate(&self, generic: &Applied, arguments: &[Type]) -> Type {
        let symbol = &generic.symbol;
        if let Some(special) = symbol.unit.rules.special_type(self, symbol, arguments) {
            return special;
        }
        let applied = || self.with_defaults(self.apply(generic, arguments));
        match symbol.form {
            Form::Record | Form::Interface | Form::Variant => Type::Instance(applied()),
            Form::Alias => {
                if symbol.has(Flags::APPROXIMATE) {
                    self.doubt();
                }
                self.substitute(&self.written_type(symbol), &applied().bindings)
            }
            // An associated type belongs to the type that it was reached through.
            Form::TypeParameter => match (generic.bindings.get(symbol.key()), symbol.owner()) {
                (Some(bound), _) => bound.clone(),
                (None, Some(owner)) => match generic.bindings.get(owner.key()) {
                    Some(receiver) => {
                        Type::Projection(Rc::new(receiver.clone()), symbol.name().into())
                    }
                    None => Type::Parameter(symbol.clone()),
                },
                (None, None) => Type::Parameter(symbol.clone()),
            },
            _ => self.type_of_symbol(generic).map(Type::instance),
        }
    }

    /// `generic` with its type parameters replaced.
    pub fn substitute(&self, generic: &Type, bindings: &Bindings) -> Type {
        if bindings.0.is_empty() {
            return generic.clone();
        }
        let all = |parts: &[Type]| {
            parts.iter().map(|part| self.substitute(part, bindings)).collect::<Rc<[Type]>>()
        };
        self.queries.recurse(|| match generic {
            Type::Parameter(parameter) => bindings.get(parameter.key()).unwrap_or(generic).clone(),
            Type::Instance(applied) => Type::Instance(self.substitute_in(applied, bindings)),
            Type::Function(overloads) => Type::Function(
                overloads.iter().map(|function| self.substitute_in(function, bindings)).collect(),
            ),
            Type::Static(inner) => self.substitute(inner, bindings).into_static(),
            Type::Projection(base, name) => match self.substitute(base, bindings) {
                same if same == **base => generic.clone(),
                known => self.project(base, &known, name),
            },
            Type::Omit(whole, names) => Type::Omit(
                self.substitute(whole, bindings).into(),
                self.substitute(names, bindings).into(),
            ),
            Type::External(arguments) => Type::External(all(arguments)),
            Type::Tuple(parts) => Type::Tuple(all(parts)),
            Type::Intersection(parts) => Type::Intersection(all(parts)),
            Type::Union(parts) => Type::union(all(parts).iter().cloned()),
            Type::Unknown | Type::Null | Type::Text(_) | Type::Module(_) => generic.clone(),
        })
    }

    fn substitute_in(&self, applied: &Applied, bindings: &Bindings) -> Applied {
        let own = applied
            .bindings
            .0
            .iter()
            .map(|(key, argument)| (*key, self.substitute(argument, bindings)));
        let mut own = Bindings(own.collect());
        // What is written inside a generic declaration may use its parameters.
        let symbol = &applied.symbol;
        if symbol.name().is_empty() || symbol.unit.summary[symbol.scope].parent.is_some() {
            let surrounding = bindings.0.iter().filter(|((unit, _), _)| *unit == symbol.unit.id);
            own = own.with(surrounding.take(MAX_BINDINGS.saturating_sub(own.0.len())).cloned());
        }
        Applied { symbol: symbol.clone(), bindings: own }
    }

    /// The associated type or property `name` of `known`, which has replaced `generic`.
    fn project(&self, generic: &Type, known: &Type, name: &[u8]) -> Type {
        let mut origin = generic;
        while let Type::Projection(inner, _) = origin {
            origin = inner;
        }
        let Type::Parameter(parameter) = origin else { return Type::Unknown };
        parameter.unit.rules.projection(self, &parameter.unit, known, name)
    }

    /// The associated type `name` of `owner`.
    pub fn associated_type(&self, from: &Rc<Unit>, owner: &Type, name: &[u8]) -> Type {
        let declared = self.member(from, &owner.clone().into_static(), name, Space::Type);
        declared.first().map(|associated| self.instantiate(associated, &[])).unwrap_or_default()
    }

    /// Binds the type parameters in `pattern` so that it matches `actual`.
    pub fn unify(&self, pattern: &Type, actual: &Type, inference: &mut Inference<'_>) {
        if matches!(actual, Type::Unknown | Type::Null) {
            return;
        }
        self.queries.recurse(|| match (pattern, actual) {
            (Type::Parameter(parameter), _) if !inference.has_bound(parameter) => {
                inference.bound.push((parameter.key(), actual.clone()));
                for bound in self.bounds(parameter).iter() {
                    self.unify(bound, actual, inference);
                }
            }
            (Type::Parameter(_), _) => {}
            (Type::Union(parts), _) => {
                // In `T | T[]`, the array gets the first try.
                let (plain, structured): (Vec<_>, Vec<_>) =
                    parts.iter().partition(|part| matches!(part, Type::Parameter(_)));
                structured
                    .into_iter()
                    .chain(plain)
                    .for_each(|part| self.unify(part, actual, inference));
            }
            (Type::Intersection(parts), _) => {
                parts.iter().for_each(|part| self.unify(part, actual, inference))
            }
            (Type::Static(inner), Type::Static(actual)) => self.unify(inner, actual, inference),
            (Type::Tuple(patterns), Type::Tuple(actuals))
            | (Type::External(patterns), Type::External(actuals)) => {
                patterns
                    .iter()
                    .zip(actuals.iter())
                    .for_each(|(pattern, actual)| self.unify(pattern, actual, inference));
            }
            (Type::Instance(_), Type::Tuple(parts)) => {
                let from = inference.from;
                let list = self.library_type(
                    from,
                    from.rules.features().list_type,
                    &[Type::union(parts.iter().cloned())],
                );
                self.unify(pattern, &list, inference);
            }
            (Type::Function(_), _) | (_, Type::Function(_)) => {
                self.unify_results(pattern, actual, inference)
            }
            (Type::Instance(generic), _) => self.unify_instance(generic, actual, inference),
            _ => {}
        });
    }

    fn unify_results(&self, pattern: &Type, actual: &Type, inference: &mut Inference<'_>) {
        let Some(expected) = self.signature_of(inference.from, pattern) else { return };
        let result = match self.signature_of(inference.from, actual) {
            Some(given) => self.result_type(&given),
            None => actual.instance(),
        };
        self.unify(&self.result_type(&expected), &result, inference);
    }

    fn unify_instance(&self, generic: &Applied, actual: &Type, inference: &mut Inference<'_>) {
        let instance = self.as_instance_of(actual, &generic.symbol);
        for (key, pattern) in generic.bindings.0.iter() {
            let parameter =
                (key.0 == generic.symbol.unit.id).then(|| generic.symbol.unit.symbol(key.1));
            let argument = match instance.as_ref().and_then(|instance| instance.bindings.get(*key))
            {
                Some(argument) => argument.clone(),
                None => match parameter.filter(|parameter| {
                    parameter.form == Form::TypeParameter && parameter.owner().is_some()
                }) {
                    Some(associated) => {
                        self.associated_type(inference.from, actual, associated.name())
                    }
                    None => continue,
                },
            };
            self.unify(pattern, &argument, inference);
        }
    }

    /// `written` with its gaps, as in `Vec<_>`, filled from `inferred`.
    pub fn fill_gaps(&self, written: Type, inferred: impl FnOnce() -> Type) -> Type {
        let Type::Instance(instance) = &written else { return written.or_else(inferred) };
        if instance.bindings.0.iter().all(|(_, argument)| argument.is_known()) {
            return written;
        }
        let Some(other) = self.as_instance_of(&inferred(), &instance.symbol) else {
            return written;
        };
        let known = instance.bindings.0.iter().filter(|(_, argument)| argument.is_known()).cloned();
        let bindings = Bindings(known.collect()).with(other.bindings.0.iter().cloned());
        Type::Instance(Applied { symbol: instance.symbol.clone(), bindings })
    }
}
