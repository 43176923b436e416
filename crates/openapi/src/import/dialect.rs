//! One schema's own keywords, from OpenAPI's dialects to JSON Schema 2020-12.

use flowmcp_tool::as_text;
use serde_json::{Map, Value, json};

use super::documents::Node;
use crate::definitions::ANNOTATIONS;

const LONGEST_EXAMPLE: usize = 300;
const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

type Object = Map<String, Value>;

/// The value of a keyword that holds no schema, if it is well formed.
pub fn rule(keyword: &str, value: &Value) -> Option<Value> {
    let is_names = |it: &Value| it.as_array().is_some_and(|all| all.iter().all(Value::is_string));
    let is_sound = match keyword {
        "type" => {
            let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let known = TYPES.iter().filter(|known| names.iter().any(|name| name == *known));
            !names.is_empty() && known.count() == names.len()
        }
        "title" | "description" | "format" => value.as_str().is_some_and(|it| !it.is_empty()),
        "default" | "const" => true,
        "enum" => value.as_array().is_some_and(|choices| !choices.is_empty()),
        "deprecated" | "uniqueItems" => value == true,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
        "multipleOf" => value.as_f64() > Some(0.0),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => {
            value.is_u64()
        }
        "dependentRequired" => value.as_object().is_some_and(|all| all.values().all(is_names)),
        _ => false,
    };
    is_sound.then(|| value.clone())
}

/// A short example of a schema or parameter, as the list that `examples` takes.
pub fn examples(node: Node) -> Option<Value> {
    let example = node.value.get("example").or_else(|| node.value["examples"].get(0))?;
    (example.to_string().len() <= LONGEST_EXAMPLE).then(|| json!([example]))
}

/// Rewrites what OpenAPI spells in its own way.
pub fn modernize(schema: &mut Object, node: Node) {
    for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        let limit = node.is(flag).then(|| schema.shift_remove(bound)).flatten();
        schema.extend(limit.map(|limit| (flag.to_owned(), limit)));
    }
    schema.extend(examples(node).map(|list| ("examples".to_owned(), list)));

    let encoding = node.text("contentEncoding");
    let holds_bytes = node.text("contentMediaType").is_some_and(|it| !it.contains("json"));
    if node.text("type") == Some("file") || encoding.map_or(holds_bytes, |it| it == "binary") {
        schema.insert("format".to_owned(), "binary".into());
    } else if encoding == Some("base64") {
        schema.insert("format".to_owned(), "byte".into());
    }
    // Even in JSON, authors forget the quotes around choices such as 1 and true.
    if let (Some("string"), Some(Value::Array(choices))) =
        (node.text("type"), schema.get_mut("enum"))
    {
        let unquoted = choices.iter_mut().filter(|it| it.is_number() || it.is_boolean());
        unquoted.for_each(|choice| *choice = as_text(choice).into());
    }

    // Alternatives often overlap and rely on a discriminator, so a value may fit several.
    if let Some(choices) = schema.shift_remove("oneOf") {
        if !schema.contains_key("anyOf") {
            let is_meant = node.value.get("discriminator").is_none() && are_exclusive(&choices);
            schema.insert(if is_meant { "oneOf" } else { "anyOf" }.to_owned(), choices);
        } else if let Value::Array(all) = schema.entry("allOf").or_insert_with(|| json!([])) {
            all.push(json!({ "anyOf": choices }));
        }
    } else if node.value.get("discriminator").is_some() && !schema.contains_key("anyOf") {
        // Its subtypes add properties that it does not list.
        schema.entry("additionalProperties").or_insert(true.into());
    }
    if let Some([Value::Object(sole)]) =
        schema.get("allOf").and_then(Value::as_array).map(Vec::as_slice)
        && let Some(to) = sole.get("$ref").filter(|_| sole.len() == 1).cloned()
        && !schema.contains_key("$ref")
    {
        schema.shift_remove("allOf");
        schema.insert("$ref".to_owned(), to);
    }
}

/// Whether each alternative requires a property that any other does not, as in "either `id` or `name`".
fn are_exclusive(choices: &Value) -> bool {
    let all = choices.as_array().into_iter().flatten();
    let required: Vec<_> =
        all.map(|it| it["required"].as_array().map_or(&[][..], Vec::as_slice)).collect();
    let covered = |own: &[Value]| {
        required.iter().filter(|it| own.iter().all(|name| it.contains(name))).count()
    };
    required.iter().all(|own| covered(own) == 1) && !choices.to_string().contains("\"$ref\"")
}

pub fn nullable(mut schema: Object) -> Value {
    if ["$ref", "allOf", "anyOf", "oneOf", "const"]
        .iter()
        .any(|keyword| schema.contains_key(*keyword))
    {
        let moved = |keyword: &&str| Some(((*keyword).to_owned(), schema.shift_remove(*keyword)?));
        let mut outer: Object = ANNOTATIONS.iter().filter_map(moved).collect();
        outer.insert("anyOf".to_owned(), vec![schema.into(), json!({"type": "null"})].into());
        return outer.into();
    }
    if let Some(kind) = schema.get_mut("type").filter(|it| it.is_string() && **it != "null") {
        *kind = json!([kind.take(), "null"]);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum")
        && !choices.contains(&Value::Null)
    {
        choices.push(Value::Null);
    }
    schema.into()
}
