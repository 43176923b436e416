//! Agents: from their files to `ir::Agent`, and from that to the loop that runs one.

mod document;
mod prompt;
mod schema;
mod tools;
mod turns;

use std::path::{Path, PathBuf};

use flowmcp_tool::{Arguments, Code, Error, Result, nearest};
use serde::Deserialize;

use self::document::Document;
pub use self::schema::json_schema;
pub use self::turns::function;
use crate::ir::Agent;
use crate::{Diagnostic, Severity, Surroundings, Target};

/// The rule ids, which `docs/agents.md` explains.
mod rules {
    pub const SYNTAX: &str = "AGN001";
    pub const FIELD: &str = "AGN002";
    pub const IGNORED: &str = "AGN003";
    pub const MARKER: &str = "AGN004";
    pub const GLOBAL: &str = "AGN005";
    pub const UNKNOWN_TOOL: &str = "AGN006";
    pub const TOOL_NAME: &str = "AGN007";
    pub const NO_BODY: &str = "AGN008";
    pub const GET_ARGUMENT: &str = "AGN009";
    pub const NOT_AUTONOMOUS: &str = "AGN010";
}

const FIELDS: &[&str] = &[
    "id",
    "name",
    "description",
    "model",
    "instances",
    "instructions",
    "instruction_code",
    "temperature",
    "maxTokens",
    "reasoningEffort",
    "responseTimeout",
    "functions",
    "autonomous",
    "maxIterations",
];
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];
const RESPONSE_TIMEOUT: u64 = 120_000;
const ITERATIONS: u32 = 25;
const MOST_ITERATIONS: u32 = 10_000;

/// Where agent files and tool files are.
#[derive(Debug, Clone, Default)]
pub struct Folders {
    pub agents: PathBuf,
    pub tools: PathBuf,
}

impl Folders {
    /// The usual places for a flow in this folder.
    pub fn within(folder: &Path) -> Self {
        Self { agents: folder.join("prompts/agents"), tools: folder.join("prompts/tools") }
    }
}

#[derive(Debug)]
pub struct Loaded {
    /// Present unless a diagnostic is an error.
    pub agent: Option<Agent>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Fails only if there is no such agent file to read, which is a fault of whatever names it.
pub fn load(
    name: &str,
    folders: &Folders,
    globals: &Arguments,
    surroundings: &dyn Surroundings,
    target: Target,
) -> Result<Loaded> {
    let name = name.strip_suffix(".json").unwrap_or(name);
    let mut document = Document::open(&folders.agents, name, surroundings)?
        .ok_or_else(|| no_such_agent(name, &folders.agents, surroundings))?;
    if !document.is_object() {
        return Ok(Loaded { agent: None, diagnostics: document.diagnostics });
    }
    let mut agent = settings(name, &mut document);
    agent.instructions = prompt::read(&mut document, globals);
    agent.tools = tools::read(&mut document, agent.autonomous, folders, surroundings, target);
    let diagnostics = document.diagnostics;
    let is_sound = diagnostics.iter().all(|found| found.severity != Severity::Error);
    Ok(Loaded { agent: is_sound.then_some(agent), diagnostics })
}

fn no_such_agent(name: &str, folder: &Path, surroundings: &dyn Surroundings) -> Error {
    let message = format!("there is no agent \"{name}\" in {}", folder.display());
    let fix = nearest_file(name, folder, surroundings)
        .unwrap_or_else(|| format!("Write {name}.json there, or name its folder with --agents."));
    Error::new(Code::FlowInvalid, message).fix(fix)
}

fn nearest_file(name: &str, folder: &Path, surroundings: &dyn Surroundings) -> Option<String> {
    let files = surroundings.list(folder);
    let near = nearest(name, files.iter().filter_map(|file| file.strip_suffix(".json")))?;
    Some(format!("Did you mean \"{near}\"?"))
}

fn settings(name: &str, document: &mut Document) -> Agent {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Instances {
        One(String),
        Several(Vec<String>),
    }

    document.check_fields("agent", FIELDS);
    let model =
        document.required("model", "a model's name, such as \"gpt-4o-mini\"", |it: &String| {
            !it.trim().is_empty()
        });
    let instances = match document.optional("instances", "\"any\" or a list of ids", |_| true) {
        Some(Instances::Several(ids)) => ids,
        Some(Instances::One(id)) if id != "any" => vec![id],
        _ => Vec::new(),
    };
    let efforts = format!("one of {}", EFFORTS.join(", "));
    let iterations = format!("a whole number from 1 to {MOST_ITERATIONS}");
    Agent {
        name: name.to_owned(),
        file: document.file.clone(),
        model: model.unwrap_or_default().trim().to_owned(),
        instances,
        temperature: document
            .optional("temperature", "a number from 0 to 2", |it| (0.0..=2.0).contains(it)),
        max_tokens: document.optional("maxTokens", "a whole number above 0", |it| *it > 0),
        reasoning_effort: document
            .optional("reasoningEffort", &efforts, |it: &String| EFFORTS.contains(&it.as_str())),
        response_timeout: document
            .optional("responseTimeout", "a whole number of milliseconds above 0", |it| *it > 0)
            .unwrap_or(RESPONSE_TIMEOUT),
        autonomous: document.optional("autonomous", "true or false", |_| true).unwrap_or(false),
        max_iterations: document
            .optional("maxIterations", &iterations, |it| (1..=MOST_ITERATIONS).contains(it))
            .unwrap_or(ITERATIONS),
        ..Agent::default()
    }
}
