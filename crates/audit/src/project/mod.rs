//! An orchestrator root, and the projects that are registered in it.

mod backend;
mod config;
mod create;
mod launch;
mod root;
mod scoring;
mod settings;

use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result, files, nearest};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

pub(crate) use self::backend::{Backend, Role};
pub(crate) use self::config::{Config, Safety, WritePolicy};
pub use self::create::{Created, NewProject};
pub(crate) use self::launch::Launch;
pub use self::root::Root;
pub(crate) use self::root::real_path;
pub(crate) use self::scoring::Scoring;
use crate::contract::Location;
use crate::json;

const VERSION: u32 = 1;
const HOW_TO_CREATE: &str = "Create one with: flowmcp project init WORKSPACE";

/// `.artifacts/projects.json`.
#[derive(Deserialize)]
struct Registry {
    version: Option<u32>,
    projects: Vec<Entry>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: String,
    #[serde(default)]
    name: String,
    config_path: PathBuf,
}

pub struct Project {
    /// `None` for a config that was named by its path.
    pub id: Option<String>,
    pub name: String,
    pub root: PathBuf,
    pub config_path: PathBuf,
    pub workspace: PathBuf,
    pub runs_root: PathBuf,
    pub(crate) config: Config,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub orchestrator_root: PathBuf,
    /// One whose config is broken has an `error`.
    pub projects: Vec<Json>,
}

fn check_version(path: &Path, version: Option<u32>) -> Result<()> {
    version.filter(|version| *version > VERSION).map_or(Ok(()), |version| {
        let message = format!("{} has version {version}, which is newer", path.display());
        Err(Error::new(Code::Project, message).fix("Update flowmcp."))
    })
}

fn plain_id(id: &str) -> String {
    id.trim().to_lowercase()
}

impl Root {
    pub(crate) fn registry_path(&self) -> PathBuf {
        self.path.join(".artifacts/projects.json")
    }

    /// Where the runs without a project go.
    pub(crate) fn loose_runs(&self) -> Result<PathBuf> {
        self.confine("the runs folder", Path::new(".artifacts/runs/audited-flow"))
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        let path = self.registry_path();
        let Some(Registry { version, projects }) = json::read(&path)? else {
            return Ok(Vec::new());
        };
        check_version(&path, version)?;
        Ok(projects.into_iter().map(|entry| Entry { id: plain_id(&entry.id), ..entry }).collect())
    }

    fn open_entry(&self, entry: &Entry) -> Result<Project> {
        let project = self.load(&entry.config_path)?;
        let name = if entry.name.is_empty() { project.name } else { entry.name.clone() };
        Ok(Project { id: Some(entry.id.clone()), name, ..project })
    }

    fn load(&self, config_path: &Path) -> Result<Project> {
        let config_path = self.inside("configPath", config_path)?;
        let config = Config::read(&config_path)?;
        Ok(Project {
            id: None,
            name: config.project_name.clone(),
            root: self.path.clone(),
            workspace: real_path(&self.path.join(&config.workspace_root))?,
            runs_root: real_path(&self.path.join(&config.paths.runs_dir))?,
            config_path,
            config,
        })
    }

    /// A config that a client found for itself opens no more folders to it.
    fn admit(&self, project: Project) -> Result<Project> {
        self.confine("workspaceRoot", &project.workspace)?;
        self.confine("paths.runsDir", &project.runs_root)?;
        Ok(project)
    }

    pub fn projects(&self) -> Result<Listed> {
        let summary = |entry: &Entry| match self.open_entry(entry) {
            Ok(project) => project.summary(),
            Err(error) => {
                let config_path = self.path.join(&entry.config_path);
                json!({"id": entry.id, "name": entry.name, "configPath": config_path, "error": error.message})
            }
        };
        let projects = self.entries()?.iter().map(summary).collect();
        Ok(Listed { orchestrator_root: self.path.clone(), projects })
    }

    /// The one that is named, else the active one, else the first.
    pub fn project(&self, id: Option<&str>) -> Result<Project> {
        self.project_if_any(id)?.ok_or_else(|| {
            let message = format!("{} has no projects", self.path.display());
            Error::new(Code::Project, message).fix(HOW_TO_CREATE)
        })
    }

    pub fn project_if_any(&self, id: Option<&str>) -> Result<Option<Project>> {
        let entries = self.entries()?;
        let find = |id: &str| entries.iter().find(|entry| entry.id == plain_id(id));
        let entry = match id {
            Some(id) => Some(find(id).ok_or_else(|| unknown(id, &entries))?),
            None => self.active_id()?.as_deref().and_then(find).or(entries.first()),
        };
        entry.map(|entry| self.admit(self.open_entry(entry)?)).transpose()
    }

    /// The project that is named, if one is, and the folder of its runs.
    pub(crate) fn locate(&self, location: &Location) -> Result<(Option<Project>, PathBuf)> {
        let project = match (&location.project_id, &location.config_path) {
            (Some(_), Some(_)) => {
                let message = "Give projectId or configPath, not both";
                return Err(Error::new(Code::InvalidArguments, message));
            }
            (Some(id), None) => Some(self.project(Some(id))?),
            // What a command printed is in the run folders, under other endings.
            (None, Some(path)) if !files::has_extension(path, &["json"]) => {
                let message = format!("configPath {} is not a .json file", path.display());
                return Err(Error::new(Code::Project, message));
            }
            (None, Some(path)) => Some(self.admit(self.load(path)?)?),
            (None, None) => None,
        };
        let runs_root = match (&location.runs_root, &project) {
            (Some(path), _) => self.confine("runsRoot", path)?,
            (None, Some(project)) => project.runs_root.clone(),
            (None, None) => self.loose_runs()?,
        };
        Ok((project, runs_root))
    }
}

fn unknown(id: &str, entries: &[Entry]) -> Error {
    let ids: Vec<_> = entries.iter().map(|entry| entry.id.as_str()).collect();
    let fix = match nearest(id, ids.iter().copied()) {
        Some(near) => format!("Did you mean \"{near}\"?"),
        None if ids.is_empty() => HOW_TO_CREATE.to_owned(),
        None => format!("The projects are: {}", ids.join(", ")),
    };
    Error::new(Code::Project, format!("There is no project \"{id}\"")).fix(fix)
}

impl Project {
    fn default_provider(&self) -> Option<&str> {
        self.config.agents.get(&Role::Planner).map(|agent| agent.backend.as_str())
    }

    fn summary(&self) -> Json {
        json!({
            "id": self.id,
            "name": self.name,
            "configPath": self.config_path,
            "workspaceRoot": self.workspace,
            "runsRoot": self.runs_root,
            "defaultProvider": self.default_provider(),
        })
    }

    pub fn detail(&self) -> Json {
        let (mut detail, paths) = (self.summary(), &self.config.paths);
        detail["orchestratorRoot"] = json!(self.root);
        detail["stagesRoot"] = json!(self.root.join(&paths.stages_dir));
        detail["promptsRoot"] = json!(self.root.join(&paths.prompts_dir));
        detail["providers"] = self.config.execution_backends.keys().cloned().collect();
        detail
    }

    pub fn providers(&self) -> Json {
        let provider = |(id, backend): (&String, &Backend)| {
            let users = self.config.agents.iter().filter(|(_, agent)| agent.backend == *id);
            json!({
                "id": id,
                "type": backend.kind,
                "command": backend.program(),
                "usedByRoles": Vec::from_iter(users.map(|(role, _)| role)),
                "supportsReadOnly": true,
                "supportsWrites": true,
                "supportsProbe": false,
            })
        };
        let providers: Vec<_> = self.config.execution_backends.iter().map(provider).collect();
        json!({"defaultProvider": self.default_provider(), "providers": providers})
    }

    pub fn policy(&self) -> Json {
        let Config { safety, write_safety, commands, .. } = &self.config;
        json!({
            "requireGitRepo": safety.require_git_repo,
            "requireCleanStart": safety.require_clean_start,
            "manualCommitOnly": safety.manual_commit,
            "forbidAutoCommit": safety.forbid_auto_commit,
            "forbidAutoPush": safety.forbid_auto_push,
            "writeSafetyEnabled": write_safety.enabled,
            "requireCleanWorkingTree": write_safety.require_clean_working_tree,
            "requireExplicitAllowWrites": write_safety.require_explicit_allow_writes,
            "requireReviewAfterWrites": write_safety.require_review_after_writes,
            "allowedBranches": write_safety.allowed_branches,
            "blockedPaths": write_safety.blocked_paths,
            "checkCount": commands.checks.len(),
        })
    }
}
