//! A tool's definition, from the type of its arguments. Every word of it is paid for in each
//! session, so it keeps only what helps a model: no formats, defaults or nulls.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

const KEPT: [&str; 7] =
    ["type", "description", "enum", "items", "additionalProperties", "minimum", "maximum"];

/// The type's doc comment, and its schema.
pub fn of<T: JsonSchema>() -> (String, Map<String, Value>) {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let full = settings.into_generator().into_root_schema_for::<T>().to_value();
    let properties = full["properties"].as_object().into_iter().flatten();
    let properties: Map<_, _> =
        properties.map(|(name, field)| (name.clone(), compact(field))).collect();
    let mut schema = Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
    ]);
    if let Some(required) = full.get("required") {
        schema.insert("required".into(), required.clone());
    }
    (full["description"].as_str().unwrap_or_default().to_owned(), schema)
}

fn compact(field: &Value) -> Value {
    let kept = KEPT.into_iter().filter_map(|key| {
        let value = match (key, field.get(key)?) {
            // An argument that may be left out is `[its type, "null"]`.
            ("type", Value::Array(types)) => types.first()?.clone(),
            ("minimum", least) if *least == 0 => return None,
            (_, value) => value.clone(),
        };
        Some((key.to_owned(), value))
    });
    Value::Object(kept.collect())
}
