//! An agent's `functions`: tool files, and tools of the catalog.

use flowmcp_tool::{Error, Result};
use serde_json::{Value as Json, json};

use super::document::Document;
use super::{Folders, nearest_file, rules};
use crate::ir::{AgentTool, AgentToolBody};
use crate::{ScriptBody, Severity, Surroundings, Target};

const FUNCTIONS: &str = "functions";
const JS: &str = "jsImplBody";
const JAVA: &str = "javaImplBody";
const FIELDS: &[&str] = &["id", "name", "description", "parameters", "endsTurn", JS, JAVA];
/// The most that every provider accepts.
const LONGEST_NAME: usize = 64;

/// The tools that are sound. Only an autonomous agent calls any, so another runs without the rest.
pub fn read(
    agent: &mut Document,
    is_autonomous: bool,
    folders: &Folders,
    surroundings: &dyn Surroundings,
    target: Target,
) -> Vec<AgentTool> {
    let names: Vec<String> =
        agent.optional(FUNCTIONS, "a list of tool names", |_| true).unwrap_or_default();
    let earlier = agent.diagnostics.len();
    let mut tools: Vec<AgentTool> = Vec::new();
    for name in &names {
        let span = agent.span_within(FUNCTIONS, &format!("\"{name}\""));
        let found =
            Document::open(&folders.tools, name, surroundings).and_then(|file| match file {
                Some(mut file) => {
                    let tool = from_file(name, &mut file, surroundings, target);
                    agent.diagnostics.append(&mut file.diagnostics);
                    Ok(tool)
                }
                None => from_catalog(name, folders, surroundings).map(Some),
            });
        match found {
            Ok(Some(tool)) if tools.iter().any(|other| other.name == tool.name) => {
                let message = format!("two of the agent's tools are called \"{}\"", tool.name);
                agent.error(rules::TOOL_NAME, span, message, "Remove or rename one.");
            }
            Ok(tool) => tools.extend(tool),
            Err(Error { message, fix, .. }) => {
                let fix = fix.unwrap_or_else(|| "Name a tool that can be read.".to_owned());
                agent.error(rules::UNKNOWN_TOOL, span, message, fix);
            }
        }
    }
    if !is_autonomous && !names.is_empty() {
        agent.excuse(earlier);
        let message = "the agent is not autonomous, so it calls none of its tools".to_owned();
        let fix = "Set \"autonomous\": true, or remove \"functions\".";
        agent.warning(rules::NOT_AUTONOMOUS, agent.span(FUNCTIONS), message, fix);
    }
    tools
}

fn from_catalog(
    address: &str,
    folders: &Folders,
    surroundings: &dyn Surroundings,
) -> Result<AgentTool> {
    let spec = surroundings.tool(address).map_err(|error| {
        let folder = folders.tools.display();
        let message = format!("\"{address}\" is not a tool file in {folder}; {error}");
        let fix = nearest_file(address, &folders.tools, surroundings).or(error.fix.clone());
        Error { message, fix, ..error }
    })?;
    if let Some(defect) = spec.defect {
        return Err(defect.within(address));
    }
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    Ok(AgentTool {
        name: address.chars().map(plain).take(LONGEST_NAME).collect(),
        parameters: spec.input_schema(),
        description: spec.description,
        ends_turn: false,
        body: AgentToolBody::Catalog(address.to_owned()),
    })
}

fn from_file(
    name: &str,
    file: &mut Document,
    surroundings: &dyn Surroundings,
    target: Target,
) -> Option<AgentTool> {
    if !file.is_object() {
        return None;
    }
    file.check_fields("tool", FIELDS);
    check_name(name, file);
    let mut text = |field| file.optional(field, "a text", |_: &String| true);
    let description = text("description").unwrap_or_default();
    let [js, java] = [JS, JAVA].map(|field| text(field).filter(|body| !body.trim().is_empty()));
    check_bodies(name, file, js.as_deref(), java.as_deref(), target);
    if let Some(code) = js.as_deref().filter(|_| target == Target::Native) {
        for (_, fault) in surroundings.script_faults(&[ScriptBody { names: vec!["args"], code }]) {
            let fix = "Correct the code. It is the body of a function of args.";
            file.error(rules::FIELD, file.span(JS), fault, fix);
        }
    }
    let tool = AgentTool {
        name: name.to_owned(),
        description,
        parameters: parameters(file, surroundings),
        ends_turn: file.optional("endsTurn", "true or false", |_| true).unwrap_or(false),
        body: AgentToolBody::File { file: file.file.clone(), js, java },
    };
    file.diagnostics.iter().all(|found| found.severity != Severity::Error).then_some(tool)
}

fn parameters(file: &mut Document, surroundings: &dyn Surroundings) -> Json {
    let is_schema = |schema: &Json| schema["type"] == "object";
    let given = file.optional("parameters", "a JSON Schema with \"type\": \"object\"", is_schema);
    if let Some(fault) = given.as_ref().and_then(|schema| surroundings.schema_fault(schema)) {
        let message = format!("\"parameters\" is not a valid JSON Schema: {fault}");
        let fix = "Correct it. A $ref can lead only to a part of the same schema.";
        file.error(rules::FIELD, file.span("parameters"), message, fix);
    }
    given.unwrap_or_else(|| json!({ "type": "object", "properties": {} }))
}

fn check_name(name: &str, file: &mut Document) {
    let span = file.span("name");
    let is_plain = name.len() <= LONGEST_NAME
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if !is_plain {
        let fix = format!("Use up to {LONGEST_NAME} of a-z, 0-9 and _, starting with a letter.");
        file.error(rules::TOOL_NAME, span, format!("\"{name}\" cannot be a tool's name"), fix);
    } else if let Some(stated) = file.optional::<String>("name", "a text", |_| true)
        && stated != name
    {
        let message = format!("the tool is called \"{stated}\", but its file {name}.json");
        file.error(rules::TOOL_NAME, span, message, "Give both the same name.");
    }
}

fn check_bodies(
    name: &str,
    file: &mut Document,
    js: Option<&str>,
    java: Option<&str>,
    target: Target,
) {
    const NO_SUCH_METHOD: &str = "call.getArgument(";
    if java.is_some_and(|body| body.contains(NO_SUCH_METHOD)) {
        let span = file.span_within(JAVA, NO_SUCH_METHOD);
        let message = "FunctionCall has no method getArgument".to_owned();
        let report = if target == Target::Java { Document::error } else { Document::warning };
        report(file, rules::GET_ARGUMENT, span, message, "Use call.getArgumentsAsMap().get(NAME).");
    }
    let (body, field, place, example) = match target {
        Target::Native => (js, JS, "natively", "return args.text"),
        Target::Java => (java, JAVA, "in Java", "return call.getArguments();"),
    };
    if body.is_none() {
        let message = format!("the tool \"{name}\" has no {field}, so it cannot run {place}");
        let fix = format!("Add a function body, such as \"{field}\": \"{example}\".");
        file.error(rules::NO_BODY, file.span("name"), message, fix);
    }
}
