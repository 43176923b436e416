//! What carries out a stage for a role: a command line, of which coding agents are presets, or a flow.

use std::collections::BTreeMap;
use std::fmt;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Project;
use super::launch::{Launch, locate};
use crate::contract::{Kind, Stage, write_name};

const AGENT_SECONDS: u32 = 1800;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Planner,
    Builder,
    Reviewer,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    pub backend: String,
    #[serde(default)]
    model: String,
    #[serde(default)]
    reasoning_effort: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Backend {
    #[serde(rename = "type")]
    pub kind: Type,
    command: Option<String>,
    /// Each replaces the preset's.
    args: Option<Vec<Words>>,
    read_only_args: Option<Vec<Words>>,
    write_args: Option<Vec<Words>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    #[serde(default)]
    keys: Vec<String>,
    timeout_seconds: Option<NonZeroU32>,
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Type {
    CodexCli,
    OpencodeCli,
    ClaudeCli,
    Command,
    Flow,
}

/// Arguments that are left out together if a placeholder in them has no value.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "an argument, or a list of arguments")]
enum Words {
    One(String),
    Several(Vec<String>),
}

/// Commas part the groups of `Words`. Each of these programs reads its prompt from standard input.
#[derive(Default)]
struct Preset {
    command: &'static str,
    args: &'static str,
    read_only: &'static str,
    write: &'static str,
}

impl Type {
    fn preset(self) -> Preset {
        match self {
            Self::CodexCli => Preset {
                command: "codex",
                args: "exec, -m {model}, -c model_reasoning_effort=\"{effort}\", -C {workspace}, \
                       -o {answerFile}",
                read_only: "-s read-only",
                write: "-s workspace-write",
            },
            Self::OpencodeCli => Preset {
                command: "opencode",
                args: "run, --model {model}, --variant {effort}, --dir {workspace}",
                read_only: "--agent plan",
                write: "--agent build",
            },
            Self::ClaudeCli => Preset {
                command: "claude",
                args: "--print, --model {model}, --effort {effort}",
                read_only: "--permission-mode dontAsk, --tools Read,Grep,Glob",
                write: "--permission-mode acceptEdits",
            },
            Self::Command | Self::Flow => Preset::default(),
        }
    }
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Planner, Self::Builder, Self::Reviewer];

    fn of(kind: Kind) -> Self {
        match kind {
            Kind::Build | Kind::Fix => Self::Builder,
            _ if kind.is_gate() => Self::Reviewer,
            _ => Self::Planner,
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_name(self, f)
    }
}

impl Backend {
    pub fn program(&self) -> &str {
        self.command.as_deref().unwrap_or(self.kind.preset().command)
    }

    pub fn problem(&self) -> Option<&'static str> {
        match (self.kind, &self.file) {
            (Type::Flow, None) => Some("needs a file"),
            (Type::Flow, Some(_)) => None,
            (_, Some(_)) => Some("has a file, which only a flow has"),
            _ => self.program().trim().is_empty().then_some("needs a command"),
        }
    }

    fn words(&self, may_write: bool) -> impl Iterator<Item = Vec<String>> {
        let preset = self.kind.preset();
        let (own, usual) = match may_write {
            true => (&self.write_args, preset.write),
            false => (&self.read_only_args, preset.read_only),
        };
        let choose = |own: &Option<Vec<Words>>, usual: &str| {
            let group = |group| Words::Several(super::config::words(group));
            own.clone().unwrap_or_else(|| usual.split(", ").map(group).collect())
        };
        let groups = choose(&self.args, preset.args).into_iter().chain(choose(own, usual));
        groups.map(|group| match group {
            Words::One(word) => vec![word],
            Words::Several(words) => words,
        })
    }
}

impl Project {
    /// The backend that a stage names, itself or through a role, and the role's settings for it.
    pub(crate) fn backend(&self, stage: &Stage) -> Option<(&Backend, Option<&Agent>)> {
        let (backends, agents) = (&self.config.execution_backends, &self.config.agents);
        if let Some(backend) = backends.get(&stage.executor) {
            let agent = agents.get(&Role::of(stage.kind));
            return Some((backend, agent.filter(|agent| agent.backend == stage.executor)));
        }
        let (_, agent) = agents.iter().find(|(role, _)| role.to_string() == stage.executor)?;
        Some((backends.get(&agent.backend)?, Some(agent)))
    }

    /// The command for a stage, and its model. Only `{answerFile}` is left to fill.
    pub(crate) fn agent(&self, stage: &Stage, workspace: &Path) -> Option<(Launch, String)> {
        let (backend, agent) = self.backend(stage)?;
        let model = stage.model.clone().or(agent.map(|it| it.model.clone())).unwrap_or_default();
        let values = [
            ("{model}", model.clone()),
            ("{effort}", agent.map(|it| it.reasoning_effort.clone()).unwrap_or_default()),
            ("{workspace}", workspace.display().to_string()),
            ("{kind}", stage.kind.to_string()),
        ];
        let fill_all = |group: Vec<String>| -> Option<Vec<_>> {
            group.iter().map(|word| fill(word, &values)).collect()
        };
        let groups = backend.words(stage.kind.may_write());
        let mut args: Vec<_> = groups.filter_map(fill_all).flatten().collect();
        if backend.kind == Type::CodexCli && !self.config.safety.require_git_repo {
            args.push("--skip-git-repo-check".to_owned());
        }
        let launch = Launch {
            name: stage.executor.clone(),
            command: locate(backend.program(), &self.root),
            args,
            cwd: workspace.to_owned(),
            env: backend.env.clone(),
            keys: backend.keys.clone(),
            timeout_seconds: backend.timeout_seconds.map_or(AGENT_SECONDS, NonZeroU32::get),
        };
        Some((launch, model))
    }
}

/// In one pass, so that a value is never read for placeholders. `None` if a value is empty.
fn fill(word: &str, values: &[(&str, String)]) -> Option<String> {
    let piece = |piece: &str| {
        let found =
            values.iter().find_map(|(name, value)| Some((piece.strip_suffix(name)?, value)));
        match found {
            Some((before, value)) => (!value.is_empty()).then(|| format!("{before}{value}")),
            None => Some(piece.to_owned()),
        }
    };
    word.split_inclusive('}').map(piece).collect()
}
