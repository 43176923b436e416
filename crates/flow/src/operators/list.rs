//! Operators on lists.

use std::sync::Arc;

use flowmcp_tool::{Code, Error, Result};

use crate::Value;
use crate::value::{Measured, check_size};

/// An index that the list has.
pub fn position(list: &Value, index: &Value) -> Result<usize> {
    let (length, index) = (list.items()?.len(), index.int()?);
    usize::try_from(index).ok().filter(|at| *at < length).ok_or_else(|| {
        Error::new(Code::FlowIndex, format!("index {index} is outside a list of length {length}"))
    })
}

pub fn edit(
    mut list: Value,
    change: impl FnOnce(&mut Measured<Vec<Value>>) -> Result<()>,
) -> Result<Value> {
    match &mut list {
        Value::List(items) => change(Arc::make_mut(items)).map(|()| list),
        other => Err(other.is_not("a List")),
    }
}

pub fn range(from: i64, to: i64) -> Result<Value> {
    let length = usize::try_from(to.saturating_sub(from)).unwrap_or(0);
    check_size(length.saturating_mul(size_of::<Value>()))?;
    Value::list((from..to).map(Value::Int).collect())
}
