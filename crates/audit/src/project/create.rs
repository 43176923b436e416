//! A new project: its config, a stage list to start from, and its place in the registry.

use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, files};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::config::Pipeline;
use super::{Config, Role, Root, Safety, VERSION, WritePolicy, plain_id, real_path};
use crate::contract::{CHECK_EXECUTOR, slug};
use crate::json;

/// A file that tells a workspace's tool, and the check that follows from it.
const USUAL_CHECKS: [(&str, &str); 5] = [
    ("Cargo.toml", "cargo test"),
    ("package.json", "npm test"),
    ("go.mod", "go test ./..."),
    ("pom.xml", "mvn test"),
    ("pyproject.toml", "pytest"),
];

pub struct NewProject {
    pub id: String,
    /// An absolute path.
    pub workspace: PathBuf,
    /// `codex`, `opencode` or `claude`.
    pub agent: String,
    pub model: Option<String>,
    /// Each is `NAME=COMMAND ARGUMENTS`.
    pub checks: Vec<String>,
    pub enable_writes: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Created {
    pub project_id: String,
    pub config_path: PathBuf,
    pub stages_file: PathBuf,
    pub checks: Vec<Json>,
    pub writes_enabled: bool,
}

impl Root {
    /// It replaces no file but the registry, whose other projects stay as they are.
    pub fn create(&self, new: &NewProject) -> Result<Created> {
        let (id, workspace) = (plain_id(&new.id), real_path(&new.workspace)?);
        let refuse = |message: String, fix: &str| Err(Error::new(Code::Project, message).fix(fix));
        if slug(&id) != id || id.is_empty() || id.starts_with('.') || id == "audited-flow" {
            let fix = "Use letters, digits, dashes and underscores.";
            return refuse(format!("\"{id}\" cannot be a project's id"), fix);
        }
        if !workspace.is_dir() {
            let fix = "Name the folder of the repository to work on.";
            return refuse(format!("There is no folder {}", workspace.display()), fix);
        }
        let checks = checks(&new.checks, &workspace)?;
        let config = config(new, &id, &workspace, &checks);
        json::take::<Config>(&config, Code::Project)?.checked()?;

        let artifacts = self.path.join(".artifacts");
        // A first try that failed has left only its lock.
        let is_first = artifacts
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .all(|entry| entry.file_name() == ".lock");
        let _lock = files::lock(&artifacts.join(".lock"))?;
        let folder = PathBuf::from(format!(".artifacts/projects/{id}"));
        let [config_path, stages_file] =
            ["config.json", "stages/feature.stages.json"].map(|file| folder.join(file));
        if self.entries()?.iter().any(|entry| entry.id == id) || self.path.join(&folder).exists() {
            return refuse(format!("There is a project \"{id}\""), "Choose another id with --id.");
        }
        let mut registry: Json = json::read(&self.registry_path())?
            .unwrap_or_else(|| json!({"version": VERSION, "projects": []}));
        if let Some(projects) = registry.get_mut("projects").and_then(Json::as_array_mut) {
            projects
                .push(json!({"id": id, "name": config["projectName"], "configPath": config_path}));
        }
        let [config_path, stages_file] = [config_path, stages_file].map(|it| self.path.join(it));
        if is_first {
            // The root may be the workspace, which must be clean before a write.
            files::rewrite(&artifacts.join(".gitignore"), b"*\n")?;
        }
        let stages = stages(&id, &workspace, &checks);
        let written =
            [(&config_path, config), (&stages_file, stages), (&self.registry_path(), registry)];
        for (path, content) in written {
            // Half a project would keep its id from being used again.
            files::rewrite(path, json::pretty(&content).as_bytes())
                .inspect_err(|_| drop(std::fs::remove_dir_all(self.path.join(&folder))))?;
        }
        let writes_enabled = new.enable_writes;
        Ok(Created { project_id: id, config_path, stages_file, checks, writes_enabled })
    }
}

fn checks(given: &[String], workspace: &Path) -> Result<Vec<Json>> {
    let usual = USUAL_CHECKS.iter().find(|(file, _)| workspace.join(file).is_file());
    let usual = usual.filter(|_| given.is_empty()).map(|(_, line)| format!("test={line}"));
    let check = |text: &String| {
        let (name, line) = text.split_once('=').unwrap_or_default();
        let words: Vec<_> = line.split_whitespace().collect();
        match words.split_first() {
            Some((command, args)) if !line.contains(['"', '\'', '|', '&', ';', '>']) => Ok(
                json!({"name": name.trim(), "command": command, "args": args, "cwd": "workspace"}),
            ),
            _ => Err(Error::new(Code::Usage, format!("\"{text}\" is not NAME=COMMAND ARGUMENTS"))
                .fix("No shell reads it, so it has no quotes or pipes; put those in a script.")),
        }
    };
    given.iter().chain(&usual).map(check).collect()
}

fn config(new: &NewProject, id: &str, workspace: &Path, checks: &[Json]) -> Json {
    let agent = json!({
        "backend": new.agent,
        "model": new.model.as_deref().unwrap_or_default(),
        "reasoningEffort": "",
    });
    let mut writes = WritePolicy::default();
    writes.enabled = new.enable_writes;
    json!({
        "version": VERSION,
        "projectName": workspace.file_name().and_then(|name| name.to_str()).unwrap_or(id),
        "workspaceRoot": workspace,
        "paths": {
            "stagesDir": format!(".artifacts/projects/{id}/stages"),
            "promptsDir": format!(".artifacts/projects/{id}/prompts"),
            "runsDir": format!(".artifacts/runs/{id}"),
        },
        "pipeline": Pipeline::default(),
        "executionBackends": {&new.agent: {"type": format!("{}-cli", new.agent)}},
        "agents": Json::from_iter(Role::ALL.map(|role| (role.to_string(), agent.clone()))),
        "commands": {"checks": checks},
        "safety": Safety::default(),
        "writeSafety": writes,
    })
}

fn stages(id: &str, workspace: &Path, checks: &[Json]) -> Json {
    let stage = |kind, executor| json!({"id": kind, "kind": kind, "executor": executor});
    json!({
        "goal": "Say here what should change",
        "workspace": workspace,
        "projectId": id,
        "dryRun": true,
        "allowWrites": true,
        "requiredChecks": Vec::from_iter(checks.iter().map(|check| &check["name"])),
        "stages": [
            stage("plan", "planner"),
            stage("build", "builder"),
            stage("check", CHECK_EXECUTOR),
            stage("fix", "builder"),
            stage("review", "reviewer"),
            {"id": "approval", "kind": "approval"},
            {"id": "report", "kind": "report"},
        ],
    })
}
