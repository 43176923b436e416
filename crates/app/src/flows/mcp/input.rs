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

    pub fn words(self, name: &str) -> Vec<String> {
        match self.get(name) {
            Value::Null => Vec::new(),
            Value::List(items) => items.iter().map(|item| item.to_text().into_owned()).collect(),
            other => vec![other.to_text().into_owned()],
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
        self.words(name).iter().filter_map(|word| setting(word)).collect()
    }

    /// The error does not quote the word, which may be a key.
    pub fn check_settings(self, name: &str) -> Result<()> {
        let is_object = matches!(self.get(name), Value::Object(_));
        match self.words(name).iter().position(|word| setting(word).is_none()) {
            Some(at) if !is_object => {
                let message = format!("item {} of {name} is not NAME=value", at + 1);
                Err(Error::new(Code::InvalidArguments, message)
                    .fix("Put = between a name and its value, in a header too."))
            }
            _ => Ok(()),
        }
    }
}

fn setting(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=').filter(|(name, _)| !name.trim().is_empty())?;
    Some((name.trim().to_owned(), value.trim().to_owned()))
}
