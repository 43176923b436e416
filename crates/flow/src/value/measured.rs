//! Lists and objects that know their size and depth, so that limits cost nothing to check.

use std::ops::Deref;

use flowmcp_tool::Result;

use super::{Fields, Value};
use crate::limits::{self, VALUE_BYTES, VALUE_DEPTH};

const ITEM_BYTES: usize = size_of::<Value>();

#[derive(Debug, Clone, Default)]
pub struct Measured<T> {
    inner: T,
    /// A part that is shared counts each time, as it would in JSON.
    bytes: usize,
    /// That of the deepest part there has been.
    depth_inside: usize,
}

impl<T> Deref for Measured<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T> Measured<T> {
    fn admit(&mut self, name: &str, value: &Value) -> Result<()> {
        let (bytes, depth) = measure(value);
        self.bytes += name.len() + bytes;
        self.depth_inside = self.depth_inside.max(depth);
        check_depth(self.depth_inside + 1)?;
        check_size(self.bytes)
    }
}

impl Measured<Vec<Value>> {
    pub(super) fn list(inner: Vec<Value>) -> Result<Self> {
        let mut empty = Self::default();
        inner.iter().try_for_each(|item| empty.admit("", item))?;
        Ok(Self { inner, ..empty })
    }

    pub(crate) fn push(&mut self, item: Value) -> Result<()> {
        self.admit("", &item)?;
        self.inner.push(item);
        Ok(())
    }

    pub(crate) fn replace(&mut self, index: usize, item: Value) -> Result<()> {
        self.bytes -= measure(&self.inner[index]).0;
        self.admit("", &item)?;
        self.inner[index] = item;
        Ok(())
    }

    pub(crate) fn remove(&mut self, index: usize) {
        self.bytes -= measure(&self.inner.remove(index)).0;
    }
}

impl Measured<Fields> {
    pub(super) fn object(inner: Fields) -> Result<Self> {
        let mut empty = Self::default();
        inner.iter().try_for_each(|(name, value)| empty.admit(name, value))?;
        Ok(Self { inner, ..empty })
    }

    pub(crate) fn insert(&mut self, name: String, value: Value) -> Result<()> {
        self.bytes -= self.inner.get(&name).map_or(0, |old| name.len() + measure(old).0);
        self.admit(&name, &value)?;
        self.inner.insert(name, value);
        Ok(())
    }
}

/// A value's size in bytes, and its depth.
fn measure(value: &Value) -> (usize, usize) {
    let (bytes, depth) = match value {
        Value::Text(text) => (text.len(), 0),
        Value::Digits(number) => (number.as_str().len(), 0),
        Value::List(list) => (list.bytes, list.depth_inside + 1),
        Value::Object(object) => (object.bytes, object.depth_inside + 1),
        _ => (0, 0),
    };
    (ITEM_BYTES + bytes, depth)
}

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    if bytes <= VALUE_BYTES {
        return Ok(());
    }
    let message = format!("a value is larger than {} MiB", VALUE_BYTES >> 20);
    Err(limits::passed(message, "Keep only the part that later steps need."))
}

pub(super) fn check_depth(depth: usize) -> Result<()> {
    if depth <= VALUE_DEPTH {
        return Ok(());
    }
    let message = format!("a value is nested more than {VALUE_DEPTH} deep");
    Err(limits::passed(message, "Look for a value that is put inside itself."))
}
