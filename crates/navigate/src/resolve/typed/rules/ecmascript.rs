//! TypeScript and JavaScript. See also `ecmascript_modules` and `ecmascript_globals`.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, Node, ScopeId, Space};

use super::{Features, Rules, ecmascript_globals, ecmascript_modules, is_in_space, packages};
use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::members::Access;
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Applied, Lookup, Module, Type};
use crate::resolve::typed::unit::{Expression, Symbol, Unit};

pub(super) struct EcmaScript;

/// The other declarations that are merged with an interface or a class in its scope.
fn merged_with(class: &Symbol) -> Vec<Symbol> {
    let is_merged =
        |other: &Symbol| other != class && matches!(other.form, Form::Interface | Form::Record);
    if class.name().is_empty() {
        Vec::new()
    } else {
        class.unit.named_in(class.scope, class.name()).filter(is_merged).collect()
    }
}

fn is_object_literal(record: &Symbol) -> bool {
    let expression = record.unit.summary.expression_of(record.id);
    expression.is_some_and(|node| matches!(record.unit.summary[node], Node::Object { .. }))
}

impl Rules for EcmaScript {
    fn features(&self) -> &'static Features {
        &Features {
            name: "ecmascript",
            library: ("typescript", include_str!("../libraries/typescript.txt")),
            list_type: "Array",
            integer_type: "Number",
            indexes_by_type: true,
            boolean_type: "Boolean",
            has_unions: true,
            narrows: true,
            takes_first_overload: true,
            annotates_rest_as_list: true,
            prefers_first_base: true,
            merges_intersections: true,
            ..Features::USUAL
        }
    }

    fn accepts(&self, symbol: &Symbol, space: Space) -> bool {
        match (space, symbol.form) {
            (Space::Type, Form::Variant) => true,
            (Space::Call, _) => is_in_space(symbol, Space::Value),
            _ => is_in_space(symbol, space),
        }
    }

    fn accepts_module(&self, space: Space) -> bool {
        space != Space::Label
    }

    fn special_name(&self, engine: &Engine<'_>, used: Use<'_>) -> Option<Lookup> {
        packages::delegated_class(engine, used)
    }

    /// Only the members of an enum see each other.
    fn member_in_scope(&self, _: &Engine<'_>, used: Use<'_>, scope: ScopeId, _: bool) -> Lookup {
        Lookup::of_symbols(
            used.unit.named_in(scope, used.name).filter(|member| member.form == Form::Variant),
        )
    }

    fn global(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
        engine
            .in_library(from, name, space)
            .or_else(|| ecmascript_globals::global(engine, from, name, space))
    }

    /// An element of JSX in lower case.
    fn root_member(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8]) -> Lookup {
        let tables = ecmascript_globals::intrinsic_elements(engine, from);
        let entries = tables
            .into_iter()
            .map(|table| engine.member(from, &Type::Instance(table.into()), name, Space::Value));
        Lookup::first_found(entries).or_else(|| Lookup::External)
    }

    fn module_at(&self, engine: &Engine<'_>, from: &Rc<Unit>, path: &[u8]) -> Lookup {
        ecmascript_modules::resolve(engine, from, path)
    }

    fn module_member(
        &self,
        engine: &Engine<'_>,
        _: &Rc<Unit>,
        module: &Module,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        let Module::Scope(unit, scope) = module else { return Lookup::Unknown };
        engine.scope_member(unit, *scope, name, space, true)
    }

    /// `export *` passes no default on. The shorthand in `module.exports = { run }` is only an alias.
    fn glob_member(&self, engine: &Engine<'_>, glob: &Symbol, name: &[u8], space: Space) -> Lookup {
        let Some(exported) =
            glob.value().filter(|_| name != b"default" || glob.has(Flags::EMBEDDED))
        else {
            return Lookup::Unknown;
        };
        let found = engine.member(&glob.unit, &engine.type_of(&exported), name, space);
        let shorthand = found
            .first()
            .filter(|property| property.symbol.has(Flags::EMBEDDED))
            .and_then(|property| property.symbol.value());
        shorthand.map_or(found, |variable| engine.meaning(&variable))
    }

    /// Every object has the members of `Object`.
    fn member(&self, engine: &Engine<'_>, receiver: &Type, access: Access<'_>) -> Lookup {
        engine
            .inherited_member(receiver, access)
            .or_else(|| ecmascript_globals::augmented_member(engine, receiver, access))
            .or_else(|| {
                let root =
                    if matches!(receiver, Type::Function(_)) { "Function" } else { "Object" };
                let inherited = engine.inherited_member(
                    &engine.library_type(access.from, root, &[]),
                    Access { is_static: false, ..access },
                );
                Some(inherited).filter(Lookup::is_found).unwrap_or_default()
            })
    }

    fn accepts_member(&self, member: &Symbol, access: Access<'_>) -> bool {
        // A declared field makes the assignments to it uses.
        let is_repeated = member.has(Flags::HIDDEN)
            && member
                .unit
                .named_in(member.scope, member.name())
                .any(|other| !other.has(Flags::HIDDEN));
        self.accepts(member, access.space)
            && member.has(Flags::PRIVATE) == (access.space == Space::Private)
            && member.has(Flags::STATIC) == access.is_static
            && !is_repeated
    }

    fn added_members(
        &self,
        _: &Engine<'_>,
        instance: &Applied,
        access: Access<'_>,
    ) -> Vec<Applied> {
        let members = merged_with(&instance.symbol)
            .into_iter()
            .flat_map(|other| other.parts_named(access.name));
        Engine::found(
            members.filter(|member| self.accepts_member(member, access)),
            &instance.bindings,
        )
        .symbols()
        .cloned()
        .collect()
    }

    fn bases(&self, engine: &Engine<'_>, class: &Symbol) -> Vec<Type> {
        std::iter::once(class.clone())
            .chain(merged_with(class))
            .flat_map(|part| engine.written_bases(&part))
            .collect()
    }

    fn is_self_type(&self, owner: &Symbol) -> bool {
        matches!(owner.form, Form::Record | Form::Interface)
            && !is_object_literal(owner)
            && (owner.form == Form::Record || !owner.name().is_empty())
    }

    fn special_type(
        &self,
        engine: &Engine<'_>,
        symbol: &Symbol,
        arguments: &[Type],
    ) -> Option<Type> {
        let first = arguments.first().filter(|_| symbol.is_in_library())?;
        let from = &symbol.unit;
        let signature = || engine.signature_of(from, first);
        Some(match symbol.name() {
            b"ReturnType" => {
                signature().map(|function| engine.result_type(&function)).unwrap_or_default()
            }
            b"Parameters" => Type::Tuple(
                signature()
                    .iter()
                    .flat_map(|function| function.symbol.parameters())
                    .map(|parameter| engine.written_type(&parameter))
                    .collect(),
            ),
            b"Omit" => Type::Omit(first.clone().into(), arguments.get(1)?.clone().into()),
            b"InstanceType" => first.instance(),
            b"Awaited" => engine.awaited(from, first),
            b"Exclude" => Type::union(first.alternatives().into_iter().filter(|part| {
                !arguments[1..]
                    .iter()
                    .flat_map(Type::alternatives)
                    .any(|excluded| excluded == *part)
            })),
            _ => return None,
        })
    }

    fn projection(&self, engine: &Engine<'_>, from: &Rc<Unit>, base: &Type, name: &[u8]) -> Type {
        self.indexed(engine, from, base, &Type::Text(name.into()))
    }

    /// An arrow function has the `this` of the code around it.
    fn this(&self, engine: &Engine<'_>, at: &Expression) -> Type {
        let unit = &at.unit;
        let is_arrow = |function: &Symbol| {
            let code = unit.slice(function.extent);
            function.name().is_empty()
                && !code.strip_prefix(b"async ").unwrap_or(code).starts_with(b"function")
        };
        let mut owners =
            unit.summary.scopes_from(at.scope()).filter_map(|scope| unit.owner_of(scope));
        let function = owners.find(|owner| {
            self.is_self_type(owner)
                || matches!(owner.form, Form::Function | Form::Constructor) && !is_arrow(owner)
        });
        let Some(function) = function.filter(|function| !self.is_self_type(function)) else {
            return engine.self_type(at);
        };
        if let Some(declared) =
            function.parameters().into_iter().find(|parameter| parameter.has(Flags::RECEIVER))
        {
            return engine.written_type(&declared);
        }
        let expected = engine.expected_signature(&function).and_then(|signature| {
            let declared = signature
                .symbol
                .parameters()
                .into_iter()
                .find(|parameter| parameter.has(Flags::RECEIVER))?;
            Some(engine.substitute(&engine.written_type(&declared), &signature.bindings))
        });
        expected.unwrap_or_else(|| match function.owner() {
            Some(object) if is_object_literal(&object) => {
                let literal =
                    unit.summary.expression_of(object.id).map(|node| unit.expression(node));
                literal
                    .map(|literal| engine.expected_type(&literal))
                    .unwrap_or_default()
                    .or_else(|| Type::Instance(object.into()))
            }
            Some(class) if function.has(Flags::STATIC) => {
                Type::Instance(class.into()).into_static()
            }
            Some(class) => Type::Parameter(class),
            None => Type::Unknown,
        })
    }

    fn variadic(&self, _: &Engine<'_>, _: &Symbol, written: Type) -> Type {
        written
    }

    fn asynchronous(&self, engine: &Engine<'_>, function: &Symbol, result: Type) -> Type {
        engine.library_type(&function.unit, "Promise", &[engine.awaited(&function.unit, &result)])
    }

    fn indexed(&self, engine: &Engine<'_>, from: &Rc<Unit>, base: &Type, index: &Type) -> Type {
        let by_any_key = || {
            let parts = match base {
                Type::Parameter(parameter) => engine.bounds(parameter),
                Type::Intersection(parts) => parts.clone(),
                _ => [base.clone()].into(),
            };
            let mut indexers = parts
                .iter()
                .filter_map(Type::applied)
                .flat_map(|object| engine.unnamed_members(object, Form::Indexer));
            indexers.next().map(|indexer| engine.type_of_symbol(&indexer)).unwrap_or_default()
        };
        index.map(|index| match (base, index) {
            (Type::Parameter(parameter), Type::Text(name))
                if parameter.form == Form::TypeParameter =>
            {
                Type::Projection(Rc::new(base.clone()), name.clone())
            }
            (_, Type::Text(name)) => engine.read(from, base, name).or_else(by_any_key),
            _ => by_any_key(),
        })
    }

    fn nth(&self, engine: &Engine<'_>, from: &Rc<Unit>, whole: &Type, _: usize) -> Type {
        self.element(engine, from, whole)
    }

    fn call_signatures(&self, engine: &Engine<'_>, _: &Rc<Unit>, object: &Applied) -> Vec<Applied> {
        engine.unnamed_members(object, Form::Function)
    }

    fn constructors(&self, engine: &Engine<'_>, _: &Rc<Unit>, class: &Applied) -> Vec<Applied> {
        engine.unnamed_members(class, Form::Constructor)
    }
}
