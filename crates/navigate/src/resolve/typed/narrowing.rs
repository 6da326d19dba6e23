//! Narrowing a type by the conditions that are known where a value is used.

use srcdex_summary::{Binary, Form, Guard, Node, NodeId, Space, Unary};

use super::calls::Call;
use super::engine::Engine;
use super::types::Type;
use super::unit::Expression;

/// How many of the latest conditions count.
const MAX_GUARDS: usize = 24;
/// The longest path, such as `a.b.c`, that is compared.
const MAX_PATH: usize = 8;

/// Whether `other` is written as the same path as `reference`.
fn is_same_path(reference: &Expression, other: NodeId) -> bool {
    let unit = &reference.unit;
    let (mut a, mut b) = (reference.id, other);
    for _ in 0..MAX_PATH {
        match (unit.summary[a], unit.summary[b]) {
            (_, Node::Assign { target, .. }) => b = target,
            (Node::This, Node::This) => return true,
            (Node::Name { name: first, .. }, Node::Name { name: second, .. }) => {
                return unit.slice(first) == unit.slice(second);
            }
            (
                Node::Member { owner: first_owner, name: first, .. },
                Node::Member { owner: second_owner, name: second, .. },
            ) if unit.slice(first) == unit.slice(second) => {
                (a, b) = (first_owner, second_owner);
            }
            _ => return false,
        }
    }
    false
}

/// Whether a type has just one value, which tells the parts of a union apart.
fn is_unit_type(value: &Type) -> bool {
    matches!(value, Type::Text(_))
        || matches!(value.name(), b"true$" | b"false$")
        || value.applied().is_some_and(|instance| instance.symbol.form == Form::Variant)
}

/// The alternatives of `whole` that pass `keep`, unless none does.
fn retain(whole: &Type, keep: impl Fn(&Type) -> bool) -> Type {
    let kept: Vec<Type> = whole.cases().into_iter().filter(keep).collect();
    if kept.is_empty() { whole.clone() } else { Type::union(kept) }
}

impl Engine<'_> {
    /// The type of `reference`, which is `declared` where no condition says more.
    pub fn narrow(&self, reference: &Expression, declared: impl FnOnce() -> Type) -> Type {
        let unit = &reference.unit;
        if !unit.rules.features().narrows {
            return declared();
        }
        let (mut narrowed, mut is_doubtful) = self.queries.isolated(declared);
        let guards: Vec<&Guard> = unit.summary.guards_of(reference.id).take(MAX_GUARDS).collect();
        if !matches!(narrowed, Type::Static(_) | Type::Module(_) | Type::Function(_)) {
            for guard in
                guards.into_iter().rev().filter(|guard| !self.is_assigned_after(reference, guard))
            {
                let before = narrowed.is_known();
                narrowed = self.assume(reference, narrowed, guard.condition, guard.holds);
                is_doubtful &= before || !narrowed.is_known();
            }
        }
        if is_doubtful {
            self.doubt();
        }
        narrowed
    }

    /// Whether a variable gets a new value between a condition and its use. Nodes are numbered in
    /// the order of the text.
    fn is_assigned_after(&self, reference: &Expression, guard: &Guard) -> bool {
        let Node::Name { name, .. } = reference.node() else { return false };
        reference.unit.rules.features().declares_by_assignment
            && self.meaning(reference).symbols().any(|assignment| {
                let variable = &assignment.symbol;
                variable.unit.id == reference.unit.id
                    && variable.is_variable()
                    && variable.value > guard.condition
                    && variable.visible_from <= name.start
            })
    }

    /// `current`, given that `condition` is true or false.
    fn assume(
        &self,
        reference: &Expression,
        current: Type,
        condition: NodeId,
        holds: bool,
    ) -> Type {
        let condition = reference.at(condition);
        let assume = |current: Type, inner: NodeId, holds: bool| {
            self.assume(reference, current, inner, holds)
        };
        let narrowed = self.queries.recurse(|| {
            Some(match condition.node() {
                Node::Same(inner) => assume(current.clone(), inner, holds),
                Node::Unary(Unary::Not, inner) => assume(current.clone(), inner, !holds),
                Node::Binary { operator: operator @ (Binary::And | Binary::Or), left, right } => {
                    let by_left = assume(current.clone(), left, holds);
                    if (operator == Binary::And) == holds {
                        assume(by_left, right, holds)
                    } else {
                        Type::union([by_left, assume(current.clone(), right, holds)])
                    }
                }
                Node::Binary {
                    operator: operator @ (Binary::Equal | Binary::NotEqual),
                    left,
                    right,
                } => self.assume_equal(
                    reference,
                    &current,
                    left,
                    right,
                    holds == (operator == Binary::Equal),
                )?,
                Node::Binary { operator: Binary::In, left, right }
                    if is_same_path(reference, right) =>
                {
                    let Node::Text(name) = reference.at(left).node() else { return None };
                    let has = |part: &Type| {
                        self.member(&reference.unit, part, reference.unit.slice(name), Space::Value)
                            .is_found()
                    };
                    retain(&current, |part| has(part) == holds)
                }
                Node::Is { value, target } if is_same_path(reference, value) => {
                    self.assume_instance(&current, &self.denoted(&reference.at(target)), holds)
                }
                Node::Member { owner, .. } if is_same_path(reference, owner) => {
                    let opposite = self.library_type(
                        &reference.unit,
                        if holds { "false$" } else { "true$" },
                        &[],
                    );
                    retain(&current, |part| {
                        let (flag, _) = self
                            .queries
                            .isolated(|| self.read(&reference.unit, part, condition.name()));
                        flag != opposite && !(holds && flag == Type::Null)
                    })
                }
                Node::Call { .. } => {
                    self.assume_instance(&current, &self.tested_type(reference, &condition)?, holds)
                }
                _ => return None,
            })
        });
        narrowed.unwrap_or(current)
    }

    /// The type that `call` tests `reference` for, as `isinstance` and type guards do.
    fn tested_type(&self, reference: &Expression, expression: &Expression) -> Option<Type> {
        let call = Call::of(expression)?;
        let is_receiver = matches!(call.callee.node(), Node::Member { owner, .. } if is_same_path(reference, owner));
        let is_argument =
            call.arguments.first().is_some_and(|first| is_same_path(reference, first.id));
        if is_argument && call.callee.name() == b"isinstance" {
            return Some(match self.denoted(call.arguments.get(1)?) {
                Type::Tuple(classes) => Type::union(classes.iter().cloned()),
                class => class,
            });
        }
        (is_argument || is_receiver && call.arguments.is_empty()).then_some(())?;
        let (function, _) = self.queries.isolated(|| self.callees(expression).first().cloned());
        let promise = function.as_ref()?.symbol.annotation()?;
        let target = match promise.node() {
            Node::Is { value, target }
                if (promise.at(value).node() == Node::This) == is_receiver =>
            {
                target
            }
            Node::Apply { base, arguments }
                if matches!(promise.at(base).name(), b"TypeGuard" | b"TypeIs") =>
            {
                *promise.unit.summary.list(arguments).first()?
            }
            _ => return None,
        };
        Some(self.substitute(&self.denoted(&promise.at(target)), &function?.bindings))
    }

    fn assume_instance(&self, current: &Type, class: &Type, holds: bool) -> Type {
        let classes = class.alternatives();
        let is_instance = |part: &Type| {
            classes.iter().any(|class| match (class, part) {
                (Type::Instance(_), Type::Text(_)) => class.name() == b"String",
                (Type::Instance(_), Type::Tuple(_)) => matches!(class.name(), b"Array" | b"tuple"),
                (Type::Instance(class), _) => self.as_instance_of(part, &class.symbol).is_some(),
                (Type::Function(_), Type::Function(_)) => true,
                _ => class == part && !matches!(part, Type::External(_)),
            })
        };
        if !holds {
            return retain(current, |part| !is_instance(part));
        }
        let matching: Vec<Type> = current.alternatives().into_iter().filter(is_instance).collect();
        match class {
            _ if !matching.is_empty()
                && (classes.len() == 1 || matches!(current, Type::Union(_))) =>
            {
                Type::union(matching)
            }
            Type::Unknown => current.clone(),
            // What a mixin is tested for adds to what it is.
            _ if matches!(current, Type::Parameter(_)) => {
                Type::Intersection([class.clone(), current.clone()].into())
            }
            _ => class.clone(),
        }
    }

    fn assume_equal(
        &self,
        reference: &Expression,
        current: &Type,
        left: NodeId,
        right: NodeId,
        is_equal: bool,
    ) -> Option<Type> {
        let left = reference.at(left);
        match left.node() {
            Node::Member { owner, .. } if is_same_path(reference, owner) => {
                let value = Some(self.type_of(&reference.at(right))).filter(is_unit_type)?;
                Some(retain(current, |part| {
                    self.may_have_value(reference, part, left.name(), &value, is_equal)
                }))
            }
            Node::Unary(Unary::TypeName, tested) if is_same_path(reference, tested) => {
                let Node::Text(name) = reference.at(right).node() else { return None };
                let type_name = |part: &Type| match part {
                    Type::Text(_) => Some("string"),
                    Type::Function(_) => Some("function"),

                    Type::Instance(_) => Some(match part.name() {
                        b"String" => "string",
                        b"Number" => "number",
                        b"Boolean" | b"true$" | b"false$" => "boolean",
                        b"Symbol" => "symbol",
                        _ if self.signature_of(&reference.unit, part).is_some() => "function",
                        _ => "object",
                    }),
                    _ => None,
                };
                let wanted = reference.unit.slice(name);
                Some(retain(current, |part| {
                    type_name(part).is_none_or(|name| (name.as_bytes() == wanted) == is_equal)
                }))
            }
            _ => None,
        }
    }

    /// Whether the member `name` of `owner` may equal `value`, or else may differ from it.
    fn may_have_value(
        &self,
        at: &Expression,
        owner: &Type,
        name: &[u8],
        value: &Type,
        is_equal: bool,
    ) -> bool {
        let (possible, _) =
            self.queries.isolated(|| self.read(&at.unit, owner, name).alternatives());
        match is_equal {
            true => possible.iter().any(|possible| possible == value || !is_unit_type(possible)),
            false => possible.iter().any(|possible| possible != value),
        }
    }

    /// The alternatives of `expected` that the literal values among `entries` allow.
    pub fn discriminated_by_keys(&self, mut expected: Type, entries: &[Expression]) -> Type {
        for entry in entries.iter().take(MAX_GUARDS) {
            let Node::Key { value, .. } = entry.node() else { continue };
            let is_constant = matches!(
                entry.at(value).node(),
                Node::Text(_) | Node::Literal(_) | Node::Member { .. }
            );
            if is_constant && expected.cases().len() > 1 {
                let value = self.type_of(entry);
                if is_unit_type(&value) {
                    expected = retain(&expected, |part| {
                        self.may_have_value(entry, part, entry.name(), &value, true)
                    });
                }
            }
        }
        expected
    }
}
