//! What the tools of all add-ons share: their specs, arguments and limits.

use flowmcp_tool::{Arguments, Code, Error, Kind, Parameter, Result, Supply, ToolSpec, as_text};
use serde_json::Value;

const MAX_LIMIT: u32 = 100_000;

pub fn tool(route: &str, about: &str, parameters: Vec<Parameter>, example: Value) -> ToolSpec {
    ToolSpec {
        route: route.to_owned(),
        description: about.to_owned(),
        parameters,
        example: example.as_object().cloned().unwrap_or_default(),
        ..ToolSpec::default()
    }
}

pub fn text(name: &str, description: &str) -> Parameter {
    Parameter { name: name.to_owned(), description: description.to_owned(), ..Parameter::default() }
}

pub fn optional(name: &str, description: &str) -> Parameter {
    Parameter { supply: Supply::Optional, ..text(name, description) }
}

pub fn number(name: &str, description: &str, min: i64, max: Option<i64>) -> Parameter {
    let (min, max) = (Some(min.into()), max.map(Into::into));
    Parameter { kind: Kind::Number, min, max, ..text(name, description) }
}

pub fn limit(default: u32) -> Parameter {
    let limit = number("limit", "The most results to return", 1, Some(MAX_LIMIT.into()));
    Parameter { supply: Supply::Default(default.into()), ..limit }
}

/// Arguments that have passed the checks of their parameters.
pub struct Given(pub Arguments);

impl Given {
    pub fn optional(&self, name: &str) -> Option<String> {
        self.0.get(name).map(as_text)
    }

    pub fn text(&self, name: &str) -> String {
        self.optional(name).unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> f64 {
        self.0.get(name).and_then(Value::as_f64).unwrap_or_default()
    }

    pub fn limit(&self) -> Result<usize> {
        let limit = self.number("limit");
        if limit.fract() == 0.0 {
            Ok(limit as usize)
        } else {
            Err(self.refuse("limit", "be whole"))
        }
    }

    pub fn refuse(&self, name: &str, rule: &str) -> Error {
        let given = crate::delimited::quoted(self.text(name).as_bytes());
        Error::new(Code::InvalidArguments, format!("\"{name}\" must {rule}, not {given}"))
    }
}

pub fn unknown_tool(route: &str) -> Error {
    Error::new(Code::AddonQuery, format!("The add-on has no tool {route}"))
}

/// The first `limit` items, and a note if there are more.
pub fn first<T>(items: impl IntoIterator<Item = T>, limit: usize) -> (Vec<T>, Option<String>) {
    let mut items = items.into_iter();
    let kept = items.by_ref().take(limit).collect();
    let note = |_| format!("The result was cut off at the limit of {limit}; there are more.");
    (kept, items.next().map(note))
}
