//! Operators on text. Each checks the size of its result before making it.

use std::sync::Arc;

use flowmcp_tool::{Code, Error, Result};

use crate::Value;
use crate::value::{Measured, check_size};

pub fn concat(first: Value, rest: &[Value]) -> Result<Value> {
    let mut joined = match first {
        Value::Text(text) => Arc::unwrap_or_clone(text).into_string(),
        other => other.to_text().into_owned(),
    };
    rest.iter().try_for_each(|part| push(&mut joined, &part.to_text()))?;
    Ok(joined.into())
}

pub fn join(items: &[Value], separator: &str) -> Result<Value> {
    let mut joined = String::new();
    for (at, item) in items.iter().enumerate() {
        push(&mut joined, if at == 0 { "" } else { separator })?;
        push(&mut joined, &item.to_text())?;
    }
    Ok(joined.into())
}

fn push(whole: &mut String, part: &str) -> Result<()> {
    check_size(whole.len() + part.len()).map(|()| whole.push_str(part))
}

pub fn split(text: &str, separator: &str) -> Result<Value> {
    let mut pieces = Measured::<Vec<Value>>::default();
    text.split(separator)
        .filter(|piece| !(separator.is_empty() && piece.is_empty()))
        .try_for_each(|piece| pieces.push(piece.into()))?;
    Ok(Value::List(Arc::new(pieces)))
}

pub fn replace(text: &str, old: &str, new: &str) -> Result<Value> {
    if old.is_empty() {
        return Ok(text.into());
    }
    let count = text.matches(old).count();
    check_size(text.len() - count * old.len() + count * new.len())?;
    Ok(text.replace(old, new).into())
}

pub fn substring(text: &str, from: i64, to: Option<i64>) -> Result<Value> {
    let offset = |position: i64| {
        let offsets = text.char_indices().map(|(at, _)| at);
        offsets.chain([text.len()]).nth(usize::try_from(position).ok()?)
    };
    let part = || text.get(offset(from)?..to.map_or(Some(text.len()), offset)?);
    part().map(Value::from).ok_or_else(|| {
        let length = text.chars().count();
        let to = to.unwrap_or(length as i64);
        Error::new(Code::FlowIndex, format!("{from} to {to} is outside a text of length {length}"))
    })
}
