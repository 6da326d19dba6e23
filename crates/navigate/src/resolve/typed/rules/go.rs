//! Go: packages are folders, methods stand outside their types, and interfaces are implicit.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_search::Mention;
use srcdex_summary::{Form, Node, ScopeId, Space, Unary};
use srcdex_syntax::Kind;

use super::{Features, Rules};
use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::generics::Inference;
use crate::resolve::typed::manifests::{file_name, folders_above, join, parent};
use crate::resolve::typed::members::Access;
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Applied, Lookup, Module, Type};
use crate::resolve::typed::unit::{Expression, Symbol, Unit};
use crate::site::FileNumber;

pub(super) struct Go;

/// The suffixes of files that are built only for other systems than Linux on x86-64.
const OTHER_SYSTEMS: &str = "aix android darwin dragonfly freebsd illumos ios js netbsd openbsd plan9 solaris wasip1 windows zos \
    386 arm arm64 loong64 mips mips64 mips64le mipsle ppc ppc64 ppc64le riscv64 s390x wasm";
/// How much of a file's start may hold its build constraint.
const MAX_HEAD_BYTES: usize = 2048;

/// The systems that the name of the file at `path` confines it to.
fn other_systems(path: &[u8]) -> Vec<&[u8]> {
    let suffixes = file_name(path).split(|byte| b"_.".contains(byte)).skip(1);
    suffixes
        .filter(|suffix| OTHER_SYSTEMS.split(' ').any(|system| system.as_bytes() == *suffix))
        .collect()
}

/// Whether a file's `//go:build` line leaves it out of the usual build.
fn is_left_out(unit: &Unit) -> bool {
    let head = &unit.text[..unit.text.len().min(MAX_HEAD_BYTES)];
    let Some(constraint) = head.lines().find_map(|line| line.strip_prefix(b"//go:build ")) else {
        return false;
    };
    let holds = |term: &[u8]| {
        let tag = term.trim_with(|symbol| " ()!".contains(symbol));
        (matches!(tag, b"linux" | b"unix" | b"amd64" | b"gc") || tag.starts_with(b"go1"))
            != term.contains(&b'!')
    };
    // Brackets are ignored, but for the negation of a whole list.
    let is_negated = constraint.starts_with(b"!(");
    let constraint = &constraint[usize::from(is_negated)..];
    constraint.split_str("||").any(|all| all.split_str("&&").all(holds)) == is_negated
}

fn package_name(unit: &Rc<Unit>) -> Vec<u8> {
    unit.owner_of(ScopeId::FILE).map(|package| package.name().to_vec()).unwrap_or_default()
}

/// The files in `folder` that define `name` and that `from` can see, the likeliest first.
fn files_defining(
    engine: &Engine<'_>,
    from: FileNumber,
    beside: FileNumber,
    folder: &[u8],
    name: &[u8],
) -> Vec<Rc<Unit>> {
    let from_path = engine.cache.path(from);
    let sees_tests = from_path.ends_with(b"_test.go") && parent(from_path) == folder;
    let is_in_package = |&file: &FileNumber| {
        let path = engine.cache.path(file);
        parent(path) == folder
            && path.ends_with(b".go")
            && (sees_tests || !path.ends_with(b"_test.go"))
            && engine.is_same_project(file, beside)
    };
    let candidates = engine.cache.candidates(name, Mention::Shared);
    let files = candidates.iter().map(|candidate| candidate.file).filter(is_in_package);
    let mut units: Vec<Rc<Unit>> = files.filter_map(|file| engine.unit(file)).collect();
    let own_systems = other_systems(from_path);
    units.sort_by_cached_key(|unit| {
        let systems =
            unit.file().map(|file| other_systems(engine.cache.path(file))).unwrap_or_default();
        let is_for_same =
            !systems.is_empty() && systems.iter().all(|system| own_systems.contains(system));
        (!is_for_same, !systems.is_empty() || is_left_out(unit))
    });
    units
}

fn top_level(units: impl Iterator<Item = Rc<Unit>>, name: &[u8]) -> Lookup {
    let is_item =
        |symbol: &Symbol| !matches!(symbol.form, Form::Import | Form::Impl | Form::Package);
    Lookup::of_symbols(
        units.flat_map(|unit| {
            unit.named_in(ScopeId::FILE, name).filter(is_item).collect::<Vec<_>>()
        }),
    )
}

/// The type that a defined type is made from.
fn underlying(engine: &Engine<'_>, defined: &Type) -> Type {
    engine.queries.recurse(|| match defined {
        Type::Instance(Applied { symbol, bindings }) if symbol.annotation().is_some() => {
            underlying(engine, &engine.substitute(&engine.written_type(symbol), bindings))
        }
        Type::Parameter(parameter) => engine
            .bounds(parameter)
            .first()
            .map(|bound| underlying(engine, bound))
            .unwrap_or_default(),
        _ => defined.clone(),
    })
}

/// The key and the element of a map, slice or channel.
fn entry(engine: &Engine<'_>, from: &Rc<Unit>, container: &Type) -> [Type; 2] {
    let container = underlying(engine, container);
    let number = || engine.library_type(from, "int", &[]);
    match container.name() {
        b"map" => [0, 1].map(|position| engine.argument(&container, position)),
        b"slice" => [number(), engine.argument(&container, 0)],
        b"chan" => [engine.argument(&container, 0), engine.argument(&container, 0)],
        _ if container.is_foreign() => [Type::external(), Type::external()],
        _ => match &container {
            // `iter.Seq[T]` and the like.
            Type::External(arguments) => {
                [0, 1].map(|position| arguments.get(position).cloned().unwrap_or_default())
            }
            _ => {
                let consumer = engine.signature_of(from, &container).and_then(|function| {
                    let parameter = function.symbol.parameters().into_iter().next()?;
                    engine.signature_of(
                        from,
                        &engine.type_of_symbol(&Applied { symbol: parameter, ..function }),
                    )
                });
                [0, 1].map(|position| {
                    let yielded = consumer.clone().and_then(|consumer| {
                        Some(Applied {
                            symbol: consumer.symbol.parameters().into_iter().nth(position)?,
                            ..consumer
                        })
                    });
                    yielded.map(|yielded| engine.type_of_symbol(&yielded)).unwrap_or_default()
                })
            }
        },
    }
}

/// The methods of an interface, with those that it embeds. `None` if some are not in the index.
fn required_methods(engine: &Engine<'_>, interface: &Symbol) -> Option<Vec<Symbol>> {
    let mut methods: Vec<Symbol> = interface.parts().collect();
    for embedded in engine.ancestors(&interface.clone().into()) {
        methods.extend(embedded.applied()?.symbol.parts());
    }
    Some(methods)
}

fn implements(engine: &Engine<'_>, class: &Symbol, interface: &Symbol) -> bool {
    let differ = |own: Type, required: Type| {
        let is_named =
            |named: &Type| named.applied().is_some_and(|named| !named.symbol.name().is_empty());
        is_named(&own)
            && is_named(&required)
            && own.applied().map(|own| &own.symbol)
                != required.applied().map(|required| &required.symbol)
    };
    let has = |required: &Symbol| {
        let methods = engine.methods(&class.unit, &class.clone().into(), required.name());
        methods.first().is_some_and(|own| {
            let (own_parameters, required_parameters) =
                (own.symbol.parameters(), required.parameters());
            let own_parameters: Vec<_> = own_parameters
                .iter()
                .filter(|own| !own.has(srcdex_summary::Flags::RECEIVER))
                .collect();
            own.symbol.form == Form::Function
                && own_parameters.len() == required_parameters.len()
                && own.symbol.annotation().is_some() == required.annotation().is_some()
                && !differ(engine.written_type(&own.symbol), engine.written_type(required))
                && !own_parameters.iter().zip(&required_parameters).any(|(own, required)| {
                    differ(engine.written_type(own), engine.written_type(required))
                })
        })
    };
    engine.queries.reset();
    required_methods(engine, interface)
        .is_some_and(|methods| !methods.is_empty() && methods.iter().all(has))
}

/// The types or interfaces that have a method `name` of their own.
fn owners_of_method(engine: &Engine<'_>, name: &[u8], are_interfaces: bool) -> Vec<Symbol> {
    let mut sites = engine.sites_named(name, |file| engine.cache.path(file).ends_with(b".go"));
    sites.retain(|site| {
        site.kind == Kind::Method
            && (site.container_kind() == Some(Kind::Interface)) == are_interfaces
    });
    let owner = |method: Symbol| {
        engine.queries.reset();
        let owner = method.owner()?;
        if are_interfaces {
            Some(owner)
        } else {
            Some(engine.written_type(&owner).applied()?.symbol.clone())
        }
    };
    sites
        .iter()
        .filter_map(|site| owner(engine.symbol_of(site)?))
        .filter(|owner| !owner.name().is_empty())
        .collect()
}

/// The Go files that use `name`.
fn files_using(
    engine: &Engine<'_>,
    name: &[u8],
    is_wanted: impl Fn(&[u8]) -> bool,
) -> Vec<Rc<Unit>> {
    let files = engine
        .cache
        .files_mentioning(&[name], Mention::Used)
        .into_iter()
        .map(|candidate| candidate.file);
    let is_go = |&file: &FileNumber| {
        engine.cache.path(file).ends_with(b".go") && is_wanted(engine.cache.path(file))
    };
    files.filter(is_go).filter_map(|file| engine.unit(file)).collect()
}

impl Rules for Go {
    fn features(&self) -> &'static Features {
        &Features {
            name: "go",
            library: ("go", include_str!("../libraries/go.txt")),
            list_type: "slice",
            boolean_type: "bool",
            redeclares_in_scope: false,
            follows_imports: false,
            indexes_with_apply: true,
            prefers_shallow_members: true,
            external_results_are_external: true,

            ..Features::USUAL
        }
    }

    fn accepts(&self, symbol: &Symbol, space: Space) -> bool {
        (symbol.form == Form::Label) == (space == Space::Label)
    }

    fn shared_in_scope(
        &self,
        engine: &Engine<'_>,
        unit: &Rc<Unit>,
        scope: ScopeId,
        name: &[u8],
        _: Space,
    ) -> Lookup {
        let Some(file) = unit.file().filter(|_| scope == ScopeId::FILE) else {
            return Lookup::Unknown;
        };
        let units = files_defining(engine, file, file, parent(engine.cache.path(file)), name);
        top_level(units.into_iter().filter(|other| package_name(other) == package_name(unit)), name)
    }

    /// A package need not be named like its folder.
    fn global(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
        engine.in_library(from, name, space).or_else(|| {
            let declares_name = |import: &Symbol| match (engine.module_of(import), from.file()) {
                (Type::Module(Module::Folder { beside, path }), Some(file)) => {
                    files_defining(engine, file, beside, &path, name)
                        .iter()
                        .any(|unit| package_name(unit) == name)
                }
                _ => false,
            };
            Lookup::of_symbols(
                from.declared_in(Some(ScopeId::FILE))
                    .find(|import| import.form == Form::Import && declares_name(import)),
            )
        })
    }

    fn module_at(&self, engine: &Engine<'_>, from: &Rc<Unit>, path: &[u8]) -> Lookup {
        let Some(file) = from.file() else { return Lookup::Unknown };
        let manifests = &engine.manifests;
        let existing = |beside: FileNumber, path: Vec<u8>| {
            engine
                .cache
                .has_folder(beside, &path)
                .then(|| Module::Folder { beside, path: path.into() })
        };
        let in_module = |manifest: FileNumber| {
            let data = manifests.data(manifest);
            let inner = match data.as_str()? {
                "std" => path,
                module => path
                    .strip_prefix(module.as_bytes())
                    .filter(|inner| inner.is_empty() || inner.starts_with(b"/"))?,
            };
            existing(manifest, join(manifests.folder(manifest), inner))
        };
        let own = manifests.above(file, "go.mod").next();
        let above = || folders_above(engine.cache.path(file));
        let found = own
            .and_then(in_module)
            .or_else(|| {
                above().find_map(|folder| existing(file, join(&join(folder, "vendor"), path)))
            })
            .or_else(|| {
                let mut modules = manifests.named(&["go.mod"]);
                modules.retain(|&manifest| in_module(manifest).is_some());
                in_module(*engine.nearest(file, modules, |&manifest| manifest).first()?)
            })
            .or_else(|| {
                // Without `go.mod`, the tree is taken to be `GOPATH`, or the end of one import path.
                own.is_none().then_some(())?;
                let has_host = path.split_str("/").next()?.contains(&b'.');
                let mut tails =
                    path.find_iter("/").map(|slash| &path[slash + 1..]).filter(|_| has_host);
                above()
                    .find_map(|folder| existing(file, join(folder, path)))
                    .or_else(|| tails.find_map(|tail| existing(file, tail.to_vec())))
            });
        found.map_or(Lookup::External, Lookup::of_module)
    }

    fn module_member(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        module: &Module,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        let (Module::Folder { beside, path }, Some(file)) = (module, from.file()) else {
            return Lookup::Unknown;
        };
        engine.imported(from, &[b"package ", &path[..]].concat(), name, space, || {
            let is_imported = |unit: &Rc<Unit>| {
                package_name(unit) != b"main" && !package_name(unit).ends_with(b"_test")
            };
            top_level(
                files_defining(engine, file, *beside, path, name).into_iter().filter(is_imported),
                name,
            )
        })
    }

    fn added_members(
        &self,
        engine: &Engine<'_>,
        instance: &Applied,
        access: Access<'_>,
    ) -> Vec<Applied> {
        let class = &instance.symbol;
        let (Some(home), Some(from)) = (class.unit.file(), access.from.file()) else {
            return Vec::new();
        };
        let mut methods = Vec::new();
        for unit in files_defining(engine, from, home, parent(engine.cache.path(home)), access.name)
        {
            for method in unit.named(access.name).filter(|method| method.form == Form::Function) {
                let Some(block) = method
                    .owner()
                    .filter(|block| block.form == Form::Impl && block.name() == class.name())
                else {
                    continue;
                };
                let mut inference = Inference { from: access.from, bound: Vec::new() };
                engine.unify(
                    &engine.written_type(&block),
                    &Type::Instance(instance.clone()),
                    &mut inference,
                );
                methods.extend(
                    (package_name(&unit) == package_name(&class.unit))
                        .then(|| Applied { symbol: method, bindings: inference.bindings() }),
                );
            }
        }
        methods
    }

    /// A defined type has the fields of its underlying type.
    fn bases(&self, engine: &Engine<'_>, class: &Symbol) -> Vec<Type> {
        match class.annotation().map(|written| engine.denoted(&written)) {
            Some(underlying)
                if underlying.applied().is_some_and(|base| base.symbol.is_in_library()) =>
            {
                Vec::new()
            }
            Some(underlying) => vec![underlying],
            None => engine.written_bases(class),
        }
    }

    /// In a map or a slice, a key is an expression.
    fn key(&self, engine: &Engine<'_>, key: &Expression, literal: &Type) -> Lookup {
        let Node::Key { name, .. } = key.node() else { return Lookup::Unknown };
        match underlying(engine, literal).name() {
            b"map" | b"slice" => engine.lookup(Use {
                unit: &key.unit,
                scope: key.scope(),
                offset: name.start,
                name: key.name(),
                space: Space::Any,
            }),
            _ => engine.member(&key.unit, literal, key.name(), Space::Value),
        }
    }

    fn unary(&self, engine: &Engine<'_>, from: &Rc<Unit>, _: Unary, ranged: &Type) -> Type {
        Type::Tuple(entry(engine, from, ranged).into())
    }

    fn element(&self, engine: &Engine<'_>, from: &Rc<Unit>, container: &Type) -> Type {
        let [_, element] = entry(engine, from, container);
        element
    }

    fn indexed(&self, engine: &Engine<'_>, from: &Rc<Unit>, base: &Type, _: &Type) -> Type {
        self.element(engine, from, base)
    }

    /// The first value of `v, ok := m[k]` is the expression's own.
    fn nth(&self, _: &Engine<'_>, _: &Rc<Unit>, whole: &Type, position: usize) -> Type {
        if position == 0 || whole.is_foreign() { whole.clone() } else { Type::Unknown }
    }

    /// `make` and `new` take a type.
    fn argument(&self, given: Type) -> Type {
        given.instance()
    }

    fn call_signatures(&self, engine: &Engine<'_>, _: &Rc<Unit>, object: &Applied) -> Vec<Applied> {
        match underlying(engine, &Type::Instance(object.clone())) {
            Type::Function(signatures) => signatures.to_vec(),
            _ => Vec::new(),
        }
    }

    fn implicit_bases(&self, engine: &Engine<'_>, class: &Symbol) -> Vec<Symbol> {
        let Some(home) = class.unit.file().filter(|_| class.form != Form::Interface) else {
            return Vec::new();
        };
        let folder = parent(engine.cache.path(home));
        let mut interfaces: Vec<Symbol> = Vec::new();
        for unit in files_using(engine, class.name(), |path| parent(path) == folder) {
            for block in unit.named(class.name()).filter(|block| block.form == Form::Impl) {
                for interface in
                    block.parts().flat_map(|method| owners_of_method(engine, method.name(), true))
                {
                    if !interfaces.contains(&interface) && implements(engine, class, &interface) {
                        interfaces.push(interface);
                    }
                }
            }
        }
        interfaces
    }

    fn derived_types(&self, engine: &Engine<'_>, base: &Symbol) -> Option<Vec<Symbol>> {
        let mut derived: Vec<Symbol> = Vec::new();
        for unit in files_using(engine, base.name(), |_| true) {
            let embeds = |class: &Symbol| {
                engine.queries.reset();
                let is_base = |written: &Expression| {
                    engine
                        .denoted(written)
                        .applied()
                        .is_some_and(|embedded| embedded.symbol == *base)
                };
                class.bases().iter().any(|written| {
                    crate::resolve::typed::members::head_name(written) == base.name()
                        && is_base(written)
                })
            };
            derived.extend(unit.declared_in(Some(ScopeId::FILE)).filter(embeds));
        }
        let required =
            if base.form == Form::Interface { required_methods(engine, base) } else { None };
        // A type that has only the rarest method through embedding is found below what it embeds.
        let rarest = required
            .into_iter()
            .flatten()
            .min_by_key(|method| engine.cache.candidates(method.name(), Mention::Shared).len());
        for class in rarest.iter().flat_map(|method| owners_of_method(engine, method.name(), false))
        {
            if !derived.contains(&class) && implements(engine, &class, base) {
                derived.push(class);
            }
        }
        Some(derived)
    }
}
