//! Python: scopes by assignment, classes, and the forms of `typing`.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, Node, ScopeId, Space, Unary};

use super::{Features, Rules, python_modules};
use crate::resolve::typed::calls::Call;
use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::members::Access;
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Applied, Lookup, Module, Type};
use crate::resolve::typed::unit::{Expression, Symbol, Unit};

pub(super) struct Python;

/// The call that initialises `variable`, if it is one of the function `name`.
fn initialised_by(variable: &Symbol, name: &[u8]) -> Option<Call> {
    Call::of(&variable.value()?.direct()).filter(|call| call.callee.name() == name)
}

/// Adds the type variables in `written` that `found` lacks.
fn collect_variables(written: &Type, found: &mut Vec<Symbol>) {
    match written {
        Type::Parameter(variable)
            if variable.form == Form::Variable && !found.contains(variable) =>
        {
            found.push(variable.clone())
        }
        Type::Instance(instance) => {
            instance.bindings.0.iter().for_each(|(_, argument)| collect_variables(argument, found))
        }
        Type::External(parts) | Type::Tuple(parts) | Type::Union(parts) => {
            parts.iter().for_each(|part| collect_variables(part, found))
        }
        _ => {}
    }
}

/// The type of the parameter that the method of a base has under the same name.
fn inherited_parameter(engine: &Engine<'_>, parameter: &Symbol) -> Option<Type> {
    let method = parameter.unit.owner_of(parameter.scope)?;
    let inherited = engine.ancestors(&method.owner()?.into()).into_iter().find_map(|ancestor| {
        let overridden = ancestor.applied()?.symbol.parts_named(method.name()).pop()?;
        overridden.parts_named(parameter.name()).into_iter().next()?.annotation()
    });
    Some(engine.denoted(&inherited?))
}

impl Rules for Python {
    fn features(&self) -> &'static Features {
        &Features {
            name: "python",
            library: ("python", include_str!("../libraries/python.txt")),
            list_type: "tuple",
            boolean_type: "bool",
            declares_by_assignment: true,
            has_unions: true,
            narrows: true,
            indexes_with_apply: true,
            takes_first_overload: true,
            ..Features::USUAL
        }
    }

    fn accepts(&self, _: &Symbol, _: Space) -> bool {
        true
    }

    fn accepts_module(&self, _: Space) -> bool {
        true
    }

    /// The body of a class sees what it has assigned so far. Its methods see none of that.
    fn member_in_scope(
        &self,
        engine: &Engine<'_>,
        used: Use<'_>,
        scope: ScopeId,
        is_indirect: bool,
    ) -> Lookup {
        let is_earlier = |member: &Symbol| {
            !member.has(Flags::HIDDEN)
                && member.extent.end <= used.offset
                && (!member.is_variable()
                    || member.value().is_some_and(|value| value.node() != Node::Unknown))
        };
        let members = used
            .unit
            .named_in(scope, used.name)
            .filter(|member| !is_indirect && is_earlier(member));
        engine.follow_imports(members, used.space)
    }

    /// Every module defines these.
    fn global(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
        match name {
            b"__name__" | b"__file__" | b"__doc__" | b"__package__" | b"__spec__" => {
                Lookup::of_module(Module::Scope(from.clone(), ScopeId::FILE))
            }
            _ => engine.in_library(from, name, space).or_else(|| Lookup::External),
        }
    }

    fn root_member(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8]) -> Lookup {
        python_modules::top_level(engine, from, name)
    }

    fn module_at(&self, engine: &Engine<'_>, from: &Rc<Unit>, dots: &[u8]) -> Lookup {
        python_modules::relative(engine, from, dots)
    }

    fn module_member(
        &self,
        engine: &Engine<'_>,
        _: &Rc<Unit>,
        module: &Module,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        python_modules::member(engine, module, name, space)
    }

    fn library_member(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        match name {
            b"abc" => Lookup::of_module(Module::Library),
            _ => engine.in_library(from, name, space).or_else(|| Lookup::External),
        }
    }

    fn glob_member(&self, engine: &Engine<'_>, glob: &Symbol, name: &[u8], space: Space) -> Lookup {
        match glob.value().map(|path| engine.type_of(&path)).unwrap_or_default() {
            Type::Module(Module::Scope(unit, scope)) => {
                engine.scope_member(&unit, scope, name, space, false)
            }
            module => engine.member(&glob.unit, &module, name, space),
        }
    }

    /// An attribute that a method assigns is the one that a base declares, if one does.
    fn member(&self, engine: &Engine<'_>, receiver: &Type, access: Access<'_>) -> Lookup {
        let found = engine.inherited_member(receiver, access);
        let is_assigned = |member: &Applied| {
            member.symbol.has(Flags::HIDDEN) && member.symbol.annotation().is_none()
        };
        if found.symbols().any(|member| member.symbol.form == Form::Function) {
            return found
                .filter(|member| member.symbol().is_some_and(|member| !member.has(Flags::HIDDEN)));
        }
        let class = found
            .first()
            .and_then(|first| first.symbol.owner())
            .filter(|_| found.symbols().all(is_assigned));
        let ancestors = class.map(|class| engine.ancestors(&class.into())).unwrap_or_default();
        let inherited =
            ancestors.iter().filter_map(Type::applied).map(|base| engine.own_members(base, access));
        let mut declared = inherited.filter(|members| {
            members
                .iter()
                .any(|member| !is_assigned(member) && member.symbol.annotation().is_some())
        });
        declared.next().map_or(found, Lookup::of_symbols)
    }

    fn is_marker_base(&self, base: &Symbol) -> bool {
        matches!(base.name(), b"Generic" | b"Protocol" | b"object" | b"ABC")
    }

    fn type_parameters(&self, engine: &Engine<'_>, generic: &Symbol) -> Vec<Symbol> {
        let mut parameters = generic.written_type_parameters();
        if parameters.is_empty() && generic.form == Form::Record {
            // `Generic[T, U]` decides the order, and else the other bases do.
            let mut bases = generic.bases();
            bases.sort_by_key(|base| crate::resolve::typed::members::head_name(base) != b"Generic");
            for base in bases {
                let Node::Apply { arguments, .. } = base.node() else { continue };
                generic.unit.expressions(arguments).iter().for_each(|argument| {
                    collect_variables(&engine.denoted(argument), &mut parameters)
                });
            }
        }
        parameters
    }

    fn special_type(
        &self,
        engine: &Engine<'_>,
        symbol: &Symbol,
        arguments: &[Type],
    ) -> Option<Type> {
        if symbol.is_in_library() {
            return Some(match (symbol.name(), arguments) {
                (b"Union", _) => Type::union(arguments.iter().cloned()),
                (b"Any", _) => Type::Unknown,
                (b"Type" | b"type", [class]) => class.map(|class| class.clone().into_static()),
                (b"Tuple" | b"tuple", [element, rest]) if rest.name() == b"ellipsis" => {
                    engine.library_type(&symbol.unit, "Sequence", std::slice::from_ref(element))
                }
                (b"Tuple" | b"tuple", [_, _, ..]) => Type::Tuple(arguments.into()),
                _ => return None,
            });
        }
        let value = symbol.value().filter(|_| symbol.form == Form::Variable)?;
        if initialised_by(symbol, b"TypeVar").is_some() {
            return Some(Type::Parameter(symbol.clone()));
        }
        let supertype =
            initialised_by(symbol, b"NewType").and_then(|call| call.arguments.get(1).cloned());
        let aliased = engine.denoted(&supertype.unwrap_or(value));
        let mut variables = Vec::new();
        collect_variables(&aliased, &mut variables);
        let bindings = variables.iter().map(Symbol::key).zip(arguments.iter().cloned()).collect();
        Some(engine.substitute(&aliased, &crate::resolve::typed::types::Bindings(bindings)))
    }

    fn special_annotation(
        &self,
        engine: &Engine<'_>,
        name: &Expression,
        _: &Lookup,
        _: &[Type],
    ) -> Option<Type> {
        (name.name() == b"Self").then(|| engine.self_type(name))
    }

    /// The parser reads the strings in annotations. This is for those in an alias.
    fn quoted_type(
        &self,
        engine: &Engine<'_>,
        generic: &Expression,
        argument: &Expression,
    ) -> Option<Type> {
        let Node::Text(name) = argument.node() else { return None };
        if generic.name() == b"Literal" {
            return None;
        }
        let unit = &argument.unit;
        let named = engine.scope_member(unit, ScopeId::FILE, unit.slice(name), Space::Type, false);
        Some(named.first().map(|class| engine.instantiate(class, &[])).unwrap_or_default())
    }

    fn variable_bounds(&self, engine: &Engine<'_>, variable: &Symbol) -> Vec<Type> {
        let arguments =
            initialised_by(variable, b"TypeVar").map(|call| call.arguments).unwrap_or_default();
        let bound = |argument: &Expression| match argument.node() {
            Node::Key { value, .. } => (argument.name() == b"bound").then(|| argument.at(value)),
            _ => Some(argument.clone()),
        };
        arguments.iter().skip(1).filter_map(bound).map(|bound| engine.denoted(&bound)).collect()
    }

    fn special_variable(&self, engine: &Engine<'_>, variable: &Symbol) -> Option<Type> {
        let written = variable.annotation();
        if written
            .as_ref()
            .is_some_and(|written| matches!(written.name(), b"Final" | b"ClassVar" | b"TypeAlias"))
        {
            return Some(engine.type_of(&variable.value()?));
        }
        if variable.form != Form::Parameter || written.is_some() {
            return None;
        }
        if !variable.has(Flags::RECEIVER) {
            return inherited_parameter(engine, variable);
        }
        let method = variable.unit.owner_of(variable.scope)?;
        let receiver = Type::Parameter(method.owner()?);
        let is_class = method.has(Flags::CLASS_METHOD)
            || matches!(method.name(), b"__new__" | b"__init_subclass__");
        Some(if is_class { receiver.into_static() } else { receiver })
    }

    fn variadic(&self, engine: &Engine<'_>, parameter: &Symbol, written: Type) -> Type {
        match parameter.has(Flags::OPTIONAL) {
            true => engine.library_type(&parameter.unit, "dict", &[Type::external(), written]),
            false => engine.library_type(&parameter.unit, "tuple", &[written]),
        }
    }

    /// An operator of a class may return any type.
    fn arithmetic(&self, left: Type, _: &dyn Fn() -> Type) -> Type {
        left
    }

    fn unary(&self, engine: &Engine<'_>, from: &Rc<Unit>, _: Unary, manager: &Type) -> Type {
        engine
            .invoke(from, manager, "__enter__")
            .or_else(|| engine.invoke(from, manager, "__aenter__"))
    }

    fn element(&self, engine: &Engine<'_>, from: &Rc<Unit>, iterable: &Type) -> Type {
        // A loop over an enum yields its members.
        if let Type::Static(class) = iterable {
            return Type::clone(class);
        }
        let iterator = engine
            .invoke(from, iterable, "__iter__")
            .or_else(|| engine.invoke(from, iterable, "__aiter__"));
        engine.invoke(from, &iterator, "__next__")
    }

    fn indexed(&self, engine: &Engine<'_>, from: &Rc<Unit>, base: &Type, _: &Type) -> Type {
        engine.invoke(from, base, "__getitem__")
    }

    fn nth(&self, engine: &Engine<'_>, from: &Rc<Unit>, whole: &Type, position: usize) -> Type {
        let ancestors =
            whole.applied().map(|instance| engine.ancestors(instance)).unwrap_or_default();
        match ancestors.iter().any(|base| base.name() == b"NamedTuple") {
            true => engine.field_at(whole, position),
            false => self.element(engine, from, whole),
        }
    }

    fn special_call(&self, engine: &Engine<'_>, call: &Call) -> Option<Type> {
        let name = call.callee.name();
        let is_built_in = || {
            engine
                .meaning(&call.callee)
                .first()
                .is_some_and(|function| function.symbol.is_in_library())
        };
        match (name, &call.arguments[..]) {
            (b"cast", [target, _]) if is_built_in() => Some(engine.denoted(target)),
            (b"type", [value]) if is_built_in() => Some(engine.type_of(value).into_static()),
            _ => None,
        }
    }

    fn is_external_type(&self, name: &Expression) -> bool {
        name.name().first().is_some_and(u8::is_ascii_uppercase)
            && !matches!(name.name(), b"Mock" | b"MagicMock")
    }

    fn call_signatures(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        object: &Applied,
    ) -> Vec<Applied> {
        engine.methods(from, object, b"__call__")
    }

    fn constructors(&self, engine: &Engine<'_>, from: &Rc<Unit>, class: &Applied) -> Vec<Applied> {
        let initialisers = engine.methods(from, class, b"__init__");
        if initialisers.is_empty() { engine.methods(from, class, b"__new__") } else { initialisers }
    }
}
