//! Rust's crates and modules, from `Cargo.toml` and the `mod` items.

use std::rc::Rc;

use serde_json::Value;
use srcdex_reader::file_traits::stem;
use srcdex_summary::{Form, Node, ScopeId, ScopeKind, Space};
use srcdex_syntax::Kind;

use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::manifests::{file_name, join, parent};
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Lookup, Module};
use crate::resolve::typed::unit::{Symbol, Unit};
use crate::site::FileNumber;

/// The deepest nesting of module files that is followed.
const MAX_MODULE_DEPTH: usize = 32;
const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// The file of `mod name;`.
pub(super) fn file_of(engine: &Engine<'_>, module: &Symbol) -> Option<Rc<Unit>> {
    let unit = &module.unit;
    let file = unit.file()?;
    let path = engine.cache.path(file);
    let owners = unit
        .summary
        .scopes_from(module.scope)
        .filter(|&scope| unit.summary[scope].kind == ScopeKind::Module);
    let inline: Vec<Symbol> = owners.filter_map(|scope| unit.owner_of(scope)).collect();
    let inside = |folder: Vec<u8>| {
        inline.iter().rev().fold(folder, |folder, outer| join(&folder, outer.name()))
    };
    let beside = inside(parent(path).to_vec());
    if let Some(Node::Module(written)) = module.value().map(|value| value.node()) {
        return engine.unit_at(file, &join(&beside, unit.slice(written)));
    }
    let owns_folder = matches!(file_name(path), b"mod.rs" | b"lib.rs" | b"main.rs");
    let below = (!owns_folder).then(|| inside(join(parent(path), stem(path))));
    let in_folder = |folder: Vec<u8>| {
        let base = join(&folder, module.name());
        [&b".rs"[..], b"/mod.rs"]
            .into_iter()
            .find_map(|suffix| engine.unit_at(file, &[&base, suffix].concat()))
    };
    below.into_iter().chain([beside]).find_map(in_folder).filter(|child| child.id != unit.id)
}

/// The `mod` item that makes a file a module. A crate's root has none.
fn declaration_of(engine: &Engine<'_>, unit: &Rc<Unit>) -> Option<Symbol> {
    engine.queries.ask(&engine.tables.file_modules, unit.id, || {
        let file = unit.file()?;
        let path = engine.cache.path(file);
        let module_path = if file_name(path) == b"mod.rs" { parent(path) } else { path };
        let declares = |module: &Symbol| {
            module.form == Form::Module
                && module.body.is_none()
                && file_of(engine, module).is_some_and(|child| child.id == unit.id)
        };
        let folder = parent(module_path);
        let usual = [
            [folder, b".rs"].concat(),
            join(folder, "mod.rs"),
            join(folder, "lib.rs"),
            join(folder, "main.rs"),
        ];
        let by_convention = usual
            .iter()
            .filter(|outer| *outer != path)
            .filter_map(|outer| engine.unit_at(file, outer))
            .find_map(|outer| {
                outer
                    .summary
                    .declarations()
                    .map(|id| outer.symbol(id))
                    .filter(|module| module.name() == stem(module_path) || module.value().is_some())
                    .find(declares)
            });
        by_convention.or_else(|| {
            let is_near = |other: FileNumber| {
                other != file
                    && engine.is_same_project(other, file)
                    && path.starts_with(parent(engine.cache.path(other)))
            };
            let sites = engine.sites_named(stem(module_path), is_near);
            sites
                .iter()
                .filter(|site| site.kind == Kind::Module)
                .filter_map(|site| engine.symbol_of(site))
                .find(declares)
        })
    })
}

pub(super) fn crate_root(engine: &Engine<'_>, from: &Rc<Unit>) -> Rc<Unit> {
    let ancestors =
        std::iter::successors(Some(from.clone()), |unit| Some(declaration_of(engine, unit)?.unit));
    let top = ancestors.take(MAX_MODULE_DEPTH).last().unwrap_or_else(|| from.clone());
    // A file below `src` that no `mod` names, as when a macro does, still belongs to its crate.
    let enclosing = top.file().and_then(|file| {
        let path = engine.cache.path(file);
        let is_root =
            matches!(file_name(path), b"lib.rs" | b"main.rs") || file_name(parent(path)) == b"bin";
        let mut roots =
            engine.manifests.above(file, "lib.rs").chain(engine.manifests.above(file, "main.rs"));
        roots.find(|&root| !is_root && file_name(parent(engine.cache.path(root))) == b"src")
    });
    enclosing.and_then(|root| engine.unit(root)).unwrap_or(top)
}

/// The innermost module around `scope`.
fn module_around(unit: &Rc<Unit>, scope: ScopeId) -> Module {
    let module = unit
        .summary
        .scopes_from(scope)
        .find(|&scope| unit.summary[scope].kind == ScopeKind::Module);
    Module::Scope(unit.clone(), module.unwrap_or(ScopeId::FILE))
}

fn parent_module(engine: &Engine<'_>, module: &Module) -> Lookup {
    let Module::Scope(unit, scope) = module else { return Lookup::Unknown };
    let declaration = unit.owner_of(*scope).or_else(|| declaration_of(engine, unit));
    declaration
        .map(|declaration| Lookup::of_module(module_around(&declaration.unit, declaration.scope)))
        .unwrap_or_default()
}

/// `crate`, `self` or `super` at the start of a path.
pub(super) fn keyword(engine: &Engine<'_>, used: Use<'_>) -> Option<Lookup> {
    let own = || module_around(used.unit, used.scope);
    Some(match used.name {
        b"crate" | b"$crate" => {
            Lookup::of_module(Module::Scope(crate_root(engine, used.unit), ScopeId::FILE))
        }
        b"self" if used.space != Space::Value => Lookup::of_module(own()),
        b"super" => parent_module(engine, &own()),
        _ => return None,
    })
}

pub(super) fn member(engine: &Engine<'_>, module: &Module, name: &[u8], space: Space) -> Lookup {
    let Module::Scope(unit, scope) = module else { return Lookup::Unknown };
    if name == b"super" {
        return parent_module(engine, module);
    }
    let found = engine.scope_member(unit, *scope, name, space, false);
    with_exported_macro(engine, found, unit, *scope, name, space)
        .or_else(|| made_by_macro(engine, unit, *scope, name))
}

/// What was `found` in a module, and the macro that `#[macro_export]` has put there if that is a
/// crate's root.
pub(super) fn with_exported_macro(
    engine: &Engine<'_>,
    found: Lookup,
    unit: &Rc<Unit>,
    scope: ScopeId,
    name: &[u8],
    space: Space,
) -> Lookup {
    let has_macro = found.symbols().any(|item| item.symbol.form == Form::Macro);
    let is_root = || scope == ScopeId::FILE && declaration_of(engine, unit).is_none();
    if has_macro || !matches!(space, Space::Macro | Space::Any) || !is_root() {
        return found;
    }
    let exported = macro_in_crate(engine, unit, name);
    Lookup::of(found.entities().iter().chain(exported.entities()).cloned()).or_else(|| found)
}

/// A guess for a name that a module lacks: the macro that is given the name defines it.
fn made_by_macro(engine: &Engine<'_>, unit: &Rc<Unit>, scope: ScopeId, name: &[u8]) -> Lookup {
    let argument = unit.named_in(scope, name).find(|argument| argument.form == Form::MacroArgument);
    Lookup::of_symbols(argument.inspect(|_| engine.doubt()))
}

fn macro_in_crate(engine: &Engine<'_>, root: &Rc<Unit>, name: &[u8]) -> Lookup {
    let Some(root_file) = root.file() else { return Lookup::Unknown };
    let folder = parent(engine.cache.path(root_file));
    let sites = engine.sites_named(name, |file| {
        engine.is_same_project(file, root_file) && engine.cache.path(file).starts_with(folder)
    });
    let macros = sites
        .iter()
        .filter(|site| site.kind == Kind::Macro)
        .filter_map(|site| engine.symbol_of(site));
    let is_shared = |definition: &Symbol| !definition.unit.summary[definition.scope].is_in_function;
    let macros = macros.filter(|definition| {
        is_shared(definition) && crate_root(engine, &definition.unit).id == root.id
    });
    engine.follow_imports(macros, Space::Macro)
}

/// A name that no module around it has: a macro, a crate, or a part of the prelude.
pub(super) fn global(engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
    let outlined = || engine.in_library(from, name, space);
    if from.file().is_none() {
        return outlined();
    }
    let in_prelude = || {
        // Only the names of the prelude make it worth looking for an indexed `std`.
        let outlined = outlined();
        let path = [&b"prelude"[..], b"v1", name];
        let indexed = outlined.is_found().then(|| {
            path.into_iter().fold(external_crate(engine, from, b"std"), |owner, part| {
                engine.member(
                    from,
                    &engine.type_of_lookup(&owner),
                    part,
                    if part == name { space } else { Space::Type },
                )
            })
        });
        Lookup::first_found(indexed.into_iter().chain([outlined]))
    };
    let found = match space {
        Space::Label | Space::Private => Lookup::Unknown,
        Space::Macro => macro_in_crate(engine, &crate_root(engine, from), name).or_else(in_prelude),
        Space::Value | Space::Call => in_prelude(),
        Space::Type | Space::Any => {
            external_crate(engine, from, name).or_else(in_prelude).or_else(|| {
                // `extern crate` at the root counts everywhere, as do the root's items in `use` before 2018.
                let is_module = name.first().is_some_and(u8::is_ascii_lowercase);
                let root = crate_root(engine, from);
                if is_module {
                    engine.scope_member(&root, ScopeId::FILE, name, Space::Type, false)
                } else {
                    Lookup::Unknown
                }
            })
        }
    };
    found.or_else(|| made_by_macro(engine, from, ScopeId::FILE, name))
}

fn is_crate_name(written: &Value, name: &[u8]) -> bool {
    written.as_str().is_some_and(|written| written.replace('-', "_").as_bytes() == name)
}

/// The entry for the crate `name` among the dependencies of `table`.
fn dependency<'v>(table: &'v Value, name: &[u8]) -> Option<&'v Value> {
    let targets = table["target"].as_object().into_iter().flat_map(|targets| targets.values());
    let lists = std::iter::once(table)
        .chain(targets)
        .flat_map(|table| DEPENDENCY_TABLES.map(|key| table[key].as_object()));
    lists
        .flatten()
        .flatten()
        .find(|(key, _)| key.replace('-', "_").as_bytes() == name)
        .map(|(_, entry)| entry)
}

pub(super) fn external_crate(engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8]) -> Lookup {
    let Some(file) = from.file() else { return Lookup::Unknown };
    let manifests = &engine.manifests;
    let library_of = |manifest: FileNumber| {
        let data = manifests.data(manifest);
        let root =
            join(manifests.folder(manifest), data["lib"]["path"].as_str().unwrap_or("src/lib.rs"));
        engine
            .unit_at(manifest, &root)
            .map(|root| Lookup::of_module(Module::Scope(root, ScopeId::FILE)))
    };
    let is_named = |manifest: FileNumber, name: &[u8]| {
        let data = manifests.data(manifest);
        is_crate_name(&data["package"]["name"], name) || is_crate_name(&data["lib"]["name"], name)
    };
    let by_name = |name: &[u8]| {
        let mut packages = manifests.named(&["Cargo.toml"]);
        packages.retain(|&manifest| is_named(manifest, name));
        engine.nearest(file, packages, |&manifest| manifest).into_iter().find_map(library_of)
    };
    if matches!(name, b"std" | b"core" | b"alloc") {
        // A crate of the user's may have such a name too.
        let is_standard = |found: &Lookup| matches!(found.entities(), [crate::resolve::typed::types::Entity::Module(Module::Scope(root, _))] if memchr::memmem::find(&root.text, b"#![stable(").is_some());
        return by_name(name).filter(is_standard).unwrap_or(Lookup::of_module(Module::Library));
    }
    let Some(own) = manifests.above(file, "Cargo.toml").next() else {
        return by_name(name).unwrap_or_default();
    };
    if is_named(own, name) {
        return library_of(own).unwrap_or_default();
    }
    let data = manifests.data(own);
    let Some(entry) = dependency(&data, name) else {
        // A library may have another name than its package.
        let is_renamed =
            |&manifest: &FileNumber| is_crate_name(&manifests.data(manifest)["lib"]["name"], name);
        let may_be_crate = name.first().is_some_and(u8::is_ascii_lowercase)
            && !engine.in_library(from, name, Space::Type).is_found();
        let renamed =
            may_be_crate.then(|| manifests.named(&["Cargo.toml"]).into_iter().find(is_renamed));
        return renamed.flatten().and_then(library_of).unwrap_or_default();
    };
    let inherited = manifests
        .above(file, "Cargo.toml")
        .filter(|_| entry["workspace"] == true)
        .find_map(|workspace| {
            Some((workspace, dependency(&manifests.data(workspace)["workspace"], name)?.clone()))
        });
    let (manifest, entry) = inherited.unwrap_or((own, entry.clone()));
    let by_path = entry["path"].as_str().and_then(|path| {
        engine.file_at(file, &join(&join(manifests.folder(manifest), path), "Cargo.toml"))
    });
    let package = entry["package"].as_str().map(|package| package.replace('-', "_"));
    by_path
        .and_then(library_of)
        .or_else(|| by_name(package.as_ref().map_or(name, String::as_bytes)))
        .unwrap_or(Lookup::External)
}
