//! JSON Pointers (RFC 6901).

use std::sync::Arc;

use flowmcp_tool::{Code, Error, Result};

use super::list;
use crate::Value;
use crate::limits::VALUE_DEPTH;

pub fn get<'v>(whole: &'v Value, pointer: &str) -> Result<&'v Value> {
    tokens(pointer)?
        .try_fold(whole, |value, token| child(value, &token).ok_or_else(|| missing(pointer, value)))
}

pub fn has(whole: &Value, pointer: &str) -> Result<bool> {
    Ok(tokens(pointer)?.try_fold(whole, |value, token| child(value, &token)).is_some())
}

pub fn set(whole: Value, pointer: &str, value: Value) -> Result<Value> {
    // One more than fits, so that the depth limit stops a long pointer before the stack does.
    let path: Vec<_> = tokens(pointer)?.take(VALUE_DEPTH + 1).collect();
    set_at(whole, &path, value, pointer)
}

fn set_at(whole: Value, path: &[String], value: Value, pointer: &str) -> Result<Value> {
    let Some((token, deeper)) = path.split_first() else { return Ok(value) };
    let old = child(&whole, token).cloned();
    let is_new = old.is_none();
    let value = set_at(old.unwrap_or_default(), deeper, value, pointer)?;
    match (whole, index(token)) {
        (Value::Null, _) => Value::object([(token.clone(), value)].into()),
        (Value::Object(mut fields), _) => {
            Arc::make_mut(&mut fields).insert(token.clone(), value)?;
            Ok(Value::Object(fields))
        }
        (items @ Value::List(_), _) if token == "-" => list::edit(items, |list| list.push(value)),
        (items @ Value::List(_), Some(at)) if !is_new => {
            list::edit(items, |list| list.replace(at, value))
        }
        (other, _) => Err(missing(pointer, &other)),
    }
}

fn tokens(pointer: &str) -> Result<impl Iterator<Item = String>> {
    if !pointer.is_empty() && !pointer.starts_with('/') {
        let message = format!("\"{pointer}\" is not a JSON Pointer");
        let fix = format!("Write \"/{}\".", pointer.replace('.', "/"));
        return Err(Error::new(Code::FlowType, message).fix(fix));
    }
    Ok(pointer.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~")))
}

fn child<'v>(value: &'v Value, token: &str) -> Option<&'v Value> {
    match value {
        Value::Object(fields) => fields.get(token),
        Value::List(items) => items.get(index(token)?),
        _ => None,
    }
}

/// Digits alone, without a leading zero.
fn index(token: &str) -> Option<usize> {
    token.parse().ok().filter(|at: &usize| at.to_string() == token)
}

fn missing(pointer: &str, reached: &Value) -> Error {
    const NAMES_SHOWN: usize = 20;
    let error = Error::new(Code::FlowIndex, format!("there is nothing at {pointer}"));
    match reached {
        Value::Object(fields) if !fields.is_empty() => {
            let names: Vec<_> = fields.keys().take(NAMES_SHOWN).map(String::as_str).collect();
            error.fix(format!("The fields there are: {}.", names.join(", ")))
        }
        _ => error,
    }
}
