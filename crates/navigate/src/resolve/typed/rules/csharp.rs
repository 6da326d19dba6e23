//! C#: nested namespaces, partial classes and extension methods.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_summary::{Flags, Form, ScopeId, ScopeKind, Space};
use srcdex_syntax::Kind;

use super::{Features, Rules, is_in_space, java, packages};
use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::members::Access;
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Applied, Lookup, Module, Type};
use crate::resolve::typed::unit::{Symbol, Unit};

pub(super) struct CSharp;

/// Whether some file declares the namespace `name`, or one inside it.
fn is_namespace(engine: &Engine<'_>, name: &[u8]) -> bool {
    let parts: Vec<&[u8]> = name.split_str(".").collect();
    let files = engine.cache.files_mentioning(&parts, srcdex_search::Mention::Used);
    let declaration = [b"namespace ", name].concat();
    files.iter().any(|file| {
        engine.cache.any_mention(file, |text| crate::text::has_word(text, &declaration))
    })
}

/// The other declarations of a partial class.
fn other_parts(engine: &Engine<'_>, class: &Symbol) -> Vec<Symbol> {
    if !class.has(Flags::PARTIAL) {
        return Vec::new();
    }
    let package = packages::package_of(&class.unit, class.scope);
    let parts = packages::declared_in(engine, &class.unit, &package, class.name(), Space::Type);
    parts
        .symbols()
        .map(|part| part.symbol.clone())
        .filter(|part| part != class && part.has(Flags::PARTIAL))
        .collect()
}

impl Rules for CSharp {
    fn features(&self) -> &'static Features {
        &Features {
            name: "csharp",
            library: ("java", include_str!("../libraries/csharp.txt")),
            inherits_overloads: true,
            names_constructors: true,
            ..Features::USUAL
        }
    }

    /// A variable that holds a delegate is called like a method.
    fn accepts(&self, symbol: &Symbol, space: Space) -> bool {
        is_in_space(symbol, space) || space == Space::Call && symbol.is_variable()
    }

    fn special_name(&self, engine: &Engine<'_>, used: Use<'_>) -> Option<Lookup> {
        if used.space != Space::Macro {
            return packages::delegated_class(engine, used);
        }
        // The attribute `[Sealed]` is the class `SealedAttribute`, or else `Sealed`.
        let long = [used.name, b"Attribute"].concat();
        let classes = [&long[..], used.name]
            .map(|name| engine.lookup(Use { name, space: Space::Type, ..used }));
        Some(Lookup::first_found(classes))
    }

    fn member_in_scope(
        &self,
        engine: &Engine<'_>,
        used: Use<'_>,
        scope: ScopeId,
        _: bool,
    ) -> Lookup {
        packages::implicit_member(engine, used, scope)
    }

    /// `namespace A.B` sees `A.B` and then `A`.
    fn shared_in_scope(
        &self,
        engine: &Engine<'_>,
        unit: &Rc<Unit>,
        scope: ScopeId,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        if unit.summary[scope].kind != ScopeKind::Module {
            return Lookup::Unknown;
        }
        let namespace = packages::package_of(unit, scope);
        let outer = namespace.rfind_iter(".").map(|dot| &namespace[..dot]);
        Lookup::first_found(
            std::iter::once(&namespace[..])
                .chain(outer)
                .map(|namespace| packages::declared_in(engine, unit, namespace, name, space)),
        )
    }

    /// A `global using` may be in any file, so a type that some namespace has is left to a guess.
    fn global(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
        let found =
            engine.in_library(from, name, space).or_else(|| self.root_member(engine, from, name));
        let sites = || engine.sites_named(name, |file| engine.cache.path(file).ends_with(b".cs"));
        let may_be_imported =
            || sites().iter().any(|site| site.container_kind() == Some(Kind::Namespace));
        if !found.is_found() && may_be_imported() { Lookup::Unknown } else { found }
    }

    fn root_member(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8]) -> Lookup {
        self.module_member(engine, from, &Module::Package(Rc::default()), name, Space::Type)
    }

    fn module_member(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        module: &Module,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        let Module::Package(namespace) = module else { return Lookup::Unknown };
        let inner = packages::qualified(namespace, name);
        packages::declared_in(engine, from, namespace, name, space).or_else(|| {
            engine.imported(from, b"namespace", &inner, space, || {
                match is_namespace(engine, &inner) {
                    true => Lookup::of_module(Module::Package(inner.as_slice().into())),
                    false => Lookup::External,
                }
            })
        })
    }

    fn glob_member(&self, engine: &Engine<'_>, glob: &Symbol, name: &[u8], space: Space) -> Lookup {
        packages::glob_member(engine, glob, name, space)
    }

    fn member(&self, engine: &Engine<'_>, receiver: &Type, access: Access<'_>) -> Lookup {
        let own = engine.inherited_member(receiver, access);
        if own.is_found() || access.space != Space::Call || access.is_static {
            return own;
        }
        let mut sites =
            engine.sites_named(access.name, |file| engine.cache.path(file).ends_with(b".cs"));
        sites.retain(|site| site.kind == Kind::Method);
        let methods = Lookup::of_symbols(sites.iter().filter_map(|site| engine.symbol_of(site)));
        let extensions = packages::extensions(engine, methods, receiver);
        // Whether their namespace is in use is not checked, nor what a type from outside has itself.
        if extensions.is_found() && !matches!(own, Lookup::Unknown) {
            engine.doubt();
        }
        Lookup::first_found([extensions, own])
    }

    fn accepts_member(&self, member: &Symbol, access: Access<'_>) -> bool {
        self.accepts(member, access.space) && !member.has(Flags::HIDDEN)
    }

    fn added_members(
        &self,
        engine: &Engine<'_>,
        instance: &Applied,
        access: Access<'_>,
    ) -> Vec<Applied> {
        let members = other_parts(engine, &instance.symbol)
            .into_iter()
            .flat_map(|part| part.parts_named(access.name));
        members.filter(|member| self.accepts_member(member, access)).map(Applied::from).collect()
    }

    fn bases(&self, engine: &Engine<'_>, class: &Symbol) -> Vec<Type> {
        std::iter::once(class.clone())
            .chain(other_parts(engine, class))
            .flat_map(|part| engine.written_bases(&part))
            .collect()
    }

    fn arithmetic(&self, left: Type, right: &dyn Fn() -> Type) -> Type {
        java::promoted(left, right())
    }

    fn indexed(&self, engine: &Engine<'_>, from: &Rc<Unit>, base: &Type, _: &Type) -> Type {
        let indexers = base
            .applied()
            .map(|base| engine.unnamed_members(base, Form::Indexer))
            .unwrap_or_default();
        indexers.first().map_or_else(
            || engine.invoke(from, base, "get$"),
            |indexer| engine.type_of_symbol(indexer),
        )
    }

    fn call_signatures(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        object: &Applied,
    ) -> Vec<Applied> {
        engine.methods(from, object, b"Invoke")
    }
}
