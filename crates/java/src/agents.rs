//! Each agent's resource file, and a class for each of its tool files.

use flowmcp_flow::ir::{Agent, AgentTool, AgentToolBody, PromptPart};
use serde_json::{Value as Json, json};

use crate::imports::Imports;
use crate::names::{lower_camel, upper_camel};
use crate::source::{Class, Source};
use crate::syntax::{file_name, string};
use crate::{File, Place, Workshop, rules};

/// The name of its resource.
pub fn id(agent: &Agent) -> String {
    lower_camel(&agent.name, "agent")
}

pub fn write(workshop: &mut Workshop<'_>) {
    for agent in &workshop.program.agents {
        let file = File {
            path: format!("src/main/resources/agents/{}.json", id(agent)),
            text: format!("{:#}\n", resource(agent)),
            subject: format!("agent \"{}\" of {}", agent.name, origin(&agent.file)),
            ..File::default()
        };
        workshop.add(file, &Place::file(&agent.file));
        for tool in agent.offered_tools() {
            match &tool.body {
                AgentToolBody::Catalog(_) => {}
                AgentToolBody::File { file, java: Some(body), .. } => {
                    tool_class(workshop, tool, file, body)
                }
                AgentToolBody::File { file, .. } => {
                    let message =
                        format!("Java cannot run this: \"{}\" has no javaImplBody", tool.name);
                    workshop.refuse(&Place::file(file), rules::UNSUPPORTED, message, "Add one.");
                }
            }
        }
    }
}

fn resource(agent: &Agent) -> Json {
    let part = |part: &PromptPart| match part {
        PromptPart::Text(text) => json!(text),
        PromptPart::Variable(name) => json!({ "variable": name }),
    };
    let tool = |tool: &AgentTool| {
        let mut described = json!({
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters,
            "endsTurn": tool.ends_turn,
        });
        if let AgentToolBody::Catalog(address) = &tool.body {
            described["address"] = json!(address);
        }
        described
    };
    json!({
        "name": agent.name,
        "model": agent.model,
        "instances": agent.instances,
        "instructions": Vec::from_iter(agent.instructions.iter().map(part)),
        "temperature": agent.temperature,
        "maxTokens": agent.max_tokens.map(|most| most.min(i32::MAX as u32)),
        "reasoningEffort": agent.reasoning_effort,
        "responseTimeout": agent.response_timeout.min(i64::MAX as u64),
        "maxIterations": agent.max_iterations,
        "tools": Vec::from_iter(agent.offered_tools().iter().map(tool)),
    })
}

/// Enough of a path to tell apart two flows' files of one name, from any folder and on any machine.
fn origin(file: &str) -> String {
    const NAMES: usize = 4;
    let path = std::path::absolute(file).unwrap_or_else(|_| file.into());
    let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
    names[names.len().saturating_sub(NAMES)..].join("/")
}

fn tool_class(workshop: &mut Workshop<'_>, tool: &AgentTool, file: &str, body: &str) {
    let name = upper_camel(&tool.name, "named") + "Executor";
    let mut source = Source::default();
    source.place = Some(Place::file(file).into());
    source.javadoc(&format!(
        "{} Generated from {}; make changes there.",
        tool.description,
        file_name(file)
    ));
    source.line("@Component");
    source.open(format!("public class {name} implements NamedTool"));
    source.line("@Override");
    source.open("public String name()");
    source.line(format!("return {};", string(&tool.name)));
    source.close();
    source.gap();
    source.line("@Override");
    source.open("public String execute(FunctionCall call) throws Exception");
    source.foreign(body);
    source.close();
    source.close();

    let (package, subject) =
        (workshop.package, format!("tool \"{}\" of {}", tool.name, origin(file)));
    let class = Class { package, subpackage: "tool", name: &name, subject, is_editable: false };
    workshop.add(source.into_file(&class, &Imports::for_tools(package)), &Place::file(file));
}
