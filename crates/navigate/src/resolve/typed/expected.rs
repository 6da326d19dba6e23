//! The types that a context expects, which give meaning to the keys of literals and the
//! parameters of lambdas.

use srcdex_summary::{Flags, Form, Node, Parent, Space};

use super::calls::Call;
use super::engine::Engine;
use super::generics::Inference;
use super::types::{Applied, Bindings, Lookup, Type};
use super::unit::{Expression, Symbol};

/// How many entries of a literal are looked at for its type arguments.
const MAX_ENTRIES: usize = 16;

impl Engine<'_> {
    /// The type that the code around `expression` wants there.
    pub fn expected_type(&self, expression: &Expression) -> Type {
        let unit = &expression.unit;
        self.queries.ask(&self.tables.expectations, expression.key(), || {
            let (parent, position) = match unit.summary.parent_of(expression.id) {
                Parent::None => return Type::Unknown,
                Parent::Declaration(declaration) => {
                    return self.expected_value(&unit.symbol(declaration));
                }
                Parent::Node(parent, position) => (expression.at(parent), position as usize),
            };
            match parent.node() {
                Node::Same(_) | Node::Either(_) => self.expected_type(&parent),
                Node::Cast { target, .. } | Node::Satisfies { target, .. } => {
                    self.denoted(&parent.at(target))
                }
                Node::Assign { target, .. } => {
                    self.type_of_lookup(&self.meaning(&parent.at(target)))
                }
                Node::Call { .. } | Node::New { .. } => self.expected_argument(&parent, position),
                Node::Collection { .. } => self.element(unit, &self.expected_type(&parent)),
                Node::Tuple(_) => self.nth(unit, &self.expected_type(&parent), position),
                Node::Composite { .. } | Node::Object { .. } => {
                    let literal = self.literal_type(&parent);
                    let keyed = matches!(expression.node(), Node::Key { .. })
                        .then(|| self.meaning(expression));
                    match keyed.filter(|keyed| {
                        keyed.first().is_some_and(|member| member.symbol.owner().is_some())
                    }) {
                        Some(member) => self.type_of_lookup(&member),
                        None => self
                            .indexed(&parent, &literal, &Type::Unknown)
                            .or_else(|| self.field_at(&literal, position)),
                    }
                }
                Node::Key { .. } => self.expected_type(&parent),
                _ => Type::Unknown,
            }
        })
    }

    /// The type that is wanted of what `declared` is initialised with, or returns.
    fn expected_value(&self, declared: &Symbol) -> Type {
        let wanted = self.written_type(declared).or_else(|| {
            let signature =
                (declared.form == Form::Function).then(|| self.expected_signature(declared));
            signature.flatten().map(|signature| self.result_type(&signature)).unwrap_or_default()
        });
        if declared.has(Flags::ASYNC) { self.awaited(&declared.unit, &wanted) } else { wanted }
    }

    fn expected_argument(&self, expression: &Expression, position: usize) -> Type {
        let Some(call) = Call::of(expression) else { return Type::Unknown };
        let Some(argument) = call.arguments.get(position) else { return Type::Unknown };
        let callees = self.callees(expression);
        let Some(function) = callees.first() else {
            let is_external = matches!(self.meaning(&call.callee), Lookup::External)
                && !super::calls::is_lambda(argument);
            return if is_external { Type::external() } else { Type::Unknown };
        };
        let parameters = self.parameters_for(&call, &function.symbol);
        let Some(parameter) = self.parameter_at(&call, &parameters, position) else {
            return Type::Unknown;
        };
        if callees.len() > 1 && matches!(argument.node(), Node::Object { .. }) {
            self.doubt();
        }
        // A literal's own type must not decide what is expected of it.
        let has_own_type = matches!(
            argument.node(),
            Node::Object { .. } | Node::Collection { .. } | Node::Composite { .. }
        );
        let others = Call::of(expression).map(|mut others| {
            if has_own_type {
                others.arguments[position] = argument.at(srcdex_summary::NodeId::NONE);
            }
            others
        });
        let inferred = self.infer(&others.unwrap_or(call), function, position);
        let bindings = self.with_expected_result(expression, inferred);
        match self.argument_type(parameter) {
            Type::Parameter(generic) if bindings.get(generic.key()).is_none() => {
                Type::Intersection(
                    self.bounds(&generic)
                        .iter()
                        .map(|bound| self.substitute(bound, &bindings))
                        .collect(),
                )
            }
            wanted => self.substitute(&wanted, &bindings),
        }
    }

    /// The bindings of `function`, with those that follow from the type that is wanted of `call`.
    fn with_expected_result(&self, call: &Expression, function: Applied) -> Bindings {
        let mut inference = Inference { from: &call.unit, bound: function.bindings.0.to_vec() };
        let parameters = self.type_parameters(&function.symbol);
        if !parameters.iter().all(|parameter| inference.has_bound(parameter)) {
            let result = self.written_type(&function.symbol);
            self.unify(&result, &self.expected_type(call), &mut inference);
        }
        inference.bindings()
    }

    /// The function type that the lambda `function` is passed as.
    pub fn expected_signature(&self, function: &Symbol) -> Option<Applied> {
        let unit = &function.unit;
        let lambda = unit.expression(unit.summary.expression_of(function.id)?);
        self.signature_of(unit, &self.expected_type(&lambda))
    }

    /// The type of a lambda's parameter that has no annotation.
    pub fn lambda_parameter(&self, parameter: &Symbol) -> Type {
        let Some(function) = parameter.unit.owner_of(parameter.scope) else { return Type::Unknown };
        let Some(signature) = self.expected_signature(&function) else { return Type::Unknown };
        let position = function.parameters().iter().position(|other| other == parameter);
        let mut expected = signature
            .symbol
            .parameters()
            .into_iter()
            .filter(|expected| !expected.has(Flags::RECEIVER));
        let expected = position.and_then(|position| expected.nth(position));
        expected
            .map(|expected| self.substitute(&self.argument_type(&expected), &signature.bindings))
            .unwrap_or_default()
    }

    /// Whether the code around `literal` may expect a type of it that was not worked out in full.
    pub fn has_unread_context(&self, literal: &Expression) -> bool {
        let (expected, is_doubtful) = self.queries.isolated(|| self.expected_type(literal));
        let has_context = match literal.unit.summary.parent_of(literal.id) {
            Parent::None => false,
            Parent::Declaration(declared) => {
                literal.unit.summary[declared].annotation.present().is_some()
                    || literal.unit.summary[declared].form == Form::Function
            }
            Parent::Node(..) => true,
        };
        let is_read = expected.applied().is_some_and(|class| !class.symbol.is_in_library());
        has_context && (is_doubtful || !is_read)
    }

    /// The type whose members the keys of `literal` are.
    fn literal_type(&self, literal: &Expression) -> Type {
        match literal.node() {
            Node::Composite { class, .. } if class.present().is_some() => {
                self.denoted(&literal.at(class))
            }
            Node::Object { entries, .. } => {
                let expected = self.expected_type(literal);
                self.discriminated_by_keys(expected, &literal.unit.expressions(entries))
            }
            _ => self.expected_type(literal),
        }
    }

    /// The type of a literal of a named type, with the type arguments that its entries imply.
    pub fn composite_value(&self, literal: &Expression) -> Type {
        let written = self.literal_type(literal);
        let (Type::Instance(instance), Node::Composite { entries, .. }) =
            (&written, literal.node())
        else {
            return written;
        };
        let class = if instance.symbol.form == Form::Variant {
            instance.symbol.owner()
        } else {
            Some(instance.symbol.clone())
        };
        let Some(class) = class else { return written };
        let mut inference = Inference { from: &literal.unit, bound: instance.bindings.0.to_vec() };
        if class
            .written_type_parameters()
            .iter()
            .any(|parameter| instance.bindings.get(parameter.key()).is_none())
        {
            for entry in literal.unit.expressions(entries).iter().take(MAX_ENTRIES) {
                if let Some(field) = instance.symbol.parts_named(entry.name()).first() {
                    self.unify(&self.written_type(field), &self.type_of(entry), &mut inference);
                }
            }
        }
        Type::Instance(Applied { symbol: class, bindings: inference.bindings() })
    }

    /// What the key of a literal, or the name of an argument, names.
    pub fn key_meaning(&self, key: &Expression) -> Lookup {
        let Some((parent, position)) = key.parent() else { return Lookup::Unknown };
        let unit = &key.unit;
        match parent.node() {
            Node::Composite { .. } => unit.rules.key(self, key, &self.literal_type(&parent)),
            Node::Object { .. } => {
                let alternatives = self.literal_type(&parent).alternatives();
                let members = alternatives
                    .iter()
                    .map(|expected| self.member(unit, expected, key.name(), Space::Value));
                let members: Vec<Lookup> = members.collect();
                let is_declared = |entity: &&super::types::Entity| {
                    entity.symbol().is_some_and(|member| !member.is_in_library())
                };
                Lookup::of(members.iter().flat_map(Lookup::entities).filter(is_declared).cloned())
            }
            Node::Apply { base, .. } => {
                self.member(unit, &self.type_of(&parent.at(base)), key.name(), Space::Type)
            }
            _ => self.named_parameter(&parent, position),
        }
    }

    fn named_parameter(&self, expression: &Expression, position: usize) -> Lookup {
        let Some(call) = Call::of(expression) else { return Lookup::Unknown };
        let parameter = self.callees(expression).iter().find_map(|function| {
            let parameters = self.parameters_for(&call, &function.symbol);
            self.parameter_at(&call, &parameters, position).cloned()
        });
        Lookup::of_symbols(parameter).or_else(|| {
            match (self.constructed(&call), self.meaning(&call.callee)) {
                // The fields of a data class are its constructor's parameters.
                (Some(class), _) => self.member(
                    &expression.unit,
                    &class,
                    call.arguments[position].name(),
                    Space::Value,
                ),
                (None, Lookup::Found(found))
                    if found
                        .iter()
                        .all(|entity| entity.symbol().is_some_and(Symbol::is_in_library)) =>
                {
                    Lookup::External
                }
                (None, other) => other.filter(|_| false),
            }
        })
    }
}
