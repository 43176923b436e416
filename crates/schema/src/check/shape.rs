//! Rules about which fields an object has, and of which types.

use flowmcp_tool::Result;
use serde_json::Value;

use super::finding::{Findings, Place, Severity};
use super::header::is_name;

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    /// Text that is not blank.
    Words,
    Texts,
    Flag,
    Object,
    List,
    OneOf(&'static [&'static str]),
    Any,
}

pub struct Field {
    name: &'static str,
    shape: Shape,
    code: &'static str,
    is_required: bool,
}

pub const fn required(name: &'static str, shape: Shape, code: &'static str) -> Field {
    Field { name, shape, code, is_required: true }
}

pub const fn optional(name: &'static str, shape: Shape, code: &'static str) -> Field {
    Field { name, shape, code, is_required: false }
}

/// A known field that has no rule, or one of its own.
pub const fn known(name: &'static str) -> Field {
    optional(name, Shape::Any, "")
}

impl Shape {
    fn fits(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Words => value.as_str().is_some_and(|text| !text.trim().is_empty()),
            Self::Texts => value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
            Self::Flag => value.is_boolean(),
            Self::Object => value.is_object(),
            Self::List => value.is_array(),
            Self::OneOf(choices) => value.as_str().is_some_and(|text| choices.contains(&text)),
            Self::Any => true,
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Text => "a string".into(),
            Self::Words => "a string that is not empty".into(),
            Self::Texts => "an array of strings".into(),
            Self::Flag => "true or false".into(),
            Self::Object => "an object".into(),
            Self::List => "an array".into(),
            Self::OneOf(choices) => format!("one of {}", choices.join(", ")),
            Self::Any => "a value".into(),
        }
    }
}

impl Findings<'_> {
    pub fn expect(&mut self, code: &'static str, at: &Place, value: &Value, shape: Shape) -> bool {
        let fits = shape.fits(value);
        if !fits {
            let finding = self.error(code, at, format!("must be {}", shape.describe()));
            finding.fix(format!("Make it {}.", shape.describe()));
            if let (Shape::OneOf(choices), Some(given)) = (shape, value.as_str()) {
                finding.suggest(given, choices.iter().copied());
            }
        }
        fits
    }

    pub fn fields(&mut self, at: &Place, object: &Value, fields: &[Field]) {
        for Field { name, shape, code, is_required } in fields {
            match &object[name] {
                Value::Null if *is_required => {
                    self.error(code, &at.at(name), "is missing")
                        .fix(format!("Add {name}, which is {}.", shape.describe()));
                }
                Value::Null => {}
                value => drop(self.expect(code, &at.at(name), value, *shape)),
            }
        }
    }

    /// Like `fields`, and any other field breaks the rule `code`.
    pub fn only_fields(
        &mut self,
        code: &'static str,
        at: &Place,
        object: &Value,
        fields: &[Field],
    ) {
        self.fields(at, object, fields);
        let names = || fields.iter().map(|field| field.name);
        for (name, _) in entries(object).filter(|(name, _)| names().all(|known| known != *name)) {
            self.error(code, &at.at(name), "is not a known field, so it is ignored")
                .fix(format!(
                    "Remove it. The fields are {}.",
                    names().collect::<Vec<_>>().join(", ")
                ))
                .suggest(name, names());
        }
    }

    /// What the loader refuses is always an error, even where no rule since `errors_before` said so.
    pub fn loaded<T>(&mut self, at: &Place, errors_before: usize, read: Result<T>) -> Option<T> {
        if let Err(error) = &read
            && self.error_count() == errors_before
        {
            self.error("SCH-002", at, error).fix("Give the field the type that the message names.");
        }
        read.ok()
    }

    pub fn camel_case(&mut self, severity: Severity, code: &'static str, at: &Place, name: &str) {
        if !name.starts_with(|c: char| c.is_ascii_lowercase())
            || !name.chars().all(|c| c.is_ascii_alphanumeric())
        {
            self.add(severity, code, at, "the name is not in camelCase")
                .fix("Use letters and digits alone, and start in lower case.");
        }
    }

    /// The `name` of a skill, prompt or agent.
    pub fn name(&mut self, code: &'static str, at: &Place, definition: &Value) {
        if definition["name"].as_str().is_some_and(|name| !is_name(name)) {
            self.error(code, &at.at("name"), "is not a valid name")
                .fix("Use lower-case letters, digits and hyphens, and start with a letter.");
        }
    }

    pub fn model(&mut self, code: &'static str, at: &Place, model: &Value) {
        if model.as_str().is_some_and(|id| !id.contains('/')) {
            self.error(code, at, "does not name the model's vendor").fix("Write 'vendor/model'.");
        }
    }

    pub fn at_most(&mut self, code: &'static str, at: &Place, count: usize, limit: usize) {
        if count > limit {
            self.error(code, at, format!("has {count} entries, and the limit is {limit}"))
                .fix("Move some to a second file with the same namespace.");
        }
    }
}

pub fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// The strings in an array, with their positions.
pub fn texts(array: &Value) -> impl Iterator<Item = (usize, &str)> {
    items(array).iter().enumerate().filter_map(|(position, item)| Some((position, item.as_str()?)))
}

/// The first of the three numbers in a version such as `4.0.0`.
pub fn major(version: &str) -> Option<u32> {
    let numbers: Option<Vec<u32>> = version.split('.').map(|part| part.parse().ok()).collect();
    numbers.filter(|numbers| numbers.len() == 3).map(|numbers| numbers[0])
}
