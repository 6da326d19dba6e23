//! The file that an import names, from its path, `tsconfig.json` and `package.json`.

use std::rc::Rc;

use bstr::ByteSlice;
use serde_json::Value;
use srcdex_summary::{Flags, ScopeId};

use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::manifests::{join, parent};
use crate::resolve::typed::types::{Lookup, Module};
use crate::resolve::typed::unit::{Symbol, Unit};
use crate::site::FileNumber;

const EXTENSIONS: [&str; 11] =
    [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".svelte"];
/// The conditions of `exports`, and the fields beside it, that may lead to a package's code.
const ENTRY_FIELDS: [&str; 9] =
    ["source", "types", "typings", "import", "module", "node", "default", "require", "main"];
/// The folders that a build writes to.
const OUTPUT_FOLDERS: [&str; 6] = ["dist", "lib", "build", "out", "esm", "types"];
/// How long a chain of `extends` may be.
const MAX_CONFIGURATIONS: usize = 8;

/// The source file at `path`, whose extension may be missing, or be that of its compiled form.
fn probe(engine: &Engine<'_>, beside: FileNumber, path: &[u8]) -> Option<FileNumber> {
    let compiled = [".d.ts", ".js", ".jsx", ".mjs", ".cjs"]
        .into_iter()
        .find_map(|extension| path.strip_suffix(extension.as_bytes()));
    let with_extension = |base: &[u8]| {
        EXTENSIONS
            .into_iter()
            .find_map(|extension| engine.file_at(beside, &[base, extension.as_bytes()].concat()))
    };
    compiled
        .and_then(with_extension)
        .or_else(|| engine.file_at(beside, path))
        .or_else(|| with_extension(path))
        .or_else(|| with_extension(&join(path, "index")))
}

/// What the `*` of `pattern` stands for in `name`, if it matches.
fn wildcard<'n>(pattern: &str, name: &'n str) -> Option<&'n str> {
    match pattern.split_once('*') {
        Some((prefix, suffix)) => name.strip_prefix(prefix)?.strip_suffix(suffix),
        None => (pattern == name).then_some(""),
    }
}

/// The paths that a table of patterns gives for `name`, those of the longest pattern first.
fn mapped(table: &Value, name: &str) -> Vec<String> {
    let entries = table.as_object().into_iter().flatten();
    let mut matches: Vec<_> = entries
        .filter_map(|(pattern, targets)| Some((wildcard(pattern, name)?, targets)))
        .collect();
    matches.sort_by_key(|(rest, _)| rest.len());
    matches
        .into_iter()
        .flat_map(|(rest, targets)| {
            paths_in(targets).into_iter().map(move |path| path.replace('*', rest))
        })
        .collect()
}

/// The paths in a value of `paths`, `exports` or `imports`.
fn paths_in(targets: &Value) -> Vec<&str> {
    match targets {
        Value::String(path) => vec![path],
        Value::Array(alternatives) => alternatives.iter().flat_map(paths_in).collect(),
        Value::Object(conditions) => ENTRY_FIELDS
            .into_iter()
            .filter_map(|field| conditions.get(field))
            .flat_map(paths_in)
            .collect(),
        _ => Vec::new(),
    }
}

fn by_configuration(engine: &Engine<'_>, file: FileNumber, specifier: &str) -> Option<FileNumber> {
    let manifests = &engine.manifests;
    let extended = |&configuration: &FileNumber| {
        let data = manifests.data(configuration);
        let path = join(manifests.folder(configuration), paths_in(&data["extends"]).pop()?);
        engine
            .file_at(file, &path)
            .or_else(|| engine.file_at(file, &[&path[..], b".json"].concat()))
    };
    let nearest = ["tsconfig.json", "tsconfig.app.json", "jsconfig.json"]
        .into_iter()
        .flat_map(|name| manifests.above(file, name));
    nearest.into_iter().find_map(|nearest| {
        let chain: Vec<FileNumber> =
            std::iter::successors(Some(nearest), extended).take(MAX_CONFIGURATIONS).collect();
        let option = |name: &str| {
            chain.iter().find_map(|&owner| {
                Some((
                    manifests.folder(owner),
                    manifests.data(owner)["compilerOptions"].get(name)?.clone(),
                ))
            })
        };
        let base = option("baseUrl").and_then(|(folder, base)| Some(join(folder, base.as_str()?)));
        let by_paths = option("paths").and_then(|(folder, paths)| {
            mapped(&paths, specifier).iter().find_map(|path| {
                probe(engine, file, &join(base.as_deref().unwrap_or(folder), path))
            })
        });
        by_paths.or_else(|| probe(engine, file, &join(&base?, specifier)))
    })
}

/// The file behind `subpath`, which is `.` or starts with `./`, in the package of `manifest`.
fn in_package(engine: &Engine<'_>, manifest: FileNumber, subpath: &str) -> Option<FileNumber> {
    let data = engine.manifests.data(manifest);
    let folder = engine.manifests.folder(manifest);
    let mut paths = mapped(&data["exports"], subpath);
    if subpath == "." {
        paths.extend([&data["exports"], &*data].into_iter().flat_map(paths_in).map(String::from));
    }
    paths.push(subpath.to_owned());
    let in_source = |path: &String| {
        let is_output =
            |part: &&str| *part == "." || *part == "cjs" || OUTPUT_FOLDERS.contains(part);
        let inner: Vec<&str> = path.split('/').skip_while(is_output).collect();
        probe(engine, manifest, &join(&join(folder, "src"), inner.join("/")))
    };
    // What a build makes is rarely in the tree, and its source is the better answer where it is.
    paths
        .iter()
        .find_map(in_source)
        .or_else(|| paths.iter().find_map(|path| probe(engine, manifest, &join(folder, path))))
}

fn by_package(engine: &Engine<'_>, file: FileNumber, specifier: &str) -> Option<FileNumber> {
    let manifests = &engine.manifests;
    if specifier.starts_with('#') {
        let own = manifests.above(file, "package.json").next()?;
        return mapped(&manifests.data(own)["imports"], specifier)
            .iter()
            .find_map(|path| probe(engine, file, &join(manifests.folder(own), path)));
    }
    let name_end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    let (name, subpath) = specifier.split_at(name_end.map_or(specifier.len(), |(slash, _)| slash));
    let mut packages = manifests.named(&["package.json"]);
    packages.retain(|&manifest| manifests.data(manifest)["name"] == name);
    engine
        .nearest(file, packages, |&manifest| manifest)
        .into_iter()
        .find_map(|manifest| in_package(engine, manifest, &format!(".{subpath}")))
}

pub(super) fn resolve(engine: &Engine<'_>, from: &Rc<Unit>, specifier: &[u8]) -> Lookup {
    let Some(file) = from.file() else { return Lookup::Unknown };
    let specifier = specifier.to_str_lossy();
    let is_relative = specifier.starts_with('.');
    let target = if is_relative {
        let path = join(parent(engine.cache.path(file)), &*specifier);
        probe(engine, file, &path).or_else(|| {
            in_package(engine, engine.file_at(file, &join(&path, "package.json"))?, ".")
        })
    } else {
        by_configuration(engine, file, &specifier).or_else(|| by_package(engine, file, &specifier))
    };
    let Some(target) = target else {
        return if is_relative { Lookup::Unknown } else { Lookup::External };
    };
    let Some(unit) = engine.unit(target) else { return Lookup::Unknown };
    // After `module.exports = Tool`, the module is that class.
    let exports: Vec<Symbol> = unit
        .declared_in(Some(ScopeId::FILE))
        .filter(|export| export.has(Flags::EXPORTED))
        .take(2)
        .collect();
    let whole = match &exports[..] {
        [only] if only.has(Flags::EMBEDDED) => only.value().map(|value| engine.meaning(&value)),
        _ => None,
    };
    whole
        .filter(|whole| whole.first().is_some_and(|whole| !whole.symbol.is_variable()))
        .unwrap_or(Lookup::of_module(Module::Scope(unit, ScopeId::FILE)))
}
