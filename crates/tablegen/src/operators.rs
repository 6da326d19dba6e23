//! The bang operators.

use std::cmp::Ordering;

use crate::Records;
use crate::scope::Scope;
use crate::syntax::{Expression, Name, Node};
use crate::value::{MAX_LENGTH, Value};

fn variable_name(expression: &Expression) -> Option<Name> {
    if let Node::Identifier(name) = **expression { Some(name) } else { None }
}

impl Records {
    /// Those that need only some of their arguments, or bind variables, come first.
    pub(crate) fn operate(
        &mut self,
        operator: &str,
        class: Option<Name>,
        arguments: &[Expression],
        scope: &Scope,
    ) -> Option<Value> {
        Some(match (operator, arguments) {
            ("if", [test, if_true, if_false]) => {
                let holds = self.value_of(test, scope).truth()?;
                self.value_of(if holds { if_true } else { if_false }, scope)
            }
            ("cond", _) => {
                for clause in arguments.chunks_exact(2) {
                    if self.value_of(&clause[0], scope).truth()? {
                        return Some(self.value_of(&clause[1], scope));
                    }
                }
                return None;
            }
            ("foreach", [variable, sequence, body]) => {
                let variable = variable_name(variable)?;
                let sequence = self.value_of(sequence, scope);
                let convert =
                    |item: &Value| self.value_of(body, &scope.with_value(variable, item.clone()));
                match &sequence {
                    Value::Dag(parts) => Value::Dag(parts.iter().map(convert).collect()),
                    _ => sequence.list()?.iter().map(convert).collect(),
                }
            }
            ("filter", [variable, list, test]) => {
                let variable = variable_name(variable)?;
                let mut kept = Vec::new();
                for item in self.value_of(list, scope).list()? {
                    let holds =
                        self.value_of(test, &scope.with_value(variable, item.clone())).truth()?;
                    kept.extend(holds.then(|| item.clone()));
                }
                kept.into_iter().collect()
            }
            ("foldl", [first, list, total, variable, step]) => {
                let (total, variable) = variable_name(total).zip(variable_name(variable))?;
                let first = self.value_of(first, scope);
                self.value_of(list, scope).list()?.iter().fold(first, |so_far, item| {
                    self.value_of(
                        step,
                        &scope.with_value(total, so_far).with_value(variable, item.clone()),
                    )
                })
            }
            _ => {
                let values = self.values_of(arguments, scope);
                (!values.contains(&Value::Unknown)).then_some(())?;
                match class {
                    Some(class) if operator != "getdagop" => {
                        self.with_type(operator, class, values.first()?)?
                    }
                    _ => arithmetic(operator, &values)
                        .or_else(|| on_lists(operator, &values))
                        .or_else(|| self.on_strings(operator, &values))?,
                }
            }
        })
    }

    fn with_type(&self, operator: &str, class: Name, value: &Value) -> Option<Value> {
        let is_class = self.classes.contains_key(&class);
        let is_string = matches!(&**self.names.text(class), "string" | "code");
        Some(match (operator, value) {
            ("cast", _) if is_string => Value::Text(self.pasted(value)?),
            ("cast", Value::Text(name)) if is_class => Value::Record(self.find(name)?),
            ("cast", _) => value.clone(),
            ("isa", Value::Record(record)) => self.has_class(*record, class).into(),
            ("isa", Value::Text(_)) => is_string.into(),
            ("isa", _) => (!is_class && !is_string).into(),
            ("exists", Value::Text(name)) => {
                self.find(name).is_some_and(|record| self.has_class(record, class)).into()
            }
            _ => return None,
        })
    }

    fn on_strings(&self, operator: &str, values: &[Value]) -> Option<Value> {
        use Value::{Integer, List, Text};
        Some(match (operator, values) {
            ("strconcat", _) => values
                .iter()
                .map(|part| self.pasted(part))
                .collect::<Option<Vec<_>>>()?
                .concat()
                .into(),
            ("interleave", [List(items), Text(separator)]) => {
                (items.len().checked_mul(separator.len())? < MAX_LENGTH).then_some(())?;
                let parts =
                    items.iter().map(|item| self.pasted(item)).collect::<Option<Vec<_>>>()?;
                (parts.iter().map(|part| part.len()).sum::<usize>() < MAX_LENGTH)
                    .then(|| parts.join(separator))?
                    .into()
            }
            ("subst", [Text(old), Text(new), Text(text)]) => {
                let fits = !old.is_empty()
                    && text.matches(&**old).count().checked_mul(new.len())? < MAX_LENGTH;
                fits.then(|| text.replace(&**old, new))?.into()
            }
            ("subst", [old, new, value]) => if value == old { new } else { value }.clone(),
            ("substr", [Text(text), Integer(start), length @ ..]) => {
                let rest = text.get(usize::try_from(*start).ok()?..)?;
                let length = length.first().map_or(Some(i64::MAX), Value::integer)?;
                rest.get(..rest.len().min(length.try_into().ok()?))?.to_owned().into()
            }
            ("find", [Text(text), Text(wanted), start @ ..]) => {
                let start = usize::try_from(start.first().map_or(Some(0), Value::integer)?).ok()?;
                Integer(text.get(start..)?.find(&**wanted).map_or(-1, |at| (start + at) as i64))
            }
            ("tolower", [Text(text)]) => text.to_ascii_lowercase().into(),
            ("toupper", [Text(text)]) => text.to_ascii_uppercase().into(),
            ("repr", [value]) => self.show(value).into(),
            _ => return None,
        })
    }
}

fn arithmetic(operator: &str, values: &[Value]) -> Option<Value> {
    let fold = |combine: fn(i64, i64) -> Option<i64>| {
        let (first, others) = values.split_first()?;
        let step = |total: i64, next: &Value| combine(total, next.integer()?);
        others.iter().try_fold(first.integer()?, step).map(Value::Integer)
    };
    let compare = |holds: fn(Ordering) -> bool| match values {
        [Value::Integer(left), Value::Integer(right)] => Some(holds(left.cmp(right)).into()),
        [Value::Text(left), Value::Text(right)] => Some(holds(left.cmp(right)).into()),
        _ => None,
    };
    match (operator, values) {
        ("add", _) => fold(|a, b| Some(a.wrapping_add(b))),
        ("sub", _) => fold(|a, b| Some(a.wrapping_sub(b))),
        ("mul", _) => fold(|a, b| Some(a.wrapping_mul(b))),
        ("div", _) => fold(i64::checked_div),
        ("and", _) => fold(|a, b| Some(a & b)),
        ("or", _) => fold(|a, b| Some(a | b)),
        ("xor", _) => fold(|a, b| Some(a ^ b)),
        ("shl", _) => fold(|a, b| a.checked_shl(b.try_into().ok()?)),
        ("sra", _) => fold(|a, b| a.checked_shr(b.try_into().ok()?)),
        ("srl", _) => {
            fold(|a, b| Some(a.cast_unsigned().checked_shr(b.try_into().ok()?)?.cast_signed()))
        }
        ("logtwo", [number]) => Some(Value::Integer(number.integer()?.checked_ilog2()?.into())),
        ("not", [value]) => Some((!value.truth()?).into()),
        ("eq", [left, right]) => Some((left == right).into()),
        ("ne", [left, right]) => Some((left != right).into()),
        ("lt", _) => compare(Ordering::is_lt),
        ("le", _) => compare(Ordering::is_le),
        ("gt", _) => compare(Ordering::is_gt),
        ("ge", _) => compare(Ordering::is_ge),
        ("initialized", [value]) => Some((*value != Value::Unset).into()),
        _ => None,
    }
}

fn on_lists(operator: &str, values: &[Value]) -> Option<Value> {
    use Value::{Dag, Integer, List, Text};
    let size = |value: &Value| match value {
        List(items) => Some(items.len()),
        Text(text) => Some(text.len()),
        Dag(parts) => Some(parts.len() - 1),
        _ => None,
    };
    let concatenated = |lists: &[Value]| {
        let lists = lists.iter().map(Value::list).collect::<Option<Vec<_>>>()?;
        Some(lists.into_iter().flatten().cloned().collect())
    };
    Some(match (operator, values) {
        ("size", [value]) => Integer(size(value)? as i64),
        ("empty", [value]) => (size(value)? == 0).into(),
        ("head", [List(items)]) => items.first()?.clone(),
        ("tail", [List(items)]) => items.get(1..)?.iter().cloned().collect(),
        ("listconcat", _) => concatenated(values)?,
        ("listflatten", [List(lists)]) => {
            concatenated(lists).unwrap_or_else(|| List(lists.clone()))
        }
        ("listsplat", [item, Integer(count)]) => {
            std::iter::repeat_n(item.clone(), (*count).try_into().ok()?).collect()
        }
        ("listremove", [List(items), List(removed)]) => {
            (items.len().checked_mul(removed.len())? < MAX_LENGTH).then_some(())?;
            items.iter().filter(|item| !removed.contains(item)).cloned().collect()
        }
        ("range", [List(items)]) => range(0, items.len() as i64, 1),
        ("range", [Integer(end)]) => range(0, *end, 1),
        ("range", [Integer(start), Integer(end)]) => range(*start, *end, 1),
        ("range", [Integer(start), Integer(end), Integer(step)]) => range(*start, *end, *step),
        ("getdagop", [Dag(parts)]) => parts[0].clone(),
        ("setdagop", [Dag(parts), operator]) => {
            Dag([operator].into_iter().chain(&parts[1..]).cloned().collect())
        }
        ("dag", [operator, List(arguments), _]) => {
            Dag([operator].into_iter().chain(arguments.iter()).cloned().collect())
        }
        ("con", [Dag(first), others @ ..]) => {
            let mut parts = first.to_vec();
            for other in others {
                let Dag(other) = other else { return None };
                parts.extend_from_slice(&other[1..]);
            }
            (parts.len() < MAX_LENGTH).then(|| Dag(parts.into()))?
        }
        _ => return None,
    })
}

fn range(start: i64, end: i64, step: i64) -> Value {
    let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
    numbers
        .take_while(|&number| if step > 0 { number < end } else { number > end })
        .map(Value::Integer)
        .collect()
}
