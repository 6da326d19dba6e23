//! The JSON Schema of a tool's arguments, and the check of a call against it.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::{Result, fail};

/// The maximum of a number whose schema has none. Lines and offsets fit 32 bits.
pub const MAX_NUMBER: usize = i32::MAX as usize;

/// The schema of `T`: flat, and with one type for each argument, since some clients need that.
pub fn of<T: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut derived = settings.into_generator().into_root_schema_for::<T>().to_value();
    for property in derived["properties"].as_object_mut().into_iter().flat_map(Map::values_mut) {
        let Value::Object(property) = property else { continue };
        property.retain(|keyword, _| keyword != "format" && keyword != "default");
        // That of an `Option` is `[type, "null"]`.
        if let Some(not_null) = property["type"].get(0) {
            property["type"] = not_null.clone();
        }
    }
    Map::from_iter([
        ("type".into(), "object".into()),
        ("description".into(), derived["description"].take()),
        ("properties".into(), derived["properties"].take()),
        ("required".into(), derived.get("required").cloned().unwrap_or(json!([]))),
        ("additionalProperties".into(), false.into()),
    ])
}

/// What a client is told of `schema`. An agent pays for each byte, and needs no lower bounds.
pub fn listed(schema: &Map<String, Value>) -> Map<String, Value> {
    let mut listed = schema.clone();
    listed.retain(|_, value| *value != json!([]));
    for property in listed["properties"].as_object_mut().into_iter().flat_map(Map::values_mut) {
        property.as_object_mut().map(|property| property.remove("minimum"));
    }
    listed
}

/// Makes `arguments` fit `schema`, or fails. Null and the empty string count as not given. An
/// unknown name is refused, since an answer that ignored it would mislead.
pub fn validate(schema: &Map<String, Value>, arguments: &mut Map<String, Value>) -> Result<()> {
    let properties = &schema["properties"];
    arguments.retain(|_, value| !value.is_null() && value != "");
    for (name, value) in arguments.iter_mut() {
        let Some(property) = properties.get(name) else {
            let names = properties.as_object().into_iter().flat_map(Map::keys).cloned();
            let names = Vec::from_iter(names).join(", ");
            fail!("this tool has no argument `{name}`; it takes {names}");
        };
        match coerce(property, value) {
            Ok(coerced) => *value = coerced,
            Err(expected) => fail!("`{name}` must be {expected}, not {value}"),
        }
    }
    if let Some(name) = strings(&schema["required"]).find(|name| !arguments.contains_key(*name)) {
        fail!("the argument `{name}` is missing");
    }
    Ok(())
}

/// `value` in the type of `property`, or else what was expected. Models often put a number or a
/// switch in quotes, and leave the quotes off a string of digits.
fn coerce(property: &Value, value: &Value) -> std::result::Result<Value, String> {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let choices = Vec::from_iter(strings(&property["enum"]));
    match property["type"].as_str() {
        Some("boolean") => text.parse().map(Value::Bool).map_err(|_| "true or false".to_owned()),
        Some("integer") => {
            let min = property["minimum"].as_u64().unwrap_or(0);
            let max = property["maximum"].as_u64().unwrap_or(MAX_NUMBER as u64);
            match text.trim_end_matches(".0").parse::<u64>() {
                Ok(number) if (min..=max).contains(&number) => Ok(number.into()),
                _ => Err(format!("a whole number from {min} to {max}")),
            }
        }
        _ if !choices.is_empty() && !choices.contains(&&text[..]) => {
            Err(format!("one of {}", choices.join(", ")))
        }
        _ if value.is_string() || value.is_number() => Ok(text.into()),
        _ => Err("one string".to_owned()),
    }
}

fn strings(array: &Value) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(Value::as_str)
}
