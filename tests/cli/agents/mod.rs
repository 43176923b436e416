//! Agents in flows, against a scripted model.

mod files;
mod journal;
mod turns;

use mock_servers::{Say, ScriptedModel};
use serde_json::{Value, json};

use crate::support::{Ran, User, with};

const MODEL_KEY: &str = "sk-model-4c1e9b72aa";
/// Between them they speak chat completions, responses, and Anthropic's and Gemini's formats.
const PROVIDERS: [&str; 4] = ["custom", "openai", "anthropic", "gemini"];
const RUN: [&str; 4] = ["flow", "run", "ask.rocketflow", "message=Hello"];

/// A user whose flow `ask.rocketflow` gives its message to the agent `helper`.
struct Desk {
    user: User,
    model: ScriptedModel,
}

impl Desk {
    fn new(provider: &str, lines: impl Into<Vec<Say>>) -> Self {
        Self::of(User::new(), provider, ScriptedModel::saying(lines))
    }

    fn of(user: User, provider: &str, model: ScriptedModel) -> Self {
        let instances = json!([model.instance("main", provider, MODEL_KEY, "m,gpt-4o-mini")]);
        let others = std::fs::read_to_string(user.path(".flowmcp/.env")).unwrap_or_default();
        user.write(".flowmcp/.env", format!("{others}LLM_INSTANCES='{instances:#}'\n"));
        let desk = Self { user, model };
        desk.flow(&["message"]);
        desk.agent(json!({}));
        desk.tool("shout", json!({}));
        desk
    }

    /// Each input goes to the agent's handle of that name.
    fn flow(&self, inputs: &[&str]) {
        let edge = |source: &str, from: &str, target: &str, to: &str| json!({"id": format!("{source}-{from}"), "source": source, "sourceHandle": from, "target": target, "targetHandle": to});
        let wire =
            |name| edge("start", &format!("data-out-{name}"), "ask", &format!("data-in-{name}"));
        let mut edges: Vec<_> = inputs.iter().map(wire).collect();
        edges.push(edge("start", "exec-out-1", "ask", "exec-in-1"));
        edges.push(edge("ask", "exec-out-1", "end", "exec-in-1"));
        edges.push(edge("ask", "data-out-result", "end", "data-in-1"));
        let inputs: Vec<_> =
            inputs.iter().map(|name| json!({"name": name, "type": "Json"})).collect();
        let start = json!({"triggerType": "controller", "returnType": "String", "inputs": inputs});
        let nodes = json!([
            {"id": "start", "type": "startNode", "data": start},
            {"id": "ask", "type": "agentNode", "data": {"agent": "helper"}},
            {"id": "end", "type": "endNode", "data": {}},
        ]);
        let flow = json!({"type": "main", "name": "ask", "nodes": nodes, "edges": edges});
        self.user.write("project/ask.rocketflow", format!("{flow:#}"));
    }

    fn agent(&self, changes: Value) {
        let agent = json!({"model": "m", "instructions": "Help.", "autonomous": true, "functions": ["shout"]});
        self.user
            .write("project/prompts/agents/helper.json", format!("{:#}", with(agent, changes)));
    }

    fn tool(&self, name: &str, changes: Value) {
        let tool = json!({
            "name": name,
            "description": "Says it louder.",
            "parameters": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
            "jsImplBody": "if (!args.text) throw new Error('nothing to say'); return args.text.toUpperCase()",
        });
        self.user.write(
            &format!("project/prompts/tools/{name}.json"),
            format!("{:#}", with(tool, changes)),
        );
    }

    fn run(&self) -> Ran {
        self.user.run(&RUN)
    }

    /// The results of tool calls, as the model last heard them.
    fn outputs(&self) -> Vec<String> {
        self.model.heard().pop().unwrap().outputs
    }
}

fn shout(text: &str) -> Say {
    Say::call("shout", json!({"text": text}))
}
