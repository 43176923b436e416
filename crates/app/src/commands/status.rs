//! `status`: the set-up at a glance. It describes a broken one instead of failing on it.

use std::path::PathBuf;

use flowmcp_tool::{Error, Result};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::env::needed_keys;
use crate::commands::count;
use crate::config::{Config, read_json};
use crate::project::{Project, tools_of};
use crate::{App, Home};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub healthy: bool,
    pub checks: Vec<Check>,
    /// Null while there is no config file.
    pub config: Option<Settings>,
    pub sources: IndexMap<String, SourceSize>,
    pub groups: IndexMap<String, GroupSize>,
    pub default_group: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Check {
    pub level: u8,
    pub name: &'static str,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    pub detail: String,
    pub fix: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub env_path: PathBuf,
    pub env_exists: bool,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub flowmcp_core: Value,
    pub initialized: Value,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceSize {
    pub schema_count: usize,
    pub tool_count: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GroupSize {
    pub tool_count: usize,
}

pub fn status(home: &Home) -> Status {
    let mut status = Status::default();
    let app = App::load(home);
    status.add(1, "globalConfig", |status| {
        status.read_settings(home, app.as_ref().map_err(Error::clone)?)
    });
    if let Ok(app) = &app {
        status.add(2, "envFile", |_| env_file(app));
        status.add(3, "schemas", |status| status.read_sources(app));
        status.add(3, "envParams", |_| env_params(app));
        let project = Project::read(home);
        status.add(4, "localConfig", |_| {
            project.as_ref().map(|_| optional_file(Project::path(home))).map_err(Error::clone)
        });
        if let Ok(project) = &project {
            status.add(5, "groups", |status| status.read_groups(app, project));
        }
    }
    status.healthy = status.checks.iter().all(|check| check.ok);
    status
}

impl Status {
    fn add(
        &mut self,
        level: u8,
        name: &'static str,
        check: impl FnOnce(&mut Self) -> Result<Check>,
    ) {
        let check = check(self).unwrap_or_else(|error| Check {
            detail: error.message,
            fix: error.fix,
            ..Check::default()
        });
        self.checks.push(Check { level, name, ..check });
    }

    fn read_settings(&mut self, home: &Home, app: &App) -> Result<Check> {
        let settings: Value = read_json(&Config::path(home))?;
        let env_path = app.keys.global_file().to_owned();
        self.config = settings.is_object().then(|| Settings {
            env_exists: env_path.is_file(),
            env_path,
            flowmcp_core: settings["flowmcpCore"].clone(),
            initialized: settings["initialized"].clone(),
        });
        Ok(optional_file(Config::path(home)))
    }

    fn read_sources(&mut self, app: &App) -> Result<Check> {
        let problems;
        (self.sources, problems) = app.catalog.read(|index| {
            let size = |name: &str| {
                let schemas = || {
                    index.documents().filter(|it| it.source() == name && it.namespace().is_some())
                };
                let tool_count = schemas().map(|schema| schema.tools().count()).sum();
                (name.to_owned(), SourceSize { schema_count: schemas().count(), tool_count })
            };
            // Servers and APIs are sources only once one has been added.
            let exists = |name: &&str| {
                !name.starts_with('@') || index.documents().any(|it| it.source() == *name)
            };
            Ok((index.sources().filter(exists).map(size).collect(), index.problems()?))
        })?;
        let tools: usize = self.sources.values().map(|size| size.tool_count).sum();
        let ok = tools > 0 && problems.is_empty();
        Ok(Check {
            ok,
            detail: format!("{}, {}", count(self.sources.len(), "source"), count(tools, "tool")),
            fix: (!ok).then(|| "Run: flowmcp doctor".to_owned()),
            warnings: problems.iter().map(|it| format!("{}: {}", it.place(), it.error)).collect(),
            ..Check::default()
        })
    }

    fn read_groups(&mut self, app: &App, project: &Project) -> Result<Check> {
        let mut warnings: Vec<String>;
        (self.groups, warnings) = app.catalog.read(|index| {
            let (mut sizes, mut warnings) = (IndexMap::new(), Vec::new());
            for (name, group) in &project.groups {
                let mut tool_count = 0;
                for entry in group.tools() {
                    match tools_of(index, &entry).len() {
                        0 => warnings.push(format!("groups.{name}: \"{entry}\" leads to no tool")),
                        count => tool_count += count,
                    }
                }
                sizes.insert(name.clone(), GroupSize { tool_count });
            }
            Ok((sizes, warnings))
        })?;
        self.default_group.clone_from(&project.default_group);
        let dangling = self.default_group.iter().filter(|name| !self.groups.contains_key(*name));
        warnings.extend(dangling.map(|name| format!("defaultGroup: there is no group \"{name}\"")));
        Ok(Check {
            ok: warnings.is_empty(),
            detail: count(self.groups.len(), "group"),
            fix: warnings
                .first()
                .map(|_| format!("Correct {}.", Project::path(&app.home).display())),
            warnings,
            ..Check::default()
        })
    }
}

fn optional_file(path: PathBuf) -> Check {
    let detail = if path.exists() { "present" } else { "absent, which is fine" };
    Check { ok: true, path: Some(path), detail: detail.to_owned(), ..Check::default() }
}

fn env_file(app: &App) -> Result<Check> {
    app.keys.check_files(&app.home).map(|()| optional_file(app.keys.global_file().to_owned()))
}

/// Few users have a key for every schema, so a missing one is no fault.
fn env_params(app: &App) -> Result<Check> {
    let keys = needed_keys(app, &app.schema_facts()?);
    let missing: Vec<_> = keys.iter().filter(|key| !key.set).collect();
    Ok(Check {
        ok: true,
        detail: format!("{} of {} set", keys.len() - missing.len(), count(keys.len(), "key")),
        fix: missing.first().map(|_| "To get the others: flowmcp env acquire".to_owned()),
        warnings: missing
            .iter()
            .map(|key| format!("Missing \"{}\" (needed by: {})", key.name, key.needed_by()))
            .collect(),
        ..Check::default()
    })
}
