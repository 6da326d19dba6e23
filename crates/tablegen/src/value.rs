//! Values.

use std::sync::Arc;

use crate::{RecordId, Records};

/// A longer list or string is unknown.
pub(crate) const MAX_LENGTH: usize = 1 << 20;
/// How much of a value is shown.
const MAX_SHOWN_BYTES: usize = 200;

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Value {
    /// It could not be computed.
    #[default]
    Unknown,
    /// `?`
    Unset,
    /// An `int`, a `bit` or `bits`.
    Integer(i64),
    Text(Arc<str>),
    List(Arc<[Value]>),
    Record(RecordId),
    /// The operator, and then the arguments. Their names are not kept.
    Dag(Arc<[Value]>),
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Integer(truth.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        if text.len() > MAX_LENGTH { Value::Unknown } else { Value::Text(text.into()) }
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<Items: IntoIterator<Item = Value>>(items: Items) -> Value {
        let list: Arc<[Value]> = items.into_iter().take(MAX_LENGTH + 1).collect();
        if list.len() > MAX_LENGTH { Value::Unknown } else { Value::List(list) }
    }
}

impl Value {
    pub fn integer(&self) -> Option<i64> {
        if let Value::Integer(number) = self { Some(*number) } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        Some(self.integer()? != 0)
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[Value]> {
        if let Value::List(items) = self { Some(items) } else { None }
    }

    /// The work that it took to make it.
    pub fn size(&self) -> u32 {
        match self {
            Value::Text(text) => text.len() as u32 / 16,
            Value::List(items) | Value::Dag(items) => items.len() as u32,
            _ => 0,
        }
    }
}

impl Records {
    /// `value` as pasting makes it a string.
    pub(crate) fn pasted(&self, value: &Value) -> Option<Arc<str>> {
        match value {
            Value::Text(text) => Some(text.clone()),
            Value::Integer(number) => Some(number.to_string().into()),
            Value::Record(record) => Some(self.record(*record).name.clone()),
            _ => None,
        }
    }

    /// `value` as TableGen writes it. What is unknown, or too long, is `…`.
    pub(crate) fn show(&self, value: &Value) -> String {
        let mut out = String::new();
        self.write(value, &mut out);
        if out.len() > MAX_SHOWN_BYTES {
            out.truncate(out.floor_char_boundary(MAX_SHOWN_BYTES));
            out.push('…');
        }
        out
    }

    fn write(&self, value: &Value, out: &mut String) {
        match value {
            _ if out.len() > MAX_SHOWN_BYTES => {}
            Value::Unknown => out.push('…'),
            Value::Unset => out.push('?'),
            Value::Integer(number) => *out += &number.to_string(),
            Value::Text(text) => *out += &format!("{text:?}"),
            Value::Record(record) => match &self.record(*record).definition.parents[..] {
                [class, ..] if self.name(*record).is_empty() => {
                    *out += &format!("{}<…>", self.names.text(class.name))
                }
                _ => *out += self.name(*record),
            },
            Value::List(items) | Value::Dag(items) => {
                let is_dag = matches!(value, Value::Dag(_));
                out.push(if is_dag { '(' } else { '[' });
                for (position, item) in items.iter().take(MAX_SHOWN_BYTES).enumerate() {
                    *out += match position {
                        0 => "",
                        1 if is_dag => " ",
                        _ => ", ",
                    };
                    self.write(item, out);
                }
                out.push(if is_dag { ')' } else { ']' });
            }
        }
    }
}
