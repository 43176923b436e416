//! A node's `data`, checked against the description of its type.

use std::collections::HashSet;
use std::ops::Range;

use flowmcp_tool::nearest;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::text::{Members, Part};
use super::{Node, Word};
use crate::graph::describe::{Field, Shape, When};
use crate::graph::rules::{self, Findings};
use crate::{Type, Value};

const TYPES: &str = "The types are Int, Double, Boolean, String, Json and List<T>.";

/// What editors keep in `data` for themselves.
const DECORATION: [&str; 4] = ["handles", "label", "description", "comment"];

pub struct Given {
    pub name: &'static str,
    pub value: Json,
    pub span: Range<usize>,
}

/// An input or output of a flow.
#[derive(Debug, Clone, Serialize)]
pub struct Port {
    pub name: String,
    #[serde(rename = "type")]
    pub of: Type,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    pub description: String,
}

/// A message and its fix.
type Flaw = (String, String);

impl Node {
    pub fn get(&self, field: &str) -> Option<&Json> {
        self.data.iter().find(|given| given.name == field).map(|given| &given.value)
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.get(field)?.as_str()
    }

    pub fn type_in(&self, field: &str) -> Option<Type> {
        self.text(field)?.parse().ok()
    }

    pub fn meets(&self, when: Option<When>) -> bool {
        when.is_none_or(|when| self.text(when.field).is_some_and(|it| when.is.contains(&it)))
    }

    pub(super) fn read_data(&mut self, fields: &[Field], data: &Members, findings: &mut Findings) {
        for field in fields {
            let part = data.get(field.name).filter(|it| field.shape == Shape::Any || !it.is_null());
            // A form leaves an empty text behind in a field that was cleared.
            match part.filter(|part| field.required || !part.is_blank()) {
                _ if !self.meets(field.when) => {}
                Some(part) => self.read_field(field, *part, findings),
                None if field.required => {
                    let message = format!("\"{}\" has no data.{}", self.id, field.name);
                    let fix = format!("Add \"{}\". {}", field.name, field.doc);
                    findings.add(rules::FIELD, self.spot(), message, fix);
                    self.is_flawed = true;
                }
                None => {}
            }
        }
        let names = || fields.iter().map(|field| field.name);
        let is_known = |name: &str| names().chain(DECORATION).any(|known| known == name);
        for (name, part) in data.iter().filter(|(name, _)| !is_known(name)) {
            if let Some(near) = nearest(name, names().filter(|near| !data.contains_key(*near))) {
                let (message, fix) =
                    (format!("data.{name} is ignored"), format!("Did you mean \"{near}\"?"));
                findings.add(rules::IGNORED_FIELD, self.spot_at(part.span()), message, fix);
            }
        }
        let sides = data.get("handles").and_then(|part| part.members()).unwrap_or_default();
        let listed = ["inputs", "outputs"].into_iter().filter_map(|side| sides.get(side)?.items());
        let ids = listed.flatten().filter_map(|handle| Word::new(*handle.members()?.get("id")?));
        self.listed_handles = ids.collect();
    }

    fn read_field(&mut self, field: &Field, part: Part, findings: &mut Findings) {
        match self.accept(field, part, findings) {
            Ok(value) => self.data.push(Given { name: field.name, value, span: part.span() }),
            Err((message, fix)) => {
                let message = format!("data.{} {message}", field.name);
                findings.add(rules::FIELD, self.spot_at(part.span()), message, fix);
                self.is_flawed = true;
            }
        }
    }

    fn accept(&mut self, field: &Field, part: Part, findings: &mut Findings) -> Result<Json, Flaw> {
        let value = part.read::<Json>().filter(|value| Value::check_depth_of(value).is_ok());
        let value = value.ok_or_else(|| {
            let fix = "Nest it less deeply, and pair each \\u escape of a surrogate.";
            ("cannot be read".to_owned(), fix.to_owned())
        })?;
        let must_be = |what: &str| (format!("must be {what}"), field.doc.to_owned());
        let text = || value.as_str().ok_or_else(|| must_be("a text"));
        match field.shape {
            Shape::Text | Shape::Name { .. } => {
                if text()?.trim().is_empty() || text()?.contains(char::is_control) {
                    return Err(must_be("one line that is not empty"));
                }
            }
            Shape::Prose | Shape::JavaScript => drop(text()?),
            Shape::Choice { values } => {
                let given = text()?;
                let choice = values.iter().find(|choice| choice.eq_ignore_ascii_case(given));
                return choice.map(|choice| Json::from(*choice)).ok_or_else(|| {
                    (format!("cannot be {value}"), findings.choices(given, values.iter().copied()))
                });
            }
            Shape::Whole { min, max } => {
                if !value.as_u64().is_some_and(|whole| (min..=max).contains(&whole)) {
                    return Err(must_be(&format!("a whole number from {min} to {max}")));
                }
            }
            Shape::ReturnType if text()?.eq_ignore_ascii_case("void") => {}
            Shape::Type | Shape::ReturnType => {
                text()?.parse::<Type>().map_err(|cause| (cause, TYPES.to_owned()))?;
            }
            Shape::Ports => {
                self.read_ports(&part.items().ok_or_else(|| must_be("a list"))?, findings)
            }
            Shape::List if !value.is_array() => return Err(must_be("a list")),
            Shape::Object if !value.is_object() => return Err(must_be("an object")),
            Shape::List | Shape::Object | Shape::Any => {}
        }
        Ok(value)
    }

    fn read_ports(&mut self, parts: &[Part], findings: &mut Findings) {
        let mut names = HashSet::new();
        for part in parts {
            match port(*part) {
                Ok(port) if names.insert(port.name.clone()) => self.ports.push(port),
                Ok(port) => {
                    let message = format!("\"{}\" is listed twice", port.name);
                    findings.add(
                        rules::DUPLICATE,
                        self.spot_at(part.span()),
                        message,
                        "Rename one.",
                    );
                }
                Err((message, fix)) => {
                    findings.add(rules::FIELD, self.spot_at(part.span()), message, fix);
                    self.is_flawed = true;
                }
            }
        }
    }
}

fn port(part: Part) -> Result<Port, Flaw> {
    #[derive(Deserialize)]
    struct Written {
        name: String,
        #[serde(rename = "type")]
        of: Option<String>,
        description: Option<String>,
    }

    let members = part.members();
    let written = part.read::<Written>().filter(|it| members.is_some() && !it.name.is_empty());
    let Written { name, of, description } = written.ok_or_else(|| {
        let fix = "Write it as {\"name\": \"city\", \"type\": \"String\"}.";
        ("an input or output needs a name and a type".to_owned(), fix.to_owned())
    })?;
    let of = of.map_or(Ok(Type::Json), |of| of.parse()).map_err(|why| (why, TYPES.to_owned()))?;
    let default = members.and_then(|members| members.get("default")?.read::<Value>());
    let default = default.map(|value| value.cast(&of)).transpose().map_err(|error| {
        (format!("the default of \"{name}\": {error}"), format!("Give a value of type {of}."))
    })?;
    Ok(Port { name, of, default, description: description.unwrap_or_default() })
}
