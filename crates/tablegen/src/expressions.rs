//! The values of expressions.

use std::sync::Arc;

use crate::Records;
use crate::scope::Scope;
use crate::statements::Context;
use crate::syntax::{Expression, Name, Node};
use crate::value::{MAX_LENGTH, Value};

impl Records {
    pub(crate) fn value_of(&mut self, expression: &Expression, scope: &Scope) -> Value {
        if let Node::Constant(value) = &**expression {
            return value.clone();
        }
        let value = self.nested(|records| records.compute(expression, scope)).unwrap_or_default();
        let is_new = !matches!(**expression, Node::Identifier(_) | Node::Field(..));
        self.steps = self.steps.saturating_add(if is_new { value.size() } else { 0 });
        value
    }

    /// As [`Records::value_of`], where a word that is no variable stands for itself.
    pub(crate) fn name_of(&mut self, expression: &Expression, scope: &Scope) -> Value {
        match &**expression {
            Node::Identifier(name) => self
                .local(*name, scope)
                .unwrap_or_else(|| Value::Text(self.names.text(*name).clone())),
            Node::Paste(left, right) => self.nested(|records| {
                let left = records.name_of(left, scope);
                records.paste(&left, right, scope).unwrap_or_default()
            }),
            _ => self.value_of(expression, scope),
        }
    }

    /// A variable, or a field of the record that is being defined.
    fn local(&mut self, name: Name, scope: &Scope) -> Option<Value> {
        self.variable(name, scope).or_else(|| match scope.record? {
            record if name == Name::OWN => Some(Value::Text(self.record(record).name.clone())),
            record => self.has_field(record, name).then(|| self.field_of(record, name)),
        })
    }

    fn compute(&mut self, expression: &Expression, scope: &Scope) -> Option<Value> {
        Some(match &**expression {
            Node::Constant(value) => value.clone(),
            Node::Identifier(name) => {
                let variable = self.local(*name, scope).or_else(|| self.global(*name));
                variable.or_else(|| self.find(self.names.text(*name)).map(Value::Record))?
            }
            Node::List(items) => self.values_of(items, scope).into_iter().collect(),
            Node::Bits(bits) => {
                let push = |number: i64, bit: &Value| {
                    Some(number << 1 | bit.integer().filter(|bit| matches!(bit, 0 | 1))?)
                };
                Value::Integer(self.values_of(bits, scope).iter().try_fold(0, push)?)
            }
            Node::Dag { operator, arguments } => {
                let operator = self.value_of(operator, scope);
                Value::Dag([operator].into_iter().chain(self.values_of(arguments, scope)).collect())
            }
            Node::Instance(definition) => {
                let record =
                    self.add_record(Arc::default(), definition, scope, &Context::default())?;
                // Its arguments see the fields of the record around it.
                self.records[record.0 as usize].scope.record = scope.record;
                Value::Record(record)
            }
            Node::Field(owner, field) => match self.value_of(owner, scope) {
                Value::Record(record) => self.field_of(record, *field),
                _ => return None,
            },
            Node::Elements { list, positions, is_slice } => {
                let list = self.value_of(list, scope);
                let element = |position: &Value| {
                    list.list()?.get(usize::try_from(position.integer()?).ok()?).cloned()
                };
                match self.value_of(positions, scope).list()? {
                    [only] if !is_slice => element(only)?,
                    positions => positions.iter().map(element).collect::<Option<Value>>()?,
                }
            }
            Node::BitRange(bits, positions) => {
                let bits = self.value_of(bits, scope).integer()?;
                let push = |number: i64, position: &Value| {
                    Some(number << 1 | bits.checked_shr(position.integer()?.try_into().ok()?)? & 1)
                };
                Value::Integer(self.value_of(positions, scope).list()?.iter().try_fold(0, push)?)
            }
            Node::Ranges(ranges) => self.ranges(ranges, scope)?,
            Node::Paste(left, right) => {
                let left = self.value_of(left, scope);
                self.paste(&left, right, scope)?
            }
            Node::Operator { name, class, arguments } => {
                self.operate(name, *class, arguments, scope)?
            }
        })
    }

    pub(crate) fn values_of(&mut self, expressions: &[Expression], scope: &Scope) -> Vec<Value> {
        expressions.iter().map(|expression| self.value_of(expression, scope)).collect()
    }

    fn paste(&mut self, left: &Value, right: &Expression, scope: &Scope) -> Option<Value> {
        if let Some(first) = left.list() {
            let right = self.value_of(right, scope);
            let second = if right.text() == Some("") { &[] } else { right.list()? };
            return Some(first.iter().chain(second).cloned().collect());
        }
        let right = self.name_of(right, scope);
        Some([self.pasted(left)?, self.pasted(&right)?].concat().into())
    }

    /// A range of numbers may run down. A list among the ranges gives its items.
    fn ranges(
        &mut self,
        ranges: &[(Expression, Option<Expression>)],
        scope: &Scope,
    ) -> Option<Value> {
        let mut values = Vec::new();
        for (first, last) in ranges {
            let first = self.value_of(first, scope);
            if let Some(items) = first.list() {
                values.extend_from_slice(items);
                continue;
            }
            let first = first.integer()?;
            let last =
                last.as_ref().map_or(Some(first), |last| self.value_of(last, scope).integer())?;
            (values.len() as u64 + first.abs_diff(last).min(u32::MAX.into()) < MAX_LENGTH as u64)
                .then_some(())?;
            values.extend(
                (first..=last)
                    .chain((last..=first).rev().filter(|_| last < first))
                    .map(Value::Integer),
            );
        }
        Some(values.into_iter().collect())
    }
}
