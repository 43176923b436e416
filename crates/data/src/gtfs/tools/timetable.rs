//! A sealed database. Another converter may have made it, so no index or optional column is assumed.

use std::ops::Deref;
use std::path::Path;

use flowmcp_tool::{Code, Error, Result, shell_word};
use rusqlite::{Params, Row};

use crate::gtfs::{SEAL, SPEC_REVISION};
use crate::sqlite::{Database, failure};

pub struct Timetable<'a>(&'a Database);

impl Deref for Timetable<'_> {
    type Target = Database;

    fn deref(&self) -> &Database {
        self.0
    }
}

impl<'a> Timetable<'a> {
    pub fn open(database: &'a Database, path: &Path) -> Result<Self> {
        let timetable = Self(database);
        let reason = if !timetable.has("meta", "key") || !timetable.has("meta", "value") {
            "it has no meta table (NO_META)"
        } else if timetable.meta("qualitySeal")? != SEAL {
            "its feed did not pass the checks (NO_SEAL)"
        } else {
            return Ok(timetable);
        };
        let message = format!("RES032: The database \"{}\" has no seal: {reason}", path.display());
        Err(Error::new(Code::Unsealed, message).fix(how_to_convert(path)))
    }

    pub fn warn_of_other_revision(&self, path: &Path) -> Result<()> {
        let revision = self.meta("specRevision")?;
        if revision != SPEC_REVISION {
            let path = path.display();
            tracing::warn!("RES034: {path} follows GTFS of {revision:?}, not of {SPEC_REVISION}");
        }
        Ok(())
    }

    /// Empty if there is no such key.
    pub fn meta(&self, key: &str) -> Result<String> {
        let sql = "SELECT CAST(value AS TEXT) FROM meta WHERE key = ? AND value IS NOT NULL";
        Ok(self.list(sql, [key], |row| row.get(0))?.pop().unwrap_or_default())
    }

    pub fn has(&self, table: &str, column: &str) -> bool {
        // Not `column_exists`, which crashes SQLite on a virtual table that has not been used yet.
        let sql = "SELECT 1 FROM pragma_table_info(?) WHERE name = ? COLLATE NOCASE";
        self.list(sql, [table, column], |_| Ok(())).is_ok_and(|found| !found.is_empty())
    }

    /// A list for `SELECT`, in which the columns that the table lacks are null.
    pub fn select(&self, table: &str, columns: &[&str]) -> String {
        let select = |column: &&str| format!("{} AS {column}", self.column(table, column));
        columns.iter().map(select).collect::<Vec<_>>().join(", ")
    }

    pub fn column(&self, table: &str, column: &str) -> String {
        if self.has(table, column) { format!("{table}.{column}") } else { "NULL".to_owned() }
    }

    pub fn list<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection().prepare_cached(sql).map_err(failure)?;
        statement.query_map(parameters, read).and_then(Iterator::collect).map_err(failure)
    }
}

pub fn how_to_convert(path: &Path) -> String {
    format!("flowmcp gtfs convert FEED --output {}", shell_word(&path.to_string_lossy()))
}
