//! Calls: which function is meant, which type arguments it gets, and what it returns.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, List, Node, Space};

use super::engine::Engine;
use super::generics::Inference;
use super::members::Access;
use super::types::{Applied, Lookup, Type};
use super::unit::{Expression, Symbol, Unit};

/// The parts of a call, or of a `new`.
pub(super) struct Call {
    pub callee: Expression,
    pub arguments: Vec<Expression>,
    type_arguments: List,
    is_new: bool,
}

impl Call {
    pub fn of(call: &Expression) -> Option<Call> {
        let (Node::Call { callee, arguments } | Node::New { class: callee, arguments }) =
            call.node()
        else {
            return None;
        };
        let callee = call.at(callee);
        let type_arguments = match callee.node() {
            Node::Apply { arguments, .. } => arguments,
            _ => List::default(),
        };
        let is_new = matches!(call.node(), Node::New { .. });
        Some(Call { callee, arguments: call.unit.expressions(arguments), type_arguments, is_new })
    }

    /// Whether `function` has as many type parameters as the call gives arguments for.
    pub fn takes_type_arguments(&self, function: &Symbol) -> bool {
        let given = self.callee.unit.summary.list(self.type_arguments).len();
        // Java ignores the type arguments of a method that takes none.
        let is_checked =
            function.form == Form::Function && function.unit.rules.features().name != "java";
        !is_checked || given <= function.written_type_parameters().len()
    }

    /// The callee without its type arguments.
    fn name(&self) -> Expression {
        match self.callee.node() {
            Node::Apply { base, .. } => self.callee.at(base),
            _ => self.callee.clone(),
        }
    }
}

impl Engine<'_> {
    /// What a call of `function` returns, as far as its bindings go.
    pub fn result_type(&self, function: &Applied) -> Type {
        match function.symbol.form {
            Form::Variant => self.owner_instance(function),
            Form::Record => Type::Instance(function.clone()),
            Form::Constructor if function.symbol.annotation().is_none() => {
                self.owner_instance(function)
            }
            _ => self.substitute(&self.declared_type(&function.symbol), &function.bindings),
        }
    }

    /// The function that is called when a value of the type `callable` is.
    pub fn signature_of(&self, from: &Rc<Unit>, callable: &Type) -> Option<Applied> {
        self.signatures_of(from, callable).into_iter().next()
    }

    pub fn signatures_of(&self, from: &Rc<Unit>, callable: &Type) -> Vec<Applied> {
        let first_of = |parts: &[Type]| {
            let mut signatures = parts.iter().map(|part| self.signatures_of(from, part));
            signatures.find(|signatures| !signatures.is_empty()).unwrap_or_default()
        };
        self.queries.recurse(|| match callable {
            Type::Function(overloads) => overloads.to_vec(),
            Type::Parameter(parameter) => first_of(&self.bounds(parameter)),
            Type::Union(parts) | Type::Intersection(parts) => first_of(parts),
            Type::Instance(instance) => {
                instance.symbol.unit.rules.call_signatures(self, from, instance)
            }
            _ => Vec::new(),
        })
    }

    /// The constructors of `class`, or else those that it inherits where the language does that.
    pub fn constructors(&self, from: &Rc<Unit>, class: &Type) -> Vec<Applied> {
        let Some(instance) = class.applied() else { return Vec::new() };
        instance.symbol.unit.rules.constructors(self, from, instance)
    }

    /// The members of `instance` that have no name and the form `form`, own or inherited.
    pub fn unnamed_members(&self, instance: &Applied, form: Form) -> Vec<Applied> {
        let ancestors = || {
            self.ancestors(instance).into_iter().filter_map(|ancestor| ancestor.applied().cloned())
        };
        let of = |owner: Applied| {
            let members =
                owner.symbol.parts_named(b"").into_iter().filter(|member| member.form == form);
            Some(Self::found(members, &owner.bindings)).filter(Lookup::is_found)
        };
        let found = of(instance.clone()).or_else(|| ancestors().find_map(of));
        found.unwrap_or_default().symbols().cloned().collect()
    }

    /// The type that a call makes a new value of, if it makes one.
    pub fn constructed(&self, call: &Call) -> Option<Type> {
        match (call.is_new, self.type_of(&call.callee)) {
            (_, Type::Static(class)) => Some(match &*class {
                Type::Parameter(parameter) if parameter.form == Form::Record => {
                    self.bounds(parameter).first()?.clone()
                }
                class => class.clone(),
            }),
            (true, Type::Intersection(merged)) => {
                merged.iter().find(|part| matches!(part, Type::Static(_))).map(Type::instance)
            }
            _ => None,
        }
    }

    /// The functions that a call may mean, the likeliest first. Several are a tie.
    pub fn callees(&self, expression: &Expression) -> Rc<[Applied]> {
        self.queries.ask(&self.tables.callees, expression.key(), || {
            let Some(call) = Call::of(expression) else { return Rc::default() };
            let from = &expression.unit;
            let named = self.meaning(&call.callee);
            let candidates = match (named.first(), self.constructed(&call)) {
                (Some(variant), _) if variant.symbol.form == Form::Variant => vec![variant.clone()],
                (_, Some(class)) => self.constructors(from, &class),
                _ => match self.type_of(&call.callee) {
                    Type::Instance(class) if call.is_new => {
                        self.unnamed_members(&class, Form::Constructor)
                    }
                    callable => self.signatures_of(from, &callable),
                },
            };
            self.choose_overloads(&call, candidates).into()
        })
    }

    /// The parameters that the arguments of `call` go to.
    pub fn parameters_for(&self, call: &Call, function: &Symbol) -> Vec<Symbol> {
        let mut parameters = match function.form {
            Form::Variant | Form::Record => {
                function.parts().filter(|part| part.form == Form::Variable).collect()
            }
            _ => function.parameters(),
        };
        if parameters.first().is_some_and(|first| first.has(Flags::RECEIVER))
            && !self.passes_receiver(call, function)
        {
            parameters.remove(0);
        }
        parameters
    }

    /// Whether the receiver is the first argument, as in `Type::method(value)`.
    fn passes_receiver(&self, call: &Call, function: &Symbol) -> bool {
        let name = call.name();
        let Node::Member { owner, .. } = name.node() else { return false };
        !function.has(Flags::CLASS_METHOD)
            && function.name() == name.name()
            && matches!(self.type_of(&name.at(owner)), Type::Static(_))
    }

    /// The parameter that takes the argument at `position`.
    pub fn parameter_at<'p>(
        &self,
        call: &Call,
        parameters: &'p [Symbol],
        position: usize,
    ) -> Option<&'p Symbol> {
        let argument = call.arguments.get(position)?;
        if matches!(argument.node(), Node::Key { .. }) {
            return parameters.iter().find(|parameter| parameter.name() == argument.name());
        }
        let is_trailing = position + 1 == call.arguments.len() && argument.lambda().is_some();
        if is_trailing && argument.unit.rules.features().has_trailing_lambdas {
            return parameters.last();
        }
        let variadic =
            parameters.iter().take(position + 1).find(|parameter| parameter.has(Flags::VARIADIC));
        variadic.or(parameters.get(position))
    }

    /// The type of one argument for `parameter`, before any substitution.
    pub fn argument_type(&self, parameter: &Symbol) -> Type {
        let written = self.written_type(parameter);
        let is_list = parameter.has(Flags::VARIADIC)
            && parameter.unit.rules.features().annotates_rest_as_list;
        if is_list { self.element(&parameter.unit, &written) } else { written }
    }

    /// `function` with the type arguments that `call` gives or implies. The lambdas from the
    /// position `before` on are left out, since their parameters depend on the result.
    pub fn infer(&self, call: &Call, function: &Applied, before: usize) -> Applied {
        let from = &call.callee.unit;
        let written: Vec<Type> = from
            .expressions(call.type_arguments)
            .iter()
            .map(|argument| self.denoted(argument))
            .collect();
        let is_function = function.symbol.form == Form::Function;
        let explicit = if is_function { self.apply(function, &written) } else { function.clone() };
        let known = explicit.bindings.0.iter().filter(|(_, argument)| argument.is_known());
        let mut inference = Inference { from, bound: known.cloned().collect() };
        let parameters = self.parameters_for(call, &function.symbol);
        let (lambdas, plain): (Vec<usize>, Vec<usize>) =
            (0..call.arguments.len()).partition(|&position| is_lambda(&call.arguments[position]));
        for position in
            plain.into_iter().chain(lambdas.into_iter().filter(|&position| position < before))
        {
            let Some(parameter) = self.parameter_at(call, &parameters, position) else { continue };
            let pattern = self.argument_type(parameter);
            if self.has_unbound(&pattern, &inference) {
                let actual = from.rules.argument(self.type_of(&call.arguments[position]));
                self.unify(&pattern, &actual, &mut inference);
            }
        }
        if function.symbol.has(Flags::EXTENSION) {
            let receiver = match call.name().node() {
                Node::Member { owner, .. } => self.type_of(&call.callee.at(owner)),
                _ => from.rules.this(self, &call.callee),
            };
            self.written_bases(&function.symbol)
                .iter()
                .for_each(|pattern| self.unify(pattern, &receiver, &mut inference));
        }
        Applied { symbol: function.symbol.clone(), bindings: inference.bindings() }
    }

    /// Whether an argument for `pattern` could bind anything. If not, its type is not needed.
    fn has_unbound(&self, pattern: &Type, inference: &Inference<'_>) -> bool {
        let any = |parts: &[Type]| parts.iter().any(|part| self.has_unbound(part, inference));
        match pattern {
            Type::Parameter(parameter) => !inference.has_bound(parameter),
            Type::Instance(instance) => instance
                .bindings
                .0
                .iter()
                .any(|(_, argument)| self.has_unbound(argument, inference)),
            Type::Function(overloads) => overloads.first().is_some_and(|function| {
                self.queries.recurse(|| self.has_unbound(&self.result_type(function), inference))
            }),
            Type::Static(inner) => self.has_unbound(inner, inference),
            Type::External(parts)
            | Type::Tuple(parts)
            | Type::Union(parts)
            | Type::Intersection(parts) => any(parts),
            _ => false,
        }
    }

    pub fn call_result(&self, expression: &Expression) -> Type {
        let Some(call) = Call::of(expression) else { return Type::Unknown };
        let rules = expression.unit.rules;
        if let Some(special) = rules.special_call(self, &call) {
            return special;
        }
        if let Some(class) = self.constructed(&call) {
            return self.new_instance(expression, &call, class);
        }
        let callees = self.callees(expression);
        let Some(function) = callees.first() else {
            let is_foreign = |argument| self.type_of(argument).is_foreign();
            return match self.type_of(&call.callee) {
                external @ Type::External(_)
                    if call.is_new || rules.is_external_type(&call.name()) =>
                {
                    external
                }
                Type::External(_)
                    if rules.features().external_results_are_external
                        && call.arguments.iter().all(is_foreign) =>
                {
                    Type::external()
                }
                component
                    if self.meaning(&call.callee).first().is_some_and(|field| {
                        field.symbol.has(Flags::ACCESSOR) && field.symbol.is_variable()
                    }) =>
                {
                    component
                }
                _ => Type::Unknown,
            };
        };
        if callees.iter().any(|other| self.result_type(other) != self.result_type(function)) {
            self.doubt();
        }
        let inferred = self.infer(&call, function, usize::MAX);
        let result = self.result_type(&self.with_defaults(inferred));
        match rules.features().has_type_gaps && call.type_arguments != List::default() {
            true => {
                self.fill_gaps(result, || self.result_type(&self.with_defaults(function.clone())))
            }
            false => result,
        }
    }

    /// `class`, with the type arguments that the constructor's arguments imply.
    fn new_instance(&self, expression: &Expression, call: &Call, class: Type) -> Type {
        let Type::Instance(instance) = &class else { return class };
        let parameters = self.type_parameters(&instance.symbol);
        if parameters.iter().all(|parameter| instance.bindings.get(parameter.key()).is_some()) {
            return class;
        }
        let Some(constructor) = self.callees(expression).first().cloned() else { return class };
        let inferred = self.infer(call, &constructor, usize::MAX).bindings;
        let own = parameters.iter().filter_map(|parameter| {
            Some((parameter.key(), inferred.get(parameter.key())?.clone()))
        });
        Type::Instance(self.with_defaults(Applied {
            symbol: instance.symbol.clone(),
            bindings: instance.bindings.with(own),
        }))
    }

    /// The methods `name` of `instance`, for rules that give a method a special role.
    pub fn methods(&self, from: &Rc<Unit>, instance: &Applied, name: &[u8]) -> Vec<Applied> {
        let receiver = Type::Instance(instance.clone());
        let access =
            Access { from, name, space: Space::Call, is_static: false, receiver: &receiver };
        self.inherited_member(&receiver, access).symbols().cloned().collect()
    }
}

/// Whether an argument is a lambda, whose type may depend on the call.
pub(super) fn is_lambda(argument: &Expression) -> bool {
    match argument.node() {
        Node::Key { value, .. } => argument.at(value).lambda().is_some(),
        _ => argument.lambda().is_some(),
    }
}
