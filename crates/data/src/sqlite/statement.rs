//! Running a statement that a schema or a caller wrote.

use flowmcp_tool::{Code, Error, Result};
use rusqlite::{Statement, params_from_iter};
use serde_json::{Value, json};

use super::rows::collect;
use super::{Access, Database, failure, guard, storage, to_sql};
use crate::Answer;

impl Database {
    /// Gives rows, or `{changes, lastInsertRowid}` for a statement that has no columns.
    /// A `?` takes the value at its position, and a `:name` the one of that name.
    pub fn run(&self, sql: &str, values: &[(String, Value)], limit: usize) -> Result<Answer> {
        let mut statement = self.connection.prepare(sql).map_err(failure)?;
        let bound = bind(&statement, values)?;
        if !statement.readonly() {
            if self.access == Access::Read {
                let message =
                    "SQL error: the database is read-only, and this statement would write";
                return Err(Error::new(Code::QueryRefused, message).fix(guard::EXPLANATION));
            }
            storage::back_up_once(&self.file)?;
        }
        let bound = params_from_iter(bound.into_iter().map(to_sql));
        if statement.column_count() > 0 {
            return collect(&mut statement, bound, limit).map(Answer::from).map_err(failure);
        }
        let changes = statement.execute(bound).map_err(failure)?;
        if !self.connection.is_autocommit() {
            return Err(Error::new(Code::QueryRefused, "A transaction cannot span several calls")
                .fix("Each statement is a transaction of its own."));
        }
        let last = self.connection.last_insert_rowid();
        Ok(json!({ "changes": changes, "lastInsertRowid": last }).into())
    }
}

fn bind<'a>(statement: &Statement, values: &'a [(String, Value)]) -> Result<Vec<&'a Value>> {
    let count = statement.parameter_count();
    if count != values.len() {
        let given = values.len();
        let message = format!("SQL error: {count} placeholder(s) for {given} parameter(s)");
        return Err(Error::new(Code::Query, message));
    }
    let value = |position: usize| {
        let name = statement.parameter_name(position + 1).and_then(|name| name.get(1..));
        let named = values.iter().find(|(key, _)| Some(key.as_str()) == name);
        &named.unwrap_or(&values[position]).1
    };
    Ok((0..count).map(value).collect())
}
