//! Running one query of a SQLite resource, and its handler after it.

use std::path::Path;

use async_trait::async_trait;
use flowmcp_data::Answer;
use flowmcp_data::sqlite::{Access, create_if_missing, with_database};
use flowmcp_sandbox::{Network, Request, Response};
use flowmcp_schema::resource::{Location, Query, sql};
use flowmcp_schema::{Field, Piece};
use flowmcp_tool::{Arguments, Call, Code, Error, Result, as_text, from_index};
use serde_json::{Value, json};

use super::download::Downloader;
use crate::folder::run::{start_sandbox, step};
use crate::folder::{SchemaFolder, Shared};

const USUAL_ROWS: usize = 100;
const MAX_ROWS: usize = 1000;

pub async fn run(
    folder: &SchemaFolder,
    call: &Call<'_>,
    location: &Location,
    path: &Path,
    query: Query,
) -> Result<Answer> {
    let arguments = call.arguments;
    let (statement, values, limit) = match query.sql {
        Some(declared) => {
            let value = |field: &Field| (field.name.clone(), value_of(field, arguments));
            (declared, query.bindings.iter().map(value).collect(), usize::MAX)
        }
        None => {
            let given = arguments.get("sql").map(as_text).unwrap_or_default();
            let limit = row_limit(&given, arguments);
            (given, Vec::new(), limit)
        }
    };
    if call.context.dry_run {
        let values = Vec::from_iter(values.iter().map(|(_, value)| value));
        let database = path.to_string_lossy();
        return Ok(json!({ "database": database, "sql": statement, "parameters": values }).into());
    }

    if let Location::Remote { url, ttl, .. } = location
        && path == folder.places.copy_of(url)
    {
        let downloader = Downloader { client: &folder.client, deadline: call.deadline };
        downloader.refresh(url, path, *ttl, call.context.cache).await?;
    }

    // What is announced as only reading gets a connection that can do nothing else.
    let only_reads = call.spec.annotations.read_only_hint || call.context.read_only;
    let access = if only_reads { Access::Read } else { Access::Write };
    if access == Access::Write {
        create_if_missing(path)?;
    }
    let sql = statement.clone();
    let answer = with_database(path, access, call.deadline, move |it| it.run(&sql, &values, limit));
    let mut answer = answer.await.map_err(|error| with_advice(error, location, path))?;

    if query.may_have_handler {
        let Shared { libraries, lists, .. } = from_index(call.shared.as_bytes())?;
        let input = json!({
            "resource": call.spec.resource.as_ref().map(|resource| &resource.name),
            "sharedLists": lists,
            "struct": { "queryName": query.name, "sql": statement },
            "payload": arguments,
            "response": answer.content,
        });
        let mut sandbox = start_sandbox(folder, call, libraries)?;
        answer.content = step(&mut sandbox, "postQuery", input, &Offline).await?;
    }
    Ok(answer)
}

/// A value is always bound, even one that the schema wraps in text, as in `%{{USER_PARAM}}%`.
fn value_of(field: &Field, arguments: &Arguments) -> Value {
    if let Some(name) = field.template.sole_input() {
        return arguments.get(name).cloned().unwrap_or_default();
    }
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => Some(text.clone()),
        Piece::Input(name) => arguments.get(name).map(as_text),
        Piece::Key(_) => None,
    };
    let text = || field.template.0.iter().map(piece).collect::<Option<String>>().into();
    field.typed.clone().unwrap_or_else(text)
}

/// The statement is never edited: rows are counted as they come.
fn row_limit(statement: &str, arguments: &Arguments) -> usize {
    match arguments.get("limit").and_then(Value::as_f64) {
        Some(limit) => (limit as usize).min(MAX_ROWS),
        None if sql::has_limit(statement) => MAX_ROWS,
        None => USUAL_ROWS,
    }
}

fn with_advice(error: Error, location: &Location, path: &Path) -> Error {
    let is_missing = error.code == Code::ResourceUnreadable && !path.exists();
    match location {
        Location::Project(_) if is_missing => error.fix(
            "Work in the project's folder, or make a file-based one with `flowmcp resource create SCHEMA`.",
        ),
        _ if is_missing => error.fix("Put the database there; the schema does not bring it along."),
        _ if error.code == Code::Query && error.message.contains("no such ") => {
            error.fix("The resource's describeTables lists its tables and columns.")
        }
        _ => error,
    }
}

/// A handler sees the user's local data, so it may send nothing.
struct Offline;

#[async_trait]
impl Network for Offline {
    async fn fetch(&self, _: Request) -> Result<Response> {
        Err(Error::new(Code::HostRefused, "The handler of a query has no network"))
    }
}
