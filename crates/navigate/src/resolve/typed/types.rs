//! Types, and what a name can be found to mean.

use std::rc::Rc;

use srcdex_summary::ScopeId;

use super::unit::{Symbol, SymbolKey, Unit};
use crate::site::FileNumber;

/// The types that type parameters stand for. The key of a class or trait binds its `Self`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Bindings(pub Rc<[(SymbolKey, Type)]>);

impl Bindings {
    pub fn get(&self, parameter: SymbolKey) -> Option<&Type> {
        self.0.iter().find(|(key, _)| *key == parameter).map(|(_, bound)| bound)
    }

    /// These bindings, and those of `more` that they lack.
    pub fn with(&self, more: impl IntoIterator<Item = (SymbolKey, Type)>) -> Bindings {
        let new = more.into_iter().filter(|(key, _)| self.get(*key).is_none());
        Bindings(self.0.iter().cloned().chain(new).collect())
    }
}

/// A symbol under the type arguments through which it was reached.
#[derive(Clone, PartialEq)]
pub(super) struct Applied {
    pub symbol: Symbol,
    pub bindings: Bindings,
}

impl From<Symbol> for Applied {
    fn from(symbol: Symbol) -> Applied {
        Applied { symbol, bindings: Bindings::default() }
    }
}

#[derive(Clone)]
pub(super) enum Module {
    /// A file, or a module that is written inside one.
    Scope(Rc<Unit>, ScopeId),
    /// A folder in the project of the file `beside`.
    Folder { beside: FileNumber, path: Rc<[u8]> },
    /// A package or namespace by its qualified name, which is empty for the root.
    Package(Rc<[u8]>),
    /// Some module of the standard library, which is not in the index.
    Library,
}

impl PartialEq for Module {
    fn eq(&self, other: &Module) -> bool {
        match (self, other) {
            (Module::Scope(a, a_scope), Module::Scope(b, b_scope)) => {
                (a.id, a_scope) == (b.id, b_scope)
            }
            (Module::Folder { path: a, .. }, Module::Folder { path: b, .. })
            | (Module::Package(a), Module::Package(b)) => a == b,
            _ => matches!((self, other), (Module::Library, Module::Library)),
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Type {
    #[default]
    Unknown,
    /// A type from outside the index, with its type arguments.
    External(Rc<[Type]>),
    /// A type without members, such as that of `null`.
    Null,
    /// The type of one string.
    Text(Rc<[u8]>),
    /// A value of a class, struct, interface or variant.
    Instance(Applied),
    /// The type itself, as the left side of `Type.member`.
    Static(Rc<Type>),
    /// A function, with its overloads.
    Function(Rc<[Applied]>),
    Module(Module),
    /// A type parameter, or the `Self` of a class or trait.
    Parameter(Symbol),
    /// A type's associated type or property, until the type is known.
    Projection(Rc<Type>, Rc<[u8]>),
    /// The first type without the members that the second, a union of strings, names.
    Omit(Rc<Type>, Rc<Type>),
    Tuple(Rc<[Type]>),
    Union(Rc<[Type]>),
    Intersection(Rc<[Type]>),
}

/// A union with more parts is cut off there.
const MAX_UNION_PARTS: usize = 64;

impl Type {
    pub fn external() -> Type {
        Type::External(Rc::default())
    }

    pub fn union(types: impl IntoIterator<Item = Type>) -> Type {
        let mut parts: Vec<Type> = Vec::new();
        for part in types.into_iter().flat_map(|whole| whole.alternatives()) {
            if parts.len() == MAX_UNION_PARTS {
                parts.push(Type::Unknown);
                break;
            }
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or(Type::Null),
            _ => Type::Union(parts.into()),
        }
    }

    /// The parts of a union other than null, or else the type itself.
    pub fn alternatives(&self) -> Vec<Type> {
        match self {
            Type::Union(parts) => parts.to_vec(),
            Type::Null => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    /// The alternatives, where `A & (B | C)` has those of `(A & B) | (A & C)`.
    pub fn cases(&self) -> Vec<Type> {
        let cases: Vec<Type> = match self {
            Type::Union(parts) => parts.iter().flat_map(Type::cases).collect(),
            Type::Omit(whole, names) => whole
                .cases()
                .into_iter()
                .map(|case| Type::Omit(case.into(), names.clone()))
                .collect(),
            Type::Intersection(parts) => {
                // The parts may be views of one union, whose cases then go together.
                let split: Vec<Vec<Type>> = parts.iter().map(Type::cases).collect();
                let count = split.iter().map(Vec::len).max().unwrap_or(0);
                let case = |position: usize| {
                    let chosen = parts.iter().zip(&split).map(|(part, cases)| {
                        if cases.len() == count { &cases[position] } else { part }
                    });
                    Type::Intersection(chosen.cloned().collect())
                };
                (0..count).map(case).collect()
            }
            _ => self.alternatives(),
        };
        if cases.len() > MAX_UNION_PARTS { self.alternatives() } else { cases }
    }

    /// The union of what `convert` makes of each alternative.
    pub fn map(&self, mut convert: impl FnMut(&Type) -> Type) -> Type {
        match self {
            Type::Union(parts) => {
                let converted = parts.iter().map(convert).filter(Type::is_known);
                Some(Type::union(converted))
                    .filter(|union| *union != Type::Null)
                    .unwrap_or_default()
            }
            _ => convert(self),
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Type::Unknown)
    }

    pub fn or_else(self, other: impl FnOnce() -> Type) -> Type {
        if self.is_known() { self } else { other() }
    }

    pub fn into_static(self) -> Type {
        match self {
            Type::Unknown | Type::External(_) | Type::Module(_) => self,
            _ => Type::Static(Rc::new(self)),
        }
    }

    /// The type of the values, if this is a type as a value. Otherwise itself.
    pub fn instance(&self) -> Type {
        match self {
            Type::Static(denoted) => Type::clone(denoted),
            _ => self.clone(),
        }
    }

    pub fn applied(&self) -> Option<&Applied> {
        match self {
            Type::Instance(applied) => Some(applied),
            _ => None,
        }
    }

    /// Its name, if it is a class or the like.
    pub fn name(&self) -> &[u8] {
        self.applied().map_or(&[], |applied| applied.symbol.name())
    }

    /// Whether all that it leads to is outside the index as well.
    pub fn is_foreign(&self) -> bool {
        match self {
            Type::Null | Type::Text(_) | Type::Module(Module::Library) => true,
            Type::External(parts) | Type::Tuple(parts) => parts.iter().all(Type::is_foreign),
            Type::Static(denoted) => denoted.is_foreign(),
            Type::Instance(Applied { symbol, bindings }) => {
                symbol.is_in_library()
                    && bindings.0.len() >= symbol.written_type_parameters().len()
                    && bindings.0.iter().all(|(_, argument)| argument.is_foreign())
            }
            _ => false,
        }
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Entity {
    Symbol(Applied),
    Module(Module),
}

impl Entity {
    pub fn symbol(&self) -> Option<&Symbol> {
        match self {
            Entity::Symbol(applied) => Some(&applied.symbol),
            Entity::Module(_) => None,
        }
    }
}

/// The outcome of looking a name up.
#[derive(Clone, Default)]
pub(super) enum Lookup {
    /// The rules lead nowhere.
    #[default]
    Unknown,
    /// The name belongs to something outside the index.
    External,
    /// Never empty.
    Found(Rc<[Entity]>),
}

impl Lookup {
    pub fn of(entities: impl IntoIterator<Item = Entity>) -> Lookup {
        let entities: Rc<[Entity]> = entities.into_iter().collect();
        if entities.is_empty() { Lookup::Unknown } else { Lookup::Found(entities) }
    }

    pub fn of_symbols(symbols: impl IntoIterator<Item = impl Into<Applied>>) -> Lookup {
        Lookup::of(symbols.into_iter().map(|symbol| Entity::Symbol(symbol.into())))
    }

    pub fn of_module(module: Module) -> Lookup {
        Lookup::of([Entity::Module(module)])
    }

    pub fn entities(&self) -> &[Entity] {
        match self {
            Lookup::Found(entities) => entities,
            _ => &[],
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Applied> {
        self.entities().iter().filter_map(|entity| match entity {
            Entity::Symbol(applied) => Some(applied),
            Entity::Module(_) => None,
        })
    }

    pub fn first(&self) -> Option<&Applied> {
        self.symbols().next()
    }

    pub fn is_found(&self) -> bool {
        matches!(self, Lookup::Found(_))
    }

    /// `other`, if this leads nowhere.
    pub fn or_else(self, other: impl FnOnce() -> Lookup) -> Lookup {
        if matches!(self, Lookup::Unknown) { other() } else { self }
    }

    /// The first of `lookups` that finds something. Failing that, it is external if any is.
    pub fn first_found(lookups: impl IntoIterator<Item = Lookup>) -> Lookup {
        let mut failure = Lookup::Unknown;
        for lookup in lookups {
            match lookup {
                Lookup::Found(_) => return lookup,
                Lookup::External => failure = lookup,
                Lookup::Unknown => {}
            }
        }
        failure
    }

    pub fn filter(self, keep: impl Fn(&Entity) -> bool) -> Lookup {
        match &self {
            Lookup::Found(entities) => {
                Lookup::of(entities.iter().filter(|entity| keep(entity)).cloned())
            }
            _ => self,
        }
    }
}
