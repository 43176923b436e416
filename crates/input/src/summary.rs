//! What search results say about a schema: its parameters, and arguments that fit it.

use flowmcp_tool::{Arguments, Kind, Parameter, Pattern, Supply, as_text};
use serde_json::{Value, json};

use crate::Shape;

const DEEPEST_EXAMPLE: usize = 6;
/// An example stops growing after this many values.
const LARGEST_EXAMPLE: usize = 200;
const MOST_ITEMS: u64 = 5;

const FORMATS: [(&str, &str); 10] = [
    ("date-time", "2026-01-31T12:00:00Z"),
    ("date", "2026-01-31"),
    ("time", "12:00:00Z"),
    ("email", "name@example.com"),
    ("uri", "https://example.com/"),
    ("url", "https://example.com/"),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("byte", "aGk="),
];

pub fn parameters(shape: &Shape) -> Vec<Parameter> {
    let described = |name: &str| {
        let property = shape.property(name);
        let supply = match property.get("default") {
            _ if shape.requires(name) => Supply::Required,
            Some(default) if !default.is_null() => Supply::Default(default.clone()),
            _ => Supply::Optional,
        };
        Parameter { supply, ..parameter(name, &property) }
    };
    shape.property_names().into_iter().map(described).collect()
}

fn parameter(name: &str, shape: &Shape) -> Parameter {
    let choices = shape.get("enum").and_then(Value::as_array);
    let values: Vec<_> =
        choices.into_iter().flatten().filter(|it| !it.is_null()).map(as_text).collect();
    let kind =
        if values.is_empty() { shape.kinds().next().unwrap_or_default() } else { Kind::Enum };
    let bound =
        |names: [&str; 3]| names.iter().find_map(|name| shape.get(name)?.as_number().cloned());
    Parameter {
        name: name.to_owned(),
        kind,
        description: shape.get("description").map(as_text).unwrap_or_default(),
        min: bound(["minimum", "minLength", "minItems"]),
        max: bound(["maximum", "maxLength", "maxItems"]),
        values,
        ..Parameter::default()
    }
}

/// Values for what the schema requires: the author's own where they fit, else made-up ones.
pub fn example(shape: &Shape) -> Arguments {
    Sampler { size: 0 }.fields(&shape.first_alternative(), 0)
}

struct Sampler {
    size: usize,
}

impl Sampler {
    fn fields(&mut self, shape: &Shape, depth: usize) -> Arguments {
        let (mut names, mut others): (Vec<_>, Vec<_>) =
            shape.property_names().into_iter().partition(|name| shape.requires(name));
        // A property may be required without being described.
        let listed = shape.all("required").filter_map(Value::as_array).flatten();
        for name in listed.filter_map(Value::as_str) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let fewest = shape.get("minProperties").and_then(Value::as_u64).unwrap_or(0) as usize;
        others.truncate(fewest.saturating_sub(names.len()));
        names.append(&mut others);
        let field = |name: &str| (name.to_owned(), self.value(name, &shape.property(name), depth));
        names.into_iter().map(field).collect()
    }

    fn value(&mut self, name: &str, whole: &Shape, depth: usize) -> Value {
        self.size += 1;
        let shape = whole.first_alternative();
        let first = |key| shape.get(key)?.get(0);
        let fitting = [first("examples"), shape.get("default")].into_iter().flatten();
        let choices = || shape.all("enum").filter_map(Value::as_array).flatten();
        let fitting = fitting.chain(choices()).filter(|value| whole.plainly_allows(value));
        let mut given = fitting.chain(choices()).chain(shape.get("const"));
        if let Some(value) = given.find(|value| !value.is_null()) {
            return value.clone();
        }
        let pattern = shape.get("pattern").map(|source| Pattern(as_text(source)));
        let parameter = Parameter { pattern, ..parameter(name, &shape) };
        let may_grow = depth < DEEPEST_EXAMPLE && self.size < LARGEST_EXAMPLE;
        let is_object = parameter.kind == Kind::Object
            || shape.kinds().next().is_none() && shape.get("properties").is_some();
        match parameter.kind {
            _ if is_object && may_grow => self.fields(&shape, depth + 1).into(),
            Kind::Array if may_grow => {
                let count = shape.get("minItems").and_then(Value::as_u64).unwrap_or(1);
                let is_set = shape.get("uniqueItems").is_some_and(|flag| flag == true);
                let item = |at| match self.value(name, &shape.item(at), depth + 1) {
                    Value::String(text) if is_set && at > 0 => json!(format!("{at}{text}")),
                    Value::Number(number) if is_set => {
                        json!(number.as_i64().unwrap_or(0).saturating_add(at as i64))
                    }
                    item => item,
                };
                (0..count.clamp(1, MOST_ITEMS) as usize).map(item).collect()
            }
            Kind::String => {
                let format = shape.get("format");
                let known = FORMATS.iter().find(|(name, _)| format.is_some_and(|it| it == name));
                let known = known.map(|(_, text)| json!(text));
                let mut texts = first("examples").into_iter().chain(&known);
                texts.find_map(|it| parameter.accept(it).ok()).unwrap_or_else(|| parameter.sample())
            }
            _ => parameter.sample(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_follows_one_alternative_and_skips_the_authors_mistakes() {
        let by = |name: &str| json!({"properties": {name: {"format": "date"}}, "required": [name]});
        let schema = json!({
            "properties": {
                "id": {"type": "integer", "examples": ["first"]},
                "code": {"type": "string", "pattern": "^[A-Z]{3}$"},
                "when": {"anyOf": [{"type": "null"}, by("day"), by("week")]},
            },
            "required": ["id", "code", "when"],
        });
        assert_eq!(
            Value::from(example(&Shape::of(&schema))),
            json!({"id": 1, "code": "AAA", "when": {"day": "2026-01-31"}})
        );
    }
}
