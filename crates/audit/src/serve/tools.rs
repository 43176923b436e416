//! The fourteen tools, as clients see them.

use flowmcp_tool::{Annotations, Kind, Parameter, Supply, ToolSpec};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::gateway;
use crate::contract::{self, DRY_EXECUTOR};
use crate::run::STATUSES;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    ExecuteAuditedFlow,
    GetAuditedFlowRun,
    GetAuditedFlowEvents,
    ExportAuditedFlowAudit,
    ListProjects,
    GetSettings,
    GetProject,
    ListRuns,
    GetRunDetail,
    GetProviderInventory,
    GetPolicySnapshot,
    GetWriteSafetyStatus,
    PreviewCliCommand,
    ExecuteCliCommand,
}

const TOOLS: [(Tool, &str); 14] = [
    (
        Tool::ExecuteAuditedFlow,
        "Runs stages (plan, build, check, fix, review, approval, report) on a workspace, and records \
         all they do. It is a dry run unless dryRun is false. It returns when the run has ended or \
         waits for a person, who alone can approve. Nothing is committed or pushed.",
    ),
    (Tool::GetAuditedFlowRun, "Gives an audited run's result and contract."),
    (Tool::GetAuditedFlowEvents, "Gives an audited run's events, oldest first."),
    (
        Tool::ExportAuditedFlowAudit,
        "Gives an audited run's result, contract and events. It writes no file.",
    ),
    (Tool::ListProjects, "Lists the projects. One whose config is broken has an error."),
    (Tool::GetSettings, "Gives the saved settings, among them the active project."),
    (Tool::GetProject, "Gives a project's folders and providers."),
    (Tool::ListRuns, "Lists a project's runs, and those without a project, newest first."),
    (Tool::GetRunDetail, "Gives a run's stages, files, review findings and readiness."),
    (Tool::GetProviderInventory, "Lists a project's executors, and the roles that use them."),
    (Tool::GetPolicySnapshot, "Gives a project's rules about git, branches and blocked paths."),
    (
        Tool::GetWriteSafetyStatus,
        "Says whether a stage may write in a project's workspace now, and why not.",
    ),
    (
        Tool::PreviewCliCommand,
        "Shows a command's command line, risk and effects, without running it.",
    ),
    (
        Tool::ExecuteCliCommand,
        "Runs the command that preview_cli_command shows. A failure is ok: false.",
    ),
];

pub(super) fn optional(name: &str, kind: Kind, description: &str) -> Parameter {
    let (name, description) = (name.to_owned(), description.to_owned());
    Parameter { name, kind, description, supply: Supply::Optional, ..Parameter::default() }
}

fn text(name: &str, description: &str) -> Parameter {
    optional(name, Kind::String, description)
}

fn required(parameter: Parameter) -> Parameter {
    Parameter { supply: Supply::Required, ..parameter }
}

fn or(default: impl Into<Json>, parameter: Parameter) -> Parameter {
    Parameter { supply: Supply::Default(default.into()), ..parameter }
}

/// The first is the default.
fn choice(name: &str, values: &[&str], description: &str) -> Parameter {
    let all = values.iter().map(|value| (*value).to_owned()).collect();
    or(values[0], Parameter { values: all, ..optional(name, Kind::Enum, description) })
}

impl Tool {
    pub fn all() -> impl Iterator<Item = Self> {
        TOOLS.into_iter().map(|(tool, _)| tool)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|tool| json!(tool) == name)
    }

    pub fn name(self) -> String {
        json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn spec(self) -> ToolSpec {
        let reads = !matches!(self, Self::ExecuteAuditedFlow | Self::ExecuteCliCommand);
        let annotations = Annotations {
            read_only_hint: reads,
            destructive_hint: self == Self::ExecuteAuditedFlow,
            idempotent_hint: reads,
            open_world_hint: Some(self == Self::ExecuteAuditedFlow),
        };
        let (description, parameters) = (TOOLS[self as usize].1.to_owned(), self.parameters());
        let spec = ToolSpec {
            route: self.name(),
            description,
            parameters,
            annotations,
            ..ToolSpec::default()
        };
        let mut schema = spec.input_schema();
        for (name, property) in schema["properties"].as_object_mut().into_iter().flatten() {
            match name.as_str() {
                "stages" => property["items"] = stage_schema(),
                "request" => *property = gateway::request_schema(),
                "limit" => property["type"] = "integer".into(),
                _ if property["type"] == "array" => property["items"] = json!({"type": "string"}),
                _ => {}
            }
        }
        ToolSpec { raw_input_schema: Some(schema), ..spec }
    }

    pub(crate) fn parameters(self) -> Vec<Parameter> {
        let project = || text("projectId", "By default the active project, else the first");
        let run = || required(text("runId", "The run's whole id"));
        let limit =
            |about| Parameter { min: Some(1.into()), ..optional("limit", Kind::Number, about) };
        let request = || required(optional("request", Kind::Object, ""));
        let located = |own: Vec<Parameter>| {
            let location = vec![
                text("projectId", "The run's project; there is no default"),
                text("configPath", "A project's config file, in place of projectId"),
                text("runsRoot", "The folder of run folders, if not the project's"),
            ];
            [own, location].concat()
        };
        let mut parameters = match self {
            Self::ExecuteAuditedFlow => located(contract_parameters()),
            Self::GetAuditedFlowRun | Self::ExportAuditedFlowAudit => located(vec![run()]),
            Self::GetAuditedFlowEvents => located(vec![run(), limit("Only the last so many")]),
            Self::ListProjects | Self::GetSettings => Vec::new(),
            Self::GetProject => vec![required(text("projectId", "The project's id"))],
            Self::ListRuns => {
                let status = choice("status", &STATUSES, "blocked is whatever needs a person");
                vec![project(), status, limit("Only the newest so many")]
            }
            Self::GetRunDetail => vec![run(), project()],
            Self::GetProviderInventory | Self::GetPolicySnapshot | Self::GetWriteSafetyStatus => {
                vec![project()]
            }
            Self::PreviewCliCommand | Self::ExecuteCliCommand => {
                let about = "Needed where the preview says requiresConfirmation";
                vec![request(), project(), optional("confirm", Kind::Boolean, about)]
            }
        };
        parameters.push(text("orchestratorRoot", "The server's root, or a folder in it"));
        parameters
    }
}

fn contract_parameters() -> Vec<Parameter> {
    let list = |name, about| optional(name, Kind::Array, about);
    vec![
        required(text("goal", "What the run should achieve")),
        required(text("workspace", "The folder to work in; a relative one starts at the root")),
        or("feature-standard", text("flow", "A name, which becomes part of the run's id")),
        or(true, optional("dryRun", Kind::Boolean, "Record the stages, and execute nothing")),
        choice("auditMode", &["required", "best-effort"], "Whether the run's folder must be whole"),
        list("requiredChecks", "The checks to run, which must pass after the last write"),
        list("stages", "By default plan, build, check, review and final-review, which do nothing"),
        optional("allowWrites", Kind::Boolean, "Lets build and fix stages change the workspace"),
        list("allowedPaths", "If given, only these may change"),
        list("forbiddenPaths", "These must not change"),
    ]
}

fn stage_schema() -> Json {
    let executors = "shell-check, a role (planner, builder, reviewer), or a provider's id";
    let conditions = "Each is stage:<id>:<status>, and all must hold";
    json!({
        "type": "object",
        "properties": {
            "id": {"type": "string"},
            "kind": {"type": "string", "enum": contract::Kind::ALL},
            "executor": {"type": "string", "default": DRY_EXECUTOR, "description": executors},
            "model": {"type": "string"},
            "required": {"type": "boolean", "default": true},
            "onlyIf": {"type": "array", "items": {"type": "string"}, "description": conditions},
        },
        "required": ["id", "kind"],
        "additionalProperties": false,
    })
}
