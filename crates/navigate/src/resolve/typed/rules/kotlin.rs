//! Kotlin: Java's packages, with extensions, companions and implicit receivers.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, ScopeId, Space};

use super::{Features, Rules, is_in_space, java, packages};
use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::members::Access;
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Applied, Lookup, Module, Type};
use crate::resolve::typed::unit::{Expression, Symbol, Unit};

pub(super) struct Kotlin;

/// The receiver that the code of `function` has besides those around it. It is unknown for a
/// lambda that is passed to something unknown.
fn receiver_of(engine: &Engine<'_>, function: &Symbol) -> Option<Type> {
    if function.has(Flags::EXTENSION) {
        return engine.written_bases(function).pop();
    }
    function.unit.summary.expression_of(function.id)?;
    let Some(signature) = engine.expected_signature(function) else { return Some(Type::Unknown) };
    let receiver = engine.written_bases(&signature.symbol).pop()?;
    Some(engine.substitute(&receiver, &signature.bindings))
}

/// Where a property and a function share a name, a use without a call means the property.
fn prefer_property(found: Lookup, space: Space) -> Lookup {
    let has_property =
        space == Space::Any && found.symbols().any(|member| member.symbol.is_variable());
    found.filter(|member| !has_property || member.symbol().is_some_and(Symbol::is_variable))
}

impl Rules for Kotlin {
    fn features(&self) -> &'static Features {
        &Features {
            name: "kotlin",
            library: ("kotlin", include_str!("../libraries/kotlin.txt")),
            list_type: "Array",
            boolean_type: "Boolean",
            narrows: true,
            inherits_overloads: true,
            has_trailing_lambdas: true,
            ..Features::USUAL
        }
    }

    /// A class is called like a function, and so is a variable that holds one.
    fn accepts(&self, symbol: &Symbol, space: Space) -> bool {
        match space {
            Space::Call if symbol.is_variable() => {
                symbol.annotation().is_none_or(|written| written.lambda().is_some())
            }
            Space::Call => symbol.form != Form::Label,
            _ => is_in_space(symbol, space),
        }
    }

    fn member_in_scope(
        &self,
        engine: &Engine<'_>,
        used: Use<'_>,
        scope: ScopeId,
        _: bool,
    ) -> Lookup {
        prefer_property(packages::implicit_member(engine, used, scope), used.space)
    }

    fn implicit_in_block(&self, engine: &Engine<'_>, used: Use<'_>, scope: ScopeId) -> Lookup {
        let Use { unit, name, space, .. } = used;
        let is_its_scope = |owner: &Symbol| {
            owner.body == Some(scope) || owner.is_variable() && owner.header == Some(scope)
        };
        let Some(function) =
            unit.owner_of(scope).filter(|owner| is_its_scope(owner) && space != Space::Type)
        else {
            return Lookup::Unknown;
        };
        if name == b"it" && function.has(Flags::OPTIONAL) {
            let takes_none = engine
                .expected_signature(&function)
                .is_some_and(|expected| expected.symbol.parameters().is_empty());
            return Lookup::of_symbols(function.parameters().into_iter().filter(|_| !takes_none));
        }
        // A local hides the members of every receiver.
        let mut outer =
            unit.summary.scopes_from(scope).filter(|&outer| unit.summary[outer].is_in_function);
        if outer.any(|outer| unit.named_in(outer, name).next().is_some()) {
            return Lookup::Unknown;
        }
        match engine.queries.isolated(|| receiver_of(engine, &function)).0 {
            Some(Type::Unknown) if name.first().is_some_and(u8::is_ascii_lowercase) => {
                engine.doubt()
            }
            Some(receiver) => {
                return engine.inherited_member(
                    &receiver,
                    Access { from: unit, name, space, is_static: false, receiver: &receiver },
                );
            }
            None => {}
        }
        Lookup::Unknown
    }

    fn shared_in_scope(
        &self,
        engine: &Engine<'_>,
        unit: &Rc<Unit>,
        scope: ScopeId,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        if scope == ScopeId::FILE {
            packages::declared_in(engine, unit, &packages::package_of(unit, scope), name, space)
        } else {
            Lookup::Unknown
        }
    }

    fn global(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
        packages::global(engine, from, "kotlin", name, space)
    }

    fn root_member(&self, _: &Engine<'_>, _: &Rc<Unit>, name: &[u8]) -> Lookup {
        Lookup::of_module(Module::Package(name.into()))
    }

    fn module_member(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        module: &Module,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        packages::member(engine, from, module, name, space)
    }

    fn accepts_module(&self, space: Space) -> bool {
        space != Space::Label
    }

    fn glob_member(&self, engine: &Engine<'_>, glob: &Symbol, name: &[u8], space: Space) -> Lookup {
        packages::glob_member(engine, glob, name, space)
    }

    fn member(&self, engine: &Engine<'_>, receiver: &Type, access: Access<'_>) -> Lookup {
        let Access { from, name, space, .. } = access;
        let own = engine.inherited_member(receiver, access);
        if own.is_found() {
            return prefer_property(own, space);
        }
        let in_file = Lookup::of_symbols(
            from.named(name)
                .filter(|other| other.has(Flags::EXTENSION) && self.accepts(other, space)),
        );
        let imported =
            || engine.lookup(Use { unit: from, scope: ScopeId::FILE, offset: 0, name, space });
        let extension = packages::extensions(engine, in_file, receiver)
            .or_else(|| packages::extensions(engine, imported(), receiver));
        // A type from outside may have a member of that name, which would win.
        if matches!(receiver, Type::External(_))
            && extension.symbols().any(|found| !found.symbol.is_in_library())
        {
            engine.doubt();
        }
        Lookup::first_found([extension, own])
    }

    /// The members of a companion count as those of its class.
    fn added_members(
        &self,
        engine: &Engine<'_>,
        instance: &Applied,
        access: Access<'_>,
    ) -> Vec<Applied> {
        let mut companions = instance.symbol.parts().filter(|part| part.has(Flags::EMBEDDED));
        match companions.next() {
            Some(companion) if access.name == b"Companion" => vec![companion.into()],
            Some(companion) => engine.own_members(&companion.into(), access),
            None => Vec::new(),
        }
    }

    fn is_self_type(&self, owner: &Symbol) -> bool {
        matches!(owner.form, Form::Record | Form::Interface | Form::Variant)
            || owner.has(Flags::EXTENSION)
    }

    fn this(&self, engine: &Engine<'_>, at: &Expression) -> Type {
        let owners =
            at.unit.summary.scopes_from(at.scope()).filter_map(|scope| at.unit.owner_of(scope));
        let receiver = owners
            .take_while(|owner| owner.form == Form::Function)
            .find_map(|function| receiver_of(engine, &function));
        receiver.unwrap_or_else(|| engine.self_type(at))
    }

    fn element(&self, engine: &Engine<'_>, from: &Rc<Unit>, iterable: &Type) -> Type {
        engine.invoke(from, &engine.invoke(from, iterable, "iterator"), "next")
    }

    fn is_external_type(&self, name: &Expression) -> bool {
        name.name().first().is_some_and(u8::is_ascii_uppercase)
    }

    fn call_signatures(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        object: &Applied,
    ) -> Vec<Applied> {
        let invoke = engine.methods(from, object, b"invoke");
        if invoke.is_empty() { java::abstract_method(engine, object) } else { invoke }
    }
}
