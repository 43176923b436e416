//! Values in a form that can be stored. Unlike JSON, it keeps references, the parts of a text, and
//! what several values share.

use std::collections::HashMap;
use std::sync::Arc;

use flowmcp_tool::Result;
use serde::{Deserialize, Serialize};

use super::{Text, Value};

/// Each refers to others by position, and only to earlier ones.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Pooled {
    Null,
    Boolean(bool),
    Int(i64),
    /// Its bits, which survive any JSON parser.
    Double(u64),
    Digits(Arc<serde_json::Number>),
    Text(Arc<Text>),
    List(Vec<usize>),
    Object(Vec<(String, usize)>),
    Reference(usize),
}

#[derive(Default)]
pub struct Pool {
    pub values: Vec<Pooled>,
    /// By address. The values outlive the pool, so none is reused.
    positions: HashMap<*const (), usize>,
}

impl Pool {
    /// Gives the value's position.
    pub fn add(&mut self, value: &Value) -> usize {
        let address: Option<*const ()> = match value {
            Value::Text(text) => Some(Arc::as_ptr(text).cast()),
            Value::List(items) => Some(Arc::as_ptr(items).cast()),
            Value::Object(fields) => Some(Arc::as_ptr(fields).cast()),
            _ => None,
        };
        if let Some(known) = address.and_then(|address| self.positions.get(&address)) {
            return *known;
        }
        let pooled = match value {
            Value::Null => Pooled::Null,
            Value::Boolean(flag) => Pooled::Boolean(*flag),
            Value::Int(int) => Pooled::Int(*int),
            Value::Double(double) => Pooled::Double(double.to_bits()),
            Value::Digits(digits) => Pooled::Digits(digits.clone()),
            Value::Text(text) => Pooled::Text(text.clone()),
            Value::List(items) => Pooled::List(self.add_all(items)),
            Value::Object(fields) => Pooled::Object(
                fields.iter().map(|(name, it)| (name.clone(), self.add(it))).collect(),
            ),
            Value::Reference(object) => Pooled::Reference(*object),
        };
        self.positions.extend(address.map(|address| (address, self.values.len())));
        self.values.push(pooled);
        self.values.len() - 1
    }

    pub fn add_all(&mut self, values: &[Value]) -> Vec<usize> {
        values.iter().map(|value| self.add(value)).collect()
    }
}

/// The values, each at the position that `Pool::add` gave.
pub fn unpool(pooled: Vec<Pooled>) -> Result<Vec<Value>> {
    let mut values = Vec::<Value>::with_capacity(pooled.len());
    for value in pooled {
        let earlier = |position: usize| values[position].clone();
        values.push(match value {
            Pooled::Null => Value::Null,
            Pooled::Boolean(flag) => Value::Boolean(flag),
            Pooled::Int(int) => Value::Int(int),
            Pooled::Double(bits) => Value::Double(f64::from_bits(bits)),
            Pooled::Digits(digits) => Value::Digits(digits),
            Pooled::Text(text) => Value::Text(text),
            Pooled::List(items) => Value::list(items.into_iter().map(earlier).collect())?,
            Pooled::Object(fields) => {
                Value::object(fields.into_iter().map(|(name, it)| (name, earlier(it))).collect())?
            }
            Pooled::Reference(object) => Value::Reference(object),
        });
    }
    Ok(values)
}
