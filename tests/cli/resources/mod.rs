//! SQLite and markdown resources, and the commands that manage their files.

mod addons;
mod documents;
mod guards;
mod handlers;
mod managing;
mod places;
mod queries;
mod remote;
mod writing;

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Ran, User, schema};

pub const DATABASE: &str = ".flowmcp/resources/demo.db";
pub const GUIDE: &str = "catalog/providers/demo/resources/guide.md";
const SCHEMA: &str = "catalog/providers/demo/api.mjs";

const TOWNS: &str = "CREATE TABLE towns (name TEXT, people INTEGER, coast INTEGER);
    INSERT INTO towns VALUES ('Kiel', 247000, 1), ('Ulm', 128000, 0), ('Bonn', 336000, 0);";

pub fn database(path: &Path, sql: &str) -> Connection {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let connection = Connection::open(path).unwrap();
    connection.execute_batch(sql).unwrap();
    connection
}

pub fn input(key: &str, primitive: &str, options: &[&str]) -> Value {
    json!({
        "position": {"key": key, "value": "{{USER_PARAM}}"},
        "z": {"primitive": primitive, "options": options},
    })
}

pub fn query(sql: &str, parameters: &[Value]) -> Value {
    json!({
        "sql": sql,
        "description": "Looks up towns",
        "parameters": parameters,
        "output": {"mimeType": "application/json", "schema": {"type": "array"}},
    })
}

/// A read-only global database with the query `byName`. The fields are added to, or replace, its own.
pub fn sqlite(fields: Value) -> Value {
    let by_name =
        query("SELECT * FROM towns WHERE name = ?", &[input("name", "string()", &["min(2)"])]);
    let mut resource = json!({
        "source": "sqlite", "mode": "in-memory", "origin": "global", "name": "demo.db",
        "description": "A gazetteer", "queries": {"byName": by_name},
    });
    resource.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    resource
}

pub fn writable(queries: Value) -> Value {
    sqlite(json!({"mode": "file-based", "origin": "project", "queries": queries}))
}

pub fn markdown(name: &str) -> Value {
    json!({"source": "markdown", "origin": "inline", "name": name, "description": "The handbook"})
}

pub fn declaring(resources: Value) -> String {
    schema("", json!({"resources": resources}))
}

/// A user who has these resources, and the towns in the global `demo.db`.
pub fn user_with(resources: Value) -> User {
    let user = User::with_schema(&declaring(resources));
    database(&user.path(DATABASE), TOWNS);
    user
}

fn run_sql(user: &User, sql: &str) -> Ran {
    user.run(&["call", "runSql_demo", &json!({"sql": sql}).to_string()])
}

#[track_caller]
fn content(user: &User, call: &[&str]) -> Value {
    user.ok(&[&["call"], call].concat())["content"].take()
}
