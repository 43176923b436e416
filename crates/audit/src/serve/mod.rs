//! The tools that `serve --orchestrator-root` adds. None of them can approve a run.

mod commands;
mod gateway;
mod tools;

use std::path::Path;
use std::sync::Arc;

use flowmcp_runs::{Drive, Journal, NewRun, Terms};
use flowmcp_tool::{Arguments, Code, Result, check_arguments};
use serde_json::{Value as Json, json};

use self::gateway::Planned;
pub use self::tools::Tool;
use crate::contract::Request;
use crate::plan::Plan;
use crate::project::{Project, Root};
use crate::run::{self, History, Record};
use crate::{Host, json};

/// One call to one of the tools.
pub struct Call<'a> {
    pub root: &'a Root,
    pub host: &'a dyn Host,
    pub journal: &'a Journal,
    /// For a run that the call starts.
    pub terms: Terms,
    pub drive: Drive,
}

impl Call<'_> {
    /// It blocks on the disk, so it needs a thread of its own.
    pub async fn answer(self, tool: Tool, given: &Arguments) -> Result<Json> {
        let input = Json::Object(check_arguments(&tool.parameters(), given)?);
        let text = |name: &str| input[name].as_str();
        let root = &self.root.nested(Path::new(text("orchestratorRoot").unwrap_or_default()))?;
        let (id, run_id) = (text("projectId"), text("runId").unwrap_or_default());
        let limit = input["limit"].as_f64().map(|limit| limit as usize);
        let record = || -> Result<Record> {
            let (_, runs_root) = root.locate(&json::take(&input, Code::InvalidArguments)?)?;
            History::under(self.journal.clone(), &runs_root).record(run_id)
        };
        Ok(match tool {
            Tool::ExecuteAuditedFlow => self.execute(root, &Request::read(given)?).await?,
            Tool::GetAuditedFlowRun => record()?.overview(),
            Tool::GetAuditedFlowEvents => record()?.log(limit.unwrap_or(usize::MAX)),
            Tool::ExportAuditedFlowAudit => {
                let record = record()?;
                let mut export = record.overview();
                json::extend(&mut export, record.log(usize::MAX));
                export
            }
            Tool::ListProjects => json!(root.projects()?),
            Tool::GetSettings => {
                json!({"orchestratorRoot": root.path, "settings": root.settings()?})
            }
            Tool::GetProject => {
                json!({"orchestratorRoot": root.path, "project": root.project(id)?.detail()})
            }
            Tool::ListRuns | Tool::GetRunDetail => {
                let project = root.project_if_any(id)?;
                let history = History::of(self.journal.clone(), root, project.as_ref())?;
                match text("status") {
                    Some(status) => {
                        about(project.as_ref(), "runs", history.list(status, limit)?.into())
                    }
                    None => about(project.as_ref(), "run", history.detail(run_id)?),
                }
            }
            Tool::GetProviderInventory => {
                let project = root.project(id)?;
                about(Some(&project), "providerInventory", project.providers())
            }
            Tool::GetPolicySnapshot => {
                let project = root.project(id)?;
                about(Some(&project), "policy", project.policy())
            }
            Tool::GetWriteSafetyStatus => {
                let project = root.project(id)?;
                about(Some(&project), "writeSafetyStatus", project.write_safety().await?.status())
            }
            Tool::PreviewCliCommand | Tool::ExecuteCliCommand => {
                let project = root.project_if_any(id)?;
                let history = History::of(self.journal.clone(), root, project.as_ref())?;
                let planned = Planned::new(&input["request"], root, project.as_ref())?;
                if tool == Tool::PreviewCliCommand {
                    return Ok(about(project.as_ref(), "preview", planned.preview()));
                }
                let result = planned.execute(&history, input["confirm"] == true).await?;
                about(project.as_ref(), "result", result)
            }
        })
    }

    async fn execute(&self, root: &Root, request: &Request) -> Result<Json> {
        let plan = Plan::new(root, request, &|file| self.host.compile(file))?;
        let program = Arc::new(plan.lower(&Tool::ExecuteAuditedFlow.name(), "")?);
        let new = NewRun { program, terms: self.terms.clone(), ..NewRun::default() };
        let standing = self.host.drive(run::create(self.journal, new)?, self.drive.clone()).await?;
        let record =
            History::under(self.journal.clone(), &plan.runs_root).record(&standing.run_id)?;
        let mut result = record.result(record.status);
        json::extend(&mut result, json!({"contract": plan.contract, "head": standing.head}));
        Ok(result)
    }
}

fn about(project: Option<&Project>, name: &str, value: Json) -> Json {
    let mut answer = json!({"projectId": project.map(|project| &project.id)});
    answer[name] = value;
    answer
}
