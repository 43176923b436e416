//! Reading an MCP action's arguments.

use std::time::Duration;

use flowmcp_flow::Value;
use flowmcp_tool::{Arguments, Code, Error, Result};
use serde_json::Value as Json;

/// The arguments whose values are withheld.
pub const SETTINGS: [&str; 2] = ["envVars", "headers"];

#[derive(Clone, Copy)]
pub struct Input<'e>(pub &'e Value);

impl<'e> Input<'e> {
    pub fn names(self) -> impl Iterator<Item = &'e str> {
        let fields = if let Value::Object(fields) = self.0 { Some(fields.keys()) } else { None };
        fields.into_iter().flatten().map(String::as_str)
    }

    pub fn has(self, name: &str) -> bool {
        self.names().any(|given| given == name)
    }

    /// Null if it was left out.
    pub fn get(self, name: &str) -> &'e Value {
        match self.0 {
            Value::Object(fields) => fields.get(name).unwrap_or(&Value::Null),
            _ => &Value::Null,
        }
    }

    pub fn part(self, name: &str, field: &str) -> Option<&'e Value> {
        Some(Self(self.get(name)).get(field)).filter(|part| **part != Value::Null)
    }

    pub fn text(self, name: &str) -> Result<&'e str> {
        self.get(name).text().map_err(|error| error.within(name))
    }

    pub fn tool_name(self) -> Result<&'e str> {
        self.part("tool", "name").map_or_else(|| self.text("tool"), Value::text)
    }

    pub fn arguments(self) -> Arguments {
        match self.get("arguments").to_json() {
            Json::Object(arguments) => arguments,
            _ => Arguments::new(),
        }
    }

    pub fn seconds(self, name: &str) -> Result<Option<Duration>> {
        let Ok(seconds) = self.get(name).double() else { return Ok(None) };
        let limit = Duration::try_from_secs_f64(seconds).ok().filter(|limit| !limit.is_zero());
        let message = || format!("{name} must be a number of seconds above 0, not {seconds}");
        limit.map(Some).ok_or_else(|| Error::new(Code::InvalidArguments, message()))
    }

    /// A list as it is. Text is split at commas and trimmed, and loses the empty pieces at its end.
    pub fn words(self, name: &str) -> Vec<String> {
        match self.get(name) {
            Value::Null => Vec::new(),
            Value::List(items) => items.iter().map(|item| item.to_text().into_owned()).collect(),
            other => {
                let text = other.to_text();
                let text = text.trim_end_matches(|it: char| it == ',' || it.is_whitespace());
                text.split_terminator(',').map(|word| word.trim().to_owned()).collect()
            }
        }
    }

    /// An object's fields, or the words that are `NAME=value`.
    pub fn settings(self, name: &str) -> Vec<(String, String)> {
        if let Value::Object(fields) = self.get(name) {
            return fields
                .iter()
                .map(|(name, it)| (name.clone(), it.to_text().into_owned()))
                .collect();
        }
        let setting = |word: &String| {
            let (name, value) = word.split_once('=').filter(|(name, _)| !name.trim().is_empty())?;
            Some((name.trim().to_owned(), value.trim().to_owned()))
        };
        self.words(name).iter().filter_map(setting).collect()
    }
}
