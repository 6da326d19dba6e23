//! The bases of a type, and the methods that correspond to each other in related types.

use srcdex_summary::{Flags, Form, Space};

use super::engine::Engine;
use super::members::Access;
use super::types::{Applied, Type};
use super::unit::Symbol;

impl Engine<'_> {
    pub fn direct_bases(&self, class: &Symbol) -> Vec<Symbol> {
        let written = self
            .written_bases(class)
            .into_iter()
            .filter_map(|base| Some(base.applied()?.symbol.clone()));
        written.chain(class.unit.rules.implicit_bases(self, class)).collect()
    }

    /// The type that `method` belongs to. A block that implements a trait counts as a type.
    pub fn class_of(&self, method: &Symbol) -> Option<Symbol> {
        let owner = method.owner()?;
        match owner.form == Form::Impl && owner.bases().is_empty() {
            true => Some(self.written_type(&owner).applied()?.symbol.clone()),
            false => Some(owner),
        }
    }

    /// The method of `class` that overrides `method`, or that `method` overrides.
    pub fn counterpart(&self, class: &Symbol, method: &Symbol) -> Option<Symbol> {
        let instance = Applied::from(class.clone());
        let receiver = Type::Instance(instance.clone());
        let is_static = method.has(Flags::STATIC) || class.unit.rules.features().has_type_gaps;
        let access = Access {
            from: &class.unit,
            name: method.name(),
            space: Space::Any,
            is_static,
            receiver: &receiver,
        };
        let mut candidates: Vec<Applied> =
            class.parts_named(method.name()).into_iter().map(Applied::from).collect();
        if candidates.is_empty() {
            candidates = self.own_members(&instance, access);
        }
        candidates.retain(|candidate| {
            candidate.symbol.form == Form::Function && !candidate.symbol.has(Flags::PRIVATE)
        });
        if class.unit.rules.features().inherits_overloads {
            // Each is seen under the type arguments with which the other's type derives from its own.
            let seen_from = |member: &Symbol, other: &Symbol| {
                let derived = Type::Instance(other.owner()?.into());
                let base = self.as_instance_of(&derived, &member.owner()?)?;
                Some(Applied { symbol: member.clone(), bindings: base.bindings })
            };
            candidates.retain(|candidate| {
                match (seen_from(method, &candidate.symbol), seen_from(&candidate.symbol, method)) {
                    (Some(inherited), _) => self.overrides(candidate, &inherited),
                    (_, Some(inherited)) => self.overrides(&method.clone().into(), &inherited),
                    _ => false,
                }
            });
        }
        candidates.into_iter().next().map(|candidate| candidate.symbol)
    }
}
