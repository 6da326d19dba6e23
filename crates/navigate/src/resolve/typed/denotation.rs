//! The types that type expressions denote.

use srcdex_summary::{Binary, Form, List, Node, Space, Unary};

use super::engine::Engine;
use super::types::{Applied, Entity, Lookup, Type};
use super::unit::{Expression, Symbol};

impl Engine<'_> {
    /// The type in the annotation of `symbol`.
    pub fn written_type(&self, symbol: &Symbol) -> Type {
        symbol.annotation().map(|written| self.denoted(&written)).unwrap_or_default()
    }

    /// The type that `written` denotes.
    pub fn denoted(&self, written: &Expression) -> Type {
        let unit = &written.unit;
        let all = |list: List| {
            Vec::from_iter(unit.expressions(list).iter().map(|part| self.denoted(part)))
        };
        self.queries.ask(&self.tables.denotations, written.key(), || match written.node() {
            Node::Same(inner) => self.denoted(&written.at(inner)),
            Node::Name { .. } | Node::Member { .. } => self.named_type(written, List::default()),
            Node::Apply { base, arguments } => self.named_type(&written.at(base), arguments),
            Node::BuiltIn { name, arguments } => self.library_type(unit, name, &all(arguments)),
            Node::SelfType => self.self_type(written),
            Node::Declared(declaration) => match unit.symbol(declaration) {
                function if function.form == Form::Function => {
                    Type::Function([function.into()].into())
                }
                declared => self.instantiate(&declared.into(), &[]),
            },
            Node::Tuple(parts) | Node::Collection { items: parts, .. } => {
                Type::Tuple(all(parts).into())
            }
            Node::Union(parts) => Type::union(all(parts)),
            Node::Intersection(parts) => Type::Intersection(all(parts).into()),
            Node::Binary { operator: Binary::Pipe, left, right } => {
                Type::union([left, right].map(|part| self.denoted(&written.at(part))))
            }
            Node::Unary(Unary::TypeOf, value) => self.type_of(&written.at(value)),
            Node::Index { base, index } => self.indexed(
                written,
                &self.denoted(&written.at(base)),
                &self.denoted(&written.at(index)),
            ),
            Node::Null | Node::Text(_) | Node::Literal(_) | Node::Integer(_) => {
                self.type_of(written)
            }
            Node::Is { .. } => self.library_type(unit, unit.rules.features().boolean_type, &[]),
            Node::This | Node::Super | Node::Call { .. } | Node::Module(_) => {
                self.type_of(written).instance()
            }
            _ => Type::Unknown,
        })
    }

    /// `Self`, or the type of `this`.
    pub fn self_type(&self, at: &Expression) -> Type {
        match self.enclosing_type(&at.unit, at.scope()) {
            Some(block) if block.form == Form::Impl => self.written_type(&block),
            Some(extension) if extension.form == Form::Function || extension.is_variable() => {
                self.written_bases(&extension).pop().unwrap_or_default()
            }
            Some(class) => Type::Parameter(class),
            None => Type::Unknown,
        }
    }

    fn named_type(&self, name: &Expression, arguments: List) -> Type {
        let unit = &name.unit;
        let is_binding = |argument: &Expression| matches!(argument.node(), Node::Key { .. });
        let (bindings, positional): (Vec<_>, Vec<_>) =
            unit.expressions(arguments).into_iter().partition(is_binding);
        let argument = |written: &Expression| {
            unit.rules.quoted_type(self, name, written).unwrap_or_else(|| self.denoted(written))
        };
        let arguments: Vec<Type> = positional.iter().map(argument).collect();
        let lookup = self.meaning(name);
        if let Some(special) = unit.rules.special_annotation(self, name, &lookup, &arguments) {
            return special;
        }
        // Overloads by the number of type arguments, and a type beside a value of the same name.
        let rank = |entity: &&Entity| {
            entity.symbol().map(|symbol| {
                (!symbol.is_type(), symbol.written_type_parameters().len() != arguments.len())
            })
        };
        match (&lookup, lookup.entities().iter().min_by_key(rank)) {
            (Lookup::External, _) => Type::External(arguments.into()),
            (_, Some(Entity::Symbol(generic))) => match self.instantiate(generic, &arguments) {
                Type::Instance(instance) => {
                    Type::Instance(self.with_associated_types(instance, &bindings))
                }
                denoted => denoted,
            },
            (_, Some(Entity::Module(module))) => Type::Module(module.clone()),
            (_, None) => Type::Unknown,
        }
    }

    /// A trait with the `Item = T` that follow its name.
    fn with_associated_types(&self, mut interface: Applied, bindings: &[Expression]) -> Applied {
        for binding in bindings {
            let Node::Key { value, .. } = binding.node() else { continue };
            let owner = Type::Instance(interface.clone()).into_static();
            if let Some(associated) =
                self.member(&binding.unit, &owner, binding.name(), Space::Type).first()
            {
                interface.bindings = interface
                    .bindings
                    .with([(associated.symbol.key(), self.denoted(&binding.at(value)))]);
            }
        }
        interface
    }
}
