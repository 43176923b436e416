//! `resource migrate`: moving each file that a `database` field names into the global resources folder.

use std::path::PathBuf;

use flowmcp_data::sqlite::relocate;
use flowmcp_schema::resource::{Location, declared};
use flowmcp_tool::{Error, Result};
use serde::Serialize;

use super::{Action, Confirm, failure, places};
use crate::App;
use crate::facts::mains;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Relocation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    pub total: usize,
    pub migrated: usize,
    pub skipped: usize,
    pub failed: usize,
    pub results: Vec<Move>,
    #[serde(flatten)]
    pub failure: Option<Error>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Move {
    pub schema_file: Option<PathBuf>,
    pub namespace: String,
    pub resource_name: String,
    pub old_path: PathBuf,
    pub new_path: PathBuf,
    pub action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_exists: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

pub fn migrate(app: &App, basis: &str, dry_run: bool, confirm: Confirm) -> Result<Relocation> {
    let mut results = plan(app, basis)?;
    let movable = results.iter().filter(|it| it.reason.is_none());
    let lines = movable.map(|it| format!("{} → {}", it.old_path.display(), it.new_path.display()));
    let lines: Vec<_> = lines.collect();
    if !dry_run && !lines.is_empty() {
        confirm(&lines)?;
    }
    for one in &mut results {
        if dry_run {
            (one.action, one.old_exists) = (Action::DryRun, Some(one.old_path.exists()));
        } else if one.reason.is_none() {
            one.reason = relocate(&one.old_path, &one.new_path).err().map(|error| error.message);
            one.action = if one.reason.is_none() { Action::Migrated } else { Action::Failed };
        }
    }
    let with = |action| results.iter().filter(move |result| result.action == action);
    Ok(Relocation {
        message: results.is_empty().then_some("No schemas with old-format database paths found."),
        dry_run,
        total: results.len(),
        migrated: with(Action::Migrated).count(),
        skipped: with(Action::Skipped).count(),
        failed: with(Action::Failed).count(),
        failure: failure(with(Action::Failed).flat_map(|result| &result.reason)),
        results,
    })
}

/// Every old-style resource, with a reason if its file must stay where it is.
fn plan(app: &App, basis: &str) -> Result<Vec<Move>> {
    let (places, schemas) = (places(&app.home, basis)?, app.schema_facts()?);
    let (mut moves, mut users) = (Vec::new(), Vec::new());
    for (schema, main) in mains(&schemas, |text| text.contains("resources")) {
        for (resource_name, written) in declared(&main["resources"]) {
            let Ok(location) = Location::of(&schema.namespace, &resource_name, written) else {
                continue;
            };
            let folder = schema.path.as_ref().and_then(|path| path.parent());
            users.extend(places.find(&location, folder).ok().and_then(|it| it.canonicalize().ok()));
            if let (Location::Old { path, migrated }, true) =
                (location, written["origin"].is_null())
            {
                moves.push(Move {
                    schema_file: schema.path.clone(),
                    namespace: schema.namespace.clone(),
                    resource_name,
                    old_path: app.home.cwd.join(places.expand(&path)?),
                    new_path: places.global.join(migrated),
                    action: Action::Skipped,
                    old_exists: None,
                    reason: None,
                });
            }
        }
    }
    for one in &mut moves {
        let file = one.old_path.canonicalize().ok();
        let reason = match &file {
            None if one.new_path.exists() => "It has been moved already",
            None => "Source database file not found",
            Some(_) if one.old_path == one.new_path => "It is in its place already",
            Some(_) if one.old_path.is_symlink() || !one.old_path.is_file() => {
                "It is no plain file"
            }
            Some(file) if users.iter().filter(|it| *it == file).count() > 1 => {
                "Another resource uses the same file"
            }
            Some(_) => continue,
        };
        one.reason = Some(reason.to_owned());
    }
    Ok(moves)
}
