//! The tables that a resource's queries need. SQLite says what is missing, so no SQL is parsed here.

use flowmcp_tool::Result;
use rusqlite::Connection;

use super::{Access, failure, guard};

/// Parameters that say how much to give, and are no columns.
const PAGING: [&str; 2] = ["limit", "offset"];

pub struct DeclaredQuery<'a> {
    pub sql: &'a str,
    /// Each parameter's name, and whether it is a number.
    pub parameters: Vec<(&'a str, bool)>,
}

struct Table {
    name: String,
    columns: Vec<(String, &'static str)>,
}

/// `CREATE TABLE` for each table that the queries use and `declared` does not make.
/// Its columns are those queries' parameters, and then whatever else they name.
pub fn derive_tables(declared: &[String], queries: &[DeclaredQuery]) -> Result<Vec<String>> {
    let mut scratch = Connection::open_in_memory().map_err(failure)?;
    guard::install(&mut scratch, Access::Write).map_err(failure)?;
    // A declared `CREATE TABLE … AS SELECT` could run forever.
    let mut steps = 0;
    let is_over = move || {
        steps += 1;
        steps > 10_000
    };
    scratch.progress_handler(1000, Some(is_over)).map_err(failure)?;
    declared.iter().try_for_each(|sql| scratch.execute_batch(sql)).map_err(failure)?;

    let mut tables: Vec<Table> = Vec::new();
    for query in queries {
        let Some(name) = missing(&scratch, query.sql, &["no such table: "]) else { continue };
        let known = tables.iter().position(|table| table.name.eq_ignore_ascii_case(&name));
        let table = match known {
            Some(position) => &mut tables[position],
            None => tables.push_mut(Table { name, columns: Vec::new() }),
        };
        for (name, is_number) in query.parameters.iter().filter(|(name, _)| !PAGING.contains(name))
        {
            table.add(name, if *is_number { "INTEGER" } else { "TEXT" });
        }
        while let Some(column) = table.lacks(&scratch, query.sql)? {
            let kind = if column.eq_ignore_ascii_case("id") { "INTEGER PRIMARY KEY" } else { "" };
            if !table.add(&column, kind) {
                break;
            }
        }
    }
    Ok(tables.iter().filter(|table| !table.columns.is_empty()).map(Table::statement).collect())
}

/// The name in the error that preparing the statement gives, without its table or database.
fn missing(scratch: &Connection, sql: &str, complaints: &[&str]) -> Option<String> {
    let message = failure(scratch.prepare(sql).err()?).message;
    let (_, name) = complaints.iter().find_map(|complaint| message.split_once(complaint))?;
    name.rsplit('.').next().map(str::to_owned)
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Table {
    fn add(&mut self, name: &str, kind: &'static str) -> bool {
        let is_new = self.columns.iter().all(|(other, _)| !other.eq_ignore_ascii_case(name));
        self.columns.extend(is_new.then(|| (name.to_owned(), kind)));
        is_new
    }

    fn statement(&self) -> String {
        let column = |(name, kind): &(String, &str)| {
            format!("{} {kind}", quoted(name)).trim_end().to_owned()
        };
        let columns = Vec::from_iter(self.columns.iter().map(column)).join(", ");
        // A table needs a column even to be asked which ones it lacks.
        let columns = if columns.is_empty() { "\"\"" } else { &columns };
        format!("CREATE TABLE {} ({columns})", quoted(&self.name))
    }

    fn lacks(&self, scratch: &Connection, sql: &str) -> Result<Option<String>> {
        let trial = scratch.unchecked_transaction().map_err(failure)?;
        trial.execute_batch(&self.statement()).map_err(failure)?;
        Ok(missing(&trial, sql, &["no such column: ", "has no column named "]))
    }
}
