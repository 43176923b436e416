//! A project's config file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flowmcp_tool::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use super::backend::{Agent, Backend, Role};
use super::launch::Check;
use super::{Scoring, check_version};
use crate::json;

const MOST_FIX_LOOPS: u32 = 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    version: u32,
    pub project_name: String,
    pub workspace_root: PathBuf,
    pub paths: Paths,
    #[serde(default)]
    pub pipeline: Pipeline,
    #[serde(default)]
    pub execution_backends: BTreeMap<String, Backend>,
    #[serde(default)]
    pub agents: BTreeMap<Role, Agent>,
    #[serde(default)]
    pub commands: Commands,
    #[serde(default)]
    pub safety: Safety,
    #[serde(default)]
    pub write_safety: WritePolicy,
    #[serde(default)]
    pub change_report: Scoring,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paths {
    #[serde(default)]
    pub stages_dir: PathBuf,
    #[serde(default)]
    pub prompts_dir: PathBuf,
    pub runs_dir: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pipeline {
    pub max_fix_loops: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Commands {
    pub checks: Vec<Check>,
}

/// An unknown field is refused here, since a misspelt one would loosen a guard in silence.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Safety {
    pub require_git_repo: bool,
    pub require_clean_start: bool,
    pub manual_commit: bool,
    pub forbid_auto_commit: bool,
    pub forbid_auto_push: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct WritePolicy {
    pub enabled: bool,
    pub allowed_branches: Vec<String>,
    pub blocked_paths: Vec<String>,
    pub require_clean_working_tree: bool,
    pub require_explicit_allow_writes: bool,
    pub capture_diff_before_after: bool,
    pub require_review_after_writes: bool,
    auto_commit: bool,
    auto_push: bool,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self { max_fix_loops: 2 }
    }
}

impl Default for Safety {
    fn default() -> Self {
        Self {
            require_git_repo: true,
            require_clean_start: true,
            manual_commit: true,
            forbid_auto_commit: true,
            forbid_auto_push: true,
        }
    }
}

impl Default for WritePolicy {
    fn default() -> Self {
        Self {
            enabled: false,
            allowed_branches: words("feature/* bugfix/* chore/*"),
            blocked_paths: words(
                ".git/ .env .env.* *.p12 *.mobileprovision fastlane/ DistributionKit/",
            ),
            require_clean_working_tree: true,
            require_explicit_allow_writes: true,
            capture_diff_before_after: true,
            require_review_after_writes: true,
            auto_commit: false,
            auto_push: false,
        }
    }
}

pub fn words(list: &str) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let missing = || Error::new(Code::Project, format!("There is no file {}", path.display()));
        let config: Self = json::read(path)?.ok_or_else(missing)?;
        check_version(path, Some(config.version))?;
        config.checked().map_err(|error| error.within(path.display()))
    }

    pub fn checked(self) -> Result<Self> {
        let (safety, writes) = (&self.safety, &self.write_safety);
        let rules = [
            (safety.manual_commit, "safety.manualCommit must be true"),
            (safety.forbid_auto_commit, "safety.forbidAutoCommit must be true"),
            (safety.forbid_auto_push, "safety.forbidAutoPush must be true"),
            (!writes.auto_commit, "writeSafety.autoCommit must be false"),
            (!writes.auto_push, "writeSafety.autoPush must be false"),
            (!self.workspace_root.as_os_str().is_empty(), "workspaceRoot is blank"),
        ];
        let broken = rules.into_iter().filter(|(holds, _)| !holds);
        let mut problems: Vec<_> = broken.map(|(_, rule)| rule.to_owned()).collect();
        if self.pipeline.max_fix_loops > MOST_FIX_LOOPS {
            problems.push(format!("pipeline.maxFixLoops may be at most {MOST_FIX_LOOPS}"));
        }
        for (role, Agent { backend, .. }) in &self.agents {
            if !self.execution_backends.contains_key(backend) {
                problems.push(format!("agents.{role}: executionBackends has no \"{backend}\""));
            }
        }
        for (id, backend) in &self.execution_backends {
            problems.extend(backend.problem().map(|why| format!("executionBackends.{id} {why}")));
        }
        for (at, check) in self.commands.checks.iter().enumerate() {
            let is_twin = self.commands.checks[..at].iter().any(|other| other.name == check.name);
            let problem = check.problem().or(is_twin.then(|| "is there twice".to_owned()));
            problems.extend(problem.map(|why| format!("the check \"{}\" {why}", check.name)));
        }
        if problems.is_empty() { Ok(self) } else { Err(Error::several(Code::Project, problems)) }
    }
}
