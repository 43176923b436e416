//! Performs an agent's requests to its model.

use std::sync::Arc;

use async_trait::async_trait;
use flowmcp_flow::Effect;
use flowmcp_flow::ir::{Action, Agent, AgentToolBody};
use flowmcp_input::Checks;
use flowmcp_models::{ADDRESS_SETTINGS, Call, Conversation, Models};
use flowmcp_runs::{Performer, StepContext};
use flowmcp_tool::{Code, Error, KeyStore, Result};
use serde_json::{Value as Json, json};

use crate::App;
use crate::keys::Keys;

pub struct Requests {
    app: Arc<App>,
    models: Models,
    checks: Checks,
}

impl Requests {
    pub fn new(app: &Arc<App>) -> Self {
        Self { app: app.clone(), models: Models::default(), checks: Checks::default() }
    }

    /// The arguments as the tool should get them, or what to tell the model.
    fn check(&self, agent: &Agent, call: &Call) -> Result<Json, String> {
        let tools = agent.offered_tools();
        let tool = tools.iter().find(|tool| tool.name == call.name).ok_or_else(|| {
            let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
            format!("there is no tool \"{}\"; the tools are: {}", call.name, names.join(", "))
        })?;
        match (&call.error, &tool.body, call.arguments.as_object()) {
            (Some(error), ..) => Err(error.clone()),
            (_, AgentToolBody::File { .. }, Some(given)) => {
                let checked = self.checks.check(&tool.parameters, given);
                checked.map(Json::Object).map_err(|error| error.message)
            }
            // The catalog checks the calls to its own tools.
            _ => Ok(call.arguments.clone()),
        }
    }
}

#[async_trait]
impl Performer for Requests {
    fn handles(&self, action: &Action) -> bool {
        matches!(action, Action::Model { .. })
    }

    /// Asking again costs tokens, but changes nothing.
    fn is_write(&self, _: &Effect<'_>) -> bool {
        false
    }

    async fn perform(&self, effect: &Effect<'_>, context: &StepContext) -> Result<Json> {
        let agent = agent_of(effect);
        let conversation: Conversation = serde_json::from_value(effect.input.to_json())
            .map_err(|cause| Error::new(Code::FlowType, format!("not a conversation: {cause}")))?;
        let keys = ModelKeys::of(&self.app.keys);
        let note = |retry| context.note("step.retried", &retry);
        let mut reply = self.models.ask(agent, &conversation, &keys, note).await?;
        for call in &mut reply.calls {
            match self.check(agent, call) {
                Ok(arguments) => call.arguments = arguments,
                Err(error) => call.error = Some(error),
            }
        }
        Ok(json!(reply))
    }

    async fn preview(&self, effect: &Effect<'_>) -> Option<Result<Json>> {
        Some(flowmcp_models::preview(agent_of(effect), &ModelKeys::of(&self.app.keys)))
    }
}

fn agent_of<'p>(effect: &Effect<'p>) -> &'p Agent {
    match effect.action {
        Action::Model { agent } => agent,
        _ => unreachable!("only models are handled"),
    }
}

/// A project may be someone else's, so an address that it sets gets no key from the global file.
struct ModelKeys<'a> {
    keys: &'a Keys,
    project_address: Option<&'static str>,
}

impl<'a> ModelKeys<'a> {
    fn of(keys: &'a Keys) -> Self {
        let project_address = ADDRESS_SETTINGS.into_iter().find(|name| keys.project_sets(name));
        Self { keys, project_address }
    }
}

impl KeyStore for ModelKeys<'_> {
    fn get(&self, name: &str) -> Result<Option<String>> {
        self.keys.look_up(name, self.project_address.is_none())
    }

    fn how_to_set(&self, names: &[&str]) -> String {
        match self.project_address {
            None => self.keys.how_to_set(names),
            Some(address) => format!(
                "Add {} to .flowmcp/.env: that file sets {address}, so the global keys are not used.",
                names.join(" and ")
            ),
        }
    }
}
