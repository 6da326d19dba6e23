//! The types of expressions and variables.

use std::rc::Rc;

use srcdex_summary::{Binary, Flags, Form, List, Node, Space, Unary};
use srcdex_syntax::Kind;

use super::engine::Engine;
use super::types::{Applied, Entity, Lookup, Type};
use super::unit::{Expression, Symbol, Unit};

/// How many branches, items or assignments are looked at for a type.
const MAX_ALTERNATIVES: usize = 8;
/// A member of an unknown type is guessed only if no more files than this have its name.
const MAX_GUESSED_FILES: usize = 2;

impl Engine<'_> {
    /// The type of the value of `expression`.
    pub fn type_of(&self, expression: &Expression) -> Type {
        let unit = &expression.unit;
        let rules = unit.rules;
        let operand = |id| self.type_of(&expression.at(id));
        self.queries.ask(&self.tables.values, expression.key(), || match expression.node() {
            Node::Same(inner)
            | Node::Key { value: inner, .. }
            | Node::Satisfies { value: inner, .. }
            | Node::Assign { value: inner, .. } => operand(inner),
            Node::Name { .. } | Node::Member { .. } => {
                self.narrow(expression, || self.type_of_name(expression))
            }
            Node::Module(_) => self.type_of_lookup(&self.meaning(expression)),
            Node::Declared(declaration) => self.type_of_symbol(&unit.symbol(declaration).into()),
            Node::Object { declaration, .. } => Type::Instance(unit.symbol(declaration).into()),
            Node::This => rules.this(self, expression),
            Node::Super => self.super_type(expression),
            Node::SelfType | Node::BuiltIn { .. } | Node::Union(_) | Node::Intersection(_) => {
                self.denoted(expression).into_static()
            }
            Node::Literal(name) => self.library_type(unit, name, &[]),
            Node::Text(_) if rules.features().declares_by_assignment => {
                self.library_type(unit, "str", &[])
            }
            Node::Text(content) => Type::Text(unit.slice(content).into()),
            Node::Integer(_) => self.library_type(unit, rules.features().integer_type, &[]),
            Node::Null => Type::Null,
            Node::Collection { name, items } => self.collection(unit, name, items),
            Node::Call { .. } | Node::New { .. } => self.call_result(expression),
            Node::Apply { base, arguments } => match operand(base) {
                Type::Static(_) => self.denoted(expression).into_static(),
                function @ Type::Function(_) => function,
                Type::External(_) if !rules.features().indexes_with_apply => {
                    self.denoted(expression)
                }
                indexed => {
                    let index = unit.summary.list(arguments).first().copied().unwrap_or_default();
                    self.subscripted(&indexed, &expression.at(index))
                }
            },
            Node::Index { base, index } => self.subscripted(&operand(base), &expression.at(index)),
            Node::Tuple(parts) => Type::Tuple(
                unit.expressions(parts)
                    .iter()
                    .take(MAX_ALTERNATIVES)
                    .map(|part| self.type_of(part))
                    .collect(),
            ),
            Node::Either(branches) => self.either(unit, &unit.expressions(branches)),
            Node::Composite { .. } => self.composite_value(expression),
            Node::Cast { value, target } if rules.features().has_type_gaps => {
                self.fill_gaps(self.denoted(&expression.at(target)), || operand(value))
            }
            Node::Cast { target, .. } => self.denoted(&expression.at(target)),
            Node::Unary(operator, inner) => self.unary(expression, operator, operand(inner)),
            Node::Binary { operator, left, right } => match operator {
                Binary::Or if rules.features().has_unions => {
                    Type::union([operand(left), operand(right)])
                }
                Binary::And if rules.features().has_unions => operand(right),
                Binary::Arithmetic | Binary::Pipe => {
                    rules.arithmetic(operand(left), &|| operand(right))
                }
                _ => self.library_type(unit, rules.features().boolean_type, &[]),
            },
            Node::Is { .. } => self.library_type(unit, rules.features().boolean_type, &[]),
            Node::Nth(module, _) if matches!(unit.summary[module], Node::Module(_)) => {
                self.type_of_lookup(&self.meaning(expression))
            }
            Node::Nth(whole, position) => {
                operand(whole).map(|whole| self.nth(unit, whole, position as usize))
            }
            Node::Unpack { subject, pattern } => {
                self.unpacked(&expression.at(subject), &expression.at(pattern))
            }
            Node::Unknown | Node::Root => Type::Unknown,
        })
    }

    fn type_of_name(&self, expression: &Expression) -> Type {
        let lookup = self.meaning(expression);
        let rules = expression.unit.rules;
        match (expression.node(), &lookup) {
            (Node::Member { owner, space, .. }, Lookup::External) => match self
                .type_of(&expression.at(owner))
            {
                Type::Module(_) => Type::external(),
                _ if space == Space::Type => Type::external(),
                owner if owner.is_foreign() && rules.features().external_results_are_external => {
                    Type::external()
                }
                // A name in capitals is a type or a constant of that library.
                Type::External(_)
                    if expression.name().first().is_some_and(u8::is_ascii_uppercase) =>
                {
                    Type::external()
                }
                _ => Type::Unknown,
            },
            (Node::Member { .. }, Lookup::Unknown) => {
                self.type_of_lookup(&self.only_member_named(expression))
            }
            (Node::Name { name, .. }, Lookup::Found(_))
                if rules.features().declares_by_assignment =>
            {
                self.assigned_type(expression, name.start, &lookup)
            }
            _ => self.type_of_lookup(&lookup),
        }
    }

    /// A guess that keeps a chain going: the member of this name, if the index has only one.
    fn only_member_named(&self, expression: &Expression) -> Lookup {
        let name = expression.name();
        if self.cache.candidates(name, srcdex_search::Mention::Shared).len() > MAX_GUESSED_FILES {
            return Lookup::Unknown;
        }
        let mut sites = self.sites_named(name, |_| true);
        sites.retain(|site| {
            matches!(site.kind, Kind::Method | Kind::Field | Kind::Member | Kind::Property)
        });
        let [only] = &sites[..] else { return Lookup::Unknown };
        self.doubt();
        Lookup::of_symbols(self.symbol_of(only))
    }

    /// The type of a variable that may be assigned several times, at `offset`.
    fn assigned_type(&self, at: &Expression, offset: u32, lookup: &Lookup) -> Type {
        let is_earlier = |applied: &&Applied| {
            applied.symbol.is_variable()
                && applied.symbol.unit.id == at.unit.id
                && applied.symbol.visible_from <= offset
        };
        let earlier: Vec<&Applied> = lookup.symbols().filter(is_earlier).collect();
        let innermost_guard = |node| at.unit.summary.guards_of(node).next().map(std::ptr::from_ref);
        let always_ran = |variable: &Symbol| {
            innermost_guard(variable.value).is_none_or(|needed| {
                at.unit.summary.guards_of(at.id).take(64).any(|known| std::ptr::eq(known, needed))
            })
        };
        let mut types = Vec::new();
        for assignment in earlier.into_iter().rev().take(MAX_ALTERNATIVES) {
            let assigned = self.type_of_symbol(assignment);
            let is_settled = always_ran(&assignment.symbol) && assigned != Type::Null;
            types.push(assigned);
            if is_settled {
                break;
            }
        }
        match Type::union(types) {
            Type::Unknown | Type::Null => {
                let declared =
                    lookup.symbols().any(|applied| applied.symbol.annotation().is_some());
                if lookup.entities().len() > 1 && !declared {
                    self.doubt();
                }
                self.type_of_lookup(lookup)
            }
            assigned => assigned,
        }
    }

    /// The type of what a name was found to mean.
    pub fn type_of_lookup(&self, lookup: &Lookup) -> Type {
        let is_function = |applied: &&Applied| {
            applied.symbol.form == Form::Function && !applied.symbol.has(Flags::ACCESSOR)
        };
        let Some(first) = lookup.entities().first() else {
            return if matches!(lookup, Lookup::External) {
                Type::external()
            } else {
                Type::Unknown
            };
        };
        let first = match first {
            Entity::Module(module) => return Type::Module(module.clone()),
            Entity::Symbol(first) if is_function(&first) => {
                return Type::Function(lookup.symbols().filter(is_function).cloned().collect());
            }
            Entity::Symbol(first) => first,
        };
        if lookup.entities().len() == 1 || !first.symbol.unit.rules.features().has_unions {
            return self.type_of_symbol(first);
        }
        if !first.symbol.is_variable() && !first.symbol.has(Flags::ACCESSOR) {
            // A class and a namespace of one name are merged.
            let merged: Vec<Type> = lookup
                .symbols()
                .filter(|applied| !applied.symbol.is_variable())
                .map(|applied| self.type_of_symbol(applied))
                .collect();
            let has_namespace = merged.iter().any(|part| matches!(part, Type::Module(_)));
            return if has_namespace {
                Type::Intersection(merged.into())
            } else {
                self.type_of_symbol(first)
            };
        }
        // In one scope, a declared type overrides what is assigned.
        let is_overridden = |applied: &Applied| {
            let symbol = &applied.symbol;
            symbol.annotation().is_none()
                && lookup.symbols().take(MAX_ALTERNATIVES).any(|other| {
                    (other.symbol.unit.id, other.symbol.scope) == (symbol.unit.id, symbol.scope)
                        && other.symbol.annotation().is_some()
                })
        };
        let types =
            lookup.symbols().take(4 * MAX_ALTERNATIVES).filter(|applied| !is_overridden(applied));
        Type::Union(types.map(|applied| self.type_of_symbol(applied)).collect()).map(Type::clone)
    }

    pub fn type_of_symbol(&self, applied: &Applied) -> Type {
        let symbol = &applied.symbol;
        match symbol.form {
            Form::Record | Form::Interface => Type::Instance(applied.clone()).into_static(),
            Form::Alias | Form::TypeParameter => self.instantiate(applied, &[]).into_static(),
            Form::Function if symbol.has(Flags::ACCESSOR) => self.result_type(applied),
            Form::Function | Form::Constructor => Type::Function([applied.clone()].into()),
            Form::Variant if symbol.unit.rules.features().has_unions => {
                Type::Instance(symbol.clone().into())
            }
            Form::Variant => self.owner_instance(applied),
            Form::Module | Form::Import => self.module_of(symbol),
            Form::Variable | Form::Local | Form::Parameter | Form::Indexer => {
                self.substitute(&self.declared_type(symbol), &applied.bindings)
            }
            // Which of its rules applies is not worked out.
            Form::Macro => {
                self.doubt();
                Type::Function([applied.clone()].into())
            }
            Form::Package
            | Form::Bound
            | Form::Impl
            | Form::Glob
            | Form::MacroArgument
            | Form::Label => Type::Unknown,
        }
    }

    /// The type that `member` belongs to, under the same type arguments.
    pub fn owner_instance(&self, member: &Applied) -> Type {
        let owner = member.symbol.owner();
        owner
            .map(|symbol| Type::Instance(Applied { symbol, bindings: member.bindings.clone() }))
            .unwrap_or_default()
    }

    /// The type of a variable, or of what a function returns, before any substitution.
    pub fn declared_type(&self, symbol: &Symbol) -> Type {
        self.queries.ask(&self.tables.declared_types, symbol.key(), || {
            let rules = symbol.unit.rules;
            if let Some(special) = rules.special_variable(self, symbol) {
                return special;
            }
            let value = || symbol.value().map(|value| self.type_of(&value)).unwrap_or_default();
            match (symbol.form, symbol.annotation()) {
                (Form::Parameter, Some(_)) if symbol.has(Flags::VARIADIC) => {
                    rules.variadic(self, symbol, self.written_type(symbol))
                }
                (_, Some(written)) => self.denoted(&written),
                (Form::Parameter, None) => self.lambda_parameter(symbol).or_else(|| {
                    // A caller may pass something else than the default.
                    let default = value();
                    if default.is_known() {
                        self.doubt();
                    }
                    if default == Type::Null { Type::Unknown } else { default }
                }),
                (Form::Function, None) if symbol.has(Flags::ASYNC) => {
                    rules.asynchronous(self, symbol, value())
                }
                (_, None) => value(),
            }
        })
    }

    fn super_type(&self, at: &Expression) -> Type {
        let Some(class) = self.enclosing_type(&at.unit, at.scope()) else { return Type::Unknown };
        let bases = at.unit.rules.bases(self, &class);
        match &bases[..] {
            [only] => only.clone(),
            [] => Type::external(),
            _ if at.unit.rules.features().declares_by_assignment => {
                Type::Intersection(bases.into())
            }
            _ => bases
                .into_iter()
                .find(|base| base.applied().is_none_or(|base| base.symbol.form != Form::Interface))
                .unwrap_or_else(Type::external),
        }
    }

    /// The type of one of several branches. Without unions, all have the same.
    fn either(&self, unit: &Rc<Unit>, branches: &[Expression]) -> Type {
        let mut types = branches.iter().take(MAX_ALTERNATIVES).map(|branch| self.type_of(branch));
        if unit.rules.features().has_unions {
            let mut types: Vec<Type> = types.collect();
            // `[]` takes the type of the other branches.
            let is_empty = |branch: &Type| {
                branch.applied().is_some_and(|list| {
                    list.symbol.is_in_library()
                        && list.bindings.0.iter().any(|(_, element)| *element == Type::Null)
                })
            };
            if !types.iter().all(is_empty) {
                types.retain(|branch| !is_empty(branch));
            }
            return Type::union(types);
        }
        // `None` says less than `Some(x)`.
        let mut vague = Type::Unknown;
        let is_precise = |branch: &Type| match branch {
            Type::Instance(instance) => {
                self.arguments_of(instance).first().is_none_or(Type::is_known)
            }
            other => !matches!(other, Type::Unknown | Type::Null),
        };
        let precise = types.find(|branch| {
            if !vague.is_known() {
                vague = branch.clone();
            }
            is_precise(branch)
        });
        precise.unwrap_or(vague)
    }

    fn collection(&self, unit: &Rc<Unit>, name: &str, items: List) -> Type {
        let items = unit.expressions(items);
        match self.either(unit, &items) {
            Type::Tuple(entry) if name == "dict" => self.library_type(unit, name, &entry),
            _ if name == "dict" => self.library_type(unit, name, &[]),
            element => self.library_type(unit, name, &[element]),
        }
    }

    fn unary(&self, at: &Expression, operator: Unary, operand: Type) -> Type {
        let unit = &at.unit;
        let rules = unit.rules;
        match operator {
            Unary::Not => self.library_type(unit, rules.features().boolean_type, &[]),
            Unary::TypeName => self.library_type(unit, "String", &[]),
            Unary::TypeOf => operand.into_static(),
            Unary::Element | Unary::Spread => self.element(unit, &operand),
            Unary::Await => self.awaited(unit, &operand),
            Unary::Range | Unary::Try | Unary::Enter => {
                operand.map(|operand| rules.unary(self, unit, operator, operand))
            }
        }
    }

    /// What a loop over `iterable` yields.
    pub fn element(&self, from: &Rc<Unit>, iterable: &Type) -> Type {
        iterable.map(|iterable| match iterable {
            Type::Tuple(parts) => Type::union(parts.iter().cloned()),
            _ => from.rules.element(self, from, iterable),
        })
    }

    pub fn awaited(&self, from: &Rc<Unit>, awaitable: &Type) -> Type {
        awaitable.map(|awaitable| {
            from.rules.awaited(self, from, awaitable).or_else(|| awaitable.clone())
        })
    }

    fn subscripted(&self, base: &Type, index: &Expression) -> Type {
        base.map(|base| match (base, index.node()) {
            (Type::Tuple(_), Node::Integer(position)) => {
                self.nth(&index.unit, base, position.into())
            }
            _ if index.unit.rules.features().indexes_by_type => {
                self.indexed(index, base, &self.type_of(index))
            }
            _ => self.indexed(index, base, &Type::Unknown),
        })
    }

    pub fn indexed(&self, at: &Expression, base: &Type, index: &Type) -> Type {
        base.map(|base| match base {
            Type::Tuple(parts) => {
                self.doubt();
                Type::union(parts.iter().cloned())
            }
            _ => at.unit.rules.indexed(self, &at.unit, base, index),
        })
    }

    /// A tuple's element, or a type's field by its position.
    pub fn nth(&self, from: &Rc<Unit>, whole: &Type, position: usize) -> Type {
        match whole {
            Type::Tuple(parts) => parts.get(position).cloned().unwrap_or_default(),
            _ => self.queries.recurse(|| from.rules.nth(self, from, whole, position)),
        }
    }

    /// The field of a struct or variant at `position`.
    pub fn field_at(&self, whole: &Type, position: usize) -> Type {
        let Type::Instance(Applied { symbol, bindings }) = whole else { return Type::Unknown };
        let field = symbol.parts().filter(|part| part.form == Form::Variable).nth(position);
        field
            .map(|symbol| self.type_of_symbol(&Applied { symbol, bindings: bindings.clone() }))
            .unwrap_or_default()
    }

    /// `subject` as the class or variant that `pattern` names.
    fn unpacked(&self, subject: &Expression, pattern: &Expression) -> Type {
        let matched = match self.denoted(pattern) {
            Type::Tuple(alternatives) => return Type::union(alternatives.iter().cloned()),
            Type::Instance(matched) => matched,
            Type::External(_) => return Type::Unknown,
            other => return other,
        };
        let class = if matched.symbol.form == Form::Variant {
            matched.symbol.owner()
        } else {
            Some(matched.symbol.clone())
        };
        // Only a generic type needs its subject.
        let Some(class) = class.filter(|class| !class.written_type_parameters().is_empty()) else {
            return Type::Instance(matched);
        };
        let subject = self.as_instance_of(&self.type_of(subject), &class);
        let bindings = subject.map_or(matched.bindings.clone(), |subject| subject.bindings);
        Type::Instance(Applied { bindings, ..matched })
    }
}
