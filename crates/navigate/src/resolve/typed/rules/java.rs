//! Java.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, Node, ScopeId, Space};

use super::{Features, Rules, is_in_space, packages};
use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::members::Access;
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Applied, Lookup, Module, Type};
use crate::resolve::typed::unit::{Expression, Symbol, Unit};

pub(super) struct Java;

/// The type of arithmetic on numbers and strings: the first of these that an operand has.
const PROMOTIONS: [&[u8]; 6] = [b"String", b"double", b"float", b"long", b"int", b"boolean"];

pub(super) fn promoted(left: Type, right: Type) -> Type {
    let rank = |operand: &Type| {
        PROMOTIONS.iter().position(|name| *name == operand.name()).unwrap_or(PROMOTIONS.len())
    };
    if rank(&right) < rank(&left) && (left.is_known() || right.name() == b"String") {
        right
    } else {
        left
    }
}

/// The one abstract method of a functional interface.
pub(super) fn abstract_method(engine: &Engine<'_>, interface: &Applied) -> Vec<Applied> {
    let is_abstract = |method: &Symbol| {
        method.form == Form::Function
            && !method.has(Flags::STATIC)
            && !method.unit.slice(method.extent).ends_with(b"}")
            && !matches!(method.name(), b"equals" | b"hashCode" | b"toString")
    };
    if interface.symbol.form != Form::Interface {
        return Vec::new();
    }
    let ancestors = engine.ancestors(interface);
    let owners = std::iter::once(interface).chain(ancestors.iter().filter_map(Type::applied));
    let mut methods = owners
        .map(|owner| Engine::found(owner.symbol.parts().filter(is_abstract), &owner.bindings));
    let nearest = methods.find(Lookup::is_found).unwrap_or_default();
    if nearest.entities().len() == 1 { nearest.symbols().cloned().collect() } else { Vec::new() }
}

impl Rules for Java {
    fn features(&self) -> &'static Features {
        &Features {
            name: "java",
            library: ("java", include_str!("../libraries/java.txt")),
            inherits_overloads: true,
            external_results_are_external: true,
            names_constructors: true,
            ..Features::USUAL
        }
    }

    fn special_name(&self, engine: &Engine<'_>, used: Use<'_>) -> Option<Lookup> {
        packages::delegated_class(engine, used)
    }

    fn member_in_scope(
        &self,
        engine: &Engine<'_>,
        used: Use<'_>,
        scope: ScopeId,
        _: bool,
    ) -> Lookup {
        packages::implicit_member(engine, used, scope).filter(|entity| {
            used.space != Space::Any
                || entity.symbol().is_some_and(|member| member.form != Form::Function)
        })
    }

    fn shared_in_scope(
        &self,
        engine: &Engine<'_>,
        unit: &Rc<Unit>,
        scope: ScopeId,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        let is_file = scope == ScopeId::FILE && space != Space::Call;
        if is_file {
            packages::declared_in(engine, unit, &packages::package_of(unit, scope), name, space)
        } else {
            Lookup::Unknown
        }
    }

    fn global(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
        packages::global(engine, from, "java.lang", name, space)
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

    fn glob_member(&self, engine: &Engine<'_>, glob: &Symbol, name: &[u8], space: Space) -> Lookup {
        packages::glob_member(engine, glob, name, space)
    }

    /// Every type has the methods of `Object`.
    fn member(&self, engine: &Engine<'_>, receiver: &Type, access: Access<'_>) -> Lookup {
        engine.inherited_member(receiver, access).or_else(|| {
            let object = engine
                .type_of_lookup(&self.global(engine, access.from, b"Object", Space::Type))
                .instance();
            Some(engine.inherited_member(&object, access))
                .filter(Lookup::is_found)
                .unwrap_or_default()
        })
    }

    /// A field and a method may share a name. Only a static import takes both.
    fn accepts_member(&self, member: &Symbol, access: Access<'_>) -> bool {
        let is_field_first = access.space == Space::Any
            && member.form == Form::Function
            && (!member.has(Flags::STATIC) || !access.is_static);
        is_in_space(member, access.space) && !is_field_first
    }

    fn is_self_type(&self, owner: &Symbol) -> bool {
        matches!(owner.form, Form::Record | Form::Interface | Form::Variant)
    }

    /// The label of a `case` is a constant of its enum, or else an expression.
    fn key(&self, engine: &Engine<'_>, key: &Expression, literal: &Type) -> Lookup {
        let Node::Key { name, value } = key.node() else { return Lookup::Unknown };
        if value.present().is_some() {
            return engine.member(&key.unit, literal, key.name(), Space::Call);
        }
        let constant = engine.member(&key.unit, literal, key.name(), Space::Any);
        if constant.is_found()
            || matches!(literal, Type::External(_)) && key.unit.named(key.name()).next().is_none()
        {
            return constant;
        }
        let in_scope = engine.lookup(Use {
            unit: &key.unit,
            scope: key.scope(),
            offset: name.start,
            name: key.name(),
            space: Space::Any,
        });
        if literal.is_known() || in_scope.is_found() { in_scope } else { Lookup::Unknown }
    }

    fn arithmetic(&self, left: Type, right: &dyn Fn() -> Type) -> Type {
        promoted(left, right())
    }

    fn element(&self, engine: &Engine<'_>, from: &Rc<Unit>, iterable: &Type) -> Type {
        engine.invoke(from, &engine.invoke(from, iterable, "iterator"), "next")
    }

    fn call_signatures(&self, engine: &Engine<'_>, _: &Rc<Unit>, object: &Applied) -> Vec<Applied> {
        abstract_method(engine, object)
    }
}
