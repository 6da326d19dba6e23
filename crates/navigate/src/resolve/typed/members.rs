//! The members of types, with inheritance and embedding.

use std::rc::Rc;

use srcdex_summary::{Flags, Form, Space};

use super::engine::Engine;
use super::types::{Applied, Bindings, Entity, Lookup, Module, Type};
use super::unit::{Symbol, Unit};

/// A type's further ancestors count as unknown.
const MAX_ANCESTORS: usize = 128;

/// A member's name, and how it is reached.
#[derive(Clone, Copy)]
pub(super) struct Access<'u> {
    /// The file that uses it.
    pub from: &'u Rc<Unit>,
    pub name: &'u [u8],
    pub space: Space,
    /// Whether the type itself stands before it, and not a value.
    pub is_static: bool,
    /// What `Self` is in its type.
    pub receiver: &'u Type,
}

impl Engine<'_> {
    /// The member `name` of something of the type `owner`, for code in `from`.
    pub fn member(&self, from: &Rc<Unit>, owner: &Type, name: &[u8], space: Space) -> Lookup {
        let receiver = owner.instance();
        let is_static = matches!(owner, Type::Static(_));
        let access = Access { from, name, space, is_static, receiver: &receiver };
        match &receiver {
            Type::Module(Module::Library) => from.rules.library_member(self, from, name, space),
            Type::Module(module) => from.rules.module_member(self, from, module, name, space),
            Type::Unknown | Type::Null => Lookup::Unknown,
            Type::Union(parts) => {
                let owner =
                    |part: &Type| if is_static { part.clone().into_static() } else { part.clone() };
                self.merged(parts.iter().map(|part| self.member(from, &owner(part), name, space)))
            }
            _ => self.queries.recurse(|| from.rules.member(self, &receiver, access)),
        }
    }

    /// The members that the alternatives of a union have.
    fn merged(&self, lookups: impl Iterator<Item = Lookup>) -> Lookup {
        let mut entities: Vec<Entity> = Vec::new();
        let mut has_external = false;
        let mut has_unknown = false;
        for lookup in lookups {
            has_external |= matches!(lookup, Lookup::External);
            has_unknown |= matches!(lookup, Lookup::Unknown);
            entities.extend(
                lookup
                    .entities()
                    .iter()
                    .filter(|entity| !entities.contains(entity))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
        if has_unknown || has_external && !entities.is_empty() {
            self.doubt();
        }
        Lookup::of(entities)
            .or_else(|| if has_external { Lookup::External } else { Lookup::Unknown })
    }

    /// The members that `owner` declares or inherits.
    pub fn inherited_member(&self, owner: &Type, access: Access<'_>) -> Lookup {
        let from = access.from;
        self.queries.recurse(|| match owner {
            Type::Instance(instance) => self.instance_member(instance, access),
            Type::Parameter(parameter) => Lookup::first_found(
                self.bounds(parameter).iter().map(|bound| self.inherited_member(bound, access)),
            ),
            Type::Projection(base, name) => {
                let declared =
                    self.member(from, &Type::clone(base).into_static(), name, Space::Type);
                match declared.first() {
                    Some(associated) => {
                        self.inherited_member(&Type::Parameter(associated.symbol.clone()), access)
                    }
                    None => self.inherited_member(&self.read(from, base, name), access),
                }
            }
            Type::Intersection(parts) if from.rules.features().merges_intersections => {
                let lookups: Vec<_> =
                    parts.iter().map(|part| self.inherited_member(part, access)).collect();
                Lookup::of(lookups.iter().flat_map(Lookup::entities).cloned())
                    .or_else(|| Lookup::first_found(lookups))
            }
            Type::Intersection(parts) => {
                Lookup::first_found(parts.iter().map(|part| self.inherited_member(part, access)))
            }
            Type::Union(parts) => {
                self.merged(parts.iter().map(|part| self.inherited_member(part, access)))
            }
            Type::Text(_) => self.inherited_member(&self.library_type(from, "String", &[]), access),
            Type::Tuple(parts) => {
                let element = Type::union(parts.iter().cloned());
                self.inherited_member(
                    &self.library_type(from, from.rules.features().list_type, &[element]),
                    access,
                )
            }
            Type::Omit(_, names)
                if names.alternatives().contains(&Type::Text(access.name.into())) =>
            {
                Lookup::Unknown
            }
            Type::Omit(whole, _) => self.inherited_member(whole, access),
            Type::External(_) => Lookup::External,
            Type::Static(inner) => {
                self.inherited_member(inner, Access { is_static: true, ..access })
            }
            Type::Module(_) => self.member(from, owner, access.name, access.space),
            Type::Unknown | Type::Null | Type::Function(_) => Lookup::Unknown,
        })
    }

    fn instance_member(&self, instance: &Applied, access: Access<'_>) -> Lookup {
        let rules = instance.symbol.unit.rules;
        let mut found: Vec<Applied> = self.own_members(instance, access);
        let collects_overloads = rules.features().inherits_overloads && access.space == Space::Call;
        if !found.is_empty() && !collects_overloads {
            return Lookup::of_symbols(found);
        }
        let mut failure =
            if instance.symbol.is_in_library() { Lookup::External } else { Lookup::Unknown };
        let mut has_unknown = false;
        for ancestor in self.ancestors(instance) {
            let inherited = match &ancestor {
                Type::Instance(base) => {
                    if base.symbol.is_in_library() && !rules.is_marker_base(&base.symbol) {
                        failure = Lookup::External;
                    }
                    self.own_members(base, access)
                }
                _ => {
                    let lookup = self.inherited_member(&ancestor, access);
                    has_unknown |= !ancestor.is_known();
                    let members = lookup.symbols().cloned().collect();
                    failure = failure.or_else(|| lookup.filter(|_| false));
                    members
                }
            };
            let is_new = |member: &Applied| {
                !member.symbol.has(Flags::PRIVATE)
                    && !found.iter().any(|nearer| {
                        // Of two interfaces, neither overrides the other.
                        let is_outlined =
                            nearer.symbol.is_in_library() && !member.symbol.is_in_library();
                        !is_outlined && self.overrides(nearer, member)
                    })
            };
            let inherited: Vec<Applied> = inherited.into_iter().filter(is_new).collect();
            // An earlier base that cannot be read may have the name too.
            let may_be_hidden = has_unknown
                || matches!(failure, Lookup::External) && rules.features().declares_by_assignment;
            if found.is_empty()
                && may_be_hidden
                && inherited.iter().any(|member| !member.symbol.is_in_library())
            {
                self.doubt();
            }
            found.extend(inherited);
            if !found.is_empty() && !collects_overloads {
                break;
            }
        }
        Lookup::of_symbols(found).or_else(|| if has_unknown { Lookup::Unknown } else { failure })
    }

    /// The members that a type has itself, in its body or from the blocks that add to it.
    pub fn own_members(&self, instance: &Applied, access: Access<'_>) -> Vec<Applied> {
        let class = &instance.symbol;
        let rules = class.unit.rules;
        let mut members = class.parts_named(access.name);
        members.retain(|member| rules.accepts_member(member, access));
        let bindings = || instance.bindings.with([(class.key(), access.receiver.clone())]);
        let mut found: Vec<Applied> =
            members.into_iter().map(|symbol| Applied { symbol, bindings: bindings() }).collect();
        if found.is_empty() || class.has(Flags::PARTIAL) {
            found.extend(rules.added_members(self, instance, access));
        }
        found
    }

    /// Whether the method `nearer` has the parameters of `farther`.
    pub fn overrides(&self, nearer: &Applied, farther: &Applied) -> bool {
        let (own, inherited) = (nearer.symbol.parameters(), farther.symbol.parameters());
        own.len() == inherited.len()
            && own.iter().zip(&inherited).all(|(own, inherited)| {
                let own_type = self.substitute(&self.written_type(own), &nearer.bindings);
                let inherited_type =
                    self.substitute(&self.written_type(inherited), &farther.bindings);
                let spelling =
                    |parameter: &Symbol| parameter.annotation().map(|written| head_name(&written));
                match (&own_type, &inherited_type) {
                    (Type::Instance(a), Type::Instance(b))
                        if a.symbol.name() == b"Array$" && a.symbol == b.symbol =>
                    {
                        let is_generic =
                            |array| matches!(self.arguments_of(array)[..], [Type::Parameter(_)]);
                        a == b || is_generic(a) && is_generic(b)
                    }
                    (Type::Instance(a), Type::Instance(b)) => a.symbol == b.symbol,
                    (Type::Parameter(_), Type::Parameter(_)) => true,
                    (Type::External(_), Type::External(_)) => {
                        spelling(own) == spelling(inherited)
                            || matches!(self.written_type(inherited), Type::Parameter(_))
                    }
                    (_, Type::Parameter(_)) => own_type.name() == b"Object",
                    _ => !own_type.is_known() && !inherited_type.is_known(),
                }
            })
    }

    /// The types that `instance` inherits from, in the order in which members are looked for.
    pub fn ancestors(&self, instance: &Applied) -> Vec<Type> {
        let class = &instance.symbol;
        let generic = self.queries.ask(&self.tables.ancestors, class.key(), || {
            let bases = class.unit.rules.bases(self, class);
            let above =
                |base: &Type| base.applied().map(|base| self.ancestors(base)).unwrap_or_default();
            let mut all: Vec<Type> = Vec::new();
            if class.unit.rules.features().prefers_shallow_members {
                all.extend(bases.iter().cloned());
                all.extend(bases.iter().flat_map(above));
            } else if class.unit.rules.features().prefers_first_base {
                all.extend(
                    bases.iter().flat_map(|base| std::iter::once(base.clone()).chain(above(base))),
                );
            } else {
                for base in &bases {
                    let line: Vec<Type> =
                        std::iter::once(base.clone()).chain(above(base)).collect();
                    // A shared ancestor comes after all the types that derive from it.
                    let symbol =
                        |ancestor: &Type| ancestor.applied().map(|applied| applied.symbol.key());
                    all.retain(|earlier| {
                        symbol(earlier).is_none()
                            || !line.iter().any(|later| symbol(later) == symbol(earlier))
                    });
                    all.extend(line);
                }
            }
            if all.len() > MAX_ANCESTORS {
                all.truncate(MAX_ANCESTORS);
                all.push(Type::Unknown);
            }
            all.into()
        });
        generic.iter().map(|ancestor| self.substitute(ancestor, &instance.bindings)).collect()
    }

    /// The bases that follow the name of `class`.
    pub fn written_bases(&self, class: &Symbol) -> Vec<Type> {
        let bases = class
            .bases()
            .into_iter()
            .filter(|base| !matches!(base.node(), srcdex_summary::Node::Key { .. }));
        let flatten = |base: Type| match base {
            Type::Intersection(parts) => parts.to_vec(),
            _ => vec![base],
        };
        bases.flat_map(|base| flatten(self.denoted(&base))).collect()
    }

    /// `value` as an instance of `class`, if it is one.
    pub fn as_instance_of(&self, value: &Type, class: &Symbol) -> Option<Applied> {
        self.queries.recurse(|| match value {
            Type::Instance(instance) if instance.symbol == *class => Some(instance.clone()),
            Type::Instance(instance) => {
                let ancestors = self.ancestors(instance);
                ancestors
                    .iter()
                    .filter_map(Type::applied)
                    .find(|ancestor| ancestor.symbol == *class)
                    .cloned()
            }
            Type::Parameter(parameter) => {
                self.bounds(parameter).iter().find_map(|bound| self.as_instance_of(bound, class))
            }
            Type::Union(parts) | Type::Intersection(parts) => {
                parts.iter().find_map(|part| self.as_instance_of(part, class))
            }
            _ => None,
        })
    }

    /// What a type parameter is known to be. The `Self` of a class is that class.
    pub fn bounds(&self, parameter: &Symbol) -> Rc<[Type]> {
        self.queries.ask(&self.tables.bounds, parameter.key(), || match parameter.form {
            Form::TypeParameter => {
                let unit = &parameter.unit;
                let extent =
                    unit.owner_of(parameter.scope).map(|owner| owner.extent).unwrap_or_default();
                let clauses = unit.named(parameter.name()).filter(|clause| {
                    clause.form == Form::Bound
                        && extent.range().contains(&(clause.name.start as usize))
                });
                std::iter::once(parameter.clone())
                    .chain(clauses)
                    .flat_map(|bounded| self.written_bases(&bounded))
                    .collect()
            }
            Form::Variable => parameter.unit.rules.variable_bounds(self, parameter).into(),
            _ => {
                let identity = self
                    .type_parameters(parameter)
                    .into_iter()
                    .map(|own| (own.key(), Type::Parameter(own)));
                [Type::Instance(Applied {
                    symbol: parameter.clone(),
                    bindings: Bindings(identity.collect()),
                })]
                .into()
            }
        })
    }

    /// The type of the field or property `name` of a value.
    pub fn read(&self, from: &Rc<Unit>, owner: &Type, name: &[u8]) -> Type {
        self.type_of_lookup(&self.member(from, owner, name, Space::Value))
    }

    /// The result of calling the method `name` of a value.
    pub fn invoke(&self, from: &Rc<Unit>, owner: &Type, name: &str) -> Type {
        owner.map(|owner| {
            let method = self.member(from, owner, name.as_bytes(), Space::Call);
            method.first().map(|method| self.result_type(method)).unwrap_or_default()
        })
    }
}

/// The last name of a written type, without its arguments.
pub(super) fn head_name(written: &super::unit::Expression) -> Vec<u8> {
    match written.direct().node() {
        srcdex_summary::Node::Apply { base, .. } => written.at(base).name().to_vec(),
        _ => written.direct().name().to_vec(),
    }
}
