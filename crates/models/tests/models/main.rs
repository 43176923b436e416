//! Requests to a scripted model on loopback.

mod replies;
mod retries;
mod settings;

use flowmcp_flow::ir::Agent;
use flowmcp_models::{Conversation, Models, Reply};
use flowmcp_tool::{KeyStore, Result};
use mock_servers::ScriptedModel;
use serde_json::{Value, json};

const KEY: &str = "sk-test-5e3c1f0a9b7d";
/// One provider for each wire format.
const WIRES: [&str; 4] = ["custom", "openai", "anthropic", "gemini"];

struct Keys(Vec<(&'static str, String)>);

impl KeyStore for Keys {
    fn get(&self, name: &str) -> Result<Option<String>> {
        Ok(self.0.iter().find(|(key, _)| *key == name).map(|(_, value)| value.clone()))
    }

    fn how_to_set(&self, names: &[&str]) -> String {
        format!("Set {}.", names.join(", "))
    }
}

impl Keys {
    fn listing(instances: impl Into<Vec<Value>>) -> Self {
        Self(vec![("LLM_INSTANCES", json!(instances.into()).to_string())])
    }

    fn of(model: &ScriptedModel, provider: &str) -> Self {
        Self::listing([model.instance("main", provider, KEY, "*")])
    }

    async fn ask(&self, agent: &Agent) -> Result<Reply> {
        self.go_on(agent, &conversation()).await
    }

    async fn go_on(&self, agent: &Agent, conversation: &Conversation) -> Result<Reply> {
        Models::default().ask(agent, conversation, self, drop).await
    }
}

fn agent(model: &str) -> Agent {
    Agent { model: model.to_owned(), response_timeout: 20_000, ..Agent::default() }
}

fn conversation() -> Conversation {
    Conversation { instructions: "Be brief.".into(), message: "Hello".into(), turns: Vec::new() }
}

fn with(mut instance: Value, field: &str, value: Value) -> Value {
    instance[field] = value;
    instance
}
