//! `resource create`: the database of each `file-based` resource, with the tables that its queries need.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use flowmcp_data::sqlite::{self, DeclaredQuery, derive_tables};
use flowmcp_schema::main_of;
use flowmcp_schema::resource::{Location, declared, is_writable, sql};
use flowmcp_tool::{Code, Error, Result};
use serde::Serialize;
use serde_json::Value;

use super::{Action, Confirm, failure, places};
use crate::Home;
use crate::schema_files::SchemaFile;

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Serialize)]
pub struct Creation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'static str>,
    pub created: usize,
    pub skipped: usize,
    pub failed: usize,
    pub results: Vec<Database>,
    #[serde(flatten)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Database {
    pub resource_name: String,
    pub db_path: PathBuf,
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tables: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

pub fn create(home: &Home, schema: &Path, basis: &str, confirm: Confirm) -> Result<Creation> {
    let (places, file) = (places(home, basis)?, SchemaFile::new(home.expand(schema)));
    let main = file.read().and_then(|text| main_of(&file.name, &text)).map_err(|error| {
        Error::new(Code::ResourceSchema, format!("Failed to load schema: {error}"))
            .fix("Give a schema file; `flowmcp schema-check` shows what is wrong with one.")
    })?;
    let namespace = main["namespace"].as_str().unwrap_or_default();
    let deadline = || Instant::now() + TIME_LIMIT;

    let mut wanted = Vec::new();
    for (name, written) in
        declared(&main["resources"]).into_iter().filter(|(_, it)| is_writable(it))
    {
        let path = home
            .cwd
            .join(places.find(&Location::of(namespace, &name, written)?, Some(file.folder()))?);
        wanted.push((sqlite::is_blank(&path, deadline()), name, path, written));
    }
    let new = wanted.iter().filter(|(is_new, ..)| *is_new);
    let new = Vec::from_iter(new.map(|(_, name, path, _)| format!("{name}: {}", path.display())));
    if !new.is_empty() {
        confirm(&new)?;
    }

    let mut results = Vec::new();
    for (is_new, resource_name, db_path, written) in wanted {
        let create = || {
            let (statements, tables) = statements(&written["queries"])?;
            sqlite::create(&db_path, &statements, deadline()).map(|()| tables)
        };
        let (action, tables, reason) = match is_new.then(create) {
            None => (Action::Skipped, None, Some("Database already exists".to_owned())),
            Some(Ok(tables)) => (Action::Created, Some(tables), None),
            Some(Err(error)) => (Action::Failed, None, Some(error.message)),
        };
        results.push(Database { resource_name, db_path, action, tables, reason });
    }
    let with = |action| results.iter().filter(move |result| result.action == action);
    Ok(Creation {
        message: results
            .is_empty()
            .then_some("No file-based SQLite resources found in this schema."),
        created: with(Action::Created).count(),
        skipped: with(Action::Skipped).count(),
        failed: with(Action::Failed).count(),
        failure: failure(with(Action::Failed).flat_map(|result| &result.reason)),
        results,
    })
}

/// The declared `CREATE` statements, then derived ones unless there is a `getSchema`; and how many make a table.
fn statements(queries: &Value) -> Result<(Vec<String>, usize)> {
    let all = queries.as_object().into_iter().flat_map(|all| all.values()).filter_map(query);
    let (creating, mut using): (Vec<_>, Vec<_>) =
        all.partition(|query| sql::starts_with(query.sql, "CREATE"));
    let mut statements = Vec::from_iter(creating.iter().map(|query| query.sql.to_owned()));
    if queries["getSchema"].is_null() {
        // An INSERT may rely on the order of the columns.
        using.sort_by_key(|query| !sql::starts_with(query.sql, "INSERT"));
        statements.extend(derive_tables(&statements, &using)?);
    }
    let tables = statements.iter().filter(|it| sql::creates_table(it)).count();
    Ok((statements, tables))
}

fn query(written: &Value) -> Option<DeclaredQuery<'_>> {
    let parameters = written["parameters"].as_array().into_iter().flatten().filter_map(|it| {
        let kind = it["z"]["primitive"].as_str().unwrap_or_default();
        // A boolean is bound as 1 or 0.
        let is_number = kind.starts_with("number") || kind.starts_with("boolean");
        Some((it["position"]["key"].as_str()?, is_number))
    });
    Some(DeclaredQuery { sql: written["sql"].as_str()?, parameters: parameters.collect() })
}
