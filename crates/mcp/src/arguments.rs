//! A tool's parameters. One table gives both their schema and the check of a call's arguments.

use serde_json::{Map, Value, json};

use crate::{Result, fail};

/// Lines and offsets fit 32 bits.
pub const MAX_NUMBER: usize = i32::MAX as usize;

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub shape: Shape,
    pub description: &'static str,
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// Text that must be given.
    Required,
    Text,
    Switch,
    /// The least and the most.
    Number(usize, usize),
    Choice(&'static [&'static str]),
}

pub const fn parameter(name: &'static str, shape: Shape, description: &'static str) -> Parameter {
    Parameter { name, shape, description }
}

pub const OFFSET: Parameter = parameter(
    "offset",
    Shape::Number(0, MAX_NUMBER),
    "For the next page, as a cut answer gives it",
);
pub const INDEXED_REVISION: Parameter =
    parameter("rev", Shape::Text, "An indexed branch or tag, instead of the working tree");
pub const ANY_REVISION: Parameter =
    parameter("rev", Shape::Text, "A branch, tag or commit, instead of the working tree");
pub const START_LINE: Parameter =
    parameter("start_line", Shape::Number(1, MAX_NUMBER), "The first line, from 1");
pub const END_LINE: Parameter =
    parameter("end_line", Shape::Number(1, MAX_NUMBER), "The last line");

/// The JSON Schema of an object with `parameters`.
pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let property = |own: &Parameter| {
        let mut property = match own.shape {
            Shape::Required | Shape::Text => json!({"type": "string"}),
            Shape::Switch => json!({"type": "boolean"}),
            Shape::Number(least, MAX_NUMBER) => json!({"type": "integer", "minimum": least}),
            Shape::Number(least, most) => {
                json!({"type": "integer", "minimum": least, "maximum": most})
            }
            Shape::Choice(choices) => json!({"type": "string", "enum": choices}),
        };
        property["description"] = own.description.into();
        (own.name.to_owned(), property)
    };
    let required = parameters.iter().filter(|own| matches!(own.shape, Shape::Required));
    Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), Value::Object(parameters.iter().map(property).collect())),
        ("required".into(), required.map(|own| own.name).collect()),
        ("additionalProperties".into(), false.into()),
    ])
}

/// Arguments that fit their parameters.
pub struct Arguments(Map<String, Value>);

impl Arguments {
    /// Null and the empty text count as not given. An unknown name is refused, since an answer
    /// that ignored it would mislead.
    pub fn check(parameters: &[Parameter], given: Map<String, Value>) -> Result<Arguments> {
        let mut checked = Map::new();
        for (name, value) in given.into_iter().filter(|(_, own)| !own.is_null() && own != "") {
            let Some(parameter) = parameters.iter().find(|own| own.name == name) else {
                let names: Vec<_> = parameters.iter().map(|own| own.name).collect();
                fail!("this tool has no argument `{name}`; it takes {}", names.join(", "));
            };
            checked.insert(name, parameter.fit(value)?);
        }
        let mut required = parameters.iter().filter(|own| matches!(own.shape, Shape::Required));
        if let Some(missing) = required.find(|own| !checked.contains_key(own.name)) {
            fail!("the argument `{}` is missing: {}", missing.name, missing.description);
        }
        Ok(Arguments(checked))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// The text of a [`Shape::Required`].
    pub fn required(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.0.get(name)?.as_u64()?.try_into().ok()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| value == true)
    }
}

impl Parameter {
    /// Models often put a number or a switch in quotes, and leave them off a text of digits.
    fn fit(&self, value: Value) -> Result<Value> {
        let spelled = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let expected = match self.shape {
            Shape::Required | Shape::Text if value.is_string() || value.is_number() => {
                return Ok(spelled.into());
            }
            Shape::Required | Shape::Text => "one string".to_owned(),
            Shape::Switch => match spelled.parse::<bool>() {
                Ok(is_on) => return Ok(is_on.into()),
                Err(_) => "true or false".to_owned(),
            },
            Shape::Number(least, most) => match spelled.trim_end_matches(".0").parse::<usize>() {
                Ok(number) if (least..=most).contains(&number) => return Ok(number.into()),
                _ => format!("a whole number from {least} to {most}"),
            },
            Shape::Choice(choices) if choices.contains(&&spelled[..]) => return Ok(value),
            Shape::Choice(choices) => format!("one of {}", choices.join(", ")),
        };
        fail!("`{}` must be {expected}, not {value}", self.name)
    }
}
