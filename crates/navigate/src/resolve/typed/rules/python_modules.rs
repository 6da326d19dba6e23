//! Python's modules, from the layout of its packages.

use std::rc::Rc;

use srcdex_reader::file_traits::stem;
use srcdex_summary::{ScopeId, Space};

use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::manifests::{folders_above, join, parent};
use crate::resolve::typed::types::{Lookup, Module};
use crate::resolve::typed::unit::Unit;
use crate::site::FileNumber;

/// The top-level modules of the standard library.
const STANDARD: &str = include_str!("../libraries/python_modules.txt");
/// Those whose names the library's outline has. It is used even if they are in the index, since
/// their code does not show their types.
const OUTLINED: [&str; 5] = ["typing", "typing_extensions", "collections", "builtins", "abc"];

/// The module or regular package at `path`, which has no extension.
fn module_file(engine: &Engine<'_>, beside: FileNumber, path: &[u8]) -> Option<Module> {
    let candidates = [
        join(path, "__init__.py"),
        join(path, "__init__.pyi"),
        [path, b".py"].concat(),
        [path, b".pyi"].concat(),
    ];
    candidates
        .iter()
        .find_map(|path| engine.unit_at(beside, path))
        .map(|unit| Module::Scope(unit, ScopeId::FILE))
}

/// A package without `__init__.py`.
fn namespace(engine: &Engine<'_>, beside: FileNumber, path: &[u8]) -> Option<Module> {
    engine.cache.has_folder(beside, path).then(|| Module::Folder { beside, path: path.into() })
}

fn module_or_namespace(engine: &Engine<'_>, beside: FileNumber, path: &[u8]) -> Lookup {
    module_file(engine, beside, path)
        .or_else(|| namespace(engine, beside, path))
        .map(Lookup::of_module)
        .unwrap_or_default()
}

/// The module that `import name` finds.
pub(super) fn top_level(engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8]) -> Lookup {
    let Some(file) = from.file() else { return Lookup::Unknown };
    let is_package = |folder: &[u8]| engine.file_at(file, &join(folder, "__init__.py")).is_some();
    let with_source_folders =
        |folder: &[u8]| ["", "src", "lib"].map(|inner| join(&join(folder, inner), name));
    let above: Vec<&[u8]> =
        folders_above(engine.cache.path(file)).filter(|folder| !is_package(folder)).collect();
    let in_roots = |markers: &[&str]| {
        let module = |marker: FileNumber| {
            with_source_folders(engine.manifests.folder(marker))
                .iter()
                .find_map(|path| module_file(engine, marker, path))
        };
        let mut roots = engine.manifests.named(markers);
        roots.retain(|&marker| {
            !is_package(engine.manifests.folder(marker)) && module(marker).is_some()
        });
        module(*engine.nearest(file, roots, |&marker| marker).first()?)
    };
    let is_listed = |listed: &str| listed.as_bytes() == name;
    if OUTLINED.into_iter().any(is_listed) && name != b"collections" {
        return Lookup::of_module(Module::Library);
    }
    if STANDARD.split_ascii_whitespace().any(is_listed) {
        // Only the folder of a script comes before the standard library.
        let beside_script =
            above.first().filter(|&&folder| folder == parent(engine.cache.path(file)));
        let found = beside_script
            .and_then(|folder| module_file(engine, file, &join(folder, name)))
            .or_else(|| in_roots(&["os.py"]));
        let outlined = OUTLINED.into_iter().any(is_listed).then_some(Module::Library);
        return found.or(outlined).map_or(Lookup::External, Lookup::of_module);
    }
    let near = || above.iter().flat_map(|folder| with_source_folders(folder));
    let found = near()
        .find_map(|path| module_file(engine, file, &path))
        .or_else(|| in_roots(&["pyproject.toml", "setup.py", "setup.cfg"]))
        .or_else(|| near().find_map(|path| namespace(engine, file, &path)))
        .or_else(|| {
            // A project may itself be the package.
            let is_project = engine.cache.entry(file).project.name().as_bytes() == name;
            is_project.then(|| module_file(engine, file, b""))?
        });
    found.map_or(Lookup::External, Lookup::of_module)
}

/// The package that the dots of `from .. import` name.
pub(super) fn relative(engine: &Engine<'_>, from: &Rc<Unit>, dots: &[u8]) -> Lookup {
    let Some(file) = from.file() else { return Lookup::Unknown };
    let levels = dots.iter().filter(|&&byte| byte == b'.').count();
    let Some(folder) = folders_above(engine.cache.path(file)).nth(levels.saturating_sub(1)) else {
        return Lookup::External;
    };
    let package = engine.unit_at(file, &join(folder, "__init__.py"));
    Lookup::of_module(
        package.map_or(Module::Folder { beside: file, path: folder.into() }, |unit| {
            Module::Scope(unit, ScopeId::FILE)
        }),
    )
}

/// An attribute of a module, or a module in a package. The path of an import is in [`Space::Type`].
pub(super) fn member(engine: &Engine<'_>, module: &Module, name: &[u8], space: Space) -> Lookup {
    match module {
        Module::Folder { beside, path } => module_or_namespace(engine, *beside, &join(path, name)),
        Module::Scope(unit, scope) => {
            let submodule = || {
                let package =
                    unit.file().filter(|&file| stem(engine.cache.path(file)) == b"__init__");
                package
                    .map(|file| {
                        module_or_namespace(
                            engine,
                            file,
                            &join(parent(engine.cache.path(file)), name),
                        )
                    })
                    .unwrap_or_default()
            };
            let attribute = || engine.scope_member(unit, *scope, name, Space::Any, false);
            match space {
                Space::Type => submodule().or_else(attribute),
                _ => Lookup::first_found(
                    std::iter::once_with(attribute).chain(std::iter::once_with(submodule)),
                ),
            }
        }
        Module::Package(_) | Module::Library => Lookup::Unknown,
    }
}
