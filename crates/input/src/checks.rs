//! Checking a call's arguments against a tool's own JSON Schema.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use flowmcp_tool::{Arguments, Code, Error, Kind, Result, unknown_argument};
use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use crate::plain;
use crate::shape::{Shape, type_of};

const PROBLEMS_SHOWN: usize = 10;
const ALTERNATIVES_SHOWN: usize = 4;
const VALIDATORS_KEPT: usize = 256;

/// Compiled schemas, by their text. One that does not compile, or that refers to another document,
/// is left to its server to enforce.
#[derive(Default)]
pub struct Checks(Mutex<HashMap<String, Option<Arc<Validator>>>>);

impl Checks {
    /// The arguments converted, or every problem at once.
    pub fn accept(&self, schema: &Value, given: &Arguments) -> Result<Arguments> {
        let shape = Shape::of(schema);
        let (names, is_open) = (shape.property_names(), shape.is_open());
        let (mut arguments, mut problems) = (Arguments::new(), Vec::new());
        for (name, value) in given {
            let property = shape.property(name);
            let forbids_null =
                property.types().next().is_some() && !allows(&property, &Value::Null);
            if !is_open && !names.contains(&name.as_str()) {
                problems.push(unknown_argument(name, &names));
            } else if !(value.is_null() && forbids_null) {
                arguments.insert(name.clone(), convert(&property, value));
            }
        }
        problems.truncate(PROBLEMS_SHOWN);

        problems.extend(self.violations(schema, &arguments.clone().into()));
        if problems.is_empty() {
            Ok(arguments)
        } else {
            Err(Error::several(Code::InvalidArguments, problems))
        }
    }

    /// Like `accept`, with defaults filled in.
    pub fn check(&self, schema: &Value, given: &Arguments) -> Result<Arguments> {
        let arguments = self.accept(schema, given)?;
        let mut complete = arguments.clone();
        for name in Shape::of(schema).property_names() {
            if let Some(default) =
                schema["properties"][name].get("default").filter(|it| !it.is_null())
            {
                complete.entry(name).or_insert_with(|| default.clone());
            }
        }
        // A default need not satisfy its own schema, and then must not spoil a valid call.
        let checked = Value::from(complete.clone());
        let is_valid = complete.len() == arguments.len()
            || plain::is_valid(schema, schema, &checked)
            || self.validator(schema).is_some_and(|validator| validator.is_valid(&checked));
        Ok(if is_valid { complete } else { arguments })
    }

    /// What is wrong with a value, in words.
    pub fn violations(&self, schema: &Value, value: &Value) -> Vec<String> {
        if plain::is_valid(schema, schema, value) {
            return Vec::new();
        }
        let Some(validator) = self.validator(schema) else { return Vec::new() };
        explain(&validator.iter_errors(value).take(PROBLEMS_SHOWN).collect::<Vec<_>>())
    }

    fn validator(&self, schema: &Value) -> Option<Arc<Validator>> {
        let mut compiled = self.0.lock().expect("no holder panics");
        if compiled.len() >= VALIDATORS_KEPT {
            compiled.clear();
        }
        compiled
            .entry(schema.to_string())
            .or_insert_with(|| compile(schema).ok().map(Arc::new))
            .clone()
    }
}

fn compile(schema: &Value) -> Result<Validator, String> {
    let built = jsonschema::options().should_validate_formats(false).build(schema);
    built.map_err(|error| match error.instance_path().as_str() {
        "" => error.to_string(),
        place => format!("at {place}, {error}"),
    })
}

/// Why `Checks` cannot enforce a schema.
pub fn schema_fault(schema: &Value) -> Option<String> {
    compile(schema).err()
}

fn allows(shape: &Shape, value: &Value) -> bool {
    let found = type_of(value);
    shape.types().any(|name| name == found || (name, found) == ("integer", "number"))
}

/// Reads a value of a type that the schema forbids as one that it allows. Shells give nothing but text.
fn convert(shape: &Shape, given: &Value) -> Value {
    let as_kind = |kind: Kind| match kind.convert(given) {
        None if kind == Kind::Array && !given.is_null() => Some(vec![given.clone()].into()),
        converted => converted.filter(|value| allows(shape, value)),
    };
    let mut kinds: Vec<_> = shape.kinds().collect();
    // Any text reads as a list, so that is tried last.
    kinds.sort_by_key(|kind| *kind == Kind::Array);
    let value = match given.as_str() {
        _ if allows(shape, given) => None,
        Some("null") if allows(shape, &Value::Null) => Some(Value::Null),
        Some(text) if text.trim_start().starts_with('{') && kinds == [Kind::Array] => {
            Kind::Object.convert(given).map(|item| vec![item].into())
        }
        _ => kinds.into_iter().find_map(as_kind),
    };
    match value.as_ref().unwrap_or(given) {
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, item)| convert(&shape.item(at), item)).collect()
        }
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| (name.clone(), convert(&shape.property(name), field)))
            .collect(),
        scalar => scalar.clone(),
    }
}

fn explain(errors: &[ValidationError]) -> Vec<String> {
    let (mut problems, mut missing) = (Vec::new(), Vec::new());
    for error in errors.iter().take(PROBLEMS_SHOWN) {
        let place = error.instance_path().as_str().trim_start_matches('/').replace('/', ".");
        match error.kind() {
            ValidationErrorKind::Required { property: Value::String(name) } => {
                missing.push(if place.is_empty() {
                    name.clone()
                } else {
                    format!("{place}.{name}")
                });
            }
            _ => problems.push(describe(error, &place)),
        }
    }
    if !missing.is_empty() {
        problems.push(format!("Missing required parameter(s): {}", missing.join(", ")));
    }
    problems
}

/// Names the argument instead of quoting its value, which may be long or a key.
fn describe(error: &ValidationError, place: &str) -> String {
    let subject = if place.is_empty() { "The input".to_owned() } else { format!("\"{place}\"") };
    match error.kind() {
        ValidationErrorKind::Enum { options } => format!("{subject} must be one of {options}"),
        ValidationErrorKind::OneOfMultipleValid { .. } => {
            format!("{subject} fits several of its forms, but must fit one: leave some fields out")
        }
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context }
            if !context.is_empty() =>
        {
            let reasons =
                context.iter().take(ALTERNATIVES_SHOWN).map(|it| explain(it).join(" and "));
            let reasons = reasons.collect::<Vec<_>>().join(" | ");
            format!("{subject} fits none of its forms ({reasons})")
        }
        _ => {
            let text = error.masked_with(&subject).to_string();
            if text.contains(&subject) { text } else { format!("{subject}: {text}") }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(schema: Value, given: Value) -> Result<Value> {
        Checks::default().check(&schema, given.as_object().unwrap()).map(Value::Object)
    }

    fn schema() -> Value {
        json!({
            "type": "object",
            "properties": {
                "id": {"type": "integer", "minimum": 1},
                "code": {"type": "string"},
                "exact": {"anyOf": [{"type": "boolean"}, {"type": "null"}], "default": null},
                "sizes": {"type": "array", "items": {"type": "number"}},
                "edits": {"type": "array", "items": {"$ref": "#/$defs/edit"}},
                "level": {"enum": [1, 2], "default": 2},
            },
            "required": ["id"],
            "$defs": {"edit": {"type": "object", "properties": {"line": {"type": "integer"}}, "required": ["line"]}},
        })
    }

    #[test]
    fn text_becomes_what_the_schema_asks_for() {
        let given = json!({"id": "123456789012345678901234567890", "code": "007", "exact": "false", "sizes": "1.5,2", "edits": r#"{"line": "3", "to": "a,b"}"#});
        assert_eq!(
            check(schema(), given).unwrap().to_string(),
            r#"{"id":123456789012345678901234567890,"code":"007","exact":false,"sizes":[1.5,2],"edits":[{"line":3,"to":"a,b"}],"level":2}"#
        );
    }

    #[test]
    fn null_is_sent_only_where_it_is_allowed() {
        let given = json!({"id": 1, "code": null, "exact": null, "level": "1"});
        assert_eq!(check(schema(), given).unwrap(), json!({"id": 1, "exact": null, "level": 1}));
    }

    #[test]
    fn names_every_problem_at_once() {
        let given = json!({"cod": "x", "sizes": ["big"], "edits": [{}], "level": 3});
        let mut problems = check(schema(), given).unwrap_err().messages;
        problems.sort();
        assert_eq!(
            problems,
            [
                "\"level\" must be one of [1,2]",
                "\"sizes.0\" is not of type \"number\"",
                "Missing required parameter(s): id, edits.0.line",
                "Unknown argument \"cod\" (did you mean \"code\"?)",
            ]
        );
    }

    #[test]
    fn alternatives_at_the_root_are_checked() {
        let branch =
            |name: &str| json!({"properties": {name: {"type": "number"}}, "required": [name]});
        let schema = json!({"type": "object", "oneOf": [branch("a"), branch("b")]});
        assert_eq!(check(schema.clone(), json!({"b": "2"})).unwrap(), json!({"b": 2}));
        assert!(check(schema, json!({"a": 1, "b": 2})).is_err());
    }

    #[test]
    fn a_faulty_or_open_schema_refuses_nothing() {
        for schema in [
            json!({"type": "object"}),
            json!({"properties": {"b": {}}, "additionalProperties": true}),
            json!({"properties": {"a": {"type": "text"}}}),
            json!({"properties": {"a": {"$ref": "other.json"}}}),
            json!({"properties": {"a": {"$ref": "#/properties/a"}}}),
            json!({"properties": {"a": {}, "b": {"type": "integer", "default": "all"}}}),
        ] {
            assert_eq!(check(schema.clone(), json!({"a": "x"})), Ok(json!({"a": "x"})), "{schema}");
        }
    }
}
