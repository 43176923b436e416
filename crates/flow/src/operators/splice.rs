//! JSON that a script builds with `+`. Its literals are the syntax, and all else is data.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use flowmcp_tool::{Code, Error, Result};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;

use crate::Value;
use crate::value::{Source, Text};

const IN_QUOTES: &str = "Put text between quotes, or give any value as json(x) outside them.";

pub fn splice(first: Value, rest: &[Value]) -> Result<Value> {
    let mut joined = match first {
        Value::Text(text) => Arc::unwrap_or_clone(text),
        other => other.to_text().into_owned().into(),
    };
    for (at, part) in rest.iter().enumerate() {
        match part {
            _ if at % 2 == 0 => joined.push(&part.to_text(), Source::Written),
            Value::Text(text) => joined.push_operand(text),
            other => joined.push(&other.to_text(), Source::Foreign),
        }?;
    }
    Ok(Value::Text(Arc::new(joined)))
}

pub fn holds_literals(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.holds_literals(),
        Value::List(items) => items.iter().any(holds_literals),
        _ => false,
    }
}

pub fn reworked(value: &Value) -> Result<Value> {
    if let Value::List(items) = value {
        return Value::list(items.iter().map(reworked).collect::<Result<_>>()?);
    }
    let mut text = Text::default();
    text.push(value.text()?, Source::Reworked)?;
    Ok(Value::Text(Arc::new(text)))
}

pub fn arguments(given: &Value) -> Result<Value> {
    let invalid = |error| Error { code: Code::InvalidArguments, ..error };
    let arguments = match given {
        Value::Null => return Ok(Value::Object(Arc::default())),
        Value::Text(text) if text.trim().is_empty() => return arguments(&Value::Null),
        Value::Text(_) => read(given).map_err(|it| invalid(it.within("invalid arguments")))?,
        other => other.clone(),
    };
    match arguments {
        Value::Object(_) => Ok(arguments),
        _ => Err(Error::new(Code::InvalidArguments, "the arguments must be a JSON object")
            .fix("Write them between { and }.")),
    }
}

pub fn read(value: &Value) -> Result<Value> {
    let Value::Text(text) = value else { return Err(value.is_not("a String")) };
    let json = assemble(text)?;
    serde_json::from_str::<UniqueKeys>(&json)
        .and_then(|_| serde_json::from_str::<Json>(&json))
        .map_err(|cause| not_json(&cause.to_string()))?
        .try_into()
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    Outside,
    InString,
    AfterBackslash,
}

fn assemble(text: &Text) -> Result<String> {
    let (mut json, mut position, mut done) = (String::new(), Position::Outside, 0);
    for (range, source) in text.parts() {
        if range.start < done {
            continue;
        }
        let part = &text[range.clone()];
        match (source, position) {
            (Source::Written, _) => position = copy_syntax(part, position, &mut json),
            (_, Position::AfterBackslash) => {
                return Err(not_json("a lone backslash stands before a joined value")
                    .fix(r"A backslash inside a JSON string is written \\\\ in a script."));
            }
            (_, Position::InString) => push_escaped(part, &mut json),
            (Source::Joined, _) => continue,
            (Source::Reworked, _) if part.trim_start().starts_with(['{', '[']) => {
                let why = "a method such as replace or trim has mixed its syntax with its data";
                return Err(not_json(why).fix("Change each value first, then join them with +."));
            }
            // The parser says more about a whole text that is wrong.
            _ if part.len() == text.len() || is_one_value(part) => json.push_str(part),
            _ => {
                let why = "a joined value outside quotes is not exactly one JSON value";
                return Err(not_json(why).fix(IN_QUOTES));
            }
        }
        done = range.end;
    }
    Ok(json)
}

fn copy_syntax(literal: &str, mut position: Position, json: &mut String) -> Position {
    for character in literal.chars() {
        match position == Position::InString && character < ' ' {
            true => push_escaped(character.encode_utf8(&mut [0; 4]), json),
            false => json.push(character),
        }
        position = match (position, character) {
            (Position::Outside, '"') | (Position::AfterBackslash, _) => Position::InString,
            (Position::InString, '"') => Position::Outside,
            (Position::InString, '\\') => Position::AfterBackslash,
            _ => position,
        };
    }
    position
}

fn push_escaped(text: &str, json: &mut String) {
    let quoted = serde_json::to_string(text).expect("any text is JSON");
    json.push_str(&quoted[1..quoted.len() - 1]);
}

fn is_one_value(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn not_json(why: &str) -> Error {
    Error::new(Code::FlowType, format!("the text is not JSON: {why}"))
}

/// Reads any JSON in which no object has a key twice.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($of:ty)?))*) => {
        $(fn $visit<E>(self $(, _: $of)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    accept!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((key, Self)) = fields.next_entry::<String, Self>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format!("the key \"{key}\" appears twice")));
            }
        }
        Ok(self)
    }
}
