//! Rust: `impl` blocks, traits and automatic dereferencing. For its modules, see `rust_modules`.

use std::rc::Rc;

use srcdex_search::Mention;
use srcdex_summary::{Flags, Form, ScopeId, Space, Unary};
use srcdex_syntax::Kind;

use super::{Features, Rules, is_in_space, rust_modules};
use crate::resolve::typed::engine::Engine;
use crate::resolve::typed::generics::Inference;
use crate::resolve::typed::members::Access;
use crate::resolve::typed::scopes::Use;
use crate::resolve::typed::types::{Applied, Bindings, Entity, Lookup, Module, Type};
use crate::resolve::typed::unit::{Expression, Symbol, Unit};
use crate::site::FileNumber;

pub(super) struct Rust;

/// How many times a receiver is dereferenced.
const MAX_DEREFERENCES: usize = 6;

fn is_rust(engine: &Engine<'_>, file: FileNumber) -> bool {
    engine.cache.path(file).ends_with(b".rs")
}

/// The trait that an `impl` block is for, if it is in the index or the library.
fn trait_of(engine: &Engine<'_>, block: &Symbol) -> Option<Applied> {
    engine.written_bases(block).first()?.applied().cloned()
}

/// The bindings under which `block` is for `instance`, if it is.
fn match_block(
    engine: &Engine<'_>,
    from: &Rc<Unit>,
    block: &Symbol,
    instance: &Applied,
) -> Option<Bindings> {
    let pattern = engine.written_type(block);
    let written = pattern.applied().filter(|written| written.symbol == instance.symbol)?;
    let differ = |(written, actual): (Type, Type)| match (written.applied(), &actual) {
        (Some(written), Type::Instance(actual)) => written.symbol != actual.symbol,
        _ => false,
    };
    if engine.arguments_of(written).into_iter().zip(engine.arguments_of(instance)).any(differ) {
        return None;
    }
    let mut inference = Inference { from, bound: Vec::new() };
    engine.unify(&pattern, &Type::Instance(instance.clone()), &mut inference);
    Some(inference.bindings())
}

/// The items called `name` in the `impl` blocks that are named like `class`.
fn items_for(engine: &Engine<'_>, class: &Symbol, name: &[u8]) -> Rc<[Symbol]> {
    engine.queries.ask(&engine.tables.added_members, (class.key(), name.into(), Space::Any), || {
        let is_for_class = |item: &Symbol| {
            item.owner()
                .is_some_and(|block| block.form == Form::Impl && block.name() == class.name())
        };
        let mut items: Vec<Symbol> = class.unit.named(name).filter(is_for_class).collect();
        let is_inherent = |item: &Symbol| {
            item.owner().is_some_and(|block| {
                block.bases().is_empty()
                    && block.written_type_parameters().len()
                        == class.written_type_parameters().len()
            })
        };
        let is_outlined = class.is_in_library() && !items.is_empty();
        if !is_outlined && !items.iter().any(is_inherent) {
            let mut sites = engine
                .sites_named(name, |file| is_rust(engine, file) && Some(file) != class.unit.file());
            sites.retain(|site| {
                site.container_kind() == Some(Kind::Implementation)
                    && site.is_directly_in(class.name())
            });
            items.extend(sites.iter().filter_map(|site| engine.symbol_of(site)));
        }
        items.into()
    })
}

/// The traits that declare `name`, those of the library last.
fn traits_declaring(engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8]) -> Vec<Symbol> {
    let mut sites = engine.sites_named(name, |file| is_rust(engine, file));
    sites.retain(|site| site.container_kind() == Some(Kind::Interface));
    let indexed = sites.iter().filter_map(|site| engine.symbol_of(site));
    let library = engine.library(from.rules);
    let outlined = library.iter().flat_map(|library| library.named(name));
    indexed
        .chain(outlined)
        .filter_map(|item| item.owner())
        .filter(|owner| owner.form == Form::Interface)
        .collect()
}

/// The `impl` blocks that name `class`, in the files where `other` is near.
fn blocks_for(engine: &Engine<'_>, class: &Symbol, other: &[u8]) -> Rc<[Symbol]> {
    engine.queries.ask(
        &engine.tables.added_members,
        (class.key(), other.into(), Space::Type),
        || {
            let files = engine
                .cache
                .files_mentioning(&[class.name(), other], Mention::Used)
                .into_iter()
                .map(|candidate| candidate.file);
            let mut files: Vec<FileNumber> = files
                .filter(|&file| is_rust(engine, file) && Some(file) != class.unit.file())
                .collect();
            let defining = engine.cache.candidates(class.name(), Mention::Shared);
            files.retain(|&file| defining.iter().any(|candidate| candidate.file == file));
            let units = std::iter::once(class.unit.clone())
                .chain(files.into_iter().filter_map(|file| engine.unit(file)));
            units
                .flat_map(|unit| {
                    unit.named(class.name())
                        .filter(|block| block.form == Form::Impl)
                        .collect::<Vec<_>>()
                })
                .collect()
        },
    )
}

/// `interface` with the type arguments under which `instance` implements it.
fn implementation(
    engine: &Engine<'_>,
    from: &Rc<Unit>,
    instance: &Applied,
    interface: &Symbol,
) -> Option<Applied> {
    blocks_for(engine, &instance.symbol, interface.name()).iter().find_map(|block| {
        let implemented =
            trait_of(engine, block).filter(|implemented| implemented.symbol == *interface)?;
        let bindings = match_block(engine, from, block, instance)?;
        engine.substitute(&Type::Instance(implemented), &bindings).applied().cloned()
    })
}

/// The method of a trait that has `impl<T: Bound> Trait for T`. The flag says whether its bounds
/// are known to hold for the receiver.
fn blanket_method(
    engine: &Engine<'_>,
    interface: &Symbol,
    access: Access<'_>,
) -> Option<(Vec<Applied>, bool)> {
    let unit = &interface.unit;
    let is_blanket = |block: &Symbol| {
        block.form == Form::Impl
            && block.bases().first().is_some_and(|written| {
                crate::resolve::typed::members::head_name(written) == interface.name()
            })
            && matches!(engine.written_type(block), Type::Parameter(_))
    };
    let block = unit.declared_in(Some(interface.scope)).find(is_blanket)?;
    let Type::Parameter(parameter) = engine.written_type(&block) else { return None };
    let holds = |bound: &Type| match (bound.applied(), access.receiver) {
        (Some(bound), Type::Instance(instance)) => {
            engine.as_instance_of(access.receiver, &bound.symbol).is_some()
                || implementation(engine, access.from, instance, &bound.symbol).is_some()
        }
        (Some(bound), receiver) => engine.as_instance_of(receiver, &bound.symbol).is_some(),
        (None, _) => false,
    };
    let is_sure =
        engine.bounds(&parameter).iter().filter(|bound| bound.name() != b"Sized").all(holds);
    let bindings = Bindings([(parameter.key(), access.receiver.clone())].into());
    let own: Vec<Applied> =
        Engine::found(block.parts_named(access.name), &bindings).symbols().cloned().collect();
    Some((
        if own.is_empty() { engine.own_members(&interface.clone().into(), access) } else { own },
        is_sure,
    ))
}

/// Whether the code in `from` may have `interface` in scope.
fn is_in_scope(from: &Rc<Unit>, interface: &Symbol) -> bool {
    interface.is_in_library()
        || crate::text::has_word(&from.text, interface.name())
        || from.named(b"").any(|glob| glob.form == Form::Glob)
}

impl Rust {
    fn dereferenced(engine: &Engine<'_>, from: &Rc<Unit>, pointer: &Type) -> Type {
        let access = Access {
            from,
            name: b"Target",
            space: Space::Type,
            is_static: true,
            receiver: pointer,
        };
        let target = engine.inherited_member(pointer, access);
        target.first().map(|target| engine.instantiate(target, &[])).unwrap_or_default()
    }

    /// `receiver`, and what it dereferences to.
    fn receivers(
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        receiver: &Type,
    ) -> impl Iterator<Item = Type> {
        let mut next = Some(receiver.clone());
        let mut last: Option<Type> = None;
        let steps = std::iter::from_fn(move || {
            last = next.take().or_else(|| {
                last.as_ref()
                    .map(|last| Rust::dereferenced(engine, from, last))
                    .filter(Type::is_known)
            });
            last.clone()
        });
        steps.take(MAX_DEREFERENCES)
    }

    fn associated(engine: &Engine<'_>, from: &Rc<Unit>, owner: &Type, name: &[u8]) -> Type {
        let mut types = Rust::receivers(engine, from, owner)
            .map(|owner| engine.associated_type(from, &owner, name));
        types.find(Type::is_known).unwrap_or_default()
    }
}

impl Rules for Rust {
    fn features(&self) -> &'static Features {
        &Features {
            name: "rust",
            library: ("rust", include_str!("../libraries/rust.txt")),
            list_type: "Tuple",
            boolean_type: "bool",
            sees_outer_modules: false,
            has_type_gaps: true,
            indexes_by_type: true,
            ..Features::USUAL
        }
    }

    fn accepts(&self, symbol: &Symbol, space: Space) -> bool {
        match (space, symbol.form) {
            (Space::Value, Form::Module | Form::Macro) => false,
            (Space::Value | Space::Type | Space::Any, Form::MacroArgument) => true,
            // A constant parameter, or a tuple struct under another name.
            (Space::Value, Form::TypeParameter | Form::Alias) | (Space::Type, Form::Variant) => {
                true
            }
            _ => is_in_space(symbol, space),
        }
    }

    fn special_name(&self, engine: &Engine<'_>, used: Use<'_>) -> Option<Lookup> {
        rust_modules::keyword(engine, used)
    }

    fn global(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8], space: Space) -> Lookup {
        rust_modules::global(engine, from, name, space)
    }

    fn root_member(&self, engine: &Engine<'_>, from: &Rc<Unit>, name: &[u8]) -> Lookup {
        rust_modules::external_crate(engine, from, name).or_else(|| {
            let root = rust_modules::crate_root(engine, from);
            if name == b"self" {
                Lookup::of_module(Module::Scope(root, ScopeId::FILE))
            } else {
                engine.scope_member(&root, ScopeId::FILE, name, Space::Any, false)
            }
        })
    }

    fn module_elsewhere(&self, engine: &Engine<'_>, declaration: &Symbol) -> Type {
        rust_modules::file_of(engine, declaration)
            .map(|unit| Type::Module(Module::Scope(unit, ScopeId::FILE)))
            .unwrap_or_default()
    }

    fn module_member(
        &self,
        engine: &Engine<'_>,
        _: &Rc<Unit>,
        module: &Module,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        rust_modules::member(engine, module, name, space)
    }

    /// The outline is flat, so any name in lower case may be one more module.
    fn library_member(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        name: &[u8],
        space: Space,
    ) -> Lookup {
        let is_module =
            self.accepts_module(space) && name.first().is_some_and(u8::is_ascii_lowercase);
        let outlined = engine.in_library(from, name, space);
        let module = is_module.then_some(Entity::Module(Module::Library));
        let is_hidden_by_module =
            |entity: &&Entity| is_module && entity.symbol().is_some_and(Symbol::is_type);
        let items =
            outlined.entities().iter().filter(|entity| !is_hidden_by_module(entity)).cloned();
        Lookup::of(module.into_iter().chain(items)).or_else(|| Lookup::External)
    }

    fn glob_member(&self, engine: &Engine<'_>, glob: &Symbol, name: &[u8], space: Space) -> Lookup {
        let Some(path) = glob.value() else { return Lookup::Unknown };
        match engine.type_of(&path) {
            // A module sees all that its ancestors have.
            Type::Module(Module::Scope(unit, scope)) => {
                let is_outside = !matches!(path.name(), b"super" | b"crate");
                let found = engine.scope_member(&unit, scope, name, space, is_outside);
                rust_modules::with_exported_macro(engine, found, &unit, scope, name, space)
            }
            Type::Static(owner) => Lookup::of_symbols(
                owner.applied().into_iter().flat_map(|owner| owner.symbol.parts_named(name)),
            ),
            Type::Unknown => Lookup::Unknown,
            _ => Lookup::External,
        }
    }

    fn member(&self, engine: &Engine<'_>, receiver: &Type, access: Access<'_>) -> Lookup {
        let is_field = access.space == Space::Value
            && !access.is_static
            && !matches!(receiver, Type::External(_));
        let traits = std::cell::LazyCell::new(|| {
            if is_field { Vec::new() } else { traits_declaring(engine, access.from, access.name) }
        });
        let mut unsure = Vec::new();
        let mut last = Type::Unknown;
        for receiver in Rust::receivers(engine, access.from, receiver).take(if access.is_static {
            1
        } else {
            MAX_DEREFERENCES
        }) {
            let access = Access { receiver: &receiver, ..access };
            let declared = engine.inherited_member(&receiver, access);
            if declared.is_found() {
                return declared;
            }
            for interface in traits.iter() {
                let implemented = receiver
                    .applied()
                    .and_then(|instance| implementation(engine, access.from, instance, interface));
                let provided =
                    implemented.map(|implemented| engine.own_members(&implemented, access));
                match provided
                    .map(|provided| (provided, true))
                    .or_else(|| blanket_method(engine, interface, access))
                {
                    Some((methods, true)) if is_in_scope(access.from, interface) => {
                        return Lookup::of_symbols(methods);
                    }
                    Some((methods, _)) if is_in_scope(access.from, interface) => {
                        unsure.extend(methods)
                    }
                    _ => {}
                }
            }
            last = receiver;
        }
        // A guard or a pointer from another crate most likely dereferences to its argument.
        if let Type::External(arguments) = &last
            && let Some(inner) = arguments.first().filter(|_| !access.is_static)
            && let found @ Lookup::Found(_) =
                engine.member(access.from, inner, access.name, access.space)
        {
            engine.doubt();
            return found;
        }
        let may_be_indexed = traits
            .iter()
            .any(|interface| !interface.is_in_library() && is_in_scope(access.from, interface));
        if !unsure.is_empty() {
            engine.doubt();
            unsure.sort_by_key(|method| {
                method
                    .symbol
                    .owner()
                    .is_none_or(|owner| !crate::text::has_word(&access.from.text, owner.name()))
            });
            unsure.truncate(1);
        }
        let is_outside = matches!(last, Type::External(_))
            || last.applied().is_some_and(|last| last.symbol.is_in_library());
        Lookup::of_symbols(unsure).or_else(|| {
            if is_outside && !may_be_indexed { Lookup::External } else { Lookup::Unknown }
        })
    }

    fn accepts_member(&self, member: &Symbol, access: Access<'_>) -> bool {
        let is_field = member.form == Form::Variable && !member.has(Flags::STATIC);
        match (access.space, access.is_static) {
            (Space::Value, false) => is_field,
            (Space::Call, _) => {
                member.form == Form::Function
                    && member.parameters().first().is_some_and(|first| first.has(Flags::RECEIVER))
            }
            (space, _) => !is_field && self.accepts(member, space),
        }
    }

    fn added_members(
        &self,
        engine: &Engine<'_>,
        instance: &Applied,
        access: Access<'_>,
    ) -> Vec<Applied> {
        if access.space == Space::Value && !access.is_static
            || instance.symbol.form == Form::Variant
        {
            return Vec::new();
        }
        let items = items_for(engine, &instance.symbol, access.name);
        let matching =
            items.iter().filter(|item| self.accepts_member(item, access)).filter_map(|item| {
                let bindings = match_block(engine, access.from, &item.owner()?, instance)?;
                Some(Applied { symbol: item.clone(), bindings })
            });
        let is_inherent =
            |item: &Applied| item.symbol.owner().is_some_and(|block| block.bases().is_empty());
        let (mut inherent, of_traits): (Vec<_>, Vec<_>) = matching.partition(is_inherent);
        inherent.sort_by_key(|item| {
            item.symbol.has(Flags::UNUSUAL)
                || item.symbol.owner().is_some_and(|block| block.has(Flags::UNUSUAL))
        });
        if inherent.is_empty() { of_traits } else { inherent }
    }

    /// Crates name their own `Result<T>`, with the value first.
    fn special_annotation(
        &self,
        engine: &Engine<'_>,
        name: &Expression,
        meaning: &Lookup,
        arguments: &[Type],
    ) -> Option<Type> {
        (name.name() == b"Result" && matches!(meaning, Lookup::External))
            .then(|| engine.library_type(&name.unit, "Result", arguments))
    }

    fn unary(&self, engine: &Engine<'_>, _: &Rc<Unit>, _: Unary, tried: &Type) -> Type {
        if matches!(tried.name(), b"Result" | b"Option") {
            engine.argument(tried, 0)
        } else {
            Type::Unknown
        }
    }

    fn element(&self, engine: &Engine<'_>, from: &Rc<Unit>, iterable: &Type) -> Type {
        Rust::associated(engine, from, iterable, b"Item")
    }

    /// The result of an `async fn` stands for its future.
    fn awaited(&self, engine: &Engine<'_>, from: &Rc<Unit>, future: &Type) -> Type {
        let is_future = |owner: &Type| engine.member(from, owner, b"poll", Space::Call).is_found();
        if is_future(future) {
            Rust::associated(engine, from, future, b"Output")
        } else {
            Type::Unknown
        }
    }

    fn indexed(&self, engine: &Engine<'_>, from: &Rc<Unit>, base: &Type, index: &Type) -> Type {
        if index.name() == b"Range" {
            base.clone()
        } else {
            Rust::associated(engine, from, base, b"Output")
        }
    }

    fn nth(&self, engine: &Engine<'_>, from: &Rc<Unit>, whole: &Type, position: usize) -> Type {
        let mut parts = Rust::receivers(engine, from, whole).map(|whole| match &whole {
            Type::Tuple(parts) => parts.get(position).cloned().unwrap_or_default(),
            _ if whole.applied().is_some_and(|pointer| {
                pointer.symbol.form == Form::Record
                    && pointer.symbol.is_in_library()
                    && pointer.symbol.body.is_none()
            }) =>
            {
                Type::Unknown
            }
            _ => engine.field_at(&whole, position),
        });
        parts.find(Type::is_known).unwrap_or_default()
    }

    fn call_signatures(
        &self,
        engine: &Engine<'_>,
        from: &Rc<Unit>,
        object: &Applied,
    ) -> Vec<Applied> {
        engine
            .signatures_of(from, &Rust::dereferenced(engine, from, &Type::Instance(object.clone())))
    }

    /// A tuple struct is its own constructor.
    fn constructors(&self, _: &Engine<'_>, _: &Rc<Unit>, class: &Applied) -> Vec<Applied> {
        vec![class.clone()]
    }

    /// A derived method is shown as its `derive`. An associated type is the trait's, and the
    /// block's own is shown beside it.
    fn presented(&self, engine: &Engine<'_>, found: &Applied) -> Option<Lookup> {
        let owner = found.symbol.owner()?;
        if found.symbol.form == Form::Alias && owner.form == Form::Impl && !owner.bases().is_empty()
        {
            let declared = trait_of(engine, &owner)
                .and_then(|interface| interface.symbol.parts_named(found.symbol.name()).pop());
            if declared.is_none() {
                engine.doubt();
            }
            return Some(Lookup::of_symbols(declared.into_iter().chain([found.symbol.clone()])));
        }
        let class =
            &found.bindings.get(owner.key()).filter(|_| owner.is_in_library())?.applied()?.symbol;
        let derived = class.unit.named_in(class.header?, owner.name()).next()?;
        Some(Lookup::of_symbols([derived]))
    }

    fn implicit_bases(&self, engine: &Engine<'_>, class: &Symbol) -> Vec<Symbol> {
        if class.form == Form::Impl {
            return Vec::new();
        }
        let instance = class.clone().into();
        let blocks = blocks_for(engine, class, class.name());
        let own = blocks
            .iter()
            .filter(|block| match_block(engine, &class.unit, block, &instance).is_some());
        own.filter_map(|block| Some(trait_of(engine, block)?.symbol)).collect()
    }
}
