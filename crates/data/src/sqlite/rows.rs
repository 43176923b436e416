//! Between SQLite's values and JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flowmcp_tool::Result;
use rusqlite::types::{Value as SqlValue, ValueRef};
use rusqlite::{Params, Statement};
use serde_json::{Map, Value};

use super::{Database, failure};
use crate::Answer;

const MAX_RESULT_BYTES: usize = 16_000_000;
/// What a cell takes besides its name and text.
const CELL_BYTES: usize = 8;

pub struct Rows {
    /// One object for each row, with its columns in order.
    pub rows: Vec<Value>,
    /// Says that more rows follow, and why they were left out.
    pub cut: Option<String>,
}

impl From<Rows> for Answer {
    fn from(Rows { rows, cut }: Rows) -> Self {
        Self { content: rows.into(), cut }
    }
}

impl Database {
    /// Runs one statement, and keeps at most `limit` rows.
    pub fn rows(&self, sql: &str, parameters: impl Params, limit: usize) -> Result<Rows> {
        let mut statement = self.connection.prepare(sql).map_err(failure)?;
        collect(&mut statement, parameters, limit).map_err(failure)
    }
}

pub(super) fn collect(
    statement: &mut Statement,
    parameters: impl Params,
    limit: usize,
) -> rusqlite::Result<Rows> {
    let names = distinct(statement.column_names());
    let writes = !statement.readonly();
    let mut found = statement.query(parameters)?;
    let (mut rows, mut bytes) = (Vec::new(), 0);
    let cut = loop {
        let Some(row) = found.next()? else { return Ok(Rows { rows, cut: None }) };
        let cells = (0..names.len()).map(|column| row.get_ref_unwrap(column));
        let size = |cell: ValueRef| cell.as_bytes().map_or(0, <[u8]>::len) + CELL_BYTES;
        bytes +=
            names.iter().zip(cells.clone()).map(|(n, cell)| n.len() + size(cell)).sum::<usize>();
        if rows.len() == limit {
            break format!("The result was cut off at the limit of {limit} rows; there are more.");
        }
        if bytes > MAX_RESULT_BYTES {
            let (count, megabytes) = (rows.len(), MAX_RESULT_BYTES / 1_000_000);
            break format!(
                "The result was cut off after {count} rows, at {megabytes} MB; there are more."
            );
        }
        rows.push(names.iter().cloned().zip(cells.map(to_json)).collect::<Map<_, _>>().into());
    };
    // A write commits after its last row, and may still fail there.
    while writes && found.next()?.is_some() {}
    Ok(Rows { rows, cut: Some(cut) })
}

/// A join can give two columns one name. The second `id` becomes `id:1`, as in SQLite's own subqueries.
fn distinct<'a>(columns: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for column in columns {
        let (mut name, mut repeats) = (column.to_owned(), 0);
        while names.contains(&name) {
            repeats += 1;
            name = format!("{column}:{repeats}");
        }
        names.push(name);
    }
    names
}

fn to_json(cell: ValueRef) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Blob(bytes) => STANDARD.encode(bytes).into(),
    }
}

/// An argument as it is bound: whole numbers stay whole, and booleans are 1 and 0.
pub fn to_sql(value: &Value) -> SqlValue {
    match value {
        Value::Null => SqlValue::Null,
        Value::Bool(flag) => SqlValue::Integer(i64::from(*flag)),
        Value::Number(number) => match (number.as_i64(), number.as_f64()) {
            (Some(whole), _) => SqlValue::Integer(whole),
            (None, real) => real.map_or(SqlValue::Null, SqlValue::Real),
        },
        Value::String(text) => SqlValue::Text(text.clone()),
        other => SqlValue::Text(other.to_string()),
    }
}
