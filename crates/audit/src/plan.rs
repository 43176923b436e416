//! A contract with all that its config adds. A run pins it, and so resumes on the same terms.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flowmcp_flow::ir::Action;
use flowmcp_tool::{Code, Error, Result, files, nearest};
use serde::{Deserialize, Serialize};

use crate::contract::{CHECK_EXECUTOR, Contract, DRY_EXECUTOR, Kind, Request, Stage};
use crate::project::{Launch, Project, Root, Safety, Scoring, WritePolicy, real_path};
use crate::workspace::Patterns;
use crate::{Compile, FILE_ENDING};

const FLOW_PREFIX: &str = "flow:";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub contract: Contract,
    pub dry_run: bool,
    pub root: PathBuf,
    pub runs_root: PathBuf,
    /// The project's config and the registry, if there is a project.
    pub configs: Vec<PathBuf>,
    /// One for each stage.
    pub executors: Vec<Executor>,
    /// The project's own instructions, by the kind of stage.
    pub prompts: BTreeMap<String, String>,
    pub max_fix_loops: u32,
    pub safety: Safety,
    pub writes: WritePolicy,
    pub scoring: Scoring,
}

/// Its commands are masked; see `Launch::masked`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Executor {
    /// Does nothing, and says so.
    StandIn,
    Checks(Vec<Launch>),
    Agent {
        launch: Launch,
        model: String,
    },
    /// The program is JSON text, since it may nest deeper than a flow's value can.
    Flow {
        file: PathBuf,
        program: String,
    },
    Approval,
    Report,
}

impl Executor {
    /// Whether it starts something, which might change the workspace.
    pub fn works(&self) -> bool {
        matches!(self, Self::Checks(_)) || self.is_delegate()
    }

    pub fn is_delegate(&self) -> bool {
        matches!(self, Self::Agent { .. } | Self::Flow { .. })
    }
}

impl Plan {
    /// It writes nothing. A dry run does not look at its workspace, which may therefore be anywhere.
    pub fn new(root: &Root, request: &Request, compile: Compile) -> Result<Self> {
        let (mut contract, mut problems) = request.contract();
        let (project, runs_root) = root.locate(&request.location)?;
        contract.workspace = match request.dry_run {
            true => root.path.join(&contract.workspace).components().collect(),
            false => root.confine("workspace", &contract.workspace)?,
        };
        Patterns::allowing(&contract.allowed_paths)?;
        Patterns::forbidding(&contract.forbidden_paths)?;
        let project = project.as_ref();
        let mut executors = Vec::new();
        for stage in &contract.stages {
            match executor(stage, &contract, root, project, compile) {
                Ok(executor) => executors.push(executor),
                Err(error) => problems.push(format!("stage \"{}\": {error}", stage.id)),
            }
        }
        if runs_root.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            problems.push(format!("runsRoot {} is in git's own folder", runs_root.display()));
        }
        if !problems.is_empty() {
            return Err(Error::several(Code::Contract, problems));
        }
        let config = project.map(|project| &project.config);
        let configs = project.map(|it| vec![it.config_path.clone(), root.registry_path()]);
        let plan = Self {
            prompts: project.map(|it| prompts(root, it)).transpose()?.unwrap_or_default(),
            contract,
            dry_run: request.dry_run,
            root: root.path.clone(),
            runs_root,
            configs: configs.unwrap_or_default(),
            executors,
            max_fix_loops: config.map_or(0, |config| config.pipeline.max_fix_loops),
            safety: config.map(|config| config.safety.clone()).unwrap_or_default(),
            writes: config.map(|config| config.write_safety.clone()).unwrap_or_default(),
            scoring: config.map(|config| config.change_report.clone()).unwrap_or_default(),
        };
        if !plan.dry_run {
            plan.check_real(project)?;
        }
        Ok(plan)
    }

    fn check_real(&self, project: Option<&Project>) -> Result<()> {
        let refuse = |message: String, fix: &str| Err(Error::new(Code::Contract, message).fix(fix));
        let workspace = &self.contract.workspace;
        if !self.executors.iter().any(Executor::works) {
            return refuse(
                "dryRun is false, but no stage has a real executor".to_owned(),
                "Give a stage the executor shell-check, planner, builder or reviewer, or set dryRun to true.",
            );
        }
        if !workspace.is_dir() {
            let message = format!("The workspace {} does not exist", workspace.display());
            return refuse(message, "A relative workspace starts at the orchestrator root.");
        }
        if !self.may_write() {
            return Ok(());
        }
        // One project's policy must not open another's workspace.
        if project.is_none_or(|project| !workspace.starts_with(&project.workspace)) {
            let message = format!("{} is not in the project's workspaceRoot", workspace.display());
            return refuse(message, "A run that writes needs the projectId of its workspace.");
        }
        if self.writes.require_explicit_allow_writes && !self.contract.allow_writes {
            let message = "A stage may write to the workspace, but allowWrites is not true";
            return refuse(message.to_owned(), "Set allowWrites to true.");
        }
        Ok(())
    }

    pub fn stage(&self, at: usize) -> (&Stage, &Executor) {
        (&self.contract.stages[at], &self.executors[at])
    }

    pub fn writes_at(&self, at: usize) -> bool {
        let (stage, executor) = self.stage(at);
        !self.dry_run && stage.kind.may_write() && executor.works()
    }

    pub fn may_write(&self) -> bool {
        (0..self.executors.len()).any(|at| self.writes_at(at))
    }

    /// Whether a stage is left to an agent or a flow, whose changes only git can show.
    pub fn delegates(&self) -> bool {
        self.executors.iter().any(Executor::is_delegate)
    }

    pub fn model_at(&self, at: usize) -> Option<&str> {
        match self.stage(at) {
            (_, Executor::Agent { model, .. }) if !model.is_empty() => Some(model),
            (stage, _) => stage.model.as_deref(),
        }
    }

    pub fn mode(&self) -> &'static str {
        match (self.dry_run, self.may_write()) {
            (true, _) => "dry-run",
            (_, true) => "write-enabled",
            _ => "read-only",
        }
    }

    /// The checks that the contract requires and the config lacks.
    pub fn unknown_checks(&self, known: &[Launch]) -> Vec<&str> {
        let required = self.contract.required_checks.iter().map(String::as_str);
        required.filter(|name| known.iter().all(|check| check.name != *name)).collect()
    }
}

pub fn checks(project: &Project, contract: &Contract) -> Vec<Launch> {
    let wanted = &contract.required_checks;
    let checks = project.config.commands.checks.iter();
    let chosen = checks.filter(|check| wanted.is_empty() || wanted.contains(&check.name));
    chosen.map(|check| check.launch(&project.root, &contract.workspace)).collect()
}

fn executor(
    stage: &Stage,
    contract: &Contract,
    root: &Root,
    project: Option<&Project>,
    compile: Compile,
) -> Result<Executor> {
    let refuse = |message: &str| Err(Error::new(Code::Contract, message));
    match (stage.executor.as_str(), stage.kind, project) {
        (DRY_EXECUTOR, Kind::Approval, _) => Ok(Executor::Approval),
        (DRY_EXECUTOR, Kind::Report | Kind::Github, _) => Ok(Executor::Report),
        (DRY_EXECUTOR, ..) => Ok(Executor::StandIn),
        (CHECK_EXECUTOR, Kind::Check, Some(project)) => {
            Ok(Executor::Checks(checks(project, contract).iter().map(|it| it.masked().0).collect()))
        }
        (CHECK_EXECUTOR, Kind::Check, None) => refuse("shell-check needs projectId or configPath"),
        (CHECK_EXECUTOR, ..) => refuse("shell-check is only for check stages"),
        (_, Kind::Approval, _) => refuse("only a person approves, so it has no executor"),
        // Its word would count as that check's result; see `Record::checks`.
        (_, Kind::Check, Some(project))
            if project.config.commands.checks.iter().any(|check| check.name == stage.id) =>
        {
            refuse("its id is the name of a check in the config, which only shell-check runs")
        }
        (name, ..) if name.starts_with(FLOW_PREFIX) => match root.is_served() {
            true => refuse("a client can only use the flows in the project's executionBackends"),
            false => flow(&root.path.join(&name[FLOW_PREFIX.len()..]), compile),
        },
        (name, ..) => {
            let backend = project.and_then(|project| project.backend(stage));
            if let Some(file) = backend.and_then(|(backend, _)| backend.file.as_ref()) {
                return flow(&root.path.join(file), compile);
            }
            match project.and_then(|project| project.agent(stage, &contract.workspace)) {
                Some((launch, model)) => Ok(Executor::Agent { launch: launch.masked().0, model }),
                None => refuse(&unknown_executor(name, project)),
            }
        }
    }
}

fn unknown_executor(name: &str, project: Option<&Project>) -> String {
    let mut known = vec![DRY_EXECUTOR.to_owned(), CHECK_EXECUTOR.to_owned()];
    if let Some(Project { config, .. }) = project {
        known.extend(config.agents.keys().map(ToString::to_string));
        known.extend(config.execution_backends.keys().cloned());
    }
    let help = match nearest(name, known.iter().map(String::as_str)) {
        Some(near) => format!("did you mean \"{near}\"?"),
        None if project.is_none() => format!("without projectId there are {}", known.join(", ")),
        None => format!("there are {}", known.join(", ")),
    };
    format!("unknown executor \"{name}\" ({help})")
}

fn flow(file: &Path, compile: Compile) -> Result<Executor> {
    let refuse = |why: &str| Err(Error::new(Code::Contract, format!("{} {why}", file.display())));
    if file.to_string_lossy().to_lowercase().ends_with(FILE_ENDING) {
        return refuse("is a stage list, which cannot be an executor");
    }
    let program = compile(file)?;
    if program.actions().any(|action| *action == Action::Approval) {
        return refuse("waits for an approval; use an approval stage instead");
    }
    let program = serde_json::to_string(&program).expect("a program is JSON");
    Ok(Executor::Flow { file: real_path(file)?, program })
}

/// `KIND.md` in the project's folder of prompts.
fn prompts(root: &Root, project: &Project) -> Result<BTreeMap<String, String>> {
    let (folder, mut prompts) = (&project.config.paths.prompts_dir, BTreeMap::new());
    for kind in Kind::ALL.iter().filter(|_| !folder.as_os_str().is_empty()) {
        let file = root.confine("paths.promptsDir", &folder.join(format!("{kind}.md")))?;
        prompts.extend(files::read_optional(&file)?.map(|text| (kind.to_string(), text)));
    }
    Ok(prompts)
}
