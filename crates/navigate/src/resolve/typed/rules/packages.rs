//! What Java, Kotlin and C# share: packages that span files, and members that need no `this`.

use std::rc::Rc;

use srcdex_reader::file_traits::stem;
use srcdex_summary::{Flags, Form, ScopeId, ScopeKind, Space};
use srcdex_syntax::Kind;

use crate::languages::same_family;
use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::members::Access;
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Entity, Lookup, Module, Type};
use crate::resolve::typed::unit::{Symbol, Unit};
use crate::site::Site;

pub(super) fn qualified(package: &[u8], name: &[u8]) -> Vec<u8> {
    if package.is_empty() { name.to_vec() } else { [package, b".", name].concat() }
}

/// The qualified name of the package or namespace around `scope`.
pub(super) fn package_of(unit: &Rc<Unit>, scope: ScopeId) -> Vec<u8> {
    let modules = unit
        .summary
        .scopes_from(scope)
        .filter(|&scope| unit.summary[scope].kind == ScopeKind::Module);
    let packages: Vec<Symbol> = modules.filter_map(|scope| unit.owner_of(scope)).collect();
    packages.iter().rev().fold(Vec::new(), |outer, package| qualified(&outer, package.name()))
}

/// What the files of the index declare as `name` in `package`, the nearest to `from` only.
pub(super) fn declared_in(
    engine: &Engine<'_>,
    from: &Rc<Unit>,
    package: &[u8],
    name: &[u8],
    space: Space,
) -> Lookup {
    let Some(file) = from.file() else { return Lookup::Unknown };
    let Some(language) = engine.cache.source(file).map(|source| source.language()) else {
        return Lookup::Unknown;
    };
    engine.imported(from, &[b"package ", package].concat(), name, space, || {
        let is_in_package = |site: &Site| {
            let container = site.container.as_ref();
            same_family(site.language, language)
                && !matches!(site.kind, Kind::Package | Kind::Namespace | Kind::Module)
                && container.is_none_or(|container| {
                    matches!(container.kind, Kind::Package | Kind::Namespace)
                })
                && container.map_or(&[][..], |container| container.name.as_bytes()) == package
        };
        // A class of Java is nearly always in the file of its name, which spares reading the others.
        let is_likely = |other| {
            engine.cache.path(other).ends_with(b".java")
                && stem(engine.cache.path(other)) == name
                && engine.is_same_project(other, file)
        };
        let mut sites =
            Vec::from_iter(engine.sites_named(name, is_likely).into_iter().filter(is_in_package));
        if sites.is_empty() {
            sites.extend(engine.sites_named(name, |_| true).into_iter().filter(is_in_package));
        }
        let symbols = sites.iter().filter_map(|site| engine.symbol_of(site));
        let symbols = symbols
            .filter(|symbol| symbol.form != Form::Import && from.rules.accepts(symbol, space));
        // Overloads and partial classes add up over files. Two classes of one name are copies.
        let (shared, copies): (Vec<_>, Vec<_>) =
            symbols.partition(|symbol| !symbol.is_type() || symbol.has(Flags::PARTIAL));
        let home = |symbol: &Symbol| symbol.unit.file().unwrap_or(file);
        let has_own = shared.iter().any(|symbol| engine.is_same_project(home(symbol), file));
        let shared = shared
            .into_iter()
            .filter(|symbol| !has_own || engine.is_same_project(home(symbol), file));
        Lookup::of_symbols(engine.nearest(file, copies, home).into_iter().chain(shared))
    })
}

/// A member of a package whose own name is in lower case, as on the JVM.
pub(super) fn member(
    engine: &Engine<'_>,
    from: &Rc<Unit>,
    module: &Module,
    name: &[u8],
    space: Space,
) -> Lookup {
    let Module::Package(package) = module else { return Lookup::Unknown };
    declared_in(engine, from, package, name, space).or_else(|| {
        let is_standard = package.starts_with(b"java.") || package.starts_with(b"kotlin");
        match name.first().is_some_and(u8::is_ascii_uppercase) || space == Space::Call {
            true if is_standard => from.rules.library_member(engine, from, name, space),
            true => Lookup::External,
            false => Lookup::of_module(Module::Package(qualified(package, name).into())),
        }
    })
}

pub(super) fn glob_member(engine: &Engine<'_>, glob: &Symbol, name: &[u8], space: Space) -> Lookup {
    match glob.value().map(|path| engine.type_of(&path)).unwrap_or_default() {
        Type::Module(Module::Package(package)) => {
            declared_in(engine, &glob.unit, &package, name, space)
        }
        owner => engine.member(&glob.unit, &owner, name, space),
    }
}

/// A name that is in no scope: in a package that needs no import, or the start of a path.
pub(super) fn global(
    engine: &Engine<'_>,
    from: &Rc<Unit>,
    implicit: &str,
    name: &[u8],
    space: Space,
) -> Lookup {
    let outlined = || engine.in_library(from, name, space);
    if from.file().is_none() {
        return outlined();
    }
    declared_in(engine, from, implicit.as_bytes(), name, space)
        .or_else(outlined)
        .or_else(|| {
            member(engine, from, &Module::Package(Rc::default()), name, space)
                .filter(|entity| matches!(entity, Entity::Module(_)))
        })
        .or_else(|| Lookup::External)
}

/// An unqualified name as a member of the type whose body is `scope`.
pub(super) fn implicit_member(engine: &Engine<'_>, used: Use<'_>, scope: ScopeId) -> Lookup {
    let Use { unit, name, space, .. } = used;
    let Some(class) = unit.owner_of(scope) else { return Lookup::Unknown };
    let receiver = Type::Parameter(class);
    let found = engine.inherited_member(
        &receiver,
        Access { from: unit, name, space, is_static: false, receiver: &receiver },
    );
    // A base from outside may have the method, and so hide that of a class further out.
    let has_outer_namesake =
        || unit.named(name).any(|other| other.form == Form::Function && other.owner().is_some());
    if matches!(found, Lookup::External) && space == Space::Call && has_outer_namesake() {
        engine.doubt();
    }
    found
}

/// The class whose constructor `this(...)` or `super(...)` calls.
pub(super) fn delegated_class(engine: &Engine<'_>, used: Use<'_>) -> Option<Lookup> {
    if used.space != Space::Type || !matches!(used.name, b"this" | b"super" | b"base") {
        return None;
    }
    let class = engine.enclosing_type(used.unit, used.scope)?;
    Some(match (used.name, engine.written_bases(&class).first()) {
        (b"this", _) => Lookup::of_symbols([class]),
        (_, Some(Type::Instance(base))) if base.symbol.form == Form::Record => {
            Lookup::of_symbols([base.clone()])
        }
        (_, Some(Type::Unknown)) => Lookup::Unknown,
        _ => Lookup::External,
    })
}

/// Those of `candidates` that are extensions for `receiver`.
pub(super) fn extensions(engine: &Engine<'_>, candidates: Lookup, receiver: &Type) -> Lookup {
    candidates.filter(|entity| {
        entity.symbol().is_some_and(|extension| {
            extension.has(Flags::EXTENSION)
                && engine
                    .written_bases(extension)
                    .first()
                    .is_some_and(|extended| engine.may_fit(receiver, extended))
        })
    })
}
