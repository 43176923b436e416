//! The schemas that operations share, and which of them one schema needs.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

const PREFIX: &str = "#/$defs/";
/// The keywords that describe a value without judging it.
pub const ANNOTATIONS: [&str; 5] = ["title", "description", "default", "examples", "deprecated"];

pub fn reference(name: &str) -> Value {
    format!("{PREFIX}{name}").into()
}

/// The name of the definition that a schema refers to.
pub fn referred(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix(PREFIX)
}

/// Adds the definitions that a schema mentions, and returns its number of values.
fn mentions<'a>(schema: &'a Value, names: &mut IndexSet<&'a str>) -> usize {
    names.extend(referred(schema));
    1 + match schema {
        Value::Array(items) => items.iter().map(|item| mentions(item, names)).sum(),
        Value::Object(fields) => fields.values().map(|field| mentions(field, names)).sum(),
        _ => 0,
    }
}

/// The definitions that a schema needs, nearest first. Those past `budget` values come without their schema.
pub fn needed<'a>(
    schema: &'a Value,
    definitions: &'a Value,
    budget: usize,
) -> Vec<(&'a str, Option<&'a Value>)> {
    let (mut names, mut found, mut size) = (IndexSet::new(), Vec::new(), 0);
    mentions(schema, &mut names);
    while let Some(&name) = names.get_index(found.len()) {
        let definition = definitions.get(name).filter(|_| size < budget);
        size += definition.map_or(0, |definition| mentions(definition, &mut names));
        found.push((name, definition));
    }
    found
}

/// Gives a schema its own `$defs`. One past the budget allows anything, and is left to the API to check.
pub fn self_contained(mut schema: Value, definitions: &Value, budget: usize) -> Value {
    let own = |(name, definition): (&str, Option<&Value>)| {
        (name.to_owned(), definition.cloned().unwrap_or_else(|| json!({})))
    };
    let own: Map<_, _> = needed(&schema, definitions, budget).into_iter().map(own).collect();
    if !own.is_empty() {
        schema["$defs"] = own.into();
    }
    schema
}

/// A reference replaced by its target, so that an argument's type can be read in place.
pub fn inlined(schema: &Value, definitions: &Value) -> Value {
    let own = || schema.as_object().into_iter().flatten().filter(|(keyword, _)| *keyword != "$ref");
    let only_describes = own().all(|(keyword, _)| ANNOTATIONS.contains(&keyword.as_str()));
    match referred(schema).and_then(|name| definitions.get(name)?.as_object()) {
        Some(target) if only_describes => {
            target.iter().chain(own()).map(|(keyword, it)| (keyword.clone(), it.clone())).collect()
        }
        _ => schema.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_is_kept_and_a_long_chain_is_cut() {
        let to = |name| json!({"items": {"$ref": reference(name)}});
        let definitions = json!({"a": to("b"), "b": to("c"), "c": to("a"), "unused": {}});
        let whole = self_contained(to("a"), &definitions, 100);
        assert_eq!(whole["$defs"], json!({"a": to("b"), "b": to("c"), "c": to("a")}));
        let cut = self_contained(to("a"), &definitions, 1);
        assert_eq!(cut["$defs"], json!({"a": to("b"), "b": {}}));
    }
}
